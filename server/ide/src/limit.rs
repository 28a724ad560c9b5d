//! How many diagnostics of one file are shown.

use ll_analysis::Diagnostic;

pub const MAX_SHOWN: usize = 1000;

/// Cuts a list that is in the order of the text, hints first and errors last. Returns how many are left out.
pub fn keep_most_severe(diagnostics: &mut Vec<Diagnostic>) -> usize {
    let left_out = diagnostics.len().saturating_sub(MAX_SHOWN);
    if left_out > 0 {
        diagnostics.sort_by_key(Diagnostic::severity);
        diagnostics.truncate(MAX_SHOWN);
        diagnostics.sort_by_key(|diagnostic| diagnostic.range.start());
    }
    left_out
}
