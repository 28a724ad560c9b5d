//! `compile`, `extract` and applied passes, against LLVM's own tools.

use std::path::{Path, PathBuf};

use ll_analysis::{Document, Options};
use ll_ide::workbench::{Purpose, Standalone, function_name, function_named, skim};
use ll_llvm::{Control, Llvm, Verdict};
use ll_syntax::ItemKind;
use rayon::prelude::*;

use crate::client::Client;
use crate::corpus::{files_in, inputs, manifest, read};
use crate::support::{BINARY, Folder, check};

const TARGETS: [&str; 5] =
    ["x86_64-linux-gnu", "aarch64-linux-gnu", "riscv64-linux-gnu", "wasm32-unknown-unknown", "nvptx64-nvidia-cuda"];

/// Loops to vectorise, a table, floats, and calls that the target's C library may take over.
const KERNELS: &str = r#"
%Pair = type { i8, i64 }
@counter = global i32 0
@names = internal constant [2 x ptr] [ptr @counter, ptr @outside]
@outside = external global i32
declare i32 @memcmp(ptr, ptr, i64)
declare double @sqrt(double)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define void @scale(ptr noalias %to, ptr noalias %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr float, ptr %from, i64 %i
  %target = getelementptr float, ptr %to, i64 %i
  %x = load float, ptr %source
  %y = fmul float %x, 1.5
  store float %y, ptr %target
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

define ptr @pick(i32 %n, ptr %pair) {
  %field = getelementptr %Pair, ptr %pair, i32 1, i32 1
  %old = atomicrmw add ptr @counter, i32 1 monotonic
  switch i32 %n, label %other [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %a  i32 4, label %c ]
a:
  ret ptr %field
b:
  call void @llvm.memset.p0.i64(ptr %pair, i8 0, i64 300, i1 false)
  ret ptr @outside
c:
  %slot = getelementptr ptr, ptr @names, i32 %old
  %name = load ptr, ptr %slot
  ret ptr %name
other:
  ret ptr null
}

define double @library(ptr %a, ptr %b, double %x) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 8)
  %same = icmp eq i32 %order, 0
  %root = call double @sqrt(double %x) memory(none)
  %result = select i1 %same, double %root, double 2.5
  ret double %result
}
"#;

/// Whether `compile` and `llc`, after `opt` under a level, give the same code and relocations.
fn matches_llc(text: &str, target: &str, level: Option<&str>) -> bool {
    let folder = Folder::with(&[("a.ll", text)]);
    let (triple, emit) = (format!("-mtriple={target}"), if target.starts_with("nvptx") { "asm" } else { "obj" });
    let ours = ["compile", "a.ll", "--llvm", "22", "--target", target, "--emit", emit, "-o", "ours"];
    folder.run(&[&ours[..], level.as_slice()].concat()).succeeds();
    // As bitcode, since text loses the order of uses, which code generation depends on.
    if let Some(level) = level {
        folder.run_program("opt-22", &[level, &triple, "-relocation-model=pic", "a.ll", "-o", "a.ll"]).succeeds();
    }
    let theirs = [&triple, "-relocation-model=pic", &format!("-filetype={emit}"), "a.ll", "-o", "theirs"];
    folder.run_program("llc-22", &[&theirs[..], level.as_slice()].concat()).succeeds();
    let code = |name| match emit {
        "asm" => String::from_utf8(folder.read(name)).unwrap(),
        _ => folder.run_program("llvm-objdump-22", &["-d", "-r", name]).succeeds().stdout.replacen(name, "", 1),
    };
    assert!(code("ours").lines().count() > 50);
    code("ours") == code("theirs")
}

#[test]
#[ignore = "needs the public inputs, and LLVM 22 with its programs"]
fn code_is_the_same_as_from_llc() {
    let lua = read(&inputs().join("large/lua-parser-O0.ll")).replace(" optnone", "").replace("noinline ", "");
    // Its functions name an x86 processor.
    let is_portable = |line: &&str| !line.starts_with("attributes #") && !line.starts_with("target ");
    let portable: String = lua.lines().filter(is_portable).flat_map(|line| [line, "\n"]).collect();
    let mut cases = vec![(&*lua, TARGETS[0], None), (&lua, TARGETS[0], Some("-O2"))];
    for target in TARGETS {
        cases.extend([None, Some("-O0"), Some("-O2"), Some("-O3")].map(|level| (KERNELS, target, level)));
        cases.extend((target != TARGETS[0]).then_some((&*portable, target, None)));
    }
    let different = cases.par_iter().filter(|(text, target, level)| !matches_llc(text, target, *level));
    let different: Vec<_> = different.map(|(text, target, level)| (text.len(), target, level)).collect();
    assert!(different.is_empty(), "{different:?}");
}

fn valid_files() -> Vec<PathBuf> {
    manifest().into_iter().filter(|it| it.verdict == "ok" && !it.is_container).map(|it| it.path).collect()
}

