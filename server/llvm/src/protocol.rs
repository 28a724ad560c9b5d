//! What the supervisor and the worker say to each other. Each message is a line of JSON and then raw bytes.

use std::io::{self, BufRead, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The first argument of a worker; the second is the library.
pub const WORKER_ARGUMENT: &str = "--llvm-worker";

/// Ends a job's share of the worker's stderr, so that the supervisor knows that it has all of it.
pub(crate) const END_OF_JOB: &str = "\0end of job\n";

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub job: Job,
    /// The file that the text is from, for LLVM to record in an object.
    pub name: String,
    pub memory_limit: usize,
    pub is_background: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Job {
    Check,
    Target(TargetOptions),
    Compile(CompileOptions),
    /// Generates code from bitcode. There is no answer if the library cannot do so.
    ActAsLlc(LlcRun),
    /// The text declares this intrinsic as a call uses it.
    DeclareIntrinsic(String),
    ListIntrinsics,
    /// From bitcode to text.
    Disassemble,
    /// The list goes to stderr.
    PrintNames(Names),
}

/// The values that LLVM takes for an option. Those of a target come with its triple.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Names {
    Targets,
    Processors(Option<String>),
    Features(Option<String>),
    Passes,
}

/// The worker's first message.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Loaded {
    pub major: u32,
    pub version: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Verdict {
    ParseError { offset: usize, message: String },
    Parsed(Findings),
}

impl Verdict {
    /// Reads `name:line:column: error: message`.
    pub(crate) fn of_parse_error(text: &[u8], name: &str, error: &str) -> Verdict {
        let first_line = error.strip_prefix(name).unwrap_or(error).lines().next().unwrap_or_default();
        let (place, message) = first_line.split_once("error: ").unwrap_or(("", first_line));
        let mut numbers = place.split(':').filter_map(|number| number.parse::<usize>().ok());
        let (line, column) = (numbers.next().unwrap_or(1), numbers.next().unwrap_or(1));
        let line_start: usize =
            text.split_inclusive(|&byte| byte == b'\n').take(line.saturating_sub(1)).map(<[u8]>::len).sum();
        let offset = (line_start + column.saturating_sub(1)).min(text.len());
        Verdict::ParseError { offset, message: message.to_owned() }
    }
}

/// LLVM counts lines by `\n` but columns from `\r` too, so a lone `\r` makes the position of an error ambiguous. This
/// is the text to parse again, if it has any.
pub(crate) fn without_lone_returns(text: &[u8]) -> Option<Vec<u8>> {
    let mut changed = None::<Vec<u8>>;
    for at in memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n')) {
        changed.get_or_insert_with(|| text.to_vec())[at] = b'\n';
    }
    changed
}

/// What LLVM has to say of a module that it could parse.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// The verifier's output.
    pub all: String,
    /// The verifier's output without debug info: the faults that make the module invalid.
    pub errors: String,
    /// The module has the current "Debug Info Version" flag.
    pub has_debug_version: bool,
    /// The module has debug info but not the current "Debug Info Version", so LLVM has dropped it.
    pub lacks_debug_version: bool,
    /// Functions in the `llvm.` namespace that LLVM does not know.
    pub unknown_intrinsics: Vec<String>,
}

/// An intrinsic as LLVM declares it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Declaration {
    pub text: String,
    /// Those of the function, which `text` leaves out.
    pub attributes: String,
}

