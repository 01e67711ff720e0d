//! What a shader learns of a hit: from Vulkan's query, from the ray, or from the host's records.

use super::query::{Query, Slot};
use super::records::{self, or_zero};
use crate::air::rays::records::{Field, geometry, instance};
use crate::air::rays::{RayPrimitive, RayRecord};
use crate::ir::{
    Builder, CastOp, Hit, HitValue, IntPredicate, Space, Type, TypeData, Value, Values,
};
use crate::passes::formula::expr::formula;
use spirv::Op as Native;

impl Query {
    /// One value, as the type that the shader asks for.
    pub fn get(self, b: &mut Builder<'_>, hit: Hit, value: HitValue, ty: Type) -> Value {
        use HitValue::*;
        let parts = match value {
            WorldOrigin => return self.read(b, Slot::Origin),
            WorldDirection => return self.read(b, Slot::Direction),
            MinDistance => return self.read(b, Slot::MinDistance),
            MaxDistance => return self.closest(b),
            _ => self.parts(b, hit, &[value]),
        };
        fitted(b, &parts, ty)
    }

    /// The struct that an intersector gives.
    pub fn result(self, b: &mut Builder<'_>, values: &[HitValue], ty: Type) -> Value {
        let members = Vec::from_iter(b.types().parts(ty).map(|(member, _)| member));
        let parts = self.parts(b, Hit::Committed, values).into_iter().zip(members);
        let parts = Values::from_iter(parts.map(|(part, member)| fitted(b, &[part], member)));
        b.construct(ty, &parts)
    }

