//! Operands, and the values that they hold.

use std::fmt;

use ll_syntax::{Keyword, Name, Opcode, Shape};
use smol_str::SmolStr;

use super::{Attribute, Instruction, Span};
use crate::constant::{Constant, signed};
use crate::imports::Imports;
use crate::metadata::Metadata;
use crate::ty::{Type, unsigned};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    pub ty: Type,
    pub value: Value,
    /// Those of a call's argument.
    pub attributes: Vec<Attribute>,
    pub span: Span,
    /// Where the type is written, which for the second operand of `add` is before the first.
    pub type_span: Option<Span>,
    pub value_span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// After a syntax error.
    Missing,
    Local(Name),
    Global(Name),
    /// As written, since its value depends on the type and on the version. [`crate::Constant`] evaluates it.
    Int(SmolStr),
    Float(SmolStr),
    /// `true`, `null`, `poison`, `zeroinitializer` and the like.
    Keyword(Keyword),
    /// The text between the quotes of `c"…"`, with its escapes.
    String(SmolStr),
    Aggregate(AggregateKind, Box<[Operand]>),
    Expression(Box<Instruction>),
    /// The function and the block.
    BlockAddress(Box<[Name; 2]>),
    Special(Box<Special>),
    InlineAsm(Box<InlineAsm>),
    Metadata(Box<WrappedMetadata>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AggregateKind {
    Array,
    Vector,
    Struct,
    PackedStruct,
}

/// `splat (…)`, `ptrauth (…)`, `no_cfi @f`, `dso_local_equivalent @f`, or a form from a newer LLVM.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Special {
    pub head: super::Flag,
    pub function: Option<Name>,
    pub operands: Vec<Operand>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineAsm {
    pub flags: Vec<super::Flag>,
    /// Both with their escapes.
    pub template: SmolStr,
    pub constraints: SmolStr,
}

/// An argument of the type `metadata`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrappedMetadata {
    pub metadata: Metadata,
    /// The values in it, such as the `i32 %x` of `metadata i32 %x`.
    pub operands: Vec<Operand>,
}

impl AggregateKind {
    pub fn brackets(self) -> [&'static str; 2] {
        match self {
            AggregateKind::Array => ["[", "]"],
            AggregateKind::Vector => ["<", ">"],
            AggregateKind::Struct => ["{ ", " }"],
            AggregateKind::PackedStruct => ["<{ ", " }>"],
        }
    }
}

impl Value {
    /// The operands directly inside a compound value.
    pub fn operands(&self) -> &[Operand] {
        match self {
            Value::Aggregate(_, elements) => elements,
            Value::Expression(expression) => &expression.operands,
            Value::Special(special) => &special.operands,
            Value::Metadata(wrapped) => &wrapped.operands,
            _ => &[],
        }
    }

    /// The value of an index that is a literal, or a vector of equal ones.
    pub fn index(&self) -> Option<u64> {
        match self {
            Value::Keyword(Keyword::Zeroinitializer) => Some(0),
            Value::Int(text) => unsigned(text),
            Value::Expression(_) => None,
            _ => self.operands().first()?.value.index(),
        }
    }
}

impl Operand {
    /// The signed value of an integer constant, if 64 bits hold it.
    pub(crate) fn integer(&self, imports: &Imports) -> Option<i64> {
        let Type::Int(width @ 1..) = self.ty else { return None };
        match &self.value {
            Value::Local(_) => None,
            // Most are small, and need no big numbers.
            Value::Int(text) if let Ok(value) = text.parse::<i64>() => {
                let unused = 64u32.saturating_sub(width);
                Some(value << unused >> unused)
            }
            value => match Constant::of(&self.ty, value, imports)? {
                Constant::Bits(bits) => i64::try_from(signed(&bits, width)).ok(),
                _ => None,
            },
        }
    }
}

/// The type and the value, on one line.
impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.value)
    }
}

/// A constant or a name as IR, on one line. Assembly and metadata are only named.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |operands: &[Operand]| operands.iter().map(Operand::to_string).collect::<Vec<_>>();
        match self {
            Value::Missing => Ok(()),
            Value::Local(name) => write!(f, "%{name}"),
            Value::Global(name) => write!(f, "@{name}"),
            Value::Int(text) | Value::Float(text) => f.write_str(text),
            Value::Keyword(keyword) => f.write_str(keyword.text()),
            Value::String(text) => write!(f, "c\"{text}\""),
            Value::Aggregate(kind, elements) => {
                let [open, close] = kind.brackets();
                write!(f, "{open}{}{close}", listed(elements).join(", "))
            }
            Value::Expression(expression) => {
                write!(f, "{}", expression.opcode)?;
                let words = expression.flags.iter().map(|flag| &flag.text).filter(|&text| text != "inrange");
                for word in words.chain(expression.attributes.iter().map(|attribute| &attribute.text)) {
                    write!(f, " {word}")?;
                }
                write!(f, " ({})", expression.operand_list(listed(&expression.operands)))
            }
            Value::BlockAddress(names) => write!(f, "blockaddress(@{}, %{})", names[0], names[1]),
            Value::Special(special) => match &special.function {
                Some(function) => write!(f, "{} @{function}", special.head.text),
                None => write!(f, "{} ({})", special.head.text, listed(&special.operands).join(", ")),
            },
            Value::InlineAsm(_) => f.write_str("asm …"),
            Value::Metadata(_) => f.write_str("!…"),
        }
    }
}

impl Instruction {
    /// What follows the opcode and flags of a constant expression, or of the same instruction, given its operands.
    pub fn operand_list(&self, mut parts: Vec<String>) -> String {
        if self.opcode == Opcode::GetElementPtr {
            parts.insert(0, self.stated.to_string());
        }
        parts.extend(self.indices.iter().filter_map(|(index, _)| Some(index.as_ref()?.to_string())));
        match self.opcode.shape() {
            Shape::Cast => format!("{} to {}", parts.join(", "), self.stated),
            _ => parts.join(", "),
        }
    }
}
