//! Binds a launch's memory to the entry point's arguments, and copies the results back.

use super::addresses::{address, local_address};
use super::cell::{ADDRESS, Cell};
use super::code::object_of;
use super::machine::Machine;
use super::objects::{Byte, Object, ObjectKind};
use crate::air::{Argument, Buffer, Number, Role};
use crate::engines::launch::Launch;
use crate::error::{Error, Result};
use crate::interface::Log;
use crate::ir::{GlobalId, Space, Type};

/// The most bytes of all a launch's memory, each of which takes 40 here.
const LAUNCH_BYTES: usize = 256 << 20;

/// For each parameter of the entry point: its scalars if they are the same in every thread.
pub type BoundArguments = Vec<Option<Vec<Cell>>>;

impl<'a> Machine<'a> {
    /// Takes in a launch's memory, and gives the buffer arguments and those that a gate disables.
    pub fn bind(&mut self, launch: &Launch) -> Result<BoundArguments> {
        let lengths = launch.threadgroup_memory.values().map(|&length| length as usize);
        let total: usize = launch.buffers.values().map(Vec::len).chain(lengths).sum();
        if total > LAUNCH_BYTES {
            let message =
                format!("the launch has {total} bytes; the reference engine takes {LAUNCH_BYTES}");
            return Err(Error::limit(message));
        }
        for (&index, bytes) in &launch.buffers {
            let id = self.open_buffer(index, "", false);
            self.objects[id].bytes = bytes.iter().map(|&value| Byte::given(value, 0)).collect();
            self.objects[id].capacity = bytes.len();
        }
        for (&index, structure) in &launch.structures {
            self.bind_structure(index, structure)?;
        }
        for (&index, &offset) in &launch.offsets {
            let id = self.open_buffer(index, "", false);
            self.objects[id].start = offset;
        }
        for pointer in &launch.pointers {
            let target =
                self.buffer_address(pointer.target, "", true) + u64::from(pointer.target_offset);
            let (holder, offset) =
                (self.open_buffer(pointer.buffer, "", false), pointer.offset as usize);
            let Some(bytes) = self.objects[holder].bytes.get_mut(offset..offset + 8) else {
                let message = format!(
                    "buffer {} has no room for a pointer at offset {offset}",
                    pointer.buffer
                );
                return Err(Error::usage(message));
            };
            bytes.copy_from_slice(&target.to_le_bytes().map(|value| Byte::given(value, ADDRESS)));
        }
        self.same_buffers.clone_from(&launch.same_buffers);
        self.bind_images(launch)?;
        let (entry, mut bound) = (self.code.entry, BoundArguments::new());
        for (argument, param) in entry.arguments.iter().zip(entry.params(self.code.module)) {
            let cells = self.bind_argument(launch, argument, param.ty)?;
            match argument.global {
                Some(global) => self.fill_binding(global, &cells.unwrap_or_default()),
                None => bound.push(cells),
            }
        }
        Ok(bound)
    }

    /// The scalars of an argument, unless they differ between threads.
    fn bind_argument(
        &mut self,
        launch: &Launch,
        argument: &Argument,
        ty: Type,
    ) -> Result<Option<Vec<Cell>>> {
        if argument.gate.is_some_and(|gate| self.read_global(gate) == 0) {
            return Ok(Some(vec![Cell::exact(0); self.code.parts(ty) as usize]));
        }
        Ok(match &argument.role {
            Role::Buffer(buffer) => Some(self.bind_buffer(launch, argument, buffer, ty)?),
            &Role::Handles { texture, slot, count } => {
                let handle = |machine: &mut Self, slot| {
                    let is_empty = texture.is_some() && launch.empty_textures.contains(&slot);
                    if is_empty { 0 } else { machine.handle(argument, texture, slot) }
                };
                Some(self.bind_slots(argument, [slot, count], ty, handle)?)
            }
            // No call takes a kernel's imageblock, and a fragment's pixel is read as it is shaded.
            Role::Imageblock(_) => Some(vec![Cell::exact(0); self.code.parts(ty) as usize]),
            Role::Refused(error) => return Err(error.clone()),
            Role::Thread(_) | Role::StageIn(_) | Role::Io(_) => None,
            // A function has one of each, so no call asks which is meant.
            Role::ControlPoints(_) | Role::Mesh(_) | Role::MeshGrid if self.code.parts(ty) == 1 => {
                Some(vec![Cell::exact(0)])
            }
            Role::Payload(_) if self.mesh.payload != 0 && self.code.parts(ty) == 1 => {
                Some(vec![Cell::exact(local_address(self.mesh.payload))])
            }
            Role::ControlPoints(_)
            | Role::Mesh(_)
            | Role::MeshGrid
            | Role::Payload(_)
            | Role::Ray(_) => return Err(argument.wrong_type()),
        })
    }

