//! Gives each argument of the entry point its value, and enters the resources in their table.

use super::decided::Decided;
use super::imageblocks::Imageblocks;
use super::inline::temporary;
use super::patches::{self, PointAttributes, Source};
use super::small_buffers::SmallBuffers;
use super::{stage_in, thread_values};
use crate::air::{self, Access, Argument, EntryPoint, ImageblockKind, Io, Number, Role};
use crate::error::{Error, Result};
use crate::interface::{
    AttributeSource, BindingModel, Options, PatchAttribute, Payload, Step, ThreadgroupSlot,
    Threadgroups, spec_id,
};
use crate::ir::{
    Builder, CastOp, Extent, ObjectData, ObjectKind, Op, Param, Size, Space, Type, Value,
};
use crate::passes::facts::Ports;
use crate::passes::resources::{self, Origin, ResourceKind, Resources};
use crate::passes::{
    stages::{self, StageIo},
    textures,
};
use std::collections::BTreeMap;

/// Builds the code before and after the call of the Metal function, which connects it to the
/// pipeline.
pub struct Binder<'a> {
    entry: &'a EntryPoint,
    options: &'a Options,
    decided: &'a Decided,
    resources: Resources,
    threadgroups: Option<Threadgroups>,
    stage_io: StageIo<'a>,
    /// The pointer to each buffer bound so far, by whether it is threadgroup memory and by slot.
    bound: BTreeMap<(bool, u32), Value>,
    small_buffers: SmallBuffers<'a>,
    imageblocks: Imageblocks,
    /// The attributes of the control points, once they are bound.
    points: Vec<(Argument, Option<(Source, Value)>)>,
}

/// What binding the arguments and outputs has established.
pub struct Bound {
    pub resources: Resources,
    pub threadgroups: Option<Threadgroups>,
    pub imageblocks: Imageblocks,
    /// Present for a post-tessellation function.
    pub points: Option<PointAttributes>,
    pub ports: Ports,
    pub modes: Vec<(spirv::ExecutionMode, Vec<u32>)>,
}

impl<'a> Binder<'a> {
    pub fn new(entry: &'a EntryPoint, options: &'a Options, decided: &'a Decided) -> Result<Self> {
        let threadgroups = entry.stage.info().has_threadgroups.then(|| Threadgroups {
            max_threads: entry.max_threads.map(|number| decided.number(number)).filter(|&n| n > 0),
            required_threadgroup: entry.threadgroup(|number| decided.number(number)),
            // Outside a pipeline a mesh function must suit either.
            follows_object: entry.stage == air::Stage::Mesh
                && options.pipeline.as_ref().is_none_or(|it| it.follows_object),
            ..Threadgroups::default()
        });
        if options.binding_model == BindingModel::Table && !options.target.device_addresses {
            return Err(Error::unsupported("a table: the target lacks `bufferDeviceAddress`"));
        }
        Ok(Self {
            entry,
            options,
            decided,
            resources: Resources::new(options.binding_model),
            threadgroups,
            stage_io: StageIo::new(entry, options, decided)?,
            bound: BTreeMap::new(),
            small_buffers: SmallBuffers::new(options, entry.stage),
            imageblocks: Imageblocks::default(),
            points: Vec::new(),
        })
    }

    /// A value for each argument. One that its gate disables is null or zero.
    pub fn inputs(&mut self, b: &mut Builder<'_>) -> Result<Vec<Value>> {
        let entry = self.entry;
        self.stage_io.begin(b);
        let params = entry.params(b.module);
        let mut values: Vec<Value> = params.iter().map(|param| b.zero(param.ty)).collect();
        // Attributes come last, so that a buffer which an argument shares keeps that one's name.
        let mut arguments: Vec<_> = entry.arguments.iter().zip(params).zip(&mut values).collect();
        arguments.sort_by_key(|((argument, _), _)| match argument.role {
            Role::Io(Io::Attribute(_)) => entry.patch.is_some(),
            ref role => matches!(role, Role::StageIn(_) | Role::ControlPoints(_)),
        });
        for ((argument, param), value) in arguments {
            b.loc = argument.loc;
            if self.decided.is_enabled(argument) {
                *value = self.input(b, argument, param).map_err(|error| error.at(argument.loc))?;
            }
        }
        Ok(values)
    }

