//! From the IR to its source, and back.

use ll_analysis::Snapshot;
use ll_syntax::{Element, Kind, Name, Node as Syntax, TextRange, TextSize, span};

use crate::cursor::statement_at;
use crate::debug_info::{SourceFile, SourcePosition};
use crate::metadata::{self, Node, Value};

/// The debug location of an instruction, record, function or global.
pub(crate) fn location_of(statement: Syntax) -> Option<Value> {
    match statement.kind() {
        Kind::DebugRecord => statement.children().filter_map(Value::of).last(),
        Kind::MetadataDef => statement.nodes().find_map(|node| Value::of(Element::Node(node))),
        _ => metadata::attached(statement, "dbg"),
    }
}

/// The source position of the statement or node at an offset.
pub fn source_at(snapshot: &Snapshot, offset: TextSize) -> Option<SourcePosition> {
    let line = crate::line_range(snapshot.text(), offset);
    let indentation = snapshot
        .text()
        .byte_slice(usize::from(line.start())..)
        .bytes()
        .take_while(|byte| matches!(byte, b' ' | b'\t'))
        .count();
    // The cursor may be in the blanks before the statement, or just after it.
    let offset = offset.max(line.start() + TextSize::new(indentation as u32)).min(line.end().checked_sub(1.into())?);
    let node = location_of(statement_at(&snapshot.tree_at(offset), offset)?)?.node(snapshot)?;
    SourcePosition::of(snapshot, &node.child(snapshot, "var").unwrap_or(node))
}

/// Whether the cursor is on the word `!dbg`, from where "go to definition" leads to the source.
pub fn is_on_debug_attachment(snapshot: &Snapshot, offset: TextSize) -> bool {
    snapshot.tree_at(offset).root().descend(offset).is_some_and(|(_, token)| token.text() == "!dbg")
}

/// Each `!DIFile`, by the range of its file name.
pub fn file_links(snapshot: &Snapshot) -> Vec<(TextRange, SourceFile)> {
    let link = |item: ll_analysis::PlacedItem| {
        let text = crate::text::start_of(snapshot, item.range, 8 << 10);
        let mut tokens = ll_syntax::tokens(&text);
        let name = tokens.find(|token| token.text(&text) == "filename").and(tokens.nth(1))?;
        Some((name.range() + item.range.start(), SourceFile::of(&Node::of(snapshot, &item)?)?))
    };
    snapshot.file_nodes().filter_map(link).collect()
}

/// The instructions that come from a line of a file that `is_wanted`.
pub fn instructions_from(snapshot: &Snapshot, line: u32, is_wanted: impl Fn(&SourceFile) -> bool) -> Vec<TextRange> {
    let is_there = |node: Option<Node>| {
        let position =
            node.filter(|node| node.class == "DILocation").and_then(|node| SourcePosition::of(snapshot, &node));
        position.is_some_and(|position| position.line == line && is_wanted(&position.file))
    };
    // A search of the text finds the few candidates without parsing every chunk.
    let (mut numbered, mut chunks) = (Vec::new(), Vec::new());
    for (start, text) in snapshot.chunk_texts() {
        let is_that_line = |at: &usize| {
            text[at + "line:".len()..]
                .trim_start()
                .split(|c: char| !c.is_ascii_digit())
                .next()
                .and_then(|it| it.parse().ok())
                == Some(line)
        };
        for offset in
            text.match_indices("line:").map(|(at, _)| at).filter(is_that_line).map(|at| start + span(0, at).len())
        {
            match snapshot.item_at(offset).and_then(|item| snapshot.symbol_of(&item)) {
                Some(ll_syntax::Symbol { namespace: ll_syntax::Namespace::Metadata, name: Name::Number(number) }) => {
                    numbered.extend(is_there(Value::Reference(number).node(snapshot)).then_some(number));
                }
                _ => chunks.extend(snapshot.chunks_in(TextRange::empty(offset))),
            }
        }
    }
    chunks.extend(snapshot.chunks_using(&numbered));
    chunks.dedup();
    let mut found = Vec::new();
    for chunk in chunks {
        snapshot.tree(chunk).root().walk(&mut |element| {
            let is_from_there =
                match element.node().filter(|node| node.kind() == Kind::Instruction).and_then(location_of) {
                    Some(Value::Reference(number)) => numbered.contains(&number),
                    Some(Value::Inline(node)) => is_there(Some(node)),
                    _ => false,
                };
            found.extend(is_from_there.then(|| element.range()));
            matches!(element.kind(), Kind::Function | Kind::Body)
        });
    }
    found.sort_by_key(|range| range.start());
    found.dedup();
    found
}
