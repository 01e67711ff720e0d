//! Turns what an encoder has bound into what one stage's module takes: specialization constants,
//! or the contents of its table.

use super::facts::{buffer, texture};
use super::{
    Arguments, BoundBuffer, Descriptor, DescriptorKind, DeviceLimits, Numeric, Reflection,
    TextureId,
};
use crate::air::Stage;
use crate::error::{Error, Result};
use smallvec::SmallVec;

/// What a stage's module must be told about its bindings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StagePlan {
    /// The id and 4-byte value of each specialization constant that differs from its default, by
    /// ascending id. Plans with equal lists can share a pipeline.
    pub specialization: Vec<(u32, u32)>,
    /// The contents of the stage's [table](Reflection::table), or nothing if it has none.
    pub table: Vec<u64>,
}

/// The buffers of a stage, each with what is bound to it.
type Buffers<'r> = SmallVec<[(&'r Descriptor, BoundBuffer); 8]>;

impl Reflection {
    /// Checks a stage's bindings, and says what its module must be told about them. Call it for
    /// each stage of a draw, direct or indirect. For a kernel, [`Self::plan`] includes it.
    ///
    /// # Errors
    /// If something that the shader uses is not bound, a buffer is shorter than its declared type
    /// or is misaligned for it, or a texture has the wrong kind of number. The message names the
    /// argument, and has both numbers or kinds.
    pub fn plan_stage(
        &self,
        arguments: &(impl Arguments + ?Sized),
        limits: &DeviceLimits,
    ) -> Result<StagePlan> {
        let mut plan = StagePlan::default();
        self.plan_stage_into(&mut plan, arguments, limits)?;
        Ok(plan)
    }

    /// The same, in the memory of an earlier plan.
    #[inline]
    pub(crate) fn plan_stage_into(
        &self,
        plan: &mut StagePlan,
        arguments: &(impl Arguments + ?Sized),
        limits: &DeviceLimits,
    ) -> Result<()> {
        plan.specialization.clear();
        let cells = self.table.as_ref().map_or(0, |table| table.cells as usize);
        if cells > 1 + 2 * self.descriptors.len() {
            return Err(Error::malformed(format!(
                "the reflection has a table of {cells} cells, for {} descriptors",
                self.descriptors.len()
            )));
        }
        plan.table.resize(cells, 0);
        if self.table.is_some() {
            let zeros = arguments.zeros().filter(|&address| address != 0);
            let lacking = || Error::usage("a table needs the address of some zeros");
            plan.set_cell(Some(0), zeros.ok_or_else(lacking)?);
        }
        let mut buffers = Buffers::new();
        for descriptor in self.descriptors.iter().filter(|it| it.is_needed()) {
            let lacks =
                |what| lacking(self.stage, what, descriptor.index.unwrap_or(0), &descriptor.name);
            let (id, facts) = match (&descriptor.kind, descriptor.index) {
                (DescriptorKind::Sampler(sampler), None) if descriptor.table_cell.is_some() => {
                    let id = sampler.state.and_then(|state| arguments.constant_sampler(&state));
                    let lacking = || Error::usage("a table needs the shader's constexpr samplers");
                    (id.ok_or_else(lacking)?.0, 0)
                }
                (_, None) if descriptor.lists_reachable && descriptor.table_cell.is_some() => {
                    let list = arguments.reachable().filter(|it| !it.is_null());
                    let lacking = || Error::usage("a table needs the list of what is reachable");
                    let BoundBuffer { memory, offset, length } = list.ok_or_else(lacking)?;
                    plan.set_range(descriptor, memory.wrapping_add(offset), length);
                    continue;
                }
                (DescriptorKind::InputAttachment(_), _) | (_, None) => continue,
                (DescriptorKind::Sampler(_), Some(index)) => {
                    let id = arguments.sampler(index).ok_or_else(|| lacks("sampler"))?;
                    (id.0, id.facts())
                }
                (kind, Some(index)) if kind.is_buffer() => {
                    let is_optional = descriptor.optional || !descriptor.is_used();
                    let bound =
                        arguments.buffer(index).or(is_optional.then_some(BoundBuffer::NULL));
                    let bound = bound.ok_or_else(|| lacks("buffer"))?;
                    self.plan_buffer(plan, descriptor, bound, limits)?;
                    if let Some(id) = descriptor.stride_id {
                        let stride = arguments.stride(index);
                        let stride = stride.ok_or_else(|| lacks("the stride of buffer"))?;
                        plan.specialization.push((id, stride));
                    }
                    // A table's addresses already show how its buffers lie to each other.
                    if self.table.is_none() {
                        buffers.push((descriptor, bound));
                    }
                    continue;
                }
                (_, Some(index)) => {
                    let id = arguments.texture(index);
                    let id = id.or(descriptor.optional.then_some(TextureId::NULL));
                    let id = id.ok_or_else(|| lacks("texture"))?;
                    check_texture(descriptor, id)?;
                    (id.0, id.facts())
                }
            };
            plan.set_cell(descriptor.table_cell, id);
            plan.set_facts(descriptor, facts);
        }
        for &(descriptor, bound) in buffers.iter().filter(|it| !it.1.is_null()) {
            if let Some((anchor, distance)) = anchor(descriptor, bound, &buffers) {
                plan.set_facts(descriptor, buffer::ANCHOR.with(anchor.saturating_add(1)));
                let id = descriptor.distance_id.filter(|_| distance != 0);
                plan.specialization.extend(id.map(|id| (id, distance)));
            }
        }
        plan.specialization.extend(self.overlap_id.filter(|_| overlap(&buffers)).map(|id| (id, 1)));
        plan.specialization.sort_unstable();
        Ok(())
    }

