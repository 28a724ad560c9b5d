//! Deleting from lists: of entries between commas, and of a module's items.

use ll_analysis::{Edit, PlacedItem, Snapshot, line_range};
use ll_syntax::{TextRange, TextSize};

/// Removes the marked entries with their commas.
pub(super) fn without_entries(entries: &[(TextRange, bool)]) -> Vec<Edit> {
    let first_kept = entries.iter().position(|(_, is_dropped)| !is_dropped).unwrap_or(entries.len());
    let removal = |index: usize| match entries.get(index + 1) {
        _ if index > first_kept => TextRange::new(entries[index - 1].0.end(), entries[index].0.end()),
        Some((next, _)) => TextRange::new(entries[index].0.start(), next.start()),
        None => entries[index].0,
    };
    (0..entries.len())
        .filter(|&index| entries[index].1)
        .map(|index| Edit::Replace(removal(index), String::new()))
        .collect()
}

/// Removes whole items, with the summary of attributes that LLVM prints above them, and leaves no blank lines doubled.
pub(crate) fn without_items(snapshot: &Snapshot, items: &[PlacedItem]) -> Vec<Edit> {
    let rope = snapshot.text();
    let line_above = |offset: TextSize| {
        let line = rope.byte_to_line(offset.into()).checked_sub(1)?;
        Some(line_range(rope, TextSize::new(rope.line_to_byte(line) as u32)))
    };
    let starts_line = |offset| line_range(rope, offset).start() == offset;
    let mut ranges: Vec<TextRange> = Vec::new();
    for item in items {
        let is_summary = |line: &TextRange| crate::text::start_of(snapshot, *line, 20).starts_with("; Function Attrs:");
        let range = match line_above(item.range.start()) {
            Some(line) if is_summary(&line) && starts_line(item.range.start()) => line.cover(item.range),
            _ => item.range,
        };
        match ranges.last_mut() {
            Some(last) if crate::text::is_blank(snapshot, TextRange::new(last.end(), range.start())) => {
                *last = last.cover(range)
            }
            _ => ranges.push(range),
        }
    }
    let with_blank_line = |range: TextRange| {
        let below = rope.byte_to_line(range.end().into()) + 1;
        let is_last_of_group = rope.get_line(below).is_none_or(|line| line.chars().all(char::is_whitespace));
        let is_alone = starts_line(range.start()) && line_range(rope, range.end()).end() == range.end();
        let above = line_above(range.start()).filter(|line| line.is_empty() && is_last_of_group && is_alone);
        Edit::Delete(above.map_or(range, |line| line.cover(range)))
    };
    ranges.into_iter().map(with_blank_line).collect()
}
