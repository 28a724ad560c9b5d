//! A read-only view of one version of a document, in the document's own offsets.
//!
//! An edit waits for every snapshot to be dropped, and makes their queries unwind with [`crate::Cancelled`].

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use ll_syntax::{Item, ItemKind, Keyword, Kind, Name, Namespace, Node, Parse, Symbol, TextRange, TextSize, Token};
use rayon::prelude::*;
use ropey::Rope;
use rustc_hash::FxHashSet;
use salsa::Database as _;

use crate::db::{Chunk, Database, Db, Module};
use crate::diagnostic::Diagnostic;
use crate::function::Function;
use crate::imports::{self, Imports};
use crate::sections::{Content, Section};
use crate::signature::{GlobalSignature, Signature};
use crate::symbols::{Site, SymbolTable};
use crate::{checks, queries};

/// How many sections keep their modules between requests.
const RECENT_MODULES: usize = 4;
/// How many chunks a thread takes at a time.
const BATCH: usize = 16;

/// The text and where it is cut. It is kept out of the database, because these offsets move with every keystroke.
#[derive(Clone, Default)]
pub(crate) struct TextState {
    pub text: Rope,
    /// The offset of each chunk.
    pub starts: Vec<TextSize>,
    pub sections: Vec<Section>,
    pub recent_modules: Arc<Mutex<Vec<(TextRange, Snapshot)>>>,
    /// For the module of a section, what it covers of the text.
    pub section: Option<(TextRange, Content)>,
}

#[derive(Clone)]
pub struct Snapshot {
    pub(crate) db: Database,
    pub(crate) module: Module,
    pub(crate) state: Arc<TextState>,
}

/// A whole top-level item, however many chunks it spans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlacedItem {
    pub kind: ItemKind,
    pub range: TextRange,
    pub name: TextRange,
    pub(crate) site: Site,
}

pub struct BlockAddress {
    pub range: TextRange,
    pub function: Name,
    pub block: Name,
    pub block_range: TextRange,
}

/// The syntax tree of a chunk or an item.
pub struct Tree {
    parse: Arc<Parse>,
    start: TextSize,
}

impl Tree {
    pub fn root(&self) -> Node<'_> {
        self.parse.root().shifted(self.start)
    }

    pub fn has_errors(&self) -> bool {
        !self.parse.errors.is_empty()
    }

    /// The first item's node or, for a function, its header.
    pub fn item(&self) -> Option<Node<'_>> {
        let node = self.root().nodes().next()?;
        Some(node.node(Kind::Header).unwrap_or(node))
    }

    /// Whether the text is one item without an error. Text that did not parse counts as part of the item above.
    pub(crate) fn is_one_whole_item(&self) -> bool {
        self.parse.errors.is_empty() && self.root().nodes().count() == 1
    }

    /// The header or statement of a function at an offset, or else the item.
    pub fn statement_at(&self, offset: TextSize) -> Option<Node<'_>> {
        let (path, _) = self.root().descend(offset)?;
        let depth = match path.get(2).map(|node| node.kind()) {
            Some(Kind::Body) => 3,
            Some(Kind::Header) => 2,
            _ => 1,
        };
        path.get(depth).copied()
    }
}

impl Snapshot {
    pub fn text(&self) -> &Rope {
        &self.state.text
    }

    /// What the module covers: the whole text, or one section.
    pub fn range(&self) -> TextRange {
        self.state.section.map_or(ll_syntax::span(0, self.text().len_bytes()), |(range, _)| range)
    }

    pub fn end(&self) -> TextSize {
        self.range().end()
    }

    pub fn content(&self) -> Content {
        self.state.section.map_or(Content::Module, |(_, content)| content)
    }

    /// In the order of the text. There are none if the text is one module.
    pub fn sections(&self) -> &[Section] {
        &self.state.sections
    }

    pub fn section_at(&self, offset: TextSize) -> Option<&Section> {
        self.sections()[..self.sections().partition_point(|it| it.heading.start() <= offset)].last()
    }

