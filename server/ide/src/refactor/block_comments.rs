//! Keeps true the comments that LLVM prints at the start of a block: `; preds = %a, %b`, and the `; <label>:3:` that
//! versions before 9 print in place of a numbered label.

use ll_analysis::{Edit, Function, Snapshot, StatementKind, line_range};
use ll_syntax::{Kind, Name, TextRange, TextSize, span};
use rustc_hash::FxHashMap;

/// Where LLVM starts the list.
const COLUMN: usize = 50;
const OLD_LABEL: &str = "; <label>:";
const PREDECESSORS: &str = "; preds = ";
const NO_PREDECESSORS: &str = "; No predecessors!";

/// Between blocks, by their indices.
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
}

/// Debug records stand before their instruction, so they may come before the statements of a block without a label.
pub(super) fn first_statement(function: &Function, block: usize) -> usize {
    let first = function.blocks[block].statements.start;
    let earlier = function.statements[..first].iter().rev();
    first - earlier.take_while(|it| it.statement.kind.is_annotation()).count()
}

/// Where a block starts, with the comment that stands for its label.
pub(super) fn start_of(snapshot: &Snapshot, function: &Function, block: usize) -> TextSize {
    let first = function.statements[first_statement(function, block)].range();
    old_label(snapshot, function, block).unwrap_or(first).start()
}

/// The `; <label>:3:` above a block without a label.
fn old_label(snapshot: &Snapshot, function: &Function, block: usize) -> Option<TextRange> {
    let first = first_statement(function, block);
    if block == 0 || !function.locals[function.blocks[block].local].is_implicit {
        return None;
    }
    let previous = function.statements[first.checked_sub(1)?].range();
    let gap = TextRange::new(previous.end(), function.statements[first].range().start().max(previous.end()));
    let text = snapshot.slice(gap);
    let start = text.find(&format!("\n{OLD_LABEL}"))? + 1;
    let after_number = text[start + OLD_LABEL.len()..].trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = after_number.strip_prefix(':').unwrap_or(after_number);
    Some(span(start, text.len() - rest.len()) + gap.start())
}

/// Turns a block's `; <label>:3:` into a real label.
pub(super) fn write_label(snapshot: &Snapshot, function: &Function, block: usize, name: &Name) -> Option<Edit> {
    let comment = old_label(snapshot, function, block)?;
    // Other text after it would no longer be a comment.
    let rest = snapshot.slice(rest_of_line(snapshot, comment));
    matches!(rest.trim_start().chars().next(), None | Some(';')).then(|| Edit::Replace(comment, format!("{name}:")))
}

pub(super) fn renumber_label(snapshot: &Snapshot, function: &Function, block: usize, name: &Name) -> Option<Edit> {
    let comment = old_label(snapshot, function, block)?;
    let colon = if snapshot.slice(comment).ends_with(':') { ":" } else { "" };
    Some(Edit::Replace(comment, format!("{OLD_LABEL}{name}{colon}")))
}

fn rest_of_line(snapshot: &Snapshot, range: TextRange) -> TextRange {
    TextRange::new(range.end(), line_range(snapshot.text(), range.end()).end().max(range.end()))
}

