//! Builds SSA form: variables become values, and block parameters where definitions meet.
//!
//! A variable may need a parameter on the iterated dominance frontier of its assignments (Cytron
//! et al.), but gets one only where a read asks for it. The definition that reaches a block is
//! found by binary search, so a variable costs nothing in the blocks that it merely lives through.

use crate::analysis::{Cfg, Dominators, Loop, Loops};
use crate::ir::{
    Block, Body, ConstData, Effect, Inst, InstData, Module, Op, SsaVariable, Type, Value,
};
use cranelift_entity::SecondaryMap;
use hashbrown::HashMap;
use smallvec::SmallVec;

/// Removes every [`Op::Get`] and [`Op::Set`]. A variable is undefined until it is set.
pub fn promote(module: &mut Module, body: &mut Body) {
    if !body.ssa_variables.is_empty() {
        Graph::new(body).promote(module, body, 0, &|_, _| None);
    }
}

/// Repairs the uses that their definition dominated until guards were put around code. A thread that
/// skips the definition gets an undefined value, and none from an earlier turn of a loop. The graph
/// must be reducible. Variables stay as they are.
pub fn repair(module: &mut Module, body: &mut Body) {
    let (graph, first) = (Graph::new(body), body.ssa_variables.len());
    graph.demote_undominated_uses(body);
    if body.ssa_variables.len() > first {
        Graph { repaired: Some((first, Travel::Forward)), ..graph }.promote(
            module,
            body,
            first,
            &|_, _| None,
        );
    }
}

/// [`promote`] for a body whose edges have changed in any way. A use that its definition no longer
/// dominates sees the latest execution of the definition, or an undefined value if there was none.
///
/// `known` may say what a variable holds at the start of a block: zero, or an undefined value. It is
/// asked about the entry and about each block where assignments meet, also for the variables that
/// carry such definitions.
pub fn rebuild(module: &mut Module, body: &mut Body, known: Known<'_>) {
    let graph = Graph::new(body);
    graph.demote_undominated_uses(body);
    graph.promote(module, body, 0, known);
}

/// [`rebuild`] for a body whose threads may wait while others go round a loop, but whose loops are
/// still those that it had when each definition dominated its uses. A value that is used only inside
/// a loop is then not kept from one turn to the next.
pub fn rebuild_with_same_loops(module: &mut Module, body: &mut Body) {
    let (graph, first) = (Graph::new(body), body.ssa_variables.len());
    graph.demote_undominated_uses(body);
    Graph { repaired: Some((first, Travel::WithinTurn)), ..graph }.promote(
        module,
        body,
        0,
        &|_, _| None,
    );
}

pub type Known<'a> = &'a dyn Fn(SsaVariable, Block) -> Option<ConstData>;

struct Graph {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
    /// For each rank, the highest rank of a block that may lead to it.
    horizons: Vec<u32>,
    /// The first of the variables that repair uses, and what is known of those.
    repaired: Option<(usize, Travel)>,
}

/// The ways that a value can take from its definition to its uses.
#[derive(Clone, Copy, PartialEq)]
enum Travel {
    /// It passes the header of no loop that holds the definition.
    Forward,
    /// It passes the header of no loop that holds both the definition and all the uses.
    WithinTurn,
}

/// What is left of a variable once the reads that follow an assignment in their block are resolved.
#[derive(Clone, Default)]
struct Accesses {
    /// The last value that each block assigns, in reverse postorder.
    sets: SmallVec<[(Block, Value); 1]>,
    /// The reads that come before any assignment in their block.
    gets: SmallVec<[(Block, Inst); 1]>,
}

/// A block where a variable changes.
struct Site {
    block: Block,
    /// Whether different definitions meet at its start.
    join: bool,
    /// The value at the start of a join, once something has asked for it.
    start: Option<Value>,
    /// The last value that it assigns.
    end: Option<Value>,
}

/// A parameter that is not yet in its block, with an argument for each incoming edge.
struct Phi {
    block: Block,
    param: Inst,
    args: SmallVec<[Value; 2]>,
}

type Frontiers = SecondaryMap<Block, SmallVec<[Block; 2]>>;

/// A path leads to a lower rank only by edges that go back, so those that overlap are joined.
fn horizons(cfg: &Cfg) -> Vec<u32> {
    let mut horizon = 0;
    let reach = |(rank, &block): (u32, &Block)| {
        let sources = cfg.incoming(block).iter().map(|edge| cfg.rank(edge.from));
        horizon = sources.fold(horizon.max(rank), u32::max);
        horizon
    };
    let mut horizons: Vec<_> = (0..).zip(&cfg.order).map(reach).collect();
    for rank in (0..horizons.len()).rev() {
        horizons[rank] = horizons[horizons[rank] as usize];
    }
    horizons
}

