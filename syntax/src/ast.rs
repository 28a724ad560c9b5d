//! Typed views of the tree. Any part may be missing, since the text may be broken.

use crate::{Class, Element, Keyword, Kind, Node, Opcode, TextRange, Token, Word};

macro_rules! typed_nodes {
    ($($(#[$doc:meta])* $name:ident: $($kind:ident)|+;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name<'a>(pub Node<'a>);

        impl<'a> $name<'a> {
            #[inline]
            pub fn cast(node: Node<'a>) -> Option<Self> {
                matches!(node.kind(), $(Kind::$kind)|+).then_some($name(node))
            }
        }

        impl<'a> std::ops::Deref for $name<'a> {
            type Target = Node<'a>;

            fn deref(&self) -> &Node<'a> {
                &self.0
            }
        }
    )*};
}

typed_nodes! {
    /// A definition, a declaration, or the part of a definition that is in one chunk.
    Function: Function;
    Header: Header;
    Param: Param;
    /// A variable, alias or ifunc.
    GlobalDef: GlobalDef;
    Attribute: Attribute;
    /// An instruction or a constant expression.
    Operation: Instruction | ConstantExpr;
    Operand: Operand;
    Attachment: Attachment;
    /// A specialised node, such as `!DILocation(line: 1)`.
    MetadataNode: MetadataNode;
}

/// A type as written: one token, or a node for a compound type.
#[derive(Clone, Copy)]
pub struct Type<'a>(pub Element<'a>);

impl<'a> Type<'a> {
    #[inline(always)]
    pub fn cast(element: Element<'a>) -> Option<Self> {
        use Kind::*;
        let is_simple = matches!(element.kind(), SizedType | TypeKeyword | TypeName | PointerType | TargetType);
        let is_compound =
            matches!(element.kind(), TypedPointerType | ArrayType | VectorType | StructType | FunctionType);
        (is_simple || is_compound).then_some(Type(element))
    }

    pub fn range(self) -> TextRange {
        self.0.range()
    }
}

/// Children that many kinds of node have.
impl<'a> Node<'a> {
    /// The name that this node defines.
    #[inline]
    pub fn defined_name(self) -> Option<Token<'a>> {
        self.node(Kind::Definition)?.tokens().next()
    }

    #[inline]
    pub fn types(self) -> impl Iterator<Item = Type<'a>> {
        self.children().filter_map(Type::cast)
    }

    #[inline]
    pub fn ty(self) -> Option<Type<'a>> {
        self.types().next()
    }

    #[inline]
    pub fn operands(self) -> impl Iterator<Item = Operand<'a>> + Clone {
        self.nodes().filter_map(Operand::cast)
    }

    pub fn attributes(self) -> impl Iterator<Item = Attribute<'a>> {
        self.nodes().filter_map(Attribute::cast)
    }

    pub fn attribute(self, keyword: Keyword) -> Option<Attribute<'a>> {
        self.attributes().find(|attribute| attribute.word() == Word::Keyword(keyword))
    }

    pub fn attribute_of_class(self, class: Class) -> Option<Attribute<'a>> {
        self.attributes().find(|attribute| attribute.word().class() == Some(class))
    }

    pub fn attachments(self) -> impl Iterator<Item = Attachment<'a>> {
        self.nodes().filter_map(Attachment::cast)
    }

    /// Those of a debug record.
    pub fn record_arguments(self) -> impl Iterator<Item = Element<'a>> {
        self.children().filter(|it| it.node().is_some() || it.kind() == Kind::MetadataId)
    }

    /// A debug record, or a call to one of the intrinsics that came before those.
    pub fn is_debug_statement(self) -> bool {
        let callee = || self.node(Kind::ArgList).and(self.operands().next())?.value()?.token()?.symbol();
        self.kind() == Kind::DebugRecord || callee().is_some_and(|callee| callee.is_debug_intrinsic())
    }

    pub fn has_keyword(self, keyword: Keyword) -> bool {
        self.tokens().any(|token| token.text() == keyword.text())
    }

    /// Whether this item, header or statement has a syntax error.
    #[inline]
    pub fn is_broken(self) -> bool {
        self.ends_with(Kind::Error)
    }
}

