//! Makes new IR from a document: the text that LLVM is given, one function as a module of its own, and the edits that
//! put a changed function back.
//!
//! A snapshot goes in, and text or edits come out. This crate must not know of editors, files or libLLVM.

pub mod excerpt;
pub mod fragment;
pub mod reach;
mod skim;
pub mod stand_in;
mod standalone;
mod subset;
mod text_edit;
mod transplant;

#[cfg(test)]
#[path = "../../ide/src/fixture.rs"]
#[expect(dead_code, reason = "no test here marks a range")]
mod fixture;

pub use skim::{skim, spellings};
pub use standalone::{Purpose, Standalone, is_library_function};
pub use text_edit::{TextEdit, apply, coalesce, line_break, text_edits};
pub use transplant::Transplant;
