//! The source of the IR under the cursor.

use ll_analysis::{Metadata, Snapshot, SourcePosition};
use ll_syntax::TextSize;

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
    let location = Metadata::location_of(snapshot.tree_at(offset).statement_at(offset)?)?;
    snapshot.source_position(&snapshot.debug_node(&location)?)
}

/// Whether the cursor is on the word `!dbg`, from where "go to definition" leads to the source.
pub fn is_on_debug_attachment(snapshot: &Snapshot, offset: TextSize) -> bool {
    snapshot.tree_at(offset).root().descend(offset).is_some_and(|(_, token)| token.text() == "!dbg")
}
