//! Edits that the server asks the client to apply.
//!
//! Not every client checks an edit's version. So a document has one such command at a time, lest two clicks make the
//! same edit twice, and an edit is sent only if the text is still the one that its command began with.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use tower_lsp_server::ls_types::{DocumentChanges, Uri, WorkspaceEdit};

use super::open_document::OpenDocument;
use super::requests::is_cancelled;
use super::session::Session;

pub const TEXT_HAS_CHANGED: &str = "the text has changed meanwhile, so nothing was applied";

/// Keeps other commands from editing the document until it is dropped.
struct Turn(Arc<OpenDocument>);

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.version_being_edited.lock().take();
    }
}

impl Session {
    /// Runs a command that may call `apply_edit`.
    pub async fn editing<T>(&self, uri: &Uri, command: impl Future<Output = Result<T>>) -> Result<T> {
        let _turn = self.begin_edit(uri)?;
        // Editors say nothing of a cancelled request, and the user would take the change as made.
        command.await.map_err(|error| if is_cancelled(&error) { anyhow!(TEXT_HAS_CHANGED) } else { error })
    }

    fn begin_edit(&self, uri: &Uri) -> Result<Turn> {
        ensure!(self.abilities().applies_edits, "this needs an editor that takes edits (`workspace.applyEdit`)");
        let document = self.revision(uri)?.document;
        let mut version = document.version_being_edited.lock();
        ensure!(version.is_none(), "another change to this file is being applied");
        *version = Some(document.current().version);
        Ok(Turn(document.clone()))
    }

    pub async fn apply_edit(&self, edit: WorkspaceEdit) -> Result<()> {
        let document = edited_uri(&edit).and_then(|uri| self.document(uri)).context(TEXT_HAS_CHANGED)?;
        ensure!(*document.version_being_edited.lock() == Some(document.current().version), TEXT_HAS_CHANGED);
        let response = self.client.apply_edit(edit).await?;
        let reason = response.failure_reason.map_or(String::new(), |reason| format!(": {reason}"));
        ensure!(response.applied, "the editor has not applied the change{reason}");
        Ok(())
    }
}

/// Each of our edits is of one document.
fn edited_uri(edit: &WorkspaceEdit) -> Option<&Uri> {
    match &edit.document_changes {
        Some(DocumentChanges::Edits(edits)) => Some(&edits.first()?.text_document.uri),
        _ => edit.changes.as_ref()?.keys().next(),
    }
}
