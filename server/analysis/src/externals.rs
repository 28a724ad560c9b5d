//! Declarations that disagree with the definition in another module, which no linker notices.

use ll_syntax::{ItemKind, Keyword, Symbol, TextRange};
use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic};
use crate::signature::{GlobalKind, GlobalSignature};
use crate::snapshot::Snapshot;
use crate::ty::Type;

/// What one module shares with others. It outlives the module's document.
#[derive(Default)]
pub struct Externals(Vec<External>);

struct External {
    symbol: Symbol,
    range: TextRange,
    line: usize,
    signature: GlobalSignature,
}

impl Externals {
    /// A text with several modules has none.
    pub fn of(module: &Snapshot) -> Externals {
        let external = |item| {
            let (symbol, global) = (module.symbol_of(&item)?, module.global(&item)?);
            let is_local =
                matches!(global.linkage, Keyword::Private | Keyword::Internal) || symbol.name.text().is_none();
            let value_type = module.imports_at(item.range.start()).resolve(&global.value_type);
            let line = module.text().byte_to_line(item.name.start().into()) + 1;
            let signature = GlobalSignature { value_type, bytes: None, ..global.clone() };
            (!is_local && !symbol.is_intrinsic()).then_some(External { symbol, range: item.name, line, signature })
        };
        let is_global = |kind| {
            matches!(kind, ItemKind::Define | ItemKind::Declare | ItemKind::Global) && module.sections().is_empty()
        };
        Externals(module.items_where(is_global).filter_map(external).collect())
    }
}

/// The warnings for each of the named modules.
pub fn mismatched_declarations(modules: &[(&str, &Externals)]) -> Vec<Vec<Diagnostic>> {
    let mut definitions = FxHashMap::<&Symbol, Vec<_>>::default();
    for (file, externals) in modules {
        for external in externals.0.iter().filter(|it| !it.signature.is_declaration) {
            definitions.entry(&external.symbol).or_default().push((file, external));
        }
    }
    let warning = |declared: &External| {
        let [(file, defined)] = definitions.get(&declared.symbol).filter(|_| declared.signature.is_declaration)?[..]
        else {
            return None;
        };
        let difference = difference(&declared.signature, &defined.signature)?;
        let message = format!("`{}` is defined {difference} at {file}:{}", declared.symbol, defined.line);
        Some(Diagnostic::new(Code::DeclarationMismatch, declared.range, message).note("the linker compares only names"))
    };
    modules.iter().map(|(_, externals)| externals.0.iter().filter_map(warning).collect()).collect()
}

fn difference(declared: &GlobalSignature, defined: &GlobalSignature) -> Option<String> {
    let with_type =
        || Some(format!("with the type {}, not {},", defined.value_type.brief(), declared.value_type.brief()));
    match (&declared.value_type, &defined.value_type) {
        _ if matches!(defined.kind, GlobalKind::Alias | GlobalKind::IFunc) => None,
        // C's `int f()` says nothing of the parameters.
        (Type::Function(own), Type::Function(other)) if own.is_variadic && own.params.is_empty() => {
            if differ(&own.result, &other.result) { with_type() } else { None }
        }
        (Type::Function(own), Type::Function(other)) => {
            let has_other_shape = own.params.len() != other.params.len() || own.is_variadic != other.is_variadic;
            if has_other_shape
                || differ(&own.result, &other.result)
                || own.params.iter().zip(&other.params).any(|(a, b)| differ(a, b))
            {
                return with_type();
            }
            if declared.calling_convention != defined.calling_convention {
                return Some(format!(
                    "with the calling convention `{}`, not `{}`,",
                    defined.calling_convention, declared.calling_convention
                ));
            }
            let only_in = |a: &GlobalSignature, b: &GlobalSignature| {
                a.attributes
                    .iter()
                    .copied()
                    .find(|it| it.0 > 0 && it.1.is_about_passing() && !b.attributes.contains(it))
            };
            let with = only_in(defined, declared).map(|it| ("with", it));
            let (word, (position, attribute)) = with.or_else(|| Some(("without", only_in(declared, defined)?)))?;
            Some(format!("{word} `{attribute}` on parameter {position}"))
        }
        (Type::Function(_), _) => Some("as a variable".to_owned()),
        // A byte stands for anything of which only the address is wanted.
        (Type::Int(8), _) => None,
        (_, Type::Function(_)) => Some("as a function".to_owned()),
        (own, other) => {
            if differ(own, other) {
                with_type()
            } else {
                None
            }
        }
    }
}

/// Each module has its own names for structs, and may see a struct as its first field.
fn differ(a: &Type, b: &Type) -> bool {
    let is_compound = |ty: &Type| matches!(ty, Type::Named(_) | Type::Struct { .. } | Type::Array { .. });
    !is_compound(a) && !is_compound(b) && !a.agrees_with(b)
}
