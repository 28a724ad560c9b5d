//! LLVM's verdict: where its messages land, and how they follow edits.

use serde_json::{Value, json};

use crate::client::{Client, codes};
use crate::support::{assert_findings, check};

/// The text that a diagnostic of `check` marks, if it is on one line.
fn marked<'a>(text: &'a str, diagnostic: &Value) -> &'a str {
    let number = |key: &str| diagnostic[key].as_u64().unwrap() as usize - 1;
    &text.lines().nth(number("line")).unwrap()[number("column")..number("end_column")]
}

#[track_caller]
fn assert_marks(text: &str, expected: &[&str]) -> Vec<Value> {
    let mut found = check(text, &[]).json();
    found.retain(|it| it["severity"] != "hint");
    assert_eq!(found.iter().map(|it| marked(text, it)).collect::<Vec<_>>(), expected, "{found:#?}");
    found
}

#[test]
fn verifier_messages_land_on_what_they_are_about() {
    let found = assert_marks(
        "@9 = common global i8 1
@12 = alias i8, ptr @elsewhere @elsewhere = external global i8
declare void @attribute(i32 nonnull)
define void @group() #7 { ret void }
define void @twins(ptr %p) {
  %10 = load i32, ptr %p, !range !40
  %20 = load i32, ptr %p, !range !{i32 1}
  store atomic i7 0, ptr %p seq_cst, align 1
  ret void
}
define void @loop() {
start:
  br label %start
}
attributes #7 = { noinline alwaysinline }
!llvm.ident = !{!50, !30}
!50 = !{!\"fine\"}
!40 = !{i32 0, i32 1}
!30 = !{!\"one\", !\"two\"}",
        &[
            "common",
            "@12",
            "nonnull",
            "#7",
            "!range !{i32 1}",
            "store atomic i7 0, ptr %p seq_cst, align 1",
            "br label %start",
            "!30",
        ],
    );
    assert!(found.iter().all(|it| it["source"] == "llvm" && it["code"] == "llvm-verify"));
    assert_eq!(found[3]["related"][0]["line"], 15);
}

#[test]
fn the_other_values_of_a_message_are_related() {
    let text =
        "define void @f(ptr %p) {\n  %a = alloca swifterror ptr\n  %b = getelementptr i8, ptr %a, i8 1\n  ret void\n}";
    let found = assert_findings(text, &[], &[(3, "llvm-verify")]);
    assert_eq!(marked(text, &found[0]["related"][0]), "%a = alloca swifterror ptr");
}

#[test]
fn a_message_that_names_nothing_is_traced() {
    assert_marks(
        "declare void @llvm.va_start(ptr)
define void @fine(ptr %p, ...) {
  call void @llvm.va_start(ptr %p)
  ret void
}
define void @wrong(ptr %p) {
  %a = alloca i8
  call void @llvm.va_start(ptr %a)
  store i8 0, ptr %a
  ret void
}",
        &["call void @llvm.va_start(ptr %a)"],
    );
}

#[test]
fn faults_of_all_kinds_show_at_once_and_each_once() {
    assert_findings(
        "@g = internal hidden global i8 0
define void @parse(ptr %p) {
  %a = load i8, ptr %p, align 3
  %b = add i8 %a, %gone
  store atomic i7 0, ptr %p seq_cst, align 1
  ret void
}
define void @parse_again(ptr %p) {
  fence monotonic
  ret void
}
define i8 @dominance() {
  %a = add i8 %b, 1
  %b = add i8 1, 1
  ret i8 %a
}
!0 = !DILocation(line: 1)",
        &[],
        &[
            (1, "llvm-parse"),
            (3, "llvm-parse"),
            (4, "undefined-value"),
            (5, "llvm-verify"),
            (9, "llvm-parse"),
            (13, "not-dominated"),
            (17, "llvm-parse"),
        ],
    );
}

#[test]
fn a_crash_is_a_diagnostic_on_its_cause() {
    let text = "define void @f(ptr %p, i32 %n) {
  %a = alloca i8
  call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, i32 %n, <2 x i1> undef, <2 x i8> undef)
  ret void
}
declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, i32, <2 x i1>, <2 x i8>)";
    let found = assert_findings(text, &[], &[(3, "llvm-crash")]);
    assert_eq!(found[0]["message"], "LLVM stopped: Invalid alignment argument");
}

