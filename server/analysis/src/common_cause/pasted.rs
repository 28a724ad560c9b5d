//! What a terminal, a web page or a review tool does to IR, and the edits that undo it.

use std::ops::Range;

use ll_syntax::span;

use super::{Symptom, demangled, margins};
use crate::diagnostic::{Cause, Code, Diagnostic, Edit, Fix};
use crate::snapshot::Snapshot;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paste {
    ColourCodes,
    Characters,
    Fences,
    LineNumbers,
    Diff,
    DemangledNames,
}

/// A range of some text, and what takes its place.
pub(super) type Change = (Range<usize>, String);

pub(super) fn cause(module: &Snapshot, symptoms: &[Symptom]) -> Option<Diagnostic> {
    let (first, start) = (symptoms.first()?, module.sample(module.range()));
    let found = |paste, symptom: &Symptom, message: &str| {
        Some(Diagnostic::new(Code::PastedText, symptom.range, message).cause(Cause::Paste(paste)))
    };
    if let Some(symptom) = symptoms.iter().find(|it| !colour_codes(&it.line).is_empty()) {
        return found(Paste::ColourCodes, symptom, "this text has a terminal's colour codes");
    }
    if start.lines().chain(symptoms.iter().map(|it| it.line.as_str())).any(margins::is_fence) {
        return found(Paste::Fences, first, "this is Markdown, with IR between code fences");
    }
    for symptom in symptoms {
        if let Some((range, _)) = special_characters(&symptom.line).first() {
            let character = symptom.line[range.clone()].chars().next()?;
            let (name, _) = plain_spelling(character)?;
            let message = format!("this text has {name} (U+{:04X}), as from a web page", u32::from(character));
            return found(Paste::Characters, symptom, &message);
        }
    }
    if margins::has_line_numbers(&start) {
        return found(Paste::LineNumbers, first, "this text has line numbers in its margin");
    }
    if margins::is_diff(&start) {
        return found(Paste::Diff, first, "this is a diff, with markers in its margin");
    }
    let explains = |it: &&Symptom| demangled::names(&it.line).iter().any(|name| name.start <= it.column);
    found(Paste::DemangledNames, symptoms.iter().find(explains)?, "the names here are demangled, and lack their quotes")
}

impl Paste {
    /// Each is for the whole module.
    pub fn fixes(self, module: &Snapshot) -> Vec<Fix> {
        let (text, start) = (module.slice(module.range()), module.range().start());
        let fix = |title: &str, changes: Vec<Change>| {
            let edit = |(range, new): Change| Edit::Replace(span(range.start, range.end) + start, new);
            Fix::new(title, changes.into_iter().map(edit))
        };
        let in_each_line = |find: fn(&str) -> Vec<Change>| {
            let shifted = |(at, line)| find(line).into_iter().map(move |(it, new)| (it.start + at..it.end + at, new));
            margins::lines(&text).flat_map(shifted).collect()
        };
        match self {
            Paste::ColourCodes => {
                vec![fix("Remove the colour codes", in_each_line(colour_codes)).keeping_meaning(true)]
            }
            Paste::Characters => {
                vec![fix("Use plain characters", in_each_line(special_characters)).keeping_meaning(true)]
            }
            Paste::LineNumbers => {
                vec![fix("Remove the line numbers", margins::line_numbers(&text)).keeping_meaning(true)]
            }
            Paste::Fences => {
                // Two blocks may be one function before and after.
                let (changes, blocks) = margins::outside_fences(&text);
                vec![fix("Remove the fences, and turn the prose into comments", changes).keeping_meaning(blocks == 1)]
            }
            Paste::Diff => vec![
                fix("Keep the new side of the diff", margins::without_side(&text, '-')),
                fix("Keep the old side of the diff", margins::without_side(&text, '+')),
            ],
            // The linker knows them by their mangled names, so this is not the program that it was.
            Paste::DemangledNames => vec![fix("Quote the names", in_each_line(demangled::quotes))],
        }
    }
}

/// A string may hold an escape character on purpose, but a highlighter's come in pairs around its words.
fn colour_codes(line: &str) -> Vec<Change> {
    let (mut changes, mut is_in_string, mut is_in_comment, mut next) = (Vec::new(), false, false, 0);
    while let Some(&byte) = line.as_bytes().get(next) {
        let at = next;
        next += 1;
        match byte {
            b'"' if !is_in_comment => is_in_string = !is_in_string,
            b';' if !is_in_string => is_in_comment = true,
            0x1B if !is_in_string && line[next..].starts_with('[') => {
                let Some(length) = line[next + 1..].find(|c: char| !c.is_ascii_digit() && c != ';') else { break };
                next = line.ceil_char_boundary(next + length + 2);
                changes.push((at..next, String::new()));
            }
            _ => {}
        }
    }
    changes
}

/// What a character is called, and what was typed before a word processor changed it.
fn plain_spelling(character: char) -> Option<(&'static str, &'static str)> {
    Some(match character {
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}' => {
            ("a zero-width character", "")
        }
        '\u{201C}'..='\u{201F}' => ("a typographic quote", "\""),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => ("a typographic dash", "-"),
        '\u{2026}' => ("a typographic ellipsis", "..."),
        '\u{D7}' => ("a multiplication sign", "x"),
        '\u{85}' | '\u{2028}' | '\u{2029}' => ("a special line break", "\n"),
        _ if character.is_whitespace() && !character.is_ascii() => ("a special space", " "),
        _ => return None,
    })
}

/// Those in strings and comments may be meant.
fn special_characters(line: &str) -> Vec<Change> {
    let (mut changes, mut opening_quote) = (Vec::new(), None);
    for (at, character) in line.char_indices() {
        let plain = plain_spelling(character).map(|(_, plain)| plain);
        let is_quote = character == '"' || plain == Some("\"");
        // A typographic quote in a plain string is part of it, unless nothing else ends the string.
        let closes = |opening| character == '"' || (is_quote && (opening != '"' || !line[at..].contains('"')));
        match opening_quote {
            Some(opening) if closes(opening) => opening_quote = None,
            Some(_) => continue,
            None if character == ';' => break,
            None => opening_quote = is_quote.then_some(character),
        }
        changes.extend(plain.map(|plain| (at..at + character.len_utf8(), plain.to_owned())));
    }
    changes
}
