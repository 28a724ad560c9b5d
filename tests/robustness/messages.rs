//! What a faulty or hasty editor may send.

use std::collections::HashSet;
use std::io::Write;

use serde_json::{Value, json};

use super::VALID;
use crate::client::Client;

const METHODS: &[&str] = &[
    "codeAction",
    "completion",
    "declaration",
    "definition",
    "documentHighlight",
    "documentLink",
    "documentSymbol",
    "foldingRange",
    "formatting",
    "hover",
    "inlayHint",
    "prepareCallHierarchy",
    "prepareRename",
    "rangeFormatting",
    "references",
    "rename",
    "selectionRange",
    "semanticTokens/full",
    "semanticTokens/range",
    "signatureHelp",
    "typeDefinition",
];

const INTERNAL_ERROR: i64 = -32603;
const REQUEST_FAILED: i64 = -32803;

fn position(line: u32, character: u32) -> Value {
    json!({ "line": line, "character": character })
}

/// Parameters that do for every method and command.
fn params(uri: &str, start: &Value, end: &Value) -> Value {
    json!({
        "textDocument": { "uri": uri }, "uri": uri, "position": start, "positions": [start, end],
        "range": { "start": start, "end": end }, "newName": "new", "options": { "tabSize": 2, "insertSpaces": true },
        "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false },
        "line": start["line"], "action": "renumber", "passes": "dce",
    })
}

/// A request may be refused with a reason, but not fail otherwise.
fn ask_everything(client: &mut Client, params: &Value) -> Vec<Value> {
    for command in client.capabilities["executeCommandProvider"]["commands"].as_array().unwrap().clone() {
        let response = client.request("workspace/executeCommand", json!({ "command": command, "arguments": [params] }));
        let is_panic = response["error"]["message"].as_str().is_some_and(|it| it.contains("panic"));
        assert!(response["error"]["code"] != INTERNAL_ERROR && !is_panic, "{command} {params}: {response}");
    }
    let ask = |method| {
        let response = client.request(&format!("textDocument/{method}"), params.clone());
        assert!(
            response["error"].is_null() || response["error"]["code"] == REQUEST_FAILED,
            "{method} {params}: {response}"
        );
        response["result"].clone()
    };
    METHODS.iter().map(ask).collect()
}

#[test]
fn every_request_takes_positions_out_of_range() {
    for encoding in ["utf-16", "utf-8"] {
        let mut client = Client::with(json!({ "general": { "positionEncodings": [encoding] } }), Value::Null);
        for text in ["", "; 😀\r\n@\"😀\" = global i8 0\r\ndefine void @f() {\r\n  ret void"] {
            client.open(text);
            let places =
                [position(0, 3), position(1, 3), position(3, u32::MAX), position(4, 0), position(u32::MAX, u32::MAX)];
            for (start, end) in places.iter().zip(places.iter().rev()) {
                let params = params(&client.uri, start, end);
                ask_everything(&mut client, &params);
            }
        }
    }
}

#[test]
fn a_file_that_is_not_open_has_no_answers() {
    let mut client = Client::start();
    client.open(VALID);
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri } }));
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri } }));
    client.change(json!([{ "text": VALID }]));
    for uri in [&client.uri.clone(), "file:///no/such%20file.ll"] {
        let answers = ask_everything(&mut client, &params(uri, &position(1, 1), &position(1, 1)));
        assert!(answers.iter().all(Value::is_null), "{answers:?}");
    }
}

#[test]
fn edits_out_of_range_are_moved_into_it() {
    let mut client = Client::start();
    client.open("; 😀\n@a = global i8 0\n");
    let edit = |start, end, text| json!({ "range": { "start": start, "end": end }, "text": text });
    client.change(json!([
        edit(position(0, 3), position(0, 3), "inside a character"),
        edit(position(1, 999), position(1, 15), "1"),
        edit(position(u32::MAX, 0), position(7, u32::MAX), "@p = global ptr @a"),
    ]));
    client.text = "; inside a character😀\n@a = global i8 1\n@p = global ptr @a".to_owned();
    client.diagnostics(&[]);
    assert!(client.at("hover", "@a").to_string().contains("@a = global i8 1"));
    assert_eq!(client.at("definition", "@p")[0]["range"], client.range_of("@p"));
}

