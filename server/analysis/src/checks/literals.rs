//! Numbers and keyword constants that do not fit their type.

use ll_syntax::{Keyword, TextRange};
use num_bigint::{BigInt, Sign};

use super::{Checker, SpannedText, floats};
use crate::body::{Operand, Value};
use crate::constant::{
    convert_float, is_finite_and_not_zero, parse_double, parse_int, round_decimal, signed, spell_float, wrap,
};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::ty::Type;

const DOUBLE: Type = Type::Keyword(Keyword::Double);

#[inline]
pub(super) fn check(checker: &mut Checker, operand: &Operand, range: TextRange) {
    let ty = &operand.ty;
    let literal = match &operand.value {
        Value::Int(text) | Value::Float(text) => SpannedText { text, range },
        Value::Keyword(keyword) => SpannedText { text: keyword.text(), range },
        _ => return,
    };
    let diagnostic = match (&operand.value, ty) {
        (Value::Int(_), Type::Int(bits)) => out_of_range(literal, *bits),
        (Value::Int(_), _) => Some(wrong_kind(literal, "an integer", ty).fix(respell_integer(literal, ty))),
        (Value::Float(_), _) if !ty.is_float() => Some(float_for_other_type(literal, ty)),
        (Value::Float(_), _) if floats::is_rounded(checker, literal) => floats::out_of_reach(checker, literal, ty),
        (Value::Float(_), _) if !checker.llvm_is_newer() => inexact(literal, ty),
        (Value::Keyword(Keyword::Null), _) if !ty.is_pointer() && *ty != Type::Keyword(Keyword::Metadata) => {
            let zero = if ty.is_int() { "0" } else { Keyword::Zeroinitializer.text() };
            Some(wrong_kind(literal, "a pointer", ty).fix(Fix::change_to(range, zero)))
        }
        (Value::Keyword(truth @ (Keyword::True | Keyword::False)), _) if *ty != Type::BOOL => {
            let number = u8::from(*truth == Keyword::True);
            Some(wrong_kind(literal, "an `i1`", ty).fix(ty.is_int().then(|| Fix::change_to(range, number))))
        }
        _ => None,
    };
    checker.diagnostics.extend(diagnostic);
}

fn wrong_kind(literal: SpannedText, what: &str, ty: &Type) -> Diagnostic {
    Diagnostic::new(Code::TypeMismatch, literal.range, format!("`{}` is {what}, not {}", literal.text, ty.brief()))
}

fn respell_integer(literal: SpannedText, ty: &Type) -> Option<Fix> {
    let zero = match ty {
        _ if ty.is_float() => return integer_as_float(literal, ty),
        Type::Pointer { .. } => Keyword::Null,
        Type::Array { .. } | Type::Vector { .. } | Type::Struct { .. } | Type::Named(_) => Keyword::Zeroinitializer,
        _ => return None,
    };
    (literal.text == "0").then(|| Fix::change_to(literal.range, zero).keeping_meaning(true))
}

fn integer_as_float(literal: SpannedText, ty: &Type) -> Option<Fix> {
    let text = literal.text;
    let (bits, is_exact) = round_decimal(text, ty)?;
    let value: BigInt = text.parse().ok()?;
    let spelt = if is_exact && ty.scalar_bits()? <= 64 { format!("{text}.0") } else { spell_float(bits, ty)? };
    // Where the type skips integers, the number may as well be meant as its bits. `-0` may be either zero.
    let (_, has_neighbour) = round_decimal(&(value.magnitude() + 1u8).to_string(), ty)?;
    let is_negative_zero = value.sign() == Sign::NoSign && text.starts_with('-');
    Some(Fix::change_to(literal.range, spelt).keeping_meaning(is_exact && has_neighbour && !is_negative_zero))
}

fn float_for_other_type(literal: SpannedText, ty: &Type) -> Diagnostic {
    let diagnostic = wrong_kind(literal, "a floating-point number", ty);
    let value = literal.text.strip_prefix("0x").and_then(|hex| u128::from_str_radix(hex, 16).ok());
    let (Some(value), Type::Int(width)) = (value, ty) else { return diagnostic };
    let fits = u128::BITS - value.leading_zeros() <= *width;
    diagnostic
        .note("`0x` starts the bits of a float; a hexadecimal integer starts with `u0x`")
        .fix(fits.then(|| Fix::change_to(literal.range, value).keeping_meaning(true)))
}

