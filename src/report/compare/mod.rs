//! Two solvers, compared case by case. `docs/compare.md` gives the reasons for the method.

mod columns;
mod interleave;
mod pairing;
mod parts;
mod sides;
mod text;

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::Serialize;

pub(crate) use columns::{Condition, View};
pub(crate) use sides::Sides;

use crate::model::Measure;
use crate::plain::{self, counted};
use crate::results::{Cases, DEFAULT_ROOT, Manifest, ResultsError};
use crate::score::ScoreError;
use crate::score::copies::Copies;
use crate::score::history::HistoryError;
use crate::score::paired::{Criterion, Method, Summary, Tally};
use crate::score::stopwatch::Drift;
use pairing::{PairedRows, Unpaired};
use parts::{Part, Parts, Scope, Tallies};

/// How many of the cases that fell are named.
const MOST_FALLS: usize = 10;

#[derive(Debug, thiserror::Error)]
pub(crate) enum CompareError {
    #[error(transparent)]
    Results(#[from] ResultsError),
    #[error(transparent)]
    History(#[from] HistoryError),
    #[error(transparent)]
    Score(#[from] ScoreError),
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
    #[error("no case has a column `{name}`; there are {choices}")]
    NoSuchColumn { name: String, choices: String },
    #[error("no pair of cases has {0}")]
    NoneSelected(String),
}

/// How B did against A. This is what `--json` prints.
#[derive(Serialize)]
pub(crate) struct Comparison {
    a: Side,
    b: Side,
    #[serde(rename = "where")]
    conditions: Vec<String>,
    #[serde(flatten)]
    pub(crate) overall: Summary,
    pub(crate) regression: bool,
    pub(crate) conclusion: String,
    /// Where the two were timed apart and that leaves the faster unknown: how to find out.
    pub(crate) advice: Option<String>,
    /// What else than the solvers may explain a difference.
    pub(crate) warnings: Vec<String>,
    unpaired: Unpaired,
    #[serde(flatten)]
    parts: Parts,
    fell_most: Vec<Fall>,
}

#[derive(Serialize)]
struct Side {
    run: String,
    solver: String,
    note: Option<String>,
}

#[derive(Serialize)]
struct Fall {
    problem: String,
    dataset: String,
    case: String,
    a: Judged,
    b: Judged,
}

#[derive(Serialize)]
struct Judged {
    verdict: &'static str,
    score: Option<f64>,
    /// Where time decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    par2_ms: Option<f64>,
}

impl Comparison {
    pub(crate) fn of(sides: &Sides, view: &View) -> Result<Self, CompareError> {
        let [first, second] = sides.manifests();
        let method = sides.method(view);
        let mut measures = Vec::new();
        for problem in &second.problems {
            match first.problem(&problem.name) {
                Some(other) if other.objective != problem.objective => {
                    return Err(CompareError::Objectives(problem.name.clone()));
                }
                other => measures.extend(other.map(|_| method.measure.unwrap_or(problem.measure))),
            }
        }
        let measure = match measures[..] {
            [only] => only,
            _ if measures.iter().all(|&measure| measure == Measure::Time) => Measure::Time,
            _ => Measure::Relative,
        };

        let cases = Cases::of(&sides.runs)?;
        if let Some(loss) = cases.losses.first() {
            return Err(ResultsError::Lost(loss.clone()).into());
        }
        let copies = Copies::among(&sides.manifests(), &cases);
        let mut tallies = Tallies::new(view, &copies);
        let mut falls = Vec::new();
        let (mut unknown, mut known) = (view.names(), BTreeSet::new());
        let (mut offered, mut other_answers) = (0, 0);
        let unpaired = pairing::pair_up(sides, &cases, method.clock, |rows| {
            offered += 1;
            unknown.retain(|name| rows.value(name).is_none());
            if !unknown.is_empty() {
                known.extend(rows.columns().map(|(name, _)| name));
            }
            if view.admits(rows) {
                tallies.add(rows);
                note_fall(&mut falls, rows, measure);
                if let [Some(a), Some(b)] = rows.rows.map(|placed| placed.row.fingerprints) {
                    other_answers += u64::from(a.answer != b.answer);
                }
            }
        })?;
        if let Some(&name) = unknown.first().filter(|_| offered > 0) {
            let known = Vec::from_iter(known.iter().map(|name| format!("`{name}`")));
            return Err(CompareError::NoSuchColumn {
                name: name.to_owned(),
                choices: known.join(", "),
            });
        }

        let (overall, parts) = tallies.finish(second, method);
        let conditions = Vec::from_iter(view.conditions.iter().map(|one| one.text.clone()));
        if overall.pairs == 0 && offered > 0 {
            return Err(CompareError::NoneSelected(conditions.join(" and ")));
        }
        let mut warnings = sides.warnings();
        if other_answers > 0 {
            let cases = counted(other_answers, "case");
            warnings.push(format!("from A to B, the answers of {cases} have changed"));
        }
        let noisy = sides
            .runs
            .iter()
            .filter(|run| overall.time.is_some() && run.manifest.noise.is_noisy());
        warnings
            .extend(noisy.map(|run| format!("the machine was busy during {}", run.path.display())));
        let is_open = match overall.time {
            Some(time) => method.drift != Drift::None && !time.significant,
            None => overall.cpu.is_some_and(|cpu| cpu.may_be_drift),
        };
        let [a, b] = sides.described();
        let setback = setback(&parts.problems);
        let mut conclusion = text::conclusion(&overall, setback, parts.problems.len() > 1);
        let rejudged = sides.rejudged();
        if !rejudged.is_empty() {
            let problems = plain::some_of(&rejudged);
            warnings.push(format!("from A to B, the judge of {problems} has changed"));
            conclusion += " But the judge has changed too, so run A again to be sure.";
        }
        Ok(Self {
            a,
            b,
            conditions,
            regression: setback.is_some() || overall.is_worse_among(1),
            conclusion,
            advice: is_open.then(|| interleave::advice(sides, method.clock)),
            warnings,
            overall,
            unpaired,
            parts,
            fell_most: falls.into_iter().map(|(_, fall)| fall).collect(),
        })
    }
}

/// The closing sentence and the named figures for two solvers of one run, with a tally for each problem.
pub(super) fn overview(
    manifest: &Manifest,
    solvers: [usize; 2],
    tallies: &[Tally],
) -> (String, Vec<Vec<String>>) {
    let Manifest {
        problems,
        measure,
        clock,
        ..
    } = manifest;
    let method = Method {
        measure: *measure,
        clock: *clock,
        drift: Drift::within(manifest, solvers, *clock),
    };
    let mut whole = Tally::default();
    tallies.iter().for_each(|tally| whole += tally);
    let mut parts = Vec::from_iter(problems.iter().zip(tallies).map(|(problem, tally)| Part {
        problem: problem.name.clone(),
        scope: Scope::Problem {},
        summary: tally.summary(tally.criterion(problem, method)),
    }));
    parts.retain(|part| part.summary.pairs > 0);
    let criteria = parts.iter().map(|part| part.summary.criterion);
    let mixed = (parts.len() != 1).then(|| whole.summary(Criterion::mixed(criteria, method)));
    let overall = mixed.as_ref().unwrap_or_else(|| &parts[0].summary);
    (
        text::conclusion(overall, setback(&parts), mixed.is_some()),
        Comparison::overview(overall, &Unpaired::default(), &[]),
    )
}

/// A problem on which B went backwards, whatever it gained on the others.
fn setback(problems: &[Part]) -> Option<&Part> {
    // Each problem is a chance of a false alarm, so they share the level.
    let is_worse = |part: &Part| part.summary.is_worse_among(problems.len());
    problems
        .iter()
        .find(|part| part.summary.fails_more() || is_worse(part))
}

/// Keeps the deepest losses in `falls`, deepest first.
fn note_fall(falls: &mut Vec<(f64, Fall)>, rows: &PairedRows<'_, '_>, measure: Measure) {
    let depth = rows
        .pair
        .difference(measure)
        .map_or(f64::INFINITY, |difference| difference.value.abs());
    let place = falls.partition_point(|(other, _)| *other >= depth);
    if rows.pair.is_lost_by(measure) && place < MOST_FALLS {
        let [a, b] = rows.pair.results.map(|result| Judged {
            verdict: result.verdict.code(),
            score: result.score,
            par2_ms: result
                .par2_micros
                .filter(|_| measure == Measure::Time)
                .map(|micros| micros / 1000.0),
        });
        let fall = Fall {
            problem: rows.series.problem.clone(),
            dataset: rows.series.dataset.clone(),
            case: rows.rows[1].row.case.to_owned(),
            a,
            b,
        };
        falls.insert(place, (depth, fall));
        falls.truncate(MOST_FALLS);
    }
}
