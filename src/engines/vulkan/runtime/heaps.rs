//! The one set of heaps. A texture or a sampler is written into it when it is made.

use super::gpu::{HEAP_FEATURES, lock};
use super::shared::{LAYOUT, Owned, Shared};
use crate::engines::vulkan::status::check;
use crate::error::{Error, Result};
use crate::interface::{DescriptorType, Heap};
use ash::vk;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// How many elements the heaps have.
#[derive(Clone, Copy)]
pub struct HeapSizes {
    pub textures: u32,
    pub samplers: u32,
    /// The elements below this one are given out only to those who ask for them by number.
    pub reserved: u32,
}

impl HeapSizes {
    /// Devices allow as few as 4,000 samplers, and each of Metal's takes three.
    pub const USUAL: Self = Self { textures: 16 << 10, samplers: 1 << 10, reserved: 1 };
}

pub fn vulkan_type(ty: DescriptorType) -> vk::DescriptorType {
    vk::DescriptorType::from_raw(ty as i32)
}

/// What one descriptor refers to.
#[derive(Clone, Copy)]
pub enum Contents {
    Buffer(vk::DescriptorBufferInfo),
    Image(vk::DescriptorImageInfo),
    Texels(vk::BufferView),
}

impl Contents {
    pub fn view(view: vk::ImageView) -> Self {
        Self::Image(vk::DescriptorImageInfo::default().image_view(view).image_layout(LAYOUT))
    }

    pub fn sampler(sampler: vk::Sampler) -> Self {
        Self::Image(vk::DescriptorImageInfo::default().sampler(sampler))
    }

    /// The write that puts this in one element of a binding.
    pub fn write(
        &self,
        (set, binding, element): (vk::DescriptorSet, u32, u32),
        ty: vk::DescriptorType,
    ) -> vk::WriteDescriptorSet<'_> {
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(binding)
            .dst_array_element(element)
            .descriptor_type(ty);
        match self {
            Self::Buffer(info) => write.buffer_info(std::slice::from_ref(info)),
            Self::Image(info) => write.image_info(std::slice::from_ref(info)),
            Self::Texels(view) => write.texel_buffer_view(std::slice::from_ref(view)),
        }
    }
}

/// The elements for textures, or those for samplers.
struct Slots {
    taken: Mutex<Vec<bool>>,
    /// What each holds, as a [list of what is reachable](crate::interface::reachable) says it. This
    /// ends with the last one that holds anything.
    listed: Mutex<Vec<[u32; 2]>>,
}

pub struct Heaps {
    shared: Arc<Shared>,
    pub layout: Owned<vk::DescriptorSetLayout>,
    _pool: Owned<vk::DescriptorPool>,
    pub set: vk::DescriptorSet,
    /// Vulkan lets one thread at a time write a set.
    writing: Mutex<()>,
    textures: Arc<Slots>,
    samplers: Arc<Slots>,
    reserved: u32,
}

/// Some neighbouring elements, which are given back when this is dropped.
pub struct Elements {
    pub first: u32,
    count: u32,
    slots: Arc<Slots>,
    shared: Arc<Shared>,
}

