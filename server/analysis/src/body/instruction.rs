//! An instruction or a constant expression.

use std::ops::Range;
use std::sync::Arc;

use ll_syntax::{Class, Keyword, Name, Opcode, Shape, Symbol, Word};
use smol_str::SmolStr;

use super::{Operand, Span, Value};
use crate::metadata::Metadata;
use crate::ty::{FunctionType, Type};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    /// As written. A result without one has a number, which the [`crate::Function`] knows.
    pub name: Option<(Name, Span)>,
    pub flags: Vec<Flag>,
    /// The type that is written apart from the operands: what is loaded, allocated, indexed, cast to or called.
    pub stated: Type,
    pub result: Type,
    /// In source order, with a call's callee first. A phi's values and blocks alternate.
    pub operands: Vec<Operand>,
    /// The field numbers of `extractvalue` and `insertvalue`.
    pub indices: Vec<(Option<u64>, Span)>,
    /// A call's own and its result's, and options such as `align 4`.
    pub attributes: Vec<Attribute>,
    pub attachments: Vec<Attachment>,
    /// The words between the operands but `to`, such as `unwind`, `caller`, `cleanup` and `catch`.
    pub keywords: Vec<Keyword>,
    /// Each bundle's tag, and the indices of its operands.
    pub bundles: Vec<(SmolStr, Range<usize>)>,
    /// The indices of a call's or a pad's arguments among the operands.
    pub(super) arguments: Range<usize>,
    /// It has a syntax error, so any part may be missing.
    pub is_broken: bool,

    pub span: Span,
    pub opcode_span: Span,
    pub stated_span: Option<Span>,
    /// With the brackets.
    pub arguments_span: Option<Span>,
    /// Each `[ value, block ]` of a phi.
    pub entry_spans: Vec<Span>,
}

/// A flag, a predicate, an ordering, a `tail` or the operation of an `atomicrmw`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flag {
    pub word: Word,
    pub text: SmolStr,
    pub span: Span,
}

/// An attribute, or anything of that shape: a calling convention, `align 4`, `#0`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// What it starts with.
    pub word: Word,
    /// All of it, with one blank for each gap.
    pub text: SmolStr,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// The `dbg` of `!dbg !7`.
    pub kind: SmolStr,
    pub node: Metadata,
    pub node_span: Span,
}

impl Attribute {
    /// Whether it changes how a value is passed, so that a call and its callee must both have it.
    pub fn is_about_passing(&self) -> bool {
        matches!(self.word, Word::Attribute(attribute) if attribute.is_about_passing())
    }
}

impl Instruction {
    pub fn callee(&self) -> Option<&Value> {
        if self.opcode.shape() == Shape::Call { Some(&self.operands.first()?.value) } else { None }
    }

    pub fn arguments(&self) -> &[Operand] {
        &self.operands[self.arguments.clone()]
    }

    pub(crate) fn is_argument(&self, operand: usize) -> bool {
        self.arguments.contains(&operand)
    }

    /// The type of function that a call expects: written in full, or else made from its arguments.
    pub fn callee_type(&self) -> Arc<FunctionType> {
        if let Type::Function(function) = &self.stated {
            return function.clone();
        }
        let params = self.arguments().iter().map(|argument| argument.ty.clone()).collect();
        Arc::new(FunctionType { result: self.stated.clone(), params, is_variadic: false })
    }

    /// That of a call, if it is written.
    pub fn calling_convention(&self) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.word.class() == Some(Class::CallingConvention))
    }

    /// The `declare` that a call implies for its callee.
    pub fn declaration(&self, callee: &Symbol) -> String {
        let ty = self.callee_type();
        let with_passing = |attributes: &[Attribute], before: &str, after: &str| -> String {
            attributes.iter().filter(|it| it.is_about_passing()).flat_map(|it| [before, &it.text, after]).collect()
        };
        let params = ty.params.iter().zip(self.arguments());
        let mut params: Vec<_> =
            params.map(|(ty, it)| format!("{ty}{}", with_passing(&it.attributes, " ", ""))).collect();
        params.extend(ty.is_variadic.then(|| "...".to_owned()));
        let convention = self.calling_convention().map_or(String::new(), |it| format!("{} ", it.text));
        let space = match self.operands.first().map(|callee| &callee.ty) {
            Some(Type::Pointer { space: space @ 1.., .. }) => format!(" addrspace({space})"),
            _ => String::new(),
        };
        let result = with_passing(&self.attributes, "", " ");
        format!("declare {convention}{result}{} {callee}({}){space}", ty.result, params.join(", "))
    }

    /// The `4` of `align 4`, and where that attribute is.
    pub fn alignment(&self) -> Option<(u64, Span)> {
        let attribute = self.attributes.iter().find(|it| it.word == Word::Attribute(ll_syntax::Attribute::Align))?;
        Some((attribute.text.strip_prefix("align ")?.parse().ok()?, attribute.span))
    }

    pub fn has_flag(&self, flag: Keyword) -> bool {
        self.flags.iter().any(|it| it.word == Word::Keyword(flag))
    }

    pub fn attachment(&self, kind: &str) -> Option<&Metadata> {
        self.attachments.iter().find(|attachment| attachment.kind == kind).map(|attachment| &attachment.node)
    }

    /// Whether the last operand is the block to go to on an exception.
    pub fn has_unwind_block(&self) -> bool {
        self.keywords.contains(&Keyword::Unwind) && !self.keywords.contains(&Keyword::Caller)
    }
}
