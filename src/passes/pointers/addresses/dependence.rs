//! How a value depends on where objects lie in memory, and what arithmetic does to that.
//!
//! A value's [`Dependence`] is the set of [`Form`]s that it may have. With `p` and `q` pointers
//! into one object, `(ulong)p` has the form `Address`, `(ulong)p - (ulong)q` and `(ulong)p & 15`
//! are `Number`s, and `(ulong)p * 3` is `Scrambled`.

use crate::analysis::dataflow::Join;
use crate::analysis::points_to::{ObjectSet, OffsetPattern};
use crate::ir::{BinaryOp, Object};
use smallvec::{SmallVec, smallvec};

/// Every object is taken to start at a multiple of 256, as Metal's buffers do. So this many low
/// bits of an address are those of its offset.
pub const ALIGNED_BITS: u32 = 8;
/// An address that is rounded to a multiple of up to a page can still become a pointer.
const PAGE_BITS: u32 = 12;

/// One way in which a value may have been computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// From no object's address. A device address that a buffer held is such a number.
    Number,
    /// Zero, which is a number and also the null pointer.
    Zero,
    /// An object's address plus a number, or the low bits of that in a narrower type.
    Address,
    /// An address rounded to a multiple that may be above the objects' alignment. How far that
    /// moved it depends on where the object lies.
    Rounded,
    /// An address shifted right by this many bits, from 1 to [`ALIGNED_BITS`], plus a number.
    Shifted(u32),
    /// A number minus an object's address. LLVM computes some differences through these.
    Negated,
    /// The low 32 bits of an address, with zeros above them.
    LowHalf,
    /// Some bytes of an address, on their way to being put together again.
    Piece,
    /// From the distance between two objects.
    Distance,
    /// From an address, in any other way.
    Scrambled,
    /// A pointer made from a number that cannot be a device address.
    Forged,
}

use Form::*;

impl Form {
    const UNSHIFTED: [Self; 10] =
        [Number, Zero, Address, Rounded, Negated, LowHalf, Piece, Distance, Scrambled, Forged];

    fn all() -> impl Iterator<Item = Self> {
        Self::UNSHIFTED.into_iter().chain((1..=ALIGNED_BITS).map(Shifted))
    }

    /// Its bit in a set of forms.
    fn bit(self) -> u32 {
        1 << match self {
            Number => 0,
            Zero => 1,
            Address => 2,
            Rounded => 3,
            Negated => 4,
            LowHalf => 5,
            Piece => 6,
            Distance => 7,
            Scrambled => 8,
            Forged => 9,
            Shifted(count) => 9 + count,
        }
    }

    /// Whether the value would change if an object lay elsewhere.
    pub fn depends_on_address(self) -> bool {
        !matches!(self, Number | Zero | Forged)
    }

    fn is_bytes_of_address(self) -> bool {
        matches!(self, Address | LowHalf | Piece | Shifted(8))
    }
}

const FEW_OBJECTS: usize = 256;

/// The forms that a value may have, and the objects whose addresses are in them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependence {
    pub objects: ObjectSet,
    /// For each of those in order, the offsets that a pointer into it may have. Of more than
    /// [`FEW_OBJECTS`], one pattern stands for all, so that a value takes no room for each.
    patterns: SmallVec<[OffsetPattern; 2]>,
    forms: u32,
    /// How many low bits are the same wherever the objects lie.
    pub fixed_bits: u32,
}

/// The dependence of a value that nothing has reached yet, and of a null pointer.
impl Default for Dependence {
    fn default() -> Self {
        Self { objects: ObjectSet::default(), patterns: SmallVec::new(), forms: 0, fixed_bits: 64 }
    }
}

impl Join for Dependence {
    fn join(&mut self, other: &Self) -> bool {
        let objects = self.objects.union(&other.objects);
        let patterns: SmallVec<_> = if objects.len() > FEW_OBJECTS {
            let all = self.patterns.iter().chain(&other.patterns).copied();
            all.reduce(OffsetPattern::union).into_iter().collect()
        } else {
            let mut sides = [&*self, other].map(|side| side.places().peekable());
            let pattern = |object| {
                let found = sides.iter_mut().filter_map(|side| side.next_if(|it| it.0 == object));
                found.map(|it| it.1).reduce(OffsetPattern::union)
            };
            objects.iter().filter_map(pattern).collect()
        };
        let (forms, fixed_bits) = (self.forms | other.forms, self.fixed_bits.min(other.fixed_bits));
        let grew = (objects.len(), &patterns, forms, fixed_bits)
            != (self.objects.len(), &self.patterns, self.forms, self.fixed_bits);
        *self = Self { objects, patterns, forms, fixed_bits };
        grew
    }
}

