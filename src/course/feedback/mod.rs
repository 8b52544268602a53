//! What is handed back to each student: a page and a text file about their own work alone.
//!
//! Of a hidden case only the verdict is taken from its row. Its name, message, score and times could
//! all carry what the test holds.

mod public;

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::slice;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;

use crate::files::{self, escape_name};
use crate::model::Verdict;
use crate::plain;
use crate::report::Report;
use crate::report::figure::figure;
use crate::results::{Cases, PlacedRow, ResultsError, Run};
use crate::score::Totals;

use super::outbox::Outbox;
use public::{Details, Public};

#[derive(Debug, thiserror::Error)]
pub(crate) enum FeedbackError {
    #[error(transparent)]
    Results(#[from] ResultsError),
    #[error(transparent)]
    File(#[from] io::Error),
    #[error("--public: {0}")]
    Glob(#[from] globset::Error),
    #[error("--public {0} matches no case or group of the run")]
    NoMatch(String),
}

/// What was written.
pub(crate) struct Written {
    pub(crate) students: u64,
    pub(crate) public_cases: u64,
    /// Failures on public cases whose files the run did not keep.
    pub(crate) not_kept: u64,
    /// The students who are not in the run, and whose earlier feedback was removed.
    pub(crate) removed: Vec<String>,
    /// Likewise, but it was left because it is not as we wrote it.
    pub(crate) stale: Vec<String>,
}

#[derive(Serialize)]
struct GroupLine {
    name: String,
    passed: u64,
    cases: u64,
    points: Option<String>,
}

#[derive(Serialize)]
struct CaseLine {
    name: String,
    verdict: &'static str,
    meaning: &'static str,
    accepted: bool,
    details: Option<Details>,
}

/// Writes `into/STUDENT/feedback.html` and `feedback.txt` for the run in `folder`. Besides the
/// public groups, the cases and groups that match one of `globs` are shown.
pub(crate) fn write(
    folder: &Path,
    report: &Report,
    globs: &[String],
    into: &Path,
) -> Result<Written, FeedbackError> {
    let run = Run::open(folder)?;
    let cases = Cases::of(slice::from_ref(&run))?;
    let mut public = Public::new(&run.manifest, globs)?;
    let mut written = Written {
        students: run.manifest.solvers.len() as u64,
        public_cases: 0,
        not_kept: 0,
        removed: Vec::new(),
        stale: Vec::new(),
    };
    // For each solver: a row's place, and its case's number among the hidden ones if it is one.
    let mut rows = vec![Vec::new(); run.manifest.solvers.len()];
    let mut hidden = 0_u64;
    cases.try_for_each(|case| {
        let is_public = public.shows(case);
        hidden += u64::from(!is_public);
        written.public_cases += u64::from(is_public);
        for placed in case {
            rows[placed.solver].push((placed.place, (!is_public).then_some(hidden)));
        }
        Ok::<_, FeedbackError>(())
    })?;
    if let Some(glob) = public.unmatched() {
        return Err(FeedbackError::NoMatch(glob.to_owned()));
    }

    let mut templates = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).build();
    templates.set_syntax(syntax.map_err(io::Error::other)?);
    let sources = [
        ("feedback.html", include_str!("feedback.html")),
        ("feedback.txt", include_str!("feedback.txt")),
    ];
    for (name, source) in sources {
        (templates.add_template(name, source)).map_err(io::Error::other)?;
    }
    let mut outbox = Outbox::open(into, "feedback")?;
    let file = |student: &str, name| Path::new(&escape_name(student)).join(name);
    let solvers = run.manifest.solvers.iter();
    outbox.check(solvers.flat_map(|solver| sources.map(|(name, _)| file(&solver.name, name))))?;
    for (number, (solver, rows)) in run.manifest.solvers.iter().zip(rows).enumerate() {
        let rows = rows.iter();
        let rows =
            Vec::from_iter(rows.filter_map(|&(at, hidden)| Some((cases.fetch(at)?, hidden))));
        // A program that never ran has one reason, which no case had a part in.
        let is_unbuilt = |verdict| matches!(verdict, Verdict::CompileError | Verdict::Missing);
        let placed = rows.iter().map(|(placed, _)| placed);
        let judged = Vec::from_iter(placed.filter(|placed| placed.row.verdict.judges_solver()));
        let unbuilt = judged.first().map(|placed| &placed.row).filter(|first| {
            let is_alike = |placed: &&PlacedRow| placed.row.verdict == first.verdict;
            is_unbuilt(first.verdict) && judged.iter().all(is_alike)
        });
        let lines = rows.iter().filter(|_| unbuilt.is_none());
        let lines = Vec::from_iter(lines.map(|(placed, hidden)| case_line(&run, placed, *hidden)));
        let details = lines.iter().filter_map(|line| line.details.as_ref());
        written.not_kept += details.filter(|details| details.not_kept).count() as u64;
        let grade = &report.standings.grades[number];
        let page = context! {
            name => &*plain::line(&solver.name),
            late => solver.late,
            notes => Vec::from_iter(solver.notes.iter().map(|note| plain::line(note).into_owned())),
            points => grade.points.map(|points| out_of(points, grade.max_points)),
            provisional => rows.iter().any(|(placed, _)| placed.row.verdict == Verdict::JudgeError),
            unbuilt => unbuilt.map(|row| context! {
                verdict => row.verdict.code(),
                meaning => meaning(row.verdict),
                reason => public::reason_unbuilt(&run, &judged),
            }),
            groups => Serde(groups(report, number)),
            cases => Serde(lines),
        };
        for (name, _) in sources {
            let text = (templates.get_template(name)).and_then(|template| template.render(&page));
            let text = text.map_err(io::Error::other)?;
            outbox.write(&file(&solver.name, name), text.as_bytes())?;
        }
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

fn stale(into: &Path, run: &Run) -> Vec<String> {
    let solvers = run.manifest.solvers.iter();
    let current = HashSet::<_>::from_iter(solvers.map(|solver| escape_name(&solver.name)));
    let folders = files::list(into).unwrap_or_default().into_iter();
    let folders = folders.filter(|folder| folder.join("feedback.txt").exists());
    let names = folders.map(|folder| files::name_of(&folder));
    names.filter(|name| !current.contains(name)).collect()
}

fn case_line(run: &Run, placed: &PlacedRow, hidden: Option<u64>) -> CaseLine {
    let (row, series) = (&placed.row, &run.manifest.series[placed.series]);
    let has_failed = row.verdict != Verdict::Accepted && row.verdict.judges_solver();
    let name = match hidden {
        Some(number) if run.manifest.series.len() > 1 && !series.group.is_empty() => {
            format!("hidden case {number} ({})", series.group)
        }
        Some(number) => format!("hidden case {number}"),
        None => row.case.to_owned(),
    };
    CaseLine {
        name: plain::line(&name).into(),
        verdict: row.verdict.code(),
        meaning: meaning(row.verdict),
        accepted: row.verdict == Verdict::Accepted,
        details: (has_failed && hidden.is_none()).then(|| Details::read(run, placed)),
    }
}

fn groups(report: &Report, solver: usize) -> Vec<GroupLine> {
    let (standings, manifest) = (&report.standings, &report.manifest);
    let groups = standings.groups.iter().enumerate();
    let lines = groups.filter_map(|(number, group)| {
        let totals: Totals = (standings.totals(number, solver)).filter(|_| !group.is_container)?;
        let problem = (manifest.problems.len() > 1).then_some(&group.problem);
        let dataset =
            (manifest.datasets.len() > 1 || group.name.is_empty()).then_some(&group.dataset);
        let name = [problem, dataset, Some(&group.name)].into_iter().flatten();
        let name = Vec::from_iter(name.filter(|part| !part.is_empty()).cloned()).join(" / ");
        Some(GroupLine {
            name: plain::line(&name).into(),
            passed: totals.accepted(),
            cases: totals.cases,
            points: totals.points.map(|it| out_of(it, totals.max_points)),
        })
    });
    lines.collect()
}

fn out_of(points: f64, most: Option<f64>) -> String {
    let most = most.map(|most| format!(" of {}", figure(most, 5)));
    figure(points, 5) + &most.unwrap_or_default()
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
