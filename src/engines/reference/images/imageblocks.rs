//! The imageblock of a kernel or a tile function.
//!
//! An explicit one is threadgroup memory. The colour attachments of a tile function's pass are
//! textures of the launch, from [`Imageblock::FIRST_TEXTURE`] on, and each threadgroup has one tile
//! of them.

use super::bound::BoundImageblock;
use super::planes::Plane;
use super::texels::{self, TEXEL_BYTES, narrow_scalar, widen_scalar};
use crate::air::{self, ImageblockKind, Numeric, PixelLayout, Role};
use crate::engines::launch::texture::Spot;
use crate::engines::launch::{Launch, Texture, lacking};
use crate::engines::reference::addresses::{address, local_address};
use crate::engines::reference::cell::Cell;
use crate::engines::reference::code::{Operand, Step};
use crate::engines::reference::history::History;
use crate::engines::reference::machine::Machine;
use crate::engines::reference::objects::{Access, Byte};
use crate::engines::reference::report::Hazard;
use crate::engines::reference::simdgroup::Simdgroup;
use crate::error::Result;
use crate::interface::Imageblock;
use crate::ir::{
    Dimension, ImageblockOp, Rounding, Sign, TextureCall, TextureOp, TextureShape, ThreadValue,
    Type,
};
use std::rc::Rc;

/// A writable 2D texture, and the memory object of its plane.
struct Surface {
    texture: Rc<Texture>,
    plane: usize,
}

impl Surface {
    /// The index of a texel, if the texture has it.
    fn texel(&self, level: u32, [x, y]: [u32; 2]) -> Option<usize> {
        self.texture.index(Spot { level, position: [x, y, 0], ..Spot::default() })
    }

    fn channel(&self, lane: u32, texel: usize, channel: usize) -> Access {
        let start = address(self.plane) + (texel * TEXEL_BYTES + 4 * channel) as u64;
        Access::new(lane, Cell::exact(start))
    }
}

fn pixels([width, height]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]))
}

