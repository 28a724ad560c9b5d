//! The index that takes a `getelementptr`, `extractvalue` or `insertvalue` astray.

use ll_syntax::{Opcode, TextRange};

use super::Checker;
use crate::body::{Instruction, SourceMap, Value};
use crate::diagnostic::{Code, Diagnostic, Fix, count};
use crate::imports::Imports;
use crate::ty::Type;

pub(super) fn check(checker: &mut Checker, instruction: &Instruction, source: &SourceMap) {
    let result = match instruction.opcode {
        Opcode::GetElementPtr => address(checker.imports, instruction, source),
        Opcode::ExtractValue | Opcode::InsertValue => aggregate(checker.imports, instruction, source),
        _ => None,
    };
    checker.diagnostics.extend(result);
}

fn address(imports: &Imports, instruction: &Instruction, source: &SourceMap) -> Option<Diagnostic> {
    let mut ty = instruction.stated.clone();
    // The first index steps over the pointer, and leaves the type as it is.
    for step in instruction.operands.iter().skip(2) {
        if let Type::Struct { .. } = imports.body(&ty) {
            if let Value::Local(_) = step.value {
                let message = format!("the index of a field of {} must be a constant", ty.brief());
                return Some(Diagnostic::new(Code::InvalidIndex, source[step.span], message));
            }
            if let Some(span) = step.type_span
                && step.ty.scalar().is_int()
                && *step.ty.scalar() != Type::Int(32)
            {
                let range = source[span];
                let message = format!("the index of a field of {} must be an `i32`", ty.brief());
                // A number that its type or `i32` cuts down, or reads as negative, has two readings.
                let value_bits = step.ty.scalar().scalar_bits()?.clamp(1, 32) - 1;
                let fits = step.value.index().is_some_and(|index| index < 1 << value_bits);
                let fix = Fix::change_to(range, Type::Int(32).with_lanes(step.ty.lanes())).keeping_meaning(fits);
                return Some(Diagnostic::new(Code::InvalidIndex, range, message).fix(fix));
            }
            // LLVM cuts a literal down to its type first.
            step.value.index().filter(|&index| u32::try_from(index).is_ok())?;
        }
        ty = match imports.element(&ty, step.value.index()) {
            Some(element) => element,
            None => {
                let note = "the first index steps over the pointer, and each later one goes a level deeper";
                return astray(imports, &ty, step.value.index(), source[step.span])
                    .map(|diagnostic| diagnostic.note(note));
            }
        };
    }
    None
}

fn aggregate(imports: &Imports, instruction: &Instruction, source: &SourceMap) -> Option<Diagnostic> {
    let mut ty = instruction.operands.first()?.ty.clone();
    for &(index, span) in &instruction.indices {
        let index = index?;
        let is_inside = match ty {
            Type::Array { length, .. } => index < length,
            _ => ty.lanes().is_none(),
        };
        ty = match imports.element(&ty, Some(index)) {
            Some(element) if is_inside => element,
            _ => return astray(imports, &ty, Some(index), source[span]),
        };
    }
    let inserted = instruction.operands.get(1).filter(|inserted| !inserted.ty.agrees_with(&ty))?;
    let message = format!("this element has the type {}, not {}", ty.brief(), inserted.ty.brief());
    let range = source[inserted.type_span?];
    Some(Diagnostic::new(Code::TypeMismatch, range, message).fix(Fix::change_to(range, ty)))
}

fn astray(imports: &Imports, ty: &Type, index: Option<u64>, range: TextRange) -> Option<Diagnostic> {
    let name = ty.brief();
    let message = match imports.body(ty) {
        Type::Named(_) => return None,
        body if body.is_vague() => return None,
        Type::Struct { fields, .. } => {
            format!("{name} has {}, so there is none at index {}", count(fields.len(), "field"), index?)
        }
        Type::Array { length, .. } => {
            format!("{name} has {}, so there is none at index {}", count(*length, "element"), index?)
        }
        Type::Vector { .. } => format!("{name} is a vector: use `extractelement` or `insertelement`"),
        Type::Pointer { .. } => format!("this index reaches into {name}, but a pointer must be loaded first"),
        _ => format!("this index reaches into {name}, which has no parts"),
    };
    Some(Diagnostic::new(Code::InvalidIndex, range, message))
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn the_first_bad_index_is_marked() {
        check(
            "
%S = type { i8, [2 x ptr] }
define void @f(ptr %p, i32 %i, %S %s) {
  %a = getelementptr %S, ptr %p, i32 %i, i32 1, i32 %i
  %b = getelementptr %S, ptr %p, i32 0, i32 2, i32 0
;                                       ^^^^^ invalid-index: 2 fields
  %c = getelementptr %S, ptr %p, i32 0, i32 %i
;                                       ^^^^^^ invalid-index: constant
  %d = getelementptr %S, ptr %p, i64 0, i64 1
;                                       ^^^ invalid-index: `i32`
  %e = getelementptr %S, ptr %p, i32 0, i32 1, i32 0, i32 0
;                                                     ^^^^^ invalid-index: loaded first
  %g = extractvalue %S %s, 1, 2
;                             ^ invalid-index: 2 elements
  %h = insertvalue %S %s, i32 1, 0
;                         ^^^ type-mismatch
  ret void
}",
        );
    }
}
