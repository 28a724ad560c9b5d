//! Numbers a function's unnamed values and blocks in order again.

use ll_analysis::{Cause, Code, Diagnostic, Fix, Snapshot};

pub(super) fn fix(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    if diagnostic.code != Code::Misnumbered && diagnostic.cause != Some(Cause::NumberingGap) {
        return None;
    }
    let item = snapshot.item_at(diagnostic.range.start())?;
    let (edits, is_certain) = snapshot.with_function(&item, |it| crate::refactor::renumber(snapshot, &item, it))?;
    Some(Fix::new("Renumber the function", edits).keeping_meaning(is_certain))
}
