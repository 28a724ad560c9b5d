use super::*;
use crate::fixture::fixtures;

const MODULE: &str = "%T = type { i32 }\n$c = comdat any\n@g = global i32 0\ndeclare i32 @get(i32, ptr)\ndeclare void @put()\n\
    attributes #0 = { cold }\n!0 = !{}\n";

fn items(text: &str) -> Vec<Completion> {
    let [whole, cut] = fixtures(&format!("{MODULE}{text}")).map(|it| completions(&it.document, it.cursor).items);
    assert_eq!(whole, cut);
    whole
}

fn labels(text: &str) -> Vec<String> {
    items(text).into_iter().map(|item| item.label).collect()
}

fn in_body(statement: &str) -> String {
    format!("define i32 @f(i32 %n, ptr %p) {{\nentry:\n  %wide = zext i32 %n to i64\n  {statement}\n  ret i32 0\n}}\n")
}

/// The list starts with `first`, and has all of `present` and none of `absent`.
#[track_caller]
fn check(text: &str, first: &str, present: &str, absent: &str) {
    let found = labels(text);
    let has = |word: &str| found.iter().any(|it| it == word);
    let starts_right =
        first.split_whitespace().zip(0..).all(|(word, index)| found.get(index).is_some_and(|it| it == word));
    assert!(starts_right && present.split_whitespace().all(has) && !absent.split_whitespace().any(has), "{found:?}");
}

#[track_caller]
fn check_only(text: &str, expected: &str) {
    let mut found = labels(text);
    found.sort();
    assert_eq!(found.join(" "), expected);
}

#[test]
fn opcodes_start_an_instruction() {
    check(&in_body("¦"), "", "store br call add tail", "i32 nuw %n nounwind define");
    check(&in_body("%x = ¦"), "", "add call phi", "store br ret");
    check(&in_body("%x = add i32 1,\n  st¦"), "store", "", "%n");
    check(&in_body("%x = add i32 1, 2 ¦"), "", "", "store add");
    check_only(&in_body("tail ¦"), "call");
    check("define void @f() {\n  re¦", "", "ret resume", "");
    assert_eq!(items(&in_body("%x = loa¦"))[0].text(true), "load ${1:i32}, ptr ${2:%address}");
}

#[test]
fn what_llvm_23_has_brought_is_offered_only_for_it() {
    for (text, word) in [
        ("declare void @f() denormal_fp", "denormal_fpenv"),
        ("declare void @f() prefa", "prefalign"),
        ("declare void @f() memory(target", "target_mem:"),
        ("@g = global b", "b8"),
        ("@g = global float ", "+inf"),
        ("!0 = !DIBasicType(", "scope"),
        ("!0 = distinct !DICompileUnit(", "dialect"),
        ("define void @f() {\n  %x = sitofp n", "nsz"),
        ("define void @f() {\n  %x = atomicrmw ", "elementwise"),
    ] {
        for llvm in [22, 23] {
            let document =
                ll_analysis::Document::new(text, ll_analysis::Options { llvm: Some(llvm), ..Default::default() });
            let found = completions(&document, ll_syntax::TextSize::of(text)).items;
            assert_eq!(found.iter().any(|it| it.label == word), llvm == 23, "{text} for {llvm}");
        }
    }
    check("declare void @f() denormal_fpenv(ieee|p¦)", "", "positivezero preservesign", "ptr");
}

#[test]
fn only_the_flags_and_predicates_of_the_opcode() {
    check(&in_body("%x = add ¦"), "", "nuw nsw i32", "exact fast eq inbounds");
    check(&in_body("%x = add nuw ¦"), "", "nsw", "nuw");
    check(&in_body("%x = icmp ¦"), "eq", "slt samesign", "oeq i32");
    check(&in_body("%x = fcmp fast o¦"), "oeq", "olt", "eq");
    check(&in_body("%x = icmp eq ¦"), "", "i32", "slt samesign");
    check_only(&in_body("%x = load atomic i8, ptr %p ¦"), "acquire monotonic seq_cst syncscope unordered");
    check(&in_body("%x = load i8, ptr %p, ¦"), "align", "!dbg", "nounwind addrspace i32");
    check_only(&in_body("%x = zext i32 %n ¦"), "to");
}

