//! The features, one module each. A snapshot and byte offsets go in, and plain data comes out: this crate knows
//! nothing of LSP, files or libLLVM, so the server and the command line share it.

#[expect(clippy::disallowed_methods, reason = "it parses samples to learn what may stand at the cursor")]
pub mod completion;
mod cursor;
mod definition;
pub mod dumps;
#[expect(clippy::disallowed_methods, reason = "FileCheck reads text")]
pub mod filecheck;
pub mod fixes;
mod format;
mod hover;
mod inlay_hints;
pub mod inspect;
mod limit;
pub mod navigate;
pub mod refactor;
pub mod source;
mod text;
pub mod workbench;

#[cfg(test)]
mod fixture;

pub use definition::{Definition, definition};
pub use format::{Formatted, format};
pub use hover::{Context, Hover, Paragraph, hover};
pub use inlay_hints::{Hint, HintKinds, inlay_hints};
pub use limit::{MAX_SHOWN, keep_most_severe};
pub use ll_analysis::{Position, Unit, line_range, offset_of, position_of};
pub use ll_transform::{TextEdit, apply, coalesce, text_edits};
pub use text::{fence_for, start_of};
