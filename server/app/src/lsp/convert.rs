//! Between our plain data and LSP's types.

use ll_analysis::{Diagnostic, Severity, Snapshot};
use ll_ide::{Paragraph, Unit};
use ll_syntax::{TextRange, TextSize};
use ropey::Rope;
use tower_lsp_server::ls_types as lsp;

use super::capabilities::Abilities;
use super::open_document::Revision;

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

    pub fn diagnostic(self, uri: &lsp::Uri, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        let related = diagnostic.related.iter().map(|related| lsp::DiagnosticRelatedInformation {
            location: self.location(uri, related.range),
            message: related.message.clone(),
        });
        lsp::Diagnostic {
            range: self.range(diagnostic.range),
            severity: Some(match diagnostic.severity() {
                Severity::Error => lsp::DiagnosticSeverity::ERROR,
                Severity::Warning => lsp::DiagnosticSeverity::WARNING,
                Severity::Hint => lsp::DiagnosticSeverity::HINT,
            }),
            code: Some(lsp::NumberOrString::String(diagnostic.code.name().to_owned())),
            source: Some(diagnostic.code.source().to_owned()),
            message: diagnostic.full_message("\n"),
            related_information: (!diagnostic.related.is_empty()).then(|| related.collect()),
            tags: (diagnostic.severity() == Severity::Hint).then(|| vec![lsp::DiagnosticTag::UNNECESSARY]),
            ..lsp::Diagnostic::default()
        }
    }

    pub fn edits(self, edits: Vec<ll_ide::TextEdit>) -> Vec<lsp::TextEdit> {
        edits.into_iter().map(|edit| lsp::TextEdit::new(self.range(edit.range), edit.text)).collect()
    }
}

impl Revision {
    pub fn workspace_edit(
        &self,
        snapshot: &Snapshot,
        abilities: Abilities,
        edits: Vec<ll_ide::TextEdit>,
    ) -> lsp::WorkspaceEdit {
        let lines = Lines { text: snapshot.text(), unit: abilities.unit };
        let (uri, edits) = (self.document.uri.clone(), lines.edits(ll_ide::coalesce(snapshot, edits)));
        if !abilities.versioned_edits {
            return lsp::WorkspaceEdit::new([(uri, edits)].into());
        }
        let text_document = lsp::OptionalVersionedTextDocumentIdentifier { uri, version: Some(self.version) };
        let edit = lsp::TextDocumentEdit { text_document, edits: edits.into_iter().map(lsp::OneOf::Left).collect() };
        lsp::WorkspaceEdit { document_changes: Some(lsp::DocumentChanges::Edits(vec![edit])), ..Default::default() }
    }
}

pub fn markup(paragraphs: &[Paragraph], takes_markdown: bool) -> lsp::MarkupContent {
    let fenced = |language: &str, text: &str| {
        let fence = ll_ide::fence_for(text, 3);
        format!("{fence}{language}\n{text}\n{fence}")
    };
    let texts = paragraphs.iter().map(|paragraph| match paragraph {
        Paragraph::Code(code) if takes_markdown => fenced("llvm", code),
        Paragraph::Plain(text) if takes_markdown => fenced("text", text),
        Paragraph::Code(text) | Paragraph::Plain(text) | Paragraph::Prose(text) => text.clone(),
    });
    let kind = if takes_markdown { lsp::MarkupKind::Markdown } else { lsp::MarkupKind::PlainText };
    lsp::MarkupContent { kind, value: texts.collect::<Vec<_>>().join("\n\n") }
}
