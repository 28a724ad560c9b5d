//! Types.

use super::{attributes, list};
use crate::parser::Parser;
use crate::{Class, Keyword, Kind, Word};

#[inline]
pub(super) fn at_type(p: &Parser) -> bool {
    match p.kind() {
        Kind::SizedType | Kind::Local | Kind::LBracket | Kind::LBrace | Kind::LAngle => true,
        _ => p.word().class() == Some(Class::Type) || p.at_keyword(Keyword::Target),
    }
}

pub(super) fn ty(p: &mut Parser) {
    p.nested(|p| {
        let marker = p.start();
        base(p);
        loop {
            let kind = match p.kind() {
                Kind::Star => {
                    p.bump();
                    Kind::TypedPointerType
                }
                Kind::Word if p.at_keyword(Keyword::Addrspace) => {
                    attributes::attribute(p);
                    if !p.eat(Kind::Star) {
                        p.expected("`*`");
                    }
                    Kind::TypedPointerType
                }
                Kind::LParen => {
                    list(p, Kind::LParen, Kind::RParen, |p| {
                        if !p.eat(Kind::Ellipsis) {
                            ty(p);
                        }
                    });
                    Kind::FunctionType
                }
                _ => return,
            };
            p.finish(marker, kind);
            p.deepen();
        }
    });
}

#[inline]
fn base(p: &mut Parser) {
    match p.kind() {
        Kind::SizedType => p.bump(),
        Kind::Local => p.bump_as(Kind::TypeName),
        Kind::LBracket => sequence(p, Kind::ArrayType, Kind::RBracket),
        Kind::LAngle if p.peek(1).kind != Kind::LBrace => sequence(p, Kind::VectorType, Kind::RAngle),
        Kind::LAngle | Kind::LBrace => p.node(Kind::StructType, |p| fields(p, ty)),
        _ if p.at_keyword(Keyword::Ptr) && p.peek_word(1) == Word::Keyword(Keyword::Addrspace) => {
            p.node(Kind::PointerType, |p| {
                p.bump_as(Kind::TypeKeyword);
                attributes::attribute(p);
            });
        }
        _ if p.word().class() == Some(Class::Type) => p.bump_as(Kind::TypeKeyword),
        _ if p.at_keyword(Keyword::Target) => p.node(Kind::TargetType, |p| {
            p.bump();
            list(p, Kind::LParen, Kind::RParen, |p| {
                if !p.eat(Kind::String) && !p.eat(Kind::Int) {
                    ty(p);
                }
            });
        }),
        _ => p.expected_word(Kind::TypeKeyword, "a type"),
    }
}

/// `{ a, b }` or `<{ a, b }>`, of types or of values.
pub(super) fn fields(p: &mut Parser, field: fn(&mut Parser)) {
    let is_packed = p.eat(Kind::LAngle);
    list(p, Kind::LBrace, Kind::RBrace, field);
    if is_packed {
        p.expect(Kind::RAngle);
    }
}

/// `[4 x i8]` or `<vscale x 4 x i8>`
fn sequence(p: &mut Parser, kind: Kind, close: Kind) {
    p.node(kind, |p| {
        p.bump();
        if kind == Kind::VectorType && p.eat_keyword(Keyword::Vscale) {
            p.expect_keyword(Keyword::X);
        }
        p.expect(Kind::Int);
        p.expect_keyword(Keyword::X);
        ty(p);
        p.expect(close);
    });
}
