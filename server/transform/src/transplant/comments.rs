//! Puts a function's comments into its new text, all of them and in their order, which matters to `CHECK` lines.
//!
//! The old statements are aligned with the new ones. A comment follows its statement or, if that is gone, stands where
//! it would be.

use std::time::{Duration, Instant};

use ll_analysis::{PlacedItem, Snapshot};
use ll_syntax::{Kind, Node, TextRange, TextSize, Token, ast};
use similar::{Algorithm, DiffTag};

use crate::TextEdit;

/// After this long the alignment gets rougher.
const PATIENCE: Duration = Duration::from_millis(500);

/// What has become of an old statement, by the index of a new one.
#[derive(Clone, Copy)]
enum Position {
    Same(usize),
    Before(usize),
}

/// `new_text` is the function as LLVM prints it, with each statement at the start of a line.
pub(super) fn carry_over(snapshot: &Snapshot, function: &PlacedItem, new_text: &str) -> String {
    let (old_tree, new_tree) = (snapshot.parse_alone(function.range), ll_syntax::parse(new_text));
    let mut comments = snapshot.comments_in(function.range);
    // LLVM writes its own anew.
    comments.retain(|comment| !comment.is_from_llvm);
    if comments.is_empty() {
        return new_text.to_owned();
    }
    let (old, new) = (statements(old_tree.root()), statements(new_tree.root()));
    let positions = align(&old, &new);
    let line_start = |offset: usize| new_text[..offset].rfind('\n').map_or(0, |at| at + 1);
    // After the last statement comes the closing brace.
    let start_of = |index: usize| line_start(new.get(index).map_or(new_text.len(), |it| it.range().start().into()));

    let mut insertions = Vec::new();
    for comment in comments {
        let (start, text) = (comment.range.start(), snapshot.slice(comment.range));
        let line = ll_analysis::line_range(snapshot.text(), start);
        let before = snapshot.slice(TextRange::new(line.start(), start));
        let is_alone = before.trim().is_empty();
        let own_line = format!("{}{text}\n", if is_alone { &before } else { "  " });
        let next = old.partition_point(|statement| statement.range().end() <= start);
        let is_inside = old.get(next).is_some_and(|statement| statement.range().contains(start));
        insertions.push(match next.checked_sub(1).map(|previous| positions[previous]) {
            None if !is_inside => (start_of(0), own_line),
            Some(Position::Same(index)) if !is_alone && !is_inside => {
                let end = usize::from(new[index].range().end());
                match new_text[end..].starts_with('\n') {
                    true => (end, format!(" {text}")),
                    // The line has LLVM's list of predecessors.
                    false => (start_of(index + 1), own_line),
                }
            }
            Some(Position::Before(index)) if !is_alone && !is_inside => (start_of(index), own_line),
            _ => match positions.get(next) {
                Some(&(Position::Same(index) | Position::Before(index))) => (start_of(index), own_line),
                None => (start_of(new.len()), own_line),
            },
        });
    }
    let edit = |(offset, text)| TextEdit { range: TextRange::empty(TextSize::new(offset as u32)), text };
    let mut edits: Vec<_> = insertions.into_iter().map(edit).collect();
    edits.sort_by_key(|edit| edit.range.start());
    crate::apply(new_text, &edits)
}

fn statements(root: Node) -> Vec<Node> {
    root.nodes().filter_map(ast::Function::cast).flat_map(ast::Function::statements).collect()
}

/// What tells a statement from its neighbours, and outlasts passes. Numbers do not.
fn key<'a>(statement: &Node<'a>) -> (Option<&'a str>, Option<&'a str>) {
    if let Some(name) = statement.defined_name().filter(|name| name.name().text().is_some()) {
        return (Some(name.text()), None);
    }
    let global = statement.operands().find_map(|operand| operand.token(Kind::Global));
    (statement.token(Kind::Opcode).map(Token::text), global.map(Token::text))
}

/// One position for each old statement. They never go backwards.
fn align(old: &[Node], new: &[Node]) -> Vec<Position> {
    let (old_keys, new_keys): (Vec<_>, Vec<_>) = (old.iter().map(key).collect(), new.iter().map(key).collect());
    let deadline = Some(Instant::now() + PATIENCE);
    let (mut positions, mut next_new) = (Vec::new(), 0);
    for change in similar::capture_diff_slices_deadline(Algorithm::Myers, &old_keys, &new_keys, deadline) {
        let (tag, old_range, new_range) = change.as_tag_tuple();
        for offset in 0..old_range.len() {
            positions.push(match tag {
                DiffTag::Equal => Position::Same(next_new + offset),
                _ => Position::Before(next_new + offset.min(new_range.len().saturating_sub(1))),
            });
        }
        next_new += new_range.len();
    }
    positions
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::fixtures;

    #[test]
    fn every_comment_stays_and_in_its_order() {
        let old = "define i32 @f¦(i32 %x ; the input
) { ; on the brace
; CHECK-LABEL: @f(
entry:
  ; before a
  %a = add i32 %x, 0 ; after a
  %b = mul i32 %a, 2 ; after b
  br label %end
end: ; preds = %entry
  switch i32 %b, label %out [ ; inside
  ]
out: ; the way out
  /* last */
  ret i32 %b
; CHECK: ret
}";
        let new = "define i32 @f(i32 %x) {\nentry:\n  %b = shl i32 %x, 1\n  br label %out\n\n\
                   out:  ; preds = %entry\n  ret i32 %b\n}";
        for fixture in fixtures(old) {
            let function = fixture.document.item_at(fixture.cursor).unwrap();
            expect![[r#"
                define i32 @f(i32 %x) {
                  ; the input
                  ; on the brace
                ; CHECK-LABEL: @f(
                entry:
                  ; before a
                  ; after a
                  %b = shl i32 %x, 1 ; after b
                  br label %out

                  ; inside
                out:  ; preds = %entry
                  ; the way out
                  /* last */
                  ret i32 %b
                ; CHECK: ret
                }"#]]
            .assert_eq(&super::carry_over(&fixture.document, &function, new));
        }
    }
}
