//! The commands that need LLVM and no open document.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use ll_llvm::Control;
use serde::Serialize;

use super::arguments::ModuleArguments;
use super::job::Job;
use crate::bitcode::Input;
use crate::lsp::session::Session;
use crate::lsp::sources::file_path;
use crate::lsp::uris;

#[derive(Serialize)]
pub struct Disassembly {
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Installation {
    version: Option<u32>,
    library: String,
    in_use: bool,
}

pub async fn disassemble(session: &Arc<Session>, arguments: ModuleArguments) -> Result<Disassembly> {
    let path = file_path(&arguments.uri).filter(|path| path.is_file());
    let path = path.with_context(|| format!("`{}` is not a file", uris::as_spelt(&arguments.uri)))?;
    let read = move |job: &Job| {
        let input = Input::read(&path)?;
        ensure!(input.is_bitcode(), "`{}` is not LLVM bitcode", input.name);
        let control = Control { is_cancelled: &|| job.is_cancelled(), is_background: false };
        let (_, text) = input.into_text(Some(&job.llvm), control)?;
        Ok(Disassembly { text })
    };
    Job::run(session, &arguments.uri, Arc::default(), read).await
}

pub async fn list(session: &Session) -> Result<Vec<Installation>> {
    let loaded = session.started_llvm(None).await.ready();
    let mut installations = tokio::task::spawn_blocking(ll_llvm::installations).await?;
    let current = loaded.as_ref().map(|llvm| llvm.installation());
    installations.extend(current.filter(|current| !installations.contains(current)).cloned());
    let row = |it: &ll_llvm::Installation| {
        let in_use = Some(it) == current;
        let version = if in_use { loaded.as_ref().map(|llvm| llvm.major()) } else { it.version };
        Installation { version, library: it.library.display().to_string(), in_use }
    };
    Ok(installations.iter().map(row).collect())
}
