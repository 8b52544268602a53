//! The terms that every other folder shares. Nothing here reads a file or an argument.

mod expectation;
mod fingerprints;
mod group;
mod limits;
mod problem;
mod score_rule;

pub(crate) use expectation::{Expectation, Requirement};
pub(crate) use fingerprints::{Digest, Fingerprints};
pub(crate) use group::{Aggregate, Group, Member, Rule, VerdictRule};
pub(crate) use limits::{DEFAULT_OUTPUT, LimitChoices, Limits, MIB, Size, Time};
pub(crate) use problem::{Clock, Measure, Objective, ProblemInfo};
pub(crate) use score_rule::{ScoreRule, Stated};

pub(crate) use gradebench_checkers::{Judgement, Measures, Verdict};
pub(crate) use gradebench_generators::Params;
pub(crate) use gradebench_solvers::{Control, Progress};
