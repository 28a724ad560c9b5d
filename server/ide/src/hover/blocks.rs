//! Blocks, and their place in the control flow.

use ll_analysis::{Cfg, Function, Local, Point, Snapshot};

use super::{Paragraph, list};
use crate::text::{code, some_of};

const MAX_LISTED: usize = 12;

pub(super) fn describe(snapshot: &Snapshot, function: &Function, local: &Local) -> Vec<Paragraph> {
    let (cfg, block) = (Cfg::new(function), local.block);
    let name = |block: usize| code(format_args!("%{}", function.block_name(block)));
    let kind = match block {
        0 => "The entry block",
        _ if !cfg.is_reachable(Point::new(block)) => "An unreachable block",
        _ if cfg.is_loop_header(block) => "A loop header",
        _ => "A block",
    };
    let size = function.statements[function.blocks[block].statements.clone()].iter().filter(|it| it.is_code()).count();

    let mut predecessors: Vec<_> = cfg.predecessors(block).collect();
    predecessors.sort_unstable();
    predecessors.dedup();
    let terminator = function.blocks[block].terminator.map(|at| function.statements[at].range().start());
    let shares = terminator.and_then(|start| super::shares_of(snapshot, &snapshot.instruction_at(start)?.0));
    let successors = Cfg::successors(function, block);
    let shares = shares.filter(|shares| shares.len() == successors.len());
    let successor = |(index, &to): (usize, &usize)| {
        shares.as_ref().map_or(name(to), |shares| format!("{} ({})", name(to), shares[index]))
    };
    let facts = [
        ("Predecessors", some_of(predecessors.into_iter().map(name), MAX_LISTED)),
        ("Successors", some_of(successors.iter().enumerate().map(successor), MAX_LISTED)),
        ("Immediate dominator", cfg.immediate_dominator(block).map(name).unwrap_or_default()),
    ];
    let facts =
        facts.into_iter().filter(|(_, names)| !names.is_empty()).map(|(label, names)| format!("{label}: {names}"));
    let summary = format!("{kind}, with {}.", ll_analysis::count(size, "instruction"));
    [Paragraph::Code(format!("label %{}", local.name)), Paragraph::Prose(summary)]
        .into_iter()
        .chain(list(facts))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_block_shows_its_edges_dominator_and_weights() {
        crate::hover::check(
            "define void @f(i1 %c) {\n  br label %¦loop\nloop:\n  br i1 %c, label %loop, label %out, !prof !0\nout:\n  ret void\n}\n\
             !0 = !{!\"branch_weights\", i32 7, i32 1}",
            &[
                "label %loop",
                "A loop header, with 1 instruction.",
                "Predecessors: `%0`, `%loop`",
                "Successors: `%loop` (87.5%), `%out` (12.5%)",
                "dominator: `%0`",
            ],
        );
    }
}
