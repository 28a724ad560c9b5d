//! Finds the top-level items and their names in one pass at the lexer's speed.
//!
//! The parser keeps to the boundaries found here, so a text may be cut at any of them and its pieces parsed apart.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input, MatchKind};

use crate::{Class, Kind, Lexeme, Lexer, Name, Namespace, Opcode, Symbol, TextRange, TextSize, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Define,
    /// More statements of a function whose start is in an earlier piece.
    Continuation,
    Declare,
    /// A variable, alias or ifunc.
    Global,
    Type,
    Comdat,
    Metadata,
    AttributeGroup,
    Summary,
    Target,
    /// Other directives, use-list orders and stray text.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    pub kind: ItemKind,
    /// From the first token to the last.
    pub range: TextRange,
    /// Empty when the item has no name.
    pub name: TextRange,
}

impl Item {
    /// An item of which only the first two tokens have been seen. A function's name comes later.
    fn starting(kind: ItemKind, token: Lexeme, next: Lexeme) -> Item {
        let name = match kind {
            ItemKind::Global | ItemKind::Type | ItemKind::Comdat | ItemKind::Metadata | ItemKind::Summary => {
                token.range()
            }
            ItemKind::Target => next.range(),
            ItemKind::AttributeGroup if next.kind == Kind::GroupId => next.range(),
            _ => TextRange::empty(token.start.into()),
        };
        Item { kind, range: token.range(), name }
    }

    pub fn namespace(&self) -> Option<Namespace> {
        Some(match self.kind {
            ItemKind::Define | ItemKind::Declare | ItemKind::Global => Namespace::Global,
            ItemKind::Type => Namespace::Type,
            ItemKind::Comdat => Namespace::Comdat,
            ItemKind::Metadata => Namespace::Metadata,
            ItemKind::AttributeGroup => Namespace::AttributeGroup,
            ItemKind::Summary => Namespace::Summary,
            ItemKind::Target => Namespace::Target,
            ItemKind::Continuation | ItemKind::Other => return None,
        })
    }

    /// The symbol that the item defines in `text`, which its ranges refer to.
    pub fn symbol(&self, text: &str) -> Option<Symbol> {
        let symbol = Symbol::new(self.namespace()?, Name::from_token(&text[self.name]));
        (!symbol.name.is_empty()).then_some(symbol)
    }

    /// Whether the item holds statements.
    pub fn is_body(&self) -> bool {
        matches!(self.kind, ItemKind::Define | ItemKind::Continuation)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    /// An item has ended, and `next` starts the following one or is `Eof`.
    Item { item: Item, next: Lexeme },
    /// A statement starts on its own line, inside the function whose part so far is `item`.
    Statement { item: Item, next: Lexeme },
}

pub struct Scanner<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    previous: Lexeme,
    token: Lexeme,
    next: Lexeme,
    item: Option<Item>,
    /// A statement of the current function has been seen.
    in_body: bool,
    braces: u32,
    /// The previous token was the closing brace of a function.
    closed: bool,
    /// No word that starts an item lies between the current token and this offset.
    next_keyword: usize,
    reach: usize,
}

/// All the items of a text.
pub fn items(text: &str) -> Vec<Item> {
    let whole = |boundary| if let Boundary::Item { item, .. } = boundary { Some(item) } else { None };
    Scanner::new(text, false).filter_map(whole).collect()
}

