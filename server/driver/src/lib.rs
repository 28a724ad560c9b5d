//! The jobs that need LLVM: diagnose, fix, build and run. Each is written once, for the command line and the server.
//!
//! A document and options go in, and diagnostics or bytes come out. This crate must not know of LSP, of arguments or
//! of the user's files, and it prints nothing.

pub mod build;
mod compile;
mod diagnose;
mod error;
pub mod fix;
pub mod judge;
pub mod passes;
pub mod program;
pub mod toolchain;
mod verdict;
mod version;

pub use compile::{is_accepted, own_triple, target_layout};
pub use diagnose::{Scope, add_version_advice, diagnose, has_fragments, own_diagnostics};
pub use error::{Cancelled, Error, Result};
pub use version::{DocumentVersion, disassemble, only_module, open};

/// Enough for every walk over a tree of the deepest nesting that the parser allows, in a debug build too.
pub const STACK_SIZE: usize = 32 << 20;

/// Waits for LLVM on another thread, and does our own work meanwhile.
pub fn alongside<A: Send, B>(wait: impl FnOnce() -> A + Send, work: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
        let waiting = thread.spawn_scoped(scope, wait).expect("cannot start a thread");
        let done = work();
        (waiting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), done)
    })
}
