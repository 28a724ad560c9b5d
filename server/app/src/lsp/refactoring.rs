//! Refactorings as code actions and as a command, and the command that compares pass dumps.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use ll_ide::refactor::{self, Action};
use ll_llvm::Failure;
use ll_syntax::TextSize;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp_server::ls_types::{self as lsp, Position, Uri};

use super::commands::not_open;
use super::open_document::Revision;
use super::reading::{Answer, Reader};
use super::session::Session;

pub const REFACTOR: &str = "ll-analyzer.refactor";
pub const PREVIOUS_DUMP: &str = "ll-analyzer.previousDump";
pub const KIND: lsp::CodeActionKind = lsp::CodeActionKind::REFACTOR_REWRITE;

/// What an action without its edit needs in order to get it.
#[derive(Serialize, Deserialize)]
pub struct Unresolved {
    pub uri: Uri,
    pub position: Position,
    pub version: i32,
}

#[derive(Deserialize)]
pub struct Arguments {
    uri: Uri,
    action: Action,
    position: Option<Position>,
    #[serde(default)]
    value: String,
}

impl Reader {
    /// A client that can ask for an edit later gets the edit only of the one with the `chosen` title.
    pub fn assists(&self, revision: &Revision, offset: TextSize, chosen: Option<&str>) -> Answer<Vec<lsp::CodeAction>> {
        let asks_later = self.abilities.resolves_actions || !self.abilities.action_literals;
        let is_wanted = |title: &str| chosen.map_or(!asks_later, |chosen| chosen == title);
        self.read(revision, |snapshot, lines| {
            let position = lines.range(ll_syntax::TextRange::empty(offset)).start;
            let data = json!(Unresolved { uri: revision.document.uri.clone(), position, version: revision.version });
            let action = |assist: refactor::Assist| lsp::CodeAction {
                title: assist.title,
                kind: Some(KIND),
                data: assist.edits.is_none().then(|| data.clone()),
                edit: assist.edits.map(|edits| revision.workspace_edit(snapshot, self.abilities, edits)),
                ..Default::default()
            };
            Some(refactor::assists(snapshot, offset, &is_wanted).into_iter().map(action).collect())
        })
    }

    pub fn previous_dump(&self, revision: &Revision, offset: TextSize) -> Answer<Result<Value>> {
        self.read(&revision.whole(), |snapshot, _| {
            let dumps = ll_ide::dumps::with_previous(snapshot, offset).map_err(|reason| anyhow!(reason));
            Some(dumps.map(|[before, after]| json!({ "before": before, "after": after })))
        })
    }
}

pub async fn refactor(session: &Arc<Session>, arguments: Arguments) -> Result<Value> {
    let Arguments { uri, action, position, value } = arguments;
    let (revision, reader) = (session.document(&uri).ok_or_else(|| not_open(&uri))?.current(), session.reader(&uri));
    let work = move |revision: &Revision| -> Result<_, Failure> {
        reader.read(revision, |snapshot, lines| {
            let offset = position.map(|position| lines.offset(position));
            let modules = snapshot.modules_in(offset.map_or(snapshot.range(), ll_syntax::TextRange::empty));
            let mut edits = Vec::new();
            // A dump does not show what else uses its names.
            for module in modules.filter(|it| it.content() == ll_analysis::Content::Module || action.is_local()) {
                edits.extend(action.run(&module, offset, &value)?);
            }
            Ok((edits.len(), revision.workspace_edit(snapshot, reader.abilities, edits)))
        })
    };
    let (count, edit) =
        tokio::task::spawn_blocking(move || revision.answer(work)).await??.map_err(|it: String| anyhow!(it))?;
    if count > 0 {
        session.apply_edit(edit).await?;
    }
    let outcome = if count == 0 { "nothing to change".to_owned() } else { ll_analysis::count(count, "change") };
    Ok(json!({ "message": format!("{}: {outcome}.", action.title()), "changed": count > 0 }))
}
