//! The text that a test expects of its tools, for refactorings to find names in.

use ll_analysis::Snapshot;
use ll_syntax::{TextRange, TextSize, span};
use rustc_hash::FxHashMap;

use super::runs::{Command, Word};
use super::variables::pieces_of;
use super::{Script, with_script};

/// Stands for each byte of a pattern that does not match itself.
pub(crate) const WILDCARD: char = '\u{1}';

/// Tools whose output is machine code in some form.
const CODE_GENERATORS: &[&str] = &["llc", "llvm-mc", "llvm-objdump", "llvm-readobj", "llvm-readelf", "llvm-nm"];
/// Parts of the names of options that take symbols, such as `--func` and `-internalize-public-api-list`.
const SYMBOL_OPTIONS: &[&str] = &["func", "symbol", "api-list", "glob", "alias", "entry", "force-attribute"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Output {
    /// Or a report on it.
    Ir,
    Assembly,
}

pub(crate) struct Pattern {
    pub start: TextSize,
    /// As long as the document's text, with [`WILDCARD`] in place of variables and the syntax of regular expressions.
    pub text: String,
    pub regexes: Vec<TextRange>,
    /// There is none on a `RUN` line.
    pub prefix: Option<String>,
    /// It is a `CHECK-LABEL`.
    pub is_label: bool,
    pub output: Output,
    /// The `.ll` files that the commands which it checks are given.
    pub inputs: Vec<String>,
}

/// Those of the whole document, also if `snapshot` is one part of a `split-file` test.
pub(crate) fn patterns(snapshot: &Snapshot) -> Vec<Pattern> {
    with_script(snapshot, span(0, snapshot.text().len_bytes()), read).unwrap_or_default()
}

fn read(script: &Script) -> Vec<Pattern> {
    let mut found = Vec::new();
    let mut sources = FxHashMap::default();
    for line in script.lines.iter().filter(|line| script.is_check(line)) {
        let (output, inputs) = sources.entry(line.prefix()).or_insert_with(|| {
            let runs = script.runs.calls.iter().filter(|run| run.may_read(line.prefix()));
            source(runs.map(|run| &script.runs.lines[run.line][..]))
        });
        let text = Word { text: line.rest, start: line.rest_start };
        let (text, regexes) = if line.is_literal { (line.rest.to_owned(), Vec::new()) } else { masked(text) };
        found.push(Pattern {
            start: line.rest_start,
            text,
            regexes,
            prefix: Some(line.prefix().to_owned()),
            is_label: line.word.ends_with("-LABEL"),
            output: *output,
            inputs: inputs.clone(),
        });
    }
    let mut add_argument = |argument: Word, commands: &[Command]| {
        let ((text, regexes), (output, inputs)) = (masked(argument), source([commands].into_iter()));
        found.push(Pattern { start: argument.start, text, regexes, prefix: None, is_label: false, output, inputs });
    };
    for run in &script.runs.calls {
        let values = run.definitions.iter().filter_map(|it| Some(it.part(it.text.split_once('=')?.1).unquoted()));
        values.chain(run.forbidden.iter().copied()).for_each(|it| add_argument(it, &script.runs.lines[run.line]));
    }
    for commands in &script.runs.lines {
        commands.iter().flat_map(|it| symbol_arguments(it)).for_each(|it| add_argument(it, commands));
    }
    found
}

/// What some `RUN` lines print, and from which files.
fn source<'a>(lines: impl Iterator<Item = &'a [Command<'a>]>) -> (Output, Vec<String>) {
    let (mut outputs, mut inputs) = (Vec::new(), Vec::new());
    for commands in lines {
        let names: Vec<_> = commands.iter().flatten().filter_map(|word| word.text.rsplit(['/', '%']).next()).collect();
        let has_code = names.iter().any(|name| CODE_GENERATORS.contains(name));
        outputs.push(if has_code { Output::Assembly } else { Output::Ir });
        inputs.extend(names.into_iter().filter(|name| name.ends_with(".ll")).map(str::to_owned));
    }
    let is_assembly = !outputs.is_empty() && !outputs.contains(&Output::Ir);
    (if is_assembly { Output::Assembly } else { Output::Ir }, inputs)
}

/// What `grep` looks for, and the values of options that take symbols.
fn symbol_arguments<'a>(command: &[Word<'a>]) -> Vec<Word<'a>> {
    let mut found = Vec::new();
    if let Some(grep) = command.iter().position(|word| word.text == "grep") {
        found.extend(command[grep + 1..].iter().find(|word| !word.text.starts_with('-')).map(|it| it.unquoted()));
    }
    for (index, word) in command.iter().map(|word| word.unquoted()).enumerate() {
        let Some(option) = word.text.strip_prefix('-') else { continue };
        match option.split_once('=') {
            Some((name, value)) if SYMBOL_OPTIONS.iter().any(|part| name.contains(part)) => {
                found.push(word.part(value).unquoted());
            }
            None if matches!(option.trim_start_matches('-'), "func" | "glob" | "alias") => {
                found.extend(command.get(index + 1).map(|it| it.unquoted()));
            }
            _ => {}
        }
    }
    found
}

/// A pattern's text with wildcards, and its regular expressions. Their plain words stay, as in `{{@f|@g}}`, and what
/// matches only digits has a `0` among its wildcards.
fn masked(pattern: Word) -> (String, Vec<TextRange>) {
    const MASK: u8 = WILDCARD as u8;
    let (original, mut regexes) = (pattern.text.as_bytes(), Vec::new());
    let mut text = original.to_vec();
    for piece in pieces_of(pattern) {
        let range = std::ops::Range::<usize>::from(piece.range - pattern.start);
        if piece.is_variable() {
            let colon = usize::from(original.get(range.end) == Some(&b':'));
            text[range.start..range.end + colon].fill(MASK);
            continue;
        }
        regexes.push(piece.range);
        let mut in_class = false;
        for at in range {
            let byte = original[at];
            in_class = byte == b'[' || (in_class && byte != b']');
            let is_plain = !in_class && (byte.is_ascii_alphanumeric() || b"_@%:".contains(&byte));
            if original[at..].starts_with(b"[0-9]") {
                text[at] = b'0';
            } else if !is_plain {
                text[at] = MASK;
            }
        }
    }
    let mut rest = 0;
    while let Some(start) = pattern.text[rest..].find("[[#").map(|at| rest + at) {
        rest = pattern.text[start..].find("]]").map_or(text.len(), |length| start + length);
        text[start..rest].fill(MASK);
        text[start + 2] = b'0';
    }
    let (text, mask) = (String::from_utf8_lossy(&text), WILDCARD.to_string());
    (text.replace(&format!("[[{mask}"), &mask.repeat(3)).replace("]]", &mask.repeat(2)), regexes)
}
