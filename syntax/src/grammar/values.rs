//! Operands, constants and constant expressions.

use super::attributes::{self, Place};
use super::{instructions, list, metadata, types};
use crate::parser::Parser;
use crate::{Attribute, Class, Keyword, Kind, Opcode, Shape, Word};

/// A type and a value.
pub(super) fn operand(p: &mut Parser) {
    typed(p, |_| {});
}

/// A type, attributes and a value.
pub(super) fn argument(p: &mut Parser) {
    typed(p, |p| attributes::attributes(p, Place::Argument));
}

#[inline]
fn typed(p: &mut Parser, between: impl FnOnce(&mut Parser)) {
    p.node(Kind::Operand, |p| {
        let is_metadata = p.at_keyword(Keyword::Metadata);
        // Otherwise `%x` would pass for a named type, and the error would come a token late.
        let ends_here = match p.peek(1).kind {
            Kind::Local => p.peek(2).kind == Kind::Eq,
            Kind::Word if p.peek_word(1).class() == Some(Class::Tail) => true,
            Kind::Word => p.peek_word(1).opcode().is_some_and(|opcode| opcode.constant_versions().is_none()),
            next => {
                matches!(next, Kind::Comma | Kind::RParen | Kind::RBracket | Kind::RBrace | Kind::Label | Kind::Eof)
            }
        };
        if p.at(Kind::Local) && ends_here {
            return p.expected("a type before this value");
        }
        types::ty(p);
        between(p);
        if is_metadata { metadata::metadata(p) } else { value(p) }
    });
}

/// A value whose type follows from its place.
pub(super) fn untyped_operand(p: &mut Parser) {
    p.node(Kind::Operand, value);
}

#[inline]
pub(super) fn value(p: &mut Parser) {
    match p.kind() {
        Kind::Local | Kind::Global | Kind::Int | Kind::Float => p.bump(),
        _ if p.word().class() == Some(Class::Constant) => p.bump_as(Kind::ConstantKeyword),
        _ => p.nested(compound),
    }
}

fn compound(p: &mut Parser) {
    let is_call_like = p.peek(1).kind == Kind::LParen;
    match (p.kind(), p.word()) {
        (Kind::LBracket, _) => p.node(Kind::ArrayValue, |p| list(p, Kind::LBracket, Kind::RBracket, operand)),
        (Kind::LAngle, _) if p.peek(1).kind != Kind::LBrace => {
            p.node(Kind::VectorValue, |p| list(p, Kind::LAngle, Kind::RAngle, operand));
        }
        (Kind::LAngle | Kind::LBrace, _) => p.node(Kind::StructValue, |p| types::fields(p, operand)),
        (_, Word::Keyword(Keyword::C)) => p.node(Kind::StringValue, |p| {
            p.bump();
            p.expect(Kind::String);
        }),
        (_, Word::Keyword(Keyword::Asm)) => p.node(Kind::InlineAsm, inline_asm),
        (_, Word::Keyword(Keyword::Blockaddress)) => p.node(Kind::BlockAddress, |p| {
            p.bump();
            p.expect(Kind::LParen);
            function_and_block(p);
            p.expect(Kind::RParen);
        }),
        (_, Word::Keyword(Keyword::DsoLocalEquivalent | Keyword::NoCfi)) => p.node(Kind::SpecialValue, |p| {
            p.bump();
            p.expect(Kind::Global);
        }),
        (Kind::Word, Word::Keyword(Keyword::Splat | Keyword::Ptrauth) | Word::Unknown) if is_call_like => {
            p.node(Kind::SpecialValue, |p| {
                p.bump();
                list(p, Kind::LParen, Kind::RParen, operand);
            });
        }
        (_, Word::Opcode(opcode)) if opcode.constant_versions().is_some() => {
            p.node(Kind::ConstantExpr, |p| expression(p, opcode));
        }
        _ => p.expected_word(Kind::ConstantKeyword, "a value"),
    }
}

/// `@function, %block`
pub(super) fn function_and_block(p: &mut Parser) {
    p.expect(Kind::Global);
    p.expect(Kind::Comma);
    p.has_foreign_labels = true;
    if p.at(Kind::Local) { p.bump_as(Kind::ForeignLabel) } else { p.expected("a block, such as `%entry`") }
}

fn inline_asm(p: &mut Parser) {
    p.bump();
    while matches!(
        p.word(),
        Word::Keyword(Keyword::Sideeffect | Keyword::Inteldialect | Keyword::Unwind)
            | Word::Attribute(Attribute::Alignstack)
    ) {
        p.bump_as(Kind::Flag);
    }
    p.expect(Kind::String);
    p.expect(Kind::Comma);
    p.expect(Kind::String);
}

fn expression(p: &mut Parser, opcode: Opcode) {
    p.bump_as(Kind::Opcode);
    instructions::flags(p, opcode);
    p.expect(Kind::LParen);
    if opcode == Opcode::GetElementPtr {
        instructions::type_and_pointer(p)
    } else {
        operand(p)
    }
    if opcode.shape() == Shape::Cast {
        p.expect_keyword(Keyword::To);
        types::ty(p);
    }
    while p.eat(Kind::Comma) {
        if p.at_keyword(Keyword::Inrange) {
            p.bump_as(Kind::Flag);
        }
        if !(matches!(opcode.shape(), Shape::Indexed(_)) && p.eat(Kind::Int)) {
            operand(p);
        }
    }
    p.expect(Kind::RParen);
}
