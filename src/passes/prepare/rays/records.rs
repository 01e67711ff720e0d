//! Reads the [records](crate::air::rays::records) of structures and tables.

use crate::air::rays::RayRecord;
use crate::air::rays::records::{COUNT, Field, table};
use crate::ir::{Builder, IntPredicate, POINTER_BYTES, Type, Value, Values};

/// Builds a value only where `condition` holds. Elsewhere it is zero.
pub fn or_zero(
    b: &mut Builder<'_>,
    condition: Value,
    ty: Type,
    mut build: impl FnMut(&mut Builder<'_>) -> Value,
) -> Value {
    b.choose(condition, |b, holds| Values::from_iter([if holds { build(b) } else { b.zero(ty) }]))
        [0]
}

pub fn word(b: &mut Builder<'_>, record: Value, field: Field) -> Value {
    b.load_at(Type::I32, record, field.offset.into())
}

/// An address in a record, as a `ty`.
pub fn pointer(b: &mut Builder<'_>, record: Value, field: Field, ty: Type) -> Value {
    b.load_at(ty, record, field.offset.into())
}

/// One of the entries that follow a header.
pub fn entry(b: &mut Builder<'_>, header: Value, kind: RayRecord, index: Value) -> Value {
    let first = b.offset_bytes(header, kind.bytes().into());
    b.offset(first, index, kind.entries().map_or(0, RayRecord::bytes))
}

/// The id of a table's function, which is 0 past its end.
pub fn function_id(b: &mut Builder<'_>, table: Value, index: Value) -> Value {
    let count = word(b, table, COUNT);
    let is_inside = b.icmp(IntPredicate::Ult, index, count);
    or_zero(b, is_inside, Type::I32, |b| {
        let entry = entry(b, table, RayRecord::Table, index);
        word(b, entry, table::FUNCTION)
    })
}

/// Whether a table has a place for a buffer at an index, and that place.
fn buffer_place(b: &mut Builder<'_>, table: Value, index: Value) -> [Value; 2] {
    let first = b.offset_bytes(table, table::BUFFERS.offset.into());
    let exists = b.icmp(IntPredicate::Ult, index, u64::from(table::BUFFER_COUNT));
    [exists, b.offset(first, index, POINTER_BYTES as u32)]
}

/// One of a table's buffers as a `ty`, or null.
pub fn table_buffer(b: &mut Builder<'_>, table: Value, index: Value, ty: Type) -> Value {
    let [exists, place] = buffer_place(b, table, index);
    or_zero(b, exists, ty, |b| b.load(ty, place))
}

pub fn set_table_buffer(b: &mut Builder<'_>, table: Value, index: Value, buffer: Value) {
    let [exists, place] = buffer_place(b, table, index);
    b.when(exists, |b| b.store(place, buffer));
}
