//! Text that is mistyped, pasted or old, and the fixes that make it a valid module.

mod fragments;
mod old;
mod pasted;
mod slips;

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::{self, Folder, repository};

fn case(name: &str) -> String {
    std::fs::read_to_string(repository().join(format!("tests/repairs/cases/{name}.ll"))).unwrap()
}

/// The codes and messages of the errors and warnings.
fn findings(text: &str, options: &[&str]) -> Vec<(String, String)> {
    let shown = support::check(text, options).json().into_iter().filter(|it| it["severity"] != "hint");
    shown.map(|it| ["code", "message"].map(|key| it[key].as_str().unwrap().to_owned()).into()).collect()
}

#[track_caller]
fn assert_one_finding(text: &str, options: &[&str], code: &str, words: &str) {
    let found = findings(text, options);
    assert!(matches!(&found[..], [only] if only.0 == code && only.1.contains(words)), "{found:?}");
}

/// The text after `check --fix`, which must leave nothing to report.
#[track_caller]
fn fixed(text: &str) -> String {
    let folder = Folder::with(&[("a.ll", text)]);
    folder.run(&["check", "--fix", "a.ll"]).succeeds();
    let after = String::from_utf8(folder.read("a.ll")).unwrap();
    assert_eq!(findings(&after, &[]), []);
    after
}

/// The titles of the quick fixes of the first error, and the text after the one at `index`.
#[track_caller]
fn quick_fix(text: &str, index: usize) -> (Vec<String>, String) {
    let codes: Vec<_> =
        support::check(text, &[]).json().iter().map(|it| it["code"].as_str().unwrap().to_owned()).collect();
    let mut client = Client::with(json!({}), Value::Null);
    client.open(text);
    let shown = client.diagnostics(&codes.iter().map(String::as_str).collect::<Vec<_>>());
    let first = shown.iter().find(|it| it["severity"] == 1).unwrap();
    let actions = client.actions(&first["range"], json!(["quickfix"]));
    client.apply(actions.get(index).unwrap_or_else(|| panic!("no fix for {first}")));
    (actions.iter().map(|it| it["title"].as_str().unwrap().to_owned()).collect(), client.text.clone())
}

/// Takes the first fix of the first error, until there is none.
#[track_caller]
fn first_fixes(mut text: String) -> (Vec<String>, String) {
    let mut taken = Vec::new();
    while support::check(&text, &[]).status != 0 {
        let titles;
        (titles, text) = quick_fix(&text, 0);
        taken.push(titles[0].clone());
        assert!(taken.len() < 20, "the fixes go round in circles: {taken:?}");
    }
    (taken, text)
}
