//! Every place where a name stands.

use ll_analysis::{BlockAddress, Function, Local, LocalKind, PlacedItem, Snapshot, Type};
use ll_syntax::{Name, Namespace, Symbol, TextRange, TextSize};

use crate::cursor::{LocalKey, Referent, referent_at};

/// Highlights are asked for at every move of the cursor, and only those on the screen matter.
const HIGHLIGHT_REACH: TextSize = TextSize::new(128 << 10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub range: TextRange,
    pub is_definition: bool,
}

/// A use of a local name, with its place in the document.
pub(crate) struct LocalUse {
    pub name: Name,
    pub range: TextRange,
    pub statement: usize,
    /// Whether a block is expected. In a broken line, nobody knows.
    pub is_block: Option<bool>,
}

impl From<&BlockAddress> for LocalUse {
    fn from(address: &BlockAddress) -> LocalUse {
        LocalUse { name: address.block.clone(), range: address.block_range, statement: 0, is_block: Some(true) }
    }
}

/// In the order of the text.
pub fn references(snapshot: &Snapshot, offset: TextSize) -> Vec<Occurrence> {
    occurrences(snapshot, offset, snapshot.range())
}

/// The references near the cursor.
pub fn highlights(snapshot: &Snapshot, offset: TextSize) -> Vec<Occurrence> {
    let near = TextRange::new(offset.max(HIGHLIGHT_REACH) - HIGHLIGHT_REACH, offset + HIGHLIGHT_REACH);
    let mut found = occurrences(snapshot, offset, near);
    found.retain(|it| near.contains_range(it.range));
    found
}

fn occurrences(snapshot: &Snapshot, offset: TextSize, within: TextRange) -> Vec<Occurrence> {
    let (definitions, uses) = match referent_at(snapshot, offset) {
        None => Default::default(),
        Some((_, Referent::Symbol(symbol))) => {
            (snapshot.definitions(&symbol).map(|item| item.name).collect(), snapshot.references_in(&symbol, within))
        }
        Some((_, Referent::Local { function: item, key })) => {
            key.read(snapshot, &item, |function| of_local(snapshot, &item, function, &key)).unwrap_or_default()
        }
    };
    let mark = |ranges: Vec<_>, is_definition| ranges.into_iter().map(move |range| Occurrence { range, is_definition });
    let mut found: Vec<_> = mark(definitions, true).chain(mark(uses, false)).collect();
    found.sort_by_key(|it| it.range.start());
    found.dedup_by_key(|it| it.range);
    found
}

fn of_local(
    snapshot: &Snapshot,
    item: &PlacedItem,
    function: &Function,
    key: &LocalKey,
) -> (Vec<TextRange>, Vec<TextRange>) {
    let local: Option<&Local> = key.find(function);
    let name = match (local, key) {
        (Some(local), _) => &local.name,
        (None, LocalKey::Name(name)) => name,
        (None, LocalKey::Statement(_)) => return Default::default(),
    };
    let uses =
        local_uses(snapshot, item, function, |it| it == name, local.is_some_and(|it| it.kind == LocalKind::Block));
    (local.map(|local| function.focus(local)).into_iter().collect(), uses.into_iter().map(|it| it.range).collect())
}

/// The uses of the wanted local names: in the body, broken lines included, and `with_addresses` in `blockaddress`.
pub(crate) fn local_uses(
    snapshot: &Snapshot,
    item: &PlacedItem,
    function: &Function,
    is_wanted: impl Fn(&Name) -> bool,
    with_addresses: bool,
) -> Vec<LocalUse> {
    let mut found = Vec::new();
    for (statement, placed) in function.statements.iter().enumerate() {
        let parsed = placed.uses.iter().filter(|it| is_wanted(&it.name));
        found.extend(parsed.map(|it| LocalUse {
            name: it.name.clone(),
            range: it.range + placed.shift,
            statement,
            is_block: (!placed.statement.is_broken).then_some(it.ty == Type::LABEL),
        }));
        if placed.statement.is_broken && (placed.is_code() || placed.statement.kind.is_annotation()) {
            let (tree, mut names) = (snapshot.tree_at(placed.range().start()), Vec::new());
            if let Some(syntax) = tree.statement_at(placed.range().start()) {
                syntax.for_each_token(|token| {
                    if token.text().starts_with('%') {
                        names.push((token.name(), token.range()));
                    }
                });
            }
            for (name, range) in names {
                let is_known = range == placed.focus() || placed.uses.iter().any(|it| it.range + placed.shift == range);
                // A number far more likely is a value.
                let is_type = || {
                    name.text().is_some() && snapshot.definition(&Symbol::new(Namespace::Type, name.clone())).is_some()
                };
                if is_wanted(&name) && !is_known && !is_type() {
                    found.push(LocalUse { name, range, statement, is_block: None });
                }
            }
        }
    }
    if with_addresses && let Some(own) = snapshot.symbol_of(item) {
        let addresses = snapshot.block_addresses_of(&own).into_iter().filter(|it| is_wanted(&it.block));
        found.extend(addresses.map(|it| LocalUse::from(&it)));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    #[track_caller]
    fn check(text: &str) {
        for fixture in fixtures(text) {
            for find in [references, highlights] {
                let found: Vec<_> = find(&fixture.document, fixture.cursor).iter().map(|it| it.range).collect();
                assert_eq!(found, fixture.marked);
            }
        }
    }

    #[test]
    fn locals_stay_in_their_function() {
        check(
            "define i8 @f(i8 «%¦a») {\n %b = add i8 «%a», «%\"a\"» ; %a\n #dbg_value(i8 «%a», !0, !1, !2)\n ret i8 %b\n}\n\
             define i8 @g(i8 %a) { ret i8 %a }",
        );
        check("define i8 @f(«i8») {\n %\"0\" = add i8 «%¦0», 1\n ret i8 %\"0\"\n}");
    }

    #[test]
    fn a_label_is_found_in_branches_phis_and_addresses() {
        check(
            "@t = global ptr blockaddress(@f, «%l»)\n\
             define void @f() {\n br label «%l»\n«¦l»:\n phi i8 [ 0, %0 ], [ 1, «%l» ]\n br label «%l»\n}",
        );
    }

    #[test]
    fn every_kind_of_symbol() {
        check("«@g» = global ptr «@¦\"\\67\"»\n@s = constant [2 x i8] c\"@g\"\n!0 = !{ptr «@g»} ; @g");
        check("«%T» = type { ptr }\ndefine void @f(i8 %T) {\n alloca «%¦T», i8 %T\n ret void\n}");
        check("«$¦c» = comdat any\n@c = global i8 0, «comdat»\n@d = global i8 0, comdat(«$c»)");
        check("declare void @f() «#¦1»\ndeclare void @g() #10\nattributes «#1» = { cold }");
        check("!n = !{«!1», !10}\n«!1» = !{«!¦1», !\"!1\"}\n!10 = !{}");
    }

    #[test]
    fn broken_lines_and_undefined_names_count() {
        check("declare void «@g»()\ndefine void @f() {\n call oid «@g»(\n call void «@¦g»()\n}");
        check("define void @f(i8 «%¦a») {\n %b = ad i8 «%a», 1\n %c = add «%a»\n %d = add i8 «%a»,\n}");
        check("define void @f() {\n store i8 «%¦x», ptr «%x»\n}");
    }
}
