//! Refactorings at seeded places across the corpus. LLVM must accept each result and, where the meaning is to be kept,
//! print it as it prints the original.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use ll_analysis::{Document, Options};
use ll_ide::TextEdit;
use ll_ide::refactor::{self, Action};
use ll_llvm::{Control, Llvm, Verdict};
use ll_syntax::{Kind, TextSize};
use rayon::iter::Either;
use rayon::prelude::*;

use super::{Entry, SUMMARIES_FOR_LLVM_AS, assert_exceptions, first_difference, is_accepted, manifest, read};
use crate::support::{BINARY, Folder, output};

pub fn llvm() -> Llvm {
    Llvm::start(BINARY.into(), Some("22")).unwrap()
}

fn complaint(llvm: &Llvm, text: &str) -> Option<String> {
    match llvm.check(&text.to_owned(), Control::FOREGROUND) {
        Ok(Verdict::Parsed(findings)) => Some(findings.errors).filter(|errors| !errors.is_empty()),
        other => Some(format!("{other:?}")),
    }
}

/// The files that `llvm-as` accepts, and the library's parser too.
pub fn valid_files(llvm: &Llvm) -> Vec<(PathBuf, String)> {
    let entries = manifest().into_par_iter().filter(|it| is_accepted(&it.verdict) && !it.is_container);
    let (files, rejected): (Vec<_>, Vec<_>) = entries.partition_map(|Entry { path, .. }| {
        let text = read(&path);
        match complaint(llvm, &text) {
            None => Either::Left((path, text)),
            Some(complaint) => Either::Right((path, complaint)),
        }
    });
    assert_exceptions(rejected, SUMMARIES_FOR_LLVM_AS);
    files
}

/// Only naming may be refused, and only for a test's checks.
fn edits_of(action: Action, document: &Document) -> Vec<TextEdit> {
    action.run(document, None, "").unwrap_or_else(|reason| {
        assert!(action == Action::NameValues && reason.starts_with("the check on line"), "{action:?}: {reason}");
        Vec::new()
    })
}

fn offsets_of(text: &str, kinds: &[Kind], random: &mut fastrand::Rng, count: usize) -> Vec<TextSize> {
    random
        .choose_multiple(ll_syntax::tokens(text).filter(|it| kinds.contains(&it.kind)).map(|it| it.start.into()), count)
}

#[test]
#[ignore = "needs the public inputs and LLVM 22"]
fn llvm_accepts_every_result() {
    use Action::*;
    let (llvm, count) = (llvm(), AtomicUsize::new(0));
    let refactor = |(seed, (path, text)): (usize, &(PathBuf, String))| {
        let (document, mut random) = (
            Document::new(text, Options { llvm: Some(22), ..Options::default() }),
            fastrand::Rng::with_seed(seed as u64),
        );
        let mut results: Vec<(String, Vec<TextEdit>)> = Vec::new();
        for action in [
            Renumber,
            NameValues,
            RemoveUnused,
            RemoveUnusedDeclarations,
            RemoveUnusedAttributes,
            RemoveUnusedMetadata,
            MergeMetadata,
            StripDebugInfo,
            OpaquePointers,
        ] {
            results.push((action.title().to_owned(), edits_of(action, &document)));
        }
        for (kinds, name) in [
            (&[Kind::Local, Kind::Label][..], "new name"),
            (&[Kind::Global, Kind::Comdat], "é"),
            (&[Kind::MetadataId, Kind::GroupId], "999999"),
        ] {
            for offset in offsets_of(text, kinds, &mut random, 2) {
                results.extend(
                    refactor::rename(&document, offset, name).map(|edits| (format!("rename at {offset:?}"), edits)),
                );
            }
        }
        let unreachable =
            document.diagnostics().into_iter().filter(|it| it.code == ll_analysis::Code::UnreachableBlock);
        let places = offsets_of(text, &[Kind::Local, Kind::Global], &mut random, 2)
            .into_iter()
            .chain(unreachable.map(|it| it.range.start()).take(2));
        for offset in places {
            let assists = refactor::assists(&document, offset, &|_| true).into_iter();
            results.extend(assists.filter_map(|it| Some((format!("{} at {offset:?}", it.title), it.edits?))));
        }
        let changed = results
            .into_iter()
            .filter(|(_, edits)| !edits.is_empty())
            .inspect(|_| _ = count.fetch_add(1, Ordering::Relaxed));
        let failure = |(title, edits): (String, Vec<_>)| {
            let result = ll_ide::apply(text, &edits);
            let complaint = complaint(&llvm, &result)?;
            // Some instructions are there because the verifier demands them, but the structure must hold without them.
            let is_destructive = title.contains("elete") && !title.contains("unreachable");
            let is_sound = || {
                !complaint.contains("ParseError")
                    && !Document::new(&result, Options::default()).diagnostics().iter().any(|it| it.is_error())
            };
            if is_destructive && is_sound() {
                return None;
            }
            Some((path.clone(), format!("{title}: {complaint}")))
        };
        changed.filter_map(failure).collect::<Vec<_>>()
    };
    let failures: Vec<_> = valid_files(&llvm).par_iter().enumerate().flat_map(refactor).collect();
    assert_exceptions(failures, &[]);
    assert_eq!(count.into_inner(), 41_839);
}

