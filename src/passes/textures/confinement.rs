//! Keeps the ids that come out of memory to the textures and samplers that the host has
//! [listed](crate::passes::reachable), if the options ask for that.
//!
//! An id whose element holds nothing, or a texture that the call cannot be on, becomes null. Any
//! other takes its facts from the list, since its levels decide which elements a call reaches.

use super::call::NamedCall;
use super::lowering::{TextureLowering, stored_handle};
use crate::interface::reachable::{SAMPLERS, TEXTURES, uses};
use crate::ir::{Builder, CastOp, IntPredicate, TextureOp, TextureOperand, Type, Value};
use crate::passes::reachable::Reachable;

impl TextureLowering<'_> {
    /// The call with checked ids, if it has any to check.
    pub fn confined(&mut self, b: &mut Builder<'_>, request: &NamedCall) -> Option<NamedCall> {
        let op = request.call.op;
        // These two reach no descriptor.
        if !self.options.confine_addresses || matches!(op, TextureOp::IsNull | TextureOp::Fence) {
            return None;
        }
        let textures = self.views(b, request).into_iter().map(|view| {
            let image = self.image(view);
            let heap = if image.is_storage() { uses::STORAGE } else { uses::SAMPLED };
            let needs = heap | if image.atomic { uses::ATOMIC } else { 0 };
            (uses::TYPE | needs, uses::texture_type(image.shape, image.texel) | needs)
        });
        let textures = Vec::from_iter(textures);
        let is_filtered = !textures.is_empty() && op != TextureOp::Read;
        let samplers = Vec::from_iter(is_filtered.then_some((uses::SAMPLED, uses::SAMPLED)));
        let mut confined = None;
        for (operand, part, wanted) in [
            (TextureOperand::Texture, TEXTURES, textures),
            (TextureOperand::Sampler, SAMPLERS, samplers),
        ] {
            let Some(handle) = request.get(operand).filter(|_| !wanted.is_empty()) else {
                continue;
            };
            let Some(id) = stored_handle(b, handle) else { continue };
            let id = self.checked_id(b, id, part, &wanted);
            let handle = b.cast(CastOp::IntToPtr, id, b.ty(handle));
            confined.get_or_insert(*request).set(operand, Some(handle));
        }
        confined
    }

    /// Each of `wanted` is a mask of an element's uses, and the bits that will do there.
    fn checked_id(
        &mut self,
        b: &mut Builder<'_>,
        id: Value,
        part: u32,
        wanted: &[(u32, u32)],
    ) -> Value {
        let element = b.zext(id, Type::I32);
        let list = *self.reachable.get_or_insert_with(|| Reachable::new(b, self.resources));
        let [facts, uses] = list.handle(b, part, element);
        let suits = wanted.iter().fold(b.bool(false), |others, &(mask, bits)| {
            let own = b.and(uses, u64::from(mask));
            let suits = b.icmp(IntPredicate::Eq, own, u64::from(bits));
            b.or(others, suits)
        });
        let [low, high] = [element, facts].map(|half| b.zext(half, Type::I64));
        let high = b.shl(high, 32);
        let listed = b.or(high, low);
        b.select(suits, listed, 0)
    }
}
