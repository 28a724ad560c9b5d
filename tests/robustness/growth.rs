//! Four times the input costs about four times the processor time, where a quadratic step would cost sixteen.

use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;

use super::limits::capped;
use crate::client::Client;
use crate::support::processes::resident_size;
use crate::support::{BINARY, Folder};

/// Halfway between linear and quadratic growth, as a factor.
const MAX_GROWTH: f64 = 8.0;
/// The system counts in hundredths of a second, so a shorter time than this says little.
const LEAST_SECONDS: f64 = 0.05;

/// A busy neighbour can slow one run by its caches, so only three bad pairs in a row fail.
#[track_caller]
fn assert_linear(what: &str, size: usize, seconds_for: impl Fn(usize) -> f64) {
    let mut pairs = Vec::new();
    for _ in 0..3 {
        let (small, large) = (seconds_for(size / 4), seconds_for(size));
        println!("{what:.70?}: from {small:.2} s to {large:.2} s");
        if large < MAX_GROWTH * small.max(LEAST_SECONDS) {
            return;
        }
        pairs.push((small, large));
    }
    panic!("{what}: seconds for {} and for {size}: {pairs:?}", size / 4);
}

/// The processor time of a command on a text, which must end with this status.
#[track_caller]
fn command_seconds(command: &[&str], text: &str, status: i32) -> f64 {
    let folder = Folder::with(&[("a.ll", text)]);
    let output = capped(&folder, &[command, &["a.ll"]].concat());
    assert_eq!(output.status, status, "{command:?} {text:.60}: {:.300}", output.stderr);
    // The shell's own times and those of its children, each as `0m1.25s`.
    let seconds = |time: &str| {
        let (minutes, seconds) = time.trim_end_matches('s').split_once('m').unwrap();
        60.0 * minutes.parse::<f64>().unwrap() + seconds.replace(',', ".").parse::<f64>().unwrap()
    };
    String::from_utf8(folder.read("times")).unwrap().split_whitespace().map(seconds).sum()
}

/// The processor time of a server, without its workers, that opens a text and does some work.
fn server_seconds(text: &str, work: impl Fn(&mut Client)) -> f64 {
    let mut client = Client::start();
    client.open(text);
    client.first_diagnostics();
    work(&mut client);
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", client.server.id())).unwrap();
    let user_and_system = stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(2);
    user_and_system.map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn function(body: &str) -> String {
    format!("define void @f(ptr %p) {{\n{body}  ret void\n}}\n")
}

fn with_expressions_to_hoist(count: usize) -> String {
    function(&lines(count, |n| format!("  store i64 and (i64 ptrtoint (ptr @f to i64), i64 {n}), ptr %p\n")))
}

const FIX: &[&str] = &["check", "--fix", "--format", "short"];

#[test]
fn repetition_costs_no_more_than_its_size() {
    type Text = fn(usize) -> String;
    let cases: [(Text, i32); _] = [
        (|count| "/* \n".repeat(count), 1),
        (|count| "@g = global i8 0\n".repeat(count), 1),
        (|count| "define void @f() {\n".repeat(count), 1),
        (|count| function(&"  %1 = add i8 %1, 1\n".repeat(count)), 1),
        (|count| function(&"  %a = add i8 %b, 1\n".repeat(count)), 1),
        (|count| function(&"  ret void\n".repeat(count)), 0),
    ];
    for (text, status) in cases {
        for command in [&["inspect"], FIX] {
            let command = [command, &["--llvm", "none"]].concat();
            assert_linear(&format!("{} {}", command[0], text(1)), 6000, |count| {
                command_seconds(&command, &text(count), status)
            });
        }
    }
}

#[test]
fn fixes_cost_no_more_than_their_number() {
    let old_loads = |count| function(&lines(count, |n| format!("  %v{n} = load i8* %p\n")));
    let repeated_declarations = |count| lines(count, |n| format!("declare void @f{n}()\n").repeat(2));
    for text in [old_loads, repeated_declarations] {
        assert_linear(&text(1), 4000, |count| command_seconds(FIX, &text(count), 0));
    }
    assert_linear("hoisting", 16_000, |count| command_seconds(FIX, &with_expressions_to_hoist(count), 0));
}

#[test]
fn code_actions_among_many_expressions_to_hoist_cost_no_more_than_their_number() {
    let ask = |client: &mut Client| {
        let expression = client.range_of("and (");
        let actions = client.actions(&expression, json!(null));
        assert!(actions.iter().any(|it| it["kind"] == "quickfix"), "{actions:?}");
    };
    assert_linear("code actions", 16_000, |count| server_seconds(&with_expressions_to_hoist(count), ask));
}

#[test]
fn naming_values_that_repeat_a_number_costs_no_more_than_their_number() {
    let name_values = |client: &mut Client| {
        let arguments = json!([{ "uri": client.uri, "action": "nameValues" }]);
        let command = json!({ "command": "ll-analyzer.refactor", "arguments": arguments });
        assert_eq!(client.request("workspace/executeCommand", command)["result"]["changed"], true);
    };
    let text = |count| function(&"  %1 = add i8 %1, 1\n".repeat(count));
    assert_linear("naming", 8000, |count| server_seconds(&text(count), name_values));
}

/// The module of one dump takes 30 kB, however little text it has.
#[test]
fn extract_refuses_many_dumps_without_keeping_their_modules() {
    const MAX_BYTES_PER_DUMP: usize = 5000;
    let peak_memory = |count: usize| {
        let dump = format!("; *** IR Dump After APass on f ***\n{}", function(""));
        let folder = Folder::with(&[("a.ll", &dump.repeat(count))]);
        let mut command = Command::new(BINARY);
        command.args(["extract", "--function", "f"]).arg(folder.path("a.ll")).stderr(Stdio::piped());
        let (mut child, mut peak) = (command.spawn().unwrap(), 0);
        while child.try_wait().unwrap().is_none() {
            peak = peak.max(resident_size(child.id()));
            std::thread::sleep(Duration::from_millis(2));
        }
        let stderr = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
        assert!(stderr.contains(&format!("{count} parts or dumps define `f`")), "{stderr}");
        peak
    };
    let (small, large) = (peak_memory(2000), peak_memory(8000));
    assert!(large < small + 6000 * MAX_BYTES_PER_DUMP, "from {small} to {large} bytes");
}
