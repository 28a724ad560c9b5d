//! `run` does what the linked program does. The oracle is that program.
#![cfg(all(target_os = "linux", target_env = "gnu", target_arch = "x86_64"))]

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};

use super::case;
use crate::support::{BINARY, Folder, repository};

#[derive(Debug, PartialEq)]
struct Behaviour {
    status: Option<i32>,
    signal: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Behaviour {
    /// A program that a signal has ended may be followed by our report, which `running/` tests.
    fn without_report(mut self) -> Behaviour {
        if let (Some(_), Some(start)) = (self.signal, self.stderr.find("error: ")) {
            self.stderr.truncate(start);
        }
        self
    }
}

fn observe(command: &mut Command, folder: &Folder) -> Behaviour {
    folder.write("input", "first line\nsecond line\n");
    let input = std::fs::File::open(folder.path("input")).unwrap();
    let done = command.args(["one", "two words"]).current_dir(folder.path("")).stdin(input).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Behaviour {
        status: done.status.code(),
        signal: done.status.signal(),
        stdout: text(done.stdout),
        stderr: text(done.stderr),
    }
}

/// Runs `a.ll` in a folder, and checks that no temporary file is left.
fn run(folder: &Folder, options: &[&str], has_compiler: bool) -> Behaviour {
    let temporary = Folder::with(&[]);
    let mut command = Command::new(BINARY);
    command.args(["run", "a.ll"]).args(options).arg("--").env("TMPDIR", temporary.path(""));
    if !has_compiler {
        command.env("PATH", temporary.path(""));
    }
    let behaviour = observe(&mut command, folder);
    assert_eq!(temporary.names(), [""; 0]);
    behaviour
}

fn linked(folder: &Folder, object: &str) -> Behaviour {
    folder.run_program("cc", &[object, "-o", "program", "-lm", "-l:libstdc++.so.6", "-l:libatomic.so.1"]).succeeds();
    observe(Command::new(folder.path("program")).arg0("a.ll"), folder)
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(repository().join("tests/meaning/running").join(name)).unwrap()
}

/// The parts of `programs.ll`, each with its title. That of a program for the JIT starts with `plain`.
fn programs() -> Vec<(String, String)> {
    let text = sample("programs.ll");
    let parts = text.split("\n;--- ").skip(1).map(|part| part.split_once('\n').unwrap());
    parts.map(|(title, text)| (title.to_owned(), text.to_owned())).collect()
}

#[test]
fn the_cases_succeed() {
    for name in ["run-skips-init-array.ll", "run-constructor-arguments.ll", "run-external-tls.ll"] {
        let done = run(&Folder::with(&[("a.ll", &case(name))]), &[], true);
        assert_eq!((done.status, done.stderr.as_str()), (Some(0), ""), "{name}");
    }
}

#[test]
fn a_program_does_what_it_does_when_linked_and_only_a_plain_one_needs_no_linker() {
    let programs = programs();
    assert_eq!(programs.len(), 21);
    for (title, text) in programs {
        let folder = Folder::with(&[("a.ll", &text)]);
        folder.run(&["compile", "a.ll"]).succeeds();
        let expected = linked(&folder, "a.o");
        assert_eq!(run(&folder, &[], true).without_report(), expected, "{title}");
        let without_compiler = run(&folder, &[], false).without_report();
        if title.starts_with("plain") {
            assert_eq!(without_compiler, expected, "{title}");
        } else {
            assert!(without_compiler.stderr.contains("there is no `cc`"), "{title}: {without_compiler:?}");
        }
    }
}

#[test]
#[ignore = "needs LLVM 14, 15, 19 and 22"]
fn each_version_does_what_the_linked_program_does() {
    for (title, text) in programs() {
        let needs_linker = title.starts_with("typed");
        if !needs_linker && !title.starts_with("plain") {
            continue;
        }
        let folder = Folder::with(&[("a.ll", &text)]);
        folder.run(&["compile", "a.ll"]).succeeds();
        let expected = linked(&folder, "a.o");
        for version in ["14", "15", "19", "22"] {
            assert_eq!(
                run(&folder, &["--llvm", version], needs_linker).without_report(),
                expected,
                "{title} with LLVM {version}"
            );
        }
    }
}

#[test]
#[ignore = "needs clang 22"]
fn c_and_cxx_do_what_clangs_own_program_does() {
    for source in ["start_and_end.c", "process.c", "library.cpp"] {
        for level in ["-O0", "-O2"] {
            let folder = Folder::with(&[(source, &sample(source))]);
            folder.run_program("clang-22", &[source, level, "-g", "-S", "-emit-llvm", "-o", "a.ll"]).succeeds();
            folder.run_program("clang-22", &[source, level, "-c", "-o", "clang.o"]).succeeds();
            let expected = linked(&folder, "clang.o");
            assert_eq!(expected.status, Some(7), "{source}: {expected:?}");
            assert_eq!(run(&folder, &["--llvm", "22"], true), expected, "{source} {level}");
        }
    }
}

#[test]
fn a_main_without_a_status_or_an_external_name_runs_linked_too() {
    let text = "@own = thread_local global i32 33\ndeclare i32 @putchar(i32)\ndefine internal void @main() {\n  \
                %c = load volatile i32, ptr @own\n  call i32 @putchar(i32 %c)\n  ret void\n}";
    for options in [&[][..], &["-O2"]] {
        let done = run(&Folder::with(&[("a.ll", text)]), options, true);
        assert_eq!((done.status, done.stdout.as_str(), done.stderr.as_str()), (Some(0), "!", ""));
    }
}

#[test]
fn a_program_that_is_stopped_while_it_is_linked_leaves_no_file() {
    use std::os::unix::fs::PermissionsExt;

    let folder = Folder::with(&[("a.ll", &case("run-skips-init-array.ll")), ("cc", "#!/bin/sh\nkill -TERM $PPID\n")]);
    std::fs::set_permissions(folder.path("cc"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = Command::new(BINARY);
    command.args(["run", "a.ll"]).current_dir(folder.path("")).stdin(Stdio::null());
    let status = command.env("PATH", folder.path("")).env("TMPDIR", folder.path("")).status().unwrap();
    assert_eq!(status.signal(), Some(15));
    assert_eq!(folder.names(), ["a.ll", "cc"]);
}
