//! The features, one module each. A snapshot and byte offsets go in, and plain data comes out: this crate knows
//! nothing of LSP, files or libLLVM, so the server and the command line share it.

mod cursor;
mod definition;
pub mod excerpt;
pub mod fixes;
mod hover;
mod limit;
mod position;
mod text_edit;
pub mod verdict;

#[cfg(test)]
mod fixture;

pub use definition::{Definition, definition};
pub use hover::{Hover, Paragraph, hover};
pub use limit::{MAX_SHOWN, keep_most_severe};
pub use position::{Position, Unit, line_range, offset_of, position_of};
pub use text_edit::{TextEdit, apply, text_edits};
