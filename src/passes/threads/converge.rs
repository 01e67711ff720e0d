//! Makes every thread of a workgroup reach the operations that need a workgroup barrier.
//!
//! On Apple's GPUs a thread that has returned does not hold up a barrier. Vulkan leaves that
//! undefined, so here such a thread stays, and waits at each barrier that the others reach.
//!
//! Below, an *operation* is one that needs a workgroup barrier. Divergent regions that overlap form
//! an [`Area`]. An area that holds an operation is flattened into a [`Chain`] that all threads
//! walk. Its other code is cut into *pieces* with one entry. Each thread keeps the number of the
//! piece that it wants next, and skips the others:
//!
//! ```text
//! if (t < n) {                     next = t < n ? 1 : 0;
//!     A;                           if (next == 1) { A; next = 2; }
//!     barrier();                   barrier();
//!     B;                           if (next == 2) { B; next = 0; }
//! }
//! ```
//!
//! An operation stands between pieces, and is told whether the thread really takes part. A loop
//! around one turns while any thread wants it to, which takes a vote. No block is copied, and
//! uniform control flow stays as it is.

use super::blocks::{isolate, normalise};
use super::rounds;
use super::votes::Votes;
use crate::analysis::Cfg;
use crate::analysis::block_order::{BlockOrder, Region};
use crate::analysis::sets::{DisjointSets, SetKey};
use crate::analysis::uniformity::divergent_regions;
use crate::ir::{
    Block, Body, Builder, Edge, Incoming, Inst, InstData, IntPredicate, Module, Op, SsaVariable,
    Terminator, Type, Value,
};
use cranelift_entity::{EntitySet, SecondaryMap};
use std::collections::BTreeMap;

/// For each operation in a chain, whether the thread takes part in it.
pub type Active = SecondaryMap<Inst, Option<Value>>;

/// `waits` tells the instructions that need a workgroup barrier. The body needs SSA repair
/// afterwards. Also gives whether it has gained the loop of [`rounds`].
pub fn run(
    module: &mut Module,
    body: &mut Body,
    votes: &mut Votes,
    waits: impl Fn(&InstData) -> bool,
) -> (Active, bool) {
    let mut waits = isolate(body, waits);
    let (mut order, mut areas) = divergent_areas(module, body);
    let in_rounds =
        areas.iter().any(|area| rounds::are_needed(module, body, &area.blocks, area.join));
    if in_rounds {
        rounds::build(module, body, &mut waits);
        (order, areas) = divergent_areas(module, body);
    }
    let (cfg, mut active) = (Cfg::new(body), Active::new());
    let areas = areas.iter().filter(|area| area.blocks.iter().any(|&block| waits[block]));
    let chains: Vec<_> = areas.map(|area| Chain::new(area, &order, &cfg, &waits)).collect();
    let b = &mut Builder::new(module, body, Block::ENTRY);
    for chain in chains {
        chain.build(b, &cfg, votes, &mut active);
    }
    votes.initialise(b);
    (active, in_rounds)
}

fn divergent_areas(module: &mut Module, body: &mut Body) -> (BlockOrder, Vec<Area>) {
    let order = normalise(module, body);
    let areas = merge(divergent_regions(module, body, &order), &order);
    (order, areas)
}

/// Regions that overlap or lead into one another. Threads leave only for `join`.
struct Area {
    /// The blocks that end in its divergent branches.
    branches: Vec<Block>,
    /// Sorted by [`BlockOrder`].
    blocks: Vec<Block>,
    join: Block,
}

/// Merges the regions that share a block, or of which one joins inside another. The areas come in
/// the order of their first regions.
fn merge(regions: Vec<Region>, order: &BlockOrder) -> Vec<Area> {
    let mut sets = DisjointSets::new();
    let keys: Vec<_> = regions.iter().map(|_| sets.new_key(())).collect();
    let mut owners = SecondaryMap::<Block, Option<SetKey>>::new();
    for (&key, region) in keys.iter().zip(&regions) {
        region.blocks.iter().for_each(|&block| owners[block] = Some(key));
    }
    for (&key, region) in keys.iter().zip(&regions) {
        for other in region.blocks.iter().chain([&region.join]).filter_map(|&block| owners[block]) {
            sets.union(key, other);
        }
    }
    let (mut areas, mut area_of_set) = (Vec::new(), vec![None; keys.len()]);
    for (key, Region { branch, blocks, join }) in keys.into_iter().zip(regions) {
        let index = *area_of_set[sets.find(key).0 as usize].get_or_insert_with(|| {
            areas.push(Area { branches: Vec::new(), blocks: Vec::new(), join });
            areas.len() - 1
        });
        let area = &mut areas[index];
        area.branches.push(branch);
        area.blocks.extend(blocks);
        if owners[join].is_none() {
            area.join = join;
        }
    }
    for area in &mut areas {
        area.blocks.sort_unstable_by_key(|&block| order.position(block));
        area.blocks.dedup();
    }
    areas
}

