//! The formats of texels and vertex attributes: their names, their bits, and their numbers in Metal
//! and in Vulkan.

use crate::air::Numeric;
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// The format of a texel or a vertex attribute.
///
/// It is parsed from the name of a Metal pixel format in lower case, such as `rgba8unorm`,
/// `bgra8unorm_srgb`, `rg16float`, `r32uint`, `rgb10a2unorm`, `depth32float` or `stencil8`.
/// Attributes may also have three channels, as in `rgb32float`, or be `rgb10a2snorm`. Compressed
/// formats are not known.
///
/// ```
/// use metal2vulkan::Format;
///
/// let format = Format::from_metal_pixel_format(90)?;
/// assert_eq!(format, "rgb10a2unorm".parse()?);
/// assert_eq!((format.vulkan(), format.channel_bits()), (64, [10, 10, 10, 2]));
/// # Ok::<(), metal2vulkan::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String"))]
pub struct Format {
    pub(crate) channels: Channels,
    /// The bits of red, or of the first channel if there is no red.
    pub(crate) bits: u32,
    pub(crate) encoding: Encoding,
}

/// Which channels there are. The first in a name has the lowest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channels {
    R,
    Rg,
    Rgb,
    Rgba,
    Bgra,
    A,
    Depth,
    Stencil,
    DepthStencil,
    Packed(Packing),
}

/// Channels that share one word of 16 or 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packing {
    B5g6r5,
    A1bgr5,
    Abgr4,
    Bgr5a1,
    Rgb10a2,
    Bgr10a2,
    /// Floats without a sign, each with an exponent of five bits.
    Rg11b10,
    /// Three fractions, and then the one exponent of them all.
    Rgb9e5,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Unorm,
    /// As `Unorm`, with the sRGB curve on all channels but alpha.
    Srgb,
    Snorm,
    Uint,
    Sint,
    Float,
}

/// A format, its `MTLPixelFormat` and `MTLVertexFormat` or 0 if it has none, and its `VkFormat`.
type Row = (Format, u32, u32, u32);

