//! The work that follows each version of a document, quickest first: our own checks where the text has changed,
//! LLVM on the edited function, our own checks everywhere, and, once typing pauses, LLVM on the whole module.
//!
//! The next edit aborts the task, so nothing is published for an older version.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::Duration;

use ll_analysis::{Chunk, Diagnostic, Snapshot};
use ll_driver::judge::{Judge, Source};
use ll_driver::toolchain::installed_versions;
use ll_llvm::{Control, Failure, Llvm};
use ll_syntax::{ItemKind, TextRange};
use rustc_hash::FxBuildHasher;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use super::convert::Lines;
use super::open_document::{OpenDocument, Revision};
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
const LLVM_START: Duration = Duration::from_secs(2);

pub fn start(session: &Arc<Session>, document: &Arc<OpenDocument>) {
    let pass = Pass { session: session.clone(), revision: document.current(), own: Default::default() };
    let task = tokio::spawn(async move {
        if let Err(failure @ Failure::Unavailable(_)) = pass.run().await {
            tracing::error!("{failure}");
        }
    });
    document.state.lock().task = Some(task.abort_handle());
}

struct Pass {
    session: Arc<Session>,
    revision: Revision,
    /// Our own diagnostics for this version, as far as they are known.
    own: parking_lot::Mutex<Arc<[Diagnostic]>>,
}

impl Pass {
    async fn run(&self) -> Result<(), Failure> {
        // The pass starts again when LLVM is there, since some checks depend on its version.
        if matches!(*self.session.llvm.borrow(), LlvmState::Starting) {
            sleep(LLVM_START).await;
        }
        let llvm = self.session.llvm.borrow().ready();
        if !self.revision.document.state.lock().document.sections().is_empty() {
            return self.check_sections(llvm).await;
        }
        let (edited, is_small, is_swept) = {
            let state = self.revision.document.state.lock();
            (state.edited.clone(), state.document.text().len_bytes() <= SMALL_TEXT, state.is_swept)
        };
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
    async fn check_sections(&self, llvm: Option<Arc<Llvm>>) -> Result<(), Failure> {
        let known = self.revision.document.state.lock().sections.clone();
        let check = move |revision: &Revision| {
            let control = Control { is_cancelled: &|| revision.is_stale(), is_background: false };
            let (sections, mut all) =
                revision.read(|it| (it.sections().to_vec(), ll_ide::filecheck::diagnostics(it)))?;
            let llvm = llvm.as_deref().filter(|_| sections.len() <= MAX_JUDGED_SECTIONS);
            let mut seen = HashSet::new();
            for section in sections {
                let start = section.range.start();
                // What is found without LLVM does not hold once the file has few enough sections for it.
                let key = revision.read(|it| {
                    FxBuildHasher.hash_one((llvm.is_some(), section.content(it.text()) as u8, it.slice(section.range)))
                })?;
                let mut found = known.lock().get(&key).cloned();
                if found.is_none() {
                    // A section's module is a copy, so no edit waits for it.
                    let mut new =
                        ll_driver::sections::diagnose(&revision.read(|it| it.module_at(start))?, llvm, control)?;
                    new.iter_mut().flat_map(Diagnostic::ranges_mut).for_each(|range| *range -= start);
                    known.lock().insert(key, found.insert(new).clone());
                }
                let mut found = found.unwrap_or_default();
                found.iter_mut().flat_map(Diagnostic::ranges_mut).for_each(|range| *range += start);
                all.extend(found);
                seen.insert(key);
            }
            known.lock().retain(|key, _| seen.contains(key));
            llvm.inspect(|llvm| llvm.keep_warm());
            Ok(all)
        };
        let all = self.blocking(Some(&self.session.quick_checks), check).await?;
        let (from_llvm, own): (_, Vec<_>) = all.into_iter().partition(|it| it.code.source() == "llvm");
        (*self.own.lock(), self.revision.document.state.lock().from_llvm) = (own.into(), from_llvm);
        self.publish().await;
        Ok(())
    }

    /// Publishes after LLVM's `check`, and before it too unless that would make something flicker.
    async fn publish_around(
        &self,
        check: impl Future<Output = Result<(), Failure>>,
        is_first: bool,
    ) -> Result<(), Failure> {
        let mut check = std::pin::pin!(check);
        if (is_first || !self.doubtful_places().is_empty() || self.revision.document.state.lock().lost_from_llvm)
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

    /// Where LLVM's earlier findings may no longer hold: all of them, unless the edits are inside other functions.
    fn doubtful_places(&self) -> Vec<TextRange> {
        let state = self.revision.document.state.lock();
        let body = |edit: &TextRange| {
            let function = state.document.item_at(edit.start()).filter(|item| item.kind == ItemKind::Define)?;
            let header = state.document.signature(&function)?.global()?.header_length;
            (edit.start() > function.range.start() + header && edit.end() < function.range.end())
                .then_some(function.range)
        };
        let bodies: Option<Vec<_>> = state.edited.iter().map(body).collect();
        let is_doubtful =
            |place: &TextRange| bodies.as_ref().is_none_or(|it| it.iter().any(|body| body.contains_range(*place)));
        state.from_llvm.iter().map(|diagnostic| diagnostic.range).filter(is_doubtful).collect()
    }

    /// Checks the edited chunks and those that had diagnostics, or else every chunk.
    async fn check_own(&self, edited: Option<Vec<TextRange>>) -> Result<(), Failure> {
        let is_sweep = edited.is_none();
        let (marked, is_swept, is_large) = {
            let state = self.revision.document.state.lock();
            (state.marked.clone(), state.is_swept, state.document.text().len_bytes() > SMALL_TEXT)
        };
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
            let found = own_diagnostics(snapshot, &chunks, is_sweep || is_swept);
            // Of many open files, most are never looked at.
            if is_first_sweep {
                snapshot.forget_trees();
            }
            found
        };
        let limit = (is_first_sweep && is_large).then_some(&self.session.first_sweeps);
        let (mut own, marked) = self.blocking(limit, move |revision| revision.read(check)).await?;
        let mut state = self.revision.document.state.lock();
        own.retain(|it| !state.overruled.contains(it));
        (state.marked, state.is_swept) = (marked, is_swept || is_sweep);
        *self.own.lock() = own.into();
        Ok(())
    }

    async fn check_items(&self, llvm: &Arc<Llvm>, edited: Vec<TextRange>) -> Result<(), Failure> {
        sleep(HEAD_START).await;
        let places: Vec<_> = edited.iter().rev().copied().chain(self.doubtful_places().into_iter().take(4)).collect();
        let (llvm, own) = (llvm.clone(), self.own.lock().clone());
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
        let mut state = self.revision.document.state.lock();
        for (item, diagnostics) in verdicts {
            state.from_llvm.retain(|old| !item.contains_range(old.range));
            state.from_llvm.extend(diagnostics);
        }
        (state.edited, state.lost_from_llvm) = Default::default();
        Ok(())
    }

    async fn check_module(&self, llvm: &Arc<Llvm>, is_background: bool) -> Result<(), Failure> {
        let (llvm, own) = (llvm.clone(), self.own.lock().clone());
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
        let (mut own, mut state) = (self.own.lock(), self.revision.document.state.lock());
        state.overruled.add(&overruled);
        *own = own.iter().filter(|it| !state.overruled.contains(it)).cloned().collect();
        (state.from_llvm, state.edited, state.lost_from_llvm) = (diagnostics, Vec::new(), false);
        Ok(())
    }

    async fn blocking<T: Send + 'static>(
        &self,
        limit: Option<&Arc<Semaphore>>,
        work: impl FnOnce(&Revision) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let permit = match limit {
            Some(limit) => limit.clone().acquire_owned().await.ok(),
            None => None,
        };
        let revision = self.revision.clone();
        let result = tokio::task::spawn_blocking(move || (work(&revision), permit).0).await;
        result.unwrap_or_else(|panic| Err(Failure::Unavailable(format!("a check has failed: {panic}"))))
    }

