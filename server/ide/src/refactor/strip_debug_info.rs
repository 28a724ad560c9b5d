//! Removes what `opt -strip-debug` does: records, intrinsic calls, attachments and the locations in loops' nodes, and
//! then the nodes that nothing leads to. Like that, it leaves the module's flags. A line with an error stays as it is.

use ll_analysis::{Edit, Metadata, MetadataNode, MetadataSource, PlacedItem, Snapshot};
use ll_syntax::{Element, ItemKind, Kind, Namespace, Node, Symbol, TextRange, ast};
use rustc_hash::FxHashMap;

use super::lists::{without_entries, without_items};
use super::unused::unreached;

/// How deep the nodes of a loop are followed. Each level of them stands for one transformation of it.
const MAX_DEPTH: usize = 100;

fn is_debug_list(symbol: &Symbol) -> bool {
    symbol.name.text().is_some_and(|name| name.starts_with("llvm.dbg.") || name == "llvm.gcov")
}

#[derive(Default)]
struct Found {
    edits: Vec<Edit>,
    /// Each `!llvm.loop` attachment with its comma, and the number of its node.
    loops: Vec<(TextRange, u32)>,
}

pub fn strip(snapshot: &Snapshot) -> Vec<Edit> {
    let in_chunk = |snapshot: &Snapshot, chunk| {
        let mut found = Found::default();
        strip_below(snapshot.tree(chunk).root(), &mut found);
        found
    };
    let mut loops = Loops { snapshot, edits: Vec::new(), is_only_locations: FxHashMap::default() };
    let mut edits = Vec::new();
    for found in snapshot.map_in_parallel(snapshot.chunks(), in_chunk) {
        edits.extend(found.edits);
        for (attachment, node) in found.loops {
            if loops.strip_numbered(node, 0) {
                edits.push(Edit::Replace(attachment, String::new()));
            }
        }
    }
    edits.extend(loops.edits);

    let mut removed: Vec<_> = edits.iter().map(Edit::range).collect();
    removed.sort_by_key(|range| range.start());
    let is_candidate = |item: &PlacedItem, symbol: &Symbol| match item.kind {
        ItemKind::Metadata => symbol.name.text().is_none() || is_debug_list(symbol),
        kind => kind == ItemKind::Declare && symbol.is_debug_intrinsic(),
    };
    let mut items = unreached(snapshot, is_candidate, &removed);
    // Other metadata may still lead to a compile unit. The verifier then wants it listed, though `opt` drops the list.
    let unit_list = Symbol::named(Namespace::Metadata, "llvm.dbg.cu");
    if leaves_an_entry(snapshot, &unit_list, &items) {
        items = unreached(snapshot, |item, symbol| *symbol != unit_list && is_candidate(item, symbol), &removed);
    }
    edits.extend(without_items(snapshot, &items));
    edits
}

/// Whether a node of a named list is not among the `removed` items, which are in order.
fn leaves_an_entry(snapshot: &Snapshot, list: &Symbol, removed: &[PlacedItem]) -> bool {
    let mut nodes = snapshot.listed_nodes(list.name.text().unwrap_or_default()).into_iter();
    nodes.any(|node| removed.binary_search_by_key(&node.range.start(), |item| item.range.start()).is_err())
}

fn strip_below(parent: Node, found: &mut Found) {
    // The end of what comes before an attachment and its comma.
    let mut end = parent.range().start();
    for child in parent.children().filter(|child| !child.kind().is_trivia() && child.kind() != Kind::Comma) {
        let with_comma = TextRange::new(std::mem::replace(&mut end, child.range().end()), child.range().end());
        let Element::Node(node) = child else { continue };
        match node.kind() {
            Kind::Function | Kind::Body => strip_below(node, found),
            _ if node.is_broken() => {}
            _ if node.is_debug_statement() => found.edits.push(Edit::Delete(node.range())),
            Kind::Header | Kind::Instruction | Kind::GlobalDef => strip_below(node, found),
            Kind::Attachment => match ast::Attachment(node).name().map_or("", |name| name.text()) {
                "!llvm.loop" => found.loops.extend(node.last_child().and_then(number_of).map(|it| (with_comma, it))),
                _ if ast::Attachment(node).is_debug_info() => {
                    found.edits.push(Edit::Replace(with_comma, String::new()))
                }
                _ => {}
            },
            _ => {}
        }
    }
}

