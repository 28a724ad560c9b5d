//! Object code is what `llc` makes, and its failures are on their instructions.

mod layout;

use crate::support::{Folder, Output};

/// Compiles a text to stdout.
fn compile(text: &str, options: &[&str]) -> Output {
    Folder::with(&[("a.ll", text)]).run(&[&["compile", "a.ll", "-o", "-"], options].concat())
}
