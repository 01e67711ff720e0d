//! The data-flow solver: a worklist that revisits nodes until no fact changes.
//!
//! [`solve`] knows nothing of what a node is. Most analyses reach it through one of two forms:
//! [`solve_values`] keeps a fact for each SSA value and follows def-use edges, and [`solve_blocks`]
//! keeps a state for each block and follows control flow.
//!
//! Facts must only grow, in a lattice of small height. A node is revisited only when one of its
//! inputs has grown, so the work is that height times the number of edges.

use crate::analysis::{Cfg, Users};
use crate::ir::{Block, Body, Inst, Op, Value};
use cranelift_entity::{EntitySet, SecondaryMap};
use std::collections::BTreeSet;
use std::iter::from_fn;
use std::ops::Bound::{Excluded, Unbounded};

/// The nodes that wait for a visit.
pub struct Worklist<Node>(BTreeSet<Node>);

impl<Node: Ord> Worklist<Node> {
    /// Asks for a visit to a node, unless it waits for one already.
    pub fn push(&mut self, node: Node) {
        self.0.insert(node);
    }
}

/// Visits the `start` nodes, and those that the visits push, until none waits.
///
/// Nodes are visited in ascending sweeps: one that is pushed behind the current node waits for the
/// next sweep. With nodes in topological order, a graph without cycles takes one sweep.
pub fn solve<Node: Copy + Ord>(
    start: impl IntoIterator<Item = Node>,
    mut visit: impl FnMut(Node, &mut Worklist<Node>),
) {
    let mut work = Worklist(BTreeSet::from_iter(start));
    let mut next = work.0.first().copied();
    while let Some(node) = next {
        work.0.remove(&node);
        visit(node, &mut work);
        let mut ahead = work.0.range((Excluded(node), Unbounded));
        next = ahead.next().or_else(|| work.0.first()).copied();
    }
}

/// An element of a lattice. The default is the bottom: what is known before anything has arrived.
pub trait Join: Default {
    /// Grows this to cover `other` too, and tells whether it changed.
    fn join(&mut self, other: &Self) -> bool;
}

#[derive(Clone, Copy)]
pub enum Direction {
    Forward,
    Backward,
}

/// Carries a state along the edges of the control-flow graph, or against them.
///
/// `transfer` turns the state on one side of a block into that on the other. Its last call for each
/// reachable block has the final state, so that is where a caller records results. `join` merges
/// the states of two paths, as [`Join::join`] does.
pub fn solve_blocks<State: Clone + Default>(
    body: &Body,
    cfg: &Cfg,
    direction: Direction,
    join: impl Fn(&mut State, &State) -> bool,
    mut transfer: impl FnMut(Block, &mut State),
) {
    // Maps a block's rank to its turn in a sweep, and back.
    let turn = |rank: usize| match direction {
        Direction::Forward => rank,
        Direction::Backward => cfg.order.len() - 1 - rank,
    };
    let mut states = SecondaryMap::<Block, State>::new();
    solve(0..cfg.order.len(), |node, work| {
        let block = cfg.order[turn(node)];
        let mut state = states[block].clone();
        transfer(block, &mut state);
        let flow_to = |next: Block| {
            if join(&mut states[next], &state) {
                work.push(turn(cfg.rank(next) as usize));
            }
        };
        match direction {
            Direction::Forward => body[block].terminator.successors().for_each(flow_to),
            Direction::Backward => cfg.incoming(block).iter().map(|it| it.from).for_each(flow_to),
        }
    });
}

/// An analysis that keeps a fact for each SSA value, and perhaps for what memory holds.
pub trait ValueAnalysis {
    /// Computes an instruction's fact again from its operands', and tells whether it grew.
    fn update(&mut self, inst: Inst) -> bool;
    /// Joins an argument's fact into a block parameter's, and tells whether that grew.
    fn pass(&mut self, arg: Value, param: Inst) -> bool;
    /// Takes one of the instructions that read memory whose fact has grown since their update.
    fn next_stale(&mut self) -> Option<Inst>;
}

/// Why a value waits for a visit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    /// Its fact has grown, so its users need an update.
    Grown(Inst),
    /// The memory that it reads has grown, so it needs an update itself.
    Stale(Inst),
}

impl Change {
    fn value(self) -> Inst {
        let (Self::Grown(value) | Self::Stale(value)) = self;
        value
    }
}

