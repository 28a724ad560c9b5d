//! Constants that do not have the type that is written before them.

use ll_syntax::{Keyword, Name, Node, TextRange, Word, ast};

use super::{Checker, NodeContext, SpannedText, incomplete_types, literals, obsolete, spelling, strings};
use crate::body::{AggregateKind, Operand, SourceMap, Value};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix, count};
use crate::ty::Type;

/// An operand outside any instruction or initialiser, such as the `i32 1` in `!{i32 1}`.
pub(super) fn standalone_operand(checker: &mut Checker, node: Node, context: NodeContext) {
    if !context.skips_operands {
        let mut source = SourceMap::default();
        let operand = Operand::lower(ast::Operand(node), checker.imports, &mut source);
        check(checker, &operand, &source);
    }
}

pub(super) fn initializer(checker: &mut Checker, item: Node) {
    let global = ast::GlobalDef(item);
    let (imports, mut source) = (checker.imports, SourceMap::default());
    let node = global.value().and_then(|value| value.value()?.node());
    let is_variable = matches!(global.keyword(), Some(Keyword::Global | Keyword::Constant));
    let (Some(node), Some(kind), Some(ty), true) = (node, node.and_then(AggregateKind::of), global.ty(), is_variable)
    else {
        if let Some(value) = Operand::of_global(global, imports, &mut source) {
            check(checker, &value, &source);
        }
        return;
    };
    // There may be a million elements, so they are lowered one at a time.
    let (ty, type_range, length) = (imports.lower(ty), Some(ty.range()), node.operands().count());
    let mut aggregate = Aggregate { kind, length, ty: &ty, range: node.range(), type_range, reported: None };
    if aggregate.check_shape(checker) {
        for (index, element) in (0..).zip(node.operands()) {
            source.clear();
            let element = Operand::lower(element, imports, &mut source);
            aggregate.check_element(checker, index, &element, &source);
        }
    }
}

#[inline]
pub(super) fn check(checker: &mut Checker, operand: &Operand, source: &SourceMap) {
    match &operand.value {
        Value::Local(_) => {}
        Value::Global(_) | Value::Int(_) | Value::Float(_) | Value::Keyword(_) if operand.ty.is_vague() => {}
        Value::Global(name) => global(checker, operand, name, source),
        Value::Int(_) | Value::Float(_) | Value::Keyword(_) => {
            literals::check(checker, operand, source[operand.value_span]);
        }
        _ => compound(checker, operand, source),
    }
}

/// `found` is the type that the value really has.
fn expect_type(checker: &mut Checker, operand: &Operand, source: &SourceMap, what: &str, found: &Type) {
    if !found.agrees_with(&operand.ty) {
        let message = format!("{what} has the type {}, not {}", found.brief(), operand.ty.brief());
        let fix = operand.type_span.map(|span| Fix::change_to(source[span], found));
        let mut diagnostic = Diagnostic::new(Code::TypeMismatch, source[operand.value_span], message).fix(fix);
        if matches!(operand.value, Value::Global(_)) && !operand.ty.is_pointer() {
            diagnostic = diagnostic.note("a global's name is its address: `load` reads what it holds");
        }
        checker.report(diagnostic);
    }
}

fn global(checker: &mut Checker, operand: &Operand, name: &Name, source: &SourceMap) {
    let Some(global) = checker.imports.global(name) else { return };
    let found = checker.imports.resolve(&global.pointer_type);
    if !found.agrees_with(&operand.ty) {
        expect_type(checker, operand, source, &format!("`@{name}`"), &found);
    }
}

fn compound(checker: &mut Checker, operand: &Operand, source: &SourceMap) {
    match &operand.value {
        Value::String(text) => strings::check(checker, operand, text, source),
        Value::Aggregate(kind, elements) => {
            let (range, type_range) = (source[operand.value_span], operand.type_span.map(|span| source[span]));
            let mut aggregate =
                Aggregate { kind: *kind, length: elements.len(), ty: &operand.ty, range, type_range, reported: None };
            if aggregate.check_shape(checker) {
                for (index, element) in (0..).zip(elements) {
                    aggregate.check_element(checker, index, element, source);
                }
            }
        }
        Value::Expression(expression) => {
            if !obsolete::removed_expression(checker, operand, expression, source)
                && !super::instruction(checker, expression, source)
            {
                expect_type(checker, operand, source, "this expression", &expression.result);
            }
        }
        Value::Special(special) if special.head.word == Word::Unknown => {
            let head = SpannedText { text: &special.head.text, range: source[special.head.span] };
            let known = ll_syntax::Opcode::ALL.iter().filter(|it| it.constant_versions().is_some()).map(|it| it.text());
            spelling::unknown(checker, head, "constant expression", known.chain(["splat", "ptrauth", "blockaddress"]));
        }
        Value::Special(special) if special.head.word == Word::Keyword(Keyword::Splat) => {
            for element in &special.operands {
                let splat = element.ty.clone().with_lanes(operand.ty.lanes().or(Some((1, false))));
                expect_type(checker, operand, source, "this vector", &splat);
                check(checker, element, source);
            }
        }
        other => other.operands().iter().for_each(|inner| check(checker, inner, source)),
    }
}

