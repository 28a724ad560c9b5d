//! Compiles a module, for the command line and the server alike.

pub mod options;
pub mod output;

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use ll_analysis::Snapshot;
use ll_ide::excerpt::{Draft, Excerpt};
use ll_ide::workbench::Standalone;
use ll_llvm::{CompileOptions, Compiled, Control, Emit, Failure, Llvm, Payload, Verdict};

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