/// What is known of a binary operation's operands, besides their dependence.
pub struct OperandFacts {
    pub width: u32,
    /// The right operand, if it is a constant.
    pub constant: Option<u64>,
    /// For each side, how many low bits may be set.
    pub used_bits: [u32; 2],
    /// One side is the kind of mask that rounds down, with a step that is known only at run time.
    pub rounds: bool,
    /// Both sides are computed from the same pointer, whichever that is.
    pub same_origin: bool,
    /// Both sides may be bytes of pointers.
    pub both_pointers: bool,
}

impl Dependence {
    /// A dependence on no object.
    pub fn of(form: Form) -> Self {
        Self { forms: form.bit(), ..Self::default() }
    }

    pub fn address_of(object: Object) -> Self {
        Self {
            objects: object.into(),
            patterns: smallvec![OffsetPattern::default()],
            fixed_bits: ALIGNED_BITS,
            ..Self::of(Address)
        }
    }

    pub fn may_be(&self, form: Form) -> bool {
        self.forms & form.bit() != 0
    }

    pub fn forms(&self) -> impl Iterator<Item = Form> + '_ {
        Form::all().filter(|&form| self.may_be(form))
    }

    pub fn depends_on_address(&self) -> bool {
        self.forms().any(Form::depends_on_address)
    }

    /// The same objects in other forms. Only the low `used_bits` of the result can be set, so it is
    /// a number if those are fixed.
    fn with(&self, forms: impl Iterator<Item = Form>, fixed_bits: u32, used_bits: u32) -> Self {
        let reduced = |form: Form| {
            if form.depends_on_address() && used_bits <= fixed_bits { Number } else { form }
        };
        let forms = forms.fold(0, |forms, form| forms | reduced(form).bit());
        let plain = Self { forms, ..Self::default() };
        if plain.depends_on_address() { Self { forms, fixed_bits, ..self.clone() } } else { plain }
    }

    /// Changes each form, or drops it.
    pub fn map(&self, fixed_bits: u32, change: impl Fn(Form) -> Option<Form>) -> Self {
        self.with(self.forms().filter_map(change), fixed_bits, u32::MAX)
    }

    /// Moved by an index, which is known or not, times a stride.
    pub fn moved(mut self, index: Option<i64>, stride: u32) -> Self {
        self.patterns.iter_mut().for_each(|pattern| *pattern = pattern.moved(index, stride));
        self
    }

    /// Drops the objects that `keep` rejects.
    pub fn retain(&mut self, keep: impl Fn(Object) -> bool) {
        let kept = || self.places().filter(|&(object, _)| keep(object));
        let objects: ObjectSet = kept().map(|it| it.0).collect();
        if objects.len() <= FEW_OBJECTS {
            self.patterns = kept().map(|it| it.1).collect();
        }
        self.objects = objects;
    }

    /// Each object, with the offsets that a pointer into it may have.
    pub fn places(&self) -> impl Iterator<Item = (Object, OffsetPattern)> {
        self.objects.iter().zip(self.patterns.iter().copied().cycle())
    }

    pub fn truncated(&self, width: u32) -> Self {
        let forms = self.forms().map(|form| if form == LowHalf { Address } else { form });
        self.with(forms, self.fixed_bits, width)
    }

    pub fn extended(&self, from: u32, signed: bool) -> Self {
        self.map(self.fixed_bits, |form| {
            Some(match form {
                Number | Zero | Forged | Distance => form,
                Address if from == 32 && !signed => LowHalf,
                Address | LowHalf | Piece | Shifted(8) if !signed => Piece,
                Address | LowHalf | Piece | Rounded | Shifted(_) | Negated | Scrambled => Scrambled,
            })
        })
    }

    /// The same bytes, divided into scalars of another width.
    pub fn regrouped(&self, width: u32) -> Self {
        let whole = width == 64
            && !self.forms().any(|form| form.depends_on_address() && !form.is_bytes_of_address());
        self.map(if whole { ALIGNED_BITS } else { 0 }, |form| {
            Some(match form {
                Number | Zero | Forged | Distance => form,
                Address | LowHalf | Piece | Shifted(8) if width == 64 => Address,
                Address | LowHalf | Piece | Shifted(8) => Piece,
                Rounded if width == 64 => Rounded,
                Rounded | Shifted(_) | Negated | Scrambled => Scrambled,
            })
        })
    }

    pub fn binary(op: BinaryOp, left: &Self, right: &Self, known: &OperandFacts) -> Self {
        use BinaryOp::*;
        let mut both = left.clone();
        both.join(right);
        let both = both.moved(None, 1);
        let count = known.constant.map(|count| count.min(64) as u32);
        let fixed_bits = match (op, count) {
            (Add | Sub | Mul | And | Or | Xor, _) => both.fixed_bits,
            (Shl, Some(count)) => (left.fixed_bits + count).min(64),
            (LShr | AShr, Some(count)) => left.fixed_bits.saturating_sub(count),
            _ => 0,
        };
        let divisor = known.constant.filter(|divisor| divisor.is_power_of_two());
        let (fixed_bits, used_bits) = match (op, divisor) {
            (And, _) => (fixed_bits, known.used_bits[0].min(known.used_bits[1])),
            // No address is negative.
            (SRem, Some(divisor)) if known.width == 64 && !left.may_be(Negated) => {
                (left.fixed_bits, divisor.ilog2())
            }
            _ => (fixed_bits, known.width),
        };
        let one_object = known.same_origin || both.objects.len() == 1;
        let pairs = left.forms().flat_map(|a| right.forms().map(move |b| (a, b)));
        both.with(
            pairs.filter_map(|pair| {
                combine_shifted(op, pair, known, one_object)
                    .or_else(|| combine(op, pair, known, one_object))
            }),
            fixed_bits,
            used_bits,
        )
    }
}

