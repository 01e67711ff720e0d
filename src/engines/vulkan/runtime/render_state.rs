//! Builds a Vulkan graphics pipeline, from a translated pipeline's fixed state and a draw's own.

use super::gpu::Gpu;
use super::pass::Formats;
use super::program::{Constants, Program};
use super::sampler::compare_op;
use super::shared::Owned;
use crate::air::{Compare, Stage};
use crate::engines::launch::{BlendFactor, Face, Primitive};
use crate::engines::vulkan::status::check_limit;
use crate::error::{Error, Result};
use crate::interface::{FixedState, Format, Numeric, spec_id};
use ash::vk;

/// The state of a draw that a translated pipeline leaves open, and that Vulkan builds into its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DrawState {
    /// What the vertices form.
    pub primitive: Primitive,
    /// The triangles to leave out.
    pub cull: Option<Face>,
    /// Triangles face the front when counter-clockwise, and not when clockwise as is Metal's way.
    pub counter_clockwise: bool,
    /// The factors of a fragment's colour and of the target's, which are then added.
    pub blend: Option<[BlendFactor; 2]>,
    /// When a fragment passes against the depth attachment.
    pub depth_test: Compare,
    /// Whether a fragment that passes replaces the depth.
    pub writes_depth: bool,
    /// When a reference passes against the stencil attachment. One that passes replaces it.
    pub stencil_test: Compare,
}

/// Triangles, with no culling, blending or test.
impl Default for DrawState {
    fn default() -> Self {
        Self {
            primitive: Primitive::Triangles,
            cull: None,
            counter_clockwise: false,
            blend: None,
            depth_test: Compare::Always,
            writes_depth: true,
            stencil_test: Compare::Always,
        }
    }
}

/// All that the Vulkan pipelines of one translated pipeline differ in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub state: DrawState,
    pub viewports: u32,
    /// The vertices go to a buffer by transform feedback, and nothing is rasterised.
    pub captures: bool,
    /// What each stage's plan has set.
    pub specialization: Vec<Vec<(u32, u32)>>,
    /// The stride of each vertex binding. Vulkan 1.2 cannot take one as dynamic state.
    pub strides: Vec<u32>,
    /// The pass has attachments for an imageblock of this many bytes a pixel, beyond the pipeline's.
    pub imageblock_bytes: u32,
}

/// The formats of the attachments that a pipeline was translated for.
pub fn formats(fixed: &FixedState) -> Result<Formats> {
    let format = |number: u32| vk::Format::from_raw(number as i32);
    let depth_stencil = match (fixed.depth_format, fixed.stencil_format) {
        (0, 0) => None,
        (one, 0) | (0, one) => Some(format(one)),
        (depth, stencil) if depth == stencil => Some(format(depth)),
        _ => return Err(Error::unsupported("depth and stencil in separate textures")),
    };
    let colors = fixed.colors.iter().chain(&fixed.interlocked_colors);
    let mut colors: Vec<_> = colors.map(|it| (it.index, format(it.format))).collect();
    colors.sort();
    Ok(Formats { colors, depth_stencil, samples: fixed.samples })
}

/// Refuses the formats and limits of a fixed state that the device does not have.
pub fn check(gpu: &Gpu, fixed: &FixedState) -> Result<()> {
    type Can = vk::FormatFeatureFlags;
    let limits = gpu.all_limits();
    let targets =
        fixed.colors.iter().map(|it| (it.format, 0, (Can::COLOR_ATTACHMENT, "render targets")));
    let tests = [fixed.depth_format, fixed.stencil_format]
        .map(|it| (it, 0, (Can::DEPTH_STENCIL_ATTACHMENT, "render targets")));
    let attributes =
        fixed.vertex_attributes.iter().map(|it| (it.format, 1, (Can::VERTEX_BUFFER, "attributes")));
    for (number, kind, needed) in targets.chain(tests).chain(attributes).filter(|it| it.0 != 0) {
        let format = Format::from_vulkan(number)?;
        gpu.check_format(format, gpu.format_features(format)[kind], needed)?;
    }
    check_limit(fixed.vertex_bindings.len(), "vertex buffers", limits.max_vertex_input_bindings)?;
    for attribute in &fixed.vertex_attributes {
        let most = limits.max_vertex_input_attribute_offset;
        check_limit(attribute.offset as usize, "bytes before an attribute", most)?;
    }
    Ok(())
}

