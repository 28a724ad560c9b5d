//! `ll-analyzer cfg` and `ll-analyzer extract`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use ll_analysis::{Diagnostic, PlacedItem, Snapshot};
use ll_driver::{open, own_diagnostics};
use ll_ide::workbench::{self, Graph};
use ll_llvm::Control;
use ll_transform::{Purpose, Standalone};

use super::Status;
use super::report::{self, Format};
use crate::bitcode::Input;
use crate::project::Project;

#[derive(clap::Args)]
pub struct Arguments {
    /// The module as text or bitcode, or `-` for stdin
    file: PathBuf,

    /// The function's name, without `@`
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    function: String,
}

pub fn cfg(arguments: &Arguments, choice: Option<&str>) -> Result<Status> {
    print(arguments, choice, |module, function| Graph::new(module, function).dot())
}

pub fn extract(arguments: &Arguments, choice: Option<&str>) -> Result<Status> {
    print(arguments, choice, |module, function| Standalone::new(module, function, Purpose::Reproducer).text)
}

/// The one module of the text that defines a function, and that definition.
pub fn find(text: &Snapshot, file: &str, name: &str) -> Result<(Snapshot, PlacedItem)> {
    let (mut first, mut count, mut failure) = (None, 0, None);
    for module in text.modules_in(text.range()) {
        match workbench::function_named(&module, name) {
            // A file may have thousands of dumps, so only one is kept.
            Ok(function) => {
                first.get_or_insert((module, function));
                count += 1;
            }
            Err(reason) => _ = failure.get_or_insert(reason),
        }
    }
    ensure!(count <= 1, "in `{file}`, {count} parts or dumps define `{name}`, and this needs one");
    first.ok_or_else(|| anyhow!("in `{file}`, {}", failure.unwrap_or_default()))
}

/// A broken function is printed too, since that is what a reproducer is for. LLVM is asked only if our own checks
/// find an error in it, so valid text needs none.
fn print(
    arguments: &Arguments,
    choice: Option<&str>,
    text: impl Fn(&Snapshot, &PlacedItem) -> String,
) -> Result<Status> {
    let input = Input::read(&arguments.file)?;
    let project = Project::of(&arguments.file)?;
    let llvm = if input.is_bitcode() { project.start_llvm(choice)? } else { None };
    let (file, source) = input.into_text(llvm.as_ref(), Control::FOREGROUND)?;
    // Errors are reported from the whole text, which has their positions.
    if let Some(reached) = ll_transform::skim(&source, &arguments.function).map(|text| open(&text, llvm.as_ref()))
        && let Ok(function) = workbench::function_named(&reached, &arguments.function)
        && !own_diagnostics(&reached, Some(&function)).iter().any(Diagnostic::is_error)
    {
        std::io::stdout().write_all(text(&reached, &function).as_bytes())?;
        return Ok(Status::Success);
    }
    let document = open(&source, llvm.as_ref());
    let (module, function) = find(&document, &file, &arguments.function)?;
    std::io::stdout().write_all(text(&module, &function).as_bytes())?;

    let mut errors = own_diagnostics(&module, Some(&function));
    errors.retain(|diagnostic| diagnostic.is_error());
    if !errors.is_empty()
        && let Some(llvm) = llvm.or_else(|| project.start_llvm(choice).ok()?)
        && ll_driver::is_accepted(&llvm, &Standalone::new(&module, &function, Purpose::Reproducer).text)?
    {
        errors.clear();
    }
    report::write_to_stderr(&report::diagnostics(&file, &module, &errors, Format::Short))?;
    Ok(if errors.is_empty() { Status::Success } else { Status::HasErrors })
}
