//! Runs jobs on warm workers. LLVM aborts on some input and cannot be interrupted, so a worker is killed when its
//! answer is no longer wanted or its time runs out, and replaced when it has crashed.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use crate::discover::{self, Installation};
use crate::process::{Process, Reply};
use crate::protocol::{
    CompileOptions, Compiled, Declaration, Findings, Job, Loaded, Request, Target, TargetOptions, Verdict,
};

/// A worker that has had a larger text is not kept, so that its memory goes back to the system.
const LARGE_TEXT: usize = 4 << 20;
/// Waiting this long for a small job that nobody wants is cheaper than a new worker.
const GRACE: Duration = Duration::from_millis(30);
const LOAD_TIME_LIMIT: Duration = Duration::from_secs(60);

/// A module's text, in pieces, so that a large one need not be copied.
pub trait Input {
    fn size(&self) -> usize;
    fn pieces(&self) -> Box<dyn Iterator<Item = &str> + '_>;
}

impl Input for String {
    fn size(&self) -> usize {
        self.len()
    }

    fn pieces(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(std::iter::once(self.as_str()))
    }
}

#[derive(Clone, Copy)]
pub struct Control<'a> {
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
    /// A large job yields the processor to whatever the user is waiting for.
    pub is_background: bool,
}

impl Control<'_> {
    pub const FOREGROUND: Control<'static> = Control { is_cancelled: &|| false, is_background: false };
}

#[derive(Debug)]
pub enum Failure {
    Cancelled,
    TimedOut(Duration),
    Crashed {
        status: String,
        stderr: String,
    },
    /// No worker could be started.
    Unavailable(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Cancelled => f.write_str("cancelled"),
            Failure::TimedOut(limit) => write!(f, "LLVM did not finish within {} seconds", limit.as_secs()),
            Failure::Unavailable(reason) => f.write_str(reason),
            Failure::Crashed { status, stderr } => {
                let fatal = stderr.lines().find_map(|line| line.strip_prefix("LLVM ERROR: "));
                match fatal.or_else(|| stderr.lines().rfind(|line| !line.trim().is_empty())) {
                    Some(last_words) => write!(f, "LLVM stopped: {last_words:.500}"),
                    None => write!(f, "LLVM crashed ({status})"),
                }
            }
        }
    }
}

impl std::error::Error for Failure {}

pub struct Llvm {
    program: PathBuf,
    installation: Installation,
    loaded: Loaded,
    idle: Mutex<Vec<Process>>,
    intrinsics: OnceLock<Vec<String>>,
    layouts: Mutex<HashMap<Option<String>, Option<String>>>,
}

impl Llvm {
    /// Starts the best library that fits `choice` and loads. `program` must call [`crate::worker::main`].
    pub fn start(program: PathBuf, choice: Option<&str>) -> Result<Llvm, String> {
        let mut first_error = None;
        for installation in discover::select(choice)? {
            match Llvm::load(program.clone(), installation) {
                Ok(llvm) => return Ok(llvm),
                Err(error) => {
                    tracing::warn!("{error}");
                    first_error.get_or_insert(error);
                }
            }
        }
        Err(first_error.unwrap_or_default())
    }

    pub fn load(program: PathBuf, installation: Installation) -> Result<Llvm, String> {
        let failed = |error: &dyn fmt::Display| format!("cannot load `{}`: {error}", installation.library.display());
        let mut process = Process::spawn(&program, &installation.library).map_err(|error| failed(&error))?;
        let start = Instant::now();
        let is_late = || (start.elapsed() > LOAD_TIME_LIMIT).then_some(Failure::TimedOut(LOAD_TIME_LIMIT));
        let loaded = process.loaded(&is_late).map_err(|error| failed(&error))?;
        Ok(Llvm {
            program,
            installation,
            loaded,
            idle: Mutex::new(vec![process]),
            intrinsics: OnceLock::new(),
            layouts: Mutex::default(),
        })
    }

    pub fn installation(&self) -> &Installation {
        &self.installation
    }

    pub fn major(&self) -> u32 {
        self.loaded.major
    }

    /// Such as `22.1.8`.
    pub fn version(&self) -> &str {
        &self.loaded.version
    }

    /// Parses and verifies a module.
    pub fn check(&self, input: &dyn Input, control: Control) -> Result<Verdict, Failure> {
        match self.run(Job::Check, "ir", input, control) {
            Ok(Reply { value: Verdict::Parsed(findings), stderr, .. }) => {
                Ok(Verdict::Parsed(findings.with_stderr(&stderr)))
            }
            Ok(reply) => Ok(reply.value),
            Err(failure) => match verifier_abort(&failure) {
                Some(output) => Ok(Verdict::Parsed(Findings {
                    all: output.into(),
                    errors: output.into(),
                    has_debug_version: true,
                    ..Findings::default()
                })),
                None => Err(failure),
            },
        }
    }

    /// The normalised triple and the data layout of a target, or why there is no such target.
    pub fn target(&self, options: &TargetOptions, control: Control) -> Result<Result<Target, String>, Failure> {
        Ok(self.run(Job::Target(options.clone()), "", &String::new(), control)?.value)
    }

