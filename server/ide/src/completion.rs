//! Completion that knows its place. The parser says what may stand at the cursor, so the grammar is not repeated here.

mod debug_nodes;
mod forms;
mod intrinsics;
mod names;
mod place;
mod signature_help;
mod words;

use ll_analysis::Snapshot;
use ll_syntax::{TextRange, TextSize};

pub use self::intrinsics::IntrinsicCall;
use self::place::Place;
pub use self::signature_help::{SignatureHelp, signature_help};
use ll_transform::TextEdit;

/// A longer list is cut, and the editor asks again as the user types on.
const MAX_ITEMS: usize = 200;

const PROVIDERS: &[fn(&Place, &mut List)] = &[
    words::items,
    words::opcodes,
    words::flags,
    words::attributes,
    words::syntax,
    words::types,
    names::values,
    names::symbols,
    debug_nodes::complete,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Keyword,
    Opcode,
    Attribute,
    Type,
    Value,
    Label,
    Function,
    Global,
    Constant,
    Metadata,
    Field,
    Enumerator,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// What to insert, if not the label, with placeholders between `‹` and `›`.
    pub template: Option<String>,
    pub detail: Option<String>,
    /// Markdown of our own.
    pub explanation: Option<&'static str>,
    pub other_edits: Vec<TextEdit>,
    /// How well it fits the place, and then how near it is. Lower is better.
    rank: (u8, u32),
}

#[derive(Debug, Default)]
pub struct Completions {
    /// The typed start of the word, which each item replaces.
    pub range: TextRange,
    /// The best first.
    pub items: Vec<Completion>,
    pub is_incomplete: bool,
    /// Set where an intrinsic may be called. Only LLVM knows those.
    pub intrinsic_call: Option<IntrinsicCall>,
}

impl Completion {
    fn new(label: impl Into<String>, kind: CompletionKind, rank: u8) -> Completion {
        let (label, other_edits) = (label.into(), Vec::new());
        Completion { label, kind, template: None, detail: None, explanation: None, other_edits, rank: (rank, 0) }
    }

    fn template(self, template: impl Into<String>) -> Completion {
        Completion { template: Some(template.into()), ..self }
    }

    fn detail(self, detail: impl Into<String>) -> Completion {
        Completion { detail: Some(detail.into()), ..self }
    }

    /// The text to insert, as an LSP snippet or else without its placeholders' marks.
    pub fn text(&self, as_snippet: bool) -> String {
        let Some(template) = &self.template else { return self.label.clone() };
        let (mut text, mut count) = (String::new(), 0);
        // The label's own characters are never marks.
        let own = if template.starts_with(&self.label) { self.label.len() } else { 0 };
        for (at, c) in template.char_indices() {
            match c {
                '‹' | '›' if at >= own && !as_snippet => {}
                '‹' if at >= own => {
                    count += 1;
                    text += &format!("${{{count}:");
                }
                '›' if at >= own => text.push('}'),
                '$' | '}' | '\\' if as_snippet => text.extend(['\\', c]),
                _ => text.push(c),
            }
        }
        text
    }
}

/// Collects the items that match what is typed.
struct List<'a> {
    /// Without its sigil or opening quote.
    typed: &'a str,
    /// Each with how well it matches.
    items: Vec<(u8, Completion)>,
}

/// 0 for a prefix, 1 for a part, and 2 for letters in order.
fn closeness(typed: &str, name: &str) -> Option<u8> {
    let (typed, name) = (typed.as_bytes(), name.as_bytes());
    let mut rest = name.iter();
    if !typed.iter().all(|letter| rest.any(|other| other.eq_ignore_ascii_case(letter))) {
        return None;
    }
    let found = if typed.is_empty() {
        Some(0)
    } else {
        name.windows(typed.len()).position(|it| it.eq_ignore_ascii_case(typed))
    };
    Some(found.map_or(2, |at| u8::from(at > 0)))
}

impl List<'_> {
    /// The item is made only if its name matches.
    fn offer(&mut self, name: &str, make: impl FnOnce() -> Option<Completion>) {
        if let Some(closeness) = closeness(self.typed, name) {
            self.items.extend(make().map(|item| (closeness, item)));
        }
    }
}

pub fn completions(snapshot: &Snapshot, offset: TextSize) -> Completions {
    let Some(place) = Place::at(snapshot, offset) else { return Completions::default() };
    let mut list = List { typed: place.typed(), items: Vec::new() };
    PROVIDERS.iter().for_each(|provide| provide(&place, &mut list));
    let mut items = list.items;
    let key = |(closeness, item): &(u8, Completion)| (*closeness == 2, item.rank.0, *closeness, item.rank.1);
    // Among equals, the names nearest to what is typed survive the cut.
    let is_incomplete = items.len() > MAX_ITEMS;
    let length = |item: &Completion| if is_incomplete { item.label.len() } else { 0 };
    items.sort_unstable_by(|a, b| (key(a), length(&a.1), &a.1.label).cmp(&(key(b), length(&b.1), &b.1.label)));
    let mut seen = rustc_hash::FxHashSet::default();
    let items = items.into_iter().map(|(_, item)| item).filter(|item| seen.insert(item.label.clone()));
    let mut items: Vec<_> = items.take(MAX_ITEMS).collect();
    items.iter_mut().for_each(|item| _ = names::describe(&place, item));
    Completions { range: place.word_range, items, is_incomplete, intrinsic_call: IntrinsicCall::at(&place) }
}

#[cfg(test)]
mod tests;