    #[inline]
    fn plan_buffer(
        &self,
        plan: &mut StagePlan,
        descriptor: &Descriptor,
        bound: BoundBuffer,
        limits: &DeviceLimits,
    ) -> Result<()> {
        if bound.is_null() {
            plan.set_range(descriptor, 0, 0);
            plan.set_facts(descriptor, buffer::NULL.with(1));
            return Ok(());
        }
        let refuse = |fault: String| {
            let (index, name) = (descriptor.index.unwrap_or(0), &descriptor.name);
            Err(Error::usage(format!("buffer {index} (`{name}`) {fault}")))
        };
        let layout = descriptor.layout.as_ref().filter(|_| descriptor.is_used());
        let least = layout.and_then(|it| it.buffer_size.or(it.element.size));
        if let Some(least) = least.filter(|&it| bound.length < it.into()) {
            let (length, declared) = (bound.length, &descriptor.type_name);
            return refuse(format!("has {length} bytes, and its type `{declared}` needs {least}"));
        }
        let address = bound.memory.wrapping_add(bound.offset);
        let (remainder, device_alignment) = match descriptor.kind {
            _ if self.table.is_some() => (address, 1),
            DescriptorKind::PushConstants { .. } => (0, 1),
            DescriptorKind::UniformBuffer { .. } => {
                (bound.remainder(limits.uniform_alignment), limits.uniform_alignment)
            }
            _ => {
                let (_, bytes) = bound.descriptor_range(limits.buffer_alignment);
                let most = limits.buffer_bytes;
                if bytes > most.into() {
                    return refuse(format!("takes {bytes} bytes, and the device can bind {most}"));
                }
                (bound.remainder(limits.buffer_alignment), limits.buffer_alignment)
            }
        };
        let alignment = descriptor.offset_alignment.or(self.buffer_offsets.map(|it| it.alignment));
        let alignment = alignment.unwrap_or(device_alignment);
        if remainder & u64::from(alignment).wrapping_sub(1) != 0 {
            let offset = bound.offset;
            return refuse(format!("is at offset {offset}, and needs a multiple of {alignment}"));
        }
        plan.set_range(descriptor, address, bound.length);
        let low_bits = buffer::LOW_BITS.with(bound.offset as u32);
        plan.set_facts(descriptor, buffer::REMAINDER.with(remainder as u32) | low_bits);
        Ok(())
    }
}

impl StagePlan {
    fn set_cell(&mut self, cell: Option<u32>, value: u64) {
        if let Some(cell) = cell.and_then(|cell| self.table.get_mut(cell as usize)) {
            *cell = value;
        }
    }

