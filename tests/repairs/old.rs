//! The syntax of other versions.

use super::{assert_one_finding, case, findings, first_fixes, fixed};
use crate::support::Folder;

#[track_caller]
fn prints(text: &str) -> String {
    Folder::with(&[("a.ll", text)]).run(&["run", "a.ll"]).succeeds().stdout
}

#[test]
fn the_cases_are_upgraded() {
    assert_eq!(prints(&fixed(&case("llvm-3.6"))), "7\n");
    assert_eq!(fixed(&case("old-alias")), "@g = global i8 0\n@a = alias i8, i8* @g\n");
    assert_one_finding(&case("x86-mmx"), &[], "llvm-version", "LLVM 19 or earlier");
    assert_eq!(fixed(&case("x86-mmx")), "declare void @f(<1 x i64>)\n");
}

#[test]
fn a_program_of_llvm_3_4_does_what_it_did() {
    assert_eq!(prints(&fixed(&case("llvm-3.4"))), "6 1 5 9\n");
}

#[test]
fn what_cannot_be_upgraded_is_explained_and_can_be_dropped() {
    assert_one_finding(&case("dxil-layout"), &[], "llvm-version", "LLVM 15 or earlier");
    assert_eq!(first_fixes(case("dxil-layout")).0, ["Remove the data layout"]);

    let old = "define void @f() {\n  %x = alloca i8\n  call void @llvm.dbg.declare(metadata !{i8* %x}, metadata !0), !dbg !1\n  ret void\n}\n\
               declare void @llvm.dbg.declare(metadata, metadata)\n!llvm.dbg.cu = !{!0}\n!0 = !{i32 786449, i32 12}\n!1 = !{i32 2, i32 0, !0, null}\n";
    assert_one_finding(old, &[], "llvm-version", "debug info is too old");
    assert_eq!(first_fixes(old.to_owned()).0, ["Strip debug info"]);
}

#[test]
fn newer_syntax_is_no_error_of_ours() {
    assert_eq!(findings(&case("newer-flags"), &["--llvm", "none"]), []);
    assert_one_finding(&case("newer-flags"), &["--llvm", "23"], "llvm-version", "LLVM 24 or later");
}

#[test]
#[ignore = "needs LLVM 22"]
fn newer_syntax_is_too_new_for_llvm_22() {
    assert_one_finding(&case("newer-flags"), &["--llvm", "22"], "llvm-version", "LLVM 23 or later");
}

#[test]
fn the_intrinsics_of_a_frontend_are_no_typos() {
    assert_eq!(findings(&case("frontend-intrinsics"), &[]), []);
    for name in ["popcount.i32", "x86.sse2.nothing", "nothing"] {
        assert_one_finding(&format!("declare i32 @llvm.{name}(i32)"), &[], "unknown-intrinsic", name);
    }
}
