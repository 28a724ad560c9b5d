//! `check --fix` changes no meaning, and loses no text.

mod broken_files;
mod old_expressions;

use super::case;
use crate::client::Client;
use crate::support::{Folder, check};

/// Leaves only our own checks.
const NO_LLVM: &[&str] = &["--llvm", "none"];

/// The text after `check --fix`, and the status.
#[track_caller]
fn fixed(text: &str, options: &[&str]) -> (String, i32) {
    let folder = Folder::with(&[("a.ll", text)]);
    let output = folder.run(&[&["check", "--fix", "--format", "short", "a.ll"], options].concat());
    assert!(matches!(output.status, 0 | 1), "{output:?}");
    (String::from_utf8(folder.read("a.ll")).unwrap(), output.status)
}

/// `«old→new»` marks what `--fix` changes. Returns the status.
#[track_caller]
fn assert_fixes(marked: &str, options: &[&str]) -> i32 {
    let [before, after] = crate::fixes::before_and_after(marked);
    let (text, status) = fixed(&before, options);
    assert_eq!(text, after);
    status
}

#[track_caller]
fn assert_no_safe_fix(text: &str, options: &[&str]) {
    assert_eq!(fixed(text, options), (text.to_owned(), 1));
}

fn in_function(body: &str) -> String {
    format!("@g = external global i8\ndefine void @f(ptr %p, i1 %c) {{\n{body}\n  ret void\n}}\n")
}

