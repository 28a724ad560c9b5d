//! Removes debug info: records, intrinsic calls, attachments, flags, and then the nodes that nothing leads to.

use ll_analysis::{Edit, PlacedItem, Snapshot};
use ll_syntax::{Element, ItemKind, Kind, Namespace, Node, Symbol, TextRange, ast};

use super::lists::without_entries;
use crate::metadata;

const FLAGS: &[&str] =
    &["Debug Info Version", "Dwarf Version", "DWARF64", "CodeView", "CodeViewGHash", "debug-info-assignment-tracking"];

fn is_about_debug_info(symbol: &Symbol) -> bool {
    symbol.name.text().is_some_and(|name| name.starts_with("llvm.dbg.") || name == "llvm.gcov")
}

pub(super) fn strip(snapshot: &Snapshot) -> Vec<Edit> {
    let in_chunk = |snapshot: &Snapshot, chunk| {
        let mut edits = Vec::new();
        strip_below(snapshot, snapshot.tree(chunk).root(), &mut edits);
        edits
    };
    let mut edits: Vec<_> = snapshot.map_in_parallel(snapshot.chunks(), in_chunk).into_iter().flatten().collect();
    let mut removed: Vec<_> = edits.iter().map(Edit::range).collect();
    removed.sort_by_key(|range| range.start());
    let is_candidate = |item: &PlacedItem, symbol: &Symbol| match item.kind {
        ItemKind::Metadata => symbol.name.text().is_none() || is_about_debug_info(symbol),
        kind => kind == ItemKind::Declare && is_about_debug_info(symbol),
    };
    edits.extend(super::unused::sweep(snapshot, is_candidate, &removed));
    edits
}

fn strip_below(snapshot: &Snapshot, parent: Node, edits: &mut Vec<Edit>) {
    // The end of what comes before an attachment and its comma.
    let mut end = parent.range().start();
    for child in parent.children().filter(|child| !child.kind().is_trivia() && child.kind() != Kind::Comma) {
        let before = std::mem::replace(&mut end, child.range().end());
        let Element::Node(node) = child else { continue };
        let callee = || node.operands().next()?.value()?.token()?.symbol();
        match node.kind() {
            Kind::DebugRecord => edits.push(Edit::Delete(node.range())),
            Kind::Instruction
                if node.node(Kind::ArgList).is_some() && callee().is_some_and(|it| is_about_debug_info(&it)) =>
            {
                edits.push(Edit::Delete(node.range()));
            }
            Kind::Attachment if is_debug_attachment(snapshot, node) == Some(true) => {
                edits.push(Edit::Replace(TextRange::new(before, node.range().end()), String::new()));
            }
            Kind::MetadataDef => edits.extend(strip_list(snapshot, node).unwrap_or_default()),
            Kind::Function | Kind::Header | Kind::Body | Kind::Instruction | Kind::GlobalDef => {
                strip_below(snapshot, node, edits)
            }
            _ => {}
        }
    }
}

fn is_debug_attachment(snapshot: &Snapshot, attachment: Node) -> Option<bool> {
    Some(match ast::Attachment(attachment).name()?.text() {
        "!dbg" => true,
        // BPF's code depends on the type that this names.
        "!llvm.preserve.access.index" => false,
        _ => !metadata::Value::of(attachment.last_child()?)?.node(snapshot)?.class.is_empty(),
    })
}

/// The module's flags lose those for debug info, and other lists and a loop's node their `!DI` nodes.
fn strip_list(snapshot: &Snapshot, definition: Node) -> Option<Vec<Edit>> {
    let (own, tuple) = (definition.defined_name()?.symbol()?, definition.node(Kind::MetadataTuple)?);
    let is_entry = |it: &Element| {
        !it.kind().is_trivia() && !matches!(it.kind(), Kind::Bang | Kind::LBrace | Kind::Comma | Kind::RBrace)
    };
    let mut entries = tuple.children().filter(is_entry).peekable();
    let is_flags = own == Symbol::named(Namespace::Metadata, "llvm.module.flags");
    let is_list = own.name.text().is_some();
    let is_loop = entries.peek()?.token().and_then(|first| first.symbol()) == Some(own);
    if !is_list && !is_loop {
        return None;
    }
    let is_dropped = |entry: Element| {
        let node = metadata::Value::of(entry)?.node(snapshot)?;
        Some(if is_flags { FLAGS.contains(&node.at(1)?.text()?) } else { !node.class.is_empty() })
    };
    let entries: Vec<_> = entries.map(|entry| (entry.range(), is_dropped(entry) == Some(true))).collect();
    let is_emptied = entries.iter().all(|(_, is_dropped)| *is_dropped);
    Some(if is_emptied { vec![Edit::Delete(definition.range())] } else { without_entries(&entries) })
}

#[cfg(test)]
mod tests {
    use super::super::Action;
    use super::super::fixture::check_action;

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
             !llvm.module.flags = !{!2}\n!2 = !{i32 1, !\"wchar_size\", i32 4}\n!6 = distinct !{!6, !7}\n!7 = !{!\"llvm.loop.mustprogress\"}\n",
        );
    }
}
