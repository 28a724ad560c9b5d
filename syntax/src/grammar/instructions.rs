//! Instructions, by the shape that the opcode table gives them.

use super::attributes::{self, Place};
use super::values::{argument, operand, untyped_operand};
use super::{definition, list, metadata, types, values};
use crate::parser::Parser;
use crate::{Attribute, Class, ErrorKind, Keyword, Kind, Opcode, Shape, Word};

pub(super) fn instruction(p: &mut Parser) {
    let start = p.peek(0).start;
    if p.at(Kind::Local) {
        definition(p, Kind::Local);
        if p.at(Kind::Colon) {
            return p.error(
                ErrorKind::Other,
                p.previous().range(),
                "a label has no `%` where it is defined".to_owned(),
            );
        }
        p.expect(Kind::Eq);
    }
    if p.word().class() == Some(Class::Tail) {
        p.bump_as(Kind::Flag);
        if p.word() != Word::Opcode(Opcode::Call) {
            return p.expected("`call`");
        }
    }
    let Word::Opcode(opcode) = p.word() else {
        if p.peek(0).start > start {
            return p.expected_word(Kind::Opcode, "an instruction");
        }
        let kind = if p.at_unknown_word() { ErrorKind::UnknownWord(Kind::Opcode) } else { ErrorKind::Other };
        return p.unexpected(kind, "an instruction");
    };
    p.bump_as(Kind::Opcode);
    flags(p, opcode);
    operands(p, opcode);
    while p.eat(Kind::Comma) {
        match p.kind() {
            Kind::MetadataName => metadata::attachment(p),
            _ if at_option(p.word()) || p.at_unknown_word() && !p.peek(0).line_first => attributes::attribute(p),
            _ => p.expected("an attachment, such as `!dbg !0`"),
        }
    }
}

/// `align 4` or `addrspace(1)` after a comma.
fn at_option(word: Word) -> bool {
    matches!(word, Word::Attribute(Attribute::Align) | Word::Keyword(Keyword::Addrspace))
}

/// Eats a comma that another operand follows, and not an option or attachment.
fn eat_operand_comma(p: &mut Parser) -> bool {
    let is_unknown_option =
        p.peek(1).kind == Kind::Word && p.peek_word(1) == Word::Unknown && p.peek(2).kind == Kind::Int;
    p.peek(1).kind != Kind::MetadataName && !at_option(p.peek_word(1)) && !is_unknown_option && p.eat(Kind::Comma)
}

/// The words between an opcode and its operands. Which ones an opcode allows is not the parser's concern.
pub(super) fn flags(p: &mut Parser, opcode: Opcode) {
    loop {
        let is_flag = match p.word() {
            Word::Keyword(Keyword::Inrange) => {
                attributes::attribute(p);
                continue;
            }
            Word::Keyword(Keyword::True | Keyword::False) => opcode == Opcode::FCmp,
            Word::Keyword(Keyword::Weak) => true,
            Word::Keyword(keyword) => {
                matches!(keyword.class(), Class::Flag | Class::FastMath | Class::Predicate | Class::AtomicOperation)
            }
            Word::Opcode(operation) => opcode == Opcode::AtomicRmw && operation.shape() == Shape::Binary,
            Word::Attribute(attribute) => {
                opcode == Opcode::Alloca && matches!(attribute, Attribute::Inalloca | Attribute::Swifterror)
            }
            Word::Unknown => opcode.shape() != Shape::Call && attributes::at_unknown_word_before_type(p),
        };
        if !is_flag {
            return;
        }
        p.bump_as(Kind::Flag);
    }
}

fn operand_list(p: &mut Parser, count: u8) {
    for index in 0..count {
        if index > 0 {
            p.expect(Kind::Comma);
        }
        operand(p);
    }
}

fn operands(p: &mut Parser, opcode: Opcode) {
    match opcode.shape() {
        Shape::Operands(count) => operand_list(p, count),
        Shape::Indexed(count) => {
            operand_list(p, count);
            p.expect(Kind::Comma);
            p.expect(Kind::Int);
            while eat_operand_comma(p) {
                p.expect(Kind::Int);
            }
        }
        Shape::Atomic(count) => {
            if opcode == Opcode::AtomicRmw && !has_flag(p, opcode) {
                return p.expected("an operation, such as `add` or `xchg`");
            }
            operand_list(p, count);
            orderings(p);
        }
        Shape::Binary | Shape::Compare => {
            if opcode.shape() == Shape::Compare && !has_flag(p, opcode) {
                return p.expected(if opcode == Opcode::ICmp {
                    "a predicate, such as `eq`"
                } else {
                    "a predicate, such as `oeq`"
                });
            }
            operand(p);
            p.expect(Kind::Comma);
            untyped_operand(p);
        }
        Shape::Cast => {
            operand(p);
            p.expect_keyword(Keyword::To);
            types::ty(p);
        }
        Shape::Alloca => {
            types::ty(p);
            if eat_operand_comma(p) {
                operand(p);
            }
        }
        Shape::Load => {
            type_and_pointer(p);
            orderings(p);
        }
        Shape::GetElementPtr => {
            type_and_pointer(p);
            while eat_operand_comma(p) {
                operand(p);
            }
        }
        Shape::Phi => phi(p),
        Shape::Call => call(p, opcode),
        Shape::VaArg => {
            operand(p);
            p.expect(Kind::Comma);
            types::ty(p);
        }
        Shape::Return if p.at_keyword(Keyword::Void) && p.peek(1).kind != Kind::LParen => types::ty(p),
        Shape::Return => operand(p),
        Shape::Branch => {
            let is_conditional = !p.at_keyword(Keyword::Label);
            operand_list(p, if is_conditional { 3 } else { 1 });
        }
        Shape::Switch => {
            operand_list(p, 2);
            p.expect(Kind::LBracket);
            while types::at_type(p) {
                operand_list(p, 2);
            }
            p.expect(Kind::RBracket);
        }
        Shape::IndirectBranch => {
            operand(p);
            p.expect(Kind::Comma);
            list(p, Kind::LBracket, Kind::RBracket, operand);
        }
        Shape::LandingPad => {
            types::ty(p);
            // Up to LLVM 3.6.
            if p.at_keyword(Keyword::Personality) {
                attributes::attribute(p);
            }
            p.eat_keyword(Keyword::Cleanup);
            while p.eat_keyword(Keyword::Catch) || p.eat_keyword(Keyword::Filter) {
                operand(p);
            }
        }
        Shape::CatchSwitch | Shape::Pad | Shape::PadReturn => funclet(p, opcode),
    }
}