/// The names of the functions whose module LLVM rejects or warns of, among every `step`th, and how many were tried.
fn bad_extracts(llvm: &Llvm, path: &Path, step: usize) -> (Vec<String>, usize) {
    let text = read(path);
    let document = Document::new(&text, Options::default());
    let functions: Vec<_> = document.items_where(|kind| kind == ItemKind::Define).step_by(step).collect();
    let fault = |function| {
        let (name, module) =
            (function_name(&document, function), Standalone::new(&document, function, Purpose::Reproducer));
        // `@0` and `@"0"` have the same name on the command line.
        if let Some(reached) = skim(&text, &name).filter(|_| function_named(&document, &name) == Ok(*function)) {
            let reached = Document::new(&reached, Options::default());
            let quick = Standalone::new(&reached, &function_named(&reached, &name).unwrap(), Purpose::Reproducer);
            if quick.text != module.text {
                return Some(format!("{}: {name}: skimming changes the result", path.display()));
            }
        }
        let fault = match llvm.check(&module.text, Control::FOREGROUND) {
            Ok(Verdict::Parsed(findings)) if findings.all.is_empty() && !findings.lacks_debug_version => return None,
            verdict => format!("{verdict:?}"),
        };
        let theirs = Folder::with(&[]).run_program("llvm-extract-22", &["-S", "--func", &name, path.to_str()?]);
        (theirs.status == 0).then(|| format!("{}: {name}: {fault:.300}", path.display()))
    };
    (functions.iter().filter_map(fault).collect(), functions.len())
}

/// LLVM's library stands in for `llvm-as`, which would take a process for each function.
#[test]
#[ignore = "needs the public inputs, and LLVM 22 with its programs"]
fn llvm_accepts_every_extract_that_llvm_extract_can_do() {
    let llvm = Llvm::start(BINARY.into(), Some("22")).unwrap();
    let is_current =
        |path: &PathBuf| path.extension().unwrap() == "ll" && !path.ends_with("llvmlite-constant-expressions.ll");
    let small = valid_files().into_iter().chain(files_in("producers").into_iter().filter(is_current));
    let files: Vec<_> =
        small.map(|path| (path, 1)).chain(files_in("large").into_iter().map(|path| (path, 100))).collect();
    let (bad, counts): (Vec<_>, Vec<_>) = files.par_iter().map(|(path, step)| bad_extracts(&llvm, path, *step)).unzip();
    let (bad, count) = (bad.concat(), counts.iter().sum::<usize>());
    println!("{} of {count} extracted functions are accepted", count - bad.len());
    assert!(count > 15_000 && bad.is_empty(), "{bad:#?}");
}

#[test]
#[ignore = "needs the public inputs, and LLVM 22 with its programs"]
fn llvm_as_accepts_what_the_command_prints() {
    let folder = Folder::with(&[]);
    let sqlite = inputs().join("large/sqlite-O2-g.ll");
    let module = folder.run(&["extract", sqlite.to_str().unwrap(), "--function", "sqlite3VdbeExec"]).succeeds().stdout;
    assert_eq!(module.matches("\ndefine ").count(), 1);
    folder.write("a.ll", module);
    assert_eq!(folder.run_program("llvm-as-22", &["a.ll"]).succeeds().stderr, "");
}

#[test]
#[ignore = "needs the public inputs"]
fn optimised_functions_go_back_into_real_modules() {
    let names = [
        "producers/clang-windows-eh.ll",
        "producers/clang-openmp.ll",
        "producers/numba-norm-unoptimized.ll",
        "producers/zig-own-printer.ll",
        "producers/clang-instrumented.ll",
    ];
    let files: Vec<_> =
        names.map(|name| inputs().join(name)).into_iter().chain(valid_files().into_iter().step_by(25)).collect();
    let mut client = Client::with(serde_json::json!({ "general": { "positionEncodings": ["utf-8"] } }), ().into());
    let (mut applied, mut refused) = (0, Vec::new());
    for path in files {
        client.open(&read(&path));
        let (document, before) = (Document::new(&client.text, Options::default()), client.version);
        let headers = document.items_where(|kind| kind == ItemKind::Define).take(3);
        // From the last, since a result changes the text after it.
        for header in
            headers.map(|it| document.slice(it.name.cover_offset(it.range.start()))).collect::<Vec<_>>().iter().rev()
        {
            let error = client.apply_passes(header, "default<O2>")["error"].to_string();
            refused.extend(error.contains("would break").then(|| format!("{}: {header}: {error}", path.display())));
        }
        if client.version > before {
            applied += client.version - before;
            assert_eq!(check(&client.text, &[]).status, 0, "{}", path.display());
        }
    }
    println!("{applied} optimised functions went back into their modules");
    assert!(applied > 100 && refused.is_empty(), "{refused:#?}");
}
