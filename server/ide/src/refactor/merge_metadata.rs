//! Merges the numbered nodes that LLVM takes for one: those that are not `distinct` and have the same contents.

use std::fmt::Write;

use ll_analysis::{Edit, Metadata, MetadataNode, References, Snapshot};
use ll_syntax::{ItemKind, Name, Namespace};
use rustc_hash::FxHashMap;

use super::lists::without_items;

#[derive(Clone, Copy)]
enum State {
    /// Its operands are being compared, so it is on a cycle if one of them leads back to it.
    Open,
    /// Equal to the node with this number, which may be its own.
    Like(u32),
}

enum Visit {
    Enter(u32),
    Compare(u32, MetadataNode),
}

pub(super) fn merge(snapshot: &Snapshot) -> Vec<Edit> {
    let mut classes = Classes { snapshot, states: FxHashMap::default(), by_contents: FxHashMap::default() };
    // Of each class, the first in the text stays.
    let (mut first, mut merged, mut removed) = (FxHashMap::default(), FxHashMap::default(), Vec::new());
    for item in snapshot.items_where(|kind| kind == ItemKind::Metadata) {
        let Some(Name::Number(number)) = snapshot.symbol_of(&item).map(|symbol| symbol.name) else { continue };
        let kept = *first.entry(classes.of(number)).or_insert(number);
        if kept != number {
            merged.insert(number, kept);
            removed.push(item);
        }
    }
    if merged.is_empty() {
        return Vec::new();
    }
    let renumber = |snapshot: &Snapshot, chunk| {
        let mut edits = Vec::new();
        for reference in References::of(snapshot.tree(chunk).root()).all {
            if let (Namespace::Metadata, Name::Number(number)) = (reference.symbol.namespace, reference.symbol.name)
                && let Some(kept) = merged.get(&number)
            {
                edits.push(Edit::Replace(reference.range, format!("!{kept}")));
            }
        }
        edits
    };
    let mut edits = without_items(snapshot, &removed);
    edits.extend(snapshot.map_in_parallel(snapshot.chunks(), renumber).into_iter().flatten());
    edits
}

struct Classes<'a> {
    snapshot: &'a Snapshot,
    states: FxHashMap<u32, State>,
    /// A text takes a fraction of a node's memory, and there may be a million.
    by_contents: FxHashMap<String, u32>,
}

impl Classes<'_> {
    /// Compares each node after its operands, so that one pass finds the nodes that differ only in equal operands.
    fn of(&mut self, root: u32) -> u32 {
        let mut stack = vec![Visit::Enter(root)];
        while let Some(visit) = stack.pop() {
            match visit {
                Visit::Enter(number) if self.states.contains_key(&number) => {}
                Visit::Enter(number) => {
                    self.snapshot.stop_if_stale();
                    let Some(node) = self.mergeable_node(number) else {
                        self.states.insert(number, State::Like(number));
                        continue;
                    };
                    self.states.insert(number, State::Open);
                    let operands = node.numbered_operands();
                    stack.push(Visit::Compare(number, node));
                    stack.extend(operands.into_iter().map(Visit::Enter));
                }
                Visit::Compare(number, node) => {
                    let mut contents = String::new();
                    let class = match self.write_contents(&node, &mut contents) {
                        Some(()) => *self.by_contents.entry(contents).or_insert(number),
                        None => number,
                    };
                    self.states.insert(number, State::Like(class));
                }
            }
        }
        if let State::Like(class) = self.states[&root] { class } else { root }
    }

    /// It is not `distinct`, broken or defined twice.
    fn mergeable_node(&self, number: u32) -> Option<MetadataNode> {
        let item = self.snapshot.metadata_definition(number)?;
        if self.snapshot.definitions(&self.snapshot.symbol_of(&item)?).count() > 1 {
            return None;
        }
        let (node, _) = self.snapshot.whole_node_of(&item)?;
        (!node.is_distinct).then_some(node)
    }

    /// Fails for a node on a cycle, which is like no other.
    fn write_contents(&self, node: &MetadataNode, text: &mut String) -> Option<()> {
        write!(text, "{}(", node.class.as_deref().unwrap_or_default()).ok()?;
        for (field, value) in &node.operands {
            write!(text, "{field}:").ok()?;
            match value {
                Metadata::Numbered(number) => {
                    let State::Like(class) = self.states[number] else { return None };
                    write!(text, "!{class},").ok()?;
                }
                Metadata::Inline(inner) => self.write_contents(inner, text)?,
                Metadata::String(bytes) => write!(text, "\"{}\",", bytes.escape_ascii()).ok()?,
                Metadata::Null => text.push_str("null,"),
                Metadata::Word(word) => write!(text, "{word},").ok()?,
                Metadata::Value { ty, value } => write!(text, "{ty} {value},").ok()?,
            }
        }
        text.push(')');
        Some(())
    }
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
