//! The `RUN` and `CHECK` lines of LLVM's tests.

mod mistakes;
mod runs;
mod variables;

use ll_analysis::Snapshot;
use ll_syntax::{TextRange, TextSize, span};

pub use self::mistakes::diagnostics;
use self::runs::Runs;
pub use self::variables::{Variable, variable_at};
use crate::navigate::{SemanticToken, TokenKind};

/// A larger file is a test only if it starts as one, and none is larger than the second.
const SEARCHED: u32 = 256 << 10;
const MAX_TEST: u32 = 8 << 20;

const SUFFIXES: &[&str] = &["NEXT", "SAME", "NOT", "DAG", "LABEL", "EMPTY"];
const LIT_KEYWORDS: &[&str] = &["RUN", "REQUIRES", "UNSUPPORTED", "XFAIL", "DEFINE", "REDEFINE", "COM"];

/// A comment that starts with a word, as a directive does.
struct Line<'a> {
    start: TextSize,
    word: &'a str,
    /// The word has `{LITERAL}` after it, so its pattern has no variables.
    is_literal: bool,
    has_colon: bool,
    /// What follows the word and its colon.
    rest: &'a str,
    rest_start: TextSize,
}

impl<'a> Line<'a> {
    fn word_range(&self) -> TextRange {
        TextRange::at(self.start, TextSize::of(self.word))
    }

    /// The word without a suffix such as `-NEXT`.
    fn prefix(&self) -> &'a str {
        let counted = self.word.split_once("-COUNT-").filter(|(_, count)| count.parse::<u32>().is_ok());
        counted
            .or(self.word.rsplit_once('-').filter(|(_, suffix)| SUFFIXES.contains(suffix)))
            .map_or(self.word, |it| it.0)
    }
}

struct Script<'a> {
    lines: Vec<Line<'a>>,
    runs: Runs,
}

impl Script<'_> {
    /// A prefix that no `RUN` line names still looks like a check if it has a suffix, or is the default.
    fn is_check(&self, line: &Line) -> bool {
        line.has_colon && (self.runs.knows(line.prefix()) || line.prefix() != line.word || line.word == "CHECK")
    }
}

/// Reads the directives of a text, if it has any.
fn with_script<T>(snapshot: &Snapshot, read: impl FnOnce(&Script) -> T) -> Option<T> {
    let start =
        crate::text::start_of(snapshot, Some(snapshot.range()).filter(|it| it.len() <= MAX_TEST.into())?, SEARCHED);
    ["RUN:", "; CHECK", ";CHECK"].iter().find(|mark| start.contains(**mark))?;
    let text = snapshot.slice(snapshot.range());
    let offset = |part: &str| snapshot.range().start() + span(0, part.as_ptr().addr() - text.as_ptr().addr()).len();
    let line = |line| {
        let comment = comment_of(line)?.trim_start_matches([';', '#', '/', ' ', '\t']);
        let length =
            comment.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').unwrap_or(comment.len());
        let (word, after) = comment.split_at(Some(length).filter(|&length| length > 0)?);
        let plain = after.strip_prefix("{LITERAL}").unwrap_or(after);
        let rest = plain.strip_prefix(':').unwrap_or(plain);
        let (is_literal, has_colon) = (plain.len() < after.len(), rest.len() < plain.len());
        Some(Line { start: offset(word), word, is_literal, has_colon, rest, rest_start: offset(rest) })
    };
    let lines: Vec<_> = text.trim_start_matches('\u{FEFF}').split(['\n', '\r']).filter_map(line).collect();
    Some(read(&Script { runs: Runs::of(&lines), lines }))
}

/// The other parts of a `split-file` test have their own languages' comments.
fn comment_of(line: &str) -> Option<&str> {
    let code = line.trim_start();
    if code.starts_with([';']) || code.starts_with("# ") || code.starts_with("//") {
        return Some(code);
    }
    let mut tokens = ll_syntax::Lexer::new(Some(line).filter(|line| line.contains(';'))?);
    tokens.find(|token| token.kind == ll_syntax::Kind::Comment).map(|token| token.text(line))
}

pub(crate) fn semantic_tokens(snapshot: &Snapshot, range: TextRange) -> Vec<SemanticToken> {
    let paint = |script: &Script| {
        let mut tokens = Vec::new();
        for line in script.lines.iter().filter(|line| line.has_colon && range.contains(line.start)) {
            let is_check = script.is_check(line);
            if is_check || LIT_KEYWORDS.contains(&line.word) {
                tokens.push(SemanticToken::plain(TextRange::new(line.start, line.rest_start), TokenKind::Keyword));
            }
            for piece in is_check.then(|| variables::pieces(line)).into_iter().flatten() {
                let kind = if piece.is_variable { TokenKind::Value } else { TokenKind::Pattern };
                tokens.push(SemanticToken {
                    is_definition: piece.is_definition,
                    ..SemanticToken::plain(piece.range, kind)
                });
            }
        }
        tokens
    };
    with_script(snapshot, paint).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    #[test]
    fn directives_variables_and_patterns_are_coloured() {
        let text = "; «RUN:» opt %s | FileCheck %s --check-prefix=A\n; NOTE: A: no\n; «A:» «{{.*}}» [[«X»:«%.*»]] [[«X»]]\n\
            @s = constant [4 x i8] c\"; A:\" ; «A-NEXT{LITERAL}:» [[X]]";
        for fixture in fixtures(text) {
            let found = semantic_tokens(&fixture.document, fixture.document.range());
            assert_eq!(found.iter().map(|it| it.range).collect::<Vec<_>>(), fixture.marked);
        }
    }
}
