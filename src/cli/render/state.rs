//! The options of `render` that describe the targets, the primitives and the fixed functions.

use crate::Reflection;
use crate::air::{BuiltIn, Compare};
use crate::cli::data::Data;
use crate::cli::settings::pair;
use crate::cli::textures;
use crate::engines::launch::format::Format;
use crate::engines::launch::words;
use crate::engines::launch::words::{Outline, variant};
use crate::engines::launch::{Attribute, BlendFactor, Draw, Face, Primitive};
use crate::interface::{ColorAttachment, Imageblock, RenderState, VertexAttribute, VertexLayout};
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;
use std::path::Path;

const USUAL_SIZE: [u32; 3] = [512, 512, 1];

#[derive(clap::Args)]
#[command(next_help_heading = "Draw")]
#[group(id = "state")]
pub struct Args {
    /// The size of the targets [default: that of a given target, or 512x512]
    #[arg(long, value_name = "WxH", value_parser = words::size)]
    size: Option<[u32; 3]>,
    /// The format and first contents of a colour target [default: rgba8unorm or 32-bit integers, zeros]
    #[arg(long, value_name = "INDEX=TEXTURE", value_parser = pair)]
    color: Vec<(String, String)>,
    /// The depth target [default: ones, if there is a depth test or output]
    #[arg(long, value_name = "TEXTURE")]
    depth: Option<String>,
    /// less, less-equal, greater, greater-equal, equal, not-equal, always or never
    #[arg(long, value_name = "TEST", value_parser = variant::<Compare>)]
    depth_test: Option<Compare>,
    /// The stencil target [default: zeros, if there is a stencil test or output]
    #[arg(long, value_name = "TEXTURE")]
    stencil: Option<String>,
    /// As --depth-test; a fragment that passes leaves its reference
    #[arg(long, value_name = "TEST", value_parser = variant::<Compare>)]
    stencil_test: Option<Compare>,
    /// The reference, unless the fragment function gives one
    #[arg(long, value_name = "N", default_value_t = 0)]
    stencil_reference: u8,
    /// Blend with these factors, as in source-alpha,one-minus-source-alpha or one,source1-color
    #[arg(long, value_name = "SOURCE,DESTINATION", value_parser = factors)]
    blend: Option<[BlendFactor; 2]>,
    /// The samples of each pixel
    #[arg(long, value_name = "N", default_value_t = 1)]
    samples: u32,
    /// A viewport, in pixels from the top left; repeat it for several
    #[arg(long, value_name = "X,Y,W,H", value_parser = viewport, allow_hyphen_values = true)]
    viewport: Vec<[f32; 4]>,
    /// triangles, triangle-strip, lines, line-strip or points
    #[arg(long, value_name = "KIND", value_parser = variant::<Primitive>, default_value = "triangles")]
    primitive: Primitive,
    /// How many vertices to draw [default: all that the attributes have, or 3]
    #[arg(long, value_name = "N")]
    vertices: Option<u32>,
    /// The vertices to draw, as u32 or u16 values
    #[arg(long, value_name = "DATA", conflicts_with = "vertices")]
    indices: Option<String>,
    /// Added to the number of each vertex
    #[arg(long, value_name = "N", default_value_t = 0)]
    base_vertex: u32,
    /// How many times to draw
    #[arg(long, value_name = "N", default_value_t = 1)]
    instances: u32,
    /// The number of the first instance
    #[arg(long, value_name = "N", default_value_t = 0)]
    base_instance: u32,
    /// Leave out the triangles that face the front, or the back
    #[arg(long, value_name = "FACE", value_parser = variant::<Face>)]
    cull: Option<Face>,
    /// Counter-clockwise triangles face the front
    #[arg(long)]
    counter_clockwise: bool,
}

pub fn factors(text: &str) -> Result<[BlendFactor; 2]> {
    let (source, destination) = text.split_once(',').context("expected two factors")?;
    Ok([variant(source)?, variant(destination)?])
}

fn viewport(text: &str) -> Result<[f32; 4]> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|it| it.parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).context("expected four numbers")
}

/// The engines take 32-bit indices, so the narrower index that restarts a strip becomes theirs.
fn indices(data: &str, primitive: Primitive) -> Result<Vec<u32>> {
    let data = Data::read(data, Path::new(""))?.into_indices()?;
    let restart = u32::MAX >> (32 - data.bits);
    let widen = |index| if primitive.is_strip() && index == restart { u32::MAX } else { index };
    Ok(data.values.into_iter().map(widen).collect())
}

