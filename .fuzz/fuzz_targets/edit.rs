//! After any edits, every answer equals that of a fresh open.
//!
//! An input is a text and then its edits, with a zero byte before each edit. So any `.ll` file is a seed.

#![no_main]

#[path = "../../server/ide/tests/answers/mod.rs"]
mod answers;

use ll_analysis::{Document, Options};

const MAX_EDITS: usize = 6;
const CHUNK_SIZES: [usize; 3] = [1, 60, 400];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.split(|&byte| byte == 0);
    let mut text = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
    let chunk_size = CHUNK_SIZES[bytes.len() % CHUNK_SIZES.len()];
    let mut document = Document::new(&text, Options { llvm: Some(22), chunk_size });
    for edit in parts.take(MAX_EDITS) {
        let [high, low, removed, inserted @ ..] = edit else { continue };
        // Results that are never computed cannot go stale.
        document.diagnostics();
        let start = text.floor_char_boundary(usize::from(u16::from_be_bytes([*high, *low])) % (text.len() + 1));
        let end = text.floor_char_boundary(start + usize::from(removed - 1));
        let inserted = String::from_utf8_lossy(inserted);
        document.edit(ll_syntax::span(start, end), &inserted);
        text.replace_range(start..end, &inserted);
    }
    answers::assert_as_if_fresh(&document, &text, bytes.len());
});
