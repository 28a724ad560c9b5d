//! Lays out text as LLVM's printer does. Only white space changes.
//!
//! Comments, blank lines and the breaks inside a wrapped line are the author's, and stay. So does every line that has
//! a syntax error.

mod spacing;

use ll_analysis::{Chunk, Code, Content, Diagnostic, Snapshot, line_range};
use ll_syntax::{Element, Kind, Node, TextRange, TextSize, Token};
use ll_transform::{TextEdit, line_break};

use self::spacing::{Gap, TokenInContext};

/// Where the printer starts the comment after a label.
const LABEL_COMMENT_COLUMN: usize = 50;

#[derive(Default)]
pub struct Formatted {
    /// In the order of the text.
    pub edits: Vec<TextEdit>,
    /// Why some lines are left alone.
    pub errors: Vec<Diagnostic>,
}

/// Formats the lines that a range touches.
pub fn format(snapshot: &Snapshot, range: TextRange) -> Formatted {
    if snapshot.sections().is_empty()
        && let Some(not_ir) = snapshot.not_ir()
    {
        return Formatted { edits: Vec::new(), errors: vec![not_ir] };
    }
    let rope = snapshot.text();
    // A selection of whole lines ends at the start of the next.
    let last = if range.is_empty() { range.end() } else { range.end() - TextSize::new(1) };
    let lines = line_range(rope, range.start()).cover(line_range(rope, last));
    let mut all = Formatted::default();
    for module in snapshot.modules_in(range).filter(|it| matches!(it.content(), Content::Module | Content::Functions)) {
        for Formatted { edits, errors } in module.map_in_parallel(module.chunks_in(lines), format_chunk) {
            all.edits.extend(edits.into_iter().filter(|edit| lines.contains_inclusive(edit.range.start())));
            all.errors.extend(errors);
        }
    }
    all
}

fn format_chunk(snapshot: &Snapshot, chunk: Chunk) -> Formatted {
    let tree = snapshot.tree(chunk);
    let root = tree.root();
    let mut formatter = Formatter {
        snapshot,
        previous: None,
        after_comment: false,
        blank: None,
        opens: None,
        edits: Vec::new(),
        broken: Vec::new(),
    };
    formatter.node(root, root);
    formatter.finish(root.range().end());
    let Formatter { mut edits, broken, .. } = formatter;
    let rope = snapshot.text();
    let broken: Vec<_> =
        broken.iter().map(|it| line_range(rope, it.start()).cover(line_range(rope, it.end()))).collect();
    edits.retain(|edit| {
        let next = broken.partition_point(|lines| lines.end() < edit.range.start());
        broken.get(next).is_none_or(|lines| lines.start() > edit.range.end())
    });
    let is_syntax = |it: &Diagnostic| matches!(it.code, Code::Syntax | Code::NestingLimit);
    let errors = (!broken.is_empty()).then(|| snapshot.diagnostics_in(chunk).filter(is_syntax).collect());
    Formatted { edits, errors: errors.unwrap_or_default() }
}

struct Formatter<'a> {
    snapshot: &'a Snapshot,
    /// The last token that is not trivia.
    previous: Option<TokenInContext<'a>>,
    after_comment: bool,
    /// The white space since the last token or comment.
    blank: Option<Token<'a>>,
    /// The item or statement that the next token is the first of.
    opens: Option<Kind>,
    edits: Vec<TextEdit>,
    broken: Vec<TextRange>,
}

impl<'a> Formatter<'a> {
    fn node(&mut self, node: Node<'a>, owner: Node<'a>) {
        if node.kind() == Kind::Error || (node.kind() != Kind::Root && node.is_broken()) {
            self.broken.push(node.range());
        }
        for child in node.children() {
            match child {
                Element::Token(token) => match token.kind() {
                    Kind::Whitespace if token.text().as_bytes()[0].is_ascii() => self.blank = Some(token),
                    Kind::Whitespace => {}
                    Kind::Comment => self.comment(token),
                    _ => self.token(TokenInContext { token, parent: node, owner }),
                },
                Element::Node(inner) => {
                    let is_statement = matches!(node.kind(), Kind::Root | Kind::Body);
                    if is_statement {
                        self.opens = Some(if node.kind() == Kind::Root { Kind::Root } else { inner.kind() });
                    }
                    self.node(inner, if is_statement { inner } else { owner });
                }
            }
        }
    }

