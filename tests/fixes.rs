//! Quick fixes, applied through the server. LLVM must accept each result.

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::{self, assert_findings};

/// Applies the fix of the first diagnostic whose title starts so. Returns its place among the fixes, and the text.
#[track_caller]
pub fn apply(text: &str, codes: &[&str], title: &str, llvm: Value) -> (usize, String) {
    let mut client = Client::with(json!({}), json!({ "llvm": llvm }));
    client.open(text);
    let first = client.diagnostics(codes).into_iter().find(|it| it["severity"] != 4).unwrap();
    let actions = client.actions(&first["range"], Value::Null);
    let Some(position) = actions.iter().position(|it| it["title"].as_str().unwrap().starts_with(title)) else {
        panic!("no `{title}` among {:?}", actions.iter().map(|it| &it["title"]).collect::<Vec<_>>())
    };
    client.apply(&actions[position]);
    let after = support::check(&client.text, &["--llvm", llvm.as_str().unwrap_or_default()]).succeeds();
    assert!(after.findings().iter().all(|(_, code)| code != codes[0]), "{after:?}");
    (position, client.text.clone())
}

/// `«old→new»` marks what a fix changes.
pub fn before_and_after(marked: &str) -> [String; 2] {
    [false, true].map(|is_new| {
        let pick =
            |part: &str| part.split_once('→').map_or(part, |(old, new)| if is_new { new } else { old }).to_owned();
        marked.split(['«', '»']).map(pick).collect()
    })
}

#[track_caller]
pub fn check_with(llvm: Value, code: &str, title: &str, marked: &str) {
    let [before, after] = before_and_after(marked);
    assert_eq!(apply(&before, &[code], title, llvm).1, after);
}

#[track_caller]
fn check(code: &str, title: &str, marked: &str) {
    check_with(Value::Null, code, title, marked);
}

#[track_caller]
fn check_body(code: &str, title: &str, body: &str) {
    check(code, title, &format!("define void @f(i32 %count, ptr %p, i1 %c) {{\n{body}\n  ret void\n}}\n"));
}

#[test]
fn did_you_mean() {
    check_body("undefined-value", "Change", "  store i32 «%cuont→%count», ptr %p");
    check_body("undefined-value", "Change", "  store ptr «%f→@f», ptr %p");
    check_body("undefined-label", "Change", "  br label «%dnoe→%done»\ndone:");
    check_body("syntax", "Change", "  «stroe→store» i32 0, ptr %p");
    check_body("syntax", "Change", "  store «f64→double» 0.0, ptr %p");
    check_body("pasted-text", "Use", "  store i32 0,«\u{A0}→ »ptr %p");
    check_body("llvm-parse", "Rename", "  call i32 «@llvm.ctpopp.i32→@llvm.ctpop.i32»(i32 0)");
    check_body("syntax", "Add", "  call void @f(i32 0, ptr %p, i1 %c«→)»");
    check_body("invalid-flag", "Remove", "  %a = and «nsw →»i32 %count, 1");
    check("unknown-keyword", "Change", "declare void @f() «nounwnid→nounwind»");
    check("undefined-global", "Change", "@table = global ptr «@tabel→@table»");
    check("undefined-type", "Change", "%Point = type {}\n@g = external global «%point→%Point»");
    check(
        "unknown-intrinsic",
        "Rename",
        "declare i8 «@llvm.ctpopp.i8→@llvm.ctpop.i8»(i8)\ndefine void @f() {\n  call i8 «@llvm.ctpopp.i8→@llvm.ctpop.i8»(i8 0)\n  ret void\n}",
    );
}

#[test]
fn declare_a_function() {
    let caller = "define void @f() {\n  call swiftcc i32 (ptr, ...) @log(ptr null, i8 1)\n  ret void\n}";
    check("undefined-global", "Add", &format!("{caller}«→\n\ndeclare swiftcc i32 @log(ptr, ...)»\n"));
}

#[test]
fn declare_an_intrinsic_with_its_suffixes() {
    let mut client = Client::start();
    client.open("define void @f(<4 x i16> %v) {\n  call <4 x i16> @llvm.abs(<4 x i16> %v, i1 true)\n  ret void\n}\n");
    let action = client.actions(&client.range_of("@llvm.abs"), Value::Null).remove(0);
    client.apply(&action);
    assert!(client.text.ends_with("@llvm.abs.v4i16(<4 x i16> %v, i1 true)\n  ret void\n}\n\ndeclare <4 x i16> @llvm.abs.v4i16(<4 x i16>, i1 immarg)\n"), "{}", client.text);
    assert_findings(&client.text, &[], &[]);
}

#[test]
fn add_a_terminator() {
    check(
        "missing-terminator",
        "Add `ret",
        "define ptr @f() {\r\n\talloca i8 ; here«→\r\n\tret ptr zeroinitializer»\r\n}",
    );
    check("missing-terminator", "Add `ret", "define i8 @f() {\n«→  ret i8 0\n»}");
    check_body("missing-terminator", "Add `br", "empty:«→\n  br label %next»\nnext:");
}

