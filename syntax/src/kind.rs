//! The kinds of tokens and nodes.

use crate::Namespace;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Kind { $($(#[$doc])* $kind,)* }

        impl Kind {
            const ALL: &[Kind] = &[$(Kind::$kind,)*];
        }
    };
}

kinds! {
    // Tokens that the lexer makes.
    Whitespace,
    Comment,
    UnclosedComment,
    UnclosedString,
    BadCharacter,
    Eof,
    Eq, Comma, Colon, Star, Bar, Bang, Hash, Ellipsis,
    LParen, RParen, LBracket, RBracket, LBrace, RBrace, LAngle, RAngle,
    Word,
    /// `i32`, or the byte type `b8`.
    SizedType,
    Int,
    Float,
    String,
    /// A name before a colon, without the colon.
    Label,
    Local,
    Global,
    Comdat,
    /// `!7`
    MetadataId,
    /// `!llvm.ident`
    MetadataName,
    /// `#7`
    GroupId,
    /// `^7`
    SummaryId,

    // Tokens that the parser has given a role.
    Opcode,
    /// A flag, predicate, ordering or `atomicrmw` operation.
    Flag,
    TypeKeyword,
    ConstantKeyword,
    TypeName,
    /// A block of another function, in `blockaddress` or `uselistorder_bb`.
    ForeignLabel,
    FieldName,
    /// The `!dbg` of an attachment.
    AttachmentKind,
    /// The `!DILocation` of a specialised node.
    MetadataClass,

    // Items.
    Root,
    Error,
    /// A name where it is defined.
    Definition,
    /// `source_filename`, `target`, `module asm` or `deplibs`.
    Directive,
    TypeDef,
    ComdatDef,
    GlobalDef,
    Function,
    Header,
    ParamList,
    Param,
    Body,
    AttributeGroup,
    MetadataDef,
    UseListOrder,
    SummaryDef,
    SummaryGroup,
    /// An attribute, or anything of that shape: a linkage, `section "a"`, `align 4`, `comdat($a)`, `#0`.
    Attribute,

    // Statements.
    LabelDef,
    Instruction,
    DebugRecord,
    /// A value, with its type and attributes where they are written.
    Operand,
    ArgList,
    Bundle,
    /// The `[ value, block ]` of a phi.
    Incoming,
    Attachment,

    // Types.
    PointerType,
    TypedPointerType,
    ArrayType,
    VectorType,
    StructType,
    FunctionType,
    TargetType,

    // Values.
    ArrayValue,
    VectorValue,
    StructValue,
    StringValue,
    ConstantExpr,
    BlockAddress,
    /// `splat`, `ptrauth`, `dso_local_equivalent`, `no_cfi`, or a form from a newer LLVM.
    SpecialValue,
    InlineAsm,

    // Metadata.
    MetadataString,
    MetadataTuple,
    MetadataNode,
    Field,
}

impl Kind {
    pub(crate) fn from_raw(raw: rowan::SyntaxKind) -> Kind {
        Kind::ALL[usize::from(raw.0)]
    }

    pub(crate) fn to_raw(self) -> rowan::SyntaxKind {
        rowan::SyntaxKind(self as u16)
    }

    pub fn is_trivia(self) -> bool {
        matches!(self, Kind::Whitespace | Kind::Comment)
    }

    /// The module-level namespace that a token of this kind names.
    pub fn namespace(self) -> Option<Namespace> {
        Some(match self {
            Kind::Global => Namespace::Global,
            Kind::TypeName => Namespace::Type,
            Kind::Comdat => Namespace::Comdat,
            Kind::MetadataId | Kind::MetadataName => Namespace::Metadata,
            Kind::GroupId => Namespace::AttributeGroup,
            Kind::SummaryId => Namespace::Summary,
            _ => return None,
        })
    }
}
