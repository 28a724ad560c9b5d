//! The `memory(…)` attribute in words.

use ll_analysis::Snapshot;
use ll_syntax::{Attribute, Kind, TextSize, Word, ast};

use super::{Hover, Paragraph};

pub(super) fn hover(snapshot: &Snapshot, offset: TextSize) -> Option<Hover> {
    let tree = snapshot.tree_at(offset);
    let attribute = ast::Attribute::cast(*tree.root().descend(offset)?.0.last()?)?;
    if attribute.word() != Word::Attribute(Attribute::Memory) {
        return None;
    }
    let (mut sentences, mut default, mut location) = (Vec::new(), "none", None);
    for token in attribute.tokens().skip(1) {
        match (token.kind(), location.take_if(|_| token.kind() == Kind::Word)) {
            (Kind::FieldName, _) => location = Some(token.text()),
            (Kind::Word, Some(location)) => sentences.push(format!("{} {}.", access(token.text())?, place(location)?)),
            (Kind::Word, None) => default = token.text(),
            _ => {}
        }
    }
    sentences.push(format!("{} {} memory.", access(default)?, if sentences.is_empty() { "any" } else { "any other" }));
    Some(Hover { range: attribute.range(), paragraphs: vec![Paragraph::Prose(sentences.join(" ").into())] })
}

fn access(word: &str) -> Option<&'static str> {
    Some(match word {
        "none" => "Does not touch",
        "read" => "Only reads",
        "write" => "Only writes",
        "readwrite" => "Reads and writes",
        _ => return None,
    })
}

fn place(location: &str) -> Option<&'static str> {
    Some(match location {
        "argmem" => "memory that its pointer arguments lead to",
        "inaccessiblemem" => "memory that the module cannot reach",
        "errnomem" => "`errno`",
        "target_mem0" => "the target's first kind of hidden state",
        "target_mem1" => "the target's second kind of hidden state",
        _ => return None,
    })
}
