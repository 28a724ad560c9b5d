//! Generated inputs, each extreme in one way.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub enum Shape {
    /// 50 MB of functions, types and debug info
    Module,
    /// The same at 500 MB
    HugeModule,
    /// One function of 200,000 instructions
    LongFunction,
    /// 100,000 functions of three instructions
    TinyFunctions,
    /// A string of 20 MB on one line
    LongString,
    /// An array of a million numbers on one line
    LongArray,
    /// A `switch` with 50,000 cases, and a phi that joins them
    WideSwitch,
    /// A chain of 100,000 metadata nodes
    MetadataChain,
    /// 100,000 undefined values
    OwnErrors,
    /// 50,000 faults that only LLVM's verifier finds
    VerifierErrors,
    /// A folder of 200 files
    ManyFiles,
}

const FUNCTIONS_IN_50_MB: usize = 1750;

impl Shape {
    pub fn write(self, folder: &Path) -> Result<PathBuf> {
        let name = self.to_possible_value().map_or_else(String::new, |value| value.get_name().to_owned());
        let path = std::path::absolute(folder.join(name))?;
        if let Shape::ManyFiles = self {
            std::fs::create_dir_all(&path)?;
            (0..200).try_for_each(|n| write_file(&path.join(format!("{n}.ll")), |out| module(out, 8)))?;
            return Ok(path);
        }
        let path = path.with_extension("ll");
        std::fs::create_dir_all(folder)?;
        write_file(&path, |out| self.generate(out))?;
        Ok(path)
    }

    fn generate(self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Shape::Module | Shape::ManyFiles => module(out, FUNCTIONS_IN_50_MB),
            Shape::HugeModule => module(out, 10 * FUNCTIONS_IN_50_MB),
            Shape::LongFunction => long_function(out),
            Shape::TinyFunctions => functions(out, 100_000, ""),
            Shape::LongString => {
                let text = "0123456789".repeat(2_000_000);
                functions(out, 10, "")?;
                writeln!(out, "@text = constant [{} x i8] c\"{text}\"", text.len())
            }
            Shape::LongArray => {
                write!(out, "@table = constant [1000000 x i32] [i32 0")?;
                (1..1_000_000).try_for_each(|n| write!(out, ", i32 {n}"))?;
                writeln!(out, "]\n")?;
                functions(out, 1000, "")
            }
            Shape::WideSwitch => wide_switch(out),
            Shape::MetadataChain => {
                functions(out, 10, "")?;
                writeln!(out, "!chain = !{{!99999}}\n\n!0 = !{{}}")?;
                (1..100_000).try_for_each(|n| writeln!(out, "!{n} = !{{!{}}}", n - 1))
            }
            Shape::OwnErrors => functions(out, 10_000, &"  store i32 %gone, ptr null\n".repeat(10)),
            Shape::VerifierErrors => {
                functions(out, 5000, &"  store atomic i7 0, ptr null seq_cst, align 1\n".repeat(10))
            }
        }
    }
}

fn write_file(path: &Path, generate: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    generate(&mut out).and_then(|()| out.flush())
}

/// Each calls one before it.
fn functions(out: &mut dyn Write, count: usize, lines: &str) -> io::Result<()> {
    (0..count).try_for_each(|n| {
        writeln!(out, "define i32 @f{n}(i32 %a) {{\n{lines}  %b = add i32 %a, {n}")?;
        writeln!(out, "  %c = call i32 @f{}(i32 %b)\n  ret i32 %c\n}}\n", n / 2)
    })
}

