//! Refactorings as code actions.

use ll_ide::refactor;
use ll_syntax::TextSize;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp_server::ls_types::{self as lsp, Position, Uri};

use super::open_document::Revision;
use super::reading::{Answer, Reader};

pub const KIND: lsp::CodeActionKind = lsp::CodeActionKind::REFACTOR_REWRITE;

/// What an action without its edit needs in order to get it.
#[derive(Serialize, Deserialize)]
pub struct Unresolved {
    pub uri: Uri,
    pub position: Position,
    pub version: i32,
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
}
