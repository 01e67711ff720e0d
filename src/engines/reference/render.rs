//! Draws with the functions of a render pipeline.

use super::stages;
use crate::air::{EntryPoint, Stage};
use crate::api::library::{Library, contain};
use crate::api::passthrough;
use crate::api::pipeline::{Failure, Function, Outcome, RenderDescriptor};
use crate::engines::launch::Draw;
use crate::error::{Error, Result};
use crate::interface::{Options, Reflection, Validator};
use crate::ir::Module;
use crate::read::Detail;
use crate::read::container::Entry;

/// A function as read, with its own options.
struct Read<'a> {
    library: &'a Library<'a>,
    listed: &'a Entry,
    module: Module,
    entry: EntryPoint,
    options: Options,
}

impl<'a> Read<'a> {
    fn new(function: &Function<'a>, shared: &Options) -> Outcome<Self> {
        let (library, options) = (function.library, function.own_options(shared));
        let listed = library.named(&function.name)?;
        let fail = |error| Failure { stage: Some(listed.stage), error };
        let (module, entry) = library.load(listed, Detail::Full, &options).map_err(fail)?;
        let entry = contain(|| entry.read(&module));
        let entry = entry.map_err(|error| fail(library.locate_linked(listed, &options, error)))?;
        Ok(Self { library, listed, module, entry, options })
    }

    fn parts(&self) -> stages::Function<'_> {
        (&self.module, &self.entry, &self.options)
    }

    fn blame(&self, error: Error) -> Failure {
        let error = self.library.locate_linked(self.listed, &self.options, error);
        Failure { stage: Some(self.listed.stage), error }
    }
}

impl RenderDescriptor<'_> {
    /// Draws on the reference engine, as [`Library::interpret`] runs a kernel. The results replace the
    /// draw's targets, buffers and textures. Gives a warning for each kind of doubtful thing that a
    /// function did.
    ///
    /// The attributes, the targets and the samples are those of the draw. Without a vertex or a mesh
    /// function, the three vertices of [`Draw::new`] cover the targets.
    ///
    /// # Errors
    /// As [`Self::translate`], since a translation tells whether the functions fit each other. Also
    /// if the draw does not fit them, or one goes out of bounds, races or does not end.
    pub fn interpret(&self, options: &Options, draw: &mut Draw) -> Result<Vec<Error>> {
        let (validator, device, confine_addresses) = (Validator::Off, None, false);
        let quick = Options { validator, device, confine_addresses, ..options.clone() };
        let pipeline = self.translate(&quick)?;
        Ok(self.interpret_stages(pipeline.reflection.stage(Stage::Fragment), options, draw)?)
    }

    /// `kept` describes the fragment function, if the translated pipeline runs it.
    pub(crate) fn interpret_stages(
        &self,
        kept: Option<&Reflection>,
        options: &Options,
        draw: &mut Draw,
    ) -> Outcome<Vec<Error>> {
        let (text, feeder);
        let main = match (self.vertex.as_ref().or(self.mesh.as_ref()), kept) {
            (Some(main), _) => main.clone(),
            (None, Some(kept)) => {
                text = passthrough::source(kept)?;
                feeder = Library::open(text.as_bytes())?;
                Function::new(&feeder, &feeder.find(None)?.name)
            }
            (None, None) => return Err(Error::usage("there is no function to draw with").into()),
        };
        let [object, fragment] =
            [self.object.as_ref(), self.fragment.as_ref().filter(|_| kept.is_some())]
                .map(|it| it.map(|it| Read::new(it, options)).transpose());
        let (fragment, object, main) = (fragment?, object?, Read::new(&main, options)?);
        let functions = stages::Functions {
            object: object.as_ref().map(Read::parts),
            main: main.parts(),
            fragment: fragment.as_ref().map(Read::parts),
        };
        let blame = |(stage, error)| {
            let mut others = object.iter().chain(&fragment);
            others.find(|it| it.listed.stage == stage).unwrap_or(&main).blame(error)
        };
        let warnings = contain(|| Ok(stages::draw(functions, draw)))?.map_err(blame)?;
        Ok(warnings.into_iter().map(|it| blame(it).into()).collect())
    }
}
