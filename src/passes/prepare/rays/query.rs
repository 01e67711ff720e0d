//! A query: Vulkan's own, and beside it what Vulkan does not keep.
//!
//! The rest lies in thread memory, and the handle that a shader holds points to it. Once calls are inlined
//! that memory becomes SSA values, and the number that names Vulkan's query becomes a constant.

use crate::ir::{Builder, CastOp, Intrinsic, Op, RayTags, Space, Type, Value, Values};

#[derive(Clone, Copy)]
pub struct Query {
    pub state: Value,
    pub tags: RayTags,
}

/// The values of a query's state. Most are operands of the call that started the search.
#[derive(Clone, Copy)]
pub enum Slot {
    /// Which of Vulkan's queries it is.
    Number,
    /// Vulkan has been given the ray. If not, it misses.
    IsStarted,
    /// There may be more candidates.
    IsSearching,
    /// Vulkan offers every candidate, and the shader applies masks, culling and opacity itself.
    IsFiltered,
    Origin,
    Direction,
    MinDistance,
    MaxDistance,
    Structure,
    Mask,
    Winding,
    TriangleCull,
    OpacityCull,
    ForcedOpacity,
    AcceptsAny,
    /// The first of the parameters, as they were given.
    Parameters,
}

/// The room of each slot, and of each parameter.
const SLOT_BYTES: u64 = 16;
const MOST_PARAMETERS: u64 = 11;

/// A pointer to new thread memory for `count` values.
pub fn thread_memory(b: &mut Builder<'_>, ty: Type, count: Value) -> Value {
    let pointer = b.module.types.pointer(Space::THREAD);
    b.emit(Op::Alloca { ty, align: SLOT_BYTES as u32 }, pointer, &[count])
}

impl Query {
    /// A new query, which has no hit and no candidates.
    pub fn new(b: &mut Builder<'_>, tags: RayTags) -> Self {
        let bytes = b.int(Type::I64, SLOT_BYTES * (Slot::Parameters as u64 + MOST_PARAMETERS));
        let query = Self { state: thread_memory(b, Type::I8, bytes), tags };
        let (number, no) = (b.intrinsic(Intrinsic::NewRayQuery, Type::I32, &[]), b.bool(false));
        query.set(b, Slot::Number, number);
        query.set(b, Slot::IsStarted, no);
        query.set(b, Slot::IsSearching, no);
        query
    }

    /// The query that a handle stands for.
    pub fn at(b: &mut Builder<'_>, handle: Value, tags: RayTags) -> Self {
        let pointer = b.module.types.pointer(Space::THREAD);
        Self { state: b.cast(CastOp::AddrSpace, handle, pointer), tags }
    }

    fn place(self, b: &mut Builder<'_>, position: u64) -> Value {
        b.offset_bytes(self.state, SLOT_BYTES * position)
    }

    pub fn set(self, b: &mut Builder<'_>, slot: Slot, value: Value) {
        let place = self.place(b, slot as u64);
        b.store(place, value);
    }

    pub fn read(self, b: &mut Builder<'_>, slot: Slot) -> Value {
        use Slot::*;
        let ty = match slot {
            IsStarted | IsSearching | IsFiltered | AcceptsAny => Type::BOOL,
            Origin | Direction => b.module.types.vector(Type::F32, 3),
            MinDistance | MaxDistance => Type::F32,
            Structure => b.module.types.pointer(Space::DEVICE),
            Number | Mask | Winding | TriangleCull | OpacityCull | ForcedOpacity | Parameters => {
                Type::I32
            }
        };
        let place = self.place(b, slot as u64);
        b.load(ty, place)
    }

    /// One of SPIR-V's instructions on Vulkan's query.
    pub fn native(self, b: &mut Builder<'_>, op: spirv::Op, ty: Type, args: &[Value]) -> Value {
        let number = self.read(b, Slot::Number);
        b.emit(Op::RayQuery(op), ty, &[&[number], args].concat())
    }

    /// Keeps the words and flags that follow a ray, for [`Self::parameters`].
    pub fn keep_parameters(self, b: &mut Builder<'_>, parameters: &[Value]) {
        let mut words = Values::from_iter(parameters.iter().map(|&it| b.zext(it, Type::I32)));
        // Without instancing there is no promise about transforms, which a shader may still ask for.
        if !self.tags.instancing {
            words.insert(words.len() - 1, b.u32(0));
        }
        for (position, word) in (Slot::Parameters as u64..).zip(words) {
            let place = self.place(b, position);
            b.store(place, word);
        }
    }

    /// Those as a struct, whose last member says whether any hit will do.
    pub fn parameters(self, b: &mut Builder<'_>, ty: Type) -> Value {
        let mut members = Vec::from_iter(b.types().parts(ty).map(|(member, _)| member));
        members.pop();
        let mut parts = Values::new();
        for (position, member) in (Slot::Parameters as u64..).zip(members) {
            let place = self.place(b, position);
            let word = b.load(Type::I32, place);
            parts.push(b.zext(word, member));
        }
        parts.push(self.read(b, Slot::AcceptsAny));
        b.construct(ty, &parts)
    }
}
