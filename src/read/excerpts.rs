//! A file of which only some ranges are kept: the libraries in a program that was inflated.

use std::borrow::Cow;
use std::ops::Range;

/// Everything between the excerpts reads as zeros, so that offsets stay those of the file.
pub struct Excerpts {
    pub size: usize,
    /// Where each starts, and its bytes. They are in order, and do not overlap.
    pub kept: Vec<(usize, Vec<u8>)>,
}

impl Excerpts {
    pub fn read(&self, range: Range<usize>) -> Cow<'_, [u8]> {
        let first = self.kept.partition_point(|(start, kept)| start + kept.len() <= range.start);
        let mut bytes = Vec::new();
        for (start, kept) in self.kept[first..].iter().take_while(|it| it.0 < range.end) {
            let from = range.start.max(*start);
            let shared = &kept[from - start..kept.len().min(range.end - start)];
            if shared.len() == range.len() {
                return shared.into();
            }
            bytes.resize(from - range.start, 0);
            bytes.extend_from_slice(shared);
        }
        if bytes.is_empty() {
            return vec![0; range.len()].into();
        }
        bytes.resize(range.len(), 0);
        bytes.into()
    }
}

#[test]
fn every_range_reads_as_in_the_whole_file() {
    let whole = [1, 2, 0, 0, 3, 4, 5, 6, 0];
    let kept = vec![(0, vec![1, 2]), (4, vec![3]), (5, vec![4, 5, 6])];
    let excerpts = Excerpts { size: whole.len(), kept };
    for end in 0..=whole.len() {
        (0..=end).for_each(|start| assert_eq!(*excerpts.read(start..end), whole[start..end]));
    }
}
