//! What debug info says of the source: files, positions, variables and types.

mod positions;
mod records;

use ll_syntax::TextRange;

pub use self::positions::SourcePosition;
pub use self::records::SourceVariable;
use crate::metadata::{Metadata, MetadataNode};
use crate::snapshot::Snapshot;

/// A specialised node, such as `!DISubprogram(…)`. [`Snapshot::debug_node`] follows its links to others.
#[derive(Clone, Debug)]
pub struct DebugNode {
    pub kind: DebugKind,
    pub name: Option<String>,
    pub line: Option<u32>,
    pub file: Option<Metadata>,
    pub scope: Option<Metadata>,
}

#[derive(Clone, Debug)]
pub enum DebugKind {
    File(SourceFile),
    Location {
        column: u32,
        inlined_at: Option<Metadata>,
    },
    Subprogram {
        ty: Option<Metadata>,
    },
    Namespace,
    Variable {
        ty: Option<Metadata>,
        is_local: bool,
    },
    /// What the `!dbg` of a global variable names.
    GlobalExpression {
        variable: Option<Metadata>,
    },
    /// Without operations, the value is the variable as it is.
    Expression {
        has_operations: bool,
    },
    Type(DebugType),
    /// A function's type. The list has the result first, and `null` for `void` and for `...`.
    Subroutine {
        types: Option<Metadata>,
    },
    Enumerator {
        value: String,
    },
    /// One dimension of an array.
    Subrange {
        length: Option<u64>,
    },
    /// A lexical block has a column.
    Other {
        column: u32,
    },
}

#[derive(Clone, Debug)]
pub struct DebugType {
    pub tag: TypeTag,
    /// What is pointed to, qualified, named or repeated. None is `void`.
    pub base: Option<Metadata>,
    /// The list of members, enumerators or dimensions.
    pub elements: Option<Metadata>,
    pub size_in_bits: Option<u64>,
    /// A member's, unless it is known only at run time.
    pub offset_in_bits: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeTag {
    /// A pointer or a reference, with its mark in C++.
    Indirection(&'static str),
    /// `const`, `volatile`, `restrict` or `atomic`.
    Qualifier(&'static str),
    /// `struct`, `class`, `union` or `enum`.
    Composite(&'static str),
    Array,
    Typedef,
    Member,
    Inheritance,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    pub folder: String,
    /// Absolute, or relative to the folder.
    pub name: String,
}

impl TypeTag {
    fn of(word: &str) -> TypeTag {
        match word {
            "DW_TAG_pointer_type" | "DW_TAG_ptr_to_member_type" => TypeTag::Indirection("*"),
            "DW_TAG_reference_type" => TypeTag::Indirection("&"),
            "DW_TAG_rvalue_reference_type" => TypeTag::Indirection("&&"),
            "DW_TAG_const_type" => TypeTag::Qualifier("const"),
            "DW_TAG_volatile_type" => TypeTag::Qualifier("volatile"),
            "DW_TAG_restrict_type" => TypeTag::Qualifier("restrict"),
            "DW_TAG_atomic_type" => TypeTag::Qualifier("atomic"),
            "DW_TAG_structure_type" => TypeTag::Composite("struct"),
            "DW_TAG_class_type" => TypeTag::Composite("class"),
            "DW_TAG_union_type" => TypeTag::Composite("union"),
            "DW_TAG_enumeration_type" => TypeTag::Composite("enum"),
            "DW_TAG_array_type" => TypeTag::Array,
            "DW_TAG_typedef" => TypeTag::Typedef,
            "DW_TAG_member" => TypeTag::Member,
            "DW_TAG_inheritance" => TypeTag::Inheritance,
            _ => TypeTag::Other,
        }
    }
}

impl DebugNode {
    /// There is none for a tuple.
    pub fn of(node: &MetadataNode) -> Option<DebugNode> {
        let link = |field| node.field(field).cloned();
        let text = |field| match node.field(field)? {
            Metadata::String(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
            _ => None,
        };
        let column = node.field("column").and_then(Metadata::number).unwrap_or(0);
        let kind = match node.class.as_deref()? {
            "DIFile" => {
                DebugKind::File(SourceFile { folder: text("directory").unwrap_or_default(), name: text("filename")? })
            }
            "DILocation" => DebugKind::Location { column, inlined_at: link("inlinedAt") },
            "DISubprogram" => DebugKind::Subprogram { ty: link("type") },
            "DINamespace" => DebugKind::Namespace,
            "DILocalVariable" => DebugKind::Variable { ty: link("type"), is_local: true },
            "DIGlobalVariable" => DebugKind::Variable { ty: link("type"), is_local: false },
            "DIGlobalVariableExpression" => DebugKind::GlobalExpression { variable: link("var") },
            "DIExpression" => DebugKind::Expression { has_operations: !node.operands.is_empty() },
            "DISubroutineType" => DebugKind::Subroutine { types: link("types") },
            "DIEnumerator" => DebugKind::Enumerator { value: node.field("value")?.word()?.to_owned() },
            "DISubrange" => DebugKind::Subrange { length: node.field("count").and_then(Metadata::number) },
            class if class.ends_with("Type") => DebugKind::Type(DebugType {
                tag: node.field("tag").and_then(Metadata::word).map_or(TypeTag::Other, TypeTag::of),
                base: link("baseType"),
                elements: link("elements"),
                size_in_bits: node.field("size").and_then(Metadata::number),
                offset_in_bits: node.field("offset").map_or(Some(0), Metadata::number),
            }),
            _ => DebugKind::Other { column },
        };
        let line = node.field("line").and_then(Metadata::number);
        Some(DebugNode { kind, name: text("name"), line, file: link("file"), scope: link("scope") })
    }

    /// A variable's or a function's type, or the one that a type is made from.
    pub fn ty(&self) -> Option<&Metadata> {
        match &self.kind {
            DebugKind::Variable { ty, .. } | DebugKind::Subprogram { ty } => ty.as_ref(),
            DebugKind::Type(ty) => ty.base.as_ref(),
            _ => None,
        }
    }
}

impl Snapshot {
    /// For the expression on a global variable, this is the variable.
    pub fn debug_node(&self, metadata: &Metadata) -> Option<DebugNode> {
        let node = DebugNode::of(&*self.node(metadata)?)?;
        match &node.kind {
            DebugKind::GlobalExpression { variable: Some(variable) } => DebugNode::of(&*self.node(variable)?),
            _ => Some(node),
        }
    }

    /// Each `!DIFile`, with the range of its name.
    pub fn source_files(&self) -> Vec<(TextRange, SourceFile)> {
        let file = |item| {
            let (node, source) = self.whole_node_of(&item)?;
            let DebugKind::File(file) = DebugNode::of(&node)?.kind else { return None };
            let name = node.operands.iter().position(|(field, _)| field == "filename")?;
            Some((source.operands[name].range, file))
        };
        self.file_candidates().filter_map(file).collect()
    }
}
