//! One worker process, from the supervisor's side. It is killed when dropped.

use std::io::{self, BufRead, BufReader, BufWriter};
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use serde::de::DeserializeOwned;

use crate::protocol::{self, END_OF_JOB, Loaded, Request};
use crate::supervisor::{Failure, Payload};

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
        command.arg(crate::worker::ARGUMENT).arg(library);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("all three streams are piped") };
        let (sender, receiver) = mpsc::channel();
        std::thread::Builder::new().name("llvm-stderr".into()).spawn(move || collect(stderr, &sender))?;
        let (stdin, stdout) = (BufWriter::with_capacity(1 << 16, stdin), BufReader::new(stdout));
        Ok(Process { child: Some(child), stdin, stdout, stderr: receiver, loaded: None })
    }

    pub fn is_alive(&mut self) -> bool {
        self.child.as_mut().is_some_and(|child| matches!(child.try_wait(), Ok(None)))
    }

    /// Unlike dropping it, this waits until the process is gone.
    pub fn stop(mut self) {
        self.child.take().map(|mut child| end(&mut child));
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
        let (size, child, (is_sending, sent)) = (input.size(), &mut self.child, mpsc::channel::<()>());
        let stop = std::thread::scope(|scope| {
            // A write to a worker that hangs ends only when the worker does.
            let watch = move || {
                let is_waiting = || sent.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout);
                let stop = std::iter::repeat_with(is_waiting).take_while(|&it| it).find_map(|_| should_stop())?;
                _ = child.as_mut()?.kill();
                Some(stop)
            };
            let watcher = (size > PIPE_CAPACITY).then(|| scope.spawn(watch));
            // If the worker has died, its last words say more than the broken pipe does.
            _ = protocol::send(&mut self.stdin, request, size, input.pieces());
            drop(is_sending);
            watcher?.join().ok()?
        });
        stop.map_or_else(|| self.reply(should_stop), Err)
    }

    fn reply<T: DeserializeOwned>(&mut self, should_stop: &dyn Fn() -> Option<Failure>) -> Result<Reply<T>, Failure> {
        let (stderr, survived) = loop {
            match self.stderr.recv_timeout(POLL_INTERVAL) {
                Ok(output) => break output,
                Err(RecvTimeoutError::Timeout) => should_stop().map_or(Ok(()), Err)?,
                Err(RecvTimeoutError::Disconnected) => break (String::new(), false),
            }
        };
        if survived && let Ok((value, bytes)) = protocol::receive(&mut self.stdout) {
            return Ok(Reply { value, bytes, stderr });
        }
        let status = self.child.take().and_then(|mut child| end(&mut child).ok());
        Err(Failure::Crashed { status: status.map_or_else(String::new, |status| status.to_string()), stderr })
    }
}

pub(crate) fn end(child: &mut Child) -> io::Result<std::process::ExitStatus> {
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

fn collect(stderr: ChildStderr, jobs: &mpsc::Sender<(String, bool)>) {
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