/// A literal fits if it does as either a signed or an unsigned number.
#[inline]
fn out_of_range(literal: SpannedText, bits: u32) -> Option<Diagnostic> {
    let text = literal.text;
    // A decimal digit needs less than four bits.
    if text.len() * 4 <= bits as usize || matches!(text, "0" | "1") || bits == 0 {
        return None;
    }
    if let Ok(value) = text.parse::<i64>()
        && (bits >= 64 || (-(1 << (bits - 1))..1i128 << bits).contains(&value.into()))
    {
        return None;
    }
    let value = parse_int(text)?;
    let needed = if value.sign() == Sign::Minus { (&value + 1u8).bits() + 1 } else { value.bits() };
    (needed > bits.into()).then(|| {
        let kept = signed(&wrap(&value, bits), bits);
        Diagnostic::new(Code::LiteralOutOfRange, literal.range, format!("`{text}` does not fit in `i{bits}`"))
            .note(format!("LLVM keeps the low bits, which are {kept}"))
            .fix(Fix::change_to(literal.range, kept))
    })
}

fn inexact(literal: SpannedText, ty: &Type) -> Option<Diagnostic> {
    let text = literal.text;
    let value = parse_double(text).filter(|value| !value.is_nan() && *ty != DOUBLE)?;
    let (_, is_exact) = convert_float(value.to_bits().into(), &DOUBLE, ty)?;
    let is_narrow = ty.scalar_bits()? < 64;
    if is_exact && is_narrow {
        return None;
    }
    let message = match is_narrow {
        true => format!("`{text}` is not exact as {}", ty.brief()),
        false => format!("{} cannot be written as a decimal or as a `double`", ty.brief()),
    };
    let diagnostic = Diagnostic::new(Code::InexactFloat, literal.range, message);
    Some(match text.strip_prefix("0x") {
        Some(digits) => diagnostic
            .note("LLVM reads `0x` as the bits of a `double`, whatever the type, and neither rounds nor widens it")
            .fix(as_own_bits(literal, digits, ty))
            .fix(nearest_to_double(literal, digits, value, ty)),
        None => diagnostic
            .note("before version 23, LLVM reads a decimal as a `double`, and neither rounds nor widens it")
            .fix(nearest_to_decimal(literal, ty)),
    })
}

/// `float 0x3F800000` is most likely meant as 1.0.
fn as_own_bits(literal: SpannedText, digits: &str, ty: &Type) -> Option<Fix> {
    if digits.len() * 4 != ty.scalar_bits()? as usize {
        return None;
    }
    let spelt = spell_float(u128::from_str_radix(digits, 16).ok()?, ty)?;
    Some(Fix::new(
        format!("Take the digits for the bits of {}: `{spelt}`", ty.brief()),
        [Edit::Replace(literal.range, spelt)],
    ))
}

fn nearest_to_double(literal: SpannedText, digits: &str, value: f64, ty: &Type) -> Option<Fix> {
    // With fewer digits, or with zeros for an exponent, it is hardly meant as a double.
    if value != 0.0 && (digits.len() != 16 || value.is_subnormal()) {
        return None;
    }
    let (bits, _) = convert_float(value.to_bits().into(), &DOUBLE, ty)?;
    Some(use_nearest(literal, bits, ty)?.keeping_meaning(value == 0.0 || is_finite_and_not_zero(bits, ty)))
}

fn nearest_to_decimal(literal: SpannedText, ty: &Type) -> Option<Fix> {
    let (bits, is_exact) = round_decimal(literal.text, ty)?;
    let has_one_reading = match ty.scalar_bits()? {
        ..64 => is_finite_and_not_zero(bits, ty),
        // For a wider type, the decimal may also stand for the `double` that is nearest to it.
        _ => is_exact && round_decimal(literal.text, &DOUBLE)?.1,
    };
    Some(use_nearest(literal, bits, ty)?.keeping_meaning(has_one_reading))
}

fn use_nearest(literal: SpannedText, bits: u128, ty: &Type) -> Option<Fix> {
    let nearest = spell_float(bits, ty)?;
    Some(match ty.scalar_bits()? {
        ..64 => Fix::new(format!("Use the nearest value, `{nearest}`"), [Edit::Replace(literal.range, nearest)]),
        _ => Fix::change_to(literal.range, nearest),
    })
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn literals_fit_their_types() {
        check(
            "
@a = global [4 x i8] [i8 255, i8 -128, i8 256, i8 -129]
;                                         ^^^ literal-out-of-range: are 0
;                                                 ^^^^ literal-out-of-range: are 127
@b = global float 0.2
;                 ^^^ inexact-float
@c = global { float, double, half } { float 0.5, double 0.1, half 0x3FF8000000000000 }
@d = global double 1
;                  ^ type-mismatch
@e = global i32 0x10
;               ^^^^ type-mismatch: `u0x`
@f = global ptr 0
;               ^ type-mismatch
@g = global i8 true
;              ^^^^ type-mismatch
@h = global fp128 1.0
;                 ^^^ inexact-float: cannot be written",
        );
    }
}