    fn input(&mut self, b: &mut Builder<'_>, argument: &Argument, param: Param) -> Result<Value> {
        match &argument.role {
            Role::Buffer(buffer) => self.buffers(b, argument, buffer, param),
            &Role::Thread(value) if self.threadgroups.is_some() || !value.is_vector() => {
                thread_values::as_parameter(b, value, param.ty).ok_or_else(|| argument.wrong_type())
            }
            &Role::StageIn(index) if self.entry.stage == air::Stage::Kernel => {
                self.attribute(b, argument, index, param.ty)
            }
            Role::Thread(_) | Role::StageIn(_) => {
                Err(Error::malformed(format!("only a kernel has `{}`", argument.name)))
            }
            &Role::Handles { texture, slot, count } => {
                let (first, count) = (self.decided.number(slot), self.decided.number(count));
                argument.check_slots(first, count)?;
                let slots = first..first + count;
                let handles =
                    textures::bind(b, self.options, &mut self.resources, argument, texture, slots)?;
                gather(b, param.ty, &handles)?.ok_or_else(|| argument.wrong_type())
            }
            &Role::Io(Io::Attribute(index)) if let Some(handover) = self.stage_io.handover => {
                let Some((source, start)) =
                    self.patch_attribute(b, argument, index, Step::PerPatch)?
                else {
                    return Ok(b.zero(param.ty));
                };
                let no_point = b.u32(0);
                source
                    .fetch(b, handover, [start, no_point], param.ty)
                    .ok_or_else(|| argument.wrong_type())
            }
            Role::ControlPoints(points) if self.entry.patch.is_some() && self.points.is_empty() => {
                for member in &points.attributes {
                    let is_enabled = self.decided.is_enabled(member);
                    let mut bind = || {
                        self.patch_attribute(
                            b,
                            member,
                            patches::index_of(member)?,
                            Step::PerControlPoint,
                        )
                    };
                    let source = if is_enabled { bind() } else { Ok(None) };
                    self.points.push((member.clone(), source.map_err(|it| it.at(member.loc))?));
                }
                Ok(b.zero(param.ty))
            }
            // No call looks at these handles.
            Role::Mesh(_) if self.entry.stage == air::Stage::Mesh => Ok(b.zero(param.ty)),
            Role::MeshGrid if self.entry.stage == air::Stage::Object => Ok(b.zero(param.ty)),
            Role::Payload(declared) if self.entry.stage.is_mesh_or_object() => {
                self.payload(b, argument, declared, param.ty)
            }
            Role::Io(io) => self.stage_io.input(b, &mut self.resources, argument, io, param.ty),
            Role::Imageblock(declared) => match (&mut self.threadgroups, declared.kind) {
                (Some(groups), ImageblockKind::Implicit | ImageblockKind::Explicit) => {
                    let context = (self.options, &mut self.resources, groups);
                    self.imageblocks.bind(b, context, argument, declared)?;
                    Ok(b.zero(param.ty))
                }
                _ => {
                    self.stage_io.pixel_input(b, &mut self.resources, argument, declared, param.ty)
                }
            },
            Role::ControlPoints(_)
            | Role::Mesh(_)
            | Role::MeshGrid
            | Role::Payload(_)
            | Role::Ray(_) => Err(self.stage_io.misplaced(argument, "take")),
            Role::Refused(error) => Err(error.clone()),
        }
    }

    /// Hands the function's result to the outputs.
    pub fn outputs(mut self, b: &mut Builder<'_>, result: Value) -> Result<Bound> {
        self.imageblocks.finish(b, &mut self.resources)?;
        self.stage_io.outputs(b, &mut self.resources, result)?;
        let Self { resources, mut threadgroups, imageblocks, points: members, stage_io, .. } = self;
        let StageIo { ports, modes, handover, .. } = stage_io;
        if let Some((groups, mesh)) = threadgroups.as_mut().zip(ports.mesh.as_ref()) {
            for words in [mesh.counts, mesh.indices, mesh.culled].into_iter().flatten() {
                if let Extent::Cells(count) = b.module.variables[words].extent {
                    groups.threadgroup_bytes += 4 * count;
                }
            }
        }
        let points = handover.map(|handover| PointAttributes { handover, members });
        Ok(Bound { resources, threadgroups, imageblocks, points, ports, modes })
    }

