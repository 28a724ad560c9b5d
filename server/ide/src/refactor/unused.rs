//! Removes the declarations, attribute groups and metadata that nothing leads to.

use ll_analysis::{Edit, PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Name, Namespace, Symbol, TextRange};
use ll_transform::reach::Reach;

use super::check_lines::CheckLines;
use super::lists::without_items;
use super::numbering::close_global_gaps;
use super::strings::names_in_strings;

pub(super) const DECLARATIONS: [ItemKind; 2] = [ItemKind::Declare, ItemKind::Global];

/// Code generation adds the uses of these, and goes by how they are declared.
const USED_BY_CODE_GENERATION: &[&str] = &[
    "__stack_chk_guard",
    "__stack_chk_fail",
    "__security_cookie",
    "__security_check_cookie",
    "__guard_local",
    "__safestack_unsafe_stack_ptr",
];

pub(super) fn remove(snapshot: &Snapshot, kinds: &[ItemKind]) -> Vec<Edit> {
    let checks = CheckLines::of(snapshot);
    let mut in_use = checks.symbols();
    in_use.extend(names_in_strings(snapshot).into_iter().map(|(name, _)| Symbol::new(Namespace::Global, name)));
    in_use.extend(USED_BY_CODE_GENERATION.iter().map(|name| Symbol::named(Namespace::Global, name)));
    let is_candidate = |item: &PlacedItem, symbol: &Symbol| {
        kinds.contains(&item.kind)
            && !in_use.contains(symbol)
            && match item.kind {
                ItemKind::Metadata => symbol.name.text().is_none(),
                ItemKind::Global => snapshot.global(item).is_some_and(|it| it.is_declaration),
                _ => true,
            }
    };
    let removed = unreached(snapshot, is_candidate, &[]);
    let number = |item| match snapshot.symbol_of(item)? {
        Symbol { namespace: Namespace::Global, name: Name::Number(number) } => Some(number),
        _ => None,
    };
    let mut gone: Vec<_> = removed.iter().filter_map(number).collect();
    gone.sort_unstable();
    [without_items(snapshot, &removed), close_global_gaps(snapshot, &gone), checks.close_global_gaps(&gone)].concat()
}

/// The candidates that no other item leads to, apart from through the text in `ignored`, which is in order.
pub(super) fn unreached(
    snapshot: &Snapshot,
    is_candidate: impl Fn(&PlacedItem, &Symbol) -> bool,
    ignored: &[TextRange],
) -> Vec<PlacedItem> {
    let (mut candidates, mut roots) = (Vec::new(), Vec::new());
    for item in snapshot.items_where(|_| true) {
        match snapshot.symbol_of(&item) {
            Some(symbol) if is_candidate(&item, &symbol) => candidates.push((item, symbol)),
            _ => roots.push(item),
        }
    }
    let is_ignored = |range: TextRange| {
        ignored.get(ignored.partition_point(|it| it.end() <= range.start())).is_some_and(|it| it.contains_range(range))
    };
    let references = |item: &PlacedItem, _| {
        let mut references = snapshot.references_of(item).all;
        references.retain(|it| !is_ignored(it.range));
        references
    };
    let mut reach = Reach::default();
    reach.walk(snapshot, roots, references);
    candidates.retain(|(_, symbol)| !reach.contains(symbol));
    // An item with an error stays, and so does all that it names.
    let broken: Vec<_> = candidates.iter().map(|(item, _)| *item).filter(|item| !snapshot.is_whole(item)).collect();
    reach.walk(snapshot, broken, references);
    candidates.into_iter().filter(|(_, symbol)| !reach.contains(symbol)).map(|(item, _)| item).collect()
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
