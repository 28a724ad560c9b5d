//! The work that follows each version of a document, quickest first: our own checks where the text has changed,
//! LLVM on the edited function, our own checks everywhere, and, once typing pauses, LLVM on the whole module.
//!
//! The next edit aborts the task, so nothing is published for an older version.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Duration;

use ll_analysis::{Chunk, Diagnostic, Snapshot};
use ll_driver::judge::Judge;
use ll_driver::{DocumentVersion, Error, Result, Scope, diagnose};
use ll_llvm::{Control, Failure, Llvm};
use ll_syntax::TextRange;
use parking_lot::MutexGuard;
use rustc_hash::FxBuildHasher;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::convert::Lines;
use super::open_document::{OpenDocument, Revision, State};
use super::session::{LlvmState, Session};

/// Up to this size, LLVM checks the whole module as fast as a slice of a large one.
const SMALL_TEXT: usize = 128 << 10;
/// The request that follows a keystroke gets this long before LLVM takes a processor.
const HEAD_START: Duration = Duration::from_millis(12);
const PAUSE: Duration = Duration::from_millis(400);
/// How long our own results wait for LLVM's, where sending them alone would make one of LLVM's flicker.
const HOLD: Duration = Duration::from_millis(250);
/// A dump of every pass may have thousands of sections, which LLVM has printed itself.
const MAX_JUDGED_SECTIONS: usize = 200;
const MAX_DOUBTFUL_PLACES: usize = 4;
const LLVM_START: Duration = Duration::from_secs(2);

pub fn start(session: &Arc<Session>, document: &Arc<OpenDocument>) {
    session.show_llvm_of(&document.uri);
    let checker = Checker { session: session.clone(), revision: document.current() };
    let task = tokio::spawn(async move {
        if let Err(Error::Llvm(failure @ Failure::Unavailable(_))) = checker.run().await {
            tracing::error!("{failure}");
        }
    });
    if let Some(earlier) = document.state.lock().task.replace(task.abort_handle()) {
        earlier.abort();
    }
}

/// Checks one version.
struct Checker {
    session: Arc<Session>,
    revision: Revision,
}

