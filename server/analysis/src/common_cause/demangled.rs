//! Names that a demangler has replaced in place, as in `call i32 @std::max<int>(int, int)(i32 1, i32 2)`.

use std::ops::Range;

use super::pasted::Change;

/// What may follow the parameters of C++, and never those of IR.
const NAME_GOES_ON: &[&str] = &["(", ")", "::", " const", " volatile", " &", "[abi", " [clone", " (."];
/// What ends a name that has no arguments after it.
const NAME_ENDS: &[&str] = &[",", " =", " to ", " {", " !", " #", " ;", " align ", " comdat", "\n", "\r"];

pub(super) fn quotes(line: &str) -> Vec<Change> {
    let quote = |at: usize| (at..at, "\"".to_owned());
    names(line).into_iter().flat_map(|name| [quote(name.start), quote(name.end)]).collect()
}

/// Those that need quotes, without their sigils.
pub(super) fn names(line: &str) -> Vec<Range<usize>> {
    let (mut names, mut next, mut depth, mut awaits_callee) = (Vec::new(), 0, 0i32, false);
    while let Some(&byte) = line.as_bytes().get(next) {
        let starts_word = next == 0 || matches!(line.as_bytes()[next - 1], b' ' | b'\t' | b'(' | b'[' | b'<' | b'{');
        let at = next;
        next += 1;
        match byte {
            b';' => break,
            b'"' => next += line[next..].find('"').map_or(line.len(), |length| length + 1),
            b'(' => depth += 1,
            b')' => depth -= 1,
            b'%' if depth == 0 && line[next..].split(' ').next().is_some_and(|word| word.contains('(')) => {
                awaits_callee = false
            }
            b'@' | b'$' if starts_word => {
                let is_callee = depth == 0 && std::mem::take(&mut awaits_callee);
                let name = next..next + length_of_name(&line[next..], is_callee);
                if is_demangled(&line[name.clone()]) {
                    next = name.end;
                    names.push(name);
                }
            }
            b'a'..=b'z' if starts_word => {
                awaits_callee |=
                    ["define ", "declare ", "call ", "invoke "].iter().any(|it| line[at..].starts_with(it));
            }
            _ => {}
        }
    }
    names
}

fn is_demangled(name: &str) -> bool {
    let is_of_ir = |word: &str| word == "ptr" || word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
    let has_arguments_of_ir =
        name.contains(['%', '@', '"']) || (!name.contains("::") && name.split([' ', '(', ')', ',']).any(is_of_ir));
    !has_arguments_of_ir && (name.contains("::") || name.contains('(') || name.contains(" for "))
}

fn length_of_name(text: &str, is_callee: bool) -> usize {
    let (mut depth, mut group_start, mut next) = (0, 0, 0);
    while let Some(&byte) = text.as_bytes().get(next) {
        let at = next;
        next += 1;
        match byte {
            // The brackets of an operator's name are not paired.
            b'r' if text[..next].ends_with("operator") => {
                let symbol = text[next..].trim_start_matches(['<', '>', '=', '-', ',']);
                next = text.len() - symbol.len();
            }
            b'(' | b'<' | b'[' | b'{' => {
                group_start = if depth == 0 { at } else { group_start };
                depth += 1;
            }
            b'>' if text[..at].ends_with('-') => {}
            b')' | b'>' | b']' | b'}' if depth == 0 => return text[..at].trim_end().len(),
            b')' if depth == 1 && is_callee && !NAME_GOES_ON.iter().any(|it| text[next..].starts_with(it)) => {
                return group_start;
            }
            b')' | b'>' | b']' | b'}' => depth -= 1,
            b' ' | b',' | b'\n' | b'\r' if depth == 0 && NAME_ENDS.iter().any(|it| text[at..].starts_with(it)) => {
                return at;
            }
            _ => {}
        }
    }
    // An open bracket, or a callee without arguments, is a slip or is still being typed.
    if depth == 0 && !is_callee { text.trim_end().len() } else { 0 }
}
