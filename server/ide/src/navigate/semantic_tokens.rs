//! What each token is, for colouring.

use ll_analysis::{GlobalKind, Snapshot};
use ll_syntax::{Class, Element, ItemKind, Keyword, Kind, Name, Node, TextRange, Token, Word, ast};
use rustc_hash::FxHashSet;

/// The most bytes that one request colours. Editors ask again after each edit, and decoding more would make typing lag.
pub const MAX_COLOURED: u32 = 512 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Keyword,
    Modifier,
    Type,
    Struct,
    Function,
    Global,
    Constant,
    Parameter,
    Value,
    Label,
    Comdat,
    Metadata,
    Field,
    Enumerator,
    Group,
    Number,
    String,
    Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SemanticToken {
    pub range: TextRange,
    pub kind: TokenKind,
    pub is_definition: bool,
    pub is_intrinsic: bool,
}

impl SemanticToken {
    pub(crate) fn plain(range: TextRange, kind: TokenKind) -> SemanticToken {
        SemanticToken { range, kind, is_definition: false, is_intrinsic: false }
    }
}

/// In the order of the text. Punctuation and comments are left to the editor's grammar.
pub fn semantic_tokens(snapshot: &Snapshot, range: TextRange) -> Vec<SemanticToken> {
    let range = TextRange::at(range.start(), range.len().min(MAX_COLOURED.into()));
    let mut tokens = crate::filecheck::semantic_tokens(snapshot, range);
    for module in snapshot.modules_in(range) {
        // A loop's dump has a stand-in for its heading.
        let heading = snapshot.section_at(module.range().start()).map_or(range.start(), |it| it.heading.end());
        let range = TextRange::new(range.start().max(heading).min(range.end()), range.end());
        let mut painter = Painter { snapshot: &module, range, params: FxHashSet::default(), tokens: &mut tokens };
        for &chunk in module.chunks_in(range) {
            snapshot.stop_if_stale();
            let tree = module.tree(chunk);
            painter.paint(tree.root(), false);
        }
    }
    tokens.sort_by_key(|token| token.range.start());
    tokens.dedup_by(|next, kept| next.range.start() < kept.range.end());
    tokens
}

struct Painter<'a> {
    snapshot: &'a Snapshot,
    range: TextRange,
    /// Those of the function being painted.
    params: FxHashSet<Name>,
    tokens: &'a mut Vec<SemanticToken>,
}

