//! Does a worker's jobs with LLVM's own programs, for a build that has no shared library.
//!
//! Each job ends as it would in a worker of LLVM 16 or earlier, with the verifier's words on stderr, so the supervisor
//! reads both alike.

mod invocation;

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use self::invocation::{Finished, invoke};
use crate::discover::{OLDEST_SUPPORTED, too_old};
use crate::process::Reply;
use crate::protocol::*;
use crate::supervisor::{Failure, Payload};

/// A folder is taken for LLVM's tools if it has this one. The others are looked for when they are needed.
pub(crate) const FIRST: &str = "llvm-as";

pub(crate) fn find(folder: &Path, tool: &str) -> Result<PathBuf, String> {
    let path = folder.join(format!("{tool}{}", std::env::consts::EXE_SUFFIX));
    if path.is_file() { Ok(path) } else { Err(format!("there is no `{tool}` in `{}`", folder.display())) }
}

pub(crate) struct Tools<'a> {
    pub folder: &'a Path,
    pub should_stop: &'a dyn Fn() -> Option<Failure>,
}

fn reply(value: impl Serialize, bytes: Vec<u8>, stderr: String) -> Result<Reply<Value>, Failure> {
    Ok(Reply { value: serde_json::json!(value), bytes, stderr })
}

impl Tools<'_> {
    fn call(&self, tool: &str, arguments: &[impl AsRef<str>], input: Payload) -> Result<Finished, Failure> {
        let mut command = std::process::Command::new(find(self.folder, tool).map_err(Failure::Unavailable)?);
        command.args(arguments.iter().map(AsRef::as_ref));
        invoke(command, input, self.should_stop)
    }

    fn ask(&self, tool: &str, arguments: &[&str]) -> Result<String, Failure> {
        let finished = self.call(tool, arguments, Payload::NONE)?;
        Ok(String::from_utf8_lossy(&finished.stdout).into_owned() + &finished.stderr)
    }

    pub fn version(&self) -> Result<Loaded, Failure> {
        let said = self.ask(FIRST, &["--version"])?;
        let version = said.split_once("LLVM version ").and_then(|(_, rest)| rest.split_whitespace().next());
        match version.and_then(|version| Some((version.split('.').next()?.parse().ok()?, version))) {
            Some((major @ OLDEST_SUPPORTED.., version)) => Ok(Loaded { major, version: version.to_owned() }),
            Some((major, _)) => Err(Failure::Unavailable(too_old(major))),
            None => Err(Failure::Unavailable(format!("its `{FIRST}` is not LLVM's"))),
        }
    }

    pub fn run(&self, job: &Job, name: &str, input: Payload, major: u32) -> Result<Reply<Value>, Failure> {
        match job {
            Job::Check => self.check(input).and_then(|(verdict, stderr)| reply(verdict, Vec::new(), stderr)),
            Job::Target(options) => self.target(options),
            Job::Compile(options) => self.compile(name, input, options, major),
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

    fn check(&self, input: Payload) -> Result<(Verdict, String), Failure> {
        const REJECTED: &str = "does not verify as correct!\n";
        let finished = self.call(FIRST, &["--disable-output"], input)?.unless_crashed()?;
        let text = input.to_vec();
        if let Some(at) = finished.stderr.find("<stdin>:").filter(|_| !finished.status.success())
            && !finished.stderr.contains(REJECTED)
        {
            return match without_lone_returns(&text) {
                Some(text) => self.check(Payload::Bytes(&text)),
                None => Ok((Verdict::of_parse_error(&text, "<stdin>", &finished.stderr[at..]), String::new())),
            };
        }
        let errors = match finished.stderr.split_once(REJECTED) {
            Some((_, errors)) => errors.to_owned(),
            None if finished.status.success() => String::new(),
            None => return Err(finished.failure()),
        };
        let has_debug_version = contains(&text, "!\"Debug Info Version\", i32 3");
        let findings = Findings { all: errors.clone(), errors, has_debug_version, ..Findings::default() };
        Ok((Verdict::Parsed(findings), finished.stderr))
    }

    /// `llc` starts its machine IR with the module, to which it has given the target's triple and layout.
    fn target(&self, options: &TargetOptions) -> Result<Reply<Value>, Failure> {
        let triple = match &options.triple {
            Some(triple) => triple.clone(),
            None => {
                let said = self.ask("llc", &["--version"])?;
                said.lines().find_map(|it| it.trim().strip_prefix("Default target: ")).unwrap_or_default().to_owned()
            }
        };
        let mut arguments = target_arguments(&TargetOptions { triple: Some(triple.clone()), ..options.clone() });
        arguments.push("-stop-after=finalize-isel".to_owned());
        let finished = self.call("llc", &arguments, Payload::NONE)?.unless_crashed()?;
        let printed = String::from_utf8_lossy(&finished.stdout);
        let value = |key| Some(printed.split_once(&format!("target {key} = \""))?.1.split('"').next()?.to_owned());
        let target =
            value("triple").zip(value("datalayout")).map(|(triple, data_layout)| Target { triple, data_layout });
        reply(target.ok_or_else(|| unsupported_target(&triple)), Vec::new(), finished.stderr)
    }

    fn compile(
        &self,
        name: &str,
        input: Payload,
        options: &CompileOptions,
        major: u32,
    ) -> Result<Reply<Value>, Failure> {
        let mut bytes = input.to_vec();
        if let Payload::Text(_) = input {
            // The module's own comes later, and wins.
            let name: String = name.bytes().map(|byte| format!("\\{byte:02X}")).collect();
            bytes.splice(..0, format!("source_filename = \"{name}\" ").bytes());
        }
        let mut stderr = String::new();
        for (tool, arguments) in stages(options, major, !contains(&bytes, "optnone")) {
            let finished = self.call(tool, &arguments, Payload::Bytes(&bytes))?.unless_crashed()?;
            stderr += &finished.stderr;
            if !finished.status.success() {
                let is_invalid = match input {
                    Payload::Text(_) => !matches!(self.check(input)?.0, Verdict::Parsed(it) if it.errors.is_empty()),
                    Payload::Bytes(_) => !self.call("opt", &["-disable-output"], input)?.status.success(),
                };
                let outcome = match finished.errors() {
                    _ if is_invalid => Compiled::Invalid,
                    errors if errors.is_empty() => Compiled::Refused(finished.complaint()),
                    errors => Compiled::Failed(errors),
                };
                return reply(outcome, Vec::new(), stderr);
            }
            bytes = finished.stdout;
        }
        let mut warnings = invocation::reports(&stderr, "warning: ");
        warnings.retain(|warning| !warning.starts_with("ignoring "));
        reply(Compiled::Done { has_findings: false, warnings }, bytes, stderr)
    }
}

fn contains(text: &[u8], words: &str) -> bool {
    memchr::memmem::find(text, words.as_bytes()).is_some()
}

fn target_arguments(options: &TargetOptions) -> Vec<String> {
    let relocation = match options.relocation {
        Relocation::Pic => "pic",
        Relocation::Static => "static",
        Relocation::DynamicNoPic => "dynamic-no-pic",
    };
    let given = [("mtriple", &options.triple), ("mcpu", &options.cpu), ("mattr", &options.features)];
    let given = given.into_iter().filter_map(|(flag, value)| Some(format!("-{flag}={}", value.as_ref()?)));
    given.chain([format!("-relocation-model={relocation}"), "-o=-".to_owned()]).collect()
}

/// The runs that take the module from one to the next. `opt` can only add an attribute to all functions, and the ones
/// for size clash with `optnone`.
fn stages(options: &CompileOptions, major: u32, may_add_attributes: bool) -> Vec<(&'static str, Vec<String>)> {
    let mut passes: Vec<_> = options.optimization.map(|level| level.pipeline(major)).into_iter().collect();
    passes.extend(options.passes.clone());
    let is_code = options.emit.is_code();
    if passes.is_empty() && !is_code {
        passes.push("verify".to_owned());
    }
    let mut stages = Vec::new();
    for (index, pipeline) in passes.iter().enumerate() {
        let mut arguments = target_arguments(&options.target);
        let level = options.optimization.filter(|_| index == 0 && major >= 18 && may_add_attributes);
        let attributes = level.map_or(&[][..], Optimization::attributes);
        arguments.extend(attributes.iter().map(|name| format!("-force-attribute={name}")));
        arguments.push(format!("-passes={}{pipeline}", if attributes.is_empty() { "" } else { "forceattrs," }));
        let is_text = options.emit == Emit::Text && index + 1 == passes.len();
        arguments.push(if is_text { "-S" } else { "-f" }.to_owned());
        stages.push(("opt", arguments));
    }
    if is_code {
        let mut arguments = target_arguments(&options.target);
        arguments.push(format!("-O{}", Optimization::of_code_generation(options.optimization)));
        arguments.push(format!("-filetype={}", if options.emit == Emit::Object { "obj" } else { "asm" }));
        stages.push(("llc", arguments));
    }
    stages
}