#[test]
fn only_the_attributes_of_the_place() {
    check("declare void @f(ptr ¦", "", "noalias byval", "nounwind internal");
    check("declare void @f() ¦", "#0", "nounwind section", "noalias i32");
    check("define ¦", "", "internal hidden fastcc noundef void", "nounwind byval");
    check("define internal ¦", "", "dso_local", "private");
    check("attributes #1 = { cold ¦", "", "nounwind", "cold noalias");
    check("@x = ¦", "", "global constant private thread_local", "fastcc nounwind");
    check_only("declare void @f() memory(rea¦", "read readwrite");
    check_only("@x = global i8 0, comdat(¦", "$c");
}

#[test]
fn dominating_values_of_the_right_type_come_first() {
    let text = "define i32 @f(i32 %n, i1 %c) {\n %near = add i32 %n, 1\n br i1 %c, label %a, label %b\n\
        a:\n %apart = add i32 1, 1\n br label %b\nb:\n %self = add i32 %¦\n %later = add i32 1, 1\n ret i32 0\n}";
    assert_eq!(labels(text), ["%near", "%n", "%later", "%apart", "%c"]);
    check(&in_body("%x = add i64 1, ¦"), "%wide", "poison", "null @g true");
    check(&in_body("ret ¦"), "%n i32", "", "");
    check(&in_body("store i32 0, ptr ¦"), "%p null", "@g", "i32");
    check(&in_body("call void @put(i32 ¦"), "%n", "noundef", "nounwind");
    assert_eq!(items(&in_body("%x = call i32 @get(i32 1, %¦"))[0].text(false), "ptr %p");
}

#[test]
fn labels_and_predecessors() {
    let text = |statement| {
        format!(
            "define void @f() {{\ne:\n br i1 0, label %a, label %j\na:\n br label %j\nz:\n ret void\nj:\n {statement}\n}}"
        )
    };
    check_only(&text("br label ¦"), "%a %j %z");
    check_only(&text("br i1 0, label %a, ¦"), "%a %j %z label");
    assert_eq!(labels(&text("%x = phi i8 [ 0, %a ], [ 1, %¦\n ret void")), ["%e", "%a"]);
}

#[test]
fn a_callee_brings_its_arguments() {
    check(&in_body("%x = call i32 @¦"), "@f @get @put", "", "%n");
    assert_eq!(items(&in_body("%x = call i32 @ge¦"))[0].text(true), "@get(i32 ${1:}, ptr ${2:})");
    assert_eq!(items(&in_body("%x = call i32 @ge¦t(i32 1)"))[0].text(true), "@get");
    assert_eq!(
        items(&format!("@\"a $b\" = global i8 0\n{}", in_body("store i8 0, ptr @\"a¦\"")))[0].text(true),
        "@\"a $b\""
    );
}

#[test]
fn types_items_and_metadata() {
    check(&in_body("%x = alloca ¦"), "", "i32 ptr %T", "%n add");
    check("¦", "", "define declare", "add i32 nounwind");
    check(&(in_body("") + "de¦"), "declare define", "", "");
    check(&in_body("store i8 0, ptr %p, !dbg !¦"), "", "!0 !DILocation", "!dbg");
    check("!1 = !DILocation(line: 1, ¦", "scope", "column", "line !0");
    check("!1 = !DIBasicType(encoding: DW_ATE_s¦", "DW_ATE_signed", "", "DW_TAG_member");
    check("!1 = !DISubprogram(spFlags: DISPFlagDefinition | ¦", "", "DISPFlagOptimized", "name");
    check("!1 = !DILocation(scope: ¦", "", "!0", "line i32");
}

#[test]
fn nothing_in_comments_and_strings() {
    assert!(labels(&in_body("; ad¦")).is_empty() && labels("@s = constant [2 x i8] c\"@¦\"").is_empty());
}

#[test]
fn a_long_list_is_cut_and_keeps_the_nearest_names() {
    let text: String = (0..500).rev().map(|n| format!("declare void @f{n}()\n")).collect();
    let [fixture, _] = fixtures(&(text + &in_body("call void @f1¦")));
    let found = completions(&fixture.document, fixture.cursor);
    assert!(!found.is_incomplete && found.items[0].label == "@f1");
    let found = completions(&fixture.document, fixture.cursor - TextSize::new(1));
    assert!(found.is_incomplete && found.items.len() == MAX_ITEMS && found.items[0].label == "@f0");
}
