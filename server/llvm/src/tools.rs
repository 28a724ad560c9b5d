//! Does a worker's jobs with LLVM's own programs, for a build that has no shared library.
//!
//! Each job ends as it would in a worker of LLVM 16 or earlier, with the verifier's words on stderr, so the supervisor
//! reads both alike.

mod compile;
mod invocation;
mod printed;

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use self::invocation::{Finished, invoke};
use crate::discover::{ASSEMBLER, OLDEST_SUPPORTED, find_program, too_old};
use crate::failure::Failure;
use crate::input::Payload;
use crate::machine::{Machine, ModuleTarget};
use crate::process::Reply;
use crate::protocol::*;

pub(crate) struct Tools<'a> {
    pub folder: &'a Path,
    pub should_stop: &'a dyn Fn() -> Option<Failure>,
}

fn reply(value: impl Serialize, bytes: Vec<u8>, stderr: String) -> Result<Reply<Value>, Failure> {
    Ok(Reply { value: serde_json::json!(value), bytes, stderr })
}

impl Tools<'_> {
    fn call(&self, tool: &str, arguments: &[impl AsRef<str>], input: Payload) -> Result<Finished, Failure> {
        let mut command = std::process::Command::new(find_program(self.folder, tool).map_err(Failure::Unavailable)?);
        command.args(arguments.iter().map(AsRef::as_ref));
        invoke(command, input, self.should_stop)
    }

    fn ask(&self, tool: &str, arguments: &[&str]) -> Result<String, Failure> {
        let finished = self.call(tool, arguments, Payload::NONE)?;
        Ok(String::from_utf8_lossy(&finished.stdout).into_owned() + &finished.stderr)
    }

    /// The rest of a line of `llc --version`.
    fn about_llc(&self, label: &str) -> Result<String, Failure> {
        let said = self.ask("llc", &["--version"])?;
        Ok(said.lines().find_map(|line| line.trim().strip_prefix(label)).unwrap_or_default().to_owned())
    }

    pub fn version(&self, tool: &str) -> Result<Loaded, Failure> {
        let said = self.ask(tool, &["--version"])?;
        let version = said.split_once("LLVM version ").and_then(|(_, rest)| rest.split_whitespace().next());
        match version.and_then(|version| Some((version.split('.').next()?.parse().ok()?, version))) {
            Some((major @ OLDEST_SUPPORTED.., version)) => Ok(Loaded { major, version: version.to_owned() }),
            Some((major, _)) => Err(Failure::Unavailable(too_old(major))),
            None => Err(Failure::Unavailable(format!("its `{tool}` is not LLVM's"))),
        }
    }

    pub fn run(&self, job: &Job, name: &str, input: Payload, major: u32) -> Result<Reply<Value>, Failure> {
        match job {
            Job::Check => self.check(input).and_then(|it| reply(it.value, it.bytes, it.stderr)),
            Job::Target(options) => self.target(options).and_then(|it| reply(it.value, it.bytes, it.stderr)),
            Job::Compile(options) => {
                let Reply { value, bytes, stderr } = self.compile(name, input, options, major)?;
                reply(Translated { compiled: value, rest: None }, bytes, stderr)
            }
            Job::ActAsLlc(_) => reply(None::<Compiled>, Vec::new(), String::new()),
            Job::Disassemble => {
                let finished = self.call("llvm-dis", &["-o", "-"], input)?.unless_crashed()?;
                let outcome = if finished.status.success() { Ok(()) } else { Err(finished.errors().join("; ")) };
                reply(outcome, finished.stdout, finished.stderr)
            }
            Job::DeclareIntrinsic(_) => {
                let printed = self.call("opt", &["-S"], input)?.stdout;
                // LLVM gives attributes only to an intrinsic that it knows.
                let declaration = Declaration::from_printed(&String::from_utf8_lossy(&printed));
                reply(declaration.filter(|it| !it.attributes.is_empty()), Vec::new(), String::new())
            }
            // No tool prints them.
            Job::ListIntrinsics => reply([""; 0], Vec::new(), String::new()),
            Job::PrintNames(names) => {
                let listing = match names {
                    Names::Targets => self.ask("llc", &["--version"]),
                    Names::Passes => self.ask("opt", &["--print-passes"]),
                    Names::Processors(triple) | Names::Features(triple) => {
                        self.ask("llc", &["-mcpu=help", &format!("-mtriple={}", triple.as_deref().unwrap_or_default())])
                    }
                };
                reply((), Vec::new(), listing?)
            }
        }
    }

    fn check(&self, input: Payload) -> Result<Reply<Verdict>, Failure> {
        const REJECTED: &str = "does not verify as correct!\n";
        let finished = self.call(ASSEMBLER, &["--disable-output"], input)?.unless_crashed()?;
        let text = input.to_vec();
        if !finished.status.success()
            && !finished.stderr.contains(REJECTED)
            && let Some(at) = finished.stderr.find("<stdin>:")
        {
            if let Some(text) = without_lone_returns(&text) {
                return self.check(Payload::Bytes(&text));
            }
            let value = Verdict::of_parse_error(&text, "<stdin>", &finished.stderr[at..]);
            return Ok(Reply { value, bytes: Vec::new(), stderr: String::new() });
        }
        let errors = match finished.stderr.split_once(REJECTED) {
            Some((_, errors)) => errors.to_owned(),
            None if finished.status.success() => String::new(),
            None => return Err(finished.failure()),
        };
        let has_debug_version = memchr::memmem::find(&text, b"!\"Debug Info Version\", i32 3").is_some();
        let findings = Findings { all: errors.clone(), errors, has_debug_version, ..Findings::default() };
        Ok(Reply { value: Verdict::Parsed(findings), bytes: Vec::new(), stderr: finished.stderr })
    }

    /// `llc` starts its machine IR with the module, to which it has given the target's triple and layout.
    fn target(&self, options: &TargetOptions) -> Result<Reply<Result<Target, String>>, Failure> {
        let triple = match &options.triple {
            Some(triple) => triple.clone(),
            None => self.about_llc("Default target: ")?,
        };
        let mut arguments = Machine::new(&triple, options, &ModuleTarget::default()).arguments(options.relocation);
        arguments.extend(["-stop-after=finalize-isel", "-o=-"].map(str::to_owned));
        let finished = self.call("llc", &arguments, Payload::NONE)?.unless_crashed()?;
        let module = String::from_utf8_lossy(&finished.stdout);
        let value = match (printed::directive(&module, "triple"), printed::directive(&module, "datalayout")) {
            (Some(triple), Some(layout)) => Ok(Target { triple: triple.to_owned(), data_layout: layout.to_owned() }),
            _ => Err(unsupported_target(&triple)),
        };
        Ok(Reply { value, bytes: Vec::new(), stderr: finished.stderr })
    }
}