    #[inline]
    fn token(&mut self, next: TokenInContext<'a>) {
        let gap = spacing::between(self.previous, next, self.opens.take());
        let text = self.blank.map_or("", Token::text);
        let is_right = matches!(
            (gap, text),
            (Gap::None, "")
                | (Gap::Space, " ")
                | (Gap::Line(0), "\n")
                | (Gap::Line(2), "\n  ")
                | (Gap::Line(4), "\n    ")
        );
        if !is_right || self.after_comment || self.previous.is_none() {
            self.correct_gap(gap, next.token.range().start());
        }
        (self.previous, self.after_comment, self.blank) = (Some(next), false, None);
    }

    fn correct_gap(&mut self, gap: Gap, end: TextSize) {
        let text = self.blank.map_or("", Token::text);
        let range = TextRange::new(end - TextSize::of(text), end);
        let (has_break, is_first) = (text.contains(['\n', '\r']), self.previous.is_none() && !self.after_comment);
        match gap {
            Gap::Joined if !self.after_comment => self.replace(range, " "),
            _ if has_break || is_first => {
                self.trim_lines();
                let start = match text.rfind(['\n', '\r']) {
                    Some(line_break) => range.start() + TextSize::of(&text[..=line_break]),
                    // The indentation of a chunk's first token is in the chunk before. A byte-order mark is none.
                    None => Some(line_range(self.snapshot.text(), end).start())
                        .filter(|&it| it > 0.into())
                        .unwrap_or(range.start()),
                };
                match gap {
                    Gap::Line(width) => self.replace(TextRange::new(start, end), &" ".repeat(width.into())),
                    Gap::Joined => self.replace(TextRange::new(start, end), ""),
                    Gap::None | Gap::Space => {}
                }
            }
            _ if self.after_comment => {}
            Gap::Line(width) => self.replace(range, &format!("{}{:2$}", line_break(self.snapshot), "", width.into())),
            Gap::None => self.replace(range, ""),
            Gap::Space | Gap::Joined => self.replace(range, " "),
        }
    }

    fn comment(&mut self, comment: Token<'a>) {
        let text = self.blank.map_or("", Token::text);
        let label = self.previous.filter(|it| it.parent.kind() == Kind::LabelDef && !self.after_comment);
        let is_printers = ["; preds = ", "; No predecessors!"].iter().any(|start| comment.text().starts_with(start));
        match label {
            Some(label) if is_printers && !text.contains(['\n', '\r']) => {
                let width = LABEL_COMMENT_COLUMN.saturating_sub(label.parent.range().len().into()).max(1);
                self.replace(TextRange::new(label.token.range().end(), comment.range().start()), &" ".repeat(width));
            }
            _ => self.trim_lines(),
        }
        (self.after_comment, self.blank) = (true, None);
    }

    fn finish(&mut self, end: TextSize) {
        self.trim_lines();
        let rope = self.snapshot.text();
        let has_text = self.previous.is_some() || self.after_comment;
        if usize::from(end) == rope.len_bytes() && has_text {
            let text = self.blank.map_or("", Token::text);
            let rest = text.rsplit(['\n', '\r']).next().unwrap_or_default();
            let line_end = if rest.len() == text.len() { line_break(self.snapshot) } else { "" };
            self.replace(TextRange::new(end - TextSize::of(rest), end), line_end);
        }
    }

    /// Removes the blanks before each line break.
    fn trim_lines(&mut self) {
        let Some(blank) = self.blank else { return };
        let mut start = blank.range().start();
        for line in blank.text().split_inclusive(['\n', '\r']) {
            if line.len() > 1 && line.ends_with(['\n', '\r']) {
                self.replace(TextRange::at(start, TextSize::of(line) - TextSize::new(1)), "");
            }
            start += TextSize::of(line);
        }
    }

