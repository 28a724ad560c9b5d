//! `[[NAME:pattern]]` and `[[NAME]]`. A use means the last definition above it that FileCheck sees in the same run,
//! or else the run's `-DNAME=value`.

use ll_analysis::Snapshot;
use ll_syntax::{TextRange, TextSize};
use ll_transform::TextEdit;
use rustc_hash::{FxHashMap, FxHashSet};

use super::runs::{Run, Word};
use super::{Line, Script, with_script};
use crate::navigate::Occurrence;

/// A variable's name or a regular expression.
pub(super) struct Piece<'a> {
    pub range: TextRange,
    text: &'a str,
    pub kind: PieceKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PieceKind {
    /// `{{.*}}`, or the `.*` of `[[X:.*]]`.
    Regex,
    /// The `X` of `[[X:.*]]`.
    Definition,
    /// The `X` of `[[X]]`.
    Use,
}

impl Piece<'_> {
    pub fn is_variable(&self) -> bool {
        self.kind != PieceKind::Regex
    }

    pub fn is_definition(&self) -> bool {
        self.kind == PieceKind::Definition
    }
}

fn is_name(text: &str) -> bool {
    let name = text.strip_prefix('$').unwrap_or(text);
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub(super) fn pieces<'a>(line: &Line<'a>) -> Vec<Piece<'a>> {
    if line.is_literal { Vec::new() } else { pieces_of(Word { text: line.rest, start: line.rest_start }) }
}

pub(super) fn pieces_of<'a>(pattern: Word<'a>) -> Vec<Piece<'a>> {
    let mut found = Vec::new();
    let mut add = |text: &'a str, kind| {
        let is_valid = if kind == PieceKind::Regex { !text.is_empty() } else { is_name(text) };
        if is_valid {
            found.push(Piece { range: pattern.part(text).range(), text, kind });
        }
    };
    let mut rest = pattern.text;
    while let Some(start) = rest.as_bytes().windows(2).position(|pair| pair == b"{{" || pair == b"[[") {
        rest = &rest[start..];
        if rest.starts_with("[[[") {
            rest = &rest[1..];
        } else if rest.starts_with("{{") {
            let Some(end) = rest.find("}}") else { break };
            add(&rest[..end + 2], PieceKind::Regex);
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
            if let Some(name) = defined {
                add(name.trim(), PieceKind::Definition);
            }
            match numeric {
                None if defined.is_some() => add(after, PieceKind::Regex),
                None => add(after, PieceKind::Use),
                Some(_) => operands(after).for_each(|name| add(name, PieceKind::Use)),
            }
        }
    }
    found
}

/// The words of a numeric expression, apart from the functions that it calls.
fn operands(expression: &str) -> impl Iterator<Item = &str> {
    expression
        .split_inclusive(|c: char| !c.is_ascii_alphanumeric() && !"_$@".contains(c))
        .filter(|word| !word.ends_with('('))
        .map(|word| word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
}

/// The variables in `NAME=value` or `#%x,NAME=OTHER+1`, as given to `-D`.
fn pieces_of_definition<'a>(option: Word<'a>) -> Vec<Piece<'a>> {
    let Some((target, value)) = option.text.split_once('=') else { return Vec::new() };
    let variable = |text: &'a str, kind| Piece { range: option.part(text).range(), text, kind };
    let mut found = Vec::new();
    match target.strip_prefix('#') {
        Some(numeric) => {
            found.extend(operands(value).map(|name| variable(name, PieceKind::Use)));
            found.push(variable(numeric.rsplit(',').next().unwrap_or(numeric).trim(), PieceKind::Definition));
        }
        None => found.push(variable(target, PieceKind::Definition)),
    }
    found.retain(|piece| is_name(piece.text));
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
    /// With `--enable-var-scope`, only a name that starts with `$` outlives a `CHECK-LABEL`.
    needs_dollar: bool,
}

pub fn variable_at(snapshot: &Snapshot, offset: TextSize) -> Option<Variable> {
    // Nearly every request is about something else, and should not pay for reading the file.
    let line = crate::line_range(snapshot.text(), offset);
    let before = TextRange::new(line.start().min(offset), offset);
    if before.len() >= (64 << 10).into() {
        return None;
    }
    let before = snapshot.slice(before);
    if !before.contains("[[") && !before.contains("-D") {
        return None;
    }
    with_script(snapshot, snapshot.range(), |script| find(script, offset))?
}

/// For each call of FileCheck, the variables that it reads, in its order: first those on its command line.
fn variables_by_run<'a>(script: &Script<'a>) -> Vec<Vec<Piece<'a>>> {
    let checks: Vec<_> = script.lines.iter().filter(|line| script.is_check(line) && line.rest.contains("[[")).collect();
    let in_lines = |is_read: &dyn Fn(&str) -> bool| -> Vec<_> {
        checks.iter().filter(|line| is_read(line.prefix())).flat_map(|line| pieces(line)).collect()
    };
    let on_command_line = |run: &Run<'a>| -> Vec<_> {
        let definitions = run.definitions.iter().flat_map(|it| pieces_of_definition(*it));
        definitions.chain(run.forbidden.iter().flat_map(|it| pieces_of(*it))).collect()
    };
    let mut runs = Vec::new();
    for run in &script.runs.calls {
        let mut read = on_command_line(run);
        read.extend(in_lines(&|prefix| run.may_read(prefix)));
        runs.push(read);
    }
    // A prefix that no run names is a run of its own.
    let mut lone = FxHashMap::<&str, Vec<_>>::default();
    for line in checks.iter().filter(|line| !script.runs.calls.iter().any(|run| run.may_read(line.prefix()))) {
        lone.entry(line.prefix()).or_default().extend(pieces(line));
    }
    runs.extend(lone.into_values());
    runs.iter_mut().for_each(|run| run.retain(|piece| piece.is_variable()));
    runs
}

