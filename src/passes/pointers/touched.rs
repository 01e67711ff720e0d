//! Finds the bytes of each buffer argument that a body can read or write.
//!
//! Each pointer into a buffer gets bounds on its offset, in one walk: a buffer starts at 0, an
//! offset adds the bounds of its index, and a choice takes the union. Any other pointer, such as
//! one that a loop advances or that memory held, has no bounds, and then neither has a buffer that
//! it is used to reach. Declared sizes prove nothing, since shaders index past them.

use crate::analysis::Cfg;
use crate::analysis::points_to::PointsTo;
use crate::analysis::ranges::bounds::SignedBounds;
use crate::interface::ByteRange;
use crate::ir::{Body, CastOp, Inst, InstData, Module, ObjectKind, Op, Value};
use crate::passes::resources::Resources;
use cranelift_entity::SecondaryMap;
use std::collections::BTreeMap;

/// The least and the greatest offset in bytes.
type Bounds = (i64, i64);

/// Offsets are lowered to 32 bits, so one that gets this far could wrap around to any byte.
const WRAPS: i64 = 1 << 32;

/// Records the range of each buffer that the body accesses.
pub fn note(module: &Module, body: &Body, cfg: &Cfg, facts: &PointsTo, resources: &mut Resources) {
    let mut offsets = Offsets { module, body, cfg, known: body.table(None), integers: None };
    let mut reached = BTreeMap::<_, Option<Bounds>>::new();
    for &block in &cfg.order {
        for (index, &param) in body[block].params.iter().enumerate() {
            if module.types.is_pointer(body[param].ty) {
                // What a back edge passes has no bounds yet, and so the parameter gets none.
                let edges = cfg.incoming(block).iter();
                let passed = edges.map(|&edge| offsets.of(body.edge(edge).args[index]));
                offsets.known[param] = passed.reduce(union).flatten();
            }
        }
        for &inst in &body[block].insts {
            let data = &body[inst];
            if module.types.is_pointer(data.ty) {
                offsets.known[inst] = offsets.derive(data);
            }
            for access in data.accesses(module, body) {
                let pointer = data.args[access.operand];
                for object in facts.of(module, pointer).objects() {
                    if let ObjectKind::Buffer { resource, .. } = module.objects[object].kind {
                        let new = offsets.covered(pointer, access.bytes, data);
                        reached
                            .entry(resource)
                            .and_modify(|it| *it = union(*it, new))
                            .or_insert(new);
                    }
                }
            }
        }
    }
    for (resource, bounds) in reached {
        let bounds = bounds.filter(|&(start, end)| 0 <= start && end < WRAPS);
        resources[resource].touched =
            bounds.map(|(start, end)| ByteRange { start: start as u64, end: end as u64 });
    }
}

fn union(a: Option<Bounds>, b: Option<Bounds>) -> Option<Bounds> {
    a.zip(b).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)))
}

struct Offsets<'a> {
    module: &'a Module,
    body: &'a Body,
    cfg: &'a Cfg,
    known: SecondaryMap<Inst, Option<Bounds>>,
    /// Made when the first index or length needs it.
    integers: Option<SignedBounds<'a>>,
}

impl Offsets<'_> {
    fn of(&self, pointer: Value) -> Option<Bounds> {
        // A constant pointer is null, through which no byte of a buffer is reached.
        pointer.as_inst().map_or(Some((0, 0)), |inst| self.known[inst])
    }

    fn integer(&mut self, value: Value) -> Bounds {
        let new = || SignedBounds::new(self.module, self.body, self.cfg);
        self.integers.get_or_insert_with(new).of(value)
    }

    /// The bounds of the pointer that an instruction gives.
    fn derive(&mut self, data: &InstData) -> Option<Bounds> {
        match data.op {
            Op::Object(object) => {
                matches!(self.module.objects[object].kind, ObjectKind::Buffer { .. })
                    .then_some((0, 0))
            }
            Op::Cast(CastOp::AddrSpace) | Op::Freeze => self.of(data.args[0]),
            Op::Select => union(self.of(data.args[1]), self.of(data.args[2])),
            Op::Offset(stride) => {
                let (base, index) = (self.of(data.args[0])?, self.integer(data.args[1]));
                let moved = |at: i64, by: i64| at.checked_add(by.checked_mul(stride.into())?);
                Some((moved(base.0, index.0)?, moved(base.1, index.1)?))
            }
            _ => None,
        }
    }

    /// The first byte that an access can cover, and the end of the last. Without `bytes` it is a
    /// copy or a fill, whose last operand is its length.
    fn covered(&mut self, pointer: Value, bytes: Option<u64>, data: &InstData) -> Option<Bounds> {
        let (least, most) = self.of(pointer)?;
        let longest = match bytes {
            Some(bytes) => i64::try_from(bytes).ok()?,
            None => Some(self.integer(*data.args.last()?)).filter(|length| length.0 >= 0)?.1,
        };
        Some((least, most.checked_add(longest)?))
    }
}
