//! What the server tells the client that it can do.

use ll_ide::Unit;
use tower_lsp_server::ls_types::*;

use super::abilities::Abilities;
use super::{code_actions, commands, refactoring};

pub fn of_server(abilities: Abilities) -> ServerCapabilities {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    let code_action_kinds = Some(vec![CodeActionKind::QUICKFIX, refactoring::KIND, code_actions::FIX_ALL]);
    let actions = CodeActionOptions { code_action_kinds, resolve_provider: Some(true), ..Default::default() };
    let rename = RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    let mut commands = commands::NAMES.to_vec();
    if abilities.action_literals || !abilities.applies_edits {
        commands.retain(|&name| name != code_actions::APPLY_ACTION);
    }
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
        semantic_tokens_provider: Some(abilities.legend.options().into()),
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
        rename_provider: Some(if abilities.prepares_renames { OneOf::Right(rename) } else { OneOf::Left(true) }),
        document_formatting_provider: Some(OneOf::Left(true)),
        document_range_formatting_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(if abilities.action_literals {
            actions.into()
        } else {
            abilities.applies_edits.into()
        }),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: commands.into_iter().map(str::to_owned).collect(),
            work_done_progress_options: WorkDoneProgressOptions { work_done_progress: Some(true) },
        }),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
        ..Default::default()
    }
}
