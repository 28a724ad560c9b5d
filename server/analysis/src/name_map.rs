//! A map from names that keeps numbers, by far the most common names, small.

use ll_syntax::Name;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameMap<V> {
    numbered: FxHashMap<u32, V>,
    named: FxHashMap<SmolStr, V>,
}

impl<V> Default for NameMap<V> {
    fn default() -> Self {
        NameMap { numbered: FxHashMap::default(), named: FxHashMap::default() }
    }
}

impl<V> NameMap<V> {
    #[inline]
    pub fn get(&self, name: &Name) -> Option<&V> {
        match name {
            Name::Number(number) => self.numbered.get(number),
            Name::Text(text) => self.named.get(text),
        }
    }

    #[inline]
    pub fn insert(&mut self, name: Name, value: V) -> Option<V> {
        match name {
            Name::Number(number) => self.numbered.insert(number, value),
            Name::Text(text) => self.named.insert(text, value),
        }
    }

    pub fn remove(&mut self, name: &Name) -> Option<V> {
        match name {
            Name::Number(number) => self.numbered.remove(number),
            Name::Text(text) => self.named.remove(text),
        }
    }

    /// The names that are not numbers, in no particular order.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.named.keys().map(SmolStr::as_str)
    }
}
