//! The modules and the layout of a compute or render pipeline, and the Vulkan pipelines that have
//! been built from them.

use super::driver_cache::DriverCache;
use super::gpu::{HEAP_FEATURES, lock};
use super::handle::Runtime;
use super::heaps::{Heaps, vulkan_type};
use super::rays::structure_in;
use super::sampler::Sampler;
use super::shared::Owned;
use crate::engines::vulkan::status::{check_limit, validated};
use crate::error::{Error, Result};
use crate::interface::{
    Descriptor, DescriptorKind, DescriptorType, DeviceDescription, InterlockedFetch, Layout,
    LayoutBinding, RayRecord, Reflection,
};
use ash::prelude::VkResult;
use ash::vk;
use hashbrown::HashMap;
use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

/// The most Vulkan pipelines that one program keeps. It starts afresh when it has more.
const KEPT_PIPELINES: usize = 4096;

/// How a module takes one of Metal's buffers.
#[derive(Clone, Copy)]
pub enum Taken {
    Buffer,
    /// As push constants.
    Pushed,
    /// As the record of this kind of acceleration structure.
    Structure(RayRecord),
}

impl Taken {
    fn by(descriptor: &Descriptor) -> Self {
        match descriptor.layout.as_ref().and_then(structure_in) {
            Some(kind) => Self::Structure(kind),
            None if descriptor.kind.descriptor_type().is_none() => Self::Pushed,
            None => Self::Buffer,
        }
    }
}

/// One stage.
pub struct Module {
    pub reflection: Reflection,
    pub handle: Owned<vk::ShaderModule>,
    /// One for each of its `constexpr` samplers.
    pub samplers: Vec<Sampler>,
    /// The positions of the descriptors that it uses, and finds in no heap or table.
    pub own_descriptors: Vec<usize>,
    /// The index in Metal of each buffer that it needs, and how it takes it.
    pub buffers: Vec<(u32, Taken)>,
    /// The positions of the descriptors of the textures and samplers that it needs.
    pub handles: Vec<usize>,
    /// Whether it takes a list of what it may reach.
    pub is_confined: bool,
    /// The heaps, if that list must say what they hold.
    pub listed_heaps: Option<Arc<Heaps>>,
}

pub struct Program {
    pub runtime: Runtime,
    pub modules: Vec<Module>,
    pub layout: Owned<vk::PipelineLayout>,
    /// The layout of each set. The runtime's heaps have their own.
    pub sets: Vec<Option<Owned<vk::DescriptorSetLayout>>>,
    pub pushed_to: vk::ShaderStageFlags,
    cache: Option<DriverCache>,
}

