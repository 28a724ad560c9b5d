//! String constants whose length is not their type's, most often because of an escape from C.

use ll_syntax::{TextRange, TextSize, span, unescape};

use super::Checker;
use crate::body::{Operand, SourceMap};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix, count};
use crate::ty::Type;

const NOTE: &str = "IR has only `\\\\` and two hex digits as escapes";

/// `string` is the text between the quotes.
pub(super) fn check(checker: &mut Checker, operand: &Operand, string: &str, source: &SourceMap) {
    if operand.ty.is_vague() {
        return;
    }
    let (range, type_range) = (source[operand.value_span], operand.type_span.map(|span| source[span]));
    let quoted = TextRange::new(range.end() - TextSize::of(string) - TextSize::of("\"\""), range.end());
    let actual = unescape(string).len() as u64;
    let fitting = Type::Array { length: actual, element: Type::Int(8).into() };
    let resize = type_range.map(|range| Fix::change_to(range, &fitting));
    let wanted = match &operand.ty {
        Type::Array { length, element } if element.is_vague() || **element == Type::Int(8) => *length,
        other => {
            let message = format!("this string has the type `{fitting}`, not {}", other.brief());
            return checker.report(Diagnostic::new(Code::TypeMismatch, range, message).fix(resize));
        }
    };
    let escapes = c_escapes(string, usize::from(quoted.start()) + 1);
    let explained = escapes.first().map(|first| format!("`\\{}` is two literal bytes: {NOTE}", first.letter));
    let rewrite = escapes.first().map(|first| {
        let edits = escapes.iter().map(|escape| Edit::Replace(escape.range, escape.hex.clone()));
        Fix::new(format!("Write `\\{}` as `{}`", first.letter, first.hex), edits)
    });
    if wanted == actual {
        if let (Some(message), Some(mut rewrite)) = (explained, rewrite) {
            let shorter = Type::Array { length: actual - escapes.len() as u64, element: Type::Int(8).into() };
            rewrite.edits.extend(type_range.map(|range| Edit::Replace(range, shorter.to_string())));
            checker.report(Diagnostic::new(Code::CEscape, quoted, message).fix(rewrite));
        }
        return;
    }
    let message = format!("this string has {}, but its type has room for {wanted}", count(actual, "byte"));
    let diagnostic = Diagnostic::new(Code::StringLength, range, message);
    let diagnostic = match explained {
        Some(note) if wanted + escapes.len() as u64 == actual => diagnostic.note(note).fix(rewrite),
        Some(note) => diagnostic.note(note),
        None if wanted == actual + 1 && !string.ends_with("\\00") => {
            let before_quote = TextRange::empty(range.end() - TextSize::new(1));
            let terminate = Fix::new("Add `\\00`", [Edit::Replace(before_quote, "\\00".to_owned())]);
            diagnostic.note("a string does not end in a zero byte unless `\\00` is written").fix(terminate)
        }
        None => diagnostic,
    };
    checker.report(diagnostic.fix(resize));
}

/// An escape that C has and IR lacks.
struct Escape {
    letter: char,
    range: TextRange,
    hex: String,
}

fn c_escapes(text: &str, start: usize) -> Vec<Escape> {
    let (mut escapes, mut next) = (Vec::new(), 0);
    while let Some(at) = text.get(next..).and_then(|rest| rest.find('\\')).map(|length| next + length) {
        next = at + 1;
        let byte = match text.as_bytes()[next..] {
            [b'\\', ..] => {
                next += 1;
                continue;
            }
            [b'n', ..] => b'\n',
            [b't', ..] => b'\t',
            [b'r', ..] => b'\r',
            [b'0'] => 0,
            [b'0', after, ..] if !after.is_ascii_hexdigit() => 0,
            _ => continue,
        };
        let letter = char::from(text.as_bytes()[next]);
        escapes.push(Escape { letter, range: span(start + at, start + at + 2), hex: format!("\\{byte:02X}") });
    }
    escapes
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn strings_are_measured_in_bytes() {
        check(
            r#"
@a = constant [5 x i8] c"é\\n\00"
@b = constant [4 x i8] c"no\n\00"
;                      ^^^^^^^^^^ string-length: two literal bytes
@c = constant [3 x i8] c"no"
;                      ^^^^^ string-length: zero byte
@d = constant [3 x i8] c"a\n"
;                       ^^^^^ c-escape
@e = constant ptr c"a"
;                 ^^^^ type-mismatch"#,
        );
    }
}
