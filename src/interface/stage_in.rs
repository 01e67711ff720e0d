//! Where a kernel finds its `[[stage_in]]` attributes.

use super::{Format, VertexAttribute};
use crate::air::{Argument, EntryPoint, Io, Number, Numbers, Numeric, Role};
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Metal's buffers have indices below this.
pub(crate) const BUFFERS: u32 = 31;

/// An `MTLStageInputOutputDescriptor`. The module reads the attributes itself, from buffers that the
/// host binds like any other, at multiples of 4 bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StageInLayout {
    /// The attributes, by index.
    pub attributes: BTreeMap<u32, VertexAttribute>,
    /// The buffers that hold them, by index.
    pub buffers: BTreeMap<u32, StageInBuffer>,
    /// The indices of the buffers whose step is indexed.
    pub indices: Option<StageInIndices>,
}

/// An `MTLBufferLayoutDescriptor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct StageInBuffer {
    /// The bytes from one element to the next.
    pub stride: u32,
    /// Which element a thread takes.
    pub step: StageInStep,
}

impl StageInBuffer {
    /// A buffer whose elements lie `stride` bytes apart.
    pub fn new(stride: u32, step: StageInStep) -> Self {
        Self { stride, step }
    }
}

/// The `MTLStepFunction`s that a kernel can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StageInStep {
    /// Every thread takes the first element.
    Constant,
    /// The element is the thread's X in the grid.
    X,
    /// The element is the thread's Y.
    Y,
    /// The element is the index that lies at the thread's X.
    XIndexed,
    /// The element is the index that lies at the thread's Y.
    YIndexed,
}

/// The `indexBufferIndex` and `indexType` of a [`StageInLayout`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct StageInIndices {
    /// The index of their buffer.
    pub buffer: u32,
    /// The bits of each: 16 or 32.
    pub bits: u32,
}

impl StageInIndices {
    /// Indices of 16 or 32 bits in this buffer.
    pub fn new(buffer: u32, bits: u32) -> Self {
        Self { buffer, bits }
    }
}

/// All that says where the value of one attribute lies.
pub(crate) struct AttributeSource {
    pub attribute: VertexAttribute,
    pub stride: u32,
    /// The axis of the thread's position that counts elements, unless all threads take the first.
    pub axis: Option<u32>,
    pub indices: Option<StageInIndices>,
    /// The kind of number that the kernel takes.
    pub numeric: Numeric,
}

impl AttributeSource {
    /// Of the argument that is attribute `index`. `number` gives the value of a number in the metadata.
    pub fn new(
        layout: Option<&StageInLayout>,
        entry: &EntryPoint,
        (argument, index): (&Argument, Number),
        number: impl Fn(Number) -> u32,
    ) -> Result<Self> {
        let (Argument { name, type_name, .. }, own) = (argument, number(index));
        let fault = |fault: &str| {
            let attribute = format!("attribute {own} (`{name}`) as {type_name}");
            Error::usage(format!("the kernel takes {attribute}, {fault}")).at(argument.loc)
        };
        let numbers = argument.ty.numbers().ok_or_else(|| argument.wrong_type())?;
        let numeric = Numbers::numeric(numbers).ok_or_else(|| argument.wrong_type())?;
        let Some(layout) = layout else {
            let format = Format::wide(numeric, numbers.lanes);
            let buffer = own_buffer(entry, index, number)
                .ok_or_else(|| fault("for which no buffer is free: give a stage-in layout"))?;
            let (attribute, stride) = (VertexAttribute::new(format, buffer, 0), 4 * numbers.lanes);
            return Ok(Self { attribute, stride, axis: Some(0), indices: None, numeric });
        };
        let lacks = |what: &str| fault(&format!("{what} the stage-in layout lacks"));
        let &attribute = layout.attributes.get(&own).ok_or_else(|| lacks("which"))?;
        let VertexAttribute { format, buffer, .. } = attribute;
        if !format.is_of_attributes() || ![Numeric::Float, format.numeric()].contains(&numeric) {
            return Err(fault(&format!("which cannot have the format {format}")));
        }
        let &StageInBuffer { stride, step } =
            layout.buffers.get(&buffer).ok_or_else(|| lacks(&format!("whose buffer {buffer}")))?;
        let indices = || layout.indices.ok_or_else(|| lacks("whose indices"));
        let (axis, indices) = match step {
            StageInStep::Constant => (None, None),
            StageInStep::X => (Some(0), None),
            StageInStep::Y => (Some(1), None),
            StageInStep::XIndexed => (Some(0), Some(indices()?)),
            StageInStep::YIndexed => (Some(1), Some(indices()?)),
        };
        if let Some(bits) = indices.map(|it| it.bits).filter(|bits| ![16, 32].contains(bits)) {
            return Err(fault(&format!("whose indices have {bits} bits, and not 16 or 32")));
        }
        match buffer.max(indices.map_or(0, |it| it.buffer)) {
            ..BUFFERS => {
                Ok(Self { attribute, stride, axis: axis.filter(|_| stride > 0), indices, numeric })
            }
            past => Err(fault(&format!("from buffer {past}, and Metal's last is {}", BUFFERS - 1))),
        }
    }
}

/// The buffers that no argument takes, from the last down.
pub(crate) fn free_buffers(
    entry: &EntryPoint,
    number: impl Fn(Number) -> u32,
) -> impl Iterator<Item = u32> {
    let takes = move |argument: &Argument, slot: u32| {
        matches!(&argument.role, Role::Buffer(it)
            if slot.checked_sub(number(it.slot)).is_some_and(|past| past < number(it.count)))
    };
    (0..BUFFERS).rev().filter(move |&slot| !entry.arguments.iter().any(|it| takes(it, slot)))
}

/// Without a layout, the attributes that are read take the free buffers in turn.
pub(crate) fn own_buffer(
    entry: &EntryPoint,
    index: Number,
    number: impl Fn(Number) -> u32,
) -> Option<u32> {
    let free = free_buffers(entry, number);
    let read = entry.all_inputs().filter(|it| !it.idle).filter_map(|it| match it.role {
        Role::StageIn(index) | Role::Io(Io::Attribute(index)) => Some(index),
        _ => None,
    });
    read.zip(free).find(|&(other, _)| other == index).map(|(_, slot)| slot)
}
