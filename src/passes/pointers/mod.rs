//! Replaces pointers with what Vulkan has: typed arrays, and indices into them.
//!
//! An AIR pointer is an address. It can be cast to any type, moved by any number of bytes, chosen
//! by a `select`, and stored. In Vulkan's SPIR-V a variable has one type, and a pointer to it can
//! do none of that. So each pointer becomes integers that say which object it points into, which is
//! its [`Root`], and at what offset. Each object becomes an array, and *pointer typing* is the
//! choice of that array's element, its *cell*.
//!
//! | Step | Where | What it decides |
//! |---|---|---|
//! | 1 | [`crate::analysis::points_to`] | The roots that each pointer can have, and how its offset is aligned |
//! | 2 | [`addresses`] | Refuses a shader whose result would show an object's address, since Vulkan gives none |
//! | 3 | [`networks`] | Groups the objects that one access can reach, and chooses each group's model from the types that are loaded and stored |
//! | 4 | [`fences`] | Which barriers must order device memory too. Only here is it known what each access reaches |
//! | 5 | [`lower`] | Turns each pointer into integers ([`place`]), and each access into one arm a root ([`pointer`](mod@pointer)) |
//!
//! An arm reads or writes whole cells ([`access`], [`atomics`], [`bulk`]) of the variables that
//! [`storage`] declares. [`buffers`] and [`comparisons`] bring in what only the launch knows, and
//! [`confinement`] checks device addresses. [`runs`] is a
//! pass of its own, which merges neighbouring loads before all this.
//!
//! # Example
//!
//! ```text
//! threadgroup float a[64], b[64];
//! threadgroup float *p = flag ? a : b;
//! p[i] = 1.0f;
//! uint bits = ((threadgroup uint *)a)[j];
//! ```
//!
//! `p` has the roots `a` and `b`, and an offset that is a multiple of 4. The store can reach both,
//! so they form one network. That network is accessed as `float` and as `uint`, which have one
//! width, so both arrays get the cell `uint`:
//!
//! ```text
//! uint a[64], b[64];
//! uint tag = flag ? TAG_A : TAG_B;
//! switch (tag) { case TAG_A: a[i] = bitcast(1.0f); break; default: b[i] = bitcast(1.0f); }
//! uint bits = a[j];
//! ```
//!
//! Without the last line of the source, both would be arrays of `float`. If it loaded a `uchar`,
//! no one scalar would fit, and they would be *raw* memory: integers that each access cuts up or
//! puts together. Raw memory can serve any access, so no cast, phi or `select` makes typing fail.
//!
//! The topic [`Topic::Pointers`] reports each network, its model and the reason
//! ([`explain`](mod@explain)).

mod access;
mod addresses;
mod atomics;
mod buffers;
mod bulk;
mod comparisons;
mod confinement;
mod explain;
mod fences;
mod lower;
mod networks;
mod place;
mod pointer;
mod reach;
pub mod runs;
mod storage;
mod touched;

use super::program::{Program, Subroutine, all_bodies};
use super::resources::{Resources, SlotClass};
use crate::analysis::Cfg;
use crate::analysis::points_to::PointsTo;
use crate::error::Result;
use crate::interface::{Options, Threadgroups, Topic, Trace};
use crate::ir::{Body, Module, Resource};
use buffers::Buffers;
use networks::Networks;
use storage::Storage;

pub fn run(program: &mut Program<'_>) -> Result<()> {
    let Program { module, body, subroutines, options, resources, threadgroups, trace, .. } =
        program;
    let trace = trace.as_ref().and(resources.in_slot(SlotClass::Buffer, Trace::BUFFER));
    let mut search = None;
    for body in all_bodies(body, subroutines) {
        lower_body(module, body, options, resources, threadgroups, trace, &mut search)?;
    }
    subroutines.splice(..0, search);
    Ok(())
}

fn lower_body(
    module: &mut Module,
    body: &mut Body,
    options: &Options,
    resources: &mut Resources,
    threadgroups: &mut Option<Threadgroups>,
    trace: Option<Resource>,
    search: &mut Option<Subroutine>,
) -> Result<()> {
    let cfg = Cfg::new(body);
    let facts = PointsTo::new(module, body, &cfg);
    let compared = addresses::check(module, body, &cfg, &facts, trace)?;
    touched::note(module, body, &cfg, &facts, resources);
    let networks = Networks::new(module, body, &cfg, &facts, options);
    options.debug.report(Topic::Pointers, || explain::describe(module, &networks));
    let ordered = fences::add(module, body, &cfg, &facts, resources);
    let buffers = Buffers::read(module, body, &facts, resources);
    let mut storage = Storage::new(options, &networks, resources, buffers, ordered, search);
    storage.threadgroup_views =
        storage::threadgroup_can_have_views(module, body, &networks, options);
    lower::run(module, body, &cfg, &facts, &compared, &mut storage)?;
    storage.finish(module, threadgroups);
    Ok(())
}

/// Each network's evidence, its model and the reason, for people.
#[cfg(feature = "cli")]
pub fn explain(program: &Program<'_>) -> String {
    let Program { module, body, options, .. } = program;
    let cfg = Cfg::new(body);
    explain::describe(
        module,
        &Networks::new(module, body, &cfg, &PointsTo::new(module, body, &cfg), options),
    )
}
