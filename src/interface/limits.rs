//! The limits of a device, which bear on a translation and on a launch.

use crate::air::Stage;
use serde::{Deserialize, Serialize};

/// The limits of a device. The default is what desktop GPUs share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DeviceLimits {
    /// `maxComputeWorkGroupCount`.
    pub groups: [u32; 3],
    /// `maxComputeWorkGroupSize`.
    pub group_size: [u32; 3],
    /// `maxComputeWorkGroupInvocations`.
    pub threads: u32,
    /// `maxComputeWorkgroupSubgroups`.
    pub subgroups: u32,
    /// `maxComputeSharedMemorySize`.
    pub threadgroup_bytes: u32,
    /// `minStorageBufferOffsetAlignment`.
    pub buffer_alignment: u32,
    /// `maxStorageBufferRange`.
    pub buffer_bytes: u32,
    /// `minUniformBufferOffsetAlignment`.
    pub uniform_alignment: u32,
    /// `maxUniformBufferRange`.
    pub uniform_bytes: u32,
    /// `maxPushConstantsSize`.
    pub push_constant_bytes: u32,
    /// Those of `VK_EXT_mesh_shader`.
    pub meshes: MeshLimits,
}

/// The limits of mesh and object functions. The default is what desktop GPUs share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MeshLimits {
    /// Those whose names start with `maxTask`.
    pub object: GroupLimits,
    /// Those whose names start with `maxMesh`.
    pub mesh: GroupLimits,
    /// `maxTaskPayloadSize`.
    pub payload_bytes: u32,
    /// `maxMeshOutputVertices`.
    pub vertices: u32,
    /// `maxMeshOutputPrimitives`.
    pub primitives: u32,
    /// `maxMeshOutputMemorySize`.
    pub output_bytes: u32,
    /// `maxMeshPayloadAndOutputMemorySize`.
    pub output_and_payload_bytes: u32,
}

/// The limits on the threadgroups of a mesh or an object function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GroupLimits {
    /// `…WorkGroupCount`.
    pub groups: [u32; 3],
    /// `…WorkGroupTotalCount`.
    pub total_groups: u32,
    /// `…WorkGroupSize`.
    pub group_size: [u32; 3],
    /// `…WorkGroupInvocations`.
    pub threads: u32,
    /// `…SharedMemorySize`.
    pub threadgroup_bytes: u32,
    /// `…PayloadAndSharedMemorySize`.
    pub threadgroup_and_payload_bytes: u32,
}

impl DeviceLimits {
    /// The same, with the limits on the threadgroups of a stage in place of a kernel's.
    pub(crate) fn of_stage(&self, stage: Stage, payload_bytes: u32) -> Self {
        if !stage.is_mesh_or_object() {
            return *self;
        }
        let own = self.meshes.groups_of(stage);
        let beside_payload = own.threadgroup_and_payload_bytes.saturating_sub(payload_bytes);
        Self {
            groups: own.groups,
            group_size: own.group_size,
            threads: own.threads,
            threadgroup_bytes: own.threadgroup_bytes.min(beside_payload),
            ..*self
        }
    }
}

impl MeshLimits {
    pub(crate) fn groups_of(&self, stage: Stage) -> &GroupLimits {
        if stage == Stage::Object { &self.object } else { &self.mesh }
    }
}

impl Default for MeshLimits {
    fn default() -> Self {
        let groups = |bytes| GroupLimits {
            groups: [65_535; 3],
            total_groups: 1 << 22,
            group_size: [128; 3],
            threads: 128,
            threadgroup_bytes: bytes,
            threadgroup_and_payload_bytes: bytes,
        };
        Self {
            object: groups(32 << 10),
            mesh: groups(28 << 10),
            payload_bytes: 16 << 10,
            vertices: 256,
            primitives: 256,
            output_bytes: 32 << 10,
            output_and_payload_bytes: 47 << 10,
        }
    }
}

impl Default for DeviceLimits {
    fn default() -> Self {
        Self {
            groups: [65_535; 3],
            group_size: [1024, 1024, 64],
            threads: 1024,
            subgroups: u32::MAX,
            threadgroup_bytes: 32 << 10,
            buffer_alignment: 256,
            buffer_bytes: u32::MAX,
            uniform_alignment: 256,
            uniform_bytes: 16 << 10,
            push_constant_bytes: 128,
            meshes: MeshLimits::default(),
        }
    }
}
