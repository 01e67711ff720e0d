//! Starts a search, by turning Metal's ray and parameters into Vulkan's.
//!
//! Vulkan's masks have 8 bits, and its flags cannot say that a ray's winding yields to an instance's. Where
//! either would show, the search is *filtered*: Vulkan offers every candidate, and [`super::search`] passes
//! over those that Metal would not have.

use super::query::{Query, Slot};
use super::records;
use crate::air::rays::RayOperands;
use crate::air::rays::records::{instance, structure};
use crate::ir::{Builder, CastOp, Space, Type, Value};
use crate::passes::formula::expr::{Expr, formula};
use spirv::RayFlags;

const INFINITY: u64 = f32::INFINITY.to_bits() as u64;
const MAGNITUDE: u64 = i32::MAX as u64;

impl Query {
    pub fn start(self, b: &mut Builder<'_>, ray: RayOperands<Value>) {
        let (device, no) = (b.module.types.pointer(Space::DEVICE), b.bool(false));
        let record = b.cast(CastOp::AddrSpace, ray.structure, device);
        let mask = ray.mask.unwrap_or_else(|| b.u32(1));
        for (slot, value) in [
            (Slot::Origin, ray.origin),
            (Slot::Direction, ray.direction),
            (Slot::MinDistance, ray.min_distance),
            (Slot::MaxDistance, ray.max_distance),
            (Slot::Structure, record),
            (Slot::Mask, mask),
            (Slot::Winding, ray.winding),
            (Slot::TriangleCull, ray.triangle_cull),
            (Slot::OpacityCull, ray.opacity_cull),
            (Slot::ForcedOpacity, ray.forced_opacity),
            (Slot::AcceptsAny, ray.accept_any),
            (Slot::IsFiltered, no),
        ] {
            self.set(b, slot, value);
        }
        let is_null = b.is_null(record);
        let is_traced =
            formula(b, &[is_null], |x| (!x[0] & is_valid(x[0], &ray) & can_hit(x[0], &ray)).value);
        self.set(b, Slot::IsStarted, is_traced);
        self.set(b, Slot::IsSearching, is_traced);
        b.when(is_traced, |b| self.initialise(b, record, mask, &ray));
    }

    fn initialise(self, b: &mut Builder<'_>, record: Value, mask: Value, ray: &RayOperands<Value>) {
        let [all_masks, all_options] = [structure::ALL_MASKS, structure::ALL_OPTIONS]
            .map(|it| if self.tags.instancing { records::word(b, record, it) } else { b.u32(0) });
        let [is_filtered, flags, mask, min, max] =
            formula(b, &[mask, all_masks, all_options], |x| {
                let (mask, upper) = (x[0], x[1] & u64::from(instance::FOLDED_BITS));
                let splits_upper = (upper & mask).ne(0) & (upper & !mask).ne(0);
                let winds_twice = mask.with(ray.winding).ne(0)
                    & mask.with(ray.triangle_cull).ne(0)
                    & (x[2] & u64::from(instance::COUNTER_CLOCKWISE)).ne(0);
                let is_filtered = splits_upper | winds_twice;
                let lower = mask & u64::from(!instance::FOLDED_BITS);
                let narrow = lower.except((upper & mask).ne(0), lower | 0x80);
                // Metal's range includes its ends, and Vulkan's does not.
                let [min, max] =
                    [ray.min_distance, ray.max_distance].map(|it| mask.with(it).bits() & MAGNITUDE);
                let min = (min - 1).except(min.eq(0), 0).read_as(Type::F32);
                let max = (max + 1).except(max.eq(INFINITY), INFINITY).read_as(Type::F32);
                [is_filtered, vulkan_flags(is_filtered, ray), narrow, min, max].map(|it| it.value)
            });
        self.set(b, Slot::IsFiltered, is_filtered);
        let (place, halves) = (
            b.offset_bytes(record, structure::TOP_LEVEL.offset.into()),
            b.module.types.vector(Type::I32, 2),
        );
        let top_level = b.load(halves, place);
        let operands = [top_level, flags, mask, ray.origin, min, ray.direction, max];
        self.native(b, spirv::Op::RayQueryInitializeKHR, Type::VOID, &operands);
    }
}

/// A ray that is not valid misses in Metal, and is undefined in Vulkan. The tests are on bits, which no
/// float mode changes.
fn is_valid<'a>(any: Expr<'a>, ray: &RayOperands<Value>) -> Expr<'a> {
    let magnitudes = |vector| (any.with(vector).bits() & MAGNITUDE).lanes();
    let (origin, direction) = (magnitudes(ray.origin), magnitudes(ray.direction));
    let [min, max] = [ray.min_distance, ray.max_distance].map(|it| any.with(it).bits());
    // Negative numbers and NaNs have greater bits than infinity.
    let min = min.except((min & MAGNITUDE).eq(0), 0);
    let has_range = min.lt(max) & max.le(INFINITY);
    let moves = (direction[0] | direction[1] | direction[2]).ne(0);
    origin.iter().chain(&direction).fold(has_range & moves, |all, it| all & it.lt(INFINITY))
}

/// A bit for each kind of primitive that the ray passes through: 1 for triangles, and 2 for boxes.
fn skipped<'a>(any: Expr<'a>, ray: &RayOperands<Value>) -> Expr<'a> {
    (any.with(ray.geometry_cull) | !any.with(ray.geometry_kinds)) & 3
}

/// Vulkan forbids the flags that would cull everything.
fn can_hit<'a>(any: Expr<'a>, ray: &RayOperands<Value>) -> Expr<'a> {
    let forced = any.with(ray.forced_opacity);
    skipped(any, ray).ne(3) & (forced.eq(0) | forced.ne(ray.opacity_cull))
}

fn vulkan_flags<'a>(is_filtered: Expr<'a>, ray: &RayOperands<Value>) -> Expr<'a> {
    let word = |value| is_filtered.with(value);
    let none = word(ray.winding).constant(0);
    let flag = |holds: Expr<'a>, flag: RayFlags| none.except(holds, u64::from(flag.bits()));
    let either =
        |mode: Expr<'a>, [one, two]: [RayFlags; 2]| flag(mode.eq(1), one) | flag(mode.eq(2), two);

    let (skipped, forced) = (skipped(is_filtered, ray), word(ray.forced_opacity));
    let opacity =
        either(word(ray.opacity_cull), [RayFlags::CULL_OPAQUE_KHR, RayFlags::CULL_NO_OPAQUE_KHR])
            .except(forced.ne(0), either(forced, [RayFlags::OPAQUE_KHR, RayFlags::NO_OPAQUE_KHR]));
    let side = word(ray.triangle_cull);
    let side = side.except(word(ray.winding).ne(0), 3 - side).except(skipped.eq(1), 0);
    let faces = either(
        side,
        [RayFlags::CULL_FRONT_FACING_TRIANGLES_KHR, RayFlags::CULL_BACK_FACING_TRIANGLES_KHR],
    );
    (opacity | faces).except(is_filtered, u64::from(RayFlags::NO_OPAQUE_KHR.bits()))
        | either(skipped, [RayFlags::SKIP_TRIANGLES_KHR, RayFlags::SKIP_AAB_BS_KHR])
        | flag(word(ray.accept_any), RayFlags::TERMINATE_ON_FIRST_HIT_KHR)
}
