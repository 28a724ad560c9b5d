//! Runs a compilation for the command line, and prints what is wrong with it.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use ll_analysis::{Diagnostic, PlacedItem, Snapshot};
use ll_ide::workbench::{self, Purpose, Standalone};
use ll_llvm::{CompileOptions, Compiled, Control, Emit, Llvm, TargetOptions};

use super::diagnose::{diagnose, open};
use super::report::{self, Format};
use crate::bitcode::disassemble;
use crate::compile::{Compilation, needs_callees};

/// Compiles a module or one of its functions, and prints the diagnostics. There is no result if one is an error.
pub fn build(
    llvm: &Llvm,
    name: &str,
    module: &Snapshot,
    function: Option<&PlacedItem>,
    options: CompileOptions,
) -> Result<Option<Vec<u8>>> {
    let is_for_jit = is_for_jit(llvm, &options)?;
    let mut compilation = match function {
        Some(function) => {
            let purpose = Purpose::Code { with_callees: needs_callees(llvm, &options, Control::FOREGROUND)? };
            Compilation::of_function(module, name.to_owned(), &Standalone::new(module, function, purpose), options)
        }
        None => Compilation::of_module(module, name.to_owned(), options),
    };
    if is_for_jit {
        compilation = compilation.with_target_layout();
    }
    let own = || function.map_or_else(|| module.diagnostics(), |it| workbench::own_diagnostics(module, it));
    let (compiled, own) = alongside(|| compilation.run(llvm, Control::FOREGROUND), own);
    conclude(llvm, name, module, function, own, compiled)
}

/// `run` asks for plain bitcode with the host's triple, and the JIT takes no other layout than the host's.
fn is_for_jit(llvm: &Llvm, options: &CompileOptions) -> Result<bool> {
    if options.emit != Emit::Bitcode || options.passes.is_some() || options.target.triple.is_none() {
        return Ok(false);
    }
    let host = llvm.target(&TargetOptions::default(), Control::FOREGROUND)?;
    Ok(host.ok().map(|host| host.triple) == options.target.triple)
}

/// Waits for LLVM on another thread, and does our own work meanwhile.
pub fn alongside<A: Send, B>(wait: impl FnOnce() -> A + Send, work: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (waiting, done) = (scope.spawn(wait), work());
        (waiting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), done)
    })
}

/// Its text is needed only to show where something is wrong.
pub fn build_bitcode(llvm: &Llvm, name: &str, bitcode: Arc<[u8]>, options: CompileOptions) -> Result<Option<Vec<u8>>> {
    match Compilation::of_bitcode(name.to_owned(), bitcode.clone(), options).run(llvm, Control::FOREGROUND) {
        Ok((Compiled::Done { has_findings: false, warnings }, bytes)) if warnings.is_empty() => Ok(Some(bytes)),
        compiled => {
            let module = open(&disassemble(name, &bitcode, Some(llvm), Control::FOREGROUND)?, Some(llvm));
            conclude(llvm, name, &module, None, Vec::new(), compiled)
        }
    }
}

fn conclude(
    llvm: &Llvm,
    name: &str,
    module: &Snapshot,
    function: Option<&PlacedItem>,
    own: Vec<Diagnostic>,
    compiled: Result<(Compiled, Vec<u8>)>,
) -> Result<Option<Vec<u8>>> {
    let (diagnostics, bytes) = match compiled {
        Ok((Compiled::Done { has_findings, warnings }, bytes)) => {
            warnings.iter().try_for_each(|warning| report::write_to_stderr(&report::warning(warning)))?;
            let mut diagnostics = if has_findings { diagnose(module, Some(llvm))? } else { own };
            diagnostics.retain(|diagnostic| !diagnostic.is_error());
            (diagnostics, Some(bytes))
        }
        Ok((Compiled::Failed(reports), _)) => {
            (reports.iter().map(|it| ll_ide::verdict::codegen_error(module, it, function)).collect(), None)
        }
        // Invalid input may also be what has crashed LLVM, and a check tells more than its last words.
        other => match diagnose(module, Some(llvm))? {
            diagnostics if diagnostics.iter().any(Diagnostic::is_error) => (diagnostics, None),
            _ => {
                let error = other.err().unwrap_or_else(|| anyhow!("the module is not valid for this target"));
                return Err(error.context(format!("cannot compile `{name}`")));
            }
        },
    };
    report::write_to_stderr(&report::diagnostics(name, module, &diagnostics, Format::Human))?;
    Ok(bytes)
}