impl Painter<'_> {
    fn paint(&mut self, node: Node, is_block: bool) {
        let mut operands = 0;
        let is_block = is_block || (node.kind() == Kind::Operand && node.has_keyword(Keyword::Label));
        for child in node.children() {
            operands += usize::from(child.kind() == Kind::Operand);
            if child.range().end() <= self.range.start() || child.range().start() >= self.range.end() {
                continue;
            }
            match child {
                Element::Token(token) => self.token(node, token, is_block),
                Element::Node(inner) => {
                    if inner.kind() == Kind::Function {
                        self.params = self.params_at(inner).unwrap_or_default();
                    }
                    self.paint(inner, node.kind() == Kind::Incoming && operands == 2);
                }
            }
        }
    }

    /// From the header alone, which is far quicker than the function's scope.
    fn params_at(&self, function: Node) -> Option<FxHashSet<Name>> {
        let item = self.snapshot.item_at(function.range().start()).filter(|item| item.kind == ItemKind::Define)?;
        let tree = self.snapshot.tree_at(item.range.start());
        let header = ast::Header::cast(tree.statement_at(item.range.start())?)?;
        let mut next = 0;
        let name = |param: ast::Param| {
            let name = param.defined_name().map_or(Name::Number(next), Token::name);
            if let Name::Number(number) = name {
                next = number.saturating_add(1);
            }
            name
        };
        Some(header.params().map(name).collect())
    }

    fn token(&mut self, parent: Node, token: Token, is_block: bool) {
        let mut is_intrinsic = false;
        let kind = match token.kind() {
            Kind::Opcode | Kind::ConstantKeyword => TokenKind::Keyword,
            Kind::Flag => TokenKind::Modifier,
            Kind::SizedType | Kind::TypeKeyword => TokenKind::Type,
            Kind::TypeName => TokenKind::Struct,
            Kind::Label | Kind::ForeignLabel => TokenKind::Label,
            Kind::Local if is_block => TokenKind::Label,
            Kind::Local if self.params.contains(&token.name()) => TokenKind::Parameter,
            Kind::Local => TokenKind::Value,
            Kind::Global => {
                let Some(symbol) = token.symbol() else { return };
                is_intrinsic = symbol.is_intrinsic();
                let item = self.snapshot.definition(&symbol);
                match item.and_then(|item| Some(self.snapshot.global(&item)?.kind)) {
                    Some(GlobalKind::Function | GlobalKind::IFunc) => TokenKind::Function,
                    Some(GlobalKind::Constant) => TokenKind::Constant,
                    None if self.snapshot.text().get_byte(token.range().end().into()) == Some(b'(') => {
                        TokenKind::Function
                    }
                    _ => TokenKind::Global,
                }
            }
            Kind::Comdat => TokenKind::Comdat,
            Kind::MetadataId | Kind::MetadataName | Kind::SummaryId => TokenKind::Metadata,
            Kind::MetadataClass => TokenKind::Type,
            Kind::FieldName | Kind::AttachmentKind => TokenKind::Field,
            Kind::GroupId => TokenKind::Group,
            Kind::Int | Kind::Float => TokenKind::Number,
            Kind::String => TokenKind::String,
            Kind::Word => match (parent.kind(), token.word()) {
                (Kind::Field | Kind::MetadataNode, _) => TokenKind::Enumerator,
                (Kind::DebugRecord, _) => TokenKind::Keyword,
                (Kind::Attribute, _) => TokenKind::Modifier,
                (_, Word::Unknown) => return,
                (_, word) if word.class() == Some(Class::Type) => TokenKind::Type,
                _ => TokenKind::Keyword,
            },
            _ => return,
        };
        let is_definition = parent.kind() == Kind::Definition;
        self.tokens.push(SemanticToken { range: token.range(), kind, is_definition, is_intrinsic });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    #[track_caller]
    fn check(kind: TokenKind, text: &str) {
        for fixture in fixtures(text) {
            let (document, end) = (&fixture.document, fixture.document.end());
            let tokens = semantic_tokens(document, TextRange::new(fixture.cursor, end));
            assert_eq!(
                tokens.iter().filter(|it| it.kind == kind).map(|it| it.range).collect::<Vec<_>>(),
                fixture.marked
            );
        }
    }

    #[test]
    fn a_percent_name_is_a_type_parameter_label_or_value() {
        let text = "%T = type {}\ndefine void @f(i8 %p, i8) {\n br label %l\nl:\n %v = phi i8 [ %0, %1 ], [ %v, %l ]\n alloca %T, i8 %p\n}";
        let marked =
            |names: &[&str]| names.iter().fold(text.to_owned(), |text, it| text.replace(it, &format!("«{it}»")));
        check(TokenKind::Struct, &marked(&["%T"]));
        check(TokenKind::Parameter, &marked(&["%p", "%0"]));
        check(TokenKind::Label, &marked(&["%l", "%1"]).replace("l:", "«l»:"));
        check(TokenKind::Value, &marked(&["%v"]));
    }

    #[test]
    fn a_range_knows_what_is_before_it() {
        check(TokenKind::Parameter, "define void @f(i8 %p) {\n %a = add i8 %p, 1\n¦ %b = add i8 «%p», %a\n}");
        check(TokenKind::Function, "declare void @f()\n@g = global i8 0\n¦@t = global [2 x ptr] [ptr «@f», ptr @g]");
    }
}
