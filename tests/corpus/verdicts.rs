//! Our verdicts beside those of `llvm-as`.

use std::collections::HashMap;
use std::path::PathBuf;

use ll_analysis::{Document, Options};
use ll_analyzer::judge::Judge;
use ll_llvm::{Control, Llvm};
use ll_syntax::ItemKind;
use serde_json::Value;

use super::{files_in, inputs, is_accepted, manifest, read};
use crate::support::{BINARY, Folder};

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
    for version in ["22", "14"] {
        let errors = errors(version);
        let disagrees = |entry: &&super::Entry| {
            let verdict = if version == "22" { &entry.verdict } else { &entry.verdict_of_14 };
            let is_in_summary = || read(&entry.path).lines().any(|line| line.starts_with('^'));
            !verdict.is_empty()
                && errors.contains_key(&entry.path) == is_accepted(verdict)
                && (is_accepted(verdict) || !is_in_summary())
        };
        let entries = manifest();
        let wrong: Vec<_> =
            entries.iter().filter(|entry| !entry.is_container).filter(disagrees).map(|entry| &entry.path).collect();
        assert!(wrong.is_empty(), "LLVM {version}: {wrong:#?}");
    }
}

#[test]
#[ignore = "needs the public inputs, and LLVM 22"]
fn errors_are_in_the_right_place() {
    let errors = errors("22");
    let mut tallies = HashMap::<String, (usize, usize)>::new();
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
        if !is_right {
            println!("misplaced: {}", entry.path.display());
        }
        let tally = tallies.entry(entry.verdict).or_default();
        *tally = (tally.0 + usize::from(is_right), tally.1 + 1);
    }
    println!("in the right place: {tallies:?}");
    assert!(tallies.values().all(|(right, all)| right * 100 >= all * 98), "{tallies:?}");
}

#[test]
#[ignore = "needs the public inputs, and LLVM 22"]
fn slices_of_valid_modules_are_valid() {
    let llvm = Llvm::start(BINARY.into(), Some("22")).unwrap();
    let valid = manifest()
        .into_iter()
        .filter(|entry| entry.verdict == "ok" && !entry.is_container)
        .map(|entry| (entry.path, 1));
    let (mut judged, mut all) = (0, 0);
    for (path, step) in valid.chain(files_in("large").into_iter().map(|path| (path, 20))) {
        let document = Document::new(&read(&path), Options { llvm: Some(22), ..Options::default() });
        for function in document.items_where(|kind| kind == ItemKind::Define).step_by(step) {
            let verdict = Judge::new(&llvm, &*document, Control::FOREGROUND).item(function.range.start(), &[]).unwrap();
            (judged, all) = (judged + usize::from(verdict.is_some()), all + 1);
            assert_eq!(verdict.unwrap_or_default().1, [], "{}", path.display());
        }
    }
    println!("LLVM could judge {judged} of {all} slices");
    assert!(judged * 100 >= all * 99);
}
