//! Bitcode, wherever a module is read.

use std::process::Command;

use serde_json::json;

use super::SQUARES;
use crate::client::Client;
use crate::support::{BINARY, Folder, output};

fn with_bitcode(text: &str, llvm: &[&str]) -> Folder {
    let folder = Folder::with(&[("a.ll", text)]);
    folder.run(&[&["compile", "a.ll", "--emit", "bc"], llvm].concat()).succeeds();
    folder
}

#[track_caller]
pub fn check_commands(llvm: &[&str]) {
    let folder = with_bitcode(SQUARES, llvm);
    let run = |arguments: &[&str]| folder.run(&[arguments, llvm].concat());
    run(&["check", "a.bc"]).succeeds();
    assert!(run(&["inspect", "a.bc"]).succeeds().stdout.contains("\"name\":\"square\""));
    assert!(run(&["cfg", "a.bc", "--function", "sum"]).succeeds().stdout.contains("true 75%"));
    assert!(run(&["extract", "a.bc", "--function", "square"]).succeeds().stdout.contains("mul i32 %x, %x"));
    assert_eq!(run(&["run", "a.bc"]).status, 14);
    run(&["compile", "a.bc"]).succeeds();
    folder.run_program("cc", &["a.o", "-o", "program"]).succeeds();
    assert_eq!(folder.run_program(folder.path("program"), &[]).status, 14);

    let bitcode = folder.read("a.bc");
    output(Command::new(BINARY).args(["check", "-"]).args(llvm), &bitcode).succeeds();
    folder.write("cut.bc", &bitcode[..bitcode.len() / 8 * 4]);
    for command in ["check", "compile", "run"] {
        run(&[command, "cut.bc"]).fails(2, "cannot read `cut.bc`");
    }
}

#[test]
fn every_reading_command_takes_bitcode() {
    check_commands(&[]);
}

#[test]
fn bitcode_is_never_rewritten() {
    let folder = with_bitcode(SQUARES, &[]);
    let bitcode = folder.read("a.bc");
    folder.run(&["check", "--fix", "a.bc"]).fails(2, "bitcode");
    folder.run(&["fmt", "a.bc"]).fails(2, "bitcode");
    folder.run(&["compile", "--emit", "bc", "a.bc"]).fails(2, "is the input");
    folder.run(&["check", "--llvm", "none", "a.bc"]).fails(2, "needs an LLVM");
    assert_eq!(folder.read("a.bc"), bitcode);
}

#[test]
fn an_error_in_bitcode_is_shown_in_its_text() {
    let folder = with_bitcode("define void @f() {\n  call void asm \"nonsense\", \"\"()\n  ret void\n}", &[]);
    folder.run(&["compile", "a.bc"]).fails(1, "call void asm \"nonsense\"");
}

#[test]
fn the_server_disassembles_a_file_that_is_not_open() {
    let (folder, mut client) = (with_bitcode(SQUARES, &[]), Client::start());
    client.uri = format!("file://{}", folder.path("a.bc").display());
    assert!(client.view("disassemble", "", json!({}))["text"].as_str().unwrap().contains("define i32 @main()"));
    client.uri = format!("file://{}", folder.path("a.ll").display());
    client.refuses("disassemble", "", json!({}), "is not LLVM bitcode");
}
