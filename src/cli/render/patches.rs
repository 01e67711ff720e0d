//! The options of `render` that describe a draw of patches.

use crate::cli::attributes;
use crate::cli::data::Data;
use crate::cli::geometry_stages::TessellatorArgs;
use crate::engines::launch::npy::Declared;
use crate::engines::launch::values::{Kind, Scalar};
use crate::engines::launch::{Draw, Patches};
use crate::interface::{FactorStep, Patch, PatchAttribute, Pipeline};
use anyhow::{Context, Result, bail, ensure};
use std::path::Path;

#[derive(clap::Args)]
#[command(next_help_heading = "Patches")]
#[group(id = "patch_draw")]
pub struct Args {
    /// How many patches to draw [default: all that the attributes have, or else the factors]
    #[arg(long, value_name = "N")]
    patches: Option<u32>,
    /// The factors, as f16 values: a patch's edges and then its inside. One set serves every patch
    #[arg(long, value_name = "DATA")]
    tessellation_factors: Option<String>,
    /// Multiply the factors by this
    #[arg(long, value_name = "F")]
    factor_scale: Option<f32>,
    /// From one instance's factors to the next's [default: as many as an instance takes]
    #[arg(long, value_name = "BYTES")]
    factor_instance_stride: Option<u32>,
    /// The number of the first patch [default: 0]
    #[arg(long, value_name = "N")]
    first_patch: Option<u32>,
    /// The patches to draw, as u32 values
    #[arg(long, value_name = "DATA")]
    patch_indices: Option<String>,
    /// The control points of each patch, as u16 or u32 values
    #[arg(long, value_name = "DATA")]
    control_point_indices: Option<String>,
    /// How many control points a patch has [default: as the function declares]
    #[arg(long, value_name = "N")]
    control_points: Option<u32>,
    #[command(flatten)]
    pub tessellator: TessellatorArgs,
}

/// An attribute that the function reads, and how many values the draw has for it.
struct Supply<'p> {
    declared: &'p PatchAttribute,
    per_instance: bool,
    /// Absent if one value serves throughout.
    values: Option<u32>,
}

fn supplies<'p>(declared: &'p Pipeline, draw: &Draw) -> Result<Vec<Supply<'p>>> {
    let supply = |declared: &'p PatchAttribute| {
        let (index, name) = (declared.port.location, &declared.port.name);
        let about = format!("the vertex function takes attribute {index} (`{name}`)");
        let given = draw.attributes.get(&index);
        let given = given.with_context(|| format!("{about}, which the draw lacks"))?;
        let bytes = draw.vertex.buffers.get(&given.buffer).map(Vec::len);
        let bytes = bytes
            .with_context(|| format!("{about}, whose buffer {} the draw lacks", given.buffer))?;
        let values = given.values_in(bytes, 0);
        Ok(Supply { declared, per_instance: given.per_instance, values })
    };
    attributes::of_patches(declared).filter(|it| it.buffer.is_some()).map(supply).collect()
}

