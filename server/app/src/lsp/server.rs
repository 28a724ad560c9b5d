//! The LSP methods. Each takes what it needs before its first `await`, and does its real work on another thread.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use ll_analysis::MAX_FILE_SIZE;
use ll_driver::DocumentVersion;
use ll_ide::navigate;
use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{ClientSocket, LanguageServer, LspService, LspServiceBuilder};

use super::abilities::Abilities;
use super::commands::{self, Running};
use super::configuration::{Configuration, take_llvm};
use super::convert::Lines;
use super::open_document::{OpenDocument, Revision};
use super::projects;
use super::reading::Reader;
use super::requests::{blocking, is_cancelled, parse, place, request_failed};
use super::session::Session;
use super::settings::{SECTION, Settings};
use super::transport::Encoded;
use super::{capabilities, diagnostics, editor_process, refactoring, uris};
use crate::project::Projects;

pub struct Server {
    session: Arc<Session>,
    configuration: Configuration,
    running: Running,
}

/// The trait fixes the type of each method's result, and its methods cannot be replaced. So those that answer with an
/// [`Encoded`] are served under other names, which the transport gets from `route`.
macro_rules! long_methods {
    ($($method:literal => $handler:ident,)*) => {
        pub fn route(method: String) -> String {
            if [$($method),*].contains(&&*method) { format!("encoded/{method}") } else { method }
        }

        fn with_long_methods(builder: LspServiceBuilder<Server>) -> LspServiceBuilder<Server> {
            builder$(.custom_method(concat!("encoded/", $method), Server::$handler))*
        }
    };
}

long_methods! {
    "textDocument/references" => references,
    "textDocument/documentHighlight" => document_highlight,
    "textDocument/documentSymbol" => document_symbol,
    "callHierarchy/incomingCalls" => incoming_calls,
    "callHierarchy/outgoingCalls" => outgoing_calls,
    "textDocument/foldingRange" => folding_range,
    "textDocument/semanticTokens/full" => semantic_tokens_full,
    "textDocument/rename" => rename,
    "textDocument/formatting" => formatting,
    "textDocument/documentLink" => document_link,
}

/// `llvm` is the command line's choice.
pub fn service(llvm: Option<String>) -> (LspService<Server>, ClientSocket) {
    let (configuration, running) = (Configuration::new(llvm), Running::default());
    let builder = LspService::build(|client| Server { session: Session::new(client), configuration, running });
    with_long_methods(builder).custom_method("window/workDoneProgress/cancel", Server::cancel_progress).finish()
}

impl Server {
    async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        self.running.cancel(&params.token);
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
        self.session.read_at(place, answer).await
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

fn folder_uris(folders: Vec<WorkspaceFolder>) -> Vec<Uri> {
    folders.into_iter().map(|folder| folder.uri).collect()
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        // The transport has put all of them there, as they came.
        let declared = params.capabilities.experimental.unwrap_or_default();
        let abilities = *self.session.abilities.get_or_init(|| Abilities::of(&declared));
        if let Some(process) = params.process_id {
            editor_process::exit_with(process);
        }
        *self.configuration.initial.lock() = Settings::of(&params.initialization_options.unwrap_or_default());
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
        tokio::spawn(projects::watch(self.session.clone()));
        self.configuration.update(&self.session, Settings::default()).await;
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.configuration.update(&self.session, Settings::of(&params.settings)).await;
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
        let llvm = self.session.llvm.borrow().ready();
        let document = OpenDocument::new(uri.clone(), ll_driver::open(&text, llvm.as_deref()), version);
        if let Some(old) = self.session.documents.lock().insert(uri, document.clone()) {
            old.change(|_| ());
        }
        // The watcher tells of a project file that is wrong.
        document.set_project(projects::find(&mut Projects::default(), &document.uri).unwrap_or_default());
        take_llvm(&self.session, &document);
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
        self.session.read_at(params.text_document_position_params, Reader::hover).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.definition(params.text_document_position_params, false).await
    }

    async fn goto_implementation(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.definition(params.text_document_position_params, true).await
    }

    async fn goto_declaration(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let source = |reader: &Reader, revision: &_, offset| Ok(reader.source(revision, offset)?.ok().map(Into::into));
        self.session.read_at(params.text_document_position_params, source).await
    }

