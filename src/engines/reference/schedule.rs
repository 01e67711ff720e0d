//! The orders in which a device may run a launch's threads.

/// One order of the threadgroups, of their SIMD-groups, of the lanes at an atomic, and of a ray's
/// candidates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    pub reversed: bool,
    /// Which third of them goes first.
    first_third: u32,
    /// Each lane runs by itself for as long as it can. Metal does not promise that lanes reach an
    /// atomic in step.
    pub lanes_apart: bool,
}

impl Schedule {
    pub const REVERSED: Self = Self { reversed: true, first_third: 0, lanes_apart: false };

    /// Some orders beyond the default one and its reverse.
    pub fn others() -> impl Iterator<Item = Self> {
        [(0, true), (1, false), (2, true)].into_iter().flat_map(|(first_third, lanes_apart)| {
            [false, true].map(|reversed| Self { reversed, first_third, lanes_apart })
        })
    }

    /// Which of `count` things has this turn.
    pub fn at(self, turn: u32, count: u32) -> u32 {
        let count = u64::from(count);
        let index = (u64::from(turn) + (u64::from(self.first_third) * count).div_ceil(3)) % count;
        (if self.reversed { count - 1 - index } else { index }) as u32
    }

    pub fn arrange<T>(self, things: &mut [T]) {
        if !things.is_empty() {
            let first = self.at(0, things.len() as u32) as usize;
            things.rotate_left(first + usize::from(self.reversed));
            if self.reversed {
                things.reverse();
            }
        }
    }
}
