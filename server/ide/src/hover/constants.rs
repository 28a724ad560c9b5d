//! Numbers in their other forms, strings decoded, and constant expressions evaluated.

use ll_analysis::{Constant, Operand, Type, count, signed};
use ll_syntax::{Kind, Token, unescape};

use super::{Paragraph, Place};
use crate::text::code;

pub(super) fn value(place: &Place) -> Option<Vec<Paragraph>> {
    let (token, parent) = (place.token, *place.path.last()?);
    let imports = place.snapshot.imports_at(token.range().start());
    let text = match (token.kind(), parent.kind()) {
        (Kind::String, Kind::StringValue) => string(token),
        (Kind::Int | Kind::Float, Kind::Operand) => {
            let operand = Operand::at(place.path, imports)?;
            let ty = match operand.ty {
                Type::Byte(bits) => Type::Int(bits),
                ty => ty,
            };
            forms(&Constant::of(&ty, &operand.value, imports)?, &ty)?
        }
        (Kind::Opcode, Kind::ConstantExpr) => {
            let (expression, _) = place.snapshot.lower(parent)?;
            format!("Evaluates to {}", forms(&Constant::fold(&expression, imports)?, &expression.result)?)
        }
        _ => return None,
    };
    Some(vec![Paragraph::Prose(text)])
}

fn forms(constant: &Constant, ty: &Type) -> Option<String> {
    Some(match (constant, ty) {
        (Constant::Bits(bits), Type::Int(width)) => {
            format!(
                "{} signed, {} unsigned, {}",
                code(signed(bits, *width)),
                code(bits),
                code(format_args!("0x{bits:X}"))
            )
        }
        (Constant::Bits(bits), _) => {
            let digits = ty.scalar_bits()? as usize / 4;
            format!("{} as `{ty}`, with the bits `0x{bits:0digits$X}`", code(constant.decimal(ty)?))
        }
        _ => code(constant.spell(ty)?),
    })
}

/// With C's escapes, which are easier to read.
pub(super) fn string(token: Token) -> String {
    let bytes = unescape(token.unquoted());
    let mut text = String::new();
    for chunk in bytes[..bytes.len().min(800)].utf8_chunks() {
        for c in chunk.valid().chars() {
            if c == '\'' { text.push(c) } else { text.extend(c.escape_debug()) }
        }
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    format!("{}: {}", count(bytes.len(), "byte"), code(format_args!("\"{text}\"")))
}

#[cfg(test)]
mod tests {
    use crate::hover::check;

    #[test]
    fn integers_of_any_width() {
        check("@g = global b8 ¦-1", &["`-1` signed, `255` unsigned, `0xFF`"]);
        check("@g = global i8 ¦-1", &["`-1` signed, `255` unsigned, `0xFF`"]);
        check(
            "define void @f() { add i72 0, ¦-2 }",
            &["`-2` signed, `4722366482869645213694` unsigned, `0xFFFFFFFFFFFFFFFFFE`"],
        );
    }

    #[test]
    fn floats_of_every_format() {
        for (constant, decimal) in [
            ("half ¦0xH3E00", "`1.5`"),
            ("bfloat ¦0xRC000", "`-2.0`"),
            ("float ¦0x3FC99999A0000000", "`0.2` as `float`, with the bits `0x3E4CCCCD`"),
            ("double ¦0x7FF0000000000000", "`inf`"),
            ("float ¦2.000000e-01", "`0.2` as `float`, with the bits `0x3E4CCCCD`"),
            ("float ¦f0x3F800001", "`1.0000001`"),
            ("float ¦-0x1.8p1", "`-3.0`"),
            ("half ¦-inf", "`-inf` as `half`, with the bits `0xFC00`"),
            ("float ¦+snan(0x5)", "`NaN` as `float`, with the bits `0x7F800005`"),
            ("fp128 ¦0.1", "`0.1"),
            ("ppc_fp128 ¦0.1", "`0.1 + -5.551115123125783e-18`"),
            ("x86_fp80 ¦0xK4000A000000000000000", "`2.5`"),
            ("fp128 ¦0xL00000000000000003FFE000000000000", "`0.5`"),
            ("ppc_fp128 ¦0xM3FF00000000000003C90000000000000", "`1.0 + 5.551115123125783e-17`"),
        ] {
            check(&format!("@g = global {constant}"), &[decimal]);
        }
    }

    #[test]
    fn strings_and_expressions() {
        check("@g = global [6 x i8] c\"¦\\C3\\A9\\0A\\FF'\\00\"", &["6 bytes: `\"é\\n\\xFF'\\0\"`"]);
        check(
            "@g = global i8 a¦dd (i8 trunc (i32 300 to i8), i8 100)",
            &["Evaluates to `-112` signed", "Adds integers"],
        );
    }
}
