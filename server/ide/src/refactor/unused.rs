//! Removes the declarations, attribute groups and metadata that nothing leads to.

use ll_analysis::{Edit, PlacedItem, Signature, Snapshot};
use ll_syntax::{ItemKind, Kind, Name, Namespace, Symbol, TextRange};
use rustc_hash::FxHashSet;

use super::lists::without_items;
use super::numbering::close_global_gaps;

pub(super) const DECLARATIONS: [ItemKind; 2] = [ItemKind::Declare, ItemKind::Global];

pub(super) fn remove(snapshot: &Snapshot, kinds: &[ItemKind]) -> Vec<Edit> {
    let is_candidate = |item: &PlacedItem, symbol: &Symbol| {
        kinds.contains(&item.kind)
            && match item.kind {
                ItemKind::Metadata => symbol.name.text().is_none(),
                ItemKind::Global => {
                    snapshot.signature(item).and_then(Signature::global).is_some_and(|it| it.is_declaration)
                }
                _ => true,
            }
    };
    sweep(snapshot, is_candidate, &[])
}

/// Removes the candidates that no other item leads to, apart from through the text in `ignored`, which is in order.
pub(super) fn sweep(
    snapshot: &Snapshot,
    is_candidate: impl Fn(&PlacedItem, &Symbol) -> bool,
    ignored: &[TextRange],
) -> Vec<Edit> {
    let (mut candidates, mut pending) = (Vec::new(), Vec::new());
    for item in snapshot.items_where(|_| true) {
        match snapshot.symbol_of(&item).filter(|symbol| is_candidate(&item, symbol)) {
            Some(symbol) => candidates.push((item, symbol)),
            None => pending.push(item),
        }
    }
    let mut unreached: FxHashSet<&Symbol> = candidates.iter().map(|(_, symbol)| symbol).collect();
    let mut reach = |symbol: Symbol, pending: &mut Vec<_>| {
        if unreached.remove(&symbol) {
            pending.extend(snapshot.definitions(&symbol));
        }
    };
    for (name, _) in super::rename::summary_names(snapshot) {
        reach(Symbol::new(Namespace::Global, name), &mut pending);
    }
    while let Some(item) = pending.pop() {
        snapshot.stop_if_stale();
        let text = snapshot.slice(item.range);
        for token in
            ll_syntax::tokens(&text).filter(|it| matches!(it.kind, Kind::Global | Kind::GroupId | Kind::MetadataId))
        {
            let range = token.range() + item.range.start();
            let is_ignored = ignored
                .get(ignored.partition_point(|it| it.end() <= range.start()))
                .is_some_and(|it| it.contains_range(range));
            if let Some(namespace) = token.kind.namespace().filter(|_| !is_ignored) {
                reach(Symbol::new(namespace, Name::from_token(token.text(&text))), &mut pending);
            }
        }
    }
    let removed = candidates.iter().filter(|(_, symbol)| unreached.contains(symbol));
    let number = |(_, symbol): &(_, Symbol)| match symbol {
        Symbol { namespace: Namespace::Global, name: Name::Number(number) } => Some(*number),
        _ => None,
    };
    let mut edits = close_global_gaps(snapshot, &removed.clone().filter_map(number).collect::<Vec<_>>());
    edits.extend(without_items(snapshot, &removed.map(|(item, _)| *item).collect::<Vec<_>>()));
    edits
}

#[cfg(test)]
mod tests {
    use super::super::Action;
    use super::super::fixture::{check_action, check_assist};

    const MODULE: &str = "@e = external global i8\n@0 = external global i8\n@1 = global ptr @used\n\n\
        ; Function Attrs: cold\ndeclare !n !1 void @unused() #0\n\n; why\ndeclare void @used() #1\n\n\
        attributes #0 = { cold }\nattributes #1 = { hot }\nattributes #2 = { hot } ; spare\n\n\
        !list = !{!0}\n!0 = !{ptr @1}\n!1 = !{}\n!2 = !{!3, ptr @e}\n!3 = !{!2}\n";

    #[test]
    fn what_only_unused_things_use_goes_too() {
        check_action(
            Action::RemoveUnused,
            MODULE,
            "@0 = global ptr @used\n\n; why\ndeclare void @used() #1\n\nattributes #1 = { hot }\n; spare\n\n!list = !{!0}\n!0 = !{ptr @0}\n",
        );
    }

    #[test]
    fn one_kind_leaves_what_the_others_use() {
        check_action(Action::RemoveUnusedMetadata, MODULE, &MODULE.replace("!2 = !{!3, ptr @e}\n!3 = !{!2}\n", ""));
        check_action(Action::RemoveUnusedAttributes, MODULE, &MODULE.replace("attributes #2 = { hot } ", ""));
        check_assist(
            "Remove unused declarations",
            "@e = external global i8\ndeclare void @¦f()\n!0 = !{ptr @e}\n",
            "@e = external global i8\n!0 = !{ptr @e}\n",
        );
    }

    #[test]
    fn a_use_in_a_broken_line_counts() {
        let text = "declare void @g()\ndefine void @f() {\n cal void @g(\n}\n";
        check_action(Action::RemoveUnused, text, text);
    }
}
