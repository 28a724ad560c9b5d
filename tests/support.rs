//! Runs the command line.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_ll-analyzer");

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The line and code of each diagnostic but the hints.
    pub fn findings(&self) -> Vec<(u64, String)> {
        let shown = self.json().into_iter().filter(|it| it["severity"] != "hint");
        shown.map(|it| (it["line"].as_u64().unwrap(), it["code"].as_str().unwrap().to_owned())).collect()
    }

    #[track_caller]
    pub fn succeeds(self) -> Output {
        assert_eq!(self.status, 0, "{self:?}");
        self
    }

    #[track_caller]
    pub fn fails(&self, status: i32, words: &str) {
        assert!(
            self.status == status && self.stderr.contains(words),
            "expected status {status} and `{words}`: {self:?}"
        );
    }
}

#[track_caller]
pub fn output(command: &mut Command, stdin: &[u8]) -> Output {
    let command =
        command.env_remove("LL_ANALYZER_LLVM").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    _ = child.stdin.take().unwrap().write_all(stdin);
    let done = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Output { status: done.status.code().unwrap_or(-1), stdout: text(&done.stdout), stderr: text(&done.stderr) }
}

/// `check --format json` on a text.
pub fn check(text: &str, options: &[&str]) -> Output {
    output(Command::new(BINARY).args(["check", "--format", "json", "-"]).args(options), text.as_bytes())
}

#[track_caller]
pub fn assert_findings(text: &str, options: &[&str], expected: &[(u64, &str)]) -> Vec<Value> {
    let output = check(text, options);
    let found = output.findings();
    assert_eq!(found.iter().map(|(line, code)| (*line, code.as_str())).collect::<Vec<_>>(), expected, "{output:?}");
    output.json()
}

/// A temporary folder to work in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> =
            self.0.path().read_dir().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[track_caller]
    pub fn run_program(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> Output {
        output(Command::new(program).args(arguments).current_dir(self.0.path()), b"")
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.run_program(BINARY, arguments)
    }

    /// Links with the C compiler, runs the program, and returns what it prints.
    #[track_caller]
    pub fn link_and_run(&self, arguments: &[&str]) -> String {
        self.run_program("cc", &[&["-o", "program"], arguments].concat()).succeeds();
        self.run_program(self.path("program"), &[]).succeeds().stdout
    }
}

#[cfg(target_os = "linux")]
pub mod processes {
    /// There is none for a process that has ended.
    fn status(id: u32) -> Option<String> {
        std::fs::read_to_string(format!("/proc/{id}/status")).ok().filter(|it| !it.contains("zombie"))
    }

    pub fn children(parent: u32) -> Vec<u32> {
        let all = std::fs::read_dir("/proc").unwrap().filter_map(|it| it.ok()?.file_name().to_str()?.parse().ok());
        all.filter(|&id| status(id).is_some_and(|it| it.contains(&format!("PPid:\t{parent}\n")))).collect()
    }

    pub fn resident_size(id: u32) -> usize {
        let kibibytes = || status(id)?.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok();
        kibibytes().unwrap_or(0usize) * 1024
    }

    #[track_caller]
    pub fn await_end(ids: &[u32]) {
        assert!((0..2000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            ids.iter().all(|&id| status(id).is_none())
        }));
    }
}
