//! Tensors in memory: the form of an inline tensor, the functions of `metal_tensor`, and access to
//! elements.
//!
//! | Bytes of an inline tensor | Hold |
//! |---|---|
//! | 0 to 7 | A generic pointer to the data |
//! | 8 to 15 | The index of the first element. A slice moves this, since it is not told the elements' size |
//! | 8 for each dimension | Its extent and its stride |
//!
//! A tensor of fewer than [`LEAST_RANK`] dimensions is padded with dimensions of one element, since
//! a store is not told its tensor's rank.

use super::call::Call;
use crate::air::{self, HandleRecord, TensorKind, TensorRole as Role};
use crate::error::{Error, Result};
use crate::ir::{
    Builder, CastOp, Flags, IntPredicate, MemoryTensorOp, Sign, Space, TensorElement, TensorHome,
    Type, Value,
};
use crate::passes::formula::expr::formula;

const LEAST_RANK: u32 = 4;
const FIRST_INDEX: u64 = 8;

fn extent_at(dimension: u32) -> u64 {
    16 + 8 * u64::from(dimension)
}

/// What a tensor in memory says of itself. Extents and strides are `i32`, and count elements.
#[derive(Clone)]
pub struct Tensor {
    data: Value,
    first: Value,
    pub extents: Vec<Value>,
    pub strides: Vec<Value>,
}

fn in_space(b: &mut Builder<'_>, pointer: Value, space: Space) -> Value {
    let ty = b.module.types.pointer(space);
    if b.ty(pointer) == ty { pointer } else { b.cast(CastOp::AddrSpace, pointer, ty) }
}

impl Tensor {
    fn read(b: &mut Builder<'_>, home: TensorHome, record: Value, rank: u32) -> Self {
        let mut words = |offset: &dyn Fn(u32) -> u64| {
            (0..rank).map(|dimension| b.load_at(Type::I32, record, offset(dimension))).collect()
        };
        let (extents, strides, space, first) = match home {
            TensorHome::Inline => {
                let (extents, strides) = (words(&extent_at), words(&|it| extent_at(it) + 4));
                (extents, strides, Space::GENERIC, b.load_at(Type::I64, record, FIRST_INDEX))
            }
            TensorHome::Handle => {
                let extents = words(&|it| HandleRecord(rank).extent(it));
                let strides = words(&|it| HandleRecord(rank).stride(it));
                (extents, strides, Space::DEVICE, b.zero(Type::I64))
            }
        };
        let ty = b.module.types.pointer(space);
        Self { data: b.load(ty, record), first, extents, strides }
    }

    fn write_inline(&self, b: &mut Builder<'_>, record: Value) {
        let mut fields =
            vec![(0, in_space(b, self.data, Space::GENERIC)), (FIRST_INDEX, self.first)];
        for dimension in 0..LEAST_RANK.max(self.extents.len() as u32) {
            let extent = self.extents.get(dimension as usize).copied().unwrap_or(b.u32(1));
            let stride = self.strides.get(dimension as usize).copied().unwrap_or(b.u32(0));
            fields.extend([(extent_at(dimension), extent), (extent_at(dimension) + 4, stride)]);
        }
        for (offset, value) in fields {
            let pointer = b.offset_bytes(record, offset);
            b.store(pointer, value);
        }
    }

    /// The tensor that an operation is given by its address and its kind.
    pub fn of_kind(b: &mut Builder<'_>, address: Value, kind: Value, rank: u32) -> Result<Self> {
        let kind = b.bits(kind).ok_or_else(|| air::tensor_operand_varies("kind of tensor"))?;
        let through_handle = |b: &mut Builder<'_>, offset| {
            let ty = b.module.types.pointer(Space::DEVICE);
            let handle = b.load_at(ty, address, offset);
            Self::read(b, TensorHome::Handle, handle, rank)
        };
        Ok(match TensorKind::from_code(kind)? {
            TensorKind::Inline => Self::read(b, TensorHome::Inline, address, rank),
            TensorKind::Handle => through_handle(b, 0),
            TensorKind::View => {
                let origin = indices(b, address, rank, (Sign::Signed, 32));
                through_handle(b, TensorKind::handle_in_view(rank)).starting_at(b, &origin)
            }
        })
    }

    /// The index of the element at these coordinates, as an `i64`.
    fn index(&self, b: &mut Builder<'_>, at: &[Value]) -> Value {
        at.iter()
            .zip(&self.strides)
            .fold(self.first, |index, (&at, &stride)| advance(b, index, at, stride))
    }

    fn starting_at(mut self, b: &mut Builder<'_>, origin: &[Value]) -> Self {
        self.first = self.index(b, origin);
        for (extent, &skipped) in self.extents.iter_mut().zip(origin) {
            *extent = b.sub(*extent, skipped);
        }
        self
    }
}

