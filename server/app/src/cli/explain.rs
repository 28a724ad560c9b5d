//! `ll-analyzer explain`

use std::io::Write;

use anyhow::{Result, anyhow};
use ll_analysis::Code;

use super::Status;
use crate::manual;

pub fn run(name: &str) -> Result<Status> {
    let code = Code::named(name).map_err(|reason| anyhow!(reason))?;
    writeln!(std::io::stdout(), "{}[{code}]\n\n{}", code.severity(), manual::page(code))?;
    Ok(Status::Success)
}
