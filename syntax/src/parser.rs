//! The machinery under the grammar: lookahead, tree building and error recovery.
//!
//! After an error the parser is *blocked*: every rule sees the end of the text and unwinds, and the enclosing
//! statement or item skips to a place where it can go on. That gives one error for one broken line.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rowan::{GreenNode, GreenToken, NodeOrToken};
use rustc_hash::FxBuildHasher;

use crate::scan::forces_statement;
use crate::{Item, Keyword, Kind, Lexeme, Lexer, MAX_LOOKAHEAD, Node, TextRange, TextSize, Word, grammar};

/// How deep types, constants and metadata may nest. Walks over a tree, and dropping it, recurse.
pub const MAX_NESTING: u32 = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub kind: ErrorKind,
    pub range: TextRange,
    pub message: String,
    /// The start of the text in the range.
    pub found: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A token that belongs right after the range is not there.
    Missing(&'static str),
    /// The range is a word where one of this kind belongs: an `Opcode`, `TypeKeyword`, `ConstantKeyword` or `Root`.
    UnknownWord(Kind),
    TooDeep,
    Other,
}

/// A lossless tree and its errors.
#[derive(Debug)]
pub struct Parse {
    green: GreenNode,
    offset: TextSize,
    pub errors: Vec<SyntaxError>,
    /// There is a [`Kind::ForeignLabel`] in the tree. They are rare, and this saves a search.
    pub has_foreign_labels: bool,
}

impl Parse {
    pub fn root(&self) -> Node<'_> {
        Node::new(&self.green, self.offset)
    }
}

/// Parses a whole text into one tree.
pub fn parse(text: &str) -> Parse {
    parse_chunk(text, &crate::items(text), false, &|| {})
}

/// Parses a piece of a text that was cut at [`crate::Boundary`]s. With `continues`, its last function goes on in the
/// next piece. One item may have megabytes, so `poll` is called now and then, and may unwind.
pub fn parse_chunk(text: &str, items: &[Item], continues: bool, poll: &dyn Fn()) -> Parse {
    with_parser(text, TextSize::new(0), poll, |p| {
        for (index, item) in items.iter().enumerate() {
            p.enter(item);
            p.continues = continues && index + 1 == items.len();
            grammar::item(p, item.kind);
        }
        p.trivia_until(text.len() as u32);
    })
}

/// Parses one item, but for a function's body or a variable's initialiser.
pub fn parse_header(text: &str, item: &Item) -> Parse {
    with_parser(text, item.range.start(), &|| {}, |p| {
        p.header_only = true;
        p.enter(item);
        grammar::item(p, item.kind);
    })
}

const BYTES_BETWEEN_POLLS: u32 = 16 << 10;
const CACHED_TOKENS: usize = 1 << 12;

thread_local! {
    /// Recently made short tokens by hash. Most tokens repeat, so sharing them saves most allocations.
    static TOKEN_CACHE: RefCell<Vec<Option<GreenToken>>> = RefCell::new(vec![None; CACHED_TOKENS]);
}

fn with_parser(text: &str, offset: TextSize, poll: &dyn Fn(), run: impl FnOnce(&mut Parser)) -> Parse {
    TOKEN_CACHE.with_borrow_mut(|cache| {
        let eof = Lexeme { kind: Kind::Eof, line_first: true, start: offset.into(), end: offset.into() };
        let mut p = Parser {
            text,
            lexer: Lexer::new(text),
            end: 0,
            previous: eof,
            ahead: [Lookahead { token: eof, word: Word::Unknown }; 3],
            blocked: false,
            failed: false,
            in_function: false,
            continues: false,
            header_only: false,
            has_foreign_labels: false,
            depth: 0,
            emitted: offset.into(),
            children: Vec::with_capacity(64),
            errors: Vec::new(),
            cache,
            poll,
            polled: offset.into(),
        };
        run(&mut p);
        let green = GreenNode::new(Kind::Root.to_raw(), p.children);
        Parse { green, offset, errors: p.errors, has_foreign_labels: p.has_foreign_labels }
    })
}

