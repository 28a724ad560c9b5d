//! `ll-analyzer run`
//!
//! Loading LLVM takes most of the time for a small program, and both the compiler and the JIT need it. So `run` turns
//! into a fresh process without threads, the launcher, which loads the JIT while a child of its own compiles. The
//! launcher then turns into the program.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use clap::Parser;
use ll_driver::program::{Runnable, needs};
use ll_driver::toolchain;
use ll_llvm::worker::jit::{self, Jit, LinkError, Program};
use ll_llvm::{CompileOptions, Control, Optimization};

use super::build::Builder;
use super::compile::one_of;
use super::{Status, report};
use crate::bitcode::Input;
use crate::choices::{LEVELS, level_flag};
use crate::project::Project;

#[derive(clap::Args)]
pub struct Arguments {
    /// The module as text or bitcode, or `-` for stdin
    file: PathBuf,

    /// Optimise as clang does at this level; without it, only generate code
    #[arg(short = 'O', value_name = "LEVEL", value_parser = one_of(LEVELS), overrides_with = "optimization")]
    optimization: Option<Optimization>,

    /// For editors: the user's file, of which FILE is a copy
    #[arg(long, hide = true, value_name = "PATH")]
    copy_of: Option<PathBuf>,

    /// Be the launcher's child: write the compiled program to stdout
    #[arg(long, hide = true)]
    for_launcher: bool,

    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,
}

impl Arguments {
    /// What messages and the program itself call the file.
    fn name(&self) -> &Path {
        self.copy_of.as_deref().unwrap_or(&self.file)
    }
}

#[derive(Parser)]
struct LauncherArguments {
    #[command(flatten)]
    run: Arguments,

    #[arg(long)]
    llvm: Option<String>,
}

/// Returns only if the program does not start.
pub fn run(arguments: Arguments, choice: Option<&str>) -> Result<Status> {
    if arguments.for_launcher {
        return compile_for_launcher(&arguments, choice);
    }
    #[cfg(unix)]
    {
        use std::os::unix::process::CommandExt;
        let mut launcher = this_program(jit::ARGUMENT, &arguments, choice)?;
        // The C library takes the name for its messages from here.
        launcher.arg0(arguments.name()).arg("--").args(&arguments.arguments);
        Err(launcher.exec()).context("cannot start the program")
    }
    #[cfg(not(unix))]
    launch(arguments, choice)
}

/// The launcher's `main`.
pub fn jit(arguments: impl Iterator<Item = OsString>) -> Status {
    let LauncherArguments { run, llvm } = Parser::parse_from(std::iter::once(jit::ARGUMENT.into()).chain(arguments));
    launch(run, llvm.as_deref()).unwrap_or_else(|error| {
        _ = report::write_to_stderr(&report::failure(&error));
        Status::Failed
    })
}

/// A new process for the same module, with the same options.
fn this_program(role: &str, arguments: &Arguments, choice: Option<&str>) -> Result<Command> {
    let mut command = Command::new(toolchain::program()?);
    command.arg(role).arg(&arguments.file);
    if let Some(original) = &arguments.copy_of {
        command.arg("--copy-of").arg(original);
    }
    if let Some(choice) = choice {
        command.arg(format!("--llvm={choice}"));
    }
    command.args(level_flag(arguments.optimization));
    Ok(command)
}

fn compile_for_launcher(arguments: &Arguments, choice: Option<&str>) -> Result<Status> {
    // Whoever stops `run` knows only of the launcher.
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    let mut input = Input::read(&arguments.file)?;
    if let Some(original) = &arguments.copy_of {
        input.name = original.display().to_string();
    }
    let project = Project::of(arguments.name())?;
    let llvm = project.start_llvm(choice)?.context("`run` needs an LLVM, and `none` is chosen")?;
    let (name, text) = input.into_text(Some(&llvm), Control::FOREGROUND)?;
    let Runnable { module, target, has_status } = Runnable::new(&name, text, &llvm)?;
    let optimization = arguments.optimization.or(project.compile.clone().options()?.optimization);
    let options = CompileOptions { target, optimization, ..CompileOptions::default() };
    let object = Builder { llvm: &llvm, name: &name, allowed: &project.allow }.text(&module, None, options)?;
    llvm.shut_down();
    let Some(mut object) = object else { return Ok(Status::HasErrors) };
    // The launcher takes this byte off again.
    object.push(has_status.into());
    let mut stdout = std::io::stdout();
    stdout.write_all(&object)?;
    stdout.flush()?;
    Ok(Status::Success)
}

fn launch(arguments: Arguments, choice: Option<&str>) -> Result<Status> {
    let mut compiler = this_program("run", &arguments, choice)?;
    let compiler = compiler.arg("--for-launcher").stdout(Stdio::piped()).spawn().context("cannot start to compile")?;
    let jit = start_jit(choice);
    let compiled = compiler.wait_with_output()?;
    // With either status for a failure, the child has said why.
    match compiled.status.code() {
        Some(code) if code == Status::Success as i32 => {}
        Some(code) if code == Status::HasErrors as i32 => return Ok(Status::HasErrors),
        Some(code) if code == Status::Failed as i32 => return Ok(Status::Failed),
        _ => bail!("cannot compile `{}`: {}", arguments.name().display(), compiled.status),
    }
    let cannot_run = format!("cannot run `{}`", arguments.name().display());
    match start(compiled.stdout, arguments, jit).context(cannot_run)? {}
}

fn start_jit(choice: Option<&str>) -> Result<Jit, String> {
    let installations = ll_llvm::select(choice.filter(|choice| !choice.is_empty()))?;
    match installations.iter().find(|it| !it.is_tools()) {
        Some(installation) => Jit::start(&installation.library),
        None => Err("this LLVM has no library".to_owned()),
    }
}

fn start(mut object: Vec<u8>, arguments: Arguments, jit: Result<Jit, String>) -> Result<Infallible> {
    let has_status = object.pop() == Some(true.into());
    let needs = needs::of(&object);
    let program = Program {
        object,
        imports: needs.imports,
        has_status,
        name: arguments.name().into(),
        arguments: arguments.arguments,
    };
    let Err(reason_to_link) = match needs.linker {
        Some(reason) => Err(reason),
        None => jit.and_then(|jit| jit.run(&program)),
    };
    let Err(error) = program.link_and_run();
    match error {
        LinkError::NoCompiler => {
            bail!("it must be linked, since {reason_to_link}, and there is no `cc`: install a C compiler")
        }
        LinkError::UndefinedSymbols(names) => {
            bail!("neither the module nor the C library defines: {}", names.join(", "))
        }
        LinkError::Other(message) => bail!(message),
    }
}
