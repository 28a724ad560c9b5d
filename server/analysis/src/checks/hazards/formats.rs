//! The formats of `printf` and `scanf`, against the arguments that follow them.

use ll_syntax::Keyword;

use super::{accesses, c_calls};
use crate::diagnostic::{Cause, Code, Diagnostic, count};
use crate::facts::{Action, Extent, FormatCall, PlacedFact, Places};
use crate::ty::Type;

/// What one argument must be.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Int(u32),
    Double,
    LongDouble,
    Pointer,
    String,
    /// A pointer to at least so many bytes, which are written.
    Room(u32),
}

pub(super) fn check(places: &Places, fact: &PlacedFact) -> Option<Diagnostic> {
    let Action::Format(index) = fact.action else { return None };
    let (call, format) = (&fact.part.formats[index as usize], fact.place?);
    let wanted = conversions(format.bytes()?.split(|&byte| byte == 0).next()?, call)?;
    let warn = |range, message| places.warning(Code::FormatMismatch, range, format.object, message);
    let shift = places.function.statements[fact.statement].shift;
    // More arguments than the format takes do no harm.
    if wanted.len() > call.arguments.len() {
        let (needs, given) = (count(wanted.len(), "argument"), call.arguments.len());
        return Some(warn(
            fact.range,
            format!("this format takes {needs}, but `{}` gets {given} after it", call.callee.name),
        ));
    }
    for ((text, wanted), (ty, range, pointer)) in wanted.iter().zip(&call.arguments) {
        if let Some(right) = mismatch(*wanted, ty, call) {
            let warning = warn(*range + shift, format!("`{text}` takes {}, not {}", right.brief(), ty.brief()));
            return Some(if right.is_pointer() { warning } else { warning.cause(Cause::WantedType(right)) });
        }
        let (range, Some(place)) = (pointer.range + shift, places.find(fact.statement, *pointer, fact.part)) else {
            continue;
        };
        let warning = match wanted {
            Wanted::String => c_calls::unterminated(places, range, place),
            Wanted::Room(size) => accesses::write(places, range, place, Extent::new(Some((*size).into()), None)),
            _ => None,
        };
        if warning.is_some() {
            return warning;
        }
    }
    None
}

/// The right type, if the argument has another. One that only lacks its promotion has a warning of its own.
fn mismatch(wanted: Wanted, ty: &Type, call: &FormatCall) -> Option<Type> {
    let (fits, right) = match wanted {
        Wanted::Int(bits) => (
            ty.scalar_bits()
                .filter(|_| ty.is_int())
                .map(|it| it.max(32))
                .or(ty.is_pointer().then_some(call.pointer_bits))
                == Some(bits),
            Type::Int(bits),
        ),
        Wanted::Double => {
            (matches!(ty, Type::Keyword(Keyword::Double | Keyword::Float)), Type::Keyword(Keyword::Double))
        }
        Wanted::LongDouble => (ty.is_float() || !ty.is_int() && !ty.is_pointer(), Type::Keyword(Keyword::X86Fp80)),
        Wanted::Pointer | Wanted::String | Wanted::Room(_) => {
            (ty.is_pointer() || *ty == Type::Int(call.pointer_bits), Type::pointer(0))
        }
    };
    (!fits && *ty != Type::Unknown).then_some(right)
}

/// Each argument that a format takes, with its conversion. There are none for a format with any extension.
fn conversions(format: &[u8], call: &FormatCall) -> Option<Vec<(String, Wanted)>> {
    let (mut all, mut rest) = (Vec::new(), format);
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        let end = start + 1 + rest[start + 1..].iter().position(|byte| !b"0123456789-+ #'.*hljztLq".contains(byte))?;
        let (text, letter) = (String::from_utf8_lossy(&rest[start..=end]).into_owned(), rest[end]);
        rest = &rest[end + 1..];
        let length = text[..end - start].trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        let bits = match length {
            "hh" => 8,
            "h" => 16,
            "" => 32,
            "l" => call.long_bits,
            "z" | "t" => call.pointer_bits,
            "ll" | "j" | "q" | "L" => 64,
            _ => return None,
        };
        if letter == b'[' {
            let first = usize::from(rest.starts_with(b"^")) + 1;
            rest = &rest[first + rest.get(first..)?.iter().position(|&byte| byte == b']')? + 1..];
        }
        let wanted = match (letter, call.is_input) {
            (b'%', _) | (b'm', false) => continue,
            (b'n', _) | (b'd' | b'i' | b'o' | b'u' | b'x' | b'X', true) => Wanted::Room(bits / 8),
            (b'd' | b'i' | b'o' | b'u' | b'x' | b'X', false) => Wanted::Int(bits.max(32)),
            (b'a' | b'e' | b'f' | b'g' | b'A' | b'E' | b'F' | b'G', true) => {
                Wanted::Room(if length.is_empty() { 4 } else { 8 })
            }
            (b'a' | b'e' | b'f' | b'g' | b'A' | b'E' | b'F' | b'G', false) => {
                if length == "L" {
                    Wanted::LongDouble
                } else {
                    Wanted::Double
                }
            }
            (b'c' | b's' | b'[' | b'p', true) => Wanted::Room(1),
            (b'c', false) => Wanted::Int(32),
            // With a precision, the string need not end.
            (b's', false) if length.is_empty() && !text.contains('.') => Wanted::String,
            (b's' | b'p', false) => Wanted::Pointer,
            _ => return None,
        };
        // A star is a width to print with, or a field to skip.
        match (text.matches('*').count(), call.is_input) {
            (1.., true) => continue,
            (stars, _) => all.extend(std::iter::repeat_n(("*".to_owned(), Wanted::Int(32)), stars)),
        }
        all.push((text, wanted));
    }
    Some(all)
}
