//! Every feature, at every offset of broken text: none panics, every range is in the text, and no answer depends on
//! where the chunks are cut.

use ll_analysis::{Document, Options, Snapshot};
use ll_ide::refactor::{self, Action};
use ll_ide::{Context, TextEdit, completion, dumps, filecheck, navigate};
use ll_syntax::{TextRange, TextSize};

const EVERYTHING: &str = include_str!("../../../syntax/tests/everything.ll");

const BROKEN: &[&str] = &[
    "",
    "define",
    "\u{FEFF}define void @f(i8 %, ) {\r\n %1 = \r\n %1 = add i8 %1,\r\n br label %\r\n é: %\"é = phi i8 [ %1, ], [\r\n call void @f(i8 @\"",
    "define i8 @f(i8) {\n switch i8 %0, label %a [\n i8 1,\n a: ret\n}}\n declare @g(\n@g = global { i8 \n!0 = !DILocation(line: , \n!1 = !{!",
    "define void @0() comdat {\n ret void\n %4294967295 = add i8 1, 1\n %x = phi i8 [ %x, %9 ]\n unreachable\n}\n$ = comdat\nattributes # = {\n@0 = external global\n^0 = gv: (name:",
    "; RUN: split-file | FileCheck --check-prefix\n; CHECK: [[A:[[]] [[#é,A]] [[A]] {{\n;--- a.ll\ndefine void @f() {\n;--- \n;--- b.ll\n%T = type {\n;--- c\né\n;--- d.ll",
    "*** IR Dump After é on loop %l in function é ***\n %1 = add i8 %0,\nl:\n; *** IR Dump \n%1 =\n; *** IR Dump After A on f ***\ndefine void @f() {\n*** IR ",
];

/// Also checks that the edits are in order, and apart.
fn edited(snapshot: &Snapshot, edits: &[TextEdit]) -> String {
    ll_ide::apply(&String::from(snapshot.text()), edits)
}

fn answers_at(document: &Snapshot, offset: TextSize) -> String {
    let module = document.module_at(offset);
    let text = |range: TextRange| (range, document.slice(range).len());
    let completions = completion::completions(&module, offset);
    assert!(completions.items.is_empty() || completions.range.contains_inclusive(offset));
    let calls = navigate::incoming_calls(&module, offset).into_iter().chain(navigate::outgoing_calls(&module, offset));
    let assists = refactor::assists(&module, offset, &|_| true).into_iter();
    format!(
        "{:?}",
        (
            (ll_ide::hover(&module, offset, Context::NONE), ll_ide::definition(&module, offset)),
            navigate::references(&module, offset).iter().map(|it| text(it.range)).collect::<Vec<_>>(),
            (navigate::type_definitions(&module, offset), navigate::selections(&module, offset)),
            (navigate::callable_at(&module, offset), calls.map(|it| it.sites).collect::<Vec<_>>()),
            (text(completions.range), completions.items, completion::signature_help(&module, offset)),
            (refactor::prepare_rename(&module, offset), navigate::external_name_at(&module, offset)),
            ["a b", "77"].map(|name| refactor::rename(&module, offset, name).map(|it| edited(document, &it))),
            assists.map(|it| (it.title, edited(document, &it.edits.unwrap()))).collect::<Vec<_>>(),
            filecheck::variable_at(document, offset).map(|it| it.occurrences),
            dumps::with_previous(document, offset),
            navigate::semantic_tokens(
                document,
                TextRange::empty(offset).cover_offset(document.end().min(offset + TextSize::new(9)))
            ),
            edited(document, &ll_ide::format(document, TextRange::empty(offset)).edits),
        )
    )
}

fn whole_answers(document: &Snapshot) -> String {
    use Action::*;
    let actions = [Renumber, NameValues, RemoveUnused, MergeMetadata, StripDebugInfo, OpaquePointers];
    let refactored = |module: Snapshot| actions.map(|it| edited(document, &it.run(&module, None, "").unwrap()));
    format!(
        "{:?}",
        (
            (navigate::outline(document, 0.into()), navigate::folds(document, 0.into(), 1000)),
            (navigate::semantic_tokens(document, document.range()), navigate::definitions(document)),
            (filecheck::diagnostics(document), edited(document, &ll_ide::format(document, document.range()).edits)),
            document.modules_in(document.range()).map(refactored).collect::<Vec<_>>(),
        )
    )
}

fn check(text: &str, offsets: impl Iterator<Item = usize>) {
    let [whole, cut] = [1 << 20, 1].map(|chunk_size| Document::new(text, Options { llvm: Some(22), chunk_size }));
    assert_eq!(whole_answers(&whole), whole_answers(&cut), "{text}");
    for offset in offsets.filter(|&offset| text.is_char_boundary(offset)) {
        let [whole, cut] = [&whole, &cut].map(|document| answers_at(document, TextSize::new(offset as u32)));
        assert_eq!(whole, cut, "{}¦{}", &text[..offset], &text[offset..]);
    }
}

#[test]
fn at_every_offset_of_broken_files() {
    BROKEN.iter().for_each(|text| check(text, 0..=text.len()));
}

#[test]
fn at_the_end_of_each_half_typed_line() {
    for (end, _) in EVERYTHING.match_indices([' ', '%', '(']).step_by(7) {
        let rest = EVERYTHING[end..].find('\n').map_or("", |length| &EVERYTHING[end + length..]);
        check(&format!("{}{rest}", &EVERYTHING[..=end]), [end, end + 1].into_iter());
    }
}
