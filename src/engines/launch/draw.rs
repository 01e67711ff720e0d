//! One draw call with its render pass, in Metal's terms. Both engines take it.

use super::format::{Channels, Format};
use super::{Launch, Texture};
use crate::air::{Compare, Numeric};
use crate::error::{Error, Result};
#[cfg(feature = "cli")]
use crate::interface::PrimitiveClass;
use crate::interface::{MeshLaunch, Patch, PatchDraw, PatchState, Tessellation};
use crate::interface::{Step, VertexAttribute, VertexBuffer};
use crate::ir::{Dimension, TextureShape};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The state and memory of one draw. An engine leaves the results in its targets, and in the
/// buffers and textures of its stages.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Draw {
    /// Width and height of every target.
    pub size: [u32; 2],
    /// The memory of the vertex or the mesh function. Its grid means nothing here.
    pub vertex: Launch,
    /// The memory of the fragment function. Its grid means nothing here.
    pub fragment: Launch,
    /// The layout of each attribute, by Metal index.
    pub attributes: BTreeMap<u32, Attribute>,
    /// What the vertices form.
    pub primitive: Primitive,
    /// How many vertices to draw, unless there are `indices`.
    pub vertices: u32,
    /// The vertices to draw. In a strip, `u32::MAX` is no vertex, and starts another strip.
    pub indices: Option<Vec<u32>>,
    /// Added to the number of each vertex.
    pub base_vertex: u32,
    /// How many times to draw.
    pub instances: u32,
    /// The number of the first instance.
    pub base_instance: u32,
    /// X, Y, width and height of each viewport, from the top left. None means the whole target.
    pub viewports: Vec<[f32; 4]>,
    /// The triangles to leave out.
    pub cull: Option<Face>,
    /// Triangles face the front when counter-clockwise, and not when clockwise as is Metal's way.
    pub counter_clockwise: bool,
    /// The samples of each pixel. With several, each target must start with one value throughout;
    /// colours end as the mean of their samples, and depth and stencil are not kept.
    pub samples: u32,
    /// The colour targets, by attachment. All have the same number of layers.
    pub colors: BTreeMap<u32, Texture>,
    /// The factors of a fragment's colour and of the target's, which are then added.
    pub blend: Option<[BlendFactor; 2]>,
    /// The depth target, which each fragment that passes replaces.
    pub depth: Option<Texture>,
    /// When a fragment passes against the depth target.
    pub depth_test: Compare,
    /// The stencil target, in which each fragment that passes leaves its reference.
    pub stencil: Option<Texture>,
    /// When a reference passes against the stencil target.
    pub stencil_test: Compare,
    /// The reference, unless the fragment function gives one.
    pub stencil_reference: u8,
    /// What a post-tessellation function draws, in place of vertices and indices.
    pub patches: Option<Patches>,
    /// What a mesh function draws, in place of vertices, indices and instances.
    pub meshes: Option<Meshes>,
}

/// The patches of a [`Draw`]. Unless an attribute is for each instance, it has a value for each patch or
/// for each control point, as the function takes it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Patches {
    /// The pipeline's state. Its `index_bits` must be present exactly if there are such indices.
    pub tessellation: Tessellation,
    /// How many patches to draw.
    pub count: u32,
    /// The number of the first.
    pub first: u32,
    /// The control points of each. With `None`, those that the function declares.
    pub control_points: Option<u32>,
    /// Metal's factor buffer: for each patch, `half` factors of its edges and then of its inside.
    pub factors: Vec<u8>,
    /// The bytes from one instance's factors to the next's.
    pub instance_stride: u32,
    /// What the factors are multiplied by, if the pipeline scales them.
    pub scale: f32,
    /// The patches to draw, unless they come in order.
    pub patch_indices: Option<Vec<u32>>,
    /// The control points of each patch, unless they come in order.
    pub control_point_indices: Option<Vec<u32>>,
}