/// Whether a flag stands between the opcode and the current token.
fn has_flag(p: &Parser, opcode: Opcode) -> bool {
    p.previous_text() != opcode.text()
}

/// `i32, ptr %p`, or the `i32* %p` of LLVM 3.6, which is read so that the analysis can explain it.
pub(super) fn type_and_pointer(p: &mut Parser) {
    let marker = p.start();
    let is_opaque = p.at_keyword(Keyword::Ptr);
    types::ty(p);
    if (is_opaque || p.previous().kind == Kind::Star)
        && !p.at(Kind::Comma)
        && !p.peek(0).line_first
        && !at_second_type(p)
    {
        values::value(p);
        return p.finish(marker, Kind::Operand);
    }
    p.expect(Kind::Comma);
    operand(p);
}

/// `load ptr ptr %p` lacks a comma, not a type.
fn at_second_type(p: &Parser) -> bool {
    p.at(Kind::SizedType) || p.word().class() == Some(Class::Type)
}

fn orderings(p: &mut Parser) {
    while p.word().class() == Some(Class::Ordering) || p.at_unknown_word() && !p.peek(0).line_first {
        if p.peek(1).kind == Kind::LParen { attributes::attribute(p) } else { p.bump_as(Kind::Flag) }
    }
}

fn phi(p: &mut Parser) {
    let incoming = |p: &mut Parser| {
        p.node(Kind::Incoming, |p| {
            p.expect(Kind::LBracket);
            untyped_operand(p);
            p.expect(Kind::Comma);
            untyped_operand(p);
            p.expect(Kind::RBracket);
        })
    };
    types::ty(p);
    if p.at(Kind::LBracket) {
        incoming(p);
        while eat_operand_comma(p) {
            incoming(p);
        }
    }
}

fn call(p: &mut Parser, opcode: Opcode) {
    attributes::attributes(p, Place::BeforeType);
    if p.at(Kind::Global) {
        return p.expected("the call's return type, such as `void`");
    }
    types::ty(p);
    untyped_operand(p);
    arguments(p, Kind::LParen, Kind::RParen);
    attributes::attributes(p, Place::Trailing);
    if p.at(Kind::LBracket) && (opcode != Opcode::CallBr || p.peek(1).kind == Kind::String) {
        list(p, Kind::LBracket, Kind::RBracket, |p| {
            p.node(Kind::Bundle, |p| {
                p.expect(Kind::String);
                list(p, Kind::LParen, Kind::RParen, operand);
            })
        });
    }
    if opcode != Opcode::Call {
        p.expect_keyword(Keyword::To);
        operand(p);
    }
    if opcode == Opcode::Invoke {
        p.expect_keyword(Keyword::Unwind);
        operand(p);
    } else if opcode == Opcode::CallBr {
        list(p, Kind::LBracket, Kind::RBracket, operand);
    }
}

fn arguments(p: &mut Parser, open: Kind, close: Kind) {
    p.node(Kind::ArgList, |p| {
        list(p, open, close, |p| {
            if !p.eat(Kind::Ellipsis) {
                argument(p);
            }
        })
    });
}

/// The instructions of Windows-style exception handling.
fn funclet(p: &mut Parser, opcode: Opcode) {
    p.expect_keyword(if opcode.shape() == Shape::PadReturn { Keyword::From } else { Keyword::Within });
    untyped_operand(p);
    match opcode {
        Opcode::CatchPad | Opcode::CleanupPad => return arguments(p, Kind::LBracket, Kind::RBracket),
        Opcode::CatchRet => {
            p.expect_keyword(Keyword::To);
            return operand(p);
        }
        Opcode::CatchSwitch => list(p, Kind::LBracket, Kind::RBracket, operand),
        _ => {}
    }
    p.expect_keyword(Keyword::Unwind);
    if p.eat_keyword(Keyword::To) { p.expect_keyword(Keyword::Caller) } else { operand(p) }
}
