//! Function headers and bodies. A body is a flat list of statements, so that it can be cut anywhere between them.

use super::attributes::{self, Place};
use super::{definition, instructions, items, list, metadata, types};
use crate::parser::Parser;
use crate::{Class, ErrorKind, ItemKind, Keyword, Kind, Word};

pub(super) fn function(p: &mut Parser, kind: ItemKind) {
    let marker = p.start();
    if kind == ItemKind::Define {
        p.node(Kind::Header, |p| {
            header(p);
            metadata::attachments(p);
            if !p.at(Kind::LBrace) {
                p.expect(Kind::LBrace);
                // Whether a `}` closes the function depends on later text, and where the header ends must not.
                let at_brace = |p: &Parser| match p.peek(0).kind {
                    Kind::LBrace => p.peek(1).line_first,
                    kind => kind == Kind::RBrace && p.peek(0).line_first,
                };
                p.recover(|p| at_statement_line(p) || at_brace(p));
            }
        });
    }
    if !p.header_only {
        p.resume();
        p.node(Kind::Body, |p| body(p, kind));
    }
    p.finish(marker, Kind::Function);
}

pub(super) fn header(p: &mut Parser) {
    p.bump();
    metadata::attachments(p);
    attributes::attributes(p, Place::BeforeType);
    if p.at(Kind::Global) {
        return p.expected("a return type, such as `void`");
    }
    types::ty(p);
    if p.at(Kind::Global) {
        definition(p, Kind::Global);
    } else {
        p.expect(Kind::Global);
    }
    p.node(Kind::ParamList, |p| list(p, Kind::LParen, Kind::RParen, param));
    attributes::attributes(p, Place::Trailing);
}

fn param(p: &mut Parser) {
    if p.eat(Kind::Ellipsis) {
        return;
    }
    p.node(Kind::Param, |p| {
        types::ty(p);
        attributes::attributes(p, Place::Parameter);
        if p.at(Kind::Local) {
            definition(p, Kind::Local);
        }
    });
}

fn body(p: &mut Parser, kind: ItemKind) {
    if kind == ItemKind::Define && !p.eat(Kind::LBrace) && p.peek(0).kind == Kind::Eof {
        // The header has the error.
        return;
    }
    while p.peek(0).kind != Kind::Eof {
        p.resume();
        if at_closing_brace(p) {
            return p.bump();
        }
        statement(p);
    }
    // After a broken last line this adds nothing: that line may be the brace.
    if !p.continues {
        p.error(ErrorKind::Missing("}"), p.previous().range(), "expected `}` to close the function".to_owned());
    }
}

fn at_closing_brace(p: &Parser) -> bool {
    p.peek(0).kind == Kind::RBrace && p.peek(1).kind == Kind::Eof && !p.continues
}

/// Whether the current token is first on its line and looks like the start of a statement.
pub(crate) fn at_statement_line(p: &Parser) -> bool {
    let token = p.peek(0);
    let looks_like_one = match token.kind {
        Kind::Label | Kind::Hash => true,
        Kind::Local if matches!(p.peek(1).kind, Kind::Eq | Kind::Colon) => true,
        Kind::Local => p.peek_word(1).opcode().is_some() && !p.peek(1).line_first,
        Kind::Global => p.peek(1).kind == Kind::Eq,
        Kind::Word => match p.peek_word(0) {
            Word::Opcode(_) | Word::Unknown => true,
            word => word.class() == Some(Class::Tail) || items::at_use_list_order(p),
        },
        _ => at_closing_brace(p),
    };
    token.line_first && looks_like_one
}

fn statement(p: &mut Parser) {
    let start = p.peek(0).start;
    let marker = p.start();
    let kind = match p.kind() {
        Kind::Label => {
            definition(p, Kind::Label);
            p.bump();
            Kind::LabelDef
        }
        Kind::Hash => {
            debug_record(p);
            Kind::DebugRecord
        }
        _ if items::at_use_list_order(p) => {
            items::use_list_order(p);
            Kind::UseListOrder
        }
        _ => {
            instructions::instruction(p);
            Kind::Instruction
        }
    };
    if kind != Kind::LabelDef && !p.peek(0).line_first && !may_follow_on_line(p) {
        p.expected("the end of the instruction");
    }
    if p.failed() {
        p.recover(|p| p.peek(0).start > start && (at_statement_line(p) || at_closing_brace(p)));
    }
    p.finish(marker, kind);
}

/// Statements may share a line.
fn may_follow_on_line(p: &Parser) -> bool {
    match p.kind() {
        Kind::Label | Kind::Hash => true,
        Kind::Local => p.peek(1).kind == Kind::Eq,
        Kind::RBrace => at_closing_brace(p),
        _ => {
            let word = p.word();
            word.opcode().is_some() || word.class() == Some(Class::Tail) || p.at_keyword(Keyword::Uselistorder)
        }
    }
}

/// `#dbg_value(i32 %x, !1, !DIExpression(), !2)`
fn debug_record(p: &mut Parser) {
    p.bump();
    if p.at(Kind::Word) && p.text().starts_with("dbg_") {
        p.bump();
    } else {
        p.expected("a debug record, such as `dbg_value`");
    }
    list(p, Kind::LParen, Kind::RParen, metadata::metadata);
}
