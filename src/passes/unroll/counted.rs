//! Finds the loops whose count is a constant.

use crate::analysis::{Cfg, Dominators, Loop, Loops};
use crate::ir::{Block, Builder};
use crate::passes::simplify::fixed_test::{FixedTest, Test, test_for};
use cranelift_entity::SecondaryMap;

/// The most turns that are laid out.
const MOST_TURNS: u64 = 64;

#[derive(Clone, Copy)]
pub struct Counted {
    pub header: Block,
    pub latch: Block,
    /// The block that leaves the loop in its last turn, and its test.
    pub last: Block,
    pub test: Test,
    pub turns: u64,
}

pub struct CountedLoops {
    pub cfg: Cfg,
    /// Every loop, counted or not. Inner loops come before those around them.
    pub nest: Loops,
    pub counted: SecondaryMap<Loop, Option<Counted>>,
}

impl CountedLoops {
    /// Counts the loops whose headers are `wanted`. `None` if none of them has a constant count.
    pub fn new(b: &mut Builder<'_>, wanted: impl Fn(Block) -> bool) -> Option<Self> {
        let cfg = Cfg::new(b.body);
        let is_header = |&block: &Block| {
            cfg.incoming(block).iter().any(|edge| cfg.rank(edge.from) >= cfg.rank(block))
        };
        cfg.order.iter().find(|&block| wanted(*block) && is_header(block))?;
        let (nest, mut counted) = (Loops::new(&cfg, &Dominators::new(&cfg)), SecondaryMap::new());
        for (id, _) in nest.all.iter().filter(|it| wanted(it.1.header)) {
            counted[id] = count(b, &cfg, &nest, id);
        }
        counted.values().flatten().next()?;
        Some(Self { cfg, nest, counted })
    }

    pub fn iter(&self) -> impl Iterator<Item = (Loop, Counted)> {
        self.counted.iter().filter_map(|(id, it)| Some((id, (*it)?)))
    }
}

/// Counts the turns of a loop that its header or its one latch ends.
fn count(b: &mut Builder<'_>, cfg: &Cfg, nest: &Loops, id: Loop) -> Option<Counted> {
    let header = nest.all[id].header;
    let &[_, back] = cfg.incoming(header) else { return None };
    let latch = Some(back.from).filter(|&latch| nest.innermost(latch) == Some(id))?;
    let is_inside =
        |block| nest.innermost(block).is_some_and(|it| it == id || nest.all[it].parent == Some(id));
    let counted = |last: Block| {
        let exit = b.body[last].terminator.successors().find(|&to| !is_inside(to))?;
        let test = test_for(b.body, last, exit)?;
        let turns = FixedTest::new(b.body, cfg, header, test)?.iterations(b, MOST_TURNS)?;
        Some(Counted { header, latch, last, test, turns })
    };
    let ends = [header, latch].into_iter().take(if header == latch { 1 } else { 2 });
    ends.filter_map(counted).min_by_key(|it| it.turns)
}
