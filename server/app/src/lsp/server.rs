//! The LSP methods. Each takes what it needs before its first `await`, and does its real work on another thread.

use std::sync::Arc;

use ll_analysis::{Document, MAX_FILE_SIZE, Options, Snapshot};
use ll_ide::Unit;
use ll_llvm::Failure;
use ll_syntax::TextSize;
use parking_lot::Mutex;
use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::convert::{self, Lines};
use super::open_document::OpenDocument;
use super::session::{Abilities, Session};
use super::{code_actions, commands, diagnostics};
use crate::judge::Source;

const SECTION: &str = "ll-analyzer";
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub struct Server {
    session: Arc<Session>,
    initial_settings: Mutex<Value>,
    running: commands::Running,
}

impl Server {
    pub fn new(client: Client, llvm: Option<String>) -> Server {
        Server { session: Session::new(client, llvm), initial_settings: Mutex::default(), running: Default::default() }
    }

    pub async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        self.running.cancel(&params.token);
    }

    /// Settings from the client's configuration, where it has any, win over the initialisation options.
    async fn configure(&self, pushed: &Value) {
        let mut sources = vec![pushed.get(SECTION).unwrap_or(pushed).clone(), self.initial_settings.lock().clone()];
        if self.session.abilities().configuration && sources[0].get("llvm").is_none() {
            let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
            sources.splice(0..0, self.session.client.configuration(vec![item]).await.unwrap_or_default());
        }
        let is_set = |settings: &&Value| !settings["llvm"].is_null();
        self.session.configure(sources.iter().find(is_set).unwrap_or(&Value::Null)).await;
    }

    /// Answers a request about a place in a document, or with nothing if the document is not open.
    async fn at<T: Send + 'static>(
        &self,
        place: &TextDocumentPositionParams,
        answer: impl Fn(&Snapshot, Lines, TextSize) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(document) = self.session.document(&place.text_document.uri) else { return Ok(None) };
        let (revision, position, unit) = (document.current(), place.position, self.session.abilities().unit);
        blocking(move || {
            let read = |snapshot: &Snapshot| {
                let lines = Lines { text: snapshot.text(), unit };
                answer(snapshot, lines, lines.offset(position))
            };
            revision.answer(|revision| revision.read(read))
        })
        .await
    }

    async fn refuse_size(&self, uri: &Uri) {
        self.close(uri).await;
        let message = format!("ll-analyzer cannot read `{}`: {}", uri.as_str(), crate::files::too_large());
        self.session.client.show_message(MessageType::ERROR, message).await;
    }

    async fn close(&self, uri: &Uri) {
        let Some(document) = self.session.documents.lock().remove(uri) else { return };
        document.change(|_| ());
        // Freeing a large document takes longer than a frame.
        let freed = tokio::task::spawn_blocking(move || drop(document));
        self.session.client.publish_diagnostics(uri.clone(), Vec::new(), None).await;
        _ = freed.await;
        diagnostics::release_memory();
    }
}

