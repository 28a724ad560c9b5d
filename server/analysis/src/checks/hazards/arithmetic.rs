//! Constant operands that make an instruction undefined, or its result poison.

use ll_syntax::{Keyword, Opcode};

use crate::body::{Instruction, Operand, SourceMap, Value};
use crate::checks::Checker;
use crate::diagnostic::{Code, Diagnostic, count};

/// A scalar itself, or the lanes of a constant vector.
fn lanes(operand: &Operand) -> &[Operand] {
    match &operand.value {
        Value::Aggregate(..) | Value::Special(_) => operand.value.operands(),
        _ => std::slice::from_ref(operand),
    }
}

#[inline]
pub(super) fn check(checker: &Checker, instruction: &Instruction, source: &SourceMap) -> Option<Diagnostic> {
    use Opcode::*;
    let warn =
        |code, operand: &Operand, message: String| Some(Diagnostic::new(code, source[operand.value_span], message));
    match (instruction.opcode, &instruction.operands[..]) {
        (UDiv | SDiv | URem | SRem, [_, divisor]) => {
            let is_zero = |it: &&Operand| {
                it.value == Value::Keyword(Keyword::Zeroinitializer) || it.integer(checker.imports) == Some(0)
            };
            warn(
                Code::DivisionByZero,
                lanes(divisor).iter().find(is_zero)?,
                format!("`{}` by zero is undefined behaviour", instruction.opcode),
            )
        }
        // A lane of poison may be one that nothing reads.
        (Shl | LShr | AShr, [_, amount]) => {
            let width = amount.ty.scalar().scalar_bits()?;
            let is_too_far =
                |it: &Operand| it.integer(checker.imports).is_some_and(|by| !(0..i64::from(width)).contains(&by));
            let first = lanes(amount).first().filter(|_| lanes(amount).iter().all(is_too_far))?;
            warn(
                Code::OversizedShift,
                amount,
                format!("shifting `i{width}` by {} gives poison: the most is {}", first.value, width.checked_sub(1)?),
            )
        }
        (ExtractElement | InsertElement, [vector, .., index]) => {
            let (length, _) = vector.ty.lanes().filter(|(_, is_scalable)| !is_scalable)?;
            // The index has no sign, so `i1 true` is 1.
            let lane = index.integer(checker.imports).filter(|&lane| lane >= length.into())?;
            warn(
                Code::LaneOutOfRange,
                index,
                format!("{} has {}, so index {lane} gives poison", vector.ty.brief(), count(length, "lane")),
            )
        }
        (
            Br | Switch,
            [condition @ Operand { value: Value::Keyword(word @ (Keyword::Undef | Keyword::Poison)), .. }, ..],
        ) => warn(Code::BranchOnUndef, condition, format!("a branch on `{word}` is undefined behaviour")),
        _ => None,
    }
}