const FORMATS: &[Row] = {
    use {Channels::*, Encoding::*, Packing::*};
    const fn of(channels: Channels, bits: u32, encoding: Encoding) -> Format {
        Format::new(channels, bits, encoding)
    }
    &[
        (of(A, 8, Unorm), 1, 0, 1_000_470_001),
        (of(R, 8, Unorm), 10, 47, 9),
        (of(R, 8, Srgb), 11, 0, 15),
        (of(R, 8, Snorm), 12, 48, 10),
        (of(R, 8, Uint), 13, 45, 13),
        (of(R, 8, Sint), 14, 46, 14),
        (of(Rg, 8, Unorm), 30, 7, 16),
        (of(Rg, 8, Srgb), 31, 0, 22),
        (of(Rg, 8, Snorm), 32, 10, 17),
        (of(Rg, 8, Uint), 33, 1, 20),
        (of(Rg, 8, Sint), 34, 4, 21),
        (of(Rgb, 8, Unorm), 0, 8, 23),
        (of(Rgb, 8, Srgb), 0, 0, 29),
        (of(Rgb, 8, Snorm), 0, 11, 24),
        (of(Rgb, 8, Uint), 0, 2, 27),
        (of(Rgb, 8, Sint), 0, 5, 28),
        (of(Rgba, 8, Unorm), 70, 9, 37),
        (of(Rgba, 8, Srgb), 71, 0, 43),
        (of(Rgba, 8, Snorm), 72, 12, 38),
        (of(Rgba, 8, Uint), 73, 3, 41),
        (of(Rgba, 8, Sint), 74, 6, 42),
        (of(Bgra, 8, Unorm), 80, 42, 44),
        (of(Bgra, 8, Srgb), 81, 0, 50),
        (of(R, 16, Unorm), 20, 51, 70),
        (of(R, 16, Snorm), 22, 52, 71),
        (of(R, 16, Uint), 23, 49, 74),
        (of(R, 16, Sint), 24, 50, 75),
        (of(R, 16, Float), 25, 53, 76),
        (of(Rg, 16, Unorm), 60, 19, 77),
        (of(Rg, 16, Snorm), 62, 22, 78),
        (of(Rg, 16, Uint), 63, 13, 81),
        (of(Rg, 16, Sint), 64, 16, 82),
        (of(Rg, 16, Float), 65, 25, 83),
        (of(Rgb, 16, Unorm), 0, 20, 84),
        (of(Rgb, 16, Snorm), 0, 23, 85),
        (of(Rgb, 16, Uint), 0, 14, 88),
        (of(Rgb, 16, Sint), 0, 17, 89),
        (of(Rgb, 16, Float), 0, 26, 90),
        (of(Rgba, 16, Unorm), 110, 21, 91),
        (of(Rgba, 16, Snorm), 112, 24, 92),
        (of(Rgba, 16, Uint), 113, 15, 95),
        (of(Rgba, 16, Sint), 114, 18, 96),
        (of(Rgba, 16, Float), 115, 27, 97),
        (of(R, 32, Uint), 53, 36, 98),
        (of(R, 32, Sint), 54, 32, 99),
        (of(R, 32, Float), 55, 28, 100),
        (of(Rg, 32, Uint), 103, 37, 101),
        (of(Rg, 32, Sint), 104, 33, 102),
        (of(Rg, 32, Float), 105, 29, 103),
        (of(Rgb, 32, Uint), 0, 38, 104),
        (of(Rgb, 32, Sint), 0, 34, 105),
        (of(Rgb, 32, Float), 0, 30, 106),
        (of(Rgba, 32, Uint), 123, 39, 107),
        (of(Rgba, 32, Sint), 124, 35, 108),
        (of(Rgba, 32, Float), 125, 31, 109),
        // Vulkan names the channels of a packed format from the highest bits down.
        (of(Packed(B5g6r5), 5, Unorm), 40, 0, 4),
        (of(Packed(A1bgr5), 5, Unorm), 41, 0, 6),
        (of(Packed(Abgr4), 4, Unorm), 42, 0, 2),
        (of(Packed(Bgr5a1), 5, Unorm), 43, 0, 8),
        (of(Packed(Rgb10a2), 10, Unorm), 90, 41, 64),
        (of(Packed(Rgb10a2), 10, Snorm), 0, 40, 65),
        (of(Packed(Rgb10a2), 10, Uint), 91, 0, 68),
        (of(Packed(Bgr10a2), 10, Unorm), 94, 0, 58),
        (of(Packed(Rg11b10), 11, Float), 92, 54, 122),
        (of(Packed(Rgb9e5), 9, Float), 93, 55, 123),
        (of(Depth, 16, Unorm), 250, 0, 124),
        (of(Depth, 32, Float), 252, 0, 126),
        (of(Stencil, 8, Uint), 253, 0, 127),
        (of(DepthStencil, 16, Unorm), 0, 0, 128),
        (of(DepthStencil, 24, Unorm), 255, 0, 129),
        (of(DepthStencil, 32, Float), 260, 0, 130),
    ]
};

impl Format {
    /// The format of the one texture that holds a depth, a stencil or both.
    #[cfg(feature = "engines")]
    pub(crate) fn joint([depth, stencil]: [Option<Self>; 2]) -> Option<Self> {
        match (depth, stencil) {
            (Some(depth), Some(_)) => Some(Self { channels: Channels::DepthStencil, ..depth }),
            _ => depth.or(stencil),
        }
    }

    /// The same for each of the two that is present, as a pipeline names them.
    #[cfg(feature = "engines")]
    pub(crate) fn each_joint(parts: [Option<Self>; 2]) -> [Option<Self>; 2] {
        parts.map(|part| part.and(Self::joint(parts)))
    }

    /// `rgba8unorm`
    pub const RGBA8: Self = Self::new(Channels::Rgba, 8, Encoding::Unorm);
    pub(crate) const A8: Self = Self::new(Channels::A, 8, Encoding::Unorm);

    pub(crate) const fn new(channels: Channels, bits: u32, encoding: Encoding) -> Self {
        Self { channels, bits, encoding }
    }

