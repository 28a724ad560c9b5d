//! The index that takes a `getelementptr`, `extractvalue` or `insertvalue` astray.

use ll_syntax::{Element, Kind, Opcode, TextRange};

use super::Checker;
use crate::diagnostic::{Code, Diagnostic, Fix, count};
use crate::imports::Imports;
use crate::operation::Operation;
use crate::ty::{Type, unsigned};

pub(super) fn check(checker: &mut Checker, operation: &Operation) {
    let result = match operation.opcode {
        Opcode::GetElementPtr => address(checker.imports, operation),
        Opcode::ExtractValue | Opcode::InsertValue => aggregate(checker.imports, operation),
        _ => None,
    };
    checker.diagnostics.extend(result);
}

fn address(imports: &Imports, operation: &Operation) -> Option<Diagnostic> {
    let mut ty = operation.stated.clone();
    // The first index steps over the pointer, and leaves the type as it is.
    for step in operation.operands.iter().skip(2) {
        if let Type::Struct { .. } = imports.body(&ty) {
            if matches!(step.value, Some(Element::Token(token)) if token.kind() == Kind::Local) {
                let message = format!("the index of a field of {} must be a constant", ty.brief());
                return Some(Diagnostic::new(Code::InvalidIndex, step.range, message));
            }
            if let Some(range) =
                step.type_range.filter(|_| step.ty.scalar().is_int() && *step.ty.scalar() != Type::Int(32))
            {
                let message = format!("the index of a field of {} must be an `i32`", ty.brief());
                // A number that its type or `i32` cuts down, or reads as negative, has two readings.
                let value_bits = step.ty.scalar().scalar_bits()?.clamp(1, 32) - 1;
                let fits = step.index().is_some_and(|index| index < 1 << value_bits);
                let fix = Fix::change_to(range, Type::Int(32).with_lanes(step.ty.lanes())).keeping_meaning(fits);
                return Some(Diagnostic::new(Code::InvalidIndex, range, message).fix(fix));
            }
            // LLVM cuts a literal down to its type first.
            step.index().filter(|&index| u32::try_from(index).is_ok())?;
        }
        ty = match imports.element(&ty, step.index()) {
            Some(element) => element,
            None => {
                let note = "the first index steps over the pointer, and each later one goes a level deeper";
                return astray(imports, &ty, step.index(), step.range).map(|diagnostic| diagnostic.note(note));
            }
        };
    }
    None
}

fn aggregate(imports: &Imports, operation: &Operation) -> Option<Diagnostic> {
    let mut ty = operation.operands.first()?.ty.clone();
    for token in operation.syntax.indices() {
        let index = unsigned(token.text())?;
        let is_inside = match ty {
            Type::Array { length, .. } => index < length,
            _ => ty.lanes().is_none(),
        };
        ty = match imports.element(&ty, Some(index)).filter(|_| is_inside) {
            Some(element) => element,
            None => return astray(imports, &ty, Some(index), token.range()),
        };
    }
    let inserted = operation.operands.get(1).filter(|inserted| !inserted.ty.agrees_with(&ty))?;
    let message = format!("this element has the type {}, not {}", ty.brief(), inserted.ty.brief());
    let range = inserted.type_range?;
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
