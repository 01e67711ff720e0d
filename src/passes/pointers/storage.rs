//! Declares the variables that hold each root.
//!
//! A *view* is a variable that shows a root as an array, and a *cell* is that array's element.
//!
//! Thread and threadgroup memory have one view. Its cell follows from the network's [`Model`], with three
//! exceptions: threadgroup memory with atomics needs cells as wide as those, raw thread memory that
//! holds words is made of words, and a long constant table is packed into wider cells. But raw
//! threadgroup memory of less than words gets views as a buffer does, if it
//! [can have them](threadgroup_can_have_views).
//!
//! A buffer may have several views, all of one binding. A typed buffer has a view of its scalar,
//! and others of vectors of it where an access is aligned for them. In a raw buffer, and through a
//! device address, each access picks the view that suits it. On a target without 8- and 16-bit
//! storage, or with raw memory forced, plain accesses all go through one view.
//!
//! A driver may move or merge the reads of a view that is declared as never written. Only the launch
//! knows whether a written buffer overlaps it. So beside such a view stands a *twin* without that
//! promise, and a specialization constant chooses which of the two reads counts.

use super::buffers::{Buffers, resource_of};
use super::networks::{Model, Networks, divisor, int_of};
use crate::air::Stage;
use crate::analysis::instructions;
use crate::analysis::points_to::Root;
use crate::analysis::sync::exchanges_values;
use crate::error::{Error, Result};
use crate::interface::{Options, RawModel, Threadgroups};
use crate::ir::{
    Access, Body, Builder, Const, ConstData, Extent, Flags, IntPredicate, Module, Object,
    ObjectKind, Op, Size, Type, Value, Variable, VariableData,
};
use crate::passes::formula::bits;
use crate::passes::launch;
use crate::passes::program::Subroutine;
use crate::passes::reachable::Reachable;
use crate::passes::resources::{Passing, ResourceKind, Resources};
use spirv::{Decoration, StorageClass};
use std::collections::BTreeMap;

/// What a body does with one root.
#[derive(Default)]
struct Usage {
    views: Vec<Variable>,
    twins: Vec<Variable>,
    read: bool,
    written: bool,
    volatile: bool,
    /// Its address is compared with one that may have another root.
    compared: bool,
    /// It is compared with null.
    optional: bool,
}

pub struct Storage<'a> {
    pub options: &'a Options,
    pub networks: &'a Networks,
    pub resources: &'a mut Resources,
    pub buffers: Buffers,
    /// The list of ranges, and the subroutine that searches it, once a confined access needs them.
    pub reachable: Option<Reachable>,
    pub search: &'a mut Option<Subroutine>,
    /// Whether the shader orders its accesses to device memory for other threads to see.
    ordered: bool,
    /// What [`threadgroup_can_have_views`] found.
    pub threadgroup_views: bool,
    usage: BTreeMap<Root, Usage>,
    /// Whether it writes a bound buffer, which the launch may overlap with any other.
    writes_buffer: bool,
    /// Whether it writes memory that AIR does not promise to be apart from the rest.
    writes_shared: bool,
}

impl<'a> Storage<'a> {
    pub fn new(
        options: &'a Options,
        networks: &'a Networks,
        resources: &'a mut Resources,
        buffers: Buffers,
        ordered: bool,
        search: &'a mut Option<Subroutine>,
    ) -> Self {
        let (usage, writes_buffer, writes_shared, threadgroup_views) = Default::default();
        Self {
            options,
            networks,
            resources,
            buffers,
            reachable: None,
            search,
            ordered,
            threadgroup_views,
            usage,
            writes_buffer,
            writes_shared,
        }
    }

