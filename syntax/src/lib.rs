//! The text format of LLVM IR: tokens, item boundaries and lossless syntax trees.
//!
//! One tolerant grammar reads every version from LLVM 3.7 on. Parsing never fails, and a tree gives back its text
//! byte for byte. This crate knows nothing of names' meanings, salsa, LLVM or LSP.

pub mod ast;
mod grammar;
mod kind;
mod lexer;
mod name;
mod parser;
mod scan;
mod tree;
mod words;

pub use kind::Kind;
pub use lexer::{Lexeme, Lexer, MAX_LOOKAHEAD, tokens};
pub use name::{Name, Namespace, Symbol, escape, unescape};
pub use parser::{ErrorKind, MAX_NESTING, Parse, SyntaxError, parse, parse_chunk, parse_header};
pub use rowan::{TextRange, TextSize};
pub use scan::{Boundary, Item, ItemKind, Scanner, items, scan_printed};
pub use tree::{Element, Node, Token};
pub use words::{Attribute, Class, Keyword, NEWEST_KNOWN_LLVM, Opcode, Shape, Versions, Word};

/// The range between two byte offsets.
pub fn span(start: usize, end: usize) -> TextRange {
    TextRange::new(TextSize::new(start as u32), TextSize::new(end as u32))
}
