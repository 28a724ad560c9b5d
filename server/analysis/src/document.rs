//! An open text, and how an edit reaches the database.

use std::ops::{Deref, Range};
use std::sync::Arc;

use ll_syntax::{TextRange, TextSize};
use rayon::prelude::*;
use ropey::Rope;
use salsa::{Database as _, Setter};

use crate::chunking::{Piece, pieces};
use crate::db::{Chunk, ChunkContents, Database, Module};
use crate::sections::{self, Content, Section, SectionKind};
use crate::snapshot::{Snapshot, TextState};
use crate::symbols::{Definitions, SymbolTable};

/// Offsets have 32 bits.
pub const MAX_FILE_SIZE: usize = 2 << 30;

/// Opens a function `@.` and its entry block `.`.
const LOOP_DUMP_HEADER: &str = "define void @.(){.:";

/// A loop pass dumps only the loop's blocks, and blocks parse only inside a function. So in the section's private copy
/// of the text, a function header overwrites the heading. It is padded with spaces to the heading's length, so that
/// every offset below stays that of the real text:
///
/// ```text
/// ; *** IR Dump After LICMPass on loop ***      define void @.(){.:
/// loop:                                     =>  loop:
///   br label %loop                                br label %loop
/// ```
fn overwrite_with_header(text: &mut Rope, heading: TextRange) {
    let [start, end] = [heading.start(), heading.end()].map(|offset| text.byte_to_char(offset.into()));
    text.remove(start..end);
    text.insert(start, &format!("{LOOP_DUMP_HEADER:width$}", width = usize::from(heading.len())));
}

#[derive(Clone, Copy)]
pub struct Options {
    /// The major version of the LLVM that judges the text.
    pub llvm: Option<u32>,
    pub chunk_size: usize,
}

impl Default for Options {
    fn default() -> Self {
        Options { llvm: None, chunk_size: 24 << 10 }
    }
}

/// Owns a database of its own, so closing a document frees everything that was derived from it.
pub struct Document {
    current: Snapshot,
    chunk_size: usize,
    /// For each chunk, how many bytes past its end the scanner had to read.
    lookaheads: Vec<usize>,
    /// Salsa never frees an input, so those of deleted text are used again.
    spare: Vec<Chunk>,
    /// How many texts the chunks have had so far. Each new one takes the next number as its stamp.
    stamps: u64,
    /// Every line that looks like the heading of a section.
    headings: Vec<Section>,
}

impl Deref for Document {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.current
    }
}

/// A piece at its place in the document, with what it defines.
struct Scanned {
    piece: Piece,
    definitions: Definitions,
}

impl Scanned {
    fn new(mut piece: Piece, window: &str, window_start: usize) -> Self {
        let definitions = Definitions::of(&window[piece.range.clone()], &piece.items);
        piece.range = piece.range.start + window_start..piece.range.end + window_start;
        piece.reach += window_start;
        Scanned { piece, definitions }
    }
}

impl Document {
    /// The text must have at most [`MAX_FILE_SIZE`] bytes.
    pub fn new(text: &str, options: Options) -> Document {
        let cut = || pieces(text, false, options.chunk_size, |_| false).collect::<Vec<_>>();
        let scan = |piece| Scanned::new(piece, text, 0);
        let whole = || (Rope::from_str(text), sections::headings(text, 0.into()));
        // A small text is not worth waking another thread for.
        let (scanned, (rope, headings)) = if text.len() < 1 << 20 {
            (cut().into_iter().map(scan).collect(), whole())
        } else {
            rayon::join(|| cut().into_par_iter().map(scan).collect(), whole)
        };
        let mut document = Document::of(TextState { text: rope, ..TextState::default() }, scanned, options);
        document.set_headings(headings);
        document
    }

    /// A section as a module of its own. It is never edited: the next version of the text makes a new one.
    pub(crate) fn section(whole: &Snapshot, section: &Section) -> Snapshot {
        let (mut rope, content) = (whole.text().clone(), section.content(whole.text()));
        let range = match content {
            Content::Other => TextRange::empty(section.range.start()),
            Content::Blocks if section.heading.len() >= TextSize::of(LOOP_DUMP_HEADER) => {
                overwrite_with_header(&mut rope, section.heading);
                section.whole()
            }
            _ => section.range,
        };
        let mut text = String::from(rope.byte_slice(Range::<usize>::from(range)));
        if section.kind == SectionKind::Dump {
            text.truncate(sections::length_of_dump(&text));
        }
        let range = TextRange::at(range.start(), TextSize::of(&text));
        let options = Options { llvm: whole.llvm(), ..Options::default() };
        let pieces = pieces(&text, false, options.chunk_size, |_| false);
        let scanned = pieces.map(|piece| Scanned::new(piece, &text, range.start().into())).collect();
        Document::of(
            TextState { text: rope, section: Some((range, content)), ..TextState::default() },
            scanned,
            options,
        )
        .current
    }

