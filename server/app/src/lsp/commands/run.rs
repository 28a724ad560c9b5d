//! What an editor needs in order to run a buffer in its own terminal. The server itself never runs a program.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use ll_driver::compile::options::LEVELS;
use ll_driver::judge::Source;
use ll_driver::toolchain;
use ll_ide::workbench::function_named;
use ll_transform::excerpt::Draft;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tower_lsp_server::ls_types::{CodeLens, Command, Uri};

use super::build::needed_llvm;
use super::{ModuleArguments, file_name};
use crate::cli::guard;
use crate::files;
use crate::lsp::open_document::Revision;
use crate::lsp::reading::{Answer, Reader};
use crate::lsp::session::Session;
use crate::lsp::sources::file_path;

/// The client's own command.
const RUN_MAIN: &str = "ll-analyzer.runMain";

/// A private folder for each document that has been run. They are removed when the server ends.
static FOLDERS: Mutex<Option<HashMap<Uri, TempDir>>> = Mutex::new(None);

pub fn remove_temporary_files() {
    FOLDERS.lock().take();
}

pub async fn prepare(session: &Arc<Session>, arguments: ModuleArguments) -> Result<Value> {
    let (uri, options) = (&arguments.uri, session.compile_options(&arguments.options)?);
    let (excerpt, lines_before) = arguments.module(session)?.0.read(|module| -> Result<_> {
        function_named(module, "main").map_err(|reason| anyhow!(reason))?;
        Ok((Draft::module(module).finish(module), module.text().byte_to_line(module.range().start().into())))
    })??;
    let llvm = needed_llvm(session).await?;
    let path = match FOLDERS.lock().get_or_insert_default() {
        folders if folders.contains_key(uri) => folders[uri].path().to_owned(),
        folders => folders.entry(uri.clone()).or_insert(private_folder()?).path().to_owned(),
    };
    let path = path.join(file_name(uri));
    let mut args = vec!["run".to_owned(), "--llvm".to_owned(), llvm.installation().library.display().to_string()];
    args.extend(
        LEVELS.iter().find(|level| Some(level.1) == options.optimization).map(|level| format!("-O{}", level.0)),
    );
    let original = file_path(uri).map_or_else(|| file_name(uri), |path| path.display().to_string());
    args.extend(["--copy-of".to_owned(), original, path.display().to_string(), "--".to_owned()]);
    tokio::task::spawn_blocking(move || {
        // A part of a file keeps its place, so that messages have the user's line numbers.
        let mut text = "\n".repeat(lines_before);
        text.extend(excerpt.pieces());
        files::write_atomically(&path, text.as_bytes())
    })
    .await??;
    let cwd = file_path(uri).map(|path| files::folder_of(&path).to_owned()).filter(|folder| folder.is_dir());
    let program = toolchain::program().map_err(|reason| anyhow!(reason))?;
    let run = new_run_id();
    Ok(json!({
        "program": program.to_string_lossy(),
        "args": args,
        "cwd": cwd.map(|it| it.display().to_string()),
        "env": { guard::VARIABLE: run },
        "guardArgs": ["guard", run],
    }))
}

/// Random, since a program may outlast the server, and another server may then have the same process number.
fn new_run_id() -> String {
    format!("{:016x}", RandomState::new().hash_one(std::process::id()))
}

fn private_folder() -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("ll-analyzer-").tempdir().context("cannot make a temporary folder")
}

impl Reader {
    pub fn code_lenses(&self, revision: &Revision) -> Answer<Vec<CodeLens>> {
        self.read(revision, |text, lines| {
            // A dump is not a program, and a file may have thousands.
            let is_dump = text.sections().iter().any(|it| it.kind == ll_analysis::SectionKind::Dump);
            let modules = text.modules_in(text.range()).take(if is_dump { 0 } else { usize::MAX });
            let main = ll_syntax::Symbol::named(ll_syntax::Namespace::Global, "main");
            let definitions = modules.filter_map(|module| module.definition(&main));
            let lens = |main: ll_analysis::PlacedItem| {
                let range = lines.range(main.name);
                let arguments = vec![json!({ "uri": revision.document.uri, "position": range.start })];
                let command = Command::new("Run".to_owned(), RUN_MAIN.to_owned(), Some(arguments));
                CodeLens { range, command: Some(command), data: None }
            };
            let runnable = definitions.filter(|it| it.kind == ll_syntax::ItemKind::Define);
            self.abilities.runs_programs.then(|| runnable.map(lens).collect())
        })
    }
}
