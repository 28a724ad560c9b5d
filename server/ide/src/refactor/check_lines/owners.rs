//! Which function, and which part of a `split-file` test, a pattern is about.

use ll_analysis::{Content, Document, Options, PlacedItem, Snapshot};
use ll_syntax::{ItemKind, Kind, Name, Namespace, Symbol, TextRange, TextSize};
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::{Form, Mention};
use crate::filecheck::Pattern;

/// For each pattern, the start of its function. That is the one that a heading such as `CHECK-LABEL: @f` names, until
/// the next heading or function. Without a heading it is the one that the pattern stands in or next to.
pub(super) fn functions(snapshot: &Snapshot, patterns: &[Pattern], mentions: &[Mention]) -> Vec<Option<TextSize>> {
    if patterns.is_empty() {
        return Vec::new();
    }
    let mut headings = FxHashMap::default();
    for mention in mentions {
        if let Some(function) = heading(snapshot, &patterns[mention.pattern], mention) {
            headings.entry(mention.pattern).or_insert(function.range.start());
        }
    }
    let functions: Vec<_> = snapshot.functions().map(|it| it.range).collect();
    let (mut owners, mut place, mut owner) = (Vec::new(), None, None);
    for (index, pattern) in patterns.iter().enumerate() {
        let next = functions.partition_point(|it| it.end() <= pattern.start);
        let is_inside = functions.get(next).is_some_and(|it| it.contains(pattern.start));
        if place.replace((next, is_inside)) != Some((next, is_inside)) {
            let previous = next.checked_sub(1).map(|it| functions[it]);
            let line = |offset: TextSize| snapshot.text().byte_to_line(offset.into());
            let adjoining = previous.filter(|it| !is_inside && line(pattern.start) <= line(it.end()) + 1);
            owner = adjoining.or(functions.get(next).copied()).or(previous).map(TextRange::start);
        }
        owner = headings.get(&index).copied().or(owner);
        owners.push(pattern.prefix.as_ref().and(owner));
    }
    owners
}

fn heading(snapshot: &Snapshot, pattern: &Pattern, mention: &Mention) -> Option<PlacedItem> {
    let before = &pattern.text[..usize::from(mention.range.start() - pattern.start)];
    let is_heading = match mention.form {
        Form::Symbol(Namespace::Global) => pattern.is_label || before.contains("define") || before.trim() == "@",
        Form::Word(_) => pattern.is_label || before.trim().is_empty() || before.to_lowercase().contains("function"),
        Form::Label => pattern.is_label || pattern.output == crate::filecheck::Output::Assembly,
        _ => false,
    };
    if !is_heading {
        return None;
    }
    let named = |name: &str| snapshot.definition(&Symbol::named(Namespace::Global, name));
    let name = mention.name.text()?;
    named(name).or_else(|| named(name.strip_prefix('_')?)).filter(|item| item.kind == ItemKind::Define)
}

/// The other modules of a `split-file` test. For a file that is one module, there are none.
#[derive(Default)]
pub(super) struct Parts {
    own: TextRange,
    own_file: String,
    /// Each with the name of its file.
    others: Vec<(TextRange, String)>,
    names_in_others: FxHashSet<Name>,
}

impl Parts {
    pub fn around(snapshot: &Snapshot, patterns: &[Pattern]) -> Parts {
        let mut parts = Parts { own: snapshot.range(), ..Parts::default() };
        if patterns.is_empty() || usize::from(parts.own.len()) == snapshot.text().len_bytes() {
            return parts;
        }
        // The module of a part knows nothing of the other parts.
        let whole = Document::new(&String::from(snapshot.text()), Options::default());
        for section in whole.sections() {
            let file = whole.slice(section.title).rsplit('/').next().unwrap_or_default().to_owned();
            if section.range.contains_range(parts.own) {
                parts.own_file = file;
            } else if section.content(whole.text()) == Content::Module && !file.is_empty() {
                let text = whole.slice(section.range);
                let names =
                    ll_syntax::tokens(&text).filter(|it| it.kind == Kind::Local || it.kind.namespace().is_some());
                parts.names_in_others.extend(names.map(|it| Name::from_token(it.text(&text))));
                parts.others.push((section.range, file));
            }
        }
        parts
    }

    pub fn may_be_ours(&self, pattern: &Pattern) -> bool {
        if self.own.contains_inclusive(pattern.start) {
            return true;
        }
        let is_in_other = self.others.iter().any(|(range, _)| range.contains(pattern.start));
        !is_in_other && (pattern.inputs.contains(&self.own_file) || !self.is_given_other(pattern))
    }

    pub fn may_be_theirs(&self, pattern: &Pattern, name: &Name) -> bool {
        if !self.names_in_others.contains(name) || self.own.contains_inclusive(pattern.start) {
            return false;
        }
        !pattern.inputs.contains(&self.own_file) || self.is_given_other(pattern)
    }

    fn is_given_other(&self, pattern: &Pattern) -> bool {
        self.others.iter().any(|(_, file)| pattern.inputs.contains(file))
    }
}