impl Graph {
    fn new(body: &Body) -> Self {
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(&cfg);
        Self {
            horizons: horizons(&cfg),
            loops: Loops::new(&cfg, &dominators),
            dominators,
            cfg,
            repaired: None,
        }
    }

    /// Passes each value through a new variable to the uses that it does not dominate.
    fn demote_undominated_uses(&self, body: &mut Body) {
        let mut homes = body.table(None::<Block>);
        let mut vars = SecondaryMap::<Inst, Option<SsaVariable>>::new();
        let known_vars = body.ssa_variables.len();
        let mut insts = Vec::new();
        for &block in &self.cfg.order {
            let mut data = std::mem::take(&mut body[block]);
            // Dominators are visited first, so a definition not yet seen does not dominate.
            let mut repair_use = |body: &mut Body, homes: &SecondaryMap<_, _>, value: Value| {
                let inst = value.as_inst()?;
                let home: Option<Block> = homes[inst];
                if home.is_some_and(|home| self.dominators.dominates(home, block)) {
                    return None;
                }
                let mut copy = body[inst].clone();
                // What has no operands is simply repeated: a handle cannot be a parameter.
                if !copy.args.is_empty() || copy.op.effect() != Effect::Pure {
                    let var = *vars[inst].get_or_insert_with(|| body.ssa_variables.push(copy.ty));
                    copy = InstData::new(Op::Get(var), copy.ty, &[]);
                }
                Some(body.insts.push(copy))
            };
            data.params.iter().for_each(|&param| homes[param] = Some(block));
            for &inst in &data.insts {
                for index in 0..body[inst].args.len() {
                    let value = body[inst].args[index];
                    if let Some(get) = repair_use(body, &homes, value) {
                        insts.push(get);
                        body[inst].args[index] = get.into();
                    }
                }
                insts.push(inst);
                homes[inst] = Some(block);
            }
            for value in data.terminator.uses_mut() {
                if let Some(get) = repair_use(body, &homes, *value) {
                    insts.push(get);
                    *value = get.into();
                }
            }
            data.insts.clear();
            data.insts.append(&mut insts);
            body[block] = data;
        }
        if body.ssa_variables.len() == known_vars {
            return;
        }
        for &block in &self.cfg.order {
            insts.extend_from_slice(&body[block].params);
            insts.append(&mut body[block].insts);
            for inst in insts.drain(..) {
                if !matches!(body[inst].op, Op::Param) {
                    body[block].insts.push(inst);
                }
                if let Some(var) = vars[inst] {
                    body.append(block, InstData::new(Op::Set(var), Type::VOID, &[inst.into()]));
                }
            }
        }
    }

    /// Removes the variables from number `first` on.
    fn promote(&self, module: &mut Module, body: &mut Body, first: usize, known: Known<'_>) {
        let accesses = self.resolve_within_blocks(body, first);
        let frontiers = self.frontiers();
        let mut marks = self.cfg.table(None);
        let mut phis = Vec::new();
        for (var, accesses) in body.ssa_variables.keys().skip(first).zip(&accesses) {
            if accesses.gets.is_empty() {
                continue;
            }
            let ty = body.ssa_variables[var];
            let mut sites = self.sites(var, accesses, known, &frontiers, &mut marks);
            let reach = self.reach(&sites);
            let mut unfilled = phis.len();
            let mut value_at = |body: &mut Body, phis: &mut Vec<Phi>, block, at_end: bool| {
                let mut site = &mut sites[reach(block)];
                if site.block == block && !at_end && !site.join {
                    site = &mut sites[reach(self.dominators.parent(block).unwrap_or(block))];
                }
                if let Some(value) = site.end.filter(|_| at_end || site.block != block) {
                    return value;
                }
                let block = site.block;
                *site.start.get_or_insert_with(|| match known(var, block) {
                    Some(data) => module.constant(ty, data).into(),
                    None if block == Block::ENTRY => module.undef(ty).into(),
                    None => {
                        let param = body.insts.push(InstData::new(Op::Param, ty, &[]));
                        phis.push(Phi { block, param, args: SmallVec::new() });
                        param.into()
                    }
                })
            };
            for &(block, get) in &accesses.gets {
                let value = value_at(body, &mut phis, block, false);
                body.replace(get, value);
            }
            while let Some(phi) = phis.get(unfilled) {
                let edges = self.cfg.incoming(phi.block).iter();
                let args = edges.map(|edge| value_at(body, &mut phis, edge.from, true)).collect();
                phis[unfilled].args = args;
                unfilled += 1;
            }
        }
        self.drop_trivial(module, body, &mut phis);
        for Phi { block, param, args } in phis {
            body[block].params.push(param);
            for (incoming, arg) in self.cfg.incoming(block).iter().zip(args) {
                body[incoming.from].terminator.edges[incoming.edge as usize].args.push(arg);
            }
        }
        body.resolve_aliases();
        body.ssa_variables = body.ssa_variables.values().take(first).copied().collect();
    }

