//! Holds the manual to the code.

use ll_analysis::Code;

use crate::support::{Folder, check, repository};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join(name)).unwrap()
}

/// Each code's heading, and its example if it has one.
fn sections() -> Vec<(String, Option<String>)> {
    let section = |text: &str| {
        let example = text.split_once("```llvm\n").map(|(_, rest)| rest.split("```").next().unwrap().to_owned());
        (text.lines().next().unwrap().trim_matches('`').to_owned(), example)
    };
    page("docs/diagnostics.md").split("\n### ").skip(1).map(section).collect()
}

#[test]
fn every_code_is_explained() {
    let headings: Vec<_> = sections().into_iter().map(|(code, _)| code).collect();
    assert_eq!(headings, Code::ALL.iter().map(|code| code.name()).collect::<Vec<_>>());
}

#[test]
fn every_example_gives_its_code_and_no_other() {
    for (code, example) in sections() {
        let example = match code.as_str() {
            "nesting-limit" => format!("%T = type i8{}", "*".repeat(257)),
            _ => example.unwrap_or_else(|| panic!("`{code}` has no example")),
        };
        if code == "llvm-codegen" {
            Folder::with(&[("a.ll", &example)]).run(&["compile", "a.ll"]).fails(1, "error[llvm-codegen]");
            continue;
        }
        if code == "declaration-mismatch" {
            let files = Folder::with(&[("a.ll", &example), ("b.ll", "define i64 @area(i64 %side) {\n  ret i64 0\n}")]);
            files.run(&["check", "--deny-warnings", "."]).fails(1, "warning[declaration-mismatch]");
            continue;
        }
        let found = check(
            &example,
            if matches!(&*code, "suspect-keyword" | "nesting-limit") { &["--llvm", "none"] } else { &[] },
        )
        .json();
        assert_eq!(found.iter().map(|it| it["code"].as_str().unwrap()).collect::<Vec<_>>(), [code]);
    }
}

#[test]
fn every_option_is_in_the_manual() {
    let (manual, folder) = (page("docs/command-line.md"), Folder::with(&[]));
    for command in ["check", "compile", "run", "fmt", "inspect", "cfg", "extract", "explain", "llvm"] {
        let help = folder.run(&[command, "--help"]).succeeds().stdout;
        for option in help.split([' ', '`', '\n']).filter(|word| word.starts_with("--") && *word != "--help") {
            assert!(manual.contains(option), "{command} {option}");
        }
    }
}
