//! All that there is to say of one text: our own diagnostics and LLVM's.

use anyhow::Result;
use ll_analysis::{Content, Diagnostic, Document, Options, SectionKind, Snapshot};
use ll_llvm::{Control, Llvm};
use ll_transform::excerpt::Draft;

use crate::judge::{self, Judge};
use crate::toolchain::installed_versions;
use crate::verdict::add_version_advice;

/// Below this size, a second thread costs more than it saves.
const LARGE_TEXT: usize = 256 << 10;

pub fn open(text: &str, llvm: Option<&Llvm>) -> Document {
    Document::new(text, Options { llvm: llvm.map(Llvm::major), ..Options::default() })
}

pub fn diagnose(snapshot: &Snapshot, llvm: Option<&Llvm>) -> Result<Vec<Diagnostic>> {
    let mut all = ll_ide::filecheck::diagnostics(snapshot);
    for module in snapshot.modules_in(snapshot.range()) {
        all.extend(diagnose_module(&module, llvm)?);
    }
    all.sort_by_key(|diagnostic| diagnostic.range.start());
    Ok(all)
}

/// Whether some dumps are too incomplete for LLVM to read.
pub fn has_fragments(snapshot: &Snapshot) -> bool {
    let is_fragment = |module: Snapshot| ll_ide::dumps::excuse(&module, &mut module.diagnostics());
    snapshot.sections().iter().any(|it| it.kind == SectionKind::Dump)
        && snapshot.modules_in(snapshot.range()).any(is_fragment)
}

fn diagnose_module(snapshot: &Snapshot, llvm: Option<&Llvm>) -> Result<Vec<Diagnostic>> {
    if snapshot.content() != Content::Module || snapshot.range().len() < snapshot.text().len_bytes().try_into()? {
        return Ok(crate::sections::diagnose(snapshot, llvm, Control::FOREGROUND)?);
    }
    let is_large = snapshot.text().len_bytes() > LARGE_TEXT;
    let Some(llvm) = llvm else {
        if is_large {
            snapshot.check_in_parallel();
        }
        return Ok(snapshot.diagnostics());
    };
    let draft = Draft::module(snapshot);
    let excerpt = draft.finish(snapshot);
    let first_run = || judge::first_run(llvm, &excerpt, Control::FOREGROUND);
    // LLVM gets a processor to itself. If it is done first, that one works on our checks from the other end.
    let helper = snapshot.clone();
    let run_then_help = move || {
        let outcome = first_run();
        if helper.not_ir().is_none() {
            helper.chunks().iter().rev().for_each(|&chunk| _ = helper.diagnostics_in(chunk));
        }
        outcome
    };
    let (mut all, outcome) = std::thread::scope(|scope| {
        let running = is_large.then(|| scope.spawn(run_then_help));
        let own = snapshot.diagnostics();
        (own, running.map_or_else(first_run, |it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
    });
    let judgement = Judge::new(llvm, snapshot, Control::FOREGROUND).module(draft, outcome?, &all)?;
    all.retain(|own| !judgement.overrules(snapshot, own));
    all.iter_mut().for_each(|own| add_version_advice(snapshot, own, installed_versions));
    all.extend(judgement.diagnostics);
    Ok(all)
}
