//! Runs a draw with all its functions together.

use super::meshes::meshes_of;
use crate::air::{EntryPoint, Stage};
use crate::engines::launch::Draw;
use crate::engines::reference::code::Code;
use crate::engines::reference::images::planes::Plane;
use crate::engines::reference::machine::Machine;
use crate::engines::reference::start::Settings;
use crate::error::{Error, Result};
use crate::interface::Options;
use crate::ir::Module;

/// An entry point, as read, and its options.
pub type Function<'m> = (&'m Module, &'m EntryPoint, &'m Options);

/// The functions of one pipeline.
#[derive(Clone, Copy)]
pub struct Functions<'m> {
    pub object: Option<Function<'m>>,
    /// A vertex, a post-tessellation or a mesh function.
    pub main: Function<'m>,
    pub fragment: Option<Function<'m>>,
}

/// Draws, and leaves the results in the draw, which a failure leaves as it was. Gives the warnings.
/// Each of those, and an error, comes with the stage that it arose in, as a library lists that.
pub fn draw(
    Functions { object, main, fragment }: Functions<'_>,
    draw: &mut Draw,
) -> Result<Vec<(Stage, Error)>, (Stage, Error)> {
    let code = |(module, entry, options)| Ok((Code::new(module, entry, options)?, options));
    let [in_object, in_main, in_fragment] =
        [Stage::Object, main.1.stage.as_listed(), Stage::Fragment]
            .map(|stage| move |error| (stage, error));
    let object = object.map(code).transpose().map_err(in_object)?;
    let main = code(main).map_err(in_main)?;
    let fragment = fragment.map(code).transpose().map_err(in_fragment)?;
    let mut object = object.as_ref().map(start).transpose().map_err(in_object)?;
    let mut main = start(&main).map_err(in_main)?;
    let mut fragment = fragment.as_ref().map(start).transpose().map_err(in_fragment)?;

    let (name, stage) = (&main.code.entry.name, main.code.entry.stage);
    draw.check()
        .and_then(|()| check_kind(main.code.entry, object.is_some(), draw))
        .map_err(in_main)?;
    let batches = match stage {
        Stage::Mesh => {
            let meshes = meshes_of(draw, name).map_err(in_main)?;
            let launched = object.as_mut().map(|it| it.shade_objects(meshes, &meshes.object));
            let launched = launched.transpose().map_err(in_object)?;
            main.shade_meshes(meshes, &draw.vertex, launched.as_deref())
        }
        Stage::TessellationEvaluation => main.shade_patches(draw, &draw.vertex),
        _ => main.shade_vertices(draw, &draw.vertex),
    };
    let batches = batches.map_err(in_main)?;
    match &mut fragment {
        Some(fragment) => {
            let bound = fragment.bind(&draw.fragment).map_err(in_fragment)?;
            fragment.rasterise(draw, &batches, Some(&bound)).map_err(in_fragment)?;
            fragment.save(&mut draw.fragment);
            fragment.save_targets(draw);
        }
        None => {
            main.rasterise(draw, &batches, None).map_err(in_main)?;
            main.save_targets(draw);
        }
    }
    main.save(&mut draw.vertex);
    if let (Some(object), Some(meshes)) = (&object, &mut draw.meshes) {
        object.save(&mut meshes.object);
    }
    let warnings = object.iter().chain([&main]).chain(&fragment).flat_map(|machine| {
        machine.report.warnings().map(|it| (machine.code.entry.stage.as_listed(), it.clone()))
    });
    Ok(warnings.collect())
}

fn start<'c>((code, options): &'c (Code<'c>, &'c Options)) -> Result<Machine<'c>> {
    Machine::new(code, options, Settings::default())
}

/// Refuses a draw of something that the main function does not take.
fn check_kind(main: &EntryPoint, has_object: bool, draw: &Draw) -> Result<()> {
    let fault = match main.stage {
        Stage::Vertex | Stage::TessellationEvaluation if has_object => "follow an object function",
        Stage::Vertex | Stage::TessellationEvaluation if draw.meshes.is_some() => "draw meshes",
        Stage::Vertex | Stage::Mesh if draw.patches.is_some() => "draw patches",
        Stage::Vertex | Stage::TessellationEvaluation | Stage::Mesh => return Ok(()),
        _ => "give the rasteriser its vertices",
    };
    let (name, stage) = (&main.name, main.stage.as_listed().name());
    Err(Error::usage(format!("the {stage} function `{name}` cannot {fault}")))
}

impl Machine<'_> {
    fn save_targets(&self, draw: &mut Draw) {
        let samples = draw.samples as usize;
        draw.colors
            .iter_mut()
            .for_each(|(&index, it)| self.save_plane(Plane::Color(index), it, samples));
        if samples == 1 {
            draw.depth.iter_mut().for_each(|it| self.save_plane(Plane::Depth, it, 1));
            draw.stencil.iter_mut().for_each(|it| self.save_plane(Plane::Stencil, it, 1));
        }
    }
}
