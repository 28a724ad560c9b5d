//! The types and modifiers of semantic tokens.

use ll_ide::navigate::{self, TokenKind};
use tower_lsp_server::ls_types as lsp;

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
    /// `knows` takes the name of one of the client's lists, and a name to look for there.
    pub fn new(knows: impl Fn(&str, &str) -> bool) -> Legend {
        Legend {
            types: std::array::from_fn(|index| knows("tokenTypes", TYPES[index].0)),
            modifiers: std::array::from_fn(|index| knows("tokenModifiers", MODIFIERS[index].0)),
        }
    }

    pub fn types(self) -> Vec<(&'static str, &'static [TokenKind])> {
        known(TYPES, &self.types)
    }

    pub fn modifiers(self) -> Vec<(&'static str, Test)> {
        known(MODIFIERS, &self.modifiers)
    }

    pub fn options(self) -> lsp::SemanticTokensOptions {
        let legend = lsp::SemanticTokensLegend {
            token_types: self.types().iter().map(|it| it.0.into()).collect(),
            token_modifiers: self.modifiers().iter().map(|it| it.0.into()).collect(),
        };
        let full = Some(lsp::SemanticTokensFullOptions::Bool(true));
        lsp::SemanticTokensOptions { legend, range: Some(true), full, ..Default::default() }
    }
}

fn known<T: Copy>(all: &[T], is_known: &[bool]) -> Vec<T> {
    all.iter().zip(is_known).filter(|(_, is_known)| **is_known).map(|(entry, _)| *entry).collect()
}