#[test]
fn mend_phis() {
    let join = |entries| {
        format!(
            "a:\n  switch i32 %count, label %b [ i32 1, label %join i32 2, label %join ]\nb:\n  br label %join\njoin:\n  phi i8 {entries}"
        )
    };
    check_body("phi-entries", "Add", &join("[ 1, %a ]«→, [ 1, %a ], [ poison, %b ]»"));
    check_body("phi-entries", "Remove", &join("«[ 0, %join ], →»[ 1, %a ], [ 1, %a ]«, [ 1, %a ]→», [ 2, %b ]"));
    check_body("phi-entries", "Change", &join("[ 1, %a ], [ 1, %a ], [ 2, «%join→%b» ]"));
}

#[test]
fn renumber() {
    check(
        "misnumbered",
        "Renumber",
        "define i8 @f(i8) {\n  «%1→%2» = add i8 %0, 1\n  %\"1\" = add i8 «%1→%2», 1\n  «%2→%3» = add i8 %\"1\", 1\n  ret i8 «%2→%3»\n}",
    );
    check(
        "misnumbered",
        "Renumber",
        "define i8 @f() {\n  %1 = add i8 0, 1\n  «%1→%2» = add i8 %1, 1\n  ret i8 «%1→%2»\n}",
    );
    check(
        "misnumbered",
        "Renumber",
        "@a = global ptr blockaddress(@f, «%1→%2»)\ndefine void @f() {\n  br label «%1→%2»\n  ret void\n«1→2»:\n  ret void\n}",
    );
}

#[test]
fn correct_a_type_a_length_or_a_literal() {
    check_body("type-mismatch", "Change", "  store «i64→i32» %count, ptr %p");
    check_body("invalid-operand", "Change", "  %a = «add→fadd» float 1.0, 2.0");
    check_body("invalid-cast", "Change", "  %a = «zext→trunc» i32 %count to i8");
    check_body("invalid-index", "Change", "  %a = getelementptr { i8 }, ptr %p, i64 0, «i64→i32» 0");
    check_body("named-void", "Remove", "  «%a = →»store i8 0, ptr %p");
    check_body("calling-convention", "Call", "  call «fastcc →»void @f(i32 0, ptr %p, i1 %c)");
    check("return-type", "Change", "define i32 @f() { ret «i8→i32» 0 }");
    check(
        "signature-mismatch",
        "Change",
        "declare i32 @v(i8, ...)\ndefine void @f() { call «i32→i32 (i8, ...)» @v(i8 0) ret void }",
    );
    check("element-count", "Change", "@g = global «[3 x i8]→[1 x i8]» [i8 1]");
    check("string-length", "Add", "@g = global [2 x i8] c\"a«→\\00»\"");
    check("c-escape", "Write", "@g = global «[3 x i8]→[2 x i8]» c\"a«\\t→\\09»\"");
    check("type-mismatch", "Change", "@g = global i32 «0x1F→31»");
    check("literal-out-of-range", "Change", "@g = global i8 «257→1»");
    check("inexact-float", "Use", "@g = global half «0x3FB999999999999A→0xH2E66»");
    check("inexact-float", "Change", "@g = global fp128 «0x3FF0000000000000→0xL00000000000000003FFF000000000000»");
}

#[test]
fn fold_or_hoist_a_removed_expression() {
    let code = "removed-constant-expression";
    check(code, "Fold", "@g = global i64 «sext (i8 sdiv (i8 -7, i8 2) to i64)→-3»");
    check(
        code,
        "Fold",
        "@g = global <2 x i8> «shl (<2 x i8> <i8 1, i8 1>, <2 x i8> <i8 7, i8 8>)→<i8 -128, i8 poison>»",
    );
    check_body(
        code,
        "Hoist",
        "  «→%and.0 = and i64 ptrtoint (ptr @f to i64), 7\n  %inttoptr.1 = inttoptr i64 %and.0 to ptr\n  »store i8 0, ptr «inttoptr (i64 and (i64 ptrtoint (ptr @f to i64), i64 7) to ptr)→%inttoptr.1»"
            .replace("and.0", "and.2.19.0")
            .replace("inttoptr.1", "inttoptr.2.19.1")
            .as_str(),
    );
    check_body(
        code,
        "Hoist",
        "a:\n  «→%icmp.5.12.0 = icmp eq ptr @f, null\n  »br label %b\nb:\n  phi i1 [ «icmp eq (ptr @f, ptr null)→%icmp.5.12.0», %a ]",
    );
}

#[test]
fn typed_pointers_become_ptr() {
    let mut client = Client::start();
    client.open("%T = type { %T*, i8 addrspace(1)** }\ndeclare void @f(void (i8*)*, i8 addrspace(1)*)\n");
    let action = client.actions(&client.range_of("%T*"), Value::Null).remove(0);
    client.apply(&action);
    assert_eq!(client.text, "%T = type { ptr, ptr }\ndeclare void @f(ptr, ptr addrspace(1))\n");
    assert_findings(&client.text, &[], &[]);
}

#[test]
fn fix_all_takes_only_what_keeps_the_meaning() {
    let mut client = Client::start();
    client.open("@a = global double 1\n@b = global ptr 0\n@cc = global ptr @c\n");
    let actions = client.actions(&client.range_of("@cc"), json!(["source.fixAll"]));
    assert_eq!(actions.len(), 1);
    client.apply(&actions[0]);
    assert_eq!(client.text, "@a = global double 1.0\n@b = global ptr null\n@cc = global ptr @c\n");
}
