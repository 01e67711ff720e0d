//! Whether a module can run on a device.

use super::description::DeviceDescription;
use crate::air::Stage;
use crate::error::{Error, Result};
use crate::interface::{
    DescriptorType, FixedState, Graphics, Kernel, Layout, PipelineReflection, Port, Reflection,
    VulkanVersion,
};

impl DeviceDescription {
    /// Checks that the device has all that a module needs, whatever its launch.
    ///
    /// # Errors
    /// For the first version, feature, extension, property or limit that the device lacks. The
    /// message has its name in Vulkan, and for a limit both numbers.
    pub fn check(&self, reflection: &Reflection) -> Result<()> {
        self.check_names(reflection.vulkan_version, &reflection.features, &reflection.extensions)?;
        if let Some(property) = reflection.properties.iter().find(|it| !self.has_property(it)) {
            let size = format!(": its subgroups have {}", self.usual_lanes());
            let own = if property.name == "subgroupSize" { &size } else { "" };
            return Err(Error::unsupported(format!("{}{own}", self.lacks(&property.to_string()))));
        }
        self.check_layout(&Layout::of(&[reflection])?, reflection.stage.vulkan_flag())?;
        if let Some(graphics) = &reflection.graphics {
            self.check_ports(graphics, reflection.stage)?;
        }
        reflection.kernel.iter().try_for_each(|kernel| self.check_threadgroups(reflection, kernel))
    }

    /// The same for a pipeline, whose fixed state may need more than its modules do.
    ///
    /// # Errors
    /// As [`Self::check`].
    pub fn check_pipeline(&self, pipeline: &PipelineReflection) -> Result<()> {
        pipeline.stages.iter().try_for_each(|stage| self.check(stage))?;
        self.check_names(pipeline.vulkan_version, &pipeline.features, &pipeline.extensions)?;
        let Some(FixedState { vertex_bindings, vertex_attributes, .. }) = &pipeline.fixed_state
        else {
            return Ok(());
        };
        self.check_limit(vertex_bindings.len() as u64, "vertex buffers", "maxVertexInputBindings")?;
        let stride = vertex_bindings.iter().filter_map(|it| it.stride).max().unwrap_or(0);
        self.check_limit(stride.into(), "bytes of stride", "maxVertexInputBindingStride")?;
        let offset = vertex_attributes.iter().map(|it| it.offset).max().unwrap_or(0);
        self.check_limit(
            offset.into(),
            "bytes before an attribute",
            "maxVertexInputAttributeOffset",
        )
    }

    fn check_names(
        &self,
        version: VulkanVersion,
        features: &[String],
        extensions: &[String],
    ) -> Result<()> {
        self.check_usable()?;
        if self.vulkan_version < version {
            return Err(Error::unsupported(format!(
                "the shader was translated for Vulkan {version}, and {} has {}",
                self.name, self.vulkan_version
            )));
        }
        let features = features.iter().filter(|it| !self.features.contains(*it));
        let extensions = extensions.iter().filter(|it| !self.extensions.contains(*it));
        features.chain(extensions).next().map_or(Ok(()), |name| Err(self.lacks(name)))
    }

    fn usual_lanes(&self) -> String {
        format!("{}{}", self.limit("subgroupSize"), if self.is_exact { "" } else { " or more" })
    }

    fn check_limit(&self, needed: u64, what: &str, limit: &str) -> Result<()> {
        let (name, most) = (&self.name, self.limit(limit));
        if needed > most.into() {
            return Err(Error::unsupported(format!(
                "the shader needs {needed} {what}, and the {limit} of {name} is {most}"
            )));
        }
        Ok(())
    }

