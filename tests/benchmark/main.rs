//! Times the real binary beside LLVM's own tools, checks its answers, and prints a Markdown table for each input.
//!
//! It knows the product only from outside, so it can measure any build.

mod commands;
mod editor;
mod module;
mod sessions;
mod shapes;
mod table;
mod trials;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use crate::module::Module;
use crate::shapes::Shape;
use crate::table::Table;

/// Times every request and command of ll-analyzer beside LLVM's own tools.
#[derive(Parser)]
pub struct Options {
    /// Modules as a compiler prints them, or folders of any `.ll` files
    #[arg(required_unless_present_any = ["shape", "all_shapes"])]
    inputs: Vec<PathBuf>,

    /// Generated inputs to add
    #[arg(long, value_delimiter = ',')]
    shape: Vec<Shape>,

    /// Add every generated input
    #[arg(long)]
    all_shapes: bool,

    /// Keep the generated inputs in this folder
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,

    /// Only the rows whose names have one of these texts
    #[arg(long, value_delimiter = ',', value_name = "TEXT")]
    only: Vec<String>,

    /// None of the rows whose names have one of these texts
    #[arg(long, value_delimiter = ',', value_name = "TEXT")]
    skip: Vec<String>,

    /// The most samples for a row of the server
    #[arg(long, default_value_t = 100)]
    samples: usize,

    /// A row takes no new sample after this many seconds
    #[arg(long, default_value_t = 4)]
    seconds: u64,

    /// The module of about 50 MB that sets T for the server's rows [default: the first module]
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,

    /// The major version of LLVM, for ll-analyzer and in the tools' names, as in `llvm-as-22`
    #[arg(long, default_value = "22")]
    llvm: String,

    /// The binary to measure [default: a release build of this checkout]
    #[arg(long, value_name = "PROGRAM")]
    server: Option<PathBuf>,

    /// Another binary, which takes each sample too, so that a busy machine slows both alike
    #[arg(long, value_name = "PROGRAM")]
    versus: Option<PathBuf>,
}

/// What all rows of a run share.
pub struct Bench {
    options: Options,
    binary: PathBuf,
    scratch: tempfile::TempDir,
}

impl Bench {
    fn wants(&self, row: &str) -> bool {
        let is_named = |texts: &[String]| texts.iter().any(|text| row.contains(text.as_str()));
        (self.options.only.is_empty() || is_named(&self.options.only)) && !is_named(&self.options.skip)
    }

    fn time_for_a_row(&self) -> Duration {
        Duration::from_secs(self.options.seconds)
    }

    /// The binary to measure, and then the one to compare it with, if any.
    fn products(&self) -> Vec<Command> {
        let command = |binary| {
            let mut command = Command::new(binary);
            command.env("LL_ANALYZER_LLVM", &self.options.llvm);
            command
        };
        std::iter::once(&self.binary).chain(&self.options.versus).map(command).collect()
    }

    fn tool(&self, name: &str) -> Command {
        Command::new(format!("{name}-{}", self.options.llvm))
    }

    fn measure_module(&self, path: &Path, reference: &mut Option<Duration>) -> Result<Table> {
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read `{}`", path.display()))?;
        let module = Module::new(path, &text);
        let baseline = commands::Baseline::of(self, path)?;
        let reference = *reference.get_or_insert(baseline.time);
        let mut table = Table::new(&format!(
            "`{}`: {:.1} MB. `llvm-as` takes {}. For the server, T is {}.",
            path.file_name().unwrap_or_default().display(),
            text.len() as f64 / 1e6,
            table::time(baseline.time),
            table::time(reference)
        ));
        sessions::edit_module(self, &module, reference, baseline.time, &mut table)?;
        commands::on_module(self, &module, &baseline, &mut table);
        Ok(table)
    }

    fn measure_folder(&self, path: &Path) -> Result<Table> {
        let pattern = format!("{}/**/*.ll", glob::Pattern::escape(&path.to_string_lossy()));
        let files = glob::glob(&pattern)?.collect::<Result<Vec<_>, _>>()?;
        let name = path.file_name().unwrap_or_default().display();
        let mut table = Table::new(&format!("`{name}`: {} files.", files.len()));
        sessions::open_many(self, &files, &mut table)?;
        commands::on_folder(self, path, &files, &mut table)?;
        Ok(table)
    }
}

fn build() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--package", "ll-analyzer"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    ensure!(cargo.status()?.success(), "cannot build ll-analyzer");
    let target = std::env::current_exe()?.ancestors().nth(3).context("there is no target folder")?.to_owned();
    Ok(target.join("release/ll-analyzer"))
}

/// Fails if an answer is wrong. A missed target is only shown, since the machine may be busy.
fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let binary = options.server.clone().map_or_else(build, Ok)?;
    let bench = Bench { options, binary, scratch: tempfile::tempdir()? };
    let Options { inputs, shape, all_shapes, keep, reference, .. } = &bench.options;
    let mut reference = reference.as_ref().map(|it| commands::Baseline::of(&bench, it)).transpose()?.map(|it| it.time);

    let shapes = if *all_shapes { Shape::value_variants() } else { shape };
    let generated = shapes.iter().map(|shape| shape.write(keep.as_deref().unwrap_or(bench.scratch.path())));
    let mut is_right = true;
    for path in inputs.iter().map(|path| Ok(std::path::absolute(path)?)).chain(generated) {
        let path = path?;
        let table =
            if path.is_dir() { bench.measure_folder(&path) } else { bench.measure_module(&path, &mut reference) };
        is_right &= table?.is_right;
    }
    Ok(if is_right { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
