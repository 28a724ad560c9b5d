//! Pieces of the file's text for showing: bounded, and never markup.

use std::borrow::Cow;
use std::fmt::Display;

use ll_analysis::Snapshot;
use ll_syntax::{TextRange, span};

/// At most the first `limit` bytes of a range.
pub fn start_of(snapshot: &Snapshot, range: TextRange, limit: u32) -> Cow<'_, str> {
    let (rope, end) = (snapshot.text(), range.start() + range.len().min(limit.into()));
    snapshot.slice(span(range.start().into(), rope.char_to_byte(rope.byte_to_char(end.into()))))
}

pub(crate) fn is_blank(snapshot: &Snapshot, range: TextRange) -> bool {
    snapshot.text().bytes_at(range.start().into()).take(range.len().into()).all(|byte| byte.is_ascii_whitespace())
}

/// On one line, and cut after `limit` characters.
pub(crate) fn shortened(text: impl Display, limit: usize) -> String {
    let text = text.to_string();
    if text.len() <= limit && text.bytes().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(&byte)) {
        return text;
    }
    let start = text.chars().take(limit).map(|c| if c.is_control() { ' ' } else { c });
    start.chain(text.chars().nth(limit).map(|_| '…')).collect()
}

/// A run of backquotes that nothing in `text` can close.
pub fn fence_for(text: &str, shortest: usize) -> String {
    "`".repeat(shortest.max(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1))
}

/// A Markdown code span. This is the only way in which the file's text gets into prose.
pub(crate) fn code(text: impl Display) -> String {
    let text = shortened(text, 200);
    let fence = fence_for(&text, 1);
    let padding = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// The first few of a list, with commas.
pub(crate) fn some_of(items: impl ExactSizeIterator<Item = String>, limit: usize) -> String {
    let more = items.len().checked_sub(limit).filter(|&more| more > 0).map(|more| format!("and {more} more"));
    items.take(limit).chain(more).collect::<Vec<_>>().join(", ")
}
