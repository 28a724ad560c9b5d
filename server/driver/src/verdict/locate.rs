//! Finds what a verifier message is about. LLVM renumbers values and metadata when it prints them, so this goes by
//! the marks of [`ll_transform::excerpt::Draft::with_marks`], and never by matching printed text to the source.

use ll_analysis::{Code, Diagnostic, PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Kind, Lexeme, Name, Namespace, Node, Symbol, TextRange, TextSize, tokens};
use ll_transform::excerpt::{Draft, TAG};
use rustc_hash::FxHashMap;

use super::messages::Message;

pub struct Locator<'a> {
    draft: &'a Draft,
    /// The user's numbers for each of the verifier's. Equal nodes are one to LLVM.
    nodes: FxHashMap<Name, Vec<u32>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exactness {
    Statement,
    Item,
}

/// The places of the things that a message names, in its order.
#[derive(Default)]
pub struct Located {
    places: Vec<(Exactness, TextRange)>,
}

impl Located {
    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// For a message that bisection has traced.
    pub fn at(place: TextRange) -> Located {
        Located { places: vec![(Exactness::Item, place)] }
    }
}

fn shared_prefix(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}

impl<'a> Locator<'a> {
    /// `listed` are the user's nodes in the order of the list that is among the `marked` messages.
    pub fn new(draft: &'a Draft, marked: &[Message], listed: &[u32]) -> Self {
        let mut nodes = FxHashMap::<_, Vec<_>>::default();
        if let Some(list) = marked.iter().find_map(Message::node_list) {
            // Expressions have no number, and are printed in full.
            let entries = tokens(list).filter(|token| matches!(token.kind, Kind::MetadataId | Kind::MetadataName));
            for (entry, &number) in entries.zip(listed).filter(|(entry, _)| entry.kind == Kind::MetadataId) {
                nodes.entry(Name::from_token(entry.text(list))).or_default().push(number);
            }
        }
        Locator { draft, nodes }
    }

    pub fn locate(&self, snapshot: &Snapshot, message: &Message) -> Located {
        let mut places = Vec::new();
        for subject in &message.subjects {
            let statement = self.tagged(snapshot, subject).or_else(|| self.untagged(snapshot, subject));
            let place = statement.map(|range| (Exactness::Statement, range));
            places.extend(place.or_else(|| Some((Exactness::Item, self.item(snapshot, subject)?.name))));
        }
        if places.is_empty() {
            let inline = message.subjects.iter().find_map(|subject| self.inline_node(snapshot, subject));
            places.extend(inline.map(|range| (Exactness::Statement, range)));
        }
        Located { places }
    }

    fn tagged(&self, snapshot: &Snapshot, subject: &str) -> Option<TextRange> {
        let offset = TextSize::new(subject.rsplit_once(TAG)?.1.split(')').next()?.parse().ok()?);
        Some(snapshot.tree_at(offset).statement_at(offset)?.range())
    }

    /// A debug record cannot have a tag, and a call that LLVM upgrades loses it. Such a statement is the one that
    /// has the same nodes or, failing that, the same result and intrinsic.
    fn untagged(&self, snapshot: &Snapshot, subject: &str) -> Option<TextRange> {
        let is_record = subject.trim_start().starts_with("#dbg_");
        let is_upgraded_call = subject.starts_with("  ") && subject.contains("@llvm.");
        if !is_record && !is_upgraded_call {
            return None;
        }
        let names = |text: &str, kind| {
            tokens(text).filter(|it| it.kind == kind).map(|it| Name::from_token(it.text(text))).collect::<Vec<_>>()
        };
        let nodes: Vec<_> = names(subject, Kind::MetadataId).iter().filter_map(|name| self.nodes.get(name)).collect();
        let (locals, callee) = (names(subject, Kind::Local), names(subject, Kind::Global).into_iter().next());
        let family = callee.as_ref().and_then(Name::text).map_or("dbg", |name| name.split('.').nth(1).unwrap_or(name));
        let score = |text: &str| {
            let (own_nodes, own_locals) = (names(text, Kind::MetadataId), names(text, Kind::Local));
            let same_nodes =
                nodes.iter().filter(|numbers| numbers.iter().any(|&it| own_nodes.contains(&Name::Number(it))));
            let shared_name = |name: &Name| name.text().zip(callee.as_ref()?.text()).map(|(a, b)| shared_prefix(a, b));
            let callee = names(text, Kind::Global).first().and_then(shared_name);
            (same_nodes.count(), locals.iter().filter(|name| own_locals.contains(name)).count(), callee)
        };
        let mut best = None;
        for function in self.draft.items(snapshot).filter(|item| item.kind == ItemKind::Define) {
            snapshot.stop_if_stale();
            let (text, start) = (snapshot.slice(function.range), function.range.start());
            // The cheap tests first: a large module has a hundred thousand records.
            let needle = nodes
                .first()
                .filter(|numbers| numbers.len() == 1)
                .map_or(family.to_owned(), |numbers| format!("!{}", numbers[0]));
            for line in text.match_indices(&needle).map(|(at, _)| start + TextSize::new(at as u32)) {
                let range = ll_analysis::line_range(snapshot.text(), line);
                let line_text = snapshot.slice(range);
                let is_candidate = if is_record {
                    line_text.contains("#dbg_") || line_text.contains("llvm.dbg.")
                } else {
                    line_text.contains("llvm.")
                };
                let score = score(&line_text);
                if is_candidate && !line_text.trim_start().starts_with(';') && best.is_none_or(|(best, _)| score > best)
                {
                    best = Some((score, line));
                }
            }
        }
        let offset = best?.1;
        Some(snapshot.tree_at(offset).statement_at(offset)?.range())
    }

