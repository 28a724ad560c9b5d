//! Local names that are undefined, defined twice, or numbered out of order.

use ll_syntax::Name;

use crate::cfg::Cfg;
use crate::diagnostic::{Code, Diagnostic};
use crate::function::{Clash, Function, Local, LocalKind};
use crate::ty::Type;

pub(super) fn check(function: &Function, _: &Cfg, diagnostics: &mut Vec<Diagnostic>) {
    let doubt = function.numbers_in_doubt_from();
    for clash in &function.clashes {
        match *clash {
            Clash::Duplicate { local, earlier } => {
                let (local, earlier) = (&function.locals[local], &function.locals[earlier]);
                let message = format!("`%{}` is already defined", local.name);
                let diagnostic = Diagnostic::new(Code::DuplicateName, function.focus(local), message);
                let note = match local.kind == LocalKind::Block || earlier.kind == LocalKind::Block {
                    true => "blocks and values share one set of names",
                    false => "a value is assigned only once; give this one another name",
                };
                diagnostics.push(diagnostic.note(note).related(function.focus(earlier), "first defined here"));
            }
            Clash::Misnumbered { local, expected, owner }
                if doubt.is_none_or(|from| function.locals[local].statement < from) =>
            {
                diagnostics.push(misnumbered(function, &function.locals[local], expected, owner));
            }
            Clash::Misnumbered { .. } => {}
        }
    }
    for (index, used) in function.uses().filter(|(_, used)| function.resolve(&used.name).is_none()) {
        let user = &function.statements[index];
        let may_be_defined = match used.name {
            Name::Number(_) => doubt.is_some(),
            Name::Text(_) => used.ty != Type::LABEL && function.header().is_none_or(|header| header.is_broken),
        };
        if !user.statement.is_broken && !may_be_defined {
            let (code, what) =
                if used.ty == Type::LABEL { (Code::UndefinedLabel, "block") } else { (Code::UndefinedValue, "value") };
            let diagnostic =
                Diagnostic::new(code, used.range + user.shift, format!("{what} `%{}` is not defined", used.name));
            let twin = match &used.name {
                Name::Number(number) => Some(Name::Text(number.to_string().into())),
                Name::Text(text) => text.parse().ok().map(Name::Number),
            };
            diagnostics.push(match twin.filter(|twin| function.resolve(twin).is_some()) {
                Some(twin) => diagnostic.note(format!("`%{twin}` is another name: quotes turn a number into text")),
                None => diagnostic,
            });
        }
    }
}

fn misnumbered(function: &Function, local: &Local, expected: u32, owner: Option<usize>) -> Diagnostic {
    let message = format!("`%{}` is out of order: the next free number is {expected}", local.name);
    let diagnostic = Diagnostic::new(Code::Misnumbered, function.focus(local), message);
    let Some(owner) = owner.map(|owner| &function.locals[owner]) else {
        return diagnostic.note("numbers must rise from the top of a function to its end");
    };
    let what = match (owner.kind, owner.is_implicit) {
        (_, false) => return diagnostic.related(function.focus(owner), "already used here"),
        (LocalKind::Param, _) => "an unnamed parameter",
        (LocalKind::Block, _) if owner.block == 0 => "the entry block, which has no label,",
        (LocalKind::Block, _) => "a hidden block, which starts with the code after a terminator,",
        (LocalKind::Result, _) => "an instruction whose result has no name",
    };
    let taken = format!("`%{}`", owner.name);
    diagnostic.note(format!("{what} has taken {taken}")).related(function.focus(owner), format!("this is {taken}"))
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn unnamed_things_take_numbers_and_gaps_are_allowed() {
        check(
            "
define i8 @f(i8, i8 %named, i8) {
  add i8 %0, %1
  br label %7
7:
  %\"7\" = phi i8 [ %3, %2 ]
  %\"\" = add i8 %\"7\", 1
  ret i8 %8
}",
        );
    }

    #[test]
    fn one_wrong_number_is_one_error() {
        check(
            "
define i8 @f(i8) {
  %1 = add i8 %0, 1
; ^^ misnumbered: the entry block
  %2 = add i8 %1, 1
  br label %3
  br label %3
; ^^^^^^^^^^^ unreachable-block
  3:
; ^ misnumbered: a hidden block
  %4 = add i8 %2, 1
  ret i8 %4
}",
        );
    }

    #[test]
    fn undefined_and_duplicate_names() {
        check(
            "
define i8 @f(i8 %a, i8 %\"0\") {
start:
  %a = add i8 %0, %gone
; ^^ duplicate-name: only once
;             ^^ undefined-value: another name
;                 ^^^^^ undefined-value
  br label %nowhere
;          ^^^^^^^^ undefined-label
}",
        );
    }
}
