//! A failure in code generation is on its cause, and names its cure.

use super::compile;
use crate::meaning::case;
use crate::support::Folder;

const X86: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";

/// Each error has a line, and a message that ends in some words.
#[track_caller]
fn assert_errors(text: &str, options: &[&str], expected: &[(usize, &str)]) {
    let output = compile(text, &[options, &["--emit", "asm"]].concat());
    assert_eq!(output.status, 1, "{output:?}");
    let errors: Vec<_> = output.stderr.split("error[llvm-codegen]: ").skip(1).collect();
    assert_eq!(errors.len(), expected.len(), "{}", output.stderr);
    for (error, (line, words)) in errors.iter().zip(expected) {
        let (message, snippet) = error.split_once('\n').unwrap();
        assert!(message.ends_with(words) && snippet.contains(&format!("a.ll:{line}:")), "{}", output.stderr);
    }
}

#[test]
fn an_intrinsic_without_its_feature() {
    let text = case("cannot-select.ll");
    for options in [&[][..], &["-O0"], &["-O2"], &["--function", "round"], &["--function", "round", "-O2"]] {
        assert_errors(&text, options, &[(4, "`--features +aes`")]);
    }
    assert_errors(&text, &["--features", "+popcnt"], &[(4, "`--features +popcnt,+aes`")]);
    compile(&text, &["--features", "+aes"]).succeeds();
}

#[test]
fn each_function_that_fails_has_its_error() {
    let expected = [(7, "`--features +avx`"), (11, "`--features +crc32`")];
    assert_errors(&case("codegen-crash-unplaced.ll"), &[], &expected);
}

#[test]
fn inlined_code_is_blamed_where_it_is_written() {
    let caller = "define <2 x i64> @outer(<2 x i64> %a) {
  %r = call <2 x i64> @round(<2 x i64> %a, <2 x i64> %a)
  ret <2 x i64> %r
}";
    let text = case("cannot-select.ll").replace("define ", "define internal ") + caller;
    assert_errors(&text, &["-O2"], &[(4, "`--features +aes`")]);
}

#[test]
fn bitcode_has_the_error_on_its_disassembly() {
    let folder = Folder::with(&[("a.ll", &case("cannot-select.ll"))]);
    folder.run(&["compile", "a.ll", "--emit", "bc"]).succeeds();
    let output = folder.run(&["compile", "a.bc"]);
    output.fails(1, "`--features +aes`");
    output.fails(1, "%out = call");
}

#[test]
fn a_failure_after_the_c_api_has_handed_over_is_placed_too() {
    let text = case("cannot-select.ll").replace("linux-gnu", "openbsd") + &case("emulated-tls.ll");
    assert_errors(&text, &[], &[(4, "`--features +aes`")]);
}

#[test]
fn other_architectures_have_their_cures() {
    let text = "define i32 @f(i32 %a) {\n  %r = call i32 @llvm.aarch64.crc32w(i32 %a, i32 %a)\n  ret i32 %r\n}";
    assert_errors(text, &["--target", "aarch64-linux-gnu"], &[(2, "`--features +crc`")]);
    let text = "define i32 @f(i32 %a) {\n  %r = call i32 @llvm.riscv.orc.b.i32(i32 %a)\n  ret i32 %r\n}";
    assert_errors(text, &["--target", "riscv32-unknown-elf"], &[(2, "`--features +zbb`")]);
}

#[test]
fn what_nothing_cures_names_no_cure() {
    let text = format!("{X86}define void @f() {{\n  call void @llvm.aarch64.hint(i32 0)\n  ret void\n}}");
    assert_errors(&text, &[], &[(3, "llvm.aarch64.hint")]);
}

#[test]
fn a_cause_outside_the_functions_is_found() {
    let function = "define void @f() {\n  ret void\n}\n";
    let assembly = format!("{X86}{function}module asm \"nop\"\nmodule asm \"nonsense\"");
    assert_errors(&assembly, &[], &[(6, "invalid instruction mnemonic 'nonsense'")]);
    let flag = format!("{X86}{function}!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"Code Model\", i32 0}}");
    assert_errors(&flag, &[], &[(5, "tiny CodeModel")]);
    let variable = format!("{function}@fine = global i8 0\n@bad = global i8 0, section \"plain\"");
    compile(&variable, &["--target", "arm64-apple-macos"]).fails(1, "a.ll:5:");
}

#[test]
fn failures_are_found_among_many_functions() {
    let mut text = X86.to_owned();
    for number in 0..100 {
        let is_failing = [3, 70].contains(&number);
        let instruction = if is_failing { "call void @llvm.x86.avx.vzeroall()" } else { "fence seq_cst" };
        text += &format!("define void @f{number}() {{\n  {instruction}\n  ret void\n}}\n");
    }
    assert_errors(&text, &[], &[(15, "`--features +avx`"), (283, "`--features +avx`")]);
}

#[test]
fn a_terminator_that_cannot_be_selected_has_the_error() {
    let text = case("wasm-handlers-dropped.ll").replace(" #0 personality", " personality");
    assert_errors(&text, &[], &[(10, "`--features +exception-handling`")]);
}