    async fn goto_type_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        self.session.read_at(params.text_document_position_params, Reader::type_definition).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        let (search, kinds) = (self.session.search(), self.session.abilities().workspace_symbol_kinds);
        blocking(move || Ok(Some(search.symbols(&params.query, kinds).into()))).await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        self.session.read_at(params.text_document_position_params, Reader::callable).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.session.read(&params.text_document.uri, move |reader, at| reader.selections(at, &params.positions)).await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let place = place(params.text_document.uri, params.range.start);
        let tokens =
            self.session.read_at(place, move |reader, at, _| reader.semantic_tokens(&at.whole(), Some(params.range)));
        Ok(tokens.await?.map(Into::into))
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.session.read_at(params.text_document_position, Reader::completion).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.session.read_at(params.text_document_position_params, Reader::signature_help).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.session.read_at(params, Reader::prepare_rename).await
    }

    async fn range_formatting(&self, params: DocumentRangeFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.session.read(&params.text_document.uri, move |reader, at| reader.format(at, Some(params.range))).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.session.read(&params.text_document.uri, Reader::code_lenses).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.session.read(&params.text_document.uri, move |reader, at| reader.inlay_hints(at, params.range)).await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let uri = params.text_document.uri.clone();
        self.session.read_after(Duration::MAX, &uri, move |reader, at| reader.offered_actions(at, &params)).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        let Some(data) = action.data.clone() else { return Ok(action) };
        let refactoring::Unresolved { uri, position, version } = parse(data)?;
        let resolve = move |reader: &Reader, at: &Revision, offset| {
            if at.version != version {
                return Ok(None);
            }
            let all = reader.assists(at, offset, Some(&action.title))?;
            Ok(all.into_iter().flatten().find(|it| it.edit.is_some()))
        };
        self.session.read_at(place(uri, position), resolve).await?.ok_or_else(Error::content_modified)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        match commands::execute(&self.session, &self.running, params).await? {
            Ok(answer) => Ok(Some(answer)),
            Err(error) if is_cancelled(&error) => Err(Error::request_cancelled()),
            Err(error) => Err(request_failed(format!("{error:#}"))),
        }
    }
}

/// The methods whose results may be long.
impl Server {
    async fn references(&self, params: ReferenceParams) -> Result<Encoded<Vec<Location>>> {
        let with_definitions = params.context.include_declaration;
        let find = move |reader: &Reader, at: &_, offset| reader.references(at, offset, with_definitions);
        Encoded::of(self.session.read_at(params.text_document_position, find)).await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Encoded<Vec<DocumentHighlight>>> {
        Encoded::of(self.session.read_at(params.text_document_position_params, Reader::highlights)).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Encoded<DocumentSymbolResponse>> {
        Encoded::of(self.session.read(&params.text_document.uri, Reader::outline)).await
    }

    async fn incoming_calls(&self, params: CallHierarchyIncomingCallsParams) -> Calls<CallHierarchyIncomingCall> {
        let make = |from, from_ranges| CallHierarchyIncomingCall { from, from_ranges };
        let find = move |reader: &Reader, at: &_, offset| reader.calls(at, offset, navigate::incoming_calls, make);
        Encoded::of(self.session.read_at(place(params.item.uri, params.item.selection_range.start), find)).await
    }

    async fn outgoing_calls(&self, params: CallHierarchyOutgoingCallsParams) -> Calls<CallHierarchyOutgoingCall> {
        let make = |to, from_ranges| CallHierarchyOutgoingCall { to, from_ranges };
        let find = move |reader: &Reader, at: &_, offset| reader.calls(at, offset, navigate::outgoing_calls, make);
        Encoded::of(self.session.read_at(place(params.item.uri, params.item.selection_range.start), find)).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Encoded<Vec<FoldingRange>>> {
        Encoded::of(self.session.read(&params.text_document.uri, Reader::folds)).await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Encoded<SemanticTokens>> {
        Encoded::of(self.session.read(&params.text_document.uri, |reader, at| reader.semantic_tokens(at, None))).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Encoded<WorkspaceEdit>> {
        let rename = move |reader: &Reader, at: &_, offset| reader.rename(at, offset, &params.new_name);
        let edit = self.session.read_at(params.text_document_position, rename);
        Encoded::of(async { edit.await?.transpose().map_err(request_failed) }).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Encoded<Vec<TextEdit>>> {
        Encoded::of(self.session.read(&params.text_document.uri, |reader, at| reader.format(at, None))).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Encoded<Vec<DocumentLink>>> {
        Encoded::of(self.session.read(&params.text_document.uri, Reader::links)).await
    }
}

type Calls<T> = Result<Encoded<Vec<T>>>;
