//! Compiles a module, for the command line and the server alike.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use ll_analysis::Snapshot;
use ll_ide::excerpt::{Draft, Excerpt};
use ll_llvm::{CompileOptions, Compiled, Control, Emit, Failure, Llvm};

use crate::files;
use crate::judge::{Source, Text};

/// All that a compile needs of a document, so that the document is free to change meanwhile.
pub struct Compilation {
    name: String,
    excerpt: Excerpt,
    options: CompileOptions,
}

impl Compilation {
    pub fn new(snapshot: &Snapshot, name: String, mut options: CompileOptions) -> Compilation {
        options.target.triple = options.target.triple.or_else(|| own_triple(snapshot));
        Compilation { name, excerpt: Draft::module(snapshot).without_target(snapshot).finish(snapshot), options }
    }

    /// As with `llc`, the target's data layout takes the place of the module's. Without one, LLVM's passes would
    /// compute wrong field offsets.
    pub fn run(mut self, llvm: &Llvm, control: Control) -> Result<(Compiled, Vec<u8>)> {
        let target = llvm.target(&self.options.target, control)?.map_err(|reason| anyhow!(reason))?;
        let triple = ll_syntax::escape(target.triple.as_bytes());
        let directives = format!("target datalayout = \"{}\"\ntarget triple = \"{triple}\"\n", target.data_layout);
        self.options.target.triple = Some(target.triple);
        match llvm.compile(&self.name, &Text(&directives, &self.excerpt), &self.options, control)? {
            (Compiled::Refused(reason), _) => bail!(reason),
            result => Ok(result),
        }
    }
}

/// llvmlite's default, `unknown-unknown-unknown`, names no target.
fn own_triple(snapshot: &Snapshot) -> Option<String> {
    snapshot
        .target("triple")
        .filter(|triple| !triple.split('-').all(|part| matches!(part, "" | "unknown")))
        .map(str::to_owned)
}

/// The data layout that a compile would give a module that has none.
pub fn target_layout(source: &impl Source, llvm: Option<&Llvm>) -> Result<Option<String>, Failure> {
    let triple = source.read(|it| it.target("datalayout").is_none_or(str::is_empty).then(|| own_triple(it)))?;
    Ok(llvm.zip(triple).and_then(|(llvm, triple)| llvm.data_layout(triple)))
}

/// Beside the input.
pub fn default_output(input: &Path, emit: Emit) -> PathBuf {
    input.with_extension(match emit {
        Emit::Object => "o",
        Emit::Assembly => "s",
        Emit::Bitcode => "bc",
        Emit::Text => "opt.ll",
    })
}

/// Fails before the work is done if the output cannot or must not be written.
pub fn check_output(input: Option<&Path>, output: &Path) -> Result<()> {
    let name = output.display();
    let is_input =
        input.is_some_and(|input| input == output || same_file::is_same_file(input, output).unwrap_or(false));
    ensure!(!is_input, "`{name}` is the input, and will not be overwritten: choose another output");
    ensure!(!output.is_dir(), "cannot write `{name}`: it is a folder");
    ensure!(files::folder_of(output).is_dir(), "cannot write `{name}`: its folder does not exist");
    Ok(())
}

/// So that nobody takes an old output for the result of a compile that has failed.
pub fn stale_output_notice(output: &Path) -> Option<String> {
    output.is_file().then(|| format!("`{}` is left as it was: it is an older file", output.display()))
}
