//! The parser's errors, with a guess at what was meant.

use ll_syntax::{Class, ErrorKind, Keyword, Kind, Opcode, Parse, TextRange};

use super::Checker;
use super::spelling::closest;
use crate::diagnostic::{Code, Diagnostic, Edit, Fix};

pub(super) fn check(checker: &mut Checker, tree: &Parse) {
    for error in &tree.errors {
        let code = if error.kind == ErrorKind::TooDeep { Code::NestingLimit } else { Code::Syntax };
        let diagnostic = Diagnostic::new(code, error.range, &error.message);
        checker.report(match error.kind {
            ErrorKind::Missing(token) => diagnostic.fix(insert(error.range, token)),
            ErrorKind::UnknownWord(kind) => explain_word(diagnostic, &error.found, kind),
            _ => diagnostic,
        });
    }
}

/// Only a closing bracket makes a line whole by itself.
fn insert(previous: TextRange, token: &str) -> Option<Fix> {
    let text = match token {
        "}" => "\n}",
        ")" | "]" | ">" => token,
        _ => return None,
    };
    Some(Fix::new(format!("Add `{token}`"), [Edit::insert(previous.end(), text.to_owned())]))
}

/// Words that other languages have for something in IR.
const BORROWED: &[(&str, &str)] = &[
    ("return", "ret"),
    ("goto", "br"),
    ("jmp", "br"),
    ("div", "sdiv"),
    ("rem", "srem"),
    ("mod", "srem"),
    ("cmp", "icmp"),
    ("gep", "getelementptr"),
    ("int", "i32"),
    ("bool", "i1"),
    ("char", "i8"),
    ("long", "i64"),
    ("u8", "i8"),
    ("u16", "i16"),
    ("u32", "i32"),
    ("u64", "i64"),
    ("f16", "half"),
    ("f32", "float"),
    ("f64", "double"),
    ("nullptr", "null"),
    ("NULL", "null"),
];

fn explain_word(diagnostic: Diagnostic, word: &str, kind: Kind) -> Diagnostic {
    let of_class = |class| Keyword::ALL.iter().filter(move |it| it.class() == class).map(|it| it.text());
    let borrowed = BORROWED.iter().find(|(foreign, _)| *foreign == word).map(|(_, ours)| *ours);
    let meant = borrowed.or_else(|| match kind {
        Kind::Opcode => closest(word, Opcode::ALL.iter().map(|it| it.text()).chain(of_class(Class::Tail))),
        Kind::TypeKeyword => closest(word, of_class(Class::Type)),
        Kind::ConstantKeyword => closest(word, of_class(Class::Constant)),
        _ => closest(word, ["define", "declare", "attributes", "target", "source_filename"]),
    });
    let range = diagnostic.range;
    match meant {
        Some(meant) => diagnostic.fix(Fix::change_to(range, meant)),
        None if kind == Kind::ConstantKeyword => diagnostic.note("a name needs `%` or `@` before it"),
        None if kind == Kind::Opcode => diagnostic.note("a label needs `:` after it, and a result `%` before it"),
        None => diagnostic,
    }
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn each_broken_line_has_one_error_and_still_defines_its_name() {
        check(
            "
define i32 @f(i32 %a) {
  %b = ad i32 %a, 1
;      ^^ syntax: expected an instruction
  %c = add i32 %b 1
;                 ^ syntax: expected `,`
  %d = add i32 %c,
;                ^ syntax: expected a value after `,`
  %e = call i32 @f(i32 %d
;                      ^^ syntax: expected `)`
  %g = call i32 @f(%e)
;                  ^^ syntax: expected a type before
  %h = add flot %g, %g
;          ^^^^ syntax: expected a type
  %i = alloca i32 }
;                 ^ syntax
  call void @\"f(ptr %i)
;           ^^^^^^^^^^^ syntax: never closed
  ret i32 %h
}
!0 = !{!\"a\"}",
        );
    }

    #[test]
    fn a_broken_header_keeps_its_parameters() {
        check(
            "
define i32 @f(int %a, i32 %b) {
;             ^^^ syntax: expected a type
  %c = add i32 %a, %b
  ret i32 %c
}",
        );
    }

    #[test]
    fn a_definition_without_its_equals_sign_still_defines() {
        check(
            "
%T type { i8 }
;  ^^^^ syntax: expected `=`
@g global %T zeroinitializer
;  ^^^^^^ syntax
!0 !{ptr @g}
;  ^ syntax
!1 = !{!0, ptr @g, %T undef}",
        );
    }

    #[test]
    fn a_broken_line_casts_no_blame_on_others() {
        check(
            "
define i32 @f(%a, i32) {
;             ^^ undefined-type
  = add i32 %a, %0
; ^ syntax
  %p = br phi
;         ^^^ syntax
  %sum = add i32 %2, %p
  br %sum
;    ^^^^ syntax: a type before
  ret %sum
;     ^^^^ syntax: a type before
}",
        );
    }

    #[test]
    fn a_misspelt_label_is_still_a_label() {
        check(
            "
define void @f() {
  br label %done
done
;^^^ syntax: needs `:`
  br label %last
%last:
;^^^^ syntax: has no `%`
  ret void
}",
        );
    }

    #[test]
    fn a_missing_brace_leaves_the_next_function_alone() {
        check(
            "
define void @f() {
  ret void
;     ^^^^ syntax: expected `}`

define void @g() {
  ret void
}",
        );
    }
}