    /// Takes out the assignments, and resolves each read that follows one in its block.
    fn resolve_within_blocks(&self, body: &mut Body, first: usize) -> Vec<Accesses> {
        let mut all = vec![Accesses::default(); body.ssa_variables.len() - first];
        for &block in &self.cfg.order {
            let mut insts = std::mem::take(&mut body[block].insts);
            insts.retain(|&inst| {
                let (Op::Get(var) | Op::Set(var)) = body[inst].op else { return true };
                let Some(index) = (var.as_u32() as usize).checked_sub(first) else { return true };
                let Accesses { sets, gets } = &mut all[index];
                let last = sets.last_mut().filter(|set| set.0 == block);
                match (body[inst].args.first(), last) {
                    (Some(&value), Some(set)) => set.1 = value,
                    (Some(&value), None) => sets.push((block, value)),
                    (None, Some(set)) => body.replace(inst, set.1),
                    (None, None) => gets.push((block, inst)),
                }
                false
            });
            body[block].insts = insts;
        }
        all
    }

    /// The dominance frontiers, as if there were no back edges. With those, each block would list
    /// every loop around it.
    fn frontiers(&self) -> Frontiers {
        let mut frontiers = self.cfg.table(SmallVec::new());
        for &join in &self.cfg.order {
            let edges = self.cfg.incoming(join).iter();
            for edge in edges.filter(|edge| !self.dominators.dominates(join, edge.from)) {
                let mut above = Some(edge.from);
                while let Some(block) = above
                    && above != self.dominators.parent(join)
                    && frontiers[block].last() != Some(&join)
                {
                    frontiers[block].push(join);
                    above = self.dominators.parent(block);
                }
            }
        }
        frontiers
    }

    /// The entry, the blocks that assign `var` and those where assignments meet, dominators first.
    /// `marks` holds the last variable that had a site in each block, and the index of that site.
    fn sites(
        &self,
        var: SsaVariable,
        accesses: &Accesses,
        known: Known<'_>,
        frontiers: &Frontiers,
        marks: &mut SecondaryMap<Block, Option<(SsaVariable, usize)>>,
    ) -> Vec<Site> {
        let mut site = |sites: &mut Vec<Site>, block| {
            if marks[block].is_none_or(|(last, _)| last != var) {
                marks[block] = Some((var, sites.len()));
                sites.push(Site { block, join: block == Block::ENTRY, start: None, end: None });
            }
            marks[block].map_or(0, |(_, index)| index)
        };
        let mut sites = Vec::new();
        site(&mut sites, Block::ENTRY);
        for &(block, value) in &accesses.sets {
            let index = site(&mut sites, block);
            sites[index].end = Some(value);
        }
        let matters = self.joins_that_matter(var, accesses, known);
        let mut next = 0;
        while let Some(&Site { block, .. }) = sites.get(next) {
            // What changes in a loop meets its earlier value at the header.
            let inner = self.loops.innermost(block);
            let outer = inner
                .filter(|_| self.loops.is_header(block))
                .and_then(|it| self.loops.all[it].parent);
            let headers = inner.into_iter().chain(outer).map(|it| self.loops.all[it].header);
            for join in frontiers[block].iter().copied().chain(headers).filter(|&it| matters(it)) {
                let index = site(&mut sites, join);
                sites[index].join = true;
            }
            next += 1;
        }
        sites.sort_unstable_by_key(|site| self.dominators.subtree(site.block).start);
        sites
    }