pub fn build(
    program: &Program,
    fixed: &FixedState,
    variant: &Variant,
) -> Result<Owned<vk::Pipeline>> {
    let (shared, state) = (&program.runtime.shared, &variant.state);
    let formats = formats(fixed)?.with_imageblock(variant.imageblock_bytes);
    let formats = formats.without(program.interlocked_colors());
    let constants = variant.specialization.iter().map(|planned| {
        Constants::new(planned.iter().copied().chain([(spec_id::SAMPLE_COUNT, fixed.samples)]))
    });
    let constants: Vec<_> = constants.collect();
    let specializations: Vec<_> = constants.iter().map(Constants::info).collect();
    let discards = fixed.rasterizer_discard || variant.captures;
    let mut sizes = vec![Default::default(); specializations.len()];
    let stages = program.modules.iter().zip(specializations.iter().zip(&mut sizes));
    let stages = stages.filter(|(it, _)| !discards || it.reflection.stage != Stage::Fragment);
    let device = program.runtime.description();
    let stages: Vec<_> =
        stages.map(|(it, (constants, size))| it.stage_info(device, constants, size)).collect();

    let most = shared.gpu.all_limits().max_vertex_input_binding_stride;
    variant.strides.iter().try_for_each(|&it| check_limit(it as usize, "bytes of stride", most))?;
    let bindings = fixed.vertex_bindings.iter().zip(&variant.strides);
    let bindings = bindings.map(|(it, &stride)| vk::VertexInputBindingDescription {
        binding: it.binding,
        stride,
        input_rate: vk::VertexInputRate::from_raw(it.input_rate as i32),
    });
    let attributes = fixed.vertex_attributes.iter().map(|it| vk::VertexInputAttributeDescription {
        location: it.location,
        binding: it.binding,
        format: vk::Format::from_raw(it.format as i32),
        offset: it.offset,
    });
    let divisors = fixed.vertex_bindings.iter().filter(|it| it.divisor != 1);
    let divisors = divisors.map(|it| vk::VertexInputBindingDivisorDescriptionKHR {
        binding: it.binding,
        divisor: it.divisor,
    });
    let (bindings, attributes, divisors): (Vec<_>, Vec<_>, Vec<_>) =
        (bindings.collect(), attributes.collect(), divisors.collect());
    let mut divided = vk::PipelineVertexInputDivisorStateCreateInfoKHR::default()
        .vertex_binding_divisors(&divisors);
    let mut input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    if !divisors.is_empty() {
        input = input.push_next(&mut divided);
    }
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .primitive_restart_enable(state.primitive.is_strip())
        .topology(match fixed.patches {
            Some(_) => vk::PrimitiveTopology::PATCH_LIST,
            None => topology(state.primitive),
        });
    // The modules fetch the control points, so to Vulkan a patch is one vertex.
    let patches = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(1);
    let viewport = vk::PipelineViewportStateCreateInfo::default()
        .viewport_count(variant.viewports)
        .scissor_count(variant.viewports);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .rasterizer_discard_enable(discards)
        .front_face(if state.counter_clockwise {
            vk::FrontFace::COUNTER_CLOCKWISE
        } else {
            vk::FrontFace::CLOCKWISE
        })
        .cull_mode(match state.cull {
            None => vk::CullModeFlags::NONE,
            Some(Face::Front) => vk::CullModeFlags::FRONT,
            Some(Face::Back) => vk::CullModeFlags::BACK,
        })
        .line_width(1.0);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(fixed.samples))
        .sample_shading_enable(fixed.sample_shading)
        .min_sample_shading(1.0)
        .alpha_to_coverage_enable(fixed.alpha_to_coverage);
    let depth_stencil = depth_stencil(fixed, state);
    let blends = (0..formats.color_count()).map(|index| blending(&shared.gpu, fixed, state, index));
    let blends = blends.collect::<Result<Vec<_>>>()?;
    let mut blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
    if blends.len() > 1 {
        shared.gpu.require("independentBlend")?;
    }
    if program.fetches() {
        blend.flags =
            vk::PipelineColorBlendStateCreateFlags::RASTERIZATION_ORDER_ATTACHMENT_ACCESS_EXT;
    }
    let dynamic = [
        vk::DynamicState::VIEWPORT,
        vk::DynamicState::SCISSOR,
        vk::DynamicState::STENCIL_REFERENCE,
    ];
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
    let pass = formats.render_pass(shared, |_| false)?;
    let mut info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth_stencil)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(program.layout.handle)
        .render_pass(pass.handle);
    if program.modules[0].reflection.stage == Stage::Vertex {
        info = info.vertex_input_state(&input).input_assembly_state(&assembly);
    }
    if fixed.patches.is_some() {
        info = info.tessellation_state(&patches);
    }
    // SAFETY: `info` points only to locals and to the program's objects.
    let build = |cache| unsafe { shared.gpu.raw.create_graphics_pipelines(cache, &[info], None) };
    program.build(&(fixed, variant), build)
}

