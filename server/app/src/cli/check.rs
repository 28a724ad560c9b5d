//! `ll-analyzer check`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use ll_analysis::{Diagnostic, Severity, count};
use ll_driver::{Scope, diagnose, fix, has_fragments, open};
use ll_llvm::{Control, Llvm};

use super::Status;
use super::paths::{find_files, for_each_in_order};
use super::report::{self, Format};
use crate::bitcode::Input;
use crate::files::{self, TextFile};

#[derive(clap::Args)]
pub struct Arguments {
    /// Apply the fixes that keep the program's meaning
    #[arg(long)]
    fix: bool,

    /// `human` and `short` go to stderr, and `json` to stdout
    #[arg(long, value_enum, default_value = "human")]
    format: Format,

    /// Files of text or bitcode, folders to search for `*.ll`, or `-` for stdin
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Default)]
struct Tally {
    files: usize,
    errors: usize,
    warnings: usize,
    fixes: usize,
    failures: usize,
}

struct Checked {
    report: String,
    errors: usize,
    warnings: usize,
    fixes: usize,
    /// Why the file does not pass even without errors.
    unchecked_reason: Option<anyhow::Error>,
}

pub fn run(arguments: &Arguments, choice: Option<&str>) -> Result<Status> {
    let fixes_stdin = arguments.fix && arguments.paths.iter().any(|path| files::is_standard_stream(path));
    ensure!(
        !fixes_stdin || arguments.format != Format::Json,
        "`--fix -` prints the fixed text, so stdout cannot take JSON too"
    );
    let llvm =
        super::start_llvm(choice).map_err(|error| anyhow!("{error}\nTo check without LLVM, pass `--llvm none`."))?;
    let paths = find_files(&arguments.paths);
    let progress = if paths.len() > 1 { ProgressBar::new(paths.len() as u64) } else { ProgressBar::hidden() };
    progress.set_style(ProgressStyle::with_template("Checking [{bar:30}] {pos}/{len}")?.progress_chars("=> "));

    let mut tally = Tally::default();
    let check = |path: &Result<PathBuf, String>| {
        check_file(path.as_ref().map_err(|reason| anyhow!("{reason}"))?, arguments, llvm.as_ref())
    };
    let printed = for_each_in_order(&paths, check, |mut result| {
        progress.inc(1);
        let unchecked_reason = result.as_mut().ok().and_then(|checked| checked.unchecked_reason.take());
        let mut reports =
            std::iter::once(result).chain(unchecked_reason.map(Err)).map(|it| tally.add(it, arguments.format));
        reports.try_for_each(|(text, is_json)| match is_json {
            _ if text.is_empty() => Ok(()),
            true => progress.suspend(|| std::io::stdout().write_all(text.as_bytes())),
            false => progress.suspend(|| report::write_to_stderr(&text)),
        })
    });
    progress.finish_and_clear();
    printed?;
    if arguments.format == Format::Human {
        report::write_to_stderr(&tally.summary(llvm.as_ref()))?;
    }
    Ok(tally.status())
}

fn check_file(path: &Path, arguments: &Arguments, llvm: Option<&Llvm>) -> Result<Checked> {
    let context = |name: &str| format!("cannot check `{name}`");
    let (name, document, diagnostics, fixes) = if arguments.fix {
        let file = TextFile::read(path)?;
        let fixed = fix::fix(file.text.clone(), llvm).with_context(|| context(&file.name))?;
        if files::is_standard_stream(path) || fixed.count > 0 {
            file.write_back(path, &fixed.text)?;
        }
        (file.name, fixed.document, fixed.remaining, fixed.count)
    } else {
        let (name, text) = Input::read(path)?.into_text(llvm, Control::FOREGROUND)?;
        let document = open(&text, llvm);
        drop(text);
        let diagnostics =
            diagnose(&*document, Scope::File, llvm, Control::FOREGROUND).with_context(|| context(&name))?;
        (name, document, diagnostics, 0)
    };
    let number = |severity| diagnostics.iter().filter(|it: &&Diagnostic| it.severity() == severity).count();
    let report = report::diagnostics(&name, &document, &diagnostics, arguments.format);
    let unchecked_reason = (llvm.is_some() && has_fragments(&document)).then(|| {
        anyhow!("LLVM cannot check `{name}`: its dumps leave out the rest of their module\nPass `--llvm none`, or dump with `-print-module-scope`.")
    });
    Ok(Checked {
        report,
        errors: number(Severity::Error),
        warnings: number(Severity::Warning),
        fixes,
        unchecked_reason,
    })
}

impl Tally {
    /// Returns what to print, and whether it is JSON.
    fn add(&mut self, result: Result<Checked>, format: Format) -> (String, bool) {
        match result {
            Ok(checked) => {
                self.files += 1;
                self.errors += checked.errors;
                self.warnings += checked.warnings;
                self.fixes += checked.fixes;
                (checked.report, format == Format::Json)
            }
            Err(error) => {
                self.failures += 1;
                (if super::is_closed_pipe(&error) { String::new() } else { report::failure(&error) }, false)
            }
        }
    }

    fn status(&self) -> Status {
        match self {
            Tally { failures: 1.., .. } => Status::Failed,
            Tally { errors: 1.., .. } => Status::HasErrors,
            _ => Status::Success,
        }
    }

    fn summary(&self, llvm: Option<&Llvm>) -> String {
        let judge = llvm.map_or("without LLVM".to_owned(), |llvm| format!("with LLVM {}", llvm.version()));
        let mut parts: Vec<_> = [(self.errors, "error"), (self.warnings, "warning")]
            .into_iter()
            .filter(|it| it.0 > 0)
            .map(|(number, noun)| count(number, noun))
            .collect();
        parts.extend((self.fixes > 0).then(|| format!("{} fixed", self.fixes)));
        parts.extend((self.failures > 0).then(|| format!("{} not checked", count(self.failures, "path"))));
        let result = if parts.is_empty() { "all valid".to_owned() } else { parts.join(", ") };
        if self.files == 0 {
            String::new()
        } else {
            format!("Checked {} {judge}: {result}\n", count(self.files, "file"))
        }
    }
}
