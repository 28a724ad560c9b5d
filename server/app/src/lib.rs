//! The `ll-analyzer` program: a command line and a language server over the same features, and the LLVM worker.
//!
//! Arguments, files and the protocol are handled here. This crate must not know what IR means or how LLVM is asked.

mod bitcode;
mod choices;
mod cli;
mod compile_settings;
mod exclusions;
mod files;
mod lsp;
mod manual;
mod output;
mod project;

use std::process::ExitCode;

use ll_driver::STACK_SIZE;

/// Also takes the place of `malloc`, which makes LLVM faster in the worker.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// In a running program's environment, and so in that of whatever it starts. Its value is different for each run.
const RUN_VARIABLE: &str = "LL_ANALYZER_RUN";

/// The exit status. The worst of several counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success,
    HasErrors,
    Failed,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> ExitCode {
        ExitCode::from(status as u8)
    }
}

pub fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    match arguments.next().unwrap_or_default().to_str() {
        Some(ll_llvm::worker::ARGUMENT) => ll_llvm::worker::main(arguments.next().unwrap_or_default()),
        Some(ll_llvm::worker::jit::ARGUMENT) => return cli::jit(arguments).into(),
        _ => {}
    }
    _ = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build_global();
    let main = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(cli::main);
    main.ok().and_then(|main| main.join().ok()).unwrap_or(Status::Failed).into()
}