impl Program {
    pub fn new(runtime: &Runtime, stages: &[(&[u32], &Reflection)]) -> Result<Self> {
        let (shared, gpu) = (&runtime.shared, runtime.gpu());
        for (_, reflection) in stages {
            runtime.description().check(reflection)?;
            let mut needs = reflection.features.iter().chain(&reflection.extensions);
            needs.try_for_each(|name| gpu.require(name))?;
            if reflection.buffer_offsets.is_some() {
                return Err(translate_again(reflection));
            }
        }
        let described = Layout::of(&stages.iter().map(|it| it.1).collect::<Vec<_>>())?;
        let most = gpu.all_limits().max_bound_descriptor_sets;
        check_limit(described.set_count() as usize, "descriptor sets", most)?;
        let size = described.push_constant_bytes;
        check_limit(size as usize, "bytes of push constants", gpu.limits.push_constant_bytes)?;
        validated(|| {
            let in_set = |set| described.bindings.iter().filter(move |it| it.set == set).copied();
            // The first stage of a pipeline of patches has no table, whatever the others have.
            let last = stages[stages.len() - 1].1;
            let sets = (0..described.set_count())
                .map(|set| set_layout(runtime, &in_set(set).collect::<Vec<_>>(), last));
            let sets = sets.collect::<Result<Vec<_>>>()?;
            let heaps = runtime.heaps.as_ref().map(|heaps| &heaps.layout);
            let handles: Vec<_> =
                sets.iter().flat_map(|it| it.as_ref().or(heaps)).map(|it| it.handle).collect();
            let pushed_to = vk::ShaderStageFlags::from_raw(described.push_constant_stages);
            let pushed = [vk::PushConstantRange { stage_flags: pushed_to, offset: 0, size }];
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&handles)
                .push_constant_ranges(&pushed[..usize::from(size != 0)]);
            // SAFETY: `info` points only to locals.
            let made = unsafe { gpu.raw.create_pipeline_layout(&info, None) };
            let layout = Owned::new(
                shared,
                made,
                "lay out a pipeline",
                ash::Device::destroy_pipeline_layout,
            )?;
            let modules = stages.iter().map(|&(words, it)| Module::new(runtime, words, it));
            let modules = modules.collect::<Result<_>>()?;
            let words = stages.iter().map(|it| it.0);
            let cache = runtime.cache.as_ref().map(|it| DriverCache::new(it, gpu, words));
            Ok(Self { runtime: runtime.clone(), modules, layout, sets, pushed_to, cache })
        })
    }

    /// Has `build` make one Vulkan pipeline, through the runtime's cache if it has one. The `variant`
    /// is all that sets it apart from the program's others.
    pub fn build(
        &self,
        variant: &dyn std::fmt::Debug,
        build: impl FnOnce(
            vk::PipelineCache,
        ) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<Owned<vk::Pipeline>> {
        let build = |cache| -> VkResult<_> { build(cache).map(|all| all[0]).map_err(|it| it.1) };
        let made = match &self.cache {
            Some(cache) => cache.build(self.runtime.gpu(), variant, build),
            None => build(vk::PipelineCache::null()),
        };
        Owned::new(&self.runtime.shared, made, "build the pipeline", ash::Device::destroy_pipeline)
    }

    pub fn interlocked_fetch(&self) -> Option<&InterlockedFetch> {
        self.modules.iter().find_map(|it| it.reflection.interlocked_fetch())
    }

    /// The colours that its fragment function takes as storage images, and not as attachments.
    pub fn interlocked_colors(&self) -> &[u32] {
        self.interlocked_fetch().map_or(&[], |it| &it.colors)
    }

    /// Whether its fragment function reads an input attachment.
    pub fn fetches(&self) -> bool {
        self.modules.iter().flat_map(|it| &it.reflection.descriptors).any(|it| it.is_fetched())
    }
}

fn translate_again(reflection: &Reflection) -> Error {
    let entry = &reflection.entry;
    Error::usage(format!(
        "this module of `{entry}` binds as an older release did: translate it again"
    ))
}

/// The layout of one set; `None` for the heaps.
fn set_layout(
    runtime: &Runtime,
    bindings: &[LayoutBinding],
    reflection: &Reflection,
) -> Result<Option<Owned<vk::DescriptorSetLayout>>> {
    if bindings.iter().any(|it| it.count == 0) {
        if bindings.len() != crate::interface::Heap::ALL.len()
            || bindings.iter().any(|it| it.count != 0)
        {
            return Err(Error::usage(format!(
                "the heaps of `{}` need a set of their own",
                reflection.entry
            )));
        }
        HEAP_FEATURES.iter().try_for_each(|feature| runtime.gpu().require(feature))?;
        return Ok(None);
    }
    let flags = bindings.iter().map(|it| match it.partially_bound {
        true => vk::DescriptorBindingFlags::PARTIALLY_BOUND,
        false => Default::default(),
    });
    let flags: Vec<_> = flags.collect();
    let bindings = bindings.iter().map(|it| {
        // A dynamic offset moves a table, so that launches share a set.
        let ty = match it.descriptor_type {
            DescriptorType::StorageBuffer if reflection.table.is_some() => {
                vk::DescriptorType::STORAGE_BUFFER_DYNAMIC
            }
            other => vulkan_type(other),
        };
        vk::DescriptorSetLayoutBinding::default()
            .binding(it.binding)
            .descriptor_type(ty)
            .descriptor_count(it.count)
            .stage_flags(vk::ShaderStageFlags::from_raw(it.stages))
    });
    let bindings: Vec<_> = bindings.collect();
    let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
    let info =
        vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings).push_next(&mut flags);
    // SAFETY: `info` points only to locals, and its bindings are distinct.
    let made = unsafe { runtime.gpu().raw.create_descriptor_set_layout(&info, None) };
    Owned::new(&runtime.shared, made, "lay out a set", ash::Device::destroy_descriptor_set_layout)
        .map(Some)
}

