//! A small module in which fixes are tried: the items that they touch, and the headers of what those name.
//!
//! Whatever else is missing from it, such as metadata, does not count as an error.

#![expect(clippy::disallowed_methods, reason = "what a fix writes is not part of any module yet")]

use ll_analysis::{Code, Function, GlobalKind, PlacedItem, Snapshot, StatementKind};
use ll_syntax::{ItemKind, Keyword, Kind, Name, Namespace, Symbol, TextRange, TextSize};
use ll_transform::TextEdit;
use rustc_hash::FxHashSet;

use super::Attempt;
use crate::line_range;

/// Checking more than this twice takes longer than a frame.
const LONG_FUNCTION: TextSize = TextSize::new(128 << 10);
const MAX_NAME: usize = 1 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    WholeItems,
    /// Of a long function, only the statements that are edited, and those that they share a value with.
    Quick,
}

pub(super) struct ModuleCopy {
    pub text: String,
    /// Where each piece starts in the module, and where in `text`.
    starts: Vec<(TextSize, TextSize)>,
    lacks_statements: bool,
}

/// A range of the module, and what takes the place of the rest of its item.
type Piece = (TextRange, &'static str);

impl ModuleCopy {
    pub fn new(module: &Snapshot, attempts: &[Attempt], extent: Extent) -> ModuleCopy {
        let mut copy = ModuleCopy { text: String::new(), starts: Vec::new(), lacks_statements: false };
        let edits = || attempts.iter().flat_map(|attempt| &attempt.edits);
        // An edit may be only the sigil of a name.
        let name_after = |edit: &TextEdit| {
            module
                .text()
                .chars_at(module.text().byte_to_char(edit.range.end().into()))
                .take_while(|c| !" \t\r\n,(".contains(*c))
                .take(MAX_NAME)
                .collect::<String>()
        };
        let written: Vec<_> = edits().map(|edit| edit.text.clone() + &name_after(edit)).collect();
        let mut touched: Vec<_> = edits().map(|edit| edit.range).chain(attempts.iter().map(Attempt::place)).collect();
        touched.sort_by_key(|range| range.start());

        let mut pieces: Vec<Piece> = touched.iter().map(|&range| (range, "")).collect();
        let mut rest = &touched[..];
        while let Some(&first) = rest.first() {
            let item = module.item_at(first.start()).or_else(|| module.items_in(first).next());
            let whole = item.map_or_else(|| line_range(module.text(), first.start()), |item| item.range).cover(first);
            let (inside, after) = rest.split_at(rest.partition_point(|range| range.start() < whole.end()).max(1));
            rest = after;
            let mut statements = None;
            if let Some(item) = item.filter(|it| it.kind == ItemKind::Define && it.range.len() > LONG_FUNCTION)
                && extent == Extent::Quick
            {
                statements = module.with_function(&item, |it| related_statements(&item, it, inside, &written));
            }
            copy.lacks_statements |= statements.is_some();
            pieces.extend(statements.unwrap_or(vec![whole]).into_iter().map(|range| (range, "")));
        }
        let mut pieces = merged(pieces);
        pieces.extend(context(module, &pieces, &written));

        for (range, ending) in merged(pieces) {
            copy.starts.push((range.start(), TextSize::of(&copy.text)));
            copy.text.extend([&module.slice(range), ending, "\n"]);
        }
        copy
    }

    /// The same attempt, with offsets in the copy.
    pub fn translate(&self, attempt: &Attempt) -> Attempt {
        let mut attempt = attempt.clone();
        let edits = attempt.edits.iter_mut().map(|edit| &mut edit.range);
        for range in edits.chain(attempt.fault.as_mut().map(|(_, range)| range)) {
            let (source, copied) = self.starts[self.starts.partition_point(|it| it.0 <= range.start()) - 1];
            *range = *range - source + copied;
        }
        attempt
    }

    /// A function without some of its statements has no true control flow or numbering.
    pub fn can_show(&self, code: Code) -> bool {
        use Code::*;
        let needs_all = matches!(
            code,
            UndefinedValue | UndefinedLabel | Misnumbered | MissingTerminator | PhiPosition | PhiEntries | NotDominated
        );
        !(self.lacks_statements && needs_all)
    }
}

/// In order, with those that touch each other joined.
fn merged(mut pieces: Vec<Piece>) -> Vec<Piece> {
    pieces.sort_by_key(|(range, _)| (range.start(), range.end()));
    pieces.dedup_by(|next, joined| {
        let touches = next.0.start() <= joined.0.end();
        if touches && next.0.end() > joined.0.end() {
            *joined = (joined.0.cover(next.0), next.1);
        }
        touches
    });
    pieces
}

/// The header, the end, the touched statements, the definitions of what they use, and the users of what they define.
fn related_statements(
    item: &PlacedItem,
    function: &Function,
    touched: &[TextRange],
    written: &[String],
) -> Vec<TextRange> {
    let statements = &function.statements;
    let Some(first) = statements.iter().find(|it| it.statement.kind != StatementKind::Param) else {
        return vec![item.range];
    };
    let last = statements.last().unwrap_or(first);
    let mut ranges = vec![first.range().cover_offset(item.range.start()), last.range().cover_offset(item.range.end())];

    let (mut used, mut defined) = (Vec::new(), FxHashSet::default());
    for range in touched {
        let from = statements.partition_point(|it| it.range().end() < range.start());
        for placed in statements[from..].iter().take_while(|it| it.range().start() <= range.end()) {
            ranges.push(placed.range());
            used.extend(placed.uses.iter().map(|it| it.name.clone()));
            defined.extend(&placed.statement.name);
        }
    }
    for text in written {
        let locals = ll_syntax::tokens(text).filter(|token| token.kind == Kind::Local);
        used.extend(locals.map(|token| Name::from_token(token.text(text))));
    }
    ranges.extend(used.iter().filter_map(|name| Some(statements[function.resolve(name)?.statement].range())));
    let users = function.uses().filter(|(_, used)| defined.contains(&used.name));
    ranges.extend(users.map(|(index, _)| statements[index].range()));
    ranges
}

/// The globals, types and comdats that the pieces and the new text name, and the types that those are made of.
fn context(module: &Snapshot, pieces: &[Piece], written: &[String]) -> Vec<Piece> {
    let mut names = Names::default();
    names.add(Symbol::named(Namespace::Target, "datalayout"));
    written.iter().for_each(|text| names.add_all_in(text, Pointees::Needed));
    pieces.iter().for_each(|(range, _)| names.add_all_in(&module.slice(*range), Pointees::Needed));

    let is_copied = |item: &PlacedItem| {
        let before = &pieces[..pieces.partition_point(|(range, _)| range.start() <= item.range.start())];
        before.last().is_some_and(|(range, _)| range.contains(item.range.start()))
    };
    let mut context = Vec::new();
    while let Some(symbol) = names.pending.pop() {
        module.stop_if_stale();
        // Two are enough to make a name ambiguous.
        for item in module.definitions(&symbol).take(2).filter(|item| !is_copied(item)) {
            let needs_labels = names.with_addressed_blocks.contains(&symbol) && item.range.len() <= LONG_FUNCTION;
            let piece = if needs_labels { (item.range, "") } else { header(module, &item) };
            if !needs_labels {
                names.add_all_in(&module.slice(piece.0), Pointees::Unneeded);
            }
            context.push(piece);
        }
    }
    context
}

fn header(module: &Snapshot, item: &PlacedItem) -> Piece {
    let Some(global) = module.global(item) else { return (item.range, "") };
    let ending = match global.kind {
        _ if global.is_declaration => "",
        GlobalKind::Function => " {\nunreachable\n}",
        GlobalKind::Variable | GlobalKind::Constant => " undef",
        GlobalKind::Alias | GlobalKind::IFunc => "",
    };
    (TextRange::at(item.range.start(), global.header_length), ending)
}

/// Through its typed pointers, one type may reach all others.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pointees {
    Needed,
    Unneeded,
}

#[derive(Default)]
struct Names {
    seen: FxHashSet<Symbol>,
    pending: Vec<Symbol>,
    with_addressed_blocks: FxHashSet<Symbol>,
}

impl Names {
    fn add(&mut self, symbol: Symbol) {
        if self.seen.insert(symbol.clone()) {
            self.pending.push(symbol);
        }
    }

    /// By tokens, since a fix may turn text that did not parse into a use.
    fn add_all_in(&mut self, text: &str, pointees: Pointees) {
        let mut is_in_block_address = false;
        for token in ll_syntax::tokens(text) {
            let is_pointee = text[token.end as usize..].starts_with('*');
            let namespace = match token.kind {
                Kind::Global => Namespace::Global,
                Kind::Comdat => Namespace::Comdat,
                Kind::Local if !is_pointee || pointees == Pointees::Needed => Namespace::Type,
                _ => {
                    is_in_block_address |= token.text(text) == Keyword::Blockaddress.text();
                    continue;
                }
            };
            let symbol = Symbol::new(namespace, Name::from_token(token.text(text)));
            if std::mem::take(&mut is_in_block_address) {
                self.with_addressed_blocks.insert(symbol.clone());
            }
            self.add(symbol);
        }
    }
}
