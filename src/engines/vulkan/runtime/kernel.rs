//! Kernels, and their dispatches.

use super::binding::Stage;
use super::bound::Bound;
use super::buffer::Buffer;
use super::commands::Commands;
use super::frame::LastLaunch;
use super::handle::Runtime;
use super::memory::Span;
use super::program::{Built, Constants, Program};
use super::shared::Owned;
use crate::error::{Error, Result};
use crate::interface::{ConstantState, Reflection, Shader};
use ash::vk;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

struct Parts {
    program: Program,
    /// The specialization constants that all its pipelines have.
    constants: Vec<(u32, u32)>,
    /// By the specialization that a plan gives.
    built: Built<Vec<(u32, u32)>>,
}

/// A kernel on the device. It builds a Vulkan pipeline for each kind of launch when it first meets
/// one, and keeps it. Clones share those.
#[derive(Clone)]
pub struct Kernel(Arc<Parts>);

impl Runtime {
    /// Loads a kernel.
    ///
    /// # Errors
    /// If the shader is no kernel, or needs something that the device lacks.
    pub fn kernel(&self, shader: &Shader) -> Result<Kernel> {
        self.specialized_kernel(shader, &[])
    }

    /// Loads a kernel with the id and the value of some specialization constants: those of its
    /// [function constants](crate::reflection::ConstantState::Specialized).
    ///
    /// # Errors
    /// As [`Self::kernel`], and if an id is not that of a function constant.
    pub fn specialized_kernel(&self, shader: &Shader, constants: &[(u32, u32)]) -> Result<Kernel> {
        let Reflection { entry, function_constants, .. } = &shader.reflection;
        shader.reflection.require_kernel()?;
        for (id, _) in constants {
            let is_known = function_constants.iter().any(|it| match &it.state {
                ConstantState::Specialized { defined_id, value_ids } => {
                    defined_id == id || value_ids.contains(id)
                }
                ConstantState::Given | ConstantState::Undefined => false,
            });
            if !is_known {
                let message = format!("`{entry}` has no function constant with the id {id}");
                return Err(Error::usage(message));
            }
        }
        let program = Program::new(self, &[(&shader.words, &shader.reflection)])?;
        Ok(Kernel(Arc::new(Parts { program, constants: constants.to_vec(), built: Built::new() })))
    }
}

impl Kernel {
    /// What it takes.
    pub fn reflection(&self) -> &Reflection {
        &self.0.program.modules[0].reflection
    }

    /// How many Vulkan pipelines it holds.
    pub fn pipeline_count(&self) -> usize {
        self.0.built.count()
    }

    /// Builds, ahead of its first launch, the pipeline for whole threadgroups of this size, these
    /// lengths of the threadgroup arguments, and plainly bound resources.
    ///
    /// # Errors
    /// If the kernel or the device does not allow such threadgroups.
    pub fn prepare(&self, threadgroup: [u32; 3], lengths: &BTreeMap<u32, u32>) -> Result<()> {
        self.pipeline(&self.plainest(threadgroup, lengths)?).map(drop)
    }

    /// Builds the pipeline that [`Self::prepare`] would, and asks the driver about it if the runtime
    /// was opened with the extension for that.
    #[cfg(feature = "cli")]
    pub(crate) fn inspect(
        &self,
        threadgroup: [u32; 3],
        lengths: &BTreeMap<u32, u32>,
        with_code: bool,
    ) -> Result<super::PipelineReport> {
        use super::statistics::{capture_flags, executables};
        let specialization = self.plainest(threadgroup, lengths)?;
        let gpu = self.0.program.runtime.gpu();
        let can_ask = gpu.require(super::EXECUTABLE_PROPERTIES).is_ok();
        let flags = if can_ask { capture_flags(with_code) } else { Default::default() };
        crate::engines::vulkan::status::validated(|| {
            let start = std::time::Instant::now();
            let pipeline = self.build(&specialization, flags)?;
            let build_time = start.elapsed();
            // SAFETY: the extension is enabled, and the pipeline has the flags.
            let ask = || unsafe { executables(gpu, pipeline.handle, with_code) };
            Ok(super::PipelineReport { build_time, executables: can_ask.then(ask).transpose()? })
        })
    }

    /// The specialization for whole threadgroups and plainly bound resources.
    fn plainest(
        &self,
        threadgroup: [u32; 3],
        lengths: &BTreeMap<u32, u32>,
    ) -> Result<Vec<(u32, u32)>> {
        let (kernel, gpu) = (self.reflection().require_kernel()?, self.0.program.runtime.gpu());
        kernel.check_threadgroup(threadgroup)?;
        kernel.specialization((threadgroup, None), &[], lengths, &gpu.limits)
    }

    fn pipeline(&self, specialization: &[(u32, u32)]) -> Result<vk::Pipeline> {
        self.0.built.get(specialization, || self.build(specialization, Default::default()))
    }

    fn build(
        &self,
        specialization: &[(u32, u32)],
        flags: vk::PipelineCreateFlags,
    ) -> Result<Owned<vk::Pipeline>> {
        let Parts { program, constants, .. } = &*self.0;
        let all = [constants, specialization].concat();
        let constants = Constants::new(all.iter().copied());
        let specialization = constants.info();
        let mut required = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        let stage = program.modules[0].stage_info(
            program.runtime.description(),
            &specialization,
            &mut required,
        );
        let info = vk::ComputePipelineCreateInfo::default()
            .flags(flags)
            .stage(stage)
            .layout(program.layout.handle);
        let raw = &program.runtime.gpu().raw;
        // SAFETY: `info` points only to locals and to the program's objects.
        let build = |cache| unsafe { raw.create_compute_pipelines(cache, &[info], None) };
        program.build(&(flags.as_raw(), &all), build)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.reflection().entry).finish()
    }
}

