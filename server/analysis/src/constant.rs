//! Evaluates literals, and constant expressions over them, as LLVM folds them.

use std::cmp::Ordering;

use ll_syntax::{Element, Keyword, Kind, Opcode, Shape, Token, ast};
use num_bigint::{BigInt, BigUint, Sign};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::imports::Imports;
use crate::operation::{Operand, Operation, operands_of};
use crate::ty::Type;

/// Wider integers are left unevaluated, since their arithmetic is slow.
const MAX_BITS: u32 = 4096;

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// The bits of an integer or a floating-point number.
    Bits(BigUint),
    Poison,
    Vector(Vec<Constant>),
}

/// Runs `$body` with `$float` as the soft-float type of an IR type.
macro_rules! with_format {
    ($ty:expr, $float:ident => $body:expr) => {
        with_format!($ty, $float => $body; Half Half, Bfloat BFloat, Float Single, Double Double, X86Fp80 X87DoubleExtended, Fp128 Quad)
    };
    ($ty:expr, $float:ident => $body:expr; $($keyword:ident $format:ident),*) => {
        match $ty {
            $(Type::Keyword(Keyword::$keyword) => {
                type $float = $format;
                Some($body)
            })*
            _ => None,
        }
    };
}

pub fn parse_int(text: &str) -> Option<BigInt> {
    if text.len() > MAX_BITS as usize {
        return None;
    }
    match text.split_once("0x") {
        // LLVM takes the highest bit that is set for the sign.
        Some(("s", hex)) => BigInt::parse_bytes(hex.as_bytes(), 16).map(|value| match value.bits() {
            0 => value,
            bits => value - (BigInt::from(1) << bits),
        }),
        Some((_, hex)) => BigInt::parse_bytes(hex.as_bytes(), 16),
        None => text.parse().ok(),
    }
}

/// The low `bits` bits of a number.
pub fn wrap(value: &BigInt, bits: u32) -> BigUint {
    (value & ((BigInt::from(1) << bits) - 1u8)).into_parts().1
}

pub fn signed(value: &BigUint, bits: u32) -> BigInt {
    let is_negative = bits > 0 && value.bit(u64::from(bits - 1));
    BigInt::from(value.clone()) - (BigInt::from(u8::from(is_negative)) << bits)
}

/// A decimal, or the sixteen hex digits of a double. Every other literal names its own format.
pub fn parse_double(text: &str) -> Option<f64> {
    match text.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok().map(f64::from_bits),
        None => text.parse().ok().filter(|_| text.contains('.')),
    }
}

/// Rounds a floating-point number to another format, and tells whether that was exact.
pub fn convert_float(bits: u128, from: &Type, to: &Type) -> Option<(u128, bool)> {
    let mut loses = false;
    let converted = with_format!(from, From => with_format!(to, To => {
        FloatConvert::<To>::convert(From::from_bits(bits), &mut loses).value.to_bits()
    }))??;
    Some((converted, !loses))
}

/// A floating-point literal that every version reads as these bits.
pub fn spell_float(bits: u128, ty: &Type) -> Option<String> {
    Some(match ty {
        Type::Keyword(Keyword::Half) => format!("0xH{bits:04X}"),
        Type::Keyword(Keyword::Bfloat) => format!("0xR{bits:04X}"),
        Type::Keyword(Keyword::X86Fp80) => format!("0xK{bits:020X}"),
        Type::Keyword(Keyword::Fp128) => format!("0xL{:032X}", bits.rotate_left(64)),
        _ => {
            let (double, _) = convert_float(bits, ty, &Type::Keyword(Keyword::Double))?;
            let value = f64::from_bits(double as u64);
            let decimal = format!("{value:?}");
            let is_plain = value.is_finite() && decimal.len() <= 10 && !decimal.contains('e');
            if is_plain { decimal } else { format!("0x{double:016X}") }
        }
    })
}

impl Constant {
    pub fn of(ty: &Type, value: Element, imports: &Imports) -> Option<Constant> {
        if ty.scalar().scalar_bits()? > MAX_BITS {
            return None;
        }
        match value {
            Element::Token(token) => literal(ty, token),
            Element::Node(node) if node.kind() == Kind::VectorValue => operands_of(node, imports)
                .iter()
                .map(|it| operand(it, imports))
                .collect::<Option<_>>()
                .map(Constant::Vector),
            Element::Node(node) => Constant::fold(&Operation::new(ast::Operation::cast(node)?, imports)?, imports),
        }
    }

    pub fn fold(operation: &Operation, imports: &Imports) -> Option<Constant> {
        if operation.result.scalar().scalar_bits()? > MAX_BITS {
            return None;
        }
        if operation.opcode == Opcode::ExtractValue {
            let element = operation.syntax.indices().try_fold(operation.operands.first()?.value?, |value, index| {
                value.node()?.operands().nth(index.text().parse().ok()?)?.value()
            })?;
            return Constant::of(&operation.result, element, imports);
        }
        let values: Vec<_> = operation.operands.iter().map(|it| operand(it, imports)).collect::<Option<_>>()?;
        let Some((length, _)) = operation.result.lanes() else { return fold_scalar(operation, &values) };
        if operation.operands.iter().any(|it| it.ty.lanes() != operation.result.lanes()) {
            return None;
        }
        let lane = |index: usize| {
            let pick =
                |value: &Constant| if let Constant::Vector(lanes) = value { lanes.get(index).cloned() } else { None };
            fold_scalar(operation, &values.iter().map(pick).collect::<Option<Vec<_>>>()?)
        };
        (0..length as usize).map(lane).collect::<Option<_>>().map(Constant::Vector)
    }

