//! The views of the language server.

use serde_json::{Value, json};

use super::SQUARES;
use crate::client::Client;
use crate::support::{Folder, assert_findings};

const WITH_DEBUG_INFO: &str = r#"target triple = "x86_64-linux-gnu"
@text = private constant [3 x i8] c"hi\00"
declare i32 @puts(i8*)
declare i32 @printf(i8*, ...)
declare void @llvm.dbg.value(metadata, metadata, metadata)
@str = global i8 1
@line = private constant [4 x i8] c"ok\0A\00"

define internal i32 @triple(i32 %x) !dbg !30 {
  call void @llvm.dbg.value(metadata i32 %x, metadata !31, metadata !DIExpression()), !dbg !32
  %product = mul i32 %x, 3, !dbg !32
  ret i32 %product, !dbg !32
}

define i32 @main(i32 %count) !dbg !40 {
  call i32 @puts(i8* getelementptr ([3 x i8], [3 x i8]* @text, i32 0, i32 0)), !dbg !41
  call i32 (i8*, ...) @printf(i8* getelementptr ([4 x i8], [4 x i8]* @line, i32 0, i32 0)), !dbg !42
  %result = call i32 @triple(i32 %count), !dbg !42
  ret i32 %result, !dbg !42
}

!llvm.dbg.cu = !{!20}
!llvm.module.flags = !{!10}
!10 = !{i32 2, !"Debug Info Version", i32 3}
!20 = distinct !DICompileUnit(language: DW_LANG_C, file: !21, emissionKind: FullDebug)
!21 = !DIFile(filename: "a.c", directory: "/elsewhere")
!22 = !DISubroutineType(types: !{})
!30 = distinct !DISubprogram(name: "triple", file: !21, line: 1, type: !22, unit: !20, spFlags: DISPFlagDefinition)
!31 = !DILocalVariable(name: "x", scope: !30, file: !21, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!32 = !DILocation(line: 1, column: 9, scope: !30)
!40 = distinct !DISubprogram(name: "main", file: !21, line: 2, type: !22, unit: !20, spFlags: DISPFlagDefinition)
!41 = !DILocation(line: 3, column: 5, scope: !40)
!42 = !DILocation(line: 4, column: 5, scope: !40)
"#;

fn text<'a>(view: &'a Value, key: &str) -> &'a str {
    view[key].as_str().unwrap()
}

#[test]
fn the_graph_and_the_module_need_no_llvm() {
    let mut client = Client::with(json!({}), json!({ "llvm": "none" }));
    client.open(SQUARES);
    let graph = client.view("cfg", "%term =", json!({}));
    assert!(graph["function"] == "sum" && client.text_in(&graph["range"]).starts_with("define internal i32 @sum"));
    assert_eq!(client.text_in(&graph["blocks"][2]["range"]), "done:\n  ret i32 %more");
    assert_eq!(
        (&graph["blocks"][1]["loopHeader"], &graph["blocks"][2]["lines"]),
        (&json!(true), &json!(["ret i32 %more"]))
    );
    assert_eq!(graph["edges"][1], json!({ "from": 1, "to": 1, "label": "true", "share": "75%", "back": true }));
    assert!(text(&client.view("extract", "%term =", json!({})), "text").contains("declare hidden i32 @square(i32)"));
    assert_eq!(client.view("cfg", "@unrelated", json!({})), Value::Null);
    client.refuses("assembly", "%term =", json!({}), "is `none`");
}

#[test]
fn assembly_is_linked_to_the_source_and_the_ir() {
    let folder = Folder::with(&[("a.c", "")]);
    let mut client = Client::start();
    client.uri = format!("file://{}", folder.path("a.ll").display());
    client.open(WITH_DEBUG_INFO);
    let view = client.view("assembly", "%result =", json!({}));
    let lines: Vec<_> = text(&view, "text").lines().collect();
    assert!(lines[0].starts_with("main:") && lines.contains(&"\t.asciz\t\"hi\""), "{lines:#?}");
    assert!(lines.iter().all(|line| ![".cfi", ".loc", ".Ltmp", "triple:"].iter().any(|it| line.contains(it))));
    let is_call = |it: &&Value| lines[it["line"].as_u64().unwrap() as usize].contains("puts");
    let call = view["lines"].as_array().unwrap().iter().find(is_call).unwrap();
    assert!(call["label"] == "a.c:3" && text(&call["source"], "uri").ends_with("/a.c"));
    assert!(client.text_in(&call["ir"][0]).starts_with("call i32 @puts"));
    let ptx = client.view("assembly", "%product =", json!({ "options": { "target": "nvptx64" } }));
    assert_eq!(ptx["lines"][0]["label"], "a.c:1", "{ptx}");
}

