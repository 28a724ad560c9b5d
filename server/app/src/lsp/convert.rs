//! Between our plain data and LSP's types.

use ll_analysis::{Diagnostic, Severity};
use ll_ide::Unit;
use ll_syntax::{TextRange, TextSize};
use ropey::Rope;
use tower_lsp_server::ls_types as lsp;

use super::abilities::Abilities;

/// One version of a document's text, and what the client counts columns in.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    pub text: &'a Rope,
    pub unit: Unit,
}

impl Lines<'_> {
    pub fn offset(self, position: lsp::Position) -> TextSize {
        ll_ide::offset_of(self.text, ll_ide::Position { line: position.line, column: position.character }, self.unit)
    }

    pub fn text_range(self, range: lsp::Range) -> TextRange {
        TextRange::empty(self.offset(range.start)).cover_offset(self.offset(range.end))
    }

    pub fn range(self, range: TextRange) -> lsp::Range {
        let [start, end] = [range.start(), range.end()].map(|offset| ll_ide::position_of(self.text, offset, self.unit));
        lsp::Range::new(lsp::Position::new(start.line, start.column), lsp::Position::new(end.line, end.column))
    }

    pub fn location(self, uri: &lsp::Uri, range: TextRange) -> lsp::Location {
        lsp::Location::new(uri.clone(), self.range(range))
    }

    pub fn diagnostic(self, uri: &lsp::Uri, diagnostic: &Diagnostic, abilities: Abilities) -> lsp::Diagnostic {
        let (mut message, mut related) = (diagnostic.full_message("\n"), Vec::new());
        for other in &diagnostic.related {
            let location = self.location(uri, other.range);
            if abilities.related_information {
                related.push(lsp::DiagnosticRelatedInformation { location, message: other.message.clone() });
            } else {
                message += &format!("\nline {}: {}", location.range.start.line + 1, other.message);
            }
        }
        let is_faded = abilities.unnecessary_tag && diagnostic.severity() == Severity::Hint;
        let link = if abilities.code_links { super::pages::link(diagnostic.code) } else { None };
        lsp::Diagnostic {
            range: self.range(diagnostic.range),
            severity: Some(match diagnostic.severity() {
                Severity::Error => lsp::DiagnosticSeverity::ERROR,
                Severity::Warning => lsp::DiagnosticSeverity::WARNING,
                Severity::Hint => lsp::DiagnosticSeverity::HINT,
            }),
            code: Some(lsp::NumberOrString::String(diagnostic.code.name().to_owned())),
            code_description: link.map(|href| lsp::CodeDescription { href }),
            source: Some(diagnostic.code.source().to_owned()),
            message,
            related_information: (!related.is_empty()).then_some(related),
            tags: is_faded.then(|| vec![lsp::DiagnosticTag::UNNECESSARY]),
            ..lsp::Diagnostic::default()
        }
    }

    pub fn edits(self, edits: Vec<ll_ide::TextEdit>) -> Vec<lsp::TextEdit> {
        edits.into_iter().map(|edit| lsp::TextEdit::new(self.range(edit.range), edit.text)).collect()
    }
}
