//! Whether each submission earned what is expected of it.

use serde::Serialize;

use super::Jury;
use super::matrix::{CaseResults, Cell, Matrix};
use crate::formats::expectation::Glob;
use crate::model::{Requirement, Verdict};
use crate::plain;
use crate::score::{Standings, Totals};

/// How far points may lie from those expected.
const TOLERANCE: f64 = 1e-6;

#[derive(Serialize)]
pub(crate) struct Checked {
    pub(crate) name: String,
    /// As the jury wrote it.
    pub(crate) expected: Option<String>,
    /// The verdict of the whole submission, unless it cannot be built here.
    pub(crate) got: Option<&'static str>,
    /// None where nothing is expected of it, or it cannot be built here.
    pub(crate) agrees: Option<bool>,
    pub(crate) points: Option<f64>,
    pub(crate) max_points: Option<f64>,
    /// The first case that shows the disagreement, or else the failure that is expected.
    pub(crate) case: Option<String>,
    /// How it disagrees.
    pub(crate) reason: Option<String>,
    /// Whether it should fail in some way, and no case shows that.
    pub(crate) survives: bool,
}

/// One submission's results.
struct Results<'a> {
    solver: usize,
    cells: Vec<(&'a CaseResults, &'a Cell)>,
    totals: &'a Totals,
    standings: &'a Standings,
}

struct Disagreement<'a> {
    reason: String,
    case: Option<&'a CaseResults>,
}

pub(super) fn check(jury: &Jury, matrix: &Matrix, standings: &Standings) -> Vec<Checked> {
    let solvers = jury.grading.solvers.iter().zip(&jury.expectations);
    let none = Totals::default();
    let checked = solvers.enumerate().map(|(solver, (own, expected))| {
        let mut placings = standings.leaderboard.iter();
        let placing = placings.find(|placing| placing.solver_number == solver);
        let results = Results {
            solver,
            cells: matrix.column(solver).collect(),
            totals: placing.map_or(&none, |placing| &placing.totals),
            standings,
        };
        let is_judged = placing.is_some() && !expected.requirements.is_empty();
        let mut requirements = expected.requirements.iter().filter(|_| is_judged);
        let disagreement = requirements.find_map(|requirement| results.fails(requirement));
        let shown = results.first(|verdict| expected.is_shown_by(verdict));
        let survives = disagreement.is_some() && expected.must_fail() && shown.is_none();
        let shown = shown.or(results.first(|verdict| verdict != Verdict::Accepted));
        let case = disagreement.as_ref().and_then(|found| found.case);
        Checked {
            name: own.name().to_owned(),
            expected: (!expected.requirements.is_empty()).then(|| expected.label.clone()),
            got: results.verdict().map(Verdict::code),
            agrees: is_judged.then_some(disagreement.is_none()),
            points: results.totals.points,
            max_points: results.totals.max_points,
            case: (case.or(shown.map(|(case, _)| case))).map(|case| case.name.clone()),
            reason: disagreement.map(|found| found.reason),
            survives: survives && results.verdict() != Some(Verdict::CompileError),
        }
    });
    checked.collect()
}

/// The requirements that are about no case, and so would hold whatever a submission does.
pub(super) fn idle_scopes(jury: &Jury, matrix: &Matrix) -> Vec<String> {
    let mut idle = Vec::new();
    for (_, solver, expected) in jury.submissions() {
        for scope in expected.requirements.iter().flat_map(|it| &it.scope) {
            if !Glob::new(scope).is_ok_and(|glob| matrix.0.iter().any(|case| case.is_in(&glob))) {
                idle.push(format!(
                    "something is expected of {} on `{scope}`, which matches no case",
                    solver.name()
                ));
            }
        }
    }
    idle
}

impl CaseResults {
    fn is_in(&self, scope: &Glob) -> bool {
        scope.covers(&self.name) || scope.covers(&self.group)
    }
}

impl<'a> Results<'a> {
    fn first(&self, is_wanted: impl Fn(Verdict) -> bool) -> Option<(&'a CaseResults, &'a Cell)> {
        let mut cells = self.cells.iter().copied();
        cells.find(|(_, cell)| is_wanted(cell.verdict))
    }

