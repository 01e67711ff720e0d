//! The linker. It makes one module in which every call that an entry point can reach is direct, and
//! names a definition or an intrinsic. It runs on the module as read, so both engines take its result.
//!
//! 1. [`reach`] walks from the entry point. It looks each declaration up in the [`catalogue`] of
//!    symbols, and has [`copy`] bring in the module that defines it. [`parts`] then orders the
//!    initialisers of those modules.
//! 2. [`calls`] points calls and addresses at the definitions. The address of a function becomes a
//!    small number, its *id*.
//! 3. [`tables`] gives the intrinsics of function tables bodies that read ids from a buffer, and
//!    finds the signatures that each table is called with.
//! 4. [`calls`] turns each call through a pointer into a switch over the ids of its signature.
//!
//! If the shader has a table of intersection functions, all those that are linked are brought in too, and
//! the module then lists exactly them. Each engine calls them itself.
//!
//! A symbol that is missing, or a call that does not fit its definition, becomes a call of a refused
//! function. That is an error only if the call is not dead code.

mod calls;
mod catalogue;
mod copy;
mod parts;
mod reach;
mod tables;

pub use catalogue::locate;

use crate::air::{self, Listed};
use crate::error::Result;
use crate::interface::{Linked, Linking};
use crate::ir::Module;
use catalogue::Catalogue;

/// Links a verified module. `own` is its file, in case that is also among the `linked`. Gives what
/// a host needs to fill the function tables, if there are any.
pub fn run(
    module: &mut Module,
    entry: Listed,
    linked: &[Linked],
    own: &[u8],
) -> Result<Option<Linking>> {
    let mut catalogue = Catalogue::new(module, linked, own)?;
    let reached = reach::walk(module, &mut catalogue, entry.function)?;
    reached.parts.order_initialisers(module);
    if reached.needs_linking() {
        calls::redirect(module, &reached);
    }
    air::rays::list_intersection_functions(
        module,
        reached.intersections.iter().map(|it| it.1).collect(),
    );
    let tables = [air::FUNCTION_TABLE, air::rays::records::table::ATTRIBUTE];
    let linking = match air::has_attribute(module, &tables) {
        true => Some(tables::describe(module, entry, &reached, catalogue.visible(module)?)?),
        false => None,
    };
    if !reached.signatures.is_empty() {
        calls::expand(module, &reached)?;
    }
    reached.table_ops.iter().for_each(|&(function, op)| tables::define(module, function, op));
    Ok(linking)
}
