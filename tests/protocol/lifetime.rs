//! The server ends with the editor.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use super::TEXT;
use super::running::{prepare_run, strings};
use crate::client::Client;
use crate::support::processes::{await_end, children};

/// Longer than the server takes to look at the editor's process.
const A_WHILE: Duration = Duration::from_millis(800);

/// A process that ends when it is dropped, if not before.
fn idle_process() -> Child {
    Command::new("cat").stdin(Stdio::piped()).spawn().unwrap()
}

#[test]
fn the_server_ends_with_the_editors_process_though_stdin_stays_open() {
    for is_on_command_line in [false, true] {
        let mut editor = idle_process();
        let flag = format!("--clientProcessId={}", editor.id());
        let mut client = if is_on_command_line { Client::spawn(&["--stdio", &flag]) } else { Client::spawn(&[]) };
        let process = if is_on_command_line { None } else { Some(editor.id()) };
        client.initialize(json!({ "capabilities": {}, "processId": process }));
        client.open(TEXT);
        std::thread::sleep(A_WHILE);
        let run = prepare_run(&mut client, "@main");
        let copy = std::path::Path::new(strings(&run["args"]).into_iter().nth_back(1).unwrap());
        assert!(copy.exists());
        let all = [children(client.server.id()), vec![client.server.id()]].concat();

        // It stays a zombie for now.
        editor.kill().unwrap();
        await_end(&all);
        assert_eq!((client.server.wait().unwrap().code(), copy.exists()), (Some(1), false));
        editor.wait().unwrap();
    }
}

#[test]
fn a_process_number_from_another_machine_does_not_end_the_server() {
    let mut client = Client::spawn(&[]);
    client.initialize(json!({ "capabilities": {}, "processId": i32::MAX }));
    std::thread::sleep(A_WHILE);
    assert!(client.request("shutdown", Value::Null)["error"].is_null());
}
