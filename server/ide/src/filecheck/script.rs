//! Finds a test's directives. lit and FileCheck know nothing of comments: each takes the first of its words in a line.

use ll_analysis::Snapshot;
use ll_syntax::{Kind, TextRange, TextSize};

use super::runs::{Runs, Word};

/// A larger file is a test only if it starts as one, and none is larger than the second.
const SEARCHED: u32 = 256 << 10;
const MAX_TEST: u32 = 8 << 20;

pub(super) const SUFFIXES: &[&str] = &["NEXT", "SAME", "NOT", "DAG", "LABEL", "EMPTY"];
pub(super) const LIT_KEYWORDS: &[&str] = &["RUN", "REQUIRES", "UNSUPPORTED", "XFAIL", "DEFINE", "REDEFINE", "COM"];

/// A directive, or else a comment that starts with a word, as a misspelt directive does.
pub(super) struct Line<'a> {
    pub start: TextSize,
    pub word: &'a str,
    /// The word has `{LITERAL}` after it, so its pattern has no variables.
    pub is_literal: bool,
    pub has_colon: bool,
    /// What follows the word and its colon.
    pub rest: &'a str,
    pub rest_start: TextSize,
}

impl<'a> Line<'a> {
    /// Reads the word that `text` starts with.
    fn read(text: Word<'a>) -> Option<Line<'a>> {
        let (word, after) = text.text.split_at(text.text.find(|c| !is_in_word(c)).unwrap_or(text.text.len()));
        if word.is_empty() {
            return None;
        }
        let plain = without_modifiers(after);
        let rest = plain.strip_prefix(':').unwrap_or(plain);
        let (is_literal, has_colon) = (plain.len() < after.len(), rest.len() < plain.len());
        Some(Line { start: text.start, word, is_literal, has_colon, rest, rest_start: text.part(rest).start })
    }

    pub fn word_range(&self) -> TextRange {
        TextRange::at(self.start, TextSize::of(self.word))
    }

    /// The word without a suffix such as `-NEXT`.
    pub fn prefix(&self) -> &'a str {
        let counted = self.word.split_once("-COUNT-").filter(|(_, count)| count.parse::<u32>().is_ok());
        counted
            .or(self.word.rsplit_once('-').filter(|(_, suffix)| SUFFIXES.contains(suffix)))
            .map_or(self.word, |it| it.0)
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

/// Skips `{LITERAL}`, which may have blanks and be repeated after commas.
fn without_modifiers(text: &str) -> &str {
    match text.strip_prefix('{').and_then(|inner| inner.split_once('}')) {
        Some((modifiers, rest)) if modifiers.split(',').all(|it| it.trim() == "LITERAL") => rest,
        _ => text,
    }
}

pub(super) struct Script<'a> {
    pub lines: Vec<Line<'a>>,
    pub runs: Runs<'a>,
}

impl Script<'_> {
    /// A prefix that no `RUN` line names still looks like a check if it has a suffix, or is the default.
    pub fn is_check(&self, line: &Line) -> bool {
        line.has_colon && (self.runs.may_know(line.prefix()) || line.prefix() != line.word || line.word == "CHECK")
    }
}

/// Whether the document has directives, in any of its parts. This reads only its start.
pub(crate) fn is_test(snapshot: &Snapshot) -> bool {
    has_directives(snapshot, ll_syntax::span(0, snapshot.text().len_bytes()))
}

fn has_directives(snapshot: &Snapshot, range: TextRange) -> bool {
    if range.len() > MAX_TEST.into() {
        return false;
    }
    let start = crate::text::start_of(snapshot, range, SEARCHED);
    ["RUN:", "; CHECK", ";CHECK", "CHECK:", "CHECK-LABEL:"].iter().any(|mark| start.contains(mark))
}

/// Reads the directives in a range, if it has any.
pub(super) fn with_script<T>(snapshot: &Snapshot, range: TextRange, read: impl FnOnce(&Script) -> T) -> Option<T> {
    if !has_directives(snapshot, range) {
        return None;
    }
    let text = snapshot.slice(range);
    let whole = Word { text: &text, start: range.start() };
    let lines = || text.trim_start_matches('\u{FEFF}').split(['\n', '\r']).map(|line| whole.part(line));
    let runs = Runs::of(&lines().filter_map(command).collect::<Vec<_>>());
    let read_line = |line| command(line).or_else(|| directive(line, &runs)).or_else(|| first_word_of_comment(line));
    let lines = lines().filter_map(read_line).collect();
    Some(read(&Script { runs, lines }))
}

/// A line for lit's shell.
fn command(line: Word) -> Option<Line> {
    let start = line.text.find("RUN:").or_else(|| line.text.find("REDEFINE:")).or_else(|| line.text.find("DEFINE:"))?;
    // The end of a longer word, as in `CHECK-RUN:`, is meant for FileCheck.
    if line.text[..start].ends_with(is_in_word) || is_in_string(line.text, start) {
        return None;
    }
    Line::read(line.part(&line.text[start..]))
}

/// The first check in a line, or the `COM:` that hides the rest of it.
fn directive<'a>(line: Word<'a>, runs: &Runs) -> Option<Line<'a>> {
    let mut rest = line.text;
    while let Some(colon) = rest.find(':') {
        let before = &rest[..colon];
        let before = before.strip_suffix('}').and_then(|it| it.rsplit_once('{')).map_or(before, |it| it.0);
        let start = line.part(rest).start - line.start + TextSize::of(before.trim_end_matches(is_in_word));
        rest = &rest[colon + 1..];
        let Some(found) = Line::read(line.part(&line.text[start.into()..])) else { continue };
        let is_known = runs.may_know(found.prefix()) || runs.is_comment_prefix(found.word);
        let is_default = runs.calls.is_empty() && found.prefix() == "CHECK";
        if found.has_colon && (is_known || is_default) && !is_in_string(line.text, start.into()) {
            return Some(found);
        }
    }
    None
}

/// What a string holds is the program's data, whatever else reads it.
fn is_in_string(line: &str, offset: usize) -> bool {
    let is_around =
        |token: ll_syntax::Lexeme| token.kind == Kind::String && token.range().contains((offset as u32).into());
    line[..offset].contains('"') && ll_syntax::tokens(line).any(is_around)
}

fn first_word_of_comment(line: Word) -> Option<Line> {
    Line::read(line.part(comment_of(line.text)?.trim_start_matches([';', '#', '/', ' ', '\t'])))
}

/// The other parts of a `split-file` test have their own languages' comments.
fn comment_of(line: &str) -> Option<&str> {
    let code = line.trim_start();
    if code.starts_with([';']) || code.starts_with("# ") || code.starts_with("//") {
        return Some(code);
    }
    if !line.contains(';') {
        return None;
    }
    ll_syntax::Lexer::new(line).find(|token| token.kind == Kind::Comment).map(|token| token.text(line))
}
