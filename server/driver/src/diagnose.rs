//! All that there is to say of a text: our own diagnostics and LLVM's.

use ll_analysis::{Content, Diagnostic, PlacedItem, SectionKind, Snapshot};
use ll_ide::dumps::drop_fragment_errors;
use ll_llvm::{Control, Llvm};
use ll_syntax::TextSize;
use ll_transform::excerpt::Draft;

use crate::judge::{self, Judge};
use crate::toolchain::installed_versions;
use crate::{DocumentVersion, Result, alongside, verdict};

/// Below this size, a second thread costs more than it saves.
const LARGE_MODULE: TextSize = TextSize::new(256 << 10);

#[derive(Clone, Copy)]
pub enum Scope {
    /// Every module of the text, and its FileCheck lines.
    File,
    Module,
    /// The time for this does not depend on the module's size.
    Function(PlacedItem),
}

/// In the order of the text. Without an LLVM, these are only our own.
pub fn diagnose(
    text: &impl DocumentVersion,
    scope: Scope,
    llvm: Option<&Llvm>,
    control: Control,
) -> Result<Vec<Diagnostic>> {
    let mut all = match scope {
        Scope::File => of_file(text, llvm, control)?,
        Scope::Module => of_module(text, llvm, control)?,
        Scope::Function(function) => of_function(text, &function, llvm, control)?,
    };
    all.sort_by_key(|diagnostic| diagnostic.range.start());
    Ok(all)
}

/// What our own checks find in a function, or else in the whole module.
pub fn own_diagnostics(module: &Snapshot, function: Option<&PlacedItem>) -> Vec<Diagnostic> {
    let Some(function) = function else { return module.diagnostics() };
    let mut all: Vec<_> = module.chunks_in(function.range).iter().flat_map(|&it| module.diagnostics_in(it)).collect();
    all.retain(|diagnostic| function.range.contains_range(diagnostic.range));
    drop_fragment_errors(module, &mut all);
    all.sort_by_key(|diagnostic| diagnostic.range.start());
    module.name_common_cause(&mut all);
    all
}

/// Tells of each of our own diagnostics which installed LLVM would take the text, if another would.
pub fn add_version_advice(module: &Snapshot, own: &mut [Diagnostic]) {
    own.iter_mut().for_each(|own| verdict::add_version_advice(module, own, installed_versions));
}

/// Whether some dumps are too incomplete for LLVM to read.
pub fn has_fragments(snapshot: &Snapshot) -> bool {
    let is_fragment = |module: Snapshot| drop_fragment_errors(&module, &mut module.diagnostics());
    snapshot.sections().iter().any(|it| it.kind == SectionKind::Dump)
        && snapshot.modules_in(snapshot.range()).any(is_fragment)
}

fn of_file(text: &impl DocumentVersion, llvm: Option<&Llvm>, control: Control) -> Result<Vec<Diagnostic>> {
    let (mut all, sections) = text.read(|it| (ll_ide::filecheck::diagnostics(it), it.sections().to_vec()))?;
    if sections.is_empty() {
        all.extend(of_module(text, llvm, control)?);
    }
    for section in sections {
        all.extend(of_module(&text.read(|it| it.module_at(section.heading.start()))?, llvm, control)?);
    }
    Ok(all)
}

fn of_module(module: &impl DocumentVersion, llvm: Option<&Llvm>, control: Control) -> Result<Vec<Diagnostic>> {
    let (content, size) = module.read(|it| (it.content(), it.range().len()))?;
    let is_large = content == Content::Module && size > LARGE_MODULE;
    let (mut own, judgement) = match llvm {
        Some(llvm) if is_large => {
            let draft = module.read(Draft::module)?;
            let (excerpt, helper) = (module.read(|it| draft.finish(it))?, module.clone());
            // LLVM gets a processor to itself. If it is done first, that one works on our checks from the other end.
            let run_then_help = move || {
                let outcome = judge::check(llvm, &excerpt, control);
                helper.read(check_backwards)?;
                outcome
            };
            let (outcome, own) = alongside(run_then_help, || module.read(Snapshot::diagnostics));
            let own = own?;
            let judgement = Judge::new(llvm, module, control).module(draft, outcome?, &own)?;
            (own, judgement)
        }
        _ => {
            if is_large {
                module.read(Snapshot::check_in_parallel)?;
            }
            let mut own = module.read(Snapshot::diagnostics)?;
            // LLVM is not asked about a dump that leaves out what it refers to.
            let is_whole = !module.read(|it| drop_fragment_errors(it, &mut own))? && content != Content::Other;
            let (Some(llvm), true) = (llvm, is_whole) else { return Ok(own) };
            let judgement = Judge::new(llvm, module, control).whole_module(&own)?;
            (own, judgement)
        }
    };
    module.read(|it| {
        own.retain(|own| !judgement.overrules(it, own));
        add_version_advice(it, &mut own);
    })?;
    own.extend(judgement.diagnostics);
    Ok(own)
}

fn check_backwards(module: &Snapshot) {
    if module.not_ir().is_none() {
        module.chunks().iter().rev().for_each(|&chunk| _ = module.diagnostics_in(chunk));
    }
}

fn of_function(
    module: &impl DocumentVersion,
    function: &PlacedItem,
    llvm: Option<&Llvm>,
    control: Control,
) -> Result<Vec<Diagnostic>> {
    let mut all = module.read(|it| own_diagnostics(it, Some(function)))?;
    if let Some(llvm) = llvm
        && let Some((_, found)) = Judge::new(llvm, module, control).item(function.range.start(), &all)?
    {
        module.read(|it| add_version_advice(it, &mut all))?;
        all.extend(found);
    }
    Ok(all)
}
