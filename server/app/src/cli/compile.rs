//! `ll-analyzer compile`

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ll_analysis::Diagnostic;
use ll_llvm::{CompileOptions, Compiled, Control, Emit, Optimization, Relocation, TargetOptions};

use super::Status;
use super::diagnose::{diagnose, open};
use super::report::{self, Format};
use crate::compile::{Compilation, check_output, default_output, stale_output_notice};
use crate::files::{self, SourceFile, is_standard_stream};

#[derive(clap::Args)]
pub struct Arguments {
    /// The module, or `-` for stdin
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
}

const EMIT: &[(&str, Emit)] =
    &[("obj", Emit::Object), ("asm", Emit::Assembly), ("bc", Emit::Bitcode), ("ll", Emit::Text)];
const RELOCATION: &[(&str, Relocation)] =
    &[("pic", Relocation::Pic), ("static", Relocation::Static), ("dynamic-no-pic", Relocation::DynamicNoPic)];
const LEVELS: &[(&str, Optimization)] = {
    use Optimization::*;
    &[("0", O0), ("1", O1), ("2", O2), ("3", O3), ("s", Os), ("z", Oz)]
};

fn one_of<T: Copy + Send + Sync>(choices: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    let value =
        |name: String| choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or("unknown value");
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(value)
}

pub fn run(arguments: Arguments, choice: Option<&str>) -> Result<Status> {
    let Arguments { file: input, output, emit, optimization, passes, target: triple, cpu, features, relocation_model } =
        arguments;
    let target = TargetOptions { triple, cpu, features, relocation: relocation_model };
    let output =
        output.unwrap_or_else(|| if is_standard_stream(&input) { input.clone() } else { default_output(&input, emit) });
    let file = SourceFile::read(&input)?;
    if is_standard_stream(&output) {
        let is_binary = matches!(emit, Emit::Object | Emit::Bitcode);
        ensure!(
            !is_binary || !std::io::stdout().is_terminal(),
            "binary output would garble the terminal: name a file with `-o`"
        );
    } else {
        check_output(Some(input.as_path()).filter(|input| !is_standard_stream(input)), &output)?;
    }
    let result = compile(file, &output, CompileOptions { target, emit, optimization, passes }, choice);
    match (result, stale_output_notice(&output).filter(|_| !is_standard_stream(&output))) {
        (Ok(Status::HasErrors), Some(notice)) => {
            Ok(report::write_to_stderr(&report::note(&notice)).map(|()| Status::HasErrors)?)
        }
        (Err(error), Some(notice)) => Err(anyhow::anyhow!("{error:#}\n{notice}")),
        (result, _) => result,
    }
}

fn compile(file: SourceFile, output: &Path, options: CompileOptions, choice: Option<&str>) -> Result<Status> {
    let llvm = super::start_llvm(choice)?.context("`compile` needs an LLVM, and `none` is chosen")?;
    let SourceFile { name, text, .. } = file;
    let document = crate::sections::only_module(&open(&text, Some(&llvm)), &name)?;
    drop(text);
    let compilation = Compilation::new(&document, name.clone(), options);
    let (own, compiled) = std::thread::scope(|scope| {
        let running = scope.spawn(|| compilation.run(&llvm, Control::FOREGROUND));
        (document.diagnostics(), running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let print = |diagnostics: &[Diagnostic]| {
        report::write_to_stderr(&report::diagnostics(&name, &document, diagnostics, Format::Human))
    };

    let (diagnostics, bytes) = match compiled {
        Ok((Compiled::Done { has_findings, warnings }, bytes)) => {
            warnings.iter().try_for_each(|warning| report::write_to_stderr(&report::warning(warning)))?;
            let mut diagnostics = if has_findings { diagnose(&document, Some(&llvm))? } else { own };
            diagnostics.retain(|diagnostic| !diagnostic.is_error());
            (diagnostics, Some(bytes))
        }
        Ok((Compiled::Failed(reports), _)) => {
            (reports.iter().map(|it| ll_ide::verdict::codegen_error(&document, it)).collect(), None)
        }
        // Invalid input may also be what has crashed LLVM, and a check tells more than its last words.
        other => match diagnose(&document, Some(&llvm))? {
            diagnostics if diagnostics.iter().any(Diagnostic::is_error) => (diagnostics, None),
            _ => {
                let error = other.err().unwrap_or_else(|| anyhow::anyhow!("the module is not valid for this target"));
                return Err(error.context(format!("cannot compile `{name}`")));
            }
        },
    };
    print(&diagnostics)?;
    match bytes {
        Some(bytes) if is_standard_stream(output) => {
            std::io::stdout().write_all(&bytes).and_then(|()| std::io::stdout().flush())?
        }
        Some(bytes) => files::write_atomically(output, &bytes)?,
        None => return Ok(Status::HasErrors),
    }
    Ok(Status::Success)
}
