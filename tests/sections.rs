//! `split-file` tests, pass dumps and FileCheck lines, through the command line and the server.

use serde_json::json;

use crate::client::Client;
use crate::navigation::{each, of_document, references};
use crate::support::{Folder, assert_findings, check};

const SPLIT: &str = "; RUN: split-file %s %t && llc %t/a.ll -o - | FileCheck %s
; CHECK: mov [[REG:%r[a-z]+]]
; CHECK-NXT: ret
; CHECK: add [[REG]]
;--- a.ll
define void @f() {
  ret void
}
;--- notes.txt
A \"quote, and a { brace
;--- b.ll
define void @f(i8 %b) {
  store atomic i7 0, ptr poison seq_cst, align 1
  call void @f(i8 %b)
  ret void
}
";

fn dump(pass: &str, value: &str) -> String {
    format!(
        "; *** IR Dump After {pass} on f ***\ndefine i8 @f(i8 %n) #0 {{\n  %r = call i8 @g(i8 {value}), !dbg !7\n  ret i8 %r\n}}\n"
    )
}

#[test]
fn each_part_is_checked_alone() {
    assert_findings(SPLIT, &[], &[(3, "misspelt-directive"), (13, "llvm-verify")]);
    let mut client = Client::start();
    client.open(SPLIT);
    client.diagnostics(&["misspelt-directive", "llvm-verify"]);
    client.replace("  ret void", "\n  ret i8 %b");
    let found = client.diagnostics(&["misspelt-directive", "return-type", "undefined-value", "llvm-verify"]);
    assert_eq!(found[3]["range"]["start"]["line"], 13);
    let fix = client.actions(&client.range_of("CHECK-NXT"), json!(null))[0].take();
    client.apply(&fix);
    client.replace(";--- b.ll", "More notes");
    client.diagnostics(&["return-type", "undefined-value"]);
}

#[test]
fn names_resolve_in_their_part_and_checks_in_the_whole_file() {
    let mut client = Client::start();
    client.open(SPLIT);
    assert_eq!(each(&references(&mut client, "@f(i8", true), "/range/start/line"), [11, 13]);
    assert_eq!(each(&of_document(&mut client, "documentSymbol", json!({})), "/name"), ["a.ll", "notes.txt", "b.ll"]);
    assert!(client.at("hover", "quote").is_null());
    assert_eq!(client.at("definition", "REG]]")[0]["range"], client.range_of("REG"));
    let params = json!({ "position": client.range_of("REG")["start"], "newName": "SUM" });
    let edit = of_document(&mut client, "rename", params);
    client.apply(&json!({ "edit": edit }));
    assert_eq!(client.text, SPLIT.replace("REG", "SUM"));
}

#[test]
fn a_dump_is_quiet_navigable_and_comparable() {
    let text = dump("SROAPass", "%n") + &dump("InstCombinePass", "poison");
    let mut client = Client::start();
    client.open(&text);
    assert_eq!(client.first_diagnostics(), json!([]));
    let outline = of_document(&mut client, "documentSymbol", json!({}));
    assert_eq!(each(&outline, "/name"), ["After SROAPass on f", "After InstCombinePass on f"]);
    assert_eq!(each(&references(&mut client, "%r = call i8 @g(i8 poison", true), "/range/start/line"), [7, 8]);
    let arguments = json!([{ "uri": client.uri, "position": client.range_of("poison")["start"] }]);
    let both = client
        .request("workspace/executeCommand", json!({ "command": "ll-analyzer.previousDump", "arguments": arguments }));
    assert_eq!(both["result"]["before"]["title"], "After SROAPass on f");

    assert_findings(&dump("BadPass", "%gone"), &["--llvm", "none"], &[(3, "undefined-value")]);
    check(&text, &["--llvm", "none"]).succeeds();
    check(&text, &[]).fails(2, "-print-module-scope");
    let lone_loop =
        "; *** IR Dump After LICMPass on loop %l in function f ***\nl:\n  call void @g(i8 %x)\n  br label %l\n";
    assert_findings(lone_loop, &["--llvm", "none"], &[]);
    Folder::with(&[("a.ll", lone_loop)]).run(&["inspect", "a.ll"]).succeeds();
}

#[test]
fn a_fix_stays_in_its_part_and_several_modules_do_not_compile() {
    let part = |name| format!(";--- {name}.ll\ndefine i8 @f() {{\n  %0 = add i8 1, 1\n  ret i8 1\n}}\n");
    let folder = Folder::with(&[("a.ll", &(part("a") + &part("b")))]);
    folder.run(&["check", "--fix", "a.ll"]).succeeds();
    assert_eq!(folder.read("a.ll"), (part("a") + &part("b")).replace("%0", "%1").as_bytes());
    ["compile", "inspect", "run"].iter().for_each(|it| folder.run(&[it, "a.ll"]).fails(2, "holds 2 modules"));
}
