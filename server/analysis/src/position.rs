//! Lines and columns.

use ll_syntax::{TextRange, TextSize, span};
use ropey::Rope;
use ropey::str_utils::byte_to_line_idx;

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Utf8,
    Utf16,
    Character,
}

/// Both start at zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Unit {
    fn count_before(self, text: &Rope, byte: usize) -> usize {
        match self {
            Unit::Utf8 => byte,
            _ if text.len_bytes() == text.len_chars() => byte,
            Unit::Utf16 => text.char_to_utf16_cu(text.byte_to_char(byte)),
            Unit::Character => text.byte_to_char(byte),
        }
    }
}

pub fn position_of(text: &Rope, offset: TextSize, unit: Unit) -> Position {
    let offset = usize::from(offset).min(text.len_bytes());
    // A long answer has thousands of positions, and most lines start in the leaf that is found anyway.
    let (leaf, leaf_start, _, lines_before) = text.chunk_at_byte(offset);
    let line = lines_before + byte_to_line_idx(leaf, offset - leaf_start);
    let (before, after) = leaf.as_bytes().split_at(offset - leaf_start);
    let column = match memchr::memrchr2(b'\n', b'\r', before).map(|line_break| &before[line_break + 1..]) {
        Some(start_of_line) if start_of_line.is_ascii() && !(before.ends_with(b"\r") && after.starts_with(b"\n")) => {
            start_of_line.len()
        }
        _ => unit.count_before(text, offset) - unit.count_before(text, text.line_to_byte(line)),
    };
    Position { line: line as u32, column: column as u32 }
}

/// A position past the end of its line or of the text means that end, and one inside a character its start.
pub fn offset_of(text: &Rope, position: Position, unit: Unit) -> TextSize {
    let Ok(line_start) = text.try_line_to_byte(position.line as usize) else { return span(0, text.len_bytes()).end() };
    let line_end = line_range(text, TextSize::new(line_start as u32)).end().into();
    let count = (unit.count_before(text, line_start) + position.column as usize).min(unit.count_before(text, line_end));
    let character = match unit {
        Unit::Utf8 => text.byte_to_char(count),
        Unit::Utf16 => text.utf16_cu_to_char(count),
        Unit::Character => count,
    };
    TextSize::new(text.char_to_byte(character) as u32)
}

/// The line around an offset, without its line break.
pub fn line_range(text: &Rope, offset: TextSize) -> TextRange {
    let line = text.byte_to_line(usize::from(offset).min(text.len_bytes()));
    let (start, mut end) = (text.line_to_byte(line), text.line_to_byte(line + 1));
    while end > start && matches!(text.byte(end - 1), b'\n' | b'\r') {
        end -= 1;
    }
    span(start, end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_their_unit() {
        let text = Rope::from_str("a\r\né😀x\u{2028}\x0C\rz");
        for (unit, column) in [(Unit::Utf8, 6), (Unit::Utf16, 3), (Unit::Character, 2)] {
            assert_eq!(position_of(&text, 9.into(), unit), Position { line: 1, column });
            assert_eq!(offset_of(&text, Position { line: 1, column }, unit), 9.into());
        }
        assert_eq!(position_of(&text, 15.into(), Unit::Utf8), Position { line: 2, column: 0 });
    }

    #[test]
    fn a_position_leads_back_to_its_offset_in_any_leaf() {
        let text: String = (0..300)
            .map(|n| ["ab".repeat(n * n % 700), "é😀".repeat(n % 3), ["\n", "\r\n", "\r"][n % 3].into()].concat())
            .collect();
        let rope = Rope::from_str(&text);
        let offsets = text.char_indices().filter(|&(_, c)| c != '\n').map(|(at, _)| TextSize::new(at as u32));
        for (offset, unit) in offsets.step_by(7).zip([Unit::Utf8, Unit::Utf16, Unit::Character].into_iter().cycle()) {
            assert_eq!(offset_of(&rope, position_of(&rope, offset, unit), unit), offset);
        }
    }

    #[test]
    fn positions_out_of_range_are_clamped() {
        let text = Rope::from_str("a\r\n😀");
        let offset = |line, column| u32::from(offset_of(&text, Position { line, column }, Unit::Utf16));
        assert_eq!([offset(0, 9), offset(1, 1), offset(2, 0), offset(u32::MAX, u32::MAX)], [1, 3, 7, 7]);
    }
}
