//! `ll-analyzer check`

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use ll_analysis::{Diagnostic, Severity, count};
use ll_llvm::Llvm;

use super::diagnose::{diagnose, open};
use super::report::{self, Format};
use super::{Status, fix};
use crate::files::{self, SourceFile};

#[derive(clap::Args)]
pub struct Arguments {
    /// Apply the fixes that keep the program's meaning
    #[arg(long)]
    fix: bool,

    /// `human` and `short` go to stderr, and `json` to stdout
    #[arg(long, value_enum, default_value = "human")]
    format: Format,

    /// Files, folders to search for `*.ll`, or `-` for stdin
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
    let printed = for_each_in_order(&paths, check, |result| {
        progress.inc(1);
        let (text, is_json) = tally.add(result, arguments.format);
        match is_json {
            _ if text.is_empty() => Ok(()),
            true => progress.suspend(|| std::io::stdout().write_all(text.as_bytes())),
            false => progress.suspend(|| report::write_to_stderr(&text)),
        }
    });
    progress.finish_and_clear();
    printed?;
    if arguments.format == Format::Human {
        report::write_to_stderr(&tally.summary(llvm.as_ref()))?;
    }
    Ok(tally.status())
}

/// Runs `work` on all processors, and hands the results to `take` in order, as soon as it can.
fn for_each_in_order<T: Sync, R: Send>(
    inputs: &[T],
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> std::io::Result<()>,
) -> std::io::Result<()> {
    let (next, (sender, results)) = (AtomicUsize::new(0), mpsc::channel());
    std::thread::scope(|scope| {
        // These threads mostly wait for LLVM, which must not block the pool that large files are checked on.
        for sender in std::iter::repeat_n(sender, inputs.len().min(rayon::current_num_threads() + 1)) {
            let (next, work) = (&next, &work);
            std::thread::Builder::new().stack_size(crate::STACK_SIZE).spawn_scoped(scope, move || {
                let mut turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                turns.try_for_each(|index| sender.send((index, work(inputs.get(index)?))).ok());
            })?;
        }
        let (mut waiting, mut taken) = (BTreeMap::new(), 0);
        for (index, result) in results {
            waiting.insert(index, result);
            while let Some(result) = waiting.remove(&taken) {
                take(result)?;
                taken += 1;
            }
        }
        Ok(())
    })
}

/// Each file once. A folder is searched whole, ignored and hidden files too: IR is mostly build output.
fn find_files(paths: &[PathBuf]) -> Vec<Result<PathBuf, String>> {
    let mut found = Vec::new();
    for path in paths {
        if files::is_standard_stream(path) || !path.is_dir() {
            found.push(Ok(path.clone()));
            continue;
        }
        let before = found.len();
        for entry in ignore::WalkBuilder::new(path).standard_filters(false).sort_by_file_path(Ord::cmp).build() {
            match entry.map(ignore::DirEntry::into_path) {
                Ok(path) if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ll")) && path.is_file() => {
                    found.push(Ok(path))
                }
                Ok(_) => {}
                Err(error) => found.push(Err(format!("cannot search `{}`: {error}", path.display()))),
            }
        }
        if found.len() == before {
            found.push(Err(format!("there is no `.ll` file in `{}`", path.display())));
        }
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|path| {
        path.as_ref().map_or(true, |path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())))
    });
    found
}

fn check_file(path: &Path, arguments: &Arguments, llvm: Option<&Llvm>) -> Result<Checked> {
    let mut file = SourceFile::read(path)?;
    let context = || format!("cannot check `{}`", file.name);
    let (document, diagnostics, fixes) = if arguments.fix {
        let fixed = fix::fix(file.text.clone(), llvm).with_context(context)?;
        if files::is_standard_stream(path) {
            std::io::stdout().write_all(&file.encode(&fixed.text)?)?;
        } else if fixed.count > 0 {
            files::write_atomically(path, &file.encode(&fixed.text)?)?;
        }
        (fixed.document, fixed.remaining, fixed.count)
    } else {
        let document = open(&std::mem::take(&mut file.text), llvm);
        let diagnostics = diagnose(&document, llvm).with_context(context)?;
        (document, diagnostics, 0)
    };
    let number = |severity| diagnostics.iter().filter(|it: &&Diagnostic| it.severity() == severity).count();
    let report = report::diagnostics(&file.name, &document, &diagnostics, arguments.format);
    Ok(Checked { report, errors: number(Severity::Error), warnings: number(Severity::Warning), fixes })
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
                (report::failure(&error), false)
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
