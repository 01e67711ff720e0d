//! Textures that stay on the device, and their views.

use super::buffer::Buffer;
use super::gpu::{Gpu, lock, vulkan};
use super::handle::Runtime;
use super::heaps::{Contents, Elements};
use super::shared::{Fresh, Owned, Shared};
use crate::engines::launch::Texture as Texels;
use crate::engines::vulkan::status::{check, check_limit, validated};
use crate::error::{Error, Result};
use crate::interface::reachable::uses;
use crate::interface::{Channels, Format, Heap, TextureId};
use crate::ir::{Dimension, TextureShape};
use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

type Can = vk::FormatFeatureFlags;

/// What Metal's descriptor of a texture holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureDescription {
    /// The format of each texel.
    pub format: Format,
    /// Its dimension.
    pub dimension: Dimension,
    /// Whether shaders take it as an array, even of one layer.
    pub arrayed: bool,
    /// Width, height and depth of level 0.
    pub size: [u32; 3],
    /// Its layers, of which a cube takes six.
    pub layers: u32,
    /// Its mip levels.
    pub levels: u32,
    /// The samples of each texel.
    pub samples: u32,
    /// Shaders may write it.
    pub writable: bool,
    /// Passes may draw into it.
    pub is_target: bool,
}

impl TextureDescription {
    /// A 2D texture with one layer, level and sample, which shaders only read.
    pub fn new(format: Format, [width, height]: [u32; 2]) -> Self {
        Self::of(&Texels::outline(format, [width, height, 1]), TextureShape::plain(Dimension::D2))
    }

    /// A texture of this type that can hold these texels, and which shaders only read.
    pub fn of(texels: &Texels, shape: TextureShape) -> Self {
        let Texels { format, size, layers, levels, samples, .. } = *texels;
        let TextureShape { dimension, arrayed, .. } = shape;
        let (writable, is_target) = (false, false);
        Self { format, dimension, arrayed, size, layers, levels, samples, writable, is_target }
    }

    pub(super) fn shape(&self) -> TextureShape {
        let (multisampled, depth) =
            (self.samples > 1, self.aspects().contains(vk::ImageAspectFlags::DEPTH));
        TextureShape { dimension: self.dimension, arrayed: self.arrayed, multisampled, depth }
    }

    /// Its format and sizes, without the bytes.
    pub(super) fn outline(&self) -> Texels {
        let Self { format, size, layers, levels, samples, .. } = *self;
        Texels { layers, levels, samples, ..Texels::outline(format, size) }
    }

    pub(super) fn aspects(&self) -> vk::ImageAspectFlags {
        aspects(self.format)
    }

    fn view_type(&self) -> vk::ImageViewType {
        use vk::ImageViewType as View;
        match (self.dimension, self.arrayed) {
            (Dimension::D1, false) => View::TYPE_1D,
            (Dimension::D1, true) => View::TYPE_1D_ARRAY,
            (Dimension::D3, _) => View::TYPE_3D,
            (Dimension::Cube, false) => View::CUBE,
            (Dimension::Cube, true) => View::CUBE_ARRAY,
            (_, false) => View::TYPE_2D,
            (_, true) => View::TYPE_2D_ARRAY,
        }
    }
}

pub fn aspects(format: Format) -> vk::ImageAspectFlags {
    type Aspect = vk::ImageAspectFlags;
    match format.channels {
        Channels::Depth => Aspect::DEPTH,
        Channels::Stencil => Aspect::STENCIL,
        Channels::DepthStencil => Aspect::DEPTH | Aspect::STENCIL,
        _ => Aspect::COLOR,
    }
}

/// An image and its memory.
pub struct Image {
    shared: Arc<Shared>,
    pub handle: vk::Image,
    aspects: vk::ImageAspectFlags,
    memory: Allocation,
}

