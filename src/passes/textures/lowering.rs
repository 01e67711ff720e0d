//! The state of the pass that lowers texture calls, and the variable behind each resource.

use crate::air::{EntryPoint, Numeric, Reduction, Stage};
use crate::interface::facts::Field;
use crate::interface::{self, Options};
use crate::ir::{
    Builder, CastOp, Dimension, Extent, ImageType, IntPredicate, Module, Op, Resource, Type,
    TypeData, Value, Values, Variable, VariableData,
};
use crate::passes::facts::Requirements;
use crate::passes::formula::wide::wide_type;
use crate::passes::launch;
use crate::passes::reachable::Reachable;
use crate::passes::resources::{Image, ImageAccess, Origin, ResourceKind, Resources};
use cranelift_entity::EntitySet;
use spirv::{Decoration, ImageFormat, StorageClass};
use std::collections::BTreeMap;

/// The type of an image's variable. Metal's types do not say which format a texture has, so none is
/// given unless atomics leave only one.
pub fn image_type(b: &mut Builder<'_>, image: Image) -> Type {
    let attachment = image.access == ImageAccess::Attachment;
    let image = ImageType {
        texel: wide_type(b, image.texel, 1),
        dim: match image.shape.dimension {
            _ if attachment => spirv::Dim::DimSubpassData,
            Dimension::D1 => spirv::Dim::Dim1D,
            Dimension::D2 => spirv::Dim::Dim2D,
            Dimension::D3 => spirv::Dim::Dim3D,
            Dimension::Cube => spirv::Dim::DimCube,
            Dimension::Buffer => spirv::Dim::DimBuffer,
        },
        depth: image.shape.depth,
        arrayed: image.shape.arrayed,
        multisampled: image.shape.multisampled,
        storage: attachment || image.is_storage(),
        format: match (image.atomic, image.texel) {
            (false, _) => ImageFormat::Unknown,
            (true, Numeric::Sint) => ImageFormat::R32i,
            (true, _) => ImageFormat::R32ui,
        },
    };
    b.module.types.intern(TypeData::Image(image))
}

/// A texture or sampler that a handle can name: a resource, or one element of a heap.
#[derive(Clone, Copy)]
pub struct View {
    pub resource: Resource,
    /// For one in a heap, its 8 bytes from the table or from an argument buffer.
    pub id: Option<Value>,
}

impl View {
    /// The index into the heap, if it is in one.
    pub fn element(self, b: &mut Builder<'_>) -> Option<Value> {
        self.id.map(|id| b.zext(id, Type::I32))
    }
}

/// The other files of this folder each add the methods for one kind of call.
pub struct TextureLowering<'a> {
    pub stage: Stage,
    pub options: &'a Options,
    pub resources: &'a mut Resources,
    requirements: &'a mut Requirements,
    variables: BTreeMap<Resource, Variable>,
    /// The storage images whose texels are read, and not only their sizes.
    pub loaded: EntitySet<Resource>,
    /// The list against which ids are checked, once a call needs it.
    pub reachable: Option<Reachable>,
    /// Other fragments must see each write.
    ordered: bool,
}

impl<'a> TextureLowering<'a> {
    pub fn new(
        entry: &EntryPoint,
        options: &'a Options,
        resources: &'a mut Resources,
        requirements: &'a mut Requirements,
    ) -> Self {
        Self {
            stage: entry.stage,
            options,
            resources,
            requirements,
            variables: BTreeMap::new(),
            loaded: EntitySet::new(),
            reachable: None,
            ordered: entry.arguments.iter().any(|argument| argument.ordered),
        }
    }

    pub fn kind(&self, view: View) -> &ResourceKind {
        &self.resources[view.resource].kind
    }

    pub fn image(&self, view: View) -> Image {
        self.kind(view).image().expect("a texture's view is of an image")
    }

    /// The view of an argument or of a `constexpr` sampler.
    pub fn view_of(&mut self, b: &mut Builder<'_>, resource: Resource) -> View {
        View { resource, id: self.resources.cells(b, resource).map(|[id]| id) }
    }

    /// One fact of the texture or sampler that the launch has put behind a view.
    pub fn fact(&mut self, b: &mut Builder<'_>, view: View, field: Field) -> Value {
        match view.id {
            Some(id) => launch::fact_of_id(b, id, field),
            None => self.resources.fact(b, view.resource, field),
        }
    }

