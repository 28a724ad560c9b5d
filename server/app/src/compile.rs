//! Compiles a module, for the command line and the server alike.

pub mod options;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use ll_analysis::Snapshot;
use ll_ide::excerpt::{Draft, Excerpt};
use ll_ide::workbench::Standalone;
use ll_llvm::{CompileOptions, Compiled, Control, Emit, Failure, Llvm, Payload, Verdict};

use crate::files;
use crate::judge::{Source, Text};

/// All that a compile needs of a document, so that the document is free to change meanwhile.
pub struct Compilation {
    name: String,
    code: Code,
    options: CompileOptions,
}

/// Text is without its triple and data layout.
enum Code {
    Module(Excerpt),
    Function(String),
    Bitcode(Arc<[u8]>),
}

impl Compilation {
    pub fn of_module(snapshot: &Snapshot, name: String, options: CompileOptions) -> Compilation {
        let code = Code::Module(Draft::module(snapshot).without_target(snapshot).finish(snapshot));
        Compilation { name, code, options: with_own_triple(snapshot, options) }
    }

    pub fn of_function(
        snapshot: &Snapshot,
        name: String,
        function: &Standalone,
        options: CompileOptions,
    ) -> Compilation {
        Compilation { name, code: Code::Function(function.text.clone()), options: with_own_triple(snapshot, options) }
    }

    pub fn of_bitcode(name: String, bitcode: Arc<[u8]>, options: CompileOptions) -> Compilation {
        Compilation { name, code: Code::Bitcode(bitcode), options }
    }

    pub fn generates_code(&self) -> bool {
        matches!(self.options.emit, Emit::Object | Emit::Assembly)
    }

    /// As with `llc`, the target's data layout takes the place of the module's. Without one, LLVM's passes would
    /// compute wrong field offsets.
    pub fn run(self, llvm: &Llvm, control: Control) -> Result<(Compiled, Vec<u8>)> {
        let Compilation { name, code, mut options } = self;
        let mut directives = String::new();
        // Only LLVM can tell which target bitcode is for.
        if options.target.triple.is_some() || !matches!(code, Code::Bitcode(_)) {
            let target = llvm.target(&options.target, control)?.map_err(|reason| anyhow!(reason))?;
            let triple = ll_syntax::escape(target.triple.as_bytes());
            directives = format!("target datalayout = \"{}\"\ntarget triple = \"{triple}\"\n", target.data_layout);
            options.target.triple = Some(target.triple);
        }
        let compile = |payload: Payload| llvm.compile(&name, payload, &options, control);
        let result = match &code {
            Code::Module(excerpt) => compile(Payload::Text(&Text(&directives, excerpt))),
            Code::Function(text) => compile(Payload::Text(&(directives + text))),
            Code::Bitcode(bitcode) => compile(Payload::Bytes(bitcode)),
        };
        match result? {
            (Compiled::Refused(reason), _) => bail!(reason),
            result => Ok(result),
        }
    }
}

/// Whether a function's callees can make a difference: they cannot to a pipeline that fits inside `function(…)`.
pub fn needs_callees(llvm: &Llvm, options: &CompileOptions, control: Control) -> Result<bool, Failure> {
    match &options.passes {
        Some(passes) if options.optimization.is_none() => {
            Ok(!llvm.takes_pipeline(&format!("function({passes})"), control)?)
        }
        _ => Ok(options.optimization.is_some()),
    }
}

pub fn is_accepted(llvm: &Llvm, text: &String) -> Result<bool, Failure> {
    match llvm.check(text, Control::FOREGROUND) {
        Err(Failure::Crashed { .. }) => Ok(false),
        verdict => Ok(matches!(verdict?, Verdict::Parsed(findings) if findings.errors.is_empty())),
    }
}

fn with_own_triple(snapshot: &Snapshot, mut options: CompileOptions) -> CompileOptions {
    options.target.triple = options.target.triple.or_else(|| own_triple(snapshot));
    options
}

pub fn own_triple(snapshot: &Snapshot) -> Option<String> {
    snapshot.target("triple").filter(|triple| ll_llvm::names_a_target(triple)).map(str::to_owned)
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

/// Has the function in its name, so that it does not take the place of the whole module's output.
pub fn function_output(input: &Path, function: &str, emit: Emit) -> PathBuf {
    const LONGEST: usize = 64;
    let plain = function.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    default_output(&input.with_extension(plain.take(LONGEST).collect::<String>() + ".ll"), emit)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_function_name_gives_a_file_beside_the_input() {
        let output = |name: &str| function_output(Path::new("out/a.b.ll"), name, Emit::Object);
        assert_eq!(output("square"), Path::new("out/a.b.square.o"));
        assert_eq!(output("../é\0"), Path::new("out/a.b._____.o"));
        assert_eq!(output(&"x".repeat(999)), Path::new(&format!("out/a.b.{}.o", "x".repeat(64))));
    }
}
