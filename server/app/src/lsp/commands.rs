//! The `workspace/executeCommand` commands.

mod build;
pub mod run;
pub mod views;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use anyhow::{Context, Result, anyhow, bail, ensure};
use ll_driver::compile::Compilation;
use ll_driver::judge::Source;
use ll_ide::workbench;
use ll_llvm::{Control, Failure};
use ll_syntax::TextSize;
use ll_transform::{Purpose, Standalone};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::ls_types::{Position, ProgressToken, Uri};

use self::build::{needed_llvm, with_builder};
use super::open_document::Revision;
use super::session::Session;
use super::sources::file_path;
use super::uris;
use crate::bitcode::Input;
use crate::files;
use crate::output::{
    check_output, default_output, emit_for, function_output, stale_output_notice, unique_function_name,
};

pub const COMPILE: &str = "ll-analyzer.compile";
pub const LIST_LLVM: &str = "ll-analyzer.listLlvm";
pub const SOURCE: &str = "ll-analyzer.source";
pub const INSTRUCTIONS: &str = "ll-analyzer.instructions";
pub const ASSEMBLY: &str = "ll-analyzer.assembly";
pub const OPTIMIZE: &str = "ll-analyzer.optimize";
pub const CFG: &str = "ll-analyzer.cfg";
pub const EXTRACT: &str = "ll-analyzer.extract";
pub const PREPARE_RUN: &str = "ll-analyzer.prepareRun";
pub const DISASSEMBLE: &str = "ll-analyzer.disassemble";
pub const ALL: [&str; 10] =
    [COMPILE, LIST_LLVM, SOURCE, INSTRUCTIONS, ASSEMBLY, OPTIMIZE, CFG, EXTRACT, PREPARE_RUN, DISASSEMBLE];

pub fn not_open(uri: &Uri) -> anyhow::Error {
    anyhow!("`{}` is not open", uris::as_spelt(uri))
}

#[derive(Deserialize)]
pub struct SourceArguments {
    pub uri: Uri,
    pub position: Position,
}

#[derive(Deserialize)]
pub struct InstructionsArguments {
    pub uri: Uri,
    pub file: Option<PathBuf>,
    pub line: u32,
}

/// The running commands that the client may cancel through their progress.
#[derive(Default)]
pub struct Running(Mutex<HashMap<ProgressToken, Arc<AtomicBool>>>);

impl Running {
    pub fn cancel(&self, token: &ProgressToken) {
        self.0.lock().get(token).inspect(|is_cancelled| is_cancelled.store(true, Ordering::Relaxed));
    }
}

/// Cancelling a request only drops its future, and this is how the work and the progress learn of it.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// What LLVM and a running program are told that a document is called. It is one part of a path.
fn file_name(uri: &Uri) -> String {
    let path = file_path(uri);
    path.as_deref().and_then(Path::file_name).map_or("untitled".into(), |name| name.to_string_lossy()).into_owned()
}

#[derive(Deserialize)]
pub struct ModuleArguments {
    uri: Uri,
    position: Option<Position>,
    output: Option<PathBuf>,
    #[serde(default)]
    options: Value,
}

impl ModuleArguments {
    /// The module at the position, with its offset, or else the document's only one.
    fn module(&self, session: &Session) -> Result<(Revision, Option<TextSize>)> {
        let revision = session.document(&self.uri).ok_or_else(|| not_open(&self.uri))?.current();
        if let Some(position) = self.position {
            return Ok(revision.at(position, session.abilities().unit).map(|(module, at)| (module, Some(at)))?);
        }
        let start =
            revision.read(|it| ll_driver::sections::only_module(it, &file_name(&self.uri)).map(|it| it.range()))??;
        Ok((revision.within(start.start()), None))
    }
}

