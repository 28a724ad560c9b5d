//! Calls that disagree with their own written type, which LLVM rejects, or with their callee, which it does not.

use ll_syntax::{Shape, Symbol};

use super::{Checker, obsolete_calls};
use crate::body::{Instruction, SourceMap, Value};
use crate::diagnostic::{Cause, Code, Diagnostic, Edit, Fix, count};
use crate::signature::{GlobalKind, calling_convention};
use crate::ty::{FunctionType, Type};

pub(super) fn check(checker: &mut Checker, call: &Instruction, source: &SourceMap) {
    if call.opcode.shape() != Shape::Call {
        return;
    }
    if let Type::Function(written) = &call.stated
        && let Some(error) = arguments(call, source, written, "the call's type", Code::CallArguments)
    {
        return checker.report(error);
    }
    if let Some(obsolete) = obsolete_calls::to_constant(call, source, checker.imports) {
        return checker.report(obsolete);
    }
    let Some(Value::Global(name)) = call.callee() else { return };
    let symbol = Symbol::global(name);
    // LLVM checks intrinsics itself, after it has upgraded the old ones.
    if symbol.is_intrinsic() {
        return;
    }
    let Some(global) = checker.imports.global(&symbol.name).filter(|it| it.kind == GlobalKind::Function) else {
        return;
    };
    let Type::Function(declared) = checker.imports.resolve(&global.value_type) else { return };

    let warnings =
        [signature(call, source, &declared, &symbol), convention(call, source, &global.calling_convention, &symbol)];
    for warning in warnings.into_iter().flatten() {
        let warning = warning.note("LLVM accepts this, but the behaviour of the call is undefined");
        checker.report(warning.related_symbol(symbol.clone(), "the callee"));
    }
}

fn arguments(
    call: &Instruction,
    source: &SourceMap,
    ty: &FunctionType,
    owner: impl std::fmt::Display,
    code: Code,
) -> Option<Diagnostic> {
    let (given, wanted) = (call.arguments().len(), ty.params.len());
    if given < wanted || (given > wanted && !ty.is_variadic) {
        let at_least = if ty.is_variadic { "at least " } else { "" };
        let message = format!("{owner} takes {at_least}{}, but gets {given}", count(wanted, "argument"));
        return Some(Diagnostic::new(
            code,
            source[call.operands.first()?.span].cover(source[call.arguments_span?]),
            message,
        ));
    }
    let mut pairs = call.arguments().iter().zip(&ty.params).zip(1..);
    let ((argument, param), position) = pairs.find(|((argument, param), _)| !argument.ty.agrees_with(param))?;
    let message = format!("{owner} takes {} as argument {position}, not {}", param.brief(), argument.ty.brief());
    let range = source[argument.type_span?];
    let is_literal = matches!(argument.value, Value::Int(_)) && param.is_int();
    Some(
        Diagnostic::new(code, range, message)
            .cause(Cause::WantedType(param.clone()))
            .fix(is_literal.then(|| Fix::change_to(range, param))),
    )
}

fn signature(call: &Instruction, source: &SourceMap, declared: &FunctionType, callee: &Symbol) -> Option<Diagnostic> {
    // C's `int f()` has no prototype, and may be called with anything.
    if declared.is_variadic && declared.params.is_empty() {
        return None;
    }
    let name = std::fmt::from_fn(|f| write!(f, "`{callee}`"));
    if let Some(warning) = arguments(call, source, declared, &name, Code::SignatureMismatch) {
        return Some(warning);
    }
    let is_written_variadic = matches!(&call.stated, Type::Function(written) if written.is_variadic);
    let message = if !call.result.agrees_with(&declared.result) {
        format!("{name} returns {}, not {}", declared.result.brief(), call.result.brief())
    } else if declared.is_variadic && !is_written_variadic {
        format!("{name} is variadic, so the call must spell out its type")
    } else if is_written_variadic && !Type::Function(declared.clone().into()).agrees_with(&call.stated) {
        format!("{name} takes `{}`, not what the call spells out", declared.param_list())
    } else {
        return None;
    };
    let range = source[call.stated_span?];
    let right = if declared.is_variadic { Type::Function(declared.clone().into()) } else { declared.result.clone() };
    Some(Diagnostic::new(Code::SignatureMismatch, range, message).fix(Fix::change_to(range, right)))
}

fn convention(call: &Instruction, source: &SourceMap, declared: &str, callee: &Symbol) -> Option<Diagnostic> {
    let used = calling_convention(call.calling_convention().map(|it| it.text.as_str()));
    // A number may be another spelling of a name.
    let is_number = |name: &str| name.strip_prefix("cc").is_some_and(|rest| rest.parse::<u32>().is_ok());
    if used == declared || (is_number(&used) != is_number(declared) && used != "ccc" && declared != "ccc") {
        return None;
    }
    let written = call.calling_convention().map(|it| source[it.span]);
    let after_flags = call.attributes.first().map(|it| it.span).into_iter().chain(call.stated_span);
    let place = after_flags.map(|span| source[span].start()).min()?;
    let edit = match written {
        Some(range) if declared == "ccc" => Edit::Delete(range),
        Some(range) => Edit::Replace(range, declared.to_owned()),
        None => Edit::insert(place, format!("{declared} ")),
    };
    let message = format!("`{callee}` has the calling convention `{declared}`, but is called with `{used}`");
    let diagnostic = Diagnostic::new(Code::CallingConvention, written.unwrap_or(source[call.opcode_span]), message);
    Some(diagnostic.fix(Fix::new(format!("Call with `{declared}`"), [edit])))
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn calls_are_compared_with_their_callees() {
        check(
            "
declare i32 @printf(ptr, ...)
declare fastcc i64 @two(i64, i64)
declare void @old(...)
define void @f(ptr %s) {
  call i32 (ptr, ...) @printf(ptr %s, i32 1)
  call i32 @printf(ptr %s, i32 1)
;      ^^^ signature-mismatch: variadic
  call i32 (ptr, ...) @printf()
;                     ^^^^^^^^^ call-arguments: at least 1 argument
  call fastcc i64 @two(i64 1)
;                 ^^^^^^^^^^^ signature-mismatch: 2 arguments, but gets 1
  call fastcc i64 @two(i64 1, i32 2)
;                             ^^^ signature-mismatch: argument 2
  call fastcc void @two(i64 1, i64 2)
;             ^^^^ signature-mismatch: returns `i64`
  call i64 @two(i64 1, i64 2)
; ^^^^ calling-convention
  call void (i32, ...) @old(i32 1)
  ret void
}",
        );
    }
}
