//! The grammar: one function for each rule.

mod attributes;
mod function;
mod instructions;
mod items;
mod metadata;
mod types;
mod values;

pub(crate) use function::at_statement_line;
pub(crate) use items::item;

use crate::Kind;
use crate::parser::Parser;

/// `open element, element close`
fn list(p: &mut Parser, open: Kind, close: Kind, mut element: impl FnMut(&mut Parser)) {
    p.expect(open);
    if !p.at(close) && !p.failed() {
        element(p);
        while p.eat(Kind::Comma) {
            element(p);
        }
    }
    if p.at(close) || p.peek(0).line_first {
        p.expect(close);
    } else {
        p.expected(match close {
            Kind::RParen => "`,` or `)`",
            Kind::RBracket => "`,` or `]`",
            Kind::RBrace => "`,` or `}`",
            _ => "`,` or `>`",
        });
    }
}

/// The current token, as the name that something defines.
fn definition(p: &mut Parser, kind: Kind) {
    p.node(Kind::Definition, |p| p.bump_as(kind));
}
