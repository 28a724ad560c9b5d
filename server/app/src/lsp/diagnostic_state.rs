//! What is known of one document's diagnostics, and how each edit and each finished check changes that.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use ll_analysis::{Chunk, Code, Diagnostic, Snapshot};
use ll_syntax::{ItemKind, TextRange, TextSize};
use parking_lot::Mutex;

/// After a change in more places, the rest waits for the check of the whole module.
const MAX_EDITED_PLACES: usize = 4;

#[derive(Clone, Default)]
pub struct DiagnosticState {
    /// Our own for this version, as far as they are known.
    own: Arc<[Diagnostic]>,
    /// The chunks that had some. They are checked first, so that theirs do not flicker.
    marked: Vec<Chunk>,
    /// Every chunk has been checked at some time, so checking all again is quick.
    is_swept: bool,
    /// Errors of our own on text that LLVM has accepted.
    overruled: HashSet<(Code, TextRange)>,
    /// Where the text has changed since LLVM last looked.
    edited: Vec<TextRange>,
    /// LLVM's last findings, moved along with the text.
    from_llvm: Vec<Diagnostic>,
    /// An edit has taken one of those away that LLVM may well find again.
    lost_from_llvm: bool,
    /// What a compile or a view has found. Each lasts until its item is edited or compiled again.
    from_codegen: Vec<Diagnostic>,
    /// For a text with sections, the diagnostics of each by the hash of its text, with offsets from its start.
    pub sections: Arc<Mutex<HashMap<u64, Vec<Diagnostic>>>>,
    /// What the client has been sent for this version.
    published: Option<Arc<[Diagnostic]>>,
}

/// The events.
impl DiagnosticState {
    pub fn version_ended(&mut self) {
        self.published = None;
    }

    pub fn llvm_changed(&mut self) {
        (self.from_llvm, self.from_codegen, self.overruled, self.sections) = Default::default();
    }

    /// `range` of the text `before` is about to be replaced by `length` bytes.
    pub fn text_edited(&mut self, before: &Snapshot, range: TextRange, length: TextSize) {
        let item = |diagnostic: &Diagnostic| before.item_at(diagnostic.range.start()).map(|item| item.range);
        self.from_codegen.retain(|it| item(it).is_some_and(|item| item.intersect(range).is_none()));
        // Text typed right before or after a range does not become part of it.
        let moved = |old: TextRange| match old {
            _ if old.start() >= range.end() => Some(old - range.len() + length),
            _ if old.end() <= range.start() => Some(old),
            _ => None,
        };
        let follow = |diagnostic: &mut Diagnostic| {
            diagnostic.related.retain(|related| moved(related.range).is_some());
            diagnostic.ranges_mut().all(|range| moved(*range).map(|new| *range = new).is_some())
        };
        let count = self.from_llvm.len();
        self.from_llvm.retain_mut(follow);
        self.from_codegen.retain_mut(follow);
        self.lost_from_llvm |= self.from_llvm.len() < count;
        self.overruled = self.overruled.drain().filter_map(|(code, range)| Some((code, moved(range)?))).collect();
        self.edited = self.edited.iter().filter_map(|&old| moved(old)).collect();
        self.edited.push(TextRange::at(range.start(), length));
        self.edited.drain(..self.edited.len().saturating_sub(MAX_EDITED_PLACES));
    }

    pub fn own_checked(&mut self, own: Vec<Diagnostic>, marked: Vec<Chunk>, is_sweep: bool) {
        self.own = own.into_iter().filter(|it| !self.is_overruled(it)).collect();
        self.marked = marked;
        self.is_swept |= is_sweep;
    }

    pub fn sections_checked(&mut self, all: Vec<Diagnostic>) {
        let (from_llvm, own): (_, Vec<_>) = all.into_iter().partition(|it| it.code.source() == "llvm");
        (self.own, self.from_llvm) = (own.into(), from_llvm);
    }

