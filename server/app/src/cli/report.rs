//! Diagnostics as text for a terminal, or as JSON.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use ll_analysis::{Diagnostic, Severity, Snapshot};
use ll_ide::{MAX_SHOWN, Unit, fixes, line_range, position_of};
use ll_syntax::{TextRange, TextSize};
use serde_json::{Value, json};

use super::annotations;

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
    /// Annotations for a GitHub workflow
    Github,
    /// One SARIF 2.1.0 log
    Sarif,
}

impl Format {
    /// What is for programs goes to stdout, and what is for people to stderr.
    pub fn is_for_programs(self) -> bool {
        !matches!(self, Format::Human | Format::Short)
    }
}

/// A text, and what messages call it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    pub snapshot: &'a Snapshot,
}

impl Source<'_> {
    /// The line and column of a range's start and of its end.
    pub fn ends(self, range: TextRange) -> [(u32, u32); 2] {
        [range.start(), range.end()].map(|offset| place(self.snapshot, offset))
    }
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
    let source = Source { name: file, snapshot };
    let without_hints = diagnostics.iter().filter(|it| it.severity() != Severity::Hint);
    let mut shown: Vec<_> = match format {
        Format::Json => return diagnostics.iter().map(|it| format!("{}\n", json(source, it))).collect(),
        Format::Github => return without_hints.map(|it| annotations::github(source, it)).collect(),
        Format::Sarif => {
            return without_hints.map(|it| format!("{}\n", annotations::sarif_result(source, it))).collect();
        }
        Format::Human | Format::Short => without_hints.cloned().collect(),
    };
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

fn json(source: Source, diagnostic: &Diagnostic) -> Value {
    let at = |range: TextRange, message: &str| {
        let [(line, column), (end_line, end_column)] = source.ends(range);
        json!({ "file": source.name, "line": line, "column": column, "end_line": end_line, "end_column": end_column, "message": message })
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

/// An error about some places, of which the first is the fault. Each gets its own heading, with the file and the line.
pub fn places(title: &str, places: &[(Source, TextRange, Option<&str>)]) -> String {
    let snippet = |&(source, range, _): &(Source<'_>, TextRange, _)| {
        let (rope, name) = (source.snapshot.text(), source.name.to_owned());
        let line = line_range(rope, range.start());
        let text = ll_ide::start_of(source.snapshot, line, MAX_SNIPPET_BYTES).into_owned();
        let shown = TextRange::at(line.start(), TextSize::of(&text));
        let mark = AnnotationKind::Primary.span((range.intersect(shown).unwrap_or(shown) - line.start()).into());
        Snippet::source(text).path(name).line_start(rope.byte_to_line(line.start().into()) + 1).annotation(mark)
    };
    let mut groups = vec![Group::with_title(Level::ERROR.primary_title(title))];
    for place in places {
        groups.extend(place.2.map(|label| Group::with_title(Level::NOTE.secondary_title(label))));
        let last = groups.pop().map(|group| group.element(snippet(place)));
        groups.extend(last);
    }
    render(&groups)
}
