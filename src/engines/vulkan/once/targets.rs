//! The targets of one [`Draw`], on the device.

use crate::engines::launch::{Draw, Texture as Texels};
use crate::engines::vulkan::runtime::{
    Attachment, Commands, Pass, Runtime, Targets, Texture, TextureDescription,
};
use crate::error::Result;
use crate::interface::{Dimension, Format, TextureShape};

/// Makes a draw's targets, has `record` draw in a pass of them, waits, and copies them back. The
/// colours that are `writable` can be taken as textures too.
pub fn with_pass(
    runtime: &Runtime,
    draw: &mut Draw,
    (layers, writable): (u32, &[u32]),
    record: impl FnOnce(&mut Pass<'_>, &Draw) -> Result<()>,
) -> Result<()> {
    let mut commands = runtime.commands()?;
    let mut target = |parts: &[&Texels], writable| {
        Target::new(runtime, &mut commands, parts, draw.samples, writable)
    };
    let colors = draw.colors.iter().map(|(index, it)| target(&[it], writable.contains(index)));
    let colors = colors.collect::<Result<Vec<_>>>()?;
    let parts: Vec<_> = draw.depth.iter().chain(&draw.stencil).collect();
    let depth_stencil = parts.first().map(|_| target(&parts, false)).transpose()?;
    let targets = Targets {
        layers,
        samples: draw.samples,
        colors: draw.colors.keys().copied().zip(colors.iter().map(Target::attachment)).collect(),
        depth_stencil: depth_stencil.as_ref().map(Target::attachment),
        ..Targets::new(draw.size)
    };
    record(&mut commands.pass(&targets)?, draw)?;
    let colors = colors.into_iter().map(|target| target.resolved(runtime, &mut commands));
    let colors = colors.collect::<Result<Vec<_>>>()?;
    commands.submit()?.wait()?;

    draw.colors.values_mut().zip(colors).try_for_each(|(texels, it)| it.read_into(texels))?;
    if let Some(target) = depth_stencil.filter(|_| draw.samples == 1) {
        let mut parts = draw.depth.iter_mut().chain(&mut draw.stencil);
        parts.try_for_each(|texels| target.texture.read_into(texels))?;
    }
    Ok(())
}

/// An attachment on the device. One with several samples starts with one value throughout.
struct Target {
    texture: Texture,
    clear: Option<[f64; 4]>,
}

impl Target {
    /// From the texels of a colour, or of a depth and a stencil.
    fn new(
        runtime: &Runtime,
        commands: &mut Commands,
        parts: &[&Texels],
        samples: u32,
        writable: bool,
    ) -> Result<Self> {
        let (first, last) = (parts[0], parts[parts.len() - 1]);
        let format = Format::joint([Some(first.format), parts.get(1).map(|it| it.format)]);
        let shape =
            TextureShape { arrayed: first.layers > 1, ..TextureShape::plain(Dimension::D2) };
        let texture = runtime.texture(&TextureDescription {
            format: format.unwrap_or(first.format),
            samples,
            writable,
            is_target: true,
            ..TextureDescription::of(first, shape)
        })?;
        if samples == 1 {
            parts.iter().try_for_each(|texels| commands.write_texture(&texture, texels))?;
        }
        let value = match first.format.is_color() {
            true => first.get(0),
            false => [first.get(0)[0], last.get(0)[0], 0.0, 0.0],
        };
        Ok(Self { texture, clear: (samples > 1).then_some(value) })
    }

    fn attachment(&self) -> Attachment<'_> {
        Attachment { clear: self.clear, ..Attachment::new(&self.texture) }
    }

    /// A texture of the mean of each pixel's samples.
    fn resolved(self, runtime: &Runtime, commands: &mut Commands) -> Result<Texture> {
        if self.clear.is_none() {
            return Ok(self.texture);
        }
        let mean =
            runtime.texture(&TextureDescription { samples: 1, ..*self.texture.description() })?;
        commands.resolve(&self.texture, &mean)?;
        Ok(mean)
    }
}
