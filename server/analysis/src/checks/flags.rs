//! Flags and predicates that an opcode does not take.

use ll_syntax::{Class, Keyword, Opcode, Shape, Word};

use super::{Checker, SpannedText, spelling};
use crate::body::{Instruction, SourceMap};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix};

pub fn predicates(opcode: Opcode) -> &'static [Keyword] {
    use Keyword::*;
    match opcode {
        Opcode::ICmp => &[Eq, Ne, Slt, Sgt, Sle, Sge, Ult, Ugt, Ule, Uge],
        Opcode::FCmp => &[Oeq, One, Olt, Ogt, Ole, Oge, Ord, Uno, Ueq, Une, Ult, Ugt, Ule, Uge, True, False],
        _ => &[],
    }
}

pub(super) fn check(checker: &mut Checker, instruction: &Instruction, source: &SourceMap) {
    let (opcode, predicates) = (instruction.opcode, predicates(instruction.opcode));
    for flag in &instruction.flags {
        let (word, flag) = (flag.word, SpannedText { text: &flag.text, range: source[flag.span] });
        match word {
            Word::Unknown => {
                let is_atomic = matches!(opcode.shape(), Shape::Atomic(_) | Shape::Load);
                let atomic = Keyword::ALL
                    .iter()
                    .filter(|it| is_atomic && matches!(it.class(), Class::Ordering | Class::AtomicOperation));
                let known = opcode.flags().iter().chain(atomic).chain(predicates).map(|it| it.text());
                spelling::unknown(checker, flag, if predicates.is_empty() { "flag" } else { "predicate" }, known);
            }
            _ if checker.llvm_is_newer() => {}
            Word::Keyword(keyword) => match keyword.class() {
                Class::Predicate if !predicates.contains(&keyword) => {
                    checker.report(predicate(opcode, flag, predicates))
                }
                Class::Flag | Class::FastMath if !opcode.flags().contains(&keyword) => {
                    checker.report(stray(opcode, flag))
                }
                _ => {}
            },
            _ => {}
        }
    }
}

fn stray(opcode: Opcode, flag: SpannedText) -> Diagnostic {
    let diagnostic = Diagnostic::new(Code::InvalidFlag, flag.range, format!("`{opcode}` takes no `{}`", flag.text))
        .fix(Fix::new(format!("Remove `{}`", flag.text), [Edit::Delete(flag.range)]));
    let taken: Vec<_> = opcode.flags().iter().map(|flag| format!("`{flag}`")).collect();
    if taken.is_empty() { diagnostic } else { diagnostic.note(format!("its flags are {}", taken.join(", "))) }
}

fn predicate(opcode: Opcode, flag: SpannedText, predicates: &[Keyword]) -> Diagnostic {
    if predicates.is_empty() {
        return stray(opcode, flag);
    }
    let predicates: Vec<_> = predicates.iter().map(|it| it.text()).collect();
    // The last two letters are the relation, so `slt` in an `fcmp` suggests `olt`.
    let relation = &flag.text[flag.text.len() - 2..];
    let same_relation = predicates.iter().find(|predicate| predicate.ends_with(relation));
    Diagnostic::new(Code::InvalidFlag, flag.range, format!("`{}` is not a predicate of `{opcode}`", flag.text))
        .note(format!("its predicates are {}", predicates.join(", ")))
        .fix(same_relation.map(|meant| Fix::change_to(flag.range, meant)))
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn flags_belong_to_their_opcodes() {
        check(
            "
define void @f(i8 %a, float %x, ptr %p) {
  %1 = and nsw i8 %a, 1
;          ^^^ invalid-flag
  %2 = fcmp fast eq float %x, %x
;                ^^ invalid-flag: oeq
  %3 = icmp lt i8 %a, 1
;           ^^ unknown-keyword
  %4 = add nuw nsw i8 %a, 1
  %5 = cmpxchg weak volatile ptr %p, i8 0, i8 1 acq_rel monotonic
  ret void
}",
        );
    }
}
