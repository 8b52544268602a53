//! A package's generator commands as a [`DynGenerator`], whose parameters are the numbers in them.
//!
//! Commands that differ only in their numbers have one shape. The parameter `3` stands for shape
//! 3, and `3.0`, `3.1` and so on for its numbers.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::Params;
use crate::problem::{DynGenerator, ProblemError, Resolved, Script};

/// The lowest rungs of the ladder are each shape's smallest command, with no number above these.
const SMALL: [f64; 3] = [3.0, 10.0, 100.0];

/// A number that is a whole argument, or the value in `name=value`.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[\s=])(-?[0-9]+(?:\.[0-9]+)?)\b").expect("the pattern is sound")
});

pub(super) struct Commands<'a> {
    pub(super) script: &'a dyn Script,
    /// The texts around each one's numbers.
    shapes: Vec<Vec<&'a str>>,
    /// The package's own commands, from the smallest input to the largest.
    pub(super) known: Vec<Params>,
}

impl<'a> Commands<'a> {
    pub(super) fn of(script: &'a dyn Script) -> Self {
        let (mut shapes, mut known) = (Vec::new(), Vec::new());
        for command in script.commands() {
            let (mut shape, mut numbers, mut at) = (Vec::new(), Vec::new(), 0);
            for number in NUMBER
                .captures_iter(command)
                .filter_map(|found| found.get(1))
            {
                shape.push(&command[at..number.start()]);
                numbers.push(number.as_str().to_owned());
                at = number.end();
            }
            shape.push(&command[at..]);
            let place = shapes
                .iter()
                .position(|known| *known == shape)
                .unwrap_or(shapes.len());
            shapes.extend((place == shapes.len()).then_some(shape));
            let numbers = (0..)
                .zip(numbers)
                .map(|(at, number)| (format!("{place}.{at}"), number));
            known.push(
                numbers
                    .chain([(place.to_string(), String::new())])
                    .collect(),
            );
        }
        Self {
            script,
            shapes,
            known,
        }
    }

    pub(super) fn command(&self, params: &Params) -> String {
        let place = params
            .keys()
            .find_map(|name| name.parse().ok())
            .unwrap_or(0usize);
        let number = |at| {
            params
                .get(&format!("{place}.{at}"))
                .map_or("", String::as_str)
        };
        (0..)
            .zip(&self.shapes[place])
            .flat_map(|(at, text)| [*text, number(at)])
            .collect()
    }
}

impl DynGenerator for Commands<'_> {
    fn resolve(&self, given: &Params) -> Result<Resolved, ProblemError> {
        Ok(Resolved {
            params: given.clone(),
            warning: None,
        })
    }

    fn generate(&self, params: &Params, seed: u64) -> Result<Vec<u8>, ProblemError> {
        self.script.run(&self.command(params), seed)
    }

    fn ladder(&self, _: &Params) -> Vec<Params> {
        let smallest = |place: usize| {
            self.known
                .iter()
                .find(|it| it.contains_key(&place.to_string()))
        };
        let small = SMALL.into_iter().flat_map(|most| {
            (0..self.shapes.len())
                .filter_map(smallest)
                .map(move |params| {
                    let mut params = params.clone();
                    let large = params
                        .values_mut()
                        .filter(|it| it.parse().is_ok_and(|it: f64| it > most));
                    large.for_each(|number| *number = most.to_string());
                    params
                })
        });
        small.chain(self.known.iter().cloned()).collect()
    }
}
