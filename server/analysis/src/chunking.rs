//! Decides where to cut a text. No answer depends on the choice.

use std::ops::Range;

use ll_syntax::{Boundary, Item, Kind, Lexeme, Scanner, TextRange, TextSize};

/// A range of the scanned text that will become a chunk.
pub struct Piece {
    pub range: Range<usize>,
    /// With ranges relative to the piece.
    pub items: Vec<Item>,
    pub continues: bool,
    /// The offset up to which the scanner looked in order to end the piece here.
    pub reach: usize,
}

/// The pieces of a text, each cut once it has `size` bytes or where `was_cut` holds for an offset. A function is cut
/// only if it has `size` bytes of its own. Any other item of that size starts a piece, so that a keystroke before it does
/// not read it again.
pub fn pieces<'a>(
    text: &'a str,
    starts_in_body: bool,
    size: usize,
    was_cut: impl Fn(usize) -> bool + 'a,
) -> impl Iterator<Item = Piece> + 'a {
    let mut scanner = Scanner::new(text, starts_in_body);
    let (mut next_start, mut held) = (Some(0), None);
    std::iter::from_fn(move || {
        let start = next_start.take()?;
        let mut items = Vec::new();
        let (mut continues, mut possible_end) = (false, None);
        while let Some(boundary) = held.take().or_else(|| scanner.next()) {
            let (item, next, from) = match boundary {
                Boundary::Item { item, next } => (item, next, start),
                Boundary::Statement { item, next } => (item, next, item.range.start().into()),
            };
            if let Some((end, reach)) = possible_end
                && !item.is_body()
                && usize::from(item.range.len()) >= size
            {
                (next_start, held) = (Some(end), Some(boundary));
                return Some(Piece { range: start..end, items, continues: false, reach });
            }
            let at = next.start as usize;
            let cuts = (at - from >= size || was_cut(at)) && starts_line(text, next);
            let is_statement = matches!(boundary, Boundary::Statement { .. });
            if cuts || !is_statement {
                items.push(relative(item, start));
            }
            if cuts {
                (next_start, continues) = (Some(at), is_statement);
                if continues {
                    scanner.cut();
                }
                break;
            }
            possible_end = (!is_statement && starts_line(text, next)).then(|| (at, scanner.reach()));
        }
        Some(Piece { range: start..next_start.unwrap_or(text.len()), items, continues, reach: scanner.reach() })
    })
}

/// A cut is made only at the start of a line, because the lexer reads the rest of a line to tell whether a string closes.
fn starts_line(text: &str, token: Lexeme) -> bool {
    token.kind != Kind::Eof && text[..token.start as usize].trim_end_matches([' ', '\t']).ends_with(['\n', '\r'])
}

fn relative(item: Item, start: usize) -> Item {
    let shift = |range: TextRange| range - TextSize::new(start as u32);
    Item { kind: item.kind, range: shift(item.range), name: shift(item.name) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_large_item_has_a_piece_of_its_own() {
        let (small, large) = ("@a = global i8 0\n", format!("@b = global [99 x i8] c\"{}\"\n", "x".repeat(99)));
        let text = [small, small, &large, small].concat();
        let pieces: Vec<_> = super::pieces(&text, false, 64, |_| false).map(|piece| &text[piece.range]).collect();
        assert_eq!(pieces, [&small.repeat(2), &large, small]);
    }
}
