//! The format allows few characters in a file's name.

use std::collections::HashSet;

/// This leaves room for a number and an extension.
const MOST_CHARS: usize = 200;

/// `name` with `_` for all that is not allowed.
pub(super) fn allowed(name: &str) -> String {
    let letters = name.chars().take(MOST_CHARS).enumerate();
    let allowed =
        String::from_iter(letters.map(|(at, letter)| {
            match letter.is_ascii_alphanumeric() || at > 0 && "-.".contains(letter) {
                true => letter,
                false => '_',
            }
        }));
    if allowed.is_empty() {
        "_".into()
    } else {
        allowed
    }
}

/// Hands out allowed names that differ in more than letter case.
#[derive(Default)]
pub(super) struct Names(HashSet<String>);

impl Names {
    pub(super) fn claim(&mut self, wanted: &str) -> String {
        let (first, mut number) = (allowed(wanted), 1);
        let mut name = first.clone();
        while !self.0.insert(name.to_ascii_lowercase()) {
            number += 1;
            name = format!("{first}-{number}");
        }
        name
    }
}
