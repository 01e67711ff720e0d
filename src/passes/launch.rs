//! How a module learns what only the launch knows.
//!
//! With descriptors, the [facts](crate::interface::facts) of a resource are a specialization
//! constant. With a table they are data, as the resource's address or id is. Each function here
//! also notes what it has read, so that reflection asks the host for no more than that.

use super::resources::{Resources, SlotClass};
use crate::interface::facts::Field;
use crate::interface::spec_id;
use crate::ir::{Builder, Extent, IntPredicate, Op, Resource, Type, Value, Variable, VariableData};
use spirv::{Decoration, StorageClass};

/// The first byte of a kernel's push constants that its launch does not take.
pub const KERNEL_PUSH_OFFSET: u32 = 64;

/// A specialization constant that is 0 unless the pipeline sets it.
pub fn constant(b: &mut Builder<'_>, id: u32) -> Value {
    b.emit(Op::Spec { id, default: 0 }, Type::I32, &[])
}

pub fn is_set(b: &mut Builder<'_>, word: Value) -> Value {
    b.icmp(IntPredicate::Ne, word, 0)
}

/// Whether a buffer that the program writes may overlap another.
pub fn buffers_overlap(b: &mut Builder<'_>) -> Value {
    let word = constant(b, spec_id::OVERLAP);
    is_set(b, word)
}

/// The specialization constant that takes the facts of the resource in a slot.
pub fn facts_id(class: SlotClass, slot: u32) -> Option<u32> {
    match class {
        SlotClass::Buffer => Some(spec_id::BUFFER_FACTS + slot),
        SlotClass::Texture => Some(spec_id::TEXTURE_FACTS + slot),
        SlotClass::Sampler => Some(spec_id::SAMPLER_FACTS + slot),
        SlotClass::Attachment => None,
    }
}

/// One fact of the texture or sampler that has this id.
pub fn fact_of_id(b: &mut Builder<'_>, id: Value, field: Field) -> Value {
    let high = b.lshr(id, 32);
    let word = b.zext(high, Type::I32);
    field_of(b, word, field)
}

fn field_of(b: &mut Builder<'_>, word: Value, field: Field) -> Value {
    let bits = b.and(word, u64::from(field.mask()));
    b.lshr(bits, u64::from(field.first))
}

impl Resources {
    /// One fact of a resource that is bound by a descriptor. It is 0 for one that has no slot.
    pub fn fact(&mut self, b: &mut Builder<'_>, resource: Resource, field: Field) -> Value {
        let data = &mut self[resource];
        let Some(id) = data.slot().and_then(|slot| facts_id(data.kind.class(), slot)) else {
            return b.u32(0);
        };
        data.facts_read |= field.mask();
        let word = constant(b, id);
        field_of(b, word, field)
    }

    /// The `N` cells that a resource has in the table, if there is a table.
    pub fn cells<const N: usize>(
        &mut self,
        b: &mut Builder<'_>,
        resource: Resource,
    ) -> Option<[Value; N]> {
        let (table, next) = (self.table?, self.table_cells);
        let first = *self[resource].table_cell.get_or_insert(next);
        self.table_cells = next.max(first + N as u32);
        Some(std::array::from_fn(|cell| self.read_table(b, table, first + cell as u32)))
    }

    /// The address of the host's zeros, if there is a table.
    pub fn zeros(&mut self, b: &mut Builder<'_>) -> Option<Value> {
        Some(self.read_table(b, self.table?, 0))
    }

    fn read_table(&mut self, b: &mut Builder<'_>, table: Resource, cell: u32) -> Value {
        self[table].read = true;
        let declare = || {
            VariableData::new("table", StorageClass::StorageBuffer, Type::I64, Extent::Runtime)
                .bound(table)
                .decorated(Decoration::NonWritable, None)
        };
        let variable = variable_like(b, |it| it.resource == Some(table), declare);
        let index = b.u32(cell);
        b.read(variable, &[index])
    }
}

/// Reads one word of the push constants. They are one array, which grows to hold that word.
pub fn pushed_word(b: &mut Builder<'_>, word: u32) -> Value {
    let class = StorageClass::PushConstant;
    let declare = || VariableData::new("dispatch", class, Type::I32, Extent::Cells(0));
    let variable = variable_like(b, |it| it.class == class, declare);
    if let Extent::Cells(words) = &mut b.module.variables[variable].extent {
        *words = (*words).max(word + 1);
    }
    let index = b.u32(word);
    b.read(variable, &[index])
}

/// The variable that passes a test, declared now if none does.
pub fn variable_like(
    b: &mut Builder<'_>,
    test: impl Fn(&VariableData) -> bool,
    declare: impl FnOnce() -> VariableData,
) -> Variable {
    let known = b.module.variables.iter().find(|(_, data)| test(data)).map(|it| it.0);
    known.unwrap_or_else(|| b.module.variables.push(declare()))
}
