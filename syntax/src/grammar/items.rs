//! Top-level items other than functions.

use super::attributes::{self, Place};
use super::{definition, function, list, metadata, types, values};
use crate::parser::Parser;
use crate::{Class, ErrorKind, ItemKind, Keyword, Kind, Word};

/// Parses all the tokens of one scanned item.
pub(crate) fn item(p: &mut Parser, kind: ItemKind) {
    match kind {
        ItemKind::Define | ItemKind::Continuation => return function::function(p, kind),
        ItemKind::Declare => whole(p, Kind::Function, |p| p.node(Kind::Header, function::header)),
        ItemKind::Global => whole(p, Kind::GlobalDef, global),
        ItemKind::Type => whole(p, Kind::TypeDef, type_def),
        ItemKind::Comdat => whole(p, Kind::ComdatDef, comdat),
        ItemKind::Metadata => whole(p, Kind::MetadataDef, metadata::definition),
        ItemKind::AttributeGroup => whole(p, Kind::AttributeGroup, attribute_group),
        ItemKind::Summary => whole(p, Kind::SummaryDef, summary),
        ItemKind::Target | ItemKind::Other if at_directive(p) => whole(p, Kind::Directive, directive),
        ItemKind::Target | ItemKind::Other => {}
    }
    while p.peek(0).kind != Kind::Eof && !p.header_only {
        p.resume();
        if at_use_list_order(p) {
            whole(p, Kind::UseListOrder, use_list_order);
        } else {
            stray_text(p);
        }
    }
}

/// An item with whatever must be skipped after an error in it.
fn whole(p: &mut Parser, kind: Kind, rule: impl FnOnce(&mut Parser)) {
    p.node(kind, |p| {
        rule(p);
        if p.header_only {
            return;
        }
        if !p.peek(0).line_first && !at_use_list_order(p) {
            p.expected("the end of the definition");
        }
        if p.failed() {
            p.recover(at_use_list_order);
        }
    });
}

fn stray_text(p: &mut Parser) {
    let is_statement = p.word().opcode().is_some() || (p.at(Kind::Local) && p.peek_word(2).opcode().is_some());
    if is_statement {
        let message = "an instruction must stand inside a function's body".to_owned();
        p.error(ErrorKind::Other, p.peek(0).range(), message);
    } else {
        let kind = if p.at_unknown_word() { ErrorKind::UnknownWord(Kind::Root) } else { ErrorKind::Other };
        p.unexpected(kind, "a definition, such as `define`, `declare` or `@name =`");
    }
    p.recover(|_| false);
}

fn at_directive(p: &Parser) -> bool {
    matches!(p.word().keyword(), Some(Keyword::SourceFilename | Keyword::Deplibs | Keyword::Target | Keyword::Module))
}

fn directive(p: &mut Parser) {
    let keyword = p.word().keyword();
    p.bump();
    match keyword {
        Some(Keyword::Module) => p.expect_keyword(Keyword::Asm),
        Some(Keyword::Target) if !p.eat_keyword(Keyword::Triple) && !p.eat_keyword(Keyword::Datalayout) => {
            p.expected("`triple` or `datalayout`");
        }
        _ => p.expect(Kind::Eq),
    }
    if keyword == Some(Keyword::Deplibs) {
        return list(p, Kind::LBracket, Kind::RBracket, |p| p.expect(Kind::String));
    }
    // LLVM 23 gives module assembly its own properties, and several strings.
    if keyword == Some(Keyword::Module) && p.at(Kind::LParen) {
        p.node(Kind::Attribute, attributes::arguments);
    }
    p.expect(Kind::String);
    while keyword == Some(Keyword::Module) && p.eat(Kind::String) {}
}

fn type_def(p: &mut Parser) {
    definition(p, Kind::TypeName);
    p.expect(Kind::Eq);
    p.expect_keyword(Keyword::Type);
    if !p.eat_keyword(Keyword::Opaque) {
        types::ty(p);
    }
}

