//! `ll-analyzer check`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use ll_analysis::{Code, Diagnostic, Document, Externals, mismatched_declarations};
use ll_driver::{Scope, diagnose, fix, has_fragments, open};
use ll_llvm::{Control, Llvm};

use super::Status;
use super::paths::{find_files, for_each_in_order};
use super::report::{Format, Source};
use super::tally::{Findings, Tally};
use crate::bitcode::Input;
use crate::exclusions::Exclusions;
use crate::files::{self, TextFile};
use crate::project::Project;

#[derive(clap::Args)]
pub struct Arguments {
    /// Apply the fixes that keep the program's meaning
    #[arg(long)]
    fix: bool,

    /// Exit with status 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,

    /// Silence a warning or hint; may be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = Code::to_allow)]
    allow: Vec<Code>,

    /// Skip the paths that match, as in `.gitignore`; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// `human` and `short` go to stderr, and the others to stdout
    #[arg(long, value_enum, default_value = "human")]
    format: Format,

    /// Files of text or bitcode, folders to search for `*.ll`, or `-` for stdin
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

/// One file, and how to check it.
struct Job<'a> {
    path: &'a Path,
    project: &'a Arc<Project>,
    llvm: Option<&'a Llvm>,
    arguments: &'a Arguments,
}

struct Checked {
    findings: Findings,
    fixes: usize,
    /// Why the file does not pass even without errors.
    unchecked_reason: Option<anyhow::Error>,
    shared: Option<Shared>,
}

/// What stays of a file until the others have been checked too.
struct Shared {
    name: String,
    externals: Externals,
    /// Only for a pipe, which cannot be read again.
    document: Option<Document>,
}

pub fn run(arguments: &Arguments, choice: Option<&str>) -> Result<Status> {
    let fixes_stdin = arguments.fix && arguments.paths.iter().any(|path| files::is_standard_stream(path));
    ensure!(
        !fixes_stdin || !arguments.format.is_for_programs(),
        "`--fix -` prints the fixed text, so stdout cannot take JSON or annotations too"
    );
    let found = find_files(&arguments.paths, &Exclusions::new(&arguments.exclude)?)?;
    let mut llvms = BTreeMap::new();
    for (_, project) in &found.files {
        let wanted = project.llvm_choice(choice);
        if let std::collections::btree_map::Entry::Vacant(e) = llvms.entry(wanted) {
            let advice = |error| anyhow!("{error}\nTo check without LLVM, pass `--llvm none`.");
            e.insert(project.start_llvm(choice).map_err(advice)?);
        }
    }
    let mut jobs = Vec::new();
    for (path, project) in &found.files {
        jobs.push(Job { path, project, llvm: llvms[&project.llvm_choice(choice)].as_ref(), arguments });
    }

    let mut tally = Tally::new(arguments.format);
    tally.counts.excluded = found.excluded;
    found.failures.iter().try_for_each(|failure| tally.add_failure(failure))?;
    let shared = check_each(&jobs, &mut tally)?;
    check_together(&jobs, shared, &mut tally)?;
    let mut judges: Vec<_> = llvms.values().flatten().map(Llvm::version).collect();
    judges.sort_unstable();
    judges.dedup();
    Ok(tally.finish(&judges)?)
}

/// Returns what each of the files shares with the others.
fn check_each(jobs: &[Job], tally: &mut Tally) -> Result<Vec<Option<Shared>>> {
    let progress = if jobs.len() > 1 { ProgressBar::new(jobs.len() as u64) } else { ProgressBar::hidden() };
    progress.set_style(ProgressStyle::with_template("Checking [{bar:30}] {pos}/{len}")?.progress_chars("=> "));
    let mut all_shared = Vec::new();
    let take = |result: Result<Checked>| {
        progress.inc(1);
        let (shared, failure) = match result {
            Ok(Checked { findings, fixes, unchecked_reason, shared }) => {
                tally.counts.files += 1;
                tally.counts.fixes += fixes;
                progress.suspend(|| tally.add(findings))?;
                (shared, unchecked_reason)
            }
            Err(error) => (None, Some(error)),
        };
        all_shared.push(shared);
        failure.map_or(Ok(()), |error| progress.suspend(|| tally.add_failure(&error)))
    };
    let printed = for_each_in_order(jobs, |job| job.check(jobs.len() > 1), take);
    progress.finish_and_clear();
    printed?;
    Ok(all_shared)
}

/// A file with a mismatch is read again, which takes less memory than to keep them all.
fn check_together(jobs: &[Job], shared: Vec<Option<Shared>>, tally: &mut Tally) -> Result<()> {
    let files: Vec<_> = jobs.iter().zip(shared).filter_map(|(job, shared)| Some((job, shared?))).collect();
    let modules: Vec<_> = files.iter().map(|(_, it)| (it.name.as_str(), &it.externals)).collect();
    let mismatches = mismatched_declarations(&modules);
    for ((job, shared), warnings) in files.into_iter().zip(mismatches).filter(|(_, warnings)| !warnings.is_empty()) {
        let document = shared.document.map_or_else(|| job.open().map(|(_, document)| document), Ok)?;
        ensure!(warnings.iter().all(|it| it.range.end() <= document.end()), "`{}` has changed meanwhile", shared.name);
        tally.add(job.findings(&shared.name, &document, warnings))?;
    }
    Ok(())
}

impl Job<'_> {
    fn open(&self) -> Result<(String, Document)> {
        let (name, text) = Input::read(self.path)?.into_text(self.llvm, Control::FOREGROUND)?;
        Ok((name, open(&text, self.llvm)))
    }

    fn check(&self, is_one_of_many: bool) -> Result<Checked> {
        let Job { path, llvm, .. } = *self;
        let context = |name: &str| format!("cannot check `{name}`");
        let (name, document, diagnostics, fixes) = if self.arguments.fix {
            let file = TextFile::read(path)?;
            let fixed = fix::fix(file.text.clone(), llvm, &self.allowed()).with_context(|| context(&file.name))?;
            if files::is_standard_stream(path) || fixed.count > 0 {
                file.write_back(path, &fixed.text)?;
            }
            (file.name, fixed.document, fixed.remaining, fixed.count)
        } else {
            let (name, document) = self.open()?;
            let diagnostics =
                diagnose(&*document, Scope::File, llvm, Control::FOREGROUND).with_context(|| context(&name))?;
            (name, document, diagnostics, 0)
        };
        let unchecked_reason = (llvm.is_some() && has_fragments(&document)).then(|| {
            anyhow!("LLVM cannot check `{name}`: its dumps leave out the rest of their module\nPass `--llvm none`, or dump with `-print-module-scope`.")
        });
        let is_shared = is_one_of_many && !diagnostics.iter().any(Diagnostic::is_error);
        let findings = self.findings(&name, &document, diagnostics);
        let shared = is_shared.then(|| {
            let (externals, is_pipe) = (Externals::of(&document), files::is_standard_stream(path) || !path.is_file());
            Shared { name, externals, document: is_pipe.then_some(document) }
        });
        Ok(Checked { findings, fixes, unchecked_reason, shared })
    }

    fn allowed(&self) -> Vec<Code> {
        [&self.arguments.allow[..], &self.project.allow].concat()
    }

    fn findings(&self, name: &str, document: &Document, mut diagnostics: Vec<Diagnostic>) -> Findings {
        document.drop_allowed(&mut diagnostics, &self.allowed());
        let denies_warnings = self.arguments.deny_warnings || self.project.denies_warnings;
        Findings::new(Source { name, snapshot: document }, &diagnostics, self.arguments.format, denies_warnings)
    }
}
