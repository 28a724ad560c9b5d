//! `compile`, `extract` and applied passes, against LLVM's own tools.

use std::path::{Path, PathBuf};

use ll_analysis::{Document, Options};
use ll_ide::workbench::{function_name, function_named};
use ll_llvm::{Control, Llvm, Verdict};
use ll_syntax::ItemKind;
use ll_transform::{Purpose, Standalone, skim};
use rayon::prelude::*;
use serde_json::json;

use crate::client::Client;
use crate::corpus::{assert_exceptions, current_producers, files_in, inputs, is_among, manifest, read};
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
    // `compile` takes the extensions that the platform requires, as clang does.
    let features = if target.starts_with("riscv") { "-mattr=+m,+a,+c,+f,+d" } else { "-mattr=" };
    // As bitcode, since text loses the order of uses, which code generation depends on.
    if let Some(level) = level {
        folder
            .run_program("opt-22", &[level, &triple, features, "-relocation-model=pic", "a.ll", "-o", "a.ll"])
            .succeeds();
    }
    let theirs = [&triple, features, "-relocation-model=pic", &format!("-filetype={emit}"), "a.ll", "-o", "theirs"];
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

/// What has come of extracting the functions of one file.
#[derive(Default)]
struct Extracts {
    count: usize,
    /// How many of them were made from the skimmed text too.
    skimmed: usize,
    /// What LLVM rejects or warns of.
    faults: Vec<String>,
}

fn extracts(llvm: &Llvm, path: &Path, step: usize) -> Extracts {
    let text = read(path);
    let (document, mut extracts) = (Document::new(&text, Options::default()), Extracts::default());
    for function in document.items_where(|kind| kind == ItemKind::Define).step_by(step) {
        let name = function_name(&document, &function);
        let module = Standalone::new(&document, &function, Purpose::Reproducer);
        extracts.count += 1;
        // `@0` and `@"0"` have the same name on the command line.
        if function_named(&document, &name) == Ok(function)
            && let Some(reached) = skim(&text, &name)
        {
            let reached = Document::new(&reached, Options::default());
            let quick = Standalone::new(&reached, &function_named(&reached, &name).unwrap(), Purpose::Reproducer);
            assert!(quick.text == module.text, "{}: {name}: skimming changes the result", path.display());
            extracts.skimmed += 1;
        }
        match llvm.check(&module.text, Control::FOREGROUND) {
            Ok(Verdict::Parsed(findings)) if findings.all.is_empty() && !findings.lacks_debug_version => {}
            verdict => extracts.faults.push(format!("{name}: {verdict:?}")),
        }
    }
    extracts
}

/// LLVM's library stands in for `llvm-as`, which would take a process for each function.
#[test]
#[ignore = "needs the public inputs, and LLVM 22 with its programs"]
fn llvm_accepts_every_extract() {
    let llvm = Llvm::start(BINARY.into(), Some("22")).unwrap();
    let small = valid_files().into_iter().chain(current_producers()).map(|path| (path, 1));
    let files: Vec<_> = small.chain(files_in("large").into_iter().map(|path| (path, 100))).collect();
    let results: Vec<_> = files.par_iter().map(|(path, step)| (path, extracts(&llvm, path, *step))).collect();

    let (mut count, mut faults) = (0, Vec::new());
    for (path, extracts) in results {
        count += extracts.count;
        // The corpus is mostly written by hand, and skimming is for what compilers print.
        if extracts.skimmed < extracts.count && !path.starts_with(inputs().join("corpus")) {
            faults.push((path, format!("{} of {} are skimmed", extracts.skimmed, extracts.count)));
        }
        faults.extend(extracts.faults.into_iter().map(|fault| (path, fault)));
    }
    assert_exceptions(faults, &[]);
    assert_eq!(count, 16_305);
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

/// These name no triple, and LLVM stops on their code if the host is not the target that they are written for.
const FOR_ANOTHER_HOST: &[&str] = &["CodeGen/ARM/print-memb-operand.ll", "CodeGen/RISCV/rvv/vmul-vp-mask.ll"];

const NOT_APPLIED: &[&str] = &[
    // A `blockaddress` outside the function names one of its blocks.
    "producers/clang-instrumented.ll",
    "Transforms/JumpThreading/indirectbr.ll",
    // LLVM drops the function's debug info.
    "assignment-tracking/inline/shared-alloca.ll",
];

#[test]
#[ignore = "needs the public inputs and LLVM 22"]
fn optimised_functions_go_back_into_real_modules() {
    let names = [
        "producers/clang-windows-eh.ll",
        "producers/clang-openmp.ll",
        "producers/numba-norm-unoptimized.ll",
        "producers/zig-own-printer.ll",
        "producers/clang-instrumented.ll",
    ];
    let mut files: Vec<_> =
        names.map(|name| inputs().join(name)).into_iter().chain(valid_files().into_iter().step_by(25)).collect();
    files.retain(|path| !is_among(path, FOR_ANOTHER_HOST));
    let mut client = Client::with(json!({ "general": { "positionEncodings": ["utf-8"] } }), json!({ "llvm": "22" }));
    let (mut applied, mut refused) = (0, Vec::new());
    for path in files {
        client.open(&read(&path));
        let (document, before) = (Document::new(&client.text, Options::default()), client.version);
        let headers = document.items_where(|kind| kind == ItemKind::Define).take(3);
        // From the last, since a result changes the text after it.
        for header in
            headers.map(|it| document.slice(it.name.cover_offset(it.range.start()))).collect::<Vec<_>>().iter().rev()
        {
            if let Some(reason) = client.apply_passes(header, "default<O2>")["error"]["message"].as_str() {
                refused.push((path.clone(), format!("{header}: {reason}")));
            }
        }
        if client.version > before {
            applied += client.version - before;
            assert_eq!(check(&client.text, &["--llvm", "22"]).status, 0, "{}", path.display());
        }
    }
    assert!(refused.iter().all(|(_, reason)| !reason.contains("would break")), "{refused:#?}");
    assert_eq!((applied, refused.len()), (209, 4), "{refused:#?}");
    assert_exceptions(refused, NOT_APPLIED);
}