impl Patches {
    /// Some patches, with Metal's default state.
    pub fn new(count: u32, factors: Vec<u8>) -> Self {
        Self {
            tessellation: Tessellation::default(),
            count,
            first: 0,
            control_points: None,
            factors,
            instance_stride: 0,
            scale: 1.0,
            patch_indices: None,
            control_point_indices: None,
        }
    }

    /// The same as an encoder sets it, for a function that takes this kind of patch. Refuses what does
    /// not fit.
    pub(crate) fn encoded(&self, draw: &Draw, patch: Patch) -> Result<PatchDraw> {
        let bytes = |indices: &Option<Vec<u32>>, bits: u32| {
            indices.as_ref().map(|it| it.len() as u64 * u64::from(bits / 8))
        };
        let (tessellation, bits) = (self.tessellation, self.tessellation.index_bits.unwrap_or(32));
        let control_points = self.control_points.or(patch.control_points).unwrap_or(0);
        let encoded = PatchDraw {
            first_patch: self.first,
            base_instance: draw.base_instance,
            instances: draw.instances,
            instance_stride: self.instance_stride,
            scale: self.scale,
            patch_index_bytes: bytes(&self.patch_indices, 32),
            control_point_index_bytes: bytes(&self.control_point_indices, bits),
            ..PatchDraw::new(control_points, self.count, self.factors.len() as u64)
        };
        tessellation.check()?;
        PatchState { patch, tessellation }.plan(&encoded).map(|_| encoded)
    }
}

/// The meshes of a [`Draw`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Meshes {
    /// The grid and the threadgroups. The grid cannot be indirect.
    pub launch: MeshLaunch,
    /// The length of the payload, or 0 for the size that the object function declares.
    pub payload_bytes: u32,
    /// The memory of the object function. Its grid means nothing here.
    pub object: Launch,
}

impl Meshes {
    /// A draw of these sizes, without any memory.
    pub fn new(launch: MeshLaunch) -> Self {
        Self { launch, payload_bytes: 0, object: Launch::new([1; 3], [1; 3]) }
    }
}

/// Where the values of a vertex attribute lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attribute {
    /// The format of each.
    pub format: Format,
    /// The index of their buffer, among the vertex function's.
    pub buffer: u32,
    /// The byte offset of the first.
    pub offset: u32,
    /// The bytes from one to the next.
    pub stride: u32,
    /// There is one for each instance, and not for each vertex.
    pub per_instance: bool,
}

impl Attribute {
    /// One value for each vertex, packed tightly from the start of a buffer.
    pub fn new(format: Format, buffer: u32) -> Self {
        Self { format, buffer, offset: 0, stride: format.bytes() as u32, per_instance: false }
    }

    /// The same as parts of a pipeline's vertex layout.
    pub(crate) fn layout(self) -> (VertexAttribute, VertexBuffer) {
        let step = if self.per_instance { Step::PerInstance(1) } else { Step::PerVertex };
        let attribute = VertexAttribute::new(self.format, self.buffer, self.offset);
        (attribute, VertexBuffer::new(self.stride, step))
    }

    /// The byte offset of one value.
    pub(crate) fn start(&self, element: u32) -> usize {
        self.offset as usize + self.stride as usize * element as usize
    }

    /// How many values a buffer of this length has, from the value `first` on. With a stride of 0,
    /// one that has any has no end of them.
    #[cfg(feature = "cli")]
    pub(crate) fn values_in(&self, bytes: usize, first: u32) -> Option<u32> {
        match bytes.checked_sub(self.start(first) + self.format.bytes()) {
            Some(spare) => spare.checked_div(self.stride as usize).map(|more| more as u32 + 1),
            None => Some(0),
        }
    }
}

/// What the vertices of a [`Draw`] form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Primitive {
    /// Each is a point.
    Points,
    /// Each two are a line.
    Lines,
    /// Each is joined to the one before.
    LineStrip,
    /// Each three are a triangle.
    Triangles,
    /// Each forms a triangle with the two before.
    TriangleStrip,
}

