//! Notices accesses to one byte that nothing orders.

use super::lanes::Group;
use super::machine::Machine;
use super::memory::{Access, Byte, Kind, Object, State};
use super::report::Hazard;
use crate::error::Result;
use std::ops::Range;

/// Who made an access, and when.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub threadgroup: u32,
    /// The threadgroup's clock, which ticks once an instruction. 0 stands for no access.
    pub time: u32,
    pub thread: u16,
    /// For reads that nothing orders among themselves: how far apart their threads are.
    pub reach: Reach,
    pub atomic: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    #[default]
    Thread,
    Simdgroup,
    Threadgroup,
    Grid,
}

/// How an earlier access relates to the present one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ordered {
    /// By the program or by a barrier.
    Yes,
    /// Only because the lanes of a SIMD-group run in step.
    InStep,
    No,
}

/// The present access, and what has synchronised its thread so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Now {
    pub stamp: Stamp,
    pub width: u16,
    pub active: u64,
    pub threadgroup_barrier: u32,
    pub simdgroup_barrier: u32,
    /// When all the SIMD-group's lanes last ran together.
    pub converged: u32,
}

/// The last write to a byte, and the reads since.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct History {
    write: Stamp,
    read: Stamp,
}

impl Now {
    fn reach(&self, earlier: Stamp) -> Reach {
        earlier.reach.max(if earlier.threadgroup != self.stamp.threadgroup {
            Reach::Grid
        } else if earlier.thread ^ self.stamp.thread >= self.width {
            Reach::Threadgroup
        } else if earlier.thread != self.stamp.thread {
            Reach::Simdgroup
        } else {
            Reach::Thread
        })
    }

    fn after(&self, earlier: Stamp) -> Ordered {
        let together = || {
            let active = self.active >> (earlier.thread % self.width) & 1 != 0;
            earlier.time < self.stamp.time && (active || earlier.time < self.converged)
        };
        match self.reach(earlier) {
            _ if earlier.time == 0 => Ordered::Yes,
            Reach::Thread => Ordered::Yes,
            Reach::Grid => Ordered::No,
            _ if earlier.time < self.threadgroup_barrier => Ordered::Yes,
            Reach::Simdgroup if earlier.time < self.simdgroup_barrier => Ordered::Yes,
            Reach::Simdgroup if together() => Ordered::InStep,
            _ => Ordered::No,
        }
    }

    /// Records the access, and gives the earlier one that is least ordered before it.
    /// A write that changes nothing conflicts with nothing.
    #[inline]
    pub fn record(&self, history: &mut History, writes: bool, changes: bool) -> (Ordered, Stamp) {
        let mut worst = (Ordered::Yes, Stamp::default());
        if changes || !writes {
            worst = (self.after(history.write), history.write);
        }
        let after_read = self.after(history.read);
        if changes && after_read > worst.0 {
            worst = (after_read, history.read);
        }
        if writes {
            history.write = self.stamp;
        } else if after_read == Ordered::Yes && history.read.reach == Reach::Thread
            || history.read.time < self.threadgroup_barrier
                && self.reach(history.read) < Reach::Grid
        {
            history.read = self.stamp;
        } else {
            let atomic = history.read.atomic && self.stamp.atomic;
            history.read = Stamp { reach: self.reach(history.read), atomic, ..self.stamp };
        }
        worst
    }
}

impl Machine<'_> {
    /// Looks for a race between this access and earlier ones. Threads that each computed one
    /// float may all store it: that gives the bound which covers both, and anything else gives 0.
    #[inline]
    pub fn watch(
        &mut self,
        group: &Group,
        at: Access,
        id: usize,
        range: Range<usize>,
        written: Option<&[Byte]>,
    ) -> Result<f32> {
        let Object { history: Some(history), bytes, kind, .. } = &mut self.objects[id] else {
            return Ok(0.0);
        };
        let now = group.now(at, self.clock, self.barrier);
        let changes = written.is_some_and(|written| {
            let key =
                |b: &Byte| (b.value & !b.unknown, b.unknown, b.error, b.state == State::Blank);
            !written.iter().map(key).eq(bytes[range.clone()].iter().map(key))
        });
        let covering =
            written.filter(|_| changes).and_then(|new| covering(new, &bytes[range.clone()]));
        // The bytes of a scalar mostly share their history.
        let (mut worst, mut last) = ((Ordered::Yes, now.stamp), None);
        for entry in &mut history[range.clone()] {
            match last {
                Some((before, after)) if before == *entry => *entry = after,
                _ => {
                    let before = *entry;
                    let found = now.record(entry, written.is_some(), changes);
                    worst = if found.0 > worst.0 { found } else { worst };
                    last = Some((before, *entry));
                }
            }
        }
        let (ordered, earlier) = worst;
        let hazard = match ordered {
            Ordered::Yes => return Ok(0.0),
            _ if at.atomic && earlier.atomic => {
                self.report.contended = true;
                return Ok(0.0);
            }
            Ordered::InStep if *kind == Kind::Threadgroup => return Ok(0.0),
            _ if let Some(bound) = covering => return Ok(bound),
            Ordered::InStep => Hazard::Unfenced,
            // Atomics may have passed the byte from one thread to the other.
            Ordered::No if self.report.depends_on_order() => Hazard::Unfenced,
            Ordered::No => Hazard::Race,
        };
        self.hazard(hazard, group, at.lane, at.pointer.taint, |machine| {
            let verb = if written.is_some() { "writes" } else { "reads" };
            let other = match earlier.reach {
                Reach::Thread => machine.name_thread(earlier.threadgroup, earlier.thread.into()),
                _ => "other threads".into(),
            };
            let (offset, name) = (range.start, &machine.objects[id].name);
            format!("{verb} offset {offset} of {name} with no barrier between it and {other}")
        })?;
        Ok(0.0)
    }
}

/// The bound around a new float that also covers an old one, if they may be the same number.
fn covering(new: &[Byte], old: &[Byte]) -> Option<f32> {
    let read = |bytes: &[Byte]| {
        let format = bytes[0].format.filter(|format| format.bits() as usize == 8 * bytes.len())?;
        let bits = bytes.iter().rfold(0, |bits, byte| bits << 8 | u64::from(byte.value));
        bytes.iter().all(|byte| byte.unknown == 0).then(|| format.decode(bits))
    };
    let distance = (read(new)? - read(old)?).abs() as f32;
    (distance <= new[0].error + old[0].error).then_some(distance + old[0].error)
}
