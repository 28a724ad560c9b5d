//! Types. The common ones need no allocation, and compound ones share their parts.

use std::fmt::{self, Write};
use std::sync::Arc;

use ll_syntax::{Element, Keyword, Kind, Name, Node, ast};

/// Stand for `addrspace("A")`, `("G")` and `("P")` until the data layout is known. Real spaces have 24 bits.
pub(crate) const ALLOCA_SPACE: u32 = u32::MAX;
pub(crate) const GLOBAL_SPACE: u32 = u32::MAX - 1;
pub(crate) const PROGRAM_SPACE: u32 = u32::MAX - 2;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Type {
    /// The type of something broken. It agrees with every type, which prevents follow-on errors.
    #[default]
    Unknown,
    /// `void`, `label`, `double` and the like.
    Keyword(Keyword),
    Int(u32),
    Byte(u32),
    Pointer {
        space: u32,
        pointee: Option<Arc<Type>>,
    },
    Array {
        length: u64,
        element: Arc<Type>,
    },
    Vector {
        length: u32,
        is_scalable: bool,
        element: Arc<Type>,
    },
    Struct {
        is_packed: bool,
        fields: Arc<[Type]>,
    },
    Named(Name),
    Function(Arc<FunctionType>),
    Target(Arc<TargetType>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionType {
    pub result: Type,
    pub params: Vec<Type>,
    pub is_variadic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetType {
    name: Box<str>,
    types: Vec<Type>,
    numbers: Vec<u64>,
}

/// The `addrspace(…)` among a node's attributes.
pub(crate) fn address_space(node: Node) -> Option<u32> {
    match node.attribute(Keyword::Addrspace)?.argument()?.unquoted() {
        "A" => Some(ALLOCA_SPACE),
        "G" => Some(GLOBAL_SPACE),
        "P" => Some(PROGRAM_SPACE),
        number => unsigned(number)?.try_into().ok(),
    }
}

/// A count, size or index.
pub(crate) fn unsigned(text: &str) -> Option<u64> {
    text.strip_prefix("u0x").map_or_else(|| text.parse().ok(), |hex| u64::from_str_radix(hex, 16).ok())
}

impl Type {
    pub const VOID: Type = Type::Keyword(Keyword::Void);
    pub const LABEL: Type = Type::Keyword(Keyword::Label);
    pub const TOKEN: Type = Type::Keyword(Keyword::Token);
    pub const BOOL: Type = Type::Int(1);

    pub fn pointer(space: u32) -> Type {
        Type::Pointer { space, pointee: None }
    }

    /// The type as written. [`crate::Imports::lower`] also sees through aliases.
    #[inline]
    pub(crate) fn of(syntax: ast::Type) -> Type {
        match syntax.0 {
            Element::Token(token) => match (token.kind(), token.text()) {
                (Kind::TypeName, _) => Type::Named(token.name()),
                (Kind::SizedType, text) => {
                    text[1..].parse().map_or(Type::Unknown, if text.starts_with('i') { Type::Int } else { Type::Byte })
                }
                (_, "ptr") => Type::pointer(0),
                _ => token.word().keyword().map_or(Type::Unknown, Type::Keyword),
            },
            Element::Node(node) => Type::of_compound(node).unwrap_or(Type::Unknown),
        }
    }

    /// The first type among a node's children.
    pub(crate) fn of_child(node: Node) -> Type {
        node.ty().map_or(Type::Unknown, Type::of)
    }

    fn of_compound(node: Node) -> Option<Type> {
        let numbers = || node.tokens().filter(|token| token.kind() == Kind::Int).filter_map(|it| unsigned(it.text()));
        let inner = || Some(Arc::new(Type::of(node.ty()?)));
        let mut types = node.types().map(Type::of);
        Some(match node.kind() {
            Kind::PointerType => Type::pointer(address_space(node)?),
            Kind::TypedPointerType => Type::Pointer { space: address_space(node).unwrap_or(0), pointee: inner() },
            Kind::ArrayType => Type::Array { length: numbers().next()?, element: inner()? },
            Kind::VectorType => Type::Vector {
                length: numbers().next()?.try_into().ok()?,
                is_scalable: node.has_keyword(Keyword::Vscale),
                element: inner()?,
            },
            Kind::StructType => Type::Struct { is_packed: node.token(Kind::LAngle).is_some(), fields: types.collect() },
            Kind::FunctionType => {
                let is_variadic = node.token(Kind::Ellipsis).is_some();
                Type::Function(Arc::new(FunctionType { result: types.next()?, params: types.collect(), is_variadic }))
            }
            _ => {
                let name = node.token(Kind::String)?.unquoted().into();
                Type::Target(Arc::new(TargetType { name, types: types.collect(), numbers: numbers().collect() }))
            }
        })
    }

    /// The types that this one is directly made of. A pointee is no part of a pointer.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Type> {
        let (first, rest): (Option<&Type>, &[Type]) = match self {
            Type::Array { element, .. } | Type::Vector { element, .. } => (Some(element), &[]),
            Type::Struct { fields, .. } => (None, fields),
            Type::Function(function) => (Some(&function.result), &function.params),
            Type::Target(target) => (None, &target.types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest)
    }

    /// The named types that are written in this one, pointees too, each once and in their order.
    pub fn named_types(&self) -> Vec<Name> {
        // Aliases share their parts, so a type may be far larger than its text.
        const MAX_VISITED: usize = 4096;
        let (mut names, mut pending) = (Vec::new(), vec![self]);
        for _ in 0..MAX_VISITED {
            match pending.pop() {
                None => break,
                Some(Type::Named(name)) if !names.contains(name) => names.push(name.clone()),
                Some(Type::Pointer { pointee: Some(pointee), .. }) => pending.push(pointee),
                Some(ty) => pending.extend(ty.parts().take(MAX_VISITED).collect::<Vec<_>>().into_iter().rev()),
            }
        }
        names
    }

    /// The same type, made of other parts.
    pub fn map_parts(&self, mut map: impl FnMut(&Type) -> Type) -> Type {
        let mut ty = self.clone();
        let mut replace = |part: &mut Type| *part = map(part);
        match &mut ty {
            Type::Array { element, .. } | Type::Vector { element, .. } => replace(Arc::make_mut(element)),
            Type::Struct { fields, .. } => Arc::make_mut(fields).iter_mut().for_each(replace),
            Type::Function(function) => {
                let FunctionType { result, params, .. } = Arc::make_mut(function);
                std::iter::once(result).chain(params).for_each(replace);
            }
            Type::Target(target) => Arc::make_mut(target).types.iter_mut().for_each(replace),
            _ => {}
        }
        ty
    }

    /// Whether LLVM might take the two for one type. Pointees do not count: only LLVM 15 and earlier look at them.
    pub fn agrees_with(&self, other: &Type) -> bool {
        let same_shell = match (self, other) {
            _ if self == other => return true,
            (Type::Unknown, _) | (_, Type::Unknown) => return true,
            (Type::Pointer { space: a, .. }, Type::Pointer { space: b, .. }) => a == b,
            (Type::Array { length: a, .. }, Type::Array { length: b, .. }) => a == b,
            (Type::Vector { .. }, Type::Vector { .. }) => self.lanes() == other.lanes(),
            (Type::Struct { is_packed: a, .. }, Type::Struct { is_packed: b, .. }) => a == b,
            (Type::Function(a), Type::Function(b)) => a.is_variadic == b.is_variadic,
            (Type::Target(a), Type::Target(b)) => a.name == b.name && a.numbers == b.numbers,
            _ => false,
        };
        same_shell
            && self.parts().count() == other.parts().count()
            && self.parts().zip(other.parts()).all(|(a, b)| a.agrees_with(b))
    }

    /// Whether the rules for this type are unknown or differ between versions, so that it is left to LLVM.
    pub(crate) fn is_vague(&self) -> bool {
        matches!(self.scalar(), Type::Unknown | Type::Byte(_) | Type::Keyword(Keyword::X86Mmx))
    }

    /// Whether every LLVM rejects the type where it is written, as it does `void*` and `<0 x i8>`.
    pub(crate) fn is_impossible(&self) -> bool {
        /// Aliases can make a short text stand for a huge type.
        const MAX_PARTS: usize = 256;
        let mut pending = vec![self];
        for _ in 0..MAX_PARTS {
            let Some(ty) = pending.pop() else { break };
            if ty.has_impossible_shell() {
                return true;
            }
            match ty {
                Type::Pointer { pointee, .. } => pending.extend(pointee.as_deref()),
                _ => pending.extend(ty.parts().take(MAX_PARTS)),
            }
        }
        false
    }

    fn has_impossible_shell(&self) -> bool {
        const MAX_BITS: u32 = 1 << 23;
        const SPACES: u32 = 1 << 24;
        let is_no_data = |ty: &Type| matches!(ty, Type::Keyword(Keyword::Void | Keyword::Label | Keyword::Metadata));
        match self {
            Type::Int(bits) => !(1..=MAX_BITS).contains(bits),
            Type::Pointer { space, pointee } => {
                (SPACES..PROGRAM_SPACE).contains(space) || pointee.as_deref().is_some_and(is_no_data)
            }
            Type::Vector { length, element, .. } => {
                let is_compound = matches!(**element, Type::Array { .. } | Type::Struct { .. } | Type::Vector { .. });
                *length == 0 || is_compound || is_no_data(element)
            }
            Type::Array { .. } | Type::Struct { .. } => self.parts().any(is_no_data),
            _ => false,
        }
    }

    /// A vector's element, or else the type itself.
    pub fn scalar(&self) -> &Type {
        if let Type::Vector { element, .. } = self { element } else { self }
    }

    /// A vector's length, and whether it is scalable.
    pub fn lanes(&self) -> Option<(u32, bool)> {
        if let Type::Vector { length, is_scalable, .. } = self { Some((*length, *is_scalable)) } else { None }
    }

    /// This scalar type, as a vector if there are lanes.
    pub(crate) fn with_lanes(self, lanes: Option<(u32, bool)>) -> Type {
        match lanes {
            Some((length, is_scalable)) => Type::Vector { length, is_scalable, element: self.into() },
            None => self,
        }
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Type::Int(_))
    }

    pub fn is_float(&self) -> bool {
        !self.is_int() && self.scalar_bits().is_some()
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self, Type::Pointer { .. })
    }

    /// The width of an integer or floating-point type.
    pub fn scalar_bits(&self) -> Option<u32> {
        match self {
            Type::Int(bits) => Some(*bits),
            Type::Keyword(Keyword::Half | Keyword::Bfloat) => Some(16),
            Type::Keyword(Keyword::Float) => Some(32),
            Type::Keyword(Keyword::Double) => Some(64),
            Type::Keyword(Keyword::X86Fp80) => Some(80),
            Type::Keyword(Keyword::Fp128 | Keyword::PpcFp128) => Some(128),
            _ => None,
        }
    }

    /// In backquotes, and short enough for a message.
    pub fn brief(&self) -> String {
        format!("`{}`", self.shortened(100))
    }

    /// The type's text, cut after about `limit` bytes.
    pub fn shortened(&self, limit: usize) -> String {
        struct Bounded(String, usize);
        impl Write for Bounded {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                if self.0.len() > self.1 { Err(fmt::Error) } else { self.0.write_str(text) }
            }
        }
        let mut text = Bounded(String::new(), limit);
        if write!(text, "{self}").is_ok() { text.0 } else { text.0 + "…" }
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, types: &[Type]) -> fmt::Result {
    types.iter().enumerate().try_for_each(|(index, ty)| write!(f, "{}{ty}", if index == 0 { "" } else { ", " }))
}

impl FunctionType {
    /// `(i32, ...)`
    pub fn param_list(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            f.write_str("(")?;
            write_list(f, &self.params)?;
            f.write_str(match (self.is_variadic, self.params.is_empty()) {
                (false, _) => ")",
                (true, true) => "...)",
                (true, false) => ", ...)",
            })
        })
    }
}