#[test]
fn a_late_answer_about_the_configuration_does_not_undo_newer_settings() {
    let mut client = Client::with(json!({ "workspace": { "configuration": true } }), Value::Null);
    let settings = json!({ "ll-analyzer": { "compile": { "target": "aarch64-linux-gnu" } } });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    client.wait_for(|message| message["method"] == "workspace/configuration");
    client.open(SQUARES);
    client.first_diagnostics();
    assert!(text(&client.view("assembly", "@main", json!({})), "text").contains("bl\tsum"));
}

#[test]
fn settings_apply_and_options_win() {
    let mut client =
        Client::with(json!({}), json!({ "compile": { "target": "aarch64-linux-gnu", "optimization": "" } }));
    client.open(SQUARES);
    let mut assembly =
        |options: Value| client.view("assembly", "@main", json!({ "options": options }))["text"].to_string();
    assert!(assembly(json!({})).contains("bl\\tsum") && assembly(json!({ "optimization": "2" })).contains("#14"));
    for (target, words) in [
        ("x86_64-apple-darwin", "callq\\t_sum"),
        ("x86_64-windows-msvc", "callq\\tsum"),
        ("wasm32", "end_function"),
        ("nvptx64", ".reg"),
    ] {
        let text = assembly(json!({ "target": target }));
        assert!(text.contains(words) && text.contains("main") && !text.contains(".globl"), "{text}");
    }
    client.refuses("assembly", "@main", json!({ "options": { "optimization": "9" } }), "cannot be `9`");

    let folder = Folder::with(&[]);
    client.view("compile", "@square", json!({ "output": folder.path("a.s") }));
    let written = String::from_utf8(folder.read("a.s")).unwrap();
    assert!(written.contains("mul\tw0") && !written.contains("main"), "{written}");
}

#[test]
fn passes_see_callees_and_show_only_their_own_changes() {
    let mut client = Client::start();
    client.open(SQUARES);
    let view = client.view("optimize", "%term =", json!({ "passes": "instsimplify" }));
    let (before, after) = (text(&view, "before"), text(&view, "after"));
    assert!(before.starts_with("define internal i32 @sum") && before.contains("%same") && after.contains("!prof !7"));
    assert!(!after.contains("%same") && after.contains("[ 0, %entry ], [ %next"), "{after}");
    assert!(
        text(&client.view("optimize", "@main", json!({ "passes": "default<O2>" })), "after").contains("ret i32 14")
    );
    let unchanged = client.view("optimize", "@main", json!({ "passes": "dce" }));
    assert_eq!(unchanged["before"], unchanged["after"]);
    client.refuses("optimize", "@main", json!({ "passes": "instcombin" }), "did you mean `instcombine`");

    client.replace("ret i32 %more", "ret i32 %gone");
    client.refuses("optimize", "%term =", json!({ "passes": "dce" }), "line 23: ");
}

#[test]
fn an_applied_result_is_valid_and_does_the_same() {
    let mut client = Client::start();
    client.open(WITH_DEBUG_INFO);
    let response = client.apply_passes("%result =", "default<O2>");
    assert!(client.text.contains("inlinedAt") && client.text.contains("@str.1 = "), "{response}\n{}", client.text);
    assert_findings(&client.text, &[], &[]);
    let output = Folder::with(&[("a.ll", &client.text)]).run(&["run", "a.ll", "--", "one"]);
    assert_eq!((output.status, output.stdout.as_str()), (6, "hi\nok\n"));
}

