//! Valid IR that is wrong, each time beside a twin that is right.

mod faults;
mod gating;
mod real_output;

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::{Folder, check, repository};

/// A case, its code, and the change that makes it right.
const CASES: &[(&str, &str, &str, &str)] = &[
    ("alloca-in-loop", "alloca-in-loop", "label %again, label %stop", "label %stop, label %stop"),
    ("byval-missing-at-call", "passing-mismatch", "@third(ptr %b)", "@third(ptr byval(%Big) %b)"),
    ("first-index-steps-over", "out-of-bounds", "%array, i32 3", "%array, i32 0, i32 3"),
    ("float-to-printf", "unpromoted-argument", "float", "double"),
    ("format-wants-a-string", "format-mismatch", "%s", "%d"),
    ("return-alloca", "returned-local", "alloca i32", "call ptr @boxed(i32 0)"),
    ("store-to-constant", "store-to-constant", "constant", "global"),
    ("tail-call-with-alloca", "tail-call-local", "tail ", ""),
    ("uninitialised-branch", "uninitialised-read", "alloca i1", "alloca i1\n  store i1 true, ptr %flag"),
    ("unterminated-c-string", "unterminated-string", "[3 x i8] c\"red\"", "[4 x i8] c\"red\\00\""),
];

fn case(name: &str) -> String {
    std::fs::read_to_string(repository().join(format!("tests/warnings/cases/{name}.ll"))).unwrap()
}

/// The lines and codes of the errors and warnings.
fn findings(text: &str) -> Vec<(u64, String)> {
    let shown = check(text, &[]).json().into_iter().filter(|it| it["severity"] != "hint");
    shown.map(|it| (it["line"].as_u64().unwrap(), it["code"].as_str().unwrap().to_owned())).collect()
}

#[test]
fn each_case_is_flagged_on_its_line_and_its_twin_is_not() {
    for &(name, code, wrong, right) in CASES {
        let text = case(name);
        let line = text.lines().position(|line| line.contains("<- fault")).unwrap() as u64 + 1;
        assert_eq!(findings(&text), [(line, code.to_owned())], "{name}");
        let twin = text.replace(wrong, right);
        // A loop that is gone leaves its phi with one entry too many.
        let twin = if code == "alloca-in-loop" { twin.replace(", [ %next, %again ]", "") } else { twin };
        assert_eq!(findings(&twin), [], "{twin}");
    }
}

/// The titles of the quick fixes of the only warning, and the text after the one at `index`.
fn quick_fix(text: &str, code: &str, index: usize) -> (Vec<String>, String) {
    let mut client = Client::with(json!({}), Value::Null);
    client.open(text);
    let shown = client.diagnostics(&[code]);
    let actions = client.actions(&shown[0]["range"], json!(["quickfix"]));
    client.apply(&actions[index]);
    client.diagnostics(&[]);
    (actions.iter().map(|it| it["title"].as_str().unwrap().to_owned()).collect(), client.text.clone())
}

#[test]
fn after_the_fix_the_program_does_what_was_meant() {
    for (name, code, status, output) in [
        ("alloca-in-loop", "alloca-in-loop", 0, ""),
        ("byval-missing-at-call", "passing-mismatch", 3, ""),
        ("float-to-printf", "unpromoted-argument", 0, "3.50\n"),
        ("store-to-constant", "store-to-constant", 9, ""),
        ("tail-call-with-alloca", "tail-call-local", 21, ""),
        ("unterminated-c-string", "unterminated-string", 0, "red\nblue\n"),
    ] {
        let (titles, fixed) = quick_fix(&case(name), code, 0);
        assert_eq!(titles.last().unwrap(), &format!("Allow `{code}` on this line"));
        let folder = Folder::with(&[("a.ll", &fixed)]);
        for level in ["-O0", "-O2"] {
            let run = folder.run(&["run", level, "a.ll"]);
            assert_eq!((run.status, &*run.stdout, &*run.stderr), (status, output, ""), "{fixed}");
        }
    }
}

#[test]
fn no_warning_is_fixed_unasked() {
    for (name, ..) in CASES {
        let folder = Folder::with(&[("a.ll", &case(name))]);
        folder.run(&["check", "--fix", "a.ll"]).succeeds();
        assert_eq!(folder.read("a.ll"), case(name).as_bytes());
    }
}
