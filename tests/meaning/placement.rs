//! No error stands on a valid line.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::case;
use crate::client::Client;
use crate::corpus::{manifest, read};
use crate::support::{Folder, check};

/// Modules in which just the lines that end in `; error` are at fault.
const MODULES: &[&str] = &[
    // What stands in for a line has the line's own bad type.
    "define void @f(i32* %n) {
start:
  %wide = load i0, i32* %n ; error
  %same = add i32 1, 2
  %none = load <0 x i32>, i32* %n ; error
  %more = add <0 x i32> %none, %none ; error
  ret void
}",
    // So does what stands in for a declaration.
    "define void @f() {
  ret void
}
declare void* @llvm.stacksave() ; error
@fine = global i8 0
declare <2 x {}> @vector() ; error
@last = global i8 0",
    // The uses of a value or a function's returns disagree with a type that cannot be.
    "define i8* @f(i8* %p) {
  %call = call [2 x void] @f(i8* %p) ; error
  ret i8* %call
}
define void* @g() { ; error
  ret i32 0
}",
    // The stand-in for a location is none.
    r#"define void @f() !dbg !2 {
  ret void, !dbg !3
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!4}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = distinct !DISubprogram(name: "f", unit: !0, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)
!3 = !DILocation(line: 1, scope: !2, colunm: 1) ; error
!4 = !{i32 2, !"Debug Info Version", i32 3}"#,
    // The verifier asks where an argument comes from.
    "declare void @llvm.localescape(...)
define void @f() {
  %slot = alloca i32, align 3 ; error
  call void (...) @llvm.localescape(i32* %slot)
  ret void
}",
    // An alias needs a definition, and a tail call needs its callee's attributes.
    "@data = global i32 0, align 3 ; error
@other = alias i32, i32* @data
define void @f(i32* inreg %p) align 3 { ; error
  musttail call void @f(i32* inreg %p)
  ret void
}",
];

fn error_lines(diagnostics: &[Value]) -> Vec<u64> {
    let errors = diagnostics.iter().filter(|it| it["severity"] == "error");
    errors.map(|it| it["line"].as_u64().unwrap()).collect()
}

fn assert_errors_are_on_their_lines(options: &[&str]) {
    let cases = [(case("error-on-a-valid-line.ll"), vec![3, 4, 5]), (case("crash-on-the-wrong-line.ll"), vec![3])];
    let modules = MODULES.iter().map(|text| {
        let marked = (1..).zip(text.lines()).filter(|(_, line)| line.ends_with("; error"));
        (text.to_string(), marked.map(|(number, _)| number).collect())
    });
    for (text, expected) in cases.into_iter().chain(modules) {
        let found = check(&text, options).json();
        assert_eq!(error_lines(&found), expected, "{options:?}\n{text}\n{found:#?}");
    }
}

#[test]
fn errors_are_on_the_lines_at_fault_and_no_others() {
    assert_errors_are_on_their_lines(&[]);
}

/// LLVM 22 crashes on the `callbr`, which the others reject.
#[test]
#[ignore = "needs LLVM 14, 19 and 22"]
fn each_version_has_its_errors_on_the_same_lines() {
    for version in ["14", "19", "22"] {
        assert_errors_are_on_their_lines(&["--llvm", version]);
    }
}

#[test]
fn the_server_shows_the_same_lines_after_opening_and_after_an_edit() {
    let lines = |diagnostics: Vec<Value>| -> Vec<u64> {
        diagnostics.iter().map(|it| it["range"]["start"]["line"].as_u64().unwrap() + 1).collect()
    };
    let mut client = Client::start();
    client.open(&case("error-on-a-valid-line.ll"));
    assert_eq!(lines(client.diagnostics(&["llvm-parse"; 3])), [3, 4, 5]);
    client.replace("  ret void", "  store i8 0, i8* undef, align 3\n  ret void");
    assert_eq!(lines(client.diagnostics(&["llvm-parse"; 4])), [3, 4, 5, 6]);
}

/// The text with a type replaced wherever it is a token, and the numbers of the lines that have changed.
fn with_type_replaced(text: &str, old: &str, new: &str) -> (String, BTreeSet<u64>) {
    let (mut replaced, mut lines, mut copied) = (String::new(), BTreeSet::new(), 0);
    for token in ll_syntax::tokens(text).filter(|token| token.text(text) == old) {
        let range = std::ops::Range::<usize>::from(token.range());
        replaced += &text[copied..range.start];
        replaced += new;
        copied = range.end;
        lines.insert(text[..range.start].matches('\n').count() as u64 + 1);
    }
    (replaced + &text[copied..], lines)
}

/// A frontend that prints one type wrongly breaks many lines, and each needs a stand-in.
#[test]
#[ignore = "needs the public inputs and LLVM 22"]
fn a_type_that_is_wrong_all_over_a_file_has_errors_only_where_it_is_written() {
    const FILES: usize = 300;
    const GOOD: [&str; 6] = ["i8", "i16", "i32", "i64", "float", "double"];
    const BAD: [&str; 7] = ["void*", "label*", "i0", "<0 x i32>", "[2 x void]", "{ void }", "<2 x {}>"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut entries = manifest();
    entries.retain(|it| it.verdict == "ok" && !it.is_container && it.path.metadata().unwrap().len() < 8000);
    random.shuffle(&mut entries);

    let (folder, mut broken) = (Folder::with(&[]), HashMap::new());
    for entry in entries {
        let (old, new) = (random.choice(GOOD).unwrap(), random.choice(BAD).unwrap());
        let (text, lines) = with_type_replaced(&read(&entry.path), old, new);
        if !lines.is_empty() {
            let name = format!("{}.ll", broken.len());
            folder.write(&name, text);
            broken.insert(name, (format!("{} with {new} for {old}", entry.path.display()), lines));
        }
        if broken.len() == FILES {
            break;
        }
    }
    assert_eq!(broken.len(), FILES);

    let found = folder.run(&["check", "--llvm", "22", "--format", "json", "."]).json();
    let mut wrong = Vec::new();
    for (name, (description, lines)) in broken {
        let is_in_file = |it: &&Value| it["file"].as_str().unwrap().trim_start_matches("./") == name;
        let errors = error_lines(&found.iter().filter(is_in_file).cloned().collect::<Vec<_>>());
        if errors.is_empty() || errors.iter().any(|line| !lines.contains(line)) {
            wrong.push(format!("{description}: {errors:?}, not among {lines:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
