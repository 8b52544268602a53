//! The flags that say how a folder of tests is judged.

use serde::{Deserialize, Serialize};

use crate::formats::protocol::{Compare, Comparison};
use crate::problem::text;

/// For tests that have answers and no problem.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub(crate) struct CompareOptions {
    /// For tests with no problem: what must agree with the answer [default: tokens]
    #[arg(long, value_name = "WHAT", help_heading = "Tests")]
    pub(crate) compare: Option<Compare>,
    /// Let a-z pass for A-Z
    #[arg(long, help_heading = "Tests")]
    pub(crate) ignore_case: bool,
    /// The absolute or relative error that a number may have
    #[arg(long, value_name = "ERROR", value_parser = tolerance, help_heading = "Tests")]
    pub(crate) tolerance: Option<f64>,
}

impl CompareOptions {
    pub(crate) fn comparison(&self) -> Comparison {
        Comparison {
            compare: self.compare.unwrap_or_default(),
            ignore_case: self.ignore_case,
            absolute: self.tolerance,
            relative: self.tolerance,
        }
    }

    /// One of the flags that are given.
    pub(super) fn any_flag(&self) -> Option<&'static str> {
        let given = [
            self.compare.map(|_| "--compare"),
            self.ignore_case.then_some("--ignore-case"),
            self.tolerance.map(|_| "--tolerance"),
        ];
        given.into_iter().flatten().next()
    }
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let number = text::number(text.as_bytes()).filter(|&error| error >= 0.0);
    number.ok_or("write a number that is not negative, such as 1e-6")
}
