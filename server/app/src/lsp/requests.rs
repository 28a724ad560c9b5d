//! Runs a request on another thread, on the version of the text that it came in for.

use std::time::Duration;

use ll_driver::Cancelled;
use ll_syntax::TextSize;
use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::{Position, TextDocumentIdentifier, TextDocumentPositionParams, Uri};

use super::open_document::Revision;
use super::reading::{Answer, Reader};
use super::session::Session;

const LLVM_PATIENCE: Duration = Duration::from_millis(200);

impl Session {
    /// Answers a request about a document, or with nothing if the document is not open.
    pub async fn read<T: Send + 'static>(
        &self,
        uri: &Uri,
        answer: impl Fn(&Reader, &Revision) -> Answer<T> + Send + 'static,
    ) -> Result<Option<T>> {
        self.read_after(LLVM_PATIENCE, uri, answer).await
    }

    /// Waits so long for an LLVM that is starting, lest the answer depend on who wins the race.
    pub async fn read_after<T: Send + 'static>(
        &self,
        patience: Duration,
        uri: &Uri,
        answer: impl Fn(&Reader, &Revision) -> Answer<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(revision) = self.document(uri).map(|document| document.current()) else { return Ok(None) };
        _ = tokio::time::timeout(patience, self.started_llvm(Some(uri))).await;
        let reader = self.reader(uri);
        blocking(move || revision.answer(|revision| answer(&reader, revision))).await
    }

    /// Does a command's work on a document that must be open.
    pub async fn command<T: Send + 'static>(
        &self,
        uri: &Uri,
        work: impl Fn(&Reader, &Revision) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let (revision, reader) = (self.revision(uri)?, self.reader(uri));
        tokio::task::spawn_blocking(move || revision.answer(|revision| work(&reader, revision))).await?
    }

    /// Answers a request about the module at a position.
    pub async fn read_at<T: Send + 'static>(
        &self,
        place: TextDocumentPositionParams,
        answer: impl Fn(&Reader, &Revision, TextSize) -> Answer<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let answer = move |reader: &Reader, revision: &Revision| {
            let (module, offset) = revision.at(place.position, reader.abilities.unit)?;
            answer(reader, &module, offset)
        };
        self.read(&place.text_document.uri, answer).await
    }
}

/// Work that an edit has overtaken has no answer: it would be about text that is gone.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> std::result::Result<T, Cancelled> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::internal_error())?.map_err(|_| Error::content_modified())
}

pub fn is_cancelled(error: &anyhow::Error) -> bool {
    error.is::<Cancelled>() || matches!(error.downcast_ref(), Some(ll_driver::Error::Cancelled))
}

/// LSP's `RequestFailed`, whose message the editor shows.
pub fn request_failed(message: String) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: message.into(), data: None }
}

pub fn place(uri: Uri, position: Position) -> TextDocumentPositionParams {
    TextDocumentPositionParams::new(TextDocumentIdentifier { uri }, position)
}

pub fn parse<T: serde::de::DeserializeOwned>(argument: Value) -> Result<T> {
    serde_json::from_value(argument)
        .map_err(|error| Error::invalid_params(format!("the command's argument is wrong: {error}")))
}
