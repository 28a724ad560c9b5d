//! Checks that FileCheck silently skips, so that the test passes without them.

use ll_analysis::{Code, Diagnostic, Fix, Snapshot, closest, count};
use ll_syntax::{TextRange, TextSize};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{LIT_KEYWORDS, Line, SUFFIXES, Script, with_script};

const SKIPPED: &str = "FileCheck takes the line for a plain comment, so it checks nothing";

pub fn diagnostics(snapshot: &Snapshot) -> Vec<Diagnostic> {
    with_script(snapshot, snapshot.range(), find).unwrap_or_default()
}

fn find(script: &Script) -> Vec<Diagnostic> {
    if !script.runs.is_complete {
        return Vec::new();
    }
    let mut seen = FxHashSet::default();
    let known: Vec<_> = script.runs.all().filter(|prefix| seen.insert(*prefix)).collect();
    let with_suffix: FxHashSet<_> =
        script.lines.iter().filter(|it| it.has_colon && it.prefix() != it.word).map(Line::prefix).collect();
    let mut lines_of = FxHashMap::<&str, usize>::default();
    script.lines.iter().filter(|line| line.has_colon).for_each(|line| *lines_of.entry(line.prefix()).or_default() += 1);

    let (mut found, mut reported) = (Vec::new(), FxHashSet::default());
    for line in script.lines.iter().filter(|line| !LIT_KEYWORDS.contains(&line.word)) {
        let (prefix, is_known) = (line.prefix(), seen.contains(line.prefix()));
        if !line.has_colon {
            if is_known {
                found.extend(missing_colon(line));
            }
        } else if is_known {
            continue;
        } else if let Some(meant) = misspelt(line, &known)
            && (lines_of[prefix] <= 2 || line.word.starts_with("CHECK") && !with_suffix.contains(prefix))
        {
            let message = format!("`{}` is not a directive", line.word);
            let diagnostic = Diagnostic::new(Code::MisspeltDirective, line.word_range(), message).note(SKIPPED);
            found.push(diagnostic.fix(Fix::change_to(line.word_range(), meant)));
        } else if (with_suffix.contains(prefix) || prefix.starts_with("CHECK")) && !prefix.contains(char::is_lowercase)
        {
            if !reported.insert(prefix) {
                continue;
            }
            let lines = lines_of[prefix];
            let range = TextRange::at(line.start, TextSize::of(prefix));
            let diagnostic =
                Diagnostic::new(Code::UnusedPrefix, range, format!("no `RUN` line uses the prefix `{prefix}`"));
            found.push(diagnostic.note(format!("FileCheck skips its {}", count(lines, "line"))));
        }
    }
    found
}

fn missing_colon(line: &Line) -> Option<Diagnostic> {
    let blanks = line.rest.len() - line.rest.trim_start().len();
    let stray =
        line.rest.trim_start().starts_with(':').then_some(blanks + 1).or(line.rest.starts_with(';').then_some(1));
    // A sentence may start with a bare prefix, but hardly goes on like code.
    let is_code =
        line.rest.trim_start().starts_with(['%', '@', '!']) || line.rest.contains("{{") || line.rest.contains("[[");
    let range = TextRange::at(line.rest_start, TextSize::new(stray.unwrap_or(0) as u32));
    let diagnostic = Diagnostic::new(
        Code::MisspeltDirective,
        line.word_range(),
        format!("`{}` needs a colon right after it", line.word),
    );
    let fix = Fix::new(format!("Change to `{}:`", line.word), [ll_analysis::Edit::Replace(range, ":".to_owned())]);
    (stray.is_some() || line.prefix() != line.word || is_code).then(|| diagnostic.note(SKIPPED).fix(fix))
}

/// The directive that a word with a colon was most likely meant to be.
fn misspelt(line: &Line, known: &[&str]) -> Option<String> {
    let with_wrong_suffix = |prefix: &&str| {
        let suffix = line.word.strip_prefix(*prefix)?.trim_start_matches(['-', '_']).to_ascii_uppercase();
        let is_near = |meant: &&&str| {
            suffix == **meant
                || (suffix.len() > 2 && closest(&suffix, [**meant]).is_some() && !suffix.contains(char::is_numeric))
        };
        Some(format!("{prefix}-{}", SUFFIXES.iter().find(is_near)?))
    };
    // Prefixes that differ in a digit, as `X86` and `X64` do, are meant to differ.
    let with_wrong_prefix = || {
        let prefix = line.prefix();
        if prefix.len() < 4 || prefix.contains(char::is_numeric) {
            return None;
        }
        let is_prose =
            prefix == line.word && (prefix.contains(char::is_lowercase) || matches!(prefix, "NOTE" | "TODO" | "FIXME"));
        let plain = known.iter().copied().filter(|it| !it.contains(char::is_numeric) && it.len() >= 4);
        let plain = plain.filter(|it| it.matches('-').count() == prefix.matches('-').count());
        let meant = closest(prefix, plain).filter(|meant| !is_prose && is_one_slip(prefix, meant))?;
        Some(format!("{meant}{}", &line.word[prefix.len()..]))
    };
    known.iter().find_map(with_wrong_suffix).or_else(with_wrong_prefix)
}

/// Whether two words differ only in case, or in at most two neighbouring letters of their first part.
fn is_one_slip(word: &str, meant: &str) -> bool {
    let start = word.bytes().zip(meant.bytes()).take_while(|(a, b)| a == b).count();
    let end = word.bytes().rev().zip(meant.bytes().rev()).take_while(|(a, b)| a == b).count();
    word.eq_ignore_ascii_case(meant) || (start + end + 2 >= word.len().max(meant.len()) && !word[..start].contains('-'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    /// Each marked place has a warning with this fix, or else `unused`.
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        for fixture in fixtures(text) {
            let found = diagnostics(&fixture.document);
            assert_eq!(found.iter().map(|it| it.range).collect::<Vec<_>>(), fixture.marked, "{found:?}");
            let shown =
                found.iter().map(|it| it.fixes.first().map_or("unused", |fix| fix.title.split('`').nth(1).unwrap()));
            assert_eq!(shown.collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn misspelt_directives_get_a_fix() {
        check(
            "; RUN: opt %s | FileCheck %s\n; «CHECK-NXT»: a\n; «CHECK_LABEL»: a\n; «CHECK-next»: a\n; «CHEKC»: a\n; «CHECK-NEXT» a\n; «CHECK» : a",
            &["CHECK-NEXT", "CHECK-LABEL", "CHECK-NEXT", "CHECK", "CHECK-NEXT:", "CHECK:"],
        );
    }

    #[test]
    fn a_prefix_without_a_run_line_is_reported_once() {
        check(
            "; RUN: llc %s | FileCheck %s \\\n; RUN:   --check-prefixes=ALL,X86 -check-prefix SSE\n\
             ; ALL: a\n; X86-NEXT: a\n; SSE-COUNT-2: a\n; «X64»: a\n; X64-NEXT: a\n; «CHECK»: a",
            &["unused", "unused"],
        );
    }

    #[test]
    fn prose_and_hidden_prefixes_are_left_alone() {
        check(
            "; RUN: opt %s | FileCheck %s\n; TODO: a\n; Check: that\n; CHECK that it works\n; FIXME: CHECK-NEXT: a\n; COM: CHEKC: a",
            &[],
        );
        check("; RUN: opt %s | FileCheck %s --check-prefix=%{prefix}\n; A-NEXT: a", &[]);
        check("; CHECK-NXT: no test", &[]);
    }
}
