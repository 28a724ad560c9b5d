//! Runs a compilation for the editor, and turns its failure into a message and into diagnostics.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, anyhow, bail};
use ll_analysis::{Diagnostic, PlacedItem};
use ll_driver::compile::Compilation;
use ll_driver::compile::failure::{self, Fault};
use ll_driver::judge::{Judge, Source};
use ll_ide::workbench;
use ll_llvm::{Compiled, Control, Failure, Llvm};

use super::OnDrop;
use crate::lsp::diagnostics;
use crate::lsp::open_document::Revision;
use crate::lsp::session::{LlvmState, Session};

pub async fn needed_llvm(session: &Session) -> Result<Arc<Llvm>> {
    match session.started_llvm().await {
        LlvmState::Ready(llvm) => Ok(llvm),
        LlvmState::Missing(Some(reason)) => bail!("this needs an LLVM: {reason}"),
        _ => bail!("this needs an LLVM, and the setting `ll-analyzer.llvm` is `none`"),
    }
}

/// One command's use of LLVM.
pub struct Builder {
    pub llvm: Arc<Llvm>,
    is_cancelled: Arc<AtomicBool>,
    has_new_diagnostics: AtomicBool,
}

/// Does `work` on another thread until it is done, `is_cancelled` is set or the request is dropped.
pub async fn with_builder<T: Send + 'static>(
    session: &Arc<Session>,
    revision: &Revision,
    is_cancelled: Arc<AtomicBool>,
    work: impl FnOnce(&Builder) -> Result<T> + Send + 'static,
) -> Result<T> {
    let builder = Builder { llvm: needed_llvm(session).await?, is_cancelled, has_new_diagnostics: false.into() };
    let flag = builder.is_cancelled.clone();
    let _end = OnDrop(move || flag.store(true, Ordering::Relaxed));
    let (result, has_new_diagnostics) = tokio::task::spawn_blocking(move || {
        let result = work(&builder);
        builder.llvm.keep_warm();
        (result, builder.has_new_diagnostics.into_inner())
    })
    .await?;
    if has_new_diagnostics && let Some(document) = session.document(&revision.document.uri) {
        document.state.lock().task.take().inspect(|task| task.abort());
        diagnostics::start(session, &document);
    }
    result
}

impl Builder {
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    /// `compilation` is of `function`, or else of the whole module. Its text may have changed since, and then there is
    /// no place to name.
    pub fn run(
        &self,
        compilation: Compilation,
        module: &Revision,
        function: Option<&PlacedItem>,
        control: Control,
    ) -> Result<Vec<u8>> {
        let outcome = compilation.run(&self.llvm, control);
        if (control.is_cancelled)() {
            bail!(Failure::Cancelled);
        }
        let first_error = || module.answer(|it| self.first_error(it, function, control)).ok().flatten();
        let faults = Fault::all_in(&outcome);
        let bytes = match outcome {
            Ok((Compiled::Done { .. }, bytes)) => Some(bytes),
            Ok((Compiled::Failed(_), _)) => None,
            Ok(_) => bail!(first_error().unwrap_or_else(|| "it has errors".to_owned())),
            Err(error) if faults.is_empty() => return Err(error),
            // Invalid input may be what has crashed LLVM, and a check tells more than its last words.
            Err(_) => match first_error() {
                Some(message) => bail!(message),
                None => None,
            },
        };
        let place = |module: &Revision| {
            let found = failure::errors(&self.llvm, &compilation, module, function, &faults, control)?;
            if compilation.generates_code() {
                self.publish(module, function, &found)?;
            }
            describe_first(module, &found)
        };
        let placed = module.answer(place).ok().flatten();
        if bytes.is_none() && (control.is_cancelled)() {
            bail!(Failure::Cancelled);
        }
        let headline = || Some(faults.first()?.headline().to_owned());
        bytes.ok_or_else(|| anyhow!(placed.or_else(headline).unwrap_or_default()))
    }

    /// Replaces what code generation has found before in the same text.
    fn publish(&self, module: &Revision, function: Option<&PlacedItem>, found: &[Diagnostic]) -> Result<(), Failure> {
        let scope = function.map_or_else(|| module.read(|it| it.range()), |function| Ok(function.range))?;
        let mut state = module.document.state.lock();
        let elsewhere = state.from_codegen.iter().filter(|old| !scope.contains_range(old.range));
        let mut all: Vec<_> = elsewhere.chain(found).cloned().collect();
        all.sort_by_key(|it| (it.range.start(), it.message.clone()));
        all.dedup();
        if all != state.from_codegen && !module.is_stale() {
            state.from_codegen = all;
            self.has_new_diagnostics.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Looks in the function first, which is quick in a module of any size.
    fn first_error(
        &self,
        module: &Revision,
        function: Option<&PlacedItem>,
        control: Control,
    ) -> Result<Option<String>, Failure> {
        let judge = Judge::new(&self.llvm, module, control);
        if let Some(function) = function {
            let mut all = module.read(|it| workbench::own_diagnostics(it, function))?;
            if !all.iter().any(Diagnostic::is_error) {
                all = judge.item(function.range.start(), &all)?.unwrap_or_default().1;
            }
            if let Some(first) = describe_first(module, &all)? {
                return Ok(Some(first));
            }
        }
        let mut all = module.read(|it| it.diagnostics())?;
        let judgement = judge.whole_module(&all)?;
        all.retain(|_| !judgement.is_accepted);
        all.extend(judgement.diagnostics);
        describe_first(module, &all)
    }
}

fn describe_first(module: &Revision, all: &[Diagnostic]) -> Result<Option<String>, Failure> {
    let first = all.iter().filter(|it| it.is_error()).min_by_key(|it| it.range.start());
    module.read(|it| {
        first.map(|first| format!("line {}: {}", it.text().byte_to_line(first.range.start().into()) + 1, first.message))
    })
}
