//! All the fixes that may be applied without asking.

use std::collections::BTreeMap;

use ll_analysis::{Cause, Code, Diagnostic, Fix, Snapshot};
use ll_syntax::{TextRange, TextSize};
use ll_transform::TextEdit;
use rustc_hash::FxHashSet;

use super::trial::{self, Attempt};
use super::{PROVIDERS, hoist};

/// The fixes that keep the meaning, have passed their trial and do not touch each other. Another round may find more.
pub struct SafeFixes(Vec<Attempt>);

impl SafeFixes {
    /// `from_llvm` are fixes that only LLVM could make.
    pub fn new(snapshot: &Snapshot, diagnostics: &[Diagnostic], from_llvm: impl Iterator<Item = Fix>) -> SafeFixes {
        let module_start = |offset| snapshot.section_at(offset).map_or(TextSize::new(0), |it| it.heading.start());
        let mut modules = BTreeMap::<TextSize, (Vec<&Diagnostic>, Vec<Fix>)>::new();
        for diagnostic in diagnostics {
            modules.entry(module_start(diagnostic.range.start())).or_default().0.push(diagnostic);
        }
        for fix in from_llvm {
            let Some(edit) = fix.edits.first() else { continue };
            modules.entry(module_start(edit.range().start())).or_default().1.push(fix);
        }
        let mut all = Vec::new();
        for (start, (mut diagnostics, from_llvm)) in modules {
            let module = snapshot.module_at(start);
            diagnostics.sort_by_key(|diagnostic| diagnostic.range.start());
            let mut attempts = proposed(&module, &diagnostics);
            attempts.extend(declaring_once(from_llvm).into_iter().map(|fix| Attempt::new(&module, None, fix)));
            remove_overlapping(&mut attempts);
            trial::keep_passing(&module, &mut attempts);
            all.extend(attempts);
        }
        SafeFixes(all)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// In the order of the text.
    pub fn edits(&self) -> Vec<TextEdit> {
        trial::merged_edits(&self.0).into_iter().map(|(_, edit)| edit.clone()).collect()
    }

    /// Takes out the fixes that LLVM objects to, given all diagnostics before and after the edits.
    pub fn remove_rejected(&mut self, snapshot: &Snapshot, before: &[Diagnostic], after: &[Diagnostic]) {
        let from_llvm: Vec<_> = after.iter().filter(|it| it.code.is_from_llvm()).cloned().collect();
        if from_llvm.is_empty() {
            return;
        }
        let blame = trial::blame(snapshot, &self.0, before, &from_llvm);
        trial::remove(&mut self.0, |index| blame.failed.contains(&index) || blame.suspected.contains(&index));
    }
}

/// The first safe fix of each diagnostic.
fn proposed(module: &Snapshot, diagnostics: &[&Diagnostic]) -> Vec<Attempt> {
    let mut hoists = hoist::fixes(module, diagnostics);
    let mut attempts = Vec::new();
    // All wrong numbers of a function have one fix, which costs as much as the function.
    let mut renumbered = TextRange::default();
    for &diagnostic in diagnostics {
        module.stop_if_stale();
        let start = diagnostic.range.start();
        if diagnostic.code == Code::Misnumbered {
            if renumbered.contains(start) {
                continue;
            }
            renumbered = module.item_at(start).map_or(diagnostic.range, |item| item.range);
            if has_obsolete_call(diagnostics, renumbered) {
                continue;
            }
        }
        let hoist = if diagnostic.code == Code::RemovedConstantExpression { hoists.remove(&start) } else { None };
        let costly = PROVIDERS.iter().filter_map(|provide| provide(module, diagnostic));
        let undone = if let Some(Cause::Paste(paste)) = diagnostic.cause { paste.fixes(module) } else { Vec::new() };
        let safe =
            diagnostic.fixes.iter().cloned().chain(hoist).chain(undone).chain(costly).find(|fix| fix.keeps_meaning);
        attempts.extend(safe.map(|fix| Attempt::new(module, Some(diagnostic), fix)));
    }
    attempts
}

/// Until it is fixed, such a call takes a number even if it returns `void`, which makes right numbers look wrong.
fn has_obsolete_call(diagnostics: &[&Diagnostic], function: TextRange) -> bool {
    let from = diagnostics.partition_point(|it| it.range.start() < function.start());
    let mut inside = diagnostics[from..].iter().take_while(|it| it.range.start() < function.end());
    inside.any(|it| it.code == Code::ObsoleteCall)
}

/// Two calls to one intrinsic need one declaration. The second call gets the declared name in the next round.
fn declaring_once(mut fixes: Vec<Fix>) -> Vec<Fix> {
    let mut declared = FxHashSet::default();
    fixes.retain(|fix| {
        let adds_declaration = fix.edits.iter().any(|edit| edit.range().is_empty());
        !adds_declaration || declared.insert(fix.title.clone())
    });
    fixes
}

/// Of two attempts that edit or insert the same text, the first stays.
fn remove_overlapping(attempts: &mut Vec<Attempt>) {
    let (mut taken, mut inserted) = (std::collections::BTreeSet::new(), FxHashSet::default());
    attempts.retain(|attempt| {
        let overlaps = |edit: &TextEdit| {
            let last_before = taken.range(..(edit.range.end(), edit.range.end())).next_back();
            last_before.is_some_and(|&(_, end)| end > edit.range.start())
                || (edit.range.is_empty() && inserted.contains(&(edit.range.start(), edit.text.clone())))
        };
        if attempt.edits.is_empty() || attempt.edits.iter().any(overlaps) {
            return false;
        }
        taken.extend(attempt.edits.iter().map(|edit| (edit.range.start(), edit.range.end())));
        inserted.extend(
            attempt.edits.iter().filter(|it| it.range.is_empty()).map(|it| (it.range.start(), it.text.clone())),
        );
        true
    });
}
