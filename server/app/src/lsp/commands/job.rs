//! Runs a command's work with LLVM on another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail};
use ll_analysis::{Diagnostic, PlacedItem};
use ll_driver::DocumentVersion;
use ll_driver::build::{Built, first_error};
use ll_llvm::Llvm;
use tower_lsp_server::ls_types::Uri;

use crate::lsp::diagnostics;
use crate::lsp::open_document::Revision;
use crate::lsp::session::{LlvmState, Session};

/// Cancelling a request only drops its future, and this is how the work and the progress learn of it.
pub struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

pub async fn needed_llvm(session: &Session, uri: &Uri) -> Result<Arc<Llvm>> {
    match session.started_llvm(Some(uri)).await {
        LlvmState::Ready(llvm) => Ok(llvm),
        LlvmState::Missing(Some(reason)) => bail!("this needs an LLVM: {reason}"),
        _ => bail!("this needs an LLVM, and the setting `ll-analyzer.llvm` is `none`"),
    }
}

/// One command's use of LLVM.
pub struct Job {
    pub llvm: Arc<Llvm>,
    is_cancelled: Arc<AtomicBool>,
    has_new_diagnostics: AtomicBool,
}

impl Job {
    /// Does `work` on a document until it is done, `is_cancelled` is set or the request is dropped.
    pub async fn run<T: Send + 'static>(
        session: &Arc<Session>,
        uri: &Uri,
        is_cancelled: Arc<AtomicBool>,
        work: impl FnOnce(&Job) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let job = Job { llvm: needed_llvm(session, uri).await?, is_cancelled, has_new_diagnostics: false.into() };
        let flag = job.is_cancelled.clone();
        let _end = OnDrop(move || flag.store(true, Ordering::Relaxed));
        let (result, has_new_diagnostics) = tokio::task::spawn_blocking(move || {
            let result = work(&job);
            job.llvm.keep_warm();
            (result, job.has_new_diagnostics.into_inner())
        })
        .await?;
        if has_new_diagnostics && let Some(document) = session.document(uri) {
            diagnostics::start(session, &document);
        }
        result
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    /// Marks in the text what code generation has found in `function`, or else in the whole module.
    pub fn show_codegen_errors(&self, built: &Built, module: &Revision, function: Option<PlacedItem>) {
        let found: &[Diagnostic] = match built {
            Built::Done { .. } => &[],
            Built::CodegenFailed(errors) => errors,
            Built::Invalid(_) => return,
        };
        let Ok(scope) = module.read(|it| function.map_or(it.range(), |function| function.range)) else { return };
        let mut state = module.document.state.lock();
        if !module.is_stale() && state.diagnostics.compiled(scope, found) {
            self.has_new_diagnostics.store(true, Ordering::Relaxed);
        }
    }
}

pub fn output_of(built: Built, module: &Revision) -> Result<Vec<u8>> {
    match built {
        Built::Done { bytes, .. } => Ok(bytes),
        Built::Invalid(errors) | Built::CodegenFailed(errors) => Err(first_error(module, &errors).into()),
    }
}
