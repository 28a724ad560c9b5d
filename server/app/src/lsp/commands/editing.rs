//! The commands that only change the text.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use ll_analysis::Content;
use ll_ide::refactor::Action;
use ll_syntax::TextRange;
use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types::{Position, Uri};

use crate::lsp::code_actions::Chosen;
use crate::lsp::edits::TEXT_HAS_CHANGED;
use crate::lsp::open_document::Revision;
use crate::lsp::reading::Reader;
use crate::lsp::session::Session;

#[derive(Deserialize)]
pub struct RefactorArguments {
    uri: Uri,
    action: Action,
    position: Option<Position>,
    #[serde(default)]
    value: String,
}

#[derive(Serialize)]
pub struct Refactored {
    message: String,
    changed: bool,
}

pub async fn refactor(session: &Session, arguments: RefactorArguments) -> Result<Refactored> {
    let RefactorArguments { uri, action, position, value } = arguments;
    let make_edit = move |reader: &Reader, revision: &Revision| {
        reader.read(revision, |snapshot, lines| {
            let offset = position.map(|position| lines.offset(position));
            let modules = snapshot.modules_in(offset.map_or(snapshot.range(), TextRange::empty));
            let mut edits = Vec::new();
            // A dump does not show what else uses its names.
            for module in modules.filter(|it| it.content() == Content::Module || action.is_local()) {
                edits.extend(action.run(&module, offset, &value).map_err(|reason| anyhow!(reason))?);
            }
            Ok((edits.len(), revision.workspace_edit(snapshot, reader.abilities, edits)))
        })?
    };
    let refactor = async {
        let (count, edit) = session.command(&uri, make_edit).await?;
        if count > 0 {
            session.apply_edit(edit).await?;
        }
        let outcome = if count == 0 { "nothing to change".to_owned() } else { ll_analysis::count(count, "change") };
        Ok(Refactored { message: format!("{}: {outcome}.", action.title()), changed: count > 0 })
    };
    session.editing(&uri, refactor).await
}

/// For a client that takes code actions only as commands.
pub async fn apply_action(session: &Session, chosen: Chosen) -> Result<()> {
    let uri = chosen.request.text_document.uri.clone();
    let apply = async {
        let edit = session.read_after(Duration::MAX, &uri, move |reader, at| reader.edit_of(at, &chosen)).await?;
        session.apply_edit(edit.context(TEXT_HAS_CHANGED)?).await
    };
    session.editing(&uri, apply).await
}
