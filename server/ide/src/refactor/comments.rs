//! A deletion takes code, and the comments that LLVM prints about that code. Any other comment is the user's, and stays.

use ll_analysis::{Edit, Snapshot};
use ll_syntax::{Kind, Lexer, TextRange};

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
    let text = snapshot.slice(range);
    memchr::memchr2(b';', b'/', text.as_bytes())?;
    let (mut ranges, mut current, mut has_comment) = (Vec::new(), None::<TextRange>, false);
    for token in Lexer::new(&text).take_while(|token| token.kind != Kind::Eof) {
        if token.kind == Kind::Comment && !is_printed_by_llvm(token.text(&text)) {
            has_comment = true;
            ranges.extend(current.take());
        } else if token.kind != Kind::Whitespace {
            let place = token.range() + range.start();
            current = Some(current.map_or(place, |current| current.cover(place)));
        }
    }
    ranges.extend(current);
    has_comment.then_some(ranges)
}

fn is_printed_by_llvm(comment: &str) -> bool {
    let starts = ["Function Attrs:", "preds = ", "No predecessors!", "<label>:"];
    comment.split(';').skip(1).all(|part| starts.iter().any(|start| part.trim_start().starts_with(start)))
        && comment.starts_with(';')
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