impl Declaration {
    pub(crate) fn from_printed(printed: &str) -> Option<Declaration> {
        let line = printed.lines().find(|line| line.starts_with("declare "))?;
        let attributes = printed.lines().find_map(|line| line.strip_prefix("; Function Attrs: ")).unwrap_or_default();
        // The attribute group would be undefined in the user's module, and LLVM adds it by itself.
        Some(Declaration { text: line[..=line.rfind(')')?].to_owned(), attributes: attributes.to_owned() })
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TargetOptions {
    /// The host's, if there is none.
    pub triple: Option<String>,
    pub cpu: Option<String>,
    /// Each with its sign, and with commas between them.
    pub features: Option<String>,
    pub relocation: Relocation,
}

impl TargetOptions {
    /// Whether the user has a say in the target, which is otherwise the module's own.
    pub fn is_chosen(&self) -> bool {
        self.triple.is_some() || self.cpu.is_some() || self.features.is_some()
    }

    /// With the host's processor for `native`. Not every model has all the features that its name stands for.
    pub(crate) fn on_host(self, cpu: &str, features: &str) -> TargetOptions {
        let all = format!("{features},{}", self.features.as_deref().unwrap_or_default());
        TargetOptions { cpu: Some(cpu.to_owned()), features: Some(all.trim_matches(',').to_owned()), ..self }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Target {
    pub triple: String,
    pub data_layout: String,
}

/// What `--cpu` and `--features` take for some target.
pub struct TargetNames {
    pub processors: Vec<String>,
    pub features: Vec<String>,
}

/// llvmlite's default, `unknown-unknown-unknown`, names no target.
pub fn names_a_target(triple: &str) -> bool {
    !triple.split('-').all(|part| matches!(part, "" | "unknown"))
}

pub(crate) fn unsupported_target(triple: &str) -> String {
    format!("this LLVM cannot compile for the target `{triple}`")
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CompileOptions {
    pub target: TargetOptions,
    pub emit: Emit,
    /// Without one, no pass runs before code generation.
    pub optimization: Option<Optimization>,
    /// A pipeline as for `opt -passes`, which runs after that of `optimization`.
    pub passes: Option<String>,
    /// For IR that goes back into the user's text: the chosen processor and features are written into no function, and
    /// so guide the passes only in those that name none.
    pub keeps_processors: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Emit {
    #[default]
    Object,
    Assembly,
    Bitcode,
    Text,
}

impl Emit {
    /// Machine code, and not IR.
    pub fn is_code(self) -> bool {
        matches!(self, Emit::Object | Emit::Assembly)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Optimization {
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

impl Optimization {
    pub fn pipeline(self, major: u32) -> String {
        // Later versions optimise for size by the functions' attributes alone.
        let level = if major >= 23 && !self.attributes().is_empty() { Optimization::O2 } else { self };
        format!("default<{level:?}>")
    }

    /// Most of `-Os` and `-Oz` is in attributes, which clang puts on each function.
    pub(crate) fn attributes(self) -> &'static [&'static str] {
        match self {
            Optimization::Os => &["optsize"],
            Optimization::Oz => &["optsize", "minsize"],
            _ => &[],
        }
    }

    /// The number of `llc`'s `-O`.
    pub(crate) fn of_code_generation(level: Option<Optimization>) -> usize {
        match level {
            Some(Optimization::O0) => 0,
            Some(Optimization::O1) => 1,
            Some(Optimization::O3) => 3,
            _ => 2,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub enum Relocation {
    /// What today's linkers expect; `llc`'s default is not.
    #[default]
    Pic,
    Static,
    DynamicNoPic,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Compiled {
    /// The module does not parse or verify.
    Invalid,
    /// LLVM does not take the options.
    Refused(String),
    /// Code generation failed, as for bad inline assembly.
    Failed(Vec<String>),
    Done {
        /// A check of the module would have warnings.
        has_findings: bool,
        warnings: Vec<String>,
    },
}

/// The answer to [`Job::Compile`].
#[derive(Serialize, Deserialize)]
pub(crate) struct Translated {
    pub compiled: Compiled,
    /// With this, the bytes are bitcode that still has to go through `llc`.
    pub rest: Option<ForLlc>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ForLlc {
    /// Why the C API cannot generate the code.
    pub reason: String,
    pub run: LlcRun,
}

/// How `llc` is to generate code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LlcRun {
    pub triple: String,
    /// Those of its options that the library defines.
    pub machine_options: Vec<String>,
    /// The number of its `-O`.
    pub level: usize,
    pub emit: Emit,
}

pub(crate) fn send<'a>(
    stream: &mut impl Write,
    message: &impl Serialize,
    length: usize,
    mut pieces: impl Iterator<Item = &'a [u8]>,
) -> io::Result<()> {
    serde_json::to_writer(&mut *stream, &(message, length))?;
    stream.write_all(b"\n")?;
    pieces.try_for_each(|piece| stream.write_all(piece))?;
    stream.flush()
}

pub(crate) fn receive<T: DeserializeOwned>(stream: &mut impl BufRead) -> io::Result<(T, Vec<u8>)> {
    let mut line = String::new();
    stream.read_line(&mut line)?;
    let (message, length): (T, usize) = serde_json::from_str(&line)?;
    let mut bytes = Vec::with_capacity(length);
    if stream.take(length as u64).read_to_end(&mut bytes)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok((message, bytes))
}
