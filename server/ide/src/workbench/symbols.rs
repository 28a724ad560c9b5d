//! The module-level names in an item's text, which need not be part of any document.

use ll_syntax::{Kind, Name, Namespace, Symbol, TextRange};

use crate::TextEdit;

/// Visits each name that the text defines or uses, in order.
pub(super) fn for_each_symbol(text: &str, mut visit: impl FnMut(TextRange, Symbol)) {
    let mut visit = |kind: Kind, range: TextRange| {
        if let Some(namespace) = kind.namespace().filter(|_| kind != Kind::MetadataName) {
            visit(range, Symbol::new(namespace, Name::from_token(&text[range])));
        }
    };
    // Only the parser can tell a type from a local, but most items are metadata and have neither.
    if text.contains('%') {
        ll_syntax::parse(text).root().for_each_token(|token| visit(token.kind(), token.range()));
    } else {
        ll_syntax::tokens(text).for_each(|token| visit(token.kind, token.range()));
    }
}

/// The functions that must keep their bodies, because the text names a block or a slot of each.
pub(super) fn bodies_named(text: &str) -> impl Iterator<Item = Symbol> {
    let markers = ["blockaddress", "@llvm.localrecover"].into_iter().flat_map(|marker| text.match_indices(marker));
    markers.filter_map(|(at, marker)| {
        let rest = &text[at + marker.len()..];
        let function = ll_syntax::tokens(rest).take(16).find(|token| token.kind == Kind::Global)?;
        Some(Symbol::new(Namespace::Global, Name::from_token(function.text(rest))))
    })
}

/// The text with the names replaced for which `rename` gives another.
pub(super) fn renamed(text: &str, mut rename: impl FnMut(&Symbol) -> Option<Name>) -> String {
    let mut edits = Vec::new();
    for_each_symbol(text, |range, symbol| {
        edits.extend(rename(&symbol).map(|name| TextEdit { range, text: Symbol { name, ..symbol }.to_string() }));
    });
    crate::apply(text, &edits)
}

/// Removes a part of a text, with the blanks and the comma that lead up to it.
pub(super) fn removal(text: &str, range: TextRange) -> TextEdit {
    let before = text[..range.start().into()].trim_end_matches([' ', '\t']);
    let before = before.trim_end().strip_suffix(',').unwrap_or(before);
    TextEdit { range: ll_syntax::span(before.len(), range.end().into()), text: String::new() }
}

/// Applies edits that do not overlap, in any order.
pub(super) fn edited(text: &str, mut edits: Vec<TextEdit>) -> String {
    edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
    crate::apply(text, &edits)
}
