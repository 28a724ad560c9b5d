//! Locals used with another type than they have, and returns of the wrong type.

use ll_syntax::Opcode;
use rustc_hash::FxHashSet;

use crate::cfg::Cfg;
use crate::diagnostic::{Cause, Code, Diagnostic, Fix};
use crate::function::{Function, LocalKind};
use crate::ty::Type;

pub(super) fn check(function: &Function, _: &Cfg, diagnostics: &mut Vec<Diagnostic>) {
    // One wrong type shows at a value's every use, and gives the using instruction a wrong result. Statements that
    // are part of a reported fault are in doubt from then on.
    let mut in_doubt = FxHashSet::default();
    let is_mismatch = |(_, used): &(usize, &crate::Use)| {
        function.resolve(&used.name).is_some_and(|local| !function.type_of(local).agrees_with(&used.ty))
    };
    let mut mismatches: Vec<_> = function.uses().filter(is_mismatch).collect();
    // A phi may name later values, whose own faults come first.
    mismatches.sort_by_key(|&(index, _)| function.statements[index].opcode() == Some(Opcode::Phi));
    let (mut reported_ranges, mut reported_names_and_types) = (FxHashSet::default(), FxHashSet::default());
    let doubt = function.numbers_in_doubt_from();
    for (index, used) in mismatches {
        let (user, Some(local)) = (&function.statements[index], function.resolve(&used.name)) else { continue };
        let definition = function.statements[local.statement].statement;
        let is_value = local.kind != LocalKind::Block;
        let is_unreliable = user.statement.is_broken
            || user.statement.is_faulty
            || local.is_ambiguous
            || (local.is_implicit && doubt.is_some());
        if is_unreliable || (is_value && (definition.is_faulty || in_doubt.contains(&local.statement))) {
            continue;
        }
        // The fault is where such a type is written, and LLVM reports it there.
        if function.type_of(local).is_impossible() {
            in_doubt.insert(index);
            continue;
        }
        let is_new_place = used.written.is_none_or(|range| reported_ranges.insert(range + user.shift));
        let is_new_pair = reported_names_and_types.insert((&used.name, used.ty.brief()));
        in_doubt.insert(index);
        if !is_new_place || !is_new_pair {
            continue;
        }
        let (name, actual) = (&used.name, function.type_of(local));
        let message = match (is_value, used.ty == Type::LABEL) {
            (false, _) => format!("`%{name}` is a block, not a value of the type {}", used.ty.brief()),
            (true, true) => format!("`%{name}` is a value of the type {}, not a block", actual.brief()),
            (true, false) => format!("`%{name}` has the type {}, not {}", actual.brief(), used.ty.brief()),
        };
        let fix = match used.written {
            Some(written) if is_value && used.ty != Type::LABEL => Some(Fix::change_to(written + user.shift, actual)),
            _ => None,
        };
        let mut diagnostic = Diagnostic::new(Code::TypeMismatch, used.range + user.shift, message)
            .related(function.focus(local), "defined here")
            .fix(fix);
        if definition.kind == crate::StatementKind::Instruction(Opcode::Alloca) && !used.ty.is_pointer() {
            diagnostic = diagnostic.note("`alloca` gives an address: `load` reads what it holds");
        }
        diagnostics.push(diagnostic);
    }
    returns(function, diagnostics);
}

fn returns(function: &Function, diagnostics: &mut Vec<Diagnostic>) {
    let Some(header) = function.header().filter(|it| !it.is_broken && !it.result.is_impossible()) else { return };
    for &(shift, part) in &function.parts {
        for (range, ty) in part.returns.iter().filter(|(_, ty)| !ty.agrees_with(&header.result)) {
            let (range, Some(declared)) = (*range + shift, header.result_range) else { continue };
            let declared = declared + function.parts[0].0;
            let message = format!("the function returns {}, not {}", header.result.brief(), ty.brief());
            let retype =
                (*ty != Type::VOID && header.result != Type::VOID).then(|| Fix::change_to(range, &header.result));
            let redeclare = Fix { title: format!("Make the function return `{ty}`"), ..Fix::change_to(declared, ty) };
            let diagnostic = Diagnostic::new(Code::ReturnType, range, message)
                .related(declared, "declared here")
                .cause(Cause::WantedType(header.result.clone()));
            // With the value's own type wrong too, the line has one fault: its type.
            let is_the_same_fault = |other: &Diagnostic| {
                other.code == Code::TypeMismatch && other.fixes.first().is_some_and(|fix| Some(fix) == retype.as_ref())
            };
            if !diagnostics.iter().rev().take(100).any(is_the_same_fault) {
                diagnostics.push(diagnostic.fix(retype).fix(redeclare));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn one_wrong_type_is_one_error() {
        check(
            "
define i32 @f(i32 %a, i32 %b) {
  %sum = add i64 %a, %b
;                ^^ type-mismatch: has the type `i32`, not `i64`
  %twice = add i32 %sum, %sum
  %slot = alloca i32
  %bad = add i32 %slot, 1
;                ^^^^^ type-mismatch: `load`
  %worse = add i32 %slot, 2
  ret i64 %twice
;         ^^^^^^ type-mismatch
}",
        );
    }

    #[test]
    fn results_have_the_types_that_llvm_gives_them() {
        check(
            "
%S = type { i8, [2 x float] }
define void @f(%S %s, <2 x i32> %v, ptr addrspace(1) %p) {
  %e = extractvalue %S %s, 1, 0
  %c = icmp eq <2 x i32> %v, %v
  %g = getelementptr i8, ptr addrspace(1) %p, <2 x i32> %v
  %x = cmpxchg ptr addrspace(1) %p, i8 0, i8 1 monotonic monotonic
  %w = shufflevector <2 x i32> %v, <2 x i32> %v, <4 x i32> zeroinitializer
  call void (...) poison(float %e, <2 x i1> %c, <2 x ptr addrspace(1)> %g, { i8, i1 } %x, <4 x i32> %w)
  ret i8 0
;     ^^ return-type
}",
        );
    }
}
