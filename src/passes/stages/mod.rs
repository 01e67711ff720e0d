//! The inputs and outputs of the stages that are drawn, and the operations that only fragment
//! functions have.
//!
//! [`StageIo`] reads the inputs before the function's first instruction and writes the outputs
//! after its last, so the rest of the compiler sees plain values. Every declared output stays in
//! the module, unless the function is part of a pipeline in which nothing reads it. What a stage may
//! take and give comes from its row in the stage table, [`crate::air::Stage::info`].

mod attributes;
mod built_ins;
mod fragment;
pub mod helper_threads;
mod imageblocks;
mod interlock;
mod interpolation;
mod io;
pub mod locations;
mod meshes;
mod ports;
pub mod sharing;

pub use fragment::lower;
pub use io::StageIo;
pub use ports::{COLOR_ATTACHMENTS, declared_port};
pub use sharing::Interface;

use crate::air::{Argument, Io, Role, Varyings};
use crate::error::{Error, Result};
use crate::interface::{BuiltIn, PipelineFacts};
use crate::ir::{Builder, Op, Type, TypeData, Value};
use crate::passes::resources::Resources;
use crate::passes::tessellation::{generated::domain_mode, handover::Handover};
use spirv::{Decoration, ExecutionMode, StorageClass};

impl StageIo<'_> {
    /// Sets the execution modes of a stage that has patches or attachments, and opens its critical section.
    pub fn begin(&mut self, b: &mut Builder<'_>) {
        if let Some(patch) = self.entry.patch {
            self.mode(domain_mode(patch.domain));
            self.handover = Some(Handover::declare(b, StorageClass::Input, patch));
        }
        if !self.entry.stage.info().has_attachments {
            return;
        }
        self.mode(ExecutionMode::OriginUpperLeft);
        if self.entry.early_fragment_tests {
            self.mode(ExecutionMode::EarlyFragmentTests);
        }
        if self.ordered {
            // One critical section around the whole function orders every group at once.
            self.mode(match self.ports.per_sample {
                true => ExecutionMode::SampleInterlockOrderedEXT,
                false => ExecutionMode::PixelInterlockOrderedEXT,
            });
            interlock::mark(b, interlock::BEGIN);
            b.emit(Op::Fence, Type::VOID, &[]);
        }
    }

    /// Declares and reads an input, and gives it as a parameter of type `ty`.
    pub fn input(
        &mut self,
        b: &mut Builder<'_>,
        resources: &mut Resources,
        argument: &Argument,
        io: &Io,
        ty: Type,
    ) -> Result<Value> {
        let stage = self.entry.stage.info();
        match *io {
            Io::Attribute(index) if stage.has_attributes => self.attribute(b, argument, index, ty),
            Io::Varying { ref link, interpolation, pulled }
                if stage.varyings == Varyings::Inputs =>
            {
                self.varying_input(b, argument, (link, interpolation, pulled), ty)
            }
            Io::Color { index, source }
                if stage.has_attachments && self.decided.number(source) == 0 =>
            {
                self.color_input(b, resources, argument, index, ty)
            }
            Io::Color { .. } if !stage.is_drawn => {
                Err(Error::unsupported("a colour attachment as a kernel's argument"))
            }
            Io::BuiltIn(built_in, qualifiers) if stage.is_drawn => {
                self.built_in_input(b, argument, built_in, qualifiers, ty)
            }
            Io::Attribute(_) | Io::Varying { .. } | Io::Color { .. } | Io::BuiltIn(..) => {
                Err(self.misplaced(argument, "take"))
            }
        }
    }

    /// Hands the function's result to the outputs.
    pub fn outputs(
        &mut self,
        b: &mut Builder<'_>,
        resources: &mut Resources,
        result: Value,
    ) -> Result<()> {
        let (entry, ty) = (self.entry, b.ty(result));
        if entry.stage.is_mesh_or_object() {
            return self.mesh_outputs(b);
        }
        let parts: Vec<Value> = match b.types()[ty] {
            TypeData::Void => Vec::new(),
            TypeData::Struct { .. } => {
                (0..b.types().part_count(ty) as u32).map(|index| b.part(result, index)).collect()
            }
            _ => vec![result],
        };
        if parts.len() != entry.outputs.len() {
            let (name, listed, found) = (&entry.name, entry.outputs.len(), parts.len());
            let message =
                format!("`{name}` returns {found} values, and its metadata lists {listed}");
            return Err(Error::malformed(message).at(entry.loc));
        }
        if self.ordered {
            b.emit(Op::Fence, Type::VOID, &[]);
            interlock::mark(b, interlock::END);
        }
        for (output, value) in entry.outputs.iter().zip(parts) {
            if self.decided.is_enabled(output) {
                b.loc = output.loc;
                let value = if b.is_undef(value) { b.zero(b.ty(value)) } else { value };
                self.output(b, resources, output, value).map_err(|error| error.at(output.loc))?;
            }
        }
        self.write_clip_distances(b)?;
        if entry.stage.info().varyings == Varyings::Outputs {
            // Vulkan wants a size wherever points are drawn. Outside a pipeline, only a function
            // without outputs is taken to draw them.
            let pipeline = self.options.pipeline.as_ref();
            if pipeline.map_or(entry.outputs.is_empty(), PipelineFacts::may_draw_points)
                && entry.patch.is_none()
                && !self.ports.outputs.contains(&BuiltIn::PointSize)
            {
                let size = spirv::BuiltIn::PointSize;
                let size = self.built_in(b, size, StorageClass::Output, Type::F32);
                let one = b.float(Type::F32, 1.0);
                b.write(size, &[], one);
            }

            if self.options.tuning.capture_outputs {
                self.capture_outputs(b);
            }
        }
        Ok(())
    }

    fn output(
        &mut self,
        b: &mut Builder<'_>,
        resources: &mut Resources,
        output: &Argument,
        value: Value,
    ) -> Result<()> {
        let stage = self.entry.stage.info();
        match &output.role {
            Role::Refused(error) => Err(error.clone()),
            Role::Io(Io::Varying { link, .. }) if stage.varyings == Varyings::Outputs => {
                self.varying_output(b, output, link, value)
            }
            &Role::Io(Io::Color { index, source }) if stage.has_attachments => {
                self.target(b, output, [index, source], value)
            }
            &Role::Io(Io::BuiltIn(built_in, qualifiers)) => {
                self.built_in_output(b, output, built_in, qualifiers, value)
            }
            Role::Imageblock(declared) => self.pixel_output(b, resources, output, declared, value),
            Role::Io(_)
            | Role::StageIn(_)
            | Role::Buffer(_)
            | Role::Thread(_)
            | Role::ControlPoints(_)
            | Role::Mesh(_)
            | Role::MeshGrid
            | Role::Payload(_)
            | Role::Ray(_)
            | Role::Handles { .. } => Err(self.misplaced(output, "give")),
        }
    }

    /// Lays the outputs out in transform feedback buffer 0: the built-ins in the first 64 bytes,
    /// and then 16 bytes for each location.
    fn capture_outputs(&mut self, b: &mut Builder<'_>) {
        let at_location = |location| 64 + 16 * location;
        let stride = at_location(self.locations.values().max().map_or(0, |last| last + 1));
        let outputs = b.module.variables.values_mut().filter(|it| it.class == StorageClass::Output);
        for data in outputs {
            let built_in = data.decoration(Decoration::BuiltIn).and_then(spirv::BuiltIn::from_u32);
            let offset = match built_in {
                Some(spirv::BuiltIn::Position) => 0,
                Some(spirv::BuiltIn::PointSize) => 16,
                Some(spirv::BuiltIn::Layer) => 20,
                Some(spirv::BuiltIn::ViewportIndex) => 24,
                Some(_) => 32,
                None => at_location(data.decoration(Decoration::Location).unwrap_or(0)),
            };
            data.decorations.extend([
                (Decoration::XfbBuffer, Some(0)),
                (Decoration::XfbStride, Some(stride)),
                (Decoration::Offset, Some(offset)),
            ]);
            self.mode(ExecutionMode::Xfb);
        }
    }
}
