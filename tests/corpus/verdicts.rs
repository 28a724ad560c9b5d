//! Our verdicts beside those of `llvm-as`.

use std::collections::HashMap;
use std::path::PathBuf;

use ll_analysis::{Document, Options};
use ll_driver::judge::Judge;
use ll_llvm::{Control, Llvm};
use ll_syntax::ItemKind;
use serde_json::Value;

use super::{assert_exceptions, files_in, inputs, is_accepted, manifest, read};
use crate::support::{BINARY, Folder};

/// LLVM rejects these for a fault inside a `^` summary, which it is never given.
const FAULTS_IN_SUMMARIES: &[&str] = &["Assembler/summary-parsing-error.ll", "fixtures/summary_minimal.ll"];

/// This has its error, but on another line than LLVM's.
const PLACED_ELSEWHERE: &[&str] = &["llvm21/llvm/test/Verifier/bitcast-address-space-through-gep-2.ll"];

/// The errors in each file of the corpus.
fn errors(llvm: &str) -> HashMap<PathBuf, Vec<Value>> {
    let output = Folder::with(&[]).run(&[
        "check",
        "--format",
        "json",
        "--llvm",
        llvm,
        inputs().join("corpus").to_str().unwrap(),
    ]);
    assert_eq!((output.status, output.stderr.as_str()), (1, ""));
    let mut errors = HashMap::<_, Vec<_>>::new();
    for error in output.json().into_iter().filter(|it| it["severity"] == "error") {
        errors.entry(error["file"].as_str().unwrap().into()).or_default().push(error);
    }
    errors
}

fn line_of(text: &str, line: u64) -> &str {
    text.lines().nth(line as usize - 1).unwrap_or_default().trim()
}

/// An undefined name is an error, so this also shows that every name resolves.
#[test]
#[ignore = "needs the public inputs"]
fn own_checks_find_no_error_in_what_llvm_accepts() {
    let without_llvm = errors("none");
    for entry in manifest().iter().filter(|entry| !entry.is_container) {
        for (version, verdict) in
            [(22, &entry.verdict), (14, &entry.verdict_of_14)].into_iter().filter(|it| is_accepted(it.1))
        {
            assert_eq!(without_llvm.get(&entry.path), None);
            // `check` would withdraw these, and so hide them.
            let own =
                Document::new(&read(&entry.path), Options { llvm: Some(version), ..Options::default() }).diagnostics();
            assert_eq!(own.iter().find(|it| it.is_error()), None, "{verdict} for {version}: {}", entry.path.display());
        }
    }
}

#[test]
#[ignore = "needs the public inputs, and LLVM 14 and 22"]
fn check_agrees_with_llvm_as() {
    // The manifest has LLVM 14's verdict only where that of LLVM 22 is not `ok`.
    for (version, count) in [("22", 3952), ("14", 631)] {
        let errors = errors(version);
        let (mut compared, mut disagreements) = (0, Vec::new());
        for entry in manifest() {
            let verdict = if version == "22" { entry.verdict } else { entry.verdict_of_14 };
            if entry.is_container || verdict.is_empty() {
                continue;
            }
            compared += 1;
            if errors.contains_key(&entry.path) == is_accepted(&verdict) {
                disagreements.push((entry.path, format!("LLVM {version} says {verdict}")));
            }
        }
        assert_exceptions(disagreements, FAULTS_IN_SUMMARIES);
        assert_eq!(compared, count);
    }
}

#[test]
#[ignore = "needs the public inputs, and LLVM 22"]
fn errors_are_in_the_right_place() {
    let errors = errors("22");
    let (mut with_line, mut without_line, mut misplaced) = (0, 0, Vec::new());
    for entry in manifest().into_iter().filter(|entry| !entry.is_container && !is_accepted(&entry.verdict)) {
        let (text, errors) = (read(&entry.path), errors.get(&entry.path).map_or(&[][..], Vec::as_slice));
        let is_code = |line: &u64| !line_of(&text, *line).is_empty() && !line_of(&text, *line).starts_with(';');
        let is_right = match entry.line {
            // On LLVM's line, or the last one before it that is not blank.
            Some(line) => errors.iter().any(|it| it["line"] == line || it["line"].as_u64() == (1..line).rfind(is_code)),
            // Each on something, and not the whole first line that a message without a place gets.
            None => {
                let first = (1..).find(is_code).unwrap();
                let has_no_place = |it: &Value| {
                    it["line"] == first
                        && it["column"] == 1
                        && it["end_column"].as_u64() > Some(line_of(&text, first).len() as u64)
                };
                !errors.is_empty() && !errors.iter().any(has_no_place)
            }
        };
        if entry.line.is_some() {
            with_line += 1
        } else {
            without_line += 1
        }
        if !is_right {
            misplaced.push((entry.path, format!("{errors:?}")));
        }
    }
    assert_exceptions(misplaced, &[FAULTS_IN_SUMMARIES, PLACED_ELSEWHERE].concat());
    assert_eq!((with_line, without_line), (335, 228));
}

#[test]
#[ignore = "needs the public inputs, and LLVM 22"]
fn slices_of_valid_modules_are_valid() {
    let llvm = Llvm::start(BINARY.into(), Some("22")).unwrap();
    let valid = manifest()
        .into_iter()
        .filter(|entry| entry.verdict == "ok" && !entry.is_container)
        .map(|entry| (entry.path, 1));
    let mut slices = 0;
    for (path, step) in valid.chain(files_in("large").into_iter().map(|path| (path, 20))) {
        let document = Document::new(&read(&path), Options { llvm: Some(22), ..Options::default() });
        for function in document.items_where(|kind| kind == ItemKind::Define).step_by(step) {
            let verdict = Judge::new(&llvm, &*document, Control::FOREGROUND).item(function.range.start(), &[]).unwrap();
            assert_eq!(verdict.map(|(_, errors)| errors), Some(Vec::new()), "{}", path.display());
            slices += 1;
        }
    }
    assert_eq!(slices, 16_598);
}
