//! From the names and numbers of a module that LLVM has printed to those of the document.

use std::cell::OnceCell;
use std::collections::VecDeque;

use ll_analysis::{GlobalSignature, Metadata, PlacedItem, Properties, ReferenceKind, Snapshot, group_members};
use ll_syntax::{ItemKind, Name, Namespace, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::TextEdit;
use crate::standalone::{Standalone, UNNAMED};
use crate::subset::{edited, is_local, removal};

pub(super) struct Names<'a> {
    snapshot: &'a Snapshot,
    standalone: &'a Standalone,
    printed: &'a Snapshot,
    known: FxHashMap<Symbol, Name>,
    /// The document's attribute groups, by their sorted attributes.
    groups: FxHashMap<Vec<String>, Name>,
    /// Attributes that were only for LLVM's sake, and that the function does not have of its own.
    unwanted: FxHashSet<&'a String>,
    /// The items of the printed module that have got a new name, and are still to be copied.
    missing: VecDeque<PlacedItem>,
    /// The new names so far.
    given: FxHashSet<Symbol>,
    /// What the document uses without defining it. Valid IR may do so with an attribute group.
    undefined: OnceCell<FxHashSet<Symbol>>,
    next_numbers: FxHashMap<Namespace, u32>,
    pub clash: Option<Symbol>,
}

