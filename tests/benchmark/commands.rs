//! The rows of the command line.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::Bench;
use crate::module::{Module, pick};
use crate::table::{Table, Target, Times, sample};

const RUNS: usize = 5;
/// Without this row, `llc` is not run at all.
pub const COMPILE: &str = "`compile`";

/// What `llvm-as` says of a module, and how long it takes.
pub struct Baseline {
    pub time: Duration,
    /// It is not known if `llvm-as` crashes.
    is_valid: Option<bool>,
}

impl Baseline {
    pub fn of(bench: &Bench, path: &Path) -> Result<Baseline> {
        let mut is_valid = None;
        let times = sample(&mut [()], RUNS, 2 * bench.time_for_a_row(), |(), _| {
            let (time, status) = run(bench, bench.tool("llvm-as").arg("--disable-output").arg(path))?;
            is_valid = status.filter(|&status| status <= 1).map(|status| status == 0);
            Ok(time)
        })?;
        Ok(Baseline { time: times.percentile(50), is_valid })
    }
}

fn output_path(bench: &Bench) -> PathBuf {
    bench.scratch.path().join("stdout")
}

fn run(bench: &Bench, command: &mut Command) -> Result<(Duration, Option<i32>)> {
    command.stdin(Stdio::null()).stdout(std::fs::File::create(output_path(bench))?).stderr(Stdio::null());
    let start = Instant::now();
    let status = command.status().with_context(|| format!("cannot run `{}`", command.get_program().display()))?;
    Ok((start.elapsed(), status.code()))
}

/// Times a command that must end with one of some statuses, and print the `expected` text.
fn times(bench: &Bench, commands: &mut [Command], statuses: &[i32], expected: &str) -> Result<Times> {
    let times = sample(commands, RUNS, bench.time_for_a_row(), |command, _| {
        let (time, status) = run(bench, command)?;
        ensure!(status.is_some_and(|status| statuses.contains(&status)), "the exit status is {status:?}");
        Ok(time)
    })?;
    let output = std::fs::read(output_path(bench))?;
    ensure!(String::from_utf8_lossy(&output).contains(expected), "the output lacks `{expected}`");
    Ok(times)
}

fn with_arguments(mut commands: Vec<Command>, arguments: &[&str], path: Option<&Path>) -> Vec<Command> {
    commands.iter_mut().for_each(|command| _ = command.args(arguments).args(path));
    commands
}

pub fn llc(bench: &Bench, path: &Path) -> Result<Times> {
    let arguments = ["-filetype=obj", "-relocation-model=pic", "-o", "-"];
    times(bench, &mut with_arguments(vec![bench.tool("llc")], &arguments, Some(path)), &[0], "")
}

pub fn on_module(bench: &Bench, module: &Module, baseline: &Baseline, table: &mut Table) {
    let (path, copy) = (module.path, bench.scratch.path().join("copy.ll"));
    let of_t = |divisors| Target { base_name: "`llvm-as`", base: baseline.time, divisors };
    let mut row = |name: &str, target: &dyn Fn() -> Result<Target<'static>>, measure: &dyn Fn() -> Result<_>| {
        if bench.wants(name) {
            match target() {
                Ok(target) => table.times(name, target, measure()),
                Err(error) => table.times(name, Target::NONE, Err(error.context("LLVM's own tool has failed"))),
            }
        }
    };
    let ours = |arguments: &[&str], path: &Path, statuses: &[i32], expected: &str| {
        times(bench, &mut with_arguments(bench.products(), arguments, Some(path)), statuses, expected)
    };
    let on_a_copy = |arguments: &[&str], statuses: &[i32]| {
        std::fs::copy(path, &copy)?;
        ours(arguments, &copy, statuses, "")
    };
    let (verdict, own_verdict): (&[_], &[_]) = match baseline.is_valid {
        Some(true) => (&[0], &[0]),
        Some(false) => (&[1], &[0, 1]),
        None => (&[0, 1], &[0, 1]),
    };
    let none = || Ok(Target::NONE);

    row("`check --llvm none`", &|| Ok(of_t(&[2])), &|| ours(&["check", "--llvm", "none"], path, own_verdict, ""));
    row("`check`", &|| Ok(of_t(&[1])), &|| ours(&["check"], path, verdict, ""));
    row("`check --fix`", &none, &|| on_a_copy(&["check", "--fix"], own_verdict));
    row("`fmt --check`", &|| Ok(of_t(&[2])), &|| ours(&["fmt", "--check"], path, &[0, 1], ""));
    row("`fmt`", &none, &|| on_a_copy(&["fmt"], own_verdict));
    row("`inspect`", &none, &|| ours(&["inspect"], path, own_verdict, "\"functions\":["));
    let Some(function) = pick(&module.functions, 0).filter(|_| baseline.is_valid == Some(true)) else { return };
    let name = function.bare_name();
    row("`cfg`", &none, &|| ours(&["cfg", "--function", name], path, &[0], "digraph"));

    let llvm_extract = || {
        let times = times(
            bench,
            &mut with_arguments(vec![bench.tool("llvm-extract")], &["-S", "--func", name], Some(path)),
            &[0],
            name,
        )?;
        Ok(Target { base_name: "`llvm-extract`", base: times.percentile(50), divisors: &[10] })
    };
    row("`extract`", &llvm_extract, &|| {
        let times = ours(&["extract", "--function", name], path, &[0], name)?;
        std::fs::copy(output_path(bench), &copy)?;
        ensure!(Baseline::of(bench, &copy)?.is_valid == Some(true), "`llvm-as` rejects the output");
        Ok(times)
    });
    let llc = || Ok(Target { base_name: "`llc`", base: llc(bench, path)?.percentile(50), divisors: &[1] });
    row(COMPILE, &llc, &|| ours(&["compile", "-o", "-"], path, &[0], ""));
    // Running the module itself might do anything, so this row is about the start of a program.
    row("`run` of an empty program", &none, &|| {
        std::fs::write(&copy, "define i32 @main() {\n  ret i32 7\n}\n")?;
        ours(&["run"], &copy, &[7], "")
    });
    row("`llvm`", &none, &|| times(bench, &mut with_arguments(bench.products(), &["llvm"], None), &[0], "* "));
    row("`completions`", &none, &|| {
        times(bench, &mut with_arguments(bench.products(), &["completions", "bash"], None), &[0], "ll-analyzer")
    });
}

pub fn on_folder(bench: &Bench, folder: &Path, files: &[PathBuf], table: &mut Table) -> Result<()> {
    let name = "`check` on the folder";
    if !bench.wants(name) {
        return Ok(());
    }
    let (mut base, mut is_valid) = (Duration::ZERO, true);
    for file in files {
        let (time, status) = run(bench, bench.tool("llvm-as").arg("--disable-output").arg(file))?;
        (base, is_valid) = (base + time, is_valid && status == Some(0));
    }
    // A file that is not text is refused.
    let times = times(
        bench,
        &mut with_arguments(bench.products(), &["check"], Some(folder)),
        if is_valid { &[0] } else { &[1, 2] },
        "",
    );
    table.times(name, Target { base_name: "`llvm-as` on each", base, divisors: &[40] }, times);
    Ok(())
}
