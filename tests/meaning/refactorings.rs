//! Refactorings keep what a program does, and what its tests check.

mod checks;
mod debug_info;
mod running;
mod typed_pointers;

use ll_analysis::{Document, Options};
use ll_ide::refactor::{self, Action};
use ll_syntax::{Kind, Lexeme, TextSize};

use super::case;
use crate::support::{Folder, assert_findings, check};

fn document(text: &str) -> Document {
    Document::new(text, Options::default())
}

fn offset_of(text: &str, part: &str) -> TextSize {
    TextSize::of(&text[..text.find(part).unwrap_or_else(|| panic!("no `{part}` in {text:.2000}"))])
}

/// Where the tokens of some kinds start. The field of a node looks like a label, but does not start its line.
fn places_of(text: &str, kinds: &[Kind]) -> Vec<TextSize> {
    let is_field = |it: &Lexeme| it.kind == Kind::Label && !text[..it.start as usize].ends_with('\n');
    ll_syntax::tokens(text).filter(|it| kinds.contains(&it.kind) && !is_field(it)).map(|it| it.start.into()).collect()
}

/// The text after a command on the whole module, or why it is refused.
fn refactored(text: &str, action: Action) -> Result<String, String> {
    Ok(ll_ide::apply(text, &action.run(&document(text), None, "")?))
}

/// The text after a rename, or why it is refused.
fn renamed(text: &str, offset: TextSize, name: &str) -> Result<String, String> {
    let document = document(text);
    let edits = match ll_ide::filecheck::variable_at(&document, offset) {
        Some(variable) => variable.rename(name)?,
        None => refactor::rename(&document, offset, name)?,
    };
    Ok(ll_ide::apply(text, &edits))
}

#[test]
fn an_undefined_use_stays_undefined() {
    let text = case("renumber-captures-a-use.ll");
    for (action, line) in [(Action::Renumber, 4), (Action::NameValues, 5)] {
        let result = refactored(&text, action).unwrap();
        assert!(result.contains(", %3\n") && !result.contains("%3 ="), "{result}");
        let findings = check(&result, &["--llvm", "none"]).findings();
        assert!(findings.contains(&(line, "undefined-value".into())), "{result}");
    }
}

#[test]
fn converting_pointers_first_moves_the_types_of_attributes() {
    let result = refactored(&case("convert-loses-byval-type.ll"), Action::OpaquePointers).unwrap();
    assert!(result.contains("(ptr noalias sret(%struct.Big) %out, ptr byval(%struct.Big) align 8 %in)"), "{result}");
    assert_findings(&result, &[], &[]);
}

#[test]
fn a_rename_reaches_module_assembly() {
    let text = case("rename-misses-asm.ll");
    let result = renamed(&text, offset_of(&text, "@helper"), "assistant").unwrap();
    assert_eq!(result, text.replace("helper", "assistant"));
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        let folder = Folder::with(&[("a.ll", &result)]);
        folder.run(&["compile", "a.ll", "-o", "a.o"]).succeeds();
        folder.run_program("cc", &["a.o", "-o", "program"]).succeeds();
        assert_eq!(folder.run_program(folder.path("program"), &[]).status, 5);
    }
}
