//! The buffer that tells a [confined](super::Options::confine_addresses) module what it may reach.
//!
//! | Part | Each item |
//! |---|---|
//! | The header | Four words: the counts of the three parts below, and 0 |
//! | The ranges, at least one, by rising address and apart | An address and a length, of 64 bits each |
//! | The textures, by their elements in the heaps | Two words: the high half of its id, and its [`uses`] |
//! | The samplers, likewise | The same |

pub const HEADER_WORDS: u32 = 4;
pub const RANGE_WORDS: u32 = 4;
pub const HANDLE_WORDS: u32 = 2;

/// The word of the header that counts each part.
pub const RANGES: u32 = 0;
pub const TEXTURES: u32 = 1;
pub const SAMPLERS: u32 = 2;

/// The word that says what an element of the heaps holds. It is 0 for nothing.
pub mod uses {
    use crate::air::Numeric;
    use crate::ir::{Dimension, TextureShape};

    /// The bits that [`texture_type`] gives.
    pub const TYPE: u32 = 0xff;
    /// A sampler, or a texture that is in the heap for sampling and reading.
    pub const SAMPLED: u32 = 1 << 8;
    /// A texture that is in the heap for writing.
    pub const STORAGE: u32 = 1 << 9;
    /// A texture whose format has atomics.
    pub const ATOMIC: u32 = 1 << 10;

    /// Shaders cast between depth and colour textures, so that is no part of the type.
    pub fn texture_type(shape: TextureShape, texel: Numeric) -> u32 {
        let dimension = match shape.dimension {
            Dimension::D1 => 1,
            Dimension::D2 => 2,
            Dimension::D3 => 3,
            Dimension::Cube => 4,
            Dimension::Buffer => 5,
        };
        let [arrayed, multisampled] = [shape.arrayed, shape.multisampled].map(u32::from);
        dimension | arrayed << 3 | multisampled << 4 | (texel as u32) << 5
    }
}
