//! Cuts text into tokens, by LLVM's rules wherever the text is valid.

use memchr::{memchr, memchr2, memchr3, memmem};

use crate::Kind;

/// The most bytes that a `/* */` comment, or a string that spans lines, may have.
pub const MAX_LOOKAHEAD: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub kind: Kind,
    /// No other token but trivia stands before this one on its line.
    pub line_first: bool,
    pub start: u32,
    pub end: u32,
}

impl Lexeme {
    pub fn range(self) -> crate::TextRange {
        crate::TextRange::new(self.start.into(), self.end.into())
    }

    pub fn text(self, source: &str) -> &str {
        &source[self.start as usize..self.end as usize]
    }
}

#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    position: usize,
    line_first: bool,
    /// The furthest offset that an open quote or comment has made the lexer look at.
    reach: usize,
    /// No `*/` starts before this offset; keeps a file of unclosed comments linear.
    no_comment_end_before: usize,
    /// Up to here there is nothing more to skim.
    skimmed_until: usize,
}

const NAME_BYTES: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
        byte += 1;
    }
    table
};

const SKIM_STOPS: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = matches!(byte, b'\n' | b'\r' | b'"' | b';' | b'/' | b'=' | b'{' | b'}');
        byte += 1;
    }
    table
};

pub(crate) fn is_name_byte(byte: u8) -> bool {
    NAME_BYTES[usize::from(byte)]
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Lexer::at(text, 0)
    }

    /// Starts at `position`, which is the start of a token.
    pub fn at(text: &'a str, position: usize) -> Self {
        Lexer { text, position, line_first: true, reach: 0, no_comment_end_before: 0, skimmed_until: 0 }
    }

    /// The tokens so far would be the same for any text that agrees up to this offset. The end of the text counts
    /// as a byte.
    pub fn reach(&self) -> usize {
        self.reach.max(self.position + 1)
    }

    /// The next token that is not trivia, or `Eof`.
    #[inline]
    pub fn significant(&mut self) -> Lexeme {
        loop {
            self.position += usize::from(self.byte(self.position) == b' ');
            let token = self.token();
            if !token.kind.is_trivia() {
                return token;
            }
        }
    }

    /// Jumps to the last two words before `limit`, or before any byte that may end the line, start a string or
    /// comment, or be `=` or a brace. Two, because the last may start an item, and then the other ends one.
    #[inline]
    pub(crate) fn skim(&mut self, limit: usize) {
        if self.position < self.skimmed_until {
            return;
        }
        let plain = &self.text.as_bytes()[self.position..limit.max(self.position)];
        let plain = &plain[..plain.iter().position(|&byte| SKIM_STOPS[usize::from(byte)]).unwrap_or(plain.len())];
        self.skimmed_until = self.position + plain.len();
        let last = plain.iter().rposition(|&byte| byte > b' ').unwrap_or(0);
        // A blank is the end of a token, except in `! 7`.
        let mut word_ends = (1..last).rev().filter(|&at| plain[at] == b' ' && plain[at - 1] > b'!');
        self.position += word_ends.nth(1).unwrap_or(0);
    }

    /// The tokens that are not trivia, up to the offset `end`.
    pub fn significant_until(mut self, end: usize) -> impl Iterator<Item = Lexeme> {
        std::iter::repeat_with(move || self.significant())
            .take_while(move |token| token.kind != Kind::Eof && (token.start as usize) < end)
    }

    #[inline]
    pub fn token(&mut self) -> Lexeme {
        let start = self.position;
        let line_first = self.line_first;
        let (kind, end) = self.classify(start);
        self.position = end;
        self.line_first &= kind.is_trivia();
        Lexeme { kind, line_first, start: start as u32, end: end as u32 }
    }

    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0xFF)
    }

    #[inline]
    fn run_end(&self, mut at: usize, wanted: impl Fn(u8) -> bool) -> usize {
        let bytes = self.text.as_bytes();
        while at < bytes.len() && wanted(bytes[at]) {
            at += 1;
        }
        at
    }

    #[inline]
    fn digits(&self, at: usize) -> usize {
        self.run_end(at, |byte| byte.is_ascii_digit())
    }

    fn line_end(&self, at: usize) -> usize {
        memchr2(b'\n', b'\r', &self.text.as_bytes()[at..]).map_or(self.text.len(), |length| at + length)
    }

    #[inline]
    fn classify(&mut self, start: usize) -> (Kind, usize) {
        let next = start + 1;
        let kind = match self.byte(start) {
            b' ' | b'\t' | b'\n' | b'\r' | 0 => return (Kind::Whitespace, self.whitespace(start)),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => return self.word(start),
            b'0'..=b'9' | b'-' | b'+' | b'.' => return self.number(start),
            b'%' => return self.sigil_name(Kind::Local, next),
            b'@' => return self.sigil_name(Kind::Global, next),
            b'$' => return self.label(start).unwrap_or_else(|| self.sigil_name(Kind::Comdat, next)),
            b'!' => return self.bang(next),
            b'"' => {
                let (kind, end) = self.string(Kind::String, next);
                return (if kind == Kind::String && self.byte(end) == b':' { Kind::Label } else { kind }, end);
            }
            b';' => return (Kind::Comment, self.line_end(next)),
            b'/' if self.byte(next) == b'*' => return self.block_comment(start),
            // One token, so that the words of such a comment start nothing.
            b'/' if self.byte(next) == b'/' => return (Kind::BadCharacter, self.line_end(next)),
            b'#' if self.byte(next).is_ascii_digit() => return (Kind::GroupId, self.digits(next)),
            b'^' if self.byte(next).is_ascii_digit() => return (Kind::SummaryId, self.digits(next)),
            b'#' => Kind::Hash,
            b'=' => Kind::Eq,
            b',' => Kind::Comma,
            b':' => Kind::Colon,
            b'*' => Kind::Star,
            b'|' => Kind::Bar,
            b'(' => Kind::LParen,
            b')' => Kind::RParen,
            b'[' => Kind::LBracket,
            b']' => Kind::RBracket,
            b'{' => Kind::LBrace,
            b'}' => Kind::RBrace,
            b'<' => Kind::LAngle,
            b'>' => Kind::RAngle,
            _ => {
                return match self.text[start..].chars().next() {
                    None => (Kind::Eof, start),
                    Some('\u{FEFF}') if start == 0 => (Kind::Whitespace, 3),
                    Some(other) => (Kind::BadCharacter, start + other.len_utf8()),
                };
            }
        };
        (kind, next)
    }

    #[inline]
    fn whitespace(&mut self, mut at: usize) -> usize {
        loop {
            match self.byte(at) {
                b'\n' | b'\r' => self.line_first = true,
                b' ' | b'\t' | 0 => {}
                _ => return at,
            }
            at += 1;
        }
    }

    #[inline]
    fn label(&mut self, start: usize) -> Option<(Kind, usize)> {
        let end = self.run_end(start, is_name_byte);
        self.reach = self.reach.max(end + 1);
        (end > start && self.byte(end) == b':').then_some((Kind::Label, end))
    }

    #[inline]
    fn word(&mut self, start: usize) -> (Kind, usize) {
        let end = self.run_end(start + 1, is_name_byte);
        if self.byte(end) == b':' {
            return (Kind::Label, end);
        }
        match &self.text.as_bytes()[start..end] {
            // LLVM ends a type at its last digit: `i32undef` is two tokens.
            [b'i' | b'b', b'0'..=b'9', ..] => {
                self.reach = self.reach.max(end + 1);
                (Kind::SizedType, self.digits(start + 1))
            }
            [b'u' | b's', b'0', b'x', ..] => (Kind::Int, end),
            [b'f', b'0', b'x', ..] => (Kind::Float, end),
            _ => (Kind::Word, end),
        }
    }

    #[inline]
    fn number(&mut self, start: usize) -> (Kind, usize) {
        if let Some(label) = self.label(start) {
            return label;
        }
        let body = start + usize::from(matches!(self.byte(start), b'-' | b'+'));
        match &self.text.as_bytes()[body..] {
            [b'0', b'x', ..] => {
                let end = self.run_end(body, |byte| byte.is_ascii_alphanumeric() || byte == b'.');
                let has_signed_exponent = matches!((self.byte(end - 1), self.byte(end)), (b'p' | b'P', b'-' | b'+'));
                (Kind::Float, if has_signed_exponent { self.digits(end + 1) } else { end })
            }
            [b'0'..=b'9', ..] => {
                let end = self.digits(body);
                if self.byte(end) == b'.' { (Kind::Float, self.fraction(end + 1)) } else { (Kind::Int, end) }
            }
            [b'.', b'.', b'.', ..] if body == start => (Kind::Ellipsis, start + 3),
            // `+inf`, `-qnan`, `+snan(0x1)`.
            [b'i' | b'n' | b'q' | b's', ..] if body > start => {
                let end = self.run_end(body, is_name_byte);
                let has_payload = self.byte(end) == b'(';
                let end = if has_payload { self.run_end(end + 1, is_name_byte) } else { end };
                (Kind::Float, end + usize::from(has_payload && self.byte(end) == b')'))
            }
            _ => (Kind::BadCharacter, start + 1),
        }
    }

    fn fraction(&mut self, at: usize) -> usize {
        let end = self.digits(at);
        let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'-' | b'+'));
        self.reach = self.reach.max(exponent + 1);
        if matches!(self.byte(end), b'e' | b'E') && self.byte(exponent).is_ascii_digit() {
            self.digits(exponent)
        } else {
            end
        }
    }

    #[inline]
    fn sigil_name(&mut self, kind: Kind, at: usize) -> (Kind, usize) {
        match self.byte(at) {
            b'"' => self.string(kind, at + 1),
            b'0'..=b'9' => (kind, self.digits(at)),
            byte if is_name_byte(byte) => (kind, self.run_end(at, is_name_byte)),
            _ => (Kind::BadCharacter, at),
        }
    }

    #[inline]
    fn bang(&mut self, at: usize) -> (Kind, usize) {
        let is_part = |byte| is_name_byte(byte) || byte == b'\\';
        // To LLVM `!7` is two tokens, so blanks may part them.
        let number = self.run_end(at, |byte| matches!(byte, b' ' | b'\t'));
        if self.byte(number).is_ascii_digit() {
            (Kind::MetadataId, self.digits(number))
        } else if is_part(self.byte(at)) {
            (Kind::MetadataName, self.run_end(at, is_part))
        } else {
            (Kind::Bang, at)
        }
    }

    #[inline]
    fn string(&mut self, kind: Kind, at: usize) -> (Kind, usize) {
        let stop = memchr3(b'"', b'\n', b'\r', &self.text.as_bytes()[at..]).map_or(self.text.len(), |n| at + n);
        if self.byte(stop) == b'"' {
            return (kind, stop + 1);
        }
        self.quote_on_later_line(stop).map_or((Kind::UnclosedString, stop), |quote| (kind, quote + 1))
    }

    /// A string may span lines, but far more often its quote is not typed yet. The next quote closes it only if it
    /// does not open a string of its own line, which would turn the rest of the file inside out.
    #[cold]
    fn quote_on_later_line(&mut self, at: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let limit = at + MAX_LOOKAHEAD;
        let Some(quote) = memchr(b'"', &bytes[at..limit.min(bytes.len())]).map(|length| at + length) else {
            self.reach = self.reach.max(limit);
            return None;
        };
        let line_end = self.line_end(quote);
        self.reach = self.reach.max(line_end + 1);
        let rest = &bytes[quote + 1..line_end];
        let opens_another = rest.starts_with(b", \"") || rest.starts_with(b",\"") || rest.starts_with(b" ;");
        (opens_another || memchr::memchr_iter(b'"', rest).count().is_multiple_of(2)).then_some(quote)
    }

    #[cold]
    fn block_comment(&mut self, start: usize) -> (Kind, usize) {
        let limit = start + MAX_LOOKAHEAD;
        let window = &self.text.as_bytes()[..limit.min(self.text.len())];
        let from = (start + 2).max(self.no_comment_end_before);
        if let Some(length) = memmem::find(&window[from..], b"*/") {
            return (Kind::Comment, from + length + 2);
        }
        self.no_comment_end_before = window.len() - 1;
        self.reach = self.reach.max(limit);
        (Kind::UnclosedComment, self.line_end(start))
    }
}

