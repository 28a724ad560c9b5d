//! Navigation over LSP, in one document and across a workspace.

use serde_json::{Value, json};

use crate::client::Client;
use crate::support::Folder;

const MODULE: &str = "%T = type { i8 } ; 😀\ndeclare void @far()\ndefine void @_Z4leafv() {\n  %\"é😀\" = alloca %T\n  br label %next\n\
    next:\n  store i8 0, ptr %\"é😀\"\n  ret void\n}\ndefine void @top() {\n  call void @_Z4leafv()\n  call void @far()\n  ret void\n}\n";

pub fn of_document(client: &mut Client, method: &str, mut params: Value) -> Value {
    params["textDocument"] = json!({ "uri": client.uri });
    client.request(&format!("textDocument/{method}"), params)["result"].take()
}

pub fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap_or_else(|| panic!("{list}")).iter().map(|it| it.pointer(key).unwrap()).collect()
}

pub fn references(client: &mut Client, needle: &str, with_declaration: bool) -> Value {
    let params =
        json!({ "position": client.range_of(needle)["start"], "context": { "includeDeclaration": with_declaration } });
    of_document(client, "references", params)
}

#[test]
fn references_highlights_types_and_selections() {
    let mut client = Client::start();
    client.open(MODULE);
    assert_eq!(each(&references(&mut client, "%\"é", true), "/range/start/line"), [3, 6]);
    assert_eq!(each(&references(&mut client, "%\"é", false), "/range/end/character"), [24]);
    assert_eq!(each(&client.at("documentHighlight", "%next"), "/kind"), [2, 3]);
    assert_eq!(client.at("typeDefinition", "%\"é")[0]["range"], client.range_of("%T"));
    let positions = json!({ "positions": [client.range_of("i8 0")["start"]] });
    let selection = of_document(&mut client, "selectionRange", positions)[0].take();
    assert_eq!(client.text_in(&selection["parent"]["parent"]["range"]), "store i8 0, ptr %\"é😀\"");
}

#[test]
fn outline_folds_and_calls() {
    let mut client = Client::start();
    client.open(MODULE);
    let outline = of_document(&mut client, "documentSymbol", json!({}));
    assert_eq!(each(&outline, "/name"), ["%T", "@far", "leaf()", "@top"]);
    assert_eq!(each(&outline[2]["children"], "/name"), ["%0", "%next"]);
    assert_eq!(each(&of_document(&mut client, "foldingRange", json!({})), "/startLine"), [2, 5, 9]);

    let leaf = client.at("prepareCallHierarchy", "alloca")[0].take();
    let callers = client.request("callHierarchy/incomingCalls", json!({ "item": leaf }))["result"].take();
    let callees = client.request("callHierarchy/outgoingCalls", json!({ "item": callers[0]["from"] }))["result"].take();
    assert_eq!(each(&callees, "/to/name"), ["leaf()", "@far"]);

    let mut flat = Client::with(json!({ "textDocument": { "documentSymbol": {} } }), Value::Null);
    flat.open(MODULE);
    assert_eq!(of_document(&mut flat, "documentSymbol", json!({}))[4]["containerName"], "leaf()");
}

#[test]
fn semantic_tokens_have_their_places_in_every_encoding() {
    for (encoding, line_end) in [("utf-16", "\n"), ("utf-8", "\r\n")] {
        let mut client = Client::with(json!({ "general": { "positionEncodings": [encoding] } }), Value::Null);
        client.open(&MODULE.replace('\n', line_end));
        let range = json!({ "start": client.range_of("%\"é")["start"], "end": client.range_of("next:")["end"] });
        let data: Vec<u64> = serde_json::from_value(
            of_document(&mut client, "semanticTokens/range", json!({ "range": range }))["data"].take(),
        )
        .unwrap();
        let (mut line, mut column, mut shown) = (0, 0, Vec::new());
        for token in data.chunks(5) {
            (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
            let range = json!({ "start": { "line": line, "character": column }, "end": { "line": line, "character": column + token[2] } });
            let kind = &client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"][token[3] as usize];
            shown.push(format!("{} {}", client.text_in(&range), kind.as_str().unwrap()));
        }
        assert_eq!(
            shown,
            [
                "%\"é😀\" variable",
                "alloca keyword",
                "%T struct",
                "br keyword",
                "label type",
                "%next label",
                "next label"
            ]
        );
        assert!(
            of_document(&mut client, "semanticTokens/full", json!({}))["data"].as_array().unwrap().len() > data.len()
        );
    }
}

#[test]
fn a_declaration_leads_to_its_definition_in_another_file() {
    let define = |linkage| format!("\ndefine {linkage} void @far() {{\n  ret void\n}}\n");
    let (public, private) = (define(""), define("internal"));
    let folder = Folder::with(&[
        ("lib/far.ll", &public),
        ("src/near.ll", &public),
        ("src/own.ll", &private),
        (".git/old.ll", &public),
    ]);
    let uri = |name| format!("file://{}", folder.path(name).display());
    let mut client = Client::start();
    client.uri = uri("src/main.ll");
    client.open(MODULE);
    assert_eq!(each(&client.at("definition", "@far"), "/uri"), [&uri("src/near.ll")]);

    let added = json!({ "added": [{ "uri": uri(""), "name": "all" }], "removed": [] });
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": added }));
    assert_eq!(each(&client.at("implementation", "@far()\n  ret"), "/uri"), [&uri("src/near.ll"), &uri("lib/far.ll")]);
    assert_eq!(client.at("definition", "@far()\n  ret")[0]["range"], client.range_of("@far"));

    let mut search = |query| client.request("workspace/symbol", json!({ "query": query }))["result"].take();
    assert_eq!(each(&search("FAR"), "/location/range/start/line"), [1, 1, 1]);
    assert_eq!(each(&search("leaf()"), "/name"), ["leaf()"]);
    folder.write("lib/far.ll", "@farther = global i8 0");
    assert_eq!(each(&search("far"), "/name"), ["@far", "@far", "@farther"]);
}

#[test]
fn every_request_is_answered_at_every_place_of_a_broken_file() {
    let mut client = Client::start();
    client.open("; CHECK: [[é\ndefine i8 @f(i8 %) {\n %1 = call i8 @llvm.c(\n é: br label %\n!0 = !DIFile(");
    let methods = "hover definition implementation typeDefinition declaration references documentHighlight prepareCallHierarchy \
        completion signatureHelp prepareRename rename selectionRange codeAction inlayHint semanticTokens/range rangeFormatting";
    for (line, character) in (0..6).flat_map(|line| (0..24).map(move |character| (line, character))) {
        let position = json!({ "line": line, "character": character });
        let params = json!({
            "textDocument": { "uri": client.uri }, "position": position, "positions": [position], "newName": "n",
            "range": { "start": position, "end": position }, "options": { "tabSize": 2, "insertSpaces": true },
            "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false },
        });
        for method in methods.split_whitespace() {
            let response = client.request(&format!("textDocument/{method}"), params.clone());
            let is_refusal = method == "rename" && response["error"]["code"] == -32803;
            assert!(response.get("result").is_some() || is_refusal, "{method} at {position}: {response}");
        }
    }
}
