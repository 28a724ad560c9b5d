//! What a use of a global or type needs to know of its definition.

use ll_syntax::{Attribute, Class, Item, ItemKind, Keyword, Kind, Node, TextSize, Word, ast};
use smol_str::SmolStr;

use crate::promises::Promises;
use crate::ty::{FunctionType, PROGRAM_SPACE, Type, address_space};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Signature {
    Global(GlobalSignature),
    /// The body of a named type, unless it is opaque.
    Type(Option<Type>),
    /// An attribute group.
    Group(Promises),
    /// The triple or the data layout.
    Target(Box<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Function,
    Variable,
    Constant,
    Alias,
    IFunc,
}

impl GlobalKind {
    /// LLVM prints, and numbers, a module's globals by kind.
    pub fn printing_order(self) -> u8 {
        match self {
            GlobalKind::Variable | GlobalKind::Constant => 0,
            GlobalKind::Alias => 1,
            GlobalKind::IFunc => 2,
            GlobalKind::Function => 3,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GlobalSignature {
    pub kind: GlobalKind,
    pub linkage: Keyword,
    pub is_declaration: bool,
    /// The type of what the global points to.
    pub value_type: Type,
    /// The type of the global's name as an operand.
    pub pointer_type: Type,
    pub calling_convention: SmolStr,
    /// A function's attributes that its calls must agree with: each with 0 for the result, or its parameter from 1 on.
    pub attributes: Box<[(u32, Attribute)]>,
    /// A variable's `align`, and the bytes of its `c"…"`. Neither is read from a long definition.
    pub(crate) alignment: Option<u64>,
    pub(crate) bytes: Option<Box<[u8]>>,
    /// How much of the item comes before a function's body or a variable's initialiser.
    pub header_length: TextSize,
}

impl GlobalSignature {
    /// Whether it is a definition that no other can replace with something else.
    pub(crate) fn is_final(&self) -> bool {
        !self.is_declaration
            && !matches!(self.linkage, Keyword::Weak | Keyword::Linkonce | Keyword::Common | Keyword::Appending)
    }
}

impl Signature {
    pub(crate) fn of(text: &str, item: &Item) -> Option<Signature> {
        use ItemKind::*;
        if !matches!(item.kind, Define | Declare | Global | Type | Target | AttributeGroup) {
            return None;
        }
        let parse = ll_syntax::parse_header(text, item);
        let node = parse.root().nodes().next()?;
        let known = |ty| if parse.errors.is_empty() { ty } else { crate::Type::Unknown };
        Some(match item.kind {
            Type if node.has_keyword(Keyword::Opaque) => Signature::Type(None),
            Type => Signature::Type(Some(known(crate::Type::of_child(node)))),
            AttributeGroup => {
                Signature::Group(node.attributes().map(Promises::of).fold(Promises::default(), Promises::and))
            }
            Target => Signature::Target(node.token(Kind::String)?.unquoted().into()),
            _ => {
                let global = ast::GlobalDef::cast(node)
                    .map_or_else(|| function(ast::Function(node).header()?), |it| variable(it, &text[item.range]))?;
                Signature::Global(GlobalSignature { value_type: known(global.value_type), ..global })
            }
        })
    }

    pub fn global(&self) -> Option<&GlobalSignature> {
        if let Signature::Global(global) = self { Some(global) } else { None }
    }
}

fn linkage(node: Node) -> Option<Keyword> {
    node.attribute_of_class(Class::Linkage)?.word().keyword()
}

/// The calling convention of a function or a call, as written but for the two spellings of the default.
pub(crate) fn calling_convention(written: Option<&str>) -> SmolStr {
    match written.map(|written| written.replace(' ', "")) {
        Some(written) if written != "cc0" => written.into(),
        _ => SmolStr::new_static("ccc"),
    }
}

fn function(header: ast::Header) -> Option<GlobalSignature> {
    let params = header.params().map(|param| Type::of_child(*param)).collect();
    let owners = std::iter::once(*header).chain(header.params().map(|param| *param));
    let is_shared = |it: &Attribute| it.is_about_passing() || *it == Attribute::Nonnull;
    let known = |it: ast::Attribute| if let Word::Attribute(attribute) = it.word() { Some(attribute) } else { None };
    let attributes = (0..).zip(owners).flat_map(|(position, owner)| {
        owner.attributes().filter_map(known).filter(is_shared).map(move |it| (position, it))
    });
    let convention = header.attribute_of_class(Class::CallingConvention).map(|it| it.to_string());
    let ty = FunctionType { result: Type::of_child(*header), params, is_variadic: header.is_variadic() };
    Some(GlobalSignature {
        kind: GlobalKind::Function,
        linkage: linkage(*header).unwrap_or(Keyword::External),
        is_declaration: !header.is_definition(),
        value_type: Type::Function(ty.into()),
        pointer_type: Type::pointer(address_space(*header).unwrap_or(PROGRAM_SPACE)),
        calling_convention: calling_convention(convention.as_deref()),
        attributes: attributes.collect(),
        alignment: None,
        bytes: None,
        header_length: header.range().len(),
    })
}

fn variable(global: ast::GlobalDef, text: &str) -> Option<GlobalSignature> {
    let kind = match global.keyword()? {
        Keyword::Global => GlobalKind::Variable,
        Keyword::Constant => GlobalKind::Constant,
        Keyword::Alias => GlobalKind::Alias,
        _ => GlobalKind::IFunc,
    };
    let is_variable = matches!(kind, GlobalKind::Variable | GlobalKind::Constant);
    let pointer_type = match global.value().map(|aliasee| Type::of_child(*aliasee)) {
        _ if is_variable => Type::pointer(address_space(*global).unwrap_or(0)),
        Some(Type::Pointer { space, .. }) => Type::pointer(space),
        _ => Type::Unknown,
    };
    let linkage = linkage(*global);
    let (alignment, bytes) = alignment_and_bytes(text.get(global.range().len().into()..).unwrap_or_default());
    Some(GlobalSignature {
        kind,
        linkage: linkage.unwrap_or(Keyword::External),
        is_declaration: is_variable && matches!(linkage, Some(Keyword::External | Keyword::ExternWeak)),
        value_type: Type::of_child(*global),
        pointer_type,
        calling_convention: SmolStr::default(),
        attributes: Box::default(),
        alignment,
        bytes: bytes.filter(|_| kind == GlobalKind::Constant),
        header_length: global.range().len(),
    })
}

/// `rest` follows a variable's type. Opening a file would take far longer if each of these were parsed.
fn alignment_and_bytes(rest: &str) -> (Option<u64>, Option<Box<[u8]>>) {
    const LONG_DEFINITION: usize = 2 << 10;
    if rest.len() > LONG_DEFINITION {
        return (None, None);
    }
    let words: Vec<_> = ll_syntax::tokens(rest).map(|token| token.text(rest)).collect();
    let alignment =
        words.array_windows().find(|[word, _]| *word == "align").and_then(|[_, number]| number.parse().ok());
    let bytes = match words[..] {
        ["c", string, ..] => {
            string.strip_prefix('"').and_then(|it| it.strip_suffix('"')).map(|it| ll_syntax::unescape(it).into())
        }
        _ => None,
    };
    (alignment, bytes)
}
