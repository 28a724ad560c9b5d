//! `ll-analyzer check` and `ll-analyzer llvm`.

use serde_json::json;

use crate::support::{Folder, assert_findings, check, repository};

const VALID: &str = "define i32 @f() {\n  ret i32 0\n}\n";
const BROKEN: &str = "define i32 @f(i32 %total) {\n  /* é😀 */ ret i32 %totl\n}\n";

#[test]
fn the_file_with_every_construct_is_valid() {
    let text = std::fs::read_to_string(repository().join("syntax/tests/everything.ll")).unwrap();
    assert_findings(&text, &[], &[]);
    assert_findings(&text, &["--llvm", "none"], &[]);
}

#[test]
fn the_three_formats() {
    let folder = Folder::with(&[("a.ll", BROKEN)]);
    let message = "value `%totl` is not defined";
    let expected = json!({ "file": "a.ll", "line": 2, "column": 20, "end_line": 2, "end_column": 25, "severity": "error",
                           "code": "undefined-value", "source": "ll-analyzer", "message": message, "related": [] });
    assert_eq!(folder.run(&["check", "--format", "json", "a.ll"]).json(), [expected]);
    assert_eq!(
        folder.run(&["check", "--format", "short", "a.ll"]).stderr,
        format!("a.ll:2:20: error[undefined-value]: {message}\n")
    );
    let human = folder.run(&["check", "a.ll", "--llvm", "none"]);
    human.fails(1, "error[undefined-value]: value `%totl` is not defined\n --> a.ll:2:20\n");
    human.fails(1, "^^^^^\n  |\n  = help: change to `%total`\n\n");
    human.fails(1, "`ll-analyzer explain undefined-value`.\nChecked 1 file without LLVM: 1 error\n");
}

#[test]
fn folders_are_searched_and_reported_in_order() {
    let folder = Folder::with(&[
        ("z.ll", BROKEN),
        ("build/ä b.ll", BROKEN),
        (".gitignore", "build"),
        ("a.ll", VALID),
        ("a.c", "int"),
    ]);
    let output = folder.run(&["check", "--format", "json", ".", "z.ll"]);
    assert_eq!(
        output.json().iter().map(|it| it["file"].as_str().unwrap()).collect::<Vec<_>>(),
        ["./build/ä b.ll", "./z.ll"]
    );
    assert_eq!(output.status, 1);
}

#[test]
fn a_job_that_cannot_be_done_has_status_2() {
    let folder = Folder::with(&[("a.ll", VALID), ("bad.ll", BROKEN), ("empty/a.txt", ""), ("not-llvm.so", "text")]);
    folder.write("bitcode.ll", b"BC\xC0\xDE");
    folder.run(&["check", "gone.ll", "bad.ll"]).fails(2, "cannot read `gone.ll`: No such file");
    folder.run(&["check", "empty"]).fails(2, "no `.ll` file in `empty`");
    folder.run(&["check", "bitcode.ll"]).fails(2, "does not take this bitcode");
    folder.run(&["check"]).fails(2, "Usage");
    folder.run(&["check", "a.ll", "--llvm", "99"]).fails(2, "LLVM 99 was not found");
    folder.run(&["check", "a.ll", "--llvm", "9"]).fails(2, "too old");
    folder.run(&["check", "a.ll", "--llvm", "not-llvm.so"]).fails(2, "cannot load");
    folder.run_program("env", &["LL_ANALYZER_LLVM=99", crate::support::BINARY, "check", "a.ll"]).fails(2, "LLVM 99");
    folder
        .run_program("env", &["LL_ANALYZER_LLVM=99", crate::support::BINARY, "check", "a.ll", "--llvm", "none"])
        .succeeds();
}