fn topology(primitive: Primitive) -> vk::PrimitiveTopology {
    match primitive {
        Primitive::Points => vk::PrimitiveTopology::POINT_LIST,
        Primitive::Lines => vk::PrimitiveTopology::LINE_LIST,
        Primitive::LineStrip => vk::PrimitiveTopology::LINE_STRIP,
        Primitive::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
        Primitive::TriangleStrip => vk::PrimitiveTopology::TRIANGLE_STRIP,
    }
}

fn blend_factor(factor: BlendFactor) -> vk::BlendFactor {
    use {BlendFactor::*, vk::BlendFactor as Vulkan};
    match factor {
        Zero => Vulkan::ZERO,
        One => Vulkan::ONE,
        SourceColor => Vulkan::SRC_COLOR,
        OneMinusSourceColor => Vulkan::ONE_MINUS_SRC_COLOR,
        SourceAlpha => Vulkan::SRC_ALPHA,
        OneMinusSourceAlpha => Vulkan::ONE_MINUS_SRC_ALPHA,
        DestinationColor => Vulkan::DST_COLOR,
        OneMinusDestinationColor => Vulkan::ONE_MINUS_DST_COLOR,
        DestinationAlpha => Vulkan::DST_ALPHA,
        OneMinusDestinationAlpha => Vulkan::ONE_MINUS_DST_ALPHA,
        Source1Color => Vulkan::SRC1_COLOR,
        OneMinusSource1Color => Vulkan::ONE_MINUS_SRC1_COLOR,
        Source1Alpha => Vulkan::SRC1_ALPHA,
        OneMinusSource1Alpha => Vulkan::ONE_MINUS_SRC1_ALPHA,
    }
}

/// How a fragment reaches one colour attachment. Integers are never blended.
fn blending(
    gpu: &Gpu,
    fixed: &FixedState,
    state: &DrawState,
    index: u32,
) -> Result<vk::PipelineColorBlendAttachmentState> {
    let color = fixed.colors.iter().find(|it| it.index == index && it.write_mask != 0);
    let Some(color) = color else { return Ok(Default::default()) };
    let format = Format::from_vulkan(color.format)?;
    let blend = state.blend.filter(|_| format.numeric() == Numeric::Float);
    if blend.is_some() {
        let needed = (vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND, "blending");
        gpu.check_format(format, gpu.format_features(format)[0], needed)?;
    }
    let [source, destination] =
        blend.map_or(Default::default(), |factors| factors.map(blend_factor));
    Ok(vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::from_raw(color.write_mask))
        .blend_enable(blend.is_some())
        .src_color_blend_factor(source)
        .src_alpha_blend_factor(source)
        .dst_color_blend_factor(destination)
        .dst_alpha_blend_factor(destination))
}

fn depth_stencil(
    fixed: &FixedState,
    state: &DrawState,
) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let stencil = vk::StencilOpState::default()
        .compare_op(compare_op(state.stencil_test))
        .pass_op(vk::StencilOp::REPLACE)
        .compare_mask(u32::MAX)
        .write_mask(u32::MAX);
    // A pipeline that has only one part of a joint format leaves the other alone.
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(fixed.depth_format != 0)
        .depth_write_enable(state.writes_depth)
        .depth_compare_op(compare_op(state.depth_test))
        .stencil_test_enable(fixed.stencil_format != 0)
        .front(stencil)
        .back(stencil)
}
