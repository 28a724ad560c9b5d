//! What an editor needs in order to run a buffer in its own terminal. The server itself never runs a program.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use ll_driver::{DocumentVersion, toolchain};
use ll_ide::workbench::function_named;
use ll_transform::excerpt::Draft;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;
use tempfile::TempDir;
use tower_lsp_server::ls_types::{CodeLens, Command, Uri};

use super::arguments::{ModuleArguments, file_name};
use super::job::needed_llvm;
use crate::choices::level_flag;
use crate::lsp::open_document::Revision;
use crate::lsp::reading::{Answer, Reader};
use crate::lsp::session::Session;
use crate::lsp::sources::file_path;
use crate::{RUN_VARIABLE, files};

/// The client's own command.
const RUN_MAIN: &str = "ll-analyzer.runMain";

/// A private folder for each document that has been run. They are removed when the server ends.
static FOLDERS: Mutex<Option<HashMap<Uri, TempDir>>> = Mutex::new(None);

pub fn remove_temporary_files() {
    FOLDERS.lock().take();
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    program: String,
    args: Vec<String>,
    cwd: Option<String>,
    env: HashMap<&'static str, String>,
    guard_args: [String; 2],
}

pub async fn prepare(session: &Arc<Session>, arguments: ModuleArguments) -> Result<Launch> {
    let (uri, options) = (&arguments.uri, session.compile_options(&arguments.uri, arguments.options.clone())?);
    let (module, _) = arguments.module(session)?;
    let (excerpt, lines_before) = module.read(|module| -> Result<_> {
        function_named(module, "main").map_err(|reason| anyhow!(reason))?;
        Ok((Draft::module(module).finish(module), module.text().byte_to_line(module.range().start().into())))
    })??;
    let llvm = needed_llvm(session, uri).await?;
    let path = match FOLDERS.lock().get_or_insert_default() {
        folders if folders.contains_key(uri) => folders[uri].path().to_owned(),
        folders => folders.entry(uri.clone()).or_insert(files::private_folder()?).path().to_owned(),
    };
    let path = path.join(file_name(uri));
    let mut args = vec!["run".to_owned(), "--llvm".to_owned(), llvm.installation().library.display().to_string()];
    args.extend(level_flag(options.optimization));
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
    let program = toolchain::program()?;
    let run = new_run_id();
    Ok(Launch {
        program: program.display().to_string(),
        args,
        cwd: cwd.map(|it| it.display().to_string()),
        env: HashMap::from([(RUN_VARIABLE, run.clone())]),
        guard_args: ["guard".to_owned(), run],
    })
}

/// Random, since a program may outlast the server, and another server may then have the same process number.
fn new_run_id() -> String {
    format!("{:016x}", RandomState::new().hash_one(std::process::id()))
}

impl Reader {
    pub fn code_lenses(&self, revision: &Revision) -> Answer<Vec<CodeLens>> {
        self.read(revision, |text, lines| {
            // A dump is not a program, and a file may have thousands.
            let is_dump = text.sections().iter().any(|it| it.kind == ll_analysis::SectionKind::Dump);
            if !self.abilities.runs_programs {
                return None;
            }
            if is_dump {
                return Some(Vec::new());
            }
            let modules = text.modules_in(text.range());
            let main = ll_syntax::Symbol::named(ll_syntax::Namespace::Global, "main");
            let definitions = modules.filter_map(|module| module.definition(&main));
            let lens = |main: ll_analysis::PlacedItem| {
                let range = lines.range(main.name);
                let arguments = vec![json!({ "uri": revision.document.uri, "position": range.start })];
                let command = Command::new("Run".to_owned(), RUN_MAIN.to_owned(), Some(arguments));
                CodeLens { range, command: Some(command), data: None }
            };
            let runnable = definitions.filter(|it| it.kind == ll_syntax::ItemKind::Define);
            Some(runnable.map(lens).collect())
        })
    }
}