    /// Puts the pointers of a program-scope binding in its global.
    fn fill_binding(&mut self, global: GlobalId, pointers: &[Cell]) {
        let object = &mut self.objects[object_of(global)];
        let bytes = match &object.kind {
            ObjectKind::Thread(own) => &mut self.thread_memory[own.clone()],
            _ => &mut object.bytes[..],
        };
        let values = pointers.iter().flat_map(|pointer| pointer.bits.to_le_bytes());
        bytes.iter_mut().zip(values).for_each(|(byte, value)| *byte = Byte::given(value, 0));
    }

    fn bind_buffer(
        &mut self,
        launch: &Launch,
        argument: &Argument,
        buffer: &Buffer,
        ty: Type,
    ) -> Result<Vec<Cell>> {
        let own_space = self.first_space(ty);
        self.bind_slots(argument, [buffer.slot, buffer.count], ty, |machine, slot| {
            if buffer.space.or(own_space) != Some(Space::THREADGROUP) {
                let Some((owner, offset)) = launch.buffer_at(slot) else { return 0 };
                let name = if owner == slot { &argument.name } else { "" };
                return machine.buffer_address(owner, name, buffer.writable) + u64::from(offset);
            }
            // Arguments that take one slot name the same memory.
            let objects = &mut machine.objects;
            local_address(*machine.threadgroup_slots.entry(slot).or_insert_with(|| {
                let length = launch.threadgroup_memory.get(&slot).map_or(0, |&it| it as usize);
                let name = format!("threadgroup memory {slot} (`{}`)", argument.name);
                let object = Object::new(ObjectKind::Threadgroup, name, Vec::new(), true);
                objects.push(Object { capacity: length, ..object });
                objects.len() - 1
            }))
        })
    }

    /// The address space of a pointer, or of the first pointer in an aggregate.
    fn first_space(&self, mut ty: Type) -> Option<Space> {
        let types = &self.code.module.types;
        while let Some((first, _)) = types.part(ty, 0) {
            ty = first;
        }
        types.space(ty)
    }

    /// An array of buffers, textures or samplers is passed as its pointers, or as a pointer to them.
    fn bind_slots(
        &mut self,
        argument: &Argument,
        [slot, count]: [Number; 2],
        ty: Type,
        mut pointer: impl FnMut(&mut Self, u32) -> u64,
    ) -> Result<Vec<Cell>> {
        let (own_space, parts) = (self.first_space(ty), self.code.parts(ty));
        let (slot, count) = (self.number(slot), self.number(count));
        argument.check_slots(slot, count)?;
        let is_array = own_space == Some(Space::GENERIC) && argument.type_name.starts_with("array");
        let indirect = parts == 1 && (count > 1 || is_array || own_space == Some(Space::THREAD));
        let slots = (0..if indirect { count } else { parts }).map(|index| slot.wrapping_add(index));
        let pointers = slots.map(|slot| pointer(self, slot));
        if !indirect {
            return Ok(pointers.map(Cell::exact).collect());
        }
        let table = Vec::from_iter(pointers.flat_map(u64::to_le_bytes));
        let table = self.add_constant(format!("`{}`", argument.name), &table);
        Ok(vec![Cell::exact(address(table))])
    }

    /// Copies the bytes that were written into the launch.
    pub fn save(&self, launch: &mut Launch) {
        self.save_textures(launch);
        for (index, bytes) in self.buffers() {
            let saved = launch.buffers.get_mut(&index).into_iter().flatten().zip(bytes);
            saved
                .filter(|(_, byte)| byte.is_written())
                .for_each(|(saved, byte)| *saved = byte.value);
        }
        if let Some(buffer) = launch.buffers.get_mut(&Log::BUFFER) {
            self.report.log_records.iter().for_each(|record| _ = Log::append(buffer, record));
        }
    }
}