/// An `i64` index, moved by `steps` strides.
fn advance(b: &mut Builder<'_>, index: Value, steps: Value, stride: Value) -> Value {
    let [steps, stride] = [steps, stride].map(|value| b.sext(value, Type::I64));
    let distance = b.mul(steps, stride);
    b.add(index, distance)
}

/// A tensor in memory as an operation reaches it, which knows the type of its elements.
pub struct Elements {
    pub tensor: Tensor,
    pub element: TensorElement,
    pub space: Space,
    /// Several threads share the accesses, and wait for each other before and after they write.
    pub is_shared_out: bool,
}

/// An element that may lie outside its tensor.
#[derive(Clone, Copy)]
pub struct Spot {
    index: Value,
    pub is_inside: Value,
}

impl Elements {
    pub fn spot(&self, b: &mut Builder<'_>, at: &[Value]) -> Spot {
        let mut is_inside = b.bool(true);
        for (&at, &extent) in at.iter().zip(&self.tensor.extents) {
            is_inside = formula(b, &[at, extent, is_inside], |x| {
                (x[2] & x[0].lt(x[1].max(0, Sign::Signed))).value
            });
        }
        Spot { index: self.tensor.index(b, at), is_inside }
    }

    /// The spot that lies `steps` further along a dimension, where it counts as inside if the first
    /// one does and `steps` is below `length`.
    pub fn further(
        &self,
        b: &mut Builder<'_>,
        from: Spot,
        (dimension, steps): (usize, Value),
        length: Option<Value>,
    ) -> Spot {
        let is_short = length.map(|length| b.icmp(IntPredicate::Ult, steps, length));
        Spot {
            index: advance(b, from.index, steps, self.tensor.strides[dimension]),
            is_inside: is_short.map_or(from.is_inside, |is_short| b.and(from.is_inside, is_short)),
        }
    }

    /// Whether the tensor has any element.
    pub fn has_any(&self, b: &mut Builder<'_>) -> Value {
        let origin = vec![b.u32(0); self.tensor.extents.len()];
        self.spot(b, &origin).is_inside
    }

    /// The element at a spot, or zero outside the tensor.
    pub fn load(&self, b: &mut Builder<'_>, spot: Spot) -> Value {
        let arm = |b: &mut Builder<'_>, is_inside| match is_inside {
            true => [self.load_index(b, spot.index)][..].into(),
            false => [b.zero(self.element.ty())][..].into(),
        };
        b.choose(spot.is_inside, arm)[0]
    }

    /// [`Self::load`] without a branch, for a tensor that [has an element](Self::has_any). Outside,
    /// it reads the first one and drops it.
    pub fn load_from_any(&self, b: &mut Builder<'_>, spot: Spot) -> Value {
        let index = b.select(spot.is_inside, spot.index, self.tensor.first);
        let (found, zero) = (self.load_index(b, index), b.zero(self.element.ty()));
        b.select(spot.is_inside, found, zero)
    }

    fn load_index(&self, b: &mut Builder<'_>, index: Value) -> Value {
        let TensorElement::Int(4, sign) = self.element else {
            let pointer = self.address(b, index);
            return b.with_flags(self.flags(false), |b| b.load(self.element.ty(), pointer));
        };
        let byte = formula(b, &[index], |x| x[0].shift_down(1, Sign::Signed).value);
        let pointer = self.address(b, byte);
        let pair = b.with_flags(self.flags(false), |b| b.load(Type::I8, pointer));
        formula(b, &[pair, index], |x| {
            let at_top = x[0].low(32) << (28 - (x[1].low(32) & 1) * 4);
            at_top.shift_down(28, sign).low(8).value
        })
    }

    /// Stores, unless the spot is outside the tensor.
    pub fn store(&self, b: &mut Builder<'_>, spot: Spot, value: Value) {
        b.when(spot.is_inside, |b| {
            let pointer = self.address(b, spot.index);
            b.with_flags(self.flags(true), |b| b.store(pointer, value));
        });
    }

    /// No barrier is needed among the accesses of one operation. A read of threadgroup memory does
    /// not say so, since the compiler promises a barrier between any such read and a write.
    fn flags(&self, writes: bool) -> Flags {
        let is_unordered = self.is_shared_out && (writes || self.space != Space::THREADGROUP);
        if is_unordered { Flags::UNORDERED } else { Flags::empty() }
    }

    fn address(&self, b: &mut Builder<'_>, index: Value) -> Value {
        let data = in_space(b, self.tensor.data, self.space);
        b.offset(data, index, self.element.bits().div_ceil(8))
    }
}