    /// The pointer to what an object function leaves for the mesh function.
    fn payload(
        &mut self,
        b: &mut Builder<'_>,
        argument: &Argument,
        declared: &air::Buffer,
        ty: Type,
    ) -> Result<Value> {
        let Argument { name, type_name, .. } = argument;
        if self.stage_io.ports.payload.is_some() || b.types().space(ty) != Some(Space::PAYLOAD) {
            return Err(argument.wrong_type());
        }
        let declared_bytes = declared.bytes.or(declared.element_bytes).unwrap_or(0);
        let given = self.options.pipeline.as_ref().map_or(0, |it| it.state.payload_bytes);
        let bytes = declared_bytes.max(given);
        self.options.target.limits.meshes.check_payload(bytes)?;
        self.stage_io.ports.payload =
            Some(Payload { type_name: type_name.clone(), declared_bytes, bytes });
        let kind = ObjectKind::Shared(Size::Payload(bytes));
        Ok(b.object(ObjectData { name: name.clone(), kind, declared: None }, Space::PAYLOAD))
    }

    /// Where an attribute of a patch or of its control points lies, and a pointer to its buffer, unless it
    /// is never read. It steps as `usual` if there is no vertex layout.
    fn patch_attribute(
        &mut self,
        b: &mut Builder<'_>,
        argument: &Argument,
        index: Number,
        usual: Step,
    ) -> Result<Option<(Source, Value)>> {
        let (context, number) = ((self.entry, self.options), |it| self.decided.number(it));
        let source =
            (!argument.idle).then(|| Source::new(context, (argument, index, usual), number));
        let (source, ports) = (source.transpose()?, &mut self.stage_io.ports);
        ports.patch_attributes.push(PatchAttribute {
            port: stages::declared_port(b, argument, number(index))?,
            of_control_point: usual == Step::PerControlPoint,
            buffer: source.map(|it| it.attribute.buffer),
        });
        let Some(source) = source else { return Ok(None) };
        let slot = source.attribute.buffer;
        ports.dynamic_strides.extend(source.layout.stride.is_none().then_some(slot));
        let has_layout =
            self.options.pipeline.as_ref().is_some_and(|it| it.state.vertex_layout.is_some());
        Ok(Some((source, self.attribute_buffer(b, argument, !has_layout, slot)?)))
    }

    /// Binds a buffer of attributes as if it were an argument. One that an attribute has to itself takes
    /// that one's name.
    fn attribute_buffer(
        &mut self,
        b: &mut Builder<'_>,
        of: &Argument,
        is_own: bool,
        slot: u32,
    ) -> Result<Value> {
        let name = if is_own { of.name.clone() } else { format!("stage_in[{slot}]") };
        let (added, buffer) = Argument::added_buffer(name, slot, Access::Read, of.loc);
        let param = Param { ty: Type::VOID, no_alias: false, by_value: None };
        self.buffer(b, &added, &buffer, (slot, Space::DEVICE), param)
    }

    /// The value of a kernel's attribute. Its buffers are bound as if they were arguments.
    fn attribute(
        &mut self,
        b: &mut Builder<'_>,
        argument: &Argument,
        index: Number,
        ty: Type,
    ) -> Result<Value> {
        if argument.idle {
            return Ok(b.zero(ty));
        }
        let (layout, number) = (self.options.stage_in.as_ref(), |it| self.decided.number(it));
        let source = AttributeSource::new(layout, self.entry, (argument, index), number)?;
        let mut bind = |is_own, slot| self.attribute_buffer(b, argument, is_own, slot);
        let values = bind(layout.is_none(), source.attribute.buffer)?;
        let indices = source.indices.map(|it| bind(false, it.buffer)).transpose()?;
        stage_in::fetch(b, &source, values, indices, ty).ok_or_else(|| argument.wrong_type())
    }

    /// The value of a buffer argument, which may be an array of buffers.
    fn buffers(
        &mut self,
        b: &mut Builder<'_>,
        argument: &Argument,
        buffer: &air::Buffer,
        param: Param,
    ) -> Result<Value> {
        let (first, count) = (self.decided.number(buffer.slot), self.decided.number(buffer.count));
        argument.check_slots(first, count)?;
        let direct =
            b.types().space(param.ty).filter(|&space| space != Space::THREAD && count == 1);
        let spelled = direct.or(buffer.space).unwrap_or(Space::DEVICE);
        // A generic pointer leads where the metadata says, and otherwise into a buffer.
        let named = [direct, buffer.space].into_iter().flatten().find(|&it| it != Space::GENERIC);
        let (space, ty) = (named.unwrap_or(Space::DEVICE), b.module.types.pointer(spelled));
        let mut pointers = Vec::new();
        for element in 0..count {
            let name = match direct {
                Some(_) => argument.name.clone(),
                None => format!("{}[{element}]", argument.name),
            };
            let named = Argument { name, ..argument.clone() };
            let pointer = self.buffer(b, &named, buffer, (first + element, space), param)?;
            pointers.push(b.cast(CastOp::AddrSpace, pointer, ty));
        }
        gather(b, param.ty, &pointers)?.ok_or_else(|| argument.wrong_type())
    }

