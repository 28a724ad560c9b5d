//! Runs a build for the command line, and prints what is wrong with it.

use anyhow::{Context, Result};
use ll_analysis::{Diagnostic, PlacedItem, Snapshot};
use ll_driver::build::{Built, Request, build};
use ll_driver::{Scope, alongside, diagnose, own_diagnostics};
use ll_llvm::{CompileOptions, Control, Llvm};

use super::report::{self, Format};

/// Compiles a module or one of its functions. There is no result if the text has an error.
pub fn text(
    llvm: &Llvm,
    name: &str,
    module: &Snapshot,
    function: Option<PlacedItem>,
    options: CompileOptions,
) -> Result<Option<Vec<u8>>> {
    let (request, copy) = (Request::new(module, name, function, options), module.clone());
    let compile = move || build(request, &copy, llvm, Control::FOREGROUND);
    let (built, own) = alongside(compile, || own_diagnostics(module, function.as_ref()));
    print(built, own, llvm, name, module)
}

pub fn bitcode(llvm: &Llvm, name: &str, bitcode: Vec<u8>, options: CompileOptions) -> Result<Option<Vec<u8>>> {
    let (module, built) = ll_driver::build::build_bitcode(name, bitcode.into(), options, llvm)?;
    print(built, Vec::new(), llvm, name, &module)
}

fn print(
    built: ll_driver::Result<Built>,
    own: Vec<Diagnostic>,
    llvm: &Llvm,
    name: &str,
    module: &Snapshot,
) -> Result<Option<Vec<u8>>> {
    let (diagnostics, bytes) = match built.with_context(|| format!("cannot compile `{name}`"))? {
        Built::Done { bytes, warnings, has_findings } => {
            warnings.iter().try_for_each(|warning| report::write_to_stderr(&report::warning(warning)))?;
            let mut diagnostics =
                if has_findings { diagnose(module, Scope::Module, Some(llvm), Control::FOREGROUND)? } else { own };
            diagnostics.retain(|diagnostic| !diagnostic.is_error());
            (diagnostics, Some(bytes))
        }
        Built::Invalid(diagnostics) | Built::CodegenFailed(diagnostics) => (diagnostics, None),
    };
    report::write_to_stderr(&report::diagnostics(name, module, &diagnostics, Format::Human))?;
    Ok(bytes)
}
