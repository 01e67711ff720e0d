//! Lists [what a confined module may reach](crate::interface::reachable).

use super::bound::{Bound, BufferSlot};
use super::buffer::Buffer;
use super::frame::Frame;
use super::memory::Span;
use super::program::Module;
use super::rays::AccelerationStructure;
use super::shared::Shared;
use crate::error::Result;
use crate::interface::BoundBuffer;
use std::ops::Range;
use std::sync::Arc;

/// Uploads the list of one stage. `uploads` are its buffers that were given as bytes.
#[cold]
pub fn upload(
    shared: &Arc<Shared>,
    frame: &mut Frame,
    (module, bound): (&Module, &Bound),
    uploads: &[(u32, Span)],
) -> Result<Span> {
    let mut memory = Memory::default();
    for buffer in &bound.reachable {
        shared.check_owns(buffer.shared(), "a reachable buffer")?;
        memory.add_buffer(buffer);
    }
    for structure in &bound.reachable_structures {
        shared.check_owns(structure.record().shared(), "a reachable acceleration structure")?;
        memory.add_structure(structure);
    }
    // A pointer into a table's buffer is like any other address once it has been through memory.
    let has_table = module.reflection.table.is_some();
    for &(index, _) in &module.buffers {
        match bound.slot(index) {
            Some(BufferSlot::Buffer(buffer)) if has_table => memory.add_buffer(buffer),
            Some(BufferSlot::Buffer(buffer)) => memory.add_kept_by(buffer),
            Some(BufferSlot::Structure(structure)) => memory.add_structure(structure),
            Some(BufferSlot::Bytes(_) | BufferSlot::Null) | None => {}
        }
    }
    uploads.iter().filter(|_| has_table).for_each(|(_, span)| memory.add(span.bound));
    // Without addresses, the module follows none.
    memory.0.retain(|_| shared.gpu.has_addresses);

    let ranges = joined(memory.0);
    let [textures, samplers] =
        module.listed_heaps.as_ref().map(|heaps| heaps.listed()).unwrap_or_default();
    let header = [ranges.len(), textures.len(), samplers.len(), 0];
    let ranges = ranges.iter().flat_map(|it| [it.start, it.end - it.start]);
    let handles = textures.iter().chain(&samplers).flatten();
    let mut bytes = Vec::from_iter(header.into_iter().flat_map(|it| (it as u32).to_le_bytes()));
    bytes.extend(ranges.flat_map(u64::to_le_bytes));
    bytes.extend(handles.flat_map(|word| word.to_le_bytes()));
    frame.upload(&shared.gpu, &bytes)
}

/// Ranges of addresses, in any order.
#[derive(Default)]
struct Memory(Vec<Range<u64>>);

impl Memory {
    fn add(&mut self, BoundBuffer { memory, offset, length }: BoundBuffer) {
        let start = memory.saturating_add(offset);
        self.0.push(start..start.saturating_add(length));
    }

    fn add_buffer(&mut self, buffer: &Buffer) {
        self.add(buffer.own_span().bound);
        self.add_kept_by(buffer);
    }

    /// Adds the buffers of an intersection table.
    fn add_kept_by(&mut self, table: &Buffer) {
        table.reached().iter().for_each(|it| self.add(it.own_span().bound));
    }

    fn add_structure(&mut self, structure: &AccelerationStructure) {
        let (buffers, shown) = structure.reached();
        buffers.iter().chain([structure.record()]).for_each(|it| self.add_buffer(it));
        shown.iter().for_each(|it| self.add_structure(it));
    }
}

/// The same addresses in ranges that rise and are apart, and at least one of those.
fn joined(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    ranges.retain(|it| !it.is_empty());
    ranges.sort_unstable_by_key(|it| it.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges.extend(ranges.is_empty().then_some(0..0));
    ranges
}