/// As LLVM prints it, but a typed pointer stays as written.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Unknown => f.write_str("?"),
            Type::Keyword(keyword) => keyword.fmt(f),
            Type::Int(bits) => write!(f, "i{bits}"),
            Type::Byte(bits) => write!(f, "b{bits}"),
            Type::Pointer { space, pointee } => {
                match pointee {
                    Some(pointee) => pointee.fmt(f)?,
                    None => f.write_str("ptr")?,
                }
                if (1..PROGRAM_SPACE).contains(space) {
                    write!(f, " addrspace({space})")?;
                }
                f.write_str(if pointee.is_some() { "*" } else { "" })
            }
            Type::Array { length, element } => write!(f, "[{length} x {element}]"),
            Type::Vector { length, is_scalable, element } => {
                write!(f, "<{}{length} x {element}>", if *is_scalable { "vscale x " } else { "" })
            }
            Type::Struct { is_packed, fields } => {
                let (open, close) = if *is_packed { ("<{", "}>") } else { ("{", "}") };
                let padding = if fields.is_empty() { "" } else { " " };
                write!(f, "{open}{padding}")?;
                write_list(f, fields)?;
                write!(f, "{padding}{close}")
            }
            Type::Named(name) => write!(f, "%{name}"),
            Type::Function(function) => write!(f, "{} {}", function.result, function.param_list()),
            Type::Target(target) => {
                write!(f, "target(\"{}\"", target.name)?;
                target.types.iter().try_for_each(|ty| write!(f, ", {ty}"))?;
                target.numbers.iter().try_for_each(|number| write!(f, ", {number}"))?;
                f.write_str(")")
            }
        }
    }
}
