//! Hovers that need LLVM or the disk, inlay hints, the way to the source and back, and `inspect`.

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::Folder;

const MODULE: &str = r#"define i32 @twice(i32) !dbg !3 {
  %2 = add i32 %0, %0, !dbg !5
  %3 = icmp eq i32 %2, 0, !dbg !DILocation(line: 2, scope: !3)
  ret i32 %2, !dbg !6
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "src/a.c", directory: "/build")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "twice", file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocation(line: 2, column: 5, scope: !3)
!6 = !DILocation(line: 20, column: 3, scope: !3)
"#;

fn hover(client: &mut Client, needle: &str) -> String {
    client.at("hover", needle)["contents"]["value"].as_str().unwrap().to_owned()
}

fn command(client: &mut Client, name: &str, mut argument: Value) -> Value {
    argument["uri"] = client.uri.clone().into();
    client.request(
        "workspace/executeCommand",
        json!({ "command": format!("ll-analyzer.{name}"), "arguments": [argument] }),
    )
}

fn configure(client: &mut Client, settings: Value) {
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "ll-analyzer": settings } }));
}

#[test]
fn to_the_source_and_back_with_a_remapped_folder() {
    let (folder, mut client) =
        (Folder::with(&[("src/a.c", "int twice(int n) {\r\n  n += n; /* ``` */\r\n")]), Client::start());
    client.open(MODULE);
    let at_add = json!({ "position": client.range_of("add i32")["start"] });
    let missing = command(&mut client, "source", at_add.clone())["error"]["message"].take();
    assert!(missing.as_str().unwrap().starts_with("`/build/src/a.c` is not found"), "{missing}");

    configure(&mut client, json!({ "sourceFolders": { "/build": folder.path("") } }));
    let (uri, start) = (format!("file://{}", folder.path("src/a.c").display()), json!({ "line": 1, "character": 4 }));
    let location = json!({ "uri": uri, "range": { "start": start, "end": start } });
    assert_eq!(command(&mut client, "source", at_add)["result"], location);
    assert_eq!(
        [client.at("declaration", "  %2 ="), client.at("definition", "!dbg !5")[0].take()],
        [location.clone(), location]
    );
    assert!(hover(&mut client, "!5").starts_with("`a.c:2:5` in `twice`\n\n````text\nn += n; /* ``` */\n````"));

    let links =
        client.request("textDocument/documentLink", json!({ "textDocument": { "uri": client.uri } }))["result"].take();
    assert_eq!(links, json!([{ "range": client.range_of("\"src/a.c\""), "target": uri }]));

    for (file, expected) in [
        (json!("a.c"), vec![1, 2]),
        (json!(folder.path("src/a.c")), vec![1, 2]),
        (Value::Null, vec![1, 2]),
        (json!("b.c"), vec![]),
    ] {
        let found = command(&mut client, "instructions", json!({ "file": file, "line": 2 }))["result"].take();
        assert_eq!(
            found
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["range"]["start"]["line"].as_u64().unwrap())
                .collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn each_kind_of_hint_has_a_switch() {
    let mut client = Client::start();
    client.open(MODULE);
    let labels = |client: &mut Client| {
        let params = json!({ "textDocument": { "uri": client.uri }, "range": client.range_of(&MODULE[..MODULE.find("ret").unwrap()]) });
        let hints = client.request("textDocument/inlayHint", params)["result"].take();
        hints.as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(labels(&mut client), ["%0", "1:"]);
    configure(&mut client, json!({ "inlayHints": { "numbers": false, "types": true, "positions": true } }));
    assert_eq!(labels(&mut client), ["a.c:2:5", ": i1", "a.c:2"]);
}

#[test]
fn llvm_gives_the_targets_layout_and_what_it_knows_of_intrinsics() {
    let mut client = Client::start();
    client.open("target triple = \"i686-linux-gnu\"\n%S = type { i8, ptr }\ndeclare void @llvm.x86.sse2.pause()\ndeclare i8 @llvm.abs.i8(i8, i1)");
    client.diagnostics(&[]);
    let layout = hover(&mut client, "%S");
    assert!(layout.starts_with("`%S` takes 8 bytes, aligned to 4.") && layout.contains("by its target's"), "{layout}");
    assert!(
        hover(&mut client, "@llvm.x86")
            .contains("LLVM declares it as:\n\n```llvm\ndeclare void @llvm.x86.sse2.pause() nounwind")
    );
    assert!(hover(&mut client, "@llvm.abs").contains("declare i8 @llvm.abs.i8(i8, i1 immarg) "));
}

#[test]
fn inspect_prints_the_model_even_of_a_file_with_errors() {
    let text = r#"target datalayout = "e-i64:64"
%"a b" = type { i8, i64 }
@"\67" = internal constant { i128, float } { i128 18446744073709551616, float 0.5 }
@i = external hidden dllimport global i8*
define i32 @f(i32 noundef, ptr %p) #0 {
  add i32 %0, -1
  br label %next
next:
  %v = phi i32 [ %2, %1 ]
  %w = frob i32 %v
  store ptr @g, ptr %p
  ret i32 %gone
}
attributes #0 = { cold "k"="v" }
!0 = distinct !{}"#;
    let output = Folder::with(&[("a.ll", text)]).run(&["inspect", "a.ll"]);
    output.fails(1, "a.ll:12:11: error[undefined-value]");
    let module: Value = serde_json::from_str(&output.stdout).unwrap();
    let expected = json!({
        "/datalayout": "e-i64:64", "/types/0/name": "a b", "/types/0/offsets": [0, 8], "/metadata/0/is_distinct": true,
        "/globals/0/name": "g", "/globals/0/kind": "global_variable", "/globals/0/linkage": "internal",
        "/globals/0/initializer/value": ["18446744073709551616", 0.5], "/globals/1/type": "i8*",
        "/globals/1/visibility": "hidden", "/globals/1/storage_class": "dllimport", "/globals/1/is_declaration": true,
        "/functions/0/attributes": ["cold", "\"k\"=\"v\""],
        "/functions/0/arguments/0": { "name": "0", "type": "i32", "attributes": ["noundef"] },
        "/functions/0/blocks/0/name": "1", "/functions/0/blocks/0/successors": ["next"],
        "/functions/0/blocks/0/instructions/0/name": "2", "/functions/0/blocks/0/instructions/0/line": 6,
        "/functions/0/blocks/0/instructions/0/operands": [
            { "kind": "argument", "name": "0", "type": "i32" },
            { "kind": "constant_int", "name": "", "type": "i32", "text": "-1", "value": -1 },
        ],
        "/functions/0/blocks/1/instructions/0/incoming_blocks": ["1"], "/functions/0/blocks/1/instructions/1/opcode": null,
        "/functions/0/blocks/1/instructions/2/type": "void", "/functions/0/blocks/1/instructions/2/operands/0/kind": "global_variable",
        "/functions/0/blocks/1/instructions/3/operands/0/kind": null,
    });
    for (pointer, value) in expected.as_object().unwrap() {
        assert_eq!(module.pointer(pointer), Some(value), "{pointer}");
    }
}
