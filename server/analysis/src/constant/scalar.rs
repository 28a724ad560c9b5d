//! The arithmetic, comparisons and casts of single numbers.

use std::cmp::Ordering;

use ll_syntax::{Keyword, Opcode, Shape};
use num_bigint::{BigInt, BigUint, Sign};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, Round, Status};

use super::{Constant, convert_float, signed, wrap};
use crate::body::Instruction;
use crate::ty::Type;

/// `values` are the operands or, for an operation on vectors, one lane of each.
pub(super) fn fold(instruction: &Instruction, values: &[Constant]) -> Option<Constant> {
    let (from, to) = (instruction.operands.first()?.ty.scalar(), instruction.result.scalar());
    match (instruction.opcode, values) {
        (Opcode::Select, [Constant::Bits(condition), yes, no]) => Some(if condition.bit(0) { yes } else { no }.clone()),
        (Opcode::Select, [Constant::Poison, ..]) => Some(Constant::Poison),
        (Opcode::Select, _) => None,
        (Opcode::FCmp, _) if let Ok(holds) = instruction.flags.last()?.text.parse::<bool>() => {
            Some(Constant::Bits(u8::from(holds).into()))
        }
        _ if values.contains(&Constant::Poison) => Some(Constant::Poison),
        (Opcode::FNeg, [Constant::Bits(a)]) => {
            Some(Constant::Bits(a ^ (BigUint::from(1u8) << from.scalar_bits()?.checked_sub(1)?)))
        }
        (opcode, [Constant::Bits(a)]) if opcode.shape() == Shape::Cast => cast(opcode, a, from, to),
        (opcode, [Constant::Bits(a), Constant::Bits(b)]) if opcode.shape() == Shape::Compare => {
            let holds = compare(opcode, instruction.flags.last()?.word.keyword()?, a, b, from)?;
            Some(Constant::Bits(u8::from(holds).into()))
        }
        (opcode, [Constant::Bits(a), Constant::Bits(b)]) if opcode.takes_floats() => {
            let (a, b) = (a.try_into().ok()?, b.try_into().ok()?);
            let bits =
                with_format!(from, Format => float_arithmetic(opcode, Format::from_bits(a), Format::from_bits(b)))??;
            Some(Constant::Bits(bits.into()))
        }
        (opcode, [Constant::Bits(a), Constant::Bits(b)]) => int_arithmetic(opcode, a, b, from.scalar_bits()?),
        _ => None,
    }
}

/// Flags such as `nsw` are ignored, as LLVM's folder ignores them.
fn int_arithmetic(opcode: Opcode, a: &BigUint, b: &BigUint, bits: u32) -> Option<Constant> {
    use Opcode::*;
    let (left, right) = match opcode {
        SDiv | SRem => (signed(a, bits), signed(b, bits)),
        AShr => (signed(a, bits), b.clone().into()),
        _ => (a.clone().into(), b.clone().into()),
    };
    let shift = u32::try_from(b).ok().filter(|&shift| shift < bits);
    let overflows = bits > 1 && right == BigInt::from(-1) && left == -(BigInt::from(1) << bits.checked_sub(1)?);
    let result = match (opcode, shift) {
        (UDiv | URem | SDiv | SRem, _) if right.sign() == Sign::NoSign || overflows => return Some(Constant::Poison),
        (Shl | LShr | AShr, None) => return Some(Constant::Poison),
        (Shl, Some(shift)) => left << shift,
        (LShr | AShr, Some(shift)) => left >> shift,
        (Add, _) => left + right,
        (Sub, _) => left - right,
        (Mul, _) => left * right,
        (UDiv | SDiv, _) => left / right,
        (URem | SRem, _) => left % right,
        (And, _) => left & right,
        (Or, _) => left | right,
        (Xor, _) => left ^ right,
        _ => return None,
    };
    Some(Constant::Bits(wrap(&result, bits)))
}

fn float_arithmetic<F: Float>(opcode: Opcode, a: F, b: F) -> Option<u128> {
    let result = match opcode {
        Opcode::FAdd => a + b,
        Opcode::FSub => a - b,
        Opcode::FMul => a * b,
        Opcode::FDiv => a / b,
        Opcode::FRem => a.c_fmod(b),
        _ => return None,
    };
    Some(result.value.to_bits())
}

fn compare(opcode: Opcode, predicate: Keyword, a: &BigUint, b: &BigUint, ty: &Type) -> Option<bool> {
    use Keyword::{Eq, Ne, Oeq, Oge, Ogt, Ole, Olt, One, Ord, Sge, Sgt, Sle, Slt, Ueq, Uge, Ugt, Ule, Ult, Une, Uno};
    let order = match opcode {
        Opcode::ICmp if matches!(predicate, Slt | Sle | Sgt | Sge) => {
            Some(signed(a, ty.scalar_bits()?).cmp(&signed(b, ty.scalar_bits()?)))
        }
        Opcode::ICmp => Some(a.cmp(b)),
        _ => {
            with_format!(ty, Format => Format::from_bits(a.try_into().ok()?).partial_cmp(&Format::from_bits(b.try_into().ok()?)))?
        }
    };
    let relation: fn(Ordering) -> bool = match predicate {
        Uno => |_| false,
        Ord => |_| true,
        Eq | Oeq | Ueq => Ordering::is_eq,
        Ne | One | Une => Ordering::is_ne,
        Slt | Olt | Ult => Ordering::is_lt,
        Sle | Ole | Ule => Ordering::is_le,
        Sgt | Ogt | Ugt => Ordering::is_gt,
        Sge | Oge | Uge => Ordering::is_ge,
        _ => return None,
    };
    // A NaN has no order, and then only the unordered predicates hold.
    Some(order.map_or(matches!(predicate, Uno | Ueq | Une | Ult | Ule | Ugt | Uge), relation))
}

fn cast(opcode: Opcode, value: &BigUint, from: &Type, to: &Type) -> Option<Constant> {
    use Opcode::*;
    let (from_bits, to_bits) = (from.scalar_bits()?, to.scalar_bits()?);
    Some(Constant::Bits(match opcode {
        Trunc | ZExt | BitCast => wrap(&value.clone().into(), to_bits),
        SExt => wrap(&signed(value, from_bits), to_bits),
        FpTrunc | FpExt => convert_float(value.try_into().ok()?, from, to)?.0.into(),
        UiToFp => with_format!(to, Format => Format::from_u128(value.try_into().ok()?).value.to_bits())?.into(),
        SiToFp => {
            let value = signed(value, from_bits).try_into().ok()?;
            with_format!(to, Format => Format::from_i128(value).value.to_bits())?.into()
        }
        FpToUi | FpToSi if (1..=128).contains(&to_bits) => {
            // At full width, because the library fails on a signed width of one.
            let bits = value.try_into().ok()?;
            let result = with_format!(from, Format => match opcode {
                FpToUi => Format::from_bits(bits).to_u128_r(128, Round::TowardZero, &mut false).map(BigInt::from),
                _ => Format::from_bits(bits).to_i128_r(128, Round::TowardZero, &mut false).map(BigInt::from),
            })?;
            let wrapped = wrap(&result.value, to_bits);
            let read_back = if opcode == FpToUi { wrapped.clone().into() } else { signed(&wrapped, to_bits) };
            if result.status.contains(Status::INVALID_OP) || read_back != result.value {
                return Some(Constant::Poison);
            }
            wrapped
        }
        _ => return None,
    }))
}
