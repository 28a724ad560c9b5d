//! Runs a compilation for the command line, and prints what is wrong with it.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use ll_analysis::{Diagnostic, PlacedItem, Snapshot};
use ll_driver::compile::failure::{self, Fault};
use ll_driver::compile::{Compilation, needs_callees};
use ll_driver::diagnose::{diagnose, open};
use ll_ide::workbench;
use ll_llvm::{CompileOptions, Compiled, Control, Llvm};
use ll_transform::{Purpose, Standalone};

use super::report::{self, Format};
use crate::bitcode::disassemble;

/// Compiles a module or one of its functions, and prints the diagnostics. There is no result if one is an error.
pub fn build(
    llvm: &Llvm,
    name: &str,
    module: &Snapshot,
    function: Option<&PlacedItem>,
    options: CompileOptions,
) -> Result<Option<Vec<u8>>> {
    let compilation = match function {
        Some(function) => {
            let purpose = Purpose::Code { with_callees: needs_callees(llvm, &options, Control::FOREGROUND)? };
            Compilation::of_function(module, name.to_owned(), &Standalone::new(module, function, purpose), options)
        }
        None => Compilation::of_module(module, name.to_owned(), options),
    };
    let own = || function.map_or_else(|| module.diagnostics(), |it| workbench::own_diagnostics(module, it));
    let (compiled, own) = alongside(|| compilation.run(llvm, Control::FOREGROUND), own);
    conclude(llvm, name, &compilation, module, function, own, compiled)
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
    let compilation = Compilation::of_bitcode(name.to_owned(), bitcode.clone(), options);
    match compilation.run(llvm, Control::FOREGROUND) {
        Ok((Compiled::Done { has_findings: false, warnings }, bytes)) if warnings.is_empty() => Ok(Some(bytes)),
        compiled => {
            let module = open(&disassemble(name, &bitcode, Some(llvm), Control::FOREGROUND)?, Some(llvm));
            conclude(llvm, name, &compilation, &module, None, Vec::new(), compiled)
        }
    }
}

fn conclude(
    llvm: &Llvm,
    name: &str,
    compilation: &Compilation,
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
        failed => {
            let faults = Fault::all_in(&failed);
            // Invalid input may also be what has crashed LLVM, and a check tells more than its last words.
            let is_valid = matches!(failed, Ok((Compiled::Failed(_), _)));
            let mut diagnostics = if is_valid { Vec::new() } else { diagnose(module, Some(llvm))? };
            if !diagnostics.iter().any(Diagnostic::is_error) {
                diagnostics = failure::errors(llvm, compilation, module, function, &faults, Control::FOREGROUND)?;
            }
            if diagnostics.is_empty() {
                let error = match faults.first() {
                    Some(fault) => anyhow!(fault.headline().to_owned()),
                    None => failed.err().unwrap_or_else(|| anyhow!("the module is not valid for this target")),
                };
                return Err(error.context(format!("cannot compile `{name}`")));
            }
            (diagnostics, None)
        }
    };
    report::write_to_stderr(&report::diagnostics(name, module, &diagnostics, Format::Human))?;
    Ok(bytes)
}
