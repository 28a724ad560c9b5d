//! The queries that run the checks on a chunk, and join the parts of a function that spans several.

use ll_syntax::{ItemKind, Name, Namespace, Node, Symbol, TextRange, TextSize, ast};
use rustc_hash::FxHashSet;

use crate::checks::{self, Checker};
use crate::db::{Chunk, Db};
use crate::demangle::demangle;
use crate::diagnostic::Diagnostic;
use crate::function::{Function, LocalKind};
use crate::imports::{imports, uses};
use crate::statement::{FunctionPart, PackedPart};
use crate::symbols::Site;

#[derive(PartialEq, Eq)]
struct Checked {
    diagnostics: Vec<Diagnostic>,
    /// By item index, the parts of functions that other chunks share.
    parts: Vec<(usize, PackedPart)>,
}

/// Runs every check that needs no other chunk's text.
fn check_chunk(db: &dyn Db, chunk: Chunk) -> Checked {
    let (contents, imports, tree) = (chunk.contents(db), imports(db, chunk), db.tree(chunk));
    let mut checker = Checker::new(db, imports, chunk.module(db).llvm(db));
    let mut parts = Vec::new();
    checks::tree(&mut checker, &tree);
    for node in tree.root().nodes() {
        checker.item =
            contents.items.partition_point(|item| item.range.start() <= node.range().start()).saturating_sub(1);
        checks::item(&mut checker, node);
        let Some(function) = ast::Function::cast(node) else { continue };
        let part = FunctionPart::new(function, imports, Some(&mut checker));
        if contents.is_partial(checker.item) {
            parts.push((checker.item, PackedPart::new(part)));
        } else {
            checks::function(db, &Function::new(db, vec![(TextSize::new(0), &part)]), &mut checker.diagnostics);
        }
    }
    Checked { diagnostics: checker.diagnostics, parts }
}

/// Kept, so that a keystroke in a large function does not parse its other chunks.
#[salsa::tracked(returns(ref))]
fn shared_chunk(db: &dyn Db, chunk: Chunk) -> Checked {
    check_chunk(db, chunk)
}

/// The diagnostics of a chunk, and of a function that starts in it and reaches beyond.
#[salsa::tracked(returns(ref))]
pub(crate) fn diagnostics(db: &dyn Db, chunk: Chunk) -> Vec<Diagnostic> {
    let contents = chunk.contents(db);
    let is_shared = contents.continues || contents.starts_in_body();
    let mut diagnostics =
        if is_shared { shared_chunk(db, chunk).diagnostics.clone() } else { check_chunk(db, chunk).diagnostics };
    if contents.continues && contents.items.last().is_some_and(|item| item.kind == ItemKind::Define) {
        let site = Site { chunk, item: contents.items.len() as u32 - 1 };
        with_function(db, site, TextSize::new(0), None, |function| checks::function(db, function, &mut diagnostics));
    }
    if crate::allow::has_mark(db, chunk) {
        crate::allow::check(&db.tree(chunk), &mut diagnostics);
    }
    if uses(db, chunk).has_foreign_labels {
        let table = chunk.module(db).symbols(db);
        let labels_of = |function| {
            let &[site] = table.all(&Symbol::new(Namespace::Global, function)) else { return None };
            labels(db, site.chunk, site.item).as_ref()
        };
        checks::undefined::foreign_labels(db.tree(chunk).root(), labels_of, &mut diagnostics);
    }
    diagnostics
}

/// The names of a function's blocks, for `blockaddress`.
#[salsa::tracked(returns(ref))]
fn labels(db: &dyn Db, chunk: Chunk, item: u32) -> Option<FxHashSet<Name>> {
    with_function(db, Site { chunk, item }, TextSize::new(0), None, |function| {
        function.locals.iter().filter(|local| local.kind == LocalKind::Block).map(|local| local.name.clone()).collect()
    })
}

/// For each item, its demangled name. Editors ask for the outline after every edit, and C++ is slow to demangle.
#[salsa::tracked(returns(ref))]
pub(crate) fn source_names(db: &dyn Db, chunk: Chunk) -> Box<[Option<Box<str>>]> {
    let contents = chunk.contents(db);
    let text = String::from(&contents.text);
    let name = |item: &ll_syntax::Item| demangle(&Name::from_token(&text[item.name])).map(Into::into);
    contents.items.iter().map(name).collect()
}

/// The later chunks of the item at `site`. In each, it is the first item.
pub(crate) fn continuations(db: &dyn Db, site: Site) -> impl Iterator<Item = Chunk> {
    let next = move |site: Site| {
        let is_last = site.item as usize + 1 == site.chunk.contents(db).items.len();
        if is_last { site.chunk.continuation(db) } else { None }
    };
    std::iter::successors(next(site), move |&chunk| next(Site { chunk, item: 0 }))
}

/// Reads the function at `site`, with offsets as if its first chunk stood at `start`. With a `focus`, the
/// parts that have nothing to do with that range and name are left out.
pub(crate) fn with_function<T>(
    db: &dyn Db,
    site: Site,
    start: TextSize,
    focus: Option<(TextRange, Option<&Name>)>,
    read: impl FnOnce(&Function) -> T,
) -> Option<T> {
    let (contents, index) = (site.chunk.contents(db), site.item as usize);
    if !contents.is_partial(index) {
        let (tree, range) = (db.tree(site.chunk), contents.items.get(index)?.range);
        let node = tree.root().nodes().find(|node: &Node| node.range().start() == range.start())?;
        let part = FunctionPart::new(ast::Function::cast(node)?, imports(db, site.chunk), None);
        return Some(read(&Function::new(db, vec![(start, &part)])));
    }
    let (mut parts, mut next_start) = (Vec::new(), start);
    let (mut is_in_block, mut skipped_number) = (false, None);
    for (chunk, item) in std::iter::once((site.chunk, index)).chain(continuations(db, site).map(|chunk| (chunk, 0))) {
        let (_, part) = shared_chunk(db, chunk).parts.iter().find(|(index, _)| *index == item)?;
        let range = TextRange::at(next_start, chunk.contents(db).len());
        let is_unrelated = |(wanted, name): (TextRange, Option<&Name>)| {
            wanted.intersect(range).is_none() && name.is_none_or(|name| !part.mentions(name))
        };
        if is_in_block && part.is_plain && focus.is_some_and(is_unrelated) {
            skipped_number = part.last_number.or(skipped_number);
        } else {
            parts.push((next_start, part.unpack(skipped_number.take())));
        }
        (next_start, is_in_block) = (range.end(), part.ends_in_block);
    }
    Some(read(&Function::new(db, parts.iter().map(|(start, part)| (*start, part)).collect())))
}
