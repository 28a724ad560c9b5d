//! Numbers and keyword constants that do not fit their type.

use ll_syntax::{Keyword, Kind, Token};
use num_bigint::Sign;

use super::Checker;
use crate::constant::{convert_float, parse_double, parse_int, signed, spell_float, wrap};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::operation::Operand;
use crate::ty::Type;

const DOUBLE: Type = Type::Keyword(Keyword::Double);

#[inline]
pub(super) fn check(checker: &mut Checker, operand: &Operand, token: Token) {
    let ty = &operand.ty;
    let diagnostic = match (token.kind(), ty) {
        (Kind::Int, Type::Int(bits)) => out_of_range(token, *bits),
        (Kind::Int, _) => {
            let meant = match ty {
                _ if ty.is_float() && !token.text().contains('x') => Some(format!("{}.0", token.text())),
                _ if token.text() != "0" || *ty == Type::LABEL => None,
                Type::Pointer { .. } => Some(Keyword::Null.to_string()),
                _ => Some(Keyword::Zeroinitializer.to_string()),
            };
            Some(
                wrong_kind(token, "an integer", ty)
                    .fix(meant.map(|it| Fix::change_to(token.range(), it).keeping_meaning(true))),
            )
        }
        (Kind::Float, _) if !ty.is_float() => Some(float_for_other_type(token, ty)),
        // Later versions round a literal themselves.
        (Kind::Float, _) if !checker.llvm_is_newer() => inexact(token, ty),
        (Kind::ConstantKeyword, _) => match token.word().keyword() {
            Some(Keyword::Null) if !ty.is_pointer() && *ty != Type::Keyword(Keyword::Metadata) => {
                let zero = if ty.is_int() { "0" } else { Keyword::Zeroinitializer.text() };
                Some(wrong_kind(token, "a pointer", ty).fix(Fix::change_to(token.range(), zero)))
            }
            Some(Keyword::True | Keyword::False) if *ty != Type::BOOL => {
                let number = u8::from(token.text() == Keyword::True.text());
                Some(wrong_kind(token, "an `i1`", ty).fix(ty.is_int().then(|| Fix::change_to(token.range(), number))))
            }
            _ => None,
        },
        _ => None,
    };
    checker.diagnostics.extend(diagnostic);
}

fn wrong_kind(token: Token, what: &str, ty: &Type) -> Diagnostic {
    Diagnostic::new(Code::TypeMismatch, token.range(), format!("`{}` is {what}, not {}", token.text(), ty.brief()))
}

fn float_for_other_type(token: Token, ty: &Type) -> Diagnostic {
    let diagnostic = wrong_kind(token, "a floating-point number", ty);
    match token.text().strip_prefix("0x").and_then(|hex| u128::from_str_radix(hex, 16).ok()) {
        Some(value) if ty.is_int() => diagnostic
            .note("`0x` starts the bits of a float; a hexadecimal integer starts with `u0x`")
            .fix(Fix::change_to(token.range(), value).keeping_meaning(true)),
        _ => diagnostic,
    }
}

/// A literal fits if it does as either a signed or an unsigned number.
#[inline]
fn out_of_range(token: Token, bits: u32) -> Option<Diagnostic> {
    let text = token.text();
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
        Diagnostic::new(Code::LiteralOutOfRange, token.range(), format!("`{text}` does not fit in `i{bits}`"))
            .note(format!("LLVM keeps the low bits, which are {kept}"))
            .fix(Fix::change_to(token.range(), kept))
    })
}

fn inexact(token: Token, ty: &Type) -> Option<Diagnostic> {
    let value = parse_double(token.text()).filter(|value| !value.is_nan() && *ty != DOUBLE)?;
    let (bits, is_exact) = convert_float(value.to_bits().into(), &DOUBLE, ty)?;
    let is_narrow = ty.scalar_bits()? < 64;
    if is_exact && is_narrow {
        return None;
    }
    let nearest = spell_float(bits, ty)?;
    let (message, title) = match is_narrow {
        true => (
            format!("`{}` is not exact as {}", token.text(), ty.brief()),
            format!("Use the nearest value, `{nearest}`"),
        ),
        false => (format!("{} cannot be written as a decimal", ty.brief()), format!("Change to `{nearest}`")),
    };
    let diagnostic = Diagnostic::new(Code::InexactFloat, token.range(), message);
    // A wider type has a nearer value than the double that was read.
    let is_nearest = is_narrow || value.fract() == 0.0 && value.abs() < 1e15;
    let overflows = convert_float(bits, ty, &DOUBLE).is_some_and(|(back, _)| f64::from_bits(back as u64).is_infinite());
    let fix = Fix::new(title, [Edit::Replace(token.range(), nearest)]).keeping_meaning(is_nearest && !overflows);
    Some(diagnostic.note("LLVM reads a decimal as a `double`, and neither rounds nor widens it").fix(fix))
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