    /// A test for the blocks where assignments meet, which fails for many of those that no read can
    /// depend on. Without it, each variable would cost as much as the loops around it, or as all the
    /// code that follows it.
    fn joins_that_matter<'a>(
        &'a self,
        var: SsaVariable,
        Accesses { sets, gets }: &Accesses,
        known: Known<'_>,
    ) -> impl Fn(Block) -> bool + use<'a> {
        let inside = |top, block| top != block && self.dominators.dominates(top, block);
        let first_set = sets.first().map(|set| set.0);
        let travel = self.repaired.filter(|it| var.as_u32() as usize >= it.0).map(|it| it.1);
        let last_get = gets.last().map_or(0, |get| self.cfg.rank(get.0));
        let ranks = match (travel, first_set) {
            (Some(Travel::Forward), Some(set)) => self.cfg.rank(set) + 1..=last_get,
            _ => 0..=self.horizons[last_get as usize],
        };
        // An assignment that dominates every read hides all that happens outside its subtree.
        let mut top = first_set.filter(|&top| gets.iter().all(|get| inside(top, get.0)));
        // So does the header of a loop that holds every access, if each turn starts afresh.
        let (mut known_header, mut least_depth) = (None, 0);
        let blocks = sets.iter().map(|set| set.0).chain(gets.iter().map(|get| get.0));
        if let Some(around) =
            first_set.filter(|_| top.is_none()).and_then(|_| self.loop_around(blocks))
        {
            let header = self.loops.all[around].header;
            known_header = known(var, header).map(|_| header);
            if known_header.is_some() || travel.is_some() {
                (top, least_depth) = (Some(header), self.loops.all[around].depth);
            }
        }
        move |join| {
            Some(join) == known_header
                || top.is_none_or(|top| inside(top, join))
                    && ranks.contains(&self.cfg.rank(join))
                    && (least_depth == 0 || self.loops.depth(join) >= least_depth)
        }
    }

    /// The innermost loop that holds all these blocks.
    fn loop_around(&self, mut blocks: impl Iterator<Item = Block>) -> Option<Loop> {
        let first = self.loops.innermost(blocks.next()?)?;
        blocks.try_fold(first, |around, block| {
            self.loops.common(around, self.loops.innermost(block)?)
        })
    }

    /// A function that gives the nearest of `sites` that dominates a block.
    fn reach<'a>(&'a self, sites: &[Site]) -> impl Fn(Block) -> usize + use<'a> {
        // Each span of preorder numbers, by its first, with the site that holds over it.
        let mut spans = Vec::with_capacity(2 * sites.len());
        let mut open = SmallVec::<[(u32, usize); 8]>::new();
        let subtrees = sites.iter().map(|site| self.dominators.subtree(site.block));
        for (index, subtree) in subtrees.chain(std::iter::once(u32::MAX..u32::MAX)).enumerate() {
            while let [.., (_, outer), (end, _)] = open[..]
                && end <= subtree.start
            {
                spans.push((end, outer));
                open.pop();
            }
            spans.push((subtree.start, index));
            open.push((subtree.end, index));
        }
        move |block| {
            let number = self.dominators.subtree(block).start;
            spans[spans.partition_point(|span| span.0 <= number) - 1].1
        }
    }

    /// Replaces each parameter that can only be one value, or undefined, by that value.
    fn drop_trivial(&self, module: &mut Module, body: &mut Body, phis: &mut Vec<Phi>) {
        if phis.is_empty() {
            return;
        }
        let mut homes = body.table(Block::ENTRY);
        for &block in &self.cfg.order {
            let defined = body[block].params.iter().chain(&body[block].insts);
            defined.for_each(|&inst| homes[inst] = block);
        }
        phis.iter().for_each(|phi| homes[phi.param] = phi.block);
        phis.sort_by_key(|phi| self.cfg.rank(phi.block));
        // The phis to look at again when a value turns out to be another.
        let mut waiting = HashMap::<Inst, Vec<usize>>::new();
        let mut work: Vec<_> = (0..phis.len()).rev().collect();
        while let Some(index) = work.pop() {
            let Phi { block, param, ref args } = phis[index];
            if !matches!(body[param].op, Op::Param) {
                continue;
            }
            let undefined = Value::from(module.undef(body[param].ty));
            let mut values = (args.iter().map(|&arg| body.resolve(arg)))
                .filter(|&value| value != param.into() && value != undefined);
            let only = values.next().unwrap_or(undefined);
            let other = values.find(|&value| value != only);
            let available = only.as_inst().is_none_or(|inst| {
                homes[inst] != block && self.dominators.dominates(homes[inst], block)
            });
            if available && other.is_none() {
                body.replace(param, only);
                work.extend(waiting.remove(&param).unwrap_or_default());
            } else {
                let reasons = other.into_iter().chain([only]).filter_map(Value::as_inst);
                let reasons = reasons.filter(|&inst| matches!(body[inst].op, Op::Param));
                reasons.for_each(|inst| waiting.entry(inst).or_default().push(index));
            }
        }
        phis.retain(|phi| matches!(body[phi.param].op, Op::Param));
    }
}
