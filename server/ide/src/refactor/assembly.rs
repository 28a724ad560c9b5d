//! Whether a word of assembly is a symbol, and renaming a global in inline and module assembly.
//!
//! The rules are those that all targets' assemblers share. Where a word may as well be a register, a rename is refused.

use ll_analysis::{Edit, PlacedItem, Reference, ReferenceKind, Snapshot};
use ll_syntax::{Keyword, Symbol, TextRange, TextSize, span, unescape};

use super::rename::{in_use, line_of};
use super::strings::find_all;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Symbol,
    /// A mnemonic, a directive, a relocation or a part of a string.
    Other,
    Doubtful,
}

/// Words that may come before a mnemonic.
const INSTRUCTION_PREFIXES: &[&str] = &["lock", "rep", "repe", "repz", "repne", "repnz", "notrack", "data16", "rex64"];
const STRING_DIRECTIVES: &[&str] = &[".ascii", ".asciz", ".string", ".file", ".ident", ".incbin", ".include"];
/// Directives whose first operand is no symbol.
const NAMING_DIRECTIVES: &[&str] = &[".section", ".pushsection", ".arch", ".cpu", ".fpu", ".option", ".syntax"];
/// Directives after which a word may stand for other text, or for another symbol.
const MACRO_DIRECTIVES: &[&str] = &[".macro", ".irp", ".irpc", ".purgem", ".req"];
const JUMPS: &[&str] = &["call", "callq", "calll", "jmp", "jmpq", "b", "bl", "j", "jal", "tail"];

/// Registers and keywords that some target writes without a sigil.
#[rustfmt::skip]
const OPERAND_WORDS: &[&str] = &[
    "al", "ah", "ax", "eax", "rax", "bl", "bh", "bx", "ebx", "rbx", "cl", "ch", "cx", "ecx", "rcx", "dl", "dh", "dx", "edx",
    "rdx", "si", "esi", "rsi", "di", "edi", "rdi", "bp", "ebp", "rbp", "sp", "esp", "rsp", "ip", "rip", "cs", "ds", "es",
    "fs", "gs", "ss", "st", "byte", "word", "dword", "qword", "ptr", "offset", "short", "lr", "pc", "fp", "ra", "gp", "tp",
    "zero", "xzr", "wzr", "lsl", "lsr", "asr", "ror", "mul", "uxtw", "sxtw", "eq", "ne", "lt", "le", "gt", "ge", "hi", "lo",
    "hs", "ls", "mi", "pl", "sy", "ish", "rw", "vcc", "exec", "off",
];
/// What the names of numbered registers start with.
const REGISTER_FILES: &[&str] = &[
    "a", "b", "c", "d", "e", "f", "h", "k", "m", "p", "q", "r", "s", "t", "v", "w", "x", "z", "cr", "dr", "fa", "fs",
    "ft", "mm", "vs", "za", "xmm", "ymm", "zmm",
];

pub(super) fn is_in_symbol(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.')
}

