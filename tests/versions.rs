//! The versions of LLVM.

pub mod newest;

use serde_json::json;

use crate::support::{Folder, assert_findings};
use crate::{compile, fixes, reports};

#[test]
#[ignore = "needs LLVM 14, 15, 19 and 22"]
fn each_version_compiles() {
    for version in ["14", "15", "19", "22"] {
        compile::check_programs(&["--llvm", version], &[]);
    }
}

#[test]
#[ignore = "needs a Rust toolchain from rustup"]
fn the_rust_toolchains_llvm_compiles() {
    let listed = Folder::with(&[]).run(&["llvm"]).succeeds().stdout;
    let line = listed.lines().find_map(|line| line.strip_suffix("  (from a Rust toolchain)")).unwrap();
    compile::check_programs(&["--llvm", &line[line.find('/').unwrap()..]], &[]);
}

#[test]
#[ignore = "needs LLVM 14, 15, 19 and 22"]
fn syntax_that_is_too_new_is_explained() {
    for (name, version, line, words) in [
        (
            "block-comments",
            "19",
            1,
            "a `/* */` comment is too new for LLVM 19; it needs LLVM 20 or later. LLVM 23 is installed",
        ),
        ("block-comments", "14", 1, "too new for LLVM 14"),
        ("debug-records", "14", 3, "a debug record is too new for LLVM 14; it needs LLVM 19 or later"),
        ("memory-attribute", "14", 3, "`memory(…)` is too new for LLVM 14; it needs LLVM 16 or later"),
        ("catchswitch-label-list", "14", 4, "`ptr` is too new for LLVM 14"),
    ] {
        let found = assert_findings(&reports::text(name), &["--llvm", version], &[(line, "llvm-version")]);
        assert!(found[0]["message"].as_str().unwrap().contains(words), "{}", found[0]);
    }
    assert_findings(&reports::text("pointer-to-ptr"), &["--llvm", "14"], &[(1, "llvm-version"), (2, "pointer-to-ptr")]);
    assert_findings(&reports::text("removed-constexpr"), &["--llvm", "14"], &[]);

    let text = "declare void @f(ptr captures(none))\n!llvm.ident = !{!0}\n!0 = !{!\"clang version 21.1.0\"}";
    let found = assert_findings(text, &["--llvm", "19"], &[(1, "llvm-version")]);
    assert!(found[0]["message"].as_str().unwrap().contains("made by \"clang version 21.1.0\""));
}

/// LLVM 14 and 15 verify inside the parser, and abort there.
#[test]
#[ignore = "needs LLVM 14, 15, 19 and 22"]
fn verifier_messages_are_placed_in_modules_with_debug_info() {
    let warned = reports::text("call-without-dbg");
    let invalid = warned.replace("  call void @inner()", "  store atomic i7 0, i7* undef seq_cst, align 1");
    for version in ["14", "15", "19", "22"] {
        assert_findings(&warned, &["--llvm", version], &[(6, "broken-debug-info")]);
        assert_findings(&invalid, &["--llvm", version], &[(6, "llvm-verify")]);
        assert_findings("!llvm.ident = !{!7}\n!9 = !{}\n!7 = !{!9, !9}", &["--llvm", version], &[(3, "llvm-verify")]);
    }
}

#[test]
#[ignore = "needs LLVM 14 and 15"]
fn fixes_for_old_versions() {
    let call = "define i8 @f() {\n  %n = call i8 «@llvm.ctpop→@llvm.ctpop.i8»(i8 3)\n  ret i8 %n\n}«→\n\ndeclare i8 @llvm.ctpop.i8(i8)»\n";
    fixes::check_with(json!("14"), "undefined-global", "Add", call);
    fixes::check_with(
        json!("14"),
        "llvm-version",
        "Renumber",
        "define i8 @f() {\n  «%5→%1» = add i8 1, 1\n  ret i8 «%5→%1»\n}",
    );
    fixes::check_with(json!("15"), "llvm-version", "Turn", "declare void @f(«i8*→ptr», ptr)");
}
