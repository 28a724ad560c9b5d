//! A test that passes still passes after a refactoring. The real FileCheck decides.

use ll_ide::filecheck::variable_at;
use ll_ide::refactor::Action;
use ll_syntax::{Kind, TextSize};
use rayon::prelude::*;

use super::{document, offset_of, places_of, refactored, renamed};
use crate::corpus::{assert_exceptions, is_accepted, manifest, read};
use crate::meaning::case;
use crate::support::Folder;

/// The `RUN` lines of a test, if they need no more than `opt` or `llc`, FileCheck, and the substitution `%s`.
fn commands(test: &str) -> Option<Vec<String>> {
    let lines: String =
        test.lines().filter_map(|line| Some(format!("{}\n", line.split_once("RUN:")?.1.trim()))).collect();
    let commands: Vec<_> = lines.replace("\\\n", " ").lines().map(|line| line.replace("%s", "test.ll")).collect();
    let is_simple = |command: &String| {
        let is_known = |part: &str| matches!(part.split_whitespace().next(), Some("opt" | "llc" | "FileCheck"));
        let command = command.replace("2>&1", "").replace("-o /dev/null", "").replace("-o -", "");
        command.contains("FileCheck")
            && command.split('|').all(is_known)
            && !command.contains(['%', ';', '&', '`', '$', '>', '/'])
    };
    (!commands.is_empty() && commands.iter().all(is_simple)).then_some(commands)
}

/// The error is what the tools have said.
fn run(test: &str) -> Result<(), String> {
    let script = commands(test).ok_or("the RUN lines have other tools")?.join("\n");
    let script = format!("set -e -o pipefail\nPATH=$(llvm-config-22 --bindir)\n{script}");
    let output = Folder::with(&[("test.ll", test)]).run_program("bash", &["-c", &script]);
    if output.status == 0 { Ok(()) } else { Err(output.stderr) }
}

/// Each case before and after a rename.
fn renamed_cases() -> Vec<(String, String)> {
    let rename = |(file, place, old, new): (&str, &str, &str, &str)| {
        let before = case(file);
        let after = renamed(&before, offset_of(&before, place), new).unwrap();
        assert_eq!(after, before.replace(old, new));
        (before, after)
    };
    let cases = [
        ("apply-deletes-checks.ll", "@mine(i32", "mine", "yours"),
        ("rename-misses-define.ll", "TYPE]]", "TYPE", "RESULT"),
        ("rename-misses-define.ll", "TYPE=", "TYPE", "RESULT"),
    ];
    cases.map(rename).to_vec()
}

#[test]
fn checks_and_definitions_follow_a_rename() {
    assert!(renamed_cases().iter().all(|(before, after)| before != after));
}

#[test]
#[ignore = "needs llvm-22 and llvm-22-tools"]
fn filecheck_accepts_the_renamed_cases() {
    for (before, after) in renamed_cases() {
        assert_eq!((run(&before), run(&after)), (Ok(()), Ok(())), "{after}");
    }
}

/// Each refactoring of a test, with renames at seeded places. None of them is about what the checks expect to go.
fn refactorings(test: &str, random: &mut fastrand::Rng) -> Vec<(String, Result<String, String>)> {
    let actions = [Action::Renumber, Action::NameValues, Action::RemoveUnused];
    let mut results = actions.map(|action| (action.title().to_owned(), refactored(test, action))).to_vec();
    // What is only declared has its name from elsewhere, and a pass may know that name.
    let is_function = |place: &TextSize| {
        let line = test[..usize::from(*place)].rsplit('\n').next().unwrap_or_default();
        line.starts_with("define") && !line.contains('@')
    };
    let mut places = random.choose_multiple(places_of(test, &[Kind::Global]).into_iter().filter(is_function), 1);
    places.extend(random.choose_multiple(places_of(test, &[Kind::Local, Kind::Label]), 2));
    for place in places {
        results.push((format!("rename at {place:?}"), renamed(test, place, "new_name")));
    }
    let (document, blocks) = (document(test), test.match_indices("[[").map(|(at, _)| TextSize::new(at as u32 + 3)));
    if let Some(place) = random.choose_multiple(blocks, 1).pop().filter(|&it| variable_at(&document, it).is_some()) {
        results.push((format!("rename the variable at {place:?}"), renamed(test, place, "NEW_NAME")));
    }
    results
}

/// This test depends on something that its text does not show: the place of a name in sorted output.
const EXCEPTIONS: &[&str] = &["non-leaf-intrinsics.ll"];

enum Outcome {
    Refused,
    Passes,
    Fails(String),
}

fn outcomes_of(test: &str, seed: u64) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    if run(test).is_err() {
        return outcomes;
    }
    for (title, result) in refactorings(test, &mut fastrand::Rng::with_seed(seed)) {
        outcomes.push(match result {
            Ok(new) if new == test => continue,
            Ok(new) => run(&new).map_or_else(|it| Outcome::Fails(format!("{title}: {it:.400}")), |()| Outcome::Passes),
            Err(_) => Outcome::Refused,
        });
    }
    outcomes
}

#[test]
#[ignore = "needs the public inputs, llvm-22 and llvm-22-tools"]
fn llvms_tests_still_pass() {
    let valid = manifest().into_iter().filter(|it| is_accepted(&it.verdict) && !it.is_container);
    let mut tests: Vec<_> = valid.map(|it| (read(&it.path), it.path)).collect();
    tests.retain(|(test, _)| test.len() < 20_000 && commands(test).is_some_and(|it| it.len() <= 2));
    let sample = tests.par_iter().enumerate().step_by(7);
    let outcomes: Vec<_> = sample.map(|(seed, (test, path))| (path, outcomes_of(test, seed as u64))).collect();

    let (mut passed, mut refused, mut failures) = (0, 0, Vec::new());
    for (path, outcomes) in outcomes {
        for outcome in outcomes {
            match outcome {
                Outcome::Passes => passed += 1,
                Outcome::Refused => refused += 1,
                Outcome::Fails(message) => failures.push((path, message)),
            }
        }
    }
    assert_eq!((passed, failures.len(), refused), (530, 1, 9), "{failures:#?}");
    assert_exceptions(failures, EXCEPTIONS);
}
