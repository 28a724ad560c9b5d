//! Completion against real code, and its own tables against LLVM.

use ll_analysis::{Document, Options};
use ll_ide::completion::{CompletionKind, completions};
use ll_llvm::{Control, Llvm, Verdict};
use ll_syntax::{Kind, TextSize};
use rayon::prelude::*;

use super::refactor::{llvm, valid_files};
use crate::support::BINARY;

/// Types a line again up to the last letter of one of its words, and expects that word.
#[test]
#[ignore = "needs the public inputs and LLVM 22"]
fn what_real_code_has_is_offered() {
    let retype = |(seed, (path, text)): (usize, &(std::path::PathBuf, String))| {
        let is_word = |it: &ll_syntax::Lexeme| {
            matches!(it.kind, Kind::Word | Kind::Local | Kind::Global | Kind::MetadataId | Kind::GroupId)
        };
        let original = Document::new(text, Options::default());
        let mut results = Vec::new();
        for word in fastrand::Rng::with_seed(seed as u64).choose_multiple(ll_syntax::tokens(text).filter(is_word), 4) {
            let (tree, spelled) = (original.tree_at(word.start.into()), word.text(text));
            let is_definition =
                tree.root().descend(word.start.into()).unwrap().0.last().unwrap().kind() == Kind::Definition;
            if is_definition || !spelled.is_ascii() || spelled.contains('"') || spelled.starts_with("@llvm.") {
                continue;
            }
            let (end, mut document) = (word.end - 1, Document::new(text, Options::default()));
            let line = ll_ide::line_range(document.text(), end.into());
            document.edit(ll_syntax::TextRange::new(end.into(), line.end()), "");
            let is_offered = completions(&document, end.into())
                .items
                .iter()
                .any(|it| it.label.split([' ', ':']).next() == Some(spelled));
            results.push(
                (!is_offered)
                    .then(|| format!("{}: {spelled}: {}", path.display(), &text[line.start().into()..end as usize])),
            );
        }
        results
    };
    let results: Vec<_> = valid_files(&llvm()).par_iter().enumerate().flat_map(retype).collect();
    let missed: Vec<_> = results.iter().flatten().cloned().collect();
    assert_eq!((results.len() - missed.len(), results.len()), (10_494, 10_565), "{}", missed.join("\n"));
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_knows_every_field_and_enumerator() {
    let counts =
        ["22", "23"].map(|version| check_fields_and_enumerators(&Llvm::start(BINARY.into(), Some(version)).unwrap()));
    assert_eq!(counts, [762, 764]);
}

/// Returns how many enumerators were offered.
fn check_fields_and_enumerators(llvm: &Llvm) -> usize {
    let offered = |text: &str| {
        let document = Document::new(text, Options { llvm: Some(llvm.major()), ..Options::default() });
        completions(&document, TextSize::of(text)).items
    };
    let complaint = |text: String| match llvm.check(&text, Control::FOREGROUND).unwrap() {
        Verdict::ParseError { message, .. } => message,
        Verdict::Parsed(_) => String::new(),
    };
    let mut count = 0;
    for class in offered("!0 = !").iter().filter(|it| it.kind == CompletionKind::Type) {
        let start = format!("!0 = distinct {}(", class.label);
        assert_ne!(complaint(format!("{start})")), "expected metadata type", "{start}");
        for field in offered(&start) {
            let start = format!("{start}{}", field.text(false));
            // No value is written yet, which for this one field LLVM calls invalid.
            let message = complaint(format!("{start})"));
            assert!(
                !message.starts_with("invalid") || message.starts_with("invalid checksum kind"),
                "{start}: {message}"
            );
            for word in offered(&start)
                .iter()
                .filter(|it| it.kind == CompletionKind::Enumerator && field.kind == CompletionKind::Field)
            {
                let message = complaint(format!("{start}{})", word.label));
                assert!(
                    !message.starts_with("invalid") && !message.starts_with("expected"),
                    "{start}{}: {message}",
                    word.label
                );
                count += 1;
            }
        }
    }
    count
}