    /// Metal's number for the kind of a hit.
    fn kind(self, b: &mut Builder<'_>, hit: Hit) -> Value {
        let ask = |b: &mut Builder<'_>| {
            self.ask(b, hit, Native::RayQueryGetIntersectionTypeKHR, Type::I32)
        };
        if hit == Hit::Candidate {
            let kind = ask(b);
            return b.add(kind, 1);
        }
        let is_started = self.read(b, Slot::IsStarted);
        or_zero(b, is_started, Type::I32, ask)
    }

    /// Whether a hit is of this kind.
    pub fn is(self, b: &mut Builder<'_>, hit: Hit, wanted: RayPrimitive) -> Value {
        let kind = self.kind(b, hit);
        b.icmp(IntPredicate::Eq, kind, wanted as u64)
    }

    /// The distance of the committed hit, or without one the ray's maximum.
    pub fn closest(self, b: &mut Builder<'_>) -> Value {
        let kind = self.kind(b, Hit::Committed);
        let is_hit = b.icmp(IntPredicate::Ne, kind, 0);
        b.choose(is_hit, |b, is_hit| match is_hit {
            true => self.of_hit(b, Hit::Committed, HitValue::Distance),
            false => Values::from_iter([self.read(b, Slot::MaxDistance)]),
        })[0]
    }

    /// Some values one after the other, with a transform as its four columns.
    fn parts(self, b: &mut Builder<'_>, hit: Hit, values: &[HitValue]) -> Values {
        let is_hit = match hit {
            Hit::Candidate => b.bool(true),
            Hit::Committed => {
                let kind = self.kind(b, hit);
                b.icmp(IntPredicate::Ne, kind, 0)
            }
        };
        b.choose(is_hit, |b, is_hit| {
            let each = |&value| if is_hit { self.of_hit(b, hit, value) } else { of_miss(b, value) };
            values.iter().flat_map(each).collect()
        })
    }

    fn ask(self, b: &mut Builder<'_>, hit: Hit, op: Native, ty: Type) -> Value {
        let which = b.u32((hit == Hit::Committed).into());
        self.native(b, op, ty, &[which])
    }

    /// A value of a hit that exists.
    fn of_hit(self, b: &mut Builder<'_>, hit: Hit, value: HitValue) -> Values {
        use HitValue::*;
        let ty = type_of(b, value);
        let of_triangle = |b: &mut Builder<'_>, build: &dyn Fn(&mut Builder<'_>) -> Value| {
            let is_triangle = self.is(b, hit, RayPrimitive::Triangle);
            or_zero(b, is_triangle, ty, build)
        };
        let columns = |b: &mut Builder<'_>, op| {
            let column = |b: &mut Builder<'_>, index| {
                let operands = [b.u32((hit == Hit::Committed).into()), b.u32(index)];
                self.native(b, op, ty, &operands)
            };
            (0..4).map(|index| column(b, index)).collect()
        };
        Values::from_iter([match value {
            Kind => self.kind(b, hit),
            Distance if hit == Hit::Candidate => {
                of_triangle(b, &|b| self.ask(b, hit, Native::RayQueryGetIntersectionTKHR, ty))
            }
            Distance => self.ask(b, hit, Native::RayQueryGetIntersectionTKHR, ty),
            PrimitiveId => self.ask(b, hit, Native::RayQueryGetIntersectionPrimitiveIndexKHR, ty),
            GeometryId => self.ask(b, hit, Native::RayQueryGetIntersectionGeometryIndexKHR, ty),
            InstanceId => self.ask(b, hit, Native::RayQueryGetIntersectionInstanceIdKHR, ty),
            Origin => self.ask(b, hit, Native::RayQueryGetIntersectionObjectRayOriginKHR, ty),
            Direction => self.ask(b, hit, Native::RayQueryGetIntersectionObjectRayDirectionKHR, ty),
            ObjectToWorld => return columns(b, Native::RayQueryGetIntersectionObjectToWorldKHR),
            WorldToObject => return columns(b, Native::RayQueryGetIntersectionWorldToObjectKHR),
            Barycentrics => of_triangle(b, &|b| {
                self.ask(b, hit, Native::RayQueryGetIntersectionBarycentricsKHR, ty)
            }),
            FrontFacing => of_triangle(b, &|b| self.is_front(b, hit)),
            UserInstanceId => self.of_instance(b, hit, instance::USER_ID),
            InstanceTableOffset => self.of_instance(b, hit, instance::TABLE_OFFSET),
            GeometryTableOffset => {
                let record = self.geometry(b, hit);
                records::word(b, record, geometry::TABLE_OFFSET)
            }
            PrimitiveData => self.primitive_data(b, hit, ty),
            Opaque => self.is_opaque(b, hit),
            NonOpaqueBox => {
                let known = [self.is(b, hit, RayPrimitive::BoundingBox), self.is_opaque(b, hit)];
                formula(b, &known, |x| (x[0] & !x[1]).value)
            }
            WorldOrigin | WorldDirection | MinDistance | MaxDistance => self.get(b, hit, value, ty),
        }])
    }

    fn instance(self, b: &mut Builder<'_>, hit: Hit) -> Value {
        let header = self.read(b, Slot::Structure);
        let index = self.of_hit(b, hit, HitValue::InstanceId)[0];
        records::entry(b, header, RayRecord::InstanceStructure, index)
    }

    /// A word of the record of a hit's instance, which is 0 without instancing.
    pub fn of_instance(self, b: &mut Builder<'_>, hit: Hit, field: Field) -> Value {
        if !self.tags.instancing {
            return b.u32(0);
        }
        let record = self.instance(b, hit);
        records::word(b, record, field)
    }

    /// The record of a hit's geometry.
    fn geometry(self, b: &mut Builder<'_>, hit: Hit) -> Value {
        let mut header = self.read(b, Slot::Structure);
        if self.tags.instancing {
            let record = self.instance(b, hit);
            header = records::pointer(b, record, instance::STRUCTURE, b.ty(header));
        }
        let index = self.of_hit(b, hit, HitValue::GeometryId)[0];
        records::entry(b, header, RayRecord::PrimitiveStructure, index)
    }

    fn primitive_data(self, b: &mut Builder<'_>, hit: Hit, ty: Type) -> Value {
        let record = self.geometry(b, hit);
        let first = records::pointer(b, record, geometry::DATA, ty);
        let stride = records::word(b, record, geometry::DATA_STRIDE);
        let index = self.of_hit(b, hit, HitValue::PrimitiveId)[0];
        let bytes = formula(b, &[index, stride], |x| (x[0].low(64) * x[1].low(64)).value);
        b.offset(first, bytes, 1)
    }

    /// Vulkan has applied the instance's winding. The ray's counts where the instance leaves it clockwise.
    fn is_front(self, b: &mut Builder<'_>, hit: Hit) -> Value {
        let known = [
            self.ask(b, hit, Native::RayQueryGetIntersectionFrontFaceKHR, Type::BOOL),
            self.read(b, Slot::Winding),
            self.of_instance(b, hit, instance::OPTIONS),
        ];
        formula(b, &known, |x| {
            (x[0] ^ x[1].ne(0) & (x[2] & u64::from(instance::COUNTER_CLOCKWISE)).eq(0)).value
        })
    }

    /// The ray overrides the instance, which overrides the geometry.
    fn is_opaque(self, b: &mut Builder<'_>, hit: Hit) -> Value {
        let record = self.geometry(b, hit);
        let known = [
            records::word(b, record, geometry::OPAQUE),
            self.of_instance(b, hit, instance::OPTIONS),
            self.read(b, Slot::ForcedOpacity),
        ];
        formula(b, &known, |x| {
            let has = |option: u32| (x[1] & u64::from(option)).ne(0);
            let unforced = has(instance::OPAQUE) | x[0].ne(0) & !has(instance::NOT_OPAQUE);
            unforced.except(x[2].ne(0), x[2].eq(1)).value
        })
    }
}