/// The tokens of a text that are not trivia.
pub fn tokens(text: &str) -> impl Iterator<Item = Lexeme> {
    Lexer::new(text).significant_until(text.len())
}

impl Iterator for Lexer<'_> {
    type Item = Lexeme;

    fn next(&mut self) -> Option<Lexeme> {
        Some(self.token()).filter(|token| token.kind != Kind::Eof)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Kind::*;

    #[track_caller]
    fn check(text: &str, expected: &[(Kind, &str)]) {
        let tokens: Vec<_> = Lexer::new(text).significant_until(text.len()).map(|t| (t.kind, t.text(text))).collect();
        assert_eq!(tokens, expected);
    }

    #[test]
    fn names_keep_their_sigils_and_quotes() {
        check(
            r#"%a.b-$c @"x y" $c !7 ! 8 !a\20b #3 ^4 %12x"#,
            &[
                (Local, "%a.b-$c"),
                (Global, "@\"x y\""),
                (Comdat, "$c"),
                (MetadataId, "!7"),
                (MetadataId, "! 8"),
                (MetadataName, "!a\\20b"),
                (GroupId, "#3"),
                (SummaryId, "^4"),
                (Local, "%12"),
                (Word, "x"),
            ],
        );
    }

    #[test]
    fn anything_before_a_colon_is_a_label() {
        for label in ["entry", "7", "-1", "1.5x", ".l", "$a", "i32", "\"a b\""] {
            check(&format!("{label}:"), &[(Label, label), (Colon, ":")]);
        }
    }

    #[test]
    fn numbers() {
        for int in ["0", "-12", "u0xFF", "s0x80"] {
            check(int, &[(Int, int)]);
        }
        for float in ["1.", "-1.5e+10", "+2.0", "0x3FF0", "0xK4000", "f0x3F80", "0x1.8p-3", "+inf", "-snan(0x1)"] {
            check(float, &[(Float, float)]);
        }
    }

    #[test]
    fn a_string_may_span_lines() {
        check("\"a\nb\", \"c\"", &[(String, "\"a\nb\""), (Comma, ","), (String, "\"c\"")]);
    }

    #[test]
    fn an_open_quote_or_comment_ends_with_its_line() {
        check("\"a\nx \"b\"", &[(UnclosedString, "\"a"), (Word, "x"), (String, "\"b\"")]);
        check("/* a\nx", &[(UnclosedComment, "/* a"), (Word, "x")]);
    }

    #[test]
    fn comments_hide_quotes_and_each_other() {
        check("\u{FEFF}a /* ; \" */ b ; /* \"\nc", &[(Word, "a"), (Word, "b"), (Word, "c")]);
    }
}
