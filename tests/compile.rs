//! `ll-analyzer compile`: objects link, and give the right output.

use crate::support::{Folder, repository};

/// As llvmlite prints a module by default: no target, typed pointers, and every name in quotes.
const LLVMLITE: &str = r#"; ModuleID = "demo"
target triple = "unknown-unknown-unknown"
target datalayout = ""

@"format" = internal constant [4 x i8] c"%d\0a\00"
declare i32 @"printf"(i8* %".1", ...)

define i32 @"main"()
{
entry:
  %".2" = bitcast [4 x i8]* @"format" to i8*
  %".3" = mul i32 6, 7
  %".4" = call i32 (i8*, ...) @"printf"(i8* %".2", i32 %".3")
  ret i32 0
}
"#;

/// With LLVM's default layout, the `i64` would be at offset 4.
const STRUCT_ACCESS: &str = "%S = type { i32, i64 }
define i64 @second(%S* %s) {
  %field = getelementptr %S, %S* %s, i32 0, i32 1
  %value = load i64, i64* %field
  ret i64 %value
}";
const STRUCT_DRIVER: &str = "#include <stdio.h>
struct S { int a; long long b; };
long long second(struct S *);
int main(void) { struct S s = { 1, 42 }; printf(\"%lld\\n\", second(&s)); }";

const CONSTRUCTORS: &str = "%entry = type { i32, void ()*, i8* }
@llvm.global_ctors = appending global [3 x %entry] [%entry { i32 65535, void ()* @b, i8* null }, %entry { i32 65535, void ()* @c, i8* null }, %entry { i32 200, void ()* @a, i8* null }]
@llvm.global_dtors = appending global [1 x %entry] [%entry { i32 65535, void ()* @e, i8* null }]
declare i32 @putchar(i32)
define internal void @a() { call i32 @putchar(i32 97) ret void }
define internal void @b() { call i32 @putchar(i32 98) ret void }
define internal void @c() { call i32 @putchar(i32 99) ret void }
define internal void @e() { call i32 @putchar(i32 101) ret void }
define i32 @main() { call i32 @putchar(i32 100) ret i32 0 }";

#[track_caller]
fn compile_and_run(module: &str, options: &[&str], link_options: &[&str]) -> String {
    let folder = Folder::with(&[("module.ll", module), ("driver.c", STRUCT_DRIVER)]);
    let compiled = folder.run(&[&["compile", "module.ll"], options].concat()).succeeds();
    assert_eq!(compiled.stderr, "");
    folder.link_and_run(&[&["module.o"], link_options].concat())
}

/// The programs that any LLVM must compile right.
#[track_caller]
pub fn check_programs(options: &[&str], link_options: &[&str]) {
    let optimized = [options, &["-O2"]].concat();
    assert_eq!(compile_and_run(LLVMLITE, options, link_options), "42\n");
    assert_eq!(compile_and_run(STRUCT_ACCESS, &optimized, &[link_options, &["driver.c"]].concat()), "42\n");
    assert_eq!(compile_and_run(CONSTRUCTORS, options, link_options), "abcde");
    assert_eq!(compile_and_run(CONSTRUCTORS, &optimized, link_options), "abcde");
}

#[test]
fn programs_link_and_run() {
    check_programs(&[], &[]);
}

#[test]
#[ignore = "needs GNU ld and lld"]
fn programs_link_and_run_with_both_linkers() {
    check_programs(&[], &["-fuse-ld=bfd"]);
    check_programs(&[], &["-fuse-ld=lld"]);
}

#[test]
fn the_example_runs_at_every_level() {
    let example = std::fs::read_to_string(repository().join("examples/hello.ll")).unwrap();
    for level in ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"] {
        assert!(compile_and_run(&example, &[level], &[]).ends_with("fib(9) = 34\nfib(10) = 55\n"));
    }
}

#[test]
fn only_a_level_or_a_pipeline_optimises() {
    let folder = Folder::with(&[("a.ll", LLVMLITE)]);
    let text = |options: &[&str]| {
        folder.run(&[&["compile", "a.ll", "--emit", "ll", "-o", "-"], options].concat()).succeeds().stdout
    };
    assert!(text(&[]).contains("mul i32 6, 7") && text(&["-O0"]).contains("mul i32 6, 7"));
    assert!(text(&["-O1"]).contains("i32 42") && text(&["--passes", "instsimplify"]).contains("i32 42"));
    assert!(text(&["-Oz"]).contains("minsize"));
    folder.run(&["compile", "a.ll", "--passes", "nonsense"]).fails(2, "unknown pass name 'nonsense'");
}

#[test]
fn the_target_is_the_option_or_else_the_modules() {
    let folder = Folder::with(&[("a.ll", "target triple = \"aarch64-linux-gnu\"\ndefine void @f() { ret void }")]);
    let machine = |options: &[&str]| {
        folder.run(&[&["compile", "a.ll"], options].concat()).succeeds();
        folder.read("a.o")[18]
    };
    // The ELF header's `e_machine`.
    assert_eq!([machine(&[]), machine(&["--target", "riscv64-linux-gnu"])], [183, 243]);
    folder.run(&["compile", "a.ll", "--target", "z80"]).fails(2, "cannot compile for the target `z80`");
    folder.run(&["compile", "a.ll", "--cpu", "z80"]).fails(2, "`z80` is not a processor of this target");
    folder.run(&["compile", "a.ll", "--features", "+neon,+avx2"]).fails(2, "`+avx2` is not a feature of this target");
    folder.run(&["compile", "a.ll", "--emit", "bc"]).succeeds();
    assert!(folder.read("a.bc").starts_with(b"BC\xC0\xDE"));
}

#[test]
fn a_failure_names_its_place_and_leaves_no_new_file() {
    let assembly = "define void @f() {\n  call void asm \"nonsense\", \"\"()\n  ret void\n}";
    let folder = Folder::with(&[
        ("own.ll", "\n@p = global ptr @gone"),
        ("verify.ll", "\n@a = common global i8 1"),
        ("asm.ll", assembly),
    ]);
    for (file, words) in
        [("own.ll", "error[undefined-global]"), ("verify.ll", "error[llvm-verify]"), ("asm.ll", "error[llvm-codegen]")]
    {
        let output = folder.run(&["compile", file]);
        output.fails(1, words);
        output.fails(1, &format!("{file}:2:"));
    }
    assert_eq!(folder.names(), ["asm.ll", "own.ll", "verify.ll"]);

    folder.write("own.o", "old");
    folder.run(&["compile", "own.ll"]).fails(1, "`own.o` is left as it was");
    assert_eq!(folder.read("own.o"), b"old");
}

#[test]
fn the_input_is_never_overwritten() {
    let folder = Folder::with(&[("a.ll", LLVMLITE), ("b.o", LLVMLITE)]);
    std::fs::hard_link(folder.path("a.ll"), folder.path("link.o")).unwrap();
    for arguments in [&["a.ll", "-o", "./a.ll"][..], &["a.ll", "-o", "link.o"], &["b.o"]] {
        folder.run(&[&["compile"], arguments].concat()).fails(2, "is the input");
    }
    folder.run(&["compile", "a.ll", "-o", "gone/a.o"]).fails(2, "its folder does not exist");
    folder.run(&["compile", "a.ll", "--llvm", "none"]).fails(2, "needs an LLVM");
    folder.run(&["compile", "a.ll", "--emit", "ll"]).succeeds();
    assert_eq!([folder.read("a.ll"), folder.read("b.o")], [LLVMLITE.as_bytes(); 2]);
}

#[test]
fn dropped_debug_info_is_reported() {
    let folder = Folder::with(&[("a.ll", &crate::reports::text("call-without-dbg"))]);
    folder.run(&["compile", "a.ll"]).fails(0, "LLVM will drop all of the module's debug info");
}