/// The fewest values that an attribute of control points has, or one of patches.
fn fewest(supplies: &[Supply<'_>], of_control_point: bool) -> Option<u32> {
    let chosen = supplies.iter().filter(|it| it.declared.of_control_point == of_control_point);
    chosen.filter(|it| !it.per_instance).filter_map(|it| it.values).min()
}

fn factors(text: &str) -> Result<Vec<u8>> {
    let data = Data::read(text, Path::new(""))?.convert(|| Declared::of_scalar(Scalar::HALF))?;
    // Narrow integers may spell the bits of halves.
    let is_other = |it: &Scalar| match it.kind {
        Kind::Float(_) => *it != Scalar::HALF,
        Kind::Signed | Kind::Unsigned => it.bytes > Scalar::HALF.bytes,
        Kind::Hexadecimal => false,
    };
    match data.scalar.filter(|it| data.origin.is_none() && is_other(it)) {
        Some(other) => bail!("Metal's factors are halves, so write f16: and not {}:", other.name),
        None => Ok(data.bytes),
    }
}

impl Args {
    /// The patches of a draw that has its attributes.
    pub fn patches(&self, patch: Patch, declared: &Pipeline, draw: &Draw) -> Result<Patches> {
        let Some(text) = &self.tessellation_factors else {
            let [edges, inside] = patch.domain.factors();
            bail!(
                "a draw of patches needs --tessellation-factors: {edges} for the edges and {inside} \
                 for the inside, as in f16:4*{}",
                edges + inside
            )
        };
        let read = |text: &Option<String>| {
            text.as_ref().map(|it| Data::read(it, Path::new(""))?.into_indices()).transpose()
        };
        let points = read(&self.control_point_indices).context("--control-point-indices")?;
        let mut patches = Patches::new(0, factors(text).context("--tessellation-factors")?);
        patches.tessellation = self.tessellator.state();
        patches.tessellation.is_scaled = self.factor_scale.is_some();
        patches.tessellation.index_bits = points.as_ref().map(|it| it.bits.max(16));
        patches.scale = self.factor_scale.unwrap_or(patches.scale);
        patches.first = self.first_patch.unwrap_or(0);
        patches.control_point_indices = points.map(|it| it.values);
        patches.patch_indices =
            read(&self.patch_indices).context("--patch-indices")?.map(|it| it.values);

        let supplies = supplies(declared, draw)?;
        let listed = patches.control_point_indices.as_ref().map(|it| it.len() as u32);
        let points = listed.or(fewest(&supplies, true));
        let each = self.control_points_of(patch, points, &patches)?;
        patches.control_points = Some(each);
        let by_points = points.and_then(|it| it.checked_div(each));
        let by_attributes = by_points.into_iter().chain(fewest(&supplies, false)).min();
        patches.count = self.patches.unwrap_or_else(|| self.count(patch, by_attributes, &patches));
        self.choose_step(patch, &mut patches)?;
        patches.encoded(draw, patch)?;
        check_supplies(&supplies, &patches, draw)?;
        Ok(patches)
    }

    /// If neither the function nor an option says, the patches share the `points` that there are.
    fn control_points_of(
        &self,
        patch: Patch,
        points: Option<u32>,
        patches: &Patches,
    ) -> Result<u32> {
        let (None, Some(points)) = (self.control_points.or(patch.control_points), points) else {
            return Ok(self.control_points.or(patch.control_points).unwrap_or(0));
        };
        match self.patches.map(|count| count.saturating_add(patches.first)) {
            Some(count @ 1..) if points % count == 0 && patches.patch_indices.is_none() => {
                Ok(points / count)
            }
            _ => bail!(
                "the function does not say how many of the {points} control points a patch has; \
                 give --control-points"
            ),
        }
    }

    /// How many patches the data is for. It is at least 1, so that data which is too short is refused.
    fn count(&self, patch: Patch, by_attributes: Option<u32>, patches: &Patches) -> u32 {
        let bytes = match self.tessellator.factor_step {
            None | Some(FactorStep::PerPatch) => patches.factors.len() as u32,
            Some(FactorStep::PerPatchAndPerInstance) => self.factor_instance_stride.unwrap_or(0),
            Some(FactorStep::Constant | FactorStep::PerInstance) => 0,
        };
        let listed = patches.patch_indices.as_ref().map(|it| it.len() as u32);
        let all = listed.or(by_attributes).unwrap_or(bytes / patch.domain.factor_bytes());
        all.saturating_sub(patches.first).max(1)
    }

    fn choose_step(&self, patch: Patch, patches: &mut Patches) -> Result<()> {
        let (given, one) = (patches.factors.len() as u64, u64::from(patch.domain.factor_bytes()));
        let count = u64::from(patches.first) + u64::from(patches.count);
        ensure!(count <= 1 << 32, "the last patch is {}, and its number has 32 bits", count - 1);
        let all = count * one;
        let step = match self.tessellator.factor_step {
            Some(step) => step,
            None if given == one => FactorStep::Constant,
            None if given >= all => FactorStep::PerPatch,
            None => bail!(
                "--tessellation-factors has {given} bytes, and needs {one} for one set that serves \
                 every patch, or {all} for a set for each of {count}"
            ),
        };
        patches.tessellation.step = step;
        patches.instance_stride = match (self.factor_instance_stride, step.is_per_instance()) {
            (Some(_), false) => bail!(
                "--factor-instance-stride needs --factor-step per-instance or \
                 per-patch-and-per-instance"
            ),
            (Some(stride), true) => stride,
            (None, true) => if step.is_per_patch() { all } else { one }.min(u32::MAX.into()) as u32,
            (None, false) => 0,
        };
        Ok(())
    }
}

/// Refuses a draw that would read past the end of an attribute, or of the control points' indices.
fn check_supplies(supplies: &[Supply<'_>], patches: &Patches, draw: &Draw) -> Result<()> {
    if patches.count == 0 || draw.instances == 0 {
        return Ok(());
    }
    let (first, each) = (patches.first as usize, patches.control_points.unwrap_or(0) as usize);
    let drawn = first..first + patches.count as usize;
    let listed = patches.patch_indices.as_ref().and_then(|it| it.get(drawn.clone()));
    let last = listed.and_then(|it| it.iter().max()).map_or(drawn.end - 1, |&it| it as usize);
    let mut points = (last + 1) * each;
    if let Some(indices) = &patches.control_point_indices {
        let given = indices.len();
        ensure!(
            given >= points,
            "there are {given} control point indices, and the draw needs {points}"
        );
        let used = |patch: usize| &indices[patch * each..][..each];
        let most = match listed {
            Some(listed) => listed.iter().flat_map(|&it| used(it as usize)).max(),
            None => indices[first * each..points].iter().max(),
        };
        points = most.map_or(0, |&it| it as usize + 1);
    }
    for Supply { declared, per_instance, values } in supplies {
        let (needed, what) = match (per_instance, declared.of_control_point) {
            (true, _) => (draw.base_instance as usize + draw.instances as usize, "instances"),
            (false, true) => (points, "control points"),
            (false, false) => (last + 1, "patches"),
        };
        if let Some(values) = values.filter(|&it| (it as usize) < needed) {
            let (index, name) = (declared.port.location, &declared.port.name);
            bail!(
                "attribute {index} (`{name}`) has values for {values} {what}, and the draw needs \
                 {needed}"
            );
        }
    }
    Ok(())
}
