//! The Vulkan sampler for a state that reflection gives.

use super::Result;
use ash::vk;
use metal2vulkan::reflection::{Address, Border, Filter, Reduction, Sampler, SamplerState};

pub fn create_info(
    state: &SamplerState,
    usage: &Sampler,
) -> Result<vk::SamplerCreateInfo<'static>> {
    if usage.compares || state.max_anisotropy > 1 || state.reduction != Reduction::Average {
        return Err("this host has no comparing, anisotropic or reducing samplers".into());
    }
    let [u, v, w] = state.address.map(|address| match address {
        Address::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Address::Repeat => vk::SamplerAddressMode::REPEAT,
        Address::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
        _ => vk::SamplerAddressMode::CLAMP_TO_BORDER,
    });
    let filter = |it| if it == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    // Vulkan's way to sample level 0 alone and still tell magnifying from minifying.
    let (mipmap_mode, min_lod, max_lod) = match state.mip_filter {
        None => (vk::SamplerMipmapMode::NEAREST, 0.0, 0.25),
        Some(Filter::Linear) => (vk::SamplerMipmapMode::LINEAR, state.min_lod, state.max_lod),
        Some(_) => (vk::SamplerMipmapMode::NEAREST, state.min_lod, state.max_lod),
    };
    let border_color = match (state.border, usage.integer) {
        (Border::OpaqueWhite, false) => vk::BorderColor::FLOAT_OPAQUE_WHITE,
        (Border::OpaqueWhite, true) => vk::BorderColor::INT_OPAQUE_WHITE,
        (Border::OpaqueBlack, false) => vk::BorderColor::FLOAT_OPAQUE_BLACK,
        (Border::OpaqueBlack, true) => vk::BorderColor::INT_OPAQUE_BLACK,
        (_, false) => vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
        (_, true) => vk::BorderColor::INT_TRANSPARENT_BLACK,
    };
    // Coordinates stay normalised: the module converts pixel coordinates itself.
    Ok(vk::SamplerCreateInfo {
        mag_filter: filter(state.mag_filter),
        min_filter: filter(state.min_filter),
        mipmap_mode,
        address_mode_u: u,
        address_mode_v: v,
        address_mode_w: w,
        mip_lod_bias: state.lod_bias,
        min_lod,
        max_lod,
        border_color,
        ..Default::default()
    })
}
