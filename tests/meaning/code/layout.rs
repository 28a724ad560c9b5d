//! IR keeps the module's data layout, and machine code has the target's.

use super::compile;
use crate::meaning::case;
use crate::support::Folder;

const LAYOUT: &str = "target datalayout = \"E-p:32:32\"";

#[test]
fn passes_see_the_modules_layout() {
    let passes = ["--passes", "instcombine", "--emit", "ll"];
    let run = |more: &[&str]| compile(&case("apply-ignores-layout.ll"), &[&passes, more].concat()).succeeds().stdout;
    let whole = run(&[]);
    assert!(whole.contains(LAYOUT) && !whole.contains("target triple"), "{whole}");
    assert!(whole.contains("ret i8 1\n") && whole.contains("ptr %p, i32 4\n"), "{whole}");
    assert!(run(&["--function", "first"]).contains("ret i8 1\n"));
    assert!(run(&["--function", "field"]).contains("ptr %p, i32 4\n"));
    let retargeted = run(&["--target", "aarch64-linux-gnu"]);
    assert!(retargeted.contains("ret i8 1\n") && retargeted.contains("aarch64-unknown-linux-gnu"), "{retargeted}");
}

#[test]
fn bitcode_keeps_the_layout_on_its_way_out_and_in() {
    let folder = Folder::with(&[("a.ll", &case("apply-ignores-layout.ll"))]);
    folder.run(&["compile", "a.ll", "--emit", "bc"]).succeeds();
    let text = folder.run(&["compile", "a.bc", "-O1", "--emit", "ll", "-o", "-"]).succeeds().stdout;
    assert!(text.contains(LAYOUT) && text.contains("ret i8 1\n"), "{text}");
}

#[test]
fn passes_need_no_backend_for_a_module_with_a_layout() {
    let text = format!("target triple = \"spir-unknown-unknown\"\n{}", case("apply-ignores-layout.ll"));
    assert!(compile(&text, &["-O1", "--emit", "ll"]).succeeds().stdout.contains("ret i8 1\n"));
    compile(&text, &["--emit", "asm"]).fails(2, "cannot compile for the target");
}

#[test]
fn a_program_has_the_layout_of_its_machine() {
    let main = "define i32 @main() {\n  %b = call i8 @first()\n  %r = zext i8 %b to i32\n  ret i32 %r\n}";
    let folder = Folder::with(&[("a.ll", &(case("apply-ignores-layout.ll") + main))]);
    let first_byte = i32::from(0x01020304u32.to_ne_bytes()[0]);
    assert_eq!(folder.run(&["run", "a.ll", "-O2"]).status, first_byte);
    folder.run(&["compile", "a.ll", "-O2"]).succeeds();
    folder.run_program("cc", &["a.o", "-o", "program"]).succeeds();
    assert_eq!(folder.run_program(folder.path("program"), &[]).status, first_byte);
}