    fn replace(&mut self, range: TextRange, text: &str) {
        let is_same = match self.blank.filter(|blank| blank.range().contains_range(range)) {
            Some(blank) => &blank.text()[range - blank.range().start()] == text,
            None => self.snapshot.slice(range) == text,
        };
        if !is_same {
            self.edits.push(TextEdit { range, text: text.to_owned() });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::apply;
    use crate::fixture::fixtures;

    /// Formats the marked range, or else everything.
    #[track_caller]
    fn check(before: &str, after: &str) {
        for line_end in ["\n", "\r\n"] {
            let [before, after] = [before, after].map(|text| text.replace('\n', line_end));
            for fixture in fixtures(&before) {
                let document = &fixture.document;
                let edits = format(document, fixture.marked.first().copied().unwrap_or(document.range())).edits;
                assert_eq!(apply(&String::from(document.text()), &edits), after);
            }
            if !before.contains('«') {
                for fixture in fixtures(&after) {
                    assert_eq!(format(&fixture.document, fixture.document.range()).edits, []);
                }
            }
        }
    }

    #[test]
    fn spacing_is_the_printers() {
        check(
            " %T=type<{i8 * ,[2 x<4 x i8>],{ }}>\n@g=global[ 1 x i8 ]c \"a\" ,comdat ( $c )\n\
             @e = global i64 ptrtoint( ptr @g to i64 )\ndeclare i8@f ( ptr byval ( i8 ) , ... )allocsize( 0, 1 ) \"a\" = \"b\"\n\
             attributes #0={cold memory(read,argmem:write)}\n!0=!{ ! \"a\",!1 }\n!1=!DIFoo( a:1,flags:A|B )",
            "%T = type <{ i8*, [2 x <4 x i8>], {} }>\n@g = global [1 x i8] c\"a\", comdat($c)\n\
             @e = global i64 ptrtoint (ptr @g to i64)\ndeclare i8 @f(ptr byval(i8), ...) allocsize(0,1) \"a\"=\"b\"\n\
             attributes #0 = { cold memory(read, argmem: write) }\n!0 = !{!\"a\", !1}\n!1 = !DIFoo(a: 1, flags: A | B)\n",
        );
    }

    #[test]
    fn statements_get_their_lines_and_indentation() {
        check(
            "define void @f()\n{ a: %x = phi i8 [0,%a],[ 1 ,%b]  \n\t#dbg_value( i8 0,!0 )\n\
             switch i8 0,label %a [i8 1,label %a i8 2,label %b],!prof !0\n \n  b: ; preds = %a\n\
             invoke void(i8)@g(i8 0)[\"t\"(i8 0)]to label %a unwind label %a\nlandingpad i8 cleanup catch ptr null ret void}",
            &format!(
                "define void @f() {{\na:\n  %x = phi i8 [ 0, %a ], [ 1, %b ]\n    #dbg_value(i8 0, !0)\n  \
                 switch i8 0, label %a [\n    i8 1, label %a\n    i8 2, label %b\n  ], !prof !0\n\n{:50}; preds = %a\n  \
                 invoke void (i8) @g(i8 0) [ \"t\"(i8 0) ]\n          to label %a unwind label %a\n  \
                 landingpad i8\n          cleanup\n          catch ptr null\n  ret void\n}}\n",
                "b:"
            ),
        );
    }

    #[test]
    fn comments_blank_lines_and_wrapping_stay() {
        let kept = "\u{FEFF}; RUN: x  \n\n\n   ; note\ndefine void @f(i8 %a,   ; first\n               i8 %b) ; why\n{\n\
                    ; CHECK:   a\n  ret /* x */ void     ; done\n}\n";
        check(kept, kept);
    }

    #[test]
    fn broken_lines_stay() {
        check(
            "define void @f( ) {\n\t%a  = add i8 1 ,  \n\t%b = add i8 1,1\n ret  voi }\n  int  main( ) ;\n",
            "define void @f() {\n\t%a  = add i8 1 ,  \n  %b = add i8 1, 1\n ret  voi }\n  int  main( ) ;\n",
        );
    }

    #[test]
    fn a_range_and_other_languages_are_kept_to() {
        check(
            "@a=global i8 0\n«@b=global i8 0\n» @c=global i8 0\n",
            "@a=global i8 0\n@b = global i8 0\n @c=global i8 0\n",
        );
        check(
            ";--- a.ll\n@a=global i8 0\n;--- b.txt\n x  \n@a=global i8 0",
            ";--- a.ll\n@a = global i8 0\n;--- b.txt\n x  \n@a=global i8 0",
        );
    }
}
