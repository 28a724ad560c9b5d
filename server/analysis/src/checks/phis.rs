//! Phis that are not at the top of their block, or whose entries are not its predecessors.

use ll_syntax::{Opcode, TextRange};
use rustc_hash::FxHashMap;

use crate::cfg::Cfg;
use crate::diagnostic::{Code, Diagnostic, Edit, Fix, count};
use crate::function::{Function, LocalKind, PlacedStatement};
use crate::statement::Role;

pub(super) fn check(function: &Function, cfg: &Cfg, diagnostics: &mut Vec<Diagnostic>) {
    for (index, block) in function.blocks.iter().enumerate() {
        let mut first_other = None;
        let mut is_misplaced = false;
        for placed in &function.statements[block.statements.clone()] {
            match (placed.opcode(), first_other) {
                (Some(Opcode::Phi), _) if placed.statement.is_broken => {}
                (Some(Opcode::Phi), None) => diagnostics.extend(entries(function, cfg, index, placed)),
                // One stray instruction displaces all the phis after it.
                (Some(Opcode::Phi), Some(other)) if !is_misplaced => {
                    is_misplaced = true;
                    diagnostics.push(misplaced(placed, other));
                }
                (Some(_), None) => first_other = Some(placed),
                _ => {}
            }
        }
    }
}

fn misplaced(phi: &PlacedStatement, other: &PlacedStatement) -> Diagnostic {
    Diagnostic::new(Code::PhiPosition, phi.focus(), "a phi must come before all other instructions of its block")
        .related(other.focus(), "this instruction comes first")
}

struct Entry {
    block: usize,
    name: TextRange,
    whole: TextRange,
}

fn entries(function: &Function, cfg: &Cfg, block: usize, phi: &PlacedStatement) -> Option<Diagnostic> {
    let mut entries = Vec::new();
    for used in phi.uses {
        let (Role::IncomingBlock, Some(entry)) = (used.role, used.written) else { continue };
        let from = function.resolve(&used.name).filter(|it| it.kind == LocalKind::Block && !it.is_ambiguous)?;
        entries.push(Entry { block: from.block, name: used.range + phi.shift, whole: entry + phi.shift });
    }
    let mut listed: Vec<_> = entries.iter().map(|entry| entry.block).collect();
    let mut predecessors: Vec<_> = cfg.predecessors(block).collect();
    listed.sort_unstable();
    predecessors.sort_unstable();
    if listed == predecessors || function.locals[function.blocks[block].local].is_ambiguous {
        return None;
    }

    // Each edge needs an entry of its own, so a `switch` that comes here twice needs two.
    let mut unmatched = FxHashMap::<usize, usize>::default();
    predecessors.iter().for_each(|&from| *unmatched.entry(from).or_default() += 1);
    let mut take = |from| unmatched.get_mut(&from).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    let is_extra: Vec<_> = entries.iter().map(|entry| !take(entry.block) && !cfg.is_open[entry.block]).collect();
    let missing: Vec<_> = predecessors.iter().copied().filter(|&from| take(from)).collect();
    let extra = entries.iter().zip(&is_extra).find(|(_, is_extra)| **is_extra).map(|(entry, _)| entry);

    let name = |block| format!("`%{}`", function.block_name(block));
    let edges = |from| predecessors.iter().filter(|&&other| other == from).count();
    let times = |from| listed.iter().filter(|&&other| other == from).count();
    let culprit = extra.map(|entry| entry.block).or(missing.first().copied())?;
    let message = match (edges(culprit), times(culprit)) {
        (0, _) => format!("{} is not a predecessor of {}", name(culprit), name(block)),
        (_, 0) => format!("this phi has no entry for the predecessor {}", name(culprit)),
        (edges, times) => format!(
            "{} has {} to this block, but this phi lists it {}",
            name(culprit),
            count(edges, "edge"),
            count(times, "time")
        ),
    };
    let mut diagnostic = Diagnostic::new(Code::PhiEntries, extra.map_or(phi.focus(), |entry| entry.name), message)
        .note("a phi has one entry for each edge into its block");
    for &from in missing.iter().take(8) {
        let terminator = function.blocks[from].terminator?;
        diagnostic = diagnostic.related(function.statements[terminator].focus(), format!("{} comes here", name(from)));
    }
    if let (Some(entry), [meant]) = (extra, &missing[..])
        && is_extra.iter().filter(|it| **it).count() == 1
    {
        diagnostic = diagnostic.fix(Fix::change_to(entry.name, format!("%{}", function.block_name(*meant))));
    }
    Some(diagnostic.fix(fix_entries(function, &entries, &is_extra, &missing)))
}

fn fix_entries(function: &Function, entries: &[Entry], is_extra: &[bool], missing: &[usize]) -> Option<Fix> {
    let first_kept = is_extra.iter().position(|is_extra| !is_extra);
    let mut edits = Vec::new();
    for (index, entry) in entries.iter().enumerate().filter(|(index, _)| is_extra[*index]) {
        let range = match first_kept.is_some_and(|kept| kept < index) {
            true => TextRange::new(entries[index - 1].whole.end(), entry.whole.end()),
            false => {
                entry.whole.cover_offset(entries.get(index + 1).map_or(entry.whole.end(), |next| next.whole.start()))
            }
        };
        edits.push(Edit::Replace(range, String::new()));
    }
    // A second edge from one block must carry the same value as the first.
    let mut added = Vec::new();
    for &from in missing {
        match entries.iter().find(|entry| entry.block == from) {
            Some(twin) => edits.push(Edit::Repeat(twin.whole)),
            None => added.push(format!("[ poison, %{} ]", function.block_name(from))),
        }
    }
    if !added.is_empty() {
        let separator = if first_kept.is_some() { ", " } else { "" };
        edits.push(Edit::insert(entries.last()?.whole.end(), format!("{separator}{}", added.join(", "))));
    }
    let title = match (is_extra.contains(&true), missing.is_empty()) {
        (true, true) => "Remove the extra entries",
        (true, false) => "Make the entries match the predecessors",
        (false, _) => "Add the missing entries",
    };
    Some(Fix::new(title, edits))
}

#[cfg(test)]
mod tests {
    use crate::checks::fixture::check;

    #[test]
    fn entries_match_edges() {
        check(
            "
define void @f(i8 %n) {
start:
  switch i8 %n, label %other [ i8 1, label %join  i8 2, label %join ]
other:
  br label %join
join:
  %a = phi i8 [ 1, %start ], [ 1, %start ], [ 2, %other ]
  %b = phi i8 [ 1, %start ], [ 2, %other ]
; ^^ phi-entries: has 2 edges
  %c = phi i8 [ 1, %start ], [ 1, %start ]
; ^^ phi-entries: no entry for the predecessor `%other`
  %d = phi i8 [ 1, %start ], [ 1, %start ], [ 2, %join ]
;                                                ^^^^^ phi-entries: not a predecessor
  %e = add i8 %a, 1
  %g = phi i8 [ 1, %start ], [ 1, %start ], [ 2, %other ]
; ^^ phi-position
  ret void
}",
        );
    }
}
