//! Completion, signature help and refactorings over LSP.

use serde_json::{Value, json};

use crate::client::Client;
use crate::navigation::each;

const MODULE: &str =
    "declare void @unused()\n\ndefine i32 @f(i32 %0) {\n  %2 = add i32 %0, 1\n  %3 = mul i32 %2, %2\n  ret i32 %3\n}\n";

/// Types a line before the `ret`, and returns the list for its end.
fn complete(client: &mut Client, line: &str) -> Value {
    client.open(&MODULE.replace("  ret", &format!("  {line}\n  ret")));
    client.at("completion", "\n  ret")
}

#[test]
fn an_intrinsic_comes_with_its_arguments_and_declaration() {
    let snippets = json!({ "textDocument": { "completion": { "completionItem": { "snippetSupport": true } } } });
    let mut client = Client::with(snippets, Value::Null);
    client.open("");
    client.first_diagnostics();
    for (line, snippet, arguments) in [
        ("%n = call i32 @llvm.ctl", "@llvm.ctlz.i32(i32 ${1:}, i1 ${2:})", ["%3", "false"]),
        ("%n = call { i32, i1 } @sadd.with", "@llvm.sadd.with.overflow.i32(i32 ${1:}, i32 ${2:})", ["%3", "1"]),
        ("call void @llvm.tra", "@llvm.trap()", ["", ""]),
    ] {
        let item = complete(&mut client, line)["items"][0].take();
        assert_eq!((&item["textEdit"]["newText"], &item["insertTextFormat"]), (&json!(snippet), &json!(2)));
        let filled = snippet.replace("${1:}", arguments[0]).replace("${2:}", arguments[1]);
        client.edit(&[
            json!({ "range": item["textEdit"]["range"], "newText": filled }),
            item["additionalTextEdits"][0].clone(),
        ]);
        assert!(client.text.contains("}\n\ndeclare "));
        crate::support::check(&client.text, &[]).succeeds();
    }
    assert_eq!(complete(&mut client, "call void @llvm.")["isIncomplete"], true);
}

#[test]
fn a_client_without_snippets_gets_plain_text_in_order() {
    let mut client = Client::start();
    let list = complete(&mut client, "%n = sub i32 ");
    assert_eq!(each(&list["items"], "/label")[..3], ["%3", "%2", "%0"]);
    assert!(each(&list["items"], "/sortText").iter().map(|it| it.as_str()).is_sorted());
    assert_eq!(complete(&mut client, "sto")["items"][0]["textEdit"]["newText"], "store i32 %value, ptr %address");
    complete(&mut client, "call i32 @f(");
    let help = client.at("signatureHelp", "\n  ret");
    assert_eq!(
        (&help["signatures"][0]["label"], &help["signatures"][0]["parameters"][0]["label"]),
        (&json!("i32 @f(i32 %0)"), &json!([7, 13]))
    );
}

#[test]
fn rename_renumbers_or_refuses() {
    let mut client = Client::start();
    client.open(MODULE);
    assert_eq!(client.at("prepareRename", "%2")["placeholder"], "2");
    let mut rename = |needle, name| {
        let params = json!({ "textDocument": { "uri": client.uri }, "position": client.range_of(needle)["start"], "newName": name });
        client.request("textDocument/rename", params)
    };
    assert_eq!(rename("@f", "unused")["error"]["message"], "`@unused` is already defined, on line 1");
    let edit = rename("%2", "sum")["result"].take();
    client.apply(&json!({ "edit": edit }));
    assert_eq!(client.text, MODULE.replace("%2", "%sum").replace("%3", "%2"));
}

#[test]
fn an_action_is_resolved_only_for_its_own_version() {
    let resolves = json!({ "textDocument": { "codeAction": { "resolveSupport": { "properties": ["edit"] } } } });
    let mut client = Client::with(resolves, Value::Null);
    client.open(MODULE);
    let actions = client.actions(&client.range_of("add"), json!(["refactor"]));
    let action = actions.iter().find(|it| it["title"] == "Replace `%2` with `%0` and delete it").unwrap();
    assert!(action["edit"].is_null());
    let resolved = client.request("codeAction/resolve", action.clone())["result"].take();
    client.apply(&resolved);
    assert!(client.text.ends_with("{\n  %2 = mul i32 %0, %0\n  ret i32 %2\n}\n"));
    assert_eq!(client.request("codeAction/resolve", action.clone())["error"]["code"], -32801);
}

#[test]
fn a_command_asks_the_editor_to_apply_its_edit() {
    let mut client = Client::start();
    client.open(MODULE);
    let run = |client: &mut Client, action| {
        let arguments = json!([{ "uri": client.uri, "action": action }]);
        client.request("workspace/executeCommand", json!({ "command": "ll-analyzer.refactor", "arguments": arguments }))
    };
    assert_eq!(run(&mut client, "removeUnused")["result"]["changed"], true);
    let asked = client.received.iter().rfind(|it| it["method"] == "workspace/applyEdit").unwrap()["params"].clone();
    client.apply(&asked);
    assert!(client.text.trim_start().starts_with("define"));
    assert_eq!(run(&mut client, "stripDebugInfo")["result"]["message"], "Strip debug info: nothing to change.");
    assert_eq!(run(&mut client, "addAttribute")["error"]["message"], "the cursor is not in a function");
}