impl Commands {
    /// Launches a kernel over `grid` threads, as Metal's `dispatchThreads` does.
    ///
    /// Access past the end of a bound buffer is harmless. Access through an address or an id that a
    /// buffer holds is checked only with [`Options::confine_addresses`](crate::Options::confine_addresses).
    /// Otherwise a wild one can end the process, as on Metal.
    ///
    /// # Errors
    /// As [`Reflection::plan`], and if a texture is not of the type that the kernel declares.
    pub fn dispatch(
        &mut self,
        kernel: &Kernel,
        bound: &Bound,
        grid: [u32; 3],
        threadgroup: [u32; 3],
    ) -> Result<()> {
        self.launch(kernel, bound, grid, threadgroup, None)
    }

    /// Launches as many threadgroups as the three 32-bit counts at the start of `counts` say when the
    /// command runs. Each count must be within the device's limit.
    ///
    /// # Errors
    /// As [`Self::dispatch`], and if `counts` is too short or is not at a multiple of 4.
    pub fn dispatch_indirect(
        &mut self,
        kernel: &Kernel,
        bound: &Bound,
        counts: &Buffer,
        threadgroup: [u32; 3],
    ) -> Result<()> {
        kernel.reflection().require_indirect()?;
        let counts = self.indirect_words(counts, 3)?;
        // A module takes the grid to be at least as large as its own dispatch.
        self.launch(kernel, bound, threadgroup, threadgroup, Some(&counts))
    }

    /// The words that an indirect command reads.
    pub(super) fn indirect_words(&self, buffer: &Buffer, words: u64) -> Result<Span> {
        let span = buffer.span(&self.shared)?;
        let (offset, length, needed) = (span.bound.offset, span.bound.length, 4 * words);
        if length < needed || offset % 4 != 0 {
            return Err(Error::usage(format!(
                "the indirect counts are {length} bytes at offset {offset}, and need {needed} at a \
                 multiple of 4"
            )));
        }
        Ok(span)
    }

    /// Takes the steps of [`Reflection::plan`]. A launch like the last allocates nothing.
    fn launch(
        &mut self,
        kernel: &Kernel,
        bound: &Bound,
        grid: [u32; 3],
        threadgroup: [u32; 3],
        counts: Option<&Span>,
    ) -> Result<()> {
        let (program, reflection) = (&kernel.0.program, kernel.reflection());
        let (shared, needs) = (&program.runtime.shared, reflection.require_kernel()?);
        self.shared.check_owns(shared, "the kernel")?;
        let grid = needs.cut(grid, threadgroup, &shared.gpu.limits)?;
        if grid.dispatches == 0 {
            return Ok(());
        }
        let stage = Stage::new(shared, &mut self.frame, &program.modules[0], bound)?;
        reflection.plan_stage_into(&mut self.frame.plan, &stage, &shared.gpu.limits)?;
        for index in 0..grid.dispatches {
            let part = grid.part(index);
            // What the first part passes, the others do.
            let pipeline = self.pipeline_for(kernel, (bound, &stage), (part.size, grid.edges))?;
            if index == 0 {
                self.after_the_rest();
                let table = std::mem::take(&mut self.frame.plan.table);
                program.bind(&mut self.frame, POINT, [(&stage, &table[..])], &[])?;
                self.frame.plan.table = table;
            }
            let (raw, commands) = (&shared.gpu.raw, self.frame.commands);
            let [x, y, z] = part.groups;
            program.push_words(&self.frame, part.push_constants(needs));
            // SAFETY: the grid keeps within the device's limits, and the counts have been checked.
            unsafe {
                raw.cmd_bind_pipeline(commands, POINT, pipeline);
                match counts {
                    Some(it) => raw.cmd_dispatch_indirect(commands, it.handle, it.bound.offset),
                    None => raw.cmd_dispatch(commands, x, y, z),
                }
            }
        }
        Ok(())
    }

    /// The pipeline for the stage that has just been planned.
    #[inline]
    fn pipeline_for(
        &mut self,
        kernel: &Kernel,
        (bound, stage): (&Bound, &Stage<'_>),
        shape: ([u32; 3], Option<u32>),
    ) -> Result<vk::Pipeline> {
        let (facts, lengths) = (&self.frame.plan.specialization, &bound.threadgroup_memory);
        let (key, imageblock) = (kernel.0.program.layout.handle, bound.imageblock_size);
        if let Some(last) = self.frame.last_launches.get(&key)
            && (last.shape, last.imageblock, &last.facts) == (shape, imageblock, facts)
            && (last.lengths.is_empty() && lengths.is_empty() || last.lengths == *lengths)
        {
            return Ok(last.pipeline);
        }
        let (needs, limits) = (kernel.reflection().require_kernel()?, &self.shared.gpu.limits);
        let pipeline = kernel.pipeline(&needs.specialization(shape, facts, stage, limits)?)?;
        let last = LastLaunch {
            pipeline,
            shape,
            facts: facts.clone(),
            lengths: lengths.clone(),
            imageblock,
        };
        self.frame.last_launches.insert(key, last);
        Ok(pipeline)
    }
}
