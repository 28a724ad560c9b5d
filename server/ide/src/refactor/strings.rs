//! The strings, other than assembly, that name a global.

use ll_analysis::{PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Kind, Name, TextRange, TextSize, span};
use memchr::memmem::Finder;

use crate::text::start_of;

/// The attributes whose values name functions that LLVM will call.
const NAMING_ATTRIBUTES: &[&str] = &[
    "alloc-variant-zeroed",
    "instrument-function-entry",
    "instrument-function-entry-inlined",
    "instrument-function-exit",
    "instrument-function-exit-inlined",
    "modular-format",
    "probe-stack",
    "trap-func-name",
    "vector-function-abi-variant",
];
const MAX_STRING: u32 = 64 << 10;

/// Each name with its range, which is inside the quotes.
pub(super) fn names_in_strings(snapshot: &Snapshot) -> Vec<(Name, TextRange)> {
    let mut found: Vec<_> =
        snapshot.items_where(|kind| kind == ItemKind::Summary).filter_map(|it| summary_name(snapshot, &it)).collect();
    for equals in find_all(snapshot, "\"=\"") {
        let is_key = |key: &&str| {
            let before = snapshot.text().bytes_at(equals.into()).reversed();
            before.take(key.len() + 1).eq(key.bytes().rev().chain(*b"\""))
        };
        if !NAMING_ATTRIBUTES.iter().any(is_key) {
            continue;
        }
        let mut start = equals + TextSize::of("\"=\"");
        let rest = start_of(snapshot, TextRange::new(start, snapshot.end()), MAX_STRING);
        for word in rest.split('"').next().unwrap_or_default().split([',', '(', ')']) {
            found.push((Name::from_label(&format!("\"{word}\"")), TextRange::at(start, TextSize::of(word))));
            start += TextSize::of(word) + TextSize::new(1);
        }
    }
    found
}

/// A summary names its global as in `gv: (name: "f"`.
#[expect(clippy::disallowed_methods, reason = "summaries are left to LLVM, and have no model")]
fn summary_name(snapshot: &Snapshot, item: &PlacedItem) -> Option<(Name, TextRange)> {
    let text = start_of(snapshot, item.range, MAX_STRING);
    let [_, _, kind, _, _, field, _, string] = ll_syntax::tokens(&text).take(8).collect::<Vec<_>>()[..] else {
        return None;
    };
    if (kind.text(&text), field.text(&text), string.kind) != ("gv", "name", Kind::String) {
        return None;
    }
    let inside = span(string.start as usize + 1, string.end as usize - 1);
    Some((Name::from_label(string.text(&text)), inside + item.range.start()))
}

/// Each place in the module where a short text starts, in order. This copies and parses nothing.
pub(super) fn find_all(snapshot: &Snapshot, needle: &str) -> Vec<TextSize> {
    let (finder, mut found) = (Finder::new(needle), Vec::new());
    let range = std::ops::Range::<usize>::from(snapshot.range());
    // The end of the text before a leaf of the rope, where a match may start that ends in the leaf.
    let (mut offset, mut seam) = (range.start, Vec::new());
    for leaf in snapshot.text().byte_slice(range).chunks().map(str::as_bytes) {
        let before = seam.len();
        seam.extend(&leaf[..leaf.len().min(needle.len() - 1)]);
        let across = (0..before).filter(|&at| seam[at..].starts_with(needle.as_bytes()));
        found.extend(across.map(|at| offset - before + at));
        found.extend(finder.find_iter(leaf).map(|at| offset + at));
        seam.truncate(before);
        seam.extend(&leaf[leaf.len().saturating_sub(needle.len() - 1)..]);
        seam.drain(..seam.len().saturating_sub(needle.len() - 1));
        offset += leaf.len();
    }
    found.into_iter().map(|at| TextSize::new(at as u32)).collect()
}

#[cfg(test)]
mod tests {
    use ll_analysis::{Document, Options};

    #[test]
    fn a_match_is_found_across_the_leaves_of_the_rope() {
        let text = "; asm a\n; as m asm".repeat(5000);
        let found = super::find_all(&Document::new(&text, Options::default()), "asm");
        assert!(found.into_iter().map(usize::from).eq(text.match_indices("asm").map(|(at, _)| at)));
    }
}