impl Drop for Image {
    fn drop(&mut self) {
        let (handle, memory) = (self.handle, std::mem::take(&mut self.memory));
        self.shared.retire_resource(Fresh::Image(handle, self.aspects), move |gpu| {
            // SAFETY: no recording that may use it is left by now.
            unsafe { gpu.raw.destroy_image(handle, None) };
            gpu.free(memory);
        });
    }
}

/// What holds the texels, after the views that must be destroyed before it.
pub enum Backing {
    Image {
        /// Of all its levels; absent if the device cannot sample the format.
        sampled: Option<Owned<vk::ImageView>>,
        /// Of each level, if it is writable.
        levels: Vec<Owned<vk::ImageView>>,
        image: Image,
    },
    Buffer {
        view: Owned<vk::BufferView>,
        buffer: Buffer,
    },
}

struct Parts {
    shared: Arc<Shared>,
    description: TextureDescription,
    /// What the device can do with its format.
    can: Can,
    id: TextureId,
    elements: Option<Elements>,
    backing: Backing,
}

/// A texture in the device's own memory. Clones share it.
#[derive(Clone)]
pub struct Texture(Arc<Parts>);

impl Runtime {
    /// Makes a texture of zeros.
    ///
    /// # Errors
    /// If its sizes do not go together, or the device cannot have it: the message names the format
    /// and the use.
    pub fn texture(&self, description: &TextureDescription) -> Result<Texture> {
        self.texture_at(description, None)
    }

    /// The same, at this element of the heaps if that is free.
    pub(crate) fn texture_at(
        &self,
        description: &TextureDescription,
        wanted: Option<u32>,
    ) -> Result<Texture> {
        let &TextureDescription { format, levels, writable, .. } = description;
        description.outline().check_outline(description.shape(), format.numeric())?;
        let is_buffer = description.dimension == Dimension::Buffer;
        let can = self.gpu().format_features(format)[usize::from(is_buffer)];
        let backing = validated(|| match is_buffer {
            true => self.texel_buffer(description, can),
            false => self.image(description, can),
        })?;
        let count = if writable { levels } else { 1 };
        let elements = self.heaps.as_ref().map(|it| it.for_texture(count, wanted)).transpose()?;
        let first = elements.as_ref().map_or(1, |it| it.first);
        let texture = Texture(Arc::new(Parts {
            shared: self.shared.clone(),
            description: *description,
            can,
            id: TextureId::new(first, format, levels, writable),
            elements,
            backing,
        }));
        if let Some(heaps) = &self.heaps {
            let [sampled, storage] = match is_buffer {
                true => [Heap::UniformTexelBuffers, Heap::StorageTexelBuffers],
                false => [Heap::SampledImages, Heap::StorageImages],
            };
            texture.sampled().into_iter().for_each(|it| heaps.put(sampled, first, it));
            for level in (0..levels).filter(|_| writable) {
                heaps.put(storage, first + level, texture.storage(level));
            }
        }
        texture.0.elements.iter().for_each(|it| it.list(texture.id().0, texture.uses()));
        Ok(texture)
    }

    /// Whether a texture like this one could be writable.
    pub(crate) fn can_write(&self, description: &TextureDescription) -> bool {
        let [image, buffer] = self.gpu().format_features(description.format);
        match description.dimension {
            Dimension::Buffer => buffer.contains(Can::STORAGE_TEXEL_BUFFER),
            _ => image.contains(Can::STORAGE_IMAGE) && description.samples == 1,
        }
    }

