//! The control-flow graph of a function, and dominance in it.
//!
//! An edge that broken text leaves in doubt is left out. With fewer paths, more definitions dominate their uses, so
//! every fault that is found is real.

mod dominators;

use std::collections::VecDeque;

use ll_syntax::Opcode;
use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::function::{Function, Local, LocalKind};
use crate::statement::Role;

/// A block, by its index, or the edge on which an `invoke` has returned.
pub type Point = NodeIndex;

pub struct Cfg {
    /// A node for each block, then one for each `invoke`. Each holds the block that control is in or comes from.
    graph: DiGraph<usize, ()>,
    /// For each block that ends in `invoke`, the point from which its result exists.
    returned: Vec<Option<Point>>,
    /// For each block, whether it may have more successors than are known.
    pub(crate) is_open: Vec<bool>,
    /// For each reachable point, the first and last number of its subtree in the dominator tree.
    subtrees: Vec<Option<(u32, u32)>>,
}

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        let count = function.blocks.len();
        let mut graph = DiGraph::with_capacity(count, 2 * count);
        (0..count).for_each(|block| _ = graph.add_node(block));
        let (mut returned, mut is_open) = (vec![None; count], vec![true; count]);
        for (index, block) in function.blocks.iter().enumerate() {
            let Some(terminator) = block.terminator.map(|at| &function.statements[at]) else { continue };
            is_open[index] = terminator.statement.is_broken || terminator.statement.is_faulty;
            for (position, target) in terminator.uses.iter().filter(|it| it.role == Role::Successor).enumerate() {
                let mut from = Point::new(index);
                if position == 0 && terminator.opcode() == Some(Opcode::Invoke) {
                    from = graph.add_node(index);
                    graph.add_edge(Point::new(index), from, ());
                    returned[index] = Some(from);
                }
                match function.resolve(&target.name).filter(|it| it.kind == LocalKind::Block && !it.is_ambiguous) {
                    Some(target) => _ = graph.add_edge(from, Point::new(target.block), ()),
                    None => is_open[index] = true,
                }
            }
        }
        let subtrees = if count > 1 { number_dominator_tree(&graph) } else { vec![Some((0, 1)); graph.node_count()] };
        Cfg { graph, returned, is_open, subtrees }
    }

    /// The blocks that go to `block`, once for each edge.
    pub fn predecessors(&self, block: usize) -> impl Iterator<Item = usize> {
        self.graph.neighbors_directed(Point::new(block), Direction::Incoming).map(|point| self.graph[point])
    }

    /// The blocks that `block` goes to, in the order of its terminator.
    pub fn successors(function: &Function, block: usize) -> Vec<usize> {
        let uses = function.blocks[block].terminator.map_or(&[][..], |at| function.statements[at].uses);
        uses.iter()
            .filter(|it| it.role == Role::Successor)
            .filter_map(|it| Some(function.resolve(&it.name)?.block))
            .collect()
    }

    pub fn immediate_dominator(&self, block: usize) -> Option<usize> {
        dominators::immediate_dominators(&self.graph)[block].map(|point| self.graph[Point::new(point)])
    }

    /// Whether an edge comes back to the block from one that it dominates.
    pub fn is_loop_header(&self, block: usize) -> bool {
        self.predecessors(block).any(|from| self.dominates(Point::new(block), Point::new(from)))
    }

    /// For each block, whether control can come back to it.
    pub(crate) fn blocks_in_cycles(&self) -> Vec<bool> {
        let mut is_in_cycle = vec![false; self.is_open.len()];
        for points in petgraph::algo::kosaraju_scc(&self.graph) {
            if points.len() > 1 || self.graph.contains_edge(points[0], points[0]) {
                points.into_iter().for_each(|point| is_in_cycle[self.graph[point]] = true);
            }
        }
        is_in_cycle
    }

    pub fn is_reachable(&self, point: Point) -> bool {
        self.subtrees[point.index()].is_some()
    }

    pub fn dominates(&self, dominator: Point, point: Point) -> bool {
        match (self.subtrees[dominator.index()], self.subtrees[point.index()]) {
            (Some((first, last)), Some((number, _))) => (first..=last).contains(&number),
            _ => false,
        }
    }

    /// The point from which an instruction's result exists.
    pub fn definition_point(&self, function: &Function, local: &Local) -> Point {
        match self.returned[local.block] {
            Some(returned) if function.blocks[local.block].terminator == Some(local.statement) => returned,
            _ => Point::new(local.block),
        }
    }

    /// The last point on the way from one block to the next.
    pub fn exit(&self, from: usize, to: usize) -> Point {
        self.returned[from].filter(|&point| self.has_edge(point, to)).unwrap_or(Point::new(from))
    }

    pub fn has_edge(&self, from: Point, to: usize) -> bool {
        self.graph.contains_edge(from, Point::new(to))
    }

    /// The blocks of a shortest path from the entry to `goal` that does not pass `avoided`.
    pub fn path_avoiding(&self, goal: Point, avoided: Point) -> Vec<usize> {
        let mut came_from = vec![None; self.graph.node_count()];
        let entry = Point::new(0);
        let mut queue = VecDeque::from([entry]);
        while let Some(point) = queue.pop_front().filter(|&point| point != goal) {
            for next in self.graph.neighbors(point).filter(|&next| next != avoided && next != entry) {
                if came_from[next.index()].is_none() {
                    came_from[next.index()] = Some(point);
                    queue.push_back(next);
                }
            }
        }
        let points = std::iter::successors(Some(goal), |point| came_from[point.index()]);
        let mut path: Vec<_> = points.map(|point| self.graph[point]).collect();
        path.reverse();
        path.dedup();
        path
    }
}

fn number_dominator_tree(graph: &DiGraph<usize, ()>) -> Vec<Option<(u32, u32)>> {
    let mut children = vec![Vec::new(); graph.node_count()];
    for (point, dominator) in dominators::immediate_dominators(graph).into_iter().enumerate() {
        if let Some(dominator) = dominator {
            children[dominator].push(point);
        }
    }
    let mut subtrees = vec![None; graph.node_count()];
    let (mut stack, mut number) = (vec![0], 0);
    while let Some(&point) = stack.last() {
        subtrees[point].get_or_insert((number, number)).1 = number;
        match children[point].pop() {
            Some(child) => {
                number += 1;
                stack.push(child);
            }
            None => _ = stack.pop(),
        }
    }
    subtrees
}
