//! A document that the editor has open, and what is remembered of it from one version to the next.

use std::collections::{HashMap, HashSet};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64, Ordering};

use ll_analysis::{Cancelled, Chunk, Code, Diagnostic, Document, Snapshot};
use ll_driver::judge::Source;
use ll_ide::Unit;
use ll_llvm::Failure;
use ll_syntax::{TextRange, TextSize, span};
use parking_lot::Mutex;
use tokio::task::AbortHandle;
use tower_lsp_server::ls_types::{Position, Uri};

use super::convert::Lines;

/// After a change in more places, the rest waits for the check of the whole module.
const MAX_EDITED_PLACES: usize = 4;

pub struct OpenDocument {
    pub uri: Uri,
    /// An edit holds this while it waits for snapshots, so whoever has a snapshot must not take it.
    pub state: Mutex<State>,
    /// Counts everything that outdates work in progress: edits, a change of LLVM, closing.
    revision: AtomicU64,
    /// Counts those of them that leave the text as it is.
    llvm_changes: AtomicU64,
    /// The client's number for the text.
    pub version: AtomicI32,
    /// While a command is making an edit, the version that it began with.
    pub version_being_edited: Mutex<Option<i32>>,
    /// Where the user was last seen.
    focus: AtomicU32,
}

pub struct State {
    pub document: Document,
    /// Where the text has changed since LLVM last looked.
    pub edited: Vec<TextRange>,
    /// The chunks that had diagnostics. They are checked first, so that theirs do not flicker.
    pub marked: Vec<Chunk>,
    /// Every chunk has been checked at some time, so checking all again is quick.
    pub is_swept: bool,
    /// LLVM's last findings, moved along with the text.
    pub from_llvm: Vec<Diagnostic>,
    /// An edit has taken one of those away that LLVM may well find again.
    pub lost_from_llvm: bool,
    /// What a compile or a view has found. Each lasts until its item is edited or compiled again.
    pub from_codegen: Vec<Diagnostic>,
    pub overruled: Overruled,
    /// For a text with sections, the diagnostics of each by the hash of its text, with offsets from its start.
    pub sections: Arc<Mutex<HashMap<u64, Vec<Diagnostic>>>>,
    /// What the client has been sent for this version.
    pub published: Option<Arc<[Diagnostic]>>,
    pub task: Option<AbortHandle>,
}

/// Errors of our own on text that LLVM has accepted.
#[derive(Clone, Default)]
pub struct Overruled(HashSet<(Code, TextRange)>);

impl Overruled {
    pub fn add(&mut self, diagnostics: &[Diagnostic]) {
        self.0.extend(diagnostics.iter().map(|diagnostic| (diagnostic.code, diagnostic.range)));
    }

    pub fn contains(&self, diagnostic: &Diagnostic) -> bool {
        self.0.contains(&(diagnostic.code, diagnostic.range))
    }
}

impl OpenDocument {
    pub fn new(uri: Uri, document: Document, version: i32) -> Arc<OpenDocument> {
        let state = State {
            document,
            edited: Vec::new(),
            marked: Vec::new(),
            is_swept: false,
            from_llvm: Vec::new(),
            lost_from_llvm: false,
            from_codegen: Vec::new(),
            overruled: Overruled::default(),
            sections: Arc::default(),
            published: None,
            task: None,
        };
        Arc::new(OpenDocument {
            uri,
            state: Mutex::new(state),
            revision: AtomicU64::new(0),
            llvm_changes: AtomicU64::new(0),
            version: version.into(),
            version_being_edited: Mutex::default(),
            focus: AtomicU32::new(0),
        })
    }

    /// Stops all work on the current version, and then changes the state.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        self.revision.fetch_add(1, Ordering::Relaxed);
        state.task.take().inspect(|task| task.abort());
        state.published = None;
        change(&mut state)
    }

    pub fn current(self: &Arc<Self>) -> Revision {
        let (number, llvm_changes) = (self.revision.load(Ordering::Relaxed), self.llvm_changes.load(Ordering::Relaxed));
        let version = self.version.load(Ordering::Relaxed);
        Revision { document: self.clone(), version, number, text_number: number - llvm_changes, place: None }
    }

    pub fn focus(&self) -> TextSize {
        self.focus.load(Ordering::Relaxed).into()
    }

    pub fn set_llvm(&self, version: Option<u32>) {
        self.change(|state| {
            self.llvm_changes.fetch_add(1, Ordering::Relaxed);
            state.document.set_llvm(version);
            (state.from_llvm, state.from_codegen, state.overruled, state.sections) = Default::default();
        });
    }
}