/// A quicker scan for the layout of LLVM's printer, where each item starts a line and bodies are indented. It reads
/// only the start of such lines, so an item's range is that of its first token.
///
/// Gives up on any sign of another layout, of a part of a test or of a dump, and when `visit` does.
pub fn scan_printed(text: &str, mut visit: impl FnMut(Item) -> Option<()>) -> Option<()> {
    let line_starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
    for start in line_starts.filter(|&start| text.as_bytes().get(start).is_some_and(|&byte| byte > b' ')) {
        let rest = &text[start..];
        let mut lexer = Lexer::new(rest);
        let token = lexer.token();
        let mut item = match (token.kind, token.text(rest)) {
            (Kind::Label | Kind::RBrace | Kind::LBrace, _) => continue,
            (Kind::Comment, line) if line.starts_with(';') && !line.contains("--- ") && !line.contains("***") => {
                continue;
            }
            // Most lines are these, and they can start nothing else.
            (Kind::MetadataId, _) => Item::starting(ItemKind::Metadata, token, token),
            _ => {
                let next = lexer.significant();
                Item::starting(item_kind(rest, token, next, || lexer.clone().significant())?, token, next)
            }
        };
        if matches!(item.kind, ItemKind::Define | ItemKind::Declare) {
            item.name = lexer.find(|it| it.kind == Kind::Global)?.range();
        }
        let start = TextSize::new(start as u32);
        visit(Item { range: item.range + start, name: item.name + start, ..item })?;
    }
    Some(())
}

/// Whether a token that is first on its line must start a statement, whatever is unfinished before it.
pub(crate) fn forces_statement(text: &str, previous: Lexeme, token: Lexeme, next: Lexeme) -> bool {
    match token.kind {
        Kind::Local => next.kind == Kind::Eq,
        Kind::Word => match token.text(text) {
            "store" | "br" | "ret" => true,
            "call" | "tail" => previous.kind != Kind::Eq && Word::of(previous.text(text)).class() != Some(Class::Tail),
            _ => false,
        },
        _ => false,
    }
}

impl<'a> Scanner<'a> {
    /// With `in_body`, the text starts at a [`Boundary::Statement`].
    pub fn new(text: &'a str, in_body: bool) -> Self {
        let mut lexer = Lexer::new(text);
        let (token, next) = (lexer.significant(), lexer.significant());
        let previous = Lexeme { kind: Kind::Eof, line_first: false, start: 0, end: 0 };
        let mut scanner = Scanner {
            text,
            lexer,
            previous,
            token,
            next,
            item: None,
            in_body,
            braces: 0,
            closed: false,
            next_keyword: 0,
            reach: 0,
        };
        if in_body {
            scanner.begin(ItemKind::Continuation);
            (scanner.in_body, scanner.braces) = (true, 1);
            scanner.advance();
        } else if token.kind != Kind::Eof {
            let kind = scanner.item_start().unwrap_or(ItemKind::Other);
            scanner.begin(kind);
            scanner.advance();
        }
        scanner
    }

    /// The boundaries so far would be the same for any text that agrees up to this offset.
    pub fn reach(&self) -> usize {
        self.reach.max(self.lexer.reach())
    }

    /// Goes on as if the text had been cut at the statement just reported.
    pub fn cut(&mut self) {
        let start = self.previous.start.into();
        self.item =
            Some(Item { kind: ItemKind::Continuation, range: TextRange::empty(start), name: TextRange::empty(start) });
    }

    #[inline]
    fn advance(&mut self) {
        // Most of a line cannot start or end anything. A header may, and what follows a line's first token, a word
        // or a brace.
        let is_in_header =
            !self.in_body && self.item.is_some_and(|it| matches!(it.kind, ItemKind::Define | ItemKind::Declare));
        if !is_in_header && !self.next.line_first && !matches!(self.next.kind, Kind::Word | Kind::RBrace | Kind::Eof) {
            let from = self.next.end as usize;
            if self.next_keyword < from {
                let found = ITEM_KEYWORDS.find(Input::new(self.text).range(from..));
                self.next_keyword = found.map_or(self.text.len(), |found| found.start());
            }
            self.lexer.skim(self.next_keyword);
        }
        (self.previous, self.token, self.next) = (self.token, self.next, self.lexer.significant());
    }

    /// The two tokens after `next`.
    fn peek(&mut self) -> [Lexeme; 2] {
        let mut lexer = self.lexer.clone();
        let tokens = [lexer.significant(), lexer.significant()];
        self.reach = self.reach.max(lexer.reach());
        tokens
    }

