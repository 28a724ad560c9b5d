//! `[[NAME:pattern]]` and `[[NAME]]`. A use means the last definition above it that FileCheck sees in the same run.

use ll_analysis::Snapshot;
use ll_syntax::{TextRange, TextSize, span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Line, Script, with_script};
use crate::navigate::Occurrence;
use crate::text_edit::TextEdit;

/// A variable's name or a regular expression.
pub(super) struct Piece<'a> {
    pub range: TextRange,
    text: &'a str,
    pub is_variable: bool,
    pub is_definition: bool,
}

fn is_name(text: &str) -> bool {
    let name = text.strip_prefix('$').unwrap_or(text);
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub(super) fn pieces<'a>(line: &Line<'a>) -> Vec<Piece<'a>> {
    let mut found = Vec::new();
    let mut add = |text: &'a str, is_variable, is_definition| {
        let start = text.as_ptr().addr() - line.rest.as_ptr().addr();
        let range = span(start, start + text.len()) + line.rest_start;
        let is_valid = if is_variable { is_name(text) } else { !text.is_empty() };
        found.extend(is_valid.then_some(Piece { range, text, is_variable, is_definition }));
    };
    let mut rest = if line.is_literal { "" } else { line.rest };
    while let Some(start) = rest.as_bytes().windows(2).position(|pair| pair == b"{{" || pair == b"[[") {
        rest = &rest[start..];
        if rest.starts_with("[[[") {
            rest = &rest[1..];
        } else if rest.starts_with("{{") {
            let Some(end) = rest.find("}}") else { break };
            add(&rest[..end + 2], false, false);
            rest = &rest[end + 2..];
        } else {
            let Some(length) = length_of_block(&rest[2..]) else { break };
            let block = &rest[2..2 + length];
            rest = &rest[length + 4..];
            let numeric = block
                .strip_prefix('#')
                .map(|it| if it.starts_with('%') { it.split_once(',').map_or("", |it| it.1) } else { it });
            let (defined, after) = numeric
                .unwrap_or(block)
                .split_once(':')
                .map_or((None, numeric.unwrap_or(block)), |it| (Some(it.0), it.1));
            defined.inspect(|name| add(name.trim(), true, true));
            match numeric {
                None => add(after, defined.is_none(), false),
                Some(_) => {
                    let words = after.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && !"_$@".contains(c));
                    let names = words
                        .filter(|word| !word.ends_with('('))
                        .map(|word| word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
                    names.for_each(|name| add(name, true, false));
                }
            }
        }
    }
    found
}

/// Up to the closing `]]`, past any classes such as `[0-9]`.
fn length_of_block(text: &str) -> Option<usize> {
    let (mut bytes, mut depth) = (text.bytes().enumerate(), 0);
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'[' => depth += 1,
            b']' if depth == 0 => return text[at..].starts_with("]]").then_some(at),
            b']' => depth -= 1,
            _ => {}
        }
    }
    None
}

pub struct Variable {
    /// The name under the cursor.
    pub range: TextRange,
    /// In the order of the text.
    pub occurrences: Vec<Occurrence>,
    /// The other names that are in use while this one is.
    neighbours: FxHashSet<String>,
}

pub fn variable_at(snapshot: &Snapshot, offset: TextSize) -> Option<Variable> {
    // Nearly every request is about something else, and should not pay for reading the file.
    let line = crate::line_range(snapshot.text(), offset);
    let before = snapshot
        .slice(Some(TextRange::new(line.start().min(offset), offset)).filter(|it| it.len() < (64 << 10).into())?);
    with_script(Some(snapshot).filter(|_| before.contains("[["))?, |script| find(script, offset))?
}

