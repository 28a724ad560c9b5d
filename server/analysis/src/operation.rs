//! Instructions and constant expressions, with the type of each operand and of the result.
//!
//! IR spells out the type of every operand, so a result's type never depends on another value's.

use std::sync::Arc;

use ll_syntax::{Element, Keyword, Kind, Node, Opcode, Shape, TextRange, ast};

use crate::imports::Imports;
use crate::ty::{FunctionType, PROGRAM_SPACE, Type, address_space, unsigned};

pub struct Operand<'a> {
    pub ty: Type,
    /// Where the type is written, which for the second operand of `add` is before the first.
    pub type_range: Option<TextRange>,
    pub value: Option<Element<'a>>,
    pub range: TextRange,
}

impl<'a> Operand<'a> {
    #[inline]
    pub fn new(syntax: ast::Operand<'a>, imports: &Imports) -> Self {
        let (ty, value) = syntax.parts();
        let type_range = ty.map(ast::Type::range);
        Operand { ty: ty.map_or(Type::Unknown, |ty| imports.lower(ty)), type_range, value, range: syntax.range() }
    }

    /// The operand that is last in a path from the root, with the type that its place gives it.
    pub fn at(path: &[Node<'a>], imports: &Imports) -> Option<Self> {
        let position = path.iter().rposition(|node| node.kind() == Kind::Operand)?;
        let own = Operand::new(ast::Operand(path[position]), imports);
        let owner = *path[..position].iter().rfind(|node| node.kind() != Kind::Incoming)?;
        match ast::Operation::cast(owner) {
            _ if own.type_range.is_some() => Some(own),
            Some(syntax) => Operation::new(syntax, imports)?.operands.into_iter().find(|it| it.range == own.range),
            None => Some(Operand { ty: imports.lower_child(owner), ..own }),
        }
    }

    /// The value of an index that is a literal, or a vector of equal ones.
    pub(crate) fn index(&self) -> Option<u64> {
        fn literal(value: Element) -> Option<u64> {
            match value {
                Element::Token(token) if token.text() == Keyword::Zeroinitializer.text() => Some(0),
                Element::Token(token) => unsigned(token.text()),
                Element::Node(node) if node.kind() == Kind::ConstantExpr => None,
                Element::Node(node) => literal(node.operands().next()?.value()?),
            }
        }
        literal(self.value?)
    }
}

pub struct Operation<'a> {
    pub syntax: ast::Operation<'a>,
    pub opcode: Opcode,
    pub opcode_range: TextRange,
    /// The type that is written apart from the operands: what is loaded, allocated, indexed, cast to or called.
    pub stated: Type,
    pub stated_range: Option<TextRange>,
    /// In source order, with a call's callee first. A phi's values and blocks alternate.
    pub operands: Vec<Operand<'a>>,
    /// The indices of a call's or pad's arguments among the operands.
    arguments: std::ops::Range<usize>,
    pub result: Type,
}

impl<'a> Operation<'a> {
    pub fn new(syntax: ast::Operation<'a>, imports: &Imports) -> Option<Self> {
        let mut children = syntax.children();
        let opcode = children.find(|child| child.kind() == Kind::Opcode)?.token()?;
        let mut operation = Operation {
            syntax,
            opcode: opcode.word().opcode()?,
            opcode_range: opcode.range(),
            stated: Type::Unknown,
            stated_range: None,
            operands: Vec::new(),
            arguments: 0..0,
            result: Type::Unknown,
        };
        for child in children {
            let first = operation.operands.len();
            match child {
                Element::Node(node) if node.kind() == Kind::Operand => {
                    operation.operands.push(Operand::new(ast::Operand(node), imports));
                }
                Element::Node(node) if matches!(node.kind(), Kind::ArgList | Kind::Bundle | Kind::Incoming) => {
                    operation.operands.extend(node.operands().map(|operand| Operand::new(operand, imports)));
                    if node.kind() == Kind::ArgList {
                        operation.arguments = first..operation.operands.len();
                    }
                }
                _ if let Some(ty) = ast::Type::cast(child) => {
                    (operation.stated, operation.stated_range) = (imports.lower(ty), Some(ty.range()));
                }
                _ => {}
            }
        }
        operation.imply_types(imports);
        operation.result = operation.infer(imports).unwrap_or(Type::Unknown);
        Some(operation)
    }

