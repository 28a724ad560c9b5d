//! Finds libLLVM, loads it in a worker process, and supervises that process. A build without the library is
//! driven through its programs.
//!
//! Text goes in, and messages or bytes come out: this crate knows nothing of our syntax trees. It is the only one
//! with inkwell or `unsafe`, and only a worker or a running program has LLVM loaded.
//!
//! `supervisor` gives each job to a `process`, which is a `worker` at its other end, or else to `tools`.

mod discover;
mod failure;
mod input;
mod launch;
mod machine;
mod process;
mod protocol;
mod suggest;
mod supervisor;
mod tools;
pub mod worker;

pub use discover::{Installation, OLDEST_SUPPORTED, installations, select};
pub use failure::{Crash, Failure};
pub use input::{Input, Payload};
pub use protocol::{
    CompileOptions, Compiled, Declaration, Emit, Findings, Optimization, Relocation, Target, TargetNames,
    TargetOptions, Verdict, names_a_target,
};
pub use supervisor::{Control, Llvm};
