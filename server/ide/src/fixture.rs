//! Test texts that mark places in the IR itself.

use ll_analysis::{Document, Options};
use ll_syntax::{TextRange, TextSize, span};

pub(crate) struct Fixture {
    pub document: Document,
    /// Where `¦` stood.
    pub cursor: TextSize,
    /// What stood between `«` and `»`.
    pub marked: Vec<TextRange>,
}

/// The text in one chunk, and cut wherever it can be.
pub(crate) fn fixtures(marked_text: &str) -> [Fixture; 2] {
    let (mut text, mut cursor, mut marked, mut open) = (String::new(), 0, Vec::new(), Vec::new());
    for c in marked_text.chars() {
        match c {
            '¦' => cursor = text.len(),
            '«' => open.push(text.len()),
            '»' => marked.push(span(open.pop().unwrap(), text.len())),
            _ => text.push(c),
        }
    }
    [1 << 20, 1].map(|chunk_size| Fixture {
        document: Document::new(&text, Options { llvm: Some(22), chunk_size }),
        cursor: TextSize::new(cursor as u32),
        marked: marked.clone(),
    })
}