fn may_be_register(word: &str) -> bool {
    let (word, file) = (word.to_ascii_lowercase(), word.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    OPERAND_WORDS.contains(&&*word) || (file < word.len() && REGISTER_FILES.contains(&&word[..file]))
}

/// Whether any assembler reads a name as a symbol, without quotes.
pub(super) fn is_plain_symbol(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && name.chars().all(is_in_symbol)
}

/// `before` and `after` are the rest of the word's statement.
pub(super) fn reading(before: &str, word: &str, after: &str) -> Reading {
    let is_label = after.trim_start_matches('"').starts_with(':');
    let mut words = before.split_whitespace().skip_while(|it| it.ends_with(':') || INSTRUCTION_PREFIXES.contains(it));
    let Some(operation) = words.next().filter(|it| *it != "\"") else {
        let is_assigned = after.trim_start().starts_with('=');
        return if is_label || is_assigned { Reading::Symbol } else { Reading::Other };
    };
    let is_first_operand = !before.contains(',');
    // `%eax`, `foo@PLT`, `@function`, `:lo12:foo`, `${0:c}` and a macro's `\argument`.
    let is_modifier = before.ends_with(['%', '@', '\\']) || (before.ends_with(':') && after.starts_with([':', '}']));
    if is_modifier
        || STRING_DIRECTIVES.contains(&operation)
        || (NAMING_DIRECTIVES.contains(&operation) && is_first_operand)
    {
        return Reading::Other;
    }
    if MACRO_DIRECTIVES.contains(&operation) || (operation == ".symver" && !is_first_operand) {
        return Reading::Doubtful;
    }
    let takes_symbol = operation.starts_with('.') || after.starts_with('@') || after.starts_with("(%");
    // In Intel's syntax a jump may go to a register, but none of those with a number and a single letter before it.
    let is_target = JUMPS.contains(&operation) && word.ends_with(char::is_numeric) && !word.starts_with(['r', 'R']);
    if may_be_register(word) && !takes_symbol && !is_target { Reading::Doubtful } else { Reading::Symbol }
}

/// The edits to the module's assembly that go with renaming a global.
pub(super) fn rename(snapshot: &Snapshot, old: &Symbol, new: &Symbol) -> Result<Vec<Edit>, String> {
    let is_private = |item: PlacedItem| Some(snapshot.global(&item)?.linkage == Keyword::Private);
    let is_private = snapshot.definition(old).and_then(is_private).unwrap_or(false);
    let new_name = new.name.text().unwrap_or_default();
    let mut edits = Vec::new();
    for (item, reference) in references(snapshot, [old, new]) {
        let (before, after) = statement_around(snapshot, &item, reference.range);
        let (before, prefix) = before.split_at(before.trim_end_matches(is_in_symbol).len());
        let word = format!("{prefix}{}", snapshot.slice(reference.range));
        let found = match (reading(before, &word, &after), reading_of_prefix(snapshot, &reference, prefix, is_private))
        {
            (Reading::Other, _) | (_, Reading::Other) => continue,
            (Reading::Symbol, Reading::Symbol) => Reading::Symbol,
            _ => Reading::Doubtful,
        };
        let line = line_of(snapshot, reference.range);
        if reference.symbol == *new {
            return Err(in_use(snapshot, new, reference.range));
        } else if found == Reading::Doubtful {
            return Err(format!("only the assembler knows whether `{word}` on line {line} means `{old}`"));
        }
        // A name that starts with the byte 1 is written without it, and gets no prefix.
        let is_literal = |symbol: &Symbol| symbol.name.text().is_some_and(|it| it.starts_with("\\01"));
        let written = new_name.trim_start_matches("\\01");
        let is_read_alike = reading(before, &format!("{prefix}{written}"), &after) == Reading::Symbol;
        if !is_plain_symbol(written) || !is_read_alike || is_literal(old) != is_literal(new) {
            return Err(format!(
                "the assembly on line {line} names `{old}`, and might not read `{written}` as a symbol"
            ));
        }
        edits.push(Edit::Replace(reference.range, written.to_owned()));
    }
    Ok(edits)
}

/// The words of assembly that may mean one of the globals. Only the items that have the keyword `asm` are parsed.
fn references(snapshot: &Snapshot, globals: [&Symbol; 2]) -> Vec<(PlacedItem, Reference)> {
    let (mut found, mut read_up_to) = (Vec::new(), TextSize::new(0));
    for offset in find_all(snapshot, "asm") {
        let is_in_name = |offset: usize| snapshot.text().get_byte(offset).is_some_and(|it| is_in_symbol(it.into()));
        let at = usize::from(offset);
        if offset < read_up_to || is_in_name(at + "asm".len()) || at.checked_sub(1).is_some_and(is_in_name) {
            continue;
        }
        let Some(item) = snapshot.item_at(offset) else { continue };
        snapshot.stop_if_stale();
        read_up_to = item.range.end();
        for reference in snapshot.references_of(&item).all {
            if reference.kind == ReferenceKind::Assembly && globals.contains(&&reference.symbol) {
                found.push((item, reference));
            }
        }
    }
    found
}

/// The assembly before and after a word, as far as its statement goes.
fn statement_around(snapshot: &Snapshot, item: &PlacedItem, word: TextRange) -> (String, String) {
    const REACH: usize = 500;
    let rope = snapshot.text();
    let on_character = |offset: usize| rope.char_to_byte(rope.byte_to_char(offset));
    let start = on_character(usize::from(word.start()).saturating_sub(REACH).max(item.range.start().into()));
    let before = snapshot.slice(span(start, word.start().into()));
    let after = crate::text::start_of(snapshot, TextRange::new(word.end(), item.range.end()), REACH as u32);
    let decoded = |text: Option<&str>| String::from_utf8_lossy(&unescape(text.unwrap_or_default())).into_owned();
    let (before, after) = (decoded(before.rsplit('"').next()), decoded(after.split('"').next()));
    let ends = ['\n', ';'];
    (before.rsplit(ends).next().unwrap_or_default().to_owned(), after.split(ends).next().unwrap_or_default().to_owned())
}

/// Whether `prefix` is what the module's target puts before the name of a global.
fn reading_of_prefix(snapshot: &Snapshot, reference: &Reference, prefix: &str, is_private: bool) -> Reading {
    if reference.symbol.name.text().is_some_and(|name| name.starts_with("\\01")) {
        return Reading::Symbol;
    }
    match (prefix, adds_underscore(snapshot)) {
        ("" | "_", _) if is_private => Reading::Doubtful,
        ("", None | Some(false)) | ("_", Some(true)) => Reading::Symbol,
        ("_", None) => Reading::Doubtful,
        ("" | "_" | ".", _) => Reading::Other,
        _ if is_private => Reading::Symbol,
        _ => Reading::Other,
    }
}

/// Mach-O and 32-bit Windows do. A module without a target may be built for either kind.
fn adds_underscore(snapshot: &Snapshot) -> Option<bool> {
    let layout = snapshot.target("datalayout").unwrap_or_default();
    if let Some(mangling) = layout.split('-').find_map(|part| part.strip_prefix("m:")) {
        return Some(matches!(mangling, "o" | "x"));
    }
    let triple = snapshot.target("triple")?;
    let is_32_bit_windows = triple.starts_with('i') && (triple.contains("win") || triple.contains("mingw"));
    Some(triple.contains("apple") || triple.contains("darwin") || triple.ends_with("macho") || is_32_bit_windows)
}

#[cfg(test)]
mod tests {
    use crate::refactor::Action;
    use crate::refactor::fixture::{check_action, check_places, check_refusal};

    #[test]
    fn symbols_follow_a_rename() {
        check_places(
            "module asm \".globl «old»; .type «old», @function\\0A«old»: jmp\\09«old»@PLT\"\nmodule asm \".ascii \\22old\\22\"\n\
             declare void @«¦old»()\ndefine void @f() {\n call void asm \"movl $$«old», %eax; call older\", \"\"()\n}",
        );
        check_places("module asm \"add x0, x0, :lo12:«add»\"\n@«¦add» = global i8 0");
    }

    #[test]
    fn the_targets_prefixes_stay() {
        check_places("target triple = \"arm64-apple-macosx\"\nmodule asm \"b _«old»; b old\"\ndeclare void @«¦old»()");
        check_places("target datalayout = \"m:e\"\nmodule asm \"jmp _old; jmp «old»\"\ndeclare void @«¦old»()");
        check_places("module asm \"lea .L«old»(%rip), %rax\"\n@«¦old» = private global i8 0");
    }

    #[test]
    fn a_doubt_is_a_refusal() {
        check_refusal("new", "module asm \"mov x0, x1\"\n@¦x1 = global i8 0", "only the assembler knows");
        check_refusal("new", "module asm \"b _old\"\n@¦old = global i8 0", "only the assembler knows");
        check_refusal("a b", "module asm \"b old\"\n@¦old = global i8 0", "might not read");
        check_refusal("new", "module asm \"new: ret\"\n@¦old = global i8 0", "`@new` is already in use, on line 1");
    }

    #[test]
    fn what_assembly_names_is_not_unused() {
        let text = "module asm \"jmp f\"\ndeclare extern_weak void @f()\n";
        check_action(Action::RemoveUnused, &format!("{text}declare void @g()\n"), text);
    }
}