    fn begin(&mut self, kind: ItemKind) {
        self.item = Some(Item::starting(kind, self.token, self.next));
        (self.in_body, self.braces, self.closed) = (false, 0, false);
    }

    /// The current item, up to the previous token.
    fn so_far(&self) -> Option<Item> {
        let item = self.item?;
        Some(Item { range: item.range.cover_offset(TextSize::new(self.previous.end)), ..item })
    }

    #[inline]
    fn item_start(&mut self) -> Option<ItemKind> {
        let (token, next) = (self.token, self.next);
        let after_next = || self.lexer.clone().significant();
        let kind = item_kind(self.text, token, next, after_next)?;
        // An indented `declare` or `@x =` in an open body is a broken line, not the end of the function.
        let is_indented = token.start > 0 && !matches!(self.text.as_bytes()[token.start as usize - 1], b'\n' | b'\r');
        let is_open = (self.in_body || self.braces > 0) && !self.closed;
        (kind == ItemKind::Define || !(is_open && is_indented)).then_some(kind)
    }

    /// Whether the brace that balances a body is its end, and not a stray one on a broken line.
    fn brace_closes(&mut self) -> bool {
        let (brace, next) = (self.token, self.next);
        let [second, third] = self.peek();
        let word = Word::of(next.text(self.text));
        if item_kind(self.text, next, second, || third).is_some() || next.text(self.text).starts_with("uselistorder") {
            return true;
        }
        match next.kind {
            Kind::Eof => true,
            Kind::Label | Kind::Hash => false,
            Kind::Local if second.kind == Kind::Eq => false,
            Kind::RBrace => brace.line_first,
            _ => next.line_first && word.opcode().is_none() && word.class() != Some(Class::Tail),
        }
    }

    /// Follows the current token of a function. Returns whether the text may be cut before it.
    #[inline]
    fn follow_function(&mut self, item: Item) -> bool {
        let token = self.token;
        if token.line_first && forces_statement(self.text, self.previous, token, self.next) {
            self.braces = 1;
            return std::mem::replace(&mut self.in_body, true);
        }
        let is_terminator = || Word::of(token.text(self.text)).opcode().is_some_and(Opcode::is_terminator);
        match token.kind {
            Kind::LBrace => self.braces += 1,
            Kind::RBrace if self.in_body && self.braces == 1 => self.closed = self.brace_closes(),
            Kind::RBrace => self.braces = self.braces.saturating_sub(1),
            _ if self.in_body => {}
            Kind::Global if item.name.is_empty() && self.braces == 0 => {
                self.item = Some(Item { name: token.range(), ..item });
            }
            Kind::Word if item.kind == ItemKind::Define && is_terminator() => (self.in_body, self.braces) = (true, 1),
            _ => {}
        }
        false
    }
}

/// The words in [`item_kind`].
static ITEM_KEYWORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let words = ["define", "declare", "attributes", "target", "module", "source_filename", "deplibs"];
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(words).expect("a few short words always build")
});

/// The kind of item that these tokens start. None of these sequences occurs inside a valid item.
#[inline]
fn item_kind(text: &str, token: Lexeme, next: Lexeme, after_next: impl FnOnce() -> Lexeme) -> Option<ItemKind> {
    if token.kind == Kind::Word {
        return match token.text(text) {
            "define" => Some(ItemKind::Define),
            "declare" => Some(ItemKind::Declare),
            "attributes" if next.kind != Kind::Colon => Some(ItemKind::AttributeGroup),
            "target" if matches!(next.text(text), "triple" | "datalayout") => Some(ItemKind::Target),
            "module" if next.text(text) == "asm" => Some(ItemKind::Other),
            "source_filename" | "deplibs" => Some(ItemKind::Other),
            _ => None,
        };
    }
    match (token.kind, next.kind) {
        (Kind::Global, Kind::Eq) => Some(ItemKind::Global),
        (Kind::Comdat, Kind::Eq) => Some(ItemKind::Comdat),
        (Kind::MetadataId | Kind::MetadataName, Kind::Eq) => Some(ItemKind::Metadata),
        (Kind::SummaryId, Kind::Eq) => Some(ItemKind::Summary),
        (Kind::Local, Kind::Eq) if after_next().text(text) == "type" => Some(ItemKind::Type),
        (_, Kind::Word | Kind::Bang | Kind::MetadataName) if token.line_first && !next.line_first => {
            without_equals(token.kind, next.text(text))
        }
        _ => None,
    }
}