    /// Notes an access before it is built, and refuses one that no variable can serve.
    pub fn note(
        &mut self,
        b: &Builder<'_>,
        root: Root,
        access: &Access,
        flags: Flags,
    ) -> Result<()> {
        match root {
            Root::Address if !self.options.target.device_addresses => {
                return Err(Error::unsupported(
                    "device addresses: the target lacks `bufferDeviceAddress`",
                ));
            }
            Root::Object(object)
                if matches!(b.module.objects[object].kind, ObjectKind::Handle(_)) =>
            {
                return Err(Error::malformed("a texture or sampler is accessed as memory"));
            }
            _ if (access.writes || access.atomic)
                && self.passing(b.module, root) != Passing::Storage =>
            {
                return Err(Error::usage("a uniform or pushed buffer can only be read"));
            }
            _ => {}
        }
        if let Some(data) = resource_of(b.module, root).map(|resource| &self.resources[resource])
            && let Passing::Pushed { bytes, .. } = self.passing(b.module, root)
            && data.touched.is_none_or(|touched| touched.end > bytes.into())
        {
            let name = &data.name;
            return Err(Error::usage(format!(
                "`{name}` cannot be pushed: the shader may read past its {bytes} bytes"
            )));
        }
        self.writes_buffer |= access.writes && resource_of(b.module, root).is_some();
        self.writes_shared |= access.writes && may_be_shared(b.module, root);
        let usage = self.usage.entry(root).or_default();
        usage.read |= access.reads;
        usage.written |= access.writes;
        usage.volatile |= flags.contains(Flags::VOLATILE);
        Ok(())
    }

    /// Notes that a root's address is compared, which the reflection tells the host.
    pub fn note_comparison(&mut self, root: Root, with_null: bool) {
        let usage = self.usage.entry(root).or_default();
        usage.compared = true;
        usage.optional |= with_null;
    }

    fn passing(&self, module: &Module, root: Root) -> Passing {
        resource_of(module, root).map_or(Passing::Storage, |it| self.resources.passing(it))
    }

    /// Whether a root's bytes may change while the shader runs, whatever the launch binds.
    fn changes(&self, module: &Module, root: Root) -> bool {
        let usage = &self.usage[&root];
        usage.written || usage.volatile || self.writes_shared && may_be_shared(module, root)
    }

    /// Whether they may change if the launch overlaps the root with a written buffer.
    fn changes_by_overlap(&self, module: &Module, root: Root) -> bool {
        let buffer = resource_of(module, root).and_then(|it| self.resources[it].kind.buffer());
        self.writes_buffer && !self.options.tuning.is_web() && buffer.is_some_and(|it| !it.is_fixed)
    }

    /// The contents of a root that nothing writes, once every access has been noted.
    pub fn constant_contents(&self, module: &Module, root: Root) -> Option<Const> {
        let Root::Object(object) = root else { return None };
        let ObjectKind::Private { initial, .. } = module.objects[object].kind else { return None };
        initial.filter(|_| !self.usage[&root].written)
    }

    /// Whether each access to a root may pick the view that suits it.
    pub fn has_views(&self, module: &Module, root: Root) -> bool {
        let gains = |object| {
            let network = self.networks.of(object);
            matches!(
                module.objects[object].kind,
                ObjectKind::Shared(Size::Bytes(_) | Size::Spec(_))
            ) && matches!(network.model, Model::Raw(1 | 2))
                && network.evidence.atomic == 0
        };
        root.local(module).is_none_or(|object| self.threadgroup_views && gains(object))
            && self.passing(module, root) == Passing::Storage
            && self.options.tuning.raw.is_none()
            && self.options.target.narrow_types
    }