fn number_of(element: Element) -> Option<u32> {
    if let Metadata::Numbered(number) = Metadata::of(element)? { Some(number) } else { None }
}

/// Takes the locations out of loops' nodes, and out of the nodes in those, such as a `followup`.
struct Loops<'a> {
    snapshot: &'a Snapshot,
    edits: Vec<Edit>,
    is_only_locations: FxHashMap<u32, bool>,
}

impl Loops<'_> {
    /// Tells whether the node has only locations, so that its user must drop it.
    fn strip_numbered(&mut self, number: u32, depth: usize) -> bool {
        if let Some(&known) = self.is_only_locations.get(&number) {
            return known;
        }
        // This is the answer for a node on a cycle.
        self.is_only_locations.insert(number, false);
        let Some(item) = self.snapshot.metadata_definition(number) else { return false };
        let Some((node, source)) = self.snapshot.whole_node_of(&item) else { return false };
        let is_only_locations = self.strip(&node, &source, Some(number), depth + 1);
        self.is_only_locations.insert(number, is_only_locations);
        is_only_locations
    }

    fn strip(&mut self, node: &MetadataNode, source: &MetadataSource, own_number: Option<u32>, depth: usize) -> bool {
        if node.class.is_some() || depth > MAX_DEPTH {
            return node.class.as_deref() == Some("DILocation");
        }
        let (mut entries, mut has_more) = (Vec::new(), false);
        for (entry, place) in node.values().zip(&source.operands) {
            let is_itself = own_number.is_some_and(|number| *entry == Metadata::Numbered(number));
            let is_dropped = match entry {
                Metadata::Numbered(number) if !is_itself => self.strip_numbered(*number, depth + 1),
                Metadata::Inline(inner) => self.strip(inner, place, None, depth + 1),
                _ => false,
            };
            has_more |= !is_itself && !is_dropped;
            entries.push((place.range, is_dropped));
        }
        if has_more {
            self.edits.extend(without_entries(&entries));
        }
        !has_more && entries.iter().any(|(_, is_dropped)| *is_dropped)
    }
}

#[cfg(test)]
mod tests {
    use super::super::Action;
    use super::super::fixture::check_action;

    #[test]
    fn a_unit_that_is_still_reached_stays_listed() {
        let text = "!own = !{!1}\n!llvm.dbg.cu = !{!0}\n!0 = distinct !DICompileUnit()\n!1 = distinct !DISubprogram(unit: !0)\n";
        check_action(
            Action::StripDebugInfo,
            &format!("declare !dbg !1 void @f()\n{text}"),
            &format!("declare void @f()\n{text}"),
        );
    }

    #[test]
    fn every_form_of_debug_info_goes() {
        check_action(
            Action::StripDebugInfo,
            "@g = global i8 0, !dbg !4, align 1\ndeclare !dbg !3 void @d()\ndeclare void @llvm.dbg.value(metadata, metadata, metadata)\n\
             define void @f() !dbg !3 {\nl:\n    #dbg_value(i8 0, !4, !DIExpression(), !5)\n  \
             call void @llvm.dbg.value(metadata i8 0, metadata !4, metadata !DIExpression()), !dbg !5\n  \
             br label %l, !dbg !5, !llvm.loop !6 ; again\n}\n\
             !llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!1, !2}\n!0 = distinct !DICompileUnit()\n\
             !1 = !{i32 2, !\"Debug Info Version\", i32 3}\n!2 = !{i32 1, !\"wchar_size\", i32 4}\n\
             !3 = distinct !DISubprogram(unit: !0)\n!4 = !DILocalVariable(scope: !3)\n!5 = !DILocation(scope: !3)\n\
             !6 = distinct !{!6, !5, !5, !7}\n!7 = !{!\"llvm.loop.mustprogress\"}\n",
            "@g = global i8 0, align 1\ndeclare void @d()\ndefine void @f() {\nl:\n  br label %l, !llvm.loop !6 ; again\n}\n\
             !llvm.module.flags = !{!1, !2}\n!1 = !{i32 2, !\"Debug Info Version\", i32 3}\n!2 = !{i32 1, !\"wchar_size\", i32 4}\n!6 = distinct !{!6, !7}\n!7 = !{!\"llvm.loop.mustprogress\"}\n",
        );
    }
}
