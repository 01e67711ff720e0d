//! The three things that lanes do together: read each other's values, combine them, and vote.
//!
//! Each is built from the device's subgroup operations, confined to the caller's SIMD-group or
//! quad, or else from [`Scratch`]. Values travel as 32-bit words, so every type works everywhere.

use super::combine::{identity, join, opcode};
use super::scratch::Scratch;
use crate::ir::{
    Builder, CastOp, Combine, Convergence, Effect, IntPredicate, Native, Op, Sign, Type, Types,
    Value, Values, mask,
};
use crate::passes::formula::bits;
use crate::passes::threads::ids::Threads;
use crate::passes::threads::layout::ThreadLayout;
use spirv::{GlslStd450Op, GroupOperation, Op as Spirv, Scope};

/// The lane to read from.
#[derive(Clone, Copy)]
pub enum Source {
    /// This one, modulo the lanes that there are.
    Lane(Value),
    /// This one, which is known to be among them.
    Within(Value),
    /// The reader's own lane, with these bits flipped.
    Flipped(Value),
}

/// The lanes of one SIMD-group or quad, at one instruction.
pub struct Lanes<'a, 'b> {
    pub b: &'a mut Builder<'b>,
    pub threads: &'a mut Threads,
    /// Present if a subgroup is too narrow to hold the lanes.
    pub scratch: Option<&'a mut Scratch>,
    /// How many lanes the SIMD-group or quad has.
    pub count: u32,
    /// Whether this thread takes part. It can be false only with `scratch`, where every thread of
    /// the workgroup runs every operation.
    pub active: Value,
}

/// The words that a value of this type travels in.
pub fn words_of(types: &Types, ty: Type) -> u32 {
    (types.bits(ty) * types.lanes(ty)).div_ceil(32)
}

pub fn to_words(b: &mut Builder<'_>, value: Value) -> Values {
    let (pieces, count) = (bits::pieces(b, 0, &[value]), words_of(b.types(), b.ty(value)));
    (0..count).map(|word| bits::extract(b, &pieces, u64::from(32 * word), Type::I32)).collect()
}

impl Lanes<'_, '_> {
    /// The thread's own lane.
    pub fn own(&mut self) -> Value {
        self.threads.lane(self.b, self.count)
    }

    /// Reads other lanes' values. Each of `wanted` is an index into `values`, and the lane to read
    /// it from. The result is undefined if that lane is inactive or absent.
    pub fn gather(&mut self, values: &[Value], wanted: &[(usize, Source)]) -> Vec<Value> {
        if self.scratch.is_none() && values.iter().all(|&it| self.travels_whole(it)) {
            return wanted
                .iter()
                .map(|&(index, source)| self.shuffle(values[index], source))
                .collect();
        }
        let mut words = Vec::new();
        for (index, &value) in values.iter().enumerate() {
            words.extend(to_words(self.b, value).into_iter().map(|word| (index, word)));
        }
        let mut found = vec![Values::new(); wanted.len()];
        for round in words.chunks(self.scratch.as_ref().map_or(usize::MAX, |s| s.words as usize)) {
            let own: Values = round.iter().map(|&(_, word)| word).collect();
            let shown =
                self.scratch.as_mut().map(|s| s.show(self.b, self.threads, self.count, &own));
            for (&(index, source), found) in wanted.iter().zip(&mut found) {
                for at in (0..round.len()).filter(|&at| round[at].0 == index) {
                    found.push(match shown {
                        Some(shown) => {
                            let lane = self.lane_of(source);
                            shown.read(self.b, lane, at)
                        }
                        None => self.shuffle(own[at], source),
                    });
                }
            }
        }
        let whole = |(&(index, _), words): (&(usize, Source), &Values)| {
            bits::reinterpret(self.b, words, self.b.ty(values[index]))
        };
        wanted.iter().zip(&found).map(whole).collect()
    }

    /// Whether a subgroup operation takes a value as it is: a scalar or short vector of 32-bit lanes.
    fn travels_whole(&self, value: Value) -> bool {
        self.b.width(value) == 32 && self.b.types().lanes(self.b.ty(value)) <= 4
    }