#[test]
fn a_result_that_would_break_the_module_is_not_applied() {
    let mut client = Client::start();
    let text = "@table = global i8* blockaddress(@f, %b)\ndefine i8 @f() {\n  br label %b\nb:\n  %x = add i8 1, 1\n  ret i8 %x\n}";
    client.open(text);
    assert!(client.apply_passes("define", "instsimplify,simplifycfg")["error"].to_string().contains("blockaddress"));
    assert_eq!(client.text, text);
}

#[test]
fn errors_of_code_generation_are_diagnostics_until_their_function_changes() {
    let bad = "define void @bad() {\n  call void asm \"nop\\0Anonsense\", \"\"()\n  ret void\n}\n";
    let (mut client, folder) = (Client::start(), Folder::with(&[]));
    client.open(&format!("{SQUARES}{bad}"));
    client.refuses("compile", "", json!({ "output": folder.path("a.o") }), "line 33: ");
    assert_eq!(client.diagnostics(&["llvm-codegen"])[0]["range"], client.range_of("\"nop\\0Anonsense\""));

    client.replace("define i32 @main", "\n\ndefine i32 @main");
    client.view("assembly", "@main", json!({}));
    assert_eq!(client.diagnostics(&["llvm-codegen"])[0]["range"], client.range_of("\"nop\\0Anonsense\""));
    client.replace("\\0Anonsense\", \"\"()", "\", \"{nowhere}\"(i8 1)");
    client.diagnostics(&[]);
    client.refuses("assembly", "@bad", json!({}), "{nowhere}");
    assert_eq!(client.diagnostics(&["llvm-codegen"])[0]["range"], client.range_of("\"{nowhere}\""));
}

#[test]
fn a_crash_of_code_generation_is_a_diagnostic_on_its_instruction() {
    let mut client = Client::start();
    client.open(
        "target triple = \"x86_64-linux-gnu\"\ndeclare void @llvm.aarch64.hint(i32)\n\
         define void @f() {\n  call void @llvm.aarch64.hint(i32 0)\n  ret void\n}",
    );
    client.refuses("assembly", "call", json!({}), "Cannot select");
    assert_eq!(
        client.diagnostics(&["llvm-codegen"])[0]["range"],
        client.range_of("call void @llvm.aarch64.hint(i32 0)")
    );
}

#[test]
fn a_compiled_function_has_its_callees_only_for_passes_that_look_at_them() {
    let text =
        "define i32 @callee() {\n  ret i32 7\n}\ndefine i32 @f() {\n  %x = call i32 @callee()\n  ret i32 %x\n}\n";
    let (folder, mut client) = (Folder::with(&[("a.ll", text)]), Client::start());
    client.open(text);
    for (passes, expected) in [("instcombine", "declare i32 @callee()"), ("cgscc(inline)", "ret i32 7")] {
        let arguments = ["compile", "a.ll", "--function", "f", "--passes", passes, "--emit", "ll", "-o", "-"];
        let printed = folder.run(&arguments).succeeds().stdout;
        client.view("compile", "@f", json!({ "output": folder.path("f.ll"), "options": { "passes": passes } }));
        let written = String::from_utf8(folder.read("f.ll")).unwrap();
        assert!(printed.contains(expected) && written.contains(expected), "{printed}\n{written}");
    }
}

#[test]
fn an_error_in_a_summary_stands_when_a_build_fails() {
    // LLVM is not shown summaries, so it accepts this, and then crashes on the call.
    let text = "target triple = \"x86_64-linux-gnu\"\ndeclare i32 @llvm.x86.sse42.crc32.32.32(i32, i32)\n\
                define i32 @f(i32 %x) {\n  %y = call i32 @llvm.x86.sse42.crc32.32.32(i32 %x, i32 1)\n  ret i32 %y\n}\n\
                ^0 = gv: (name: \"f\"\n";
    let (folder, mut client) = (Folder::with(&[("a.ll", text)]), Client::start());
    folder.run(&["compile", "a.ll"]).fails(1, "a.ll:7:");
    client.open(text);
    client.refuses("compile", "@f", json!({ "output": folder.path("a.o") }), "line 7: ");
}
