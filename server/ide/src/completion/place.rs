//! Where the cursor is. To learn what may stand there, the statement so far is parsed with a sample after it.

use ll_analysis::{Imports, Operand, PlacedItem, Snapshot, Type};
use ll_syntax::{ItemKind, Kind, Node, Opcode, TextRange, TextSize, Token, Word, ast};

/// Before a statement, this makes it a module.
pub(super) const FUNCTION: &str = "define void @f() {\n";
/// Each trial parses the statement again, so a long one gets only the few that find names, and a huge one none.
const MAX_FOR_WORDS: usize = 4 << 10;
const MAX_FOR_TRIALS: u32 = 1 << 20;

pub(super) struct Place<'a> {
    pub snapshot: &'a Snapshot,
    /// The word as far as it is typed, with its sigil.
    word: String,
    pub word_range: TextRange,
    /// The statement or item that the word is in or after, up to the word.
    pub before: String,
    pub starts_line: bool,
    /// The function whose body holds the word.
    pub function: Option<PlacedItem>,
    /// The statement is too long to be tried.
    pub is_unknown: bool,
    pub slot: Option<Slot>,
}

/// How the parser has read a sample.
pub(super) struct Reading<'a> {
    pub path: &'a [Node<'a>],
    pub token: Token<'a>,
}

/// A place for a value.
#[derive(Clone)]
pub(super) struct Slot {
    pub ty: Type,
    pub is_callee: bool,
    /// In a phi's entry: the value, or the block that it comes from.
    pub is_incoming: bool,
    /// Inside a compound constant, or outside a function.
    pub is_constant: bool,
}

impl<'a> Place<'a> {
    /// There is none in a comment or a string.
    pub fn at(snapshot: &'a Snapshot, offset: TextSize) -> Option<Place<'a>> {
        if !snapshot.range().contains_inclusive(offset) || snapshot.range().is_empty() {
            return None;
        }
        let word_range = word_before(snapshot, offset)?;
        let start = word_range.start();
        let last_item = start.checked_sub(1.into()).and_then(|before| snapshot.item_before(before));
        let statement = last_item.map_or(start, |item| statement_before(snapshot, &item, start));
        let is_unknown = start - statement > MAX_FOR_TRIALS.into();
        let text = if is_unknown { "".into() } else { snapshot.slice(TextRange::new(statement, start)) };

        let in_body = |item: &PlacedItem| {
            let header = snapshot.global(item).map_or(0.into(), |it| it.header_length);
            let is_closed =
                snapshot.text().byte(usize::from(item.range.end()) - 1) == b'}' && item.range.end() <= start;
            let has_begun =
                statement > item.range.start() || text.get(header.into()..).is_some_and(|rest| rest.contains('{'));
            item.kind == ItemKind::Define && has_begun && !is_closed
        };
        let function = last_item.filter(in_body);
        let is_statement = function.is_some_and(|item| statement > item.range.start());
        let is_past_function = function.is_none() && last_item.is_some_and(|item| statement > item.range.start());
        let before = match () {
            _ if is_past_function => String::new(),
            _ if is_statement => format!("{FUNCTION}{text}"),
            _ => text.into_owned(),
        };
        let line = crate::line_range(snapshot.text(), start);
        let starts_line = crate::text::is_blank(snapshot, TextRange::new(line.start().min(start), start));
        // The quote that the editor has closed goes with the word.
        let word = snapshot.slice(word_range).into_owned();
        let has_closing_quote = word.matches('"').count() == 1 && snapshot.text().get_byte(offset.into()) == Some(b'"');
        let word_range = word_range.cover_offset(offset + TextSize::new(has_closing_quote.into()));
        let place = Place { snapshot, word, word_range, before, starts_line, function, is_unknown, slot: None };
        Some(Place { slot: place.find_slot(), ..place })
    }

    pub fn sigil(&self) -> Option<char> {
        self.word.chars().next().filter(|c| "%@!$#".contains(*c))
    }

    /// Whether names with this sigil may be what the user is typing. Nobody need type the sigil.
    pub fn allows(&self, sigil: char) -> bool {
        self.sigil().is_none_or(|typed| typed == sigil)
    }

    pub fn typed(&self) -> &str {
        self.word[usize::from(self.sigil().is_some())..].trim_matches('"')
    }

    pub fn wants_words(&self) -> bool {
        self.sigil().is_none() && self.before.len() <= MAX_FOR_WORDS
    }

    /// Whether a keyword, opcode or attribute exists in the chosen LLVM.
    pub fn knows(&self, word: Word) -> bool {
        self.has(word.versions())
    }

    /// Whether the chosen LLVM is one of these.
    pub fn has(&self, versions: ll_syntax::Versions) -> bool {
        versions.contains(self.snapshot.llvm().unwrap_or(ll_syntax::NEWEST_KNOWN_LLVM))
    }

    pub fn imports(&self) -> &'a Imports {
        self.snapshot.imports_at(self.word_range.start())
    }

    /// The last token before the word.
    pub fn previous(&self) -> Option<(Kind, &str)> {
        ll_syntax::tokens(&self.before).last().map(|token| (token.kind, token.text(&self.before)))
    }

