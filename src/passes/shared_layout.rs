//! Gives each variable in threadgroup memory its offset, if some object there has several views.
//!
//! Vulkan lets such variables overlap only if all of them have an explicit layout, in which they count
//! their offsets from one start. The most aligned come first, so that none needs padding, and the one
//! whose length the launch sets comes last.

use super::program::Program;
use crate::error::Result;
use crate::ir::{Extent, Variable};
use spirv::{Decoration, StorageClass};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The room that an object's views need.
#[derive(Default)]
struct Room {
    is_specialized: bool,
    align: u32,
    bytes: u32,
    views: Vec<Variable>,
}

pub fn run(program: &mut Program<'_>) -> Result<()> {
    let module = &mut program.module;
    if module.variables.values().all(|it| it.first_view.is_none()) {
        return Ok(());
    }
    let mut rooms = BTreeMap::<Variable, Room>::new();
    for (view, data) in module.variables.iter().filter(|it| it.1.class == StorageClass::Workgroup) {
        let room = rooms.entry(data.first_view.unwrap_or(view)).or_default();
        let cell = module.types.store_size(data.cell) as u32;
        match data.extent {
            Extent::Cells(count) => room.bytes = room.bytes.max(count * cell),
            _ => room.is_specialized = true,
        }
        room.align = room.align.max(cell);
        room.views.push(view);
    }
    let (mut rooms, mut end) = (Vec::from_iter(rooms.into_values()), 0_u32);
    rooms.sort_by_key(|it| (it.is_specialized, Reverse(it.align)));
    for room in rooms {
        let offset = end.next_multiple_of(room.align);
        for view in room.views {
            module.variables[view].offset = Some(offset);
            module.variables[view].decorations.push((Decoration::Aliased, None));
        }
        end = offset.saturating_add(room.bytes).min(u32::MAX / 2);
    }
    Ok(())
}
