//! The best boards that wait at one line: a bucket queue of bounded size.

/// How many grades are told apart. The first item's is in the middle.
const GRADES: usize = 256;
/// The best buckets are often emptied and refilled, so each keeps room for this many.
const SMALL_BUCKET: usize = 64;

/// Gives an item of the highest grade first, and forgets the lowest grades when it is full.
pub(super) struct Pool<T> {
    buckets: Vec<Vec<T>>,
    len: usize,
    capacity: usize,
    /// No item's bucket is lower than the first, or higher than the second.
    lowest: usize,
    highest: usize,
    /// The grade of bucket 0.
    origin: Option<i32>,
}

impl<T: Copy> Pool<T> {
    pub(super) fn new(capacity: usize) -> Self {
        Self {
            buckets: Vec::from_iter((0..GRADES).map(|_| Vec::new())),
            len: 0,
            capacity,
            lowest: GRADES - 1,
            highest: 0,
            origin: None,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The highest grade that is not worth adding, as it would be the next to go.
    pub(super) fn floor(&self) -> i32 {
        let is_nearly_full = self.len > self.capacity - self.capacity / 8;
        let origin = self.origin.filter(|_| is_nearly_full);
        origin.map_or(i32::MIN, |origin| origin + self.lowest as i32)
    }

    #[inline]
    pub(super) fn push(&mut self, grade: i32, item: T) {
        let origin = *self.origin.get_or_insert(grade - GRADES as i32 / 2);
        let bucket = (grade - origin).clamp(0, GRADES as i32 - 1) as usize;
        let items = &mut self.buckets[bucket];
        if items.len() == items.capacity() {
            items.reserve(SMALL_BUCKET);
        }
        items.push(item);
        self.len += 1;
        (self.lowest, self.highest) = (self.lowest.min(bucket), self.highest.max(bucket));
        while self.len > self.capacity {
            self.len -= std::mem::take(&mut self.buckets[self.lowest]).len();
            self.lowest = (self.lowest + 1).min(GRADES - 1);
        }
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<T> {
        while self.len > 0 {
            if let Some(item) = self.buckets[self.highest].pop() {
                self.len -= 1;
                return Some(item);
            }
            self.buckets[self.highest].shrink_to(SMALL_BUCKET);
            self.highest -= 1;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::jigsaw::odds::scramble;

    #[test]
    fn a_pool_keeps_what_a_sorted_list_keeps() {
        let (mut pool, mut sorted) = (Pool::new(20), Vec::new());
        for draw in (0..3000).map(scramble) {
            if draw % 5 < 2 {
                assert_eq!(pool.pop(), sorted.pop());
                continue;
            }
            let grade = (draw >> 32) as i32 % 60;
            pool.push(grade, grade);
            sorted.push(grade);
            sorted.sort();
            if let [lowest, ..] = sorted[..]
                && sorted.len() > 20
            {
                sorted.retain(|&grade| grade > lowest);
            }
        }
    }
}
