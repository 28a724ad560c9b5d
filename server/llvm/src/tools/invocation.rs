//! One run of one of LLVM's programs.

use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};

use crate::failure::Failure;
use crate::input::Payload;
use crate::process::{MAX_STDERR, POLL_INTERVAL, kill_and_wait};

/// What a program prints when it crashes, after its own last words.
const CRASH_REPORT: &str = "PLEASE submit a bug report";

pub(super) struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// The input and the output are nameless files, so no pipe can fill up, and the program can map and seek in them.
pub(super) fn invoke(
    mut command: Command,
    input: Payload,
    should_stop: &dyn Fn() -> Option<Failure>,
) -> Result<Finished, Failure> {
    let program = command.get_program().to_string_lossy().into_owned();
    let failed = |error: io::Error| Failure::Unavailable(format!("cannot run `{program}`: {error}"));
    let mut start = || -> io::Result<_> {
        let (mut stdin, stdout) = (io::BufWriter::new(tempfile::tempfile()?), tempfile::tempfile()?);
        input.pieces().try_for_each(|piece| stdin.write_all(piece))?;
        stdin.rewind()?;
        // Symbolising a stack trace takes seconds, and nobody reads it.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1").env("LLVM_DISABLE_CRASH_REPORT", "1");
        #[cfg(unix)]
        confine(&mut command);
        Ok((command.stdin(stdin.into_inner()?).stdout(stdout.try_clone()?).stderr(Stdio::piped()).spawn()?, stdout))
    };
    let (mut child, mut output) = start().map_err(failed)?;
    let (sender, closed) = mpsc::channel();
    if let Some(mut pipe) = child.stderr.take() {
        std::thread::spawn(move || {
            let mut text = Vec::new();
            _ = pipe.by_ref().take(MAX_STDERR as u64).read_to_end(&mut text);
            _ = io::copy(&mut pipe, &mut io::sink());
            sender.send(String::from_utf8_lossy(&text).into_owned())
        });
    }
    let mut stderr = loop {
        match closed.recv_timeout(POLL_INTERVAL) {
            Err(RecvTimeoutError::Timeout) => {}
            result => break result.unwrap_or_default(),
        }
        if let Some(failure) = should_stop() {
            _ = kill_and_wait(&mut child);
            return Err(failure);
        }
    };
    stderr.truncate(stderr.find(CRASH_REPORT).unwrap_or(stderr.len()));
    let (status, mut stdout) = (child.wait().map_err(failed)?, Vec::new());
    output.rewind().and_then(|()| output.read_to_end(&mut stdout)).map_err(failed)?;
    Ok(Finished { status, stdout, stderr })
}

/// The program leaves no core file and, on Linux, dies with the thread that waits for it.
#[cfg(unix)]
fn confine(command: &mut Command) {
    // SAFETY: these are plain system calls, which may be made between `fork` and `exec`.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || {
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
}

impl Finished {
    /// A program that rejects its input exits with 1.
    pub fn unless_crashed(self) -> Result<Finished, Failure> {
        let is_orderly = matches!(self.status.code(), Some(0 | 1)) && !self.stderr.contains("LLVM ERROR: ");
        if is_orderly { Ok(self) } else { Err(self.failure()) }
    }

    pub fn failure(self) -> Failure {
        Failure::crashed(self.status, self.stderr)
    }

    pub fn errors(&self) -> Vec<String> {
        reports(&self.stderr, "error: ")
    }

    /// The last line, without the program's name before it.
    pub fn complaint(&self) -> String {
        let line = self.stderr.lines().next_back().unwrap_or_default();
        line.split_once(": ").map_or(line, |(_, message)| message).to_owned()
    }
}

/// The messages of one severity, as a diagnostic handler gets them: one about assembly has its place and its line.
pub(super) fn reports(stderr: &str, severity: &str) -> Vec<String> {
    let lines: Vec<_> = stderr.lines().collect();
    let report = |(index, line): (usize, &&str)| {
        Some(match line.split_once(severity)? {
            (place, message) if place.starts_with("<inline asm>") => {
                format!("{place}{message}\n{}", lines.get(index + 1).unwrap_or(&""))
            }
            (_, message) => message.to_owned(),
        })
    };
    lines.iter().enumerate().filter_map(report).collect()
}
