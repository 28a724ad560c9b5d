//! The one rule for every fix. It is offered or applied only if:
//!
//! - it removes no text that did not parse, but for a token or a type in the line of a syntax error;
//! - it keeps the comments in the text that it replaces;
//! - made on a copy of the items that it touches, its diagnostic goes and no new error comes.

mod blame;
mod copy;

use ll_analysis::{Code, Diagnostic, Document, Edit, Fix, Options, Snapshot};
use ll_syntax::{Kind, Name, Namespace, Symbol, TextRange};
use rustc_hash::FxHashSet;

pub(super) use self::blame::{Blame, blame};
use self::copy::{Extent, ModuleCopy};
use ll_transform::{TextEdit, apply, text_edits};

/// When the fixes of an item fail together, each is tried alone. This bounds the bytes read for that.
const MAX_BYTES_FOR_RETRIES: usize = 8 << 20;
/// One failing fix may hide the next. After so many passes, an item that still has one is left as it is.
const PATIENT_PASSES: usize = 3;

/// A fix on trial.
#[derive(Clone)]
pub(super) struct Attempt {
    pub fix: Fix,
    /// In the order of the text.
    pub edits: Vec<TextEdit>,
    /// The diagnostic that must go.
    pub fault: Option<(Code, TextRange)>,
}

impl Attempt {
    pub fn new(snapshot: &Snapshot, diagnostic: Option<&Diagnostic>, mut fix: Fix) -> Attempt {
        // The `;` of a colour code starts no comment.
        if diagnostic.is_none_or(|it| it.code != Code::PastedText) {
            fix.edits.iter_mut().for_each(|edit| keep_comments(snapshot, edit));
        }
        Attempt { edits: text_edits(snapshot, &fix.edits), fix, fault: diagnostic.map(|it| (it.code, it.range)) }
    }

    /// No check could read the text before, so all errors after it were there.
    pub fn undoes_a_paste(&self) -> bool {
        matches!(self.fault, Some((Code::PastedText, _)))
    }

    pub fn adds_lines(&self) -> bool {
        self.fix.edits.iter().any(|edit| matches!(edit, Edit::LineBefore(..)))
    }

    /// Where the fix is needed.
    pub fn place(&self) -> TextRange {
        let first_edit = self.edits.first().map(|edit| edit.range);
        self.fault.map(|(_, range)| range).or(first_edit).unwrap_or_default()
    }
}

/// Writes the comments that an edit would drop after its new text.
fn keep_comments(snapshot: &Snapshot, edit: &mut Edit) {
    let (range, written) = match &*edit {
        Edit::Replace(range, written) => (*range, written.as_str()),
        Edit::Delete(range) => (*range, ""),
        _ => return,
    };
    let mut dropped = Vec::new();
    // An edit that starts at a `;` is inside a comment.
    for comment in snapshot.comments_in(range).into_iter().filter(|it| it.range.start() > range.start()) {
        let text = snapshot.slice(comment.range);
        if !written.contains(&*text) {
            dropped.push(text);
        }
    }
    if !dropped.is_empty() {
        *edit = Edit::Replace(range, format!("{written} {}\n", dropped.join("\n")).trim_start_matches(' ').to_owned());
    }
}

/// What is left in the items that a fix has touched. Less is better.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Remains {
    pub errors_on_the_line: usize,
    pub errors: usize,
    /// Those that the fault may have hidden.
    pub new_errors: usize,
    pub warnings: usize,
}

/// There is no result if the attempt fails.
pub(super) fn run_alone(module: &Snapshot, attempt: &Attempt) -> Option<Remains> {
    attempt.edits.first()?;
    let blame = run(module, std::slice::from_ref(attempt), Extent::Quick);
    blame.is_empty().then_some(blame.remains)
}

/// Keeps the attempts that pass. Their edits must not overlap. They are tried together, so that the time does not grow
/// with their number times the size of their function.
pub(super) fn keep_passing(module: &Snapshot, attempts: &mut Vec<Attempt>) {
    let item_of = |attempt: &Attempt| module.item_before(attempt.place().start()).map(|item| item.range);
    let mut bytes_left = MAX_BYTES_FOR_RETRIES;
    for pass in 1.. {
        let Blame { mut failed, suspected, .. } = run(module, attempts, Extent::WholeItems);
        for index in suspected {
            let cost = item_of(&attempts[index]).map_or(0, |item| usize::from(item.len())).max(1 << 10);
            bytes_left = bytes_left.saturating_sub(cost);
            if bytes_left == 0 || run_alone(module, &attempts[index]).is_none() {
                failed.insert(index);
            }
        }
        if failed.is_empty() {
            return;
        }
        if pass >= PATIENT_PASSES {
            let hopeless: FxHashSet<_> = failed.iter().map(|&index| item_of(&attempts[index])).collect();
            attempts.retain(|attempt| !hopeless.contains(&item_of(attempt)));
        } else {
            remove(attempts, |index| failed.contains(&index));
        }
    }
}