impl Heaps {
    /// `None` on a device that cannot have them.
    pub fn new(shared: &Arc<Shared>, sizes: HeapSizes) -> Result<Option<Self>> {
        type Flags = vk::DescriptorBindingFlags;
        let raw = &shared.gpu.raw;
        if !HEAP_FEATURES.iter().all(|feature| shared.gpu.is_enabled(feature)) {
            return Ok(None);
        }
        let bindings = Heap::ALL.map(|heap| {
            let is_sampler = heap.descriptor_type() == DescriptorType::Sampler;
            vk::DescriptorSetLayoutBinding::default()
                .binding(heap as u32)
                .descriptor_type(vulkan_type(heap.descriptor_type()))
                .descriptor_count(if is_sampler { sizes.samplers } else { sizes.textures })
                .stage_flags(vk::ShaderStageFlags::ALL)
        });
        let flags =
            Flags::PARTIALLY_BOUND | Flags::UPDATE_AFTER_BIND | Flags::UPDATE_UNUSED_WHILE_PENDING;
        let flags = Heap::ALL.map(|_| flags);
        let mut flags =
            vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let info = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
            .bindings(&bindings)
            .push_next(&mut flags);
        let counts = bindings.map(|it| vk::DescriptorPoolSize {
            ty: it.descriptor_type,
            descriptor_count: it.descriptor_count,
        });
        let pool = vk::DescriptorPoolCreateInfo::default()
            .flags(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND)
            .max_sets(1)
            .pool_sizes(&counts);
        let doing = "make the heaps";
        // SAFETY: the structures point only to locals, and a device with these features takes
        // 500,000 such descriptors.
        unsafe {
            let made = raw.create_descriptor_set_layout(&info, None);
            let layout =
                Owned::new(shared, made, doing, ash::Device::destroy_descriptor_set_layout)?;
            let made = raw.create_descriptor_pool(&pool, None);
            let pool = Owned::new(shared, made, doing, ash::Device::destroy_descriptor_pool)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool.handle);
            let sets = raw.allocate_descriptor_sets(&info.set_layouts(&[layout.handle]));
            let none_taken = |count| {
                Arc::new(Slots {
                    taken: Mutex::new(vec![false; count as usize]),
                    listed: Mutex::default(),
                })
            };
            Ok(Some(Self {
                shared: shared.clone(),
                set: check(sets, doing)?[0],
                layout,
                _pool: pool,
                writing: Mutex::default(),
                textures: none_taken(sizes.textures),
                samplers: none_taken(sizes.samplers),
                reserved: sizes.reserved,
            }))
        }
    }

    /// Elements for a texture. It gets the `wanted` one if it needs only one and that is free.
    pub fn for_texture(&self, count: u32, wanted: Option<u32>) -> Result<Elements> {
        self.take(&self.textures, "textures and levels of writable ones", count, wanted)
    }

    pub fn for_sampler(&self, wanted: Option<u32>) -> Result<Elements> {
        self.take(&self.samplers, "samplers", 1, wanted)
    }

    fn take(
        &self,
        slots: &Arc<Slots>,
        what: &str,
        count: u32,
        wanted: Option<u32>,
    ) -> Result<Elements> {
        let mut all = lock(&slots.taken);
        let span = |first: u32| first as usize..(first + count) as usize;
        let is_free = |span: Range<usize>| all.get(span).is_some_and(|it| !it.contains(&true));
        let mut firsts =
            wanted.filter(|_| count == 1).into_iter().chain(self.reserved..all.len() as u32);
        let Some(first) = firsts.find(|&first| is_free(span(first))) else {
            return Err(Error::limit(format!("a runtime has room for {} {what}", all.len() - 1)));
        };
        all[span(first)].fill(true);
        Ok(Elements { first, count, slots: slots.clone(), shared: self.shared.clone() })
    }

    /// The words of each texture and of each sampler, for a list of what is reachable.
    pub fn listed(&self) -> [Vec<[u32; 2]>; 2] {
        [&self.textures, &self.samplers].map(|slots| lock(&slots.listed).clone())
    }

    /// Fills an element that was just taken.
    pub fn put(&self, heap: Heap, element: u32, contents: Contents) {
        let write =
            contents.write((self.set, heap as u32, element), vulkan_type(heap.descriptor_type()));
        let _writing = lock(&self.writing);
        // SAFETY: no work uses the element, since it was free.
        unsafe { self.shared.gpu.raw.update_descriptor_sets(&[write], &[]) }
    }
}

impl Elements {
    /// Lets confined modules use what has been put there, under this id.
    pub fn list(&self, id: u64, uses: u32) {
        let (mut listed, first) = (lock(&self.slots.listed), self.first as usize);
        let length = listed.len().max(first + 1);
        listed.resize(length, [0; 2]);
        listed[first] = [(id >> 32) as u32, uses];
    }
}

/// They must be dropped before what they hold. Each recording that has found that listed was then
/// begun early enough to keep it.
impl Drop for Elements {
    fn drop(&mut self) {
        let span = self.first as usize..(self.first + self.count) as usize;
        let mut listed = lock(&self.slots.listed);
        listed.get_mut(span.start).into_iter().for_each(|it| *it = [0; 2]);
        while listed.pop_if(|last| *last == [0; 2]).is_some() {}
        drop(listed);
        let slots = self.slots.clone();
        self.shared.retire(move |_| lock(&slots.taken)[span].fill(false));
    }
}
