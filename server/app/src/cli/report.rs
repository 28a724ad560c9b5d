//! Diagnostics as text for a terminal, or as JSON.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use ll_analysis::{Diagnostic, Severity, Snapshot};
use ll_ide::{MAX_SHOWN, Unit, fixes, line_range, position_of};
use ll_syntax::{TextRange, TextSize};
use serde_json::{Value, json};

/// Places further apart than this get a snippet each.
const NEARBY_LINES: usize = 12;
/// Lines may have megabytes, which nobody wants drawn.
const MAX_SNIPPET_BYTES: u32 = 20_000;
/// Some fixes search the whole module, so only the first diagnostics of a file name theirs.
const MAX_WITH_FIXES: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// With source snippets
    Human,
    /// One line each
    Short,
    /// One object a line, hints too
    Json,
}

/// Colours go only to a terminal.
pub fn write_to_stderr(text: &str) -> io::Result<()> {
    anstream::stderr().lock().write_all(text.as_bytes())
}

fn render(groups: &[Group]) -> String {
    Renderer::styled().render(groups) + "\n"
}

pub fn failure(error: &anyhow::Error) -> String {
    render(&[Group::with_title(Level::ERROR.secondary_title(format!("{error:#}")))])
}

pub fn warning(text: &str) -> String {
    render(&[Group::with_title(Level::WARNING.primary_title(text))])
}

pub fn note(text: &str) -> String {
    render(&[Group::with_title(Level::NOTE.primary_title(text))])
}

pub fn diagnostics(file: &str, snapshot: &Snapshot, diagnostics: &[Diagnostic], format: Format) -> String {
    if format == Format::Json {
        return diagnostics.iter().map(|diagnostic| format!("{}\n", json(file, snapshot, diagnostic))).collect();
    }
    let mut shown: Vec<_> = diagnostics.iter().filter(|it| it.severity() != Severity::Hint).cloned().collect();
    let left_out = ll_ide::keep_most_severe(&mut shown);
    let one = |(index, diagnostic): (usize, &Diagnostic)| match format {
        Format::Short => {
            let ((line, column), severity) = (place(snapshot, diagnostic.range.start()), diagnostic.severity());
            format!("{file}:{line}:{column}: {severity}[{}]: {}\n", diagnostic.code, diagnostic.full_message("; "))
        }
        _ => human(file, snapshot, diagnostic, index < MAX_WITH_FIXES) + "\n",
    };
    let text: String = shown.iter().enumerate().map(one).collect();
    if left_out == 0 {
        text
    } else {
        text + &note(&format!("`{file}` has {left_out} more than the {MAX_SHOWN} shown; `--format json` has all"))
    }
}

/// Both start at 1, and a column is a character.
fn place(snapshot: &Snapshot, offset: TextSize) -> (u32, u32) {
    let position = position_of(snapshot.text(), offset, Unit::Character);
    (position.line + 1, position.column + 1)
}

fn json(file: &str, snapshot: &Snapshot, diagnostic: &Diagnostic) -> Value {
    let at = |range: TextRange, message: &str| {
        let ((line, column), (end_line, end_column)) = (place(snapshot, range.start()), place(snapshot, range.end()));
        json!({ "file": file, "line": line, "column": column, "end_line": end_line, "end_column": end_column, "message": message })
    };
    let mut object = at(diagnostic.range, &diagnostic.full_message("; "));
    object["severity"] = diagnostic.severity().to_string().into();
    object["code"] = diagnostic.code.name().into();
    object["source"] = diagnostic.code.source().into();
    object["related"] = diagnostic.related.iter().map(|related| at(related.range, &related.message)).collect();
    object
}

/// Whole lines, and the places to mark in them: with a label, or else as the fault itself.
struct Passage<'a> {
    range: TextRange,
    marks: Vec<(TextRange, Option<&'a str>)>,
}

fn passages<'a>(snapshot: &Snapshot, diagnostic: &'a Diagnostic) -> Vec<Passage<'a>> {
    let rope = snapshot.text();
    let related = diagnostic.related.iter().map(|related| (related.range, Some(related.message.as_str())));
    let mut passages: Vec<Passage> = Vec::new();
    for mark in std::iter::once((diagnostic.range, None)).chain(related) {
        let lines = line_range(rope, mark.0.start()).cover(line_range(rope, mark.0.end())).cover(mark.0);
        let line = |offset: TextSize| rope.byte_to_line(offset.into());
        let is_near = |passage: &&mut Passage| {
            let both = passage.range.cover(lines);
            line(both.end()) - line(both.start()) <= NEARBY_LINES && both.len() <= MAX_SNIPPET_BYTES.into()
        };
        match passages.iter_mut().find(is_near) {
            Some(passage) => {
                passage.range = passage.range.cover(lines);
                passage.marks.push(mark);
            }
            None => passages.push(Passage { range: lines, marks: vec![mark] }),
        }
    }
    passages
}

fn human(file: &str, snapshot: &Snapshot, diagnostic: &Diagnostic, with_fixes: bool) -> String {
    let rope = snapshot.text();
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code.name()));
    for Passage { range, marks } in passages(snapshot, diagnostic) {
        let (line, column) = place(snapshot, marks[0].0.start());
        if marks[0].0.start() - range.start() > MAX_SNIPPET_BYTES.into() {
            group =
                group.element(annotate_snippets::Origin::path(file).line(line as usize).char_column(column as usize));
            continue;
        }
        let source = ll_ide::start_of(snapshot, range, 2 * MAX_SNIPPET_BYTES);
        let range = TextRange::at(range.start(), TextSize::of(&*source));
        let annotation = |(mark, label): (TextRange, Option<&'_ str>)| {
            let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
            kind.span((mark.intersect(range).unwrap_or(range) - range.start()).into()).label(label.map(str::to_owned))
        };
        // A lone carriage return ends a line too.
        let source = if source.contains('\n') { source.into_owned() } else { source.replace('\r', "\n") };
        let snippet = Snippet::source(source).path(file).line_start(rope.byte_to_line(range.start().into()) + 1);
        group = group.element(snippet.annotations(marks.into_iter().map(annotation)));
    }
    group = group.elements(diagnostic.note.iter().map(|note| Level::NOTE.message(note)));
    let fixes = if with_fixes { fixes::fixes(snapshot, diagnostic) } else { Vec::new() };
    let help = |fix: &ll_analysis::Fix| {
        let (first, rest) = fix.title.split_at(1);
        let how = if fix.keeps_meaning { " (`--fix` does this)" } else { "" };
        Level::HELP.message(format!("{}{rest:.200}{how}", first.to_lowercase()))
    };
    render(&[group.elements(fixes.iter().map(help))])
}
