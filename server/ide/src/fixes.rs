//! Quick fixes: those that a check made on the spot, and those that are costly enough to wait until asked for.
//!
//! A provider only proposes. Nothing is offered or applied until it has passed its [`trial`].

mod convert;
mod declare;
mod did_you_mean;
mod entry_label;
mod hazards;
mod hoist;
mod make_whole;
mod obsolete_call;
mod opaque_pointers;
mod remove_declaration;
mod renumber;
mod safe;
#[expect(clippy::disallowed_methods, reason = "a line that did not parse has no model")]
mod slips;
mod swap;
mod trial;
mod upgrade;

use ll_analysis::{Cause, Diagnostic, Fix, Snapshot};

pub use declare::{Call, undeclared_intrinsic_at};
pub(crate) use opaque_pointers::convert as opaque_pointers;
pub use opaque_pointers::opaque_pointers_at;
pub use safe::SafeFixes;

use self::trial::Attempt;

const MAX_GUESSES: usize = 3;

type Provider = fn(&Snapshot, &Diagnostic) -> Option<Fix>;

/// Those whose fixes are never safe.
const GUESSES: &[Provider] =
    &[hazards::fix, swap::fix, entry_label::fix, did_you_mean::fix, declare::fix, make_whole::of_one_name];
/// Hoisting is apart from these, since it does all of a function's expressions at once.
const PROVIDERS: &[Provider] = &[
    slips::comments,
    obsolete_call::fix,
    remove_declaration::fix,
    renumber::fix,
    opaque_pointers::fix,
    upgrade::fix,
    make_whole::of_fragment,
];

/// The fixes that remove the diagnostic and bring no new error. Those that leave the fewest errors come first.
pub fn fixes(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Vec<Fix> {
    let module = &snapshot.module_at(diagnostic.range.start());
    if let Some(Cause::Paste(paste)) = diagnostic.cause {
        return paste.fixes(module);
    }
    let (mut proposed, casts) = convert::loads_and_casts(module, diagnostic);
    proposed.extend(diagnostic.fixes.iter().cloned().chain(casts));
    proposed.extend(GUESSES.iter().chain(PROVIDERS).filter_map(|provide| provide(module, diagnostic)));
    proposed.extend(hoist::fixes(module, &[diagnostic]).into_values());
    let try_fix = |fix| {
        let attempt = Attempt::new(module, Some(diagnostic), fix);
        Some((trial::run_alone(module, &attempt)?, attempt.fix))
    };
    let mut passed: Vec<_> = proposed.into_iter().filter_map(try_fix).collect();
    if !passed.iter().any(|(_, fix)| fix.keeps_meaning) {
        // The search finds many texts that parse, and only the best are likely to be meant.
        let found: Vec<_> = slips::fixes(module, diagnostic).into_iter().filter_map(try_fix).collect();
        let best = found.iter().map(|(remains, _)| *remains).min().filter(|best| best.errors_on_the_line == 0);
        passed.extend(found.into_iter().filter(|(remains, _)| Some(*remains) == best).take(MAX_GUESSES));
    }
    passed.sort_by_key(|(remains, _)| (remains.errors, remains.warnings));
    // A fix may uncover an error, but not where another shows that there need be none.
    if passed.iter().any(|(remains, _)| remains.new_errors == 0) {
        passed.retain(|(remains, _)| remains.new_errors == 0);
    }
    let mut titles = rustc_hash::FxHashSet::default();
    passed.into_iter().map(|(_, fix)| fix).filter(|fix| titles.insert(fix.title.clone())).collect()
}

/// The fix, if it passes its trial.
pub fn tried(module: &Snapshot, diagnostic: Option<&Diagnostic>, fix: Fix) -> Option<Fix> {
    let attempt = Attempt::new(module, diagnostic, fix);
    trial::run_alone(module, &attempt).map(|_| attempt.fix)
}
