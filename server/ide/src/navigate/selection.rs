//! The ranges through which a selection grows.

use ll_analysis::Snapshot;
use ll_syntax::{ItemKind, Kind, TextRange, TextSize};

/// From the token at an offset outward, each larger than the one before.
pub fn selections(snapshot: &Snapshot, offset: TextSize) -> Vec<TextRange> {
    let mut ranges = Vec::new();
    // A word that ends at the cursor wins over the punctuation or blank that starts there.
    let is_word = |kind: Kind| kind as u8 >= Kind::Word as u8;
    let is_on_word = |at| snapshot.tree_at(at).root().descend(at).is_some_and(|(_, token)| is_word(token.kind()));
    let at = [Some(offset), offset.checked_sub(1.into())].into_iter().flatten().find(|&at| is_on_word(at));
    let at = at.unwrap_or(offset);
    if let Some((path, token)) = snapshot.tree_at(at).root().descend(at) {
        if token.kind() != Kind::Whitespace {
            ranges.push(token.range());
        }
        // The root, the item and a body end with their chunk.
        ranges.extend(path.iter().skip(2).rev().filter(|node| node.kind() != Kind::Body).map(|node| node.range()));
    }
    if let Some(item) = snapshot.item_at(at) {
        let blocks = if item.kind == ItemKind::Define { super::outline::blocks(snapshot, &item) } else { Vec::new() };
        ranges.extend(blocks.iter().map(|block| block.range).find(|block| block.contains(at)));
        ranges.push(item.range);
    }
    ranges.push(snapshot.range().cover_offset(offset));
    ranges.dedup_by(|outer, inner| outer == inner || !outer.contains_range(*inner));
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    #[test]
    fn from_a_token_to_the_file() {
        let text =
            "; f\n«define void @f() {\n ret void\n«l:\n «call void @f«(««ptr «null¦»»», i8 0)»»\n ret void»\n}»\n";
        for fixture in fixtures(text) {
            let mut expected = fixture.marked.clone();
            expected.dedup();
            expected.push(fixture.document.range());
            assert_eq!(selections(&fixture.document, fixture.cursor), expected);
        }
    }
}
