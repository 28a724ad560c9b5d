//! Semantic tokens in LSP's terms.

use ll_ide::navigate::{self, TokenKind};
use serde_json::Value;
use tower_lsp_server::ls_types as lsp;

use super::abilities::lists;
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

/// Which of `TYPES` and `MODIFIERS` the client knows. A token of another type keeps the colour of the client's grammar.
#[derive(Clone, Copy)]
pub struct Legend {
    types: [bool; TYPES.len()],
    modifiers: [bool; MODIFIERS.len()],
}

impl Legend {
    /// A client that names no type leaves the choice to the server.
    pub fn of(capability: &Value) -> Legend {
        let takes_any = capability["tokenTypes"][0].is_null();
        let knows = |list: &str, name: &str| takes_any || lists(&capability[list], name);
        Legend {
            types: std::array::from_fn(|index| knows("tokenTypes", TYPES[index].0)),
            modifiers: std::array::from_fn(|index| knows("tokenModifiers", MODIFIERS[index].0)),
        }
    }

    pub fn options(self) -> lsp::SemanticTokensOptions {
        let legend = lsp::SemanticTokensLegend {
            token_types: known(TYPES, &self.types).iter().map(|it| it.0.into()).collect(),
            token_modifiers: known(MODIFIERS, &self.modifiers).iter().map(|it| it.0.into()).collect(),
        };
        let full = Some(lsp::SemanticTokensFullOptions::Bool(true));
        lsp::SemanticTokensOptions { legend, range: Some(true), full, ..Default::default() }
    }
}

fn known<T: Copy>(all: &[T], is_known: &[bool]) -> Vec<T> {
    all.iter().zip(is_known).filter(|(_, is_known)| **is_known).map(|(entry, _)| *entry).collect()
}

impl Reader {
    /// Without a range, those of the whole file, unless it is too large.
    pub fn semantic_tokens(&self, revision: &Revision, range: Option<lsp::Range>) -> Answer<lsp::SemanticTokens> {
        let legend = self.abilities.legend;
        let (types, modifiers) = (known(TYPES, &legend.types), known(MODIFIERS, &legend.modifiers));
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
                let Some(token_type) = types.iter().position(|it| it.1.contains(&token.kind)) else { continue };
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
                    token_type: token_type as u32,
                    token_modifiers_bitset: modifiers.iter().zip(0..).map(|(it, bit)| u32::from(it.1(token)) << bit).sum(),
                });
                last = position;
            }
            Some(lsp::SemanticTokens { result_id: None, data })
        })
    }
}
