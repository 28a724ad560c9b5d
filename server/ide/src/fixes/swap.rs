//! Operands in the wrong order: those of a `store`, and the entries of a phi.

use ll_analysis::{Code, Diagnostic, Edit, Fix, LocalKind, Operand, Snapshot, Span, Value};
use ll_syntax::Opcode;

pub(super) fn fix(module: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    if !matches!(diagnostic.code, Code::InvalidOperand | Code::TypeMismatch | Code::NotDominated) {
        return None;
    }
    let (instruction, source) = module.instruction_at(diagnostic.range.start())?;
    let swap = |a: Span, b: Span| {
        [(a, b), (b, a)].map(|(to, from)| Edit::Replace(source[to], module.slice(source[from]).into_owned()))
    };
    match (instruction.opcode, &instruction.operands[..]) {
        (Opcode::Store, [value, address]) if diagnostic.code == Code::InvalidOperand => {
            Some(Fix::new("Swap the value and the address", swap(value.span, address.span)))
        }
        (Opcode::Store, [value, address]) if diagnostic.code == Code::TypeMismatch => {
            Some(Fix::new("Swap the value and the address", swap(value.value_span, address.value_span)))
        }
        (Opcode::Phi, [first, _, second, _]) if diagnostic.code == Code::NotDominated => {
            Some(Fix::new("Swap the values of the two entries", swap(first.span, second.span)))
        }
        (Opcode::Phi, operands) => module.with_function(&module.item_at(diagnostic.range.start())?, |function| {
            let is_block = |it: &Operand| matches!(&it.value, Value::Local(name) if function.resolve(name).is_some_and(|it| it.kind == LocalKind::Block));
            let reversed = operands.as_chunks().0.iter().filter(|[value, block]| is_block(value) && !is_block(block));
            Fix::new("Put the value before the block", reversed.flat_map(|[value, block]| swap(value.span, block.span)))
        }),
        _ => None,
    }
}