/// LLVM's own spelling of a module. The pass `strip-nondebug` takes out the local names.
fn canonical(text: &str, passes: &str) -> String {
    let mut command = std::process::Command::new("opt-22");
    output(command.args(["-S", "--disable-verify", &format!("-passes={passes}")]), text.as_bytes()).stdout
}

/// LLVM moves the declaration of an intrinsic with an old name to the end, and Convert Typed Pointers gives it the new
/// name where it stands. Only that order differs, and with it the numbers of attribute groups.
const DECLARATIONS_MOVE: &[&str] = &[
    "llvm-ir-analysis/tests/bcfiles/functionptr.ll",
    "llvm-ir-rs/tests/basic_bc/llvm14/loop.ll",
    "llvm15/llvm/test/Transforms/InstCombine/simplify-libcalls.ll",
];

#[test]
#[ignore = "needs the public inputs and LLVM 22"]
fn the_meaning_is_kept() {
    let (llvm, folder) = (llvm(), Folder::with(&[]));
    let compare = |(seed, (path, text)): (usize, &(PathBuf, String))| {
        let (mut new, mut random) = (text.clone(), fastrand::Rng::with_seed(seed as u64));
        let mut apply = |edits: &dyn Fn(&Document, &str) -> Vec<TextEdit>| {
            new = ll_ide::apply(&new, &edits(&Document::new(&new, Options::default()), &new));
        };
        let nth = random.usize(..);
        apply(&|document, text| {
            let values = ll_syntax::tokens(text).filter(|it| it.kind == Kind::Label).collect::<Vec<_>>();
            let place = values.get(nth % values.len().max(1)).map(|it| it.start.into());
            place.and_then(|at| refactor::rename(document, at, "new name").ok()).unwrap_or_default()
        });
        let numbering = if random.bool() { Action::NameValues } else { Action::Renumber };
        for action in [
            numbering,
            Action::MergeMetadata,
            Action::RemoveUnusedMetadata,
            Action::RemoveUnusedAttributes,
            Action::OpaquePointers,
        ] {
            apply(&|document, _| edits_of(action, document));
        }
        let before = canonical(text, "strip-nondebug");
        assert!(!before.is_empty(), "{}", path.display());
        Some((path.clone(), first_difference(&canonical(&new, "strip-nondebug"), &before)?))
    };
    let files = valid_files(&llvm);
    let failures: Vec<_> = files.par_iter().enumerate().step_by(6).filter_map(compare).collect();
    assert_exceptions(failures, DECLARATIONS_MOVE);

    let text = read(&super::inputs().join("large/lua-core-O2-g.ll"));
    let edits = Action::StripDebugInfo.run(&Document::new(&text, Options::default()), None, "").unwrap();
    folder.write("ours.ll", ll_ide::apply(&text, &edits));
    folder.write("debug.ll", &text);
    let printed = |file, options: &[&str]| {
        let module = folder.run_program("opt-22", &[&["-S", file], options].concat()).succeeds().stdout;
        // The first line has the name of the file.
        module.split_once('\n').unwrap().1.to_owned()
    };
    assert!(printed("ours.ll", &[]) == printed("debug.ll", &["--strip-debug"]));
}
