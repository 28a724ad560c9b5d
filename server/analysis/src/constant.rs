//! Evaluates literals, and constant expressions over them, as LLVM folds them.

use ll_syntax::Keyword;
use num_bigint::{BigInt, BigUint};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::body::{AggregateKind, Instruction, Operand, Value};
use crate::float_literal::{is_new_float_form, read_float};
use crate::imports::Imports;
use crate::ty::Type;

/// Wider integers are left unevaluated, since their arithmetic is slow.
const MAX_BITS: u32 = 4096;
/// A longer `zeroinitializer` is not spelt out.
const MAX_ZEROS: u64 = 1024;

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// The bits of an integer or a floating-point number.
    Bits(BigUint),
    Poison,
    Vector(Vec<Constant>),
    /// An array or a struct, with the type of each element.
    Aggregate {
        kind: AggregateKind,
        elements: Vec<(Type, Constant)>,
    },
    /// An address, `undef` or the like, as written. It can be selected and moved, but not computed with.
    Symbolic(String),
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

// After the macro, which they use.
mod fold;
mod scalar;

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
        None if text.contains('.') => text.parse().ok(),
        None => None,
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

/// As [`convert_float`], but a signalling NaN stays one, as it does in a literal.
fn respell_float(bits: u128, from: &Type, to: &Type) -> Option<(u128, bool)> {
    let (converted, is_exact) = convert_float(bits, from, to)?;
    if !with_format!(from, From => From::from_bits(bits).is_signaling())? {
        return Some((converted, is_exact));
    }
    let quiet_bit = with_format!(to, To => 1u128 << (To::PRECISION - 2))?;
    Some((converted & !quiet_bit, is_exact))
}

/// The value of a type that is nearest to a decimal, and whether it is exact.
pub fn round_decimal(text: &str, ty: &Type) -> Option<(u128, bool)> {
    // The library's time grows with the square of the length.
    if text.len() > MAX_BITS as usize {
        return None;
    }
    with_format!(ty, Format => {
        let rounded = Format::from_str_r(text, Round::NearestTiesToEven).ok()?;
        (rounded.value.to_bits(), rounded.status == Status::OK)
    })
}

pub fn is_finite_and_not_zero(bits: u128, ty: &Type) -> bool {
    with_format!(ty, Format => Format::from_bits(bits).is_finite_non_zero()).unwrap_or(false)
}

/// A floating-point literal that every version reads as these bits.
pub fn spell_float(bits: u128, ty: &Type) -> Option<String> {
    Some(match ty {
        Type::Keyword(Keyword::Half) => format!("0xH{bits:04X}"),
        Type::Keyword(Keyword::Bfloat) => format!("0xR{bits:04X}"),
        Type::Keyword(Keyword::X86Fp80) => format!("0xK{bits:020X}"),
        Type::Keyword(Keyword::Fp128) => format!("0xL{:032X}", bits.rotate_left(64)),
        Type::Keyword(Keyword::PpcFp128) => format!("0xM{:032X}", bits.rotate_left(64)),
        _ => {
            let (double, _) = respell_float(bits, ty, &Type::Keyword(Keyword::Double))?;
            let value = f64::from_bits(double as u64);
            let decimal = format!("{value:?}");
            let is_plain = value.is_finite() && decimal.len() <= 10 && !decimal.contains('e');
            if is_plain { decimal } else { format!("0x{double:016X}") }
        }
    })
}

impl Constant {
    /// The value of a number, or of a vector, aggregate or expression that LLVM would accept.
    pub fn of(ty: &Type, value: &Value, imports: &Imports) -> Option<Constant> {
        match value {
            Value::Expression(expression) if expression.result.agrees_with(ty) => Constant::fold(expression, imports),
            Value::Aggregate(kind, elements) => compound(ty, *kind, elements, imports),
            _ if ty.scalar_bits()? <= MAX_BITS => literal(ty, value),
            _ => None,
        }
    }

    /// There is no value if the expression has an error anywhere, which folding would hide.
    pub fn fold(instruction: &Instruction, imports: &Imports) -> Option<Constant> {
        fold::expression(instruction, imports)
    }

