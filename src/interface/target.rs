//! What the device that will run a module can do.

use super::{DeviceLimits, MatrixShape, VulkanVersion};
use crate::air::Stage;
use serde::{Deserialize, Serialize};

/// The Vulkan features that a translation may use, and the limits that it must keep.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Target {
    /// 1.3 or 1.2. With 1.2, reflection lists the extensions of the features that 1.3 includes.
    pub vulkan_version: VulkanVersion,
    /// The device's subgroup size: a power of two from 4 to 128.
    pub subgroup_size: u32,
    /// A kernel can be given full subgroups of that size, and has every operation on them. Without
    /// this, its SIMD-groups meet in threadgroup memory.
    pub full_subgroups: bool,
    /// `shaderMaximalReconvergence`, which promises that lanes meet again after a branch. Turn it
    /// off only for a driver that lacks it.
    pub maximal_reconvergence: bool,
    /// `shaderInt8`, `shaderInt16`, `shaderFloat16`, and 8- and 16-bit access to storage buffers.
    /// Also the properties `shaderRoundingModeRTEFloat16` and `shaderRoundingModeRTEFloat32`.
    pub narrow_types: bool,
    /// The property `shaderDenormPreserveFloat16`, with a `denormBehaviorIndependence` other than
    /// none. Without it, a conversion to or from `half` computes denormals by itself, which
    /// takes about six instructions.
    pub half_denormals: bool,
    /// `shaderFloatControls2`.
    pub float_controls2: bool,
    /// The driver rounds `Fma` once, which Vulkan does not promise. Without this, an `fma` that has
    /// no fast-math flags takes about 60 instructions.
    pub fused_multiply_add: bool,
    /// `shaderBufferFloat32AtomicAdd`. Without it, and in threadgroup memory, a float is added by
    /// compare-exchange.
    pub float_atomic_add: bool,
    /// `shaderInt64`. Without it, 64-bit integers are computed in halves, memory is stored as
    /// words, and there are no device addresses.
    pub int64: bool,
    /// `shaderBufferInt64Atomics`.
    pub int64_atomics: bool,
    /// `shaderSharedInt64Atomics`. It counts only together with `int64_atomics`.
    pub shared_int64_atomics: bool,
    /// `workgroupMemoryExplicitLayout`, with its 8- and 16-bit access. It counts only together with
    /// `narrow_types`. Without it, threadgroup memory that is accessed at several widths is an array of
    /// the narrowest, and a wider access takes several instructions.
    pub threadgroup_views: bool,
    /// `bufferDeviceAddress`.
    pub device_addresses: bool,
    /// The driver may load through a device address in a branch that no lane takes, as lavapipe
    /// does. Such loads are then spelled so that it cannot, for one more addition each. On by
    /// default; a host that knows its driver to be another may turn it off.
    pub eager_address_loads: bool,
    /// The driver may compute too low an upper bound for a product that wraps or for an arithmetic
    /// shift, as Mesa does. Those are then spelled so that it finds none, for two or three more
    /// instructions each. On by default.
    pub underestimated_ranges: bool,
    /// The driver may compute wrong values in deeply nested branches, as lavapipe does. A loop that it
    /// could unroll into such branches then gets a weaker hint. On by default.
    pub limited_nesting: bool,
    /// The driver may fold a float division with a constant zero on either side to a wrong value, as
    /// lavapipe does. A precise one is then spelled without dividing. On by default.
    pub misfolded_zero_quotients: bool,
    /// `robustImageAccess`. Without it, the module compares each write to a texture with its size.
    pub robust_image_access: bool,
    /// `VK_KHR_format_feature_flags2`, which Vulkan 1.3 includes. Without it, a storage image needs
    /// `shaderStorageImageReadWithoutFormat` or `shaderStorageImageWriteWithoutFormat`.
    pub format_feature_flags2: bool,
    /// `robustImageAccess2` and `robustBufferAccess2`, of `VK_EXT_robustness2`. Without them, the
    /// module compares each read of a texture with its size.
    #[serde(default)]
    pub robust_access2: bool,
    /// `rasterizationOrderColorAttachmentAccess`. Without it, framebuffer fetch needs
    /// `fragmentShaderPixelInterlock`, and reflection has an
    /// [`InterlockedFetch`](super::InterlockedFetch).
    pub ordered_attachment_access: bool,
    /// The shapes of `VK_KHR_cooperative_matrix`, on a device that also has `vulkanMemoryModel`,
    /// `vulkanMemoryModelDeviceScope` and full subgroups. Tensor operations use one that fits.
    pub cooperative_matrices: Vec<MatrixShape>,
    /// How many locations varyings are spread over. Both stages need the same number.
    pub varying_locations: u32,
    /// The device's limits. They decide how much threadgroup memory a translation may add.
    pub limits: DeviceLimits,
}

impl Target {
    /// Vulkan 1.3 with the optional features that desktop GPUs share, and 32-lane subgroups.
    pub fn desktop() -> Self {
        Self {
            vulkan_version: VulkanVersion::V1_3,
            subgroup_size: 32,
            full_subgroups: true,
            maximal_reconvergence: true,
            narrow_types: true,
            half_denormals: false,
            float_controls2: false,
            fused_multiply_add: false,
            float_atomic_add: false,
            int64: true,
            int64_atomics: true,
            shared_int64_atomics: true,
            threadgroup_views: true,
            device_addresses: true,
            eager_address_loads: true,
            underestimated_ranges: true,
            limited_nesting: true,
            misfolded_zero_quotients: true,
            robust_image_access: true,
            format_feature_flags2: true,
            robust_access2: true,
            ordered_attachment_access: true,
            cooperative_matrices: Vec::new(),
            varying_locations: 28,
            limits: DeviceLimits::default(),
        }
    }

    /// As [`Self::desktop`], without 8- or 16-bit storage or arithmetic.
    pub fn portable() -> Self {
        Self {
            narrow_types: false,
            int64_atomics: false,
            threadgroup_views: false,
            robust_access2: false,
            varying_locations: 15,
            ..Self::desktop()
        }
    }
}

impl Target {
    /// The lanes of a subgroup that a stage can count on: 1 if it must do without subgroups.
    pub(crate) fn lanes_in(&self, stage: Stage) -> u32 {
        if stage.info().has_threadgroups && !self.full_subgroups { 1 } else { self.subgroup_size }
    }

    /// What core WebGPU has. It promises no subgroups, so SIMD-groups are lowered as for the
    /// narrowest device.
    #[cfg(feature = "wgsl")]
    pub(crate) fn web() -> Self {
        Self { subgroup_size: 4, maximal_reconvergence: false, int64: false, ..Self::portable() }
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::desktop()
    }
}
