//! Named types whose body is needed where LLVM does not have it.
//!
//! LLVM reads a file once, from top to bottom, and a struct is opaque to it until its definition.

use ll_syntax::{Attribute, Name, Namespace, Opcode, Symbol, TextRange, Word};
use rustc_hash::FxHashSet;

use super::Checker;
use crate::body::{Instruction, SourceMap};
use crate::diagnostic::{Code, Diagnostic};
use crate::ty::Type;

pub(super) fn check(checker: &mut Checker, instruction: &Instruction, source: &SourceMap) {
    let first = instruction.operands.first();
    let is_aligned = || instruction.attributes.iter().any(|it| it.word == Word::Attribute(Attribute::Align));
    let (ty, span) = match instruction.opcode {
        Opcode::GetElementPtr if instruction.operands.len() > 1 => (&instruction.stated, instruction.stated_span),
        Opcode::Alloca | Opcode::Load => (&instruction.stated, instruction.stated_span),
        Opcode::Store | Opcode::ExtractValue | Opcode::InsertValue if let Some(first) = first => {
            (&first.ty, first.type_span)
        }
        _ => return,
    };
    let (Some(span), Type::Named(_) | Type::Array { .. } | Type::Struct { .. }) = (span, ty) else { return };
    let range = source[span];
    let incomplete = match instruction.opcode {
        Opcode::ExtractValue | Opcode::InsertValue => {
            needs_fields(checker, ty, range);
            return;
        }
        // Only the default alignment needs the size this early.
        Opcode::Alloca | Opcode::Load | Opcode::Store if is_aligned() => return,
        _ => first_incomplete(checker, ty),
    };
    if let Some(name) = incomplete {
        checker.report(report(checker, name, range, &format!("`{}` needs the size of", instruction.opcode)));
    }
}

/// Reports a named type whose fields are not known yet, and returns whether it did.
pub(super) fn needs_fields(checker: &mut Checker, ty: &Type, range: TextRange) -> bool {
    let Type::Named(name) = ty else { return false };
    let is_missing = is_incomplete(checker, name);
    if is_missing {
        checker.report(report(checker, name.clone(), range, "this needs the fields of"));
    }
    is_missing
}

fn is_incomplete(checker: &Checker, name: &Name) -> bool {
    checker.imports.is_defined_after(name, checker.item) || checker.imports.definition(name) == Some(None)
}

fn first_incomplete(checker: &Checker, ty: &Type) -> Option<Name> {
    if !checker.imports.has_incomplete_types(checker.item) {
        return None;
    }
    let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        match ty {
            Type::Named(name) if is_incomplete(checker, name) => return Some(name.clone()),
            Type::Named(name) if seen.insert(name) => pending.extend(checker.imports.definition(name).flatten()),
            Type::Array { .. } | Type::Struct { .. } => pending.extend(ty.parts()),
            _ => {}
        }
    }
    None
}

fn report(checker: &Checker, name: Name, range: TextRange, need: &str) -> Diagnostic {
    let is_opaque = checker.imports.definition(&name) == Some(None);
    let symbol = Symbol::new(Namespace::Type, name);
    let cause = if is_opaque { "which is opaque" } else { "which is defined only later" };
    let diagnostic = Diagnostic::new(Code::IncompleteType, range, format!("{need} `{symbol}`, {cause}"));
    let diagnostic = diagnostic.related_symbol(symbol, "defined here");
    if is_opaque {
        diagnostic
    } else {
        diagnostic.note("LLVM reads a file in one pass: move the definition above this use")
    }
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn a_body_must_come_before_it_is_needed() {
        check(
            "
%Outer = type { %Late }
%Hidden = type opaque
@fine = global %Late zeroinitializer
@early = global %Late { i8 1 }
;                     ^^^^^^^^ incomplete-type
define void @f(ptr %p) {
  %a = alloca %Outer
;             ^^^^^^ incomplete-type: `%Late`, which is defined only later
  %b = alloca %Late, align 1
  %c = getelementptr %Hidden, ptr %p, i64 1
;                    ^^^^^^^ incomplete-type: opaque
  ret void
}
%Late = type { i8 }",
        );
    }
}
