//! Object code is what `llc` makes, and its failures are on their instructions.

mod failures;
mod layout;
mod machine;
mod oracles;

use crate::support::{Folder, Output};

/// Compiles a text to stdout.
fn compile(text: &str, options: &[&str]) -> Output {
    Folder::with(&[("a.ll", text)]).run(&[&["compile", "a.ll", "-o", "-"], options].concat())
}

#[track_caller]
fn assembly(text: &str, options: &[&str]) -> String {
    let output = compile(text, &[options, &["--emit", "asm"]].concat()).succeeds();
    assert_eq!(output.stderr, "");
    output.stdout
}