impl Checker {
    fn state(&self) -> MutexGuard<'_, State> {
        self.revision.document.state.lock()
    }

    fn is_small(&self) -> bool {
        self.state().document.text().len_bytes() <= SMALL_TEXT
    }

    async fn run(&self) -> Result<()> {
        // This starts again when LLVM is there, since some checks depend on its version.
        let state = self.session.llvm_of(&self.revision.document.uri);
        if matches!(*state.borrow(), LlvmState::Starting) {
            sleep(LLVM_START).await;
        }
        let llvm = state.borrow().ready();
        if !self.state().document.sections().is_empty() {
            return self.check_sections(llvm).await;
        }
        let edited = self.state().diagnostics.edited().to_vec();
        let is_swept = self.state().diagnostics.is_swept();
        let is_small = self.is_small();
        self.check_own(if is_small { None } else { Some(edited.clone()) }).await?;
        match &llvm {
            Some(llvm) if is_small => return self.publish_around(self.check_module(llvm, false), !is_swept).await,
            Some(llvm) if !edited.is_empty() => {
                self.publish_around(self.check_items(llvm, edited.clone()), false).await?
            }
            None if is_small || !edited.is_empty() => self.publish().await,
            _ => {}
        }
        if is_small {
            return Ok(());
        }

        let pause = sleep(if edited.is_empty() { Duration::ZERO } else { PAUSE });
        self.check_own(None).await?;
        self.publish().await;
        pause.await;
        release_memory();
        if let Some(llvm) = &llvm {
            let _busy = self.session.busy();
            self.check_module(llvm, true).await?;
            self.publish().await;
            release_memory();
        }
        Ok(())
    }

    /// Checks the sections whose text is new.
    async fn check_sections(&self, llvm: Option<Arc<Llvm>>) -> Result<()> {
        let known = self.state().diagnostics.sections.clone();
        let check = move |revision: &Revision| {
            let control = Control { is_cancelled: &|| revision.is_stale(), is_background: false };
            let (sections, mut all) =
                revision.read(|it| (it.sections().to_vec(), ll_ide::filecheck::diagnostics(it)))?;
            let llvm = if sections.len() <= MAX_JUDGED_SECTIONS { llvm.as_deref() } else { None };
            let mut seen = HashSet::new();
            for section in sections {
                let start = section.range.start();
                // What is found without LLVM does not hold once the file has few enough sections for it.
                let key = revision.read(|it| {
                    FxBuildHasher.hash_one((llvm.is_some(), section.content(it.text()) as u8, it.slice(section.range)))
                })?;
                let earlier = known.lock().get(&key).cloned();
                let mut found = match earlier {
                    Some(found) => found,
                    None => {
                        // A section's module is a copy, so no edit waits for it.
                        let module = revision.read(|it| it.module_at(start))?;
                        let mut new = diagnose(&module, Scope::Module, llvm, control)?;
                        new.iter_mut().flat_map(Diagnostic::ranges_mut).for_each(|range| *range -= start);
                        known.lock().insert(key, new.clone());
                        new
                    }
                };
                found.iter_mut().flat_map(Diagnostic::ranges_mut).for_each(|range| *range += start);
                all.extend(found);
                seen.insert(key);
            }
            known.lock().retain(|key, _| seen.contains(key));
            llvm.inspect(|llvm| llvm.keep_warm());
            Ok(all)
        };
        let all = self.blocking(Some(&self.session.quick_checks), check).await?;
        self.state().diagnostics.sections_checked(all);
        self.publish().await;
        Ok(())
    }

    /// Publishes after LLVM's `check`, and before it too unless that would make something flicker.
    async fn publish_around(&self, check: impl Future<Output = Result<()>>, is_first: bool) -> Result<()> {
        let mut check = std::pin::pin!(check);
        let may_flicker = {
            let state = self.state();
            state.diagnostics.may_flicker(&state.document)
        };
        if (is_first || may_flicker)
            && let Ok(result) = timeout(HOLD, &mut check).await
        {
            self.publish().await;
            return result;
        }
        self.publish().await;
        check.await?;
        self.publish().await;
        Ok(())
    }

    /// Checks the edited chunks and those that had diagnostics, or else every chunk.
    async fn check_own(&self, edited: Option<Vec<TextRange>>) -> Result<()> {
        let is_sweep = edited.is_none();
        let marked = self.state().diagnostics.marked().to_vec();
        let is_swept = self.state().diagnostics.is_swept();
        let is_first_sweep = is_sweep && !is_swept;
        let check = move |snapshot: &Snapshot| {
            let chunks: Vec<Chunk> = match edited {
                None => snapshot.chunks().to_vec(),
                Some(edited) => {
                    let near = edited.iter().flat_map(|&range| snapshot.chunks_around(range).iter().copied());
                    let mut seen = HashSet::new();
                    near.chain(marked).filter(|&chunk| snapshot.has_chunk(chunk) && seen.insert(chunk)).collect()
                }
            };
            let found = check_chunks(snapshot, &chunks, is_sweep || is_swept);
            // Of many open files, most are never looked at.
            if is_first_sweep {
                snapshot.forget_trees();
            }
            found
        };
        let limit = (is_first_sweep && !self.is_small()).then_some(&self.session.first_sweeps);
        let (own, marked) = self.blocking(limit, move |revision| Ok(revision.read(check)?)).await?;
        self.state().diagnostics.own_checked(own, marked, is_sweep);
        Ok(())
    }

    async fn check_items(&self, llvm: &Arc<Llvm>, edited: Vec<TextRange>) -> Result<()> {
        sleep(HEAD_START).await;
        let (doubtful, own) = {
            let state = self.state();
            (state.diagnostics.doubtful_places(&state.document), state.diagnostics.own())
        };
        let places: Vec<_> = edited.into_iter().rev().chain(doubtful.into_iter().take(MAX_DOUBTFUL_PLACES)).collect();
        let llvm = llvm.clone();
        let check = move |revision: &Revision| {
            let control = Control { is_cancelled: &|| revision.is_stale(), is_background: false };
            let starts = revision.read(|it| {
                places.iter().filter_map(|place| Some(it.item_at(place.start())?.range.start())).collect::<Vec<_>>()
            })?;
            let mut seen = HashSet::new();
            let verdicts = starts
                .into_iter()
                .filter(|&start| seen.insert(start))
                .map(|start| Judge::new(&llvm, revision, control).item(start, &own));
            let verdicts = verdicts.filter_map(Result::transpose).collect::<Result<Vec<_>, _>>();
            llvm.keep_warm();
            verdicts
        };
        let verdicts = self.blocking(Some(&self.session.quick_checks), check).await?;
        self.state().diagnostics.items_judged(verdicts);
        Ok(())
    }

    async fn check_module(&self, llvm: &Arc<Llvm>, is_background: bool) -> Result<()> {
        let (llvm, own) = (llvm.clone(), self.state().diagnostics.own());
        let check = move |revision: &Revision| {
            let control = Control { is_cancelled: &|| revision.is_stale(), is_background };
            let judgement = Judge::new(&llvm, revision, control).whole_module(&own);
            llvm.keep_warm();
            let judgement = judgement?;
            let overruled = revision
                .read(|it| own.iter().filter(|own| judgement.overrules(it, own)).cloned().collect::<Vec<_>>())?;
            Ok((judgement.diagnostics, overruled))
        };
        let limit = if is_background { &self.session.slow_checks } else { &self.session.quick_checks };
        let (diagnostics, overruled) = self.blocking(Some(limit), check).await?;
        self.state().diagnostics.module_judged(diagnostics, &overruled);
        Ok(())
    }

    async fn blocking<T: Send + 'static>(
        &self,
        limit: Option<&Arc<Semaphore>>,
        work: impl FnOnce(&Revision) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = match limit {
            Some(limit) => limit.clone().acquire_owned().await.ok(),
            None => None,
        };
        let revision = self.revision.clone();
        let task = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            work(&revision)
        });
        task.await.unwrap_or_else(|panic| Err(Failure::Unavailable(format!("a check has failed: {panic}")).into()))
    }

    /// Sends what is known, unless the client has just that for this version.
    async fn publish(&self) {
        let uri = &self.revision.document.uri;
        let abilities = self.session.abilities();
        let diagnostics = {
            let State { document, diagnostics, .. } = &mut *self.state();
            let Some(all) = diagnostics.publish(|all| self.revision.document.drop_allowed(document, all)) else {
                return;
            };
            let lines = Lines { text: document.text(), unit: abilities.unit };
            all.iter().map(|diagnostic| lines.diagnostic(uri, diagnostic, abilities)).collect()
        };
        self.session.client.publish_diagnostics(uri.clone(), diagnostics, Some(self.revision.version)).await;
    }
}

/// The allocator returns freed memory only while it is being used, so an idle server would keep all of it.
pub fn release_memory() {
    tokio::task::spawn_blocking(|| mimalloc::collect(true));
}

/// The diagnostics of some chunks and of the module's names, and those of the chunks that have any.
fn check_chunks(snapshot: &Snapshot, chunks: &[Chunk], with_unused: bool) -> (Vec<Diagnostic>, Vec<Chunk>) {
    if let Some(not_ir) = snapshot.not_ir() {
        return (vec![not_ir], Vec::new());
    }
    let (mut all, mut marked) = (snapshot.duplicates(), Vec::new());
    for &chunk in chunks {
        let before = all.len();
        all.extend(snapshot.diagnostics_in(chunk));
        if all.len() > before {
            marked.push(chunk);
        }
    }
    all.extend(ll_ide::filecheck::diagnostics(snapshot));
    if with_unused {
        all.extend(snapshot.unused_symbols());
    }
    all.sort_by_key(|diagnostic| diagnostic.range.start());
    snapshot.name_common_cause(&mut all);
    ll_driver::add_version_advice(snapshot, &mut all);
    (all, marked)
}
