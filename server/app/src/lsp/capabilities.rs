//! What the client can do, and what the server can.

use ll_ide::Unit;
use tower_lsp_server::ls_types::*;

use super::{code_actions, commands, refactoring, semantic_tokens};

#[derive(Clone, Copy)]
pub struct Abilities {
    pub unit: Unit,
    pub markdown: bool,
    pub definition_links: bool,
    pub versioned_edits: bool,
    pub snippets: bool,
    pub nested_symbols: bool,
    pub resolves_actions: bool,
    pub max_folds: usize,
    pub configuration: bool,
    pub progress: bool,
    pub status: bool,
    pub runs_programs: bool,
    pub refreshes_hints: bool,
}

impl Abilities {
    pub fn of(client: &ClientCapabilities) -> Abilities {
        let (text, workspace) = (client.text_document.as_ref(), client.workspace.as_ref());
        let encodings = client.general.as_ref().and_then(|it| it.position_encodings.as_ref());
        let formats = text.and_then(|it| it.hover.as_ref()?.content_format.as_ref());
        let resolved = text.and_then(|it| it.code_action.as_ref()?.resolve_support.as_ref());
        let symbols = text.and_then(|it| it.document_symbol.as_ref());
        Abilities {
            unit: if encodings.is_some_and(|it| it.contains(&PositionEncodingKind::UTF8)) {
                Unit::Utf8
            } else {
                Unit::Utf16
            },
            markdown: formats.is_none_or(|formats| formats.contains(&MarkupKind::Markdown)),
            definition_links: text.and_then(|it| it.definition?.link_support) == Some(true),
            versioned_edits: workspace.and_then(|it| it.workspace_edit.as_ref()?.document_changes) == Some(true),
            snippets: text.and_then(|it| it.completion.as_ref()?.completion_item.as_ref()?.snippet_support)
                == Some(true),
            nested_symbols: symbols.is_none_or(|it| it.hierarchical_document_symbol_support == Some(true)),
            resolves_actions: resolved.is_some_and(|it| it.properties.iter().any(|property| property == "edit")),
            max_folds: text
                .and_then(|it| it.folding_range.as_ref()?.range_limit)
                .map_or(usize::MAX, |limit| limit as usize),
            configuration: workspace.and_then(|it| it.configuration) == Some(true),
            progress: client.window.as_ref().and_then(|it| it.work_done_progress) == Some(true),
            refreshes_hints: workspace.and_then(|it| it.inlay_hint.as_ref()?.refresh_support) == Some(true),
            runs_programs: client.experimental.as_ref().is_some_and(|it| it["runInTerminal"] == true),
            status: client.experimental.as_ref().is_some_and(|it| it["statusNotification"] == true),
        }
    }
}

pub fn of_server(abilities: Abilities) -> ServerCapabilities {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    let code_action_kinds = Some(vec![CodeActionKind::QUICKFIX, refactoring::KIND, code_actions::FIX_ALL]);
    let commands = commands::ALL.into_iter().chain([refactoring::REFACTOR, refactoring::PREVIOUS_DUMP]);
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    ServerCapabilities {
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
        type_definition_provider: Some(true.into()),
        implementation_provider: Some(true.into()),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        call_hierarchy_provider: Some(true.into()),
        folding_range_provider: Some(true.into()),
        selection_range_provider: Some(true.into()),
        semantic_tokens_provider: Some(semantic_tokens::options().into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        code_lens_provider: abilities.runs_programs.then_some(CodeLensOptions { resolve_provider: None }),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options: Default::default(),
        }),
        completion_provider: Some(CompletionOptions { trigger_characters: characters("%@!#$"), ..Default::default() }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters("(,"),
            ..Default::default()
        }),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        document_formatting_provider: Some(OneOf::Left(true)),
        document_range_formatting_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(
            CodeActionOptions { code_action_kinds, resolve_provider: Some(true), ..Default::default() }.into(),
        ),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands.map(str::to_owned).collect(),
            work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
        }),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
        ..Default::default()
    }
}
