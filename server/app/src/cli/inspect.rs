//! `ll-analyzer inspect`

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use ll_analysis::Snapshot;
use ll_driver::{Scope, diagnose, only_module, open};
use ll_ide::Context;
use ll_ide::inspect::{Inspector, LISTS};
use ll_llvm::Control;
use serde_json::Value;

use super::Status;
use super::report::{self, Format};
use crate::bitcode::Input;
use crate::project::Project;

/// Bounds the JSON that waits to be written.
const CHUNKS_AT_ONCE: usize = 256;

/// The errors are those of our own checks: LLVM is asked only for its version, the text of bitcode, and the layout of a
/// module that has none.
pub fn run(path: &Path, choice: Option<&str>) -> Result<Status> {
    let file = Input::read(path)?;
    let project = Project::of(path)?;
    let started = project.start_llvm(choice);
    let llvm = if project.llvm_choice(choice).is_some() { started? } else { started.unwrap_or_default() };
    let (name, text) = file.into_text(llvm.as_ref(), Control::FOREGROUND)?;
    let document = open(&text, llvm.as_ref());
    let document = only_module(&document, &name)?;
    let layout = ll_driver::target_layout(&document, llvm.as_ref())?;

    let mut output = BufWriter::new(std::io::stdout().lock());
    let [triple, own_layout] =
        ["triple", "datalayout"].map(|key| Value::from(document.target(key).unwrap_or_default()));
    write!(output, "{{\"triple\":{triple},\"datalayout\":{own_layout}")?;
    for (key, kinds) in LISTS {
        write!(output, ",\n\"{key}\":[")?;
        let describe = |snapshot: &Snapshot, chunk| -> Vec<_> {
            let mut inspector = Inspector::new(snapshot, Context { target_layout: layout.as_deref(), ..Context::NONE });
            snapshot.items_of(chunk, |kind| kinds.contains(&kind)).map(|it| inspector.item(&it).to_string()).collect()
        };
        let batches = document.chunks().chunks(CHUNKS_AT_ONCE).flat_map(|it| document.map_in_parallel(it, describe));
        for (index, item) in batches.flatten().enumerate() {
            write!(output, "{}\n{item}", if index == 0 { "" } else { "," })?;
        }
        write!(output, "]")?;
    }
    writeln!(output, "}}")?;
    output.flush()?;

    let mut errors = diagnose(&document, Scope::Module, None, Control::FOREGROUND)?;
    errors.retain(|diagnostic| diagnostic.is_error());
    report::write_to_stderr(&report::diagnostics(&name, &document, &errors, Format::Short))?;
    Ok(if errors.is_empty() { Status::Success } else { Status::HasErrors })
}