    /// The scalar that a root is made of, if all accesses must go through one.
    pub fn fixed_cell(&self, module: &Module, root: Root) -> Option<Type> {
        let Root::Object(object) = root else {
            let bytes = self.options.tuning.raw == Some(RawModel::Bytes)
                && self.options.target.narrow_types;
            return (!self.has_views(module, root)).then_some(if bytes {
                Type::I8
            } else {
                Type::I32
            });
        };
        if self.passing(module, root) != Passing::Storage {
            return Some(Type::I32);
        }
        let network = self.networks.of(object);
        if let Some(cell) = self.packed_cell(module, root, network.model) {
            return Some(cell);
        }
        let shared = matches!(module.objects[object].kind, ObjectKind::Shared(_));
        let atomic = Some(network.evidence.atomic).filter(|&bytes| shared && bytes > 0);
        let mut carriers = network.evidence.carriers.members();
        let has_words =
            carriers.any(|it| module.types.bits(it) >= 32) && self.options.tuning.raw.is_none();
        match (network.model, atomic) {
            (_, Some(bytes)) => Some(int_of(bytes.max(4))),
            // Two stages must agree on it.
            _ if matches!(module.objects[object].kind, ObjectKind::Shared(Size::Payload(_))) => {
                Some(Type::I32)
            }
            (Model::Typed(scalar), _) => Some(scalar),
            // No other thread can see a word being read and written back, so wide values stay whole.
            (Model::Raw(_), _) if root.is_private(module) && has_words => Some(Type::I32),
            (Model::Raw(bytes), _) => (!self.has_views(module, root)).then(|| int_of(bytes)),
        }
    }

    /// A cell wider than the model's, for a long constant table. RADV's compile time grows with the
    /// square of a table's cells: to minutes at 8,192.
    fn packed_cell(&self, module: &Module, root: Root, model: Model) -> Option<Type> {
        const FEW_CELLS: u32 = 512;
        self.constant_contents(module, root)?;
        let wanted = root.private_bytes(module)?.div_ceil(FEW_CELLS).next_power_of_two();
        let own = match model {
            Model::Typed(scalar) => module.types.store_size(scalar) as u32,
            Model::Raw(bytes) => bytes,
        };
        (wanted > own).then(|| int_of(wanted.clamp(4, 8)))
    }

    /// The cell through which a scalar or vector is reached at an offset that `align` divides.
    pub fn cell(&self, module: &mut Module, root: Root, ty: Type, align: u32) -> Type {
        let types = &module.types;
        let (scalar, lanes) = (types.scalar(ty), types.lanes(ty));
        let size = types.store_size(scalar) as u32;
        // A copy may move a typed buffer in other units than its scalar.
        let fits = |&cell: &Type| {
            !self.has_views(module, root) || types.store_size(cell) == u64::from(size)
        };
        let cell = self.fixed_cell(module, root).filter(fits).unwrap_or_else(|| {
            match divisor(size.into()).min(align) {
                bytes if bytes == size && scalar != Type::BF16 => scalar,
                bytes => int_of(bytes),
            }
        });
        let whole = self.has_views(module, root)
            && !self.options.tuning.no_whole_part
            && matches!(lanes, 2 | 4)
            && types.store_size(cell) == u64::from(size)
            && align >= size * lanes;
        match (whole, size * lanes / 4) {
            (false, _) => cell,
            // Lavapipe moves a vector lane by lane, so fewer and wider lanes are better.
            (true, 1) if size < 4 => Type::I32,
            (true, 2) if size < 4 => module.types.vector(Type::I32, 2),
            (true, _) => module.types.vector(cell, lanes),
        }
    }

    /// The integer through which `bytes` of a root are updated atomically.
    pub fn atomic_cell(&self, module: &Module, root: Root, bytes: u32) -> Type {
        let fixed = root.local(module).and_then(|_| self.fixed_cell(module, root));
        fixed.unwrap_or(int_of(bytes.max(4)))
    }

    /// The variable that holds a root as an array of `cell`.
    pub fn view(&mut self, b: &mut Builder<'_>, root: Root, cell: Type) -> Variable {
        view_among(&mut self.usage.entry(root).or_default().views, b, root, cell)
    }

