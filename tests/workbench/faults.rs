//! The worker's faults. The server goes on after each, and no process is left behind.

use std::collections::HashSet;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::SQUARES;
use crate::client::Client;
use crate::support::{BINARY, Folder, output};

const INVALID: &str = "@a = common global i8 1\n";
const CRASHING: &str = "define void @f(ptr %p, i32 %n) {
  call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, i32 %n, <2 x i1> undef, <2 x i8> undef)
  ret void
}
declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, i32, <2 x i1>, <2 x i8>)";

fn status(process: u32, key: &str) -> Option<String> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().next()?.to_owned())
}

fn is_running(process: u32) -> bool {
    status(process, "State:").is_some_and(|state| state != "Z")
}

/// Those that have ended but are not yet waited for, too.
pub fn children(parent: u32) -> Vec<u32> {
    let all = std::fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    all.filter(|&process| status(process, "PPid:") == Some(parent.to_string())).collect()
}

pub fn signal(process: u32, name: &str) {
    output(Command::new("sh").arg("-c").arg(format!("kill -s {name} {process}")), b"").succeeds();
}

#[track_caller]
fn eventually(is_true: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_true() {
        assert!(start.elapsed() < Duration::from_secs(30));
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A server whose LLVM has had its say, and its idle workers.
fn settled() -> (Client, Vec<u32>) {
    let mut client = Client::start();
    client.open(&format!("{SQUARES}{INVALID}"));
    client.diagnostics(&["llvm-verify"]);
    let workers = children(client.server.id());
    assert!(!workers.is_empty());
    (client, workers)
}

/// Asks for assembly without waiting for it.
fn request_assembly(client: &mut Client) -> u64 {
    let argument = json!({ "uri": client.uri, "position": client.range_of("@main")["start"] });
    client
        .send_request("workspace/executeCommand", json!({ "command": "ll-analyzer.assembly", "arguments": [argument] }))
}

#[test]
fn an_idle_worker_that_is_killed_is_replaced() {
    let (mut client, workers) = settled();
    workers.iter().for_each(|&worker| signal(worker, "KILL"));
    client.replace(INVALID, &format!("{INVALID}@b = common global i8 2\n"));
    client.diagnostics(&["llvm-verify", "llvm-verify"]);
}

#[test]
fn a_worker_that_is_killed_at_work_does_not_blame_the_file() {
    let (mut client, workers) = settled();
    workers.iter().for_each(|&worker| signal(worker, "STOP"));
    let request = request_assembly(&mut client);
    // Long enough for the job to have gone to the worker.
    std::thread::sleep(Duration::from_millis(300));
    workers.iter().for_each(|&worker| signal(worker, "KILL"));
    assert_eq!(client.response(request)["result"]["function"], "main");
}

#[test]
fn a_worker_that_hangs_is_ended_by_an_edit_or_a_cancellation() {
    let (mut client, workers) = settled();
    workers.iter().for_each(|&worker| signal(worker, "STOP"));
    let request = request_assembly(&mut client);
    std::thread::sleep(Duration::from_millis(300));
    assert!(client.at("hover", "@unrelated").is_object());
    client.notify("$/cancelRequest", json!({ "id": request }));
    assert_eq!(client.response(request)["error"]["code"], -32800);
    eventually(|| !workers.iter().all(|&worker| is_running(worker)));

    // More than a pipe holds, so that even sending it hangs.
    eventually(|| children(client.server.id()).into_iter().any(is_running));
    let workers: Vec<_> = children(client.server.id()).into_iter().filter(|&it| is_running(it)).collect();
    workers.iter().for_each(|&worker| signal(worker, "STOP"));
    for _ in &workers {
        client.replace(INVALID, &format!("{INVALID};{}\n", " ".repeat(100_000 / workers.len())));
        std::thread::sleep(Duration::from_millis(300));
    }
    client.replace(INVALID, &format!("{INVALID}@b = common global i8 2\n"));
    client.diagnostics(&["llvm-verify", "llvm-verify"]);
    eventually(|| !workers.iter().any(|&worker| is_running(worker)));
}

#[test]
fn running_out_of_time_or_memory_is_a_diagnostic() {
    let check = |variable, limit, text: &str| {
        output(Command::new(BINARY).args(["check", "-"]).env(variable, limit), text.as_bytes())
    };
    let large: String = (0..20_000).map(|n| format!("define i8 @f{n}(i8 %x) {{ ret i8 %x }}\n")).collect();
    check("LL_ANALYZER_TIME_LIMIT", "0", &large).fails(1, "LLVM did not finish within 0 seconds");
    let huge = "@a = global <100000000 x i64> splat (i64 1)";
    check("LL_ANALYZER_MEMORY_LIMIT", "200", huge).fails(1, "more than the limit of 200 MiB");
}

#[test]
fn a_file_that_crashes_llvm_causes_no_restart_loop() {
    let mut client = Client::start();
    client.open(CRASHING);
    client.diagnostics(&["llvm-crash"]);
    let mut seen = HashSet::new();
    for _ in 0..50 {
        seen.extend(children(client.server.id()).into_iter().filter(|&it| is_running(it)));
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(seen.len() <= 2, "{seen:?}");
    client.replace("i32 %n, <2", "i32 1, <2");
    client.replace("declare", &format!("{INVALID}declare"));
    client.diagnostics(&["llvm-verify"]);
}

#[test]
fn workers_end_with_a_server_that_is_killed() {
    let (mut client, workers) = settled();
    client.server.kill().unwrap();
    eventually(|| !workers.iter().any(|&worker| is_running(worker)));
}

#[test]
fn a_library_that_is_missing_or_is_not_llvm_is_said_once() {
    let folder = Folder::with(&[("a.ll", SQUARES), ("text.so", "INPUT(libLLVM.so)"), ("empty.c", "int unrelated;")]);
    folder.run_program("cc", &["-shared", "empty.c", "-o", "other.so"]).succeeds();
    for (name, words) in [("gone.so", "cannot use"), ("text.so", "cannot load"), ("other.so", "it is not LLVM")] {
        folder.run(&["check", "a.ll", "--llvm", name]).fails(2, words);
        let mut client = Client::with(json!({}), json!({ "llvm": folder.path(name) }));
        client.open(&SQUARES.replace("ret i32 %more", "ret i32 %gone"));
        client.diagnostics(&["undefined-value"]);
        client.refuses("assembly", "@main", json!({}), words);
        let is_message = |it: &&Value| it["method"] == "window/showMessage";
        assert_eq!(client.received.iter().filter(is_message).count(), 1);
    }
}

#[test]
fn the_workers_memory_stays_flat() {
    let mut client = Client::start();
    client.open(SQUARES);
    let mut kilobytes_after = |rounds: std::ops::Range<usize>| {
        for round in rounds {
            client.replace("global i32 ", &format!("global i32 {round} ;"));
            client.view("assembly", "%term =", json!({ "options": { "optimization": "1" } }));
            client.diagnostics(&[]);
        }
        let workers = children(client.server.id());
        assert!((1..=4).contains(&workers.len()), "{workers:?}");
        workers.iter().filter_map(|&worker| status(worker, "RssAnon:")?.parse::<u64>().ok()).max().unwrap()
    };
    let (early, late) = (kilobytes_after(0..50), kilobytes_after(50..300));
    assert!(late < early + 10_000, "from {early} to {late} kB");
}
