//! The actions at a place: quick fixes, the one that applies all the safe ones, and refactorings.

use ll_analysis::{Code, Diagnostic, Fix, Snapshot, allow_fix};
use ll_driver::judge::Judge;
use ll_driver::{Cancelled, DocumentVersion};
use ll_ide::fixes;
use ll_llvm::{Control, Llvm};
use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types as lsp;

use super::abilities::Abilities;
use super::convert::Lines;
use super::diagnostic_state::DiagnosticState;
use super::open_document::Revision;
use super::reading::{Answer, Reader};
use super::refactoring;

/// A selection may hold thousands of diagnostics.
const MAX_DIAGNOSTICS: usize = 20;

const QUICK_TO_CHECK: ll_syntax::TextSize = ll_syntax::TextSize::new(1 << 20);

pub const APPLY_ACTION: &str = "ll-analyzer.applyAction";

/// The argument of `APPLY_ACTION`, which finds the action again.
#[derive(Serialize, Deserialize)]
pub struct Chosen {
    pub request: lsp::CodeActionParams,
    pub version: i32,
    pub title: String,
    /// Which of those with that title.
    pub index: usize,
}

impl Reader {
    /// A refactoring has its edit if it is the `chosen` one, or if the client has no way to ask for it later.
    pub fn actions(
        &self,
        revision: &Revision,
        params: &lsp::CodeActionParams,
        chosen: Option<&str>,
    ) -> Result<Vec<lsp::CodeAction>, Cancelled> {
        let (module, offset) = revision.at(params.range.start, self.abilities.unit)?;
        let (llvm, diagnostics) = (self.llvm.as_deref(), module.document.state.lock().diagnostics.clone());
        let mut actions =
            Request { revision: &module, abilities: self.abilities, llvm, diagnostics, params }.answer()?;
        if params.context.only.is_none() || is_asked(params, &refactoring::KIND) {
            let mut assists = self.assists(&module, offset, chosen)?.unwrap_or_default();
            assists.retain(|assist| actions.iter().all(|fix| fix.title != assist.title));
            actions.extend(assists);
        }
        Ok(actions)
    }

    /// The actions as the client takes them. One that knows no literals gets commands.
    pub fn offered_actions(
        &self,
        revision: &Revision,
        params: &lsp::CodeActionParams,
    ) -> Answer<lsp::CodeActionResponse> {
        let mut offered = Vec::new();
        let actions = self.actions(revision, params, None)?;
        if self.abilities.action_literals {
            for mut action in actions {
                if !self.abilities.preferred_actions {
                    action.is_preferred = None;
                }
                offered.push(action.into());
            }
        } else if self.abilities.applies_edits {
            for (position, lsp::CodeAction { title, .. }) in actions.iter().enumerate() {
                let index = actions[..position].iter().filter(|earlier| earlier.title == *title).count();
                let chosen = Chosen { request: params.clone(), version: revision.version, title: title.clone(), index };
                let arguments = vec![serde_json::json!(chosen)];
                offered.push(lsp::Command::new(title.clone(), APPLY_ACTION.to_owned(), Some(arguments)).into());
            }
        }
        Ok(Some(offered))
    }

    /// Nothing if the text is no longer the one that the action was offered for.
    pub fn edit_of(&self, revision: &Revision, chosen: &Chosen) -> Answer<lsp::WorkspaceEdit> {
        if revision.version != chosen.version {
            return Ok(None);
        }
        let mut actions = self.actions(revision, &chosen.request, Some(&chosen.title))?;
        actions.retain(|action| action.title == chosen.title);
        Ok(actions.into_iter().nth(chosen.index).and_then(|action| action.edit))
    }
}

struct Request<'a> {
    revision: &'a Revision,
    abilities: Abilities,
    llvm: Option<&'a Llvm>,
    diagnostics: DiagnosticState,
    params: &'a lsp::CodeActionParams,
}