/// `names` has the new name of each local, and none for one that is deleted.
pub(super) fn update_predecessors(
    snapshot: &Snapshot,
    function: &Function,
    names: &[Option<Name>],
    edges: &[Edge],
) -> Vec<Edit> {
    let new_name = |block: usize| names[function.blocks[block].local].as_ref();
    let has_changed = |block: usize| new_name(block) != Some(function.block_name(block));
    let mut predecessors = vec![Vec::new(); function.blocks.len()];
    edges.iter().for_each(|edge| predecessors[edge.to].push(edge.from));

    let mut edits = Vec::new();
    for (block, predecessors) in predecessors.iter().enumerate() {
        let is_stale = predecessors.iter().any(|&from| has_changed(from));
        let Some(name) = new_name(block) else { continue };
        if !is_stale && !has_changed(block) {
            continue;
        }
        let first = &function.statements[function.blocks[block].statements.start];
        let has_label = first.statement.kind == StatementKind::Label;
        let label = if has_label { Some(first.range()) } else { old_label(snapshot, function, block) };
        let Some(label) = label else { continue };
        let rest = crate::text::start_of(snapshot, rest_of_line(snapshot, label), 1 << 20);
        let comment = rest.trim_start();
        let padding = TextRange::at(label.end(), TextSize::of(&*rest) - TextSize::of(comment));
        if !comment.starts_with(PREDECESSORS) && !comment.starts_with(NO_PREDECESSORS) {
            continue;
        }
        let is_aligned = usize::from(label.len() + padding.len()) == COLUMN.max(usize::from(label.len()) + 1);
        if has_label && has_changed(block) && is_aligned && usize::from(label.len()) < COLUMN {
            let width = COLUMN.saturating_sub(format!("{name}:").len()).max(1);
            edits.push(Edit::Replace(padding, " ".repeat(width)));
        }
        if is_stale && let Some(list) = comment.strip_prefix(PREDECESSORS) {
            let (written, length) = read_list(list);
            let listed = in_written_order(function, predecessors, &written).into_iter().filter_map(new_name);
            let listed: Vec<_> = listed.map(|name| format!("%{name}")).collect();
            let text = if listed.is_empty() {
                NO_PREDECESSORS.to_owned()
            } else {
                PREDECESSORS.to_owned() + &listed.join(", ")
            };
            edits.push(Edit::Replace(TextRange::at(padding.end(), TextSize::of(PREDECESSORS) + length), text));
        }
    }
    edits
}

/// The names that a text starts with, and how far they reach. What follows them is the user's.
#[expect(clippy::disallowed_methods, reason = "the names are in a comment")]
fn read_list(text: &str) -> (Vec<Name>, TextSize) {
    let (mut names, mut end) = (Vec::new(), 0);
    for token in ll_syntax::tokens(text).take_while(|token| matches!(token.kind, Kind::Local | Kind::Comma)) {
        if token.kind == Kind::Local {
            names.push(Name::from_token(token.text(text)));
            end = token.end;
        }
    }
    (names, end.into())
}

/// The true predecessors, as the comment has ordered them. Any that it lacks come last.
fn in_written_order(function: &Function, predecessors: &[usize], written: &[Name]) -> Vec<usize> {
    let mut places = FxHashMap::<&Name, Vec<usize>>::default();
    for (place, name) in written.iter().enumerate().rev() {
        places.entry(name).or_default().push(place);
    }
    let mut place_of =
        |block: usize| places.get_mut(function.block_name(block)).and_then(Vec::pop).unwrap_or(usize::MAX);
    let mut placed: Vec<_> = predecessors.iter().map(|&block| (place_of(block), block)).collect();
    placed.sort_unstable();
    placed.into_iter().map(|(_, block)| block).collect()
}

#[cfg(test)]
mod tests {
    use crate::refactor::Action;
    use crate::refactor::fixture::{check_action, check_assist, check_rename};

    #[test]
    fn predecessors_follow_their_blocks_and_stay_aligned() {
        let text = |name: &str| {
            let label = format!("{name}:");
            format!(
                "define void @f() {{\n br label %{name}\n{label:50}; preds = %{name}, %0 (a loop)\n br label %{name}\n}}"
            )
        };
        check_action(Action::Renumber, &text("1000"), &text("1"));
        check_rename("again", &text("1").replace("1:", "¦1:"), &text("again"));
    }

    #[test]
    fn a_deleted_block_is_no_predecessor() {
        check_assist(
            "Delete the unreachable block `%d`",
            "define void @f() {\n br label %a\n¦d: ; No predecessors!\n br i1 0, label %a, label %b\n\
             a: ; preds = %d, %0\n ret void\nb: ; preds = %d\n ret void\n}",
            "define void @f() {\n br label %a\na: ; preds = %0\n ret void\nb: ; No predecessors!\n ret void\n}",
        );
    }

    #[test]
    fn an_old_label_comment_follows_its_block() {
        let text = "define void @f() {\n %¦1 = add i8 1, 1\n br label %2\n; <label>:2: ; preds = %0\n ret void\n}";
        check_rename("a", text, &text.replace("¦1", "a").replace('2', "1"));
        check_action(
            Action::NameValues,
            text,
            "define void @f() {\nentry:\n %v1 = add i8 1, 1\n br label %bb2\nbb2: ; preds = %entry\n ret void\n}",
        );
    }
}
