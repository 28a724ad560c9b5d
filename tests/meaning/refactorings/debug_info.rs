//! Strip Debug Info leaves what `opt -strip-debug` leaves.

use ll_ide::refactor::Action;
use rayon::prelude::*;

use super::refactored;
use crate::corpus::{CRASHES_WHEN_STRIPPED, assert_exceptions, first_difference, is_accepted, manifest, read};
use crate::meaning::case;
use crate::meaning::programs::{UNOPTIMISED, programs};
use crate::support::{Folder, Output};

fn opt(text: &str, options: &[&str]) -> Output {
    Folder::with(&[("a.ll", text)]).run_program("opt-22", &[&["-S", "a.ll"], options].concat())
}

/// The first line in which our result and LLVM's differ, when LLVM prints both.
fn difference(text: &str) -> Option<String> {
    let (ours, theirs) = (opt(&refactored(text, Action::StripDebugInfo).unwrap(), &[]), opt(text, &["-strip-debug"]));
    if ours.status != 0 {
        return Some(ours.stderr);
    }
    // Where a compile unit stays, LLVM drops the list of units, and with that makes the module invalid.
    if theirs.stdout.contains("!DICompileUnit(") {
        return (!ours.stdout.contains("!llvm.dbg.cu = ")).then(|| "a compile unit is not listed".to_owned());
    }
    first_difference(&ours.stdout, &theirs.stdout)
}

#[test]
#[ignore = "needs clang-22, llvm-22 and csmith"]
fn clangs_output_is_stripped_as_by_opt() {
    let folder = Folder::with(&[("a.c", &case("strip-leaves-loop-nodes.c"))]);
    for options in [&["-O0"], UNOPTIMISED, &["-O2"]].map(|it| [it, &["-g"]].concat()) {
        let arguments = [&["-S", "-emit-llvm", "-o", "-", "a.c"], &options[..]].concat();
        let loops = folder.run_program("clang-22", &arguments).succeeds().stdout;
        for text in programs(&options).into_iter().map(|it| it.text).chain([loops]) {
            assert!(
                text.contains("!DILocation(") && !refactored(&text, Action::StripDebugInfo).unwrap().contains("!DI")
            );
            assert_eq!(difference(&text), None, "{options:?}: {text:.100}");
        }
    }
}

#[test]
#[ignore = "needs the public inputs and llvm-22"]
fn the_corpus_is_stripped_as_by_opt() {
    let valid = manifest().into_iter().filter(|it| is_accepted(&it.verdict) && !it.is_container);
    let mut files: Vec<_> = valid.map(|it| (read(&it.path), it.path)).collect();
    files.retain(|(text, _)| text.contains("!DICompileUnit("));
    let failures: Vec<_> = files.par_iter().filter_map(|(text, path)| Some((path, difference(text)?))).collect();
    assert_exceptions(failures, CRASHES_WHEN_STRIPPED);
    assert_eq!(files.len(), 443);
}