    /// Whether a fact of one bit holds.
    pub fn holds(&mut self, b: &mut Builder<'_>, view: View, field: Field) -> Value {
        let bit = self.fact(b, view, field);
        launch::is_set(b, bit)
    }

    /// Lists features that the module counts on, which no instruction shows.
    pub fn require(&mut self, features: &[&'static str], extension: Option<&'static str>) {
        self.requirements.features.extend(features);
        self.requirements.extensions.extend(extension);
    }

    /// The variable behind a view, and the index of its element for this level.
    pub fn variable_of(
        &mut self,
        b: &mut Builder<'_>,
        view: View,
        level: Option<Value>,
    ) -> (Variable, Values) {
        const LEVELS: u32 = interface::Image::LEVELS;
        let resource = &self.resources[view.resource];
        let image = resource.kind.image();
        let per_level = image.is_some_and(|image| image.per_level);
        let variable = *self.variables.entry(view.resource).or_insert_with(|| {
            let extent = match view.id {
                Some(_) => Extent::Runtime,
                None if per_level => Extent::Cells(LEVELS),
                None => Extent::Single,
            };
            let cell = match image {
                Some(image) => image_type(b, image),
                None => b.module.types.intern(TypeData::Sampler),
            };
            let data =
                VariableData::new(&resource.name, StorageClass::UniformConstant, cell, extent);
            b.module.variables.push(data.bound(view.resource))
        });
        if let Some(first) = view.element(b) {
            self.requirements.features.insert("descriptorBindingPartiallyBound");
            // The levels of a storage image take consecutive elements of its heap.
            let level = level.filter(|_| image.is_some_and(Image::is_storage));
            let element = level.map_or(first, |level| b.add(first, level));
            return (variable, Values::from_slice(&[element]));
        }
        let level = per_level.then(|| {
            let level = level.unwrap_or_else(|| b.u32(0));
            let within = b.icmp(IntPredicate::Ult, level, u64::from(LEVELS));
            b.select(within, level, u64::from(LEVELS - 1))
        });
        (variable, level.into_iter().collect())
    }

    /// The image or sampler that a view names.
    pub fn load(&mut self, b: &mut Builder<'_>, view: View, level: Option<Value>) -> Value {
        let (variable, index) = self.variable_of(b, view, level);
        b.read(variable, &index)
    }

    /// Tells the driver how each storage image is used, and the host what its samplers need.
    pub fn finish(self, module: &mut Module) {
        // One texture from an argument buffer can be behind several variables.
        let is_stored = |id: Resource| self.resources[id].origin == Origin::Added;
        let stored = || self.variables.keys().copied().filter(|&id| is_stored(id));
        let stored_written = stored().any(|id| self.resources[id].written);
        let stored_loaded = stored().any(|id| self.loaded.contains(id));
        for (&id, &variable) in &self.variables {
            let resource = &self.resources[id];
            if let Some(state) = resource.kind.sampler().and_then(|sampler| sampler.state) {
                let features = [
                    ("samplerAnisotropy", state.max_anisotropy > 1),
                    ("samplerFilterMinmax", state.reduction != Reduction::Average),
                ];
                self.requirements.features.extend(features.iter().filter(|it| it.1).map(|it| it.0));
            }
            if !resource.kind.image().is_some_and(Image::is_storage) {
                continue;
            }
            let loaded = self.loaded.contains(id);
            let (changes, is_reread) = match is_stored(id) {
                true => (stored_written, stored_loaded),
                false => (resource.written, loaded),
            };
            let decorations = [
                (Decoration::NonWritable, !changes),
                (Decoration::NonReadable, !loaded),
                (Decoration::Coherent, changes && is_reread || self.ordered),
            ];
            let wanted = decorations.iter().filter(|it| it.1);
            module.variables[variable].decorations.extend(wanted.map(|it| (it.0, None)));
        }
    }
}

/// The 8 bytes of a handle that came out of an argument buffer.
pub fn stored_handle(b: &mut Builder<'_>, handle: Value) -> Option<Value> {
    b.definition(handle).filter(|(op, _)| *op == Op::Cast(CastOp::IntToPtr)).map(|it| it.1[0])
}