    fn check_layout(&self, layout: &Layout, stage: u32) -> Result<()> {
        use DescriptorType::*;
        self.check_limit(layout.set_count().into(), "descriptor sets", "maxBoundDescriptorSets")?;
        let pushed = layout.push_constant_bytes.into();
        self.check_limit(pushed, "bytes of push constants", "maxPushConstantsSize")?;
        let check = |what: &str, kind: &str, types: &[DescriptorType]| {
            let own = layout.bindings.iter().filter(|it| it.stages & stage != 0);
            // The host decides how long a heap is, so it counts as one.
            let lengths =
                own.filter(|it| types.contains(&it.descriptor_type)).map(|it| it.count.max(1));
            self.check_limit(
                lengths.map(u64::from).sum(),
                what,
                &format!("maxPerStageDescriptor{kind}"),
            )
        };
        check("buffers", "StorageBuffers", &[StorageBuffer])?;
        check("uniform buffers", "UniformBuffers", &[UniformBuffer])?;
        check("sampled images", "SampledImages", &[SampledImage, UniformTexelBuffer])?;
        check("storage images", "StorageImages", &[StorageImage, StorageTexelBuffer])?;
        check("colour inputs", "InputAttachments", &[InputAttachment])?;
        check("samplers", "Samplers", &[Sampler])
    }

    fn check_ports(&self, graphics: &Graphics, stage: Stage) -> Result<()> {
        let locations =
            |ports: &[Port]| ports.iter().map(|it| u64::from(it.location) + 1).max().unwrap_or(0);
        let Graphics { attributes, varyings, targets, .. } = graphics;
        self.check_limit(locations(attributes), "vertex attributes", "maxVertexInputAttributes")?;
        self.check_limit(locations(targets), "colour targets", "maxFragmentOutputAttachments")?;
        let limit = match stage {
            Stage::Vertex => "maxVertexOutputComponents",
            Stage::TessellationEvaluation => "maxTessellationEvaluationOutputComponents",
            Stage::Mesh => "maxMeshOutputComponents",
            Stage::Fragment => "maxFragmentInputComponents",
            _ => return Ok(()),
        };
        self.check_limit(4 * locations(varyings), "components of varyings", limit)
    }

    fn check_threadgroups(&self, reflection: &Reflection, kernel: &Kernel) -> Result<()> {
        let stage = reflection.stage;
        kernel.subgroup_size.map_or(Ok(()), |lanes| self.check_subgroup_size(stage, lanes))?;
        let limit = |name: &str| match stage {
            Stage::Object => format!("maxTask{name}"),
            Stage::Mesh => format!("maxMesh{name}"),
            _ => format!("maxCompute{name}"),
        };
        let sides = kernel.required_threadgroup.map_or([1; 3], |it| kernel.workgroup_size(it));
        let threads = sides.into_iter().fold(1, u64::saturating_mul);
        self.check_limit(threads, "threads in a threadgroup", &limit("WorkGroupInvocations"))?;
        let shared = kernel.threadgroup_bytes.into();
        self.check_limit(shared, "bytes of threadgroup memory", &limit("SharedMemorySize"))?;
        if !stage.is_mesh_or_object() {
            return Ok(());
        }
        self.mesh_limits().check(reflection)?;
        let payload = reflection.graphics.as_ref().and_then(|it| it.payload.as_ref());
        self.check_limit(
            shared + payload.map_or(0, |it| u64::from(it.bytes)),
            "bytes of threadgroup memory and payload",
            &limit("PayloadAndSharedMemorySize"),
        )
    }

    /// Refuses a device that may give the threadgroups of a stage another size of subgroup.
    fn check_subgroup_size(&self, stage: Stage, lanes: u32) -> Result<()> {
        let (least, most) = (self.limit("minSubgroupSize"), self.limit("maxSubgroupSize"));
        let can_require = self.can_require_subgroup_size_in(stage);
        let has = match () {
            _ if can_require && (least..=most).contains(&lanes) => return Ok(()),
            _ if !can_require && stage != Stage::Kernel && least < most => {
                format!("any size from {least} to {most} in a {} function", stage.name())
            }
            _ if !can_require && self.is_exact && self.limit("subgroupSize") == lanes => {
                return Ok(());
            }
            _ => self.usual_lanes(),
        };
        Err(Error::usage(format!(
            "the shader was translated for subgroups of {lanes}, and the device's have {has}"
        )))
    }
}
