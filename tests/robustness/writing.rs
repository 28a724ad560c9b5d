//! What writing a file keeps, and output that cannot be written.

use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use super::{FIXABLE, READERS, VALID};
use crate::support::{BINARY, Folder};

/// Each command that writes a file, and that file.
const WRITERS: &[(&[&str], &str)] = &[
    (&["compile", "valid.ll"], "valid.o"),
    (&["fmt", "valid.ll"], "valid.ll"),
    (&["check", "--fix", "fixable.ll"], "fixable.ll"),
];

/// Runs each writer through a wrapper, and checks that it says why it has failed and leaves the folder as it was.
fn assert_nothing_is_lost(prepare: impl Fn(&Folder, &str), wrapper: &[&str], reason: &str) {
    // Large enough for a write to stop halfway.
    let data = format!("@data = constant [9000 x i8] c\"{:09000}\"\n", 1);
    let (valid, fixable) = (format!("{VALID}{data}"), format!("{FIXABLE}{data}"));
    let files = [("fixable.ll", &*fixable), ("valid.ll", &*valid), ("valid.o", "an older object")];
    for (command, written) in WRITERS {
        let folder = Folder::with(&files);
        prepare(&folder, written);
        let output = folder.run_program("env", &[wrapper, &[BINARY], command].concat());
        std::fs::set_permissions(folder.path(""), Permissions::from_mode(0o700)).unwrap();
        output.fails(2, &format!("cannot write `{written}`: {reason}"));
        assert_eq!(folder.names(), files.map(|(name, _)| name));
        assert!(files.iter().all(|(name, text)| folder.read(name) == text.as_bytes()));
    }
}

#[test]
fn a_full_disk_leaves_the_old_file_whole() {
    // A limit on the size of files makes a write fail halfway, as a full disk does.
    let wrapper = ["sh", "-c", "trap '' XFSZ; ulimit -f 2; exec \"$0\" \"$@\""];
    assert_nothing_is_lost(|_, _| {}, &wrapper, "File too large");
    let elsewhere = Folder::with(&[]);
    let link = |folder: &Folder, name: &str| std::fs::hard_link(folder.path(name), elsewhere.path(name)).unwrap();
    assert_nothing_is_lost(link, &wrapper, "File too large");
}

