//! Syntax that old tutorials and old frontends still have, and LLVM no longer does.

use ll_syntax::{Keyword, Kind, Node, Opcode, Shape};

use super::{Checker, NodeContext};
use crate::body::{Instruction, Operand, SourceMap};
use crate::constant::Constant;
use crate::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::ty::Type;

/// Earlier versions lack `ptr`, or take it only in a module that has no typed pointers.
const FIRST_TO_MIX_POINTERS: u32 = 16;

/// `ptr*`. `outermost` has all the stars, which go together.
pub(super) fn pointer_to_ptr(checker: &mut Checker, outermost: Node, context: NodeContext) {
    if context.parent.kind() == Kind::TypedPointerType {
        return;
    }
    let mut innermost = outermost;
    while let Some(inner) = innermost.node(Kind::TypedPointerType) {
        innermost = inner;
    }
    let Type::Pointer { space: inner_space, pointee: None } = Type::of_child(innermost) else { return };
    let space = outermost.attribute(Keyword::Addrspace).map_or(String::new(), |space| format!(" {}", *space));
    // `ptr addrspace(1)*` may be a pointer to such a pointer, or what is left of `i8 addrspace(1)*`.
    let has_one_reading = inner_space == 0 || innermost.range() != outermost.range();
    let fix = Fix::change_to(outermost.range(), format!("ptr{space}")).keeping_meaning(has_one_reading);
    let diagnostic = Diagnostic::new(Code::PointerToPtr, innermost.range(), "`ptr` takes no `*`");
    checker.report(diagnostic.note("`ptr` has no pointee type, so a pointer to a pointer is `ptr` too").fix(fix));
}

/// `load i64* %p`
pub(super) fn missing_element_type(checker: &mut Checker, instruction: &Instruction, source: &SourceMap) {
    let opcode = instruction.opcode;
    if !matches!(opcode.shape(), Shape::Load | Shape::GetElementPtr) || instruction.stated_span.is_some() {
        return;
    }
    let Some(pointer @ Operand { type_span: Some(span), .. }) = instruction.operands.first() else { return };
    let (range, address) = (source[*span], pointer.value.to_string());
    let what = if opcode == Opcode::Load { "the type that it loads" } else { "the type that it indexes" };
    let diagnostic =
        Diagnostic::new(Code::ObsoleteSyntax, range, format!("`{opcode}` needs {what} before its pointer"));
    checker.report(match pointer.ty {
        Type::Pointer { space, pointee: Some(_) } if instruction.stated != Type::Unknown => {
            let has_ptr = checker.llvm.is_none_or(|version| version >= FIRST_TO_MIX_POINTERS);
            let pointer = if has_ptr { Type::pointer(space) } else { pointer.ty.clone() };
            let types = format!("{}, {pointer}", instruction.stated);
            let title = format!("Write `{opcode} {types} {address:.40}`");
            let fix = Fix::new(title, [Edit::Replace(range, types)]).keeping_meaning(true);
            diagnostic.note(format!("this is the obsolete `{opcode}` syntax of LLVM 3.6 and earlier")).fix(fix)
        }
        _ => diagnostic.note(format!("as in `{opcode} i32, ptr %p`")),
    });
}

/// Reports a constant expression that the chosen LLVM no longer has. One that folds is reported as a whole.
pub(super) fn removed_expression(
    checker: &mut Checker,
    operand: &Operand,
    instruction: &Instruction,
    source: &SourceMap,
) -> bool {
    let (opcode, Some(llvm)) = (instruction.opcode, checker.llvm) else { return false };
    let Some(versions) = opcode.constant_versions().filter(|versions| !versions.contains(llvm)) else { return false };
    let message = format!("`{opcode}` is no longer a constant expression in LLVM {llvm}");
    let folded =
        Constant::of(&operand.ty, &operand.value, checker.imports).and_then(|it| it.spell(&instruction.result));
    let range = source[instruction.span];
    let fix =
        folded.map(|value| Fix::new(format!("Fold to `{value}`"), [Edit::Replace(range, value)]).keeping_meaning(true));
    let is_folded = fix.is_some();
    let note = format!("it needs {versions}; later versions have only the instruction");
    checker.report(
        Diagnostic::new(Code::RemovedConstantExpression, source[instruction.opcode_span], message).note(note).fix(fix),
    );
    is_folded
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::{check, check_with};

    #[test]
    fn obsolete_pointers_and_loads() {
        check(
            "
define i64 @f(ptr** %p) {
;             ^^^^ pointer-to-ptr
  %v = load i64* %p
;           ^^^^ obsolete-syntax: LLVM 3.6
  %w = load ptr %p
;           ^^^ obsolete-syntax: as in
  ret i64 %v
}",
        );
    }

    #[test]
    fn removed_expressions_depend_on_the_version() {
        let global = "@g = global i32 udiv (i32 mul (i32 6, i32 2), i32 5)";
        check(&format!("{global}\n;               ^^^^ removed-constant-expression: LLVM 14 or earlier"));
        check_with(Some(14), global);
        check_with(None, global);
    }
}