fn comdat(p: &mut Parser) {
    definition(p, Kind::Comdat);
    p.expect(Kind::Eq);
    p.expect_keyword(Keyword::Comdat);
    if !p.eat(Kind::Word) {
        p.expected("a selection kind, such as `any`");
    }
}

fn global(p: &mut Parser) {
    definition(p, Kind::Global);
    p.expect(Kind::Eq);
    let is_declaration = p.at_keyword(Keyword::External) || p.at_keyword(Keyword::ExternWeak);
    attributes::attributes(p, Place::BeforeType);
    let is_variable = match p.word().keyword() {
        Some(Keyword::Global | Keyword::Constant) => true,
        Some(Keyword::Alias | Keyword::Ifunc) => false,
        _ => return p.expected("`global`, `constant`, `alias` or `ifunc`"),
    };
    p.bump();
    // Up to LLVM 3.5, an alias has its linkage here, and up to 3.7 no type before a cast.
    if !is_variable && p.word().class() == Some(Class::Linkage) {
        attributes::attribute(p);
    }
    if is_variable || p.word().opcode().is_none() {
        types::ty(p);
    }
    if is_variable && p.header_only {
        return;
    }
    if is_variable && !is_declaration {
        if p.at(Kind::Comma) || p.at(Kind::Eof) {
            return p.expected("an initialiser (or `external` before `global`)");
        }
        values::untyped_operand(p);
    } else if !is_variable {
        // LLVM 3.7 has no type before the comma, and a cast needs none after it.
        if p.eat(Kind::Comma) && p.word().opcode().is_none() {
            values::operand(p);
        } else {
            values::untyped_operand(p);
        }
    }
    while p.eat(Kind::Comma) {
        match p.kind() {
            Kind::MetadataName => metadata::attachment(p),
            Kind::Word => attributes::attribute(p),
            _ => p.expected("a property, such as `align 4`"),
        }
    }
    attributes::attributes(p, Place::Trailing);
}

fn attribute_group(p: &mut Parser) {
    p.bump();
    if p.at(Kind::GroupId) {
        definition(p, Kind::GroupId);
    } else {
        p.expected("a group number, such as `#0`");
    }
    p.expect(Kind::Eq);
    p.expect(Kind::LBrace);
    while matches!(p.kind(), Kind::Word | Kind::String) {
        attributes::attribute(p);
    }
    p.expect(Kind::RBrace);
}

pub(super) fn at_use_list_order(p: &Parser) -> bool {
    matches!(p.peek_word(0), Word::Keyword(Keyword::Uselistorder | Keyword::UselistorderBb))
}

pub(super) fn use_list_order(p: &mut Parser) {
    if p.eat_keyword(Keyword::UselistorderBb) {
        p.node(Kind::BlockAddress, values::function_and_block);
    } else {
        p.bump();
        values::operand(p);
    }
    p.expect(Kind::Comma);
    list(p, Kind::LBrace, Kind::RBrace, |p| p.expect(Kind::Int));
}

fn summary(p: &mut Parser) {
    definition(p, Kind::SummaryId);
    p.expect(Kind::Eq);
    if matches!(p.kind(), Kind::Label | Kind::Word) {
        summary_value(p);
    } else {
        p.expected("a summary entry, such as `gv: (…)`");
    }
}

/// Summaries change with every version, but are always made of fields, groups and plain values.
fn summary_value(p: &mut Parser) {
    let group = |p: &mut Parser, open, close| p.node(Kind::SummaryGroup, |p| list(p, open, close, summary_value));
    p.nested(|p| match p.kind() {
        Kind::Label | Kind::Word if p.peek(1).kind == Kind::Colon => p.node(Kind::Field, |p| {
            p.bump_as(Kind::FieldName);
            p.bump();
            summary_value(p);
        }),
        Kind::LParen => group(p, Kind::LParen, Kind::RParen),
        Kind::LBracket => group(p, Kind::LBracket, Kind::RBracket),
        Kind::Word => {
            p.bump();
            p.eat(Kind::SummaryId);
        }
        Kind::Int | Kind::String | Kind::SummaryId => p.bump(),
        _ => p.expected("a value"),
    });
}