    fn texel_buffer(&self, description: &TextureDescription, can: Can) -> Result<Backing> {
        let (gpu, format, texels) = (self.gpu(), description.format, description.size[0]);
        gpu.check_format(format, can, (Can::UNIFORM_TEXEL_BUFFER, "texture buffers"))?;
        if description.writable {
            gpu.check_format(format, can, (Can::STORAGE_TEXEL_BUFFER, "writable texture buffers"))?;
        }
        let most = gpu.all_limits().max_texel_buffer_elements;
        check_limit(texels as usize, "texels in a texture buffer", most)?;
        let buffer = self.buffer(u64::from(texels) * format.bytes() as u64)?;
        let info = vk::BufferViewCreateInfo::default()
            .buffer(buffer.span(&self.shared)?.handle)
            .format(vulkan(format))
            .range(buffer.len());
        // SAFETY: the range is the buffer's, and the format has been checked.
        let made = unsafe { gpu.raw.create_buffer_view(&info, None) };
        let view = Owned::new(&self.shared, made, "make a view", ash::Device::destroy_buffer_view)?;
        Ok(Backing::Buffer { view, buffer })
    }

    fn image(&self, description: &TextureDescription, can: Can) -> Result<Backing> {
        let (gpu, aspects) = (self.gpu(), description.aspects());
        if description.dimension == Dimension::Cube && description.arrayed {
            gpu.require("imageCubeArray")?;
        }
        let info = image_info(gpu, description, can)?;
        // SAFETY: the device has said that it can make the image, which gets the memory it needs.
        let image = unsafe {
            let handle = check(gpu.raw.create_image(&info, None), "make an image")?;
            let mut image = Image {
                shared: self.shared.clone(),
                handle,
                aspects,
                memory: Allocation::default(),
            };
            let needs = gpu.raw.get_image_memory_requirements(handle);
            image.memory = gpu.allocate(needs, MemoryLocation::GpuOnly, false)?;
            let (memory, offset) = (image.memory.memory(), image.memory.offset());
            check(gpu.raw.bind_image_memory(handle, memory, offset), "bind memory")?;
            image
        };
        lock(&self.shared.fresh).insert(Fresh::Image(image.handle, aspects));
        // A shader samples the depth of a format that has stencil too.
        let first_aspect = vk::ImageAspectFlags::from_raw(1 << aspects.as_raw().trailing_zeros());
        let view = |levels| {
            let layers = 0..description.layers;
            image.view(description.format, description.view_type(), first_aspect, levels, layers)
        };
        let is_sampled = info.usage.contains(vk::ImageUsageFlags::SAMPLED);
        let sampled = is_sampled.then(|| view(0..description.levels)).transpose()?;
        let levels = (0..description.levels).filter(|_| description.writable);
        let levels = levels.map(|level| view(level..level + 1)).collect::<Result<_>>()?;
        Ok(Backing::Image { sampled, levels, image })
    }
}

/// How to make an image, if the device can.
fn image_info(
    gpu: &Gpu,
    description: &TextureDescription,
    can: Can,
) -> Result<vk::ImageCreateInfo<'static>> {
    type Usage = vk::ImageUsageFlags;
    let &TextureDescription {
        format, size: [width, height, depth], layers, levels, samples, ..
    } = description;
    let (target, can_be_target) = match format.is_color() {
        true => (Usage::COLOR_ATTACHMENT | Usage::INPUT_ATTACHMENT, Can::COLOR_ATTACHMENT),
        false => (Usage::DEPTH_STENCIL_ATTACHMENT, Can::DEPTH_STENCIL_ATTACHMENT),
    };
    let is_sampled = can.contains(Can::SAMPLED_IMAGE) || !description.is_target;
    let mut usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    for (is_wanted, flags, needed) in [
        (is_sampled, Usage::SAMPLED, (Can::SAMPLED_IMAGE, "textures")),
        (description.writable, Usage::STORAGE, (Can::STORAGE_IMAGE, "writable textures")),
        (description.is_target, target, (can_be_target, "render targets")),
    ] {
        if is_wanted {
            gpu.check_format(format, can, needed)?;
            usage |= flags;
        }
    }
    let is_cube = description.dimension == Dimension::Cube;
    let info = vk::ImageCreateInfo::default()
        .flags(if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() })
        .image_type(vk::ImageType::from_raw(description.shape().axes() as i32 - 1))
        .format(vulkan(format))
        .extent(vk::Extent3D { width, height, depth })
        .mip_levels(levels)
        .array_layers(layers)
        .samples(vk::SampleCountFlags::from_raw(samples))
        .usage(usage);
    // SAFETY: a query.
    let most = unsafe {
        gpu.physical.instance.get_physical_device_image_format_properties(
            gpu.physical.handle,
            info.format,
            info.image_type,
            info.tiling,
            usage,
            info.flags,
        )
    };
    let fits = most.is_ok_and(|most| {
        let largest = most.max_extent;
        (width <= largest.width && height <= largest.height && depth <= largest.depth)
            && levels <= most.max_mip_levels
            && layers <= most.max_array_layers
            && most.sample_counts.contains(info.samples)
    });
    if !fits {
        let (device, texture) = (gpu.physical.name(), description.outline().describe());
        return Err(Error::unsupported(format!("{device} has no image {texture} for {usage:?}")));
    }
    Ok(info)
}

