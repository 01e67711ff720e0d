//! The kinds of entry point, and the one table of what each is and may do.
//!
//! Code that depends on the stage asks [`Stage::info`], or matches every variant. It does not
//! compare with one stage and treat the others alike, which would give a new stage a meaning that
//! nobody chose.

use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};
use spirv::ExecutionModel;

/// The kind of an entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// A compute function.
    Kernel,
    /// A vertex function. One that follows tessellation is listed as this too.
    Vertex,
    /// A fragment function.
    Fragment,
    /// A mesh function.
    Mesh,
    /// An object function.
    Object,
    /// An intersection function, which is [linked](crate::Linked) to those that trace rays.
    Intersection,
    /// A visible or stitchable function, which is [linked](crate::Linked) to those that call it.
    Visible,
    /// A function of a dynamic library, which is linked likewise.
    DynamicLibrary,
    /// A Core Image kernel, which is listed but not translated.
    CoreImage,
    /// The module that reads a patch's tessellation factors. Metal has no such function.
    TessellationControl,
    /// The module of a post-tessellation vertex function.
    TessellationEvaluation,
}

/// What a stage is and may do.
pub(crate) struct StageInfo {
    /// Its keyword in Metal.
    pub name: &'static str,
    /// If it is not translated, the feature that its refusal names.
    pub refused_as: Option<&'static str>,
    /// The Vulkan stage that it becomes; none for a function that only other functions call.
    pub vulkan: Option<VulkanStage>,
    pub descriptor_set: DescriptorSet,
    /// It runs in a render pipeline, as part of a draw.
    pub is_drawn: bool,
    /// Its threads form a grid of threadgroups, which have memory and barriers.
    pub has_threadgroups: bool,
    /// Its threads run in quads of pixels, so it has derivatives and an implicit level of detail.
    pub has_derivatives: bool,
    /// Some of its threads run only for their neighbours' derivatives, and their writes have no
    /// effect. It can discard a thread, which makes it one of those.
    pub has_helper_threads: bool,
    /// Vulkan fetches its attributes.
    pub has_attributes: bool,
    /// It runs for a pixel of the attachments: it reads and writes colours, takes part in the depth
    /// and stencil tests, and has raster order groups.
    pub has_attachments: bool,
    pub varyings: Varyings,
}

impl StageInfo {
    /// The row of a function that only other functions call.
    const fn called(name: &'static str, refused_as: Option<&'static str>) -> Self {
        Self {
            name,
            refused_as,
            vulkan: None,
            descriptor_set: DescriptorSet::Main,
            is_drawn: false,
            has_threadgroups: false,
            has_derivatives: false,
            has_helper_threads: false,
            has_attributes: false,
            has_attachments: false,
            varyings: Varyings::None,
        }
    }
}

/// A shader stage of Vulkan.
#[derive(Clone, Copy)]
pub(crate) struct VulkanStage {
    pub model: ExecutionModel,
    /// The name of its bit in `VkShaderStageFlags`.
    pub flag: &'static str,
    /// The feature that it needs to write a buffer or an image, if it needs one.
    pub stores_feature: Option<&'static str>,
}

/// Which descriptor set of a pipeline holds a stage's resources. Metal gives each stage slots of
/// its own, so two stages of one pipeline cannot share a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DescriptorSet {
    /// That of a kernel, or of the last stage before the rasteriser.
    Main,
    Fragment,
    /// That of the stage which launches the main one.
    Object,
}

/// Where a stage has *varyings*: the values that the rasteriser interpolates over a primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Varyings {
    None,
    /// It gives them, along with a position: it is the last stage before the rasteriser.
    Outputs,
    /// It takes them from the rasteriser.
    Inputs,
}

