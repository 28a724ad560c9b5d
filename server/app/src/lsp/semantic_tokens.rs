//! Semantic tokens in LSP's terms.

use ll_ide::navigate::{self, TokenKind};
use tower_lsp_server::ls_types as lsp;

use super::open_document::Revision;
use super::reading::{Answer, Reader};

const TYPES: &[(&str, &[TokenKind])] = {
    use TokenKind::*;
    &[
        ("keyword", &[Keyword]),
        ("modifier", &[Modifier]),
        ("type", &[Type]),
        ("struct", &[Struct]),
        ("function", &[Function]),
        ("variable", &[Value, Global, Constant]),
        ("parameter", &[Parameter]),
        ("label", &[Label]),
        ("namespace", &[Comdat]),
        ("macro", &[Metadata]),
        ("property", &[Field]),
        ("enumMember", &[Enumerator]),
        ("decorator", &[Group]),
        ("number", &[Number]),
        ("string", &[String]),
        ("regexp", &[Pattern]),
    ]
};

type Test = fn(&navigate::SemanticToken) -> bool;

const MODIFIERS: &[(&str, Test)] = &[
    ("declaration", |it| it.is_definition),
    ("static", |it| matches!(it.kind, TokenKind::Global | TokenKind::Constant)),
    ("readonly", |it| it.kind == TokenKind::Constant),
    ("defaultLibrary", |it| it.is_intrinsic),
];

pub fn options() -> lsp::SemanticTokensOptions {
    let legend = lsp::SemanticTokensLegend {
        token_types: TYPES.iter().map(|it| it.0.into()).collect(),
        token_modifiers: MODIFIERS.iter().map(|it| it.0.into()).collect(),
    };
    let full = Some(lsp::SemanticTokensFullOptions::Bool(true));
    lsp::SemanticTokensOptions { legend, range: Some(true), full, ..Default::default() }
}

impl Reader {
    /// Without a range, those of the whole file, unless it is too large.
    pub fn semantic_tokens(&self, revision: &Revision, range: Option<lsp::Range>) -> Answer<lsp::SemanticTokens> {
        self.read(revision, |snapshot, lines| {
            let whole = Some(snapshot.range()).filter(|whole| whole.len() <= navigate::MAX_COLOURED.into());
            let tokens = navigate::semantic_tokens(snapshot, range.map(|range| lines.text_range(range)).or(whole)?);
            let covered = tokens.first().zip(tokens.last()).map(|(first, last)| first.range.cover(last.range)).unwrap_or_default();
            let text = snapshot.slice(covered);
            let width = |text: &str| if lines.unit == ll_ide::Unit::Utf8 || text.is_ascii() { text.len() } else { text.encode_utf16().count() } as u32;
            // The tokens are in order, so each position follows from the one before, which is quicker than the rope.
            let (mut position, mut offset) = (lines.range(covered).start, 0);
            let (mut data, mut last) = (Vec::with_capacity(tokens.len()), lsp::Position::default());
            for token in &tokens {
                let range = std::ops::Range::<usize>::from(token.range - covered.start());
                let between = &text[offset..range.start];
                match between.rfind(['\n', '\r']) {
                    None => position.character += width(between),
                    Some(end) => {
                        let breaks = between.matches(['\n', '\r']).count() - between.matches("\r\n").count();
                        position = lsp::Position::new(position.line + breaks as u32, width(&between[end + 1..]));
                    }
                }
                offset = range.start;
                data.push(lsp::SemanticToken {
                    delta_line: position.line - last.line,
                    delta_start: position.character - if position.line == last.line { last.character } else { 0 },
                    // Not every client can show a token over several lines.
                    length: width(text[range].split(['\n', '\r']).next().unwrap_or_default()),
                    token_type: TYPES.iter().position(|it| it.1.contains(&token.kind)).unwrap_or_default() as u32,
                    token_modifiers_bitset: MODIFIERS.iter().zip(0..).map(|(it, bit)| u32::from(it.1(token)) << bit).sum(),
                });
                last = position;
            }
            Some(lsp::SemanticTokens { result_id: None, data })
        })
    }
}
