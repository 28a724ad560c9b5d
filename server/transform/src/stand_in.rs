//! Harmless text to put in the place of an item or instruction, so that LLVM looks past it.

use ll_analysis::{Function, LocalKind, PlacedItem, Snapshot, Type};
use ll_syntax::{ItemKind, Keyword, Name, Node, Opcode, Shape, TextRange};

/// A function's body, and a body that does nothing.
pub(crate) fn body(snapshot: &Snapshot, function: &PlacedItem) -> Option<(TextRange, &'static str)> {
    let header = snapshot.global(function).filter(|it| it.value_type != Type::Unknown)?.header_length;
    (function.kind == ItemKind::Define)
        .then(|| (TextRange::new(function.range.start() + header, function.range.end()), " { unreachable }"))
}

/// What goes between a variable's name and its type. It keeps only what its users may depend on.
pub(crate) fn variable_start(variable: Node, linkage: &str) -> String {
    let [per_thread, space] = [Keyword::ThreadLocal, Keyword::Addrspace].map(|keyword| written(variable, keyword));
    format!(" = {linkage}{per_thread}{space} global ")
}

/// With a blank before it, or else nothing.
pub(crate) fn written(global: Node, keyword: Keyword) -> String {
    global.attribute(keyword).map_or(String::new(), |attribute| format!(" {}", *attribute))
}

/// Text that defines the item's name and no more. There is none for an item whose uses need more than that.
pub fn item(snapshot: &Snapshot, item: &PlacedItem) -> Option<String> {
    let symbol = snapshot.symbol_of(item);
    let is_first = symbol.as_ref().is_some_and(|symbol| snapshot.definition(symbol).as_ref() == Some(item));
    let name = snapshot.slice(item.name);
    let global = snapshot.global(item);
    let space = match global.map(|global| snapshot.imports_at(item.range.start()).resolve(&global.pointer_type)) {
        Some(Type::Pointer { space, .. }) => format!("addrspace({space})"),
        _ => String::new(),
    };
    // With typed pointers, every use spells the global's type.
    let has_opaque_pointers = snapshot.llvm().is_some_and(|llvm| llvm >= 16);
    let ty = global.map(|global| &global.value_type).filter(|ty| !has_opaque_pointers && **ty != Type::Unknown);
    let variable = |linkage| Some(variable_start(snapshot.parse_header(item).item()?, linkage));
    match (item.kind, ty) {
        _ if !is_first => Some(String::new()),
        (ItemKind::Metadata, _) if matches!(symbol.as_ref()?.name, Name::Number(_)) => Some(format!("{name} = !{{}}")),
        (ItemKind::Comdat, _) => Some(format!("{name} = comdat any")),
        (ItemKind::Type, _) => None,
        // LLVM would check the stand-in against what it knows of the name.
        (ItemKind::Declare, _) if symbol.as_ref()?.is_intrinsic() => {
            global.and_then(|global| match &global.value_type {
                Type::Function(ty) => Some(format!("declare {} {name}{}", ty.result, ty.param_list())),
                _ => None,
            })
        }
        (ItemKind::Global, _) if symbol.as_ref()?.is_intrinsic() => Some(String::new()),
        (ItemKind::Define | ItemKind::Declare, Some(Type::Function(ty))) => {
            Some(format!("define {} {name}{} {space} {{ unreachable }}", ty.result, ty.param_list()))
        }
        (ItemKind::Global, Some(ty)) => Some(format!("{name}{}{ty}", variable("external")?)),
        (ItemKind::Define | ItemKind::Declare | ItemKind::Global, _) if !has_opaque_pointers => None,
        (ItemKind::Define | ItemKind::Declare, _) => Some(format!("define void {name}() {space} {{ unreachable }}")),
        (ItemKind::Global, _) => Some(format!("{name}{}i8 0", variable("")?)),
        _ => Some(String::new()),
    }
}

/// A global without the types and the address space of the original, for when LLVM has rejected those.
pub(crate) fn plain_item(snapshot: &Snapshot, item: &PlacedItem) -> Option<String> {
    let name = snapshot.slice(item.name);
    match item.kind {
        _ if snapshot.symbol_of(item)?.is_intrinsic() => Some(String::new()),
        ItemKind::Define | ItemKind::Declare => Some(format!("define void {name}() {{ unreachable }}")),
        ItemKind::Global => Some(format!("{name} = global i8 0")),
        _ => None,
    }
}

/// An instruction that gives the statement's result, if it has one, and does nothing. There is none for a statement
/// that others depend on for more than its value.
pub(crate) fn instruction(function: &Function, index: usize, type_of: impl Fn(&Name) -> Type) -> Option<String> {
    let placed = &function.statements[index];
    let block = function.blocks.get(function.blocks.partition_point(|block| block.statements.end <= index))?;
    let is_last = block.statements.end == index + 1;
    if placed.opcode().is_some_and(is_structural) || is_last || !block.statements.contains(&index) {
        return None;
    }
    value(function, index, type_of)
}

/// Whether other instructions depend on its place.
pub fn is_structural(opcode: Opcode) -> bool {
    opcode.is_terminator() || matches!(opcode.shape(), Shape::Phi | Shape::LandingPad | Shape::Pad)
}

/// A terminator that gives the statement's result, if it has one, and goes nowhere.
pub(crate) fn terminator(function: &Function, index: usize) -> Option<String> {
    let value = value(function, index, |_| function.statements[index].statement.ty.clone())?;
    Some(format!("{value} unreachable"))
}

/// An instruction that only gives the result, or nothing for a statement without one.
pub(crate) fn value(function: &Function, index: usize, type_of: impl Fn(&Name) -> Type) -> Option<String> {
    let from = function.locals.partition_point(|local| local.statement < index);
    let mut defined = function.locals[from..].iter().take_while(|local| local.statement == index);
    let Some(result) = defined.find(|local| local.kind == LocalKind::Result) else {
        return function.statements[index].statement.name.is_none().then(String::new);
    };
    match type_of(&result.name) {
        Type::Unknown | Type::TOKEN | Type::LABEL | Type::VOID => None,
        _ if result.is_ambiguous => None,
        ty => Some(format!("%{} = freeze {ty} undef", result.name)),
    }
}
