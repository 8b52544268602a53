//! Two solvers, compared case by case. `docs/reports.md` gives the reasons for the method.

mod pairing;
mod sides;
mod summary;
mod text;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde::Serialize;

pub(crate) use sides::Sides;

use super::statistics::LEVEL;
use crate::model::Objective;
use crate::results::{DEFAULT_ROOT, Manifest, ResultsError, compare_names};
use pairing::{Pair, Unpaired};
use summary::{Summary, Tally};

/// How many of the cases that fell are named.
const MOST_FALLS: usize = 10;

#[derive(Debug, thiserror::Error)]
pub(crate) enum CompareError {
    #[error(transparent)]
    Results(#[from] ResultsError),
    #[error(
        "there are not two runs under {DEFAULT_ROOT}/; name what to compare, as RUN or RUN:SOLVER"
    )]
    TooFewRuns,
    #[error("{} has only one solver; name a second run to compare it with", .0.display())]
    Alone(PathBuf),
    #[error("{run} has several solvers; choose as {run}:SOLVER from {choices}")]
    WhichSolver { run: PathBuf, choices: String },
    #[error("{} has no solver `{name}`; it has {choices}", run.display())]
    NoSuchSolver {
        run: PathBuf,
        name: String,
        choices: String,
    },
    #[error("the runs give problem `{0}` different objectives, so its scores cannot be compared")]
    Objectives(String),
}

/// How B did against A. This is what `--json` prints.
#[derive(Serialize)]
pub(crate) struct Comparison {
    a: Contender,
    b: Contender,
    #[serde(flatten)]
    overall: Summary,
    pub(crate) regression: bool,
    conclusion: String,
    unpaired: Unpaired,
    problems: Vec<Part>,
    groups: Vec<Part>,
    parameters: Vec<Part>,
    fell_most: Vec<Fall>,
}

#[derive(Serialize)]
struct Contender {
    run: String,
    solver: String,
}

/// Some of one problem's pairs.
#[derive(Serialize)]
struct Part {
    problem: String,
    #[serde(flatten)]
    scope: Scope<String>,
    #[serde(flatten)]
    summary: Summary,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
enum Scope<Name> {
    Problem {},
    Group { dataset: Name, group: Name },
    Parameter { parameter: Name, value: Name },
}

#[derive(Serialize)]
struct Fall {
    problem: String,
    dataset: String,
    case: String,
    a: Outcome,
    b: Outcome,
}

#[derive(Serialize)]
struct Outcome {
    verdict: &'static str,
    score: Option<f64>,
}

impl Comparison {
    pub(crate) fn of(sides: &Sides) -> Result<Self, CompareError> {
        let [first, second] = sides.manifests();
        let mut shared_problems = 0;
        for problem in &second.problems {
            match first.problem(&problem.name) {
                Some(other) if other.objective != problem.objective => {
                    return Err(CompareError::Objectives(problem.name.clone()));
                }
                other => shared_problems += usize::from(other.is_some()),
            }
        }

        // By B's series.
        let mut tallies: BTreeMap<usize, Tally> = BTreeMap::new();
        let mut falls: Vec<(f64, Fall)> = Vec::new();
        let unpaired = pairing::pair_up(sides, |pair| {
            tallies.entry(pair.rows[1].series).or_default().add(pair);
            if pair.gain < 0.0 {
                let depth = match pair.score_difference() {
                    _ if shared_problems > 1 => -pair.gain,
                    difference => difference.map_or(f64::INFINITY, f64::abs),
                };
                let place = falls.partition_point(|(other, _)| *other >= depth);
                if place < MOST_FALLS {
                    falls.insert(place, (depth, Fall::of(pair)));
                    falls.truncate(MOST_FALLS);
                }
            }
        })?;

        let (overall, parts) = summarise(second, &tallies);
        let [mut problems, mut groups, mut parameters] = [const { Vec::new() }; 3];
        for part in parts {
            match part.scope {
                Scope::Problem {} => problems.push(part),
                Scope::Group { .. } => groups.push(part),
                Scope::Parameter { .. } => parameters.push(part),
            }
        }
        let [a, b] = sides.contenders();
        let setback = setback(&problems);
        Ok(Self {
            a,
            b,
            regression: setback.is_some() || overall.is_worse_at(LEVEL),
            conclusion: text::conclusion(&overall, setback, problems.len() > 1),
            overall,
            unpaired,
            problems,
            groups,
            parameters: those_that_vary(parameters),
            fell_most: falls.into_iter().map(|(_, fall)| fall).collect(),
        })
    }

