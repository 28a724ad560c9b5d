//! The newest LLVM on the public files, and our own tools on what it prints of them.

use std::path::PathBuf;

use ll_analysis::{Document, Options};
use ll_ide::refactor::Action;
use ll_llvm::{Control, Llvm, Verdict};
use ll_syntax::NEWEST_KNOWN_LLVM;
use rayon::prelude::*;

use super::{SUMMARIES_FOR_LLVM_AS, files_in, is_accepted, is_among, manifest, read};
use crate::support::check;
use crate::versions::newest::{formatted, newest_llvm, own_errors, printed};

fn accepts(llvm: &Llvm, text: &str) -> bool {
    matches!(llvm.check(&text.to_owned(), Control::FOREGROUND), Ok(Verdict::Parsed(it)) if it.errors.is_empty())
}

/// What is wrong with our handling of a module that LLVM has printed, and accepts.
fn faults_on_printed(llvm: &Llvm, text: &str) -> Vec<String> {
    let mut faults = own_errors(text);
    // LLVM leaves a blank after a phi that has no entries.
    if !formatted(text).lines().eq(text.lines().map(str::trim_end)) {
        faults.push("`fmt` changes it".to_owned());
    }
    let document = Document::new(text, Options { llvm: Some(NEWEST_KNOWN_LLVM), ..Options::default() });
    for action in [Action::NameValues, Action::RemoveUnused, Action::MergeMetadata, Action::StripDebugInfo] {
        let edits = action.run(&document, None, "").unwrap_or_default();
        if !edits.is_empty() && !accepts(llvm, &ll_ide::apply(text, &edits)) {
            faults.push(format!("LLVM rejects the result of \"{}\"", action.title()));
        }
    }
    faults
}

#[test]
#[ignore = "needs the public inputs"]
fn what_llvm_23_accepts_or_prints_has_no_own_error() {
    let llvm = newest_llvm();
    let corpus = manifest().into_iter().filter(|it| !it.is_container).map(|it| it.path);
    let compiled = ["producers", "frontends"].into_iter().flat_map(files_in);
    let files: Vec<_> = corpus.chain(compiled).filter(|path| path.extension().unwrap() == "ll").collect();
    let faults_in = |path: &PathBuf| {
        let text = read(path);
        if !accepts(&llvm, &text) {
            return None;
        }
        let mut faults = own_errors(&text);
        // LLVM prints only for the targets that it was built with, and cannot read all that it prints.
        if let Some(again) = printed(&llvm, &text).filter(|again| accepts(&llvm, again)) {
            faults.extend(faults_on_printed(&llvm, &again).iter().map(|fault| format!("once printed: {fault}")));
        }
        Some(faults.iter().map(|fault| format!("{}: {fault}", path.display())).collect::<Vec<_>>())
    };
    let accepted: Vec<_> = files.par_iter().filter_map(faults_in).collect();
    assert!(accepted.concat().is_empty(), "{}", accepted.concat().join("\n"));
    assert_eq!((accepted.len(), files.len()), (3373, 3987));
}

#[test]
#[ignore = "needs the public inputs"]
fn what_only_llvm_22_accepts_has_an_error_in_its_place() {
    let llvm = newest_llvm();
    let valid_before = manifest().into_par_iter().filter(|it| !it.is_container && is_accepted(&it.verdict));
    let is_rejected = |path: &PathBuf| !is_among(path, SUMMARIES_FOR_LLVM_AS) && !accepts(&llvm, &read(path));
    let rejected: Vec<_> = valid_before.map(|it| it.path).filter(is_rejected).collect();
    let has_no_clear_error = |path: &&PathBuf| {
        let errors: Vec<_> =
            check(&read(path), &["--llvm", "23"]).json().into_iter().filter(|it| it["severity"] == "error").collect();
        errors.is_empty() || errors.iter().any(|it| it["line"] == 1 && it["column"] == 1)
    };
    let unclear: Vec<_> = rejected.par_iter().filter(has_no_clear_error).collect();
    assert!(unclear.is_empty(), "{unclear:#?}");
    assert_eq!(rejected.len(), 55);
}