impl<'a> Function<'a> {
    pub fn header(self) -> Option<Header<'a>> {
        self.nodes().next().and_then(Header::cast)
    }

    pub fn body(self) -> Option<Node<'a>> {
        self.node(Kind::Body)
    }

    /// Labels, instructions, debug records and use-list orders.
    pub fn statements(self) -> impl Iterator<Item = Node<'a>> {
        self.body().into_iter().flat_map(Node::nodes)
    }
}

impl<'a> Header<'a> {
    pub fn params(self) -> impl Iterator<Item = Param<'a>> {
        self.node(Kind::ParamList).into_iter().flat_map(Node::nodes).filter_map(Param::cast)
    }

    pub fn is_variadic(self) -> bool {
        self.node(Kind::ParamList).is_some_and(|list| list.token(Kind::Ellipsis).is_some())
    }

    pub fn is_definition(self) -> bool {
        self.has_keyword(Keyword::Define)
    }
}

impl<'a> GlobalDef<'a> {
    /// `global`, `constant`, `alias` or `ifunc`.
    pub fn keyword(self) -> Option<Keyword> {
        self.token(Kind::Word)?.word().keyword()
    }

    /// The initialiser, aliasee or resolver.
    pub fn value(self) -> Option<Operand<'a>> {
        self.operands().next()
    }
}

impl<'a> Attribute<'a> {
    /// The word, string or group number that the attribute starts with.
    pub fn head(self) -> Option<Token<'a>> {
        self.tokens().next()
    }

    pub fn word(self) -> Word {
        self.head().map_or(Word::Unknown, Token::word)
    }

    /// The first number or string after the head.
    pub fn argument(self) -> Option<Token<'a>> {
        self.tokens().skip(1).find(|token| matches!(token.kind(), Kind::Int | Kind::String))
    }
}

impl<'a> Operation<'a> {
    #[inline]
    pub fn opcode(self) -> Option<Opcode> {
        self.token(Kind::Opcode)?.word().opcode()
    }

    pub fn flags(self) -> impl Iterator<Item = Token<'a>> {
        self.tokens().filter(|token| token.kind() == Kind::Flag)
    }

    pub fn arguments(self) -> Option<Node<'a>> {
        self.node(Kind::ArgList)
    }
}

impl<'a> Operand<'a> {
    /// The type where one is written, and the value: a name, a literal, a compound constant or metadata.
    #[inline]
    pub fn parts(self) -> (Option<Type<'a>>, Option<Element<'a>>) {
        let ty = self.children().next().and_then(Type::cast);
        let value = self.last_child().filter(|last| Type::cast(*last).is_none());
        (ty, value.filter(|value| !matches!(value.kind(), Kind::Attribute | Kind::Whitespace | Kind::Comment)))
    }

    #[inline]
    pub fn value(self) -> Option<Element<'a>> {
        let (_, value) = self.parts();
        value
    }
}

impl<'a> Attachment<'a> {
    /// The `!dbg` of `!dbg !7`.
    pub fn name(self) -> Option<Token<'a>> {
        self.token(Kind::AttachmentKind)
    }

    /// Whether it points into debug info.
    pub fn is_debug_info(self) -> bool {
        self.name().is_some_and(|name| matches!(name.text(), "!dbg" | "!DIAssignID" | "!heapallocsite"))
    }
}

impl<'a> MetadataNode<'a> {
    /// The `!DILocation` of `!DILocation(…)`.
    pub fn class(self) -> Option<Token<'a>> {
        self.token(Kind::MetadataClass)
    }

    /// Each field's name and the last part of its value.
    pub fn fields(self) -> impl Iterator<Item = (Token<'a>, Element<'a>)> {
        self.nodes().filter_map(|field| Some((field.token(Kind::FieldName)?, field.last_child()?)))
    }
}