    /// Reads the statement with `sample` in the word's place, if the parser takes its first token.
    pub fn trial<T>(&self, sample: &str, read: impl FnOnce(Reading) -> Option<T>) -> Option<T> {
        if self.is_unknown {
            return None;
        }
        let tree = ll_syntax::parse(&format!("{}{sample}", self.before));
        let start = TextSize::of(&self.before);
        let (path, token) = tree.root().descend(start)?;
        let is_taken = token.range().start() == start && path.iter().all(|node| node.kind() != Kind::Error);
        if is_taken { read(Reading { path: &path, token }) } else { None }
    }

    pub fn takes(&self, sample: &str, kind: Kind) -> bool {
        self.trial(sample, |it| (it.token.kind() == kind).then_some(())).is_some()
    }

    /// Whether the word is a callee that has no arguments after it yet.
    pub fn starts_call(&self) -> bool {
        let mut rest = self.snapshot.text().bytes_at(self.word_range.end().into());
        self.slot.as_ref().is_some_and(|slot| slot.is_callee)
            && rest.next().is_none_or(|byte| byte.is_ascii_whitespace())
    }

    fn find_slot(&self) -> Option<Slot> {
        self.trial("poison", |reading| {
            let operand = *reading
                .path
                .last()
                .filter(|it| it.kind() == Kind::Operand && reading.token.kind() == Kind::ConstantKeyword)?;
            let owner = reading.path[reading.path.len() - 2];
            let is_call = reading.opcode().is_some_and(|it| it.shape() == ll_syntax::Shape::Call);
            let position = owner.operands().position(|it| it.range() == operand.range());
            let is_incoming = owner.kind() == Kind::Incoming;
            let ty = match (is_incoming, position) {
                (true, Some(1)) => Type::LABEL,
                (true, _) => self.imports().lower_child(reading.path[reading.path.len() - 3]),
                _ => Operand::at(reading.path, self.imports()).map_or(Type::Unknown, |it| it.ty),
            };
            let is_compound = |it: &Node| {
                matches!(
                    it.kind(),
                    Kind::ConstantExpr | Kind::ArrayValue | Kind::VectorValue | Kind::StructValue | Kind::SpecialValue
                )
            };
            Some(Slot {
                ty,
                is_callee: is_call && owner.kind() == Kind::Instruction && position == Some(0),
                is_incoming,
                is_constant: self.function.is_none() || reading.path.iter().any(is_compound),
            })
        })
    }
}

impl<'a> Reading<'a> {
    pub fn parent(&self) -> Node<'a> {
        self.path[self.path.len() - 1]
    }

    /// The node around the parent.
    pub fn owner(&self) -> Option<Node<'a>> {
        self.path.iter().rev().nth(1).copied()
    }

    pub fn opcode(&self) -> Option<Opcode> {
        self.path.iter().rev().find_map(|node| ast::Operation::cast(*node))?.opcode()
    }
}

/// The part of a word that ends at an offset, which may be empty.
fn word_before(snapshot: &Snapshot, offset: TextSize) -> Option<TextRange> {
    let Some(last) = offset.checked_sub(1.into()) else { return Some(TextRange::empty(offset)) };
    let tree = snapshot.tree_at(last);
    let Some((_, token)) = tree.root().descend(last) else { return Some(TextRange::empty(offset)) };
    let range = TextRange::new(token.range().start(), offset);
    let is_whole = offset == token.range().end();
    let is_name = token.text().starts_with(['%', '@', '$']);
    match token.kind() {
        Kind::Comment if is_whole && token.text().ends_with("*/") && token.text().starts_with("/*") => {
            Some(TextRange::empty(offset))
        }
        Kind::UnclosedString if is_name => Some(range),
        Kind::Comment | Kind::UnclosedComment | Kind::String | Kind::UnclosedString | Kind::Int | Kind::Float => None,
        Kind::Bang | Kind::Hash => Some(range),
        Kind::BadCharacter => is_name.then_some(range),
        kind if (kind as u8) < Kind::Word as u8 => Some(TextRange::empty(offset)),
        // `#dbg_` is two tokens.
        _ if snapshot.text().get_byte(usize::from(range.start()).wrapping_sub(1)) == Some(b'#') => {
            Some(range.cover_offset(range.start() - TextSize::new(1)))
        }
        _ => Some(range),
    }
}

/// Where the last statement starts that has begun before `offset`, or else the item.
pub(super) fn statement_before(snapshot: &Snapshot, item: &PlacedItem, offset: TextSize) -> TextSize {
    let tree = snapshot.tree_at((offset - TextSize::new(1)).min(item.range.end() - TextSize::new(1)));
    let function =
        tree.root().nodes().take_while(|node| node.range().start() < offset).last().and_then(ast::Function::cast);
    let starts = function.into_iter().flat_map(ast::Function::statements).map(|node| node.range().start());
    starts
        .take_while(|&start| start < offset)
        .last()
        .filter(|&start| start > item.range.start())
        .unwrap_or(item.range.start())
}