impl State {
    pub fn edit(&mut self, range: TextRange, text: &str) {
        let item = |diagnostic: &Diagnostic| self.document.item_at(diagnostic.range.start()).map(|item| item.range);
        self.from_codegen.retain(|it| item(it).is_some_and(|item| item.intersect(range).is_none()));
        self.document.edit(range, text);
        let inserted = TextRange::at(range.start(), TextSize::of(text));
        // Text typed right before or after a range does not become part of it.
        let moved = |old: TextRange| match old {
            _ if old.start() >= range.end() => Some(old - range.len() + inserted.len()),
            _ if old.end() <= range.start() => Some(old),
            _ => None,
        };
        let follow = |diagnostic: &mut Diagnostic| {
            diagnostic.related.retain(|related| moved(related.range).is_some());
            diagnostic.ranges_mut().all(|range| moved(*range).map(|new| *range = new).is_some())
        };
        let before = self.from_llvm.len();
        self.from_llvm.retain_mut(follow);
        self.from_codegen.retain_mut(follow);
        self.lost_from_llvm |= self.from_llvm.len() < before;
        self.overruled.0 = self.overruled.0.drain().filter_map(|(code, range)| Some((code, moved(range)?))).collect();
        self.edited = self.edited.iter().filter_map(|&old| moved(old)).chain([inserted]).collect();
        self.edited.drain(..self.edited.len().saturating_sub(MAX_EDITED_PLACES));
    }

    /// Replaces the whole text by editing only the part that differs.
    pub fn replace(&mut self, text: &str) {
        let old = self.document.text();
        let prefix = text.floor_char_boundary(old.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count());
        let from_end = old.bytes_at(old.len_bytes()).reversed().take(old.len_bytes() - prefix);
        let suffix = from_end.zip(text[prefix..].bytes().rev()).take_while(|(a, b)| a == b).count();
        let end = text.ceil_char_boundary(text.len() - suffix);
        self.edit(span(prefix, old.len_bytes() - (text.len() - end)), &text[prefix..end]);
    }
}

/// One version of an open document.
#[derive(Clone)]
pub struct Revision {
    pub document: Arc<OpenDocument>,
    pub version: i32,
    number: u64,
    text_number: u64,
    /// With a place, reading gives the module there, and not the whole text.
    place: Option<TextSize>,
}

impl Revision {
    /// Answers a request, and starts over if LLVM has changed meanwhile, as it does right after the server's start.
    pub fn answer<T>(&self, answer: impl Fn(&Revision) -> Result<T, Failure>) -> Result<T, Failure> {
        loop {
            let state = self.document.state.lock();
            let current = Revision { place: self.place, ..self.document.current() };
            drop(state);
            if current.text_number != self.text_number {
                return Err(Failure::Cancelled);
            }
            match answer(&current) {
                Err(Failure::Cancelled) if current.is_stale() => {}
                result => return result,
            }
        }
    }

    /// The module at a position, and the position's offset.
    pub fn at(&self, position: Position, unit: Unit) -> Result<(Revision, TextSize), Failure> {
        let offset = self.whole().read(|snapshot| Lines { text: snapshot.text(), unit }.offset(position))?;
        self.document.focus.store(offset.into(), Ordering::Relaxed);
        Ok((self.within(offset), offset))
    }

    pub fn within(&self, offset: TextSize) -> Revision {
        Revision { place: Some(offset), ..self.clone() }
    }

    pub fn whole(&self) -> Revision {
        Revision { place: None, ..self.clone() }
    }

    pub fn is_stale(&self) -> bool {
        self.document.revision.load(Ordering::Relaxed) != self.number
    }
}

impl Source for Revision {
    fn read<T>(&self, read: impl FnOnce(&Snapshot) -> T) -> Result<T, Failure> {
        let state = self.document.state.lock();
        let snapshot = (!self.is_stale()).then(|| state.document.snapshot()).ok_or(Failure::Cancelled)?;
        drop(state);
        let read = move || match self.place.filter(|_| !snapshot.sections().is_empty()) {
            Some(offset) => read(&snapshot.module_at(offset)),
            None => read(&snapshot),
        };
        Cancelled::catch(AssertUnwindSafe(read)).map_err(|_| Failure::Cancelled)
    }
}
