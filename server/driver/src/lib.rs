//! The jobs that need LLVM: diagnose, fix, build and run. Each is written once, for the command line and the server.
//!
//! A document and options go in, and diagnostics or bytes come out. This crate must not know of LSP, of arguments or
//! of the user's files, and it prints nothing.

pub mod compile;
pub mod diagnose;
pub mod fix;
pub mod judge;
pub mod needs;
pub mod sections;
pub mod toolchain;
pub mod verdict;
