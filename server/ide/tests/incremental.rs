//! After any edits, every answer equals that of a fresh open, and an edit reruns little.

mod answers;

use ll_analysis::{Document, Options};
use ll_ide::Context;
use ll_syntax::{TextSize, span};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const EVERYTHING: &str = include_str!("../../../syntax/tests/everything.ll");

const TYPED: &[&str] = &[
    "",
    "",
    " ",
    "\n",
    "\r\n",
    "\r",
    "\"",
    "{",
    "}",
    "\n}\n",
    "/*",
    "*/",
    ";",
    "=",
    ":",
    ",",
    "(",
    "é",
    "😀",
    "x",
    "7",
    "%",
    "@",
    "!",
    " type ",
    "\ndefine void @flow() {\n",
    "\n  %slot = alloca i8\n",
    "\n@shared = global i8 0\n",
    "\n%pair = type i8\n",
    "\n!3 = !{}\n",
    "\n  ret void\n",
    "\nleft:\n",
    "\ntarget datalayout = \"P1\"\n",
];

#[derive(Clone, Debug)]
enum Change {
    Type { at: Index, removed: usize, text: &'static str },
    Paste { at: Index, from: Index, length: usize },
    Undo,
}

fn change() -> impl Strategy<Value = Change> {
    let removed = prop_oneof![4 => 0..2usize, 2 => 0..30usize, 1 => 0..1500usize];
    prop_oneof![
        6 => (any::<Index>(), removed, select(TYPED)).prop_map(|(at, removed, text)| Change::Type { at, removed, text }),
        1 => (any::<Index>(), any::<Index>(), 0..900usize).prop_map(|(at, from, length)| Change::Paste { at, from, length }),
        2 => Just(Change::Undo),
    ]
}

fn cases() -> u32 {
    std::env::var("PROPTEST_CASES").map_or(48, |cases| cases.parse().unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: cases(), rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn edits_give_the_answers_of_a_fresh_open(
        line_end in select(&["\n", "\r\n"]),
        chunk_size in select(&[1, 60, 400]),
        changes in prop::collection::vec(change(), 1..10),
    ) {
        let mut text = EVERYTHING.replace('\n', line_end);
        let mut document = Document::new(&text, Options { llvm: Some(22), chunk_size });
        let mut history = Vec::new();
        for change in changes {
            let place = |index: Index| text.floor_char_boundary(index.index(text.len() + 1));
            let from = |start: usize, length| start..text.floor_char_boundary(start + length);
            let (range, new) = match change {
                Change::Type { at, removed, text } => (from(place(at), removed), text.to_owned()),
                Change::Paste { at, from: source, length } => (from(place(at), 0), text[from(place(source), length)].to_owned()),
                Change::Undo => history.pop().unwrap_or_default(),
            };
            if !matches!(change, Change::Undo) {
                history.push((range.start..range.start + new.len(), text[range.clone()].to_owned()));
            }
            document.edit(span(range.start, range.end), &new);
            text.replace_range(range.clone(), &new);
            answers::assert_as_if_fresh(&document, &text, range.start);
        }
    }
}

#[test]
fn every_offset_of_whole_and_broken_text_has_an_answer() {
    let without_every_seventh: String = EVERYTHING
        .split(' ')
        .enumerate()
        .filter(|(at, _)| at % 7 != 3)
        .map(|(_, word)| word.to_owned() + " ")
        .collect();
    for text in [EVERYTHING, &without_every_seventh] {
        let document = Document::new(text, Options { llvm: Some(22), chunk_size: 400 });
        let offsets = || text.char_indices().map(|(at, _)| at).chain([text.len()]).map(|at| TextSize::new(at as u32));
        assert!(offsets().filter_map(|at| ll_ide::hover(&document, at, Context::NONE)).count() > 2000);
        assert!(offsets().filter_map(|at| ll_ide::source::source_at(&document, at)).count() < 400);
    }
}

/// A hundred functions that each call the one before, in chunks of their own.
fn chain() -> (String, Document) {
    let function = |n: usize| format!("define i32 @f{}(i32 %a) {{ %b = call i32 @f{n}(i32 %a) ret i32 %b }}\n", n + 1);
    let text = "declare i32 @f0(i32)\n".to_owned() + &(0..100).map(function).collect::<String>();
    let document = Document::new(&text, Options { llvm: Some(22), chunk_size: 20 });
    assert!(document.chunks().len() > 100 && document.diagnostics().is_empty());
    (text, document)
}

/// Types `text` before `anchor`, and returns how many queries then run and how many diagnostics they find.
fn cost(source: &str, document: &mut Document, anchor: &str, text: &str) -> (usize, usize) {
    let (at, before) = (source.find(anchor).unwrap(), document.executions());
    document.edit(span(at, at), text);
    let found = document.diagnostics().len();
    (document.executions() - before, found)
}

#[test]
fn an_edit_in_a_body_reruns_only_its_chunk() {
    let (text, mut document) = chain();
    // The chunk's uses, the two queries that read them and come out the same, its `allow` marks and its diagnostics.
    assert_eq!(cost(&text, &mut document, "%b = call i32 @f50", "%c = add i32 %gone, 1 "), (5, 1));
}

#[test]
fn an_edit_to_a_name_checks_only_its_users_again() {
    let (text, mut document) = chain();
    let chunks = document.chunks().len();
    // Each chunk looks its names up again, twice. Then come the edited chunk's three queries, its caller's
    // diagnostics, and the list of unused symbols.
    assert_eq!(cost(&text, &mut document, "f50(i32 %a) {", "x"), (2 * chunks + 5, 1));
}

#[test]
fn an_edit_in_a_large_function_lowers_only_its_own_part() {
    let lines: String = (1..2000).map(|n| format!("  %v{n} = add i32 %v{}, 1\n", n - 1)).collect();
    let text = format!("define void @f(i32 %v0) {{\n{lines}  ret void\n}}\n");
    let mut document = Document::new(&text, Options { llvm: Some(22), chunk_size: 500 });
    assert!(document.chunks().len() > 100 && document.diagnostics().is_empty());
    // The chunk's uses, part, `allow` marks and diagnostics, and the checks on the function as a whole.
    assert_eq!(cost(&text, &mut document, "v1000 =", "x"), (5, 1));
}

#[test]
fn an_open_quote_stays_near() {
    let (text, mut document) = chain();
    let (executions, found) = cost(&text, &mut document, "%b = call i32 @f50", "\"");
    assert!(executions <= 6 && found <= 2, "{executions} queries found {found} diagnostics");
}

#[test]
fn a_name_alone_on_its_line_is_read_the_same_wherever_the_text_is_cut() {
    let text = "define void @f() {\n  %a = add i8 1\n  %b\n  br label %c\nc: br i1 %a\n  %d\n  store %e\n  tail call void @f()\n  ret void\n}\n";
    answers::assert_as_if_fresh(&Document::new(text, Options { llvm: Some(22), chunk_size: 1 }), text, 0);
}

#[test]
fn a_local_is_read_without_the_parts_that_it_has_nothing_to_do_with() {
    let lines: String = (2..600).map(|n| format!("  %{n} = add i32 %{}, 1\n", n - 1)).collect();
    let text = format!("define void @f(i32) {{\n{lines}  add i32 %0, %7\n  %last = add i32 %600, 1\n  ret void\n}}\n");
    let document = Document::new(&text, Options { llvm: Some(22), chunk_size: 500 });
    let item = document.item_at(0.into()).unwrap();
    for (number, uses) in [(7, 2), (400, 1), (600, 1)] {
        let name = ll_syntax::Name::Number(number);
        document
            .with_locals(&item, item.name, Some(&name), |function| {
                assert!(function.statements.len() < 100 && function.resolve(&name).is_some());
                assert_eq!(function.uses().filter(|(_, used)| used.name == name).count(), uses);
            })
            .unwrap();
    }
    answers::assert_as_if_fresh(&document, &text, text.len() - 20);
}

#[test]
fn stray_text_does_not_keep_the_line_before_it_from_being_formatted() {
    let text = "define void @f() { ret void }\n\nstray\n";
    answers::assert_as_if_fresh(&Document::new(text, Options { llvm: Some(22), chunk_size: 1 }), text, 0);
}

#[test]
fn what_follows_a_broken_header_is_read_the_same_wherever_the_text_is_cut() {
    for text in ["define i6  ret i64 %2\n}\n\n %2 = add", "define i8 @f ret\n  %a = add i8 1, 1\nb:\n"] {
        answers::assert_as_if_fresh(&Document::new(text, Options { llvm: Some(22), chunk_size: 1 }), text, 0);
    }
}
