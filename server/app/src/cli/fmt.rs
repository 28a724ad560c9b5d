//! `ll-analyzer fmt`

use std::path::{Path, PathBuf};

use anyhow::Result;
use ll_driver::open;

use super::Status;
use super::paths::{find_files, for_each_in_order};
use super::report::{self, Format};
use crate::exclusions::Exclusions;
use crate::files::{self, TextFile};
use crate::project::FILE_NAME;

#[derive(clap::Args)]
pub struct Arguments {
    /// Change nothing, and name the files that are not formatted
    #[arg(long)]
    check: bool,

    /// Files, folders to search for `*.ll`, or `-` for stdin to stdout
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let found = find_files(&arguments.paths, &Exclusions::default())?;
    found.failures.iter().try_for_each(|failure| report::write_to_stderr(&report::failure(failure)))?;
    let mut worst = if found.failures.is_empty() { Status::Success } else { Status::Failed };
    // An editor or a hook that names one file takes silence for success.
    if found.files.is_empty() && found.excluded > 0 {
        report::write_to_stderr(&report::note(&format!("nothing is formatted: `{FILE_NAME}` excludes it")))?;
    }
    let format = |(path, _): &(PathBuf, _)| format_file(path, arguments.check);
    for_each_in_order(&found.files, format, |result| {
        let (status, text) = match result {
            Ok(done) => done,
            Err(error) if super::is_closed_pipe(&error) => (Status::Failed, String::new()),
            Err(error) => (Status::Failed, report::failure(&error)),
        };
        worst = worst.max(status);
        report::write_to_stderr(&text)
    })?;
    Ok(worst)
}

/// Returns what to tell the user.
fn format_file(path: &Path, only_checks: bool) -> Result<(Status, String)> {
    let file = TextFile::read(path)?;
    let document = open(&file.text, None);
    let formatted = ll_ide::format(&document, document.range());
    let mut text = report::diagnostics(&file.name, &document, &formatted.errors, Format::Short);
    let differs = only_checks && !formatted.edits.is_empty();
    if differs {
        let line = document.text().byte_to_line(formatted.edits[0].range.start().into()) + 1;
        text += &format!("{}:{line}: not formatted\n", file.name);
    } else if !only_checks && (files::is_standard_stream(path) || !formatted.edits.is_empty()) {
        file.write_back(path, &ll_ide::apply(&file.text, &formatted.edits))?;
    }
    Ok((if differs || !formatted.errors.is_empty() { Status::HasErrors } else { Status::Success }, text))
}
