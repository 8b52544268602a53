//! Users' text, cut to size for the page.

use std::collections::HashMap;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::model::{Clock, Verdict};
use crate::plain;
use crate::results::Manifest;

/// How much of a long name, and of a long message, is kept at each end.
const NAME_END_CHARS: usize = 50;
const MESSAGE_END_CHARS: usize = 250;

/// Texts that the page's data refers to by number, since many rows say the same.
#[derive(Default)]
pub(super) struct Texts(HashMap<String, usize>);

impl Texts {
    pub(super) fn add(&mut self, text: &str) -> usize {
        let next = self.0.len();
        self.0.get(text).copied().unwrap_or_else(|| {
            self.0.insert(text.to_owned(), next);
            next
        })
    }

    /// As [`Self::add`], but a new text is paid for out of `room` bytes, or refused.
    pub(super) fn add_within(&mut self, text: &str, room: &mut usize) -> Option<usize> {
        if !self.0.contains_key(text) {
            *room = room.checked_sub(text.len())?;
        }
        Some(self.add(text))
    }

    pub(super) fn in_order(self) -> Vec<String> {
        let mut texts = Vec::from_iter(self.0);
        texts.sort_unstable_by_key(|&(_, number)| number);
        texts.into_iter().map(|(text, _)| text).collect()
    }
}

/// A name that is cut gains a hash, so that two never look alike.
pub(super) fn name(text: &str) -> String {
    let excerpt = plain::excerpt(text, NAME_END_CHARS);
    match excerpt == text {
        true => plain::line(text).into_owned(),
        false => {
            let hash = blake3::hash(text.as_bytes()).to_hex();
            format!("{} #{}", plain::line(&excerpt), &hash[..8])
        }
    }
}

pub(super) fn message(text: &str) -> String {
    plain::lines(&plain::excerpt(text.trim(), MESSAGE_END_CHARS)).into_owned()
}

pub(super) fn group_name(manifest: &Manifest, dataset: &str, group: &str) -> String {
    match group {
        "" => name(dataset),
        _ if manifest.datasets.len() > 1 => name(&format!("{dataset}/{group}")),
        _ => name(group),
    }
}

/// The part of an address that sets these filters.
pub(super) fn query<'a>(filters: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let encode = |value| utf8_percent_encode(value, NON_ALPHANUMERIC);
    Vec::from_iter(filters.map(|(key, value)| format!("{key}={}", encode(value)))).join("&")
}

pub(super) fn time_unit(clock: Clock) -> &'static str {
    match clock {
        Clock::Cpu => "CPU ms",
        Clock::Wall => "wall ms",
    }
}

pub(super) fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "accepted",
        Verdict::Partial => "short of the goal",
        Verdict::Missing => "not handed in",
        Verdict::WrongAnswer => "wrong answer",
        Verdict::PresentationError => "not in the output format",
        Verdict::TimeLimit => "over the time limit",
        Verdict::MemoryLimit => "over the memory limit",
        Verdict::OutputLimit => "over the output limit",
        Verdict::RuntimeError => "crashed",
        Verdict::CompileError => "did not compile",
        Verdict::Invalid => "bad input",
        Verdict::JudgeError => "checker or generator failed",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_that_differ_only_in_the_middle_stay_apart() {
        let [one, other] =
            ["a", "b"].map(|middle| name(&["x".repeat(300), "é".repeat(300)].join(middle)));
        assert!(one != other && one.chars().count() < 120);
    }
}
