//! Finds nodes in a whole module. A search of the text picks the few candidates, and only those are parsed.

use ll_syntax::{ItemKind, TextSize};

use crate::db::{Chunk, Db};
use crate::snapshot::{PlacedItem, Snapshot};
use crate::symbols::Site;

/// The indices of the metadata items that have the word `!DIFile`. Editors ask for their links after every edit.
#[salsa::tracked(returns(ref))]
fn file_candidates(db: &dyn Db, chunk: Chunk) -> Vec<u32> {
    let contents = chunk.contents(db);
    let text = String::from(&contents.text);
    let is_candidate = |item: &ll_syntax::Item| item.kind == ItemKind::Metadata && text[item.range].contains("!DIFile");
    (0..).zip(&contents.items).filter(|(_, item)| is_candidate(item)).map(|(index, _)| index).collect()
}

impl Snapshot {
    /// The items that may be `!DIFile` nodes. All that are, are among them.
    pub(crate) fn file_candidates(&self) -> impl Iterator<Item = PlacedItem> {
        let sites = |&chunk| file_candidates(&self.db, chunk).iter().map(move |&item| Site { chunk, item });
        self.chunks().iter().flat_map(sites).map(|site| self.place(site))
    }

    /// The offsets at which a node may have a field with this number.
    pub(crate) fn field_candidates(&self, field: &str, number: u32) -> Vec<TextSize> {
        let (label, digits) = (format!("{field}:"), number.to_string());
        let mut offsets = Vec::new();
        for (start, text) in self.chunk_texts() {
            for (at, _) in text.match_indices(&label) {
                let after_number = text[at + label.len()..].trim_start().strip_prefix(&digits);
                if after_number.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit())) {
                    offsets.push(start + TextSize::new(at as u32));
                }
            }
        }
        offsets
    }
}