    /// Sends what is known, unless the client has just that for this version.
    async fn publish(&self) {
        let document = &self.revision.document;
        let (diagnostics, version) = {
            let own = self.own.lock().clone();
            let mut state = document.state.lock();
            let mut all: Vec<_> = own.iter().chain(&state.from_llvm).chain(&state.from_codegen).cloned().collect();
            all.sort_by_key(|diagnostic| diagnostic.range.start());
            ll_ide::keep_most_severe(&mut all);
            if state.published.as_deref() == Some(&all) {
                return;
            }
            let abilities = self.session.abilities();
            let lines = Lines { text: state.document.text(), unit: abilities.unit };
            let converted =
                all.iter().map(|diagnostic| lines.diagnostic(&document.uri, diagnostic, abilities)).collect();
            state.published = Some(all.into());
            (converted, self.revision.version)
        };
        self.session.client.publish_diagnostics(document.uri.clone(), diagnostics, Some(version)).await;
    }
}

/// The allocator returns freed memory only while it is being used, so an idle server would keep all of it.
pub fn release_memory() {
    tokio::task::spawn_blocking(|| mimalloc::collect(true));
}

/// The diagnostics of some chunks and of the module's names, and those of the chunks that have any.
fn own_diagnostics(snapshot: &Snapshot, chunks: &[Chunk], with_unused: bool) -> (Vec<Diagnostic>, Vec<Chunk>) {
    if let Some(not_ir) = snapshot.not_ir() {
        return (vec![not_ir], Vec::new());
    }
    let (mut all, mut marked) = (snapshot.duplicates(), Vec::new());
    for &chunk in chunks {
        let before = all.len();
        all.extend(snapshot.diagnostics_in(chunk));
        marked.extend((all.len() > before).then_some(chunk));
    }
    all.extend(ll_ide::filecheck::diagnostics(snapshot));
    if with_unused {
        all.extend(snapshot.unused_symbols());
    }
    all.sort_by_key(|diagnostic| diagnostic.range.start());
    all.iter_mut().for_each(|own| ll_driver::verdict::add_version_advice(snapshot, own, installed_versions));
    (all, marked)
}