impl Request<'_> {
    fn answer(&self) -> Result<Vec<lsp::CodeAction>, Cancelled> {
        let only = self.params.context.only.as_ref();
        let is_asked = |kind: &_| is_asked(self.params, kind);
        let mut actions = Vec::new();
        if only.is_none() || is_asked(&lsp::CodeActionKind::QUICKFIX) {
            actions = self.quick_fixes()?;
        }
        // It checks the whole file, so it is made only when it is asked for or likely to be wanted.
        if is_asked(&FIX_ALL) || (only.is_none() && actions.iter().any(|action| action.is_preferred == Some(true))) {
            actions.extend(self.fix_all()?);
        }
        Ok(actions)
    }

    fn lines<'a>(&self, snapshot: &'a Snapshot) -> Lines<'a> {
        Lines { text: snapshot.text(), unit: self.abilities.unit }
    }

    fn declare_intrinsic(&self, offset: ll_syntax::TextSize) -> Result<Option<Fix>, Cancelled> {
        let Some(llvm) = self.llvm else { return Ok(None) };
        Judge::new(llvm, self.revision, Control::FOREGROUND).declare_intrinsic(offset)
    }

    fn quick_fixes(&self) -> Result<Vec<lsp::CodeAction>, Cancelled> {
        let range = self.revision.read(|snapshot| self.lines(snapshot).text_range(self.params.range))?;
        let intrinsic = self.declare_intrinsic(range.start())?;
        let filecheck = self.revision.whole().read(ll_ide::filecheck::diagnostics)?;
        self.revision.read(|snapshot| {
            let intrinsic = intrinsic.and_then(|fix| fixes::tried(snapshot, None, fix));
            let mut own: Vec<_> =
                snapshot.chunks_around(range).iter().flat_map(|&chunk| snapshot.diagnostics_in(chunk)).collect();
            ll_ide::dumps::drop_fragment_errors(snapshot, &mut own);
            let here = self.diagnostics.shown(own.into_iter().chain(snapshot.duplicates()).chain(filecheck));
            let mut here: Vec<_> = here.filter(|it| it.range.intersect(range).is_some()).collect();
            self.revision.document.drop_allowed(snapshot, &mut here);
            here.truncate(MAX_DIAGNOSTICS);
            if here.iter().any(|it| it.code == Code::Syntax || it.code.is_dangling_name())
                && (self.diagnostics.is_swept() || snapshot.range().len() <= QUICK_TO_CHECK)
                && let Some(cause) = snapshot.diagnostics().into_iter().find(|it| it.code.is_common_cause())
            {
                // A name in a fragment keeps its own fixes.
                here.retain(|_| cause.code == Code::Fragment);
                here.insert(0, cause);
            }
            let mut offers: Vec<(Fix, Option<Diagnostic>)> = Vec::new();
            for diagnostic in &here {
                let declare = if diagnostic.code == Code::UndefinedGlobal { intrinsic.clone() } else { None };
                for fix in declare.into_iter().chain(fixes::fixes(snapshot, diagnostic)) {
                    offers.push((fix, Some(diagnostic.clone())));
                }
            }
            offers.extend(
                intrinsic.into_iter().chain(fixes::opaque_pointers_at(snapshot, range.start())).map(|fix| (fix, None)),
            );
            offers.extend(here.iter().filter_map(|it| Some((allow_fix(snapshot, it)?, Some(it.clone())))));
            let is_new = |(index, (fix, _)): &(usize, &(Fix, _))| {
                !offers[..*index].iter().any(|(earlier, _)| earlier.edits == fix.edits)
            };
            let action = |(_, (fix, diagnostic)): (usize, &(Fix, Option<Diagnostic>))| lsp::CodeAction {
                diagnostics: diagnostic
                    .as_ref()
                    .map(|it| vec![self.lines(snapshot).diagnostic(&self.revision.document.uri, it, self.abilities)]),
                is_preferred: Some(fix.keeps_meaning && diagnostic.is_some()),
                ..self.action(
                    snapshot,
                    &fix.title,
                    lsp::CodeActionKind::QUICKFIX,
                    ll_ide::text_edits(snapshot, &fix.edits),
                )
            };
            offers.iter().enumerate().filter(is_new).map(action).collect()
        })
    }

    fn fix_all(&self) -> Result<Option<lsp::CodeAction>, Cancelled> {
        let all: Vec<_> = self.revision.read(|snapshot| {
            let mut own = snapshot.diagnostics();
            ll_ide::dumps::drop_fragment_errors(snapshot, &mut own);
            self.revision.document.drop_allowed(snapshot, &mut own);
            self.diagnostics.shown(own).collect()
        })?;
        let undefined = all.iter().filter(|it| it.code == Code::UndefinedGlobal);
        let intrinsics = undefined.map(|it| self.declare_intrinsic(it.range.start())).collect::<Result<Vec<_>, _>>()?;
        self.revision.read(|snapshot| {
            let safe = fixes::SafeFixes::new(snapshot, &all, intrinsics.into_iter().flatten());
            (safe.count() > 0).then(|| self.action(snapshot, FIX_ALL_TITLE, FIX_ALL, safe.edits()))
        })
    }

    fn action(
        &self,
        snapshot: &Snapshot,
        title: &str,
        kind: lsp::CodeActionKind,
        edits: Vec<ll_ide::TextEdit>,
    ) -> lsp::CodeAction {
        let edit = self.revision.workspace_edit(snapshot, self.abilities, edits);
        lsp::CodeAction { title: format!("{title:.200}"), kind: Some(kind), edit: Some(edit), ..Default::default() }
    }
}

/// Whether the client has named this kind of action.
fn is_asked(params: &lsp::CodeActionParams, kind: &lsp::CodeActionKind) -> bool {
    let includes_kind = |asked: &lsp::CodeActionKind| match kind.as_str().strip_prefix(asked.as_str()) {
        Some(rest) => rest.is_empty() || rest.starts_with('.') || asked.as_str().is_empty(),
        None => false,
    };
    params.context.only.iter().flatten().any(includes_kind)
}

const FIX_ALL_TITLE: &str = "Apply all fixes that keep the meaning";
pub const FIX_ALL: lsp::CodeActionKind = lsp::CodeActionKind::new("source.fixAll.ll-analyzer");
