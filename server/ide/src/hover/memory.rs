//! The `memory(…)` attribute in words.

use ll_syntax::{Attribute, Kind, Word, ast};

use super::{Paragraph, Place};

pub(super) fn effects(at: &Place) -> Option<Vec<Paragraph>> {
    let attribute = ast::Attribute::cast(*at.path.last()?)?;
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
    Some(vec![Paragraph::Prose(sentences.join(" "))])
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
        "target_mem" => "the target's hidden state",
        "target_mem0" => "the target's first kind of hidden state",
        "target_mem1" => "the target's second kind of hidden state",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use crate::hover::check;

    #[test]
    fn effects_are_put_in_words() {
        check("declare void @f() mem¦ory(none)", &["Does not touch any memory."]);
        check("declare void @f() mem¦ory(target_mem: read)", &["Only reads the target's hidden state."]);
        check(
            "declare void @f() memory(read, arg¦mem: write)",
            &["Only writes memory that its pointer arguments lead to. Only reads any other memory."],
        );
    }
}