    /// A word with a bit for each active lane in which `vote` holds.
    pub fn ballot(&mut self, vote: Value) -> Value {
        let (one, own) = (self.b.u32(1), self.own());
        if self.scratch.is_some() {
            if [vote, self.active].iter().all(|&flag| self.b.bits(flag) == Some(1)) {
                let (all, width, present) = (self.b.u32(u32::MAX), self.b.u32(32), self.existing());
                let absent = self.b.sub(width, present);
                return self.b.lshr(all, absent);
            }
            let bit = self.b.shl(one, own);
            let bit = self.b.select(vote, bit, 0);
            return self.combine(Combine::Or, GroupOperation::Reduce, bit);
        }
        let ty = self.b.module.types.vector(Type::I32, 4);
        let (words, first) = (
            self.native(Spirv::GroupNonUniformBallot, None, ty, &[vote]),
            self.first_device_lane(),
        );
        let (word, shift) = (self.b.lshr(first, 5), self.b.and(first, 31));
        let word = self.b.emit(Op::ExtractElement, Type::I32, &[words, word]);
        let shifted = self.b.lshr(word, shift);
        self.b.and(shifted, mask(self.count))
    }

    /// A reduction or scan of the active lanes. Narrow numbers are combined in 32 bits.
    pub fn combine(&mut self, how: Combine, extent: GroupOperation, value: Value) -> Value {
        let (ty, is_float) = (self.b.ty(value), self.b.types().float(self.b.ty(value)).is_some());
        if self.b.width(value) < 32 {
            let (scalar, widen, narrow) = match how {
                _ if is_float => (Type::F32, CastOp::FpExt, CastOp::FpTrunc),
                Combine::Min(Sign::Signed) | Combine::Max(Sign::Signed) => {
                    (Type::I32, CastOp::SExt, CastOp::Trunc)
                }
                _ => (Type::I32, CastOp::ZExt, CastOp::Trunc),
            };
            let wide = self.b.shaped_like(value, scalar);
            let wide = self.b.cast(widen, value, wide);
            let combined = self.combine(how, extent, wide);
            return self.b.cast(narrow, combined, ty);
        }
        let room = self.scratch.as_ref().map(|scratch| scratch.words);
        match room {
            Some(room) if words_of(self.b.types(), ty) <= room => {
                self.combine_in_scratch(how, extent, value)
            }
            Some(_) if self.b.types().is_vector(ty) => {
                let parts = self.b.lanes(value).into_iter();
                let parts: Values = parts.map(|part| self.combine(how, extent, part)).collect();
                self.b.construct(ty, &parts)
            }
            None if self.count > 4 => self.combine_natively(how, extent, value),
            _ => self.combine_gathered(how, extent, value),
        }
    }

    fn combine_natively(&mut self, how: Combine, extent: GroupOperation, value: Value) -> Value {
        let (ty, runs) = (self.b.ty(value), self.threads.layout.subgroup() / self.count);
        let opcode = opcode(how, self.b.types().float(ty).is_some());
        if runs == 1 {
            return self.native(opcode, Some(extent), ty, &[value]);
        }
        if extent == GroupOperation::Reduce {
            let size = self.b.u32(self.count);
            return self.native(opcode, Some(GroupOperation::ClusteredReduce), ty, &[value, size]);
        }
        // There is no clustered scan, so each SIMD-group in the subgroup gets a scan of its own,
        // in which the other lanes give the identity.
        let (nothing, first) = (identity(self.b, how, ty), self.first_device_lane());
        (0..runs).fold(nothing, |others, run| {
            let mine = self.b.icmp(IntPredicate::Eq, first, u64::from(run * self.count));
            let term = self.b.select(mine, value, nothing);
            let scan = self.native(opcode, Some(extent), ty, &[term]);
            self.b.select(mine, scan, others)
        })
    }

    /// Reads every lane's value, and combines those that contribute.
    fn combine_gathered(&mut self, how: Combine, extent: GroupOperation, value: Value) -> Value {
        let (yes, all) = (self.b.bool(true), self.b.u32(self.count));
        let (active, end) = (self.ballot(yes), self.end_of(extent, all));
        let wanted: Vec<_> =
            (0..self.count).map(|lane| (0, Source::Lane(self.b.u32(lane)))).collect();
        let nothing = identity(self.b, how, self.b.ty(value));
        (0..).zip(self.gather(&[value], &wanted)).fold(nothing, |total, (lane, term)| {
            let bit = self.b.and(active, 1 << lane);
            let is_active = self.b.icmp(IntPredicate::Ne, bit, 0);
            let is_within = self.b.icmp(IntPredicate::Ugt, end, lane);
            let (counts, joined) =
                (self.b.and(is_active, is_within), join(self.b, how, total, term));
            self.b.select(counts, joined, total)
        })
    }