impl Machine<'_> {
    /// Makes the imageblock that a kernel takes, with the size that the launch gives.
    pub fn bind_imageblock(&mut self, launch: &Launch) -> Result<()> {
        let mut bound = None;
        for argument in &self.code.entry.arguments {
            let Role::Imageblock(declared) = argument.role else { continue };
            if argument.gate.is_some_and(|gate| self.read_global(gate) == 0) {
                continue;
            }
            let size = Imageblock::size_in_launch(launch.imageblock, launch.threadgroup)?;
            let block =
                bound.get_or_insert(BoundImageblock { size, implicit: None, explicit: None });
            if declared.kind == ImageblockKind::Implicit {
                block.implicit = Some(declared);
                continue;
            }
            let layout = PixelLayout::read(self.code.module, argument, &declared);
            let layout = layout.map_err(|error| error.at(argument.loc))?;
            if self.options.tile_function {
                layout.check_fits_pass()?;
            }
            let name = format!("the imageblock `{}`", argument.name);
            let capacity = (size[0] * size[1]) as usize * layout.bytes as usize;
            block.explicit = Some((self.add_shared(name, Vec::new(), capacity), layout.bytes));
        }
        self.images.imageblock = bound;
        Ok(())
    }

    /// Gives a tile function's explicit imageblock what the pass holds of a threadgroup's tile.
    pub fn load_tile(&mut self, threadgroup: u32) -> Result<()> {
        let Some((id, _)) = self.kept_imageblock() else { return Ok(()) };
        let object = &mut self.objects[id];
        object.bytes = vec![Byte::given(0, 0); object.capacity];
        object.history = Some(vec![History::default(); object.capacity]);
        self.each_kept_byte(threadgroup, |own, kept| *own = *kept)
    }

    /// Gives the pass what a threadgroup has written to its explicit imageblock.
    pub fn store_tile(&mut self, threadgroup: u32) -> Result<()> {
        self.each_kept_byte(threadgroup, |own, kept| *kept = *own)
    }

    /// The object and the bytes of a pixel of an explicit imageblock that lasts through a pass.
    fn kept_imageblock(&self) -> Option<(usize, u32)> {
        self.images.imageblock?.explicit.filter(|_| self.options.tile_function)
    }

    /// Visits each byte of the explicit imageblock beside the pass's byte for it.
    fn each_kept_byte(&mut self, threadgroup: u32, visit: fn(&mut Byte, &mut Byte)) -> Result<()> {
        let (Some((id, bytes)), Some(block)) = (self.kept_imageblock(), self.images.imageblock)
        else {
            return Ok(());
        };
        for (color, first) in Imageblock::colors(bytes).zip((0..).step_by(TEXEL_BYTES)) {
            let surface = self.attachment(color, Numeric::Uint)?;
            let mut own = std::mem::take(&mut self.objects[id].bytes);
            for (pixel, at) in own.chunks_mut(bytes as usize).zip(pixels(block.size)) {
                let Some(texel) = surface.texel(0, self.in_pass(threadgroup, block, at)) else {
                    continue;
                };
                let kept = &mut self.objects[surface.plane].bytes[texel * TEXEL_BYTES..];
                let pairs = pixel[first..].iter_mut().zip(&mut kept[..TEXEL_BYTES]);
                pairs.for_each(|(own, kept)| visit(own, kept));
            }
            self.steps += own.len() as u64 / 16;
            self.objects[id].bytes = own;
        }
        Ok(())
    }

    /// Where in the attachments a pixel of a threadgroup's tile lies.
    fn in_pass(&self, threadgroup: u32, block: BoundImageblock, at: [u32; 2]) -> [u32; 2] {
        let tile = self.grid.value(ThreadValue::ThreadgroupPositionInGrid, threadgroup, 0, 1);
        [0, 1].map(|axis| tile[axis].saturating_mul(block.size[axis]).saturating_add(at[axis]))
    }

    fn attachment(&mut self, color: u32, numeric: Numeric) -> Result<Surface> {
        let index = Imageblock::FIRST_TEXTURE + color;
        if self.inventor.is_none() && !self.images.textures.contains_key(&index) {
            return Err(lacking(self.code.entry.stage, "texture", index, &format!("color{color}")));
        }
        self.surface(index, numeric)
    }

    fn surface(&mut self, index: u32, numeric: Numeric) -> Result<Surface> {
        let (op, shape) = (TextureOp::Write, TextureShape::plain(Dimension::D2));
        let sign = if numeric == Numeric::Sint { Sign::Signed } else { Sign::Unsigned };
        let call = TextureCall { op, shape, sign, rounding: None, operands: 0 };
        let (texture, _) = self.texture(index, call, Some(numeric))?;
        self.report.used_textures.insert(Some(index));
        Ok(Surface { plane: self.open_plane(Plane::Texture(index), &texture)?, texture })
    }

    pub fn imageblock_call(
        &mut self,
        group: &mut Simdgroup,
        step: &Step,
        op: ImageblockOp,
    ) -> Result<()> {
        let (result, args, lacks) = (step.result, &step.args, || air::lacks_imageblock(op));
        let block = self.images.imageblock.ok_or_else(lacks)?;
        for lane in group.lanes() {
            air::check_imageblock_call(op, |index| {
                (0..args[index].parts).all(|part| group.get(args[index], part, lane).bits == 0)
            })?;
            match op {
                ImageblockOp::Size(axis) => {
                    let side = block.size[usize::from(axis)];
                    group.set(result, 0, lane, Cell::exact(side.into()).field(64, 0, result.width));
                }
                ImageblockOp::Data => {
                    let (id, bytes) = block.explicit.ok_or_else(lacks)?;
                    let ([x, y], [width, height]) = (self.pair(group, args[0], lane)?, block.size);
                    // Only an access through a pointer to no pixel is out of bounds.
                    let index =
                        if x < width && y < height { y * width + x } else { width * height };
                    let pointer = local_address(id) + u64::from(index) * u64::from(bytes);
                    group.set(result, 0, lane, Cell::exact(pointer));
                }
                ImageblockOp::Load | ImageblockOp::Store => {
                    self.access_color(group, step, (op, block), lane)?;
                }
                ImageblockOp::WriteSlice { scalar, lanes, sign } => {
                    let (_, bytes) = block.explicit.ok_or_else(lacks)?;
                    self.write_slice(
                        group,
                        args,
                        (block.size, bytes),
                        (scalar, lanes, sign),
                        lane,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// A coordinate or a size, which must be certain.
    fn pair(&mut self, group: &Simdgroup, operand: Operand, lane: u32) -> Result<[u32; 2]> {
        let cells = [0, 1].map(|axis| group.get(operand, axis, lane).plain(operand.width));
        self.report.address_taint |= cells[0].taint | cells[1].taint;
        if let Some(&cell) = cells.iter().find(|cell| cell.unknown != 0) {
            self.uncertain_control(group, lane, cell, "reaches a pixel chosen by")?;
        }
        Ok(cells.map(|cell| cell.bits as u32))
    }

    /// Loads or stores a colour of the implicit imageblock. Where a tile reaches past the attachment,
    /// that is as for a texel outside a texture.
    fn access_color(
        &mut self,
        group: &mut Simdgroup,
        step: &Step,
        (op, block): (ImageblockOp, BoundImageblock),
        lane: u32,
    ) -> Result<()> {
        let stores = op == ImageblockOp::Store;
        let (value, args) =
            if stores { (step.args[0], &step.args[1..]) } else { (step.result, &step.args[..]) };
        let color = u32::try_from(group.get(args[0], 0, lane).bits).ok().filter(|&it| it < 8);
        let declared = color.zip(block.implicit);
        let numeric =
            declared.and_then(|(color, it)| it.color_numeric(self.code.module, color, value.ty));
        let (color, numeric) = color.zip(numeric).ok_or_else(|| air::lacks_imageblock(op))?;
        let (surface, at) = (self.attachment(color, numeric)?, self.pair(group, args[1], lane)?);
        let ([x, y], [width, height]) = (at, block.size);
        if x >= width || y >= height {
            self.hazard(Hazard::OutOfBounds, group, lane, 0, |_| {
                format!("reaches for pixel ({x}, {y}) of an imageblock of {width}x{height}")
            })?;
        }
        let format = surface.texture.format;
        let texel = surface.texel(0, self.in_pass(group.threadgroup, block, at));
        if stores {
            let signed = numeric == Numeric::Sint;
            let widen = |part| {
                widen_scalar(group.get(value, part, lane), value.width, value.format, signed)
            };
            let given: Vec<_> = (0..value.parts).map(widen).collect();
            return texel.map_or(Ok(()), |texel| {
                self.store_channels(
                    group,
                    lane,
                    (&surface, texel),
                    &given,
                    Some(Rounding::NearestEven),
                )
            });
        }
        for part in 0..value.parts {
            let channel = part as usize;
            let cell = match texel {
                None => texels::read(format, format.decode(&[0; TEXEL_BYTES]))[channel],
                Some(texel) => {
                    let at = surface.channel(lane, texel, channel);
                    let cell = self.load_scalar(group, at, Type::I32, 32)?;
                    texels::loaded(&surface.texture, texel, channel, cell)
                }
            };
            group.set(value, part, lane, narrow_scalar(cell, value.width, value.format));
        }
        Ok(())
    }

    /// Writes the first channels of a texel, and leaves the others.
    fn store_channels(
        &mut self,
        group: &mut Simdgroup,
        lane: u32,
        (surface, texel): (&Surface, usize),
        given: &[Cell],
        rounding: Option<Rounding>,
    ) -> Result<()> {
        let (format, mut whole) = (surface.texture.format, self.read_texel(surface.plane, texel));
        whole[..given.len()].copy_from_slice(given);
        for &channel in format.order().iter().filter(|&&channel| channel < given.len()) {
            let cell = texels::written(format, channel, whole, rounding);
            self.store_scalar(group, surface.channel(lane, texel, channel), cell, 32)?;
        }
        Ok(())
    }

    /// Writes one member of each pixel to a texture. Channels that it lacks come from (0, 0, 0, 1).
    fn write_slice(
        &mut self,
        group: &mut Simdgroup,
        args: &[Operand],
        (whole, pixel_bytes): ([u32; 2], u32),
        (scalar, lanes, sign): (Type, u8, Sign),
        lane: u32,
    ) -> Result<()> {
        let Some(index) = (group.get(args[0], 0, lane).bits as u32).checked_sub(1) else {
            return Ok(());
        };
        let types = &self.code.module.types;
        let (width, float) = (types.bits(scalar), types.float(scalar));
        let (numeric, one) = match (float, sign) {
            (Some(_), _) => (Numeric::Float, 1_f32.to_bits()),
            (None, Sign::Signed) => (Numeric::Sint, 1),
            (None, Sign::Unsigned) => (Numeric::Uint, 1),
        };
        let has_size = group.get(args[2], 0, lane).bits != 0;
        let asked = if has_size { self.pair(group, args[4], lane)? } else { whole };
        let (surface, corner) = (self.surface(index, numeric)?, self.pair(group, args[5], lane)?);
        let (member, level) =
            (group.get(args[1], 0, lane), group.get(args[6], 0, lane).bits as u32);
        for [x, y] in pixels([0, 1].map(|axis| asked[axis].min(whole[axis]))) {
            self.spend(group, 8)?;
            let to = [corner[0].wrapping_add(x), corner[1].wrapping_add(y)];
            let Some(texel) = surface.texel(level, to) else { continue };
            let mut given = [0, 0, 0, one].map(|bits| Cell::exact(bits.into()));
            for (part, cell) in (0..lanes).zip(&mut given) {
                let offset = (y * whole[0] + x) * pixel_bytes + u32::from(part) * width / 8;
                let at = Access::new(lane, member).plus(offset.into());
                let found = self.load_scalar(group, at, scalar, width)?;
                *cell = widen_scalar(found, width, float, sign == Sign::Signed);
            }
            self.store_channels(group, lane, (&surface, texel), &given, None)?;
        }
        Ok(())
    }
}