/// The sign and the bits of a tensor's indices.
type IndexType = (Sign, u8);

/// Loads an index for each dimension, as `i32`. A null array has none.
fn indices(b: &mut Builder<'_>, array: Value, rank: u32, (sign, bits): IndexType) -> Vec<Value> {
    let ty = b.module.types.int(bits.into());
    let count = if b.module.is_zero(array) { 0 } else { u64::from(rank) };
    let index = |dimension| {
        let index = b.load_at(ty, array, dimension * u64::from(bits / 8));
        formula(b, &[index], |x| x[0].resize(32, sign).value)
    };
    (0..count).map(index).collect()
}

/// The bytes of an inline tensor.
pub fn size(b: &mut Builder<'_>, call: &Call<'_>) -> Result<Value> {
    Ok(b.int(call.ty, extent_at(call.rank(b)?.max(LEAST_RANK))))
}

/// Builds a function of `metal_tensor`, and gives its result.
pub fn expand(
    b: &mut Builder<'_>,
    call: &Call<'_>,
    op: MemoryTensorOp,
    home: TensorHome,
    index_type: IndexType,
) -> Result<Option<Value>> {
    call.check_zeros(b)?;
    let read = |b: &mut Builder<'_>| {
        Ok::<_, Error>(Tensor::read(b, home, call.value(Role::Tensor)?, call.rank(b)?))
    };
    let array = |b: &mut Builder<'_>, role| {
        Ok::<_, Error>(indices(b, call.value(role)?, call.rank(b)?, index_type))
    };
    let address = |b: &mut Builder<'_>, bytes: u32| {
        let mut given = call.arguments.all(Role::Origin).filter(|&&it| !b.module.is_zero(it));
        let (place, None) = (given.next().copied(), given.next()) else {
            return Err(air::tensor_access_has_two_places());
        };
        let (tensor, rank) = (read(b)?, call.rank(b)?);
        let at = place.map_or(Vec::new(), |place| indices(b, place, rank, index_type));
        let index = tensor.index(b, &at);
        Ok(b.offset(tensor.data, index, bytes))
    };
    Ok(Some(match op {
        MemoryTensorOp::Size => size(b, call)?,
        MemoryTensorOp::Describe => {
            air::check_element_code(b.module, call.number(b, Role::ElementCode, "element type")?)?;
            let (extents, mut strides) = (array(b, Role::Extents)?, array(b, Role::Strides)?);
            let mut packed = b.u32(1);
            for &extent in &extents[strides.len().min(extents.len())..] {
                strides.push(packed);
                packed = b.mul(packed, extent);
            }
            let (data, first) = (call.value(Role::Data)?, b.zero(Type::I64));
            Tensor { data, first, extents, strides }.write_inline(b, call.value(Role::Target)?);
            return Ok(None);
        }
        MemoryTensorOp::Slice => {
            let (origin, extents) = (array(b, Role::Origin)?, array(b, Role::Extents)?);
            let mut slice = read(b)?.starting_at(b, &origin);
            slice.extents[..extents.len()].copy_from_slice(&extents);
            slice.write_inline(b, call.value(Role::Target)?);
            return Ok(None);
        }
        MemoryTensorOp::Extent | MemoryTensorOp::Stride => {
            let Tensor { extents, strides, .. } = read(b)?;
            let wanted = b.zext(call.value(Role::Dimension)?, Type::I32);
            let mut found = b.u32(0);
            for (dimension, value) in
                (0..).zip(if op == MemoryTensorOp::Extent { extents } else { strides })
            {
                let is_wanted = b.icmp(IntPredicate::Eq, wanted, dimension as u64);
                found = b.select(is_wanted, value, found);
            }
            b.sext(found, call.ty)
        }
        MemoryTensorOp::Address => {
            let code = call.number(b, Role::ElementCode, "element type")?;
            let pointer = address(b, air::bytes_of_element_code(code)?)?;
            in_space(b, pointer, b.types().space(call.ty).unwrap_or(Space::GENERIC))
        }
        MemoryTensorOp::Get => {
            let pointer = address(b, b.types().size(call.ty) as u32)?;
            b.load(call.ty, pointer)
        }
        MemoryTensorOp::Set => {
            let value = call.value(Role::Value)?;
            let pointer = address(b, b.types().size(b.ty(value)) as u32)?;
            b.store(pointer, value);
            return Ok(None);
        }
        MemoryTensorOp::Null => b.zero(call.ty),
        MemoryTensorOp::IsNull => {
            let pointer = match home {
                TensorHome::Handle => call.value(Role::Tensor)?,
                TensorHome::Inline => Tensor::read(b, home, call.value(Role::Tensor)?, 0).data,
            };
            b.is_null(pointer)
        }
    }))
}