impl Stage {
    /// The stage as Metal spells it, or for those of tessellation as Vulkan does.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    pub(crate) fn info(self) -> &'static StageInfo {
        match self {
            Self::Kernel => &StageInfo {
                name: "kernel",
                refused_as: None,
                vulkan: Some(VulkanStage {
                    model: ExecutionModel::GLCompute,
                    flag: "VK_SHADER_STAGE_COMPUTE_BIT",
                    stores_feature: None,
                }),
                descriptor_set: DescriptorSet::Main,
                is_drawn: false,
                has_threadgroups: true,
                has_derivatives: false,
                has_helper_threads: false,
                has_attributes: false,
                has_attachments: false,
                varyings: Varyings::None,
            },
            Self::Vertex => &StageInfo {
                name: "vertex",
                refused_as: None,
                vulkan: Some(VulkanStage {
                    model: ExecutionModel::Vertex,
                    flag: "VK_SHADER_STAGE_VERTEX_BIT",
                    stores_feature: Some("vertexPipelineStoresAndAtomics"),
                }),
                descriptor_set: DescriptorSet::Main,
                is_drawn: true,
                has_threadgroups: false,
                has_derivatives: false,
                has_helper_threads: false,
                has_attributes: true,
                has_attachments: false,
                varyings: Varyings::Outputs,
            },
            Self::Fragment => &StageInfo {
                name: "fragment",
                refused_as: None,
                vulkan: Some(VulkanStage {
                    model: ExecutionModel::Fragment,
                    flag: "VK_SHADER_STAGE_FRAGMENT_BIT",
                    stores_feature: Some("fragmentStoresAndAtomics"),
                }),
                descriptor_set: DescriptorSet::Fragment,
                is_drawn: true,
                has_threadgroups: false,
                has_derivatives: true,
                has_helper_threads: true,
                has_attributes: false,
                has_attachments: true,
                varyings: Varyings::Inputs,
            },
            Self::Mesh => &StageInfo {
                name: "mesh",
                refused_as: None,
                vulkan: Some(VulkanStage {
                    model: ExecutionModel::MeshEXT,
                    flag: "VK_SHADER_STAGE_MESH_BIT_EXT",
                    stores_feature: Some("vertexPipelineStoresAndAtomics"),
                }),
                descriptor_set: DescriptorSet::Main,
                is_drawn: true,
                has_threadgroups: true,
                has_derivatives: false,
                has_helper_threads: false,
                has_attributes: false,
                has_attachments: false,
                varyings: Varyings::Outputs,
            },
            Self::Object => &StageInfo {
                name: "object",
                refused_as: None,
                vulkan: Some(VulkanStage {
                    model: ExecutionModel::TaskEXT,
                    flag: "VK_SHADER_STAGE_TASK_BIT_EXT",
                    stores_feature: Some("vertexPipelineStoresAndAtomics"),
                }),
                descriptor_set: DescriptorSet::Object,
                is_drawn: true,
                has_threadgroups: true,
                has_derivatives: false,
                has_helper_threads: false,
                has_attributes: false,
                has_attachments: false,
                varyings: Varyings::None,
            },
            Self::TessellationControl => &StageInfo {
                name: "tessellation_control",
                refused_as: None,
                vulkan: Some(VulkanStage {
                    model: ExecutionModel::TessellationControl,
                    flag: "VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT",
                    stores_feature: Some("vertexPipelineStoresAndAtomics"),
                }),
                descriptor_set: DescriptorSet::Object,
                is_drawn: true,
                has_threadgroups: false,
                has_derivatives: false,
                has_helper_threads: false,
                has_attributes: false,
                has_attachments: false,
                varyings: Varyings::None,
            },
            Self::TessellationEvaluation => &StageInfo {
                name: "tessellation_evaluation",
                refused_as: None,
                vulkan: Some(VulkanStage {
                    model: ExecutionModel::TessellationEvaluation,
                    flag: "VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT",
                    stores_feature: Some("vertexPipelineStoresAndAtomics"),
                }),
                descriptor_set: DescriptorSet::Main,
                is_drawn: true,
                has_threadgroups: false,
                has_derivatives: false,
                has_helper_threads: false,
                has_attributes: false,
                has_attachments: false,
                varyings: Varyings::Outputs,
            },
            Self::Intersection => &const { StageInfo::called("intersection", None) },
            Self::Visible => &const { StageInfo::called("visible", None) },
            Self::DynamicLibrary => &const { StageInfo::called("dynamic_library", None) },
            Self::CoreImage => &const { StageInfo::called("core_image", Some("Core Image")) },
        }
    }

    /// What messages call a function of this stage, as in "an object".
    pub(crate) fn with_article(self) -> String {
        let name =
            if self == Self::TessellationEvaluation { "post-tessellation" } else { self.name() };
        format!("{} {name}", if name.starts_with(['i', 'o']) { "an" } else { "a" })
    }

    /// The stage that a library lists a function of this one under.
    pub(crate) fn as_listed(self) -> Self {
        if self == Self::TessellationEvaluation { Self::Vertex } else { self }
    }

    /// Every stage that a library can list, in the order in which a module's entry points are listed.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        std::iter::successors(Some(Self::Kernel), |stage| match stage {
            Self::Kernel => Some(Self::Vertex),
            Self::Vertex => Some(Self::Fragment),
            Self::Fragment => Some(Self::Mesh),
            Self::Mesh => Some(Self::Object),
            Self::Object => Some(Self::Intersection),
            Self::Intersection => Some(Self::Visible),
            Self::Visible => Some(Self::DynamicLibrary),
            Self::DynamicLibrary => Some(Self::CoreImage),
            Self::CoreImage | Self::TessellationControl | Self::TessellationEvaluation => None,
        })
    }

    /// The metadata that lists the functions of this stage. A dynamic library has none.
    pub(super) fn list(self) -> Option<String> {
        let name = if self == Self::CoreImage { "ci" } else { self.name() };
        (self != Self::DynamicLibrary).then(|| format!("air.{name}"))
    }

    /// Whether it is drawn in threadgroups.
    pub(crate) fn is_mesh_or_object(self) -> bool {
        self.info().is_drawn && self.info().has_threadgroups
    }

    /// Whether only other functions call a function of this stage.
    pub(crate) fn is_called(self) -> bool {
        self.info().vulkan.is_none()
    }

    /// Whether such a function can be linked to the ones that call it.
    pub(crate) fn is_linkable(self) -> bool {
        self.is_called() && self.info().refused_as.is_none()
    }

    /// The error of a pass that has no rule for this stage. Such a stage is refused before any pass
    /// runs, so this is met only once its refusal has been lifted.
    pub(crate) fn lacks_rule(self, subject: &str) -> Error {
        Error::internal(format!("there is no rule for {subject} in a {} function", self.name()))
    }

    /// The Vulkan stage that a function of this stage is translated to, or its refusal.
    pub(crate) fn translated(self) -> Result<VulkanStage> {
        let StageInfo { name, refused_as, vulkan, .. } = *self.info();
        match refused_as {
            Some(feature) => {
                Err(Error::unsupported(format!("{feature}: this is a {name} function")))
            }
            None => vulkan.ok_or_else(|| {
                Error::usage(format!(
                    "there is no entry point here: {} function can only be called, by a \
                     function that it is linked to",
                    self.with_article()
                ))
            }),
        }
    }
}