    /// A floating-point number as the shortest decimal that reads back the same.
    pub fn decimal(&self, ty: &Type) -> Option<String> {
        let Constant::Bits(bits) = self else { return None };
        let bits: u128 = bits.try_into().ok()?;
        let double = |bits| f64::from_bits(bits as u64);
        if !ty.is_float() {
            return None;
        }
        match ty.scalar_bits()? {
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
            (Constant::Symbolic(text), _) => text.clone(),
            (Constant::Aggregate { kind, elements }, _) => {
                let [open, close] = kind.brackets();
                let elements = elements.iter().map(|(ty, value)| Some(format!("{ty} {}", value.spell(ty)?)));
                format!("{open}{}{close}", elements.collect::<Option<Vec<_>>>()?.join(", "))
            }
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

/// An operand of an expression, or an element.
fn operand(operand: &Operand, imports: &Imports) -> Option<Constant> {
    let (ty, value) = (&operand.ty, &operand.value);
    let symbolic = || Some(Constant::Symbolic(value.to_string()));
    match value {
        Value::Keyword(Keyword::Poison) => Some(Constant::Poison),
        Value::Keyword(Keyword::Undef) => symbolic(),
        Value::Keyword(Keyword::Zeroinitializer) => Some(zero(ty)),
        Value::Keyword(Keyword::Null) if ty.is_pointer() => symbolic(),
        Value::Global(name) if ty.is_pointer() && imports.global(name).is_some() => symbolic(),
        Value::Keyword(Keyword::True | Keyword::False) if *ty != Type::BOOL => None,
        Value::Float(text) if !is_valid_float(text, ty) => None,
        _ => Constant::of(ty, value, imports),
    }
}

fn zero(ty: &Type) -> Constant {
    match ty.scalar_bits() {
        Some(..=MAX_BITS) => Constant::Bits(BigUint::ZERO),
        _ => Constant::Symbolic(Keyword::Zeroinitializer.to_string()),
    }
}

fn is_valid_float(text: &str, ty: &Type) -> bool {
    if is_new_float_form(text) {
        return matches!(read_float(text, ty), Some(Ok(_)));
    }
    let own_prefix = match ty {
        Type::Keyword(Keyword::Half) => Some("0xH"),
        Type::Keyword(Keyword::Bfloat) => Some("0xR"),
        Type::Keyword(Keyword::X86Fp80) => Some("0xK"),
        Type::Keyword(Keyword::Fp128) => Some("0xL"),
        Type::Keyword(Keyword::PpcFp128) => Some("0xM"),
        _ => None,
    };
    let Some(width) = ty.scalar_bits() else { return false };
    if let Some(digits) = own_prefix.and_then(|prefix| text.strip_prefix(prefix)) {
        return digits.len() * 4 == width as usize;
    }
    let Some(double) = parse_double(text) else { return false };
    let converted = convert_float(double.to_bits().into(), &Type::Keyword(Keyword::Double), ty);
    width <= 64 && converted.is_some_and(|(_, is_exact)| is_exact)
}

/// How many elements a vector, array or struct has, and which of them it is.
fn shape(ty: &Type, imports: &Imports) -> Option<(u64, AggregateKind)> {
    match imports.body(ty) {
        Type::Vector { length, is_scalable: false, .. } => Some(((*length).into(), AggregateKind::Vector)),
        Type::Array { length, .. } => Some((*length, AggregateKind::Array)),
        Type::Struct { fields, is_packed: false } => Some((fields.len() as u64, AggregateKind::Struct)),
        Type::Struct { fields, is_packed: true } => Some((fields.len() as u64, AggregateKind::PackedStruct)),
        _ => None,
    }
}

/// The vector, array or struct with these elements.
fn assemble(ty: &Type, elements: Vec<Constant>, imports: &Imports) -> Option<Constant> {
    let (length, kind) = shape(ty, imports)?;
    if length != elements.len() as u64 {
        return None;
    }
    if ty.lanes().is_some() {
        return Some(Constant::Vector(elements));
    }
    let typed = (0..).zip(elements).map(|(index, value)| Some((imports.element(ty, Some(index))?, value)));
    Some(Constant::Aggregate { kind, elements: typed.collect::<Option<_>>()? })
}

/// The elements of a vector, array or struct, also where one word stands for them all.
fn elements(value: Constant, ty: &Type, imports: &Imports) -> Option<Vec<Constant>> {
    let (length, _) = shape(ty, imports)?;
    match value {
        Constant::Vector(lanes) => Some(lanes),
        Constant::Aggregate { elements, .. } => Some(elements.into_iter().map(|(_, value)| value).collect()),
        _ if length > MAX_ZEROS => None,
        Constant::Symbolic(word) if word == Keyword::Zeroinitializer.text() => {
            (0..length).map(|index| Some(zero(&imports.element(ty, Some(index))?))).collect()
        }
        poison_or_undef => Some(vec![poison_or_undef; length as usize]),
    }
}

fn compound(ty: &Type, kind: AggregateKind, elements: &[Operand], imports: &Imports) -> Option<Constant> {
    if shape(ty, imports)?.1 != kind {
        return None;
    }
    let mut values = Vec::new();
    for (index, element) in (0..).zip(elements) {
        if !imports.element(ty, Some(index))?.agrees_with(&element.ty) {
            return None;
        }
        values.push(operand(element, imports)?);
    }
    assemble(ty, values, imports)
}

fn literal(ty: &Type, value: &Value) -> Option<Constant> {
    let hex = |digits| u128::from_str_radix(digits, 16).ok();
    let bits = match (value, ty) {
        (Value::Keyword(Keyword::Poison), _) => return Some(Constant::Poison),
        (Value::Keyword(Keyword::Zeroinitializer | Keyword::False), _) => 0,
        (Value::Keyword(Keyword::True), _) => 1,
        (Value::Int(text), Type::Int(bits)) => return Some(Constant::Bits(wrap(&parse_int(text)?, *bits))),
        (Value::Float(text), _) if let Some(Ok(bits)) = read_float(text, ty) => bits,
        (Value::Float(text), _) => match text.split_at_checked(3) {
            Some(("0xH" | "0xR" | "0xK", digits)) => hex(digits)?,
            Some(("0xL" | "0xM", digits)) => hex(digits)?.rotate_left(64),
            _ => respell_float(parse_double(text)?.to_bits().into(), &Type::Keyword(Keyword::Double), ty)?.0,
        },
        _ => return None,
    };
    Some(Constant::Bits(bits.into()))
}
