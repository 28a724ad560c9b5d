//! The one walk from some items to all that they lead to.

use std::collections::VecDeque;

use ll_analysis::{PlacedItem, Reference, ReferenceKind, Snapshot};
use ll_syntax::{Namespace, Symbol};
use rustc_hash::FxHashMap;

/// A module's items, by the symbols that they define.
pub trait Definitions {
    type Item;

    fn items_defining(&self, symbol: &Symbol) -> impl Iterator<Item = Self::Item>;

    fn symbol_defined_by(&self, item: &Self::Item) -> Option<Symbol>;
}

impl Definitions for Snapshot {
    type Item = PlacedItem;

    fn items_defining(&self, symbol: &Symbol) -> impl Iterator<Item = PlacedItem> {
        self.stop_if_stale();
        self.definitions(symbol)
    }

    fn symbol_defined_by(&self, item: &PlacedItem) -> Option<Symbol> {
        self.symbol_of(item)
    }
}

/// How much of an item the walk has asked for, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// A declaration would do.
    Name,
    /// It must be a definition: an alias stands for it, or something names one of its blocks or stack slots.
    Definition,
    Root,
}

impl Need {
    fn of(reference: &Reference) -> Need {
        match reference.kind {
            _ if reference.symbol.namespace != Namespace::Global => Need::Name,
            ReferenceKind::Aliasee | ReferenceKind::BlockAddress(_) | ReferenceKind::Frame => Need::Definition,
            _ => Need::Name,
        }
    }
}

/// The symbols reached so far, defined or not.
#[derive(Default)]
pub struct Reach {
    needs: FxHashMap<Symbol, Need>,
}

impl Reach {
    /// Visits the roots and what they lead to, nearest first. `visit` returns the references to go on by. An item is
    /// visited again only if more of it is needed, in this walk or a later one.
    pub fn walk<M: Definitions>(
        &mut self,
        module: &M,
        roots: impl IntoIterator<Item = M::Item>,
        mut visit: impl FnMut(&M::Item, Need) -> Vec<Reference>,
    ) {
        let mut pending = VecDeque::new();
        for root in roots {
            self.needs.extend(module.symbol_defined_by(&root).map(|symbol| (symbol, Need::Root)));
            pending.push_back((root, Need::Root));
        }
        while let Some((item, need)) = pending.pop_front() {
            for reference in visit(&item, need) {
                let need = Need::of(&reference);
                if self.needs.get(&reference.symbol).is_none_or(|&known| known < need) {
                    pending.extend(module.items_defining(&reference.symbol).map(|item| (item, need)));
                    self.needs.insert(reference.symbol, need);
                }
            }
        }
    }

    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.needs.keys()
    }

    pub fn contains(&self, symbol: &Symbol) -> bool {
        self.needs.contains_key(symbol)
    }
}