/// The form of a result that counts an address in larger units, or is computed from such a count.
/// An object starts at a whole number of those units, so no place is lost to rounding.
fn combine_shifted(
    op: BinaryOp,
    pair: (Form, Form),
    known: &OperandFacts,
    one_object: bool,
) -> Option<Form> {
    use BinaryOp::*;
    let count = match op {
        Mul | UDiv | SDiv => known.constant.filter(|it| it.is_power_of_two()).map(u64::ilog2),
        _ => known.constant.map(|count| count.min(64) as u32),
    };
    match (op, pair, count) {
        (LShr | AShr | UDiv | SDiv, (Address, Number), Some(count @ 1..=ALIGNED_BITS)) => {
            (known.width == 64).then_some(Shifted(count))
        }
        (Shl | Mul, (Shifted(by), Number), Some(count)) if count == by => Some(Address),
        (Sub, (Shifted(a), Shifted(b)), _) if a == b => {
            Some(if one_object { Number } else { Distance })
        }
        (Add | Sub, (form @ Shifted(_), Number | Zero), _)
        | (Add, (Number | Zero, form @ Shifted(_)), _) => (!known.same_origin).then_some(form),
        _ => None,
    }
}

/// The form of any other result on one pair of forms, unless the operands cannot have both at once.
fn combine(
    op: BinaryOp,
    (a, b): (Form, Form),
    known: &OperandFacts,
    one_object: bool,
) -> Option<Form> {
    use BinaryOp::*;
    let OperandFacts { width, constant, .. } = *known;
    let [a, b] = [a, b].map(|form| if form == Shifted(8) { Piece } else { form });
    let joins_pieces = op == Or && known.both_pointers;
    let joined = if width == 64 { Address } else { Piece };
    let (placed, side) = match (a.depends_on_address(), b.depends_on_address()) {
        (false, false) => return Some(Number),
        (true, false) => (a, 0),
        (false, true) => (b, 1),
        (true, true) => {
            return Some(match (op, a, b) {
                (Sub, Address, Address)
                | (Sub, Negated, Negated)
                | (Sub, LowHalf, LowHalf)
                | (Add, Address, Negated)
                | (Add, Negated, Address) => [Distance, Number][usize::from(one_object)],
                (Or, Piece, other) | (Or, other, Piece) if other.is_bytes_of_address() => joined,
                (_, Distance, _) | (_, _, Distance) => Distance,
                _ => Scrambled,
            });
        }
    };
    if known.same_origin {
        return None;
    }
    let cleared = constant.map(|mask| !mask & crate::ir::mask(width));
    let clears_at_most = |bits: u32| cleared.is_some_and(|cleared| cleared >> bits == 0);
    let whole_bytes = constant.is_some_and(|count| count.is_multiple_of(8));
    Some(match (op, placed) {
        (_, Distance) => Distance,
        (Add, Address | Rounded | Negated) => placed,
        (Sub, Address | Rounded | Negated) if side == 0 => placed,
        (Sub, Address) => Negated,
        (Sub, Negated) => Address,
        (Xor, Address) if cleared == Some(0) => Negated,
        (Xor, Negated) if cleared == Some(0) => Address,
        (Or | Xor, Address | Rounded) if known.used_bits[1 - side] <= ALIGNED_BITS => placed,
        (Or, Address | LowHalf | Piece) if joins_pieces => joined,
        (And, Address) if clears_at_most(ALIGNED_BITS) => Address,
        (And, Address | Rounded) if clears_at_most(PAGE_BITS) || known.rounds => Rounded,
        (And, Address) if constant == Some(u32::MAX.into()) => LowHalf,
        (And, Address | LowHalf | Piece) if constant.is_some() => Piece,
        (Shl | LShr, Address | LowHalf | Piece) if whole_bytes => Piece,
        _ => Scrambled,
    })
}
