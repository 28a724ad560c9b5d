//! The types that an instruction does not spell out: its result's, and those of some operands.
//!
//! IR spells out the type of every operand somewhere, so a result's type never depends on another value's.

use std::sync::Arc;

use ll_syntax::{Opcode, Shape};

use super::Instruction;
use crate::imports::Imports;
use crate::ty::{PROGRAM_SPACE, Type};

impl Instruction {
    /// `space` is the `addrspace` of a call or an `alloca`, where one is written.
    pub(super) fn add_types(&mut self, space: Option<u32>, imports: &Imports) {
        self.imply_types(space, imports);
        self.result = self.infer(space, imports).unwrap_or(Type::Unknown);
    }

    /// Gives their types to the operands that are written without one.
    fn imply_types(&mut self, space: Option<u32>, imports: &Imports) {
        match (self.opcode.shape(), &mut self.operands[..]) {
            (Shape::Binary | Shape::Compare, [first, second]) if second.type_span.is_none() => {
                (second.ty, second.type_span) = (first.ty.clone(), first.type_span);
            }
            (Shape::Phi, operands) => {
                for [value, block] in operands.as_chunks_mut().0 {
                    (value.ty, value.type_span) = (self.stated.clone(), self.stated_span);
                    block.ty = Type::LABEL;
                }
            }
            (Shape::Call, [callee, ..]) => {
                callee.ty = imports.resolve(&Type::pointer(space.unwrap_or(PROGRAM_SPACE)));
            }
            (Shape::CatchSwitch | Shape::Pad | Shape::PadReturn, [pad, ..]) => pad.ty = Type::TOKEN,
            // The obsolete forms without a stated type.
            (Shape::Load | Shape::GetElementPtr, [base, ..]) if self.stated_span.is_none() => {
                if let Type::Pointer { pointee: Some(pointee), .. } = &base.ty {
                    self.stated = imports.resolve(pointee);
                }
            }
            _ => {}
        }
    }

    fn infer(&self, space: Option<u32>, imports: &Imports) -> Option<Type> {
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
                self.indices.first()?;
                self.indices.iter().try_fold(operand(0)?.clone(), |ty, (index, _)| imports.element(&ty, *index))?
            }
            (Alloca, _) => imports.resolve(&Type::pointer(space.unwrap_or(0))),
            (GetElementPtr, _) => {
                let Type::Pointer { space, pointee } = operand(0)?.scalar() else { return None };
                let mut steps = self.operands.iter().skip(2);
                let reached = pointee.as_ref().and_then(|_| {
                    steps.try_fold(self.stated.clone(), |ty, step| imports.element(&ty, step.value.index()))
                });
                let lanes = self.operands.iter().find_map(|operand| operand.ty.lanes());
                Type::Pointer { space: *space, pointee: reached.map(Arc::new) }.with_lanes(lanes)
            }
            _ => Type::VOID,
        })
    }
}
