//! The salsa database and its inputs.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ThreadId};

use ll_syntax::{Item, ItemKind, Parse, TextSize};
use ropey::Rope;

use crate::symbols::SymbolTable;

/// Some tens of kilobytes of a document: a run of items, or part of a large function.
#[salsa::input(debug)]
pub struct Chunk {
    #[returns(ref)]
    pub(crate) contents: ChunkContents,
    /// The chunk in which this one's last function goes on.
    #[returns(copy)]
    pub(crate) continuation: Option<Chunk>,
    #[returns(copy)]
    pub(crate) module: Module,
}

/// A chunk's text, and the items that the scanner has found in it.
#[derive(Debug, Default)]
pub struct ChunkContents {
    /// Shares its leaves with the document's rope.
    pub text: Rope,
    pub items: Box<[Item]>,
    /// The last function goes on in the next chunk.
    pub continues: bool,
    /// Differs for every text that a chunk of this document has had.
    pub stamp: u64,
    /// The names that this text uses have been listed, so asking for them is quick.
    pub is_read: AtomicBool,
}

impl ChunkContents {
    pub fn len(&self) -> TextSize {
        TextSize::new(self.text.len_bytes() as u32)
    }

    pub fn starts_in_body(&self) -> bool {
        self.items.first().is_some_and(|item| item.kind == ItemKind::Continuation)
    }

    /// Whether an item is only a part of its function.
    pub fn is_partial(&self, item: usize) -> bool {
        (item == 0 && self.starts_in_body()) || (item + 1 == self.items.len() && self.continues)
    }
}

/// The scope in which names resolve.
#[salsa::input(debug)]
pub struct Module {
    #[returns(ref)]
    pub(crate) symbols: SymbolTable,
    /// In the order of the text.
    #[returns(ref)]
    pub(crate) chunks: Vec<Chunk>,
    /// The major version of the LLVM that judges the module.
    #[returns(copy)]
    pub(crate) llvm: Option<u32>,
}

/// Salsa evicts only when a revision ends, so a sweep over the file would keep every tree. These few are enough for
/// the queries on one chunk to share a parse.
const RECENT_TREES: usize = 8;
const RECENT_TREES_PER_THREAD: usize = 2;

struct RecentTree {
    stamp: u64,
    tree: Arc<Parse>,
    builder: ThreadId,
}

#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    trees: Arc<Mutex<Vec<RecentTree>>>,
    executions: Arc<AtomicUsize>,
}

impl Database {
    pub fn new() -> Self {
        let executions = Arc::new(AtomicUsize::new(0));
        let counter = executions.clone();
        let count = move |event: salsa::Event| {
            if let salsa::EventKind::WillExecute { .. } = event.kind {
                counter.fetch_add(1, Ordering::Relaxed);
            }
        };
        Database { storage: salsa::Storage::new(Some(Box::new(count))), trees: Arc::default(), executions }
    }

    pub fn forget_trees(&self) {
        self.trees.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }

    pub fn executions(&self) -> usize {
        self.executions.load(Ordering::Relaxed)
    }
}

#[salsa::db]
pub trait Db: salsa::Database {
    fn tree(&self, chunk: Chunk) -> Arc<Parse>;
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn tree(&self, chunk: Chunk) -> Arc<Parse> {
        let contents = chunk.contents(self);
        let trees = || self.trees.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(recent) = trees().iter().find(|recent| recent.stamp == contents.stamp) {
            return recent.tree.clone();
        }
        let (text, poll) = (String::from(&contents.text), || salsa::Database::unwind_if_revision_cancelled(self));
        let tree = Arc::new(ll_syntax::parse_chunk(&text, &contents.items, contents.continues, &poll));
        let builder = thread::current().id();
        let mut trees = trees();
        trees.insert(0, RecentTree { stamp: contents.stamp, tree: tree.clone(), builder });
        // A thread's trees share tokens, so freeing them on another thread makes both wait on the reference counts.
        let mut own = trees.iter().enumerate().filter(|(_, recent)| recent.builder == builder);
        let oldest = own.nth(RECENT_TREES_PER_THREAD).map_or(RECENT_TREES, |(index, _)| index);
        let evicted = (oldest < trees.len()).then(|| trees.remove(oldest));
        // Freeing a tree takes a while, and needs no lock.
        drop((trees, evicted));
        tree
    }
}
