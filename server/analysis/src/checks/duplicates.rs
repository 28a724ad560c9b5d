//! Module-level names that are defined twice.

use ll_syntax::{ItemKind, Name, Namespace, Symbol};

use crate::diagnostic::{Code, Diagnostic};
use crate::snapshot::{PlacedItem, Snapshot};

pub(crate) fn check(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for symbol in snapshot.table().repeated().filter(|symbol| !may_repeat(symbol)) {
        let mut items = snapshot.definitions(symbol);
        let Some(first) = items.next() else { continue };
        diagnostics.extend(items.map(|again| repeated(symbol, &first, &again)));
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.range.start());
    diagnostics
}

/// LLVM merges these, or takes the last.
fn may_repeat(symbol: &Symbol) -> bool {
    matches!(
        (symbol.namespace, &symbol.name),
        (Namespace::AttributeGroup | Namespace::Target | Namespace::Summary, _) | (Namespace::Metadata, Name::Text(_))
    )
}

fn repeated(symbol: &Symbol, first: &PlacedItem, again: &PlacedItem) -> Diagnostic {
    match (first.kind, again.kind) {
        (ItemKind::Declare, ItemKind::Define) | (ItemKind::Define, ItemKind::Declare) => {
            let other = if first.kind == ItemKind::Declare { "declared here" } else { "defined here" };
            Diagnostic::new(Code::DeclaredAndDefined, again.name, format!("`{symbol}` is both declared and defined"))
                .note("IR needs no prototypes: a function may be used before its definition")
                .related(first.name, other)
        }
        _ => Diagnostic::new(Code::DuplicateName, again.name, format!("`{symbol}` is already defined"))
            .related(first.name, "first defined here"),
    }
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn later_definitions_are_marked() {
        check(
            "
%T = type i8
%T = type i8
;^ duplicate-name
@\"\\61\" = global i8 0
@a = global i8 0
;^ duplicate-name
declare void @f()
define void @f() { ret void }
;           ^^ declared-and-defined: no prototypes
!0 = !{}
!0 = !{}
;^ duplicate-name",
        );
    }

    #[test]
    fn groups_and_named_metadata_may_repeat() {
        check(
            "attributes #0 = { cold }\nattributes #0 = { nounwind }\n!a = !{}\n!a = !{}\n@0 = global i8 0\n@\"0\" = global i8 0",
        );
    }
}
