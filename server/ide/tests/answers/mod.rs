//! Compares an edited document with a fresh one. The fuzzer uses this too.

use ll_analysis::{Document, Options, Snapshot};
use ll_ide::inspect::Inspector;
use ll_ide::{Context, HintKinds, completion, navigate};
use ll_syntax::{TextRange, TextSize};
use ll_transform::excerpt::Draft;

/// Answers about one place are compared this far apart.
const STEP: usize = 97;

/// `place` is among the places that are compared.
pub fn assert_as_if_fresh(edited: &Snapshot, text: &str, place: usize) {
    // The fresh one is in one chunk, so this also shows that cuts change nothing.
    let fresh = Document::new(text, Options { llvm: edited.llvm(), chunk_size: 1 << 20 });
    let places = || (place % STEP..=text.len()).step_by(STEP).map(|place| text.floor_char_boundary(place));
    let focus = TextSize::of(&text[..text.floor_char_boundary(place % (text.len() + 1))]);
    let (edited, fresh) = (answers(edited, places(), focus), answers(&fresh, places(), focus));
    assert_eq!(edited.last().map(String::as_str), Some(text));
    let difference = edited.iter().zip(&fresh).find(|(a, b)| a != b);
    assert!(difference.is_none(), "{difference:#?}\nin\n{text}");
}

/// Everything that a user can see, with the requests about a name at some places and completion at one.
fn answers(snapshot: &Snapshot, places: impl Iterator<Item = usize>, focus: TextSize) -> Vec<String> {
    let mut answers: Vec<_> =
        snapshot.diagnostics().iter().map(|it| format!("{it:?} {:?}", ll_ide::fixes::fixes(snapshot, it))).collect();
    answers.sort();
    for item in snapshot.items_where(|_| true) {
        answers.push(format!("{:?} {:?} {:?} {:?}", item.kind, item.range, item.name, snapshot.signature(&item)));
        answers.push(Inspector::new(snapshot, Context::NONE).item(&item).to_string());
        if item.kind == ll_syntax::ItemKind::Define {
            answers.push(Draft::slice(snapshot, &item).finish(snapshot).pieces().collect());
        }
    }
    let kinds = HintKinds {
        types: true,
        variables: true,
        positions: true,
        demangled: true,
        offsets: true,
        ..HintKinds::default()
    };
    answers
        .push(format!("{:?}", ll_ide::inlay_hints(snapshot, TextRange::up_to(snapshot.end()), kinds, Context::NONE)));
    answers.push(format!("{:?}", ll_ide::format(snapshot, snapshot.range()).edits));
    answers.push(format!("{:?}", (navigate::outline(snapshot, 0.into()), navigate::folds(snapshot, 0.into(), 1000))));
    answers.push(format!("{:?}", navigate::semantic_tokens(snapshot, snapshot.range())));
    let at = |place| {
        let module = snapshot.module_at(place);
        let near = TextRange::new(place, module.end().min(place + TextSize::new(STEP as u32)).max(place));
        let hints = ll_ide::inlay_hints(&module, near, HintKinds::default(), Context::NONE);
        let (hover, definition) = (ll_ide::hover(&module, place, Context::NONE), ll_ide::definition(&module, place));
        format!("{:?}", (hover, definition, hints, navigate::references(&module, place)))
    };
    let module = snapshot.module_at(focus);
    answers.push(format!("{:?}", completion::completions(&module, focus).items));
    answers.push(format!("{:?}", completion::signature_help(&module, focus)));
    answers.extend(places.map(|place| at(TextSize::new(place as u32))));
    answers.push(snapshot.chunks().iter().map(|&chunk| snapshot.tree(chunk).root().to_string()).collect());
    answers
}
