//! Comments, and which of them are LLVM's own.

use ll_syntax::{Kind, Lexer, TextRange};

use crate::snapshot::Snapshot;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comment {
    pub range: TextRange,
    /// Within the range that was asked for, no code comes before it on its line.
    pub is_first_on_line: bool,
    /// It is as LLVM prints it about the code beside it, so it goes with that code. Any other is the user's.
    pub is_from_llvm: bool,
}

impl Snapshot {
    /// The range must not start inside a token.
    pub fn comments_in(&self, range: TextRange) -> Vec<Comment> {
        let text = self.slice(range);
        if memchr::memchr2(b';', b'/', text.as_bytes()).is_none() {
            return Vec::new();
        }
        let tokens = Lexer::new(&text).take_while(|token| token.kind != Kind::Eof);
        let comment = |token: ll_syntax::Lexeme| Comment {
            range: token.range() + range.start(),
            is_first_on_line: token.line_first,
            is_from_llvm: is_from_llvm(token.text(&text)),
        };
        tokens.filter(|token| token.kind == Kind::Comment).map(comment).collect()
    }
}

/// Old versions print a label and its predecessors as one comment: `; <label>:3:   ; preds = %1`.
fn is_from_llvm(comment: &str) -> bool {
    let is_printed = |part: &str| match part.strip_prefix("preds = ") {
        Some(list) => list.split(", ").all(|block| block.starts_with("%\"") || !block.contains(' ')),
        None => part == "No predecessors!" || part.starts_with("Function Attrs:") || part.starts_with("<label>:"),
    };
    comment.strip_prefix(';').is_some_and(|rest| rest.split(';').map(str::trim).all(is_printed))
}

#[cfg(test)]
mod tests {
    use super::is_from_llvm;

    #[test]
    fn a_note_beside_what_llvm_prints_makes_the_comment_the_users() {
        assert!(is_from_llvm("; preds = %a, %\"b c\"") && is_from_llvm("; <label>:3:  ; preds = %1"));
        assert!(!is_from_llvm("; preds = %a or so") && !is_from_llvm("; preds = %a ; hot") && !is_from_llvm("/* a */"));
    }
}
