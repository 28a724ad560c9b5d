//! Words that the parser took by their shape, but that no table has.

use ll_syntax::{Attribute, Class, Keyword, Kind, Node, Word, ast};

use super::{Checker, NodeContext, SpannedText};
use crate::diagnostic::{Code, Diagnostic, Fix};

/// The candidate that `word` is most likely a typo of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let limit = (word.len() / 3).clamp(1, 3);
    let distance = |candidate: &str| {
        // Leaving out what both share keeps this quick for long mangled names.
        let (a, b) = (word.as_bytes(), candidate.as_bytes());
        let prefix = a.iter().zip(b).take_while(|(a, b)| a == b).count();
        let (a, b) = (&a[prefix..], &b[prefix..]);
        let suffix = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
        let (a, b) = (&a[..a.len() - suffix], &b[..b.len() - suffix]);
        match a.len().max(b.len()) {
            _ if a.eq_ignore_ascii_case(b) => 0,
            ..=24 => strsim::osa_distance(&String::from_utf8_lossy(a), &String::from_utf8_lossy(b)),
            _ => usize::MAX,
        }
    };
    let near = candidates.into_iter().filter(|it| it.len().abs_diff(word.len()) <= limit && *it != word);
    near.map(|it| (distance(it), it))
        .filter(|&(distance, _)| distance <= limit && distance < word.len())
        .min()
        .map(|it| it.1)
}

/// The end of a message about an unknown name, with the known ones that are near it or have a word of it.
pub fn did_you_mean<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let shares_a_word = |other: &&str| name.split(['-', '_']).any(|word| word.len() > 3 && other.contains(word));
    let near: Vec<_> = match closest(name, known.clone()) {
        Some(nearest) => vec![nearest],
        None => known.filter(shares_a_word).take(4).collect(),
    };
    if near.is_empty() { String::new() } else { format!("; did you mean `{}`?", near.join("` or `")) }
}

pub(super) fn attribute(checker: &mut Checker, node: Node, context: NodeContext) {
    if context.parent.is_broken() {
        return;
    }
    let attribute = ast::Attribute(node);
    let Some(head) = attribute.head().filter(|head| head.kind() == Kind::Word && head.word() == Word::Unknown) else {
        return;
    };
    let keywords = Keyword::ALL.iter().filter(|it| !matches!(it.class(), Class::Predicate | Class::AtomicOperation));
    let candidates = Attribute::ALL.iter().map(|it| it.text()).chain(keywords.map(|it| it.text()));
    unknown(checker, SpannedText { text: head.text(), range: head.range() }, "attribute or keyword", candidates);
}

/// Without an LLVM that is known to lack the word, only a near miss is worth a warning.
pub(super) fn unknown(
    checker: &mut Checker,
    word: SpannedText,
    what: &str,
    known: impl IntoIterator<Item = &'static str>,
) {
    if let Some(renamed) = super::old_forms::renamed_word(word) {
        return checker.report(renamed);
    }
    let fix = closest(word.text, known).map(|meant| Fix::change_to(word.range, meant));
    let code = match (checker.llvm, &fix) {
        _ if checker.llvm_is_newer() => return,
        (Some(_), _) => Code::UnknownKeyword,
        (None, Some(_)) => Code::SuspectKeyword,
        (None, None) => return,
    };
    checker.report(Diagnostic::new(code, word.range, format!("unknown {what} `{}`", word.text)).fix(fix));
}

#[cfg(test)]
mod tests {
    use super::closest;
    use crate::checks::fixture::{check, check_with};

    #[test]
    fn finds_near_misses_only() {
        assert_eq!(closest("nounwnid", ["nounwind", "noundef"]), Some("nounwind"));
        assert_eq!(closest("ADD", ["and", "add"]), Some("add"));
        assert_eq!(closest("x", ["y"]), None);
        assert_eq!(closest("total", ["price"]), None);
    }

    #[test]
    fn an_unknown_word_is_an_error_only_for_a_known_llvm() {
        check(
            "
declare void @f(ptr nonull) sparkles(3)
;                   ^^^^^^ unknown-keyword
;                           ^^^^^^^^ unknown-keyword",
        );
        check_with(
            None,
            "
declare void @f(ptr nonull) sparkles(3)
;                   ^^^^^^ suspect-keyword",
        );
        check_with(Some(99), "declare void @f(ptr nonull) sparkles(3)");
    }
}
