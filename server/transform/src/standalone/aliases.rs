//! Aliases of variables.
//!
//! An object file can only declare an alias whose variable it does not define, and LLVM takes two declarations to be
//! apart in memory. So where code reaches one variable under several names, it is given what each alias stands for.

use ll_analysis::{GlobalKind, PlacedItem, ReferenceKind, Snapshot};
use ll_syntax::{Namespace, Symbol, ast};
use rustc_hash::FxHashMap;

use super::policy::Extraction;
use crate::TextEdit;
use crate::subset::{Form, Subset};

/// Aliases of aliases are rare, and may form a cycle.
const MAX_CHAIN: usize = 32;

fn kind(snapshot: &Snapshot, item: &PlacedItem) -> Option<GlobalKind> {
    Some(snapshot.global(item)?.kind)
}

/// The global that an alias stands for, or that it points into.
fn aliasee(snapshot: &Snapshot, alias: &PlacedItem) -> Option<PlacedItem> {
    let mut references = snapshot.references_of(alias).all.into_iter();
    let found = references.find(|it| it.kind == ReferenceKind::Aliasee && it.symbol.namespace == Namespace::Global)?;
    snapshot.definition(&found.symbol)
}

/// The variable or constant at the end of a chain of aliases.
pub(super) fn variable_of(snapshot: &Snapshot, alias: &PlacedItem) -> Option<PlacedItem> {
    let mut item = *alias;
    for _ in 0..MAX_CHAIN {
        match kind(snapshot, &item)? {
            GlobalKind::Alias => item = aliasee(snapshot, &item)?,
            GlobalKind::Variable | GlobalKind::Constant => return Some(item),
            GlobalKind::Function | GlobalKind::IFunc => return None,
        }
    }
    None
}

/// The value to write for each alias that shares its variable with another name in the subset. What those values name
/// is added to the subset.
pub(super) fn resolve_shared(snapshot: &Snapshot, subset: &mut Subset<Extraction>) -> FxHashMap<Symbol, String> {
    let mut names_by_variable: FxHashMap<_, Vec<PlacedItem>> = FxHashMap::default();
    for part in subset.parts.values() {
        if let Some(variable) = variable_of(snapshot, &part.item) {
            names_by_variable.entry(variable.range).or_default().push(part.item);
        }
    }
    let shared = names_by_variable.into_values().filter(|names| names.len() > 1).flatten();
    subset.add(shared.filter(|name| kind(snapshot, name) == Some(GlobalKind::Alias)));

    let mut values = FxHashMap::default();
    for part in subset.parts.values().filter(|part| part.form == Form::Whole) {
        if kind(snapshot, &part.item) == Some(GlobalKind::Alias) {
            values.extend(snapshot.symbol_of(&part.item).zip(value_of(snapshot, &part.item)));
        }
    }
    values
}

/// What an alias stands for, in terms of its variable.
fn value_of(snapshot: &Snapshot, alias: &PlacedItem) -> Option<String> {
    variable_of(snapshot, alias)?;
    let tree = snapshot.parse_alone(alias.range);
    let value = ast::GlobalDef::cast(tree.item()?)?.value()?.value()?;
    let next = aliasee(snapshot, alias)?;
    if kind(snapshot, &next) != Some(GlobalKind::Alias) {
        return Some(value.to_string());
    }
    let symbol = snapshot.symbol_of(&next)?;
    let used = snapshot.references_of(alias).all.into_iter().find(|it| it.symbol == symbol)?;
    let edit = TextEdit { range: used.range - value.range().start(), text: value_of(snapshot, &next)? };
    Some(crate::apply(&value.to_string(), &[edit]))
}
