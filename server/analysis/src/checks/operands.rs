//! The types that each instruction takes.

use ll_syntax::{Opcode, Shape};

use super::Checker;
use crate::body::{Instruction, Operand, SourceMap};
use crate::diagnostic::{Cause, Code, Diagnostic, Edit, Fix};
use crate::ty::Type;

/// What an operand must be, in words and as a test.
struct Rule(&'static str, fn(&Type) -> bool);

const INTEGERS: Rule = Rule("an integer or a vector of integers", |ty| ty.scalar().is_int());
const FLOATS: Rule = Rule("a floating-point number or a vector of them", |ty| ty.scalar().is_float());
const COMPARABLE: Rule = Rule("an integer or a pointer", |ty| ty.scalar().is_int() || ty.scalar().is_pointer());
const INTEGER: Rule = Rule("an integer", Type::is_int);
const POINTER: Rule = Rule("a pointer", Type::is_pointer);
const POINTERS: Rule = Rule("a pointer or a vector of pointers", |ty| ty.scalar().is_pointer());
const VECTOR: Rule = Rule("a vector", |ty| ty.lanes().is_some());
const MASK: Rule = Rule("a vector of `i32`", |ty| ty.lanes().is_some() && *ty.scalar() == Type::Int(32));
const CONDITION: Rule = Rule("an `i1`", |ty| *ty == Type::BOOL);
const CONDITIONS: Rule = Rule("an `i1` or a vector of `i1`", |ty| *ty.scalar() == Type::BOOL);
const LABEL: Rule = Rule("a `label`", |ty| *ty == Type::LABEL);
const VALUE: Rule = Rule("a value", |ty| *ty != Type::VOID && !matches!(ty, Type::Function(_)));

/// The rule for each leading operand, and for all the rest.
fn rules(instruction: &Instruction) -> (&'static [Rule], &'static Rule) {
    use Opcode::*;
    match instruction.opcode {
        opcode if opcode.takes_floats() => (&[FLOATS], &VALUE),
        opcode if opcode.shape() == Shape::Binary => (&[INTEGERS], &VALUE),
        ICmp => (&[COMPARABLE], &VALUE),
        Select => (&[CONDITIONS], &VALUE),
        Br if instruction.operands.len() > 1 => (&[CONDITION], &LABEL),
        Switch => (&[INTEGER], &VALUE),
        IndirectBr => (&[POINTER], &LABEL),
        Alloca => (&[INTEGER], &VALUE),
        Load | CmpXchg | AtomicRmw => (&[POINTER], &VALUE),
        Store => (&[VALUE, POINTER], &VALUE),
        GetElementPtr => (&[POINTERS], &INTEGERS),
        ExtractElement => (&[VECTOR], &INTEGER),
        InsertElement => (&[VECTOR, VALUE], &INTEGER),
        ShuffleVector => (&[VECTOR, VECTOR], &MASK),
        _ => (&[], &VALUE),
    }
}

pub(super) fn check(checker: &mut Checker, instruction: &Instruction, source: &SourceMap) {
    let (leading, rest) = rules(instruction);
    let broken_rule = instruction.operands.iter().enumerate().find_map(|(index, operand)| {
        let is_case_target = instruction.opcode == Opcode::Switch && index % 2 == 1;
        let Rule(what, holds) = if is_case_target { &LABEL } else { leading.get(index).unwrap_or(rest) };
        // A later version may compute with bytes.
        let is_known = !operand.ty.is_vague() || is_byte(&operand.ty) && !checker.llvm_is_newer();
        (is_known && !holds(&operand.ty)).then(|| invalid(instruction, source, operand, what))
    });
    checker
        .diagnostics
        .extend(broken_rule.or_else(|| disagreement(instruction, source)).or_else(|| named_void(instruction, source)));
}

fn is_byte(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Byte(_))
}

fn invalid(instruction: &Instruction, source: &SourceMap, operand: &Operand, what: &str) -> Diagnostic {
    use Opcode::*;
    let (opcode, ty) = (instruction.opcode, &operand.ty);
    let message = format!("`{opcode}` needs {what} here, not {}", ty.brief());
    let diagnostic = Diagnostic::new(Code::InvalidOperand, source[operand.type_span.unwrap_or(operand.span)], message);
    let twins =
        [(Add, FAdd), (Sub, FSub), (Mul, FMul), (SDiv, FDiv), (UDiv, FDiv), (SRem, FRem), (URem, FRem), (ICmp, FCmp)];
    let twin = twins.into_iter().find_map(|(integer, float)| match ty.scalar() {
        scalar if opcode == integer && scalar.is_float() => Some(float),
        scalar if opcode == float && scalar.is_int() => Some(integer),
        _ => None,
    });
    match twin {
        Some(twin) => diagnostic
            .note(format!("{} takes `{twin}`", ty.brief()))
            .fix(instruction.flags.is_empty().then(|| Fix::change_to(source[instruction.opcode_span], twin))),
        None if is_byte(ty) => diagnostic.note("a byte type only carries bits: `bitcast` it to compute with them"),
        None if matches!(opcode, Br | Select) && ty.is_int() => {
            diagnostic.note("compare it with zero first: `icmp ne`").cause(Cause::WantedType(Type::BOOL))
        }
        None if opcode.shape() == Shape::Binary && ty.is_pointer() => {
            diagnostic.note("addresses are computed with `getelementptr`, or converted with `ptrtoint`")
        }
        None if opcode == Store && instruction.operands[0].ty.is_pointer() => {
            diagnostic.note("`store` takes the value first, then the address")
        }
        None => diagnostic,
    }
}

