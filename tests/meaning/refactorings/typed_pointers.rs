//! Convert Typed Pointers gives the module that LLVM gives when it upgrades LLVM 14's bitcode.

use ll_ide::refactor::Action;
use rayon::prelude::*;

use super::refactored;
use crate::corpus::{Entry, is_accepted, manifest, read};
use crate::support::Folder;

/// Each type in an attribute, in order.
fn attribute_types(module: &str) -> Vec<&str> {
    let code = module.lines().filter(|line| !line.starts_with(';'));
    let words = code.flat_map(str::split_whitespace);
    let attributes = ["byval(", "sret(", "inalloca(", "byref(", "elementtype("];
    let mut found: Vec<_> = words.filter(|word| attributes.iter().any(|it| word.starts_with(it))).collect();
    found.sort_unstable();
    found
}

#[test]
#[ignore = "needs the public inputs, and LLVM 14 and 22"]
fn llvm_14s_modules_keep_their_types() {
    // The manifest has LLVM 14's verdict only where LLVM 22 says no.
    let is_valid = |it: &Entry| (is_accepted(&it.verdict) || is_accepted(&it.verdict_of_14)) && !it.is_container;
    let mut files: Vec<_> = manifest().into_iter().filter(is_valid).map(|it| (read(&it.path), it)).collect();
    let needs_types = |text: &str| ["byval", "sret", " asm ", "@llvm."].iter().any(|it| text.contains(it));
    files.retain(|(text, _)| needs_types(text) && ll_syntax::tokens(text).any(|it| it.kind == ll_syntax::Kind::Star));
    let compare = |(text, entry): &(String, Entry)| {
        let converted = refactored(text, Action::OpaquePointers).unwrap();
        let folder = Folder::with(&[("old.ll", text), ("new.ll", &converted)]);
        folder.run_program("llvm-as-14", &["old.ll"]);
        let [upgraded, ours] = ["old.bc", "new.ll"].map(|file| folder.run_program("opt-22", &["-S", file]));
        // Other things than pointers have changed since LLVM 14, such as constant expressions.
        if upgraded.status != 0 || (!is_accepted(&entry.verdict) && ours.stderr.contains("new.ll:")) {
            return None;
        }
        let has_star = ll_syntax::tokens(&converted).any(|it| it.kind == ll_syntax::Kind::Star);
        let is_same = ours.status == 0 && attribute_types(&ours.stdout) == attribute_types(&upgraded.stdout);
        Some(if is_same && !has_star { Ok(()) } else { Err(format!("{}: {:.300}", entry.path.display(), ours.stderr)) })
    };
    let outcomes: Vec<_> = files.par_iter().filter_map(compare).collect();
    let failures: Vec<_> = outcomes.iter().filter_map(|it| it.clone().err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert_eq!((outcomes.len(), files.len()), (150, 161));
}
