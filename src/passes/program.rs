//! One entry point on its way through the passes.

use super::facts::{Constant, Ports, Requirements};
use super::resources::Resources;
use crate::air::EntryPoint;
use crate::interface::{DeviceLimits, Options, Threadgroups, Trace};
use crate::ir::{Body, FunctionId, Module};

/// An entry point, the functions that it still calls, and what the passes have decided about them.
pub struct Program<'o> {
    pub module: Module,
    /// The entry point. It has no parameters and returns nothing.
    pub body: Body,
    /// Each comes after the ones that it calls.
    pub subroutines: Vec<Subroutine>,
    pub entry: EntryPoint,
    pub options: &'o Options,
    pub resources: Resources,
    pub constants: Vec<Constant>,
    /// Present if the stage runs in threadgroups.
    pub threadgroups: Option<Threadgroups>,
    /// Empty unless the stage is drawn.
    pub ports: Ports,
    /// What the program needs of the device that none of its instructions shows.
    pub requirements: Requirements,
    /// What a traced kernel records.
    pub trace: Option<Trace>,
    /// The execution modes to declare, each with its literal operands.
    pub modes: Vec<(spirv::ExecutionMode, Vec<u32>)>,
    /// A kernel's workgroup size along each axis, as a product of specialization constants. Each
    /// is an id and a default.
    pub workgroup_size: Option<[Vec<(u32, u32)>; 3]>,
    /// Whether infinities must survive even where the shader has fast maths.
    pub keeps_infinities: bool,
    /// How many instructions the entry point and its callees had as they were read.
    pub source_size: u64,
}

/// A function that is emitted once and called, and not inlined.
///
/// It reaches no memory but its own and the list of [what is reachable](super::reachable), and has no
/// barrier. Only one that is called by
/// [`Op::CallAcrossLanes`](crate::ir::Op::CallAcrossLanes) reaches other threads, with subgroup operations.
/// Its arguments and result have types that the target has, so no pass has to change its signature.
pub struct Subroutine {
    /// The declaration that gives its name and signature.
    pub function: FunctionId,
    pub body: Body,
}

impl<'o> Program<'o> {
    pub fn new(module: Module, body: Body, entry: EntryPoint, options: &'o Options) -> Self {
        Self {
            module,
            body,
            subroutines: Vec::new(),
            resources: Resources::default(),
            constants: Vec::new(),
            threadgroups: entry.stage.info().has_threadgroups.then(Threadgroups::default),
            ports: Ports::default(),
            requirements: Requirements::default(),
            trace: None,
            entry,
            options,
            modes: Vec::new(),
            workgroup_size: None,
            keeps_infinities: false,
            source_size: 0,
        }
    }

    /// Whether the device's subgroups have fewer lanes than a SIMD-group.
    pub fn is_narrow(&self) -> bool {
        self.options.is_narrow(self.entry.stage)
    }

    /// The device's limits, with those on this stage's threadgroups.
    pub fn limits(&self) -> DeviceLimits {
        let payload = self.ports.payload.as_ref().map_or(0, |it| it.bytes);
        self.options.target.limits.of_stage(self.entry.stage, payload)
    }

    /// The entry point's body, and then each subroutine's.
    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        std::iter::once(&self.body).chain(self.subroutines.iter().map(|it| &it.body))
    }

    /// The module, and beside it the bodies.
    pub fn bodies_mut(&mut self) -> (&mut Module, impl Iterator<Item = &mut Body>) {
        (&mut self.module, all_bodies(&mut self.body, &mut self.subroutines))
    }
}

/// [`Program::bodies_mut`], for a pass that also needs other parts of the program.
pub fn all_bodies<'p>(
    entry: &'p mut Body,
    subroutines: &'p mut [Subroutine],
) -> impl Iterator<Item = &'p mut Body> {
    std::iter::once(entry).chain(subroutines.iter_mut().map(|it| &mut it.body))
}
