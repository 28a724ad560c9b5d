//! Turns a fix's edits into replacements that keep the file's indentation and line ends.

use ll_analysis::{Edit, Snapshot, line_range};
use ll_syntax::{TextRange, TextSize, span};

const MAX_EDITS: usize = 5000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub range: TextRange,
    pub text: String,
}

/// That of the file's first line.
pub fn line_break(snapshot: &Snapshot) -> &'static str {
    let rope = snapshot.text();
    let first_break = span(line_range(rope, 0.into()).end().into(), rope.line_to_byte(1));
    ["\r\n", "\r"].into_iter().find(|it| snapshot.slice(first_break) == *it).unwrap_or("\n")
}

/// In the order of the text. An edit inside text that another replaces is left out.
pub fn text_edits(snapshot: &Snapshot, edits: &[Edit]) -> Vec<TextEdit> {
    let line_end = line_break(snapshot);
    let in_file_style = |edit: TextEdit| match edit.text.contains('\n') {
        true => TextEdit { text: edit.text.replace("\r\n", "\n").replace('\n', line_end), ..edit },
        false => edit,
    };
    let mut edits: Vec<_> = edits.iter().map(|edit| in_file_style(replacement(snapshot, edit))).collect();
    sort_and_drop_nested(&mut edits);
    edits
}

/// Deletions that overlap become one.
pub(crate) fn sort_and_drop_nested(edits: &mut Vec<TextEdit>) {
    edits.sort_by_key(|edit| (edit.range.start(), !edit.range.is_empty(), std::cmp::Reverse(edit.range.end())));
    edits.dedup_by(|inner, outer| {
        let overlaps = inner.range.start() < outer.range.end();
        if overlaps && inner.text.is_empty() && outer.text.is_empty() {
            outer.range = outer.range.cover(inner.range);
        }
        overlaps
    });
}

/// Joins the nearest neighbours, with the text between them, until there are few enough for an editor.
pub fn coalesce(snapshot: &Snapshot, mut edits: Vec<TextEdit>) -> Vec<TextEdit> {
    if edits.len() <= MAX_EDITS {
        return edits;
    }
    let mut gaps: Vec<_> = edits.windows(2).map(|pair| pair[1].range.start() - pair[0].range.end()).collect();
    let widest = *gaps.select_nth_unstable(edits.len() - MAX_EDITS - 1).1;
    edits.dedup_by(|next, joined| {
        let between = TextRange::new(joined.range.end(), next.range.start());
        if between.len() <= widest {
            joined.text.extend([&*snapshot.slice(between), &next.text]);
            joined.range = joined.range.cover(next.range);
        }
        between.len() <= widest
    });
    edits
}

/// `edits` are in the order of the text, and do not overlap.
pub fn apply(text: &str, edits: &[TextEdit]) -> String {
    let (mut result, mut next) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        result.extend([&text[next..edit.range.start().into()], &edit.text]);
        next = edit.range.end().into();
    }
    result + &text[next..]
}

fn replacement(snapshot: &Snapshot, edit: &Edit) -> TextEdit {
    let insert = |offset, text| TextEdit { range: TextRange::empty(offset), text };
    match edit {
        Edit::Replace(range, text) => TextEdit { range: *range, text: text.clone() },
        Edit::Repeat(range) => insert(range.end(), format!(", {}", snapshot.slice(*range))),
        Edit::LineBefore(range, text) => {
            let indentation = indentation(snapshot, range.start());
            insert(range.start(), text.lines().map(|line| format!("{line}\n{indentation}")).collect())
        }
        Edit::LineAfter(range, text) => {
            let is_label = snapshot.slice(*range).ends_with(':');
            let indentation = indentation(snapshot, range.start()) + if is_label { "  " } else { "" };
            // A comment stays with the statement that it follows.
            let rest = rest_of_line(snapshot, range.end());
            let is_comment = matches!(snapshot.slice(rest).trim_start().chars().next(), None | Some(';'));
            insert(if is_comment { rest.end() } else { range.end() }, format!("\n{indentation}{text}"))
        }
        Edit::Delete(range) => TextEdit { range: with_surroundings(snapshot, *range), text: String::new() },
    }
}

fn rest_of_line(snapshot: &Snapshot, offset: TextSize) -> TextRange {
    TextRange::new(offset, line_range(snapshot.text(), offset).end().max(offset))
}

fn indentation(snapshot: &Snapshot, offset: TextSize) -> String {
    let line = snapshot.text().byte_to_line(offset.into());
    snapshot.text().line(line).chars().take_while(|c| matches!(c, ' ' | '\t')).collect()
}

/// A range with the blanks after it, or with its whole lines if it has them to itself.
fn with_surroundings(snapshot: &Snapshot, range: TextRange) -> TextRange {
    let rope = snapshot.text();
    let before = TextRange::new(line_range(rope, range.start()).start(), range.start());
    let after = snapshot.slice(rest_of_line(snapshot, range.end()));
    if snapshot.slice(before).trim().is_empty() && after.trim().is_empty() {
        return span(before.start().into(), rope.line_to_byte(rope.byte_to_line(range.end().into()) + 1));
    }
    TextRange::new(range.start(), range.end() + TextSize::of(&*after) - TextSize::of(after.trim_start()))
}