    /// By the problem's groups, or else that of the first failure.
    fn verdict(&self) -> Option<Verdict> {
        let by_groups = self.totals.verdict;
        let by_cases = || {
            let failure = self.first(|verdict| verdict != Verdict::Accepted);
            Some(failure.or(self.cells.first().copied())?.1.verdict)
        };
        (by_groups.filter(|&verdict| verdict != Verdict::Invalid)).or_else(by_cases)
    }

    fn fails(&self, requirement: &Requirement) -> Option<Disagreement<'a>> {
        let Some(scope) = &requirement.scope else {
            return self.fails_whole(requirement);
        };
        let glob = Glob::new(scope).ok()?;
        let mut cells = self.cells.clone();
        cells.retain(|(case, _)| case.is_in(&glob));
        let groups = self.standings.groups.iter().enumerate();
        let groups = groups.filter(|(_, group)| glob.matches(&group.name));
        let mut totals = Vec::from_iter(
            groups.filter_map(|(group, _)| self.standings.totals(group, self.solver)),
        );
        totals.extend(totals.is_empty().then(Totals::default));
        let found = totals.iter().find_map(|totals| {
            let cells = cells.clone();
            let part = Results {
                cells,
                totals,
                ..*self
            };
            let found = part.fails_whole(requirement)?;
            Some((found.reason, found.case.map(|case| case.position)))
        });
        let (reason, position) = found?;
        let mut cases = cells.iter().map(|&(case, _)| case);
        Some(Disagreement {
            reason: format!("in {scope}: {reason}"),
            case: cases.find(|case| Some(case.position) == position),
        })
    }

    fn fails_whole(&self, requirement: &Requirement) -> Option<Disagreement<'a>> {
        let on_case = |(case, cell): (&'a CaseResults, &Cell)| Disagreement {
            reason: match cell.message.as_str() {
                "" => cell.verdict.to_string(),
                message => format!("{}: {}", cell.verdict, plain::brief(message, 160)),
            },
            case: Some(case),
        };
        let because = |reason: String| Disagreement { reason, case: None };
        let is_listed = |list: &[Verdict], verdict| list.is_empty() || list.contains(&verdict);
        let is_forbidden = |verdict| match verdict {
            Verdict::JudgeError => true,
            Verdict::CompileError => !requirement.overall.contains(&verdict),
            _ => !is_listed(&requirement.permitted, verdict),
        };
        if let Some(found) = self.first(is_forbidden) {
            return Some(on_case(found));
        }
        let failure = self.first(|verdict| verdict != Verdict::Accepted);
        let survives = || because("every case accepts it".to_owned());
        let verdict = self.verdict()?;
        if !is_listed(&requirement.overall, verdict) {
            return Some(match self.first(|own| own == verdict) {
                Some(found) if verdict != Verdict::Accepted => on_case(found),
                _ if failure.is_none() => survives(),
                _ => because(format!("its verdict is {verdict}")),
            });
        }
        let is_required = |verdict| is_listed(&requirement.required, verdict);
        if self.first(is_required).is_none() {
            return Some(failure.map_or_else(survives, on_case));
        }
        if let Some(text) = &requirement.message
            && !self
                .cells
                .iter()
                .any(|(_, cell)| cell.message.contains(text))
        {
            return Some(because(format!("no case's message has `{text}`")));
        }
        let Totals {
            points, max_points, ..
        } = *self.totals;
        let Some(points) = points else {
            return (requirement.partial && failure.is_none()).then(survives);
        };
        let is_full = max_points.is_some_and(|most| points >= most - TOLERANCE);
        match requirement.points {
            Some((least, most)) if !(least - TOLERANCE..=most + TOLERANCE).contains(&points) => {
                let range = match least == most {
                    true => least.to_string(),
                    false => format!("{least} to {most}"),
                };
                Some(because(format!(
                    "it earns {points}, and should earn {range}"
                )))
            }
            _ if requirement.partial && is_full => Some(because("it earns every point".to_owned())),
            _ if requirement.partial && points <= 0.0 && requirement.overall.is_empty() => {
                Some(because("it earns no points".to_owned()))
            }
            _ => None,
        }
    }
}