pub(crate) struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    /// The end of the current item.
    end: u32,
    previous: Lexeme,
    ahead: [Lookahead; 3],
    /// The current statement or item can take no more tokens.
    blocked: bool,
    /// The current statement or item has its error.
    failed: bool,
    in_function: bool,
    pub(crate) continues: bool,
    pub(crate) header_only: bool,
    pub(crate) has_foreign_labels: bool,
    depth: u32,
    /// The text up to here is in `children`.
    emitted: u32,
    children: Vec<NodeOrToken<GreenNode, GreenToken>>,
    errors: Vec<SyntaxError>,
    cache: &'a mut [Option<GreenToken>],
    poll: &'a dyn Fn(),
    polled: u32,
}

/// A token, and what it means if it is a word, which is looked up once.
#[derive(Clone, Copy)]
struct Lookahead {
    token: Lexeme,
    word: Word,
}

/// Where a node starts. It may be finished more than once, to wrap a node in another.
#[derive(Clone, Copy)]
pub(crate) struct Marker(usize);

impl<'a> Parser<'a> {
    fn enter(&mut self, item: &Item) {
        self.lexer = Lexer::at(self.text, item.range.start().into());
        self.end = item.range.end().into();
        self.in_function = item.is_body();
        self.ahead = [self.lex(), self.lex(), self.lex()];
        self.resume();
    }

    #[inline]
    fn lex(&mut self) -> Lookahead {
        let mut token = self.lexer.significant();
        if token.start >= self.end {
            token = Lexeme { kind: Kind::Eof, line_first: true, start: self.end, end: self.end };
        }
        let word = if token.kind == Kind::Word { Word::of(token.text(self.text)) } else { Word::Unknown };
        Lookahead { token, word }
    }

    /// Starts a new statement or item.
    pub(crate) fn resume(&mut self) {
        (self.blocked, self.failed) = (false, false);
    }

    pub(crate) fn failed(&self) -> bool {
        self.failed
    }

    /// Whether the current token is on a line that must be a statement of its own.
    #[inline]
    pub(crate) fn at_forced_statement(&self) -> bool {
        let (token, next) = (self.peek(0), self.peek(1));
        token.line_first && self.in_function && forces_statement(self.text, self.previous, token, next)
    }

    /// The token `n` places ahead, even when the parser is blocked.
    #[inline]
    pub(crate) fn peek(&self, n: usize) -> Lexeme {
        self.ahead[n].token
    }

    #[inline]
    pub(crate) fn peek_word(&self, n: usize) -> Word {
        self.ahead[n].word
    }

    pub(crate) fn previous(&self) -> Lexeme {
        self.previous
    }

    #[inline]
    pub(crate) fn kind(&self) -> Kind {
        if self.blocked { Kind::Eof } else { self.peek(0).kind }
    }

    /// The current word; `Unknown` also when the token is no word.
    #[inline]
    pub(crate) fn word(&self) -> Word {
        if self.blocked { Word::Unknown } else { self.peek_word(0) }
    }

