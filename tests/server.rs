//! The language server: sync, hover, definition, settings and the compile command.

use serde_json::{Value, json};

use crate::client::{Client, codes};
use crate::support::{Folder, repository};

const TWICE: &str =
    "; 😀\ndefine i32 @twice(i32 %\"é😀\") {\n  /* 😀 */ %sum = add i32 %\"é😀\", %\"é😀\"\n  ret i32 %sum\n}\n";

#[test]
fn answers_follow_edits_in_both_encodings_and_line_ends() {
    for (encoding, line_end) in [("utf-16", "\r\n"), ("utf-8", "\n")] {
        let mut client = Client::with(json!({ "general": { "positionEncodings": [encoding] } }), Value::Null);
        assert_eq!(client.capabilities["positionEncoding"], encoding);
        client.open(&format!("\u{FEFF}{}", TWICE.replace('\n', line_end)));
        client.diagnostics(&[]);

        client.replace("%sum = add i32", "%total = add i32");
        let undefined = client.diagnostics(&["undefined-value"]).remove(0);
        assert_eq!((client.text_in(&undefined["range"]), &undefined["source"]), ("%sum", &json!("ll-analyzer")));

        client.replace("i32 %sum", "i32  %total");
        let target = client.at("definition", &format!("total{line_end}"));
        assert_eq!(target, json!([{ "uri": client.uri, "range": client.range_of("%total") }]));
        let hover = client.at("hover", "%total");
        assert!(hover["contents"]["value"].as_str().unwrap().starts_with("```llvm\ni32 %total\n```"), "{hover}");
        assert_eq!(codes(&client.first_diagnostics()), [""; 0]);
    }
}

#[test]
fn a_whole_new_text_is_taken_too() {
    let mut client = Client::start();
    client.open(TWICE);
    for (text, expected) in [
        (TWICE.replacen("%\"é😀\",", "%\"è😁\",", 1), &["undefined-value"][..]),
        (String::new(), &[]),
        (TWICE.to_owned(), &[]),
    ] {
        client.change(json!([{ "text": text }]));
        client.diagnostics(expected);
    }
    assert!(client.at("hover", "%sum").is_object());
}

#[test]
fn a_name_cannot_leave_its_code_block() {
    let mut client = Client::start();
    client.open("@\"```\n[x](command:y)\" = global i8 0");
    let hover = client.at("hover", "@");
    assert!(
        hover["contents"]["value"]
            .as_str()
            .unwrap()
            .starts_with("````llvm\n@\"```\n[x](command:y)\" = global i8 0\n````")
    );
}

#[test]
fn a_burst_of_edits_ends_on_the_last_text_and_versions_never_go_back() {
    let mut client = Client::start();
    client.open(TWICE);
    for _ in 0..150 {
        client.replace("ret i32 %sum", "ret i32 %gone");
        client.send_request(
            "textDocument/hover",
            json!({ "textDocument": { "uri": client.uri }, "position": { "line": 3, "character": 11 } }),
        );
        client.replace("%gone", "%sum");
    }
    client.diagnostics(&[]);
    let published: Vec<_> =
        client.received.iter().map(|it| &it["params"]).filter(|it| it["version"].is_u64()).collect();
    assert!(published.is_sorted_by_key(|it| it["version"].as_u64()));
    // The even versions are the broken ones.
    assert!(
        published.iter().all(|it| codes(&it["diagnostics"]).len() as u64 == 1 - it["version"].as_u64().unwrap() % 2)
    );
}

#[test]
fn bad_messages_get_errors_and_the_server_goes_on() {
    let mut client = Client::start();
    assert_eq!(
        client.request(
            "textDocument/hover",
            json!({ "textDocument": { "uri": "file:///no.ll" }, "position": { "line": 0, "character": 0 } })
        )["result"],
        Value::Null
    );
    client.send_raw("{ not json");
    assert_eq!(client.wait_for(|it| it["error"].is_object())["error"]["code"], -32700);
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32602);

    client.open(TWICE);
    let far = json!({ "line": 900, "character": 900 });
    client.change(json!([{ "range": { "start": far, "end": far }, "text": "@g = global i8 0\n@p = global ptr @g" }]));
    client.text += "@g = global i8 0\n@p = global ptr @g";
    assert_eq!(client.at("definition", "@p")[0]["range"], client.range_of("@p"));

    client.request("shutdown", Value::Null);
    client.notify("exit", Value::Null);
    assert_eq!(client.server.wait().unwrap().code(), Some(0));
}

#[test]
fn closing_clears_the_diagnostics() {
    let mut client = Client::start();
    client.open("@p = global ptr @gone");
    client.diagnostics(&["undefined-global"]);
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri } }));
    client.wait_for(|it| it["params"]["diagnostics"] == json!([]));
}

