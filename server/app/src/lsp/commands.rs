//! The `workspace/executeCommand` commands.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use anyhow::{Result, anyhow, bail};
use ll_llvm::{CompileOptions, Compiled, Control, Emit, Failure, Llvm};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::ls_types::{Position, ProgressToken, Uri};

use super::open_document::Revision;
use super::session::{LlvmState, Session};
use crate::compile::{Compilation, check_output, default_output, stale_output_notice};
use crate::files;
use crate::judge::{Judge, Source};

pub const COMPILE: &str = "ll-analyzer.compile";
pub const LIST_LLVM: &str = "ll-analyzer.listLlvm";
pub const SOURCE: &str = "ll-analyzer.source";
pub const INSTRUCTIONS: &str = "ll-analyzer.instructions";
pub const ALL: [&str; 4] = [COMPILE, LIST_LLVM, SOURCE, INSTRUCTIONS];

pub fn not_open(uri: &Uri) -> anyhow::Error {
    anyhow!("`{}` is not open", uri.as_str())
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

#[derive(Deserialize)]
pub struct CompileArguments {
    uri: Uri,
    output: Option<PathBuf>,
}

pub async fn compile(
    session: &Arc<Session>,
    running: &Running,
    arguments: CompileArguments,
    token: Option<ProgressToken>,
) -> Result<Value> {
    let document = session.document(&arguments.uri).ok_or_else(|| not_open(&arguments.uri))?;
    let input = super::sources::file_path(&arguments.uri);
    let output = match (arguments.output, &input) {
        (Some(output), Some(input)) => files::folder_of(input).join(output),
        (None, Some(input)) => default_output(input, Emit::Object),
        (Some(output), None) if output.is_absolute() => output,
        _ => bail!("the document is not a file: save it, or give an absolute `output` path"),
    };
    check_output(input.as_deref(), &output)?;
    let name = input
        .as_deref()
        .and_then(Path::file_name)
        .map_or("untitled".into(), |name| name.to_string_lossy())
        .into_owned();
    // Before the first wait, so that this is the text that the user saw when asking.
    let revision = document.current();
    let compilation = revision.read(|snapshot| Compilation::new(snapshot, name.clone(), CompileOptions::default()))?;

    let llvm = match session.started_llvm().await {
        LlvmState::Ready(llvm) => llvm,
        LlvmState::Missing(Some(reason)) => bail!("cannot compile: {reason}"),
        _ => bail!("cannot compile: the setting `ll-analyzer.llvm` is `none`"),
    };
    let is_cancelled = Arc::new(AtomicBool::new(false));
    let token = progress_token(session, token).await;
    let mut progress = None;
    if let Some(token) = &token {
        running.0.lock().insert(token.clone(), is_cancelled.clone());
        progress = Some(
            session.client.progress(token.clone(), format!("Compiling {name}")).with_cancel_button().begin().await,
        );
    }
    let flag = is_cancelled.clone();
    let _end = OnDrop(move || {
        flag.store(true, Ordering::Relaxed);
        token.as_ref().map(|token| running.0.lock().remove(token));
        progress.take().map(|progress| tokio::spawn(progress.finish()));
    });
    let _busy = session.busy();

    let work = move || {
        let control = Control { is_cancelled: &|| is_cancelled.load(Ordering::Relaxed), is_background: false };
        let result = compile_to(&output, compilation, &llvm, &revision, control);
        llvm.keep_warm();
        match result {
            Err(error) if !matches!(error.downcast_ref(), Some(Failure::Cancelled)) => {
                let notice = stale_output_notice(&output).map_or(String::new(), |notice| format!(". {notice}"));
                Err(anyhow!("cannot compile `{name}`: {error:#}{notice}"))
            }
            result => result.map(|()| json!({ "output": output.to_string_lossy() })),
        }
    };
    tokio::task::spawn_blocking(work).await?
}

async fn progress_token(session: &Session, given: Option<ProgressToken>) -> Option<ProgressToken> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    if given.is_some() || !session.abilities().progress {
        return given;
    }
    let token = ProgressToken::String(format!("ll-analyzer/{}", COUNT.fetch_add(1, Ordering::Relaxed)));
    session.client.create_work_done_progress(token.clone()).await.ok().map(|()| token)
}

fn compile_to(
    output: &Path,
    compilation: Compilation,
    llvm: &Llvm,
    revision: &Revision,
    control: Control,
) -> Result<()> {
    let reports = match compilation.run(llvm, control)? {
        _ if (control.is_cancelled)() => bail!(Failure::Cancelled),
        (Compiled::Done { .. }, bytes) => return files::write_atomically(output, &bytes),
        (Compiled::Failed(reports), _) => reports,
        _ => Vec::new(),
    };
    // The text may have changed since, and then there is no place to name.
    let error = revision.answer(|revision| first_error(llvm, revision, &reports, control)).ok().flatten();
    Err(anyhow!(error.or(reports.into_iter().next()).unwrap_or_else(|| "it has errors".to_owned())))
}

/// `reports` are those of code generation, if the module got that far.
fn first_error(
    llvm: &Llvm,
    revision: &Revision,
    reports: &[String],
    control: Control,
) -> Result<Option<String>, Failure> {
    let mut all: Vec<_> =
        revision.read(|it| reports.iter().map(|report| ll_ide::verdict::codegen_error(it, report)).collect())?;
    if all.is_empty() {
        all = revision.read(|it| it.diagnostics())?;
        all.extend(Judge::new(llvm, revision, control).whole_module(&all)?.diagnostics);
    }
    let first = all.iter().filter(|it| it.is_error()).min_by_key(|it| it.range.start());
    revision.read(|it| {
        first.map(|first| format!("line {}: {}", it.text().byte_to_line(first.range.start().into()) + 1, first.message))
    })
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