impl Module {
    fn new(runtime: &Runtime, words: &[u32], reflection: &Reflection) -> Result<Self> {
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        // SAFETY: the words come from our emitter.
        let made = unsafe { runtime.gpu().raw.create_shader_module(&info, None) };
        let handle = Owned::new(
            &runtime.shared,
            made,
            "load the module",
            ash::Device::destroy_shader_module,
        )?;
        let states = reflection.descriptors.iter().filter_map(|descriptor| match descriptor.kind {
            DescriptorKind::Sampler(sampler) if descriptor.index.is_none() => sampler.state,
            _ => None,
        });
        let samplers = states.map(|state| runtime.sampler(state)).collect::<Result<_>>()?;
        let all = &reflection.descriptors;
        let positions = |is_wanted: fn(&Descriptor) -> bool| {
            (0..all.len()).filter(|&position| is_wanted(&all[position])).collect()
        };
        let buffers = all.iter().filter(|it| it.is_needed() && it.kind.is_buffer());
        let is_confined = all.iter().any(|it| it.lists_reachable);
        let follows_ids = all.iter().any(|it| it.is_heap_of_members() && it.is_used());
        Ok(Self {
            is_confined,
            listed_heaps: runtime.heaps.clone().filter(|_| is_confined && follows_ids),
            own_descriptors: positions(|it| {
                it.is_used() && !it.kind.is_in_heap() && it.table_cell.is_none()
            }),
            buffers: buffers.filter_map(|it| Some((it.index?, Taken::by(it)))).collect(),
            handles: positions(|it| it.is_needed() && !it.kind.is_buffer() && !it.is_fetched()),
            reflection: reflection.clone(),
            handle,
            samplers,
        })
    }

    /// Its stage of a pipeline, which points to `required` if it must ask for a size of subgroup.
    pub fn stage_info<'a>(
        &self,
        device: &DeviceDescription,
        specialization: &'a vk::SpecializationInfo<'_>,
        required: &'a mut vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo<'_>,
    ) -> vk::PipelineShaderStageCreateInfo<'a> {
        let Reflection { stage, kernel, .. } = &self.reflection;
        let mut info = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::from_raw(stage.vulkan_flag()))
            .module(self.handle.handle)
            .name(c"main")
            .specialization_info(specialization);
        if let Some(lanes) = kernel.as_ref().and_then(|it| it.subgroup_size) {
            info.flags = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
            if device.can_require_subgroup_size_in(*stage) {
                required.required_subgroup_size = lanes;
                info = info.push_next(required);
            }
        }
        info
    }
}

/// The pipelines that have been built, by what they differ in.
pub struct Built<K>(Mutex<HashMap<K, Owned<vk::Pipeline>>>);

impl<K: Hash + Eq> Built<K> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn count(&self) -> usize {
        lock(&self.0).len()
    }

    /// The pipeline for a key, built now if it is new. Other threads can record meanwhile.
    pub fn get<Q: Hash + Eq + ToOwned<Owned = K> + ?Sized>(
        &self,
        key: &Q,
        build: impl FnOnce() -> Result<Owned<vk::Pipeline>>,
    ) -> Result<vk::Pipeline>
    where
        K: Borrow<Q>,
    {
        if let Some(known) = lock(&self.0).get(key) {
            return Ok(known.handle);
        }
        let new = validated(build)?;
        let mut all = lock(&self.0);
        if all.len() >= KEPT_PIPELINES {
            all.clear();
        }
        Ok(all.entry(key.to_owned()).or_insert(new).handle)
    }
}

/// The specialization constants of one stage, as Vulkan takes them.
pub struct Constants {
    entries: Vec<vk::SpecializationMapEntry>,
    data: Vec<u8>,
}

impl Constants {
    /// From each constant's id and value.
    pub fn new(constants: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let constants = std::collections::BTreeMap::from_iter(constants);
        let entry = |(&constant_id, index): (_, u32)| vk::SpecializationMapEntry {
            constant_id,
            offset: 4 * index,
            size: 4,
        };
        Self {
            entries: constants.keys().zip(0..).map(entry).collect(),
            data: constants.values().flat_map(|value| value.to_ne_bytes()).collect(),
        }
    }

    pub fn info(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.entries).data(&self.data)
    }
}