    /// The module that an offset is in. That of a section in another language is empty.
    pub fn module_at(&self, offset: TextSize) -> Snapshot {
        let Some(section) = self.section_at(offset) else { return self.clone() };
        self.stop_if_stale();
        let recent = || self.state.recent_modules.lock().unwrap_or_else(PoisonError::into_inner);
        let known = recent().iter().find(|(range, _)| *range == section.range).map(|(_, module)| module.clone());
        known.unwrap_or_else(|| {
            let (module, mut recent) = (crate::Document::section(self, section), recent());
            recent.insert(0, (section.range, module.clone()));
            recent.truncate(RECENT_MODULES);
            module
        })
    }

    /// The modules that a range touches.
    pub fn modules_in(&self, range: TextRange) -> impl Iterator<Item = Snapshot> {
        let first = self.sections().partition_point(|it| it.range.end() <= range.start());
        let touched = self.sections()[first..].iter().take_while(move |it| it.heading.start() <= range.end());
        let whole = self.sections().is_empty().then(|| self.clone());
        whole.into_iter().chain(touched.map(|section| self.module_at(section.heading.start())))
    }

    pub fn slice(&self, range: TextRange) -> Cow<'_, str> {
        self.text().byte_slice(usize::from(range.start())..usize::from(range.end())).into()
    }

    /// The major version of the LLVM that judges the document.
    pub fn llvm(&self) -> Option<u32> {
        self.module.llvm(&self.db)
    }

    /// Unwinds if an edit is waiting. Long loops call this.
    pub fn stop_if_stale(&self) {
        self.db.unwind_if_revision_cancelled();
    }

    /// How many queries have run so far.
    pub fn executions(&self) -> usize {
        self.db.executions()
    }

    pub(crate) fn table(&self) -> &SymbolTable {
        self.module.symbols(&self.db)
    }

    /// In the order of the text. There is always one.
    pub fn chunks(&self) -> &[Chunk] {
        self.module.chunks(&self.db)
    }

    pub(crate) fn index_at(&self, offset: TextSize) -> usize {
        self.state.starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }

    pub(crate) fn start_of(&self, chunk: Chunk) -> TextSize {
        self.state.starts[self.table().position(chunk)]
    }

    /// The chunks whose diagnostics may lie in a range: those it touches, and the one where their function starts.
    pub fn chunks_around(&self, range: TextRange) -> &[Chunk] {
        let first = self.item_at(range.start()).map_or(range.start(), |item| item.range.start());
        self.chunks_in(range.cover_offset(first))
    }

    pub fn chunks_in(&self, range: TextRange) -> &[Chunk] {
        &self.chunks()[self.index_at(range.start())..=self.index_at(range.end())]
    }

    /// Whether a chunk of an earlier version is still part of the document.
    pub fn has_chunk(&self, chunk: Chunk) -> bool {
        chunk.contents(&self.db).stamp != 0
    }

    pub fn tree_at(&self, offset: TextSize) -> Tree {
        self.tree(self.chunks()[self.index_at(offset)])
    }

    pub fn tree(&self, chunk: Chunk) -> Tree {
        Tree { parse: self.db.tree(chunk), start: self.start_of(chunk) }
    }

    /// The tree of an item or of its start. For a small one this is far quicker than parsing its chunk.
    pub fn parse_alone(&self, range: TextRange) -> Tree {
        Tree { parse: Arc::new(ll_syntax::parse(&self.slice(range))), start: range.start() }
    }

    /// The tree of an item without a function's body or a variable's initialiser.
    pub fn parse_header(&self, item: &PlacedItem) -> Tree {
        self.parse_alone(self.global(item).map_or(item.range, |it| TextRange::at(item.range.start(), it.header_length)))
    }

    /// Whether an item's text is one definition without an error. Text that did not parse counts as part of the item above.
    pub fn is_whole(&self, item: &PlacedItem) -> bool {
        self.parse_alone(item.range).is_one_whole_item()
    }

    /// The word that starts a `source_filename`, `module asm` or other directive.
    pub fn directive(&self, item: &PlacedItem) -> Option<Keyword> {
        let tree = self.parse_alone(item.range);
        tree.item().filter(|node| node.kind() == Kind::Directive)?.tokens().next()?.word().keyword()
    }

    pub fn imports_at(&self, offset: TextSize) -> &Imports {
        imports::imports(&self.db, self.chunks()[self.index_at(offset)])
    }

    fn item(&self, site: Site) -> &Item {
        &site.chunk.contents(&self.db).items[site.item as usize]
    }

    pub(crate) fn place(&self, site: Site) -> PlacedItem {
        let (item, start) = (self.item(site), self.start_of(site.chunk));
        let mut placed = PlacedItem { kind: item.kind, range: item.range + start, name: item.name + start, site };
        if item.kind == ItemKind::Define
            && let Some(chunk) = queries::continuations(&self.db, site).last()
        {
            placed.range = placed.range.cover(self.item(Site { chunk, item: 0 }).range + self.start_of(chunk));
        }
        placed
    }

    pub fn items_where(&self, wanted: impl Fn(ItemKind) -> bool + Copy) -> impl Iterator<Item = PlacedItem> {
        self.chunks().iter().flat_map(move |&chunk| self.items_of(chunk, wanted))
    }

    /// Those that have a body.
    pub fn functions(&self) -> impl Iterator<Item = PlacedItem> {
        self.items_where(|kind| kind == ItemKind::Define)
    }

    /// The wanted items that start in a chunk.
    pub fn items_of(&self, chunk: Chunk, wanted: impl Fn(ItemKind) -> bool) -> impl Iterator<Item = PlacedItem> {
        let items = (0..).zip(&chunk.contents(&self.db).items);
        let items = items.filter(move |(_, item)| item.kind != ItemKind::Continuation && wanted(item.kind));
        items.map(move |(item, _)| self.place(Site { chunk, item }))
    }

    /// Every item's kind and range, chunk by chunk: far quicker than placing each.
    fn spans(&self) -> impl Iterator<Item = (ItemKind, TextRange)> {
        self.chunks().iter().zip(&self.state.starts).flat_map(|(chunk, &start)| {
            chunk.contents(&self.db).items.iter().map(move |item| (item.kind, item.range + start))
        })
    }

    /// Each run of items of one kind, with their number.
    pub fn runs_of(&self, wanted: ItemKind) -> Vec<(TextRange, usize)> {
        let (mut runs, mut is_in_run) = (Vec::<(TextRange, usize)>::new(), false);
        for (kind, range) in self.spans() {
            if kind == wanted {
                match runs.last_mut() {
                    Some((run, count)) if is_in_run => (*run, *count) = (run.cover(range), *count + 1),
                    _ => runs.push((range, 1)),
                }
            }
            is_in_run = kind == wanted;
        }
        runs
    }

    /// The text between items, where it is more than a line break.
    pub fn gaps(&self) -> impl Iterator<Item = TextRange> {
        let mut end = self.range().start();
        self.spans().chain([(ItemKind::Other, TextRange::empty(self.end()))]).filter_map(move |(kind, range)| {
            let gap = TextRange::new(std::mem::replace(&mut end, range.end()), range.start());
            (kind != ItemKind::Continuation && gap.len() > 2.into()).then_some(gap)
        })
    }

    /// The last item that starts at or before `offset`.
    pub fn item_before(&self, offset: TextSize) -> Option<PlacedItem> {
        (0..=self.index_at(offset)).rev().find_map(|index| {
            let chunk = self.chunks()[index];
            let items = &chunk.contents(&self.db).items;
            let after = items.partition_point(|item| item.range.start() + self.state.starts[index] <= offset);
            let item = after.checked_sub(1).filter(|&item| items[item].kind != ItemKind::Continuation)?;
            Some(self.place(Site { chunk, item: item as u32 }))
        })
    }

    /// The items that start in a range.
    pub fn items_in(&self, range: TextRange) -> impl Iterator<Item = PlacedItem> {
        (self.index_at(range.start())..=self.index_at(range.end())).flat_map(move |index| {
            let (chunk, start) = (self.chunks()[index], self.state.starts[index]);
            let items = &chunk.contents(&self.db).items;
            let before = |offset| items.partition_point(|item| item.range.start() + start < offset);
            let whole =
                (before(range.start())..before(range.end())).filter(|&at| items[at].kind != ItemKind::Continuation);
            whole.map(move |item| self.place(Site { chunk, item: item as u32 }))
        })
    }

    pub fn item_at(&self, offset: TextSize) -> Option<PlacedItem> {
        self.item_before(offset).filter(|item| item.range.contains_inclusive(offset))
    }

    pub fn symbol_of(&self, item: &PlacedItem) -> Option<Symbol> {
        let mut name = Name::from_token(&self.slice(item.name));
        if name.is_empty() {
            name = Name::Number(self.table().number_of_nameless(item.site)?);
        }
        Some(Symbol::new(self.item(item.site).namespace()?, name))
    }

    /// An item's demangled name. This reads and keeps those of its whole chunk, so it suits a list of all.
    pub fn source_name(&self, item: &PlacedItem) -> Option<&str> {
        queries::source_names(&self.db, item.site.chunk)[item.site.item as usize].as_deref()
    }

    /// Valid IR has several only for attribute groups and named metadata.
    pub fn definitions(&self, symbol: &Symbol) -> impl Iterator<Item = PlacedItem> {
        self.table().all(symbol).iter().map(|&site| self.place(site))
    }

    pub fn definition(&self, symbol: &Symbol) -> Option<PlacedItem> {
        self.table().first(symbol).map(|site| self.place(site))
    }

    /// The defined names that are not numbers, in no particular order.
    pub fn names(&self, namespace: Namespace) -> impl Iterator<Item = &str> {
        self.table().texts(namespace)
    }

    pub fn signature(&self, item: &PlacedItem) -> Option<&Signature> {
        self.table().signature(item.site).map(|signature| &**signature)
    }

    /// The signature of a function, variable, alias or ifunc.
    pub fn global(&self, item: &PlacedItem) -> Option<&GlobalSignature> {
        self.signature(item)?.global()
    }

    /// The module's `triple` or `datalayout`, as written.
    pub fn target(&self, key: &str) -> Option<&str> {
        self.table().target(key)
    }

    /// The module-level symbol that a token defines or refers to. `path` holds the nodes around it.
    pub fn symbol_at(path: &[Node], token: Token) -> Option<Symbol> {
        match path {
            [.., owner, attribute] if attribute.kind() == Kind::Attribute && token.kind() == Kind::Word => {
                imports::implicit_comdat(*owner, *attribute).map(|(_, name)| Symbol::new(Namespace::Comdat, name))
            }
            _ => token.symbol(),
        }
    }

    /// Every use of a symbol in the chunks that a range touches, those in broken lines too.
    pub fn references_in(&self, symbol: &Symbol, within: TextRange) -> Vec<TextRange> {
        let (mut ranges, mut prefilter) = (Vec::new(), imports::NamePrefilter::new(symbol));
        for &chunk in self.chunks_in(within) {
            self.stop_if_stale();
            if prefilter.may_use(chunk.contents(&self.db)) {
                imports::for_each_use(&self.db, chunk, symbol, |range| ranges.push(range + self.start_of(chunk)));
            }
        }
        ranges
    }

    /// Reads the scope of a function's definition or declaration.
    pub fn with_function<T>(&self, item: &PlacedItem, read: impl FnOnce(&Function) -> T) -> Option<T> {
        queries::with_function(&self.db, item.site, self.start_of(item.site.chunk), None, read)
    }

    /// Reads as little of a long function as gives the locals in a range and the uses of a name. Names, numbers and
    /// types are those of the whole function, but the blocks and the control flow are not.
    pub fn with_locals<T>(
        &self,
        item: &PlacedItem,
        range: TextRange,
        name: Option<&Name>,
        read: impl FnOnce(&Function) -> T,
    ) -> Option<T> {
        queries::with_function(&self.db, item.site, self.start_of(item.site.chunk), Some((range, name)), read)
    }

    /// Frees the trees that are kept for the next request.
    pub fn forget_trees(&self) {
        self.db.forget_trees();
    }

    pub fn references(&self, symbol: &Symbol) -> Vec<TextRange> {
        self.references_in(symbol, self.range())
    }

    /// The symbols that are used and not defined. This needs every chunk to have been read.
    pub fn undefined_symbols(&self) -> FxHashSet<Symbol> {
        let mut undefined = FxHashSet::default();
        for &chunk in self.chunks() {
            undefined.extend(imports::imports(&self.db, chunk).missing.iter().cloned());
        }
        undefined
    }

    /// The text of each chunk, with its offset, for searches that need no tree.
    pub fn chunk_texts(&self) -> impl Iterator<Item = (TextSize, String)> {
        self.chunks().iter().map(|&chunk| {
            self.stop_if_stale();
            (self.start_of(chunk), String::from(&chunk.contents(&self.db).text))
        })
    }

    /// The chunks that refer to any of these numbered nodes.
    pub(crate) fn chunks_using(&self, nodes: &[u32]) -> impl Iterator<Item = Chunk> {
        let is_user = |chunk: &Chunk| {
            nodes.iter().any(|node| imports::uses(&self.db, *chunk).metadata.binary_search(node).is_ok())
        };
        self.chunks().iter().copied().filter(is_user)
    }

    /// Every `blockaddress` and `uselistorder_bb`. This needs every chunk to have been read.
    pub fn block_addresses(&self) -> Vec<BlockAddress> {
        self.block_addresses_in(self.chunks().iter())
    }

    /// Those that name a block of one function.
    pub fn block_addresses_of(&self, function: &Symbol) -> Vec<BlockAddress> {
        let mut users: Vec<_> = self.references(function).iter().map(|it| self.index_at(it.start())).collect();
        users.dedup();
        let mut addresses = self.block_addresses_in(users.into_iter().map(|index| &self.chunks()[index]));
        addresses.retain(|address| address.function == function.name);
        addresses
    }

    fn block_addresses_in<'a>(&self, chunks: impl Iterator<Item = &'a Chunk>) -> Vec<BlockAddress> {
        let mut addresses = Vec::new();
        for &chunk in chunks.filter(|&&chunk| imports::uses(&self.db, chunk).has_foreign_labels) {
            checks::undefined::for_each_foreign_label(self.tree(chunk).root(), |node, function, label| {
                let (function, block) = (function.name(), label.name());
                addresses.push(BlockAddress { range: node.range(), function, block, block_range: label.range() });
            });
        }
        addresses
    }

    /// The diagnostics of one chunk, and of the function that starts in it.
    pub fn diagnostics_in(&self, chunk: Chunk) -> impl Iterator<Item = Diagnostic> {
        self.stop_if_stale();
        let start = self.start_of(chunk);
        queries::diagnostics(&self.db, chunk).iter().map(move |diagnostic| {
            let mut diagnostic = diagnostic.clone().shifted(start);
            for related in &mut diagnostic.related {
                if let Some(item) = related.symbol.take().and_then(|symbol| self.definition(&symbol)) {
                    related.range = item.name;
                }
            }
            diagnostic
        })
    }

    /// Names that are defined twice. This is quick for a document of any size.
    pub fn duplicates(&self) -> Vec<Diagnostic> {
        checks::duplicates::check(self)
    }

    /// Private symbols that nothing uses. This needs every chunk to have been read.
    pub fn unused_symbols(&self) -> Vec<Diagnostic> {
        checks::unused::check(self)
    }

    /// Works on many chunks with all processors. The results are in order.
    pub fn map_in_parallel<T: Send>(&self, chunks: &[Chunk], work: impl Fn(&Snapshot, Chunk) -> T + Sync) -> Vec<T> {
        let in_turn = |snapshot: &Snapshot, chunks: &[Chunk]| {
            let work_unless_stale = |&chunk: &Chunk| {
                snapshot.stop_if_stale();
                work(snapshot, chunk)
            };
            chunks.iter().map(work_unless_stale).collect::<Vec<_>>()
        };
        if chunks.len() <= BATCH {
            return in_turn(self, chunks);
        }
        let batches: Vec<_> = chunks.chunks(BATCH).map(|chunks| (self.clone(), chunks)).collect();
        batches.into_par_iter().flat_map_iter(|(snapshot, chunks)| in_turn(&snapshot, chunks)).collect()
    }

    /// Checks the chunks on all processors, so that [`Snapshot::diagnostics`] only has to collect the results.
    pub fn check_in_parallel(&self) {
        if self.not_ir().is_none() {
            self.map_in_parallel(self.chunks(), |snapshot, chunk| _ = queries::diagnostics(&snapshot.db, chunk));
        }
    }

    /// Every diagnostic of the document, in the order of the text.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        if let Some(not_ir) = self.not_ir() {
            return vec![not_ir];
        }
        let mut all: Vec<_> = self.chunks().iter().flat_map(|&chunk| self.diagnostics_in(chunk)).collect();
        all.extend(self.duplicates());
        all.extend(self.unused_symbols());
        all.sort_by_key(|diagnostic| (diagnostic.range.start(), diagnostic.code));
        self.name_common_cause(&mut all);
        all
    }
}
