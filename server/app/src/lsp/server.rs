//! The LSP methods. Each takes what it needs before its first `await`, and does its real work on another thread.

use std::sync::Arc;

use ll_analysis::{Document, MAX_FILE_SIZE, Options};
use ll_ide::Unit;
use ll_llvm::Failure;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::convert::Lines;
use super::open_document::{OpenDocument, Revision};
use super::reading::Reader;
use super::session::{Abilities, Session};
use super::{code_actions, commands, diagnostics};

const SECTION: &str = "ll-analyzer";
const KEYS: [&str; 3] = ["llvm", "inlayHints", "sourceFolders"];
const LLVM_PATIENCE: std::time::Duration = std::time::Duration::from_millis(200);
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

    /// For each key, what the client has pushed wins over its configuration, and that over the initialisation options.
    async fn configure(&self, pushed: &Value) {
        let pushed = pushed.get(SECTION).unwrap_or(pushed).clone();
        let mut sources = vec![self.initial_settings.lock().clone()];
        // Asking takes a round trip, during which later requests would see the old settings.
        if self.session.abilities().configuration && !KEYS.iter().any(|key| pushed.get(key).is_some()) {
            let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
            sources.extend(self.session.client.configuration(vec![item]).await.unwrap_or_default());
        }
        let entries = sources.iter().chain([&pushed]).filter_map(Value::as_object).flatten();
        let settings = entries.filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.clone(), value.clone()));
        self.session.configure(&Value::Object(settings.collect())).await;
    }

    /// Answers a request about a document, or with nothing if the document is not open.
    async fn read<T: Send + 'static>(
        &self,
        uri: &Uri,
        answer: impl Fn(&Reader, &Revision) -> std::result::Result<Option<T>, Failure> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(revision) = self.session.document(uri).map(|document| document.current()) else { return Ok(None) };
        // Right after the start, an answer would otherwise depend on who wins the race.
        _ = tokio::time::timeout(LLVM_PATIENCE, self.session.started_llvm()).await;
        let reader = self.session.reader(uri);
        blocking(move || revision.answer(|revision| answer(&reader, revision))).await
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

fn parse<T: serde::de::DeserializeOwned>(argument: Value) -> Result<T> {
    serde_json::from_value(argument)
        .map_err(|error| Error::invalid_params(format!("the command's argument is wrong: {error}")))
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
            declaration_provider: Some(DeclarationCapability::Simple(true)),
            inlay_hint_provider: Some(OneOf::Left(true)),
            document_link_provider: Some(DocumentLinkOptions {
                resolve_provider: None,
                work_done_progress_options: Default::default(),
            }),
            code_action_provider: Some(CodeActionOptions { code_action_kinds, ..Default::default() }.into()),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: commands::ALL.map(str::to_owned).into(),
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
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.read(&text_document.uri, move |reader, revision| reader.hover(revision, position)).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.read(&text_document.uri, move |reader, revision| reader.definition(revision, position)).await
    }

    async fn goto_declaration(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.read(&text_document.uri, move |reader, revision| {
            Ok(reader.source(revision, position)?.ok().map(Into::into))
        })
        .await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.read(&params.text_document.uri, Reader::links).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.read(&params.text_document.uri, move |reader, revision| reader.inlay_hints(revision, params.range)).await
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
        let argument = params.arguments.into_iter().next().unwrap_or_default();
        let result = match params.command.as_str() {
            commands::COMPILE => {
                let token = params.work_done_progress_params.work_done_token;
                commands::compile(&self.session, &self.running, parse(argument)?, token).await
            }
            commands::LIST_LLVM => commands::list_llvm(&self.session).await,
            commands::SOURCE => {
                let commands::SourceArguments { uri, position } = parse(argument)?;
                let found =
                    self.read(&uri, move |reader, revision| reader.source(revision, position).map(Some)).await?;
                found.unwrap_or_else(|| Err(commands::not_open(&uri))).map(|location| json!(location))
            }
            commands::INSTRUCTIONS => {
                let commands::InstructionsArguments { uri, file, line } = parse(argument)?;
                let found = self
                    .read(&uri, move |reader, revision| reader.instructions(revision, file.as_ref(), line).map(Some));
                found.await?.map(|locations| json!(locations)).ok_or_else(|| commands::not_open(&uri))
            }
            other => return Err(Error::invalid_params(format!("there is no command `{other}`"))),
        };
        result.map(Some).map_err(|error| match error.downcast_ref() {
            Some(Failure::Cancelled) => Error::request_cancelled(),
            _ => Error { code: REQUEST_FAILED, message: format!("{error:#}").into(), data: None },
        })
    }
}
