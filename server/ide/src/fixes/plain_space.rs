//! Replaces the no-break spaces of text that was pasted from a web page.

use ll_analysis::{Code, Diagnostic, Edit, Fix, Snapshot};
use ll_syntax::{Kind, Token};

pub(super) fn fix(snapshot: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    if diagnostic.code != Code::Syntax || !snapshot.slice(diagnostic.range).trim().is_empty() {
        return None;
    }
    let is_special_space = |token: &Token| token.kind() == Kind::BadCharacter && token.text().trim().is_empty();
    let tree = snapshot.tree_at(diagnostic.range.start());
    let (path, first) = tree.root().descend(diagnostic.range.start())?;
    if !is_special_space(&first) {
        return None;
    }
    // The parser has skipped the others without a word.
    let spaces = path.last()?.tokens().filter(is_special_space);
    let edits = spaces.map(|space| Edit::Replace(space.range(), " ".to_owned()));
    Some(Fix::new("Use a plain space", edits).keeping_meaning(true))
}
