//! Interned constants.
//!
//! Each constant has one canonical form: a vector of zeros is always `Zero`, never `Parts`. So equal
//! constants have equal ids, whichever reader or pass made them.

use super::{FunctionId, GlobalId, Op, Type, TypeData, Types, id};
use cranelift_entity::PrimaryMap;
use hashbrown::HashMap;
use std::ops::Index;

id!(
    /// A constant of one module.
    Const, "const"
);

/// What a [`Const`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstData {
    /// An integer of up to 64 bits, zero-extended, or the bits of a float.
    Bits(u64),
    /// An integer of over 64 bits that is not zero: its words, the lowest first, zero-extended.
    Big(Box<[u32]>),
    /// A null pointer, an integer of over 64 bits that is zero, or a vector, array or struct whose
    /// every part is zero.
    Zero,
    /// `undef` or `poison`.
    Undef,
    /// The parts of a vector, array or struct; neither all zero nor all undefined.
    Parts(Box<[Const]>),
    /// The address of a global variable.
    Global(GlobalId),
    /// The address of a function.
    Function(FunctionId),
    /// A constant expression: an instruction's operation on constant operands.
    Expr(Op, Box<[Const]>),
}

/// The constants of one module.
#[derive(Clone, Debug, Default)]
pub struct Consts {
    entries: PrimaryMap<Const, (Type, ConstData)>,
    ids: HashMap<(Type, ConstData), Const>,
    /// The ids of [`ConstData::Bits`]. Most look-ups are for those, and this key is cheaper.
    numbers: HashMap<(Type, u64), Const>,
}

impl Index<Const> for Consts {
    type Output = ConstData;

    fn index(&self, constant: Const) -> &ConstData {
        &self.entries[constant].1
    }
}

/// The low `bits` bits, all set.
pub fn mask(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits).unwrap_or(0)
}

/// The low `bits` bits of `value`, read as a signed number.
pub fn sign_extend(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

/// The canonical form of an integer of over 64 bits. Words that are not given are zero.
fn big(mut words: Vec<u32>, bits: u32) -> ConstData {
    let last = (bits - 1) / 32;
    words.resize(last as usize + 1, 0);
    words[last as usize] &= mask(bits - 32 * last) as u32;
    if words.iter().all(|&word| word == 0) { ConstData::Zero } else { ConstData::Big(words.into()) }
}

impl Consts {
    /// Interns a constant in its canonical form.
    pub fn intern(&mut self, types: &Types, ty: Type, data: ConstData) -> Const {
        let numeric =
            matches!(types[ty], TypeData::Int(_) | TypeData::Signed(_) | TypeData::Float(_));
        let data = match data {
            ConstData::Zero if numeric && !types.is_big_int(ty) => {
                return self.number(types, ty, 0);
            }
            ConstData::Big(words) => big(words.into_vec(), types.bits(ty)),
            ConstData::Bits(bits) => return self.number(types, ty, bits),
            ConstData::Parts(parts) if parts.iter().all(|&p| self.is_zero(p)) => ConstData::Zero,
            ConstData::Parts(parts) if parts.iter().all(|&p| self[p] == ConstData::Undef) => {
                ConstData::Undef
            }
            data => data,
        };
        *self.ids.entry((ty, data)).or_insert_with_key(|key| self.entries.push(key.clone()))
    }

    fn number(&mut self, types: &Types, ty: Type, bits: u64) -> Const {
        let bits = bits & mask(types.bits(ty));
        if let Some(&known) = self.numbers.get(&(ty, bits)) {
            return known;
        }
        let new = self.entries.push((ty, ConstData::Bits(bits)));
        self.numbers.insert((ty, bits), new);
        new
    }

    /// Every constant, each after its parts and operands.
    pub fn all(&self) -> impl Iterator<Item = Const> + use<> {
        self.entries.keys()
    }

    pub fn ty(&self, constant: Const) -> Type {
        self.entries[constant].0
    }

    pub fn is_zero(&self, constant: Const) -> bool {
        matches!(self[constant], ConstData::Zero | ConstData::Bits(0))
    }

    /// The bits of a scalar number.
    pub fn bits(&self, constant: Const) -> Option<u64> {
        match self[constant] {
            ConstData::Bits(bits) => Some(bits),
            _ => None,
        }
    }

    /// The bits of a scalar number, or of the numbers among the `Parts` of a vector.
    pub fn numbers(&self, constant: Const) -> impl Iterator<Item = u64> {
        let lanes = if let ConstData::Parts(parts) = &self[constant] { &parts[..] } else { &[] };
        [constant].into_iter().chain(lanes.iter().copied()).filter_map(|it| self.bits(it))
    }

    /// A number, or a vector with that number in every lane.
    pub fn splat(&mut self, types: &Types, ty: Type, bits: u64) -> Const {
        let scalar = self.number(types, types.scalar(ty), bits);
        match types[ty] {
            TypeData::Vector(_, lanes) => {
                self.intern(types, ty, ConstData::Parts(vec![scalar; lanes as usize].into()))
            }
            _ => scalar,
        }
    }

    /// One direct part of a vector, array or struct, unless the constant is an expression.
    pub fn part(&mut self, types: &Types, constant: Const, index: u64) -> Option<Const> {
        let (ty, _) = types.part(self.ty(constant), index)?;
        match &self[constant] {
            ConstData::Parts(parts) => parts.get(index as usize).copied(),
            data @ (ConstData::Zero | ConstData::Undef) => {
                Some(self.intern(types, ty, data.clone()))
            }
            _ => None,
        }
    }
}
