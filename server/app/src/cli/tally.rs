//! Prints what `check` finds as it comes, and sums it up at the end.

use std::collections::BTreeSet;
use std::io::{self, Write};

use ll_analysis::{Code, Diagnostic, Severity, count};

use super::report::{self, Format, Source};
use super::{Status, annotations};

/// What is to be said of one file. It is made on the thread that has checked the file.
pub struct Findings {
    text: String,
    /// Of each error and warning.
    codes: Vec<Code>,
    denies_warnings: bool,
}

impl Findings {
    pub fn new(source: Source, diagnostics: &[Diagnostic], format: Format, denies_warnings: bool) -> Findings {
        let codes = diagnostics.iter().map(|it| it.code).filter(|code| code.severity() != Severity::Hint).collect();
        Findings {
            text: report::diagnostics(source.name, source.snapshot, diagnostics, format),
            codes,
            denies_warnings,
        }
    }
}

pub struct Tally {
    format: Format,
    pub counts: Counts,
    codes: BTreeSet<Code>,
    failures: Vec<String>,
    /// SARIF is one document, so it waits for the end.
    sarif_results: String,
}

#[derive(Default)]
pub struct Counts {
    pub files: usize,
    pub excluded: usize,
    pub fixes: usize,
    errors: usize,
    warnings: usize,
    denied_warnings: usize,
}

impl Tally {
    pub fn new(format: Format) -> Tally {
        let (counts, codes, failures, sarif_results) = Default::default();
        Tally { format, counts, codes, failures, sarif_results }
    }

    pub fn add(&mut self, findings: Findings) -> io::Result<()> {
        let errors = findings.codes.iter().filter(|code| code.severity() == Severity::Error).count();
        let warnings = findings.codes.len() - errors;
        self.counts.errors += errors;
        self.counts.warnings += warnings;
        self.counts.denied_warnings += if findings.denies_warnings { warnings } else { 0 };
        self.codes.extend(findings.codes);
        match self.format {
            Format::Sarif => self.sarif_results += &findings.text,
            Format::Json | Format::Github => io::stdout().write_all(findings.text.as_bytes())?,
            Format::Human | Format::Short => report::write_to_stderr(&findings.text)?,
        }
        Ok(())
    }

    pub fn add_failure(&mut self, error: &anyhow::Error) -> io::Result<()> {
        self.failures.push(format!("{error:#}"));
        if super::is_closed_pipe(error) { Ok(()) } else { report::write_to_stderr(&report::failure(error)) }
    }

    /// `judges` are the versions of LLVM that were used.
    pub fn finish(self, judges: &[&str]) -> io::Result<Status> {
        match self.format {
            Format::Human => report::write_to_stderr(&self.summary(judges))?,
            Format::Sarif => {
                let log = annotations::sarif_log(&self.sarif_results, &self.codes, &self.failures);
                io::stdout().write_all(log.as_bytes())?
            }
            _ => {}
        }
        Ok(match self.counts {
            _ if !self.failures.is_empty() => Status::Failed,
            Counts { errors: 0, denied_warnings: 0, .. } => Status::Success,
            _ => Status::HasErrors,
        })
    }

    fn summary(&self, judges: &[&str]) -> String {
        let Counts { files, excluded, fixes, errors, warnings, denied_warnings } = self.counts;
        if files == 0 {
            return if excluded > 0 { format!("Checked no file: {excluded} excluded\n") } else { String::new() };
        }
        let judge =
            if judges.is_empty() { "without LLVM".to_owned() } else { format!("with LLVM {}", judges.join(" and ")) };
        let mut parts = Vec::new();
        parts.extend((errors > 0).then(|| count(errors, "error")));
        parts.extend(
            (warnings > 0).then(|| count(warnings, "warning") + if denied_warnings > 0 { " (denied)" } else { "" }),
        );
        parts.extend((fixes > 0).then(|| format!("{fixes} fixed")));
        parts
            .extend((!self.failures.is_empty()).then(|| format!("{} not checked", count(self.failures.len(), "path"))));
        let result = if parts.is_empty() { "all valid".to_owned() } else { parts.join(", ") };
        let more = self.codes.first().map(|code| format!("For more about a code, run `ll-analyzer explain {code}`.\n"));
        let excluded = if excluded > 0 { format!(" ({excluded} excluded)") } else { String::new() };
        format!("{}Checked {}{excluded} {judge}: {result}\n", more.unwrap_or_default(), count(files, "file"))
    }
}
