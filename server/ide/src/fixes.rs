//! Quick fixes: those that a check made on the spot, and those that are costly enough to wait until asked for.

mod declare;
mod did_you_mean;
mod hoist;
mod opaque_pointers;
mod renumber;

use std::collections::BTreeMap;

use ll_analysis::{Code, Diagnostic, Fix, Snapshot};
use ll_syntax::TextRange;
use rustc_hash::FxHashSet;

pub use declare::{Call, undeclared_intrinsic_at};
pub(crate) use opaque_pointers::convert as opaque_pointers;
pub use opaque_pointers::opaque_pointers_at;

use crate::text_edit::{TextEdit, text_edits};

/// Looking for a similar name is apart from these: it is the slowest, and never safe.
const PROVIDERS: &[fn(&Snapshot, &Diagnostic) -> Option<Fix>] =
    &[declare::fix, renumber::fix, hoist::fix, opaque_pointers::fix];

/// The best first.
pub fn fixes(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Vec<Fix> {
    let snapshot = &snapshot.module_at(diagnostic.range.start());
    diagnostic
        .fixes
        .iter()
        .cloned()
        .chain(did_you_mean::fix(snapshot, diagnostic))
        .chain(PROVIDERS.iter().filter_map(|provide| provide(snapshot, diagnostic)))
        .collect()
}

/// The edits of all fixes that keep the meaning and do not touch each other, and how many fixes those are. Another
/// round may find more. `from_llvm` are fixes that only LLVM could make.
pub fn safe_edits(
    snapshot: &Snapshot,
    diagnostics: &[Diagnostic],
    from_llvm: impl Iterator<Item = Fix>,
) -> (Vec<TextEdit>, usize) {
    let mut renumbered = FxHashSet::default();
    let safe_fix = |diagnostic: &Diagnostic| {
        let module = snapshot.module_at(diagnostic.range.start());
        // All wrong numbers of a function have one fix, which costs as much as the function.
        let function = || module.item_at(diagnostic.range.start()).map(|item| item.range);
        if diagnostic.code == Code::Misnumbered && !renumbered.insert(function()) {
            return None;
        }
        let costly = PROVIDERS.iter().filter_map(|provide| provide(&module, diagnostic));
        diagnostic.fixes.iter().cloned().chain(costly).find(|fix| fix.keeps_meaning)
    };
    let mut taken = BTreeMap::new();
    let (mut declared, mut count) = (FxHashSet::default(), 0);
    let module_of = |fix: &Fix| Some(snapshot.section_at(fix.edits.first()?.range().start())?.range);
    // Two calls to one intrinsic need one declaration.
    for fix in diagnostics
        .iter()
        .filter_map(safe_fix)
        .chain(from_llvm.filter(|fix| declared.insert((fix.title.clone(), module_of(fix)))))
    {
        let edits = text_edits(snapshot, &fix.edits);
        let overlaps = |range: TextRange| {
            let last_before = taken.range(..(range.end(), range.end(), 0)).next_back();
            last_before.is_some_and(|(&(_, end, _), _)| end > range.start())
        };
        if !edits.iter().any(|edit| overlaps(edit.range)) {
            taken.extend(edits.into_iter().map(|edit| ((edit.range.start(), edit.range.end(), count), edit)));
            count += 1;
        }
    }
    (taken.into_values().collect(), count)
}
