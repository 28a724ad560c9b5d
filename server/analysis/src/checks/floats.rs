//! Floating-point literals that LLVM 23 rejects, although it rounds.

use ll_syntax::{Keyword, Versions};

use super::{Checker, SpannedText};
use crate::diagnostic::{Code, Diagnostic, Fix, count};
use crate::float_literal::{FloatFault, read_float};
use crate::ty::Type;

/// Whether the chosen LLVM may round this literal to its type. No version rounds the bits of a `double`.
pub(super) fn is_rounded(checker: &Checker, literal: SpannedText) -> bool {
    let is_bits_of_double = literal.text.starts_with("0x") && !literal.text.contains('.');
    !is_bits_of_double && checker.llvm.is_none_or(|version| Versions::NEW_FLOAT_LITERALS.contains(version))
}

pub(super) fn out_of_reach(checker: &Checker, literal: SpannedText, ty: &Type) -> Option<Diagnostic> {
    let text = literal.text;
    // Earlier versions take `double 1.0e400` for infinity, and later ones may have other rules.
    if checker.llvm.is_none() || checker.llvm_is_newer() || is_surely_in_range(text) {
        return None;
    }
    let is_negative = text.starts_with('-');
    let (extreme, nearest) = match read_float(text, ty)?.err()? {
        FloatFault::Width => return wrong_width(literal, ty),
        FloatFault::Overflow => ("large", if is_negative { "-inf" } else { "+inf" }),
        FloatFault::Underflow => ("close to zero", if is_negative { "-0.0" } else { "0.0" }),
    };
    // That is what earlier versions made of a `double`.
    let fix = Fix::change_to(literal.range, nearest).keeping_meaning(*ty == Type::Keyword(Keyword::Double));
    let message = format!("`{text}` is too {extreme} for {}", ty.brief());
    let diagnostic = Diagnostic::new(Code::InexactFloat, literal.range, message);
    Some(diagnostic.note("LLVM rounds a literal, but not to infinity or to zero").fix(fix))
}

/// Spares most literals the slow, exact conversion. Even `half` holds this range.
fn is_surely_in_range(text: &str) -> bool {
    text == "0.000000e+00" || text.parse::<f64>().is_ok_and(|value| (1e-7..6e4).contains(&value.abs()))
}

fn wrong_width(literal: SpannedText, ty: &Type) -> Option<Diagnostic> {
    let (given, wanted) = (literal.text.len() - "f0x".len(), ty.scalar_bits()? / 4);
    let message = format!("`{}` has {}, but {} needs {wanted}", literal.text, count(given, "digit"), ty.brief());
    Some(Diagnostic::new(Code::TypeMismatch, literal.range, message).note("`f0x` is followed by all bits of its type"))
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check_with;

    #[test]
    fn literals_are_rounded_but_not_out_of_range() {
        check_with(
            Some(23),
            "
@a = global { float, half, fp128, float } { float 0.2, half 65519.0, fp128 0.1, float 0x1.0p-149 }
@b = global half 65520.0
;                ^^^^^^^ inexact-float: too large
@c = global float -0x1.0p-150
;                 ^^^^^^^^^^^ inexact-float: too close to zero
@d = global float 0x3FC999999999999A
;                 ^^^^^^^^^^^^^^^^^^ inexact-float: not exact
@e = global double f0x3F800001
;                  ^^^^^^^^^^^ type-mismatch: has 8 digits, but `double` needs 16
@f = global i32 f0x3F800001
;               ^^^^^^^^^^^ type-mismatch",
        );
    }

    #[test]
    fn without_llvm_what_any_version_takes_is_no_error() {
        check_with(None, "@a = global float 0.2\n@b = global double 1.0e400");
    }
}
