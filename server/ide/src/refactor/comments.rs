//! A deletion takes code, and the comments that LLVM prints about that code. Any other comment is the user's, and stays.

use ll_analysis::{Edit, Snapshot};
use ll_syntax::{TextRange, TextSize};

/// Splits each deletion around the comments inside it.
pub(crate) fn keeping_comments(snapshot: &Snapshot, edits: Vec<Edit>) -> Vec<Edit> {
    let mut kept = Vec::with_capacity(edits.len());
    for edit in edits {
        let is_deletion =
            matches!(&edit, Edit::Delete(_)) || matches!(&edit, Edit::Replace(_, text) if text.is_empty());
        let between = if is_deletion { code_between_comments(snapshot, edit.range()) } else { None };
        match between {
            Some(ranges) => kept.extend(ranges.into_iter().map(Edit::Delete)),
            None => kept.push(edit),
        }
    }
    kept
}

/// None if the range has no comment of the user's.
fn code_between_comments(snapshot: &Snapshot, range: TextRange) -> Option<Vec<TextRange>> {
    let mut comments = snapshot.comments_in(range);
    comments.retain(|comment| !comment.is_from_llvm);
    if comments.is_empty() {
        return None;
    }
    let (mut ranges, mut start) = (Vec::new(), range.start());
    for next in comments.iter().map(|comment| comment.range).chain([TextRange::empty(range.end())]) {
        let between = snapshot.slice(TextRange::new(start, next.start()));
        let code = between.trim_ascii();
        if !code.is_empty() {
            let blanks = TextSize::of(&*between) - TextSize::of(between.trim_ascii_start());
            ranges.push(TextRange::at(start + blanks, TextSize::of(code)));
        }
        start = next.end();
    }
    Some(ranges)
}

#[cfg(test)]
mod tests {
    use crate::refactor::fixture::check_assist;

    #[test]
    fn a_deleted_block_leaves_the_users_comments() {
        check_assist(
            "Delete the unreachable block `%d`",
            "define void @f() {\n ret void\n¦d: ; No predecessors!\n ; why\n fence seq_cst ; how\n ret void\n}",
            "define void @f() {\n ret void\n ; why\n ; how\n}",
        );
    }
}