/// Numbers the values that depend on `changed` in reverse postorder of their uses. The others come last.
///
/// A sweep in this order carries a fact all the way round a cycle of values. In the order of the code
/// it might go only one step, as in a loop that gives each variable the next one's value.
fn turns(
    body: &Body,
    users: &Users,
    changed: impl Iterator<Item = Inst>,
) -> SecondaryMap<Inst, u32> {
    let (mut turns, mut seen) = (body.table(u32::MAX), EntitySet::with_capacity(body.insts.len()));
    let (mut next, mut stack) = (u32::MAX, Vec::new());
    for start in changed {
        stack.extend(seen.insert(start).then(|| (start, users.of(start))));
        while let Some((value, rest)) = stack.last_mut() {
            if let Some(user) = rest.find(|&user| seen.insert(user)) {
                stack.push((user, users.of(user)));
            } else {
                next -= 1;
                turns[*value] = next;
                stack.pop();
            }
        }
    }
    turns
}

/// Brings the facts of a body's values to their fixed point.
///
/// One walk in reverse postorder settles all but what loops and memory carry backwards. Only that
/// goes on the worklist, so most bodies never need their def-use edges.
pub fn solve_values(body: &Body, cfg: &Cfg, analysis: &mut impl ValueAnalysis) {
    let mut changes = Vec::new();
    for &block in &cfg.order {
        for &inst in &body[block].insts {
            analysis.update(inst);
        }
        for edge in &body[block].terminator.edges {
            for (&param, &arg) in body[edge.to].params.iter().zip(&edge.args) {
                if analysis.pass(arg, param) && cfg.rank(edge.to) <= cfg.rank(block) {
                    changes.push(Change::Grown(param));
                }
            }
        }
    }
    changes.extend(from_fn(|| analysis.next_stale()).map(Change::Stale));
    if changes.is_empty() {
        return;
    }
    let users = Users::new(body, cfg);
    let turns = turns(body, &users, changes.iter().map(|change| change.value()));
    let in_turn = |change: Change| (turns[change.value()], change);
    solve(changes.into_iter().map(in_turn), |(_, change), work| {
        match change {
            Change::Grown(value) => {
                for user in users.of(value) {
                    let grew = match body[user].op {
                        Op::Param => analysis.pass(value.into(), user),
                        _ => analysis.update(user),
                    };
                    if grew {
                        work.push(in_turn(Change::Grown(user)));
                    }
                }
            }
            Change::Stale(reader) => {
                if analysis.update(reader) {
                    work.push(in_turn(Change::Grown(reader)));
                }
            }
        }
        from_fn(|| analysis.next_stale())
            .for_each(|reader| work.push(in_turn(Change::Stale(reader))));
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_pushed_behind_waits_for_the_next_sweep() {
        let mut visits = Vec::new();
        solve([1, 2, 4], |node, work| {
            if node == 2 && !visits.contains(&2) {
                [0, 2, 3, 4].into_iter().for_each(|it| work.push(it));
            }
            visits.push(node);
        });
        assert_eq!(visits, [1, 2, 3, 4, 0, 2]);
    }

    /// With the set of blocks passed as the state, the solution is the graph's transitive closure.
    #[test]
    fn states_reach_every_block_that_a_path_leads_to() {
        for seed in 0..200 {
            let (mut random, mut body) = (fastrand::Rng::with_seed(seed), Body::default());
            let blocks: Vec<_> = (0..random.u8(1..16)).map(|_| body.add_block()).collect();
            for data in body.blocks.values_mut() {
                let edges = (0..random.u8(..3)).map(|_| blocks[random.usize(..blocks.len())]);
                data.terminator.edges.extend(edges.map(Into::into));
            }
            let cfg = Cfg::new(&body);
            let [before, after] = [Direction::Forward, Direction::Backward].map(|direction| {
                let mut found = SecondaryMap::<Block, u32>::new();
                let join = |all: &mut u32, more: &u32| std::mem::replace(all, *all | more) != *all;
                solve_blocks(&body, &cfg, direction, join, |block, passed| {
                    *passed |= 1 << block.as_u32();
                    found[block] = *passed;
                });
                found
            });
            for &from in &cfg.order {
                let (mut reached, mut stack) = (BTreeSet::from([from]), vec![from]);
                while let Some(block) = stack.pop() {
                    stack.extend(
                        body[block].terminator.successors().filter(|&to| reached.insert(to)),
                    );
                }
                for &to in &cfg.order {
                    let said = [before[to] >> from.as_u32() & 1, after[from] >> to.as_u32() & 1];
                    assert_eq!(said, [u32::from(reached.contains(&to)); 2], "seed {seed}");
                }
            }
        }
    }
}
