//! First-fit allocation of 32-bit numbers, around those that are taken.

use std::ops::Range;

use shadewright_base::CompactSort;
use smallvec::{SmallVec, smallvec};

/// One past the greatest number.
pub(crate) const END: u64 = 1 << 32;

pub(crate) struct FreeNumbers {
    /// Where each gap between the taken numbers ends, in order. A gap is used up from its start.
    ends: SmallVec<[u64; 8]>,
    /// A binary tree with its root at 1, whose leaves are the gaps' sizes. A node holds the largest below it.
    largest: SmallVec<[u64; 16]>,
}

impl FreeNumbers {
    /// The ranges come in order of their starts, and may overlap.
    pub(crate) fn around(taken: impl Iterator<Item = Range<u64>>) -> Self {
        let mut gaps = SmallVec::<[Range<u64>; 8]>::new();
        let mut next = 0;
        for range in taken.chain(std::iter::once(END..END)) {
            if range.start > next {
                gaps.push(next..range.start);
            }
            next = next.max(range.end);
        }
        let leaves = gaps.len().next_power_of_two();
        let mut free = Self { ends: gaps.iter().map(|gap| gap.end).collect(), largest: smallvec![0; 2 * leaves] };
        for (index, gap) in gaps.iter().enumerate() {
            free.set_size(leaves + index, gap.end - gap.start);
        }
        free
    }

    /// As [`around`](Self::around), for ranges in any order.
    pub(crate) fn around_unordered(mut taken: Vec<Range<u64>>) -> Self {
        taken.compact_sort_by_key(|range| range.start);
        Self::around(taken.into_iter())
    }

    /// Takes the lowest run of `count` numbers, and gives its start.
    pub(crate) fn take(&mut self, count: u64) -> Option<u32> {
        if self.largest[1] < count.max(1) {
            return None;
        }
        let (leaves, mut node) = (self.largest.len() / 2, 1);
        while node < leaves {
            node = 2 * node + usize::from(self.largest[2 * node] < count.max(1));
        }
        let size = self.largest[node];
        self.set_size(node, size - count);
        Some((self.ends[node - leaves] - size) as u32)
    }

    fn set_size(&mut self, mut node: usize, size: u64) {
        self.largest[node] = size;
        while node > 1 {
            node /= 2;
            self.largest[node] = self.largest[2 * node].max(self.largest[2 * node + 1]);
        }
    }
}

/// The range of one number.
pub(crate) fn only(number: u32) -> Range<u64> {
    number.into()..u64::from(number) + 1
}