impl<'a> Names<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        function: &PlacedItem,
        standalone: &'a Standalone,
        printed: &'a Snapshot,
    ) -> Self {
        let mut known = FxHashMap::default();
        let list = printed.definition(&Symbol::named(Namespace::Metadata, standalone.node_list));
        let list = list.and_then(|list| printed.whole_node_of(&list)).map(|(node, _)| node).unwrap_or_default();
        for (entry, &old) in list.values().zip(&standalone.nodes) {
            // LLVM prints some kinds of node in place, without a number.
            if let Metadata::Numbered(new) = *entry {
                known.entry(Symbol::new(Namespace::Metadata, Name::Number(new))).or_insert(Name::Number(old));
            }
        }
        let mut groups = FxHashMap::default();
        for group in snapshot.items_where(|kind| kind == ItemKind::AttributeGroup) {
            let Some(symbol) = snapshot.symbol_of(&group) else { continue };
            groups.entry(sorted(group_members(snapshot, &symbol))).or_insert(symbol.name);
        }
        let own = snapshot.parse_header(function).item().map(|header| Properties::of(snapshot, header).attributes);
        let own = own.unwrap_or_default();
        Names {
            snapshot,
            standalone,
            printed,
            known,
            groups,
            unwanted: standalone.added_attributes.iter().filter(|added| !own.contains(added)).collect(),
            missing: VecDeque::new(),
            given: FxHashSet::default(),
            undefined: OnceCell::new(),
            next_numbers: FxHashMap::default(),
            clash: None,
        }
    }

    /// An item that those translated so far need, and that the document lacks.
    pub fn next_missing(&mut self) -> Option<PlacedItem> {
        self.missing.pop_front()
    }

    /// A printed item's text for the document, with some more edits.
    pub fn translate(&mut self, item: &PlacedItem, mut edits: Vec<TextEdit>) -> String {
        let printed = self.printed;
        let Some(defined) = printed.symbol_of(item) else { return edited(printed, item.range, edits) };
        let own = self.in_document(&defined);
        if item.kind == ItemKind::AttributeGroup {
            return format!("attributes {own} = {{ {} }}", self.attributes(&defined).join(" "));
        }
        edits.push(TextEdit { range: item.name, text: own.to_string() });
        for reference in printed.references_of(item).all {
            let (symbol, range) = (&reference.symbol, reference.range);
            match symbol.namespace {
                _ if reference.kind == ReferenceKind::Assembly => {}
                Namespace::AttributeGroup if self.attributes(symbol).is_empty() => edits.push(removal(printed, range)),
                // A bare `comdat` means the one with the global's name.
                Namespace::Comdat if printed.slice(range) == "comdat" => {
                    let comdat = self.in_document(symbol);
                    if comdat.name != own.name {
                        edits.push(TextEdit { range, text: format!("comdat({comdat})") });
                    }
                }
                _ => edits.push(TextEdit { range, text: self.in_document(symbol).to_string() }),
            }
        }
        edited(printed, item.range, edits)
    }

    fn attributes(&self, group: &Symbol) -> Vec<String> {
        let mut attributes = group_members(self.printed, group);
        attributes.retain(|attribute| !self.unwanted.contains(attribute));
        attributes
    }

    fn in_document(&mut self, symbol: &Symbol) -> Symbol {
        if !self.known.contains_key(symbol) {
            let name = self.existing(symbol).unwrap_or_else(|| {
                self.missing.extend(self.printed.definition(symbol));
                self.fresh(symbol)
            });
            self.known.insert(symbol.clone(), name);
        }
        Symbol::new(symbol.namespace, self.known[symbol].clone())
    }

    fn existing(&mut self, symbol: &Symbol) -> Option<Name> {
        if symbol.namespace == Namespace::AttributeGroup {
            return self.groups.get(&sorted(self.attributes(symbol))).cloned();
        }
        if let Some(number) = symbol.name.text()?.strip_prefix(UNNAMED).and_then(|number| number.parse().ok()) {
            return Some(Name::Number(number));
        }
        let own = self.snapshot.definition(symbol)?;
        if self.standalone.reach.contains(symbol) || symbol.is_intrinsic() {
            return Some(symbol.name.clone());
        }
        // What a pass makes local only happens to have its name. Anything else it means by that name.
        let new = self.external(symbol)?;
        let is_same =
            self.snapshot.global(&own).is_some_and(|it| !is_local(it.linkage) && it.value_type == new.value_type);
        if !is_same {
            self.clash = Some(symbol.clone());
        }
        Some(symbol.name.clone())
    }

    fn external(&self, symbol: &Symbol) -> Option<&'a GlobalSignature> {
        self.printed.global(&self.printed.definition(symbol)?).filter(|global| !is_local(global.linkage))
    }

    fn fresh(&mut self, symbol: &Symbol) -> Name {
        let numbered_kind = match symbol.namespace {
            Namespace::Metadata => ItemKind::Metadata,
            Namespace::AttributeGroup => ItemKind::AttributeGroup,
            _ if symbol.name.text().is_some() && self.external(symbol).is_some() => {
                self.given.insert(symbol.clone());
                return symbol.name.clone();
            }
            namespace => return self.fresh_name(namespace, symbol.name.text().unwrap_or("unnamed")),
        };
        let mut number = match self.next_numbers.get(&symbol.namespace) {
            Some(&next) => next,
            None => self.last_number(numbered_kind),
        };
        while !self.take(Symbol::new(symbol.namespace, Name::Number(number))) {
            number = number.wrapping_add(1);
        }
        self.next_numbers.insert(symbol.namespace, number);
        Name::Number(number)
    }

    fn fresh_name(&mut self, namespace: Namespace, stem: &str) -> Name {
        let (mut name, mut count) = (stem.to_owned(), 0);
        while !self.take(Symbol::named(namespace, &name)) {
            count += 1;
            name = format!("{stem}.{count}");
        }
        Name::Text(name.into())
    }

    fn last_number(&self, kind: ItemKind) -> u32 {
        match self.snapshot.items_where(|it| it == kind).last().and_then(|it| self.snapshot.symbol_of(&it)) {
            Some(Symbol { name: Name::Number(last), .. }) => last,
            _ => 0,
        }
    }

    /// A free name is one that nothing defines or uses.
    fn take(&mut self, symbol: Symbol) -> bool {
        self.snapshot.definition(&symbol).is_none()
            && !self.undefined.get_or_init(|| self.snapshot.undefined_symbols()).contains(&symbol)
            && self.given.insert(symbol)
    }
}

fn sorted(mut attributes: Vec<String>) -> Vec<String> {
    attributes.sort();
    attributes
}
