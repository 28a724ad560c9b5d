//! What LLVM's printer puts between two tokens.

use ll_syntax::{Kind, Node, Opcode, Token, ast};

/// The indentation of an `invoke`'s labels and a `landingpad`'s clauses.
const CLAUSE: u8 = 10;

/// A token with the nodes around it, which decide its spacing.
#[derive(Clone, Copy)]
pub(super) struct TokenInContext<'a> {
    pub token: Token<'a>,
    pub parent: Node<'a>,
    /// The statement or item.
    pub owner: Node<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gap {
    None,
    Space,
    /// A space, even in the place of a line break.
    Joined,
    /// A new line with this indentation.
    Line(u8),
}

/// `opens` is the kind of statement that `next` starts, or `Root` for an item.
#[inline]
pub(super) fn between(previous: Option<TokenInContext>, next: TokenInContext, opens: Option<Kind>) -> Gap {
    use Kind::{
        Attribute, AttributeGroup, Bang, Bar, Body, Bundle, Colon, Comma, ConstantExpr, DebugRecord, Eq, FunctionType,
        Hash, Incoming, Instruction, LAngle, LBrace, LBracket, LParen, LabelDef, RAngle, RBrace, RBracket, RParen,
        Root, SpecialValue, Star, String, StringValue, StructType, StructValue, UseListOrder, Word,
    };
    let previous = match (opens, previous) {
        (Some(Root | LabelDef), _) | (None, None) => return Gap::Line(0),
        (Some(DebugRecord), _) => return Gap::Line(4),
        (Some(_), _) => return Gap::Line(2),
        (None, Some(previous)) => previous,
    };
    let (before, after) = (previous.parent.kind(), next.parent.kind());
    let opcode = || ast::Operation::cast(next.owner).and_then(ast::Operation::opcode);
    let is_padded = |it: TokenInContext| match it.parent.kind() {
        Incoming | StructType | StructValue | AttributeGroup | UseListOrder => true,
        // The brackets around operand bundles.
        Instruction if it.token.kind() == LBracket => next.parent.kind() == Bundle,
        Instruction => before == Bundle,
        _ => false,
    };
    let space_if = |has_space| if has_space { Gap::Space } else { Gap::None };
    match (previous.token.kind(), next.token.kind()) {
        (_, Comma | RParen | Star | Colon | RAngle) | (LParen | LAngle | Bang | Hash, _) => Gap::None,
        (_, LBrace) if after == Body => Gap::Joined,
        (_, RBrace) if after == Body => Gap::Line(0),
        (_, RBracket) if after == Instruction && opcode() == Some(Opcode::Switch) => Gap::Line(2),
        _ if starts_case(previous, next) => Gap::Line(4),
        (LBrace, RBrace) | (LBracket, RBracket) => Gap::None,
        (LBrace | LBracket, _) => space_if(is_padded(previous)),
        (_, RBrace | RBracket) => space_if(is_padded(next)),
        (Comma, _) if before == Attribute => {
            space_if(!matches!(previous.parent.tokens().next().map(Token::text), Some("allocsize" | "vscale_range")))
        }
        (Comma | Colon, _) => Gap::Space,
        (_, LParen) => space_if(matches!(after, FunctionType | ConstantExpr | SpecialValue)),
        (Eq | Bar, _) if before == Attribute => Gap::None,
        (_, Eq | Bar) if after == Attribute => Gap::None,
        (_, String) if after == Kind::Directive && is_list_of_strings(next.parent) => Gap::Line(4),
        (_, String) if after == StringValue => Gap::None,
        (_, Word) if after == Instruction => match (next.token.text(), opcode()) {
            ("to", Some(Opcode::Invoke | Opcode::CallBr)) | (_, Some(Opcode::LandingPad)) => Gap::Line(CLAUSE),
            _ => Gap::Space,
        },
        _ => Gap::Space,
    }
}

/// `module asm` with properties or several strings, as LLVM 23 prints it. Earlier versions have only the short form.
fn is_list_of_strings(directive: Node) -> bool {
    let mut strings = directive.tokens().filter(|token| token.kind() == Kind::String);
    let is_assembly = directive.tokens().next().is_some_and(|first| first.text() == "module");
    is_assembly && (strings.nth(1).is_some() || directive.node(Kind::Attribute).is_some())
}

/// A case follows the opening bracket or the block of the case before.
#[inline]
fn starts_case(previous: TokenInContext, next: TokenInContext) -> bool {
    let follows = match previous.token.kind() {
        Kind::LBracket => previous.parent.kind() == Kind::Instruction,
        kind => {
            kind == Kind::Local && previous.parent.kind() == Kind::Operand && next.parent.kind() != Kind::Instruction
        }
    };
    follows && ast::Operation::cast(next.owner).and_then(ast::Operation::opcode) == Some(Opcode::Switch)
}
