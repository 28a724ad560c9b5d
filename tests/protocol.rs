//! The server keeps to LSP 3.17, and to what the client says it can do.

mod capabilities;
mod edits;
#[cfg(target_os = "linux")]
mod lifetime;
#[cfg(target_os = "linux")]
mod running;
mod uris;

use serde_json::{Value, json};

use crate::client::Client;

const METHOD_NOT_FOUND: i64 = -32601;

const TEXT: &str = "%pair = type { i32, i32 }
@limit = constant i32 7
declare void @unused()

; Two lines
; of comment.
define i32 @scale(i32 %n, i32 %by) {
entry:
  %slot = alloca %pair
  %product = mul i32 %n, 2
  ret i32 %product
}

define i32 @main() {
  %result = call i32 @scale(i32 1, i32 2)
  ret i32 %result
}
";

/// A client that has these capabilities and no others, with `TEXT` open.
fn client_with_only(capabilities: Value) -> Client {
    let mut client = Client::spawn(&[]);
    client.initialize(json!({ "capabilities": capabilities }));
    client.open(TEXT);
    client
}

fn execute(client: &mut Client, command: &str, argument: &Value) -> u64 {
    client.send_request("workspace/executeCommand", json!({ "command": command, "arguments": [argument] }))
}

#[test]
fn an_unknown_request_is_answered_and_an_unknown_notification_is_not() {
    let mut client = Client::start();
    client.notify("$/unheardOf", json!({}));
    for method in ["$/unheardOf", "unheardOf"] {
        let id = client.send_request(method, json!({}));
        let response = client.wait_for(|it| it["method"].is_null());
        assert_eq!((&response["id"], &response["error"]["code"]), (&json!(id), &json!(METHOD_NOT_FOUND)));
    }
}

#[test]
fn shutdown_takes_empty_parameters() {
    for params in [json!({}), json!([]), Value::Null] {
        let mut client = Client::start();
        assert_eq!(client.request("shutdown", params.clone()).get("result"), Some(&Value::Null), "{params}");
        client.notify("exit", params);
        assert_eq!(client.server.wait().unwrap().code(), Some(0));
    }
}

#[test]
fn llvms_errors_come_and_go_with_the_number_of_sections() {
    let sections: String = (1..200).map(|index| format!(";--- {index}.ll\n@a = global i8 {}\n", index % 100)).collect();
    let mut client = Client::start();
    client.open(&format!(";--- faulty.ll\n@a = common global i8 1\n{sections};--- last.ll\n"));
    assert_eq!(client.first_diagnostics(), json!([]));
    client.replace(";--- last.ll", "; gone");
    assert_eq!(client.diagnostics(&["llvm-verify"])[0]["range"]["start"]["line"], 1);
    // As when it is opened like this.
    client.replace("; gone", ";--- last.ll");
    assert_eq!(client.first_diagnostics(), json!([]));
}
