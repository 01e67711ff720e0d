//! The state of one run, its budget of steps, and the reporting of hazards.

use super::addresses::{address, locate};
use super::cell::{Cell, PLACED, POSITION, Taint, UNDEFINED};
use super::code::{Code, Operand, object_of};
use super::geometry::{CurrentPatch, MeshObjects};
use super::grid::Grid;
use super::history::{Barrier, History};
use super::images::bound::Images;
use super::objects::{Byte, Inventor, Object, ObjectKind, gather};
use super::rays::state::Rays;
use super::release_acquire::ReleaseAcquire;
use super::report::{Hazard, Report};
use super::schedule::Schedule;
use super::simdgroup::Simdgroup;
use super::stages::quad::Quad;
use crate::air::{self, Number};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{Options, Trace};
use crate::ir::{Block, Flags, GlobalId, Op, ThreadValue};
use std::collections::BTreeMap;

/// The most bytes of thread memory in one threadgroup.
const THREAD_BYTES: usize = 64 << 20;

/// The state of one run.
pub struct Machine<'a> {
    pub code: &'a Code<'a>,
    pub options: Options,
    pub objects: Vec<Object>,
    /// What each thread's own memory starts as.
    pub thread_memory: Vec<Byte>,
    /// What each thread has besides, for the deferred variables whose sizes are known by now.
    pub deferred_bytes: usize,
    pub constants: Vec<Cell>,
    /// Whether each function constant was given, by its object.
    pub defined: BTreeMap<usize, Cell>,
    /// The object of each slot of threadgroup memory that an argument takes.
    pub threadgroup_slots: BTreeMap<u32, usize>,
    /// As [`crate::engines::launch::Launch::same_buffers`].
    pub same_buffers: BTreeMap<u32, Option<(u32, u32)>>,
    pub grid: Grid,
    /// SIMD-groups that have ended, whose storage is used again.
    pub groups: Vec<Simdgroup>,
    pub report: Report,
    pub inventor: Option<&'a mut dyn Inventor>,
    /// The size that a buffer may grow to while an [`Inventor`] fills it.
    pub capacity: usize,
    pub schedule: Schedule,
    /// Fast-math flags that every operation is taken to have.
    pub implied_flags: Flags,
    /// The steps taken so far.
    pub steps: u64,
    /// The value of `steps` at which the present threadgroup must stop.
    pub(super) deadline: u64,
    pub(super) threadgroup_step_limit: u64,
    pub(super) launch_step_limit: u64,
    pub(super) strict: bool,
    /// Whether the module's initialisers have run.
    pub(super) is_initialised: bool,
    /// The instructions that the present threadgroup has run, which is the race detector's time.
    pub clock: u32,
    /// The last threadgroup barrier.
    pub barrier: Barrier,
    /// Whether a thread has asked for device memory to be ordered since that barrier.
    pub device_fence_pending: bool,
    pub release_acquire: ReleaseAcquire,
    /// Storage for the arguments of an edge, kept to save allocations.
    pub scratch: Vec<Cell>,
    pub images: Images,
    /// The pixels that a fragment function is running for.
    pub quad: Option<Quad>,
    pub patch: Option<CurrentPatch>,
    pub mesh: MeshObjects,
    pub rays: Rays,
    /// How many times [`Self::call`] has run, or how many threadgroups a mesh function's grids have had.
    pub calls: u32,
}

impl<'a> Machine<'a> {
    /// The integer in a global, once the initialisers have run. Undefined bits read as zero.
    pub fn read_global(&self, global: GlobalId) -> u64 {
        let object = &self.objects[object_of(global)];
        let bytes = match &object.kind {
            ObjectKind::Thread(own) => &self.thread_memory[own.clone()],
            _ => &object.bytes,
        };
        let size = bytes.len().min(8);
        if size == 0 { 0 } else { gather(&bytes[..size], 8 * size as u32).range(0).0 }
    }

    /// The value of a number in the metadata, which a function constant may set.
    pub fn number(&self, number: Number) -> u32 {
        match number {
            Number::Literal(number) => number,
            Number::Global(global) => self.read_global(global) as u32,
        }
    }

    /// A SIMD-group of this many threads, with its constants and memory ready.
    pub fn new_group(&mut self, lanes: u32) -> Result<Simdgroup> {
        let mut group = self.groups.pop().unwrap_or_default();
        group.registers.resize(self.code.registers, Cell::default());
        group.registers[..self.constants.len()].copy_from_slice(&self.constants);
        group.memory.clear();
        check_thread_memory(
            self.thread_memory.len() * self.grid.threads(self.grid.first) as usize,
        )?;
        (0..lanes).for_each(|_| group.memory.extend(&self.thread_memory));
        self.steps += (self.constants.len() + group.memory.len()) as u64 / 16;
        (group.width, group.threadgroup, group.first, group.helpers) = (self.code.width, 0, 0, 0);
        group.returned.clear();
        Ok(group)
    }

