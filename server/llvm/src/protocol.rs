//! What the supervisor and the worker say to each other. Each message is a line of JSON and then raw bytes.

use std::io::{self, BufRead, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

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
    /// The text declares this intrinsic as a call uses it.
    DeclareIntrinsic(String),
    ListIntrinsics,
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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TargetOptions {
    /// The host's, if there is none.
    pub triple: Option<String>,
    pub cpu: Option<String>,
    pub features: Option<String>,
    pub relocation: Relocation,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Target {
    pub triple: String,
    pub data_layout: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CompileOptions {
    pub target: TargetOptions,
    pub emit: Emit,
    /// Without one, no pass runs before code generation.
    pub optimization: Option<Optimization>,
    /// A pipeline as for `opt -passes`, which runs after that of `optimization`.
    pub passes: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Emit {
    #[default]
    Object,
    Assembly,
    Bitcode,
    Text,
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
