//! What an editor can fold.

use ll_analysis::{Content, SectionKind, Snapshot};
use ll_syntax::{ItemKind, TextRange, TextSize};

use super::outline::{Entry, blocks, nearest, nearest_modules};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Code,
    Comment,
    /// A section, or a run of items of one kind.
    Region,
}

/// Lines start at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub first_line: u32,
    pub last_line: u32,
    pub kind: FoldKind,
}

/// At most `limit` folds, the outer ones first. Blocks and comments inside functions are folded near `focus`.
pub fn folds(snapshot: &Snapshot, focus: TextSize, limit: usize) -> Vec<Fold> {
    let sections = snapshot.sections().iter().filter(|it| it.kind != SectionKind::Preamble);
    let mut ranges: Vec<_> = sections.map(|it| (it.whole(), FoldKind::Region)).collect();
    let mut details = Vec::new();
    for module in nearest_modules(snapshot, focus) {
        let functions: Vec<_> = module.functions().collect();
        if module.content() != Content::Blocks {
            ranges.extend(functions.iter().map(|function| (function.range, FoldKind::Code)));
        }
        for kind in [ItemKind::Metadata, ItemKind::Type, ItemKind::Global, ItemKind::Declare, ItemKind::AttributeGroup]
        {
            ranges.extend(module.runs_of(kind).into_iter().map(|(range, _)| (range, FoldKind::Region)));
        }
        for function in nearest(&functions, focus, 0, |it| it.range) {
            // A block without a label would fold under a line of code.
            let has_label = |it: &Entry| module.text().get_byte(it.name_range.end().into()) == Some(b':');
            details
                .extend(blocks(&module, function).into_iter().filter(has_label).map(|it| (it.range, FoldKind::Code)));
            comments(&module, function.range, &mut details);
        }
        module.gaps().for_each(|gap| comments(&module, gap, &mut details));
    }
    // The `RUN` lines before the first part of a test are no module.
    let preamble = snapshot.sections().first().filter(|it| it.kind == SectionKind::Preamble);
    if let Some(preamble) = preamble.filter(|it| it.content(snapshot.text()) == Content::Other) {
        comments(snapshot, preamble.range, &mut details);
    }
    details.sort_by_key(|(range, _)| u32::from(range.start()).abs_diff(focus.into()));
    let line = |offset: TextSize| snapshot.text().byte_to_line(offset.into()) as u32;
    let fold = |(range, kind): (TextRange, FoldKind)| {
        let fold = Fold { first_line: line(range.start()), last_line: line(range.end().checked_sub(1.into())?), kind };
        (fold.first_line < fold.last_line).then_some(fold)
    };
    let mut folds: Vec<_> = ranges.into_iter().chain(details).filter_map(fold).take(limit).collect();
    folds.sort_by_key(|fold| (fold.first_line, std::cmp::Reverse(fold.last_line)));
    folds.dedup_by_key(|fold| fold.first_line);
    folds
}

/// Adds each run of lines that have only a comment.
fn comments(snapshot: &Snapshot, within: TextRange, found: &mut Vec<(TextRange, FoldKind)>) {
    let text = snapshot.slice(within);
    let mut run: Option<TextRange> = None;
    for comment in snapshot.comments_in(within).into_iter().filter(|comment| comment.is_first_on_line) {
        let comment = comment.range - within.start();
        let follows = |run: &TextRange| {
            let between = text[TextRange::new(run.end(), comment.start())].trim_matches([' ', '\t']);
            matches!(between, "\n" | "\r\n" | "\r")
        };
        match run.as_mut().filter(|run| follows(run)) {
            Some(run) => *run = run.cover(comment),
            // A comment at the very start follows an item on its line.
            None if comment.start() == 0.into() || !text[..usize::from(comment.start())].contains(['\n', '\r']) => {
                let is_first = within.start() == snapshot.range().start();
                run = is_first.then_some(comment);
            }
            None => found.extend(run.replace(comment).map(|run| (run + within.start(), FoldKind::Comment))),
        }
    }
    found.extend(run.map(|run| (run + within.start(), FoldKind::Comment)));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    #[track_caller]
    fn check(text: &str) {
        for fixture in fixtures(text).into_iter().chain(fixtures(&text.replace('\n', "\r\n"))) {
            let line = |offset: TextSize| fixture.document.text().byte_to_line(offset.into()) as u32;
            let mut expected: Vec<_> = fixture.marked.iter().map(|it| (line(it.start()), line(it.end()))).collect();
            expected.sort_unstable();
            let found = folds(&fixture.document, fixture.cursor, 100);
            assert_eq!(found.iter().map(|it| (it.first_line, it.last_line)).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn functions_blocks_metadata_and_comments() {
        check(
            "«; RUN: a\n; RUN: b»\n\n; alone\n@g = global i8 0 ; after\n; alone\n«define void @f() {\n\
             «; CHECK: a\n  ; CHECK-NEXT: b»\n %a = add i8 1, 1\n br label %l\n«l:\n ret void»\n}»\n\
             «!a = !{!0}\n\n!0 = !{}»\n«/* one\ntwo */»",
        );
    }

    #[test]
    fn sections_fold_whatever_they_hold() {
        check("«; RUN: split-file\n; RUN: b»\n«;--- a.ll\n«define void @f() {\n ret void\n}»»\n«;--- b.c\nint a = {;»");
    }
}
