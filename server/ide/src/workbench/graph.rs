//! A function's control-flow graph, for showing.

use ll_analysis::{Cfg, Function, PlacedItem, Point, Role, Snapshot};
use ll_syntax::{Opcode, TextRange};

use crate::text::{shortened, start_of};

const SHOWN_INSTRUCTIONS: usize = 8;
const SHOWN_CHARACTERS: usize = 72;

pub struct Graph {
    pub function: String,
    /// In the order of the text, so the entry is first.
    pub blocks: Vec<Block>,
    /// One for each successor, in the order of the terminators.
    pub edges: Vec<Edge>,
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Block {
    pub name: String,
    #[serde(skip)]
    pub range: TextRange,
    /// The first instructions.
    pub lines: Vec<String>,
    pub more_lines: usize,
    pub reachable: bool,
    pub loop_header: bool,
}

#[derive(serde::Serialize)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// When the edge is taken. Empty if there is no choice.
    pub label: String,
    /// How often, by the branch weights.
    pub share: Option<String>,
    /// The edge closes a cycle. Without these the reachable blocks have none, even where a loop has several entries.
    pub back: bool,
}

impl Graph {
    pub fn new(snapshot: &Snapshot, item: &PlacedItem) -> Graph {
        let parts = snapshot.with_function(item, |function| {
            let cfg = Cfg::new(function);
            let indices = 0..function.blocks.len();
            let blocks = indices.clone().map(|index| block(snapshot, function, &cfg, index)).collect();
            (blocks, indices.flat_map(|from| edges(snapshot, function, from).unwrap_or_default()).collect())
        });
        let (blocks, edges) = parts.unwrap_or_default();
        let mut graph = Graph { function: super::function_name(snapshot, item), blocks, edges };
        graph.mark_back_edges();
        graph
    }

    fn mark_back_edges(&mut self) {
        let first_edge = |block| self.edges.partition_point(|edge| edge.from < block);
        let mut unvisited: Vec<_> = (0..self.blocks.len()).map(|it| first_edge(it)..first_edge(it + 1)).collect();
        let (mut is_seen, mut is_on_path) = (vec![false; self.blocks.len()], vec![false; self.blocks.len()]);
        let mut path = Vec::from_iter((!self.blocks.is_empty()).then_some(0));
        while let Some(&block) = path.last() {
            (is_seen[block], is_on_path[block]) = (true, true);
            match unvisited[block].next().map(|index| &mut self.edges[index]) {
                Some(edge) if is_seen[edge.to] => edge.back = is_on_path[edge.to],
                Some(edge) => path.push(edge.to),
                None => {
                    is_on_path[block] = false;
                    path.pop();
                }
            }
        }
    }
}

fn block(snapshot: &Snapshot, function: &Function, cfg: &Cfg, index: usize) -> Block {
    snapshot.stop_if_stale();
    let statements = &function.statements[function.blocks[index].statements.clone()];
    let mut code = statements.iter().filter(|it| it.is_code());
    let line = |range| {
        let text = start_of(snapshot, range, 8 * SHOWN_CHARACTERS as u32);
        let lines: Vec<_> = text.lines().map(str::trim).collect();
        shortened(lines.join(" "), SHOWN_CHARACTERS)
    };
    Block {
        name: super::plain(function.block_name(index)),
        range: statements.iter().map(|it| it.range()).reduce(TextRange::cover).unwrap_or_default(),
        lines: code.by_ref().take(SHOWN_INSTRUCTIONS).map(|it| line(it.range())).collect(),
        more_lines: code.count(),
        reachable: cfg.is_reachable(Point::new(index)),
        loop_header: cfg.is_loop_header(index),
    }
}

fn edges(snapshot: &Snapshot, function: &Function, from: usize) -> Option<Vec<Edge>> {
    let terminator = &function.statements[function.blocks[from].terminator?];
    let targets: Vec<_> = terminator.uses.iter().filter(|it| it.role == Role::Successor).collect();
    let (instruction, _) = snapshot.instruction_at(terminator.range().start())?;
    let shares = crate::hover::shares_of(snapshot, &instruction).filter(|shares| shares.len() == targets.len());
    let label = |index: usize| match (terminator.opcode()?, index) {
        (Opcode::Br, _) if targets.len() == 2 => Some((index == 0).to_string()),
        (Opcode::Switch | Opcode::CallBr, 0) => Some("default".to_owned()),
        (Opcode::Switch, _) => Some(shortened(&instruction.operands.get(2 * index)?.value, SHOWN_CHARACTERS)),
        (Opcode::Invoke, 0) => Some("normal".to_owned()),
        _ => (instruction.has_unwind_block() && index + 1 == targets.len()).then(|| "unwind".to_owned()),
    };
    let edge = |(index, target): (usize, &&ll_analysis::Use)| {
        let to = function.resolve(&target.name).filter(|it| it.kind == ll_analysis::LocalKind::Block)?.block;
        let share = shares.as_ref().map(|shares| shares[index].clone());
        Some(Edge { from, to, label: label(index).unwrap_or_default(), share, back: false })
    };
    Some(targets.iter().enumerate().filter_map(edge).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::fixtures;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        for fixture in fixtures(text) {
            let graph = Graph::new(&fixture.document, &fixture.document.item_at(fixture.cursor).unwrap());
            let edge = |edge: &Edge| {
                let (name, arrow) = (|at: usize| &graph.blocks[at].name, if edge.back { "<-" } else { "->" });
                let share = edge.share.as_deref().unwrap_or_default();
                format!("{} {arrow} {} {} {share}", name(edge.from), name(edge.to), edge.label).trim().to_owned()
            };
            assert_eq!(graph.edges.iter().map(edge).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn edges_have_labels_and_weights() {
        check(
            "define void @f¦(i1 %c, i8 %n) {
               br label %loop
             loop:
               br i1 %c, label %loop, label %pick, !prof !0
             pick:
               switch i8 %n, label %out [ i8 -1, label %call  i8 7, label %gone  i8 9, label %out ]
             call:
               invoke void @f(i1 %c, i8 0) to label %out unwind label %pad
             pad:
               %s = catchswitch within none [label %out] unwind to caller
             out:
               ret void
             }
             !0 = !{!\"branch_weights\", i32 7, i32 1}",
            &[
                "0 -> loop",
                "loop <- loop true 87.5%",
                "loop -> pick false 12.5%",
                "pick -> out default",
                "pick -> call -1",
                "pick -> out 9",
                "call -> out normal",
                "call -> pad unwind",
                "pad -> out",
            ],
        );
    }

    #[test]
    fn a_loop_with_two_entries_has_a_back_edge() {
        check(
            "define void @f¦(i1 %c) {\n  br i1 %c, label %a, label %b\na:\n  br label %b\nb:\n  br label %a\n}",
            &["0 -> a true", "0 -> b false", "a -> b", "b <- a"],
        );
    }

    #[test]
    fn a_function_without_blocks_has_no_edges() {
        check("define void @f¦() {", &[]);
    }
}
