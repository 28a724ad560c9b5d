//! Finds libLLVM, loads it in a worker process, and supervises that process.
//!
//! Text goes in, and messages or bytes come out: this crate knows nothing of our syntax trees. It is the only one
//! with inkwell or `unsafe`, and both stay inside the worker.

mod discover;
mod process;
mod protocol;
mod supervisor;
pub mod worker;

pub use discover::{Installation, OLDEST_SUPPORTED, installations, select};
pub use protocol::{
    CompileOptions, Compiled, Declaration, Emit, Findings, Optimization, Relocation, Target, TargetOptions, Verdict,
};
pub use supervisor::{Control, Failure, Input, Llvm};