/// An array, vector or struct that is being checked against its type.
struct Aggregate<'a> {
    kind: AggregateKind,
    length: usize,
    ty: &'a Type,
    range: TextRange,
    type_range: Option<TextRange>,
    /// An array of the wrong type has it in every element, so the diagnostic with this index serves them all.
    reported: Option<usize>,
}

impl Aggregate<'_> {
    fn is_struct(&self) -> bool {
        matches!(self.kind, AggregateKind::Struct | AggregateKind::PackedStruct)
    }

    fn noun(&self) -> &'static str {
        if self.is_struct() { "field" } else { "element" }
    }

    /// Returns whether the elements are worth checking.
    fn check_shape(&self, checker: &mut Checker) -> bool {
        let (ty, given) = (self.ty, self.length as u64);
        let Some(wanted) = self.wanted_length(checker) else { return false };
        if wanted == given {
            return true;
        }
        let message = format!("{} has {}, but this has {given}", ty.brief(), count(wanted, self.noun()));
        let resized = match ty {
            Type::Array { element, .. } => Some(Type::Array { length: given, element: element.clone() }),
            _ => None,
        };
        let fix = self.type_range.zip(resized).map(|(range, resized)| Fix::change_to(range, resized));
        checker.report(Diagnostic::new(Code::ElementCount, self.range, message).fix(fix));
        // The fields after a missing one would all be out of place.
        !self.is_struct()
    }

    /// There is none if the type is of another kind, which is reported, or is not known here.
    fn wanted_length(&self, checker: &mut Checker) -> Option<u64> {
        let (imports, ty) = (checker.imports, self.ty);
        if self.is_struct() {
            let is_defined_later = matches!(ty, Type::Named(name) if imports.is_defined_after(name, checker.item));
            if self.length > 0 && incomplete_types::needs_fields(checker, ty, self.range) {
                return None;
            }
            if matches!((imports.body(ty), is_defined_later), (Type::Named(_), _) | (Type::Struct { .. }, true)) {
                return None;
            }
        }
        let what = match (self.kind, imports.body(ty)) {
            (AggregateKind::Array, Type::Array { length, .. }) => return Some(*length),
            (AggregateKind::Vector, Type::Vector { length, is_scalable: false, .. }) => return Some((*length).into()),
            (AggregateKind::Struct, Type::Struct { fields, is_packed: false })
            | (AggregateKind::PackedStruct, Type::Struct { fields, is_packed: true }) => {
                return Some(fields.len() as u64);
            }
            _ if ty.is_vague() => return None,
            (AggregateKind::Array, _) => "an array",
            (AggregateKind::Vector, _) => "a vector of fixed length",
            (AggregateKind::PackedStruct, _) => "a packed struct",
            (AggregateKind::Struct, _) => "a struct that is not packed",
        };
        checker.report(Diagnostic::new(Code::TypeMismatch, self.range, format!("this is {what}, not {}", ty.brief())));
        None
    }

    fn check_element(&mut self, checker: &mut Checker, index: u64, element: &Operand, source: &SourceMap) {
        checker.step();
        let mismatch = checker.imports.element(self.ty, Some(index)).filter(|wanted| !wanted.agrees_with(&element.ty));
        let (Some(expected), Some(span)) = (mismatch, element.type_span) else {
            return check(checker, element, source);
        };
        let range = source[span];
        if let Some(first) = self.reported {
            return checker.diagnostics[first].fixes[0].edits.push(Edit::Replace(range, expected.to_string()));
        }
        if !self.is_struct() {
            self.reported = Some(checker.diagnostics.len());
        }
        let (noun, owner) = (self.noun(), self.ty.brief());
        let message =
            format!("{noun} {index} of {owner} has the type {}, not {}", expected.brief(), element.ty.brief());
        checker.report(Diagnostic::new(Code::TypeMismatch, range, message).fix(Fix::change_to(range, expected)));
    }
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn initialisers_have_their_types() {
        check(
            "
%word = type i16
%Pair = type { i8, %word }
@a = global [2 x i8] [i8 1]
;                    ^^^^^^ element-count: 2 elements, but this has 1
@b = global [2 x i8] [i16 1, i16 2]
;                     ^^^ type-mismatch
@c = global %Pair { i8 1, i16 2 }
@d = global %Pair <{ i8 1, i16 2 }>
;                 ^^^^^^^^^^^^^^^^^ type-mismatch: packed
@e = global i32 @c
;               ^^ type-mismatch: is its address
@f = global i32 ptrtoint (ptr @c to i64)
;               ^^^^^^^^^^^^^^^^^^^^^^^^ type-mismatch
@g = global <2 x i8> splat (i16 1)
;                    ^^^^^^^^^^^^^ type-mismatch
!0 = !{ptr addrspace(1) @c}
;                       ^^ type-mismatch",
        );
    }

    #[test]
    fn functions_are_in_the_program_address_space() {
        check(
            "target datalayout = \"P1\"\ndeclare void @f()\n@p = global ptr addrspace(1) @f\n@q = global ptr addrspace(\"P\") @f",
        );
    }
}
