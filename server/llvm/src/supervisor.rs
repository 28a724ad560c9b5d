//! Runs jobs on warm workers. LLVM aborts on some input and cannot be interrupted, so a worker is killed when its
//! answer is no longer wanted or its time runs out, and replaced when it has crashed.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use crate::discover::{self, Installation};
use crate::failure::{Crash, Failure};
use crate::input::{Input, Payload};
use crate::process::{Process, Reply};
use crate::protocol::{
    CompileOptions, Compiled, Declaration, Emit, Findings, ForLlc, Job, Loaded, Names, Request, Target, TargetNames,
    TargetOptions, Translated, Verdict,
};
use crate::suggest::{UnknownOption, names_in};
use crate::tools::Tools;

/// A worker that has had a larger text is not kept, so that its memory goes back to the system.
const LARGE_TEXT: usize = 4 << 20;
/// Waiting this long for a small job that nobody wants is cheaper than a new worker.
const GRACE: Duration = Duration::from_millis(30);
/// About how many times larger a module is as text.
const TEXT_PER_BITCODE: usize = 6;
/// Variables that take the place of the usual limits: seconds for a check, and MiB for any job.
const TIME_LIMIT: &str = "LL_ANALYZER_TIME_LIMIT";
const MEMORY_LIMIT: &str = "LL_ANALYZER_MEMORY_LIMIT";
const LOAD_TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy)]
pub struct Control<'a> {
    pub is_cancelled: &'a (dyn Fn() -> bool + Sync),
    /// A large job yields the processor to whatever the user is waiting for.
    pub is_background: bool,
}

impl Control<'_> {
    pub const FOREGROUND: Control<'static> = Control { is_cancelled: &|| false, is_background: false };
}

pub struct Llvm {
    program: PathBuf,
    installation: Installation,
    loaded: Loaded,
    idle: Mutex<Vec<Process>>,
    intrinsics: OnceLock<Vec<String>>,
    layouts: Mutex<HashMap<Option<String>, Option<String>>>,
    /// The folder of an `llc` of this version, once one has been found.
    llc_folder: OnceLock<PathBuf>,
}

