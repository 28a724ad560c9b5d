//! Who calls a function, and whom it calls.

use ll_analysis::{GlobalKind, PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Namespace, Symbol, TextRange, TextSize};
use rustc_hash::FxHashMap;

use super::Entry;
use crate::cursor::{Referent, referent_at};

/// The other function, and the callee's name in each call.
pub struct Calls {
    pub function: Entry,
    pub sites: Vec<TextRange>,
}

fn callable(snapshot: &Snapshot, symbol: &Symbol) -> Option<PlacedItem> {
    let item = snapshot.definitions(symbol).min_by_key(|item| item.kind != ItemKind::Define)?;
    let kind = snapshot.global(&item).map(|it| it.kind);
    (item.kind != ItemKind::Global || matches!(kind, Some(GlobalKind::Alias | GlobalKind::IFunc))).then_some(item)
}

/// The function that is named at an offset, or else the one around it.
pub fn callable_at(snapshot: &Snapshot, offset: TextSize) -> Option<Entry> {
    let item = match referent_at(snapshot, offset) {
        Some((_, Referent::Symbol(symbol))) if symbol.namespace == Namespace::Global => callable(snapshot, &symbol),
        _ => snapshot.item_at(offset).filter(|item| matches!(item.kind, ItemKind::Define | ItemKind::Declare)),
    };
    Entry::of(snapshot, &item?)
}

/// `function` is an offset in the callee's definition or declaration.
pub fn incoming_calls(snapshot: &Snapshot, function: TextSize) -> Vec<Calls> {
    let Some(symbol) = snapshot.item_at(function).and_then(|item| snapshot.symbol_of(&item)) else { return Vec::new() };
    let sites = snapshot.calls_to(&symbol).into_iter();
    grouped(snapshot, sites.filter_map(|site| Some((snapshot.item_at(site.start())?, site))))
}

pub fn outgoing_calls(snapshot: &Snapshot, function: TextSize) -> Vec<Calls> {
    let Some(item) = snapshot.item_at(function) else { return Vec::new() };
    let calls = snapshot.calls_in(&item).into_iter();
    grouped(snapshot, calls.filter_map(|(callee, site)| Some((callable(snapshot, &callee)?, site))))
}

/// In the order of each function's first call.
fn grouped(snapshot: &Snapshot, sites: impl Iterator<Item = (PlacedItem, TextRange)>) -> Vec<Calls> {
    let (mut groups, mut indices) = (Vec::<(PlacedItem, Vec<_>)>::new(), FxHashMap::default());
    for (function, site) in sites {
        let index = *indices.entry(function.range.start()).or_insert(groups.len());
        if index == groups.len() {
            groups.push((function, Vec::new()));
        }
        groups[index].1.push(site);
    }
    let calls = |(function, sites)| Some(Calls { function: Entry::of(snapshot, &function)?, sites });
    groups.into_iter().filter_map(calls).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    #[test]
    fn calls_count_and_other_uses_do_not() {
        let text = "declare void @leaf(ptr)\n@table = global ptr @mid\n\
            define void @mid() {\n call void @leaf(ptr @top)\n call void @mid()\n call void @leaf(ptr null)\n ret void\n}\n\
            define void @top() {\n invoke void @¦mid () to label %a unwind label %a\n store ptr @leaf, ptr null\n}";
        for fixture in fixtures(text) {
            let mid = callable_at(&fixture.document, fixture.cursor).unwrap().name_range.start();
            let shown = |all: Vec<Calls>| {
                all.iter().map(|it| format!("{} {}", it.function.name, it.sites.len())).collect::<Vec<_>>()
            };
            assert_eq!(shown(incoming_calls(&fixture.document, mid)), ["@mid 1", "@top 1"]);
            assert_eq!(shown(outgoing_calls(&fixture.document, mid)), ["@leaf 2", "@mid 1"]);
        }
    }
}