    pub fn items_judged(&mut self, verdicts: Vec<(TextRange, Vec<Diagnostic>)>) {
        for (item, diagnostics) in verdicts {
            self.from_llvm.retain(|old| !item.contains_range(old.range));
            self.from_llvm.extend(diagnostics);
        }
        (self.edited, self.lost_from_llvm) = Default::default();
    }

    pub fn module_judged(&mut self, from_llvm: Vec<Diagnostic>, overruled: &[Diagnostic]) {
        self.overruled.extend(overruled.iter().map(|it| (it.code, it.range)));
        self.own = self.own.iter().filter(|it| !self.is_overruled(it)).cloned().collect();
        (self.from_llvm, self.edited, self.lost_from_llvm) = (from_llvm, Vec::new(), false);
    }

    /// Replaces what code generation has found in `scope`, and returns whether that has changed anything.
    pub fn compiled(&mut self, scope: TextRange, found: &[Diagnostic]) -> bool {
        let elsewhere = self.from_codegen.iter().filter(|old| !scope.contains_range(old.range));
        let mut all: Vec<_> = elsewhere.chain(found).cloned().collect();
        all.sort_by_key(|it| (it.range.start(), it.message.clone()));
        all.dedup();
        std::mem::replace(&mut self.from_codegen, all) != self.from_codegen
    }

    /// What to send, unless the client has just that for this version.
    pub fn publish(&mut self, drop_allowed: impl FnOnce(&mut Vec<Diagnostic>)) -> Option<Arc<[Diagnostic]>> {
        let mut all: Vec<_> = self.own.iter().chain(&self.from_llvm).chain(&self.from_codegen).cloned().collect();
        all.sort_by_key(|diagnostic| diagnostic.range.start());
        drop_allowed(&mut all);
        ll_ide::keep_most_severe(&mut all);
        if self.published.as_deref() == Some(&all) {
            return None;
        }
        Some(self.published.insert(all.into()).clone())
    }
}

/// The questions.
impl DiagnosticState {
    pub fn own(&self) -> Arc<[Diagnostic]> {
        self.own.clone()
    }

    pub fn marked(&self) -> &[Chunk] {
        &self.marked
    }

    pub fn is_swept(&self) -> bool {
        self.is_swept
    }

    pub fn edited(&self) -> &[TextRange] {
        &self.edited
    }

    /// What the user sees, given some of our own.
    pub fn shown(&self, own: impl IntoIterator<Item = Diagnostic>) -> impl Iterator<Item = Diagnostic> {
        own.into_iter().filter(|it| !self.is_overruled(it)).chain(self.from_llvm.iter().cloned())
    }

    /// Whether one of LLVM's findings might come or go once LLVM has looked again.
    pub fn may_flicker(&self, text: &Snapshot) -> bool {
        self.lost_from_llvm || !self.doubtful_places(text).is_empty()
    }

    /// Where LLVM's earlier findings may no longer hold: all of them, unless the edits are inside other functions.
    pub fn doubtful_places(&self, text: &Snapshot) -> Vec<TextRange> {
        let body = |edit: &TextRange| {
            let function = text.item_at(edit.start()).filter(|item| item.kind == ItemKind::Define)?;
            let header = text.global(&function)?.header_length;
            (edit.start() > function.range.start() + header && edit.end() < function.range.end())
                .then_some(function.range)
        };
        let bodies: Option<Vec<_>> = self.edited.iter().map(body).collect();
        let is_doubtful =
            |place: &TextRange| bodies.as_ref().is_none_or(|it| it.iter().any(|body| body.contains_range(*place)));
        self.from_llvm.iter().map(|diagnostic| diagnostic.range).filter(is_doubtful).collect()
    }

    fn is_overruled(&self, diagnostic: &Diagnostic) -> bool {
        self.overruled.contains(&(diagnostic.code, diagnostic.range))
    }
}
