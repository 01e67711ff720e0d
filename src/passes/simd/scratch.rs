//! The threadgroup memory through which a SIMD-group meets when it spans several subgroups.
//!
//! In an *exchange*, each thread *shows* some words by writing them to its own cells. After a
//! workgroup barrier, any lane can read them. So every thread of the workgroup must run what this
//! builds.

use crate::interface::{DeviceLimits, Threadgroups, spec_id};
use crate::ir::{Builder, Extent, Op, SsaVariable, Type, Value, Variable};
use crate::passes::threads::barriers;
use crate::passes::threads::ids::Threads;
use crate::passes::threads::state::{counter, shared_words};
use crate::passes::threads::votes::Votes;

/// The most words that a thread shows at once: both operands of a matrix product.
pub const MOST_WORDS: u32 = 4;
/// The threadgroup memory that every Metal device has.
pub const METAL_BYTES: u32 = 32 << 10;

/// A few words for each thread, shared by all operations.
pub struct Scratch {
    /// How many words a thread can show at once.
    pub words: u32,
    /// With two banks used in turn, an exchange need not wait for the readers of the last one.
    banks: u32,
    /// The array and the variable that holds the bank last used, once there was an exchange.
    memory: Option<(Variable, SsaVariable)>,
}

/// The words that the threads have shown, until the next exchange.
#[derive(Clone, Copy)]
pub struct Shown {
    variable: Variable,
    stride: u64,
    /// Where lane 0's words are.
    start: Value,
}

/// Whether the launch decides how much threadgroup memory a kernel has.
pub fn launch_adds_memory(groups: &Threadgroups) -> bool {
    groups.threadgroup_arguments.iter().any(|argument| argument.used)
        || groups.imageblock_pixel_bytes.is_some_and(|bytes| bytes != 0)
}

impl Scratch {
    /// Gives each thread the `wanted` words, or fewer if that many `threads` would not fit in what
    /// the kernel leaves of the device's threadgroup memory.
    pub fn new(groups: &Threadgroups, limits: &DeviceLimits, wanted: u32, threads: u32) -> Self {
        let launch_adds = launch_adds_memory(groups);
        let left_of = |bytes: u32| bytes.saturating_sub(groups.threadgroup_bytes);
        let device = limits.threadgroup_bytes;
        let free = match launch_adds {
            // The arguments may fill all that Metal allows, so only the rest is sure to be free.
            true => left_of(device.min(METAL_BYTES))
                .max(left_of(device).min(device.saturating_sub(METAL_BYTES))),
            false => left_of(device),
        };
        let threads = groups.max_threads.unwrap_or(threads).min(limits.threads).max(1);
        let room = free.saturating_sub(Votes::BYTES) / (threads.saturating_add(31) & !31) / 4;
        let words = wanted.min(MOST_WORDS).min(room).max(1);
        let banks = if 2 * words <= room && !launch_adds { 2 } else { 1 };
        Self { words, banks, memory: None }
    }

    pub fn bytes_per_thread(&self) -> u32 {
        if self.memory.is_some() { 4 * self.words * self.banks } else { 0 }
    }

    /// Shows each thread's words to the others in its SIMD-group or quad, which has `lanes`.
    pub fn show(
        &mut self,
        b: &mut Builder<'_>,
        threads: &mut Threads,
        lanes: u32,
        words: &[Value],
    ) -> Shown {
        let (variable, last_bank) = *self.memory.get_or_insert_with(|| {
            (shared_words(b, "exchange", Extent::SpecBytes(spec_id::SCRATCH_BYTES)), counter(b))
        });
        let bank = if self.banks == 2 {
            let last = b.emit(Op::Get(last_bank), Type::I32, &[]);
            let bank = b.xor(last, u64::from(self.words));
            b.emit(Op::Set(last_bank), Type::VOID, &[bank]);
            bank
        } else {
            barriers::wait_for_workgroup(b);
            b.u32(0)
        };
        let (index, stride) = (threads.index(b), u64::from(self.words * self.banks));
        let first = b.and(index, !u64::from(lanes - 1));
        let [own, start] = [index, first].map(|thread| {
            let words = b.mul(thread, stride);
            b.add(words, bank)
        });
        for (at, &word) in (0..).zip(words) {
            let cell = b.add(own, at as u64);
            b.write(variable, &[cell], word);
        }
        barriers::wait_for_workgroup(b);
        Shown { variable, stride, start }
    }
}

impl Shown {
    pub fn read(self, b: &mut Builder<'_>, lane: Value, word: usize) -> Value {
        let words = b.mul(lane, self.stride);
        let first = b.add(self.start, words);
        let cell = b.add(first, word as u64);
        b.read(self.variable, &[cell])
    }
}
