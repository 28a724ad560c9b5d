//! Attributes and everything of their shape: a word with optional arguments, a string pair or a group number.

use super::{types, values};
use crate::parser::Parser;
use crate::{Attribute, Class, Keyword, Kind, Word};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// Linkage, calling convention and result attributes.
    BeforeType,
    /// Between a parameter's type and its optional name.
    Parameter,
    /// Between an argument's type and its value.
    Argument,
    /// After a signature, a call's arguments or a global.
    Trailing,
}

pub(super) fn attributes(p: &mut Parser, place: Place) {
    while at_attribute(p, place) {
        attribute(p);
    }
}

#[inline]
fn at_attribute(p: &Parser, place: Place) -> bool {
    match (p.kind(), p.word()) {
        (Kind::Word, Word::Attribute(_)) => true,
        (Kind::String, _) => place != Place::Argument || !ends_operand(p, 1),
        (Kind::GroupId, _) => place == Place::Trailing,
        (Kind::Word, Word::Keyword(keyword)) => match keyword.class() {
            Class::Property => matches!(place, Place::BeforeType | Place::Trailing),
            Class::Linkage | Class::Preemption | Class::Visibility | Class::Storage | Class::CallingConvention => {
                place == Place::BeforeType
            }
            _ => false,
        },
        // A word from a newer LLVM, unless it reads better as a misspelt type, value or opcode.
        (Kind::Word, Word::Unknown) => match place {
            Place::BeforeType => p.peek(1).kind == Kind::LParen || at_unknown_word_before_type(p),
            Place::Parameter => true,
            Place::Argument => !ends_operand(p, 1),
            Place::Trailing => !p.peek(0).line_first,
        },
        _ => false,
    }
}

fn ends_operand(p: &Parser, n: usize) -> bool {
    p.peek(n).line_first || matches!(p.peek(n).kind, Kind::Comma | Kind::RParen | Kind::RBracket)
}

pub(super) fn at_unknown_word_before_type(p: &Parser) -> bool {
    let is_before_type = match p.peek(1).kind {
        Kind::SizedType | Kind::LBrace | Kind::LAngle => true,
        // A phi's `[ %a, %b ]` is no type.
        Kind::LBracket => p.peek(2).kind == Kind::Int,
        Kind::Word => p.peek_word(1).class() != Some(Class::Constant) && p.peek_word(1) != Word::Keyword(Keyword::To),
        Kind::Local => {
            !ends_operand(p, 2) && p.peek(2).kind != Kind::LParen && p.peek_word(2) != Word::Keyword(Keyword::To)
        }
        _ => false,
    };
    p.at_unknown_word() && !p.peek(1).line_first && is_before_type
}

pub(super) fn attribute(p: &mut Parser) {
    p.node(Kind::Attribute, |p| {
        let (kind, word, text) = (p.kind(), p.word(), p.text());
        let follows_comma = p.previous().kind == Kind::Comma;
        p.bump();
        match word {
            _ if kind == Kind::GroupId => {}
            _ if p.eat(Kind::Eq) => p.expect(if kind == Kind::String { Kind::String } else { Kind::Int }),
            _ if kind == Kind::String => {}
            Word::Keyword(Keyword::Prefix | Keyword::Prologue | Keyword::Personality) => values::operand(p),
            Word::Keyword(Keyword::Section | Keyword::Partition | Keyword::CodeModel | Keyword::Gc) => {
                p.expect(Kind::String);
            }
            _ if p.at(Kind::LParen) => arguments(p),
            // As in LLVM 3.5.
            Word::Keyword(Keyword::Comdat) if !p.peek(0).line_first => _ = p.eat(Kind::Comdat),
            Word::Attribute(Attribute::Align) => p.expect(Kind::Int),
            Word::Keyword(Keyword::Cc) if text == "cc" => p.expect(Kind::Int),
            Word::Unknown if follows_comma => _ = p.eat(Kind::Int) || p.eat(Kind::String),
            _ => {}
        }
    });
}

/// Balanced parentheses, in which types are recognised and anything else is left to LLVM.
pub(super) fn arguments(p: &mut Parser) {
    p.bump();
    loop {
        match p.kind() {
            Kind::LParen => p.nested(arguments),
            Kind::Label if !p.peek(0).line_first || !p.peek(2).line_first => p.bump_as(Kind::FieldName),
            _ if types::at_type(p) => types::ty(p),
            Kind::Word | Kind::Int | Kind::Float | Kind::String | Kind::Global | Kind::Comdat => p.bump(),
            Kind::Comma | Kind::Colon | Kind::Bar | Kind::Eq => p.bump(),
            _ => return p.expect(Kind::RParen),
        }
    }
}