/// A definition that lacks its `=` still defines its name, so that its uses stay free of errors.
fn without_equals(name: Kind, next: &str) -> Option<ItemKind> {
    let is_prefix = || matches!(Word::of(next).class(), Some(Class::Linkage | Class::Preemption));
    match (name, next) {
        (Kind::Global, _) if matches!(next, "global" | "constant" | "alias") || is_prefix() => Some(ItemKind::Global),
        (Kind::MetadataId | Kind::MetadataName, "distinct") | (Kind::MetadataId, "!") => Some(ItemKind::Metadata),
        (Kind::MetadataId, _) if next.starts_with("!DI") => Some(ItemKind::Metadata),
        (Kind::Local, "type") => Some(ItemKind::Type),
        (Kind::Comdat, "comdat") => Some(ItemKind::Comdat),
        _ => None,
    }
}

impl Iterator for Scanner<'_> {
    type Item = Boundary;

    fn next(&mut self) -> Option<Boundary> {
        loop {
            let item = self.item?;
            let next = self.token;
            let boundary = if next.kind == Kind::Eof {
                let item = self.so_far()?;
                self.item = None;
                Some(Boundary::Item { item, next })
            } else if let Some(kind) = self.item_start().or(self.closed.then_some(ItemKind::Other)) {
                let item = self.so_far()?;
                self.begin(kind);
                Some(Boundary::Item { item, next })
            } else if item.is_body() || (item.kind == ItemKind::Declare && item.name.is_empty()) {
                let may_cut = self.follow_function(item) && item.is_body();
                if may_cut { Some(Boundary::Statement { item: self.so_far()?, next }) } else { None }
            } else {
                None
            };
            // The lexer is two tokens ahead afterwards, so `reach` covers every token that the decision read.
            self.advance();
            if boundary.is_some() {
                return boundary;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(pieces: &[(&str, &str)]) {
        let text: String = pieces.iter().map(|(piece, _)| *piece).collect();
        let found: Vec<_> = items(&text).iter().map(|item| (&text[item.range], &text[item.name])).collect();
        let expected: Vec<_> = pieces.iter().map(|(piece, name)| (piece.trim(), *name)).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn items_may_be_indented_or_share_a_line() {
        check(&[
            ("  %T = type { i8 } ", "%T"),
            ("@g = global %T zeroinitializer ", "@g"),
            ("define { i8 } @f()\n{ ret { i8 } { i8 1 } } ", "@f"),
            ("uselistorder ptr @g, { 1, 0 }\n", ""),
            ("  declare !a !{ptr @g} void @h() ", "@h"),
            ("attributes #0 = { } ", "#0"),
            ("!0 = !{!\"define\"} ", "!0"),
            ("!1 = !DIFile(filename: \"a\", line: 1, column: 2) ", "!1"),
            ("! 2 = !{}", "! 2"),
        ]);
    }

    #[test]
    fn a_missing_brace_ends_at_the_next_item() {
        check(&[("define void @f() {\n  ret void\n", "@f"), ("@g = global i8 0\n", "@g")]);
    }

    #[test]
    fn a_broken_line_does_not_end_its_function() {
        for line in ["@x = add i8 1, 2", "%x = alloca i8 }", "}", "declare void @g()", "call void @\"g()"] {
            let function = format!("define void @f() {{\n  %a = alloca i8\n  {line}\n  ret void\n}}\n");
            check(&[(&function, "@f"), ("!0 = !{!\"a\"}", "!0")]);
        }
    }
}
