//! An overloaded intrinsic has its types in its name, so `@llvm.memset.p0i8.i64` becomes `@llvm.memset.p0.i64`.

use ll_analysis::{Edit, FunctionType, PlacedItem, Snapshot, Type};
use ll_syntax::{ItemKind, Keyword, Namespace, Symbol};
use rustc_hash::FxHashMap;

use super::opaque;
use crate::refactor::without_items;

/// LLVM's own targets. To LLVM, another project's intrinsic is a plain function, which only its name identifies.
#[rustfmt::skip]
const TARGETS: &[&str] = &[
    "aarch64", "amdgcn", "arm", "bpf", "hexagon", "loongarch", "mips", "nvvm", "ppc", "r600", "riscv", "s390", "ve",
    "wasm", "x86", "xcore",
];

/// Several intrinsics may become one, and then the first declaration stays.
pub(super) fn remangle(snapshot: &Snapshot) -> Vec<Edit> {
    let (mut edits, mut merged) = (Vec::new(), Vec::new());
    let mut given = FxHashMap::<Symbol, PlacedItem>::default();
    for item in snapshot.items_where(|kind| kind == ItemKind::Declare) {
        let Some((old, new)) = new_name(snapshot, &item) else { continue };
        if !snapshot.is_whole(&item) || snapshot.definitions(&old).count() > 1 {
            continue;
        }
        match given.get(&new).copied().or_else(|| snapshot.definition(&new)) {
            Some(other) if opaque_type(snapshot, &other) == opaque_type(snapshot, &item) => merged.push(item),
            // LLVM gives an intrinsic the right name when it reads it, so the old one does no harm.
            Some(_) => continue,
            None => {
                edits.push(Edit::Replace(item.name, new.to_string()));
                given.insert(new.clone(), item);
            }
        }
        edits.extend(snapshot.references(&old).into_iter().map(|range| Edit::Replace(range, new.to_string())));
    }
    edits.extend(without_items(snapshot, &merged));
    edits
}

fn opaque_type(snapshot: &Snapshot, item: &PlacedItem) -> Option<Type> {
    Some(opaque(&snapshot.global(item)?.value_type))
}

fn new_name(snapshot: &Snapshot, item: &PlacedItem) -> Option<(Symbol, Symbol)> {
    let old = snapshot.symbol_of(item).filter(Symbol::is_intrinsic)?;
    let name = old.name.text()?;
    if !TARGETS.contains(&name.split('.').nth(1)?) && crate::hover::intrinsics::explanation(name).is_none() {
        return None;
    }
    let Type::Function(function) = &snapshot.global(item)?.value_type else { return None };
    let results = if let Type::Struct { fields, .. } = &function.result { &fields[..] } else { &[] };
    let types = function.params.iter().chain([&function.result]).chain(results);
    let mut suffixes: Vec<_> =
        types.map(|ty| (format!(".{}.", mangle(ty)), format!(".{}.", mangle(&opaque(ty))))).collect();
    // The name of a type may have a dot, and so hold another suffix.
    suffixes.sort_by_key(|(typed, _)| std::cmp::Reverse(typed.len()));
    let mut new = format!("{name}.");
    for (typed, opaque) in suffixes {
        new = new.replace(&typed, &opaque);
    }
    let new = Symbol::named(Namespace::Global, new.strip_suffix('.')?);
    if new == old { None } else { Some((old, new)) }
}

/// A type as it stands in the name of an intrinsic.
fn mangle(ty: &Type) -> String {
    let all = |types: &[Type]| types.iter().map(mangle).collect::<String>();
    match ty {
        Type::Pointer { space, pointee } => format!("p{space}{}", pointee.as_deref().map(mangle).unwrap_or_default()),
        Type::Array { length, element } => format!("a{length}{}", mangle(element)),
        Type::Vector { length, is_scalable, element } => {
            format!("{}v{length}{}", if *is_scalable { "nx" } else { "" }, mangle(element))
        }
        Type::Struct { fields, .. } => format!("sl_{}s", all(fields)),
        Type::Named(name) => format!("s_{}s", name.text().unwrap_or_default()),
        Type::Function(function) => {
            let FunctionType { result, params, is_variadic } = &**function;
            format!("f_{}{}{}f", mangle(result), all(params), if *is_variadic { "vararg" } else { "" })
        }
        Type::Keyword(Keyword::Void) => "isVoid".to_owned(),
        Type::Keyword(Keyword::Bfloat) => "bf16".to_owned(),
        Type::Keyword(Keyword::PpcFp128) => "ppcf128".to_owned(),
        _ if ty.is_float() => format!("f{}", ty.scalar_bits().unwrap_or_default()),
        _ => ty.to_string(),
    }
}
