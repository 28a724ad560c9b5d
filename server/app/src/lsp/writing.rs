//! The requests that help to write: completion, signature help, rename and formatting.

use ll_ide::completion::{self, Completion, CompletionKind};
use ll_ide::refactor;
use ll_llvm::Control;
use ll_syntax::TextSize;
use tower_lsp_server::ls_types as lsp;

use super::convert::Lines;
use super::open_document::Revision;
use super::reading::{Answer, Reader};

impl Reader {
    pub fn completion(&self, revision: &Revision, offset: TextSize) -> Answer<lsp::CompletionResponse> {
        let mut found = self.read(revision, |snapshot, _| completion::completions(snapshot, offset))?;
        let (mut intrinsics, mut has_more) = (Vec::new(), false);
        if let (Some(llvm), Some(call)) = (&self.llvm, &found.intrinsic_call) {
            let names;
            (names, has_more) = call.choose(|| llvm.intrinsics());
            for name in names.into_iter().take_while(|_| !revision.is_stale()) {
                let ask = |text: String| Some(llvm.declare_intrinsic(name, &text, Control::FOREGROUND).ok()??.text);
                intrinsics.push((name, call.declare(name, ask)));
            }
        }
        self.read(revision, |snapshot, lines| {
            found.add_intrinsics(snapshot, &intrinsics, has_more);
            let (range, typed) = (lines.range(found.range), snapshot.slice(found.range));
            let items =
                found.items.into_iter().enumerate().map(|(index, item)| self.item(lines, range, &typed, index, item));
            Some(lsp::CompletionList { is_incomplete: found.is_incomplete, items: items.collect() }.into())
        })
    }

    fn item(
        &self,
        lines: Lines,
        range: lsp::Range,
        typed: &str,
        index: usize,
        item: Completion,
    ) -> lsp::CompletionItem {
        use lsp::CompletionItemKind as Lsp;
        let is_snippet = self.abilities.snippets && item.template.is_some();
        // Clients match the label with what is typed, which may lack its sigil or quote.
        let sigils = ['%', '@', '!', '$', '#', '"'];
        let start = &typed[..typed.len() - typed.trim_start_matches(sigils).len()];
        let filter = format!("{start}{}", item.label.trim_start_matches(sigils));
        let kind = match item.kind {
            CompletionKind::Keyword => Lsp::KEYWORD,
            CompletionKind::Opcode => Lsp::OPERATOR,
            CompletionKind::Attribute => Lsp::PROPERTY,
            CompletionKind::Type => Lsp::STRUCT,
            CompletionKind::Value | CompletionKind::Global => Lsp::VARIABLE,
            CompletionKind::Label | CompletionKind::Metadata => Lsp::REFERENCE,
            CompletionKind::Function => Lsp::FUNCTION,
            CompletionKind::Constant => Lsp::CONSTANT,
            CompletionKind::Field => Lsp::FIELD,
            CompletionKind::Enumerator => Lsp::ENUM_MEMBER,
        };
        lsp::CompletionItem {
            kind: Some(self.abilities.completion_kinds.completion(kind)),
            documentation: item.explanation.map(|text| self.abilities.completion_format.documentation(text)),
            sort_text: Some(format!("{index:03}")),
            filter_text: Some(filter).filter(|filter| *filter != item.label),
            insert_text_format: is_snippet.then_some(lsp::InsertTextFormat::SNIPPET),
            text_edit: Some(lsp::TextEdit::new(range, item.text(is_snippet)).into()),
            additional_text_edits: Some(lines.edits(item.other_edits)).filter(|edits| !edits.is_empty()),
            detail: item.detail,
            label: item.label,
            ..Default::default()
        }
    }

    pub fn signature_help(&self, revision: &Revision, offset: TextSize) -> Answer<lsp::SignatureHelp> {
        let Some(help) = self.read(revision, |snapshot, _| completion::signature_help(snapshot, offset))? else {
            return Ok(None);
        };
        let column = |byte: usize| help.label[..byte].encode_utf16().count() as u32;
        let parameter = |range: &std::ops::Range<usize>| lsp::ParameterInformation {
            label: if self.abilities.label_offsets {
                lsp::ParameterLabel::LabelOffsets([column(range.start), column(range.end)])
            } else {
                lsp::ParameterLabel::Simple(help.label[range.clone()].to_owned())
            },
            documentation: None,
        };
        let signature = lsp::SignatureInformation {
            parameters: Some(help.params.iter().map(parameter).collect()),
            documentation: help.explanation.map(|text| self.abilities.signature_format.documentation(text)),
            active_parameter: None,
            label: help.label,
        };
        Ok(Some(lsp::SignatureHelp {
            signatures: vec![signature],
            active_signature: Some(0),
            active_parameter: Some(help.active as u32),
        }))
    }

    pub fn prepare_rename(&self, revision: &Revision, offset: TextSize) -> Answer<lsp::PrepareRenameResponse> {
        let variable = self.variable(revision, offset)?;
        self.read(revision, |snapshot, lines| {
            let of_variable = variable.map(|it| (it.range, snapshot.slice(it.range).into_owned()));
            let (range, placeholder) = of_variable.or_else(|| refactor::prepare_rename(snapshot, offset))?;
            Some(lsp::PrepareRenameResponse::RangeWithPlaceholder { range: lines.range(range), placeholder })
        })
    }

    /// The inner error is a refusal.
    pub fn rename(
        &self,
        revision: &Revision,
        offset: TextSize,
        name: &str,
    ) -> Answer<Result<lsp::WorkspaceEdit, String>> {
        let variable = self.variable(revision, offset)?;
        self.read(revision, |snapshot, _| {
            let edits =
                variable.map_or_else(|| refactor::rename(snapshot, offset, name), |variable| variable.rename(name));
            Some(edits.map(|edits| revision.workspace_edit(snapshot, self.abilities, edits)))
        })
    }

    pub fn format(&self, revision: &Revision, range: Option<lsp::Range>) -> Answer<Vec<lsp::TextEdit>> {
        self.read(revision, |snapshot, lines| {
            let edits = ll_ide::format(snapshot, range.map_or(snapshot.range(), |range| lines.text_range(range))).edits;
            Some(lines.edits(ll_ide::coalesce(snapshot, edits)))
        })
    }
}