#[test]
fn nothing_is_loaded_from_the_current_folder() {
    let folder = Folder::with(&[("bin/llvm-as", ""), ("rust-toolchain.toml", "[toolchain]\npath = \".\"")]);
    for name in ["libLLVM-99.so", "lib/libLLVM-99.so", "toolchains/x/lib/libLLVM-99.so"] {
        folder.write(name, vec![0; 2 << 20]);
    }
    let listed = folder.run_program("env", &["PATH=bin:.", crate::support::BINARY, "llvm"]).succeeds().stdout;
    assert!(listed.starts_with("* ") && !listed.contains("-99"), "{listed}");
}

fn as_people_save_it(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{FEFF}{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.replace('\n', "\r\n").encode_utf16().flat_map(order).collect();
    let plain = [text.replace('\n', "\r\n"), text.replace('\n', "\r"), text.trim_end().to_owned(), marked.clone()];
    plain.into_iter().map(Vec::from).chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]).collect()
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let text =
        "@s = constant [2 x i8] c\"é\"\n@a = common global i8 1\n@b = global i8 1, align 3\n@c = global ptr @gone\n";
    let (folder, expected) = (Folder::with(&[]), check(text, &[]).findings());
    assert_eq!(expected.len(), 3);
    for bytes in as_people_save_it(text).into_iter().chain([[text.as_bytes(), b"; caf\xE9"].concat()]) {
        folder.write("a.ll", &bytes);
        assert_eq!(folder.run(&["check", "--format", "json", "a.ll"]).findings(), expected, "{bytes:?}");
    }
    folder.write("a.ll", b"; caf\xE9\n@s = constant [1 x i8] c\"\xE9\"");
    folder.run(&["check", "a.ll"]).fails(2, "a.ll:2:26: this byte is not UTF-8");
    check("", &[]).succeeds();
}

#[test]
fn fix_keeps_encoding_and_line_ends_and_applies_only_what_is_safe() {
    let before = "; é\ndeclare float @f()\ndefine float @f() {\n  %p = load ptr, ptr* @gone\n  ret float 0x3FC999999999999A\n}\n";
    let after = "; é\ndefine float @f() {\n  %p = load ptr, ptr @gone\n  ret float 0x3FC99999A0000000\n}\n";
    let folder = Folder::with(&[]);
    for (before, after) in as_people_save_it(before).iter().zip(as_people_save_it(after)) {
        folder.write("a.ll", before);
        folder.run(&["check", "--fix", "a.ll"]).fails(1, "1 error, 3 fixed");
        assert_eq!(folder.read("a.ll"), after);
    }
}

#[test]
fn fix_keeps_the_bytes_that_it_cannot_decode_or_else_refuses() {
    let with_comment = |code: &str| [b"; \xEF\xBF\xBD \xE9\xE8\n", code.as_bytes(), b" ; \xF0\x9F"].concat();
    let folder = Folder::with(&[]);
    folder.write("a.ll", with_comment("@g = global double 1"));
    folder.run(&["check", "--fix", "a.ll"]).succeeds();
    assert_eq!(folder.read("a.ll"), with_comment("@g = global double 1.0"));

    let in_a_string = b"declare void @f() \"\xE9\"\ndeclare void @f() \"\xE9\"\n";
    folder.write("a.ll", in_a_string);
    folder.run(&["check", "--fix", "a.ll"]).fails(2, "a.ll:1:20: this byte is not UTF-8");
    assert_eq!((folder.read("a.ll"), folder.names()), (in_a_string.to_vec(), vec!["a.ll".to_owned()]));
}

#[test]
#[cfg(unix)]
fn fix_writes_through_a_link_and_keeps_the_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("real.ll", "@g = global double 1\n")]);
    std::fs::set_permissions(folder.path("real.ll"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.ll", folder.path("link.ll")).unwrap();
    folder.run(&["check", "--fix", "link.ll"]).succeeds();
    assert_eq!(folder.read("real.ll"), b"@g = global double 1.0\n");
    assert!(folder.path("link.ll").is_symlink());
    assert_eq!(folder.path("real.ll").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
