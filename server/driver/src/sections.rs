//! The modules of a `split-file` test or a pass dump.

use ll_analysis::{Content, Diagnostic, Snapshot};
use ll_llvm::{Control, Failure, Llvm};

use crate::judge::Judge;
use crate::toolchain::installed_versions;

/// LLVM is not asked about a dump that leaves out what it refers to.
pub fn diagnose(module: &Snapshot, llvm: Option<&Llvm>, control: Control) -> Result<Vec<Diagnostic>, Failure> {
    let mut all = module.diagnostics();
    let is_fragment = ll_ide::dumps::excuse(module, &mut all);
    if let Some(llvm) = llvm.filter(|_| !is_fragment && module.content() != Content::Other) {
        let judgement = Judge::new(llvm, module, control).whole_module(&all)?;
        all.retain(|own| !judgement.overrules(module, own));
        all.iter_mut().for_each(|own| crate::verdict::add_version_advice(module, own, installed_versions));
        all.extend(judgement.diagnostics);
    }
    Ok(all)
}

/// For a command that works on one module.
pub fn only_module(snapshot: &Snapshot, name: &str) -> anyhow::Result<Snapshot> {
    let sections = snapshot.sections().iter().filter(|it| it.content(snapshot.text()) != Content::Other);
    match sections.collect::<Vec<_>>()[..] {
        _ if snapshot.sections().is_empty() => Ok(snapshot.clone()),
        [only] => Ok(snapshot.module_at(only.range.start())),
        ref all => {
            anyhow::bail!("`{name}` holds {} modules, as parts of a test or as dumps, and this needs one", all.len())
        }
    }
}
