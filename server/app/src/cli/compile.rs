//! `ll-analyzer compile`

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ll_analysis::{PlacedItem, Snapshot};
use ll_driver::{alongside, disassemble, only_module, open};
use ll_llvm::{CompileOptions, Control, Emit, Llvm, Optimization, Relocation, TargetOptions};

use super::Status;
use super::build::Builder;
use super::executable::Executable;
use super::report;
use crate::bitcode::{Contents, Input};
use crate::choices::{Choices, EMIT, LEVELS, RELOCATION, choose, signed_features};
use crate::files::{self, is_standard_stream};
use crate::output::{
    check_output, default_output, emit_for, function_output, stale_output_notice, unique_function_name,
};
use crate::project::Project;

const EXECUTABLE: &str = "exe";

#[derive(clap::Args)]
pub struct Arguments {
    /// The module as text or bitcode, or `-` for stdin; several for `--emit exe`
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Where to write, or `-` for stdout [default: beside FILE]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// What to write [default: by the ending of OUT, which is `.s`, `.ll` or `.bc`; or else obj]
    #[arg(long, value_parser = PossibleValuesParser::new(EMIT.iter().map(|it| it.0).chain([EXECUTABLE])))]
    emit: Option<String>,

    /// For `--emit exe`: add a C file, object, archive or shared library by its path, or a library by its name
    #[arg(long, value_name = "X")]
    link: Vec<OsString>,

    /// Add debug info that describes FILE itself, in place of any that it has
    #[arg(short = 'g', conflicts_with = "function")]
    debug: bool,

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

    /// How the code refers to addresses [default: pic]
    #[arg(long, value_name = "MODEL", value_parser = one_of(RELOCATION))]
    relocation_model: Option<Relocation>,

    /// Compile only this function, named without `@`
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    function: Option<String>,
}

pub fn one_of<T: Copy + Send + Sync>(choices: Choices<T>) -> impl TypedValueParser<Value = T> {
    let names = PossibleValuesParser::new(choices.iter().map(|choice| choice.0));
    names.try_map(|name: String| choose(choices, &name).ok_or("unknown value"))
}

pub fn run(arguments: Arguments, choice: Option<&str>) -> Result<Status> {
    let Arguments { files, output, emit, optimization, passes, target: triple, cpu, features, .. } = arguments;
    let (input, is_executable) = (files[0].clone(), emit.as_deref() == Some(EXECUTABLE));
    ensure!(
        is_executable || (files.len() == 1 && arguments.link.is_empty()),
        "several files, and `--link`, need `--emit exe`"
    );
    ensure!(
        !is_executable || arguments.function.is_none(),
        "an executable needs the whole module, so leave out `--function`"
    );
    let emit = emit.map(|name| choose(EMIT, &name).unwrap_or(Emit::Object));
    let project = Project::of(&input)?;
    let set = project.compile.clone().options()?;
    let target = TargetOptions {
        triple: triple.or(set.target.triple),
        cpu: cpu.or(set.target.cpu),
        features: features.as_deref().map(signed_features).or(set.target.features),
        relocation: arguments.relocation_model.unwrap_or(set.target.relocation),
    };
    let (optimization, passes) = (optimization.or(set.optimization), passes.or(set.passes));
    let has_ending = output.as_ref().is_some_and(|output| output.extension().is_some());
    let emit = emit_for(emit.or((!has_ending).then_some(set.emit)), output.as_deref());
    let options = CompileOptions { target, emit, optimization, passes, keeps_processors: false };
    if is_executable {
        let output =
            output.or(input.extension().map(|_| input.with_extension(""))).context("name the executable with `-o`")?;
        let job =
            Executable { files: &files, linked: &arguments.link, options, debug: arguments.debug, project: &project };
        return job.write(&output, choice);
    }
    let subject = Subject::open(Input::read(&input)?, arguments.function.as_deref(), &project, choice);
    let output = match (output, &subject) {
        (Some(output), _) => output,
        _ if is_standard_stream(&input) => input.clone(),
        (None, Ok(Subject { code: Code::Function(module, function), .. })) => {
            function_output(&input, &unique_function_name(module, function), emit)
        }
        // Without the function there is no output to speak of.
        (None, Err(_)) if arguments.function.is_some() => return subject.map(|_| Status::Failed),
        _ => default_output(&input, emit),
    };
    check_output(Some(&input), &output)?;
    let is_binary = matches!(emit, Emit::Object | Emit::Bitcode);
    ensure!(
        !(is_binary && is_standard_stream(&output) && std::io::stdout().is_terminal()),
        "binary output would garble the terminal: name a file with `-o`"
    );
    let result = subject
        .and_then(|subject| subject.build(options, arguments.debug, &project))
        .and_then(|bytes| write(&output, bytes));
    if is_standard_stream(&output) {
        return result;
    }
    match (result, stale_output_notice(&output)) {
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

/// What is to be compiled, and the LLVM that will do it.
struct Subject {
    llvm: Llvm,
    name: String,
    code: Code,
}

enum Code {
    Bitcode(Vec<u8>),
    Module(Snapshot),
    Function(Snapshot, PlacedItem),
}

impl Subject {
    fn open(file: Input, function: Option<&str>, project: &Project, choice: Option<&str>) -> Result<Subject> {
        let start = || project.start_llvm(choice)?.context("`compile` needs an LLVM, and `none` is chosen");
        let name = file.name;
        let (llvm, mut document) = match file.contents {
            Contents::Bitcode(bitcode) if function.is_none() => {
                return Ok(Subject { llvm: start()?, name, code: Code::Bitcode(bitcode) });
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
        let code = match function {
            Some(function) => {
                let (module, function) = super::function::find(&document, &name, function)?;
                Code::Function(module, function)
            }
            None => Code::Module(only_module(&document, &name)?),
        };
        Ok(Subject { llvm, name, code })
    }

    fn build(self, options: CompileOptions, debug: bool, project: &Project) -> Result<Option<Vec<u8>>> {
        let builder = Builder { llvm: &self.llvm, name: &self.name, allowed: &project.allow };
        match self.code {
            Code::Bitcode(_) if debug => bail!("`-g` describes a text, and `{}` is bitcode", self.name),
            Code::Module(module) if debug => builder.for_debugger(&module, options),
            Code::Bitcode(bitcode) => builder.bitcode(bitcode, options),
            Code::Module(module) => builder.text(&module, None, options),
            Code::Function(module, function) => builder.text(&module, Some(function), options),
        }
    }
}