    pub(crate) fn previous_text(&self) -> &'a str {
        self.previous.text(self.text)
    }

    pub(crate) fn text(&self) -> &'a str {
        self.peek(0).text(self.text)
    }

    #[inline]
    pub(crate) fn at(&self, kind: Kind) -> bool {
        self.kind() == kind
    }

    #[inline]
    pub(crate) fn at_keyword(&self, keyword: Keyword) -> bool {
        self.word() == Word::Keyword(keyword)
    }

    pub(crate) fn at_unknown_word(&self) -> bool {
        self.at(Kind::Word) && self.word() == Word::Unknown
    }

    #[inline]
    pub(crate) fn bump(&mut self) {
        self.bump_as(self.peek(0).kind);
    }

    pub(crate) fn bump_as(&mut self, kind: Kind) {
        let token = self.peek(0);
        self.trivia_until(token.start);
        self.emit(kind, token.end);
        self.previous = token;
        self.ahead = [self.ahead[1], self.ahead[2], self.lex()];
        self.blocked = self.failed || self.at_forced_statement();
    }

    #[inline]
    pub(crate) fn eat(&mut self, kind: Kind) -> bool {
        if !self.at(kind) {
            return false;
        }
        self.bump();
        true
    }

    #[inline]
    pub(crate) fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        if !self.at_keyword(keyword) {
            return false;
        }
        self.bump();
        true
    }

    #[inline]
    pub(crate) fn expect(&mut self, kind: Kind) {
        if self.eat(kind) {
            return;
        }
        let punctuation = match kind {
            Kind::Int => return self.expected("an integer"),
            Kind::String => return self.expected("a string"),
            Kind::Global => return self.expected("a global name, such as `@name`"),
            Kind::Eq => "=",
            Kind::Comma => ",",
            Kind::Colon => ":",
            Kind::LParen => "(",
            Kind::RParen => ")",
            Kind::LBracket => "[",
            Kind::RBracket => "]",
            Kind::LBrace => "{",
            Kind::RBrace => "}",
            Kind::RAngle => ">",
            other => return self.expected(&format!("{other:?}")),
        };
        self.missing(punctuation);
    }

    pub(crate) fn expect_keyword(&mut self, keyword: Keyword) {
        if !self.eat_keyword(keyword) {
            self.missing(keyword.text());
        }
    }

    #[cold]
    fn missing(&mut self, token: &'static str) {
        self.fail(ErrorKind::Missing(token), &format!("`{token}`"));
    }

    #[cold]
    pub(crate) fn expected(&mut self, what: &str) {
        self.fail(ErrorKind::Other, what);
    }

    /// Like `expected`, where a word of `kind` would have done.
    #[cold]
    pub(crate) fn expected_word(&mut self, kind: Kind, what: &str) {
        self.fail(if self.at_unknown_word() { ErrorKind::UnknownWord(kind) } else { ErrorKind::Other }, what);
    }

    fn fail(&mut self, kind: ErrorKind, what: &str) {
        let token = self.peek(0);
        // What is missing at the end of a line is that line's fault, not the next one's.
        if self.blocked || token.kind == Kind::Eof || (self.in_function && grammar::at_statement_line(self)) {
            let kind = if let ErrorKind::Missing(_) = kind { kind } else { ErrorKind::Other };
            let message = format!("expected {what} after `{}`", excerpt(self.previous.text(self.text)));
            return self.error(kind, self.previous.range(), message);
        }
        self.unexpected(if let ErrorKind::Missing(_) = kind { ErrorKind::Other } else { kind }, what);
    }

    /// Reports the current token, wherever it stands.
    #[cold]
    pub(crate) fn unexpected(&mut self, kind: ErrorKind, what: &str) {
        let token = self.peek(0);
        let limit = MAX_LOOKAHEAD >> 20;
        let message = match (token.kind, self.text()) {
            (Kind::UnclosedString, _) => "this quote is never closed".to_owned(),
            (Kind::UnclosedComment, _) => format!("this comment has no `*/` within {limit} MiB"),
            (Kind::BadCharacter, "%" | "@" | "$") => format!("expected a name after `{}`", self.text()),
            (Kind::BadCharacter, text) if text.starts_with('/') => "unexpected `/`: comments start with `;`".to_owned(),
            (Kind::BadCharacter, text) if !text.bytes().all(|byte| byte.is_ascii_graphic()) => {
                let code = text.chars().next().map_or(0, u32::from);
                format!("U+{code:04X} is allowed only in strings, quoted names and comments")
            }
            (_, text) => format!("expected {what}, found `{}`", excerpt(text)),
        };
        self.error(kind, token.range(), message);
    }

    #[cold]
    pub(crate) fn error(&mut self, kind: ErrorKind, range: TextRange, message: String) {
        if !self.failed {
            self.errors.push(SyntaxError { kind, range, message, found: excerpt(&self.text[range]) });
        }
        (self.failed, self.blocked) = (true, true);
    }

    /// Wraps the tokens up to the first place where `stop` holds in an error node, which marks the node around it as
    /// broken even when it is empty.
    pub(crate) fn recover(&mut self, stop: impl Fn(&Self) -> bool) {
        let done = |p: &Self| p.peek(0).kind == Kind::Eof || stop(p);
        // The trivia before an item may be in another chunk, so it is never part of the error.
        if !done(self) {
            self.trivia_until(self.peek(0).start);
        }
        let marker = Marker(self.children.len());
        while !done(self) {
            self.bump();
        }
        self.children_to_node(marker, Kind::Error);
    }

    /// Runs a rule that may contain itself.
    #[inline]
    pub(crate) fn nested(&mut self, rule: impl FnOnce(&mut Self)) {
        let depth = self.depth;
        self.deepen();
        if !self.failed {
            rule(self);
        }
        self.depth = depth;
    }

    /// Counts one more level until the enclosing `nested` ends.
    #[inline]
    pub(crate) fn deepen(&mut self) {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            let message = format!("this is nested more than {MAX_NESTING} levels deep");
            self.error(ErrorKind::TooDeep, self.peek(0).range(), message);
        }
    }

    /// Leading trivia stays outside the node.
    #[inline]
    pub(crate) fn start(&mut self) -> Marker {
        if !self.at(Kind::Eof) {
            self.trivia_until(self.peek(0).start);
        }
        Marker(self.children.len())
    }

    /// Makes a node of everything since `marker`, if there is anything.
    #[inline]
    pub(crate) fn finish(&mut self, marker: Marker, kind: Kind) {
        if marker.0 < self.children.len() {
            self.children_to_node(marker, kind);
        }
    }

    fn children_to_node(&mut self, marker: Marker, kind: Kind) {
        let node = GreenNode::new(kind.to_raw(), self.children.drain(marker.0..));
        self.children.push(node.into());
        if self.emitted - self.polled > BYTES_BETWEEN_POLLS {
            self.polled = self.emitted;
            (self.poll)();
        }
    }

    #[inline]
    pub(crate) fn node(&mut self, kind: Kind, rule: impl FnOnce(&mut Self)) {
        let marker = self.start();
        rule(self);
        self.finish(marker, kind);
    }

    #[inline]
    fn trivia_until(&mut self, end: u32) {
        if end == self.emitted + 1 && self.text.as_bytes()[self.emitted as usize] == b' ' {
            return self.emit(Kind::Whitespace, end);
        }
        while self.emitted < end {
            let trivia = Lexer::at(self.text, self.emitted as usize).token();
            self.emit(trivia.kind, trivia.end);
        }
    }

    #[inline]
    fn emit(&mut self, kind: Kind, end: u32) {
        let text = &self.text[self.emitted as usize..end as usize];
        self.emitted = end;
        let slot = match *text.as_bytes() {
            [byte] => &mut self.cache[usize::from(byte)],
            _ if text.len() <= 24 => &mut self.cache[(FxBuildHasher.hash_one(text) as usize % CACHED_TOKENS) | 128],
            _ => &mut None,
        };
        // A byte has a slot of its own.
        let token = match slot {
            Some(token) if token.kind() == kind.to_raw() && (text.len() == 1 || token.text() == text) => token.clone(),
            _ => slot.insert(GreenToken::new(kind.to_raw(), text)).clone(),
        };
        self.children.push(token.into());
    }
}

/// The start of a token, short enough for a message.
fn excerpt(text: &str) -> String {
    let start: String = text.chars().take_while(|c| !c.is_control()).take(40).collect();
    if start.len() < text.len() { start + "…" } else { start }
}
