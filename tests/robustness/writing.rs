//! Output that cannot be written.

use std::fs::Permissions;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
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
    assert_nothing_is_lost(|_, _| {}, &["sh", "-c", "trap '' XFSZ; ulimit -f 2; exec \"$0\" \"$@\""], "File too large");
}

#[test]
fn a_read_only_folder_leaves_the_old_file_whole() {
    // Root obeys permissions only once it has given up this capability.
    let is_root = std::fs::metadata("/proc/self").unwrap().uid() == 0;
    let wrapper: &[_] =
        if is_root { &["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] } else { &[] };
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