#[test]
fn a_uri_comes_back_as_it_was_sent() {
    let mut client = Client::start();
    for uri in
        ["untitled:Untitled-1", "file:///c%3A/a%20b/%C3%A9%23.ll", "file:///%FF.ll", "git:/a.ll?%7B%22ref%22%7D#x"]
    {
        client.uri = uri.to_owned();
        client.open("@a = global ptr @a\n@p = global ptr @gone");
        client.diagnostics(&["undefined-global"]);
        assert_eq!(client.received.last().unwrap()["params"]["uri"], uri);
        assert_eq!(client.at("definition", "@a")[0]["uri"], uri);
    }
}

#[test]
fn each_request_of_a_burst_with_edits_and_cancellations_gets_one_response() {
    let mut client = Client::start();
    client.open(VALID);
    let (params, mut waiting) = (params(&client.uri, &position(5, 11), &position(5, 12)), HashSet::new());
    for (turn, method) in METHODS.iter().cycle().take(600).enumerate() {
        let id = client.send_request(&format!("textDocument/{method}"), params.clone());
        waiting.insert(id);
        match turn % 4 {
            0 => client.notify("$/cancelRequest", json!({ "id": id })),
            1 => client.notify("$/cancelRequest", json!({ "id": id + 1000 })),
            _ => client.replace("; note", "; note."),
        }
    }
    while !waiting.is_empty() {
        let response = client.wait_for(|it| it["method"].is_null());
        assert!(waiting.remove(&response["id"].as_u64().unwrap()) && response["error"]["code"] != INTERNAL_ERROR);
    }
    assert_eq!(client.at("definition", "%a\n")[0]["range"], client.range_of("%a"));
}

#[test]
fn the_server_finds_the_next_message_after_a_malformed_one() {
    let mut client = Client::start();
    client.open(VALID);
    let framed = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    for garbage in [
        "no header\r\n\r\n".to_owned(),
        "Content-Length: many\r\n\r\n{}".to_owned(),
        "Content-Length: 99999999999999\r\n\r\n{}".to_owned(),
        "Content-Length: 3\r\n\r\n{\"longer\": true}".to_owned(),
        framed(""),
        framed("[1]"),
        framed(&"[".repeat(100_000)),
        framed(r#"{"id": {}, "method": 7}"#),
        framed(r#"{"jsonrpc": "2.0", "id": "unasked", "result": null}"#),
        framed(r#"{"jsonrpc": "2.0", "method": "textDocument/didChange", "params": {"textDocument": 7}}"#),
    ] {
        client.server.stdin.as_mut().unwrap().write_all(garbage.as_bytes()).unwrap();
        assert!(client.at("hover", "@g").is_object(), "{garbage:.80}");
    }
    assert_eq!(client.request("no/such/method", Value::Null)["error"]["code"], -32601);
}

#[test]
fn a_text_that_json_cannot_hold_is_opened_with_its_columns_intact() {
    let mut client = Client::start();
    let start = br#"{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:test","languageId":"llvm","version":0,"text":"#;
    let body = [start, &b"\"/* \xE9 \\ud83d \\ud83d\\ude00 \\\\ud83d */ @p = global ptr @gone\"}}}"[..]].concat();
    let stdin = client.server.stdin.as_mut().unwrap();
    stdin.write_all(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), &body].concat()).unwrap();
    client.text = "/* ? ? 😀 \\ud83d */ @p = global ptr @gone".to_owned();
    assert_eq!(client.diagnostics(&["undefined-global"])[0]["range"], client.range_of("@gone"));
}
