//! The bytes of thread and threadgroup memory that each pointer can reach.

use super::fields::OffsetPattern;
use crate::analysis::Cfg;
use crate::analysis::ranges::bounds::SignedBounds;
use crate::ir::{Body, CastOp, Inst, Module, Object, ObjectKind, Op};
use cranelift_entity::SecondaryMap;

/// A pointer that is one object plus offsets, with no choice or trip through memory on the way.
#[derive(Clone, Copy, Debug)]
pub struct Located {
    pub object: Object,
    /// Bounds on its byte offset.
    pub least: i64,
    pub most: i64,
    pub pattern: OffsetPattern,
    /// How many run-time offsets lead to it.
    pub steps: u32,
}

pub type Locations = SecondaryMap<Inst, Option<Located>>;

impl Located {
    /// The byte offset, if it is a constant.
    pub fn exact(self) -> Option<u64> {
        u64::try_from(self.least).ok().filter(|_| self.steps == 0)
    }
}

/// Locates the pointers into thread and threadgroup memory.
pub fn locate(module: &Module, body: &Body, cfg: &Cfg) -> Locations {
    let mut located: Locations = body.table(None);
    let mut ranges = None;
    for &inst in cfg.order.iter().flat_map(|&block| &body[block].insts) {
        let data = &body[inst];
        let base = || located[data.args[0].as_inst()?];
        let found = match data.op {
            Op::Object(object) => {
                let local = matches!(
                    module.objects[object].kind,
                    ObjectKind::Private { .. } | ObjectKind::Shared(_)
                );
                local.then_some(Located {
                    object,
                    least: 0,
                    most: 0,
                    pattern: OffsetPattern::default(),
                    steps: 0,
                })
            }
            Op::Cast(CastOp::AddrSpace) => base(),
            Op::Offset(stride) => base().map(|base| {
                let ranges = ranges.get_or_insert_with(|| SignedBounds::new(module, body, cfg));
                let (least, most) = ranges.of(data.args[1]);
                // Unknown bounds stay far outside any object, whatever is added to them later.
                let moved = |at: i64, index: i64| {
                    (i128::from(at) + i128::from(index) * i128::from(stride))
                        .clamp(-1 << 60, 1 << 60) as i64
                };
                let is_constant = module.bits(data.args[1]).is_some();
                Located {
                    object: base.object,
                    least: moved(base.least, least),
                    most: moved(base.most, most),
                    pattern: base.pattern.moved(is_constant.then_some(least), stride),
                    steps: base.steps + u32::from(!is_constant),
                }
            }),
            _ => continue,
        };
        located[inst] = found;
    }
    located
}
