//! The requests that read a document and change nothing.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use ll_analysis::Snapshot;
use ll_driver::{Cancelled, DocumentVersion, judge, target_layout};
use ll_ide::{Context, HintKinds, Paragraph, source};
use ll_llvm::Llvm;
use ll_syntax::TextSize;
use tower_lsp_server::ls_types::{self as lsp, Uri};

use super::abilities::Abilities;
use super::convert::Lines;
use super::open_document::Revision;
use super::sources::SourceFinder;

/// Nothing if there is nothing to say, and an error if an edit has overtaken the request.
pub type Answer<T> = Result<Option<T>, Cancelled>;

/// All that such a request needs, taken when it came in.
pub struct Reader {
    pub abilities: Abilities,
    pub llvm: Option<Arc<Llvm>>,
    pub sources: SourceFinder,
    pub hints: HintKinds,
}

impl Reader {
    pub fn read<T>(&self, revision: &Revision, read: impl FnOnce(&Snapshot, Lines) -> T) -> Result<T, Cancelled> {
        revision.read(|snapshot| read(snapshot, Lines { text: snapshot.text(), unit: self.abilities.unit }))
    }

    pub fn hover(&self, revision: &Revision, offset: TextSize) -> Answer<lsp::Hover> {
        let layout = target_layout(revision, self.llvm.as_deref())?;
        let context =
            Context { target_layout: layout.as_deref(), source_line: &|position| self.sources.line(position) };
        let found = self.read(revision, |snapshot, lines| {
            ll_ide::hover(snapshot, offset, context).map(|hover| (lines.range(hover.range), hover))
        })?;
        let Some((range, mut hover)) = found else { return Ok(None) };
        if let Some(known) =
            self.llvm.as_ref().zip(hover.intrinsic).and_then(|(llvm, call)| judge::declaration(llvm, &call))
        {
            let text = format!("{} {}", known.text, known.attributes);
            hover.paragraphs.extend([Paragraph::Prose("LLVM declares it as:".to_owned()), Paragraph::Code(text)]);
        }
        let contents = lsp::HoverContents::Markup(self.abilities.hover_format.content(&hover.paragraphs));
        Ok(Some(lsp::Hover { contents, range: Some(range) }))
    }

    pub fn definition(
        &self,
        revision: &Revision,
        offset: TextSize,
        takes_links: bool,
    ) -> Answer<lsp::GotoDefinitionResponse> {
        let uri = &revision.document.uri;
        let of_variable = self.variable(revision, offset)?.map(|variable| ll_ide::Definition {
            origin: variable.range,
            targets: variable.occurrences.iter().filter(|it| it.is_definition).map(|it| it.range).collect(),
        });
        self.read(revision, |snapshot, lines| {
            if source::is_on_debug_attachment(snapshot, offset) {
                return Some(vec![self.sources.location(&source::source_at(snapshot, offset)?)?].into());
            }
            let definition = of_variable.or_else(|| ll_ide::definition(snapshot, offset))?;
            let targets = definition.targets.iter().map(|&target| lines.range(target));
            let link = |target| lsp::LocationLink {
                origin_selection_range: Some(lines.range(definition.origin)),
                target_uri: uri.clone(),
                target_range: target,
                target_selection_range: target,
            };
            Some(match takes_links {
                true => lsp::GotoDefinitionResponse::Link(targets.map(link).collect()),
                false => {
                    lsp::GotoDefinitionResponse::Array(targets.map(|it| lsp::Location::new(uri.clone(), it)).collect())
                }
            })
        })
    }

    /// The source line of the instruction at a position, or why there is none.
    pub fn source(&self, revision: &Revision, offset: TextSize) -> Result<Result<lsp::Location>, Cancelled> {
        let found = self.read(revision, |snapshot, _| source::source_at(snapshot, offset))?;
        Ok(found.context("there is no debug location here").and_then(|found| {
            let path = PathBuf::from(&found.file.folder).join(&found.file.name);
            let advice = "the setting `ll-analyzer.sourceFolders` can say where it is";
            self.sources.location(&found).with_context(|| format!("`{}` is not found: {advice}", path.display()))
        }))
    }

    pub fn instructions(
        &self,
        revision: &Revision,
        file: Option<&PathBuf>,
        line: u32,
    ) -> Result<Vec<lsp::Location>, Cancelled> {
        self.read(revision, |snapshot, lines| {
            let is_wanted = |it: &_| file.is_none_or(|file| self.sources.is_meant(it, file));
            let found = snapshot.modules_in(snapshot.range()).flat_map(|it| it.instructions_from(line, is_wanted));
            found.map(|range| lines.location(&revision.document.uri, range)).collect()
        })
    }

    pub fn links(&self, revision: &Revision) -> Result<Option<Vec<lsp::DocumentLink>>, Cancelled> {
        let files = self.read(revision, |snapshot, lines| {
            snapshot.source_files().into_iter().map(|(range, file)| (lines.range(range), file)).collect::<Vec<_>>()
        })?;
        let link = |(range, file)| {
            let target = Some(Uri::from_file_path(self.sources.find(&file)?)?);
            Some(lsp::DocumentLink { range, target, tooltip: None, data: None })
        };
        Ok(Some(files.into_iter().filter_map(link).collect()))
    }

    pub fn inlay_hints(
        &self,
        revision: &Revision,
        range: lsp::Range,
    ) -> Result<Option<Vec<lsp::InlayHint>>, Cancelled> {
        let layout = if self.hints.offsets { target_layout(revision, self.llvm.as_deref())? } else { None };
        let context = Context { target_layout: layout.as_deref(), ..Context::NONE };
        self.read(revision, |snapshot, lines| {
            let hint = |hint: ll_ide::Hint| lsp::InlayHint {
                position: lines.range(ll_syntax::TextRange::empty(hint.offset)).start,
                padding_left: Some(hint.label.starts_with(' ')),
                padding_right: Some(hint.label.ends_with(' ')),
                label: hint.label.trim().to_owned().into(),
                kind: None,
                text_edits: None,
                tooltip: None,
                data: None,
            };
            let range = lines.text_range(range);
            let in_module = |module: Snapshot| {
                Some(ll_ide::inlay_hints(&module, range.intersect(module.range())?, self.hints, context))
            };
            Some(snapshot.modules_in(range).filter_map(in_module).flatten().map(hint).collect())
        })
    }
}
