//! `ll-analyzer compile`

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ll_analysis::{Diagnostic, PlacedItem, Snapshot};
use ll_ide::workbench::{self, Purpose, Standalone};
use ll_llvm::{CompileOptions, Compiled, Control, Emit, Llvm, Optimization, Relocation, TargetOptions};

use super::Status;
use super::diagnose::{diagnose, open};
use super::report::{self, Format};
use crate::bitcode::{Contents, Input, disassemble};
use crate::compile::options::{Choices, EMIT, LEVELS, RELOCATION, choose, signed_features};
use crate::compile::{Compilation, check_output, default_output, needs_callees, stale_output_notice};
use crate::files::{self, is_standard_stream};
use crate::sections::only_module;

#[derive(clap::Args)]
pub struct Arguments {
    /// The module as text or bitcode, or `-` for stdin
    file: PathBuf,

    /// Where to write, or `-` for stdout [default: beside FILE]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// What to write
    #[arg(long, default_value = "obj", value_parser = one_of(EMIT))]
    emit: Emit,

    /// Optimise as clang does at this level; without it, only generate code
    #[arg(short = 'O', value_name = "LEVEL", value_parser = one_of(LEVELS), overrides_with = "optimization")]
    optimization: Option<Optimization>,

    /// Also run this pipeline, written as for `opt -passes`
    #[arg(long)]
    passes: Option<String>,

    /// The target triple [default: the module's, or else this machine's]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,

    /// The processor to generate code for, or `native`
    #[arg(long)]
    cpu: Option<String>,

    /// Target features to turn on or off, such as `+avx2,-sse4a`
    #[arg(long, allow_hyphen_values = true)]
    features: Option<String>,

    /// How the code refers to addresses
    #[arg(long, value_name = "MODEL", default_value = "pic", value_parser = one_of(RELOCATION))]
    relocation_model: Relocation,

    /// Compile only this function, named without `@`
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    function: Option<String>,
}

pub fn one_of<T: Copy + Send + Sync>(choices: Choices<T>) -> impl TypedValueParser<Value = T> {
    let names = PossibleValuesParser::new(choices.iter().map(|choice| choice.0));
    names.try_map(|name: String| choose(choices, &name).ok_or("unknown value"))
}

pub fn run(arguments: Arguments, choice: Option<&str>) -> Result<Status> {
    let Arguments { file: input, output, emit, optimization, passes, target: triple, cpu, features, .. } = arguments;
    let features = features.as_deref().map(signed_features);
    let target = TargetOptions { triple, cpu, features, relocation: arguments.relocation_model };
    let output =
        output.unwrap_or_else(|| if is_standard_stream(&input) { input.clone() } else { default_output(&input, emit) });
    let file = Input::read(&input)?;
    if is_standard_stream(&output) {
        let is_binary = matches!(emit, Emit::Object | Emit::Bitcode);
        ensure!(
            !is_binary || !std::io::stdout().is_terminal(),
            "binary output would garble the terminal: name a file with `-o`"
        );
    } else {
        check_output(Some(input.as_path()).filter(|input| !is_standard_stream(input)), &output)?;
    }
    let options = CompileOptions { target, emit, optimization, passes };
    let result = compile(file, arguments.function.as_deref(), options, choice).and_then(|bytes| write(&output, bytes));
    match (result, stale_output_notice(&output).filter(|_| !is_standard_stream(&output))) {
        (Ok(Status::HasErrors), Some(notice)) => {
            Ok(report::write_to_stderr(&report::note(&notice)).map(|()| Status::HasErrors)?)
        }
        (Err(error), Some(notice)) => Err(anyhow!("{error:#}\n{notice}")),
        (result, _) => result,
    }
}

fn write(output: &Path, bytes: Option<Vec<u8>>) -> Result<Status> {
    match bytes {
        Some(bytes) if is_standard_stream(output) => {
            std::io::stdout().write_all(&bytes).and_then(|()| std::io::stdout().flush())?
        }
        Some(bytes) => files::write_atomically(output, &bytes)?,
        None => return Ok(Status::HasErrors),
    }
    Ok(Status::Success)
}

