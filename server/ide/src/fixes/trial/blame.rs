//! Compares the diagnostics before and after some fixes, and finds the fixes that have failed.
//!
//! Checks do not look at what is already in doubt, so a fix may uncover errors that it has not caused. Those do not
//! count against it.

use std::collections::BTreeSet;

use ll_analysis::{Code, Diagnostic, Severity, Snapshot, line_range};
use ll_syntax::{TextRange, TextSize};
use ll_transform::excerpt::stops_parser;
use rustc_hash::FxHashSet;

use super::{Attempt, Remains, merged_edits};

/// Indices of attempts.
#[derive(Default)]
pub(in crate::fixes) struct Blame {
    pub failed: BTreeSet<usize>,
    /// A new error is far from all edits, and any of these may have caused it.
    pub suspected: BTreeSet<usize>,
    pub remains: Remains,
}

impl Blame {
    pub fn is_empty(&self) -> bool {
        self.failed.is_empty() && self.suspected.is_empty()
    }
}

/// What the checks have passed over because of a fault.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hidden {
    Nothing,
    /// The rest of its statement, and the types at the uses of that statement's result.
    Statement,
    /// That, and whatever depends on the numbers of the function's unnamed values.
    Numbering,
    Anything,
}

fn hidden_by(attempt: &Attempt) -> Hidden {
    use Code::*;
    match attempt.fault.map(|(code, _)| code) {
        Some(Syntax | Fragment | DuplicateName | DeclaredAndDefined) => Hidden::Anything,
        Some(ObsoleteCall) => Hidden::Numbering,
        Some(UnknownKeyword | InvalidFlag | InvalidCast | InvalidOperand | InvalidIndex | NamedVoid) => {
            Hidden::Statement
        }
        Some(PointerToPtr | RemovedConstantExpression | InexactFloat | StringLength) => Hidden::Statement,
        Some(TypeMismatch) if attempt.adds_lines() => Hidden::Statement,
        // The fix only respells what is there.
        _ if attempt.fix.keeps_meaning => Hidden::Statement,
        _ => Hidden::Nothing,
    }
}

/// `snapshot`, the attempts and `before` are of the old text, and `after` is of the new one.
pub(in crate::fixes) fn blame(
    snapshot: &Snapshot,
    attempts: &[Attempt],
    before: &[Diagnostic],
    after: &[Diagnostic],
) -> Blame {
    let mut blame = Blame::default();
    if attempts.iter().all(Attempt::undoes_a_paste) {
        return blame;
    }
    let comparison = Comparison::new(snapshot, attempts, before);
    let remaining: FxHashSet<_> = after.iter().map(|it| (it.code, comparison.origin(it.range.start()))).collect();
    for (index, attempt) in attempts.iter().enumerate() {
        if attempt.fault.is_some_and(|(code, range)| remaining.contains(&(code, comparison.anchor(range.start())))) {
            blame.failed.insert(index);
        }
    }
    let line = attempts.first().map(|it| line_range(snapshot.text(), it.place().start())).unwrap_or_default();
    blame.remains.warnings = after.iter().filter(|it| it.severity() == Severity::Warning).count();
    let mut suspected_items = FxHashSet::default();
    for error in after.iter().filter(|it| it.is_error()) {
        let cause = comparison.cause(error);
        blame.remains.errors += 1;
        blame.remains.new_errors += usize::from(!matches!(cause, Cause::WasThere));
        blame.remains.errors_on_the_line += usize::from(
            error.code != Code::UndefinedMetadata && line.contains_inclusive(comparison.origin(error.range.start())),
        );
        match cause {
            Cause::WasThere | Cause::WasHidden => {}
            Cause::Attempts(culprits) => blame.failed.extend(culprits),
            Cause::Somewhere(item) => _ = suspected_items.insert(item),
        }
    }
    for item in suspected_items {
        blame.suspected.extend(comparison.attempts_in(item));
    }
    blame
}

enum Cause {
    WasThere,
    WasHidden,
    Attempts(Vec<usize>),
    /// One of the attempts in this range.
    Somewhere(TextRange),
}

/// One edit, in the old text and in the new.
struct Change {
    attempt: usize,
    old: TextRange,
    new: TextRange,
}

struct Comparison<'a> {
    snapshot: &'a Snapshot,
    attempts: &'a [Attempt],
    changes: Vec<Change>,
    /// Where each attempt is needed, with its index, in order.
    places: Vec<(TextSize, usize)>,
    errors_by_place: FxHashSet<(Code, TextSize)>,
    /// With the start of the item. Moved text takes its errors along, and some are reported only once in a function.
    errors_by_message: FxHashSet<(&'a str, TextSize)>,
    items_with_errors: FxHashSet<TextSize>,
    /// If not, LLVM may have had no chance to find an error.
    llvm_has_read_all: bool,
}

