//! Finds what looks like a name in a pattern.

use ll_syntax::{Name, Namespace, TextRange, Word, span};

use crate::filecheck::{Output, Pattern, WILDCARD};
use crate::refactor::assembly::{self, Reading, is_in_symbol};

pub(in crate::refactor) struct Mention {
    pub name: Name,
    /// With its quotes, and without its sigil.
    pub range: TextRange,
    pub(super) form: Form,
    /// The index of its pattern.
    pub(super) pattern: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// After `@`, `$`, `!` or `#`.
    Symbol(Namespace),
    /// After `%`: a value, a block or a type.
    Percent,
    /// After `%` in assembly, where it may as well be a register.
    Block,
    /// `%` and a pattern for digits, or a number of the IR in machine IR.
    AnyNumber,
    /// `name:` at the start of a pattern: a block in IR, and a symbol in assembly.
    Label,
    /// Without a sigil, as assembly and reports have it.
    Word(Reading),
}

impl Mention {
    pub(super) fn is_bare(&self) -> bool {
        matches!(self.form, Form::Word(_))
    }
}

/// How far back the words are read that tell what a word is. A check for a large constant is one very long line.
const MAX_BEFORE: usize = 500;

/// What the rest of a pattern says about a place in it.
#[derive(Clone, Copy)]
struct Context {
    has_global: bool,
    in_string: bool,
    after_asm: bool,
}

impl Context {
    fn at_start_of(pattern: &Pattern) -> Context {
        Context { has_global: pattern.text.contains('@'), in_string: false, after_asm: false }
    }
}

pub(super) fn in_patterns(patterns: &[Pattern]) -> Vec<Mention> {
    let mut found = Vec::new();
    for (index, pattern) in patterns.iter().enumerate() {
        let (mut at, mut context) = (0, Context::at_start_of(pattern));
        while let Some(c) = pattern.text[at..].chars().next() {
            let (end, name) = name_at(pattern, at, context).unwrap_or((at + c.len_utf8(), None));
            if let Some((start, form)) = name {
                let (name, range) = (Name::from_label(&pattern.text[start..end]), span(start, end) + pattern.start);
                found.push(Mention { name, range, form, pattern: index });
            }
            context.in_string ^= pattern.text[at..end].matches('"').count() % 2 == 1;
            context.after_asm |= pattern.text[at..].starts_with("asm ");
            at = end;
        }
    }
    found
}

/// The end of the token that starts at `at` and, if it is a name, where that starts and how it is written.
fn name_at(pattern: &Pattern, at: usize, context: Context) -> Option<(usize, Option<(usize, Form)>)> {
    let (before, rest) = pattern.text.split_at(at);
    let before = &before[before.floor_char_boundary(at.saturating_sub(MAX_BEFORE))..];
    let sigil = match (rest.as_bytes()[0], pattern.output) {
        // In `foo@PLT`, the name is the first word.
        (b'@', _) if !before.ends_with(is_in_symbol) => Some(Form::Symbol(Namespace::Global)),
        (b'$', Output::Ir) => Some(Form::Symbol(Namespace::Comdat)),
        (b'!', Output::Ir) => Some(Form::Symbol(Namespace::Metadata)),
        (b'#', Output::Ir) => Some(Form::Symbol(Namespace::AttributeGroup)),
        (b'%', Output::Ir) => Some(Form::Percent),
        (b'%', Output::Assembly) => Some(Form::Block),
        _ => None,
    };
    if let Some(form) = sigil {
        let after = &rest[1..];
        if form == Form::Percent && after.starts_with(WILDCARD) && after.trim_start_matches(WILDCARD).starts_with('0') {
            return Some((at + 1, Some((at, Form::AnyNumber))));
        }
        let name = ir_name(after)?;
        let is_numbered_in_ir = |prefix| name.strip_prefix(prefix).is_some_and(|it| it.parse::<u32>().is_ok());
        return Some(match machine_prefix(name) {
            None if is_numbered_in_ir("ir.") || is_numbered_in_ir("ir-block.") => {
                (at + 1 + name.len(), Some((at, Form::AnyNumber)))
            }
            Some(prefix) if matches!(form, Form::Percent | Form::Block) => {
                (at + 1 + name.len(), Some((at + 1 + prefix, Form::Percent)))
            }
            _ => (at + 1 + name.len(), Some((at + 1, form))),
        });
    }
    let is_first = before.trim_matches([' ', '\t', WILDCARD]).is_empty();
    if is_first
        && let Some(label) = ir_name(rest)
        && rest[label.len()..].starts_with(':')
    {
        let (start, form) = machine_prefix(label).map_or((at, Form::Label), |prefix| (at + prefix, Form::Block));
        return Some((at + label.len(), Some((start, form))));
    }
    // Debug info has the names of the source, which a rename leaves.
    let is_debug_info = || before.contains("DEBUG_VALUE") || before.contains("DW_AT_");
    let is_string = rest.starts_with('"') && !context.in_string && pattern.output == Output::Assembly;
    if is_string
        && !is_debug_info()
        && let Some(string) = ir_name(rest)
    {
        return Some((at + string.len(), Some((at, Form::Word(Reading::Doubtful)))));
    }
    let word = &rest[..rest.find(|c| !is_in_symbol(c)).unwrap_or(rest.len())];
    if word.is_empty() {
        return None;
    }
    let end = at + word.len();
    match reading(pattern, context, before, word, &pattern.text[end..]) {
        Reading::Other => Some((end, None)),
        _ if is_debug_info() => Some((end, None)),
        reading => Some((end, Some((at, Form::Word(reading))))),
    }
}