#[test]
fn a_read_only_folder_leaves_the_old_file_whole() {
    // Root obeys permissions only once it has given up this capability.
    let wrapper: &[_] =
        if is_root() { &["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] } else { &[] };
    let protect =
        |folder: &Folder, _: &str| std::fs::set_permissions(folder.path(""), Permissions::from_mode(0o500)).unwrap();
    assert_nothing_is_lost(protect, wrapper, "permission denied");
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let protect = |folder: &Folder, name: &str| {
        std::fs::set_permissions(folder.path(name), Permissions::from_mode(0o444)).unwrap()
    };
    assert_nothing_is_lost(protect, &[], "it is read-only");
}

/// The status and stderr of each command that prints, when stdout does not take the text.
fn print_to(stdout: impl Fn() -> Stdio) -> Vec<(String, Option<i32>, String)> {
    // The hint gives `check` something to print.
    let folder = Folder::with(&[("a.ll", &format!("{VALID}@unused = private global i8 0\n"))]);
    let readers = READERS.iter().filter(|it| !matches!(it[0], "fmt" | "run")).map(|it| [it, &["a.ll"][..]].concat());
    let others =
        [vec!["fmt", "-"], vec!["check", "--fix", "--format", "short", "-"], vec!["llvm"], vec!["completions", "bash"]];
    let run = |arguments: Vec<&str>| {
        let mut command = Command::new(BINARY);
        command.args(&arguments).current_dir(folder.path("")).stdout(stdout());
        let output = command.stdin(std::fs::File::open(folder.path("a.ll")).unwrap()).output().unwrap();
        (arguments.join(" "), output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    readers.chain(others).map(run).collect()
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for (command, status, stderr) in print_to(|| std::io::pipe().unwrap().1.into()) {
        assert_eq!((status, stderr.as_str()), (Some(2), ""), "{command}");
    }
}

#[test]
fn a_full_disk_behind_stdout_is_an_error() {
    let full = || std::fs::File::options().write(true).open("/dev/full").unwrap().into();
    for (command, status, stderr) in print_to(full) {
        assert!(status == Some(2) && stderr.contains("No space left"), "{command}: {status:?} {stderr}");
    }
}

const WRITTEN: [(&str, &str); 3] = [("fixable.ll", FIXABLE), ("valid.ll", VALID), ("valid.o", "an older object")];

fn is_root() -> bool {
    std::fs::metadata("/proc/self").unwrap().uid() == 0
}

#[test]
fn owner_permissions_attributes_and_hard_links_survive() {
    for (command, written) in WRITERS {
        for has_link in [false, true] {
            let folder = Folder::with(&WRITTEN);
            let (path, old) = (folder.path(written), folder.read(written));
            xattr::set(&path, "user.origin", b"a frontend").unwrap();
            std::fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
            // Only root can give a file away.
            if is_root() {
                std::os::unix::fs::chown(&path, Some(1234), Some(5678)).unwrap();
            }
            if has_link {
                std::fs::hard_link(&path, folder.path("link")).unwrap();
            }
            let identity = || {
                let file = path.metadata().unwrap();
                (file.uid(), file.gid(), file.mode(), file.nlink(), xattr::get(&path, "user.origin").unwrap())
            };
            let before = (identity(), folder.names());
            folder.run(command).succeeds();
            assert_eq!((identity(), folder.names()), before, "{command:?}");
            assert_ne!(folder.read(written), old);
            assert!(!has_link || folder.read("link") == folder.read(written));
        }
    }
}

#[test]
fn two_hard_links_to_a_file_are_one_file() {
    let folder = Folder::with(&[("a.ll", FIXABLE)]);
    std::fs::hard_link(folder.path("a.ll"), folder.path("b.ll")).unwrap();
    folder.run(&["check", "--fix", "."]).fails(0, "Checked 1 file");
    assert_ne!(folder.read("b.ll"), FIXABLE.as_bytes());
}

/// Runs each writer with a library that runs a shell command when a file is flushed to disk, which is when the
/// temporary file is complete. In that command, `$PPID` is the writer and `$WRITTEN` its file.
fn while_writing(script: &str, wrapper: &[&str], check: impl Fn(&Folder, &str, std::process::Output)) {
    const HOOK: &str = r#"#include <stdio.h>
#include <stdlib.h>
int fdatasync(int file) {
  unsetenv("LD_PRELOAD");
  return pclose(popen(getenv("HOOK"), "w"));
}"#;
    let library = Folder::with(&[("hook.c", HOOK)]);
    library.run_program("cc", &["-shared", "-fPIC", "hook.c", "-o", "hook.so"]).succeeds();
    for (arguments, written) in WRITERS {
        let folder = Folder::with(&WRITTEN);
        std::fs::set_permissions(folder.path(written), Permissions::from_mode(0o600)).unwrap();
        let mut command = Command::new("env");
        command.args(wrapper).arg(BINARY).args(*arguments).current_dir(folder.path(""));
        command.env("LD_PRELOAD", library.path("hook.so")).env("HOOK", script).env("WRITTEN", written);
        check(&folder, written, command.output().unwrap());
    }
}

#[test]
fn a_source_that_has_changed_since_it_was_read_is_not_overwritten() {
    while_writing("echo '; new' > $WRITTEN", &[], |folder, written, output| {
        assert_eq!(folder.names(), WRITTEN.map(|(name, _)| name));
        if written.ends_with(".ll") {
            assert_eq!((output.status.code(), folder.read(written)), (Some(2), b"; new\n".to_vec()));
            assert!(String::from_utf8(output.stderr).unwrap().contains("it has changed since it was read"));
        }
    });
}

#[test]
fn an_interrupt_leaves_no_temporary_file() {
    for signal in [1, 2, 15] {
        while_writing(&format!("kill -{signal} $PPID"), &["--default-signal"], |folder, _, output| {
            assert_eq!(output.status.signal(), Some(signal));
            assert_eq!(folder.names(), WRITTEN.map(|(name, _)| name));
        });
    }
    while_writing("kill -HUP $PPID", &["--ignore-signal=HUP"], |_, _, output| assert!(output.status.success()));
}

#[test]
fn the_temporary_file_of_a_private_file_is_private() {
    while_writing("stat -c %a .tmp*", &[], |_, _, output| assert_eq!(output.stdout, b"600\n"));
}

#[test]
fn output_goes_to_a_named_pipe_and_to_an_open_stream() {
    let folder = Folder::with(&[("a.ll", VALID), ("log", "earlier\n")]);
    let expected = folder.run(&["compile", "a.ll", "--emit", "asm", "-o", "-"]).succeeds().stdout;
    let shell = |script| folder.run_program("timeout", &["20", "sh", "-c", script, BINARY]).succeeds().stdout;
    assert_eq!(shell("mkfifo pipe.s; cat pipe.s & $0 compile a.ll -o pipe.s && wait"), expected);
    assert_eq!(shell("$0 compile a.ll --emit asm -o /dev/stdout >> log && cat log"), format!("earlier\n{expected}"));
}

#[test]
fn a_pipe_is_not_rewritten() {
    let folder = Folder::with(&[("fixable.ll", FIXABLE), ("valid.ll", VALID)]);
    for script in ["cat valid.ll | $0 fmt /dev/stdin", "cat fixable.ll | $0 check --fix /dev/stdin"] {
        folder.run_program("sh", &["-c", script, BINARY]).fails(2, "it is not a regular file");
    }
}

#[test]
fn the_input_is_not_overwritten_under_any_name() {
    let folder = Folder::with(&[("a.ll", VALID)]);
    std::fs::hard_link(folder.path("a.ll"), folder.path("link.o")).unwrap();
    for rest in
        ["- -o a.ll < a.ll", "/dev/stdin -o a.ll < a.ll", "a.ll -o link.o", "a.ll -o - >> a.ll", "- < a.ll >> a.ll"]
    {
        folder.run_program("sh", &["-c", &format!("$0 compile {rest}"), BINARY]).fails(2, "is the input");
        assert_eq!(folder.read("a.ll"), VALID.as_bytes());
    }
}

#[test]
fn the_ending_of_the_output_chooses_what_is_written() {
    let folder = Folder::with(&[("a.ll", VALID)]);
    let written = |options: &[&str]| {
        folder.run(&[&["compile", "a.ll", "-o"], options].concat()).succeeds();
        folder.read(options[0])
    };
    for (name, emit) in [("b.s", "asm"), ("b.S", "asm"), ("b.ll", "ll"), ("b.bc", "bc"), ("b.o", "obj"), ("b", "obj")] {
        assert_eq!(written(&[name]), written(&["chosen.s", "--emit", emit]), "{name}");
    }
}

#[test]
fn no_two_functions_share_a_default_output() {
    let names = ["square", "Square", "a.b", "a_b", "0", "\"0\"", "\"\\FE\"", "\"\\FF\""];
    let text: String = names.iter().map(|name| format!("define void @{name}() {{ ret void }}\n")).collect();
    let folder = Folder::with(&[("a.ll", &text)]);
    folder.run(&["compile", "a.ll"]).succeeds();
    for name in names {
        folder.run(&["compile", "a.ll", "--function", &format!("@{name}")]).succeeds();
    }
    let files: std::collections::HashSet<_> = folder.names().iter().map(|name| name.to_lowercase()).collect();
    assert!(files.len() == names.len() + 2 && files.contains("a.square.o"), "{files:?}");
}
