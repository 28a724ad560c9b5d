//! A document that the editor has open, and what is remembered of it from one version to the next.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicU64, Ordering};

use ll_analysis::{Code, Diagnostic, Document, Snapshot};
use ll_driver::{Cancelled, DocumentVersion};
use ll_ide::Unit;
use ll_syntax::{TextRange, TextSize, span};
use parking_lot::Mutex;
use tokio::task::AbortHandle;
use tower_lsp_server::ls_types::{self as lsp, Position, Uri};

use super::abilities::Abilities;
use super::convert::Lines;
use super::diagnostic_state::DiagnosticState;
use super::sources::file_path;
use crate::project::Project;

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
    project: Mutex<Arc<Project>>,
    /// The warnings and hints that the project does not want in this file.
    allowed: Mutex<Vec<Code>>,
}

pub struct State {
    pub document: Document,
    pub diagnostics: DiagnosticState,
    /// The one that is checking this version.
    pub task: Option<AbortHandle>,
}

impl OpenDocument {
    pub fn new(uri: Uri, document: Document, version: i32) -> Arc<OpenDocument> {
        let state = State { document, diagnostics: DiagnosticState::default(), task: None };
        Arc::new(OpenDocument {
            uri,
            state: Mutex::new(state),
            revision: AtomicU64::new(0),
            llvm_changes: AtomicU64::new(0),
            version: version.into(),
            version_being_edited: Mutex::default(),
            focus: AtomicU32::new(0),
            project: Mutex::default(),
            allowed: Mutex::default(),
        })
    }

    /// Stops all work on the current version, and then changes the state.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        self.revision.fetch_add(1, Ordering::Relaxed);
        state.task.take().inspect(|task| task.abort());
        state.diagnostics.version_ended();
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

    pub fn project(&self) -> Arc<Project> {
        self.project.lock().clone()
    }

    pub fn set_project(&self, project: Arc<Project>) {
        let is_excluded = file_path(&self.uri).is_some_and(|path| project.excludes(&path));
        *self.allowed.lock() = if is_excluded { Code::ALL.to_vec() } else { project.allow.clone() };
        *self.project.lock() = project;
    }

    /// Takes out what the project or a comment silences.
    pub fn drop_allowed(&self, text: &Snapshot, diagnostics: &mut Vec<Diagnostic>) {
        let allowed = self.allowed.lock().clone();
        text.drop_allowed(diagnostics, &allowed);
    }

    pub fn set_llvm(&self, version: Option<u32>) {
        self.change(|state| {
            self.llvm_changes.fetch_add(1, Ordering::Relaxed);
            state.document.set_llvm(version);
            state.diagnostics.llvm_changed();
        });
    }
}

impl State {
    pub fn edit(&mut self, range: TextRange, text: &str) {
        self.diagnostics.text_edited(&self.document, range, TextSize::of(text));
        self.document.edit(range, text);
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
    /// The same text with the LLVM of now, which changes right after the server's start. If the text is gone, this
    /// stays stale.
    pub fn renewed(&self) -> Revision {
        let _state = self.document.state.lock();
        let current = Revision { place: self.place, ..self.document.current() };
        if current.text_number == self.text_number { current } else { self.clone() }
    }

    /// Answers a request, and starts over if LLVM has changed meanwhile.
    pub fn answer<T, E: From<Cancelled>>(&self, answer: impl Fn(&Revision) -> Result<T, E>) -> Result<T, E> {
        loop {
            let current = self.renewed();
            if current.text_number != self.document.current().text_number {
                return Err(Cancelled.into());
            }
            match answer(&current) {
                Err(_) if current.is_stale() => {}
                result => return result,
            }
        }
    }

    /// The module at a position, and the position's offset.
    pub fn at(&self, position: Position, unit: Unit) -> Result<(Revision, TextSize), Cancelled> {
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

    pub fn workspace_edit(
        &self,
        snapshot: &Snapshot,
        abilities: Abilities,
        edits: Vec<ll_ide::TextEdit>,
    ) -> lsp::WorkspaceEdit {
        let lines = Lines { text: snapshot.text(), unit: abilities.unit };
        let (uri, edits) = (self.document.uri.clone(), lines.edits(ll_ide::coalesce(snapshot, edits)));
        if !abilities.versioned_edits {
            return lsp::WorkspaceEdit::new([(uri, edits)].into());
        }
        let text_document = lsp::OptionalVersionedTextDocumentIdentifier { uri, version: Some(self.version) };
        let edit = lsp::TextDocumentEdit { text_document, edits: edits.into_iter().map(lsp::OneOf::Left).collect() };
        lsp::WorkspaceEdit { document_changes: Some(lsp::DocumentChanges::Edits(vec![edit])), ..Default::default() }
    }
}

impl DocumentVersion for Revision {
    fn read<T>(&self, read: impl FnOnce(&Snapshot) -> T) -> Result<T, Cancelled> {
        let state = self.document.state.lock();
        if self.is_stale() {
            return Err(Cancelled);
        }
        let snapshot = state.document.snapshot();
        drop(state);
        let read = move || match self.place {
            Some(offset) if !snapshot.sections().is_empty() => read(&snapshot.module_at(offset)),
            _ => read(&snapshot),
        };
        ll_analysis::Cancelled::catch(AssertUnwindSafe(read)).map_err(|_| Cancelled)
    }
}
