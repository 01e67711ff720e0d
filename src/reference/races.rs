//! Notices accesses to one byte that nothing orders.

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