    /// The attachment that spells out a node, if just one does. A node without numbers in it is printed as written.
    fn inline_node(&self, snapshot: &Snapshot, subject: &str) -> Option<TextRange> {
        let node = subject.split_once(" = ")?.1;
        let wanted: Vec<_> = tokens(node)
            .map(|token| (token.kind != Kind::MetadataId).then(|| token.text(node)))
            .collect::<Option<_>>()?;
        let mut found = Vec::new();
        for function in self.draft.items(snapshot).filter(|item| item.kind == ItemKind::Define) {
            snapshot.stop_if_stale();
            let text = snapshot.slice(function.range);
            let spells_it = |at: &usize| {
                tokens(&text[*at..]).map(|it| it.text(&text[*at..])).take(wanted.len()).eq(wanted.iter().copied())
            };
            let starts = text.match_indices(node.get(..2)?).map(|(at, _)| at).filter(spells_it);
            found.extend(starts.map(|at| function.range.start() + TextSize::new(at as u32)).take(2));
        }
        let [offset] = found[..] else { return None };
        if self.draft.is_patched(offset) {
            return None;
        }
        let tree = snapshot.tree_at(offset);
        let attachment = tree.root().descend(offset)?.0.into_iter().find(|node| node.kind() == Kind::Attachment);
        attachment.map(Node::range)
    }

    fn item(&self, snapshot: &Snapshot, subject: &str) -> Option<PlacedItem> {
        let (first, last) = (tokens(subject).next()?, tokens(subject).last()?);
        let named = |token: Lexeme| Some(Symbol::new(token.kind.namespace()?, Name::from_token(token.text(subject))));
        let symbol = match first.kind {
            _ if subject.starts_with("  ") => return None,
            Kind::MetadataId => {
                Symbol::new(Namespace::Metadata, Name::Number(*self.nodes.get(&named(first)?.name)?.first()?))
            }
            Kind::MetadataName | Kind::Comdat if subject.contains(" = ") => named(first)?,
            _ if last.kind == Kind::Global => return self.global(snapshot, named(last)?),
            _ => return None,
        };
        snapshot.definition(&symbol)
    }

    fn global(&self, snapshot: &Snapshot, symbol: Symbol) -> Option<PlacedItem> {
        let globals = || {
            self.draft
                .items(snapshot)
                .filter(|it| matches!(it.kind, ItemKind::Global | ItemKind::Define | ItemKind::Declare))
        };
        let name_of = |item: &PlacedItem| snapshot.symbol_of(item).map(|symbol| symbol.name);
        match &symbol.name {
            // LLVM numbers variables first, then aliases, then functions.
            Name::Number(number) => {
                let mut unnamed: Vec<_> =
                    globals().filter(|item| name_of(item).is_none_or(|name| name.text().is_none())).collect();
                unnamed.sort_by_key(|item| snapshot.global(item).map(|it| it.kind.printing_order()));
                unnamed.get(*number as usize).copied()
            }
            // LLVM corrects the suffixes of an intrinsic's name.
            Name::Text(name) => snapshot.definition(&symbol).or_else(|| {
                let shared = |item: &PlacedItem| Some(shared_prefix(name_of(item)?.text()?, name));
                globals().filter(|item| symbol.is_intrinsic() && shared(item) > Some("llvm.x".len())).max_by_key(shared)
            }),
        }
    }

