//! Situations that people have reported in public trackers, each as a small file in `reports/`.

use serde_json::Value;

use crate::client::Client;
use crate::support::{assert_findings, repository};

pub fn text(name: &str) -> String {
    std::fs::read_to_string(repository().join(format!("tests/reports/{name}.ll"))).unwrap()
}

/// The file has no diagnostics, and each use, found by its text, goes to a line and the text there.
#[track_caller]
fn check_valid(name: &str, jumps: &[(&str, u64, &str)]) -> Client {
    assert_eq!(assert_findings(&text(name), &[], &[]), [Value::Null; 0]);
    let mut client = Client::start();
    client.open(&text(name));
    for &(used, line, target) in jumps {
        let range = client.at("definition", used)[0]["range"].take();
        assert_eq!((range["start"]["line"].as_u64(), client.text_in(&range)), (Some(line - 1), target), "{used}");
    }
    client
}

/// The file has this one diagnostic, with these words, related lines and first fixes.
#[track_caller]
fn check_fault(name: &str, (line, code): (u64, &str), words: &str, related: &[u64], fixes: &[&str]) {
    let found = assert_findings(&text(name), &[], &[(line, code)]).remove(0);
    assert!(found["message"].as_str().unwrap().contains(words), "{found}");
    assert_eq!(
        found["related"].as_array().unwrap().iter().map(|it| it["line"].as_u64().unwrap()).collect::<Vec<_>>(),
        related
    );
    for (index, title) in fixes.iter().enumerate() {
        let (position, _) = crate::fixes::apply(&text(name), &[code], title, Value::Null);
        assert_eq!(position, index, "{title}");
    }
}

#[test]
fn indented_labels() {
    check_valid("indented-labels", &[("%Floor", 5, "Floor"), ("%Finish", 7, "Finish"), ("%Check", 2, "Check")]);
}

#[test]
fn implicit_slots() {
    let jumps = [
        ("%0, 0", 3, "%geo.Pair.v2"),
        ("%1,", 3, "i1"),
        ("%2 ]", 4, "extractvalue"),
        ("%3,", 4, "extractvalue"),
        ("%0\n}", 16, "%0"),
        ("#3", 20, "#3"),
        ("v2 %0", 1, "%geo.Pair.v2"),
    ];
    check_valid("implicit-slots", &jumps);
}

#[test]
fn quoted_digit_names() {
    let jumps = [
        ("%\"0\", %0", 2, "%\"0\""),
        ("%0, 10", 1, "%0"),
        ("%\"2\"", 5, "\"2\""),
        ("%2, ", 6, "%2"),
        ("%3", 9, "3"),
        ("%\"3\"\n", 10, "%\"3\""),
    ];
    check_valid("quoted-digit-names", &jumps);
}

#[test]
fn summary_entries() {
    check_valid("summary-entries", &[("^0,", 7, "^0")]);
}

#[test]
fn block_comments() {
    let mut client = check_valid("block-comments", &[("@scale(i32", 4, "@scale"), ("%k\n", 4, "%k")]);
    assert_eq!([client.at("definition", "%k, */"), client.at("definition", "@scale()")], [Value::Null, Value::Null]);
}

#[test]
fn catchswitch_label_list() {
    check_valid("catchswitch-label-list", &[("%on.other", 16, "on.other")]);
    // A phi shows what the predecessors are taken to be.
    let with_phi = |entries| text("catchswitch-label-list").replace("leave:", &format!("leave: phi i8 {entries}"));
    assert_findings(&with_phi("[0, %begin], [0, %on.first], [0, %on.other]"), &["--llvm", "none"], &[]);
    assert_findings(&with_phi("[0, %begin], [0, %on.first]"), &["--llvm", "none"], &[(20, "phi-entries")]);
}

#[test]
fn debug_records() {
    let mut client = check_valid("debug-records", &[("%m, !5", 2, "%m"), ("%n, i32 %m)", 1, "%n"), ("!5,", 15, "!5")]);
    assert_eq!(client.at("definition", "#dbg"), Value::Null);
    let hover = client.at("hover", "!6")["contents"]["value"].take();
    assert!(hover.as_str().unwrap().contains("negate.c:2:7"), "{hover}");
}

#[test]
fn memory_attribute() {
    let mut client = check_valid("memory-attribute", &[]);
    assert_eq!(client.at("definition", "inaccessiblemem"), Value::Null);
    let hover = client.at("hover", "inaccessiblemem")["contents"]["value"].take();
    assert!(hover.as_str().unwrap().contains("Reads and writes memory that the module cannot reach"), "{hover}");
}

#[test]
fn call_signature_mismatch() {
    check_fault(
        "call-signature-mismatch",
        (7, "signature-mismatch"),
        "`@area` takes 2 arguments, but gets 1",
        &[1],
        &[],
    );
}

#[test]
fn missing_terminator() {
    check_fault(
        "missing-terminator",
        (9, "missing-terminator"),
        "`%complain` has no terminator; blocks do not fall through",
        &[8],
        &["Add `br label %finish`"],
    );
}

#[test]
fn use_not_dominated() {
    check_fault(
        "use-not-dominated",
        (10, "not-dominated"),
        "begin -> pay skips the definition; a phi",
        &[6],
        &["Add a phi"],
    );
}

#[test]
fn inexact_float() {
    check_valid("inexact-float", &[]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn inexact_float_before_llvm_23() {
    let found = assert_findings(&text("inexact-float"), &["--llvm", "22"], &[(3, "inexact-float")]);
    assert!(found[0]["message"].as_str().unwrap().contains("`0.2` is not exact"), "{found:?}");
    let title = "Use the nearest value, `0x3FC99999A0000000`";
    assert_eq!(crate::fixes::apply(&text("inexact-float"), &["inexact-float"], title, "22".into()).0, 0);
}

#[test]
fn c_escape_in_string() {
    let words = "5 bytes, but its type has room for 4; `\\n` is two literal bytes";
    check_fault(
        "c-escape-in-string",
        (2, "string-length"),
        words,
        &[],
        &["Write `\\n` as `\\0A`", "Change to `[5 x i8]`"],
    );
}

#[test]
fn pointer_to_ptr() {
    check_fault("pointer-to-ptr", (2, "pointer-to-ptr"), "no pointee type", &[], &["Change to `ptr`"]);
}

#[test]
fn load_without_type() {
    check_fault(
        "load-without-type",
        (4, "obsolete-syntax"),
        "obsolete `load` syntax",
        &[],
        &["Write `load i64, ptr @hits`"],
    );
}

#[test]
fn removed_constexpr() {
    check_fault(
        "removed-constexpr",
        (5, "removed-constant-expression"),
        "`select` is no longer a constant expression",
        &[],
        &["Hoist"],
    );
}

#[test]
fn declare_then_define() {
    check_fault(
        "declare-then-define",
        (9, "declared-and-defined"),
        "needs no prototypes",
        &[1],
        &["Remove the declaration"],
    );
    let mut client = Client::start();
    client.open(&text("declare-then-define"));
    assert_eq!(client.at("definition", "@is_zero(i16 %d")[0]["range"]["start"]["line"], 8);
}

#[test]
fn call_without_dbg() {
    check_fault("call-without-dbg", (6, "broken-debug-info"), "must have a !dbg location; LLVM will drop", &[], &[]);
}