impl<'a> Comparison<'a> {
    fn new(snapshot: &'a Snapshot, attempts: &'a [Attempt], before: &'a [Diagnostic]) -> Self {
        let mut changes: Vec<Change> = Vec::new();
        for (attempt, edit) in merged_edits(attempts) {
            let start = edit.range.start();
            let start = changes.last().map_or(start, |last| last.new.end() + (start - last.old.end()));
            changes.push(Change { attempt, old: edit.range, new: TextRange::at(start, TextSize::of(&edit.text)) });
        }
        let mut places: Vec<_> = attempts.iter().map(|attempt| attempt.place().start()).zip(0..).collect();
        places.sort_unstable();
        let mut comparison = Comparison {
            snapshot,
            attempts,
            changes,
            places,
            errors_by_place: FxHashSet::default(),
            errors_by_message: FxHashSet::default(),
            items_with_errors: FxHashSet::default(),
            llvm_has_read_all: !before.iter().any(|it| stops_parser(it) && it.code != Code::LlvmVerify),
        };
        let mut item = TextRange::default();
        for error in before.iter().filter(|it| it.is_error()) {
            if !item.contains(error.range.start()) {
                item = comparison.item_at(error.range.start());
            }
            comparison.errors_by_place.insert((error.code, comparison.anchor(error.range.start())));
            comparison.errors_by_message.insert((&error.message, item.start()));
            comparison.items_with_errors.insert(item.start());
        }
        comparison
    }

    fn change_before(&self, new_offset: TextSize) -> Option<&Change> {
        self.changes[..self.changes.partition_point(|it| it.new.start() <= new_offset)].last()
    }

    /// The old offset for a new one. All that an edit has written comes from its start.
    fn origin(&self, new_offset: TextSize) -> TextSize {
        match self.change_before(new_offset) {
            Some(change) if change.new.contains(new_offset) => change.old.start(),
            Some(change) => change.old.end() + (new_offset - change.new.end()),
            None => new_offset,
        }
    }

    /// What [`Self::origin`] gives for the text that was at an old offset.
    fn anchor(&self, old_offset: TextSize) -> TextSize {
        match self.changes[..self.changes.partition_point(|it| it.old.start() <= old_offset)].last() {
            Some(change) if change.old.contains(old_offset) && !change.new.is_empty() => change.old.start(),
            _ => old_offset,
        }
    }

    fn item_at(&self, offset: TextSize) -> TextRange {
        self.snapshot.module_at(offset).item_at(offset).map_or(TextRange::empty(offset), |item| item.range)
    }

    fn statement_at(&self, offset: TextSize) -> TextRange {
        let tree = self.snapshot.module_at(offset).tree_at(offset);
        tree.statement_at(offset).map_or(TextRange::empty(offset), |node| node.range())
    }

    fn attempts_in(&self, range: TextRange) -> impl Iterator<Item = usize> {
        let from = self.places.partition_point(|(place, _)| *place < range.start());
        self.places[from..].iter().take_while(move |(place, _)| *place <= range.end()).map(|(_, index)| *index)
    }

    fn changes_in(&self, range: TextRange) -> impl Iterator<Item = &Change> {
        let from = self.changes.partition_point(|it| it.old.end() < range.start());
        self.changes[from..].iter().take_while(move |it| it.old.start() <= range.end())
    }

    fn hides(&self, range: TextRange, wanted: Hidden) -> bool {
        self.attempts_in(range).any(|index| hidden_by(&self.attempts[index]) >= wanted)
    }

    fn cause(&self, error: &Diagnostic) -> Cause {
        let origin = self.origin(error.range.start());
        if self.errors_by_place.contains(&(error.code, origin)) {
            return Cause::WasThere;
        }
        let item = self.item_at(origin);
        if self.errors_by_message.contains(&(error.message.as_str(), item.start())) {
            return Cause::WasThere;
        }
        if let Some(writer) = self.change_before(error.range.start()).filter(|it| it.new.contains_range(error.range)) {
            return Cause::Attempts(vec![writer.attempt]);
        }
        let statement = self.statement_at(origin);
        // A new line may be out of place, and a variable may stand where only a constant may.
        let has_moved_code_wrongly = |change: &&Change| {
            let overlaps = change.new.start() < error.range.end() && error.range.start() < change.new.end();
            (overlaps || error.code == Code::LlvmVerify) && self.attempts[change.attempt].adds_lines()
        };
        let movers: Vec<_> = self.changes_in(statement).filter(has_moved_code_wrongly).map(|it| it.attempt).collect();
        if !movers.is_empty() {
            return Cause::Attempts(movers);
        }
        if self.was_hidden(error, statement, item) {
            return Cause::WasHidden;
        }
        let editors: Vec<_> = self.changes_in(statement).map(|change| change.attempt).collect();
        if !editors.is_empty() {
            return Cause::Attempts(editors);
        }
        let scope = if self.attempts_in(item).next().is_some() { item } else { self.snapshot.range() };
        let was_unread = error.code.is_from_llvm() && !self.llvm_has_read_all;
        if was_unread || self.hides(scope, Hidden::Anything) { Cause::WasHidden } else { Cause::Somewhere(scope) }
    }

    fn was_hidden(&self, error: &Diagnostic, statement: TextRange, item: TextRange) -> bool {
        // A warning hides nothing where there was no error.
        if !self.items_with_errors.contains(&item.start()) {
            return false;
        }
        if self.hides(statement, Hidden::Statement) {
            return true;
        }
        if error.code != Code::TypeMismatch {
            return !error.code.is_from_llvm() && self.hides(item, Hidden::Numbering);
        }
        let definition = error.related.first().map(|it| self.statement_at(self.origin(it.range.start())));
        let mut at_definition = definition.into_iter().flat_map(|statement| self.attempts_in(statement));
        // The type of an obsolete call's result does change.
        at_definition.any(|index| matches!(hidden_by(&self.attempts[index]), Hidden::Statement | Hidden::Anything))
    }
}
