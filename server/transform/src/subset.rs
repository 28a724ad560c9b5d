//! Part of a module: some roots and what they lead to, each item in the form that a policy chooses.

mod forms;

use std::collections::BTreeMap;

use ll_analysis::{PlacedItem, Reference, Snapshot};
use ll_syntax::{ItemKind, Namespace, Symbol, TextRange, TextSize};

pub(crate) use self::forms::{Form, Style, is_interposable, is_local, prefix_range, removal};
use crate::TextEdit;
use crate::reach::{Need, Reach};
use crate::text_edit::sort_and_drop_nested;

pub(crate) trait Policy {
    fn form(&mut self, item: &PlacedItem, need: Need) -> Form;

    /// What to do at a reference that is left in an item's form.
    fn step(&mut self, item: &PlacedItem, reference: &Reference) -> Step;
}

pub(crate) enum Step {
    Follow,
    Ignore,
    /// Take the reference out of the text.
    Cut(TextEdit),
}

/// An item in its form.
pub(crate) struct Part {
    pub item: PlacedItem,
    pub form: Form,
    /// In the order of the text, and in the document's offsets.
    pub edits: Vec<TextEdit>,
    /// Those that were followed.
    pub references: Vec<Reference>,
}

pub(crate) struct Subset<'a, P> {
    snapshot: &'a Snapshot,
    pub policy: P,
    style: Style,
    pub reach: Reach,
    /// By their place in the document.
    pub parts: BTreeMap<TextSize, Part>,
}

impl<'a, P: Policy> Subset<'a, P> {
    pub fn new(snapshot: &'a Snapshot, policy: P, style: Style) -> Self {
        Subset { snapshot, policy, style, reach: Reach::default(), parts: BTreeMap::new() }
    }

    /// Adds items, and all that they lead to.
    pub fn add(&mut self, roots: impl IntoIterator<Item = PlacedItem>) {
        let Subset { snapshot, policy, style, reach, parts } = self;
        reach.walk(*snapshot, roots, |item, need| {
            if need != Need::Root && is_redefinition(snapshot, item) {
                return Vec::new();
            }
            let part = Part::new(snapshot, item, policy.form(item, need), style, policy);
            let references = part.references.clone();
            parts.insert(item.range.start(), part);
            references
        });
    }

    pub fn add_definitions(&mut self, symbol: &Symbol) {
        self.add(self.snapshot.definitions(symbol));
    }
}

/// LLVM merges attribute groups and named lists that have one name. Any other repeat is an error of its own.
fn is_redefinition(snapshot: &Snapshot, item: &PlacedItem) -> bool {
    let Some(symbol) = snapshot.symbol_of(item) else { return false };
    let is_list = symbol.namespace == Namespace::Metadata && symbol.name.text().is_some();
    let is_merged = is_list || item.kind == ItemKind::AttributeGroup;
    !is_merged && snapshot.definition(&symbol).is_some_and(|first| first != *item)
}

impl Part {
    fn new(snapshot: &Snapshot, item: &PlacedItem, form: Form, style: &Style, policy: &mut impl Policy) -> Part {
        let (mut edits, found) = forms::reform(snapshot, item, form, style);
        edits.extend(found.use_list_orders.iter().map(|&order| removal(snapshot, order)));
        sort_and_drop_nested(&mut edits);
        let (mut references, mut cuts) = (Vec::new(), Vec::new());
        for reference in found.all {
            let next_edit = edits.get(edits.partition_point(|edit| edit.range.end() <= reference.range.start()));
            if next_edit.is_some_and(|edit| edit.range.contains_range(reference.range)) {
                continue;
            }
            match policy.step(item, &reference) {
                Step::Follow => references.push(reference),
                Step::Ignore => {}
                Step::Cut(edit) => cuts.push(edit),
            }
        }
        edits.extend(cuts);
        sort_and_drop_nested(&mut edits);
        Part { item: *item, form, edits, references }
    }

    /// The item's new text, with some more edits.
    pub fn text(&self, snapshot: &Snapshot, mut edits: Vec<TextEdit>) -> String {
        edits.extend(self.edits.iter().cloned());
        edited(snapshot, self.item.range, edits)
    }
}

/// A range's text after some edits, which come in any order. An edit inside another is left out.
pub(crate) fn edited(snapshot: &Snapshot, range: TextRange, mut edits: Vec<TextEdit>) -> String {
    sort_and_drop_nested(&mut edits);
    for edit in &mut edits {
        edit.range -= range.start();
    }
    crate::apply(&snapshot.slice(range), &edits)
}
