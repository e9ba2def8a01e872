//! Sorting in little code. Each use of the standard sorts adds kilobytes to the program; these share one, and are meant
//! for all that is not on a hot path.

use std::cmp::Ordering;

/// Stable sorts, as the standard ones of the same names without `compact_`.
pub trait CompactSort<T> {
    fn compact_sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn compact_sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.compact_sort_by(|first, second| key(first).cmp(&key(second)));
    }

    fn compact_sort(&mut self)
    where
        T: Ord,
    {
        self.compact_sort_by(T::cmp);
    }
}

impl<T> CompactSort<T> for [T] {
    fn compact_sort_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        if self.len() > 1 {
            let order = sorted_positions(self.len(), &mut |first, second| compare(&self[first], &self[second]));
            permute(order, &mut |first, second| self.swap(first, second));
        }
    }
}

#[inline(never)]
fn sorted_positions(len: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..len).collect();
    order.sort_by(|&first, &second| compare(first, second));
    order
}

/// Brings to each position the item that `order` names there, one cycle after another.
#[inline(never)]
fn permute(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut order[at], at);
            if source == start {
                break;
            }
            swap(at, source);
            at = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::CompactSort;

    #[test]
    fn agrees_with_the_standard_stable_sort() {
        for len in 0..70u32 {
            let mut ours: Vec<(u32, u32)> = (0..len).map(|at| ((at * at * 31 + len) % 11, at)).collect();
            let mut standard = ours.clone();
            ours.compact_sort_by_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
        }
    }
}
