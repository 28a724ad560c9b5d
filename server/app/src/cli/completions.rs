//! `ll-analyzer completions`

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Arguments, Status};

pub fn run(shell: Shell) -> Result<Status> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "ll-analyzer", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Status::Success)
}
