//! Why a job has no answer.

use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

/// The end of what a worker says when it gives up at its limit.
pub(crate) const MIB_OF_MEMORY: &str = "MiB of memory";

#[derive(Debug)]
pub enum Failure {
    Cancelled,
    TimedOut(Duration),
    Crashed {
        kind: Crash,
        status: ExitStatus,
        stderr: String,
    },
    /// No worker could be started.
    Unavailable(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crash {
    /// LLVM has said why it stops.
    Fatal,
    /// It has died without a word, as of a segmentation fault.
    Signal,
    OutOfMemory,
    /// Another process has ended it.
    Killed,
}

impl Failure {
    /// The one place that tells the kinds of crash apart. The worker, LLVM and Rust each have words for no memory.
    pub(crate) fn crashed(status: ExitStatus, stderr: String) -> Failure {
        let kind = if [MIB_OF_MEMORY, "out of memory", "memory allocation of"].iter().any(|it| stderr.contains(it)) {
            Crash::OutOfMemory
        } else if last_words(&stderr).is_some() {
            Crash::Fatal
        } else if is_killed(status) {
            Crash::Killed
        } else {
            Crash::Signal
        };
        Failure::Crashed { kind, status, stderr }
    }

    /// Whether this is a crash that a smaller input could bring about too, unlike a lack of memory.
    pub fn is_caused_by_input(&self) -> bool {
        matches!(self, Failure::Crashed { kind: Crash::Fatal | Crash::Signal, .. })
    }
}

fn last_words(stderr: &str) -> Option<&str> {
    let fatal_error = stderr.lines().find_map(|line| line.strip_prefix("LLVM ERROR: "));
    fatal_error.or_else(|| stderr.lines().rfind(|line| !line.trim().is_empty()))
}

fn is_killed(status: ExitStatus) -> bool {
    cfg_select! {
        unix => {
            let signal = std::os::unix::process::ExitStatusExt::signal(&status);
            matches!(signal, Some(libc::SIGKILL | libc::SIGTERM | libc::SIGINT))
        }
        _ => status.code().is_none(),
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Cancelled => f.write_str("cancelled"),
            Failure::TimedOut(limit) => write!(f, "LLVM did not finish within {} seconds", limit.as_secs()),
            Failure::Unavailable(reason) => f.write_str(reason),
            Failure::Crashed { status, stderr, .. } => match last_words(stderr) {
                Some(words) => write!(f, "LLVM stopped: {words:.500}"),
                None => write!(f, "LLVM crashed ({status})"),
            },
        }
    }
}

impl std::error::Error for Failure {}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    #[test]
    fn crashes_are_told_apart() {
        for (signal, stderr, expected) in [
            (libc::SIGABRT, "LLVM ERROR: bad memory operand\n", Crash::Fatal),
            (libc::SIGABRT, "LLVM ERROR: out of memory\nAllocation failed\n", Crash::OutOfMemory),
            (libc::SIGSEGV, "", Crash::Signal),
            (libc::SIGKILL, "", Crash::Killed),
        ] {
            let failure = Failure::crashed(ExitStatus::from_raw(signal), stderr.to_owned());
            assert!(matches!(failure, Failure::Crashed { kind, .. } if kind == expected), "{failure:?}");
        }
    }
}
