//! The globals that a string of assembly may name. This knows no target's syntax, so it errs towards finding too many.

use ll_syntax::{TextRange, escape, span, unescape};

/// What a target or an operand's syntax may put before a global's name. `$$` is inline assembly's `$`, and a private
/// global has one of the others.
const PREFIXES: &[&str] = &["", "_", "$", "$$", "$_", "$$_", ".", ".L", "$.L", "$$.L", "L", "L_", "l_", "L.."];

/// Each name in its canonical spelling, with its range in `string`, which is a token with its quotes and escapes.
pub(super) fn possible_globals(string: &str) -> Vec<(String, TextRange)> {
    let bytes = decoded(string);
    let mut found = Vec::new();
    let plain = bytes.split(|byte| !is_symbol_byte(byte.value));
    let quoted = bytes.split(|byte| byte.value == b'"').skip(1).step_by(2);
    let needs_quotes = |word: &&[Byte]| word.iter().any(|byte| !is_symbol_byte(byte.value));
    for word in plain.chain(quoted.filter(needs_quotes)) {
        let Some(last) = word.last() else { continue };
        let values: Vec<u8> = word.iter().map(|byte| byte.value).collect();
        if values.iter().all(|&value| value.is_ascii_digit() || value == b'$') {
            continue;
        }
        for prefix in PREFIXES {
            if let Some(name) = values.strip_prefix(prefix.as_bytes()).filter(|name| !name.is_empty()) {
                found.push((escape(name), word[prefix.len()].range.cover(last.range)));
            }
        }
        // A name that starts with the byte 1 gets no prefix.
        found.push((format!("\\01{}", escape(&values)), word[0].range.cover(last.range)));
    }
    found.sort_by_key(|(_, range)| range.start());
    found
}

fn is_symbol_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$') || !byte.is_ascii()
}

/// A byte of the assembly, and the text that stands for it.
struct Byte {
    value: u8,
    range: TextRange,
}

fn decoded(string: &str) -> Vec<Byte> {
    let (mut bytes, mut at) = (Vec::new(), 1);
    while at + 1 < string.len() {
        let length = match string.as_bytes()[at..] {
            [b'\\', b'\\', ..] => 2,
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => 3,
            _ => 1,
        };
        let value = if length == 1 { string.as_bytes()[at] } else { unescape(&string[at..at + length])[0] };
        bytes.push(Byte { value, range: span(at, at + length) });
        at += length;
    }
    bytes
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_is_found_behind_a_prefix_or_an_escape_and_in_quotes() {
        let string = r#""call\09_a@PLT\0Amovl $$b, $0; lea .Lc(%rip); jmp \22d é\22""#;
        let found = super::possible_globals(string);
        for name in ["a", "_a", "b", "c", "d é"] {
            assert!(found.iter().any(|(found, range)| found == name && &string[*range] == name), "{name}");
        }
        assert!(found.iter().any(|(found, _)| found == "\\01_a"));
        assert!(!found.iter().any(|(found, _)| found == "0" || found.contains("09")));
    }
}