/// Work that an edit has overtaken has no answer: it would be about text that is gone.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> std::result::Result<T, Failure> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::internal_error())?.map_err(|_| Error::content_modified())
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let abilities = *self.session.abilities.get_or_init(|| Abilities::of(&params.capabilities));
        let options = params.initialization_options.unwrap_or_default();
        *self.initial_settings.lock() = options.get(SECTION).unwrap_or(&options).clone();
        let code_action_kinds = Some(vec![CodeActionKind::QUICKFIX, code_actions::FIX_ALL]);
        let capabilities = ServerCapabilities {
            position_encoding: Some(if abilities.unit == Unit::Utf8 {
                PositionEncodingKind::UTF8
            } else {
                PositionEncodingKind::UTF16
            }),
            text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
                open_close: Some(true),
                change: Some(TextDocumentSyncKind::INCREMENTAL),
                ..Default::default()
            })),
            hover_provider: Some(true.into()),
            definition_provider: Some(OneOf::Left(true)),
            code_action_provider: Some(CodeActionOptions { code_action_kinds, ..Default::default() }.into()),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: vec![commands::COMPILE.to_owned(), commands::LIST_LLVM.to_owned()],
                work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
            }),
            ..Default::default()
        };
        let server_info =
            Some(ServerInfo { name: SECTION.to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) });
        Ok(InitializeResult { capabilities, server_info, ..Default::default() })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.configure(&Value::Null).await;
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.configure(&params.settings).await;
    }

    async fn shutdown(&self) -> Result<()> {
        self.session.documents.lock().values().for_each(|document| document.change(|_| ()));
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        if text.len() > MAX_FILE_SIZE {
            return self.refuse_size(&uri).await;
        }
        let llvm = self.session.llvm.borrow().ready().map(|llvm| llvm.major());
        let document =
            OpenDocument::new(uri.clone(), Document::new(&text, Options { llvm, ..Options::default() }), version);
        if let Some(old) = self.session.documents.lock().insert(uri, document.clone()) {
            old.change(|_| ());
        }
        diagnostics::start(&self.session, &document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let uri = &params.text_document.uri;
        let Some(document) = self.session.document(uri) else { return };
        let unit = self.session.abilities().unit;
        let fits = document.change(|state| {
            state.version = params.text_document.version;
            params.content_changes.iter().all(|change| {
                let range = change.range.map(|range| Lines { text: state.document.text(), unit }.text_range(range));
                let kept = range.map_or(0, |range| usize::from(state.document.end() - range.len()));
                let fits = kept + change.text.len() <= MAX_FILE_SIZE;
                match range {
                    _ if !fits => {}
                    Some(range) => state.edit(range, &change.text),
                    None => state.replace(&change.text),
                }
                fits
            })
        });
        if fits { diagnostics::start(&self.session, &document) } else { self.refuse_size(uri).await }
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {}

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.close(&params.text_document.uri).await;
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let takes_markdown = self.session.abilities().markdown;
        self.at(&params.text_document_position_params, move |snapshot, lines, offset| {
            let hover = ll_ide::hover(snapshot, offset)?;
            let contents = HoverContents::Markup(convert::markup(&hover.paragraphs, takes_markdown));
            Some(Hover { contents, range: Some(lines.range(hover.range)) })
        })
        .await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let place = &params.text_document_position_params;
        let (uri, takes_links) = (place.text_document.uri.clone(), self.session.abilities().definition_links);
        self.at(place, move |snapshot, lines, offset| {
            let definition = ll_ide::definition(snapshot, offset)?;
            let targets = definition.targets.iter().map(|&target| lines.range(target));
            let link = |target| LocationLink {
                origin_selection_range: Some(lines.range(definition.origin)),
                target_uri: uri.clone(),
                target_range: target,
                target_selection_range: target,
            };
            Some(match takes_links {
                true => GotoDefinitionResponse::Link(targets.map(link).collect()),
                false => {
                    GotoDefinitionResponse::Array(targets.map(|target| Location::new(uri.clone(), target)).collect())
                }
            })
        })
        .await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let Some(document) = self.session.document(&params.text_document.uri) else { return Ok(None) };
        let (revision, abilities) = (document.current(), self.session.abilities());
        let llvm = self.session.started_llvm().await.ready();
        let answer =
            move |revision: &_| code_actions::Request::new(revision, abilities, llvm.as_deref(), &params).answer();
        blocking(move || revision.answer(answer)).await.map(Some)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let result = match params.command.as_str() {
            commands::COMPILE => {
                let arguments = serde_json::from_value(params.arguments.into_iter().next().unwrap_or_default())
                    .map_err(|error| {
                        Error::invalid_params(format!("expected [{{\"uri\": …, \"output\": …}}]: {error}"))
                    })?;
                commands::compile(
                    &self.session,
                    &self.running,
                    arguments,
                    params.work_done_progress_params.work_done_token,
                )
                .await
            }
            commands::LIST_LLVM => commands::list_llvm(&self.session).await,
            other => return Err(Error::invalid_params(format!("there is no command `{other}`"))),
        };
        result.map(Some).map_err(|error| match error.downcast_ref() {
            Some(Failure::Cancelled) => Error::request_cancelled(),
            _ => Error { code: REQUEST_FAILED, message: format!("{error:#}").into(), data: None },
        })
    }
}