#[test]
fn a_global_with_an_empty_name_takes_the_next_number() {
    let text = "@0 = global i8 0\n@\"\" = global i8 1\ndeclare void @\"\"()\n@p = global [2 x ptr] [ptr @1, ptr @2]\n";
    assert_findings(text, &["--llvm", "none"], &[]);
    assert_findings(text, &[], &[]);

    let mut client = Client::with(json!({}), json!({ "llvm": "none" }));
    client.open(text);
    client.diagnostics(&[]);
    client.replace("@0 = global i8 0", "");
    client.diagnostics(&["undefined-global"]);
    assert_eq!(client.at("definition", "@1")[0]["range"]["start"]["line"], 2);
}

/// No such text is known, so an `llvm-as` that accepts everything stands in for a newer one.
#[cfg(unix)]
#[test]
fn an_own_error_on_text_that_llvm_accepts_is_withdrawn() {
    let script = "#!/bin/sh\n[ $1 = --version ] && echo LLVM version 22.0.0 || cat >/dev/null\n";
    let llvm = crate::support::Folder::with(&[("llvm-as", script)]);
    llvm.run_program("chmod", &["+x", "llvm-as"]).succeeds();
    let (text, folder) = ("@g = global i8 0\n@p = global ptr @gone\n", llvm.path(""));
    assert_findings(text, &["--llvm", "none"], &[(2, "undefined-global")]);
    assert_findings(text, &["--llvm", folder.to_str().unwrap()], &[]);

    let mut client = Client::with(json!({}), json!({ "llvm": folder }));
    client.open(text);
    client.diagnostics(&[]);
    client.replace("i8 0", "i8 1\n");
    assert_eq!(codes(&client.first_diagnostics()), [""; 0]);
}

const FAULT: &str = "  store atomic i7 0, ptr poison seq_cst, align 1\n";

/// Large enough for slices to be used.
fn many_functions() -> String {
    let body = "  store i8 0, ptr poison\n".repeat(40);
    (0..200).map(|n| format!("define void @f{n}() {{\n  ; in {n}\n{body}  ret void\n}}\n")).collect()
}

#[test]
fn an_edited_function_is_judged_before_the_module() {
    let mut client = Client::with(json!({ "experimental": { "statusNotification": true } }), Value::Null);
    client.open(&many_functions());
    client.wait_for(|it| it["params"]["busy"] == true);
    client.wait_for(|it| it["params"]["busy"] == false);

    let before = client.received.len();
    client.replace("  ; in 150\n", FAULT);
    let found = client.diagnostics(&["llvm-verify"]);
    assert_eq!(found[0]["range"], client.range_of(FAULT.trim()));
    assert!(
        client.received[before..].iter().all(|it| it["params"]["busy"] != true),
        "only the whole module's check is busy"
    );
}

#[test]
fn llvm_diagnostics_keep_their_place_and_do_not_flicker() {
    for text in [many_functions(), many_functions()[..9000].rsplit_once("define").unwrap().0.to_owned()] {
        let mut client = Client::start();
        client.open(&text.replace("  ; in 5\n", &format!("  ; in 5\n{FAULT}")));
        client.diagnostics(&["llvm-verify"]);
        // In another function, in its own, and at the top level.
        for anchor in ["  ; in 1\n", "  ; in 5\n", "define void @f2("] {
            client.replace(anchor, &format!("\n\n{anchor}"));
            let first = client.first_diagnostics();
            assert_eq!((codes(&first), &first[0]["range"]), (vec!["llvm-verify"], &client.range_of(FAULT.trim())));
        }
        client.replace("i7 0", "i8 0");
        assert_eq!(codes(&client.first_diagnostics()), [""; 0]);
    }
}
