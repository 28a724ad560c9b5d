//! Merges the numbered nodes that LLVM takes for one: those that are not `distinct` and have the same contents.

use ll_analysis::{Edit, PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Kind, Name};
use rustc_hash::FxHashMap;

use super::lists::{is_whole, without_items};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Open,
    /// Equal to the node with this index, which may be its own.
    Like(usize),
}

fn number(token: &str) -> Option<u32> {
    if let Name::Number(number) = Name::from_token(token) { Some(number) } else { None }
}

pub(super) fn merge(snapshot: &Snapshot) -> Vec<Edit> {
    let may_merge = |item: PlacedItem| {
        let symbol = snapshot.symbol_of(&item).filter(|symbol| snapshot.definitions(symbol).count() == 1)?;
        let start = crate::text::start_of(snapshot, item.range, 200);
        let is_distinct = ll_syntax::tokens(&start).take(3).any(|token| token.text(&start) == "distinct");
        if let (Name::Number(number), false) = (symbol.name, is_distinct) { Some((number, item)) } else { None }
    };
    let nodes: Vec<_> = snapshot.items_where(|kind| kind == ItemKind::Metadata).filter_map(may_merge).collect();
    let classes = classes(snapshot, &nodes);

    // Of each class, the first in the text stays.
    let (mut first, mut merged, mut removed) = (FxHashMap::default(), FxHashMap::default(), Vec::new());
    for (&(number, item), class) in nodes.iter().zip(classes) {
        let kept = *first.entry(class).or_insert(number);
        if kept != number && is_whole(snapshot, &item) {
            merged.insert(number, kept);
            removed.push(item);
        }
    }
    let mut edits = without_items(snapshot, &removed);
    for (start, text) in snapshot.chunk_texts().take_while(|_| !merged.is_empty()) {
        let ids = ll_syntax::tokens(&text).filter(|token| token.kind == Kind::MetadataId);
        edits.extend(ids.filter_map(|id| {
            Some(Edit::Replace(id.range() + start, format!("!{}", merged.get(&number(id.text(&text))?)?)))
        }));
    }
    edits
}

/// Compares each node after its operands, so that one pass finds the nodes that differ only in equal operands.
fn classes(snapshot: &Snapshot, nodes: &[(u32, PlacedItem)]) -> Vec<usize> {
    let indices: FxHashMap<u32, usize> = nodes.iter().zip(0..).map(|((number, _), index)| (*number, index)).collect();
    let (mut states, mut by_contents) = (vec![State::Unseen; nodes.len()], FxHashMap::default());
    // A node is met twice: to put its operands on the stack, and to compare it.
    let mut stack: Vec<_> = (0..nodes.len()).rev().map(|index| (index, false)).collect();
    while let Some((index, has_operands)) = stack.pop() {
        if !has_operands && states[index] != State::Unseen {
            continue;
        }
        snapshot.stop_if_stale();
        let text = snapshot.slice(nodes[index].1.range);
        let operand = |token: ll_syntax::Lexeme| {
            indices.get(&number(Some(token).filter(|it| it.kind == Kind::MetadataId)?.text(&text))?).copied()
        };
        let tokens = ll_syntax::tokens(&text).skip(1);
        if !has_operands {
            states[index] = State::Open;
            stack.push((index, true));
            stack.extend(tokens.filter_map(operand).map(|operand| (operand, false)));
            continue;
        }
        let part = |token| match operand(token).map(|operand| states[operand]) {
            Some(State::Like(class)) => Some(format!("^{class} ")),
            // A node on a cycle is like no other.
            Some(_) => None,
            None => Some(format!("{} ", token.text(&text))),
        };
        let contents: Option<String> = tokens.map(part).collect();
        states[index] = State::Like(contents.map_or(index, |contents| *by_contents.entry(contents).or_insert(index)));
    }
    states.iter().zip(0..).map(|(state, index)| if let State::Like(class) = state { *class } else { index }).collect()
}

#[cfg(test)]
mod tests {
    use super::super::Action;
    use super::super::fixture::check_action;

    #[test]
    fn nodes_of_equal_nodes_merge_too() {
        check_action(
            Action::MergeMetadata,
            "@g = global i8 0, !a !1, !b !2\n!0 = !{!3}\n!1 = !{ !2 }\n!2 = !{!\"a\"}\n!3 = !{!\"a\"}\n!4 = !{!3, !\"a\"}\n",
            "@g = global i8 0, !a !0, !b !2\n!0 = !{!2}\n!2 = !{!\"a\"}\n!4 = !{!2, !\"a\"}\n",
        );
    }

    #[test]
    fn distinct_nodes_and_cycles_stay() {
        let text = "!0 = distinct !{}\n!1 = distinct !{}\n!2 = !{!0}\n!3 = !{!1}\n!4 = !{!4}\n!5 = !{!5}\n!6 = !{!4}\n";
        check_action(Action::MergeMetadata, text, text);
    }
}
