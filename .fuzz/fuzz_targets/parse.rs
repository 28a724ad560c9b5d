//! Any text parses, comes back byte for byte, and can be checked and fixed.

#![no_main]

use ll_analysis::{Document, Options};
use ll_syntax::{Lexer, TextRange, TextSize};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = &*String::from_utf8_lossy(bytes);
    let is_in_text = |range: TextRange| text.get(std::ops::Range::<usize>::from(range)).is_some();
    let tree = ll_syntax::parse(text);
    assert_eq!(tree.root().to_string(), text);
    assert!(tree.errors.iter().all(|error| is_in_text(error.range)));

    // The scanner skims, and must still agree with the lexer.
    let items = ll_syntax::items(text);
    assert!(items.windows(2).all(|pair| pair[0].range.end() <= pair[1].range.start()));
    for token in Lexer::new(text).significant_until(text.len()) {
        let item = items.partition_point(|item| item.range.end() <= TextSize::new(token.start));
        assert!(items[item].range.contains_range(token.range()));
    }

    let llvm = [None, Some(14), Some(22)][bytes.len() % 3];
    let document = Document::new(text, Options { llvm, ..Options::default() });
    let diagnostics = document.diagnostics();
    for diagnostic in &diagnostics {
        assert!(is_in_text(diagnostic.range), "{diagnostic:?}");
        for fix in ll_ide::fixes::fixes(&document, diagnostic) {
            ll_ide::apply(text, &ll_ide::text_edits(&document, &fix.edits));
        }
    }
});