fn find(script: &Script, offset: TextSize) -> Option<Variable> {
    let runs = variables_by_run(script);
    let wanted = runs.iter().flatten().find(|piece| piece.range.contains_inclusive(offset))?;

    let mut links = FxHashMap::<TextRange, Vec<&Piece>>::default();
    for run in &runs {
        let mut same = run.iter().filter(|piece| piece.text == wanted.text);
        // Uses without a definition still mean one thing.
        let Some(mut last) = same.next() else { continue };
        for piece in same {
            if piece.is_definition() {
                last = piece;
            } else {
                links.entry(piece.range).or_default().push(last);
                links.entry(last.range).or_default().push(piece);
            }
        }
    }
    let (mut members, mut occurrences, mut pending) = (FxHashSet::default(), Vec::new(), vec![wanted]);
    while let Some(piece) = pending.pop() {
        if members.insert(piece.range) {
            occurrences.push(Occurrence { range: piece.range, is_definition: piece.is_definition() });
            pending.extend(links.remove(&piece.range).unwrap_or_default());
        }
    }
    occurrences.sort_by_key(|it| it.range.start());

    // A name is free if its next occurrence defines it anew, after this one's last.
    let mut neighbours = FxHashSet::default();
    for run in &runs {
        let is_member = |piece: &Piece| members.contains(&piece.range);
        let (Some(first), Some(last)) = (run.iter().position(is_member), run.iter().rposition(is_member)) else {
            continue;
        };
        let mut met = FxHashSet::default();
        for (index, piece) in run.iter().enumerate().skip(first) {
            if piece.text != wanted.text && met.insert(piece.text) && (index < last || !piece.is_definition()) {
                neighbours.insert(piece.text.to_owned());
            }
        }
    }
    let needs_dollar = wanted.text.starts_with('$') && script.runs.calls.iter().any(|run| run.has_scopes);
    Some(Variable { range: wanted.range, occurrences, neighbours, needs_dollar })
}

impl Variable {
    /// The error is a message for the user.
    pub fn rename(&self, new: &str) -> Result<Vec<TextEdit>, String> {
        if !is_name(new) {
            return Err("a FileCheck variable has only letters, digits and `_`, and starts with no digit".to_owned());
        } else if self.neighbours.contains(new) {
            return Err(format!("`{new}` is in use in the same checks"));
        } else if self.needs_dollar && !new.starts_with('$') {
            return Err("with `--enable-var-scope`, a variable without `$` ends at the next label".to_owned());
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
    fn a_definition_may_be_on_the_command_line() {
        check(
            "; RUN: cc -DT=a %s | FileCheck %s -D«T»=a\n; RUN: FileCheck %s \\\n; RUN: '-D«T»=a b'\n; CHECK: [[«¦T»]] [[T:.*]]",
        );
        check("; RUN: FileCheck %s -D#%x,«¦N»=1 -D '#M=«N»+1' --implicit-check-not='[[#«N»]]'\n; CHECK: [[#«N»]]");
        check("; RUN: FileCheck -D«T»=a\n; RUN: FileCheck -DT=a --check-prefix B\n; CHECK: [[«¦T»]]\n; B: [[T]]");
        check(
            "; DEFINE: %{go} = FileCheck --check-prefix=%{p}\n; REDEFINE: %{p} = B\n; RUN: %{go} -D«T»=a\n; B: [[«¦T»]]",
        );
        assert!(check("; CHECK: [[«¦A»]] [[B]]\n; RUN: FileCheck -DB=b -D«A»=a").rename("B").is_err());
    }

    #[test]
    fn a_directive_may_stand_anywhere_in_a_line() {
        check(
            "; RUN: FileCheck\n; CHECK: [[«¦X»:.*]]\n; TODO: CHECK-COUNT-2: [[«X»]]\n/* CHECK: [[«X»]] */\n; COM: CHECK: [[X]]",
        );
        check(
            "; RUN: FileCheck --comment-prefixes=RUN,NO\n; CHECK: [[«¦X»:.*]]\n; NO: CHECK: [[X]]\n; a.CHECK: [[«X»]]\n; a-CHECK: [[X]]",
        );
    }

    #[test]
    fn renaming_refuses_a_name_that_is_live() {
        let variable =
            check("; CHECK: [[OLD:.*]] [[LIVE:.*]] [[«¦X»:.*]] [[IN:.*]] [[«X»]]\n; CHECK: [[LIVE]] [[NEXT:.*]]");
        let allowed = ["OLD", "LIVE", "IN", "NEXT", "a b"].map(|name| variable.rename(name).is_ok());
        assert_eq!(allowed, [true, false, false, true, false]);
    }
}
