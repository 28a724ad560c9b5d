//! `; ll-analyzer: allow CODE`, which silences a warning or hint on its own line or, standing alone, on the next one.

use ll_syntax::{Kind, Parse, TextRange, TextSize, Token};
use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, Edit, Fix};
use crate::position::line_range;
use crate::snapshot::Snapshot;

pub(crate) const MARK: &str = "ll-analyzer: allow";

/// The names in a comment, with their ranges. A reason may follow them after `--`.
fn names(comment: Token<'_>) -> impl Iterator<Item = (&str, TextRange)> {
    let text = comment.text();
    let list =
        text.split_once(MARK).filter(|(before, _)| before.trim_end().ends_with(';')).map_or("", |(_, rest)| rest);
    let list = list.split("--").next().and_then(|list| list.split(';').next()).unwrap_or_default();
    list.split([' ', '\t', ',']).filter(|name| !name.is_empty()).map(move |name| {
        let start = name.as_ptr().addr() - text.as_ptr().addr();
        (name, ll_syntax::span(start, start + name.len()) + comment.range().start())
    })
}

pub(crate) fn check(tree: &Parse, diagnostics: &mut Vec<Diagnostic>) {
    tree.root().walk(&mut |element| {
        for (name, range) in element.token().filter(|it| it.kind() == Kind::Comment).into_iter().flat_map(names) {
            diagnostics
                .extend(Code::to_allow(name).err().map(|reason| Diagnostic::new(Code::InvalidAllow, range, reason)));
        }
        true
    });
}

#[salsa::tracked(returns(copy))]
pub(crate) fn has_mark(db: &dyn crate::db::Db, chunk: crate::Chunk) -> bool {
    String::from(&chunk.contents(db).text).contains(MARK)
}

impl Snapshot {
    /// Takes out the warnings and hints that a comment allows, and those with one of some codes.
    pub fn drop_allowed(&self, diagnostics: &mut Vec<Diagnostic>, everywhere: &[Code]) {
        let mut by_line = FxHashMap::default();
        diagnostics.retain(|diagnostic| {
            if diagnostic.is_error() {
                return true;
            }
            let line = self.text().byte_to_line(diagnostic.range.start().into());
            let allowed = by_line.entry(line).or_insert_with(|| self.allowed_on(line));
            !everywhere.contains(&diagnostic.code) && !allowed.contains(&diagnostic.code)
        });
    }

    fn allowed_on(&self, line: usize) -> Vec<Code> {
        let mut codes = self.allow_comment(line).map(|(codes, _)| codes).unwrap_or_default();
        let above = (0..line).rev().map_while(|above| self.allow_comment(above).filter(|(_, is_alone)| *is_alone));
        codes.extend(above.flat_map(|(codes, _)| codes));
        codes
    }

    /// The codes in the comment that ends a line, and whether it stands alone.
    fn allow_comment(&self, line: usize) -> Option<(Vec<Code>, bool)> {
        let line = line_range(self.text(), TextSize::new(self.text().line_to_byte(line) as u32));
        let last = line.end().checked_sub(1.into()).filter(|last| *last >= line.start())?;
        if !has_mark(&self.db, self.chunks()[self.index_at(last)]) {
            return None;
        }
        let tree = self.tree_at(last);
        let (_, comment) = tree.root().descend(last).filter(|(_, token)| token.kind() == Kind::Comment)?;
        let codes: Vec<_> = names(comment).filter_map(|(name, _)| Code::to_allow(name).ok()).collect();
        let is_alone = self.sample(line).trim_start().starts_with(';');
        (!codes.is_empty()).then_some((codes, is_alone))
    }
}

/// Writes the comment above the diagnostic's line.
pub fn allow_fix(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    let line = line_range(snapshot.text(), diagnostic.range.start());
    let text = snapshot.sample(line);
    let code = line.start() + TextSize::of(&text) - TextSize::of(text.trim_start_matches([' ', '\t', '\u{FEFF}']));
    let comment = Edit::LineBefore(TextRange::empty(code), format!("; {MARK} {}", diagnostic.code));
    (!diagnostic.is_error()).then(|| Fix::new(format!("Allow `{}` on this line", diagnostic.code), [comment]))
}
