//! `ll-analyzer.compile`, which writes a file and shows its progress.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use anyhow::{Context, Result, anyhow, bail};
use ll_driver::DocumentVersion;
use ll_driver::build::{Request, build};
use ll_ide::workbench::function_at;
use ll_llvm::{Control, Emit};
use parking_lot::Mutex;
use serde::Serialize;
use tower_lsp_server::ls_types::ProgressToken;

use super::arguments::{ModuleArguments, file_name};
use super::job::{Job, OnDrop, needed_llvm, output_of};
use crate::files;
use crate::lsp::requests::is_cancelled;
use crate::lsp::session::Session;
use crate::lsp::sources::file_path;
use crate::output::{
    check_output, default_output, emit_for, function_output, stale_output_notice, unique_function_name,
};

/// The running commands that the client may cancel through their progress.
#[derive(Default)]
pub struct Running(Mutex<HashMap<ProgressToken, Arc<AtomicBool>>>);

impl Running {
    pub fn cancel(&self, token: &ProgressToken) {
        self.0.lock().get(token).inspect(|is_cancelled| is_cancelled.store(true, Ordering::Relaxed));
    }
}

#[derive(Serialize)]
pub struct Written {
    output: String,
}

pub async fn compile(
    session: &Arc<Session>,
    running: &Running,
    arguments: ModuleArguments,
    token: Option<ProgressToken>,
) -> Result<Written> {
    let (module, offset) = arguments.module(session)?;
    let mut options = session.compile_options(&arguments.uri, arguments.options.clone())?;
    let (input, name) = (file_path(&arguments.uri), file_name(&arguments.uri));
    // Editors send the default of a setting as if it were chosen.
    if arguments.options.emit.is_none() && options.emit == Emit::Object {
        options.emit = emit_for(None, arguments.output.as_deref());
    }
    let emit = options.emit;
    let function = match offset {
        Some(offset) => {
            Some(module.read(|it| function_at(it, offset))?.context("there is no function definition here")?)
        }
        None => None,
    };
    // Before the first wait, so that this is the text that the user saw when asking.
    let request = module.read(|it| Request::new(it, &name, function, options))?;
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

    needed_llvm(session, &arguments.uri).await.context("cannot compile")?;
    let stop = Arc::new(AtomicBool::new(false));
    let token = progress_token(session, token).await;
    let mut progress = None;
    if let Some(token) = &token {
        running.0.lock().insert(token.clone(), stop.clone());
        progress = Some(
            session.client.progress(token.clone(), format!("Compiling {name}")).with_cancel_button().begin().await,
        );
    }
    let _end = OnDrop(move || {
        token.as_ref().map(|token| running.0.lock().remove(token));
        progress.take().map(|progress| tokio::spawn(progress.finish()));
    });
    let _busy = session.busy();

    Job::run(session, &arguments.uri, stop, move |job| {
        let control = Control { is_cancelled: &|| job.is_cancelled(), is_background: false };
        let compile_and_write = || {
            let module = module.renewed();
            let built = build(request, &module, &job.llvm, control)?;
            if emit.is_code() {
                job.show_codegen_errors(&built, &module, function);
            }
            files::write_atomically(&output, &output_of(built, &module)?)
        };
        match compile_and_write() {
            Ok(()) => Ok(Written { output: output.display().to_string() }),
            Err(error) if is_cancelled(&error) => Err(error),
            Err(error) => {
                let notice = stale_output_notice(&output).map_or(String::new(), |notice| format!(". {notice}"));
                Err(anyhow!("cannot compile `{name}`: {error:#}{notice}"))
            }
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