    /// Starts the time and the step count of a threadgroup.
    pub fn restart_clock(&mut self) {
        (self.clock, self.barrier, self.device_fence_pending) = (0, Barrier::default(), false);
        self.release_acquire.start_threadgroup();
        self.rays.start_threadgroup();
        self.deadline =
            self.steps.saturating_add(self.threadgroup_step_limit).min(self.launch_step_limit);
    }

    /// Counts steps, and fails once the threadgroup is past its limit.
    #[inline]
    pub fn spend(&mut self, group: &Simdgroup, steps: u64) -> Result<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps <= self.deadline {
            return Ok(());
        }
        let limit = self.threadgroup_step_limit.min(self.launch_step_limit);
        let running = group.stack().map(|(function, ..)| self.report.visits[function].values());
        let taint = running.flatten().fold(0, |taint, visit| taint | visit.taint);
        self.hazard(Hazard::StepLimit, group, group.active.trailing_zeros(), taint, |_| {
            format!("is still running after its threadgroup's {limit} steps")
        })
    }

    /// Reports that a branch, an address or a length depends on a value that is not certain.
    #[cold]
    pub fn uncertain_control(
        &mut self,
        group: &Simdgroup,
        lane: u32,
        cell: Cell,
        verb: &str,
    ) -> Result<()> {
        let (hazard, what) = match cell.taint & (UNDEFINED | PLACED) {
            0 => (Hazard::Inexact, "a value that depends on rounding"),
            PLACED => (Hazard::EscapingAddress, "a value that depends on where an object lies"),
            _ => (Hazard::Undefined, "an undefined value"),
        };
        self.hazard(hazard, group, lane, cell.taint, |_| format!("{verb} {what}"))
    }

    /// Records the first hazard of a kind, and fails if the run cannot go on.
    #[cold]
    pub fn hazard(
        &mut self,
        hazard: Hazard,
        group: &Simdgroup,
        lane: u32,
        taint: Taint,
        deed: impl FnOnce(&Self) -> String,
    ) -> Result<()> {
        if self.report.hazards.iter().any(|&(known, ..)| known == hazard) && !hazard.is_fatal() {
            return Ok(());
        }
        let thread = self.name_thread(group.threadgroup, group.first + lane % group.width);
        let message =
            format!("{}: {thread} {}{}", hazard.name(), deed(self), self.name_instruction(group));
        let kind = if hazard == Hazard::StepLimit { ErrorKind::Limit } else { ErrorKind::Usage };
        let error = Error::new(kind, message).at(group.loc);
        self.report.hazards.push((hazard, taint, error.clone()));
        let stops = hazard.is_fatal() || (self.strict && hazard.spoils_comparison());
        if stops { Err(error) } else { Ok(()) }
    }

    pub fn name_thread(&self, threadgroup: u32, thread: u32) -> String {
        use air::Stage::*;
        match self.code.entry.stage {
            Vertex | TessellationControl | TessellationEvaluation => {
                format!("vertex {threadgroup} of the draw")
            }
            Fragment => format!("fragment {thread} of quad {threadgroup}"),
            Mesh if threadgroup < self.grid.first => "a thread of an earlier grid".into(),
            Kernel | Mesh | Object => {
                let width = self.code.width;
                let [x, y, z] =
                    self.grid.value(ThreadValue::PositionInGrid, threadgroup, thread, width);
                format!("thread ({x}, {y}, {z})")
            }
            Intersection | Visible | DynamicLibrary | CoreImage => format!("thread {thread}"),
        }
    }

    fn name_instruction(&self, group: &Simdgroup) -> String {
        let module = self.code.module;
        let Some((function, block, began)) = group.stack().next_back() else {
            return String::new();
        };
        let body = self.code.body(function);
        let inst = body[block].insts.get(began.wrapping_sub(1));
        let mut text = match inst.map(|&inst| body[inst].op) {
            Some(Op::Load { .. }) => "load".into(),
            Some(Op::Store { .. }) => "store".into(),
            Some(Op::Atomic(op)) => format!("atomic {}", op.keyword()),
            Some(Op::Call(callee)) => format!("call @{}", module.functions[callee].name),
            Some(_) => return format!(", in `{}`", module.functions[function].name),
            None => "br".into(),
        };
        let origin = module.origins.get(&group.loc);
        if let Some(origin) = origin.filter(|origin| !origin.name.is_empty()) {
            text = format!("%{} = {text}", origin.name);
        }
        let source = origin.and_then(|origin| origin.source.as_ref());
        let source = source.map_or(String::new(), |(file, line)| format!(" ({file}:{line})"));
        format!(", at `{text}` in `{}`{source}", module.functions[function].name)
    }

    pub fn params(&self) -> &'a [Operand] {
        &self.code.routine(self.code.entry.function).blocks[Block::ENTRY].params
    }

    /// Adds an object that holds these bytes and cannot be written, and gives its number.
    pub fn add_constant(&mut self, name: String, bytes: &[u8]) -> usize {
        let bytes = bytes.iter().map(|&value| Byte::given(value, 0)).collect();
        self.objects.push(Object::new(ObjectKind::Constant, name, bytes, false));
        self.objects.len() - 1
    }

    /// Adds an object that all the threads of a threadgroup share, and gives its number.
    pub fn add_shared(&mut self, name: String, bytes: Vec<Byte>, capacity: usize) -> usize {
        let object = Object::new(ObjectKind::Threadgroup, name, bytes, true);
        self.objects.push(Object { capacity, ..object });
        self.objects.len() - 1
    }

    /// The object of a buffer. One that the launch does not give is empty.
    pub fn open_buffer(&mut self, index: u32, name: &str, writable: bool) -> usize {
        let known = self.objects.iter().position(|object| object.kind == ObjectKind::Buffer(index));
        let id = known.unwrap_or_else(|| {
            let object = Object::new(
                ObjectKind::Buffer(index),
                format!("buffer {index}"),
                Vec::new(),
                false,
            );
            self.objects.push(Object { capacity: self.capacity, ..object });
            self.objects.len() - 1
        });
        let object = &mut self.objects[id];
        if !name.is_empty() {
            object.name = format!("buffer {index} (`{name}`)");
        }
        if writable {
            self.track_races(id);
        }
        id
    }

    /// The address of a buffer's first byte. It is opened as by [`Self::open_buffer`].
    pub fn buffer_address(&mut self, index: u32, name: &str, writable: bool) -> u64 {
        let id = self.open_buffer(index, name, writable);
        address(id) + u64::from(self.objects[id].start)
    }

    /// The object that a pointer leads into, and the offset from its first byte.
    #[inline]
    pub fn place_of(&self, pointer: Cell) -> (usize, i64) {
        let (id, offset) = locate(pointer.bits);
        (id, offset - self.objects.get(id).map_or(0, |object| i64::from(object.start)))
    }

    /// Each buffer's index and bytes.
    pub fn buffers(&self) -> impl Iterator<Item = (u32, &[Byte])> {
        self.objects.iter().filter_map(|object| match object.kind {
            ObjectKind::Buffer(index) => Some((index, &object.bytes[..])),
            _ => None,
        })
    }

    /// What a message calls each buffer.
    pub fn buffer_names(&self) -> impl Iterator<Item = (u32, &str)> {
        self.objects.iter().filter_map(|object| match object.kind {
            ObjectKind::Buffer(index) => Some((index, &object.name[..])),
            _ => None,
        })
    }

    /// Whether an object is the buffer that a trace adds, and so no part of the kernel.
    pub fn is_trace(&self, id: usize) -> bool {
        let traces = !self.options.trace.is_empty();
        traces
            && self.objects.get(id).is_some_and(|it| it.kind == ObjectKind::Buffer(Trace::BUFFER))
    }

    /// Keeps the history of an object's bytes from now on, so that races on it are found.
    pub fn track_races(&mut self, id: usize) {
        if self.objects[id].history.is_none() && !self.is_trace(id) {
            self.objects[id].history = Some(vec![History::default(); self.objects[id].bytes.len()]);
        }
    }

    pub fn thread_value(
        &self,
        group: &Simdgroup,
        value: ThreadValue,
        part: u32,
        lane: u32,
        width: u32,
    ) -> Cell {
        let number = self.grid.value(value, group.threadgroup, group.first + lane, group.width);
        let number = number.get(part as usize).copied().unwrap_or(0);
        Cell::all_or_nothing(number.into(), width, true, POSITION)
    }
}

pub fn check_thread_memory(bytes: usize) -> Result<()> {
    match bytes {
        ..=THREAD_BYTES => Ok(()),
        _ => Err(Error::limit(format!("{bytes} bytes of thread memory in one threadgroup"))),
    }
}