impl Image {
    /// The levels and layers must be the image's, and suit the type.
    pub fn view(
        &self,
        format: Format,
        ty: vk::ImageViewType,
        aspect_mask: vk::ImageAspectFlags,
        levels: Range<u32>,
        layers: Range<u32>,
    ) -> Result<Owned<vk::ImageView>> {
        let range = vk::ImageSubresourceRange {
            aspect_mask,
            base_mip_level: levels.start,
            level_count: levels.len() as u32,
            base_array_layer: layers.start,
            layer_count: layers.len() as u32,
        };
        let info = vk::ImageViewCreateInfo::default()
            .image(self.handle)
            .view_type(ty)
            .format(vulkan(format))
            .subresource_range(range);
        // SAFETY: the caller has checked the view against the image.
        let made = unsafe { self.shared.gpu.raw.create_image_view(&info, None) };
        Owned::new(&self.shared, made, "make a view", ash::Device::destroy_image_view)
    }
}

impl Texture {
    /// What it was made from.
    pub fn description(&self) -> &TextureDescription {
        &self.0.description
    }

    /// What to write into an argument buffer for it, whichever shader uses it and how. Keep the
    /// texture until the last commands that use the id have been begun.
    pub fn id(&self) -> TextureId {
        self.0.id
    }

    pub(super) fn shared(&self) -> &Arc<Shared> {
        &self.0.shared
    }

    pub(super) fn backing(&self) -> &Backing {
        &self.0.backing
    }

    /// Refuses a use that the device does not have for its format.
    pub(super) fn check_use(&self, needed: (Can, &str)) -> Result<()> {
        self.0.shared.gpu.check_format(self.0.description.format, self.0.can, needed)
    }

    /// What a confined module may do with it.
    fn uses(&self) -> u32 {
        let description @ &TextureDescription { format, writable, .. } = self.description();
        let able = [
            (uses::SAMPLED, self.sampled().is_some()),
            (uses::STORAGE, writable),
            (uses::ATOMIC, (format.bits, format.bytes()) == (32, 4)),
        ];
        let ty = uses::texture_type(description.shape(), format.numeric());
        able.into_iter().filter(|it| it.1).fold(ty, |all, it| all | it.0)
    }

    /// The descriptor through which a shader samples or reads it.
    pub(super) fn sampled(&self) -> Option<Contents> {
        match self.backing() {
            Backing::Image { sampled, .. } => sampled.as_ref().map(|it| Contents::view(it.handle)),
            Backing::Buffer { view, .. } => Some(Contents::Texels(view.handle)),
        }
    }

    /// The one through which a shader writes a level, or the last if it has fewer. It must be writable.
    pub(super) fn storage(&self, level: u32) -> Contents {
        match self.backing() {
            Backing::Image { levels, .. } => {
                Contents::view(levels[(level as usize).min(levels.len() - 1)].handle)
            }
            Backing::Buffer { view, .. } => Contents::Texels(view.handle),
        }
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Texture").field(self.description()).finish()
    }
}
