//! The text that LLVM is given: the whole module or one function's slice of it, with parts replaced, and a way back
//! from its offsets to the document's.

mod marks;
mod repair;
mod slice;
mod structure;
mod suspects;

use std::collections::BTreeMap;
use std::ops::Range;

use ll_analysis::{PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Name, Namespace, Symbol, TextRange, TextSize};
use ropey::Rope;

pub use marks::{Marks, Sanitizer, slot_line};
pub use repair::{Repairs, stops_parser};
pub use suspects::Suspect;

/// The verifier prints this list when it rejects its name, which shows the numbers that it has given the nodes.
pub const NODE_LIST: &str = "!llvm.dbg.ll-analyzer";
/// The verifier prints this back with each instruction that it names. The instruction's offset follows.
pub const TAG: &str = "!ll-analyzer.at !DIExpression(DW_OP_constu, ";

/// What to take from a document, and what to put in the place of some of it.
#[derive(Clone, Default)]
pub struct Draft {
    /// In order.
    ranges: Vec<TextRange>,
    /// The end and the replacement of each replaced range, by its start. They are not empty and do not overlap.
    patches: BTreeMap<TextSize, (TextSize, String)>,
    /// Text to add. Several at one offset keep their order.
    insertions: Vec<(TextSize, String)>,
    suffix: String,
}

impl Draft {
    pub fn module(snapshot: &Snapshot) -> Draft {
        let has_mark = snapshot.text().get_char(0) == Some('\u{FEFF}');
        let start = snapshot.range().start().max(if has_mark { 3 } else { 0 }.into()).min(snapshot.end());
        let mut draft = Draft { ranges: vec![TextRange::new(start, snapshot.end())], ..Draft::default() };
        // The C API's parser does not check summaries, and trips over some valid ones.
        for item in snapshot.items_where(|kind| kind == ItemKind::Summary) {
            let tree = snapshot.tree_at(item.range.start());
            let entry = tree.statement_at(item.range.start());
            draft.patch(entry.map_or(item.range, |entry| entry.range()), "");
        }
        draft
    }

    /// For a caller that puts its own triple and data layout first.
    pub fn without_target(mut self, snapshot: &Snapshot) -> Draft {
        for key in ["triple", "datalayout"] {
            for item in snapshot.definitions(&Symbol::named(Namespace::Target, key)) {
                let tree = snapshot.tree_at(item.range.start());
                // A broken one stays, for LLVM to reject.
                if let Some(directive) = tree.statement_at(item.range.start()).filter(|it| !it.is_broken()) {
                    self.patch(directive.range(), "");
                }
            }
        }
        self
    }

    /// The text as it would be after an edit.
    pub fn with_replacement(mut self, range: TextRange, text: String) -> Draft {
        self.patch(range, text);
        self
    }

    /// Of two ranges that nest, the outer one is replaced.
    fn patch(&mut self, range: TextRange, text: impl Into<String>) {
        if self.patch_at(range.start()).is_none_or(|(around, _)| range.contains_range(around)) {
            self.patches.extract_if(range.start()..range.end(), |_, _| true).for_each(drop);
            self.patches.insert(range.start(), (range.end(), text.into()));
        }
    }

    fn patch_at(&self, offset: TextSize) -> Option<(TextRange, &str)> {
        let (&start, (end, text)) = self.patches.range(..=offset).next_back()?;
        (offset < *end).then(|| (TextRange::new(start, *end), text.as_str()))
    }

    pub fn is_patched(&self, offset: TextSize) -> bool {
        self.patch_at(offset).is_some()
    }

    fn is_replaced(&self, range: TextRange) -> bool {
        self.patch_at(range.start()).is_some_and(|(patched, _)| patched.contains_range(range))
    }

