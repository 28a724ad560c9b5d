//! What the workspace's `.ll` files define. Nothing is read until a request needs it, and then only so much.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use ll_analysis::Snapshot;
use ll_driver::DocumentVersion;
use ll_ide::Unit;
use ll_ide::navigate::{self, EntryKind};
use ll_syntax::{Name, Symbol};
use parking_lot::{Condvar, Mutex};
use tower_lsp_server::ls_types::{self as lsp, Uri};

use super::abilities::Kinds;
use super::convert::Lines;
use super::navigation::{flat_symbol, symbol_kind};
use super::open_document::Revision;
use super::sources::file_path;
use crate::files::TextFile;

const MAX_ENTRIES: usize = 1_000_000;
const MAX_DEFINITIONS: usize = 1_000_000;
const MAX_FILE_SIZE: u64 = 64 << 20;
const MAX_RESULTS: usize = 256;
/// After this long, a request gets what has been found so far, and the search goes on.
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_AGE: Duration = Duration::from_secs(30);

struct Definition {
    symbol: Symbol,
    kind: EntryKind,
    range: lsp::Range,
    is_external: bool,
}

struct IndexedFile {
    stamp: (Option<SystemTime>, u64),
    definitions: Vec<Definition>,
}

#[derive(Default)]
struct Index {
    folders: Vec<PathBuf>,
    files: HashMap<PathBuf, Arc<IndexedFile>>,
    is_searching: bool,
    /// The last search: the folder that it has started with, and until when it is good enough.
    searched: Option<(Option<PathBuf>, Instant)>,
}

#[derive(Default)]
pub struct Workspace {
    index: Mutex<Index>,
    finished: Condvar,
}

fn definitions(snapshot: &Snapshot, unit: Unit) -> Vec<Definition> {
    let lines = Lines { text: snapshot.text(), unit };
    let convert =
        |(symbol, kind, range, is_external)| Definition { symbol, kind, range: lines.range(range), is_external };
    navigate::definitions(snapshot).into_iter().map(convert).collect()
}

/// A file that cannot be read, or that makes us panic, defines nothing.
fn definitions_in_file(path: &Path, unit: Unit) -> Vec<Definition> {
    let Ok(file) = TextFile::read(path) else { return Vec::new() };
    std::panic::catch_unwind(|| definitions(&ll_driver::open(&file.text, None), unit)).unwrap_or_default()
}

/// A definition that matches a query. Only one in an open document has a `uri`.
struct Match<'a, S> {
    score: S,
    path: Option<&'a Path>,
    uri: Option<&'a Uri>,
    definition: &'a Definition,
}

impl<S: Ord> Match<'_, S> {
    fn rank(&self) -> (&S, bool, Option<&std::ffi::OsStr>, lsp::Position) {
        (&self.score, self.uri.is_none(), self.path.map(Path::as_os_str), self.definition.range.start)
    }
}

/// How a request sees the workspace.
pub struct Search {
    pub workspace: Arc<Workspace>,
    /// These count as they are in the editor, not on the disk.
    pub open: Vec<Revision>,
    pub unit: Unit,
}

impl Workspace {
    pub fn change_folders(&self, added: &[Uri], removed: &[Uri]) {
        let mut index = self.index.lock();
        index.folders.retain(|folder| !removed.iter().any(|uri| file_path(uri).as_ref() == Some(folder)));
        index.folders.extend(added.iter().filter_map(file_path));
        index.searched = None;
    }

    /// The indexed files. `near` is a folder to look in first, which may be outside the workspace.
    fn files(self: &Arc<Self>, near: Option<&Path>, unit: Unit) -> Vec<(PathBuf, Arc<IndexedFile>)> {
        let mut index = self.index.lock();
        let is_fresh = index.searched.as_ref().is_some_and(|(first, until)| {
            Instant::now() < *until
                && (near.is_none_or(|near| index.folders.iter().any(|it| near.starts_with(it)))
                    || first.as_deref() == near)
        });
        if !is_fresh && !index.is_searching {
            let (workspace, near, folders) = (self.clone(), near.map(Path::to_owned), index.folders.clone());
            let thread = std::thread::Builder::new().stack_size(crate::STACK_SIZE);
            index.is_searching = thread.spawn(move || workspace.search(near, &folders, unit)).is_ok();
        }
        self.finished.wait_while_for(&mut index, |index| index.is_searching, PATIENCE);
        index.files.iter().map(|(path, file)| (path.clone(), file.clone())).collect()
    }

