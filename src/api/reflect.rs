//! Derives the public [`Reflection`] from a finished program and what the emitter declared.
//!
//! This is the only place that builds one. No pass reads or writes a `Reflection`, so the format
//! that hosts store and the compiler's own tables can change apart.

use super::layouts::Layouts;
use super::matrix_shapes;
use crate::air::{self, Varyings};
use crate::emit::Emitted;
use crate::error::Result;
use crate::interface::{
    ByteRange, ConstantState, Descriptor, DescriptorKind, Dimension, Facts, FunctionConstant,
    Graphics, HandleMember, Image, Imageblock, Kernel, REFLECTION_VERSION, Reflection, Sampler,
    Table, TextureKind, ThreadgroupArgument, Threadgroups, facts, spec_id,
};
use crate::ir::Module;
use crate::passes::bindings::Places;
use crate::passes::facts::{Constant, ConstantSource};
use crate::passes::launch::facts_id;
use crate::passes::program::Program;
use crate::passes::resources::{ImageAccess, Member, Passing, ResourceData, ResourceKind};
use spirv::ExecutionMode;

pub fn reflect(program: &Program<'_>, layout: &Places, emitted: &Emitted) -> Result<Reflection> {
    let Program { module, entry, resources, options, .. } = program;
    let mut descriptors: Vec<Descriptor> = Vec::new();
    for (resource, data) in resources.iter().filter(|it| Some(it.0) != resources.table) {
        let mut new = descriptor(program, data, layout[resource])?;
        new.lists_reachable = Some(resource) == resources.reachable;
        // The module declares a heap once for each type, and the host has one binding for it.
        let is_same = |it: &&mut Descriptor| {
            it.is_heap_of_members() && new.is_heap_of_members() && it.binding == new.binding
        };
        match descriptors.iter_mut().find(is_same) {
            Some(heap) => {
                (heap.read, heap.written) = (heap.read | new.read, heap.written | new.written)
            }
            None => descriptors.push(new),
        }
    }
    let compared = |(_, data): (_, &ResourceData)| match &data.kind {
        ResourceKind::Buffer(buffer) => data.slot().filter(|_| buffer.compared),
        ResourceKind::Image(_) | ResourceKind::Sampler(_) => None,
    };
    let table = resources.table.map(|table| {
        let (set, binding) = layout[table];
        Table { set, binding, cells: resources.table_cells, bindings: options.bindings }
    });
    let requirements = &emitted.requirements;
    let mut features = requirements.features.clone();
    // A host needs addresses to fill a table, even if the module follows none.
    features.extend(table.is_some().then_some("bufferDeviceAddress"));
    let mut properties = requirements.properties.clone();
    if features.contains("cooperativeMatrix") {
        properties.extend(matrix_shapes::needed(program));
    }
    let (vulkan_version, extensions) =
        requirements.version_and_extensions(options.target.vulkan_version);
    Ok(Reflection {
        version: REFLECTION_VERSION,
        entry: entry.name.clone(),
        stage: entry.stage,
        descriptors,
        handles: resources.members.iter().map(|member| handle(member, layout)).collect(),
        compared_buffers: resources.iter().filter_map(compared).collect(),
        overlap_id: resources.minds_overlap.then_some(spec_id::OVERLAP),
        table,
        buffer_offsets: None,
        linking: None,
        function_constants: program.constants.iter().map(|it| constant(module, it)).collect(),
        kernel: program.threadgroups.as_ref().map(kernel),
        graphics: entry.stage.info().is_drawn.then(|| graphics(program, emitted)),
        imageblock_bytes: resources.imageblock_bytes,
        trace: program.trace.clone(),
        vulkan_version,
        features: features.into_iter().map(String::from).collect(),
        extensions,
        properties: properties.into_iter().collect(),
    })
}

fn descriptor(
    program: &Program<'_>,
    data: &ResourceData,
    (set, binding): (u32, u32),
) -> Result<Descriptor> {
    let (slot, buffer) = (data.slot(), data.kind.buffer());
    let declared = buffer.and_then(|it| it.declared.as_ref());
    let layout = declared.map(|it| Layouts::new(&program.module).of(&data.type_name, it));
    let touched = if data.is_used() { data.touched } else { Some(ByteRange::default()) };
    let facts_id = slot.and_then(|slot| facts_id(data.kind.class(), slot));
    let is_measured = program.resources.measures_buffers
        && buffer.is_some()
        && data.facts_read & facts::buffer::ANCHOR.mask() != 0;
    Ok(Descriptor {
        name: data.name.clone(),
        type_name: data.type_name.clone(),
        index: slot,
        set,
        binding,
        kind: descriptor_kind(&program.module, data)?,
        read: data.read,
        written: data.written,
        optional: data.optional && slot.is_some(),
        layout: layout.transpose()?,
        touched: declared.and(touched),
        offset_alignment: buffer.and_then(|it| it.alignment),
        facts: facts_id
            .filter(|_| data.facts_read != 0)
            .map(|id| Facts { id, mask: data.facts_read }),
        distance_id: slot.filter(|_| is_measured).map(|slot| spec_id::BUFFER_DISTANCES + slot),
        stride_id: slot
            .filter(|it| buffer.is_some() && program.ports.dynamic_strides.contains(it))
            .map(|slot| spec_id::BUFFER_STRIDES + slot),
        table_cell: data.table_cell,
        lists_reachable: false,
    })
}