/// The name that a text starts with, with any quotes.
fn ir_name(text: &str) -> Option<&str> {
    let length = match text.strip_prefix('"') {
        Some(inner) => inner.find('"')? + 2,
        None => text.find(|c| !is_in_symbol(c) && c != '-' && c != '$').unwrap_or(text.len()),
    };
    if length == 0 { None } else { Some(&text[..length]) }
}

/// Machine IR has the names of IR behind `ir.`, `ir-block.`, `bb.1.` and `stack.1.`. This is the length of that.
fn machine_prefix(name: &str) -> Option<usize> {
    let rest = match name.split_once('.')? {
        ("ir" | "ir-block", rest) => rest,
        ("bb" | "stack", rest) => rest.split_once('.').filter(|(number, _)| number.parse::<u32>().is_ok())?.1,
        _ => return None,
    };
    rest.starts_with(|c: char| !c.is_ascii_digit()).then_some(name.len() - rest.len())
}

/// Whether a word without a sigil may be the name of a global.
fn reading(pattern: &Pattern, context: Context, before: &str, word: &str, after: &str) -> Reading {
    let is_blank = |text: &str| text.trim_matches([' ', '\t', WILDCARD]).is_empty();
    if word.starts_with(|c: char| c.is_ascii_digit()) || (context.in_string && !context.after_asm) {
        return Reading::Other;
    }
    if pattern.is_label || pattern.prefix.is_none() {
        let is_keyword = pattern.output == Output::Ir && context.has_global && Word::of(word) != Word::Unknown;
        return if is_keyword { Reading::Other } else { Reading::Symbol };
    }
    if context.in_string {
        let statement = before.rsplit(['"', ';']).next().unwrap_or_default().rsplit("\\0A").next().unwrap_or_default();
        return assembly::reading(statement, word, after);
    }
    // Older tests start a function's checks with only its name, and check for an instruction with only its mnemonic.
    let may_be_mnemonic = word.bytes().all(|byte| byte.is_ascii_lowercase());
    match pattern.output {
        Output::Assembly if is_blank(before) && is_blank(after) && !word.starts_with('.') => {
            if may_be_mnemonic {
                Reading::Doubtful
            } else {
                Reading::Symbol
            }
        }
        Output::Assembly if before.ends_with('$') => Reading::Symbol,
        Output::Assembly => assembly::reading(&before.replace(WILDCARD, "?"), word, after),
        Output::Ir if before.ends_with('\'') && after.starts_with('\'') => Reading::Symbol,
        Output::Ir if is_keyword(word) || before.ends_with('-') || after.starts_with(['-', ':']) => Reading::Other,
        // A report is prose, in which a function may be named like any word.
        Output::Ir if may_be_mnemonic && !is_blank(after) && !after.starts_with([':', ',', ')']) => Reading::Doubtful,
        Output::Ir => Reading::Symbol,
    }
}

fn is_keyword(word: &str) -> bool {
    let is_type = word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
    is_type || Word::of(word) != Word::Unknown
}