    fn search(&self, near: Option<PathBuf>, folders: &[PathBuf], unit: Unit) {
        let start = Instant::now();
        // IR is mostly build output, which version control ignores.
        let walk = |folder: &PathBuf, depth| {
            ignore::WalkBuilder::new(folder).standard_filters(false).hidden(true).max_depth(depth).build()
        };
        let entries = near.iter().flat_map(|it| walk(it, Some(1))).chain(folders.iter().flat_map(|it| walk(it, None)));
        let (mut seen, mut count) = (HashSet::new(), 0);
        for entry in entries.take(MAX_ENTRIES).flatten().filter(|it| it.path().extension().is_some_and(|it| it == "ll"))
        {
            let metadata = entry.metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_FILE_SIZE);
            let Some(metadata) = metadata else { continue };
            if !seen.insert(entry.path().to_owned()) {
                continue;
            }
            let stamp = (metadata.modified().ok(), metadata.len());
            let known = self.index.lock().files.get(entry.path()).filter(|it| it.stamp == stamp).cloned();
            let file = known.unwrap_or_else(|| {
                Arc::new(IndexedFile { stamp, definitions: definitions_in_file(entry.path(), unit) })
            });
            count += file.definitions.len();
            self.index.lock().files.insert(entry.into_path(), file);
            if count > MAX_DEFINITIONS {
                tracing::warn!(
                    "the workspace has more than {MAX_DEFINITIONS} definitions, and the rest are not searched"
                );
                break;
            }
        }
        let mut index = self.index.lock();
        index.files.retain(|path, _| seen.contains(path));
        // A small workspace is searched for each request, and a large one now and then.
        index.searched = Some((
            near,
            Instant::now() + (start.elapsed().saturating_sub(Duration::from_millis(50)) * 20).min(MAX_AGE),
        ));
        index.is_searching = false;
        self.finished.notify_all();
    }
}

impl Search {
    /// The best definitions by a score, where lower is better.
    fn best<S: Ord>(
        &self,
        near: Option<&Path>,
        score: impl Fn(Option<&Path>, &Definition) -> Option<S>,
    ) -> Vec<(Symbol, EntryKind, lsp::Location)> {
        let of_open = |revision: &Revision| {
            Some((revision.document.uri.clone(), revision.read(|it| definitions(it, self.unit)).ok()?))
        };
        let open: Vec<_> = self.open.iter().filter_map(of_open).map(|(uri, all)| (file_path(&uri), uri, all)).collect();
        let mut files = self.workspace.files(near, self.unit);
        files.retain(|(path, _)| open.iter().all(|it| it.0.as_ref() != Some(path)));

        let in_open =
            open.iter().flat_map(|(path, uri, all)| all.iter().map(move |it| (path.as_deref(), Some(uri), it)));
        let on_disk = files
            .iter()
            .flat_map(|(path, file)| file.definitions.iter().map(move |it| (Some(path.as_path()), None, it)));
        let scored = |(path, uri, definition)| Some(Match { score: score(path, definition)?, path, uri, definition });
        let mut found: Vec<_> = in_open.chain(on_disk).filter_map(scored).collect();
        let order = |a: &Match<S>, b: &Match<S>| a.rank().cmp(&b.rank());
        if found.len() > MAX_RESULTS {
            found.select_nth_unstable_by(MAX_RESULTS, order);
            found.truncate(MAX_RESULTS);
        }
        found.sort_by(order);
        let result = |Match { path, uri, definition: it, .. }: Match<S>| {
            let uri = uri.cloned().or_else(|| Uri::from_file_path(path?))?;
            Some((it.symbol.clone(), it.kind, lsp::Location::new(uri, it.range)))
        };
        found.into_iter().filter_map(result).collect()
    }

    /// A mangled name holds the words of its source name in order, so `a::b` needs no demangling to match.
    pub fn symbols(&self, query: &str, kinds: Kinds) -> Vec<lsp::SymbolInformation> {
        let query = query.trim_start_matches(['@', '%']).to_ascii_lowercase();
        let words: Vec<_> =
            query.split([':', ' ', '(', ')', '<', '>', ',', '"']).filter(|word| !word.is_empty()).collect();
        let score = |_: Option<&Path>, it: &Definition| {
            let name = it.symbol.name.text()?;
            let after = |rest: &'_ [u8], word: &&str| {
                rest.windows(word.len())
                    .position(|it| it.eq_ignore_ascii_case(word.as_bytes()))
                    .map(|at| at + word.len())
            };
            words.iter().try_fold(0, |start, word| Some(start + after(&name.as_bytes()[start..], word)?))?;
            Some(if words.is_empty() { 0 } else { name.len() })
        };
        let information = |(symbol, kind, location): (Symbol, _, _)| match ll_analysis::demangle(&symbol.name) {
            Some(name) => flat_symbol(name, symbol_kind(kind, kinds), location, Some(symbol.to_string())),
            None => flat_symbol(symbol.to_string(), symbol_kind(kind, kinds), location, None),
        };
        self.best(None, score).into_iter().map(information).collect()
    }

    /// Where a global that `from` only declares is defined, the nearest file first.
    pub fn definitions_of(&self, name: &Name, from: &Uri) -> Vec<lsp::Location> {
        let from = file_path(from);
        let score = |path: Option<&Path>, it: &Definition| {
            let shared = || {
                path.zip(from.as_deref())
                    .map(|(a, b)| a.components().zip(b.components()).take_while(|(a, b)| a == b).count())
            };
            (it.is_external && it.symbol.name == *name).then(|| std::cmp::Reverse(shared()))
        };
        self.best(from.as_deref().and_then(Path::parent), score).into_iter().map(|it| it.2).collect()
    }
}
