//! The module's symbol table. It holds no offsets and is updated in place, so an edit inside a body leaves it alone
//! and an edit to a name costs as much as its chunk.

use std::sync::Arc;

use ll_syntax::{Item, Name, Namespace, Symbol};
use rustc_hash::FxHashMap;

use crate::db::Chunk;
use crate::name_map::NameMap;
use crate::signature::Signature;

/// Where something is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub chunk: Chunk,
    pub item: u32,
}

/// Signatures by item index, in order.
type Signatures = Vec<(u32, Arc<Signature>)>;

/// All that the rest of the module can see of one chunk.
#[derive(PartialEq)]
pub struct Definitions {
    symbols: Vec<Option<Symbol>>,
    signatures: Signatures,
}

impl Definitions {
    pub fn of(text: &str, items: &[Item]) -> Self {
        let signature = |(index, item)| Some((index as u32, Arc::new(Signature::of(text, item)?)));
        Definitions {
            symbols: symbols(text, items),
            signatures: items.iter().enumerate().filter_map(signature).collect(),
        }
    }
}

fn symbols(text: &str, items: &[Item]) -> Vec<Option<Symbol>> {
    let nameless = |item: &Item| (&text[item.name] == "@\"\"").then(|| Symbol::named(Namespace::Global, ""));
    items.iter().map(|item| item.symbol(text).or_else(|| nameless(item))).collect()
}

#[derive(Debug, Default)]
pub struct SymbolTable {
    /// The first definition of each name.
    first: [NameMap<Site>; Namespace::ALL.len()],
    /// All definitions of the names that have several, in order.
    repeated: FxHashMap<Symbol, Vec<Site>>,
    /// The globals that are written `@""`. Like a local without a name, each takes the next number, if that is free.
    nameless: FxHashMap<Site, Option<u32>>,
    signatures: FxHashMap<Chunk, Signatures>,
    order: FxHashMap<Chunk, usize>,
}

impl SymbolTable {
    #[inline]
    pub fn first(&self, symbol: &Symbol) -> Option<Site> {
        self.first[symbol.namespace as usize].get(&symbol.name).copied()
    }

    pub fn all(&self, symbol: &Symbol) -> &[Site] {
        let only = || self.first[symbol.namespace as usize].get(&symbol.name).map_or(&[][..], std::slice::from_ref);
        self.repeated.get(symbol).map_or_else(only, Vec::as_slice)
    }

    pub fn repeated(&self) -> impl Iterator<Item = &Symbol> {
        self.repeated.keys()
    }

    pub fn texts(&self, namespace: Namespace) -> impl Iterator<Item = &str> {
        self.first[namespace as usize].texts()
    }

    pub fn signature(&self, site: Site) -> Option<&Arc<Signature>> {
        let signatures = self.signatures_in(site.chunk);
        Some(&signatures[signatures.binary_search_by_key(&site.item, |(item, _)| *item).ok()?].1)
    }

    pub fn signatures_in(&self, chunk: Chunk) -> &[(u32, Arc<Signature>)] {
        self.signatures.get(&chunk).map_or(&[], Vec::as_slice)
    }

    /// The `triple` or `datalayout`. As for LLVM, the last one counts.
    pub fn target(&self, key: &str) -> Option<&str> {
        match &**self.signature(*self.all(&Symbol::named(Namespace::Target, key)).last()?)? {
            Signature::Target(value) => Some(value),
            _ => None,
        }
    }

    /// The chunk's index in the module.
    pub fn position(&self, chunk: Chunk) -> usize {
        self.order[&chunk]
    }

    pub fn set_order(&mut self, chunks: &[Chunk]) {
        self.order = chunks.iter().copied().zip(0..).collect();
    }

    /// What was inserted for a chunk with this text.
    pub fn definitions_in(&self, chunk: Chunk, text: &str, items: &[Item]) -> Definitions {
        Definitions { symbols: symbols(text, items), signatures: self.signatures_in(chunk).to_vec() }
    }

    pub fn number_of_nameless(&self, site: Site) -> Option<u32> {
        *self.nameless.get(&site)?
    }

    /// Comes before any change to the table, since the numbers depend on other chunks.
    pub fn unnumber_nameless(&mut self) {
        for number in self.nameless.values_mut().filter_map(Option::take) {
            self.first[Namespace::Global as usize].remove(&Name::Number(number));
        }
    }

    /// Comes after the changes.
    pub fn number_nameless(&mut self) {
        if self.nameless.is_empty() {
            return;
        }
        let globals = &mut self.first[Namespace::Global as usize];
        let written = globals.numbered().map(|(number, &site)| (site, Some(number)));
        let mut in_order: Vec<_> = written.chain(self.nameless.keys().map(|&site| (site, None))).collect();
        in_order.sort_by_key(|(site, _)| (self.order[&site.chunk], site.item));
        let mut next = 0;
        for (site, written) in in_order {
            if written.is_none() && globals.get(&Name::Number(next)).is_none() {
                globals.insert(Name::Number(next), site);
                self.nameless.insert(site, Some(next));
            }
            next = written.unwrap_or(next).saturating_add(1);
        }
    }

    pub fn insert(&mut self, chunk: Chunk, definitions: Definitions) {
        for (item, symbol) in (0..).zip(definitions.symbols) {
            let Some(symbol) = symbol else { continue };
            let site = Site { chunk, item };
            if symbol.name.is_empty() {
                self.nameless.insert(site, None);
                continue;
            }
            let names = &mut self.first[symbol.namespace as usize];
            if let Some(earlier) = names.insert(symbol.name.clone(), site) {
                let sites = self.repeated.entry(symbol.clone()).or_insert_with(|| vec![earlier]);
                let key = |site: &Site| (self.order[&site.chunk], site.item);
                sites.insert(sites.partition_point(|other| key(other) < key(&site)), site);
                names.insert(symbol.name, sites[0]);
            }
        }
        if !definitions.signatures.is_empty() {
            self.signatures.insert(chunk, definitions.signatures);
        }
    }

    pub fn remove(&mut self, chunk: Chunk, definitions: Definitions) {
        self.signatures.remove(&chunk);
        for (item, symbol) in (0..).zip(definitions.symbols) {
            let Some(symbol) = symbol else { continue };
            if symbol.name.is_empty() {
                self.nameless.remove(&Site { chunk, item });
                continue;
            }
            let names = &mut self.first[symbol.namespace as usize];
            let Some(sites) = self.repeated.get_mut(&symbol) else {
                names.remove(&symbol.name);
                continue;
            };
            sites.retain(|site| *site != Site { chunk, item });
            names.insert(symbol.name.clone(), sites[0]);
            if sites.len() == 1 {
                self.repeated.remove(&symbol);
            }
        }
    }
}
