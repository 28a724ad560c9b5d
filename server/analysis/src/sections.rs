//! Texts that hold several modules: `split-file` tests and pass dumps.
//!
//! Such a text is cut at its heading lines. Each section that is IR is read on demand as a module of its own, with the
//! offsets of the whole text.

use ll_syntax::{ItemKind, Kind, Scanner, TextRange, TextSize, span};
use memchr::memmem;
use ropey::Rope;

/// How much of a section is read to tell what it is.
const SAMPLE: usize = 64 << 10;
const MAX_HEADING: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    /// The text before the first heading.
    Preamble,
    /// A part of a `split-file` test.
    File,
    Dump,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section {
    pub kind: SectionKind,
    /// The heading's line, without its line break.
    pub heading: TextRange,
    /// The file's name, or `After InstCombinePass on f`.
    pub title: TextRange,
    /// From the end of the heading to the next one.
    pub range: TextRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Module,
    /// Functions without the rest of their module.
    Functions,
    /// The blocks of a loop, without their function.
    Blocks,
    /// Another language, or nothing.
    Other,
}

/// The lines of `text` that look like headings. It stands at `start`, which is the start of a line.
pub(crate) fn headings(text: &str, start: TextSize) -> Vec<Section> {
    let mut found = Vec::new();
    for (mark, kind) in [("--- ", SectionKind::File), ("*** IR ", SectionKind::Dump)] {
        for at in memmem::find_iter(text.as_bytes(), mark) {
            let leaders: &[&str] = if kind == SectionKind::File { &[";", "#", "//"] } else { &["; ", "# ", ""] };
            let starts_line = |before: &&str| {
                matches!(before.trim_end_matches('\u{FEFF}').chars().next_back(), None | Some('\n' | '\r'))
            };
            let Some(before) = leaders.iter().filter_map(|it| text[..at].strip_suffix(it)).find(starts_line) else {
                continue;
            };
            let line = text[at..].split(['\n', '\r']).next().unwrap_or_default();
            let title = match kind {
                SectionKind::File => &line[mark.len()..],
                _ => line[mark.len()..].trim_start_matches("Dump ").split(" ***").next().unwrap_or_default(),
            };
            let (title_start, end) = (title.trim().as_ptr().addr() - text.as_ptr().addr(), at + line.len());
            if line.len() <= MAX_HEADING {
                let [heading, title] = [span(before.len(), end), span(title_start, title_start + title.trim().len())];
                found.push(Section { kind, heading: heading + start, title: title + start, range: heading + start });
            }
        }
    }
    found.sort_by_key(|section| section.heading.start());
    found
}

fn sample(text: &Rope, range: TextRange) -> String {
    let end = usize::from(range.end()).min(usize::from(range.start()) + SAMPLE);
    text.slice(text.byte_to_char(range.start().into())..text.byte_to_char(end)).into()
}

/// The sections of a text with these headings. There are none if the lines only look like headings.
pub(crate) fn sections(text: &Rope, headings: &[Section]) -> Vec<Section> {
    let of_kind = |kind| headings.iter().filter(move |it| it.kind == kind);
    let before = |first: &Section| sample(text, TextRange::up_to(first.heading.start()));
    let names = || of_kind(SectionKind::File).map(|it| sample(text, it.title));
    let is_split = of_kind(SectionKind::File).next().is_some_and(|first| {
        let are_file_names = || names().all(|it| !it.contains(' ')) && names().any(|it| it.ends_with(".ll"));
        before(first).contains("split-file") || (!starts_as_ir(&before(first)) && are_file_names())
    });
    let is_dump = of_kind(SectionKind::Dump).next().is_some_and(|first| !starts_as_ir(&before(first)));
    if !is_split && !is_dump {
        return Vec::new();
    }
    let empty = TextRange::default();
    let mut sections = vec![Section { kind: SectionKind::Preamble, heading: empty, title: empty, range: empty }];
    sections.extend(of_kind(if is_split { SectionKind::File } else { SectionKind::Dump }));
    let mut end = TextSize::new(text.len_bytes() as u32);
    for section in sections.iter_mut().rev() {
        section.range = TextRange::new(section.heading.end(), std::mem::replace(&mut end, section.heading.start()));
    }
    sections.retain(|section| !section.whole().is_empty());
    sections
}

/// A dump ends where the compiler has printed something else, such as `Running pass` or `a.c:1:2: warning`.
pub(crate) fn length_of_dump(text: &str) -> usize {
    let is_other = |line: &&str| {
        if !line.starts_with(|c: char| c.is_alphabetic() || c == '/') {
            return false;
        }
        let mut tokens = ll_syntax::tokens(line);
        match tokens.next() {
            Some(first) if first.kind == Kind::Label => tokens.nth(1).is_some_and(|next| next.start == first.end + 1),
            first => first.is_some_and(|first| ll_syntax::Word::of(first.text(line)) == ll_syntax::Word::Unknown),
        }
    };
    let mut lines = text.split_inclusive('\n').filter(|line| !line.starts_with([' ', '!']));
    lines.find(is_other).map_or(text.len(), |line| line.as_ptr().addr() - text.as_ptr().addr())
}

fn starts_as_ir(text: &str) -> bool {
    let Some(first) = ll_syntax::tokens(text).next() else { return false };
    matches!(first.text(text), "source_filename" | "module") && text[first.end as usize..].contains('"')
        || item_kinds(text).next().is_some_and(|kind| kind != ItemKind::Other)
}

fn item_kinds(text: &str) -> impl Iterator<Item = ItemKind> {
    use ll_syntax::Boundary::{Item, Statement};
    Scanner::new(text, false).map(|(Item { item, .. } | Statement { item, .. })| item.kind)
}

