//! Builds a pipeline around one shader of any stage, with the other stages and the state that fit it.

use super::graphics::{fit, stages_of};
use crate::air::{BuiltIn, Stage};
use crate::api::fixed_state;
use crate::api::passthrough::{idle_mesh, idle_object, patch_stages};
use crate::engines::launch::BlendFactor;
use crate::engines::vulkan::device::Device;
use crate::engines::vulkan::runtime::DrawState;
use crate::error::{Error, Result};
use crate::interface::{
    BindingModel, Bindings, Format, Kernel, MeshGrid, MeshLaunch, Options, Reflection, RenderState,
    Shader,
};
use std::collections::BTreeMap;

impl Device {
    /// Has the driver build a pipeline for the shader, and runs nothing.
    ///
    /// # Errors
    /// If the device lacks something that the shader needs, or the driver or the validation layer
    /// rejects it. The two modules that are generated for patches serve only in their own pipeline.
    pub fn create_pipeline(&self, shader: &Shader) -> Result<()> {
        let reflection = &shader.reflection;
        match (reflection.stage, &reflection.kernel) {
            (Stage::Kernel, Some(kernel)) => {
                let (threadgroup, lengths) = plain_launch(kernel);
                self.runtime_for(&[reflection], &[])?.kernel(shader)?.prepare(threadgroup, &lengths)
            }
            (Stage::Object | Stage::Mesh, Some(kernel)) => self.create_for_meshes(shader, kernel),
            (Stage::TessellationEvaluation, _) => self.create_for_patches(shader),
            (Stage::Vertex, _) => self.create_for_triangle(shader, None),
            (Stage::Fragment, _) => self
                .create_for_triangle(&shader.passthrough(&self.beside(reflection))?, Some(shader)),
            (stage, _) => {
                Err(Error::usage(format!("the stage {} has no pipeline of its own", stage.name())))
            }
        }
    }

    /// `vertex` may also be the mesh module that feeds a fragment shader.
    fn create_for_triangle(&self, vertex: &Shader, fragment: Option<&Shader>) -> Result<()> {
        let shader = fragment.unwrap_or(vertex);
        let graphics = shader.reflection.graphics_of(shader.reflection.stage)?;
        let gives = |built_in, format| graphics.outputs.contains(&built_in).then_some(format);
        let parts =
            [gives(BuiltIn::Depth, Format::DEPTH), gives(BuiltIn::Stencil, Format::STENCIL)];
        let [depth, stencil] = Format::each_joint(parts);
        let mut inputs = shader.reflection.descriptors.iter();
        let has_samples = inputs
            .any(|it| it.is_fetched() && it.kind.image().is_some_and(|it| it.shape.multisampled));
        let state = RenderState {
            depth,
            stencil,
            samples: if has_samples { 4 } else { 1 },
            ..RenderState::default()
        };
        let has_second_source = graphics.targets.iter().any(|port| port.second_source);
        let blend = [BlendFactor::Source1Color, BlendFactor::OneMinusSource1Alpha];
        let stages = stages_of([vertex].into_iter().chain(fragment));
        let (_, pipeline) = self.load(&stages, fit(vertex, fragment, &state)?, &[])?;
        let state = DrawState { blend: has_second_source.then_some(blend), ..DrawState::default() };
        if vertex.reflection.stage != Stage::Mesh {
            return pipeline.prepare(state);
        }
        let launch = MeshLaunch::new(MeshGrid::Indirect, [1; 3], [1; 3]);
        pipeline.prepare_meshes(state, &launch, [&BTreeMap::new(); 2])
    }

    fn create_for_patches(&self, shader: &Shader) -> Result<()> {
        let fixed = fixed_state::derive(&RenderState::default(), &shader.reflection, None)?;
        let state = fixed.patches.ok_or_else(|| Error::malformed("the reflection has no patch"))?;
        let [vertex, control] =
            patch_stages(&state.patch, &state.tessellation, &self.beside(&shader.reflection))?;
        let (_, pipeline) = self.load(&stages_of([&vertex, &control, shader]), fixed, &[])?;
        pipeline.prepare_with_any_strides(DrawState::default())
    }

    fn create_for_meshes(&self, shader: &Shader, kernel: &Kernel) -> Result<()> {
        let (stage, options) = (shader.reflection.stage, self.beside(&shader.reflection));
        let ((own, lengths), idle) = (plain_launch(kernel), [1; 3]);
        let (other, [object, mesh]) = match &shader.reflection.graphics_of(stage)?.payload {
            _ if stage == Stage::Object => (Some(idle_mesh(&options)?), [own, idle]),
            // Vulkan wants a stage that gives the payload.
            Some(payload) => (Some(idle_object(payload.bytes.max(1), &options)?), [idle, own]),
            None => (None, [idle, own]),
        };
        let mut stages = stages_of(other.iter().chain([shader]));
        stages.sort_by_key(|it| it.1.stage == Stage::Mesh);
        let fixed = fixed_state::derive(&RenderState::default(), stages[stages.len() - 1].1, None)?;
        let (_, pipeline) = self.load(&stages, fixed, &[])?;
        let launch = MeshLaunch::new(MeshGrid::Indirect, object, mesh);
        pipeline.prepare_meshes(DrawState::default(), &launch, [&lengths; 2])
    }

    /// The options for a generated stage that binds as a shader does, in a set that this leaves free.
    fn beside(&self, reflection: &Reflection) -> Options {
        let is_free = |set: &u32| reflection.descriptors.iter().all(|it| it.set != *set);
        let free = (0..).find(is_free).unwrap_or_default();
        let (binding_model, bindings) = match &reflection.table {
            Some(table) => (BindingModel::Table, table.bindings),
            None => {
                (BindingModel::Descriptors, Bindings { object_set: free, ..Bindings::default() })
            }
        };
        Options { target: self.target(), binding_model, bindings, ..Options::default() }
    }
}

/// A threadgroup that a function allows, and lengths for its threadgroup arguments.
fn plain_launch(kernel: &Kernel) -> ([u32; 3], BTreeMap<u32, u32>) {
    let size = [kernel.max_threads.unwrap_or(u32::MAX).clamp(1, 64), 1, 1];
    let lengths = kernel.threadgroup_arguments.iter().map(|it| (it.index, 256));
    (kernel.required_threadgroup.unwrap_or(size), lengths.collect())
}