pub(super) fn remove(attempts: &mut Vec<Attempt>, is_removed: impl Fn(usize) -> bool) {
    let numbered = std::mem::take(attempts).into_iter().enumerate();
    attempts.extend(numbered.filter(|(index, _)| !is_removed(*index)).map(|(_, attempt)| attempt));
}

/// The edits of all attempts in the order of the text, each with the index of its attempt.
pub(super) fn merged_edits(attempts: &[Attempt]) -> Vec<(usize, &TextEdit)> {
    let mut all = Vec::new();
    for (index, attempt) in attempts.iter().enumerate() {
        all.extend(attempt.edits.iter().map(|edit| (index, edit)));
    }
    all.sort_by_key(|(_, edit)| (edit.range.start(), edit.range.end()));
    all
}

fn run(module: &Snapshot, attempts: &[Attempt], extent: Extent) -> Blame {
    if attempts.iter().all(Attempt::undoes_a_paste) {
        return Blame::default();
    }
    let copy = ModuleCopy::new(module, attempts, extent);
    let attempts: Vec<_> = attempts.iter().map(|attempt| copy.translate(attempt)).collect();
    let edits: Vec<_> = merged_edits(&attempts).into_iter().map(|(_, edit)| edit.clone()).collect();
    let check = |text: &str| {
        let document = Document::new(text, Options { llvm: module.llvm(), ..Options::default() });
        let mut found = document.duplicates();
        for &chunk in document.chunks() {
            module.stop_if_stale();
            found.extend(
                document
                    .diagnostics_in(chunk)
                    .filter(|it| copy.can_show(it.code) && !is_left_out_of_copy(module, &document, it)),
            );
        }
        (document, found)
    };
    let (document, before) = check(&copy.text);
    let (_, after) = check(&apply(&copy.text, &edits));
    let mut blame = blame(&document, &attempts, &before, &after);

    if before.iter().any(|it| matches!(it.code, Code::Syntax | Code::NestingLimit)) {
        let unparsed = unparsed_text(&document);
        let removes_some = |index: &usize| removes_unparsed_text(&attempts[*index], &copy.text, &unparsed);
        blame.failed.extend((0..attempts.len()).filter(removes_some));
    }
    blame
}

/// The copy has no metadata, attribute groups or implied comdats.
fn is_left_out_of_copy(module: &Snapshot, copy: &Snapshot, diagnostic: &Diagnostic) -> bool {
    let namespace = match diagnostic.code {
        Code::UndefinedMetadata => Namespace::Metadata,
        Code::UndefinedAttributeGroup => Namespace::AttributeGroup,
        Code::UndefinedComdat => return !copy.slice(diagnostic.range).starts_with('$'),
        _ => return false,
    };
    let symbol = Symbol::new(namespace, Name::from_token(&copy.slice(diagnostic.range)));
    module.definition(&symbol).is_some()
}

/// In the order of the text.
fn unparsed_text(document: &Snapshot) -> Vec<TextRange> {
    let mut ranges = Vec::new();
    for &chunk in document.chunks() {
        document.tree(chunk).root().walk(&mut |element| {
            if element.kind() == Kind::Error && !element.range().is_empty() {
                ranges.push(element.range());
            }
            true
        });
    }
    ranges
}

#[expect(clippy::disallowed_methods, reason = "text that did not parse has no model")]
fn removes_unparsed_text(attempt: &Attempt, text: &str, unparsed: &[TextRange]) -> bool {
    let is_for_syntax = matches!(attempt.fault, Some((Code::Syntax, _)));
    attempt.edits.iter().any(|edit| {
        let next = unparsed.get(unparsed.partition_point(|it| it.end() <= edit.range.start()));
        let overlaps = next.is_some_and(|it| it.start() < edit.range.end());
        let removed = &text[edit.range];
        let is_type =
            || ll_syntax::parse(&format!("%t = type {}", removed.trim_end_matches([' ', ',']))).errors.is_empty();
        overlaps && !(is_for_syntax && (ll_syntax::tokens(removed).count() <= 1 || is_type()))
    })
}
