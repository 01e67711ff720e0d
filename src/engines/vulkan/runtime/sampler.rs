//! Samplers, from Metal's description of them.

use super::gpu::lock;
use super::handle::{Runtime, SamplerForms};
use super::heaps::Contents;
use super::shared::{Owned, Shared};
use crate::air::{Address, Compare, Filter, Reduction, SamplerState};
use crate::engines::vulkan::status::validated;
use crate::error::Result;
use crate::interface::reachable::uses;
use crate::interface::{self, Heap, SamplerId};
use ash::vk;
use std::fmt;
use std::sync::{Arc, Weak};

/// A Vulkan sampler serves only one way of sampling, so each of Metal's takes one for each.
const FORMS: [Heap; 3] = [Heap::Samplers, Heap::ComparingSamplers, Heap::IntegerSamplers];

/// A sampler on the device. Clones share it.
#[derive(Clone)]
pub struct Sampler(Arc<SamplerForms>);

impl Runtime {
    /// A sampler. Those with equal states are one on the device, and have one id.
    ///
    /// # Errors
    /// If the device lacks its kind of filter, or has too many samplers.
    pub fn sampler(&self, state: SamplerState) -> Result<Sampler> {
        let mut known = lock(&self.samplers);
        known.retain(|forms| forms.strong_count() != 0);
        if let Some(forms) = known.iter().filter_map(Weak::upgrade).find(|it| it.state == state) {
            return Ok(Sampler(forms));
        }
        let sampler = self.sampler_at(state, None)?;
        known.push(Arc::downgrade(&sampler.0));
        Ok(sampler)
    }

    /// Makes a new one, at this element of the heaps if that is free.
    pub(crate) fn sampler_at(&self, state: SamplerState, wanted: Option<u32>) -> Result<Sampler> {
        validated(|| {
            let element = self.heaps.as_ref().map(|heaps| heaps.for_sampler(wanted)).transpose()?;
            let handles = FORMS.iter().map(|&form| make(&self.shared, state, form));
            let handles = handles.collect::<Result<Vec<_>>>()?;
            if let Some((heaps, element)) = self.heaps.as_ref().zip(element.as_ref()) {
                for (form, sampler) in FORMS.into_iter().zip(&handles) {
                    heaps.put(form, element.first, Contents::sampler(sampler.handle));
                }
                element.list(SamplerId::new(element.first, &state).0, uses::SAMPLED);
            }
            Ok(Sampler(Arc::new(SamplerForms {
                shared: self.shared.clone(),
                state,
                handles,
                element,
            })))
        })
    }
}

impl Sampler {
    /// What to write into an argument buffer for it.
    pub fn id(&self) -> SamplerId {
        SamplerId::new(self.0.element.as_ref().map_or(1, |it| it.first), &self.0.state)
    }

    pub(super) fn state(&self) -> &SamplerState {
        &self.0.state
    }

    pub(super) fn shared(&self) -> &Arc<Shared> {
        &self.0.shared
    }

    /// The form for a descriptor.
    pub(super) fn contents(&self, usage: &interface::Sampler) -> Contents {
        let form = if usage.compares { 1 } else { 2 * usize::from(usage.integer) };
        Contents::sampler(self.0.handles[form].handle)
    }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sampler").field(self.state()).finish()
    }
}

/// What a texture's format must have to be filtered as this state says, and its name.
pub fn filter_feature(state: &SamplerState) -> Option<(vk::FormatFeatureFlags, &'static str)> {
    type Can = vk::FormatFeatureFlags;
    let filters = [Some(state.mag_filter), Some(state.min_filter), state.mip_filter];
    filters.contains(&Some(Filter::Linear)).then_some(match state.reduction {
        Reduction::Average => (Can::SAMPLED_IMAGE_FILTER_LINEAR, "linear filter"),
        Reduction::Minimum | Reduction::Maximum => {
            (Can::SAMPLED_IMAGE_FILTER_MINMAX, "minimum or maximum filter")
        }
    })
}

pub fn compare_op(compare: Compare) -> vk::CompareOp {
    match compare {
        Compare::Less => vk::CompareOp::LESS,
        Compare::LessEqual => vk::CompareOp::LESS_OR_EQUAL,
        Compare::Greater => vk::CompareOp::GREATER,
        Compare::GreaterEqual => vk::CompareOp::GREATER_OR_EQUAL,
        Compare::Equal => vk::CompareOp::EQUAL,
        Compare::NotEqual => vk::CompareOp::NOT_EQUAL,
        Compare::Always => vk::CompareOp::ALWAYS,
        Compare::Never => vk::CompareOp::NEVER,
    }
}

/// Makes one form of a sampler. Its coordinates are normalised, whatever `state` says.
fn make(shared: &Arc<Shared>, state: SamplerState, form: Heap) -> Result<Owned<vk::Sampler>> {
    let (compares, integer) = (form == Heap::ComparingSamplers, form == Heap::IntegerSamplers);
    let (gpu, state) = (&shared.gpu, if integer { state.unfiltered() } else { state });
    let limits = gpu.all_limits();
    let filter = |it| if it == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let [u, v, w] = state.address.map(|address| match address {
        Address::ClampToBorder => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        Address::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Address::Repeat => vk::SamplerAddressMode::REPEAT,
        Address::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
    });
    // Pixel coordinates read the first level, as if they magnified it.
    let (mip_filter, min_filter, anisotropy) = match state.pixel_coordinates {
        true => (None, state.mag_filter, 1),
        false => (state.mip_filter, state.min_filter, state.max_anisotropy),
    };
    // A limit of a quarter keeps to level 0, and still tells minification from magnification.
    let most = if mip_filter.is_some() { f32::MAX } else { 0.25 };
    let mut info = vk::SamplerCreateInfo::default()
        .mag_filter(filter(state.mag_filter))
        .min_filter(filter(min_filter))
        .mipmap_mode(match mip_filter {
            Some(Filter::Linear) => vk::SamplerMipmapMode::LINEAR,
            _ => vk::SamplerMipmapMode::NEAREST,
        })
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .mip_lod_bias(
            state.lod_bias.clamp(-limits.max_sampler_lod_bias, limits.max_sampler_lod_bias),
        )
        .anisotropy_enable(anisotropy > 1 && gpu.is_enabled("samplerAnisotropy"))
        .max_anisotropy(limits.max_sampler_anisotropy.min(anisotropy as f32))
        .compare_enable(compares)
        .compare_op(compare_op(state.compare.unwrap_or(Compare::Never)))
        .min_lod(state.min_lod.min(most))
        .max_lod(state.max_lod.max(state.min_lod).min(most))
        // Vulkan lists the colours in Metal's order, each as floats and then as integers.
        .border_color(vk::BorderColor::from_raw(2 * state.border as i32 + i32::from(integer)));
    let mut reduction =
        vk::SamplerReductionModeCreateInfo::default().reduction_mode(match state.reduction {
            Reduction::Minimum => vk::SamplerReductionMode::MIN,
            _ => vk::SamplerReductionMode::MAX,
        });
    if state.reduction != Reduction::Average && !compares {
        gpu.require("samplerFilterMinmax")?;
        info = info.push_next(&mut reduction);
    }
    // SAFETY: `info` points only to locals, and keeps within the device's limits.
    let made = unsafe { gpu.raw.create_sampler(&info, None) };
    Owned::new(shared, made, "make a sampler", ash::Device::destroy_sampler)
}
