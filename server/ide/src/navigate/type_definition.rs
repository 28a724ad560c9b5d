//! From a value to the definition of its type. A `ptr` has none, so it leads to what it is known to point to.

use ll_analysis::{DebugNode, Metadata, Snapshot, Type};
use ll_syntax::{Kind, Name, Namespace, Symbol, TextRange, TextSize};

use crate::cursor::{Referent, referent_at};

pub fn type_definitions(snapshot: &Snapshot, offset: TextSize) -> Vec<TextRange> {
    let mut symbols = match referent_at(snapshot, offset) {
        None => None,
        Some((_, Referent::Symbol(symbol))) => of_symbol(snapshot, symbol),
        Some((_, Referent::Local { function, key })) => key
            .read(snapshot, &function, |function| {
                let local = key.find(function)?;
                let ty = function.type_of(local);
                let named = types_in(ty);
                if !named.is_empty() {
                    return Some(named);
                }
                let pointees = written_in(snapshot, function.statements[local.statement].range());
                let of_variable =
                    || debug_type(&snapshot.source_variables(function, |it| *it == local.name).get(&local.name)?.node);
                pointees.filter(|it| ty.is_pointer() && !it.is_empty()).or_else(of_variable)
            })
            .flatten(),
    }
    .unwrap_or_default();
    let mut seen = rustc_hash::FxHashSet::default();
    symbols.retain(|symbol| seen.insert(symbol.clone()));
    symbols.iter().filter_map(|symbol| Some(snapshot.definition(symbol)?.name)).collect()
}

fn of_symbol(snapshot: &Snapshot, symbol: Symbol) -> Option<Vec<Symbol>> {
    let item = snapshot.definition(&symbol)?;
    match symbol.namespace {
        Namespace::Type => Some(vec![symbol]),
        Namespace::Global => Some(types_in(&snapshot.global(&item)?.value_type)),
        Namespace::Metadata => debug_type(&DebugNode::of(&*snapshot.node_of(&item)?)?),
        _ => None,
    }
}

fn types_in(ty: &Type) -> Vec<Symbol> {
    ty.named_types().into_iter().map(|name| Symbol::new(Namespace::Type, name)).collect()
}

/// The types that an `alloca`, a `getelementptr` or a `byval` parameter names.
fn written_in(snapshot: &Snapshot, definition: TextRange) -> Option<Vec<Symbol>> {
    let (tree, mut found) = (snapshot.tree_at(definition.start()), Vec::new());
    tree.statement_at(definition.start())?.walk(&mut |element| {
        let name = element.token().filter(|it| it.kind() == Kind::TypeName && definition.contains_range(it.range()));
        found.extend(name.and_then(|name| name.symbol()));
        element.kind() != Kind::ArgList
    });
    Some(found)
}

fn debug_type(node: &DebugNode) -> Option<Vec<Symbol>> {
    let Metadata::Numbered(number) = node.ty()? else { return None };
    Some(vec![Symbol::new(Namespace::Metadata, Name::Number(*number))])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    #[track_caller]
    fn check(text: &str) {
        for fixture in fixtures(text) {
            assert_eq!(type_definitions(&fixture.document, fixture.cursor), fixture.marked);
        }
    }

    #[test]
    fn values_and_globals_lead_to_their_named_types() {
        check("«%T» = type {}\ndefine void @f([2 x %T] %a) {\n freeze [2 x %T] %¦a\n ret void\n}");
        check("«%T» = type {}\n@¦g = global %T {}");
        check("%T = type {}\ndefine void @f(i8 %¦a, %T %b) {\n ret void\n}");
    }

    #[test]
    fn a_pointer_leads_to_what_it_points_to() {
        check("«%T» = type {}\ndefine ptr @f() {\n %p = alloca %T\n ret ptr %¦p\n}");
        check("«%T» = type {}\n%U = type {}\ndefine ptr @f(ptr byval(%U) %u, ptr byval(%T) %p) {\n ret ptr %¦p\n}");
    }

    #[test]
    fn debug_info_gives_the_source_type() {
        check(
            "define void @f(i32 %¦n) {\n #dbg_value(i32 %n, !0, !DIExpression(), !2)\n ret void\n}\n\
             !0 = !DILocalVariable(name: \"n\", type: !1)\n«!1» = !DIBasicType(name: \"int\")",
        );
    }
}
