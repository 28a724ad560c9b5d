//! An LLVM that has only its programs.
#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::SQUARES;
use crate::client::Client;
use crate::corpus::{files_in, manifest};
use crate::support::Folder;

/// Links to the programs of an installed version, with no library near them.
fn tools(version: &str, names: &[&str]) -> (Folder, String) {
    let folder = Folder::with(&[("build/bin/README", "")]);
    for name in names {
        let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
        let program = on_path.iter().map(|it| it.join(format!("{name}-{version}"))).find(|it| it.is_file()).unwrap();
        symlink(program, folder.path(&format!("build/bin/{name}"))).unwrap();
    }
    let path = folder.path("build").display().to_string();
    (folder, path)
}

const ALL: &[&str] = &["llvm-as", "llvm-dis", "opt", "llc", "lli"];

#[test]
#[ignore = "needs the programs of LLVM 14 and 22"]
fn the_programs_compile_run_and_read_bitcode() {
    for version in ["14", "22"] {
        let (folder, path) = tools(version, ALL);
        let llvm = ["--llvm", &path];
        assert!(folder.run(&["llvm", "--llvm", &path]).succeeds().stdout.starts_with(&format!("* {version}.")));
        crate::compile::check_programs(&llvm, &[]);
        super::bitcode::check_commands(&llvm);
        super::check_near_matches(&llvm);
        folder.write("asm.ll", "define void @f() {\n  call void asm \"nonsense\", \"\"()\n  ret void\n}");
        folder.run(&["compile", "asm.ll", "--llvm", &path]).fails(1, "asm.ll:2:17");
        folder.write("invalid.ll", "\n@a = common global i8 1");
        folder.run(&["compile", "invalid.ll", "--llvm", &path]).fails(1, "error[llvm-verify]");

        let mut client = Client::with(json!({}), json!({ "llvm": path }));
        client.open(SQUARES);
        assert!(client.view("assembly", "@main", json!({}))["text"].as_str().unwrap().starts_with("main:"));
        client.apply_passes("@main", "default<O2>");
        assert!(client.text.contains("ret i32 14"), "{}", client.text);
    }
}

#[test]
#[ignore = "needs the public inputs, and LLVM 22"]
fn the_programs_give_the_librarys_errors() {
    let (folder, path) = tools("22", ALL);
    let rejected = manifest().into_iter().filter(|it| !it.is_container && !crate::corpus::is_accepted(&it.verdict));
    let files: Vec<_> = rejected.step_by(12).map(|it| it.path).chain(files_in("reports")).collect();
    let errors = |llvm| {
        let mut arguments = vec!["check", "--format", "json", "--llvm", llvm];
        arguments.extend(files.iter().map(|path| path.to_str().unwrap()));
        let errors = folder.run(&arguments).json().into_iter().filter(|it| it["severity"] == "error");
        errors.map(|it| format!("{}:{}:{} {}", it["file"], it["line"], it["column"], it["message"])).collect::<Vec<_>>()
    };
    let (expected, found) = (errors("22"), errors(&path));
    let missed: Vec<_> = expected.iter().filter(|it| !found.contains(it)).collect();
    assert!(missed.is_empty(), "{missed:#?}");
    assert_eq!((expected.len(), files.len()), (194, 65));
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_missing_program_is_named() {
    let (folder, path) = tools("22", &["llvm-as"]);
    folder.write("a.ll", SQUARES);
    folder.run(&["check", "a.ll", "--llvm", &path]).succeeds();
    folder.run(&["compile", "a.ll", "--llvm", &path]).fails(2, "there is no `llc`");
}

#[test]
fn a_program_that_is_not_llvms_is_refused_and_one_that_hangs_is_stopped() {
    let folder = Folder::with(&[("a.ll", SQUARES)]);
    let check = |script: &str| {
        folder.write("bin/llvm-as", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(folder.path("bin/llvm-as"), PermissionsExt::from_mode(0o755)).unwrap();
        folder
            .run_program("env", &["LL_ANALYZER_TIME_LIMIT=1", crate::support::BINARY, "check", "a.ll", "--llvm", "bin"])
    };
    check("echo hello").fails(2, "its `llvm-as` is not LLVM's");
    check("echo LLVM version 9.0.1").fails(2, "LLVM 9 is too old");
    check("[ $1 = --version ] && echo LLVM version 22.0.0git || exec sleep 100")
        .fails(1, "did not finish within 1 second");
}
