//! The order of case names, in which `case2` comes before `case10`.

use std::cmp::Ordering;

/// As many digits as always fit a `u32`.
const MOST_DIGITS: usize = 9;

/// A name's stem and the number that ends it, plus one; 0 if none does.
///
/// Millions of generated cases share a few stems, so they can be sorted without their names.
pub(super) fn split(name: &str) -> (&str, u32) {
    let digits = name
        .bytes()
        .rev()
        .take(MOST_DIGITS)
        .take_while(u8::is_ascii_digit)
        .count();
    let (stem, number) = name.split_at(name.len() - digits);
    (stem, number.parse().map_or(0, |number: u32| number + 1))
}

pub(super) fn compare_stems(first: &str, second: &str) -> Ordering {
    natord::compare(first, second).then_with(|| first.cmp(second))
}

pub(crate) fn compare_names(first: &str, second: &str) -> Ordering {
    let ((first_stem, first_number), (second_stem, second_number)) = (split(first), split(second));
    compare_stems(first_stem, second_stem)
        .then(first_number.cmp(&second_number))
        .then_with(|| first.cmp(second))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_within_names_sort_by_value() {
        let sorted = [
            "01", "1", "2", "10", "a", "a0", "a9", "a10", "b2-9999", "b2-10000", "b10-1",
        ];
        let mut names = sorted;
        names.reverse();
        names.sort_by(|first, second| compare_names(first, second));
        assert_eq!(names, sorted);
    }
}
