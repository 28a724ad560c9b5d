//! `fmt`, and formatting over LSP.

use std::process::Command;

use serde_json::json;

use crate::client::Client;
use crate::support::{BINARY, Folder, output};

const UNTIDY: &str = "define i8 @f( i8 %a ) {\r\nret i8 %a ; é\r\n}\r\n";
const TIDY: &str = "define i8 @f(i8 %a) {\r\n  ret i8 %a ; é\r\n}\r\n";

#[test]
fn check_names_the_files_and_changes_none() {
    let folder = Folder::with(&[("in/a.ll", UNTIDY), ("in/b.ll", TIDY)]);
    let checked = folder.run(&["fmt", "--check", "in"]);
    assert_eq!((checked.status, checked.stderr.as_str()), (1, "in/a.ll:1: not formatted\n"));
    assert_eq!(folder.read("in/a.ll"), UNTIDY.as_bytes());
    folder.run(&["fmt", "in"]).succeeds();
    assert_eq!(folder.read("in/a.ll"), TIDY.as_bytes());
    folder.run(&["fmt", "--check", "in"]).succeeds();
    folder.run(&["fmt", "in", "missing.ll"]).fails(2, "missing.ll");
}

#[test]
fn stdin_goes_to_stdout_even_if_unchanged() {
    for text in [UNTIDY, TIDY] {
        assert_eq!(output(Command::new(BINARY).args(["fmt", "-"]), text.as_bytes()).succeeds().stdout, TIDY);
    }
}

#[test]
fn a_broken_line_is_left_and_reported() {
    let folder = Folder::with(&[("a.ll", "@a=global i8 0\n@b=global  i8 0 0\n")]);
    folder.run(&["fmt", "a.ll"]).fails(1, "a.ll:2:17: error[syntax]");
    assert_eq!(folder.read("a.ll"), b"@a = global i8 0\n@b=global  i8 0 0\n");
}

#[cfg(unix)]
#[test]
fn the_mode_and_a_link_are_kept() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::with(&[("real.ll", UNTIDY)]);
    std::fs::set_permissions(folder.path("real.ll"), PermissionsExt::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("real.ll", folder.path("link.ll")).unwrap();
    folder.run(&["fmt", "link.ll"]).succeeds();
    assert!(folder.path("link.ll").is_symlink() && folder.read("real.ll") == TIDY.as_bytes());
    assert_eq!(folder.path("real.ll").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(folder.names(), ["link.ll", "real.ll"]);
}

#[test]
fn the_server_formats_a_range_and_the_document() {
    let mut client = Client::start();
    client.open(UNTIDY);
    let mut params =
        json!({ "textDocument": { "uri": client.uri }, "options": { "tabSize": 8, "insertSpaces": false } });
    params["range"] = client.range_of("ret");
    for (method, expected) in [("rangeFormatting", UNTIDY.replace("ret", "  ret")), ("formatting", TIDY.to_owned())] {
        let edits = client.request(&format!("textDocument/{method}"), params.clone())["result"].take();
        client.edit(edits.as_array().unwrap());
        assert_eq!(client.text, expected);
    }
}