    /// The diagnostic for a message, at the most exact of its places.
    pub fn diagnostic(&self, snapshot: &Snapshot, code: Code, message: &Message, located: &Located) -> Diagnostic {
        // Of several instructions, the last is the one that misuses the others.
        let statement = located.places.iter().rfind(|(exactness, _)| *exactness == Exactness::Statement);
        let main = statement.or(located.places.first()).map(|&(_, range)| range);
        let main = main.unwrap_or_else(|| super::module_start(snapshot));
        let (range, cause) = self.narrow(snapshot, main, message);
        let mut diagnostic = Diagnostic::new(code, range, message.headline.trim_end_matches(['!', '.']));
        if let Some(cause) = cause {
            diagnostic = diagnostic.related(cause, "the attribute");
        }
        for &(_, other) in located.places.iter().filter(|(_, other)| *other != main).take(6) {
            if !diagnostic.related.iter().any(|related| related.range == other) {
                diagnostic = diagnostic.related(other, "also involved");
            }
        }
        match code {
            Code::BrokenDebugInfo => diagnostic.note("LLVM will drop all of the module's debug info"),
            _ => diagnostic,
        }
    }

    /// The attribute, attachment, field or local in a place that the message is about, if it names one. The second
    /// range is the attribute where the first is only its group.
    fn narrow(&self, snapshot: &Snapshot, place: TextRange, message: &Message) -> (TextRange, Option<TextRange>) {
        let tree = snapshot.tree_at(place.start());
        let Some(owner) = tree.statement_at(place.start()) else { return (place, None) };
        let mentions = |node: Node| {
            let head = node.tokens().next().map_or("", |head| head.text().trim_matches(['!', '"']));
            let is_edge = |c: Option<char>| c.is_none_or(|c| !c.is_alphanumeric() && c != '_' && c != '-');
            if head.len() <= 2 {
                return None;
            }
            message
                .headline
                .match_indices(head)
                .find(|(at, _)| {
                    is_edge(message.headline[..*at].chars().next_back())
                        && is_edge(message.headline[at + head.len()..].chars().next())
                })
                .map(|(at, _)| at)
        };
        let mut candidates = Vec::new();
        owner.walk(&mut |element| {
            let Some(node) = element.node() else { return false };
            if matches!(node.kind(), Kind::Attribute | Kind::Attachment)
                || (node.kind() == Kind::Field && mentions(node) == Some(0))
            {
                candidates.extend(mentions(node).map(|at| (at, node.range(), None)));
            }
            for group in
                node.token(Kind::GroupId).and_then(|id| id.symbol()).iter().flat_map(|id| snapshot.definitions(id))
            {
                let tree = snapshot.tree_at(group.range.start());
                let attributes = tree.statement_at(group.range.start()).into_iter().flat_map(Node::attributes);
                candidates.extend(attributes.filter_map(|it| Some((mentions(*it)?, node.range(), Some(it.range())))));
            }
            true
        });
        let first_mentioned = candidates.into_iter().min_by_key(|(at, ..)| *at).map(|(_, range, cause)| (range, cause));
        match first_mentioned {
            Some(found) => found,
            None if owner.kind() == Kind::Header => (self.local(snapshot, place, message).unwrap_or(place), None),
            None => (place, None),
        }
    }

    /// A parameter or block that the message names. It is printed without its function.
    fn local(&self, snapshot: &Snapshot, function: TextRange, message: &Message) -> Option<TextRange> {
        let subject = message.subjects.first().filter(|subject| !subject.starts_with("  "))?;
        let name = Name::from_token(tokens(subject).last().filter(|last| last.kind == Kind::Local)?.text(subject));
        snapshot.with_function(&snapshot.item_at(function.start())?, |function| {
            let local = match name {
                Name::Number(number) => {
                    function.locals.iter().filter(|local| local.name.text().is_none()).nth(number as usize)
                }
                Name::Text(_) => function.resolve(&name),
            };
            Some(function.focus(local?))
        })?
    }
}
