//! `ll-analyzer llvm`

use std::io::Write;

use anyhow::Result;
use ll_driver::toolchain;
use ll_llvm::Llvm;
use rayon::prelude::*;

use super::Status;
use crate::project::Project;

pub fn run(choice: Option<&str>) -> Result<Status> {
    let chosen = Project::of("-".as_ref())?.start_llvm(choice);
    let in_use = chosen.as_ref().ok().and_then(Option::as_ref).map(Llvm::installation);
    let mut installations = ll_llvm::installations();
    if let Some(in_use) = in_use.filter(|in_use| !installations.contains(in_use)) {
        installations.insert(0, in_use.clone());
    }
    let program = toolchain::program()?;
    let row = |installation: &ll_llvm::Installation| {
        let mark = if Some(installation) == in_use { '*' } else { ' ' };
        let origin = match installation {
            _ if installation.is_tools() => "  (programs only)",
            _ if installation.is_from_rust() => "  (from a Rust toolchain)",
            _ => "",
        };
        match Llvm::load(program.clone(), installation.clone()) {
            Ok(llvm) => format!("{mark} {:<8} {}{origin}\n", llvm.version(), installation.library.display()),
            Err(reason) => format!("  {:<8} {reason}\n", "broken"),
        }
    };
    std::io::stdout().write_all(installations.par_iter().map(row).collect::<String>().as_bytes())?;
    chosen.map(|_| Status::Success)
}
