//! What a Metal encoder has set for one stage, as the host tells it to a plan.

use super::facts::{sampler, texture};
use super::{Address, Filter, Format, Numeric, SamplerState};
use std::collections::BTreeMap;

/// What the encoder has set, by index in Metal. Implement it on the type in which you keep that
/// state. A plan asks only about what the shader uses.
///
/// `None` means that nothing was set, which a plan refuses unless the shader can test for it. To
/// leave a slot empty on purpose, give [`BoundBuffer::NULL`] or [`TextureId::NULL`].
pub trait Arguments {
    /// The buffer in a slot.
    fn buffer(&self, index: u32) -> Option<BoundBuffer>;

    /// The texture in a slot.
    fn texture(&self, index: u32) -> Option<TextureId>;

    /// The sampler in a slot.
    fn sampler(&self, index: u32) -> Option<SamplerId>;

    /// The length in bytes of a threadgroup argument.
    fn threadgroup_memory(&self, index: u32) -> Option<u32>;

    /// The width and height of the imageblock, from `setImageblockWidth:height:`, or of a pass's
    /// tiles. With `None` they are those of the threadgroup.
    fn imageblock_size(&self) -> Option<[u32; 2]> {
        None
    }

    /// The stride of a buffer of a patch's attributes, if the pipeline leaves that to the encoder.
    fn stride(&self, _index: u32) -> Option<u32> {
        None
    }

    /// Only for a table: a sampler that you have made from this state, which the shader declares.
    fn constant_sampler(&self, _state: &SamplerState) -> Option<SamplerId> {
        None
    }

    /// Only for a table: the device address of 64 zero bytes that nothing writes, at a multiple of
    /// 16. A read outside its buffer goes there.
    fn zeros(&self) -> Option<u64> {
        None
    }

    /// Only for a table: the buffer that [lists what is reachable](super::Descriptor::lists_reachable),
    /// at a multiple of 8.
    fn reachable(&self) -> Option<BoundBuffer> {
        None
    }
}

/// The lengths of the threadgroup arguments alone. This plans the plainest launch: every buffer is
/// bound, apart from the others and at an offset that the device allows, every texture has four
/// channels of 32 bits, and every sampler is Metal's default.
impl Arguments for BTreeMap<u32, u32> {
    fn buffer(&self, index: u32) -> Option<BoundBuffer> {
        // Longer than any declared type, and within what every device can bind.
        Some(BoundBuffer::new(u64::from(index) + 1, 0, 1 << 26))
    }

    fn texture(&self, _: u32) -> Option<TextureId> {
        Some(TextureId(1))
    }

    fn sampler(&self, _: u32) -> Option<SamplerId> {
        Some(SamplerId(1))
    }

    fn threadgroup_memory(&self, index: u32) -> Option<u32> {
        self.get(&index).copied()
    }
}

/// A buffer as `setBuffer:offset:atIndex:` binds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BoundBuffer {
    /// Which Vulkan buffer it is. For a table this must be its device address. For descriptors any
    /// number but 0 will do, such as its handle. Overlap is found from equal numbers.
    pub memory: u64,
    /// Where the argument starts in that buffer.
    pub offset: u64,
    /// How many bytes it has from there. With descriptors, a stray access may reach all of
    /// [`Self::descriptor_range`].
    pub length: u64,
}

impl BoundBuffer {
    /// A slot that is empty on purpose.
    pub const NULL: Self = Self::new(0, 0, 0);

    /// See the fields.
    pub const fn new(memory: u64, offset: u64, length: u64) -> Self {
        Self { memory, offset, length }
    }

    /// The offset and range of its descriptor, on a device that binds at multiples of `alignment`.
    /// The module adds what rounding took from the offset.
    ///
    /// The range goes on to a multiple of 32 bytes, since robust access may give zeros for a vector
    /// that is only partly inside. So make each Vulkan buffer 32 bytes longer than Metal's.
    pub fn descriptor_range(self, alignment: u32) -> (u64, u64) {
        const WIDEST_ACCESS: u64 = 32;
        let remainder = self.remainder(alignment);
        let bytes = self.length.max(1).saturating_add(remainder);
        (self.offset - remainder, bytes.checked_next_multiple_of(WIDEST_ACCESS).unwrap_or(bytes))
    }

    pub(crate) fn remainder(self, alignment: u32) -> u64 {
        self.offset % u64::from(alignment.max(1))
    }

    pub(crate) fn is_null(self) -> bool {
        self.memory == 0
    }
}

/// The 8 bytes that stand for a texture in a table or an argument buffer, as Metal's
/// `gpuResourceID` does. One id serves every shader and every access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureId(pub u64);

impl TextureId {
    /// No texture.
    pub const NULL: Self = Self(0);

    /// The id of the texture at `element` of the heaps. Element 0 stands for null, and any element
    /// will do for a texture that is only bound by descriptors.
    ///
    /// A `writable` texture is also in the heap of storage images, where it takes one element for
    /// each of its `levels`. For a format that [`Format`] lacks, give one with the same kind of
    /// number that also has, or lacks, alpha.
    pub fn new(element: u32, format: Format, levels: u32, writable: bool) -> Self {
        let ([colour, .., alpha], numeric) = (format.channel_bits(), format.numeric());
        let unused = |bits: u32| if numeric == Numeric::Float { 0 } else { (32 - bits) % 32 };
        let facts = texture::DESCRIBED.with(1)
            | texture::NUMERIC.with(numeric as u32)
            | texture::WRITABLE.with(writable.into())
            | texture::NO_ALPHA.with((alpha == 0).into())
            | texture::HALVES.with(format.has_halves().into())
            | texture::UNUSED_COLOUR_BITS.with(unused(colour))
            | texture::UNUSED_ALPHA_BITS.with(unused(alpha))
            | texture::LAST_LEVEL.with(levels.clamp(1, 16) - 1);
        Self(u64::from(facts) << 32 | u64::from(element))
    }

    pub(crate) fn facts(self) -> u32 {
        if self == Self::NULL { texture::NULL.with(1) } else { (self.0 >> 32) as u32 }
    }
}

/// The 8 bytes that stand for a sampler in a table or an argument buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerId(pub u64);

impl SamplerId {
    /// The id of the sampler at `element` of the heaps of samplers. Any element will do for a
    /// sampler that is only bound by descriptors.
    pub fn new(element: u32, state: &SamplerState) -> Self {
        let unclamped =
            |axis: usize| u32::from(state.address[axis] != Address::ClampToEdge) << axis;
        let pixels = state.pixel_coordinates;
        let facts = sampler::UNCLAMPED_AXES.with((0..3).map(unclamped).sum())
            | sampler::PIXELS.with(pixels.into())
            | sampler::BLENDS_PIXELS.with((pixels && state.mag_filter == Filter::Linear).into());
        Self(u64::from(facts) << 32 | u64::from(element))
    }

    pub(crate) fn facts(self) -> u32 {
        (self.0 >> 32) as u32
    }
}
