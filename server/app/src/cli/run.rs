//! `ll-analyzer run`

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use ll_llvm::{CompileOptions, Control, Emit, Optimization, TargetOptions};

use super::Status;
use super::build::build;
use super::compile::one_of;
use super::diagnose::open;
use crate::bitcode::Input;
use crate::compile::options::LEVELS;
use crate::compile::own_triple;

#[derive(clap::Args)]
pub struct Arguments {
    /// The module as text or bitcode, or `-` for stdin
    file: PathBuf,

    /// Optimise as clang does at this level; without it, only generate code
    #[arg(short = 'O', value_name = "LEVEL", value_parser = one_of(LEVELS), overrides_with = "optimization")]
    optimization: Option<Optimization>,

    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
}

/// Returns only if the program does not start.
pub fn run(arguments: Arguments, choice: Option<&str>) -> Result<Status> {
    let Arguments { file, optimization, arguments } = arguments;
    let input = Input::read(&file)?;
    let llvm = super::start_llvm(choice)?.context("`run` needs an LLVM, and `none` is chosen")?;
    let (name, text) = input.into_text(Some(&llvm), Control::FOREGROUND)?;
    let module = crate::sections::only_module(&open(&text, Some(&llvm)), &name)?;
    let cannot_run = || format!("cannot run `{name}`");
    ll_ide::workbench::function_named(&module, "main").map_err(|reason| anyhow!(reason)).with_context(cannot_run)?;

    let host = llvm.target(&TargetOptions::default(), Control::FOREGROUND)?.map_err(|reason| anyhow!(reason))?.triple;
    if let Some(own) = own_triple(&module) {
        ensure!(architecture(&own) == architecture(&host), "{}: it is for `{own}`, and this is `{host}`", cannot_run());
    }
    let target = TargetOptions { triple: Some(host), ..TargetOptions::default() };
    let options = CompileOptions { target, emit: Emit::Bitcode, optimization, passes: None };
    let Some(bitcode) = build(&llvm, &name, &module, None, options)? else { return Ok(Status::HasErrors) };
    match llvm.run_main(&bitcode, file.as_os_str(), &arguments).with_context(cannot_run)? {}
}

fn architecture(triple: &str) -> &str {
    match triple.split('-').next().unwrap_or_default() {
        "amd64" => "x86_64",
        "arm64" => "aarch64",
        other => other,
    }
}

/// The process that `run` turns into.
pub fn jit(arguments: impl Iterator<Item = OsString>) -> Status {
    let error = anyhow!(ll_llvm::worker::jit::main(arguments)).context("cannot start the program");
    _ = super::report::write_to_stderr(&super::report::failure(&error));
    Status::Failed
}
