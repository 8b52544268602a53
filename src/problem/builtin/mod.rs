//! The built-in problems. Each folder joins a checker, a generator and a solver from the three
//! small crates through the library's public builder, and holds the problem's flags, picture and
//! standalone form.

pub(crate) mod cube;
mod jigsaw;
#[cfg(test)]
mod picture_tests;
mod stamps;
#[cfg(test)]
mod standalone_tests;
#[cfg(test)]
mod version_tests;

use std::sync::Arc;

use crate::{Params, Problem};

pub(crate) fn all() -> Vec<Arc<Problem>> {
    let built = [
        jigsaw::problem().build(),
        stamps::problem().build(),
        cube::problem().build(),
    ];
    Vec::from_iter(built.map(|problem| problem.expect("a built-in problem is complete")))
}

/// The folder of a standalone form whose checker and validator are `judge`.
const fn judge_files(judge: &'static str) -> [(&'static str, &'static str); 3] {
    [
        ("problem.toml", include_str!("problem.toml")),
        ("judge.h", include_str!("judge.h")),
        ("judge.cpp", judge),
    ]
}

fn params<const N: usize>(values: [(&str, u32); N]) -> Params {
    values
        .map(|(name, value)| (name.to_owned(), value.to_string()))
        .into()
}
