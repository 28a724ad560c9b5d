//! The types of debug info, as the source would write them.

use ll_analysis::{DebugKind, DebugNode, DebugType, Metadata, Snapshot, TypeTag};

/// The most nodes that are read for one name. Types may form a cycle.
const MAX_NODES: u32 = 40;
const MAX_DIMENSIONS: usize = 8;
const MAX_PARAMETERS: usize = 20;

/// A missing type is `void`.
pub(super) fn type_name(snapshot: &Snapshot, ty: Option<&Metadata>) -> String {
    Speller { snapshot, nodes_left: MAX_NODES }.link(ty)
}

pub(super) fn name_of(snapshot: &Snapshot, ty: &DebugNode) -> String {
    Speller { snapshot, nodes_left: MAX_NODES }.node(ty)
}

struct Speller<'a> {
    snapshot: &'a Snapshot,
    nodes_left: u32,
}

impl Speller<'_> {
    fn link(&mut self, ty: Option<&Metadata>) -> String {
        match ty.and_then(|ty| self.snapshot.debug_node(ty)) {
            Some(node) => self.node(&node),
            None => "void".to_owned(),
        }
    }

    fn node(&mut self, node: &DebugNode) -> String {
        if self.nodes_left == 0 {
            return "…".to_owned();
        }
        self.nodes_left -= 1;
        match (&node.kind, &node.name) {
            (DebugKind::Type(DebugType { tag: TypeTag::Member | TypeTag::Inheritance, .. }), _) => self.link(node.ty()),
            (_, Some(name)) => name.clone(),
            (DebugKind::Type(ty), None) => self.unnamed(ty),
            (DebugKind::Subroutine { types }, None) => self.function(types.as_ref()),
            _ => "unnamed type".to_owned(),
        }
    }

    fn unnamed(&mut self, ty: &DebugType) -> String {
        match ty.tag {
            TypeTag::Indirection(mark) => {
                let base = self.link(ty.base.as_ref());
                let is_function = base.ends_with(')') && !base.contains("(*");
                match base.split_once(" (") {
                    Some((result, params)) if is_function => format!("{result} ({mark})({params}"),
                    _ if base.ends_with('*') => format!("{base}{mark}"),
                    _ => format!("{base} {mark}"),
                }
            }
            TypeTag::Qualifier(word) => {
                let base = self.link(ty.base.as_ref());
                if base.ends_with('*') { format!("{base}{word}") } else { format!("{word} {base}") }
            }
            TypeTag::Array => {
                let mut name = self.link(ty.base.as_ref());
                let dimensions = ty.elements.as_ref().and_then(|list| self.snapshot.node(list)).unwrap_or_default();
                for dimension in dimensions.values().take(MAX_DIMENSIONS) {
                    match self.snapshot.debug_node(dimension).map(|node| node.kind) {
                        Some(DebugKind::Subrange { length: Some(length) }) => name += &format!("[{length}]"),
                        _ => name += "[]",
                    }
                }
                name
            }
            TypeTag::Composite(keyword) => format!("unnamed {keyword}"),
            _ => "unnamed type".to_owned(),
        }
    }

    fn function(&mut self, types: Option<&Metadata>) -> String {
        let types = types.and_then(|list| self.snapshot.node(list)).unwrap_or_default();
        let result = self.link(types.at(0));
        let mut params = Vec::new();
        for ty in types.values().skip(1).take(MAX_PARAMETERS) {
            params.push(if *ty == Metadata::Null { "...".to_owned() } else { self.link(Some(ty)) });
        }
        format!("{result} ({})", params.join(", "))
    }
}
