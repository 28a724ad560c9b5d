//! One worker process, from the supervisor's side. It is killed when dropped.

use std::io::{self, BufRead, BufReader, BufWriter};
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::failure::Failure;
use crate::input::Payload;
use crate::protocol::{self, END_OF_JOB, Loaded, Request, WORKER_ARGUMENT};

/// More than this of a job's stderr is dropped, apart from the last lines.
pub(crate) const MAX_STDERR: usize = 16 << 20;
/// What a pipe takes without blocking on any common system, with room for the request.
const PIPE_CAPACITY: usize = 12 << 10;
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(5);

pub(crate) struct Process {
    child: Option<Child>,
    stdin: BufWriter<ChildStdin>,
    stdout: BufReader<ChildStdout>,
    /// Each job's stderr once it is complete, and whether the worker lived to see its end.
    stderr: Receiver<(String, bool)>,
    loaded: Option<Loaded>,
}

pub(crate) struct Reply<T> {
    pub value: T,
    pub bytes: Vec<u8>,
    pub stderr: String,
}

impl Process {
    /// Returns at once; the worker loads the library meanwhile.
    pub fn spawn(program: &Path, library: &Path) -> io::Result<Process> {
        let mut command = Command::new(program);
        command.arg(WORKER_ARGUMENT).arg(library);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("all three streams are piped") };
        let (sender, receiver) = mpsc::channel();
        std::thread::Builder::new().name("llvm-stderr".into()).spawn(move || collect_stderr(stderr, &sender))?;
        let (stdin, stdout) = (BufWriter::with_capacity(1 << 16, stdin), BufReader::new(stdout));
        Ok(Process { child: Some(child), stdin, stdout, stderr: receiver, loaded: None })
    }

    pub fn is_alive(&mut self) -> bool {
        self.child.as_mut().is_some_and(|child| matches!(child.try_wait(), Ok(None)))
    }

    /// Unlike dropping it, this waits until the process is gone.
    pub fn stop(mut self) {
        if let Some(mut child) = self.child.take() {
            _ = kill_and_wait(&mut child);
        }
    }

    pub fn loaded(&mut self, should_stop: &dyn Fn() -> Option<Failure>) -> Result<Loaded, Failure> {
        if let Some(loaded) = &self.loaded {
            return Ok(loaded.clone());
        }
        let reply = self.reply::<Result<Loaded, String>>(should_stop)?;
        Ok(self.loaded.insert(reply.value.map_err(Failure::Unavailable)?).clone())
    }

    pub fn run<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        input: Payload,
        should_stop: &(dyn Fn() -> Option<Failure> + Sync),
    ) -> Result<Reply<T>, Failure> {
        self.loaded(should_stop)?;
        let (size, child) = (input.size(), &mut self.child);
        let (still_sending, sending) = mpsc::channel::<()>();
        // A write to a worker that hangs ends only when the worker does.
        let kill_if_stopped = move || {
            while sending.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if let Some(failure) = should_stop() {
                    _ = child.as_mut()?.kill();
                    return Some(failure);
                }
            }
            None
        };
        let stopped = std::thread::scope(|scope| {
            let watcher = (size > PIPE_CAPACITY).then(|| scope.spawn(kill_if_stopped));
            // If the worker has died, its last words say more than the broken pipe does.
            _ = protocol::send(&mut self.stdin, request, size, input.pieces());
            drop(still_sending);
            watcher?.join().ok()?
        });
        match stopped {
            Some(failure) => Err(failure),
            None => self.reply(should_stop),
        }
    }

    fn reply<T: DeserializeOwned>(&mut self, should_stop: &dyn Fn() -> Option<Failure>) -> Result<Reply<T>, Failure> {
        let (stderr, survived) = loop {
            match self.stderr.recv_timeout(POLL_INTERVAL) {
                Ok(output) => break output,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break (String::new(), false),
            }
            if let Some(failure) = should_stop() {
                return Err(failure);
            }
        };
        if survived && let Ok((value, bytes)) = protocol::receive(&mut self.stdout) {
            return Ok(Reply { value, bytes, stderr });
        }
        let status = self.child.take().and_then(|mut child| kill_and_wait(&mut child).ok());
        Err(Failure::crashed(status.unwrap_or_default(), stderr))
    }
}

pub(crate) fn kill_and_wait(child: &mut Child) -> io::Result<std::process::ExitStatus> {
    child.kill()?;
    child.wait()
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take() {
            _ = child.kill();
            // The system takes a while to free a large process.
            _ = std::thread::Builder::new().spawn(move || child.wait());
        }
    }
}

fn collect_stderr(stderr: ChildStderr, jobs: &mpsc::Sender<(String, bool)>) {
    let (mut stderr, mut output) = (BufReader::new(stderr), Vec::new());
    loop {
        let line_start = output.len();
        let is_open = stderr.read_until(b'\n', &mut output).is_ok_and(|length| length > 0);
        let complete = output.strip_suffix(END_OF_JOB.as_bytes());
        if complete.is_some() || !is_open {
            let text = String::from_utf8_lossy(complete.unwrap_or(&output)).into_owned();
            if jobs.send((text, is_open)).is_err() || !is_open {
                return;
            }
            output = Vec::new();
        } else if line_start > MAX_STDERR {
            output.drain(MAX_STDERR / 2..line_start);
        }
    }
}
