//! The LSP methods. Each takes what it needs before its first `await`, and does its real work on another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Context;
use ll_analysis::{Document, MAX_FILE_SIZE, Options};
use ll_driver::judge::Source;
use ll_ide::navigate;
use ll_llvm::Failure;
use ll_syntax::TextSize;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::abilities::Abilities;
use super::convert::Lines;
use super::open_document::{OpenDocument, Revision};
use super::reading::{Answer, Reader};
use super::session::Session;
use super::transport::bypass;
use super::{capabilities, code_actions, commands, diagnostics, editor_process, edits, refactoring, uris};

const SECTION: &str = "ll-analyzer";
const KEYS: [&str; 4] = ["llvm", "compile", "inlayHints", "sourceFolders"];
const LLVM_PATIENCE: std::time::Duration = std::time::Duration::from_millis(200);
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub struct Server {
    session: Arc<Session>,
    initial_settings: Mutex<Value>,
    settings_changes: AtomicU64,
    running: commands::Running,
}

impl Server {
    pub fn new(client: Client, llvm: Option<String>) -> Server {
        Server {
            session: Session::new(client, llvm),
            initial_settings: Mutex::default(),
            settings_changes: 0.into(),
            running: Default::default(),
        }
    }

    pub async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        self.running.cancel(&params.token);
    }

    /// For each key, what the client has pushed wins over its configuration, and that over the initialisation options.
    async fn configure(&self, pushed: &Value) {
        let pushed = pushed.get(SECTION).unwrap_or(pushed).clone();
        let mut sources = vec![self.initial_settings.lock().clone()];
        let change = self.settings_changes.fetch_add(1, Ordering::Relaxed) + 1;
        // Asking takes a round trip, during which later requests would see the old settings.
        if self.session.abilities().configuration && !KEYS.iter().any(|key| pushed.get(key).is_some()) {
            let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
            sources.extend(self.session.client.configuration(vec![item]).await.unwrap_or_default());
            // Newer settings have overtaken the answer.
            if change != self.settings_changes.load(Ordering::Relaxed) {
                return;
            }
        }
        let entries = sources.iter().chain([&pushed]).filter_map(Value::as_object).flatten();
        let settings = entries.filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.clone(), value.clone()));
        self.session.configure(&Value::Object(settings.collect())).await;
    }

    /// Answers a request about a document, or with nothing if the document is not open.
    async fn read<T: Send + 'static>(
        &self,
        uri: &Uri,
        answer: impl Fn(&Reader, &Revision) -> Answer<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(revision) = self.session.document(uri).map(|document| document.current()) else { return Ok(None) };
        // Right after the start, an answer would otherwise depend on who wins the race.
        _ = tokio::time::timeout(LLVM_PATIENCE, self.session.started_llvm()).await;
        let reader = self.session.reader(uri);
        blocking(move || revision.answer(|revision| answer(&reader, revision))).await
    }

    /// As `read`, but waits for an LLVM that is starting, however long that takes.
    async fn read_with_llvm<T: Send + 'static>(
        &self,
        uri: &Uri,
        answer: impl Fn(&Reader, &Revision) -> Answer<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(revision) = self.session.document(uri).map(|document| document.current()) else { return Ok(None) };
        self.session.started_llvm().await;
        let reader = self.session.reader(uri);
        blocking(move || revision.answer(|revision| answer(&reader, revision))).await
    }

    async fn apply_action(&self, chosen: code_actions::Chosen) -> anyhow::Result<Value> {
        let uri = chosen.request.text_document.uri.clone();
        let edit = self.read_with_llvm(&uri, move |reader, revision| reader.edit_of(revision, &chosen)).await?;
        self.session.apply_edit(edit.context(edits::TEXT_HAS_CHANGED)?).await?;
        Ok(Value::Null)
    }

    /// Answers a request about the module at a position.
    async fn read_at<T: Send + 'static>(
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

    /// From a declaration, or with `skips_declaration` from any use, this leads on to other files.
    async fn definition(
        &self,
        place: TextDocumentPositionParams,
        skips_declaration: bool,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let session = self.session.clone();
        let abilities = session.abilities();
        let takes_links = if skips_declaration { abilities.implementation_links } else { abilities.definition_links };
        let answer = move |reader: &Reader, revision: &Revision, offset| {
            let external = revision.read(|snapshot| navigate::external_name_at(snapshot, offset))?;
            let external = external.filter(|(_, is_declaration)| *is_declaration || skips_declaration);
            match external.map(|(name, _)| session.search().definitions_of(&name, &revision.document.uri)) {
                Some(elsewhere) if !elsewhere.is_empty() => Ok(Some(elsewhere.into())),
                _ => reader.definition(revision, offset, takes_links),
            }
        };
        self.read_at(place, answer).await
    }

    async fn refuse_size(&self, uri: &Uri) {
        self.close(uri).await;
        let message = format!("ll-analyzer cannot read `{}`: {}", uris::as_spelt(uri), crate::files::too_large());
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
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> std::result::Result<T, Failure> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| Error::internal_error())?.map_err(|_| Error::content_modified())
}