impl Llvm {
    /// Starts the best library that fits `choice` and loads. `program` must call `worker::main`.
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
        let start = Instant::now();
        let is_late = || (start.elapsed() > LOAD_TIME_LIMIT).then_some(Failure::TimedOut(LOAD_TIME_LIMIT));
        let mut idle = Vec::new();
        let loaded = if installation.is_tools() {
            Tools { folder: &installation.library, should_stop: &is_late }.version(discover::ASSEMBLER)
        } else {
            idle.push(Process::spawn(&program, &installation.library).map_err(|error| failed(&error))?);
            idle[0].loaded(&is_late)
        };
        let loaded = loaded.map_err(|error| failed(&error))?;
        Ok(Llvm {
            program,
            installation,
            loaded,
            idle: Mutex::new(idle),
            intrinsics: OnceLock::new(),
            layouts: Mutex::default(),
            llc_folder: OnceLock::new(),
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
        match self.run(Job::Check, "ir", Payload::Text(input), control) {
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
        let result = self.run::<Result<Target, String>>(Job::Target(options.clone()), "", Payload::NONE, control);
        let unknown = match unknown_option(&result, options) {
            Some(unknown) => unknown,
            None => match result?.value {
                Ok(target) => return Ok(Ok(target)),
                Err(reason) => UnknownOption::target(&reason, options.triple.as_deref().unwrap_or_default()),
            },
        };
        Ok(Err(self.explain(unknown, control)))
    }

    /// With the near matches, if LLVM lists any.
    fn explain(&self, unknown: UnknownOption, control: Control) -> String {
        match self.listing(unknown.among.clone(), control) {
            Ok(listing) => unknown.explain(&listing),
            Err(_) => unknown.message,
        }
    }

    fn listing(&self, names: Names, control: Control) -> Result<String, Failure> {
        match self.run::<()>(Job::PrintNames(names), "", Payload::NONE, control) {
            Ok(Reply { stderr, .. }) | Err(Failure::Crashed { stderr, .. }) => Ok(stderr),
            Err(failure) => Err(failure),
        }
    }

    /// The processors and features of a target, or of the host.
    pub fn target_names(&self, triple: Option<String>, control: Control) -> Result<TargetNames, Failure> {
        let (processors, features) = (Names::Processors(triple.clone()), Names::Features(triple));
        // One listing has both.
        let listing = self.listing(processors.clone(), control)?;
        Ok(TargetNames { processors: names_in(&listing, &processors), features: names_in(&listing, &features) })
    }

    pub fn takes_pipeline(&self, passes: &str, control: Control) -> Result<bool, Failure> {
        let options = CompileOptions { emit: Emit::Text, passes: Some(passes.to_owned()), ..CompileOptions::default() };
        let reply = self.run::<Translated>(Job::Compile(options), "ir", Payload::Text(&String::new()), control)?;
        Ok(matches!(reply.value.compiled, Compiled::Done { .. }))
    }

    /// Bitcode as text, or why it cannot be read.
    pub fn disassemble(&self, name: &str, bitcode: &[u8], control: Control) -> Result<Result<String, String>, Failure> {
        let Reply::<Result<(), String>> { value, bytes, .. } =
            self.run(Job::Disassemble, name, Payload::Bytes(bitcode), control)?;
        Ok(value.map(|()| String::from_utf8(bytes).unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into())))
    }

    /// The data layout of a target, or of the host. Each is asked for once.
    pub fn data_layout(&self, triple: Option<String>) -> Option<String> {
        let ask = |triple: &Option<String>| {
            let options = TargetOptions { triple: triple.clone(), ..TargetOptions::default() };
            Some(self.target(&options, Control::FOREGROUND).ok()?.ok()?.data_layout)
        };
        self.layouts.lock().unwrap_or_else(PoisonError::into_inner).entry(triple).or_insert_with_key(ask).clone()
    }

    /// Text must already have a data layout, which the parser needs for default alignments. For machine code, that is
    /// the one of [`Llvm::target`].
    pub fn compile(
        &self,
        name: &str,
        input: Payload,
        options: &CompileOptions,
        control: Control,
    ) -> Result<(Compiled, Vec<u8>), Failure> {
        let result = self.translate(name, input, options, control);
        let unknown = match &result {
            Ok(Reply { value: Compiled::Refused(reason), .. }) => UnknownOption::pass(reason),
            _ => unknown_option(&result, &options.target),
        };
        if let Some(unknown) = unknown {
            return Ok((Compiled::Refused(self.explain(unknown, control)), Vec::new()));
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

    /// The C API does all that it can, which may leave code generation to a second step.
    fn translate(
        &self,
        name: &str,
        input: Payload,
        options: &CompileOptions,
        control: Control,
    ) -> Result<Reply<Compiled>, Failure> {
        let Reply { value: Translated { compiled, rest }, bytes, stderr } =
            self.run(Job::Compile(options.clone()), name, input, control)?;
        let Some(rest) = rest else { return Ok(Reply { value: compiled, bytes, stderr }) };
        let mut reply = self.generate_code(name, rest, bytes, control)?;
        if let (Compiled::Done { has_findings, mut warnings }, Compiled::Done { warnings: later, .. }) =
            (compiled, &mut reply.value)
        {
            warnings.append(later);
            reply.value = Compiled::Done { has_findings, warnings };
        }
        reply.stderr.insert_str(0, &stderr);
        Ok(reply)
    }

    /// The library acts as `llc` if it can, and otherwise the program is needed.
    fn generate_code(
        &self,
        name: &str,
        ForLlc { reason, run }: ForLlc,
        bitcode: Vec<u8>,
        control: Control,
    ) -> Result<Reply<Compiled>, Failure> {
        let reply = self.run(Job::ActAsLlc(run.clone()), name, Payload::Bytes(&bitcode), control)?;
        if let Reply { value: Some(value), bytes, stderr } = reply {
            return Ok(Reply { value, bytes, stderr });
        }
        let should_stop = &|| (control.is_cancelled)().then_some(Failure::Cancelled);
        let Some(folder) = self.llc_folder(should_stop) else {
            let major = self.major();
            let refusal = format!(
                "{reason}, which LLVM {major} offers only through `llc`: put the `llc` of LLVM {major} on `PATH`, or \
                 choose another LLVM"
            );
            return Ok(Reply { value: Compiled::Refused(refusal), bytes: Vec::new(), stderr: String::new() });
        };
        Tools { folder, should_stop }.generate_code(&run, bitcode)
    }

    fn llc_folder(&self, should_stop: &dyn Fn() -> Option<Failure>) -> Option<&PathBuf> {
        if let Some(folder) = self.llc_folder.get() {
            return Some(folder);
        }
        let fits = |folder: &PathBuf| {
            Tools { folder, should_stop }.version("llc").is_ok_and(|version| version.major == self.major())
        };
        let folder = discover::program_folders(&self.installation).into_iter().find(fits)?;
        Some(self.llc_folder.get_or_init(|| folder))
    }

    /// LLVM's own `declare` line for an intrinsic. `input` declares it as a call uses it, which settles overloads.
    pub fn declare_intrinsic(
        &self,
        name: &str,
        input: &dyn Input,
        control: Control,
    ) -> Result<Option<Declaration>, Failure> {
        Ok(self.run(Job::DeclareIntrinsic(name.to_owned()), "ir", Payload::Text(input), control)?.value)
    }

    /// The names of all intrinsics, without overload suffixes.
    pub fn intrinsics(&self) -> &[String] {
        let list = || self.run(Job::ListIntrinsics, "", Payload::NONE, Control::FOREGROUND);
        self.intrinsics.get_or_init(|| list().map(|reply| reply.value).unwrap_or_default())
    }

    /// Makes sure that the next job finds a worker that has loaded the library already.
    pub fn keep_warm(&self) {
        let mut idle = self.idle();
        if idle.is_empty() && !self.installation.is_tools() {
            idle.extend(Process::spawn(&self.program, &self.installation.library));
        }
    }

    /// Unlike dropping it, this waits until the workers are gone.
    pub fn shut_down(self) {
        self.idle().drain(..).for_each(Process::stop);
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Process>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run<T: DeserializeOwned>(
        &self,
        job: Job,
        name: &str,
        input: Payload,
        control: Control,
    ) -> Result<Reply<T>, Failure> {
        let size = input.size() * if let Payload::Bytes(_) = input { TEXT_PER_BITCODE } else { 1 };
        let is_large = size > LARGE_TEXT;
        let is_compile = matches!(job, Job::Compile(_) | Job::ActAsLlc(_));
        // Far above real use: a check takes 50 ms and 7 MB for each megabyte. A compile is the user's to cancel.
        let time_limit = Duration::from_secs(limit(TIME_LIMIT).unwrap_or(60 + (size >> 20)) as u64);
        let memory_limit = limit(MEMORY_LIMIT).map_or_else(
            || size.saturating_mul(40).saturating_add(2 << 30).saturating_mul(if is_compile { 4 } else { 1 }),
            |megabytes| megabytes.saturating_mul(1 << 20),
        );
        let start = Instant::now();
        let should_stop = || {
            if !is_compile && start.elapsed() > time_limit {
                return Some(Failure::TimedOut(time_limit));
            }
            ((is_large || start.elapsed() > GRACE) && (control.is_cancelled)()).then_some(Failure::Cancelled)
        };
        if self.installation.is_tools() {
            let tools = Tools { folder: &self.installation.library, should_stop: &should_stop };
            let Reply { value, bytes, stderr } = tools.run(&job, name, input, self.major())?;
            let value = serde_json::from_value(value).map_err(|error| Failure::Unavailable(error.to_string()))?;
            return Ok(Reply { value, bytes, stderr });
        }

        // LLVM prints some lists only once in a process, and `llc`'s options cannot be unset.
        let spoils_worker = is_large || matches!(job, Job::PrintNames(_) | Job::ActAsLlc(_));
        let request =
            Request { job, name: name.to_owned(), memory_limit, is_background: control.is_background && is_large };
        let run_on = |mut process: Process| {
            let reply = process.run(&request, input, &should_stop)?;
            if !spoils_worker {
                self.idle().push(process);
            }
            Ok(reply)
        };
        // A large job would use up the warm worker, and gains nothing from it.
        if !request.is_background
            && let Some(process) = self.take_warm_worker()
        {
            match run_on(process) {
                // That may have happened while it was idle, which says nothing about this job.
                Err(Failure::Crashed { kind: Crash::Killed, .. }) => {}
                result => return result,
            }
        }
        let fresh = Process::spawn(&self.program, &self.installation.library);
        run_on(fresh.map_err(|error| Failure::Unavailable(format!("cannot start the LLVM worker: {error}")))?)
    }

    fn take_warm_worker(&self) -> Option<Process> {
        let mut idle = self.idle();
        idle.retain_mut(Process::is_alive);
        idle.pop()
    }
}

/// A limit that the user has set in the environment.
fn limit(variable: &str) -> Option<usize> {
    std::env::var(variable).ok()?.trim().parse().ok()
}

fn unknown_option<T>(result: &Result<Reply<T>, Failure>, options: &TargetOptions) -> Option<UnknownOption> {
    let (Ok(Reply { stderr, .. }) | Err(Failure::Crashed { stderr, .. })) = result else { return None };
    UnknownOption::processor_or_feature(stderr, options)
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
