//! Blocks that do not end in a terminator.

use crate::cfg::Cfg;
use crate::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::function::Function;
use crate::ty::Type;

pub(super) fn check(function: &Function, _: &Cfg, diagnostics: &mut Vec<Diagnostic>) {
    let Some(header) = function.header() else { return };
    if !function.parts.iter().any(|(_, part)| part.has_body) {
        return;
    }
    let leave = match &header.result {
        &Type::VOID => "ret void".to_owned(),
        Type::Unknown => "unreachable".to_owned(),
        result if result.is_int() => format!("ret {result} 0"),
        result => format!("ret {result} zeroinitializer"),
    };
    let has_no_lines = function.statements.iter().all(|it| it.statement.kind == crate::StatementKind::Param);
    if let Some((shift, brace)) = function.parts.last().and_then(|(shift, part)| Some((*shift, part.closing_brace?)))
        && has_no_lines
    {
        let insert = Edit::insert(brace.start() + shift, format!("  {leave}\n"));
        let diagnostic = Diagnostic::new(Code::MissingTerminator, brace + shift, "the function's body is empty");
        diagnostics.push(
            diagnostic
                .note("a function without a body is a `declare`")
                .fix(Fix::new(format!("Add `{leave}`"), [insert])),
        );
    }
    for (index, block) in function.blocks.iter().enumerate().filter(|(_, block)| block.terminator.is_none()) {
        let last = &function.statements[block.statements.end - 1];
        let next = function.blocks.get(index + 1);
        // A broken line may be the terminator.
        let starts_broken = next.is_some_and(|next| function.statements[next.statements.start].statement.is_broken);
        if last.statement.is_broken || starts_broken {
            continue;
        }
        let local = &function.locals[block.local];
        let message = match local.is_implicit {
            true if index == 0 => "the entry block has no terminator".to_owned(),
            true => "this code follows a terminator, so it is a block of its own, which has no terminator".to_owned(),
            false => format!("block `%{}` has no terminator", local.name),
        };
        let mut diagnostic = Diagnostic::new(Code::MissingTerminator, last.range(), message).note(match next {
            Some(_) => "blocks do not fall through: each must end in `br`, `ret` or another terminator",
            None => "a function does not return by itself: each block must end in `ret`, `br` or another terminator",
        });
        if block.statements.len() > 1 {
            diagnostic = diagnostic.related(function.focus(local), "the block starts here");
        }
        let natural = next.map_or(leave.clone(), |_| format!("br label %{}", function.block_name(index + 1)));
        let add = |text: &str| Fix::new(format!("Add `{text}`"), [Edit::LineAfter(last.range(), text.to_owned())]);
        diagnostics.push(diagnostic.fix(add(&natural)).fix((natural != "unreachable").then(|| add("unreachable"))));
    }
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn a_missing_terminator_has_no_follow_on_errors() {
        check(
            "
define i8 @f(i1 %c) {
start:
  br i1 %c, label %left, label %join
left:
  %a = add i8 1, 2
; ^^^^^^^^^^^^^^^^ missing-terminator: do not fall through
join:
  %b = phi i8 [ %a, %left ], [ 0, %start ]
; ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ missing-terminator: does not return
}
define void @g() { }
;                  ^ missing-terminator: empty",
        );
    }
}
