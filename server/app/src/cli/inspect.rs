//! `ll-analyzer inspect`

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use ll_ide::Context;
use ll_ide::inspect::{Inspector, LISTS};
use ll_llvm::Control;
use serde_json::Value;

use super::Status;
use super::diagnose::open;
use super::report::{self, Format};
use crate::bitcode::Input;

/// The errors are those of our own checks: LLVM is asked only for its version, the text of bitcode, and the layout of a
/// module that has none.
pub fn run(path: &Path, choice: Option<&str>) -> Result<Status> {
    let file = Input::read(path)?;
    let llvm = if choice.is_some() { super::start_llvm(choice)? } else { super::start_llvm(None).unwrap_or_default() };
    let (name, text) = file.into_text(llvm.as_ref(), Control::FOREGROUND)?;
    let document = open(&text, llvm.as_ref());
    let layout = crate::compile::target_layout(&*document, llvm.as_ref())?;
    let mut inspector = Inspector::new(&document, Context { target_layout: layout.as_deref(), ..Context::NONE });

    let mut output = BufWriter::new(std::io::stdout().lock());
    let [triple, layout] = ["triple", "datalayout"].map(|key| Value::from(document.target(key).unwrap_or_default()));
    write!(output, "{{\"triple\":{triple},\"datalayout\":{layout}")?;
    for (key, kinds) in LISTS {
        write!(output, ",\n\"{key}\":[")?;
        for (index, item) in document.items_where(|kind| kinds.contains(&kind)).enumerate() {
            write!(output, "{}\n{}", if index == 0 { "" } else { "," }, inspector.item(&item))?;
        }
        write!(output, "]")?;
    }
    writeln!(output, "}}")?;
    output.flush()?;

    let mut errors = document.diagnostics();
    errors.retain(|diagnostic| diagnostic.is_error());
    report::write_to_stderr(&report::diagnostics(&name, &document, &errors, Format::Short))?;
    Ok(if errors.is_empty() { Status::Success } else { Status::HasErrors })
}