    /// The format with one to four 32-bit channels of this kind.
    pub fn wide(numeric: Numeric, channels: u32) -> Self {
        let encoding = match numeric {
            Numeric::Float => Encoding::Float,
            Numeric::Sint => Encoding::Sint,
            Numeric::Uint => Encoding::Uint,
        };
        let colors = [Channels::R, Channels::Rg, Channels::Rgb, Channels::Rgba];
        Self::new(colors[channels.clamp(1, 4) as usize - 1], 32, encoding)
    }

    /// The format with this `MTLPixelFormat`.
    ///
    /// # Errors
    /// If the number is no format, or a compressed, subsampled or extended-range one.
    pub fn from_metal_pixel_format(number: u32) -> Result<Self> {
        Self::numbered("MTLPixelFormat", number, |row| row.1)
    }

    /// The format with this `MTLVertexFormat`, or `MTLAttributeFormat`.
    ///
    /// # Errors
    /// If the number is no format.
    pub fn from_metal_vertex_format(number: u32) -> Result<Self> {
        Self::numbered("MTLVertexFormat", number, |row| row.2)
    }

    #[cfg(feature = "engines")]
    pub(crate) fn from_vulkan(number: u32) -> Result<Self> {
        Self::numbered("VkFormat", number, |row| row.3)
    }

    /// Whether Metal has it as a format of attributes.
    pub(crate) fn is_of_attributes(self) -> bool {
        FORMATS.iter().any(|row| row.0 == self && row.2 != 0)
    }

    /// Whether its channels are 16-bit floats.
    pub(crate) fn has_halves(self) -> bool {
        (self.bits, self.encoding) == (16, Encoding::Float)
    }

    /// The bytes that must divide the address of an attribute.
    #[cfg(feature = "engines")]
    pub(crate) fn alignment(self) -> usize {
        if matches!(self.channels, Channels::Packed(_)) {
            self.bytes()
        } else {
            self.bits as usize / 8
        }
    }

    fn numbered(name: &str, number: u32, column: fn(&Row) -> u32) -> Result<Self> {
        let row = FORMATS.iter().find(|row| number != 0 && column(row) == number);
        row.map(|row| row.0).ok_or_else(|| {
            Error::unsupported(format!("{name} {number}, which is not among the known formats"))
        })
    }

    /// Its `VkFormat`, which has the same bits. That of `a8unorm` needs `maintenance5`.
    pub fn vulkan(self) -> u32 {
        FORMATS.iter().find(|row| row.0 == self).map_or(0, |row| row.3)
    }

    /// The kind of number that a shader reads from it.
    pub fn numeric(self) -> Numeric {
        match self.encoding {
            Encoding::Uint => Numeric::Uint,
            Encoding::Sint => Numeric::Sint,
            Encoding::Unorm | Encoding::Srgb | Encoding::Snorm | Encoding::Float => Numeric::Float,
        }
    }

    /// The size of one texel.
    pub fn bytes(self) -> usize {
        self.channel_bits().iter().sum::<u32>().div_ceil(8) as usize
    }

    /// The bits of red, green, blue and alpha, with 0 for a channel that it lacks. Depth counts as
    /// red, and stencil as the channel that comes next.
    pub fn channel_bits(self) -> [u32; 4] {
        use Packing::*;
        match self.channels {
            Channels::DepthStencil => [self.bits, 8, 0, 0],
            Channels::Packed(B5g6r5) => [5, 6, 5, 0],
            Channels::Packed(A1bgr5 | Bgr5a1) => [5, 5, 5, 1],
            Channels::Packed(Rgb10a2 | Bgr10a2) => [10, 10, 10, 2],
            Channels::Packed(Rg11b10) => [11, 11, 10, 0],
            _ => std::array::from_fn(|it| if self.order().contains(&it) { self.bits } else { 0 }),
        }
    }