    fn of(state: TextState, scanned: Vec<Scanned>, options: Options) -> Document {
        let db = Database::new();
        let module = Module::new(&db, SymbolTable::default(), Vec::new(), options.llvm);
        let mut document = Document {
            current: Snapshot { db, module, state: Arc::new(state) },
            chunk_size: options.chunk_size,
            lookaheads: Vec::new(),
            spare: Vec::new(),
            stamps: 0,
            headings: Vec::new(),
        };
        document.replace_chunks(0..0, scanned);
        document
    }

    fn set_headings(&mut self, headings: Vec<Section>) {
        let state = Arc::make_mut(&mut self.current.state);
        (state.sections, state.recent_modules) = (sections::sections(&state.text, &headings), Arc::default());
        self.headings = headings;
    }

    /// Reads the lines of an edit again. `removed` is in the old text.
    fn update_headings(&mut self, removed: TextRange, inserted: TextSize) {
        let (text, mut headings) = (self.text().clone(), std::mem::take(&mut self.headings));
        let start = text.line_to_byte(text.byte_to_line(removed.start().into()));
        let end = text.line_to_byte(text.byte_to_line((removed.start() + inserted).into()) + 1);
        let lines = ll_syntax::span(start, end);
        let first = headings.partition_point(|it| it.heading.start() < lines.start());
        let after = headings.partition_point(|it| it.heading.start() + inserted < lines.end() + removed.len());
        for range in headings[after..].iter_mut().flat_map(|it| [&mut it.heading, &mut it.title]) {
            *range = *range + inserted - removed.len();
        }
        headings.splice(first..after, sections::headings(&self.slice(lines), lines.start()));
        self.set_headings(headings);
    }

    pub fn snapshot(&self) -> Snapshot {
        self.current.clone()
    }

    pub fn set_llvm(&mut self, version: Option<u32>) {
        if self.llvm() != version {
            self.current.module.set_llvm(&mut self.current.db).to(version);
            Arc::make_mut(&mut self.current.state).recent_modules = Arc::default();
        }
    }

    /// Replaces a range, which must lie on character boundaries. Work on older snapshots is cancelled and awaited.
    pub fn edit(&mut self, range: TextRange, replacement: &str) {
        self.current.db.trigger_cancellation();
        let (start, end) = (usize::from(range.start()), usize::from(range.end()));
        let reaches_edit = |index: &usize| self.chunk_end(*index) + self.lookaheads[*index] > start;
        let first = (0..self.lookaheads.len()).find(reaches_edit).unwrap_or(0);

        let state = Arc::make_mut(&mut self.current.state);
        let characters = state.text.byte_to_char(start)..state.text.byte_to_char(end);
        state.text.remove(characters.clone());
        state.text.insert(characters.start, replacement);
        // Cuts inside the replaced text collapse onto its start, where a rescan cannot stop.
        for cut in state.starts[first + 1..].iter_mut().filter(|cut| **cut > range.start()) {
            *cut = if *cut > range.end() { *cut - range.len() + TextSize::of(replacement) } else { range.start() };
        }

        self.update_headings(range, TextSize::of(replacement));

        let edit_end = start + replacement.len();
        let mut window_end = self.chunk_end(self.index_at(TextSize::new(edit_end as u32))) + self.chunk_size;
        loop {
            if let Some((last, scanned)) = self.rescan(first, window_end, edit_end) {
                return self.replace_chunks(first..last, scanned);
            }
            window_end += 3 * (window_end - usize::from(self.state.starts[first]));
        }
    }

    fn chunk_end(&self, index: usize) -> usize {
        self.state.starts.get(index + 1).map_or(self.text().len_bytes(), |&start| start.into())
    }

