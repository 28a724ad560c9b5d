//! The names in a test's `CHECK` and `RUN` lines. They are in use, and they follow a rename.
//!
//! A check is about a tool's output, which has the input's names but numbers of its own. Where it is not clear what a
//! check means, the rename is refused.

mod locals;
mod mentions;
mod owners;
mod symbols;

use ll_analysis::{Content, Snapshot};
use ll_syntax::{Name, TextRange, TextSize, unescape};
use rustc_hash::{FxHashMap, FxHashSet};

use self::mentions::Mention;
use super::assembly::is_plain_symbol;
use super::rename::line_of;
use crate::filecheck::Pattern;

pub(super) struct CheckLines<'a> {
    snapshot: &'a Snapshot,
    /// Those that may be about this module.
    patterns: Vec<Pattern>,
    mentions: Vec<Mention>,
    /// For each pattern, the start of the function whose output it checks.
    owners: Vec<Option<TextSize>>,
    /// For the start of each function that has patterns, the indices of the mentions in them.
    by_function: FxHashMap<TextSize, Vec<usize>>,
    /// The mentions that may as well be about another part of a `split-file` test.
    shared: FxHashSet<TextRange>,
}

impl<'a> CheckLines<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let is_module = snapshot.content() == Content::Module;
        let mut patterns = if is_module { crate::filecheck::patterns(snapshot) } else { Vec::new() };
        let parts = owners::Parts::around(snapshot, &patterns);
        patterns.retain(|pattern| parts.may_be_ours(pattern));
        let mentions = mentions::in_patterns(&patterns);
        let owners = owners::functions(snapshot, &patterns, &mentions);
        let mut by_function: FxHashMap<_, _> = owners.iter().flatten().map(|&owner| (owner, Vec::new())).collect();
        let mut shared = FxHashSet::default();
        for (index, mention) in mentions.iter().enumerate() {
            if let Some(owner) = owners[mention.pattern] {
                by_function.entry(owner).or_default().push(index);
            }
            if parts.may_be_theirs(&patterns[mention.pattern], &mention.name) {
                shared.insert(mention.range);
            }
        }
        CheckLines { snapshot, patterns, mentions, owners, by_function, shared }
    }

    fn is_whole_pattern(&self, mention: &Mention) -> bool {
        TextSize::of(self.patterns[mention.pattern].text.trim()) == mention.range.len()
    }

    fn doubt(&self, mention: &Mention, name: impl std::fmt::Display) -> String {
        let line = line_of(self.snapshot, mention.range);
        format!("the check on line {line} may or may not mean `{name}`; capture or change it first")
    }

    /// The text for `new`, in place of the part `range` of a mention.
    fn spell(&self, mention: &Mention, range: TextRange, new: &Name) -> Result<String, String> {
        if self.shared.contains(&mention.range) {
            let line = line_of(self.snapshot, mention.range);
            return Err(format!("the check on line {line} is shared with another part, which has that name too"));
        }
        let printed = as_llvm_prints(new);
        let in_regex = self.patterns[mention.pattern].regexes.iter().any(|regex| regex.contains_range(range));
        let may_be_quoted = range == mention.range && !mention.is_bare() && !in_regex;
        let is_pattern_syntax = printed.contains("{{") || printed.contains("[[");
        if new.text().is_none_or(is_plain_symbol) || (may_be_quoted && !is_pattern_syntax) {
            return Ok(printed);
        }
        let line = line_of(self.snapshot, mention.range);
        Err(format!(
            "the check on line {line} has this name, and can follow only to one of letters, digits, `_` and `.`"
        ))
    }
}