/// What becomes of a block of an area.
#[derive(Clone, Copy)]
struct Part {
    /// The first block of its piece. An operation is a piece by itself.
    head: Block,
    /// What a thread's number is when it wants to go here.
    number: u32,
    /// The block holds an operation.
    waits: bool,
    /// The latch, if the block heads a loop that holds an operation.
    latch: Option<Block>,
}

/// An area, cut into pieces that every thread passes in order.
struct Chain<'a> {
    area: &'a Area,
    parts: BTreeMap<Block, Part>,
}

/// The variables that carry a thread from one piece to the next.
struct Carried {
    /// The number of the piece that the thread wants next; 0 for the join.
    number: SsaVariable,
    /// The arguments for the first block of each piece, and for the join.
    params: BTreeMap<Block, Vec<SsaVariable>>,
}

impl Carried {
    fn edge_to(&self, b: &mut Builder<'_>, to: Block) -> Edge {
        let read = |&var: &SsaVariable| b.emit(Op::Get(var), b.body.ssa_variables[var], &[]);
        Edge { to, args: self.params[&to].iter().map(read).collect() }
    }
}

impl<'a> Chain<'a> {
    fn new(
        area: &'a Area,
        order: &BlockOrder,
        cfg: &Cfg,
        waits: &SecondaryMap<Block, bool>,
    ) -> Self {
        let operations = area.blocks.iter().filter(|&&block| waits[block]);
        let operations: Vec<_> = operations.map(|&block| order.position(block)).collect();
        let mut parts = BTreeMap::<Block, Part>::new();
        for (number, &block) in (1..).zip(&area.blocks) {
            let at = order.position(block);
            let next_operation = operations.get(operations.partition_point(|&other| other < at));
            let latch = order.latch[block]
                .filter(|&latch| next_operation.is_some_and(|&at| at < order.position(latch)));
            let forward = cfg.incoming(block).iter().filter(|edge| order.position(edge.from) < at);
            let mut sources = forward.map(|edge| parts.get(&edge.from));
            let own = Part { head: block, number, waits: waits[block], latch };
            let part = match sources.next().flatten() {
                // The threads that took part in an operation are those that go on after it.
                Some(first) if first.waits => Part { number: first.number, ..own },
                _ if own.waits || latch.is_some() => own,
                Some(first) if sources.all(|other| other.is_some_and(|p| p.head == first.head)) => {
                    Part { head: first.head, ..own }
                }
                _ => own,
            };
            parts.insert(block, part);
        }
        Self { area, parts }
    }

