//! Casts between types that their opcode does not convert.

use ll_syntax::{Keyword, Opcode, Shape};

use super::Checker;
use crate::body::{Instruction, SourceMap};
use crate::diagnostic::{Code, Diagnostic, Fix};
use crate::ty::Type;

pub(super) fn check(checker: &mut Checker, instruction: &Instruction, source: &SourceMap) {
    let (opcode, to) = (instruction.opcode, &instruction.stated);
    let (Shape::Cast, [operand]) = (opcode.shape(), &instruction.operands[..]) else { return };
    let from = &operand.ty;
    let is_opaque = |ty: &Type| ty.is_vague() || matches!(ty, Type::Target(_) | Type::Keyword(Keyword::X86Amx));
    if is_opaque(from) || is_opaque(to) || converts(opcode, from, to) {
        return;
    }
    let message = format!("`{opcode}` cannot turn {} into {}", from.brief(), to.brief());
    let range = source[instruction.opcode_span];
    let mut diagnostic = Diagnostic::new(Code::InvalidCast, range, message).note(match opcode {
        _ if from.agrees_with(to) => "the two types are the same, so no cast is needed",
        _ if opcode != Opcode::BitCast && from.lanes() != to.lanes() => "both types must have as many elements",
        Opcode::Trunc => "it takes an integer to a narrower one",
        Opcode::ZExt | Opcode::SExt => "it takes an integer to a wider one",
        Opcode::FpTrunc => "it takes a floating-point type to a narrower one",
        Opcode::FpExt => "it takes a floating-point type to a wider one",
        Opcode::FpToUi | Opcode::FpToSi => "it takes a floating-point number to an integer",
        Opcode::UiToFp | Opcode::SiToFp => "it takes an integer to a floating-point number",
        Opcode::PtrToInt | Opcode::PtrToAddr => "it takes a pointer to an integer",
        Opcode::IntToPtr => "it takes an integer to a pointer",
        Opcode::AddrSpaceCast => "it takes a pointer to another address space",
        _ => "it keeps the number of bits, takes no aggregates, and keeps a pointer a pointer in its address space",
    });
    let casts = Opcode::ALL.iter().filter(|&&other| other.shape() == Shape::Cast && other != Opcode::PtrToAddr);
    let fitting = casts.filter(|&&other| converts(other, from, to) && !from.agrees_with(to));
    diagnostic.fixes.extend(fitting.map(|other| Fix::change_to(range, other)));
    checker.report(diagnostic);
}

pub fn converts(opcode: Opcode, from: &Type, to: &Type) -> bool {
    use Opcode::*;
    let (a, b) = (from.scalar(), to.scalar());
    let (narrows, widens) = (a.scalar_bits() > b.scalar_bits(), a.scalar_bits() < b.scalar_bits());
    match opcode {
        BitCast if a.is_pointer() || b.is_pointer() => {
            a.agrees_with(b) && from.lanes().unwrap_or((1, false)) == to.lanes().unwrap_or((1, false))
        }
        BitCast => total_bits(from).is_some() && total_bits(from) == total_bits(to),
        _ if from.lanes() != to.lanes() => false,
        Trunc => a.is_int() && b.is_int() && narrows,
        ZExt | SExt => a.is_int() && b.is_int() && widens,
        FpTrunc => a.is_float() && b.is_float() && narrows,
        FpExt => a.is_float() && b.is_float() && widens,
        FpToUi | FpToSi => a.is_float() && b.is_int(),
        UiToFp | SiToFp => a.is_int() && b.is_float(),
        PtrToInt | PtrToAddr => a.is_pointer() && b.is_int(),
        IntToPtr => a.is_int() && b.is_pointer(),
        _ => a.is_pointer() && b.is_pointer() && !a.agrees_with(b),
    }
}

/// With whether the size scales.
fn total_bits(ty: &Type) -> Option<(u64, bool)> {
    let (lanes, is_scalable) = ty.lanes().unwrap_or((1, false));
    Some((u64::from(ty.scalar().scalar_bits()?) * u64::from(lanes), is_scalable))
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn casts_convert_only_their_kinds() {
        check(
            "
@g = global i32 bitcast (ptr @g to i32)
;               ^^^^^^^ invalid-cast
define void @f(i32 %n, <2 x i16> %v, ptr %p) {
  %a = zext i32 %n to i8
;      ^^^^ invalid-cast: wider
  %b = sext <2 x i16> %v to i64
;      ^^^^ invalid-cast: as many elements
  %c = bitcast <2 x i16> %v to float
  %d = bitcast ptr %p to <1 x ptr>
  %e = addrspacecast ptr %p to ptr
;      ^^^^^^^^^^^^^ invalid-cast: the same
  ret void
}",
        );
    }
}
