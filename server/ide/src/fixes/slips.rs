//! Slips in one line: a missing or extra type, comma, sigil, colon or bracket.
//!
//! There is no rule for each slip. Small edits are made until the line parses, and the trial picks among those.

mod types;

use ll_analysis::{Code, Diagnostic, Edit, Fix, Snapshot, line_range};
use ll_syntax::{Class, Kind, Lexeme, TextRange, TextSize, Word};
use ll_transform::{TextEdit, apply};

use self::types::LikelyTypes;

/// A beginner may leave out both types of a `store`, and its comma.
const MAX_EDITS: usize = 3;
/// How many of the edits that get the parser further are followed up.
const BEAM: usize = 6;
/// How many tokens on each side of the error are edited.
const REACH: usize = 16;
const MAX_STATEMENT: TextSize = TextSize::new(8 << 10);
/// Each fix is tried on its function, so a long one gets fewer.
const MAX_FIXES: usize = 24;
const MAX_BYTES_TRIED: usize = 600 << 10;

const PUNCTUATION: &[&str] = &[",", " =", ":", ")", "]", ">", " }", " {", "(", " [", " to", " x"];

/// `//`, as in C.
pub(super) fn comments(module: &Snapshot, diagnostic: &Diagnostic) -> Option<Fix> {
    let (start, tree) = (diagnostic.range.start(), module.tree_at(diagnostic.range.start()));
    let mut edits = Vec::new();
    // The parser has skipped the later ones without a word.
    tree.statement_at(start).filter(|_| diagnostic.code == Code::Syntax)?.for_each_token(|token| {
        if token.kind() == Kind::BadCharacter && token.text().starts_with("//") {
            edits.push(Edit::Replace(TextRange::at(token.range().start(), 2.into()), ";".to_owned()));
        }
    });
    module
        .slice(diagnostic.range)
        .starts_with("//")
        .then(|| Fix::new("Start the comment with `;`", edits).keeping_meaning(true))
}

/// A statement or an item, with what makes it a module.
struct Line<'a> {
    prefix: &'static str,
    text: &'a str,
    suffix: &'static str,
    /// The end of the error's line. Later lines may have slips of their own.
    end: TextSize,
    types: &'a LikelyTypes,
}

pub(super) fn fixes(module: &Snapshot, diagnostic: &Diagnostic) -> Vec<Fix> {
    use Code::*;
    let (offset, tree) = (diagnostic.range.start(), module.tree_at(diagnostic.range.start()));
    let is_slip = matches!(
        diagnostic.code,
        Syntax | UndefinedType | UndefinedGlobal | UndefinedValue | UnknownKeyword | SuspectKeyword | ObsoleteSyntax
    )
        // As in `br label 5`.
        || (diagnostic.code == TypeMismatch && module.slice(diagnostic.range).parse::<u32>().is_ok());
    let Some((item, statement)) = module.item_at(offset).zip(tree.statement_at(offset)).filter(|_| is_slip) else {
        return Vec::new();
    };
    let range = statement.range().cover(diagnostic.range);
    if range.len() > MAX_STATEMENT {
        return Vec::new();
    }
    let has_brace = module.text().bytes_at(range.end().into()).find(|byte| !byte.is_ascii_whitespace()) == Some(b'{');
    let (prefix, suffix) = match statement.kind() {
        _ if !matches!(item.kind, ll_syntax::ItemKind::Define) => ("", ""),
        Kind::Header if has_brace => ("", " {\nunreachable\n}"),
        Kind::Header => ("", "\nunreachable\n}"),
        _ => ("define void @f() {\n", "\nunreachable\n}"),
    };
    let (text, types) = (module.slice(range), LikelyTypes::new(module, &item, range));
    let end = line_range(module.text(), offset).end().min(range.end()) - range.start();
    let line = Line { prefix, text: &text, suffix, end, types: &types };
    let found = match diagnostic.code {
        Syntax => line.search(offset - range.start()),
        // The line parses, so only the word at fault is in doubt.
        _ => {
            let near = line
                .edits(offset - range.start(), 0)
                .into_iter()
                .filter(|it| it.range.start() <= offset - range.start());
            near.map(|edit| vec![edit]).filter(|edits| line.first_error(edits).is_none()).collect()
        }
    };
    let most = (MAX_BYTES_TRIED / usize::from(item.range.len()).max(1)).clamp(4, MAX_FIXES);
    found.iter().take(most).map(|edits| line.fix(edits, range.start())).collect()
}