    fn build(&self, b: &mut Builder<'_>, cfg: &Cfg, votes: &mut Votes, active: &mut Active) {
        let heads =
            self.area.blocks.iter().copied().filter(|block| self.parts[block].head == *block);
        let mut carried =
            Carried { number: b.body.ssa_variables.push(Type::I32), params: BTreeMap::new() };
        // A thread wants one block at a time, so blocks can share variables. An operation's result
        // needs one of its own, since the threads that want other blocks set it too.
        let mut shared = BTreeMap::new();
        for block in heads.chain([self.area.join]) {
            let is_operation =
                |edge: &Incoming| self.parts.get(&edge.from).is_some_and(|it| it.waits);
            let owner = cfg.incoming(block).iter().any(is_operation).then_some(block);
            let params = b.body[block].params.clone();
            let vars = params.iter().enumerate().map(|(index, &param)| {
                let ty = b.body[param].ty;
                *shared.entry((owner, index, ty)).or_insert_with(|| b.body.ssa_variables.push(ty))
            });
            carried.params.insert(block, vars.collect());
        }
        let (start, agreed) = (b.body.add_block(), self.agreed_arguments(b.body));
        self.enter(b, cfg, &carried, start);

        // The test before each piece, and the block that follows it.
        let (mut link, mut afters) = (start, BTreeMap::new());
        let mut open_loops = Vec::new();
        for &block in &self.area.blocks {
            let part = self.parts[&block];
            if part.head == block {
                b.block = link;
                let number = b.emit(Op::Get(carried.number), Type::I32, &[]);
                let here = b.icmp(IntPredicate::Eq, number, u64::from(part.number));
                if let Some(latch) = part.latch {
                    let [turn, done] = [(); 2].map(|()| b.body.add_block());
                    let again = votes.any(b, here);
                    b.end(Terminator::branch(again, turn, done));
                    open_loops.push((latch, link, done));
                    b.block = turn;
                }
                link = b.body.add_block();
                if part.waits {
                    active[b.body[block].insts[0]] = Some(here);
                    b.end(Terminator::jump(block));
                } else {
                    let edge = carried.edge_to(b, block);
                    b.end(Terminator::branch(here, edge, link));
                }
                afters.insert(block, link);
            }
            self.divert(b, &carried, block, afters[&part.head], |to| match self.parts.get(&to) {
                Some(target) => target.head != part.head || target.latch.is_some(),
                None => true,
            });
            if let Some((_, top, done)) = open_loops.pop_if(|(latch, ..)| *latch == block) {
                b.body[link].terminator = Terminator::jump(top);
                link = done;
            }
        }
        b.block = link;
        let mut edge = carried.edge_to(b, self.area.join);
        for (arg, agreed) in edge.args.iter_mut().zip(agreed) {
            *arg = agreed.unwrap_or(*arg);
        }
        b.end(Terminator::jump(edge));
    }

    /// For each parameter of the join, the value that every way out of the area gives it, if there
    /// is one. That value may be uniform, which no analysis could tell once a variable had carried
    /// it.
    fn agreed_arguments(&self, body: &Body) -> Vec<Option<Value>> {
        let sources = self.area.blocks.iter().chain(&self.area.branches);
        let edges = sources.flat_map(|&block| &body[block].terminator.edges);
        let lists = edges.filter(|edge| edge.to == self.area.join).map(|edge| &edge.args);
        let lists = lists.map(|args| args.iter().copied().map(Some).collect::<Vec<_>>());
        let common = |(a, b): (Option<Value>, Option<Value>)| a.filter(|_| a == b);
        lists.reduce(|a, b| a.into_iter().zip(b).map(common).collect()).unwrap_or_default()
    }

    /// Leads the edges into the area, and all those of its divergent branches, to the chain's
    /// start.
    fn enter(&self, b: &mut Builder<'_>, cfg: &Cfg, carried: &Carried, start: Block) {
        let mut seen = EntitySet::new();
        let sources = self.area.blocks.iter().flat_map(|&block| cfg.incoming(block));
        let branches = self.area.branches.iter().map(|&branch| (branch, true));
        for (from, diverges) in branches.chain(sources.map(|edge| (edge.from, false))) {
            if !self.parts.contains_key(&from) && seen.insert(from) {
                self.divert(b, carried, from, start, |to| diverges || self.parts.contains_key(&to));
            }
        }
    }

    /// Makes the chosen edges of a block note their target and arguments, and go to `next`.
    fn divert(
        &self,
        b: &mut Builder<'_>,
        carried: &Carried,
        block: Block,
        next: Block,
        chosen: impl Fn(Block) -> bool,
    ) {
        let mut end = std::mem::take(&mut b.body[block].terminator);
        let is_jump = end.edges.len() == 1;
        for edge in end.edges.iter_mut().filter(|edge| chosen(edge.to)) {
            b.block = if is_jump { block } else { b.body.add_block() };
            let Edge { to, args } =
                std::mem::replace(edge, (if is_jump { next } else { b.block }).into());
            if !self.parts.get(&block).is_some_and(|part| part.waits) {
                let number = b.u32(self.parts.get(&to).map_or(0, |part| part.number));
                b.emit(Op::Set(carried.number), Type::VOID, &[number]);
            }
            for (&var, arg) in carried.params[&to].iter().zip(args) {
                b.emit(Op::Set(var), Type::VOID, &[arg]);
            }
            b.end(Terminator::jump(next));
        }
        b.body[block].terminator = end;
    }
}
