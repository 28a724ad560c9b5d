//! The language server.

mod abilities;
mod capabilities;
mod code_actions;
mod commands;
mod configuration;
mod convert;
mod diagnostic_state;
mod diagnostics;
mod editor_process;
mod edits;
mod large_open;
mod legend;
mod markup;
mod navigation;
mod open_document;
mod pages;
mod projects;
mod reading;
mod refactoring;
mod requests;
mod semantic_tokens;
mod server;
mod session;
mod settings;
mod sources;
mod transport;
mod uris;
mod workspace;
mod writing;

use std::time::Duration;

use anyhow::Result;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Each thread has some megabytes of the allocator's, which are free again once it has ended.
const IDLE_THREAD_LIFE: Duration = Duration::from_millis(300);
/// Opening many files at once would otherwise start a thread for each.
const MAX_THREADS: usize = 16;

/// Returns whether the client has shut the server down before it left. The arguments are the command line's.
pub fn serve(llvm: Option<String>, editor: Option<u32>) -> Result<bool> {
    let level = std::env::var("LL_ANALYZER_LOG").ok().and_then(|level| level.parse().ok());
    // salsa logs every query.
    let ours = Targets::new()
        .with_targets(["ll_analyzer", "ll_driver", "ll_llvm"].map(|name| (name, level.unwrap_or(Level::INFO))));
    let output = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    tracing_subscriber::registry().with(output).with(ours.with_default(Level::WARN)).init();

    if let Some(editor) = editor {
        editor_process::exit_with(editor);
    }

    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.thread_stack_size(crate::STACK_SIZE).thread_keep_alive(IDLE_THREAD_LIFE).max_blocking_threads(MAX_THREADS);
    let runtime = runtime.enable_time().build()?;
    let (service, socket) = server::service(llvm);
    let was_shut_down = runtime.block_on(transport::run(service, socket, server::route));
    runtime.shutdown_background();
    pages::remove();
    commands::run::remove_temporary_files();
    Ok(was_shut_down)
}
