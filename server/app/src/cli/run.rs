//! `ll-analyzer run`
//!
//! Loading LLVM takes most of the time for a small program, and both the compiler and the JIT need it. So `run` turns
//! into a fresh process without threads, the launcher, which loads the JIT while a child of its own compiles. The
//! launcher then turns into the program.

use std::convert::Infallible;
use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use clap::Parser;
use ll_driver::program::crash::anchors;
use ll_driver::program::{Runnable, entry, needs, sanitizer};
use ll_driver::toolchain;
use ll_llvm::worker::jit::{self, Jit, Program, watcher};
use ll_llvm::{CompileOptions, Control, Optimization};
use ll_transform::excerpt::{Marks, Sanitizer};

use super::build::Builder;
use super::compile::one_of;
use super::crash::Compiled;
use super::linking::{self, Text};
use super::{Status, report};
use crate::bitcode::Input;
use crate::choices::{Choices, LEVELS, level_flag};
use crate::project::Project;

const SANITIZERS: Choices<Sanitizer> = &[("address", Sanitizer::Address), ("poison", Sanitizer::Poison)];

#[derive(clap::Args)]
pub struct Arguments {
    /// The program's modules as text or bitcode, or `-` for stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Add a C file, object, archive or shared library by its path, or a library by its name; may be repeated
    #[arg(long, value_name = "X")]
    link: Vec<OsString>,

    /// Call this function of the first FILE with the ARGs, and print its result
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    entry: Option<String>,

    /// Run with checks, and fail at the first fault
    #[arg(long, value_parser = one_of(SANITIZERS))]
    sanitize: Option<Sanitizer>,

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
        self.copy_of.as_deref().unwrap_or(&self.files[0])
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
    command.arg(role).args(&arguments.files);
    command.args(arguments.link.iter().flat_map(|it| ["--link".as_ref(), it.as_os_str()]));
    command.args(arguments.entry.iter().map(|name| format!("--entry={name}")));
    let sanitizer = SANITIZERS.iter().find(|it| Some(it.1) == arguments.sanitize);
    command.args(sanitizer.map(|(name, _)| format!("--sanitize={name}")));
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
    let project = Project::of(arguments.name())?;
    let llvm = project.start_llvm(choice)?.context("`run` needs an LLVM, and `none` is chosen")?;
    let optimization = arguments.optimization.or(project.compile.clone().options()?.optimization);
    let mut compiled = Compiled { has_status: true, ..Compiled::default() };
    if let Some(sanitizer) = arguments.sanitize {
        compiled.sanitizer_options = sanitizer::link_options(sanitizer, &llvm)?;
    }
    let mut runnables = Vec::new();
    for (index, path) in arguments.files.iter().enumerate() {
        let mut input = Input::read(path)?;
        if let Some(original) = arguments.copy_of.as_ref().filter(|_| index == 0) {
            input.name = original.display().to_string();
        }
        let (name, text) = input.into_text(Some(&llvm), Control::FOREGROUND)?;
        let is_alone = arguments.files.len() == 1 && arguments.link.is_empty();
        let text = match &arguments.entry {
            Some(function) if index == 0 => entry::with_main(text, function, &arguments.arguments, &llvm)?,
            _ => text,
        };
        runnables.push(Runnable::new(&name, text.clone(), &llvm, is_alone)?);
        compiled.modules.push(Text { name, text });
    }
    let modules: Vec<_> = runnables.iter().map(|it| &it.module).collect();
    let sanitize = match arguments.sanitize {
        Some(Sanitizer::Poison) if !arguments.link.is_empty() || sanitizer::needs_cxx_library(&modules) => {
            let note = "the program has code that is not checked, so this finds poison, and not uninitialised memory";
            report::write_to_stderr(&report::note(note))?;
            Some(Sanitizer::PoisonOnly)
        }
        chosen => chosen,
    };
    for (Runnable { module, target, has_status }, Text { name, .. }) in runnables.into_iter().zip(&compiled.modules) {
        let mut options = CompileOptions { target, optimization, ..CompileOptions::default() };
        if let Some(sanitizer) = arguments.sanitize {
            sanitizer::add_passes(sanitizer, &mut options, &llvm)?;
        }
        let marks = Marks { file: name, folder: "", sanitizer: sanitize, variables: None };
        let builder = Builder { llvm: &llvm, name, allowed: &project.allow };
        let Some(object) = builder.marked(&module, options, &marks)? else { return Ok(Status::HasErrors) };
        compiled.has_status &= has_status != Some(false);
        compiled.objects.push(object);
    }
    llvm.shut_down();
    let mut stdout = std::io::stdout();
    stdout.write_all(&postcard::to_stdvec(&compiled)?)?;
    stdout.flush()?;
    Ok(Status::Success)
}

