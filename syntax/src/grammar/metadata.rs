//! Metadata. The fields of specialised nodes are read by shape, so any version's will do.

use super::{list, types, values};
use crate::parser::Parser;
use crate::{Keyword, Kind};

/// `!0 = distinct !{…}` or `!name = !{…}`
pub(super) fn definition(p: &mut Parser) {
    super::definition(p, p.kind());
    p.expect(Kind::Eq);
    // Up to LLVM 3.5, a node had a type.
    p.eat_keyword(Keyword::Metadata);
    p.eat_keyword(Keyword::Distinct);
    if p.at(Kind::MetadataId) { p.expected("a metadata node, such as `!{}`") } else { node(p) }
}

/// `!dbg !7`
pub(super) fn attachment(p: &mut Parser) {
    p.node(Kind::Attachment, |p| {
        p.bump_as(Kind::AttachmentKind);
        node(p);
    });
}

pub(super) fn attachments(p: &mut Parser) {
    while p.at(Kind::MetadataName) {
        attachment(p);
    }
}

/// A node, a string or a typed value.
pub(super) fn metadata(p: &mut Parser) {
    match p.kind() {
        Kind::Bang if p.peek(1).kind != Kind::LBrace => p.node(Kind::MetadataString, |p| {
            p.bump();
            p.expect(Kind::String);
        }),
        Kind::Bang | Kind::MetadataId | Kind::MetadataName => node(p),
        _ if p.at_keyword(Keyword::Null) => p.bump_as(Kind::ConstantKeyword),
        _ if types::at_type(p) => p.nested(values::operand),
        _ => p.expected("metadata, such as `!0`, `!\"text\"` or `i32 1`"),
    }
}

#[inline]
fn node(p: &mut Parser) {
    match p.kind() {
        Kind::MetadataId => p.bump(),
        Kind::Bang => p.nested(|p| {
            p.node(Kind::MetadataTuple, |p| {
                p.bump();
                list(p, Kind::LBrace, Kind::RBrace, metadata);
            })
        }),
        Kind::MetadataName => p.nested(|p| {
            p.node(Kind::MetadataNode, |p| {
                p.bump_as(Kind::MetadataClass);
                list(p, Kind::LParen, Kind::RParen, field);
            })
        }),
        _ => p.expected("a metadata node, such as `!0` or `!{}`"),
    }
}

fn field(p: &mut Parser) {
    if p.at(Kind::Label) {
        p.node(Kind::Field, |p| {
            p.bump_as(Kind::FieldName);
            p.bump();
            field_value(p);
        });
    } else {
        field_value(p);
    }
}

fn field_value(p: &mut Parser) {
    match p.kind() {
        Kind::String => p.bump(),
        // The `operands` of `!GenericDINode`.
        Kind::LBrace => p.nested(|p| p.node(Kind::MetadataTuple, |p| list(p, Kind::LBrace, Kind::RBrace, metadata))),
        Kind::Int | Kind::Word if !types::at_type(p) && !p.at_keyword(Keyword::Null) => {
            p.bump();
            while p.eat(Kind::Bar) {
                if !p.eat(Kind::Word) && !p.eat(Kind::Int) {
                    p.expected("a flag");
                }
            }
        }
        Kind::Comma | Kind::RParen | Kind::Eof => p.expected("a value"),
        _ => metadata(p),
    }
}
