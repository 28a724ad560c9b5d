//! Semantic tokens in LSP's terms.

use ll_ide::navigate;
use tower_lsp_server::ls_types as lsp;

use super::open_document::Revision;
use super::reading::{Answer, Reader};

impl Reader {
    /// Without a range, those of the whole file, unless it is too large.
    pub fn semantic_tokens(&self, revision: &Revision, range: Option<lsp::Range>) -> Answer<lsp::SemanticTokens> {
        let legend = self.abilities.legend;
        let (types, modifiers) = (legend.types(), legend.modifiers());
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