fn launch(arguments: Arguments, choice: Option<&str>) -> Result<Status> {
    let linked = linking::options(&arguments.link)?;
    let mut compiler = this_program("run", &arguments, choice)?;
    let compiler = compiler
        .args(["--for-launcher", "--"])
        .args(&arguments.arguments)
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot start to compile")?;
    let jit = match arguments.files.len() {
        _ if arguments.sanitize.is_some() => Err("it has a sanitizer".to_owned()),
        1 if arguments.link.is_empty() => start_jit(choice),
        _ => Err("it has several files".to_owned()),
    };
    let compiled = compiler.wait_with_output()?;
    // With either status for a failure, the child has said why.
    match compiled.status.code() {
        Some(code) if code == Status::Success as i32 => {}
        Some(code) if code == Status::HasErrors as i32 => return Ok(Status::HasErrors),
        Some(code) if code == Status::Failed as i32 => return Ok(Status::Failed),
        _ => bail!("cannot compile `{}`: {}", arguments.name().display(), compiled.status),
    }
    let cannot_run = format!("cannot run `{}`", arguments.name().display());
    match start(&compiled.stdout, linked, arguments, jit).context(cannot_run)? {}
}

fn start_jit(choice: Option<&str>) -> Result<Jit, String> {
    let installations = ll_llvm::select(choice.filter(|choice| !choice.is_empty()))?;
    match installations.iter().find(|it| !it.is_tools()) {
        Some(installation) => Jit::start(&installation.library),
        None => Err("this LLVM has no library".to_owned()),
    }
}

fn start(handed: &[u8], linked: Vec<OsString>, arguments: Arguments, jit: Result<Jit, String>) -> Result<Infallible> {
    let Compiled { modules, objects, has_status, sanitizer_options } = postcard::from_bytes(handed)?;
    let needs: Vec<_> = objects.iter().map(|object| needs::of(object)).collect();
    let object = if arguments.sanitize.is_some() { watcher::SANITIZED_OBJECT } else { watcher::OBJECT };
    // Without the watcher, the program still runs as it should, and a sanitizer reports in its own words.
    let can_watch = !object.is_empty() && !objects.iter().any(|own| needs::would_shadow(own, object));
    let session = [toolchain::program()?.as_os_str().as_encoded_bytes(), &[0], handed].concat();
    let session = if can_watch { watcher::open_files(&session).ok() } else { None };
    let program = Program {
        objects,
        imports: needs.iter().flat_map(|it| it.imports.clone()).collect(),
        linked: [linked, sanitizer_options].concat(),
        watcher: session.as_ref().map(|_| object),
        has_status,
        name: arguments.name().into(),
        arguments: arguments.arguments,
    };
    let Err(reason_to_link) = match needs.into_iter().find_map(|it| it.linker) {
        Some(reason) => Err(reason),
        None => jit.and_then(|jit| run_in_jit(&jit, &program, session)),
    };
    let Err(error) = program.link_and_run();
    Err(linking::failure(error, &modules, &reason_to_link))
}

fn run_in_jit(jit: &Jit, program: &Program, session: Option<File>) -> Result<Infallible, String> {
    jit.load(program)?;
    let mut addresses = Vec::new();
    for anchor in anchors(&program.objects[0]) {
        addresses.extend(jit.address_of(&anchor)?.to_le_bytes());
    }
    jit.run(program, move || _ = session.map(|mut file| file.write_all(&addresses)))
}