    pub(crate) fn pairs(&self) -> u64 {
        self.overall.pairs
    }
}

/// A problem on which B went backwards, whatever it gained on the others.
fn setback(problems: &[Part]) -> Option<&Part> {
    // Each problem is a chance of a false alarm, so they share the level.
    let level = LEVEL / problems.len() as f64;
    let mut problems = problems.iter();
    problems.find(|part| part.summary.fails_more() || part.summary.is_worse_at(level))
}

/// The whole, and its parts in dataset order.
fn summarise(manifest: &Manifest, tallies: &BTreeMap<usize, Tally>) -> (Summary, Vec<Part>) {
    let mut whole = Tally::default();
    let mut places = HashMap::new();
    let mut parts = Vec::new();
    for (&series, tally) in tallies {
        let series = &manifest.series[series];
        whole.absorb(tally);
        let (dataset, group) = (&series.dataset, &series.group);
        let parameters = series.params.iter().filter(|(_, value)| !value.is_empty());
        let scopes = [Scope::Problem {}, Scope::Group { dataset, group }]
            .into_iter()
            .chain(parameters.map(|(parameter, value)| Scope::Parameter { parameter, value }));
        for scope in scopes {
            let place = *places.entry((&series.problem, scope)).or_insert_with(|| {
                parts.push((series, scope, Tally::default()));
                parts.len() - 1
            });
            parts[place].2.absorb(tally);
        }
    }

    let problems = parts.iter().filter(|part| part.1 == Scope::Problem {});
    // All parts of a problem share a measure, so that they can be read side by side.
    let measures: HashMap<_, _> = problems
        .map(|(series, _, tally)| (&series.problem, tally.measure(manifest.objective(series))))
        .collect();
    let measure = match Vec::from_iter(measures.values())[..] {
        [&only] => only,
        [] => whole.measure(Objective::Max),
        _ => summary::Measure::Mixed,
    };
    let parts = parts.iter().map(|(series, scope, tally)| Part {
        problem: series.problem.clone(),
        scope: scope.owned(),
        summary: tally.summary(measures[&series.problem]),
    });
    (whole.summary(measure), parts.collect())
}

/// The parts for parameters that take several values, each in the order of its values.
fn those_that_vary(mut parts: Vec<Part>) -> Vec<Part> {
    fn setting(part: &Part) -> ((&str, &str), &str) {
        match &part.scope {
            Scope::Parameter { parameter, value } => ((&part.problem, parameter), value),
            _ => Default::default(),
        }
    }
    parts.sort_by(|one, other| {
        let ((name, value), (other_name, other_value)) = (setting(one), setting(other));
        let number = |value: &str| value.parse().unwrap_or(f64::INFINITY);
        name.cmp(&other_name)
            .then_with(|| number(value).total_cmp(&number(other_value)))
            .then_with(|| compare_names(value, other_value))
    });
    let alike = parts.chunk_by(|one, other| setting(one).0 == setting(other).0);
    let varies = Vec::from_iter(alike.flat_map(|values| vec![values.len() > 1; values.len()]));
    let parts = parts.into_iter().zip(varies);
    parts
        .filter_map(|(part, varies)| varies.then_some(part))
        .collect()
}

impl Scope<&String> {
    fn owned(self) -> Scope<String> {
        match self {
            Self::Problem {} => Scope::Problem {},
            Self::Group { dataset, group } => Scope::Group {
                dataset: dataset.clone(),
                group: group.clone(),
            },
            Self::Parameter { parameter, value } => Scope::Parameter {
                parameter: parameter.clone(),
                value: value.clone(),
            },
        }
    }
}

impl Fall {
    fn of(pair: &Pair<'_>) -> Self {
        let [a, b] = pair.rows.each_ref().map(|placed| Outcome {
            verdict: placed.row.verdict.code(),
            score: placed.row.score,
        });
        Self {
            problem: pair.series.problem.clone(),
            dataset: pair.series.dataset.clone(),
            case: pair.rows[1].row.case.to_owned(),
            a,
            b,
        }
    }
}