    /// The items that are there at least in part.
    pub fn items<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = PlacedItem> + 'a {
        self.ranges
            .iter()
            .flat_map(|&range| snapshot.items_in(range))
            .filter(|item| self.patch_at(item.range.start()).is_none_or(|(_, stand_in)| !stand_in.is_empty()))
    }

    fn numbered_nodes(&self, snapshot: &Snapshot) -> Vec<u32> {
        let nodes = self.items(snapshot).filter(|item| item.kind == ItemKind::Metadata);
        let number =
            |item| if let Name::Number(number) = snapshot.symbol_of(&item)?.name { Some(number) } else { None };
        nodes.filter_map(number).collect()
    }

    fn append_node_list(&mut self, name: &str, nodes: impl Iterator<Item = u32>) {
        let nodes: Vec<_> = nodes.map(|number| format!("!{number}")).collect();
        self.suffix += &format!("\n{name} = !{{{}}}\n", nodes.join(", "));
    }

    /// Makes LLVM keep the debug info, even if the module's own flag is missing or replaced.
    fn append_debug_version(&mut self) {
        let unused = u32::MAX - 2;
        self.suffix +=
            &format!("\n!llvm.module.flags = !{{!{unused}}}\n!{unused} = !{{i32 2, !\"Debug Info Version\", i32 3}}\n");
    }

    /// Where an instruction that LLVM has printed was when [`Draft::tag`] tagged it.
    pub fn tagged_offset(instruction: &str) -> Option<TextSize> {
        Some(TextSize::new(instruction.rsplit_once(TAG)?.1.split(')').next()?.parse().ok()?))
    }

    /// Tags the instructions in some range of an item.
    pub fn tag(&mut self, snapshot: &Snapshot, item: &PlacedItem, within: TextRange) {
        let last_byte = |range: TextRange| range.end() - TextSize::new(1);
        if item.kind != ItemKind::Define || self.is_patched(last_byte(item.range)) {
            return;
        }
        snapshot.stop_if_stale();
        snapshot.with_function(item, |function| {
            for range in function.statements.iter().filter(|it| it.is_code()).map(|it| it.range()) {
                if within.intersect(range).is_some() && !self.is_patched(last_byte(range)) {
                    self.insertions.push((range.end(), format!(", {TAG}{})", u32::from(range.start()))));
                }
            }
        });
    }

    /// The same text, with marks that make the verifier's output tell what it means. Also returns the nodes in the
    /// order of [`NODE_LIST`].
    pub fn with_marks(&self, snapshot: &Snapshot, has_debug_version: bool) -> (Draft, Vec<u32>) {
        let mut draft = self.clone();
        self.items(snapshot).for_each(|item| draft.tag(snapshot, &item, item.range));
        let nodes = self.numbered_nodes(snapshot);
        draft.append_node_list(NODE_LIST, nodes.iter().copied());
        if !has_debug_version {
            draft.append_debug_version();
        }
        (draft, nodes)
    }

    pub fn finish(&self, snapshot: &Snapshot) -> Excerpt {
        let mut excerpt = Excerpt { source: snapshot.text().clone(), added: String::new(), pieces: Vec::new(), len: 0 };
        let mut insertions: Vec<_> = self.insertions.iter().collect();
        insertions.sort_by_key(|(offset, _)| *offset);
        let mut insertions = insertions.into_iter().peekable();
        let mut push_source = |excerpt: &mut Excerpt, mut source: TextRange| {
            while let Some((offset, text)) = insertions.next_if(|(offset, _)| *offset <= source.end()) {
                let offset = source.start().max(*offset);
                excerpt.push(Piece::Source(TextRange::new(source.start(), offset)));
                excerpt.push_text(offset, text);
                source = TextRange::new(offset, source.end());
            }
            excerpt.push(Piece::Source(source));
        };
        for range in &self.ranges {
            let mut next = range.start();
            for (&start, (end, text)) in self.patches.range(range.start()..range.end()) {
                push_source(&mut excerpt, TextRange::new(next, start));
                excerpt.push_text(start, text);
                next = range.end().min(*end);
            }
            push_source(&mut excerpt, TextRange::new(next, range.end()));
            excerpt.push_text(range.end(), "\n");
        }
        excerpt.push_text(snapshot.end(), &self.suffix);
        excerpt
    }
}

enum Piece {
    Source(TextRange),
    /// Part of the added text, and the place in the document that it stands for.
    Added(Range<u32>, TextSize),
}

/// Shares the document's text, and needs no snapshot, so an edit never waits for LLVM.
pub struct Excerpt {
    source: Rope,
    added: String,
    pieces: Vec<Piece>,
    len: usize,
}

impl Piece {
    fn len(&self) -> usize {
        match self {
            Piece::Source(range) => range.len().into(),
            Piece::Added(range, _) => range.len(),
        }
    }
}

impl Excerpt {
    fn push(&mut self, piece: Piece) {
        self.len += piece.len();
        self.pieces.push(piece);
    }

    fn push_text(&mut self, place: TextSize, text: &str) {
        let start = self.added.len() as u32;
        self.added.push_str(text);
        self.push(Piece::Added(start..self.added.len() as u32, place));
    }

    pub fn size(&self) -> usize {
        self.len
    }

    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().flat_map(|piece| {
            let (source, added) = match piece {
                Piece::Source(range) => (Some(self.source.byte_slice(Range::<usize>::from(*range)).chunks()), None),
                Piece::Added(range, _) => (None, Some(&self.added[range.start as usize..range.end as usize])),
            };
            source.into_iter().flatten().chain(added)
        })
    }

    /// The place in the document of an offset in the excerpt.
    pub fn origin(&self, mut offset: usize) -> TextSize {
        let place = self.pieces.iter().find_map(|piece| match (piece, offset.checked_sub(piece.len())) {
            (_, Some(rest)) => {
                offset = rest;
                None
            }
            (Piece::Source(range), None) => Some(usize::from(range.start()) + offset),
            (Piece::Added(_, place), None) => Some((*place).into()),
        });
        let character = self.source.byte_to_char(place.unwrap_or(self.source.len_bytes()));
        TextSize::new(self.source.char_to_byte(character) as u32)
    }
}
