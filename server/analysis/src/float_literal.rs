//! The forms of floating-point literal that LLVM 23 has brought: `f0x3F800000`, `0x1.8p1`, `+inf`, `-qnan`,
//! `+snan(0x1)`, and decimals that are rounded straight to their type.

use ll_syntax::Keyword;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, Round, Status};

use crate::ty::Type;

/// The library's time grows with the square of a literal's length.
const MAX_LENGTH: usize = 4096;

/// Why LLVM rejects a literal that is well formed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatFault {
    /// It rounds to infinity.
    Overflow,
    /// It rounds to zero, and is not zero.
    Underflow,
    /// The digits after `f0x` are not as many as the type has.
    Width,
}

/// Whether LLVM 22 and earlier have no such token.
pub fn is_new_float_form(text: &str) -> bool {
    text.starts_with('f') || text.contains(['n', 'p', 'P'])
}

/// The bits that a literal has as a type. There is no answer for a malformed one, or for the older hexadecimal forms.
pub fn read_float(text: &str, ty: &Type) -> Option<Result<u128, FloatFault>> {
    if let Some(digits) = text.strip_prefix("f0x") {
        let bits = u128::from_str_radix(digits, 16).ok()?;
        let has_width = digits.len() * 4 == ty.scalar_bits()? as usize;
        return Some(if has_width { Ok(bits) } else { Err(FloatFault::Width) });
    }
    match ty {
        Type::Keyword(Keyword::Half) => read_as::<Half>(text),
        Type::Keyword(Keyword::Bfloat) => read_as::<BFloat>(text),
        Type::Keyword(Keyword::Float) => read_as::<Single>(text),
        Type::Keyword(Keyword::Double) => read_as::<Double>(text),
        Type::Keyword(Keyword::X86Fp80) => read_as::<X87DoubleExtended>(text),
        Type::Keyword(Keyword::Fp128) => read_as::<Quad>(text),
        Type::Keyword(Keyword::PpcFp128) => read_as::<DoubleDouble>(text),
        _ => None,
    }
}

fn read_as<F: Float>(text: &str) -> Option<Result<u128, FloatFault>> {
    if let Some(magnitude) = text.strip_prefix(['+', '-']).and_then(special::<F>) {
        let value = if text.starts_with('-') { -magnitude } else { magnitude };
        return Some(Ok(value.to_bits()));
    }
    if !text.contains('.') || text.len() > MAX_LENGTH {
        return None;
    }
    let rounded = F::from_str_r(text, Round::NearestTiesToEven).ok()?;
    Some(if rounded.status.contains(Status::OVERFLOW) {
        Err(FloatFault::Overflow)
    } else if rounded.status.contains(Status::UNDERFLOW) && rounded.value.is_zero() {
        Err(FloatFault::Underflow)
    } else {
        Ok(rounded.value.to_bits())
    })
}

/// An infinity or a NaN, without its sign.
fn special<F: Float>(text: &str) -> Option<F> {
    let payload = |start| u128::from_str_radix(text.strip_prefix(start)?.strip_suffix(')')?, 16).ok();
    match text {
        "inf" => Some(F::INFINITY),
        "qnan" => Some(F::qnan(None)),
        _ if text.starts_with('s') => Some(F::snan(Some(payload("snan(0x")?))),
        _ => Some(F::qnan(Some(payload("nan(0x")?))),
    }
}