/// The titles of the quick fixes that an editor gets for the first occurrence of `needle`.
fn quick_fixes(text: &str, needle: &str, llvm: &str) -> Vec<String> {
    let mut client = Client::with(serde_json::json!({}), serde_json::json!({ "llvm": llvm }));
    client.open(text);
    let actions = client.actions(&client.range_of(needle), serde_json::json!(["quickfix"]));
    actions.iter().map(|action| action["title"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_mistyped_function_stays_when_the_declaration_before_it_goes() {
    let text = case("fix-deletes-a-function.ll");
    assert_eq!(fixed(&text, &[]), (text.replacen("declare i32 @puts(ptr)\n", "", 1), 1));
}

#[test]
fn comments_and_stray_text_outlive_what_they_stand_in() {
    assert_fixes("declare void @f()\n«declare void @f() →»; why\n", &[]);
    assert_fixes("declare void @f(i8)\n«declare void @f( →»; why\n«  i8)→»\n", &[]);
    assert_fixes("@g = global i8 «udiv (i8 6, →3 »; why\n«  i8 2)→»\n", &[]);
    assert_fixes("@g = external global i8\n«@g = external global i8\n→»\nstray words\n", &[]);
    assert_no_safe_fix("@g = global i8 udiv (i8 6, i8 2 oops)\n", &[]);
}

#[test]
fn a_float_that_would_become_zero_stays() {
    let text = case("fix-zeroes-floats.ll");
    assert_no_safe_fix(&text, NO_LLVM);
    assert_eq!(fixed(&text, &[]).0, text);
    assert_eq!(quick_fixes(&text, "0x3F800000", "none"), ["Take the digits for the bits of `float`: `1.0`"]);
    assert_eq!(quick_fixes(&text, "0x3C00", "none"), ["Take the digits for the bits of `half`: `0xH3C00`"]);
}

#[test]
fn a_number_is_respelt_only_if_it_has_one_reading() {
    for constant in [
        "float «0x3FB999999999999A→0x3FB99999A0000000»",
        "float «-3→-3.0»",
        "x86_fp80 «1→0xK3FFF8000000000000000»",
        "i8 «0xFF→255»",
        "[2 x i8] «0→zeroinitializer»",
    ] {
        assert_eq!(assert_fixes(&format!("@g = global {constant}\n"), NO_LLVM), 0, "{constant}");
    }
    for constant in [
        "float 0x0000000000000001",
        "float 1065353216",
        "half 15360",
        "double 9007199254740993",
        "double -0",
        "i8 0x100",
        "ptr getelementptr ({ i8, i8 }, ptr null, i32 0, i64 4294967297)",
    ] {
        assert_no_safe_fix(&format!("@g = global {constant}\n"), NO_LLVM);
    }
}

#[test]
fn a_decimal_that_is_out_of_range_stays() {
    for constant in ["float 1.0e50", "half 0.00000001"] {
        assert_no_safe_fix(&format!("@g = global {constant}\n"), &[]);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_decimal_is_respelt_for_an_llvm_that_does_not_round() {
    for constant in ["float «0.1→0x3FB99999A0000000»", "fp128 «0.5→0xL00000000000000003FFE000000000000»"] {
        assert_eq!(assert_fixes(&format!("@g = global {constant}\n"), &["--llvm", "22"]), 0, "{constant}");
    }
    for constant in ["float 1.0e50", "half 0.00000001", "fp128 0.1"] {
        assert_no_safe_fix(&format!("@g = global {constant}\n"), &["--llvm", "22"]);
    }
}

#[test]
fn only_declarations_that_say_the_same_are_merged() {
    assert_no_safe_fix(&case("fix-merges-unlike-declarations.ll"), &[]);
    for unlike in [
        "declare void @f(i8 signext)\ndeclare void @f(i8 zeroext)\n",
        "declare void @f()\ndeclare void @f() noreturn\n",
        "declare hidden void @f()\ndefine void @f() {\n  ret void\n}\n",
        "declare void @f()\ndefine internal void @f() {\n  ret void\n}\n",
        "@g = external global i8, align 8\n@g = global i8 0\n",
        "@g = external constant i8\n@g = global i8 0\n",
        "@g = external addrspace(1) global i8\n@g = external global i8\n",
        "@0 = external global i8\n@0 = external global i8\n",
    ] {
        assert_no_safe_fix(unlike, &[]);
    }
    for alike in [
        "«declare void @f(i8)\n→»define void @f(i8 %x) {\n  ret void\n}\n",
        "«@g = external global i8\n→»@g = global i8 1\n",
        "declare void @f()\n«declare  void @f()\ndeclare void @f()\n→»",
    ] {
        assert_eq!(assert_fixes(alike, &[]), 0);
    }
}

#[test]
fn what_may_trap_is_not_hoisted_unasked() {
    let text = case("fix-hoists-a-trap.ll");
    assert_no_safe_fix(&text, &[]);
    // Here it would also run on the way to the other block, so it is not even offered.
    assert!(!quick_fixes(&text, "udiv", "").iter().any(|title| title.starts_with("Hoist")));

    let storing = |value: &str| in_function(&format!("  store i64 {value}, ptr %p"));
    let by_address = storing("udiv (i64 1, i64 ptrtoint (ptr @g to i64))");
    assert_no_safe_fix(&by_address, &[]);
    assert_eq!(quick_fixes(&by_address, "udiv", ""), ["Hoist the expression into instructions"]);
    assert_no_safe_fix(&storing("sdiv (i64 ptrtoint (ptr @g to i64), i64 -1)"), &[]);
    assert_eq!(fixed(&storing("sdiv (i64 ptrtoint (ptr @g to i64), i64 8)"), &[]).1, 0);
}

#[test]
fn nothing_is_hoisted_to_where_it_may_not_stand() {
    let text = case("fix-hoists-before-catchswitch.ll");
    assert_no_safe_fix(&text, &[]);
    assert!(!quick_fixes(&text, "and (", "").iter().any(|title| title.starts_with("Hoist")));

    let masked = "and (i64 ptrtoint (ptr @g to i64), i64 7)";
    assert_no_safe_fix(&in_function(&format!("  call void asm \"\", \"i\"(i64 {masked})")), &[]);
    assert_no_safe_fix(&in_function(&format!("  switch i64 0, label %a [ i64 {masked}, label %a ]\na:")), &[]);
    let flag = "icmp eq (ptr @g, ptr null)";
    let immediate = in_function(&format!("  call i8 @llvm.abs.i8(i8 1, i1 {flag})"));
    assert_no_safe_fix(&format!("{immediate}declare i8 @llvm.abs.i8(i8, i1 immarg)\n"), &[]);
}

#[test]
fn two_edges_from_one_block_share_the_hoisted_value() {
    let entry = "[ icmp eq (ptr @g, ptr null), %a ]";
    let (text, status) =
        fixed(&in_function(&format!("a:\n  br i1 %c, label %b, label %b\nb:\n  phi i1 {entry}, {entry}")), &[]);
    assert_eq!((text.matches("icmp eq").count(), status), (1, 0), "{text}");
}

#[test]
fn a_hoisted_value_takes_no_name_that_is_in_use() {
    let body = "  «→%icmp.3.12.1 = icmp eq ptr @g, null\n  »store i1 «icmp eq (ptr @g, ptr null)→%icmp.3.12.1», ptr %p
  store i1 %icmp.3.12.0, ptr %p";
    assert_eq!(assert_fixes(&in_function(body), &[]), 1);
}

#[test]
fn an_element_is_extracted_from_what_was_inserted() {
    let (text, status) = fixed(&case("fix-folds-wrongly.ll"), &[]);
    assert_eq!((text.as_str(), status), ("define i32 @main() {\n  ret i32 2\n}\n", 0));
    assert_eq!(Folder::with(&[("a.ll", &text)]).run(&["run", "a.ll"]).status, 2);
}

#[test]
fn folding_hides_no_error() {
    for expression in ["udiv (i8 6, i16 2)", "zext (i16 6 to i8)", "select (i1 true, i8 1, i8 @missing)"] {
        assert_no_safe_fix(&format!("@g = global i8 {expression}\n"), &[]);
    }
}

#[test]
fn old_calls_are_upgraded_with_the_rest() {
    let (text, status) = fixed(&case("fix-leaves-old-call.ll"), &[]);
    assert!(status == 0 && text.contains("%n = call i32 (i8*, ...) @printf(i8* %s, i32 19)"), "{text}");
    assert_eq!(check(&text, &[]).findings(), []);

    // Read in today's way, the first call would have a result, and take the number 1.
    let numbered = "declare void @log(i8*, ...)
define i8 @f(i8* %s) {
  call void (i8*, ...)«*→» @log(i8* %s)
  %1 = load «i8*→i8, ptr» %s
  ret i8 %1
}
";
    assert_eq!(assert_fixes(numbered, &[]), 0);
}

#[test]
fn stars_go_only_where_the_address_space_is_plain() {
    assert_eq!(assert_fixes("declare void @f(ptr«**→», «ptr addrspace(1)**→ptr»)\n", &[]), 0);
    assert_no_safe_fix("declare void @f(ptr addrspace(1)* %p)\n", &[]);
}

#[test]
fn a_fix_that_would_bring_an_error_is_not_offered() {
    let using_result = |line: &str| in_function(&format!("  {line}\n  store i8 %x, ptr %p"));
    let text = using_result("%x = add i8 1, 2\n  store i32 %x, ptr %p");
    assert_eq!(quick_fixes(&text, "%x, ptr", ""), ["Change to `i8`", "Insert `sext`", "Insert `zext`"]);
    // The only similar name has another type.
    let text = using_result("%count = add i32 1, 2\n  %x = add i8 %cuont, 1");
    assert_eq!(quick_fixes(&text, "%cuont", ""), [""; 0]);
}

#[test]
fn no_declaration_is_offered_that_the_call_does_not_fit() {
    let offers = |call: &str| quick_fixes(&in_function(call), "@llvm", "");
    assert_eq!(offers("  call i8 @llvm.ctlz.i8(i8 1, i1 true)"), ["Add `declare i8 @llvm.ctlz.i8(i8, i1 immarg)`"]);
    assert_eq!(offers("  call i8 @llvm.ctlz.i8(i8 1)"), [""; 0]);
}

#[test]
#[ignore = "needs LLVM 14"]
fn an_intrinsic_is_declared_only_as_it_is_called() {
    let calling = |call: &str| format!("define void @f() {{\n  call i8 {call}\n  ret void\n}}\n");
    assert_eq!(fixed(&calling("@llvm.ctlz.i8(i8 1, i1 true)"), &["--llvm", "14"]).1, 0);
    assert_no_safe_fix(&calling("@llvm.ctlz.i8(i8 1)"), &["--llvm", "14"]);
}

#[test]
fn the_editor_fixes_what_the_command_line_does() {
    for name in
        ["deletes-a-function", "folds-wrongly", "hoists-a-trap", "leaves-old-call", "merges-unlike-declarations"]
    {
        let text = case(&format!("fix-{name}.ll"));
        let mut client = Client::start();
        client.open(&text);
        for action in client.actions(&client.range_of("@"), serde_json::json!(["source.fixAll"])) {
            client.apply(&action);
        }
        assert_eq!(client.text, fixed(&text, &[]).0, "{name}");
    }
}
