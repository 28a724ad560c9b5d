//! Cuts a text down to what one function may reach, without opening it as a document, for a command that asks about
//! nothing else. Opening a large module takes several times as long as everything that follows.
//!
//! This relies on the layout of LLVM's printer, where each item starts a line. On any sign of another it gives up.

use std::collections::BTreeMap;

use ll_analysis::{DebugList, Reference, ReferenceKind, References};
use ll_syntax::{Item, ItemKind, Lexer, Name, Namespace, Symbol, escape};
use rustc_hash::FxHashMap;

use crate::TextEdit;
use crate::reach::{Definitions, Need, Reach};

/// Numbers of metadata are dense in printed text, and most items are metadata.
const MAX_NUMBER_GAP: usize = 1 << 16;

#[derive(Default)]
struct Index {
    /// The offset of each item, and then the end of the text.
    starts: Vec<usize>,
    /// From here on an item goes by its place in `starts`.
    nodes: Vec<Option<u32>>,
    others: FxHashMap<Symbol, u32>,
    /// Directives and named metadata, which nothing refers to.
    roots: Vec<u32>,
}

/// A module from which the function can be extracted with the same result as from the whole text.
pub fn skim(text: &str, function: &str) -> Option<String> {
    let index = Index::new(text)?;
    let find = |name| index.others.get(&Symbol::new(Namespace::Global, name)).copied();
    let function = spellings(function).into_iter().find_map(find)?;
    let (mut taken, mut is_complete) = (BTreeMap::new(), true);
    let roots = index.roots.iter().copied().chain([function]);
    Reach::default().walk(&index, roots, |&item, need| {
        let whole = &text[index.starts[item as usize]..index.starts[item as usize + 1]];
        let (part, references) = reduced(whole, need);
        let is_found = |it: &Reference| it.kind == ReferenceKind::Assembly || index.find(&it.symbol).is_some();
        is_complete &= references.iter().all(is_found) && !has_block_comment(&part);
        taken.insert(item, part);
        references
    });
    is_complete.then(|| taken.into_values().collect())
}

/// An item without a body that is not needed, or without a compile unit's lists, and what is left of its references.
fn reduced(item: &str, need: Need) -> (String, Vec<Reference>) {
    let header = item.lines().next().unwrap_or_default();
    let is_bodiless = need == Need::Name && header.starts_with("define ") && header.ends_with(" {");
    let text = if is_bodiless { format!("{header} unreachable }}\n") } else { item.to_owned() };
    let (mut kept, mut cuts) = (Vec::new(), Vec::new());
    for reference in References::of(ll_syntax::parse(&text).root()).all {
        match reference.kind {
            ReferenceKind::DebugList(DebugList::Unit, range) => cuts.push(TextEdit { range, text: String::new() }),
            _ => kept.push(reference),
        }
    }
    cuts.dedup();
    (crate::apply(&text, &cuts), kept)
}

fn has_block_comment(text: &str) -> bool {
    text.contains("/*") && Lexer::new(text).any(|token| token.text(text).starts_with("/*"))
}

impl Definitions for Index {
    type Item = u32;

    fn items_defining(&self, symbol: &Symbol) -> impl Iterator<Item = u32> {
        self.find(symbol).into_iter()
    }

    fn symbol_defined_by(&self, item: &u32) -> Option<Symbol> {
        if self.roots.binary_search(item).is_ok() {
            return None;
        }
        self.others.iter().find(|(_, defining)| *defining == item).map(|(symbol, _)| symbol.clone())
    }
}

impl Index {
    fn new(text: &str) -> Option<Index> {
        let mut index = Index::default();
        ll_syntax::scan_printed(text, |item| index.add(text, item))?;
        index.starts.push(text.len());
        Some(index)
    }

    /// Fails on a name that is defined twice.
    fn add(&mut self, text: &str, item: Item) -> Option<()> {
        let place = self.starts.len() as u32;
        self.starts.push(item.range.start().into());
        let earlier = match item.kind {
            ItemKind::Metadata if let Ok(number) = text[item.name][1..].parse::<usize>() => {
                if number >= self.nodes.len() + MAX_NUMBER_GAP {
                    return None;
                }
                self.nodes.resize(self.nodes.len().max(number + 1), None);
                self.nodes[number].replace(place)
            }
            ItemKind::Metadata | ItemKind::Target | ItemKind::Other => {
                self.roots.push(place);
                None
            }
            _ => self.others.insert(item.symbol(text)?, place),
        };
        earlier.is_none().then_some(())
    }

    fn find(&self, symbol: &Symbol) -> Option<u32> {
        match (symbol.namespace, &symbol.name) {
            (Namespace::Metadata, Name::Number(number)) => *self.nodes.get(*number as usize)?,
            _ => self.others.get(symbol).copied(),
        }
    }
}

/// What a user may mean by a name: its bytes, or its spelling in the text.
pub fn spellings(typed: &str) -> [Name; 2] {
    [Name::Text(escape(typed.as_bytes()).into()), Name::from_token(typed)]
}

#[cfg(test)]
mod tests {
    use super::skim;

    const MODULE: &str = "@used = global i8 0\n@unused = global i8 0\ndefine void @callee() {\n  store i8 0, ptr @unused\n}\n\
                          define void @f() {\nentry:\n  call void @callee(ptr @used), !a !1\n}\n!0 = !{}\n!1 = !{}\n";

    #[test]
    fn only_what_is_reached_is_kept() {
        assert_eq!(
            skim(MODULE, "f").unwrap(),
            "@used = global i8 0\ndefine void @callee() { unreachable }\n\
             define void @f() {\nentry:\n  call void @callee(ptr @used), !a !1\n}\n!1 = !{}\n"
        );
    }

    #[test]
    fn another_layout_is_left_to_the_scanner() {
        for (old, new) in [("\n!1", " !1"), ("!0 = !{}", "/*\n!0 = !{}\n*/"), ("!0", ";--- b.ll\n!0"), ("!0", "!1")] {
            assert_eq!(skim(&MODULE.replace(old, new), "f"), None, "{new}");
        }
    }
}
