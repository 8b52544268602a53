//! The terms that every other folder shares. Nothing here reads a file or an argument.

mod control;
mod expectation;
mod fingerprints;
mod group;
mod judgement;
mod limits;
mod problem;
mod verdict;

pub(crate) use control::{Control, Progress};
pub(crate) use expectation::{Expectation, Requirement};
pub(crate) use fingerprints::{Digest, Fingerprints};
pub(crate) use group::{Aggregate, Group, Member, Rule, VerdictRule};
pub(crate) use judgement::{Judgement, Measures, ScoreRule, Stated};
pub(crate) use limits::{DEFAULT_OUTPUT, LimitChoices, Limits, MIB, Size, Time};
pub(crate) use problem::{Clock, Measure, Objective, ProblemInfo};
pub(crate) use verdict::Verdict;

/// A generator's parameters: values by name, as text. An empty value is one not given.
pub(crate) type Params = std::collections::BTreeMap<String, String>;
