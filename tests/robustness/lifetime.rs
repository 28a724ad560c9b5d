//! A long session leaves memory flat, and its end leaves no process behind.

use serde_json::{Value, json};

use super::VALID;
use crate::client::Client;
use crate::support::processes::{await_end, children, resident_size};

/// Less than a copy of the text for each edit, or an empty document for each opening, would come to.
const NOISE: usize = 8 << 20;

/// Runs rounds of some work, and compares the memory of the server and of its largest worker early and late. Each
/// figure is the least of several, since the allocator returns memory when it sees fit.
fn assert_flat(mut round: impl FnMut(&mut Client)) {
    let mut client = Client::start();
    let sizes = [(); 10].map(|()| {
        round(&mut client);
        let server = client.server.id();
        [resident_size(server), children(server).into_iter().map(resident_size).max().unwrap_or(0)]
    });
    for process in 0..2 {
        let early = sizes[1..4].iter().map(|it| it[process]).max().unwrap();
        let late = sizes[7..].iter().map(|it| it[process]).min().unwrap();
        assert!(early > 0 && late < early + NOISE, "{sizes:?}");
    }
}

/// A verifier error shows that the worker has read it.
fn module(name: usize) -> String {
    format!("@a = common global i8 1\n@name{name} = constant [4000 x i8] c\"{name:04000}\"\n{VALID}")
}

#[test]
fn ten_thousand_edits_leave_memory_flat() {
    assert_flat(|client| {
        if client.version == 0 {
            client.open(&module(0));
        }
        for turn in 0..500 {
            let added = format!("@new{0} = global i{0} 0\n", client.version);
            client.replace("@a =", &format!("{added}@a ="));
            if turn % 25 == 0 {
                assert!(client.at("hover", "@new").is_object());
            }
            client.replace(&added, "");
            if turn % 25 == 0 {
                client.diagnostics(&["llvm-verify"]);
            }
        }
        client.received.clear();
    });
}

#[test]
fn a_thousand_opens_and_closes_leave_memory_flat() {
    assert_flat(|client| {
        for _ in 0..100 {
            client.uri = format!("untitled:{}", client.version);
            client.open(&module(client.version as usize));
            client.diagnostics(&["llvm-verify"]);
            client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri } }));
            client.received.clear();
        }
    });
}

#[test]
fn an_editor_that_dies_leaves_no_process_even_in_a_compile() {
    let mut client = Client::start();
    // Code generation for this takes minutes.
    client.open("module asm \".rept 2000000000\\0A.set x, 1\\0A.endr\"");
    let folder = crate::support::Folder::with(&[]);
    let argument = json!({ "uri": client.uri, "output": folder.path("a.o") });
    let params = json!({ "command": "ll-analyzer.compile", "arguments": [argument], "workDoneToken": "work" });
    client.send_request("workspace/executeCommand", params);
    client.wait_for(|it: &Value| it["params"]["token"] == "work");
    let mut all = children(client.server.id());
    assert!(!all.is_empty());
    all.push(client.server.id());

    drop(client.server.stdin.take());
    await_end(&all);
    assert_eq!((client.server.wait().unwrap().code(), folder.names()), (Some(1), Vec::new()));
}
