//! Input beyond a limit is refused, and extreme input within them is taken, under a cap on memory and processor time.

use serde_json::json;

use super::READERS;
use crate::client::Client;
use crate::support::{BINARY, Folder, Output};

/// Processor time does not depend on how busy the machine is. The cap on data counts what is only reserved, too.
/// The time that was taken is left in the file `times`.
pub fn capped(folder: &Folder, arguments: &[&str]) -> Output {
    let caps = ["-c", "ulimit -t 90; ulimit -d 1500000; \"$0\" \"$@\"; status=$?; times >times; exit $status", BINARY];
    folder.run_program("sh", &[&caps, arguments].concat())
}

#[test]
fn a_file_that_is_too_large_is_not_read() {
    let folder = Folder::with(&[]);
    std::fs::File::create(folder.path("a.ll")).unwrap().set_len((2 << 30) + 1).unwrap();
    for command in READERS {
        capped(&folder, &[command, &["a.ll"][..]].concat()).fails(2, "larger than the limit of 2 GiB");
    }
}

#[test]
fn deep_nesting_is_one_error_from_every_command() {
    let depth = 100_000;
    let text =
        format!("%t = type {}i8{}\ndefine void @main() {{\n  ret void\n}}\n", "[1 x ".repeat(depth), "]".repeat(depth));
    let folder = Folder::with(&[("a.ll", &text)]);
    for command in [&["check", "--llvm", "none"][..], &["fmt"], &["inspect"]] {
        let output = capped(&folder, &[command, &["a.ll"]].concat());
        output.fails(1, "nested more than 256 levels deep");
        assert_eq!(output.stderr.matches("error[").count(), 1);
    }
}

#[test]
fn no_more_than_a_thousand_diagnostics_are_shown() {
    let text: String = (0..5000).map(|n| format!("@g{n} = global ptr @gone{n}\n")).collect();
    let folder = Folder::with(&[("a.ll", &text)]);
    let output = capped(&folder, &["check", "--format", "short", "a.ll"]);
    output.fails(1, "has 4000 more than the 1000 shown");
    assert_eq!(output.stderr.matches("error[").count(), 1000);
    assert_eq!(capped(&folder, &["check", "--format", "json", "a.ll"]).json().len(), 5000);

    let mut client = Client::start();
    client.open(&text);
    assert_eq!(client.diagnostics(&["undefined-global"; 1000])[999]["range"]["start"]["line"], json!(999));
}

#[test]
fn the_first_thousand_of_many_verifier_messages_are_each_in_their_place() {
    let function = |n| {
        format!(
            "define void @f{n}() {{\n{}  ret void\n}}\n",
            "  store atomic i7 0, ptr poison seq_cst, align 1\n".repeat(10)
        )
    };
    let clean: String = (0..500).map(|n| format!("define void @g{n}() {{ ret void }} ")).collect();
    let folder = Folder::with(&[("a.ll", &format!("{clean}\n{}", (0..1000).map(function).collect::<String>()))]);
    let expected = (0..1000).map(|n| (3 + n / 10 * 13 + n % 10, "llvm-verify".to_owned()));
    assert_eq!(capped(&folder, &["check", "--format", "json", "a.ll"]).findings(), expected.collect::<Vec<_>>());
}

/// Each type and node holds the one before it twice, so a walk that did not remember them would never end.
#[test]
fn doubling_is_not_followed() {
    let doubling = |n: u32| format!("%t{} = type {{ %t{n}, %t{n} }}\n!{} = !{{!{n}, !{n}}}\n", n + 1, n + 1);
    let chain: String = (0..200).map(doubling).collect();
    let folder =
        Folder::with(&[("a.ll", &format!("%t0 = type {{ i8 }}\n!0 = !{{}}\n{chain}@g = external global %t200"))]);
    for command in [&["inspect"][..], &["check", "--fix"]] {
        capped(&folder, &[command, &["--llvm", "none", "a.ll"]].concat()).succeeds();
    }
}
