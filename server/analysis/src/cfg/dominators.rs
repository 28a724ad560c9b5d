//! Immediate dominators by the semi-NCA method.
//!
//! petgraph's method is quadratic in the number of blocks that go to one common exit, which generated code has by the
//! thousand.

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};

/// For each node that the first one reaches, apart from the first itself, its immediate dominator.
pub(super) fn immediate_dominators<N>(graph: &DiGraph<N, ()>) -> Vec<Option<usize>> {
    // From here on a node goes by its depth-first number.
    let (mut number, mut nodes, mut parent) = (vec![None; graph.node_count()], Vec::new(), Vec::new());
    let mut stack = vec![(NodeIndex::new(0), 0)];
    while let Some((node, from)) = stack.pop() {
        if number[node.index()].is_none() {
            number[node.index()] = Some(nodes.len());
            stack.extend(graph.neighbors(node).map(|next| (next, nodes.len())));
            nodes.push(node);
            parent.push(from);
        }
    }

    let mut semi: Vec<_> = (0..nodes.len()).collect();
    // The lowest semidominator on the way from each finished node up to its `ancestor`, which path compression moves.
    let (mut lowest, mut ancestor, mut path) = (semi.clone(), parent.clone(), Vec::new());
    for current in (1..nodes.len()).rev() {
        for predecessor in graph.neighbors_directed(nodes[current], Direction::Incoming) {
            let Some(predecessor) = number[predecessor.index()] else { continue };
            let is_below_finished = |&node: &usize| node > current && ancestor[node] > current;
            path.extend(
                std::iter::successors(Some(predecessor), |&node| Some(ancestor[node])).take_while(is_below_finished),
            );
            while let Some(node) = path.pop() {
                (lowest[node], ancestor[node]) = (lowest[node].min(lowest[ancestor[node]]), ancestor[ancestor[node]]);
            }
            semi[current] = semi[current].min(lowest[predecessor]);
        }
        lowest[current] = semi[current];
    }

    let (mut dominator, mut result) = (parent, vec![None; graph.node_count()]);
    for current in 1..nodes.len() {
        while dominator[current] > semi[current] {
            dominator[current] = dominator[dominator[current]];
        }
        result[nodes[current].index()] = Some(nodes[dominator[current]].index());
    }
    result
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_petgraph(edges in prop::collection::vec((0..14u32, 0..14u32), 1..40)) {
            let graph = DiGraph::<(), ()>::from_edges(edges);
            let expected = petgraph::algo::dominators::simple_fast(&graph, NodeIndex::new(0));
            let expected = graph.node_indices().map(|node| expected.immediate_dominator(node).map(NodeIndex::index));
            prop_assert_eq!(immediate_dominators(&graph), expected.collect::<Vec<_>>());
        }
    }
}
