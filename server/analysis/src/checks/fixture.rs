//! Tests that show IR, with carets under each expected diagnostic.

use crate::{Document, Options};

/// Each line such as `;  ^^^ code` expects a diagnostic on the last line above that is not such a line. Text after
/// `code: ` must be in its message or note. `;^^^` also covers the first column.
#[track_caller]
pub(super) fn check(text: &str) {
    check_with(Some(22), text);
}

#[track_caller]
pub(super) fn check_with(llvm: Option<u32>, text: &str) {
    let mut expected = Vec::new();
    let (mut offset, mut line_start) = (0, 0);
    for line in text.split_inclusive('\n') {
        match line.strip_prefix(';').filter(|rest| rest.trim_start().starts_with('^')) {
            Some(rest) => {
                let (first, last) = (line.find('^').unwrap(), line.rfind("^ ").unwrap());
                let start = if rest.starts_with('^') { 0 } else { first };
                let label = line[last + 2..].trim();
                let (code, words) = label.split_once(": ").unwrap_or((label, ""));
                expected.push((&text[line_start + start..=line_start + last], line_start + start, code, words));
            }
            None => line_start = offset,
        }
        offset += line.len();
    }
    expected.sort_by_key(|&(_, start, ..)| start);
    // The smallest chunks cut every function, which must change nothing.
    for chunk_size in [1 << 20, 1] {
        let found = Document::new(text, Options { llvm, chunk_size }).diagnostics();
        let places: Vec<_> =
            found.iter().map(|it| (&text[it.range], it.range.start().into(), it.code.name())).collect();
        let wanted: Vec<_> = expected.iter().map(|&(marked, start, code, _)| (marked, start, code)).collect();
        assert_eq!(places, wanted, "{found:#?}");
        for (diagnostic, (.., words)) in found.iter().zip(&expected) {
            let said = format!("{} {}", diagnostic.message, diagnostic.note.as_deref().unwrap_or_default());
            assert!(said.contains(words), "`{said}` lacks `{words}`");
        }
    }
}
