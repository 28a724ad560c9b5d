//! `call i32 (i8*, ...)* @printf(…)`: up to LLVM 3.6, a call named the type of the pointer to its callee.
//!
//! Later versions accept the line, as a call that returns that pointer and is not variadic. Only the callee's own type
//! tells the two apart.

use ll_syntax::{Opcode, Shape, TextRange};

use crate::body::{Instruction, SourceMap, Value};
use crate::cfg::Cfg;
use crate::diagnostic::{Code, Diagnostic};
use crate::function::Function;
use crate::imports::Imports;
use crate::ty::{FunctionType, Type};

/// A call to a global, or to a cast of one.
pub(super) fn to_constant(call: &Instruction, source: &SourceMap, imports: &Imports) -> Option<Diagnostic> {
    let written = function_behind(&call.stated)?;
    let is_type_of_callee = match call.callee()? {
        Value::Global(callee) => {
            let Type::Function(declared) = &imports.global(callee)?.value_type else { return None };
            // With pointees left out, a function that returns such a pointer may look like what it returns.
            let returns_the_pointer = imports.resolve(&declared.result) == call.stated;
            let written = imports.resolve(&Type::Function(written.clone().into()));
            !returns_the_pointer && imports.resolve(&Type::Function(declared.clone())).agrees_with(&written)
        }
        Value::Expression(cast) => cast.result == call.stated,
        _ => false,
    };
    is_type_of_callee.then(|| diagnostic(call.opcode, source[call.opcode_span]))
}

pub(super) fn through_locals(function: &Function, _: &Cfg, diagnostics: &mut Vec<Diagnostic>) {
    for placed in &function.statements {
        let written = &placed.statement.ty;
        if function_behind(written).is_none() {
            continue;
        }
        let (Some(opcode), Some(first)) = (placed.opcode(), placed.uses.first()) else { continue };
        // Of a call's operands, only the callee is written without a type.
        let is_callee = opcode.shape() == Shape::Call && first.written.is_none();
        let Some(local) = function.resolve(&first.name) else { continue };
        if is_callee && !local.is_ambiguous && function.type_of(local) == written {
            diagnostics.push(diagnostic(opcode, first.range + placed.shift));
        }
    }
}

fn function_behind(ty: &Type) -> Option<&FunctionType> {
    let Type::Pointer { space: 0, pointee: Some(pointee) } = ty else { return None };
    if let Type::Function(function) = &**pointee { Some(function) } else { None }
}

fn diagnostic(opcode: Opcode, range: TextRange) -> Diagnostic {
    Diagnostic::new(Code::ObsoleteCall, range, format!("`{opcode}` names its callee's type without a `*`"))
        .note("this is the syntax of LLVM 3.6 and earlier: later versions take the pointer for the result's type")
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn the_type_of_the_callee_is_not_the_type_of_the_result() {
        check(
            "
declare i32 @printf(i8*, ...)
declare i8* (i32)* @handler(i32)
define void @f(i8* %s, void (...)* %log, void (...)* ()* %get) {
  call i32 (i8*, ...)* @printf(i8* %s)
; ^^^^ obsolete-call
  call void (...)* %log(i32 1)
;                  ^^^^ obsolete-call
  call void (...)* bitcast (i32 (i8*, ...)* @printf to void (...)*)(i8* %s)
; ^^^^ obsolete-call
  call i8* (i32)* @handler(i32 1)
  call void (...)* %get()
  ret void
}",
        );
    }
}
