//! What stands around the lines of pasted IR: line numbers, the markers of a diff, and Markdown.

use super::pasted::Change;

const DIFF_HEADERS: &[&str] = &["@@ ", "diff ", "index ", "--- ", "+++ ", "\\ ", "new file ", "deleted file "];

/// Each with its offset and its line break.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let body = text.trim_start_matches('\u{FEFF}');
    let line_break = if body.contains('\n') { '\n' } else { '\r' };
    body.split_inclusive(line_break).map(move |line| (line.as_ptr().addr() - text.as_ptr().addr(), line))
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    lines(text).map(|(_, line)| line).filter(|line| !line.trim().is_empty())
}

pub(super) fn line_numbers(text: &str) -> Vec<Change> {
    let (mut changes, mut last) = (Vec::new(), None);
    for (at, line) in lines(text) {
        let digits = line.trim_start_matches([' ', '\t']);
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = digits[..digits.len() - rest.len()].parse::<u32>().ok();
        if number > last {
            let rest = rest
                .trim_start_matches(' ')
                .strip_prefix(['|', '│'])
                .or(rest.strip_prefix([':', '.', ')']))
                .unwrap_or(rest);
            let code = rest.strip_prefix([' ', '\t']).unwrap_or(rest);
            changes.push((at..at + line.len() - code.len(), String::new()));
            last = number;
        }
    }
    changes
}

/// Labels are numbers too, but far fewer lines have one. Some lines may be wrapped.
pub(super) fn has_line_numbers(text: &str) -> bool {
    let numbered = line_numbers(text).len();
    numbered >= 2 && 5 * numbered >= 4 * filled_lines(text).count()
}

fn is_diff_header(line: &str) -> bool {
    // A removed instruction starts with `-  `, so it never looks like one of these.
    DIFF_HEADERS.iter().any(|header| line.starts_with(header))
}

pub(super) fn is_diff(text: &str) -> bool {
    filled_lines(text).all(|line| line.starts_with([' ', '+', '-']) || is_diff_header(line))
        && filled_lines(text).any(|line| line.starts_with(['+', '-']))
        && filled_lines(text).count() >= 2
}

pub(super) fn without_side(text: &str, marker: char) -> Vec<Change> {
    let change = |(at, line): (usize, &str)| match line.chars().next()? {
        first if first == marker || is_diff_header(line) => Some((at..at + line.len(), String::new())),
        ' ' | '+' | '-' => Some((at..at + 1, String::new())),
        _ => None,
    };
    lines(text).filter_map(change).collect()
}

pub(super) fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~")
}

/// Removes the fences, and comments out all but the blocks of IR. Also returns how many those are.
pub(super) fn outside_fences(text: &str) -> (Vec<Change>, usize) {
    let fences: Vec<_> = filled_lines(text).filter(|line| is_fence(line)).collect();
    let language = |fence: &str| fence.trim().trim_start_matches(['`', '~']).trim().to_lowercase();
    // The text may have been copied from inside a block.
    let starts_inside =
        fences.len() == 1 && language(fences[0]).is_empty() && !filled_lines(text).take(1).all(is_fence);
    let (mut is_in_block, mut is_ir, mut blocks) = (starts_inside, starts_inside, usize::from(starts_inside));
    let mut changes = Vec::new();
    for (at, line) in lines(text) {
        if is_fence(line) {
            is_in_block = !is_in_block;
            is_ir =
                is_in_block && matches!(&*language(line), "" | "llvm" | "ll" | "llvm-ir" | "llvmir" | "ir" | "text");
            blocks += usize::from(is_ir);
            changes.push((at..at + line.len(), String::new()));
        } else if !is_ir && !line.trim().is_empty() {
            changes.push((at..at, "; ".to_owned()));
        }
    }
    (changes, blocks)
}