/// LLVM quotes and escapes more names than its parser needs it to.
fn as_llvm_prints(name: &Name) -> String {
    let Some(text) = name.text() else { return name.to_string() };
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    if text.bytes().all(is_plain) && !text.starts_with(|c: char| c.is_ascii_digit()) {
        return text.to_owned();
    }
    let escaped = |&byte: &u8| match byte {
        b'\\' => "\\\\".to_owned(),
        b' '..=b'~' if byte != b'"' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", unescape(text).iter().map(escaped).collect::<String>())
}

/// The starts of a name that a pass may have made it from, the longest first: `a.i.i` is `a.i` or `a`, inlined.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once(name).chain(name.rmatch_indices('.').filter(|(at, _)| *at > 0).map(|(at, _)| &name[..at]))
}

#[cfg(test)]
mod tests {
    use crate::refactor::Action;
    use crate::refactor::fixture::{check_action, check_places, check_refusal, titles};

    #[test]
    fn a_global_is_followed_wherever_filecheck_reads() {
        check_places(
            "; RUN: opt -S %s | FileCheck %s --check-prefixes=A,B -DF=@«old» --implicit-check-not=@«old»\n\
             ; RUN: llvm-extract --func=«old» %s\n; A-LABEL: @«old»(\n; TODO: B: call {{.*}} @«old».1()\n\
             ; COM: A: @old\n; @old in prose\n; A: @older @__profc_«old»\n\
             define void @«¦old»() { ; A-NOT: @«old»\n ret void\n}",
        );
        check_places(
            "; RUN: llc < %s | FileCheck %s\n; CHECK-LABEL: _«add»:\n; CHECK: add x0, x1\n; CHECK: bl «add»\n\
             define void @«¦add»() {\n ret void\n}",
        );
    }

    #[test]
    fn a_local_is_followed_in_the_checks_of_its_function() {
        check_places(
            "; CHECK-LABEL: @f(\n; CHECK: ret i8 %«x»\ndefine i8 @f(i8 %«¦x») {\n ; CHECK: %«x».i = add\n ret i8 %«x»\n}\n\n\
             ; CHECK-LABEL: @g(\n; CHECK: ret i8 %x\ndefine i8 @g(i8 %x) {\n ret i8 %x\n}",
        );
    }

    #[test]
    fn a_name_in_a_check_is_in_use() {
        check_refusal("b", "; CHECK-NOT: @b\n@¦a = global i8 0", "`@b` is already in use, on line 1");
        check_refusal("b", "define void @f(i8 %¦a) {\n; CHECK-NOT: %b\n ret void\n}", "`%b` is already in use");
        let text = "; CHECK: declare void @f()\ndeclare void @f()\n";
        check_action(Action::RemoveUnused, &format!("{text}declare void @g()\n"), text);
    }

    #[test]
    fn the_output_gets_no_new_line() {
        let text = "define i8 @f(i8 %0) {\n; CHECK: @f(\n; CHECK-NEXT: br\n br label %2\n2:\n %p = phi i8 [ %0, %¦1 ]\n ret i8 %p\n}";
        check_refusal("start", text, "the entry block's label");
        let named = text.replace("%0", "%arg0").replace("%2\n2", "%bb2\nbb2").replace("¦1", "0");
        check_action(Action::NameValues, text, &named);
    }

    #[test]
    fn a_name_in_machine_code_may_be_cut_or_quoted_or_that_of_the_source() {
        let test =
            |check: &str| format!("; RUN: llc %s | FileCheck %s\n; CHECK: {check}\ndefine void @¦my_long_name() {{}}");
        check_refusal("new", &test("long_name"), "may or may not mean");
        check_refusal("new", &test("OpName %1 \"my_long_name\""), "may or may not mean");
        check_places(&test("DEBUG_VALUE: my_long_name:i").replace("¦my_long_name", "«¦my_long_name»"));
    }

    #[test]
    fn a_number_that_only_the_output_has_is_not_guessed() {
        let text = "define i8 @f(i8 %a) {\n; CHECK: %1 = shl i8 %a, 1\n %¦1 = add i8 %a, %a\n ret i8 %1\n}";
        check_refusal("sum", text, "line 2 expects a number");
        assert!(!titles(text).iter().any(|title| title.starts_with("Name all")));
    }
}