    /// Cuts the edited text into chunks again, from chunk `first` on. It stops at the first cut after the edit that was
    /// a cut before too, since all later chunks are then unchanged. Returns the index of the old chunk that starts there
    /// and the new pieces before it, or `None` if it has to read past `window_end` to find such a cut.
    fn rescan(&self, first: usize, window_end: usize, edit_end: usize) -> Option<(usize, Vec<Scanned>)> {
        let starts = &self.state.starts;
        let starts_in_body = |index: usize| self.chunks()[index].contents(&self.db).starts_in_body();
        let from = usize::from(starts[first]);
        let to = self.text().char_to_byte(self.text().byte_to_char(window_end.min(self.text().len_bytes())));
        let window = String::from(self.text().byte_slice(from..to));
        let old_cut = |offset: usize| starts.binary_search(&TextSize::new(offset as u32)).ok();

        let mut scanned = Vec::new();
        // Twice the size, so that typing at the end of a chunk does not cut it again and again.
        for piece in pieces(&window, starts_in_body(first), 2 * self.chunk_size, |at| old_cut(from + at).is_some()) {
            if piece.reach > window.len() && to < self.text().len_bytes() {
                return None;
            }
            let (end, continues) = (from + piece.range.end, piece.continues);
            scanned.push(Scanned::new(piece, &window, from));
            if end > edit_end
                && let Some(next) = old_cut(end)
                && starts_in_body(next) == continues
            {
                return Some((next, scanned));
            }
        }
        Some((starts.len(), scanned))
    }

    fn replace_chunks(&mut self, replaced: Range<usize>, scanned: Vec<Scanned>) {
        let old = self.chunks()[replaced.clone()].to_vec();
        let following = self.chunks().get(replaced.end).copied();
        let module = self.module;
        let old_definitions: Vec<_> = old.iter().map(|&chunk| self.definitions_in(chunk)).collect();
        let defines_the_same = old_definitions.iter().eq(scanned.iter().map(|new| &new.definitions));

        let mut new = old.clone();
        new.resize_with(scanned.len(), || {
            self.spare.pop().unwrap_or_else(|| Chunk::new(&self.current.db, ChunkContents::default(), None, module))
        });
        for &unused in old.iter().skip(new.len()) {
            unused.set_contents(&mut self.current.db).to(ChunkContents::default());
            self.spare.push(unused);
        }
        let starts = scanned.iter().map(|new| TextSize::new(new.piece.range.start as u32));
        Arc::make_mut(&mut self.current.state).starts.splice(replaced.clone(), starts);
        self.lookaheads.splice(replaced.clone(), scanned.iter().map(|new| new.piece.reach - new.piece.range.end));

        let mut new_definitions = Vec::with_capacity(new.len());
        for (index, Scanned { piece, definitions }) in scanned.into_iter().enumerate() {
            self.fill(new[index], piece, new.get(index + 1).copied().or(following));
            new_definitions.push(definitions);
        }

        // A setter marks its field as changed even if the value is equal.
        let db = &mut self.current.db;
        if old != new {
            let mut chunks = module.chunks(db).clone();
            chunks.splice(replaced, new.iter().copied());
            module.set_chunks(db).to(chunks);
        }
        if !defines_the_same {
            let mut table = module.set_symbols(db).to(SymbolTable::default());
            table.unnumber_nameless();
            old.iter().zip(old_definitions).for_each(|(&chunk, definitions)| table.remove(chunk, definitions));
            if old != new {
                table.set_order(module.chunks(db));
            }
            new.iter().zip(new_definitions).for_each(|(&chunk, definitions)| table.insert(chunk, definitions));
            table.number_nameless();
            module.set_symbols(db).to(table);
        }
    }

    fn definitions_in(&self, chunk: Chunk) -> Definitions {
        let contents = chunk.contents(&self.db);
        self.module.symbols(&self.db).definitions_in(chunk, &String::from(&contents.text), &contents.items)
    }

    fn fill(&mut self, chunk: Chunk, piece: Piece, next: Option<Chunk>) {
        let text = self.current.state.text.byte_slice(piece.range);
        let db = &mut self.current.db;
        let old = chunk.contents(db);
        if old.stamp == 0 || old.continues != piece.continues || *old.items != *piece.items || old.text != text {
            self.stamps += 1;
            let (text, items) = (text.into(), piece.items.into());
            let contents =
                ChunkContents { text, items, continues: piece.continues, stamp: self.stamps, is_read: false.into() };
            chunk.set_contents(db).to(contents);
        }
        let continuation = if piece.continues { next } else { None };
        if chunk.continuation(db) != continuation {
            chunk.set_continuation(db).to(continuation);
        }
    }
}