impl Line<'_> {
    /// The lists of edits, of the least length, after which the line parses.
    fn search(&self, error: TextSize) -> Vec<Vec<TextEdit>> {
        let mut partial = vec![(error, Vec::<TextEdit>::new())];
        for _ in 0..MAX_EDITS {
            let (mut whole, mut further) = (Vec::new(), Vec::new());
            for (error, earlier) in &partial {
                let is_later =
                    |edit: &TextEdit| earlier.last().is_none_or(|last| last.range.end() <= edit.range.start());
                for edit in self.edits(*error, REACH).into_iter().filter(is_later) {
                    let edits = [&earlier[..], &[edit]].concat();
                    match self.first_error(&edits) {
                        None => whole.push(edits),
                        Some(next) if next > *error => further.push((next, edits)),
                        Some(_) => {}
                    }
                }
            }
            if !whole.is_empty() {
                return whole;
            }
            further.sort_by_key(|(next, _)| std::cmp::Reverse(*next));
            further.truncate(BEAM);
            partial = further;
        }
        Vec::new()
    }

    /// Where the parser stops after the edits, as an offset before them.
    fn first_error(&self, edits: &[TextEdit]) -> Option<TextSize> {
        let parse = ll_syntax::parse(&[self.prefix, &apply(self.text, edits), self.suffix].concat());
        let mut error = i64::from(u32::from(parse.errors.first()?.range.start())) - self.prefix.len() as i64;
        for edit in edits {
            let start = i64::from(u32::from(edit.range.start()));
            if error > start {
                error = start.max(error - edit.text.len() as i64 + i64::from(u32::from(edit.range.len())));
            }
        }
        let (error, length) = (TextSize::new(error.max(0) as u32), TextSize::of(self.text));
        // An error in the suffix is this line's too.
        (error <= self.end || error >= length).then_some(error.min(self.end))
    }

    /// The small edits around an offset, the nearest first.
    fn edits(&self, offset: TextSize, reach: usize) -> Vec<TextEdit> {
        let tokens: Vec<_> =
            ll_syntax::tokens(self.text).take_while(|token| token.range().start() < self.end).collect();
        let at = tokens.partition_point(|token| token.range().end() <= offset);
        let mut near: Vec<_> = (at.saturating_sub(reach)..tokens.len().min(at + reach + 1)).collect();
        near.sort_by_key(|index| index.abs_diff(at));
        near.into_iter().flat_map(|index| self.edits_at(&tokens[index..])).collect()
    }

    /// Those before, of and after the first of the tokens.
    fn edits_at(&self, tokens: &[Lexeme]) -> Vec<TextEdit> {
        let (token, next) = (tokens[0], tokens.get(1));
        let (range, text) = (token.range(), token.text(self.text));
        let replace = |range, text: &str| TextEdit { range, text: text.to_owned() };
        let before = |text: &str| replace(TextRange::empty(range.start()), text);
        let after = |text: &str| replace(TextRange::empty(range.end()), text);
        let first_byte = TextRange::at(range.start(), 1.into());
        let mut edits = match token.kind {
            Kind::String => vec![before("c"), before("%"), before("@"), before("!")],
            Kind::Word | Kind::SizedType => vec![before("%"), before("@"), before("!")],
            Kind::Int => vec![before("%"), before("!"), before("#"), before("@")],
            Kind::BadCharacter if text == "." => vec![before("@"), before("%")],
            Kind::Global => vec![replace(first_byte, "%")],
            Kind::Local => vec![replace(first_byte, "@")],
            Kind::Hash => vec![replace(range, ";")],
            _ => Vec::new(),
        };
        if matches!(token.kind, Kind::Local | Kind::Global) && next.is_some_and(|next| next.kind == Kind::Colon) {
            edits.insert(0, replace(first_byte, ""));
        }
        let is_callee = next.is_some_and(|next| next.kind == Kind::LParen && next.start == token.end);
        for ty in self.types.before(token.kind, text, is_callee) {
            edits.push(before(&format!("{ty} ")));
        }
        // What is loaded or indexed, and what is allocated, returned or cast to.
        for ty in self.types.anywhere() {
            if text == "ptr" {
                edits.push(before(&format!("{ty}, ")));
            } else if matches!(
                text,
                "ret"
                    | "to"
                    | "alloca"
                    | "load"
                    | "getelementptr"
                    | "inbounds"
                    | "nuw"
                    | "phi"
                    | "x"
                    | "global"
                    | "constant"
            ) {
                edits.push(after(&format!(" {ty}")));
                if next.is_some_and(|next| matches!(next.kind, Kind::Local | Kind::Global)) {
                    edits.push(after(&format!(" {ty}, ptr")));
                }
            }
        }
        let is_stray =
            matches!(token.kind, Kind::Comma | Kind::Colon | Kind::Eq | Kind::Star | Kind::RParen | Kind::RBracket)
                || (token.kind == Kind::BadCharacter && text.len() == 1)
                || (text == "c" && next.is_some_and(|next| next.kind == Kind::String));
        if is_stray {
            edits.push(replace(range, ""));
        } else if let Some(length) = length_of_type(tokens, self.text) {
            let end = tokens.get(length).map_or(tokens[length - 1].range().end(), |next| next.range().start());
            edits.push(replace(range.cover_offset(end), ""));
        }
        edits.extend(PUNCTUATION.iter().map(|mark| after(mark)));
        edits
    }

    fn fix(&self, edits: &[TextEdit], start: TextSize) -> Fix {
        let title = match edits {
            [only] if only.range.is_empty() => {
                format!("Add `{}`", only.text.trim_end_matches([' ', ',']).trim()).replace("``", "`,`")
            }
            [only] if only.text.is_empty() => format!("Remove `{}`", self.text[only.range].trim()),
            _ => format!(
                "Change to `{}`",
                crate::text::shortened(apply(self.text, edits).lines().next().unwrap_or_default(), 100)
            ),
        };
        Fix::new(title, edits.iter().map(|edit| Edit::Replace(edit.range + start, edit.text.clone())))
    }
}

/// How many tokens the type has that the tokens start with.
fn length_of_type(tokens: &[Lexeme], source: &str) -> Option<usize> {
    let (first, second) = (tokens[0], tokens.get(1));
    match first.kind {
        Kind::SizedType => Some(1),
        Kind::Word => (Word::of(first.text(source)).class() == Some(Class::Type)).then_some(1),
        Kind::LBracket | Kind::LAngle if second?.kind == Kind::Int => {
            let mut depth = 0;
            let closes = |token: &Lexeme| {
                depth += i32::from(matches!(token.kind, Kind::LBracket | Kind::LAngle));
                depth -= i32::from(matches!(token.kind, Kind::RBracket | Kind::RAngle));
                depth == 0
            };
            Some(tokens.iter().position(closes)? + 1)
        }
        _ => None,
    }
}