    /// Gives their types to the operands that are written without one.
    fn imply_types(&mut self, imports: &Imports) {
        match (self.opcode.shape(), &mut self.operands[..]) {
            (Shape::Binary | Shape::Compare, [first, second]) if second.type_range.is_none() => {
                (second.ty, second.type_range) = (first.ty.clone(), first.type_range);
            }
            (Shape::Phi, operands) => {
                for [value, block] in operands.as_chunks_mut().0 {
                    (value.ty, value.type_range) = (self.stated.clone(), self.stated_range);
                    block.ty = Type::LABEL;
                }
            }
            (Shape::Call, [callee, ..]) => {
                callee.ty = imports.resolve(&Type::pointer(address_space(*self.syntax).unwrap_or(PROGRAM_SPACE)));
            }
            (Shape::CatchSwitch | Shape::Pad | Shape::PadReturn, [pad, ..]) => pad.ty = Type::TOKEN,
            // The obsolete forms without a stated type.
            (Shape::Load | Shape::GetElementPtr, [base, ..]) if self.stated_range.is_none() => {
                if let Type::Pointer { pointee: Some(pointee), .. } = &base.ty {
                    self.stated = imports.resolve(pointee);
                }
            }
            _ => {}
        }
    }

    pub fn arguments(&self) -> &[Operand<'a>] {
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

    fn infer(&self, imports: &Imports) -> Option<Type> {
        use Opcode::*;
        let operand = |index: usize| self.operands.get(index).map(|operand| &operand.ty);
        Some(match (self.opcode, self.opcode.shape()) {
            (_, Shape::Binary) | (FNeg | Freeze | InsertElement | InsertValue, _) => operand(0)?.clone(),
            (_, Shape::Cast | Shape::Load | Shape::Phi | Shape::VaArg | Shape::LandingPad) => self.stated.clone(),
            (_, Shape::Compare) => Type::BOOL.with_lanes(operand(0)?.lanes()),
            (_, Shape::CatchSwitch | Shape::Pad) => Type::TOKEN,
            (_, Shape::Call) => match &self.stated {
                Type::Function(function) => function.result.clone(),
                result => result.clone(),
            },
            (Select | AtomicRmw, _) => operand(1)?.clone(),
            (CmpXchg, _) => Type::Struct { is_packed: false, fields: [operand(1)?.clone(), Type::BOOL].into() },
            (ExtractElement, _) => operand(0).filter(|ty| ty.lanes().is_some())?.scalar().clone(),
            (ShuffleVector, _) => operand(0)?.scalar().clone().with_lanes(Some(operand(2)?.lanes()?)),
            (ExtractValue, _) => {
                let mut indices = self.syntax.indices().map(|index| unsigned(index.text())).peekable();
                indices.peek()?;
                indices.try_fold(operand(0)?.clone(), |ty, index| imports.element(&ty, index))?
            }
            (Alloca, _) => imports.resolve(&Type::pointer(address_space(*self.syntax).unwrap_or(0))),
            (GetElementPtr, _) => {
                let Type::Pointer { space, pointee } = operand(0)?.scalar() else { return None };
                let mut steps = self.operands.iter().skip(2);
                let reached = pointee
                    .as_ref()
                    .and_then(|_| steps.try_fold(self.stated.clone(), |ty, step| imports.element(&ty, step.index())));
                let lanes = self.operands.iter().find_map(|operand| operand.ty.lanes());
                Type::Pointer { space: *space, pointee: reached.map(Arc::new) }.with_lanes(lanes)
            }
            _ => Type::VOID,
        })
    }
}

/// The operands of a compound constant.
pub(crate) fn operands_of<'a>(node: Node<'a>, imports: &Imports) -> Vec<Operand<'a>> {
    node.operands().map(|operand| Operand::new(operand, imports)).collect()
}