pub async fn compile(
    session: &Arc<Session>,
    running: &Running,
    arguments: ModuleArguments,
    token: Option<ProgressToken>,
) -> Result<Value> {
    let ((module, offset), mut options) = (arguments.module(session)?, session.compile_options(&arguments.options)?);
    let (input, name) = (file_path(&arguments.uri), file_name(&arguments.uri));
    // Editors send the default of a setting as if it were chosen.
    if arguments.options["emit"].is_null() && options.emit == ll_llvm::Emit::Object {
        options.emit = emit_for(None, arguments.output.as_deref());
    }
    let emit = options.emit;
    // Before the first wait, so that this is the text that the user saw when asking.
    let (function, compilation) = module.read(|it| -> Result<_> {
        let Some(offset) = offset else { return Ok((None, Compilation::of_module(it, name.clone(), options))) };
        let function = workbench::function_at(it, offset).context("there is no function definition here")?;
        let purpose = Purpose::Code { with_callees: options.optimization.is_some() || options.passes.is_some() };
        let standalone = Standalone::new(it, &function, purpose);
        Ok((Some(function), Compilation::of_function(it, name.clone(), &standalone, options)))
    })??;
    let output = match (arguments.output, &input, &function) {
        (Some(output), Some(input), _) => files::folder_of(input).join(output),
        (None, Some(input), None) => default_output(input, emit),
        (None, Some(input), Some(function)) => {
            function_output(input, &module.read(|it| unique_function_name(it, function))?, emit)
        }
        (Some(output), None, _) if output.is_absolute() => output,
        _ => bail!("the document is not a file: save it, or give an absolute `output` path"),
    };
    check_output(input.as_deref(), &output)?;

    needed_llvm(session).await.context("cannot compile")?;
    let is_cancelled = Arc::new(AtomicBool::new(false));
    let token = progress_token(session, token).await;
    let mut progress = None;
    if let Some(token) = &token {
        running.0.lock().insert(token.clone(), is_cancelled.clone());
        progress = Some(
            session.client.progress(token.clone(), format!("Compiling {name}")).with_cancel_button().begin().await,
        );
    }
    let _end = OnDrop(move || {
        token.as_ref().map(|token| running.0.lock().remove(token));
        progress.take().map(|progress| tokio::spawn(progress.finish()));
    });
    let _busy = session.busy();

    with_builder(session, &module.clone(), is_cancelled, move |builder| {
        let control = Control { is_cancelled: &|| builder.is_cancelled(), is_background: false };
        let bytes = builder.run(compilation, &module, function.as_ref(), control);
        match bytes.and_then(|bytes| files::write_atomically(&output, &bytes)) {
            Err(error) if !matches!(error.downcast_ref(), Some(Failure::Cancelled)) => {
                let notice = stale_output_notice(&output).map_or(String::new(), |notice| format!(". {notice}"));
                Err(anyhow!("cannot compile `{name}`: {error:#}{notice}"))
            }
            result => result.map(|()| json!({ "output": output.to_string_lossy() })),
        }
    })
    .await
}

async fn progress_token(session: &Session, given: Option<ProgressToken>) -> Option<ProgressToken> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    if given.is_some() || !session.abilities().progress {
        return given;
    }
    let token = ProgressToken::String(format!("ll-analyzer/{}", COUNT.fetch_add(1, Ordering::Relaxed)));
    session.client.create_work_done_progress(token.clone()).await.ok().map(|()| token)
}

pub async fn disassemble(session: &Session, arguments: ModuleArguments) -> Result<Value> {
    let path = file_path(&arguments.uri).filter(|path| path.is_file());
    let path = path.with_context(|| format!("`{}` is not a file", uris::as_spelt(&arguments.uri)))?;
    let (llvm, is_dropped) = (needed_llvm(session).await?, Arc::new(AtomicBool::new(false)));
    let flag = is_dropped.clone();
    let _end = OnDrop(move || flag.store(true, Ordering::Relaxed));
    let read = move || {
        let input = Input::read(&path)?;
        ensure!(input.is_bitcode(), "`{}` is not LLVM bitcode", input.name);
        let control = Control { is_cancelled: &|| is_dropped.load(Ordering::Relaxed), is_background: false };
        let result = input.into_text(Some(&llvm), control);
        llvm.keep_warm();
        Ok(json!({ "text": result?.1 }))
    };
    tokio::task::spawn_blocking(read).await?
}

pub async fn list_llvm(session: &Session) -> Result<Value> {
    let in_use = session.started_llvm().await.ready();
    let mut installations = tokio::task::spawn_blocking(ll_llvm::installations).await?;
    let current = in_use.as_ref().map(|llvm| llvm.installation());
    installations.extend(current.filter(|current| !installations.contains(current)).cloned());
    let row = |it: &ll_llvm::Installation| {
        let version = in_use.as_ref().filter(|_| Some(it) == current).map(|llvm| llvm.major()).or(it.version);
        json!({ "version": version, "library": it.library.to_string_lossy(), "inUse": Some(it) == current })
    };
    Ok(installations.iter().map(row).collect())
}