/// The type of a value, or of each column of a transform.
fn type_of(b: &mut Builder<'_>, value: HitValue) -> Type {
    use HitValue::*;
    match value {
        Kind | PrimitiveId | GeometryId | InstanceId | UserInstanceId | GeometryTableOffset
        | InstanceTableOffset => Type::I32,
        Distance | MinDistance | MaxDistance => Type::F32,
        FrontFacing | Opaque | NonOpaqueBox => Type::BOOL,
        PrimitiveData => b.module.types.pointer(Space::DEVICE),
        Barycentrics => b.module.types.vector(Type::F32, 2),
        Origin | Direction | WorldOrigin | WorldDirection | ObjectToWorld | WorldToObject => {
            b.module.types.vector(Type::F32, 3)
        }
    }
}

/// A miss has zeros, and transforms that change nothing.
fn of_miss(b: &mut Builder<'_>, value: HitValue) -> Values {
    let ty = type_of(b, value);
    if !matches!(value, HitValue::ObjectToWorld | HitValue::WorldToObject) {
        return Values::from_iter([b.zero(ty)]);
    }
    let column = |column| {
        let rows = [0, 1, 2].map(|row| b.float(Type::F32, f64::from(u8::from(row == column))));
        b.construct(ty, &rows)
    };
    (0..4).map(column).collect()
}

/// One value, or the columns of a transform, as a `ty`.
fn fitted(b: &mut Builder<'_>, parts: &[Value], ty: Type) -> Value {
    match (&b.types()[ty], parts) {
        (TypeData::Pointer(_), &[pointer]) => b.cast(CastOp::AddrSpace, pointer, ty),
        (TypeData::Int(_), &[number]) => b.zext(number, ty),
        (_, &[same]) => same,
        // A `float4x3` is a struct around an array.
        (TypeData::Struct { fields, .. }, _) if fields.len() == 1 => {
            let inner = fields[0];
            let inner = fitted(b, parts, inner);
            b.construct(ty, &[inner])
        }
        _ => b.construct(ty, parts),
    }
}