    /// Reads one cell of a root.
    pub fn read(&mut self, b: &mut Builder<'_>, root: Root, cell: Type, index: Value) -> Value {
        match self.passing(b.module, root) {
            Passing::Storage => {}
            Passing::Uniform { bytes } => return self.read_uniform(b, root, bytes, index),
            Passing::Pushed { offset, bytes } => return read_pushed(b, offset, bytes, index),
        }
        let view = self.view(b, root, cell);
        let value = b.read(view, &[index]);
        let has_twin = !root.is_real(b.module)
            && self.changes_by_overlap(b.module, root)
            && !self.changes(b.module, root);
        if !has_twin {
            return value;
        }
        self.resources.minds_overlap = true;
        let twin = view_among(&mut self.usage.entry(root).or_default().twins, b, root, cell);
        let (overlaps, fresh) = (launch::buffers_overlap(b), b.read(twin, &[index]));
        b.select(overlaps, fresh, value)
    }

    /// The elements of an array in a uniform buffer must have 16 bytes, so a word is a lane of one.
    fn read_uniform(&mut self, b: &mut Builder<'_>, root: Root, bytes: u32, word: Value) -> Value {
        let cell = b.module.types.vector(Type::I32, 4);
        let view = self.view(b, root, cell);
        let data = &mut b.module.variables[view];
        data.class = StorageClass::Uniform;
        data.extent = Extent::Cells(bytes / 16);
        let indices = [b.lshr(word, 2), b.and(word, 3)];
        b.emit(Op::Read(view), Type::I32, &indices)
    }

    /// What each of a buffer's views promises the driver.
    fn decorate(&self, module: &mut Module, root: Root, usage: &Usage) {
        let by_overlap = self.changes_by_overlap(module, root);
        let changes = self.changes(module, root) || by_overlap && root.is_real(module);
        for (views, changes) in [(&usage.views, changes), (&usage.twins, true)] {
            let decorations = [
                (Decoration::Aliased, changes || may_be_shared(module, root)),
                (Decoration::NonWritable, !changes),
                (Decoration::Coherent, usage.volatile || changes && self.ordered),
            ];
            for &view in views {
                let wanted = decorations.iter().filter(|(_, holds)| *holds);
                module.variables[view].decorations.extend(wanted.map(|it| (it.0, None)));
            }
        }
    }

    /// Decorates the views, and notes which buffers and threadgroup memory are used.
    pub fn finish(self, module: &mut Module, threadgroups: &mut Option<Threadgroups>) {
        for (&root, usage) in &self.usage {
            if root.is_device(module) {
                self.decorate(module, root, usage);
            }
        }
        for (&root, usage) in &self.usage {
            let Root::Object(object) = root else { continue };
            match module.objects[object].kind {
                ObjectKind::Buffer { resource, .. } => {
                    let data = &mut self.resources[resource];
                    (data.read, data.written) = (usage.read, usage.written);
                    data.optional = usage.optional;
                    let is_used = data.is_used();
                    if let ResourceKind::Buffer(buffer) = &mut data.kind {
                        buffer.compared = usage.compared;
                        buffer.alignment = is_used.then(|| self.networks.start_alignment(object));
                    }
                }
                ObjectKind::Shared(size @ (Size::Bytes(_) | Size::Spec(_)))
                    if !usage.views.is_empty() =>
                {
                    let Some(groups) = threadgroups else { continue };
                    let bytes = usage.views.iter().map(|&view| match &module.variables[view] {
                        &VariableData { extent: Extent::Cells(count), cell, .. } => {
                            count * module.types.store_size(cell) as u32
                        }
                        _ => 0,
                    });
                    groups.threadgroup_bytes =
                        groups.threadgroup_bytes.saturating_add(bytes.max().unwrap_or(0));
                    for argument in &mut groups.threadgroup_arguments {
                        argument.used |= size == Size::Spec(argument.bytes_id);
                    }
                }
                _ => {}
            }
        }
    }
}