impl Primitive {
    #[cfg(feature = "cli")]
    pub(crate) fn class(self) -> PrimitiveClass {
        match self {
            Self::Points => PrimitiveClass::Point,
            Self::Lines | Self::LineStrip => PrimitiveClass::Line,
            Self::Triangles | Self::TriangleStrip => PrimitiveClass::Triangle,
        }
    }

    pub(crate) fn is_strip(self) -> bool {
        matches!(self, Self::LineStrip | Self::TriangleStrip)
    }
}

/// A side of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Face {
    /// The side from which it winds as the [`Draw`] says.
    Front,
    /// The other.
    Back,
}

/// What a colour is multiplied by in blending, named as in Metal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum BlendFactor {
    Zero,
    One,
    SourceColor,
    OneMinusSourceColor,
    SourceAlpha,
    OneMinusSourceAlpha,
    DestinationColor,
    OneMinusDestinationColor,
    DestinationAlpha,
    OneMinusDestinationAlpha,
    Source1Color,
    OneMinusSource1Color,
    Source1Alpha,
    OneMinusSource1Alpha,
}

impl Draw {
    /// One triangle, without any memory or target.
    pub fn new(size: [u32; 2]) -> Self {
        Self {
            size,
            vertex: Launch::new([1; 3], [1; 3]),
            fragment: Launch::new([1; 3], [1; 3]),
            attributes: BTreeMap::new(),
            primitive: Primitive::Triangles,
            vertices: 3,
            indices: None,
            base_vertex: 0,
            instances: 1,
            base_instance: 0,
            viewports: Vec::new(),
            cull: None,
            counter_clockwise: false,
            samples: 1,
            colors: BTreeMap::new(),
            blend: None,
            depth: None,
            depth_test: Compare::Always,
            stencil: None,
            stencil_test: Compare::Always,
            stencil_reference: 0,
            patches: None,
            meshes: None,
        }
    }

    /// The colour targets, then depth, then stencil.
    pub(crate) fn targets(&self) -> impl Iterator<Item = &Texture> {
        self.colors.values().chain(&self.depth).chain(&self.stencil)
    }

    /// The indices between the restarts of a strip, or all of them as one run.
    pub(crate) fn index_runs(&self) -> Option<impl Iterator<Item = &[u32]>> {
        let restarts = |&index: &u32| self.primitive.is_strip() && index == u32::MAX;
        Some(self.indices.as_ref()?.split(restarts))
    }

    pub(crate) fn layers(&self) -> u32 {
        self.targets().next().map_or(1, |target| target.layers)
    }

    pub(crate) fn viewports(&self) -> Vec<[f32; 4]> {
        let whole = vec![[0.0, 0.0, self.size[0] as f32, self.size[1] as f32]];
        if self.viewports.is_empty() { whole } else { self.viewports.clone() }
    }

    /// The layout of an attribute that the vertex function takes as numbers of this kind.
    pub(crate) fn attribute(&self, index: u32, name: &str, numeric: Numeric) -> Result<Attribute> {
        let fault = |fault: &str| {
            Error::usage(format!("the vertex function takes attribute {index} (`{name}`), {fault}"))
        };
        let &attribute =
            self.attributes.get(&index).ok_or_else(|| fault("which the draw lacks"))?;
        let Attribute { format, buffer, .. } = attribute;
        if format.numeric() != numeric || !format.is_color() {
            return Err(fault(&format!("which cannot have the format {format}")));
        }
        let bytes = self.vertex.buffers.get(&buffer).map(Vec::len);
        let bytes = bytes.ok_or_else(|| fault(&format!("whose buffer {buffer} the draw lacks")))?;
        let (first, last) = match self.index_runs() {
            _ if attribute.per_instance => (self.base_instance, self.instances.checked_sub(1)),
            Some(runs) => (self.base_vertex, runs.flatten().max().copied()),
            None => (self.base_vertex, self.vertices.checked_sub(1)),
        };
        match last.map(|last| attribute.start(first.saturating_add(last)) + format.bytes()) {
            Some(end) if end > bytes => {
                Err(fault(&format!("which needs {end} bytes and has {bytes}")))
            }
            _ => Ok(attribute),
        }
    }