    fn set_range(&mut self, buffer: &Descriptor, address: u64, length: u64) {
        self.set_cell(buffer.table_cell, address);
        self.set_cell(buffer.table_cell.map(|cell| cell.saturating_add(1)), length);
    }

    /// The descriptors of one sampler share a constant, and may read different bits of it.
    #[inline]
    fn set_facts(&mut self, descriptor: &Descriptor, word: u32) {
        let Some(facts) = descriptor.facts.filter(|it| word & it.mask != 0) else { return };
        match self.specialization.iter_mut().find(|(id, _)| *id == facts.id) {
            Some((_, known)) => *known |= word & facts.mask,
            None => self.specialization.push((facts.id, word & facts.mask)),
        }
    }
}

impl Descriptor {
    /// Whether the module takes anything from its binding.
    pub(crate) fn is_needed(&self) -> bool {
        self.is_used() || self.facts.is_some() || self.table_cell.is_some()
    }

    fn reads_fact(&self, mask: u32) -> bool {
        self.facts.is_some_and(|facts| facts.mask & mask != 0)
    }
}

fn check_texture(descriptor: &Descriptor, id: TextureId) -> Result<()> {
    let wanted = descriptor.kind.image().map_or(Numeric::Float, |image| image.texel) as u32;
    let given = texture::NUMERIC.of(id.facts());
    if texture::DESCRIBED.of(id.facts()) == 0 || given == wanted {
        return Ok(());
    }
    let (index, name, declared) =
        (descriptor.index.unwrap_or(0), &descriptor.name, &descriptor.type_name);
    let given = ["floats", "signed integers", "unsigned integers"][given.min(2) as usize];
    Err(Error::usage(format!("texture {index} (`{name}`) is a {declared}, and is given {given}")))
}

/// If the shader can tell that a buffer shares memory with another: the index of the first of those
/// buffers, and the distance from it. Where the shader only asks whether two buffers start at one
/// address, no other distance counts, so that launches at many offsets share a pipeline.
fn anchor(descriptor: &Descriptor, own: BoundBuffer, buffers: &Buffers<'_>) -> Option<(u32, u32)> {
    let compared = |descriptor: &Descriptor| descriptor.reads_fact(buffer::ANCHOR.mask());
    if !compared(descriptor) {
        return None;
    }
    let is_related = |&&(other, bound): &&(&Descriptor, BoundBuffer)| {
        compared(other)
            && bound.memory == own.memory
            && (descriptor.distance_id.is_some() || bound.offset == own.offset)
    };
    let related = buffers.iter().filter(is_related);
    related.clone().nth(1)?;
    let (first, bound) = related.min_by_key(|(_, bound)| bound.offset)?;
    Some((first.index?, u32::try_from(own.offset - bound.offset).ok()?))
}

/// Whether the module may write bytes through one buffer that it also reaches through another.
fn overlap(buffers: &Buffers<'_>) -> bool {
    let reach = |(descriptor, bound): &(&Descriptor, BoundBuffer)| {
        let touched = descriptor.touched.as_ref();
        let (start, end) = touched.map_or((0, u64::MAX), |it| (it.start, it.end));
        bound.offset.saturating_add(start)..bound.offset.saturating_add(end.min(bound.length))
    };
    let written =
        buffers.iter().filter(|(descriptor, bound)| descriptor.written && !bound.is_null());
    written.into_iter().any(|written| {
        buffers.iter().any(|other| {
            other.1.memory == written.1.memory
                && !std::ptr::eq(other, written)
                && other.0.is_used()
                && reach(other).start < reach(written).end
                && reach(written).start < reach(other).end
        })
    })
}

/// The error for a buffer, texture or sampler that a function uses and nobody gave.
pub(crate) fn lacking(stage: Stage, what: &str, index: u32, name: &str) -> Error {
    let (user, giver) = match stage.info().is_drawn {
        true => (format!("{} function", stage.as_listed().name()), "draw"),
        false => (stage.name().into(), "launch"),
    };
    Error::usage(format!("the {user} uses {what} {index} (`{name}`), which the {giver} lacks"))
}
