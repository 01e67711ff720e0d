//! The functions of a pipeline, chosen from the input files. `translate` and `render` share this.

use super::input::Input;
use crate::air::EntryPoint;
use crate::api::patterns::Pattern;
use crate::api::pipeline::{Failure, Function, RenderDescriptor};
use crate::engines::launch::listing;
use crate::interface::{Pipeline, RenderState};
use crate::ir::Module;
use crate::read::Detail;
use crate::{Entry, Error, Library, Options, Reflection, Stage};
use anyhow::{Result, bail, ensure};

/// An entry point, and where it comes from.
#[derive(Clone, Copy)]
pub struct Chosen<'a> {
    pub input: &'a Input,
    pub library: &'a Library<'a>,
    pub entry: &'a Entry,
}

impl<'a> Chosen<'a> {
    pub fn function(self) -> Function<'a> {
        Function::new(self.library, &self.entry.name)
    }

    /// Whether it is a post-tessellation function.
    pub fn takes_patches(self) -> bool {
        self.library.describe_entry(self.entry).0.patch.is_some()
    }

    pub fn blame(self, options: &Options, error: Error) -> anyhow::Error {
        self.input.blame(self.library.locate_linked(self.entry, options, error))
    }

    pub fn read(self, options: &Options) -> Result<(Module, EntryPoint)> {
        let loaded = self.library.load(self.entry, Detail::Full, options);
        let (module, listed) = loaded.map_err(|error| self.input.blame(error))?;
        let entry = listed.read(&module).map_err(|error| self.blame(options, error))?;
        Ok((module, entry))
    }
}

/// The input files, each with its functions.
pub struct Files<'a>(Vec<(&'a Input, Library<'a>)>);

impl<'a> Files<'a> {
    pub fn open(inputs: &'a [Input]) -> Result<Self> {
        inputs.iter().map(|it| Ok((it, it.library()?))).collect::<Result<_>>().map(Self)
    }

    /// The functions of a stage, in the order of the files.
    pub fn of_stage(&self, stage: Stage) -> impl Iterator<Item = Chosen<'_>> {
        let functions = self.0.iter().flat_map(|(input, library)| {
            library.entries().iter().map(move |entry| Chosen { input, library, entry })
        });
        functions.filter(move |it| it.entry.stage == stage)
    }

    /// The first function of a stage with this name, or else the only one, if there is one.
    pub fn choose(&self, stage: Stage, name: Option<&str>) -> Result<Option<Chosen<'_>>> {
        let mut all: Vec<_> = self.of_stage(stage).collect();
        let pattern =
            name.and_then(|it| Pattern::among(it, all.iter().map(|it| &*it.entry.name)).ok());
        if let Some(pattern @ Pattern::Wild(_)) = &pattern {
            all.retain(|it| pattern.matches(&it.entry.name));
        }
        // What a pattern leaves is chosen from as if no name were given.
        let name = name.filter(|_| !matches!(pattern, Some(Pattern::Wild(_))));
        let names = || listing(all.iter().take(20).map(|it| format!("`{}`", it.entry.name)));
        let stage = stage.name();
        match (name, all.iter().find(|it| Some(&*it.entry.name) == name)) {
            (_, Some(&found)) => Ok(Some(found)),
            (Some("none"), _) => Ok(None),
            (Some(name), _) => {
                bail!("there is no {stage} function `{name}`; there are {}", names())
            }
            (None, _) if all.len() > 1 => {
                bail!("--{stage} must name one of {}, or `none`", names())
            }
            (None, _) => Ok(all.first().copied()),
        }
    }
}

/// The functions of a render pipeline.
#[derive(Clone, Copy, Default)]
pub struct Drawn<'a> {
    pub object: Option<Chosen<'a>>,
    /// The vertex or the mesh function.
    pub main: Option<Chosen<'a>>,
    pub fragment: Option<Chosen<'a>>,
}

impl<'a> Drawn<'a> {
    /// Chooses by these names, of which `none` leaves a stage out. A stage without a name takes its only
    /// function. `--vertex none` asks for the generated vertex function, and so for no mesh function.
    pub fn choose(
        files: &'a Files<'a>,
        [vertex, object, mesh, fragment]: [Option<&str>; 4],
    ) -> Result<Self> {
        let is_named = |name: Option<&str>| name.is_some_and(|it| it != "none");
        let first = |stage| files.of_stage(stage).next().map(|it| &it.entry.name);
        let has_meshes = match (first(Stage::Vertex), first(Stage::Mesh)) {
            _ if is_named(object) || is_named(mesh) => {
                ensure!(!is_named(vertex), "a pipeline has a vertex or a mesh function, not both");
                true
            }
            _ if vertex.or(mesh).is_some() => false,
            (Some(vertex), Some(mesh)) => bail!(
                "there are both vertex and mesh functions; name one, as in `--vertex {vertex}` or \
                 `--mesh {mesh}`"
            ),
            (Some(_), None) => false,
            (None, mesh) => mesh.is_some() || object.is_none() && first(Stage::Object).is_some(),
        };
        let (object, main) = match has_meshes {
            true => (files.choose(Stage::Object, object)?, files.choose(Stage::Mesh, mesh)?),
            false => (None, files.choose(Stage::Vertex, vertex)?),
        };
        if let (Some(Chosen { entry, .. }), None) = (object, main) {
            bail!("the object function `{}` needs a mesh function", entry.name);
        }
        Ok(Self { object, main, fragment: files.choose(Stage::Fragment, fragment)? })
    }

    pub fn all(self) -> [Option<Chosen<'a>>; 3] {
        [self.object, self.main, self.fragment]
    }

    pub fn has_meshes(self) -> bool {
        self.main.is_some_and(|it| it.entry.stage == Stage::Mesh)
    }

    pub fn descriptor(self, state: RenderState) -> RenderDescriptor<'a> {
        let [object, main, fragment] = self.all().map(|it| it.map(Chosen::function));
        let (vertex, mesh) = if self.has_meshes() { (None, main) } else { (main, None) };
        RenderDescriptor { vertex, object, mesh, fragment, state }
    }

    /// Translates them as one pipeline.
    pub fn translate(self, state: RenderState, options: &Options) -> Result<Pipeline> {
        self.descriptor(state).translate_stages(options).map_err(|it| blame(&self.all(), it))
    }
}

/// Names the file of the function that a pipeline failed in.
pub fn blame(functions: &[Option<Chosen<'_>>], Failure { stage, error }: Failure) -> anyhow::Error {
    match functions.iter().flatten().find(|it| Some(it.entry.stage) == stage.map(Stage::as_listed))
    {
        Some(function) => function.input.blame(error),
        None => error.into(),
    }
}

/// Refuses a function constant that no stage declares, which is a typing mistake.
pub fn check_constants<'r>(
    stages: impl Iterator<Item = &'r Reflection> + Clone,
    options: &Options,
) -> Result<()> {
    let constants = stages.flat_map(|it| &it.function_constants);
    let is_known =
        |key: &String| constants.clone().any(|it| it.name == *key || it.index.to_string() == *key);
    if let Some((key, _)) = options.constants.iter().find(|(key, _)| !is_known(key)) {
        let known =
            listing(constants.map(|it| format!("{} `{}` ({})", it.index, it.name, it.type_name)));
        bail!("there is no function constant `{key}`; the functions have {known}");
    }
    Ok(())
}

/// The options of a translation that serves only to learn what the functions declare.
pub fn quietly(options: &Options) -> Options {
    Options { validator: crate::Validator::Off, debug: Default::default(), ..options.clone() }
}