    /// Shows the value in one exchange, and loops over the lanes that contribute.
    fn combine_in_scratch(&mut self, how: Combine, extent: GroupOperation, value: Value) -> Value {
        let (ty, present) = (self.b.ty(value), self.existing());
        let (nothing, end) = (identity(self.b, how, ty), self.end_of(extent, present));
        let term = self.b.select(self.active, value, nothing);
        let words = to_words(self.b, term);
        let scratch = self.scratch.as_mut().expect("the caller found scratch memory");
        let (shown, zero) = (scratch.show(self.b, self.threads, self.count, &words), self.b.u32(0));
        self.b.repeat(
            &[zero, nothing],
            |b, state| b.icmp(IntPredicate::Ult, state[0], end),
            |b, state| {
                let words: Values =
                    (0..words.len()).map(|at| shown.read(b, state[0], at)).collect();
                let term = bits::reinterpret(b, &words, ty);
                Values::from_slice(&[b.add(state[0], 1), join(b, how, state[1], term)])
            },
        )[1]
    }

    /// The end of the lanes that contribute to this thread's result: `all` for a reduction.
    fn end_of(&mut self, extent: GroupOperation, all: Value) -> Value {
        let own = self.own();
        match extent {
            GroupOperation::ExclusiveScan => own,
            GroupOperation::InclusiveScan => self.b.add(own, 1),
            _ => all,
        }
    }

    /// How many of the lanes exist: fewer at the end of a threadgroup.
    fn existing(&mut self) -> Value {
        let (index, threads) = (self.threads.index(self.b), self.threads.count(self.b));
        let first = self.b.and(index, !u64::from(self.count - 1));
        let args = [self.b.sub(threads, first), self.b.u32(self.count)];
        self.b.glsl(GlslStd450Op::UMin, &args)
    }

    /// Where lane 0 is in the device's subgroup.
    fn first_device_lane(&mut self) -> Value {
        if self.threads.layout.subgroup() == self.count {
            return self.b.u32(0);
        }
        let lane = self.threads.device_lane(self.b);
        self.b.and(lane, !u64::from(self.count - 1))
    }

    fn lane_of(&mut self, source: Source) -> Value {
        let lane = match source {
            Source::Lane(lane) => lane,
            Source::Within(lane) => return lane,
            Source::Flipped(bits) => {
                let own = self.own();
                self.b.xor(own, bits)
            }
        };
        self.b.and(lane, u64::from(self.count - 1))
    }

    fn shuffle(&mut self, word: Value, source: Source) -> Value {
        // Only quad operations are sure to reach a fragment shader's helper threads.
        if self.count == 4 && matches!(self.threads.layout, ThreadLayout::Fragment(_)) {
            let wanted = self.lane_of(source);
            return (0..4).fold(word, |other, lane| {
                let args = [word, self.b.u32(lane)];
                let found =
                    self.native(Spirv::GroupNonUniformQuadBroadcast, None, self.b.ty(word), &args);
                let is_wanted = self.b.icmp(IntPredicate::Eq, wanted, args[1]);
                self.b.select(is_wanted, found, other)
            });
        }
        let (opcode, operand) = match source {
            Source::Flipped(bits) => {
                (Spirv::GroupNonUniformShuffleXor, self.b.and(bits, u64::from(self.count - 1)))
            }
            Source::Lane(_) | Source::Within(_) => {
                let (lane, first) = (self.lane_of(source), self.first_device_lane());
                (Spirv::GroupNonUniformShuffle, self.b.or(lane, first))
            }
        };
        self.native(opcode, None, self.b.ty(word), &[word, operand])
    }

    fn native(
        &mut self,
        opcode: Spirv,
        extent: Option<GroupOperation>,
        ty: Type,
        args: &[Value],
    ) -> Value {
        let args: Values =
            [self.b.u32(Scope::Subgroup as u32)].iter().chain(args).copied().collect();
        let literal = extent.map(|extent| (1, extent as u32));
        let (effect, convergence) = (Effect::Reads, Convergence::Simdgroup);
        self.b.native(Native { opcode, literal, effect, convergence }, ty, &args)
    }
}
