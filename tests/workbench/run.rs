//! `ll-analyzer run`, and how an editor gets to it.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::SQUARES;
use crate::client::Client;
use crate::support::{BINARY, Folder, output};

/// Prints `a` and `b` from constructors, its last argument, a byte of stdin, a square root, `y` from an exit handler
/// and `z` from a destructor. With two arguments it calls `exit`, and otherwise it returns.
const PROGRAM: &str = r#"%entry = type { i32, void ()*, i8* }
@llvm.global_ctors = appending global [2 x %entry] [%entry { i32 65535, void ()* @b, i8* null }, %entry { i32 200, void ()* @a, i8* null }]
@llvm.global_dtors = appending global [1 x %entry] [%entry { i32 65535, void ()* @z, i8* null }]
@format = private constant [12 x i8] c" %s %c %.0f\00"
@own = thread_local global double 27.0
declare i32 @putchar(i32)
declare i32 @getchar()
declare i32 @printf(i8*, ...)
declare i32 @atexit(void ()*)
declare void @exit(i32)
declare double @cbrt(double)
define internal void @a() { call i32 @putchar(i32 97) ret void }
define internal void @b() { call i32 @putchar(i32 98) ret void }
define internal void @y() { call i32 @putchar(i32 121) ret void }
define internal void @z() { call i32 @putchar(i32 122) ret void }
define i32 @main(i32 %count, i8** %arguments) {
  call i32 @atexit(void ()* @y)
  %index = sub i32 %count, 1
  %slot = getelementptr i8*, i8** %arguments, i32 %index
  %last = load i8*, i8** %slot
  %byte = call i32 @getchar()
  %cube = load double, double* @own
  %root = call double @cbrt(double %cube)
  call i32 (i8*, ...) @printf(i8* getelementptr ([12 x i8], [12 x i8]* @format, i32 0, i32 0), i8* %last, i32 %byte, double %root)
  %exits = icmp eq i32 %count, 3
  br i1 %exits, label %early, label %late
early:
  call void @exit(i32 9)
  unreachable
late:
  ret i32 42
}"#;

#[track_caller]
fn check_program(options: &[&str]) {
    let folder = Folder::with(&[("a.ll", PROGRAM)]);
    let run = |arguments: &[&str]| {
        let mut command = Command::new(BINARY);
        let done =
            output(command.current_dir(folder.path("")).args(["run", "a.ll"]).args(options).args(arguments), b"!");
        assert_eq!(done.stderr, "");
        (done.status, done.stdout)
    };
    assert_eq!(run(&[]), (42, "ab a.ll ! 3yz".to_owned()));
    assert_eq!(run(&["--", "--llvm", "two words"]), (9, "ab two words ! 3yz".to_owned()));
}

#[test]
fn a_program_has_its_arguments_streams_handlers_and_status() {
    check_program(&[]);
    check_program(&["-O2"]);
}

#[test]
#[ignore = "needs LLVM 14, 15, 19 and 22"]
fn each_version_runs_and_knows_near_matches() {
    for version in ["14", "15", "19", "22"] {
        check_program(&["--llvm", version]);
        super::check_near_matches(&["--llvm", version]);
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn destructors_of_the_cxx_abi_run() {
    let text = "@__dso_handle = external hidden global i8
declare i32 @__cxa_atexit(i32 (i64)*, i64, i8*)
declare i32 @__cxa_thread_atexit_impl(i32 (i64)*, i64, i8*)
declare i32 @putchar(i64)
define i32 @main() {
  call i32 @__cxa_atexit(i32 (i64)* @putchar, i64 98, i8* @__dso_handle)
  call i32 @__cxa_thread_atexit_impl(i32 (i64)* @putchar, i64 97, i8* @__dso_handle)
  ret i32 0
}";
    assert_eq!(Folder::with(&[("a.ll", text)]).run(&["run", "a.ll"]).succeeds().stdout, "ab");
}

#[test]
fn what_cannot_run_says_why() {
    let folder = Folder::with(&[
        ("void.ll", "define internal void @main() { ret void }"),
        ("none.ll", "define void @f() { ret void }"),
        ("broken.ll", "define i32 @main() { ret i32 %gone }"),
        ("unlinked.ll", "declare i32 @nowhere()\ndefine i32 @main() {\n  %r = call i32 @nowhere()\n  ret i32 %r\n}"),
        ("foreign.ll", "target triple = \"wasm32\"\ndefine i32 @main() { ret i32 0 }"),
    ]);
    folder.run(&["run", "void.ll"]).succeeds();
    folder.run(&["run", "void.ll", "--llvm", "none"]).fails(2, "needs an LLVM");
    folder.run(&["run", "none.ll"]).fails(2, "there is no function `main`");
    folder.run(&["run", "broken.ll"]).fails(1, "error[undefined-value]");
    folder.run(&["run", "unlinked.ll"]).fails(2, "neither the module nor the C library defines: nowhere");
    folder.run(&["run", "foreign.ll"]).fails(2, "it is for `wasm32`");
}

#[cfg(target_os = "linux")]
#[test]
fn a_stopped_program_leaves_no_process_and_no_file() {
    use std::io::Read;
    use std::os::unix::process::ExitStatusExt;

    let text = "@mark = constant i8 33\ndeclare i64 @write(i32, i8*, i64)\n\
                define i32 @main() {\n  call i64 @write(i32 1, i8* @mark, i64 1)\n  br label %spin\nspin:\n  br label %spin\n}";
    let folder = Folder::with(&[("a.ll", text)]);
    let mut command = Command::new(BINARY);
    command.args(["run", "a.ll"]).current_dir(folder.path("")).env("TMPDIR", folder.path(""));
    let mut program = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    program.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let children = super::faults::children(program.id());
    // A test that a shell has put in the background ignores SIGINT, and so do its children.
    super::faults::signal(program.id(), "TERM");
    assert_eq!((program.wait().unwrap().signal(), children), (Some(15), Vec::new()));
    assert_eq!(folder.names(), ["a.ll"]);
}

#[test]
fn the_editor_gets_a_lens_and_a_command_line_for_the_unsaved_buffer() {
    assert!(Client::start().capabilities["codeLensProvider"].is_null());
    let mut client = Client::with(json!({ "experimental": { "runInTerminal": true } }), Value::Null);
    client.open(SQUARES);
    client.replace("@sum(i32 4)", "@sum(i32 5)");
    let lens = client.at("codeLens", "define")[0].take();
    assert!(lens["range"] == client.range_of("@main") && lens["command"]["command"] == "ll-analyzer.runMain");

    let line = client.view("prepareRun", "@main", json!({}));
    let arguments: Vec<String> = serde_json::from_value(line["args"].clone()).unwrap();
    assert_eq!(output(Command::new(line["program"].as_str().unwrap()).args(&arguments), b"").status, 30);

    client.replace("@main", "@other");
    client.refuses("prepareRun", "", json!({}), "there is no function `main`");
    let copy = Path::new(&arguments[arguments.len() - 2]);
    assert!(copy.is_file());
    client.notify("exit", Value::Null);
    client.server.wait().unwrap();
    assert!(!copy.parent().unwrap().exists());
}