/// Operands that must have the type of another.
fn disagreement(instruction: &Instruction, source: &SourceMap) -> Option<Diagnostic> {
    use Opcode::*;
    let same = |model: &Operand, expected: &Type, operand: &Operand, what: &str| {
        if operand.ty.agrees_with(expected) {
            return None;
        }
        let range = source[operand.type_span?];
        let message = format!("{what} must have the type {}, not {}", expected.brief(), operand.ty.brief());
        let diagnostic = Diagnostic::new(Code::TypeMismatch, range, message).fix(Fix::change_to(range, expected));
        Some(
            diagnostic
                .cause(Cause::WantedType(expected.clone()))
                .related(source[model.type_span?], "because of this type"),
        )
    };
    match (instruction.opcode, &instruction.operands[..]) {
        (Select, [condition, a, b]) => same(a, &a.ty, b, "the second choice").or_else(|| {
            let lanes_differ =
                condition.ty.lanes().is_some() && condition.ty.lanes() != a.ty.lanes() && !a.ty.is_vague();
            lanes_differ.then(|| same(a, &Type::BOOL.with_lanes(a.ty.lanes()), condition, "the condition"))?
        }),
        (CmpXchg, [_, a, b]) => same(a, &a.ty, b, "the new value"),
        (ShuffleVector, [a, b, _]) => same(a, &a.ty, b, "the second vector"),
        (InsertElement, [vector, element, _]) if !vector.ty.is_vague() => {
            same(vector, vector.ty.scalar(), element, "the element")
        }
        (Switch, [value, _, cases @ ..]) => {
            cases.iter().step_by(2).find_map(|case| same(value, &value.ty, case, "each case"))
        }
        (opcode, [a, b]) if matches!(opcode.shape(), Shape::Binary | Shape::Compare) => {
            same(a, &a.ty, b, "the second operand")
        }
        _ => None,
    }
}

fn named_void(instruction: &Instruction, source: &SourceMap) -> Option<Diagnostic> {
    if instruction.result != Type::VOID {
        return None;
    }
    let (name, span) = instruction.name.as_ref().filter(|(name, _)| !name.is_empty())?;
    // A `tail` comes before the opcode.
    let words = instruction.flags.first().map(|flag| flag.span).into_iter().chain([instruction.opcode_span]);
    let assignment = source[*span].cover_offset(words.map(|word| source[word].start()).min()?);
    let message = format!("this `{}` has no result to name", instruction.opcode);
    let fix = Fix::new(format!("Remove `%{name} =`"), [Edit::Replace(assignment, String::new())]);
    Some(Diagnostic::new(Code::NamedVoid, source[*span], message).fix(fix))
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::{check, check_with};

    #[test]
    fn bytes_are_moved_but_not_computed_with() {
        check_with(
            Some(23),
            "
define void @f(b8 %a, <2 x b8> %v, ptr %p) {
  %b = add b8 %a, 1
;          ^^ invalid-operand: `bitcast`
  %c = select i1 true, b8 %a, b8 7
  %d = insertelement <2 x b8> %v, b8 %c, i32 0
  %e = bitcast <2 x b8> %d to i16
  store b8 %c, ptr %p
  ret void
}",
        );
    }

    #[test]
    fn each_instruction_checks_its_operands() {
        check(
            "
define void @f(i32 %n, float %x, ptr %p, <2 x i8> %v) {
  %a = add float %x, %x
;          ^^^^^ invalid-operand: takes `fadd`
  %b = fcmp oeq i32 %n, %n
;               ^^^ invalid-operand
  store ptr %p, i32 %n
;               ^^^ invalid-operand: the value first
  %c = select i1 true, i32 %n, i64 0
;                              ^^^ type-mismatch
  %d = insertelement <2 x i8> %v, i32 %n, i32 0
;                                 ^^^ type-mismatch
  %e = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i64> zeroinitializer
;                                              ^^^^^^^^^ invalid-operand
  %g = store i32 %n, ptr %p
; ^^ named-void
  br i32 %n, label %next, label %next
;    ^^^ invalid-operand: icmp ne
next:
  switch i32 %n, label %next [ i8 1, label %next ]
;                              ^^ type-mismatch
}",
        );
    }
}
