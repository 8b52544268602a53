//! What is handed back to each student: a page and a text file about their own work alone.
//!
//! Of a hidden case only the verdict and what it earned are shown. Its name, message and times could
//! all carry what the test holds.

mod details;
mod place;
mod points;
mod public;

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::slice;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;

use super::late::Lateness;
use super::outbox::Outbox;
use crate::files::{self, escape_name};
use crate::model::{Objective, ProblemInfo, Verdict};
use crate::plain;
use crate::results::{Cases, PlacedRow, ResultsError, Run};
use crate::score::{Standings, relative};

use details::Details;
use points::{GroupLine, Scheme, out_of, show};
use public::Public;

const TEMPLATES: [(&str, &str); 2] = [
    ("feedback.html", include_str!("feedback.html")),
    ("feedback.txt", include_str!("feedback.txt")),
];

#[derive(Debug, thiserror::Error)]
pub(crate) enum FeedbackError {
    #[error(transparent)]
    Results(#[from] ResultsError),
    #[error(transparent)]
    File(#[from] io::Error),
    #[error(transparent)]
    Template(#[from] minijinja::Error),
    #[error("--public: {0}")]
    Glob(#[from] globset::Error),
    #[error("--public {0} matches no case or group of the run")]
    NoMatch(String),
}

/// What was written.
#[derive(Default)]
pub(crate) struct Written {
    pub(crate) students: u64,
    pub(crate) public_cases: u64,
    /// Failures on public cases whose files the run did not keep.
    pub(crate) not_kept: u64,
    /// The students who are not in the run, and whose earlier feedback was removed.
    pub(crate) removed: Vec<String>,
    /// Those whose earlier feedback was left, because it is not as we wrote it.
    pub(crate) stale: Vec<String>,
}

/// One student's result on one case.
struct CaseResult<'a> {
    placed: PlacedRow<'a>,
    /// For a hidden case, its number among those of its problem.
    hidden: Option<u64>,
    /// Its score from 0 to 1 against the class's best; None if it was not judged.
    relative: Option<f64>,
}

/// One student's work on one problem.
#[derive(Serialize)]
struct Section {
    name: String,
    points: Option<String>,
    groups: Vec<GroupLine>,
    unbuilt: Option<Unbuilt>,
    cases: Vec<CaseLine>,
}

/// Why a program never ran, which no case had a part in.
#[derive(Serialize)]
struct Unbuilt {
    verdict: &'static str,
    meaning: &'static str,
    reason: String,
}

#[derive(Serialize)]
struct CaseLine {
    name: String,
    verdict: &'static str,
    meaning: &'static str,
    accepted: bool,
    /// What it adds to the points, where its verdict does not tell.
    worth: Option<String>,
    details: Option<Details>,
}

/// Writes `into/STUDENT/feedback.html` and `feedback.txt` for the run in `folder`. Besides the
/// public groups, the cases and groups that match one of `globs` are shown.
pub(crate) fn write(
    folder: &Path,
    standings: &Standings,
    globs: &[String],
    lateness: &Lateness<'_>,
    into: &Path,
) -> Result<Written, FeedbackError> {
    let run = Run::open(folder)?;
    let (manifest, cases) = (&run.manifest, Cases::of(slice::from_ref(&run))?);
    let mut public = Public::new(manifest, globs)?;
    let mut written = Written::default();
    let problem_of = Vec::from_iter(manifest.series.iter().map(|series| {
        let mut problems = manifest.problems.iter();
        (problems.position(|problem| problem.name == series.problem)).unwrap_or_default()
    }));
    // For each solver and problem. Only a row's place is kept until its page is made.
    let mut results = vec![vec![Vec::new(); manifest.problems.len()]; manifest.solvers.len()];
    let mut hidden = vec![0; manifest.problems.len()];
    cases.try_for_each(|case| {
        let (is_public, problem) = (public.shows(case), problem_of[case[0].series]);
        hidden[problem] += u64::from(!is_public);
        written.public_cases += u64::from(is_public);
        let number = (!is_public).then_some(hidden[problem]);
        let relatives = relative::scores(manifest.problems[problem].objective, case);
        for (placed, relative) in case.iter().zip(relatives) {
            results[placed.solver][problem].push((placed.place, number, relative));
        }
        Ok::<_, FeedbackError>(())
    })?;
    if let Some(glob) = public.unmatched() {
        return Err(FeedbackError::NoMatch(glob.to_owned()));
    }

    let mut templates = Environment::new();
    templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
    for (name, source) in TEMPLATES {
        templates.add_template(name, source)?;
    }
    let mut outbox = Outbox::open(into, "feedback")?;
    let file = |student: &str, name| Path::new(&escape_name(student)).join(name);
    let solvers = manifest.solvers.iter();
    outbox.check(solvers.flat_map(|solver| TEMPLATES.map(|(name, _)| file(&solver.name, name))))?;

    let schemes = Vec::from_iter(
        manifest
            .problems
            .iter()
            .map(|it| Scheme::new(manifest, standings, it)),
    );
    for (number, (solver, results)) in manifest.solvers.iter().zip(results).enumerate() {
        let grade = &standings.grades[number];
        let mut is_provisional = false;
        let mut sections = Vec::new();
        for ((scheme, results), &points) in schemes.iter().zip(results).zip(&grade.problems) {
            let results =
                Vec::from_iter(results.into_iter().filter_map(|(at, hidden, relative)| {
                    Some(CaseResult {
                        placed: cases.fetch(at)?,
                        hidden,
                        relative,
                    })
                }));
            is_provisional |= (results.iter()).any(|it| it.verdict() == Verdict::JudgeError);
            sections.push(section(&run, scheme, number, points, &results));
        }
        let lines = sections.iter().flat_map(|section| &section.cases);
        let details = lines.filter_map(|line| line.details.as_ref());
        written.not_kept += details.filter(|details| details.not_kept).count() as u64;

        let contestant = solver.contestant.as_ref().unwrap_or(&solver.name);
        let deduction = grade.points.map(|it| lateness.deduction(contestant, it));
        let points = grade.points.zip(deduction);
        let page = context! {
            name => &*plain::line(&solver.name),
            notes => Vec::from_iter(solver.notes.iter().map(|note| plain::line(note).into_owned())),
            points => points.map(|(earned, lost)| out_of(earned - lost, grade.max_points)),
            provisional => is_provisional,
            late => lateness.late.contains(&**contestant),
            penalty => points.filter(|&(_, lost)| lost > 0.0).map(|(earned, lost)| context! {
                earned => show(earned),
                lost => show(lost),
                percent => lateness.penalty.map(|percent| show(percent.0)),
            }),
            sections => Serde(sections),
        };
        for (name, _) in TEMPLATES {
            let text = templates.get_template(name)?.render(&page)?;
            outbox.write(&file(&solver.name, name), text.as_bytes())?;
        }
        written.students += 1;
    }
    let removed = outbox.finish()?;
    written.removed = Vec::from_iter(
        removed
            .iter()
            .flat_map(|it| it.parent())
            .map(files::name_of),
    );
    written.removed.dedup();
    written.stale = stale(into, &run);
    Ok(written)
}

/// The folders of feedback whose student is not in the run.
fn stale(into: &Path, run: &Run) -> Vec<String> {
    let solvers = run.manifest.solvers.iter();
    let current = HashSet::<_>::from_iter(solvers.map(|solver| escape_name(&solver.name)));
    let folders = files::list(into).unwrap_or_default().into_iter();
    let folders = folders.filter(|it| TEMPLATES.iter().any(|(name, _)| it.join(name).exists()));
    let names = folders.map(|folder| files::name_of(&folder));
    names.filter(|name| !current.contains(name)).collect()
}

impl CaseResult<'_> {
    fn verdict(&self) -> Verdict {
        self.placed.row.verdict
    }
}

fn section(
    run: &Run,
    scheme: &Scheme<'_>,
    solver: usize,
    points: Option<f64>,
    results: &[CaseResult<'_>],
) -> Section {
    let judged = results.iter().filter(|it| it.verdict().judges_solver());
    let judged = Vec::from_iter(judged.map(|result| &result.placed));
    let verdict = judged.first().map(|placed| placed.row.verdict);
    let unbuilt = verdict.filter(|&verdict| {
        matches!(verdict, Verdict::CompileError | Verdict::Missing)
            && judged.iter().all(|placed| placed.row.verdict == verdict)
    });
    let shown = results.iter().filter(|_| unbuilt.is_none());
    Section {
        name: plain::line(&scheme.problem.name).into(),
        points: points.map(|points| out_of(points, scheme.max_points(results))),
        groups: scheme.groups(solver, results),
        unbuilt: unbuilt.map(|verdict| Unbuilt {
            verdict: verdict.code(),
            meaning: meaning(verdict),
            reason: details::reason_unbuilt(run, &judged),
        }),
        cases: shown.map(|result| case_line(run, scheme, result)).collect(),
    }
}

fn case_line(run: &Run, scheme: &Scheme<'_>, result: &CaseResult<'_>) -> CaseLine {
    let (row, series) = (
        &result.placed.row,
        &run.manifest.series[result.placed.series],
    );
    let has_failed = row.verdict != Verdict::Accepted && row.verdict.judges_solver();
    let name = result.hidden.map(|number| format!("hidden case {number}"));
    let mut name = name.unwrap_or_else(|| row.case.to_owned());
    if scheme.has_groups() && !name.starts_with(&series.group) {
        name += &format!(" ({})", series.group);
    }
    CaseLine {
        name: plain::line(&name).into(),
        verdict: row.verdict.code(),
        meaning: meaning(row.verdict),
        accepted: row.verdict == Verdict::Accepted,
        worth: is_scored(scheme.problem)
            .then(|| scheme.worth(result))
            .flatten(),
        details: (has_failed && result.hidden.is_none())
            .then(|| Details::read(run, &result.placed)),
    }
}

fn is_scored(problem: &ProblemInfo) -> bool {
    problem.objective != Objective::PassFail
}

fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "accepted",
        Verdict::Partial => "partly right",
        Verdict::Missing => "nothing to grade",
        Verdict::WrongAnswer => "wrong answer",
        Verdict::PresentationError => "the output is not in the required format",
        Verdict::TimeLimit => "took too long",
        Verdict::MemoryLimit => "used too much memory",
        Verdict::OutputLimit => "printed too much",
        Verdict::RuntimeError => "crashed, or exited with an error",
        Verdict::CompileError => "the program did not build",
        Verdict::Invalid => "the test is faulty, and does not count",
        Verdict::JudgeError => "the checker failed, which is not your fault",
    }
}
