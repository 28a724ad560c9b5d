//! Tests on public files and real compiler output, with LLVM's own tools as the oracle.

mod completion;
mod format;
mod model;
mod newest;
mod planted;
mod refactor;
mod verdicts;

use std::path::{Path, PathBuf};

use ll_analysis::{Document, Options};

use crate::support::Folder;

/// Only `llvm-as` can read the `^` summaries of these. LLVM's other parsers skip summaries, and trip over them.
pub const SUMMARIES_FOR_LLVM_AS: &[&str] = &[
    "llvm15/llvm/test/Assembler/thinlto-summary.ll",
    "llvm21/llvm/test/Assembler/thinlto-summary.ll",
    "llvm21/llvm/test/Assembler/index-value-order.ll",
    "llvm21/llvm/test/Assembler/thinlto-vtable-summary.ll",
];
/// `opt` refuses the made-up architecture of these.
pub const UNKNOWN_ARCHITECTURES: &[&str] =
    &["llvm21/llvm/test/Feature/properties.ll", "llvm21/llvm/test/Integer/properties_bt.ll"];
/// LLVM crashes when it strips the debug info of this.
pub const CRASHES_WHEN_STRIPPED: &[&str] = &["llvm21/llvm/test/Verifier/verify-dwarf-no-operands.ll"];

pub fn inputs() -> PathBuf {
    std::env::var_os("LL_ANALYZER_INPUTS").expect("LL_ANALYZER_INPUTS names the unpacked inputs").into()
}

pub fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// A row of the corpus's manifest.
pub struct Entry {
    pub path: PathBuf,
    pub verdict: String,
    pub line: Option<u64>,
    pub verdict_of_14: String,
    pub is_container: bool,
}

pub fn is_accepted(verdict: &str) -> bool {
    matches!(verdict, "ok" | "warn")
}

pub fn manifest() -> Vec<Entry> {
    let entry = |row: &str| {
        let cells: Vec<_> = row.split('\t').collect();
        let path = inputs().join("corpus").join(cells[0]);
        Entry {
            path,
            verdict: cells[1].into(),
            line: cells[2].parse().ok(),
            verdict_of_14: cells[3].into(),
            is_container: cells[4] == "yes",
        }
    };
    let entries: Vec<_> = read(&inputs().join("corpus/manifest.tsv")).lines().skip(1).map(entry).collect();
    assert_eq!(entries.len(), 3978);
    entries
}

pub fn is_among(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.ends_with(name))
}

pub fn first_difference(ours: &str, llvms: &str) -> Option<String> {
    let mut pairs = ours.lines().chain(["the end"]).zip(llvms.lines().chain(["the end"]));
    pairs.find(|(ours, llvms)| ours != llvms).map(|(ours, llvms)| format!("\n ours: {ours}\n LLVM: {llvms}"))
}

/// Asserts that just these files have a fault. Each is named by the end of its path.
#[track_caller]
pub fn assert_exceptions<P: AsRef<Path>>(faults: impl IntoIterator<Item = (P, String)>, exceptions: &[&str]) {
    let faults: Vec<_> = faults.into_iter().collect();
    let mut report = String::new();
    for (path, fault) in &faults {
        if !is_among(path.as_ref(), exceptions) {
            report += &format!("\n{}: {fault:.400}", path.as_ref().display());
        }
    }
    for name in exceptions {
        if !faults.iter().any(|(path, _)| path.as_ref().ends_with(name)) {
            report += &format!("\n{name} is no longer an exception");
        }
    }
    assert!(report.is_empty(), "{report}");
}

pub fn files_in(folder: &str) -> Vec<PathBuf> {
    let mut files: Vec<_> = inputs().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension != "tsv"));
    files.sort();
    assert!(!files.is_empty());
    files
}

/// The modules of other compilers that LLVM 22 reads.
pub fn current_producers() -> Vec<PathBuf> {
    let mut files = files_in("producers");
    files.retain(|path| !is_among(path, &["llvmlite-constant-expressions.ll", "print-after-all.dump"]));
    files
}

#[test]
#[ignore = "needs the public inputs"]
fn every_file_round_trips() {
    let others = ["producers", "reports", "large"].into_iter().flat_map(files_in);
    for path in manifest().into_iter().map(|entry| entry.path).chain(others) {
        let text = read(&path);
        let document = Document::new(&text, Options::default());
        let trees: String = document.chunks().iter().map(|&chunk| document.tree(chunk).root().to_string()).collect();
        assert!(trees == text, "{}", path.display());
    }
}

#[test]
#[ignore = "needs the public inputs"]
fn compiler_output_is_quiet() {
    let folder = Folder::with(&[]);
    for path in ["producers", "large"].into_iter().flat_map(files_in).filter(|path| path.extension().unwrap() == "ll") {
        let version = if path.ends_with("llvmlite-constant-expressions.ll") { "14" } else { "22" };
        for llvm in ["none", version] {
            let output = folder.run(&["check", "--format", "json", "--llvm", llvm, path.to_str().unwrap()]);
            assert_eq!((output.findings(), output.status), (Vec::new(), 0), "{}", path.display());
        }
    }
}

#[test]
#[ignore = "needs the public inputs"]
fn sqlite_compiles_links_and_runs() {
    let driver = r#"#include <stdio.h>
        int sqlite3_open(const char *, void **);
        int sqlite3_exec(void *, const char *, int (*)(void *, int, char **, char **), void *, char **);
        static int row(void *unused, int count, char **values, char **names) { printf("%s %s\n", values[0], values[1]); return 0; }
        int main(void) {
            void *db;
            return sqlite3_open(":memory:", &db) || sqlite3_exec(db, "create table t(n); insert into t "
                "with recursive c(n) as (select 1 union all select n + 1 from c where n < 100) select n from c;"
                "select sum(n), upper('done') from t", row, 0, 0);
        }"#;
    let folder = Folder::with(&[("driver.c", driver)]);
    folder.run(&["compile", inputs().join("large/sqlite-O2-g.ll").to_str().unwrap(), "-o", "sqlite.o"]).succeeds();
    assert_eq!(folder.link_and_run(&["driver.c", "sqlite.o", "-lm", "-lpthread", "-ldl"]), "5050 DONE\n");
}

#[test]
#[ignore = "needs the public inputs, and LLVM 14 and 22"]
fn fix_folds_llvmlites_constant_expressions_as_llvm_14_does() {
    let text = read(&inputs().join("producers/llvmlite-constant-expressions.ll"));
    let folder = Folder::with(&[("old.ll", &text), ("new.ll", &text)]);
    folder.run(&["check", "--fix", "--llvm", "22", "new.ll"]).succeeds();
    folder.run_program("llvm-as-22", &["--disable-output", "new.ll"]).succeeds();
    // The last is left as it is, and only a data layout lets LLVM fold it.
    let values = |tool, file| {
        let printed = folder.run_program(tool, &["-S", "-passes=globalopt", file]).succeeds().stdout;
        printed.lines().filter(|line| line.starts_with('@')).map(str::to_owned).collect::<Vec<_>>()
    };
    let new = values("opt-22", "new.ll");
    assert!(new.len() == 34 && new[33].ends_with("i32 16"), "{new:?}");
    assert_eq!(new, values("opt-14", "old.ll"));
}
