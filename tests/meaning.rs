//! What the tool writes does what the original did, and loses nothing. The small inputs are in `meaning/cases`.

mod code;
mod passes;
mod placement;
mod programs;
mod refactorings;
mod running;
mod safe_fixes;

use crate::support::repository;

/// The text of a file in `meaning/cases`.
pub fn case(name: &str) -> String {
    std::fs::read_to_string(repository().join("tests/meaning/cases").join(name)).unwrap()
}