/// Whether threadgroup memory can have several views. Its variables then need offsets, so the launch
/// may set the length of only one. That counts the scratch memory through which narrow subgroups
/// exchange values.
pub fn threadgroup_can_have_views(
    module: &Module,
    body: &Body,
    networks: &Networks,
    options: &Options,
) -> bool {
    let is_narrow = options.is_narrow(Stage::Kernel);
    let is_specialized =
        |&&it: &&Object| matches!(module.objects[it].kind, ObjectKind::Shared(Size::Spec(_)));
    let specialized = networks.all.iter().flat_map(|it| &it.objects).filter(is_specialized).count();
    options.target.threadgroup_views
        && specialized + usize::from(is_narrow && instructions(body).any(exchanges_values)) <= 1
}

/// Whether a root is device memory that AIR does not promise to be apart from all other.
fn may_be_shared(module: &Module, root: Root) -> bool {
    match root {
        Root::Object(object) => {
            matches!(module.objects[object].kind, ObjectKind::Buffer { exclusive: false, .. })
        }
        Root::Address => true,
        Root::Null => false,
    }
}

/// Vulkan allows no index into push constants that differs between threads, so one that is not a
/// constant chooses among all the words.
fn read_pushed(b: &mut Builder<'_>, offset: u32, bytes: u32, index: Value) -> Value {
    let known = b.bits(index);
    let words = (0..bytes / 4).filter(|&word| known.is_none_or(|it| it == u64::from(word)));
    words.fold(b.u32(0), |others, word| {
        let is_here = b.icmp(IntPredicate::Eq, index, u64::from(word));
        let value = launch::pushed_word(b, offset / 4 + word);
        b.select(is_here, value, others)
    })
}

/// The one of a root's views that has this cell, declared now if none has.
fn view_among(views: &mut Vec<Variable>, b: &mut Builder<'_>, root: Root, cell: Type) -> Variable {
    if let Some(&view) = views.iter().find(|&&view| b.module.variables[view].cell == cell) {
        return view;
    }
    let data = match root {
        Root::Object(object) if !root.is_real(b.module) => {
            let first_view = views.first().copied().filter(|_| !root.is_device(b.module));
            VariableData { first_view, ..declare(b, object, cell) }
        }
        _ => VariableData {
            resource: resource_of(b.module, root),
            ..VariableData::new("", StorageClass::PhysicalStorageBuffer, cell, Extent::Addresses)
        },
    };
    views.push(b.module.variables.push(data));
    views[views.len() - 1]
}

fn declare(b: &mut Builder<'_>, object: Object, cell: Type) -> VariableData {
    let data = b.module.objects[object].clone();
    let size = b.types().store_size(cell) as u32;
    let cells = |bytes: u32| bytes.div_ceil(size).max(1);
    let variable = |class, extent| VariableData::new(&data.name, class, cell, extent);
    match data.kind {
        ObjectKind::Buffer { resource, .. } => {
            variable(StorageClass::StorageBuffer, Extent::Runtime).bound(resource)
        }
        ObjectKind::Shared(Size::Bytes(bytes)) => {
            variable(StorageClass::Workgroup, Extent::Cells(cells(bytes)))
        }
        ObjectKind::Shared(Size::Spec(id)) => {
            variable(StorageClass::Workgroup, Extent::SpecBytes(id))
        }
        ObjectKind::Shared(Size::Payload(bytes)) => {
            variable(StorageClass::TaskPayloadWorkgroupEXT, Extent::Cells(cells(bytes)))
        }
        ObjectKind::Private { bytes, initial: None } => {
            variable(StorageClass::Function, Extent::Cells(cells(bytes)))
        }
        ObjectKind::Private { bytes, initial: Some(initial) } => {
            let read = |index: u32| {
                bits::read_constant(b, initial, u64::from(index * size), cell).as_const()
            };
            let parts = (0..cells(bytes)).map(read).collect::<Option<_>>().expect("constants fold");
            let ty = b.module.types.array(cell, cells(bytes).into());
            let initial = Some(b.module.constant(ty, ConstData::Parts(parts)));
            VariableData { initial, ..variable(StorageClass::Private, Extent::Cells(cells(bytes))) }
        }
        ObjectKind::Handle(_) => unreachable!("an access to a handle is refused when it is noted"),
    }
}