fn descriptor_kind(module: &Module, data: &ResourceData) -> Result<DescriptorKind> {
    Ok(match &data.kind {
        ResourceKind::Buffer(buffer) => match buffer.passing {
            Passing::Storage => {
                let pointers = buffer.declared.as_ref().map(|it| air::pointer_members(module, it));
                DescriptorKind::StorageBuffer {
                    pointers: pointers.transpose()?.unwrap_or_default(),
                }
            }
            Passing::Uniform { bytes } => DescriptorKind::UniformBuffer { bytes },
            Passing::Pushed { offset, bytes } => DescriptorKind::PushConstants { offset, bytes },
        },
        ResourceKind::Image(image) => {
            let view = Image {
                shape: image.shape,
                texel: image.texel,
                atomic: image.atomic,
                heap: image.heap,
                per_level: image.per_level,
            };
            match (image.access, image.shape.dimension == Dimension::Buffer) {
                (ImageAccess::Sampled, false) => DescriptorKind::SampledImage(view),
                (ImageAccess::Sampled, true) => DescriptorKind::UniformTexelBuffer(view),
                (ImageAccess::Storage, false) => DescriptorKind::StorageImage(view),
                (ImageAccess::Storage, true) => DescriptorKind::StorageTexelBuffer(view),
                (ImageAccess::Attachment, _) => DescriptorKind::InputAttachment(view),
            }
        }
        ResourceKind::Sampler(sampler) => DescriptorKind::Sampler(Sampler {
            state: sampler.state,
            compares: sampler.compares,
            integer: sampler.integer,
            heap: sampler.heap,
        }),
    })
}

fn handle(member: &Member, layout: &Places) -> HandleMember {
    HandleMember {
        name: member.name.clone(),
        type_name: member.type_name.clone(),
        buffer: member.buffer_slot,
        offsets: member.offsets.clone(),
        binding: member.heap.map(|heap| layout[heap].1),
        texture: member.texture.map(|it| TextureKind { shape: it.shape, texel: it.texel }),
        writable: member.texture.is_some_and(|texture| texture.writable),
        tag: member.texture.map_or(0, |texture| texture.texel as u32),
    }
}

fn constant(module: &Module, constant: &Constant) -> FunctionConstant {
    let air::FunctionConstant { global, index, name, type_name, .. } = constant.declared.clone();
    let lanes = 0..module.types.lanes(module.globals[global].ty);
    let state = match constant.source {
        ConstantSource::Given(_) => ConstantState::Given,
        ConstantSource::Undefined => ConstantState::Undefined,
        ConstantSource::Specialized => ConstantState::Specialized {
            defined_id: constant.defined_id(),
            value_ids: lanes.flat_map(|lane| constant.lane_ids(module, lane)).collect(),
        },
    };
    FunctionConstant { index, name, type_name, state }
}

fn kernel(groups: &Threadgroups) -> Kernel {
    let arguments = groups.threadgroup_arguments.iter().map(|it| ThreadgroupArgument {
        name: it.name.clone(),
        index: it.slot,
        bytes_id: it.bytes_id,
        used: it.used,
    });
    Kernel {
        max_threads: groups.max_threads,
        required_threadgroup: groups.required_threadgroup,
        threadgroup_bytes: groups.threadgroup_bytes,
        threadgroup_arguments: arguments.collect(),
        scratch_bytes_per_thread: groups.scratch_bytes_per_thread,
        push_constant_bytes: groups.push_constant_bytes,
        subgroup_size: groups.subgroup_size,
        edges_id: (!groups.follows_object).then_some(spec_id::EDGES),
        imageblock: groups.imageblock_pixel_bytes.map(|pixel_bytes| Imageblock {
            pixel_bytes,
            size_id: spec_id::IMAGEBLOCK_SIZE,
            bytes_id: spec_id::IMAGEBLOCK_BYTES,
        }),
    }
}

fn graphics(program: &Program<'_>, emitted: &Emitted) -> Graphics {
    let Program { module, entry, ports, options, modes, .. } = program;
    let attributes = |is_read| {
        let chosen =
            ports.attributes.iter().filter(|it| emitted.variables.contains(it.1) == is_read);
        chosen.map(|(port, _)| port.clone()).collect()
    };
    // The inputs that the function reads are pinned. A driver workaround may declare another.
    let inputs = ports.inputs.iter().filter(|it| module.variables[it.1].pinned);
    let inputs = inputs.fold(Vec::new(), |mut distinct, &(built_in, _)| {
        if !distinct.contains(&built_in) {
            distinct.push(built_in);
        }
        distinct
    });
    Graphics {
        attributes: attributes(true),
        varyings: ports.varyings.clone(),
        targets: ports.targets.clone(),
        inputs,
        outputs: ports.outputs.clone(),
        early_fragment_tests: modes.iter().any(|it| it.0 == ExecutionMode::EarlyFragmentTests),
        flips_y: options.flip_y && entry.stage.info().varyings == Varyings::Outputs,
        sample_count_id: ports.needs_sample_count.then_some(spec_id::SAMPLE_COUNT),
        view_count_id: ports.needs_view_count.then_some(spec_id::VIEW_COUNT),
        per_sample: ports.per_sample,
        dropped_attributes: attributes(false),
        dropped_varyings: ports.dropped_varyings.clone(),
        interlocked_fetch: ports.interlocked_fetch.clone(),
        patch: entry.patch,
        patch_attributes: ports.patch_attributes.clone(),
        mesh: entry.mesh,
        payload: ports.payload.clone(),
    }
}