    /// Which of red, green, blue and alpha each stored channel is, from the lowest bits up.
    pub(crate) fn order(self) -> &'static [usize] {
        use {Channels::*, Packing::*};
        match self.channels {
            R | Depth | Stencil => &[0],
            A => &[3],
            Rg | DepthStencil => &[0, 1],
            Rgb | Packed(Rg11b10 | Rgb9e5) => &[0, 1, 2],
            Rgba | Packed(Rgb10a2) => &[0, 1, 2, 3],
            Bgra | Packed(Bgr5a1 | Bgr10a2) => &[2, 1, 0, 3],
            Packed(B5g6r5) => &[2, 1, 0],
            Packed(A1bgr5 | Abgr4) => &[3, 2, 1, 0],
        }
    }

    pub(crate) fn shares_exponent(self) -> bool {
        self.channels == Channels::Packed(Packing::Rgb9e5)
    }

    /// The format in which a pipeline fetches an attribute of this one. Few devices fetch a shared
    /// exponent, so the module takes the word apart itself.
    pub(crate) fn fetched(self) -> Self {
        if self.shares_exponent() { Self::wide(Numeric::Uint, 1) } else { self }
    }

    /// Whether it holds colours, and no depth or stencil.
    pub fn is_color(self) -> bool {
        !matches!(self.channels, Channels::Depth | Channels::Stencil | Channels::DepthStencil)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { channels, bits, encoding } = *self;
        let encoding = match encoding {
            Encoding::Srgb => "unorm_srgb".into(),
            other => format!("{other:?}"),
        };
        let name = match channels {
            Channels::Stencil => format!("stencil{bits}"),
            Channels::DepthStencil => format!("depth{bits}{encoding}_stencil8"),
            Channels::Packed(packing) => format!("{packing:?}{encoding}"),
            _ => format!("{channels:?}{bits}{encoding}"),
        };
        f.write_str(&name.to_lowercase())
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let mut all = FORMATS.iter().map(|row| row.0);
        all.find(|format| format.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::usage(format!(
                "`{name}` is not a format; formats are named as rgba8unorm, bgra8unorm_srgb, \
                 rg16float, r32uint, rgb10a2unorm, depth32float and stencil8 are"
            ))
        })
    }
}

impl From<Format> for String {
    fn from(format: Format) -> Self {
        format.to_string()
    }
}

impl TryFrom<String> for Format {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Vulkan's name says where each channel lies, and `ash` has the names.
    #[test]
    fn each_vulkan_format_has_the_same_bits() {
        for &(format, ..) in FORMATS.iter().filter(|row| row.0.is_color()) {
            let field = |&at: &usize| format!("{}{}", &"RGBA"[at..=at], format.channel_bits()[at]);
            let mut fields: Vec<_> = format.order().iter().map(field).collect();
            let (mut encoding, mut suffix) = (format!("{:?}", format.encoding), String::new());
            if let Channels::Packed(packing) = format.channels {
                fields.extend((packing == Packing::Rgb9e5).then(|| "E5".into()));
                fields.reverse();
                encoding = encoding.replace("Float", "UFLOAT");
                suffix = format!("_PACK{}", 8 * format.bytes());
            }
            let encoding = encoding.replace("Float", "SFLOAT").to_uppercase();
            let name = format!("{:?}", ash::vk::Format::from_raw(format.vulkan() as i32));
            assert_eq!(name.replace("_KHR", ""), format!("{}_{encoding}{suffix}", fields.concat()));
        }
    }

    #[test]
    fn metals_numbers_name_their_formats() {
        let name = |format: Result<Format>| format.map(String::from).unwrap_or_default();
        let pixels = [0, 1, 41, 43, 65, 81, 92, 94, 130, 253, 260];
        assert_eq!(
            pixels.map(|it| name(Format::from_metal_pixel_format(it))).join(" "),
            " a8unorm a1bgr5unorm bgr5a1unorm rg16float bgra8unorm_srgb rg11b10float \
             bgr10a2unorm  stencil8 depth32float_stencil8"
        );
        let vertices = [0, 2, 11, 30, 40, 41, 42, 43, 53, 55];
        assert_eq!(
            vertices.map(|it| name(Format::from_metal_vertex_format(it))).join(" "),
            " rgb8uint rgb8snorm rgb32float rgb10a2snorm rgb10a2unorm bgra8unorm  r16float \
             rgb9e5float"
        );
        // Metal's vertex formats run from 1 to 55, with a gap of two.
        let known = (0..64).filter(|&it| Format::from_metal_vertex_format(it).is_ok());
        assert!(known.eq((1..=42).chain(45..=55)));
    }
}
