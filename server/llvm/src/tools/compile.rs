//! Compiles a module with `opt` and `llc`.

use super::{Tools, invocation, printed};
use crate::failure::Failure;
use crate::input::Payload;
use crate::machine::Machine;
use crate::process::Reply;
use crate::protocol::{CompileOptions, Compiled, Emit, LlcRun, Target, TargetOptions, Verdict};

/// One run of a program, which takes the output of the run before.
type Stage = (&'static str, Vec<String>);

impl Tools<'_> {
    pub(super) fn compile(
        &self,
        name: &str,
        input: Payload,
        options: &CompileOptions,
        major: u32,
    ) -> Result<Reply<Compiled>, Failure> {
        let mut bytes = input.to_vec();
        if let Payload::Text(_) = input {
            // The module's own comes later, and wins.
            let name: String = name.bytes().map(|byte| format!("\\{byte:02X}")).collect();
            bytes.splice(..0, format!("source_filename = \"{name}\" ").bytes());
        }
        let (reader, arguments) = match input {
            Payload::Text(_) => ("opt", vec!["-S".to_owned()]),
            Payload::Bytes(_) => ("llvm-dis", Vec::new()),
        };
        let read = self.run_stages(&[(reader, arguments)], bytes)?;
        if !matches!(read.value, Compiled::Done { .. }) {
            return Ok(Reply { value: Compiled::Invalid, ..read });
        }
        let mut module = String::from_utf8_lossy(&read.bytes).into_owned();
        let own = printed::target(&module);
        let keeps_layout = !options.emit.is_code() && printed::directive(&module, "datalayout").is_some();

        let mut arguments = Vec::new();
        let mut llc = None;
        if !keeps_layout || options.target.is_chosen() {
            let triple = options.target.triple.clone().or(own.triple.clone());
            let chosen = self.with_host_processor(TargetOptions { triple, ..options.target.clone() })?;
            let Target { triple, data_layout } = match self.target(&chosen)?.value {
                Ok(target) => target,
                Err(reason) => return Ok(Reply { value: Compiled::Refused(reason), ..read }),
            };
            let mut machine = Machine::new(&triple, &chosen, &own);
            if options.emit.is_code()
                && let Err(reason) = machine.prepare_for_code(&own)
            {
                return Ok(Reply { value: Compiled::Refused(reason), ..read });
            }
            if !options.keeps_processors {
                module = printed::with_processor(&module, &machine);
            }
            arguments = machine.arguments(chosen.relocation);
            if !keeps_layout {
                arguments.push(format!("-data-layout={data_layout}"));
            }
            if options.emit.is_code() {
                llc = Some(("llc", machine.llc_run(options, &printed::contents(&module)).arguments()));
            }
        }
        let mut stages = pass_stages(options, &arguments, major, !module.contains("optnone"));
        stages.extend(llc);
        let mut reply = self.run_stages(&stages, module.clone().into_bytes())?;
        if !matches!(reply.value, Compiled::Done { .. }) && !self.is_valid(&module)? {
            reply.value = Compiled::Invalid;
        }
        reply.stderr.insert_str(0, &read.stderr);
        Ok(reply)
    }

    /// Generates the code of a module that a worker has prepared.
    pub fn generate_code(&self, run: &LlcRun, bitcode: Vec<u8>) -> Result<Reply<Compiled>, Failure> {
        self.run_stages(&[("llc", run.arguments())], bitcode)
    }

    fn is_valid(&self, module: &String) -> Result<bool, Failure> {
        Ok(matches!(self.check(Payload::Text(module))?.value, Verdict::Parsed(findings) if findings.errors.is_empty()))
    }

    /// An attribute cannot say `native`.
    fn with_host_processor(&self, mut options: TargetOptions) -> Result<TargetOptions, Failure> {
        if options.cpu.as_deref() == Some("native") {
            let arguments = ["-S", "-mcpu=native", &format!("-mtriple={}", self.about_llc("Default target: ")?)];
            let probe = self.call("opt", &arguments, Payload::Bytes(b"declare void @f()"))?.stdout;
            let probe = String::from_utf8_lossy(&probe);
            let value = |key| printed::string_after(&probe, &format!("\"{key}\"=\"")).unwrap_or_default();
            options = options.on_host(value("target-cpu"), value("target-features"));
        }
        Ok(options)
    }

    fn run_stages(&self, stages: &[Stage], mut bytes: Vec<u8>) -> Result<Reply<Compiled>, Failure> {
        let mut stderr = String::new();
        for (tool, arguments) in stages {
            let arguments = [arguments.as_slice(), &["-o=-".to_owned()]].concat();
            let finished = self.call(tool, &arguments, Payload::Bytes(&bytes))?.unless_crashed()?;
            stderr += &finished.stderr;
            if !finished.status.success() {
                let errors = finished.errors();
                let value =
                    if errors.is_empty() { Compiled::Refused(finished.complaint()) } else { Compiled::Failed(errors) };
                return Ok(Reply { value, bytes: Vec::new(), stderr });
            }
            bytes = finished.stdout;
        }
        let mut warnings = invocation::reports(&stderr, "warning: ");
        warnings.retain(|warning| !warning.starts_with("ignoring "));
        Ok(Reply { value: Compiled::Done { has_findings: false, warnings }, bytes, stderr })
    }
}

/// `opt` can only add an attribute to all functions, and the ones for size clash with `optnone`.
fn pass_stages(options: &CompileOptions, machine: &[String], major: u32, may_add_attributes: bool) -> Vec<Stage> {
    let mut passes: Vec<_> = options.optimization.map(|level| level.pipeline(major)).into_iter().collect();
    passes.extend(options.passes.clone());
    if passes.is_empty() && !options.emit.is_code() {
        passes.push("verify".to_owned());
    }
    let mut stages = Vec::new();
    for (index, pipeline) in passes.iter().enumerate() {
        let mut arguments = machine.to_vec();
        let attributes = match options.optimization {
            Some(level) if index == 0 && major >= 18 && may_add_attributes => level.attributes(),
            _ => &[],
        };
        arguments.extend(attributes.iter().map(|name| format!("-force-attribute={name}")));
        arguments.push(format!("-passes={}{pipeline}", if attributes.is_empty() { "" } else { "forceattrs," }));
        let is_text = options.emit == Emit::Text && index + 1 == passes.len();
        arguments.push(if is_text { "-S" } else { "-f" }.to_owned());
        stages.push(("opt", arguments));
    }
    stages
}
