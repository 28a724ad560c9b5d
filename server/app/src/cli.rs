//! The command line.

mod annotations;
mod build;
mod check;
mod compile;
mod completions;
mod crash;
mod executable;
mod explain;
mod fmt;
mod function;
mod guard;
mod inspect;
mod linking;
mod llvm;
mod paths;
mod report;
mod run;
mod tally;

use std::io::{self, IsTerminal};

use clap::{CommandFactory, Parser, Subcommand};
use ll_driver::toolchain;

pub use self::run::jit;
use crate::Status;

/// A language server and command line for LLVM IR.
#[derive(Parser)]
#[command(name = "ll-analyzer", version, after_help = EXIT_STATUS)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,

    /// Run the language server on stdin and stdout
    #[arg(long)]
    stdio: bool,

    /// End the language server when this process has ended
    #[arg(long = "clientProcessId", value_name = "PID")]
    client_process: Option<u32>,

    /// The LLVM to use: a major version, a libLLVM file, an installation or build folder, or `none`
    /// [default: $LL_ANALYZER_LLVM, or that of `ll-analyzer.toml`, or else the newest found]
    #[arg(long, global = true, value_name = "X")]
    llvm: Option<String>,
}

const EXIT_STATUS: &str = "Exit status: 0 for success, 1 if the input has errors, 2 if the job could not be done.";

#[derive(Subcommand)]
enum Command {
    /// Report errors and warnings
    Check(check::Arguments),
    /// Write an object file, or assembly, bitcode or IR
    Compile(compile::Arguments),
    /// Run `main`, and exit with its status
    Run(run::Arguments),
    /// Lay out files as LLVM prints them, in place
    Fmt(fmt::Arguments),
    /// Print the resolved module as JSON
    Inspect {
        /// The module as text or bitcode, or `-` for stdin
        file: std::path::PathBuf,
    },
    /// Print a function's control-flow graph as DOT
    Cfg(function::Arguments),
    /// Print a standalone module with one function
    Extract(function::Arguments),
    /// Print what a diagnostic means, with an example
    Explain {
        /// The diagnostic's code, such as `out-of-bounds`
        code: String,
    },
    /// List the LLVM installations found, and mark the one in use
    Llvm,
    /// Print a script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
    /// For editors: wait until stdin ends, and then kill all the processes of a run
    #[command(hide = true)]
    Guard(guard::Arguments),
    /// For a running program: explain its crash
    #[command(hide = true)]
    ReportCrash,
}

pub fn main() -> Status {
    let Arguments { command, stdio, client_process, llvm: flag } = Arguments::parse();
    let choice = flag.clone().or_else(|| std::env::var(toolchain::VARIABLE).ok());
    let result = match command {
        Some(Command::Check(arguments)) => check::run(&arguments, choice.as_deref()),
        Some(Command::Compile(arguments)) => compile::run(arguments, choice.as_deref()),
        Some(Command::Fmt(arguments)) => fmt::run(&arguments),
        Some(Command::Inspect { file }) => inspect::run(&file, choice.as_deref()),
        Some(Command::Run(arguments)) => run::run(arguments, choice.as_deref()),
        Some(Command::Cfg(arguments)) => function::cfg(&arguments, choice.as_deref()),
        Some(Command::Extract(arguments)) => function::extract(&arguments, choice.as_deref()),
        Some(Command::Explain { code }) => explain::run(&code),
        Some(Command::Llvm) => llvm::run(choice.as_deref()),
        Some(Command::Completions { shell }) => completions::run(shell),
        Some(Command::Guard(arguments)) => guard::run(&arguments),
        Some(Command::ReportCrash) => crash::report(),
        None if !stdio && client_process.is_none() && flag.is_none() && io::stdin().is_terminal() => {
            Arguments::command().print_help().map(|()| Status::Success).map_err(Into::into)
        }
        None => crate::lsp::serve(flag, client_process)
            .map(|is_clean| if is_clean { Status::Success } else { Status::HasErrors }),
    };
    result.unwrap_or_else(|error| {
        if !is_closed_pipe(&error) {
            _ = report::write_to_stderr(&report::failure(&error));
        }
        Status::Failed
    })
}

/// Whoever has closed the pipe has seen enough, and wants no message.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