/// The layout of the attributes of a draw of vertices.
pub fn vertex_layout(draw: &Draw) -> VertexLayout {
    let mut layout = VertexLayout::default();
    for (&index, attribute) in &draw.attributes {
        // Here each attribute has a stride of its own, and so counts as in a buffer of its own.
        let (attribute, buffer) = attribute.layout();
        layout.attributes.insert(index, VertexAttribute { buffer: index, ..attribute });
        layout.buffers.insert(index, buffer);
    }
    layout
}

/// Gives a pipeline the targets of a draw. It adds those of its own imageblock, which has this many
/// bytes a pixel.
pub fn describe(draw: &Draw, imageblock_bytes: u32, state: &mut RenderState) {
    let colors = draw.colors.iter().map(|(&index, it)| (index, ColorAttachment::new(it.format)));
    let colors = colors.filter(|&(index, color)| {
        color.format != Imageblock::format()
            || Imageblock::colors(imageblock_bytes).all(|it| it != index)
    });
    state.colors = Some(colors.collect());
    [state.depth, state.stencil] =
        [&draw.depth, &draw.stencil].map(|it| it.as_ref().map(|it| it.format));
}

impl Args {
    /// The state of a pipeline that takes what its functions declare.
    pub fn pipeline(&self) -> RenderState {
        let (samples, primitive_class) = (self.samples, self.primitive.class());
        RenderState { samples, primitive_class, ..RenderState::default() }
    }

    /// A draw with these options, and a target for each colour that is `reached` and each other
    /// output of the fragment shader.
    pub fn draw(
        &self,
        fragment: Option<&Reflection>,
        reached: &BTreeMap<u32, ColorAttachment>,
    ) -> Result<Draw> {
        let mut draw = Draw::new([0; 2]);
        let usual_format = |index| reached.get(&index).map_or(Format::RGBA8, |it| it.format);
        // The first target decides the size and the layers of the others.
        let (mut size, mut layers) = (self.size, None);
        let mut load = |text: &str, format| -> Result<_> {
            let usual = Outline {
                format: Some(format),
                size: size.or(Some(USUAL_SIZE)),
                layers,
                ..Outline::default()
            };
            let target = textures::load(text, Path::new(""), usual)?;
            (size, layers) = (size.or(Some(target.size)), layers.or(Some(target.layers)));
            Ok(target)
        };
        for (key, text) in &self.color {
            let Ok(index) = key.parse() else {
                bail!("--color takes the index of a target, not `{key}`")
            };
            let target =
                load(text, usual_format(index)).with_context(|| format!("colour {index}"))?;
            ensure!(draw.colors.insert(index, target).is_none(), "colour {index} is given twice");
        }
        let gives = |output| {
            fragment.iter().flat_map(|it| &it.graphics).any(|it| it.outputs.contains(&output))
        };
        let depth = self
            .depth
            .as_deref()
            .or((self.depth_test.is_some() || gives(BuiltIn::Depth)).then_some("f32:1"));
        let stencil = self
            .stencil
            .as_deref()
            .or((self.stencil_test.is_some() || gives(BuiltIn::Stencil)).then_some("u8:0"));
        draw.depth = depth.map(|text| load(text, Format::DEPTH)).transpose().context("--depth")?;
        draw.stencil =
            stencil.map(|text| load(text, Format::STENCIL)).transpose().context("--stencil")?;
        for &index in reached.keys() {
            if let std::collections::btree_map::Entry::Vacant(place) = draw.colors.entry(index) {
                place.insert(load(&usual_format(index).to_string(), Format::RGBA8)?);
            }
        }
        let [width, height, depth] = size.unwrap_or(USUAL_SIZE);
        ensure!(depth == 1, "a draw has a width and a height, and no depth");
        Ok(Draw {
            size: [width, height],
            primitive: self.primitive,
            indices: self
                .indices
                .as_deref()
                .map(|data| indices(data, self.primitive))
                .transpose()
                .context("--indices")?,
            base_vertex: self.base_vertex,
            instances: self.instances,
            base_instance: self.base_instance,
            viewports: self.viewport.clone(),
            cull: self.cull,
            counter_clockwise: self.counter_clockwise,
            samples: self.samples,
            blend: self.blend,
            depth_test: self.depth_test.unwrap_or(Compare::Always),
            stencil_test: self.stencil_test.unwrap_or(Compare::Always),
            stencil_reference: self.stencil_reference,
            ..draw
        })
    }

    /// Sets the number of vertices, once the draw has its attributes.
    pub fn count_vertices(&self, draw: &mut Draw) {
        let room = |it: &Attribute| {
            let bytes = draw.vertex.buffers.get(&it.buffer)?.len();
            it.values_in(bytes, draw.base_vertex).filter(|&count| count > 0)
        };
        let most = draw.attributes.values().filter(|it| !it.per_instance).filter_map(room).min();
        draw.vertices = self.vertices.or(most).unwrap_or(3);
    }
}