fn long_function(out: &mut dyn Write) -> io::Result<()> {
    functions(out, 1, "")?;
    writeln!(out, "define i32 @long(i32 %0) {{\n  br label %2")?;
    // A block takes ten numbers and has ten instructions.
    let (blocks, mut last) = (20_000, 0);
    for block in (0..blocks).map(|block| 2 + 10 * block) {
        writeln!(out, "\n{block}:\n  %{} = call i32 @f0(i32 %{last})", block + 1)?;
        (block + 2..block + 9).try_for_each(|n| writeln!(out, "  %{n} = add i32 %{}, %0", n - 1))?;
        last = block + 8;
        writeln!(out, "  %{} = icmp eq i32 %{last}, 0\n  br i1 %{0}, label %exit, label %{}", block + 9, block + 10)?;
    }
    writeln!(out, "\n{}:\n  ret i32 %{last}\n\nexit:\n  ret i32 0\n}}", 2 + 10 * blocks)
}

fn wide_switch(out: &mut dyn Write) -> io::Result<()> {
    let cases = || 0..50_000;
    functions(out, 1, "")?;
    writeln!(out, "define i32 @wide(i32 %a) {{\nentry:\n  %b = call i32 @f0(i32 %a)\n  switch i32 %b, label %exit [")?;
    cases().try_for_each(|n| writeln!(out, "    i32 {n}, label %case{n}"))?;
    writeln!(out, "  ]")?;
    cases().try_for_each(|n| writeln!(out, "\ncase{n}:\n  %v{n} = add i32 %a, {n}\n  br label %exit"))?;
    write!(out, "\nexit:\n  %result = phi i32 [ 0, %entry ]")?;
    cases().try_for_each(|n| write!(out, ", [ %v{n}, %case{n} ]"))?;
    writeln!(out, "\n  ret i32 %result\n}}")
}

/// Like a compiler's output with debug info: each step of a function has a block and a location.
fn module(out: &mut dyn Write, functions: usize) -> io::Result<()> {
    const STEPS: usize = 80;
    let (types, subprogram) = (functions.div_ceil(4), |function: usize| 10 + function * (STEPS + 1));
    (0..types).try_for_each(|n| writeln!(out, "%struct.s{n} = type {{ i32, ptr, [{n} x i64] }}"))?;
    for function in 0..functions {
        let scope = subprogram(function);
        writeln!(out, "\ndefine i32 @function{function}(ptr noundef %p) !dbg !{scope} {{\n  br label %step0")?;
        for n in 0..STEPS {
            let (at, ty, callee) = (scope + 1 + n, function % types, (function * 31 + n / 16) % functions);
            writeln!(out, "\nstep{n}:\n  %a{n} = getelementptr inbounds %struct.s{ty}, ptr %p, i64 {n}, !dbg !{at}")?;
            writeln!(out, "  %b{n} = load ptr, ptr %a{n}, align 8, !dbg !{at}")?;
            writeln!(out, "  %c{n} = call i32 @function{callee}(ptr noundef %b{n}), !dbg !{at}")?;
            writeln!(out, "  %d{n} = icmp eq i32 %c{n}, 0, !dbg !{at}")?;
            writeln!(out, "  br i1 %d{n}, label %exit, label %step{}", n + 1)?;
        }
        writeln!(out, "\nstep{STEPS}:\n  ret i32 1\n\nexit:\n  ret i32 0\n}}")?;
    }
    writeln!(out, "\n!llvm.dbg.cu = !{{!0}}\n!llvm.module.flags = !{{!2}}\n")?;
    writeln!(out, "!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)")?;
    writeln!(
        out,
        "!1 = !DIFile(filename: \"a.c\", directory: \"/src\")\n!2 = !{{i32 2, !\"Debug Info Version\", i32 3}}"
    )?;
    writeln!(out, "!3 = !DISubroutineType(types: !4)\n!4 = !{{null}}")?;
    for function in 0..functions {
        let scope = subprogram(function);
        let rest = "scope: !1, file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0";
        writeln!(out, "!{scope} = distinct !DISubprogram(name: \"function{function}\", line: {scope}, {rest})")?;
        let location = |at| writeln!(out, "!{at} = !DILocation(line: {at}, column: 3, scope: !{scope})");
        (scope + 1..=scope + STEPS).try_for_each(location)?;
    }
    Ok(())
}