    /// Refuses a colour target that cannot take or give numbers of this kind.
    pub(crate) fn check_color(&self, index: u32, numeric: Numeric) -> Result<()> {
        match self.colors.get(&index).map(|target| target.format) {
            Some(format) if format.numeric() != numeric => Err(Error::usage(format!(
                "colour {index} is {} in the fragment function, and its target is {format}",
                format!("{numeric:?}").to_lowercase()
            ))),
            _ => Ok(()),
        }
    }

    /// Refuses targets and viewports that do not go together.
    pub(crate) fn check(&self) -> Result<()> {
        let ([width, height], layers) = (self.size, self.layers());
        let named = self
            .colors
            .iter()
            .map(|(index, it)| (format!("colour {index}"), it, it.format.is_color()));
        let named = named
            .chain(
                self.depth
                    .iter()
                    .map(|it| ("depth".into(), it, it.format.channels == Channels::Depth)),
            )
            .chain(
                self.stencil.iter().map(|it| ("stencil".into(), it, it.format == Format::STENCIL)),
            );
        for (name, target, is_right_kind) in named {
            let shape = TextureShape { arrayed: true, ..TextureShape::plain(Dimension::D2) };
            let first = target.bytes.chunks(target.format.bytes()).next();
            let fault = match target.check(shape, target.format.numeric()) {
                Err(error) => error.message().to_owned(),
                _ if !is_right_kind => format!("it cannot have the format {}", target.format),
                _ if (target.size, target.layers, target.levels)
                    != ([width, height, 1], layers, 1) =>
                {
                    format!(
                        "it is {}, and the draw is {width}x{height},layers={layers}",
                        target.describe()
                    )
                }
                _ if self.samples > 1
                    && target.bytes.chunks(target.format.bytes()).any(|it| Some(it) != first) =>
                {
                    "with several samples it must start with one value throughout".into()
                }
                _ => continue,
            };
            return Err(Error::usage(format!("the target for {name}: {fault}")));
        }
        check_viewports(&[[0.0, 0.0, width as f32, height as f32]])?;
        check_viewports(&self.viewports)?;
        if let Some(patches) =
            self.patches.as_ref().filter(|it| it.tessellation.index_bits == Some(16))
            && let Some(index) =
                patches.control_point_indices.iter().flatten().find(|&&it| it > u16::MAX.into())
        {
            return Err(Error::usage(format!("the index {index} does not fit in 16 bits")));
        }
        if !self.samples.is_power_of_two() {
            return Err(Error::usage(format!("a pixel cannot have {} samples", self.samples)));
        }
        Ok(())
    }
}

pub fn check_viewports(viewports: &[[f32; 4]]) -> Result<()> {
    let is_sound =
        |it: &[f32; 4]| it.iter().all(|n| n.abs() <= 16384.0) && it[2] > 0.0 && it[3] > 0.0;
    if !viewports.iter().all(is_sound) {
        return Err(Error::usage("the size of a draw and of a viewport must be from 1 to 16384"));
    }
    Ok(())
}

/// Refuses factors that need a second source, unless the fragment function gives one.
pub fn check_blend(factors: Option<[BlendFactor; 2]>, has_second_source: bool) -> Result<()> {
    let needs = factors.iter().flatten().any(|&it| it as u8 >= BlendFactor::Source1Color as u8);
    if needs && !has_second_source {
        return Err(Error::usage(
            "blending needs a second source, which the fragment function lacks",
        ));
    }
    Ok(())
}