fn compile(
    file: Input,
    function: Option<&str>,
    options: CompileOptions,
    choice: Option<&str>,
) -> Result<Option<Vec<u8>>> {
    let start = || super::start_llvm(choice)?.context("`compile` needs an LLVM, and `none` is chosen");
    let name = file.name;
    let (llvm, mut document) = match file.contents {
        Contents::Bitcode(bitcode) if function.is_none() => {
            return build_bitcode(&start()?, &name, bitcode.into(), options);
        }
        Contents::Bitcode(bitcode) => {
            let llvm = start()?;
            let document = open(&disassemble(&name, &bitcode, Some(&llvm), Control::FOREGROUND)?, None);
            (llvm, document)
        }
        Contents::Text(text) => {
            let (llvm, document) = alongside(start, || open(&text, None));
            (llvm?, document)
        }
    };
    document.set_llvm(Some(llvm.major()));
    match function.map(|function| super::function::find(&document, &name, function)).transpose()? {
        Some((module, function)) => build(&llvm, &name, &module, Some(&function), options),
        None => build(&llvm, &name, &only_module(&document, &name)?, None, options),
    }
}

/// Compiles a module or one of its functions, and prints the diagnostics. There is no result if one is an error.
pub fn build(
    llvm: &Llvm,
    name: &str,
    module: &Snapshot,
    function: Option<&PlacedItem>,
    options: CompileOptions,
) -> Result<Option<Vec<u8>>> {
    let compilation = match function {
        Some(function) => {
            let purpose = Purpose::Code { with_callees: needs_callees(llvm, &options, Control::FOREGROUND)? };
            Compilation::of_function(module, name.to_owned(), &Standalone::new(module, function, purpose), options)
        }
        None => Compilation::of_module(module, name.to_owned(), options),
    };
    let own = || function.map_or_else(|| module.diagnostics(), |it| workbench::own_diagnostics(module, it));
    let (compiled, own) = alongside(|| compilation.run(llvm, Control::FOREGROUND), own);
    conclude(llvm, name, module, function, own, compiled)
}

/// Waits for LLVM on another thread, and does our own work meanwhile.
fn alongside<A: Send, B>(wait: impl FnOnce() -> A + Send, work: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|scope| {
        let (waiting, done) = (scope.spawn(wait), work());
        (waiting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), done)
    })
}

/// Its text is needed only to show where something is wrong.
fn build_bitcode(llvm: &Llvm, name: &str, bitcode: Arc<[u8]>, options: CompileOptions) -> Result<Option<Vec<u8>>> {
    match Compilation::of_bitcode(name.to_owned(), bitcode.clone(), options).run(llvm, Control::FOREGROUND) {
        Ok((Compiled::Done { has_findings: false, warnings }, bytes)) if warnings.is_empty() => Ok(Some(bytes)),
        compiled => {
            let module = open(&disassemble(name, &bitcode, Some(llvm), Control::FOREGROUND)?, Some(llvm));
            conclude(llvm, name, &module, None, Vec::new(), compiled)
        }
    }
}

fn conclude(
    llvm: &Llvm,
    name: &str,
    module: &Snapshot,
    function: Option<&PlacedItem>,
    own: Vec<Diagnostic>,
    compiled: Result<(Compiled, Vec<u8>)>,
) -> Result<Option<Vec<u8>>> {
    let (diagnostics, bytes) = match compiled {
        Ok((Compiled::Done { has_findings, warnings }, bytes)) => {
            warnings.iter().try_for_each(|warning| report::write_to_stderr(&report::warning(warning)))?;
            let mut diagnostics = if has_findings { diagnose(module, Some(llvm))? } else { own };
            diagnostics.retain(|diagnostic| !diagnostic.is_error());
            (diagnostics, Some(bytes))
        }
        Ok((Compiled::Failed(reports), _)) => {
            (reports.iter().map(|it| ll_ide::verdict::codegen_error(module, it, function)).collect(), None)
        }
        // Invalid input may also be what has crashed LLVM, and a check tells more than its last words.
        other => match diagnose(module, Some(llvm))? {
            diagnostics if diagnostics.iter().any(Diagnostic::is_error) => (diagnostics, None),
            _ => {
                let error = other.err().unwrap_or_else(|| anyhow!("the module is not valid for this target"));
                return Err(error.context(format!("cannot compile `{name}`")));
            }
        },
    };
    report::write_to_stderr(&report::diagnostics(name, module, &diagnostics, Format::Human))?;
    Ok(bytes)
}
