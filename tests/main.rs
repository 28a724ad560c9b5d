//! End-to-end tests of the real binary.
//!
//! Those that are not ignored need only Rust's own LLVM and a C linker. `docs/testing.md` says what the others need.

mod check;
mod client;
mod compile;
mod corpus;
mod docs;
mod fixes;
mod format;
mod live_llvm;
mod meaning;
mod navigation;
mod protocol;
mod repairs;
mod reports;
mod robustness;
#[cfg(target_os = "linux")]
mod running;
mod sections;
mod server;
mod support;
mod understanding;
mod versions;
mod warnings;
mod workbench;
mod writing;
