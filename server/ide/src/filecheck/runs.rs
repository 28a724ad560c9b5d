//! What `RUN` lines pass to FileCheck: prefixes, variables and patterns. Reading them runs nothing.

use ll_syntax::{TextRange, TextSize};
use rustc_hash::FxHashSet;

use super::Line;

/// A piece of the document's text, and where it is.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub start: TextSize,
}

impl<'a> Word<'a> {
    /// `part` is a slice of this word's text.
    pub fn part(self, part: &'a str) -> Word<'a> {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        Word { text: part, start: self.start + TextSize::new(offset as u32) }
    }

    pub fn range(self) -> TextRange {
        TextRange::at(self.start, TextSize::of(self.text))
    }

    pub fn unquoted(self) -> Word<'a> {
        self.part(self.text.trim_matches(['"', '\'']))
    }
}

pub(super) type Command<'a> = Vec<Word<'a>>;

/// One call of FileCheck.
#[derive(Default)]
pub(super) struct Run<'a> {
    prefixes: Vec<&'a str>,
    /// A substitution stands for some of its prefixes.
    hides_prefixes: bool,
    /// What follows each `-D`.
    pub definitions: Vec<Word<'a>>,
    /// The patterns of `--implicit-check-not`.
    pub forbidden: Vec<Word<'a>>,
    /// It has `--enable-var-scope`.
    pub has_scopes: bool,
    /// Its index in [`Runs::lines`].
    pub line: usize,
}

impl Run<'_> {
    pub fn may_read(&self, prefix: &str) -> bool {
        self.hides_prefixes || self.prefixes.contains(&prefix)
    }
}

#[derive(Default)]
pub(super) struct Runs<'a> {
    /// The commands of each `RUN` or `DEFINE` line, with the lines that continue it.
    pub lines: Vec<Vec<Command<'a>>>,
    pub calls: Vec<Run<'a>>,
    /// There are `RUN` lines, and no substitution hides a prefix.
    pub is_complete: bool,
    prefixes: FxHashSet<&'a str>,
    /// The words that a substitution may turn into prefixes.
    possible_prefixes: FxHashSet<&'a str>,
    comment_prefixes: Vec<&'a str>,
}

impl<'a> Runs<'a> {
    pub fn of(lines: &[Line<'a>]) -> Runs<'a> {
        let lines = split(lines);
        let mut runs = Runs { is_complete: !lines.is_empty(), ..Runs::default() };
        // Substitutions such as `%{check}`, whose text calls FileCheck.
        let mut checkers = Vec::new();
        for (index, commands) in lines.iter().enumerate() {
            for command in commands {
                let is_indirect = command.iter().any(|word| checkers.contains(&word.text));
                if is_indirect || command.iter().any(|word| is_about_filecheck(word.text)) {
                    let run = runs.read_call(command, index);
                    runs.calls.push(Run { hides_prefixes: run.hides_prefixes || is_indirect, ..run });
                    checkers.extend(defined_substitution(commands).filter(|name| !checkers.contains(name)));
                } else if command[0].text.to_ascii_lowercase().contains("check") {
                    // Another checker, or a substitution for one, has prefixes of its own.
                    runs.is_complete = false;
                }
            }
        }
        runs.prefixes = runs.calls.iter().flat_map(|run| run.prefixes.iter().copied()).collect();
        if !runs.is_complete {
            let words = lines.iter().flatten().flatten().flat_map(|word| word.text.split([',', '=', '"', '\'']));
            runs.possible_prefixes = words.filter(|word| word.starts_with(|c: char| c.is_ascii_uppercase())).collect();
        }
        Runs { lines, ..runs }
    }

    fn read_call(&mut self, command: &[Word<'a>], line: usize) -> Run<'a> {
        let mut run = Run { line, ..Run::default() };
        let mut words = command.iter().map(|word| word.unquoted());
        while let Some(word) = words.next() {
            let option = word.text.trim_start_matches('-');
            if option.len() == word.text.len() {
                continue;
            }
            let (name, joined) = match (option.strip_prefix('D'), option.split_once('=')) {
                (Some(definition), _) => ("D", definition),
                (None, Some((name, value))) => (name, value),
                (None, None) => (option, ""),
            };
            let mut value = || if joined.is_empty() { words.next() } else { Some(word.part(joined).unquoted()) };
            match name {
                "D" => run.definitions.extend(value()),
                "check-prefix" | "check-prefixes" => {
                    run.prefixes.extend(value().iter().flat_map(|it| it.text.split(',')))
                }
                "comment-prefixes" => self.comment_prefixes.extend(value().iter().flat_map(|it| it.text.split(','))),
                "implicit-check-not" => run.forbidden.extend(value()),
                "enable-var-scope" => run.has_scopes = true,
                _ => {}
            }
        }
        run.hides_prefixes = run.prefixes.iter().any(|prefix| prefix.contains(['%', '$']));
        self.is_complete &= !run.hides_prefixes;
        // With `%if`, the option may be there only sometimes.
        if run.prefixes.is_empty() || command.iter().any(|word| word.text == "%if") {
            run.prefixes.push("CHECK");
        }
        run
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.calls.iter().flat_map(|run| run.prefixes.iter().copied())
    }

    pub fn may_know(&self, prefix: &str) -> bool {
        self.prefixes.contains(prefix) || self.possible_prefixes.contains(prefix)
    }

    pub fn is_comment_prefix(&self, word: &str) -> bool {
        if self.comment_prefixes.is_empty() { word == "COM" } else { self.comment_prefixes.contains(&word) }
    }
}

fn is_about_filecheck(word: &str) -> bool {
    word.to_ascii_lowercase().contains("filecheck") || word.contains("check-prefix")
}

/// The `%{name}` of `DEFINE: %{name} = …`.
fn defined_substitution<'a>(commands: &[Command<'a>]) -> Option<&'a str> {
    match commands.first()?[..] {
        [name, equals, ..] if equals.text == "=" => Some(name.text),
        _ => None,
    }
}

/// Splits lines as a shell does. Words keep their quotes, and no command is empty.
fn split<'a>(lines: &[Line<'a>]) -> Vec<Vec<Command<'a>>> {
    let (mut all, mut commands, mut command) = (Vec::new(), Vec::new(), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        let continued = line.rest.trim_end().strip_suffix('\\');
        let text = Word { text: continued.unwrap_or(line.rest), start: line.rest_start };
        let mut rest = text.text.trim_start();
        while !rest.is_empty() {
            let length = length_of_word(rest);
            if length == 0 {
                commands.push(std::mem::take(&mut command));
            } else {
                command.push(text.part(&rest[..length]));
            }
            rest = rest[length.max(1)..].trim_start();
        }
        if continued.is_none() || index + 1 == lines.len() {
            commands.push(std::mem::take(&mut command));
            commands.retain(|command| !command.is_empty());
            all.push(std::mem::take(&mut commands));
        }
    }
    all
}

/// It is zero at a character that ends a command.
fn length_of_word(text: &str) -> usize {
    let (mut quote, mut previous) = (None, ' ');
    for (at, c) in text.char_indices() {
        match (quote, c) {
            _ if previous == '\\' && quote != Some('\'') => {}
            (Some(open), _) if c == open => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (None, ' ' | '\t' | '|' | ';') => return at,
            (None, '&') if previous != '>' => return at,
            _ => {}
        }
        previous = c;
    }
    text.len()
}