fn failure(error: anyhow::Error) -> Error {
    match error.downcast_ref() {
        Some(Failure::Cancelled) => Error::request_cancelled(),
        _ => Error { code: REQUEST_FAILED, message: format!("{error:#}").into(), data: None },
    }
}

fn place(uri: Uri, position: Position) -> TextDocumentPositionParams {
    TextDocumentPositionParams::new(TextDocumentIdentifier { uri }, position)
}

fn folder_uris(folders: Vec<WorkspaceFolder>) -> Vec<Uri> {
    folders.into_iter().map(|folder| folder.uri).collect()
}

fn parse<T: serde::de::DeserializeOwned>(argument: Value) -> Result<T> {
    serde_json::from_value(argument)
        .map_err(|error| Error::invalid_params(format!("the command's argument is wrong: {error}")))
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        // The transport has put all of them there, as they came.
        let declared = params.capabilities.experimental.unwrap_or_default();
        let abilities = *self.session.abilities.get_or_init(|| Abilities::of(&declared));
        if let Some(process) = params.process_id {
            editor_process::exit_with(process);
        }
        let options = params.initialization_options.unwrap_or_default();
        *self.initial_settings.lock() = options.get(SECTION).unwrap_or(&options).clone();
        #[expect(deprecated, reason = "a client without workspace folders has only this")]
        let folders = params.workspace_folders.map_or(Vec::from_iter(params.root_uri), folder_uris);
        self.session.workspace.change_folders(&folders, &[]);
        let capabilities = capabilities::of_server(abilities);
        let server_info =
            Some(ServerInfo { name: SECTION.to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) });
        Ok(InitializeResult { capabilities, server_info, ..Default::default() })
    }

    async fn initialized(&self, _: InitializedParams) {
        // Some clients tell of new settings only if they are asked to.
        if self.session.abilities().registers_for_configuration {
            let (client, method) = (self.session.client.clone(), "workspace/didChangeConfiguration".to_owned());
            let registration = Registration { id: method.clone(), method, register_options: None };
            tokio::spawn(async move { client.register_capability(vec![registration]).await });
        }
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
            document.version.store(params.text_document.version, Ordering::Relaxed);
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

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.session.workspace.change_folders(&folder_uris(params.event.added), &folder_uris(params.event.removed));
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.read_at(params.text_document_position_params, Reader::hover).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.definition(params.text_document_position_params, false).await
    }

    async fn goto_implementation(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.definition(params.text_document_position_params, true).await
    }

    async fn goto_declaration(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let source = |reader: &Reader, revision: &_, offset| Ok(reader.source(revision, offset)?.ok().map(Into::into));
        self.read_at(params.text_document_position_params, source).await
    }

    async fn goto_type_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.read_at(params.text_document_position_params, Reader::type_definition).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let with_definitions = params.context.include_declaration;
        let find = move |reader: &Reader, at: &_, offset| reader.references(at, offset, with_definitions);
        bypass(self.read_at(params.text_document_position, find).await).await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        bypass(self.read_at(params.text_document_position_params, Reader::highlights).await).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        bypass(self.read(&params.text_document.uri, Reader::outline).await).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        let (search, kinds) = (self.session.search(), self.session.abilities().workspace_symbol_kinds);
        blocking(move || Ok(Some(search.symbols(&params.query, kinds).into()))).await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        self.read_at(params.text_document_position_params, Reader::callable).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        let make = |from, from_ranges| CallHierarchyIncomingCall { from, from_ranges };
        let place = place(params.item.uri, params.item.selection_range.start);
        bypass(
            self.read_at(place, move |reader, at, offset| reader.calls(at, offset, navigate::incoming_calls, make))
                .await,
        )
        .await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        let make = |to, from_ranges| CallHierarchyOutgoingCall { to, from_ranges };
        let place = place(params.item.uri, params.item.selection_range.start);
        bypass(
            self.read_at(place, move |reader, at, offset| reader.calls(at, offset, navigate::outgoing_calls, make))
                .await,
        )
        .await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        bypass(self.read(&params.text_document.uri, Reader::folds).await).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.read(&params.text_document.uri, move |reader, revision| reader.selections(revision, &params.positions))
            .await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        let tokens = self.read(&params.text_document.uri, |reader, revision| reader.semantic_tokens(revision, None));
        bypass(Ok(tokens.await?.map(Into::into))).await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let place = place(params.text_document.uri, params.range.start);
        let tokens = self.read_at(place, move |reader, at, _| reader.semantic_tokens(&at.whole(), Some(params.range)));
        Ok(tokens.await?.map(Into::into))
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.read_at(params.text_document_position, Reader::completion).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.read_at(params.text_document_position_params, Reader::signature_help).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.read_at(params, Reader::prepare_rename).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let edit = self.read_at(params.text_document_position, move |reader, at, offset| {
            reader.rename(at, offset, &params.new_name)
        });
        let refusal = |reason: String| Error { code: REQUEST_FAILED, message: reason.into(), data: None };
        bypass(edit.await?.transpose().map_err(refusal)).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        bypass(self.read(&params.text_document.uri, |reader, revision| reader.format(revision, None)).await).await
    }

    async fn range_formatting(&self, params: DocumentRangeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.read(&params.text_document.uri, move |reader, revision| reader.format(revision, Some(params.range))).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.read(&params.text_document.uri, Reader::code_lenses).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        bypass(self.read(&params.text_document.uri, Reader::links).await).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.read(&params.text_document.uri, move |reader, revision| reader.inlay_hints(revision, params.range)).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let uri = params.text_document.uri.clone();
        self.read_with_llvm(&uri, move |reader, revision| reader.offered_actions(revision, &params)).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        let Some(data) = action.data.clone() else { return Ok(action) };
        let refactoring::Unresolved { uri, position, version } = parse(data)?;
        let resolve = move |reader: &Reader, at: &Revision, offset| {
            let all = reader.assists(at, offset, Some(&action.title))?.filter(|_| at.version == version);
            Ok(all.into_iter().flatten().find(|it| it.edit.is_some()))
        };
        self.read_at(place(uri, position), resolve).await?.ok_or_else(Error::content_modified)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let argument = params.arguments.into_iter().next().unwrap_or_default();
        let result = match params.command.as_str() {
            commands::COMPILE => {
                let token = params.work_done_progress_params.work_done_token;
                commands::compile(&self.session, &self.running, parse(argument)?, token).await
            }
            commands::ASSEMBLY => commands::views::assembly(&self.session, parse(argument)?).await,
            commands::OPTIMIZE if argument["apply"] == true => {
                let uri = parse(argument["uri"].clone())?;
                self.session.editing(&uri, commands::views::optimize(&self.session, parse(argument)?)).await
            }
            commands::OPTIMIZE => commands::views::optimize(&self.session, parse(argument)?).await,
            commands::CFG => commands::views::cfg(&self.session, parse(argument)?).await,
            commands::EXTRACT => commands::views::extract(&self.session, parse(argument)?).await,
            commands::PREPARE_RUN => commands::run::prepare(&self.session, parse(argument)?).await,
            commands::DISASSEMBLE => commands::disassemble(&self.session, parse(argument)?).await,
            commands::LIST_LLVM => commands::list_llvm(&self.session).await,
            code_actions::APPLY_ACTION => {
                let chosen: code_actions::Chosen = parse(argument)?;
                let uri = chosen.request.text_document.uri.clone();
                self.session.editing(&uri, self.apply_action(chosen)).await
            }
            refactoring::REFACTOR => {
                let uri = parse(argument["uri"].clone())?;
                self.session.editing(&uri, refactoring::refactor(&self.session, parse(argument)?)).await
            }
            refactoring::PREVIOUS_DUMP => {
                let commands::SourceArguments { uri, position } = parse(argument)?;
                let dumps = self.read_at(place(uri.clone(), position), Reader::previous_dump).await?;
                dumps.unwrap_or_else(|| Err(commands::not_open(&uri)))
            }
            commands::SOURCE => {
                let commands::SourceArguments { uri, position } = parse(argument)?;
                let found = self
                    .read_at(place(uri.clone(), position), |reader, at, offset| reader.source(at, offset).map(Some))
                    .await?;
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
        result.map(Some).map_err(failure)
    }
}