    /// The data layout of a target, or of the host. Each is asked for once.
    pub fn data_layout(&self, triple: Option<String>) -> Option<String> {
        let ask = |triple: &Option<String>| {
            let options = TargetOptions { triple: triple.clone(), ..TargetOptions::default() };
            Some(self.target(&options, Control::FOREGROUND).ok()?.ok()?.data_layout)
        };
        self.layouts.lock().unwrap_or_else(PoisonError::into_inner).entry(triple).or_insert_with_key(ask).clone()
    }

    /// The text must already have the triple and data layout of [`Llvm::target`]: the parser needs the layout for
    /// default alignments.
    pub fn compile(
        &self,
        name: &str,
        input: &dyn Input,
        options: &CompileOptions,
        control: Control,
    ) -> Result<(Compiled, Vec<u8>), Failure> {
        let result = self.run(Job::Compile(options.clone()), name, input, control);
        if let Ok(Reply { stderr, .. }) | Err(Failure::Crashed { stderr, .. }) = &result
            && let Some(reason) = unknown_option(stderr, &options.target)
        {
            return Ok((Compiled::Refused(reason), Vec::new()));
        }
        match result {
            Ok(Reply { value: Compiled::Done { has_findings, warnings }, bytes, stderr }) => {
                let has_findings = has_findings || stderr.contains(DROPPED_DEBUG_INFO);
                Ok((Compiled::Done { has_findings, warnings }, bytes))
            }
            Ok(reply) => Ok((reply.value, reply.bytes)),
            Err(failure) if verifier_abort(&failure).is_some() => Ok((Compiled::Invalid, Vec::new())),
            Err(failure) => Err(failure),
        }
    }

    /// LLVM's own `declare` line for an intrinsic. `input` declares it as a call uses it, which settles overloads.
    pub fn declare_intrinsic(
        &self,
        name: &str,
        input: &dyn Input,
        control: Control,
    ) -> Result<Option<Declaration>, Failure> {
        Ok(self.run(Job::DeclareIntrinsic(name.to_owned()), "ir", input, control)?.value)
    }

    /// The names of all intrinsics, without overload suffixes.
    pub fn intrinsics(&self) -> &[String] {
        let list = || self.run(Job::ListIntrinsics, "", &String::new(), Control::FOREGROUND);
        self.intrinsics.get_or_init(|| list().map(|reply| reply.value).unwrap_or_default())
    }

    /// Makes sure that the next job finds a worker that has loaded the library already.
    pub fn keep_warm(&self) {
        let mut idle = self.idle();
        if idle.is_empty() {
            idle.extend(Process::spawn(&self.program, &self.installation.library));
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Process>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run<T: DeserializeOwned>(
        &self,
        job: Job,
        name: &str,
        input: &dyn Input,
        control: Control,
    ) -> Result<Reply<T>, Failure> {
        let (size, is_compile) = (input.size(), matches!(job, Job::Compile(_)));
        let is_large = size > LARGE_TEXT;
        // Far above real use: a check takes 50 ms and 7 MB for each megabyte. A compile is the user's to cancel.
        let time_limit = (!is_compile).then(|| Duration::from_secs(60 + (size >> 20) as u64));
        let memory_limit =
            size.saturating_mul(40).saturating_add(2 << 30).saturating_mul(if is_compile { 4 } else { 1 });
        let request =
            Request { job, name: name.to_owned(), memory_limit, is_background: control.is_background && is_large };

        // A large job would use up the warm worker, and gains nothing from it.
        let warm = std::iter::from_fn(|| self.idle().pop()).take(if request.is_background { 0 } else { usize::MAX });
        let mut process = match warm.filter_map(|mut process| process.is_alive().then_some(process)).next() {
            Some(process) => process,
            None => Process::spawn(&self.program, &self.installation.library)
                .map_err(|error| Failure::Unavailable(format!("cannot start the LLVM worker: {error}")))?,
        };
        let start = Instant::now();
        let should_stop = || match time_limit.filter(|&limit| start.elapsed() > limit) {
            Some(limit) => Some(Failure::TimedOut(limit)),
            None => ((is_large || start.elapsed() > GRACE) && (control.is_cancelled)()).then_some(Failure::Cancelled),
        };
        let reply = process.run(&request, input, &should_stop)?;
        if !is_large && !is_compile {
            self.idle().push(process);
        }
        Ok(reply)
    }
}

/// LLVM only mentions a processor or feature that it does not know, and goes on without it.
fn unknown_option(stderr: &str, options: &TargetOptions) -> Option<String> {
    let mut given = options.cpu.iter().chain(&options.features).flat_map(|list| list.split(','));
    given.find_map(|name| {
        let what = stderr.split_once(&format!("'{name}' is not a recognized "))?.1.split(' ').next()?;
        Some(format!("`{name}` is not a {what} of this target"))
    })
}

const DROPPED_DEBUG_INFO: &str = "warning: ignoring ";

/// A parser that verifies debug info by itself prints what the verifier finds, and aborts if the module is invalid.
fn verifier_abort(failure: &Failure) -> Option<&str> {
    let Failure::Crashed { stderr, .. } = failure else { return None };
    Some(stderr.split_once("LLVM ERROR: Broken module found")?.0)
}

impl Findings {
    /// Adds what such a parser has printed before dropping the debug info.
    fn with_stderr(mut self, stderr: &str) -> Findings {
        if let Some((output, reason)) = stderr.split_once(DROPPED_DEBUG_INFO) {
            self.lacks_debug_version |= reason.starts_with("debug info with an invalid version");
            self.all.insert_str(0, output);
        }
        self
    }
}