    /// The pointer to the buffer or threadgroup memory in one slot.
    fn buffer(
        &mut self,
        b: &mut Builder<'_>,
        argument: &Argument,
        buffer: &air::Buffer,
        (slot, space): (u32, Space),
        param: Param,
    ) -> Result<Value> {
        let shared = space == Space::THREADGROUP;
        let ty = b.module.types.pointer(space);
        if let Some(&pointer) = self.bound.get(&(shared, slot)) {
            return Ok(b.cast(CastOp::AddrSpace, pointer, ty));
        }
        let name = argument.name.clone();
        let kind = match (space, &mut self.threadgroups) {
            (Space::THREADGROUP, Some(groups)) if !self.options.tile_function => {
                let bytes_id = spec_id::THREADGROUP_ARGUMENTS + slot;
                let argument = ThreadgroupSlot { name: name.clone(), slot, bytes_id, used: false };
                groups.threadgroup_arguments.push(argument);
                ObjectKind::Shared(Size::Spec(bytes_id))
            }
            (Space::DEVICE | Space::CONSTANT, _) => {
                let kind = ResourceKind::Buffer(resources::Buffer {
                    declared: Some(buffer.clone()),
                    is_fixed: space == Space::CONSTANT && buffer.bytes.is_some(),
                    passing: self.small_buffers.passing(argument, buffer, (slot, space))?,
                    ..Default::default()
                });
                let origin = Origin::Argument(slot);
                ObjectKind::Buffer {
                    resource: self.resources.add(&name, &argument.type_name, origin, kind),
                    exclusive: param.no_alias,
                    alignment: buffer.alignment.filter(|it| it.is_power_of_two()).unwrap_or(1),
                    is_real: self.resources.table.is_some(),
                }
            }
            (Space::THREADGROUP, _) => {
                return Err(Error::unsupported(format!(
                    "threadgroup memory that lasts through a render pass: `{name}`"
                )));
            }
            (Space(space), _) => {
                return Err(Error::unsupported(format!("a buffer in address space {space}")));
            }
        };
        let declared = argument.ty.numbers().filter(|it| it.columns == 1).map(|it| it.scalar.ty);
        let pointer = b.object(ObjectData { name, kind, declared }, space);
        self.bound.insert((shared, slot), pointer);
        Ok(pointer)
    }
}

/// The value of a parameter that stands for these pointers: the one pointer, an aggregate of them,
/// or a pointer to such an aggregate. `None` if the type is none of these.
pub fn gather(b: &mut Builder<'_>, ty: Type, pointers: &[Value]) -> Result<Option<Value>> {
    if let &[only] = pointers
        && b.ty(only) == ty
    {
        return Ok(Some(only));
    }
    if b.types().space(ty).is_none() {
        let mut rest = pointers.iter().copied();
        return Ok(fill(b, ty, &mut rest).filter(|_| rest.next().is_none()));
    }
    let element = pointers.first().map_or(ty, |&first| b.ty(first));
    let array = b.module.types.array(element, pointers.len() as u64);
    let (memory, value) = (temporary(b, array, ty)?, b.emit(Op::Construct, array, pointers));
    b.store(memory, value);
    Ok(Some(memory))
}

/// Builds an aggregate whose leaves are the next pointers.
fn fill(b: &mut Builder<'_>, ty: Type, pointers: &mut dyn Iterator<Item = Value>) -> Option<Value> {
    if !b.types().is_aggregate(ty) {
        return pointers.next().filter(|&pointer| b.ty(pointer) == ty);
    }
    let parts: Vec<_> = b.types().parts(ty).collect();
    let parts: Option<Vec<_>> =
        parts.into_iter().map(|(part, _)| fill(b, part, pointers)).collect();
    Some(b.emit(Op::Construct, ty, &parts?))
}