    /// A floating-point number as the shortest decimal that reads back the same.
    pub fn decimal(&self, ty: &Type) -> Option<String> {
        let Constant::Bits(bits) = self else { return None };
        let bits: u128 = bits.try_into().ok()?;
        let double = |bits| f64::from_bits(bits as u64);
        match ty.scalar_bits().filter(|_| ty.is_float())? {
            ..=32 => {
                Some(format!("{:?}", f32::from_bits(convert_float(bits, ty, &Type::Keyword(Keyword::Float))?.0 as u32)))
            }
            64 => Some(format!("{:?}", double(bits))),
            _ if *ty == Type::Keyword(Keyword::PpcFp128) => {
                Some(format!("{:?} + {:?}", double(bits), double(bits >> 64)))
            }
            _ => with_format!(ty, Format => Format::from_bits(bits).to_string()),
        }
    }

    /// The constant as it is written after its type.
    pub fn spell(&self, ty: &Type) -> Option<String> {
        Some(match (self, ty) {
            (Constant::Poison, _) => Keyword::Poison.to_string(),
            (Constant::Bits(bits), Type::Int(1)) => bits.bit(0).to_string(),
            (Constant::Bits(bits), Type::Int(width)) => signed(bits, *width).to_string(),
            (Constant::Bits(bits), _) => spell_float(bits.try_into().ok()?, ty)?,
            (Constant::Vector(lanes), _) => {
                let lanes = lanes.iter().map(|lane| Some(format!("{} {}", ty.scalar(), lane.spell(ty.scalar())?)));
                format!("<{}>", lanes.collect::<Option<Vec<_>>>()?.join(", "))
            }
        })
    }
}

fn operand(operand: &Operand, imports: &Imports) -> Option<Constant> {
    Constant::of(&operand.ty, operand.value?, imports)
}

fn literal(ty: &Type, token: Token) -> Option<Constant> {
    let text = token.text();
    let hex = |digits| u128::from_str_radix(digits, 16).ok();
    let bits = match (token.kind(), token.word().keyword(), ty) {
        (_, Some(Keyword::Zeroinitializer), Type::Vector { length: length @ ..=1024, is_scalable: false, .. }) => {
            return Some(Constant::Vector(vec![Constant::Bits(BigUint::ZERO); *length as usize]));
        }
        (_, _, Type::Vector { .. }) => return None,
        (_, Some(Keyword::Poison), _) => return Some(Constant::Poison),
        (_, Some(Keyword::Zeroinitializer | Keyword::False), _) => 0,
        (_, Some(Keyword::True), _) => 1,
        (Kind::Int, _, Type::Int(bits)) => return Some(Constant::Bits(wrap(&parse_int(text)?, *bits))),
        (Kind::Float, ..) => match text.split_at_checked(3) {
            Some(("0xH" | "0xR" | "0xK" | "f0x", digits)) => hex(digits)?,
            Some(("0xL" | "0xM", digits)) => hex(digits)?.rotate_left(64),
            _ => convert_float(parse_double(text)?.to_bits().into(), &Type::Keyword(Keyword::Double), ty)?.0,
        },
        _ => return None,
    };
    Some(Constant::Bits(bits.into()))
}

fn fold_scalar(operation: &Operation, values: &[Constant]) -> Option<Constant> {
    let (from, to) = (operation.operands.first()?.ty.scalar(), operation.result.scalar());
    match (operation.opcode, values) {
        (Opcode::Select, [Constant::Bits(condition), yes, no]) => Some(if condition.bit(0) { yes } else { no }.clone()),
        _ if values.contains(&Constant::Poison) => Some(Constant::Poison),
        (Opcode::FNeg, [Constant::Bits(a)]) => {
            Some(Constant::Bits(a ^ (BigUint::from(1u8) << from.scalar_bits()?.checked_sub(1)?)))
        }
        (opcode, [Constant::Bits(a)]) if opcode.shape() == Shape::Cast => cast(opcode, a, from, to),
        (opcode, [Constant::Bits(a), Constant::Bits(b)]) if opcode.shape() == Shape::Compare => {
            let holds = compare(opcode, operation.syntax.flags().last()?.text(), a, b, from)?;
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

fn compare(opcode: Opcode, predicate: &str, a: &BigUint, b: &BigUint, ty: &Type) -> Option<bool> {
    let order = match opcode {
        Opcode::ICmp if predicate.starts_with('s') => {
            Some(signed(a, ty.scalar_bits()?).cmp(&signed(b, ty.scalar_bits()?)))
        }
        Opcode::ICmp => Some(a.cmp(b)),
        _ => {
            with_format!(ty, Format => Format::from_bits(a.try_into().ok()?).partial_cmp(&Format::from_bits(b.try_into().ok()?)))?
        }
    };
    let relation: fn(Ordering) -> bool = match (predicate, predicate.get(predicate.len().checked_sub(2)?..)?) {
        ("true", _) => return Some(true),
        ("false" | "uno", _) => |_| false,
        ("ord", _) => |_| true,
        (_, "eq") => Ordering::is_eq,
        (_, "ne") => Ordering::is_ne,
        (_, "lt") => Ordering::is_lt,
        (_, "le") => Ordering::is_le,
        (_, "gt") => Ordering::is_gt,
        (_, "ge") => Ordering::is_ge,
        _ => return None,
    };
    Some(order.map_or(predicate.starts_with('u'), relation))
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
