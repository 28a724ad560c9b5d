//! Constants that do not have the type that is written before them.

use ll_syntax::{Element, Keyword, Kind, Node, Token, Word, ast};

use super::{Checker, incomplete_types, literals, obsolete, spelling, strings};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix, count};
use crate::operation::{Operand, Operation, operands_of};
use crate::ty::Type;

pub(super) fn initializer(checker: &mut Checker, global: ast::GlobalDef) {
    let Some(mut value) = global.value().map(|value| Operand::new(value, checker.imports)) else { return };
    if matches!(global.keyword(), Some(Keyword::Global | Keyword::Constant)) {
        (value.ty, value.type_range) = (checker.imports.lower_child(*global), global.ty().map(ast::Type::range));
    }
    check(checker, &value);
}

#[inline]
pub(super) fn check(checker: &mut Checker, operand: &Operand) {
    match operand.value {
        Some(Element::Token(token)) if token.kind() == Kind::Local || operand.ty.is_vague() => {}
        Some(Element::Token(token)) if token.kind() == Kind::Global => global(checker, operand, token),
        Some(Element::Token(token)) => literals::check(checker, operand, token),
        Some(Element::Node(node)) => compound(checker, operand, node),
        None => {}
    }
}

/// `found` is the type that the value really has.
fn expect_type(checker: &mut Checker, operand: &Operand, value: Element, what: &str, found: &Type) {
    if !found.agrees_with(&operand.ty) {
        let message = format!("{what} has the type {}, not {}", found.brief(), operand.ty.brief());
        let fix = operand.type_range.map(|range| Fix::change_to(range, found));
        let mut diagnostic = Diagnostic::new(Code::TypeMismatch, value.range(), message).fix(fix);
        if value.kind() == Kind::Global && !operand.ty.is_pointer() {
            diagnostic = diagnostic.note("a global's name is its address: `load` reads what it holds");
        }
        checker.report(diagnostic);
    }
}

fn global(checker: &mut Checker, operand: &Operand, token: Token) {
    let Some(global) = checker.imports.global(&token.name()) else { return };
    let found = checker.imports.resolve(&global.pointer_type);
    if !found.agrees_with(&operand.ty) {
        expect_type(checker, operand, Element::Token(token), &format!("`{}`", token.text()), &found);
    }
}

fn compound(checker: &mut Checker, operand: &Operand, node: Node) {
    match node.kind() {
        Kind::StringValue => strings::check(checker, operand, node),
        Kind::ArrayValue | Kind::VectorValue | Kind::StructValue => aggregate(checker, operand, node),
        Kind::ConstantExpr => {
            let Some(operation) = Operation::new(ast::Operation(node), checker.imports) else { return };
            if !obsolete::removed_expression(checker, &operation, &operand.ty)
                && !super::instruction(checker, &operation)
            {
                expect_type(checker, operand, Element::Node(node), "this expression", &operation.result);
            }
        }
        Kind::SpecialValue if let Some(head) = node.token(Kind::Word).filter(|head| head.word() == Word::Unknown) => {
            let known = ll_syntax::Opcode::ALL.iter().filter(|it| it.constant_versions().is_some()).map(|it| it.text());
            spelling::unknown(checker, head, "constant expression", known.chain(["splat", "ptrauth", "blockaddress"]));
        }
        Kind::SpecialValue if node.has_keyword(Keyword::Splat) => {
            for element in operands_of(node, checker.imports) {
                let splat = element.ty.clone().with_lanes(operand.ty.lanes().or(Some((1, false))));
                expect_type(checker, operand, Element::Node(node), "this vector", &splat);
                check(checker, &element);
            }
        }
        Kind::Operand => check(checker, &Operand::new(ast::Operand(node), checker.imports)),
        _ => node.nodes().for_each(|inner| compound(checker, operand, inner)),
    }
}

fn aggregate(checker: &mut Checker, operand: &Operand, node: Node) {
    let (imports, ty) = (checker.imports, &operand.ty);
    let given = node.operands().count();
    let is_packed_value = node.token(Kind::LAngle).is_some();
    let (wanted, noun) = match (node.kind(), imports.body(ty)) {
        (Kind::ArrayValue, Type::Array { length, .. }) => (*length, "element"),
        (Kind::VectorValue, Type::Vector { length, is_scalable: false, .. }) => (u64::from(*length), "element"),
        (Kind::StructValue, _) if given > 0 && incomplete_types::needs_fields(checker, ty, node.range()) => return,
        (Kind::StructValue, Type::Named(_)) => return,
        (Kind::StructValue, Type::Struct { .. })
            if given == 0 && matches!(ty, Type::Named(name) if imports.is_defined_after(name, checker.item)) =>
        {
            return;
        }
        (Kind::StructValue, Type::Struct { fields, is_packed }) if *is_packed == is_packed_value => {
            (fields.len() as u64, "field")
        }
        _ if ty.is_vague() => return,
        (kind, _) => {
            let what = match kind {
                Kind::ArrayValue => "an array",
                Kind::VectorValue => "a vector of fixed length",
                _ if is_packed_value => "a packed struct",
                _ => "a struct that is not packed",
            };
            return checker.report(Diagnostic::new(
                Code::TypeMismatch,
                node.range(),
                format!("this is {what}, not {}", ty.brief()),
            ));
        }
    };
    if wanted != given as u64 {
        let message = format!("{} has {}, but this has {given}", ty.brief(), count(wanted, noun));
        let resized = match ty {
            Type::Array { element, .. } => Some(Type::Array { length: given as u64, element: element.clone() }),
            _ => None,
        };
        let fix = operand.type_range.zip(resized).map(|(range, resized)| Fix::change_to(range, resized));
        checker.report(Diagnostic::new(Code::ElementCount, node.range(), message).fix(fix));
        // The fields after a missing one would all be out of place.
        if node.kind() == Kind::StructValue {
            return;
        }
    }
    // An array of the wrong type has it in every element, so one diagnostic and one fix serve them all.
    let mut reported: Option<usize> = None;
    for (index, element) in (0..).zip(node.operands()) {
        checker.step();
        let element = Operand::new(element, imports);
        let mismatch = imports.element(ty, Some(index)).filter(|expected| !expected.agrees_with(&element.ty));
        let (Some(expected), Some(range)) = (mismatch, element.type_range) else {
            check(checker, &element);
            continue;
        };
        if let Some(first) = reported {
            checker.diagnostics[first].fixes[0].edits.push(Edit::Replace(range, expected.to_string()));
            continue;
        }
        if node.kind() != Kind::StructValue {
            reported = Some(checker.diagnostics.len());
        }
        let message =
            format!("{noun} {index} of {} has the type {}, not {}", ty.brief(), expected.brief(), element.ty.brief());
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
