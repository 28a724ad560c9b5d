//! A map from names that keeps numbers, by far the most common names, small.

use ll_syntax::Name;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

/// A number further than this past the last one goes into the hash map.
const MAX_GAP: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NameMap<V> {
    /// Numbers mostly count up from zero, and are looked up in about that order, which a list does without cache misses.
    listed: Vec<Option<V>>,
    numbered: FxHashMap<u32, V>,
    named: FxHashMap<SmolStr, V>,
}

impl<V> Default for NameMap<V> {
    fn default() -> Self {
        NameMap { listed: Vec::new(), numbered: FxHashMap::default(), named: FxHashMap::default() }
    }
}

impl<V> NameMap<V> {
    #[inline]
    pub fn get(&self, name: &Name) -> Option<&V> {
        match name {
            Name::Number(number) => {
                self.listed.get(*number as usize).and_then(Option::as_ref).or_else(|| self.numbered.get(number))
            }
            Name::Text(text) => self.named.get(text),
        }
    }

    #[inline]
    pub fn insert(&mut self, name: Name, value: V) -> Option<V> {
        match name {
            Name::Number(number) if number as usize <= self.listed.len() + MAX_GAP => {
                self.listed.resize_with(self.listed.len().max(number as usize + 1), || None);
                self.listed[number as usize].replace(value).or_else(|| self.numbered.remove(&number))
            }
            Name::Number(number) => self.numbered.insert(number, value),
            Name::Text(text) => self.named.insert(text, value),
        }
    }

    pub fn remove(&mut self, name: &Name) -> Option<V> {
        match name {
            Name::Number(number) => {
                self.listed.get_mut(*number as usize).and_then(Option::take).or_else(|| self.numbered.remove(number))
            }
            Name::Text(text) => self.named.remove(text),
        }
    }

    /// The entries whose names are numbers, in no particular order.
    pub fn numbered(&self) -> impl Iterator<Item = (u32, &V)> {
        let listed = (0..).zip(&self.listed).filter_map(|(number, value)| Some((number, value.as_ref()?)));
        listed.chain(self.numbered.iter().map(|(&number, value)| (number, value)))
    }

    /// The names that are not numbers, in no particular order.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.named.keys().map(SmolStr::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_has_one_entry_also_once_the_list_has_reached_it() {
        let (mut map, far) = (NameMap::default(), Name::Number(50));
        map.insert(far.clone(), "early");
        (0..50).chain(51..60).for_each(|number| _ = map.insert(Name::Number(number), "other"));
        assert_eq!(map.get(&far), Some(&"early"));
        assert_eq!(map.insert(far.clone(), "late"), Some("early"));
        assert_eq!((map.remove(&far), map.get(&far)), (Some("late"), None));
    }
}
