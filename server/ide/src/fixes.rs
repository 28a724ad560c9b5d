//! Quick fixes: those that a check made on the spot, and those that are costly enough to wait until asked for.
//!
//! A provider only proposes. Nothing is offered or applied until it has passed its [`trial`].

mod declare;
mod did_you_mean;
mod hoist;
mod obsolete_call;
mod opaque_pointers;
mod plain_space;
mod remove_declaration;
mod renumber;
mod safe;
mod trial;

use ll_analysis::{Diagnostic, Fix, Snapshot};

pub use declare::{Call, undeclared_intrinsic_at};
pub(crate) use opaque_pointers::convert as opaque_pointers;
pub use opaque_pointers::opaque_pointers_at;
pub use safe::SafeFixes;

use self::trial::Attempt;

type Provider = fn(&Snapshot, &Diagnostic) -> Option<Fix>;

/// Those whose fixes are never safe.
const GUESSES: &[Provider] = &[did_you_mean::fix, declare::fix];
/// Hoisting is apart from these, since it does all of a function's expressions at once.
const PROVIDERS: &[Provider] =
    &[plain_space::fix, obsolete_call::fix, remove_declaration::fix, renumber::fix, opaque_pointers::fix];

/// The fixes that remove the diagnostic and bring no new error, the best first.
pub fn fixes(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Vec<Fix> {
    let module = &snapshot.module_at(diagnostic.range.start());
    let mut proposed = diagnostic.fixes.clone();
    proposed.extend(GUESSES.iter().chain(PROVIDERS).filter_map(|provide| provide(module, diagnostic)));
    proposed.extend(hoist::fixes(module, &[diagnostic]).into_values());
    proposed.into_iter().filter_map(|fix| tried(module, Some(diagnostic), fix)).collect()
}

/// The fix, if it passes its trial.
pub fn tried(module: &Snapshot, diagnostic: Option<&Diagnostic>, fix: Fix) -> Option<Fix> {
    let attempt = Attempt::new(module, diagnostic, fix);
    trial::passes_alone(module, &attempt).then_some(attempt.fix)
}