fn find(script: &Script, offset: TextSize) -> Option<Variable> {
    let checks = script.lines.iter().filter(|line| script.is_check(line));
    let all =
        checks.flat_map(|line| pieces(line).into_iter().filter(|it| it.is_variable).map(|it| (line.prefix(), it)));
    let all: Vec<_> = all.collect();
    let (_, wanted) = all.iter().find(|(_, piece)| piece.range.contains_inclusive(offset))?;
    let same: Vec<_> = all.iter().filter(|(_, piece)| piece.text == wanted.text).collect();

    // A prefix that no run names is a run of its own.
    let mut runs: Vec<Vec<&str>> =
        script.runs.prefixes.iter().map(|run| run.iter().map(String::as_str).collect()).collect();
    let lone: FxHashSet<_> = same.iter().map(|it| it.0).filter(|prefix| !script.runs.knows(prefix)).collect();
    runs.extend(lone.into_iter().map(|prefix| vec![prefix]));
    let mut links = FxHashMap::<usize, Vec<usize>>::default();
    for run in &runs {
        let mut seen = same.iter().enumerate().filter(|(_, (prefix, _))| run.contains(prefix));
        // Without a definition, the value is from FileCheck's command line.
        let Some((mut last, _)) = seen.next() else { continue };
        for (index, (_, piece)) in seen {
            if piece.is_definition {
                last = index;
            } else {
                links.entry(index).or_default().push(last);
                links.entry(last).or_default().push(index);
            }
        }
    }
    let (mut members, mut pending) =
        (FxHashSet::default(), Vec::from_iter(same.iter().position(|it| it.1.range == wanted.range)));
    while let Some(index) = pending.pop() {
        if members.insert(index) {
            pending.extend(links.remove(&index).unwrap_or_default());
        }
    }
    let own: Vec<_> = same.iter().enumerate().filter(|(index, _)| members.contains(index)).map(|(_, it)| *it).collect();
    let (start, end) = (own.first()?.1.range.start(), own.last()?.1.range.end());
    runs.retain(|run| own.iter().any(|(prefix, _)| run.contains(prefix)));
    // A name is free if its next occurrence defines it anew, after this one's last.
    let (mut met, mut neighbours) = (FxHashSet::default(), FxHashSet::default());
    for (prefix, piece) in all.iter().filter(|(_, piece)| piece.range.start() > start && piece.text != wanted.text) {
        let is_live = piece.range.start() < end || !piece.is_definition;
        if runs.iter().any(|run| run.contains(prefix)) && met.insert(piece.text) && is_live {
            neighbours.insert(piece.text.to_owned());
        }
    }
    let occurrences =
        own.iter().map(|(_, it)| Occurrence { range: it.range, is_definition: it.is_definition }).collect();
    Some(Variable { range: wanted.range, occurrences, neighbours })
}

impl Variable {
    /// The error is a message for the user.
    pub fn rename(&self, new: &str) -> Result<Vec<TextEdit>, String> {
        if !is_name(new) {
            return Err("a FileCheck variable has only letters, digits and `_`, and starts with no digit".to_owned());
        } else if self.neighbours.contains(new) {
            return Err(format!("`{new}` is in use in the same checks"));
        }
        Ok(self.occurrences.iter().map(|it| TextEdit { range: it.range, text: new.to_owned() }).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    #[track_caller]
    fn check(text: &str) -> Variable {
        let [fixture, _] = fixtures(text);
        let variable = variable_at(&fixture.document, fixture.cursor).unwrap();
        assert_eq!(variable.occurrences.iter().map(|it| it.range).collect::<Vec<_>>(), fixture.marked);
        variable
    }

    #[test]
    fn a_use_means_the_last_definition() {
        check(
            "; CHECK: [[A:%.*]] [[A]]\n; CHECK: [[«A»:%[0-9]]] [[AB]] {{[[A]]}}\n; CHECK-NEXT: [[[«¦A»]]]\n; CHECK: [[A:.*]] [[A]]",
        );
        check("; CHECK: [[#%x,«N¦»:]] [[#«N»+1]] [[#M:min(«N», 2)]] [[@LINE]]");
    }

    #[test]
    fn runs_keep_their_variables_apart_and_share_common_lines() {
        let runs = "; RUN: FileCheck --check-prefixes=ALL,A\n; RUN: FileCheck --check-prefixes=ALL,B\n";
        check(&format!("{runs}; A: [[«X»:.*]]\n; B: [[X:.*]]\n; A: [[«¦X»]]\n; B: [[X]]"));
        check(&format!("{runs}; A: [[«X»:.*]]\n; B: [[«X»:.*]]\n; ALL: [[«¦X»]]"));
    }

    #[test]
    fn renaming_refuses_a_name_that_is_live() {
        let variable =
            check("; CHECK: [[OLD:.*]] [[LIVE:.*]] [[«¦X»:.*]] [[IN:.*]] [[«X»]]\n; CHECK: [[LIVE]] [[NEXT:.*]]");
        let allowed = ["OLD", "LIVE", "IN", "NEXT", "a b"].map(|name| variable.rename(name).is_ok());
        assert_eq!(allowed, [true, false, false, true, false]);
    }
}