impl Section {
    /// With its heading.
    pub fn whole(&self) -> TextRange {
        self.heading.cover(self.range)
    }

    pub fn content(&self, text: &Rope) -> Content {
        let (start, heading) = (sample(text, self.range), sample(text, self.heading));
        let is_function = |kind| matches!(kind, ItemKind::Define | ItemKind::Declare | ItemKind::Other);
        let starts_as_block = |first: ll_syntax::Lexeme| {
            matches!(first.kind, Kind::Label | Kind::Local | Kind::Hash)
                || ll_syntax::Word::of(first.text(&start)).opcode().is_some()
                || first.text(&start) == "tail"
        };
        match self.kind {
            SectionKind::File if heading.trim_end().ends_with(".ll") => Content::Module,
            // The machine code that `llc` dumps.
            SectionKind::Dump if heading.starts_with('#') => Content::Other,
            SectionKind::Dump if start.trim_start().starts_with("; ModuleID") => Content::Module,
            SectionKind::Dump if starts_as_ir(&start) && item_kinds(&start).all(is_function) => Content::Functions,
            _ if starts_as_ir(&start) => Content::Module,
            SectionKind::Dump if ll_syntax::tokens(&start).next().is_some_and(starts_as_block) => Content::Blocks,
            _ => Content::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use ll_syntax::{Namespace, Symbol};

    use super::*;
    use crate::{Document, Options};

    fn outline(document: &Document) -> Vec<(String, Content)> {
        let row = |it: &Section| (document.slice(it.title).into_owned(), it.content(document.text()));
        document.sections().iter().filter(|it| it.kind != SectionKind::Preamble).map(row).collect()
    }

    #[track_caller]
    fn check(text: &str, expected: &[(&str, Content)]) {
        for text in [text.to_owned(), text.replace('\n', "\r\n"), format!("\u{FEFF}{text}")] {
            let found = outline(&Document::new(&text, Options::default()));
            assert_eq!(found.iter().map(|(title, content)| (title.as_str(), *content)).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn the_parts_of_a_split_file_are_told_apart() {
        check(
            "; RUN: split-file %s %t\n;--- a.ll\n#--- b.s\n.text\n//--- plain\n@g = global i8 0\n;--- c.c\nint a;",
            &[("a.ll", Content::Module), ("b.s", Content::Other), ("plain", Content::Module), ("c.c", Content::Other)],
        );
        check(";--- a.ll\n;--- b.ll\n", &[("a.ll", Content::Module), ("b.ll", Content::Module)]);
    }

    #[test]
    fn dumps_hold_modules_functions_or_blocks() {
        check(
            "*** IR Dump At Start ***\n; ModuleID = 'a'\n*** IR Pass P on f ignored ***\n\
             ; *** IR Dump After A on f ***\ndefine void @f() {\n ret void\n}\n\
             ; *** IR Dump After B on loop %l in function f ***\n; Preheader:\n  br label %l\n\
             # *** IR Dump After C (c) ***:\nbb.0:\n",
            &[
                ("At Start", Content::Module),
                ("Pass P on f ignored", Content::Other),
                ("After A on f", Content::Functions),
                ("After B on loop %l in function f", Content::Blocks),
                ("After C (c)", Content::Other),
            ],
        );
    }

    #[test]
    fn comments_that_look_like_headings_cut_nothing() {
        check(";--- helpers ---\ndeclare void @f()\n;--- from a.ll\n", &[]);
        check("*** IR Dump A ***\u{FEFF}*** IR Dump B ***", &[("A", Content::Other)]);
        check("declare void @f()\n;--- a.ll\n; *** IR Dump After A on f ***\n", &[]);
    }

    #[test]
    fn sections_follow_edits_and_resolve_apart() {
        let text = ";--- a.ll\n@g = global i8 0\n;-- b.ll\n@g = global i8 1\n";
        let mut document = Document::new(text, Options::default());
        assert_eq!(document.module_at(12.into()).diagnostics().len(), 1);
        document.edit(TextRange::empty(28.into()), "-");
        document.edit(TextRange::empty(0.into()), "; é\n");
        assert_eq!(outline(&document), outline(&Document::new(&String::from(document.text()), Options::default())));
        for (offset, value) in [(20, "0"), (50, "1")] {
            let module = document.module_at(offset.into());
            let item = module.definition(&Symbol::named(Namespace::Global, "g")).unwrap();
            assert!(module.slice(item.range).ends_with(value) && module.diagnostics().is_empty());
        }
    }

    const PIECES: &[&str] = &[
        ";--- a.ll",
        "; *** IR Dump é ***",
        "*** IR ",
        "\n",
        "\r",
        "\r\n",
        "-",
        ";",
        " ",
        "@g = global i8 0",
        "split-file",
        "\u{FEFF}",
        "",
    ];

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn after_any_edits_the_sections_are_those_of_a_fresh_open(
            edits in proptest::collection::vec((0..200usize, 0..4usize, proptest::sample::select(PIECES)), 0..40),
        ) {
            let (mut text, mut document) = (String::new(), Document::new("", Options::default()));
            for (at, length, piece) in edits {
                let start = text.floor_char_boundary(at % (text.len() + 1));
                let end = text.floor_char_boundary(start + length * length);
                text.replace_range(start..end, piece);
                document.edit(span(start, end), piece);
                assert_eq!(document.sections(), Document::new(&text, Options::default()).sections(), "{text:?}");
                document.modules_in(document.range()).for_each(|module| _ = module.diagnostics());
            }
        }
    }
}