#[test]
fn without_llvm_the_rest_works_and_one_message_says_what_to_do() {
    let status = json!({ "experimental": { "statusNotification": true } });
    let mut client = Client::with(status, json!({ "llvm": 99 }));
    client.open("@a = common global i8 1\n@p = global ptr @gone");
    client.diagnostics(&["undefined-global"]);
    client.replace("@gone", "@a");
    client.diagnostics(&[]);
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "ll-analyzer": { "llvm": "99" } } }));
    let refused = compile(&mut client, json!("/a.o"));
    assert!(refused["error"]["message"].as_str().unwrap().contains("LLVM 99 was not found"), "{refused}");

    // An empty setting means the default, and needs no restart.
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "ll-analyzer": { "llvm": "" } } }));
    client.diagnostics(&["llvm-verify"]);
    let params = |method| {
        client.received.iter().filter(move |it| it["method"] == method).map(|it| &it["params"]).collect::<Vec<_>>()
    };
    let [message] = params("window/showMessage")[..] else { panic!("{:?}", client.received) };
    assert!(message["message"].as_str().unwrap().contains("ll-analyzer.llvm"));
    let statuses = params("ll-analyzer/status");
    assert!(statuses[0]["problem"].is_string() && statuses[statuses.len() - 1]["llvm"]["version"].is_string());
}

fn compile_params(client: &Client, output: Value) -> Value {
    json!({ "command": "ll-analyzer.compile", "arguments": [{ "uri": client.uri, "output": output }] })
}

fn compile(client: &mut Client, output: Value) -> Value {
    client.request("workspace/executeCommand", compile_params(client, output))
}

fn open_file(client: &mut Client, folder: &Folder, text: &str) {
    folder.write("my file é.ll", "not what the buffer has");
    client.uri = format!("file://{}", folder.path("my%20file%20%C3%A9.ll").display());
    client.open(text);
}

fn progress_kinds(client: &Client) -> Vec<&Value> {
    client.received.iter().filter(|it| it["method"] == "$/progress").map(|it| &it["params"]["value"]["kind"]).collect()
}

#[test]
fn compile_takes_the_unsaved_buffer_and_reports_progress() {
    let (folder, mut client) =
        (Folder::with(&[]), Client::with(json!({ "window": { "workDoneProgress": true } }), Value::Null));
    open_file(&mut client, &folder, &std::fs::read_to_string(repository().join("examples/hello.ll")).unwrap());
    client.replace("%next, 10", "%next, 1");
    assert_eq!(compile(&mut client, Value::Null)["result"], json!({ "output": folder.path("my file é.o") }));
    assert_eq!(folder.link_and_run(&["my file é.o"]), "fib(0) = 0\nfib(1) = 1\n");

    client.replace("ret i32 0", "ret i32 %gone");
    let error = compile(&mut client, json!("other.o"))["error"]["message"].take();
    assert_eq!(error, "cannot compile `my file é.ll`: line 38: value `%gone` is not defined");
    assert!(compile(&mut client, json!("my file é.ll"))["error"]["message"].as_str().unwrap().contains("is the input"));
    assert_eq!(folder.names(), ["my file é.ll", "my file é.o", "program"]);
    assert_eq!(progress_kinds(&client)[..2], ["begin", "end"]);
}

#[test]
fn compile_can_be_cancelled_in_both_ways() {
    let (folder, mut client) = (Folder::with(&[]), Client::start());
    // Code generation for this takes minutes.
    open_file(&mut client, &folder, "module asm \".rept 2000000000\\0A.set x, 1\\0A.endr\"");
    for method in ["$/cancelRequest", "window/workDoneProgress/cancel"] {
        let mut params = compile_params(&client, Value::Null);
        params["workDoneToken"] = method.into();
        let id = client.send_request("workspace/executeCommand", params);
        client.wait_for(|it| it["params"]["token"] == method);
        client.notify(method, json!({ "id": id, "token": method }));
        assert_eq!(client.response(id)["error"]["code"], -32800);
        if progress_kinds(&client).last() != Some(&&json!("end")) {
            client.wait_for(|it| it["params"]["value"]["kind"] == "end");
        }
    }
    assert_eq!(folder.names(), ["my file é.ll"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_worker_is_replaced_and_none_outlives_the_server() {
    use crate::support::processes::{await_end, children};
    let mut client = Client::start();
    client.open("@a = common global i8 1");
    client.diagnostics(&["llvm-verify"]);
    let first = children(client.server.id());
    Folder::with(&[])
        .run_program("sh", &["-c", &format!("kill -9{}", first.iter().map(|id| format!(" {id}")).collect::<String>())])
        .succeeds();
    await_end(&first);

    client.replace("i8 1", "i8 1\n@b = common global i8 1");
    client.diagnostics(&["llvm-verify", "llvm-verify"]);
    let second = children(client.server.id());
    assert!(!second.is_empty());
    drop(client);
    await_end(&second);
}
