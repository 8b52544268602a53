//! The standings of a lab or a contest: each contestant over all problems.

use std::collections::HashMap;

use super::standings::{Placing, Standings};
use super::totals::{DECIMALS, rounded};
use super::tree::Tree;
use super::{pass_at, rounding, stopwatch};
use crate::model::{Measure, Verdict};
use crate::results::{GroupTree, Manifest};

pub(crate) struct Overall<'a> {
    /// In the order of the run's solvers.
    pub(crate) contestants: Vec<Contestant<'a>>,
    /// None where there is one problem and one try, which the leaderboard ranks, or where adding up
    /// points would not tell who did best.
    pub(crate) ranking: Option<Ranking>,
    /// The numbers of tries that `--pass-at` asks about.
    pub(crate) pass_at: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ranking {
    Points,
    /// As in ICPC, where each problem is solved or not however many of its cases are passed.
    Solved,
}

/// A solver or, under `--pass-at`, all the tries that one contestant made.
pub(crate) struct Contestant<'a> {
    pub(crate) name: &'a str,
    pub(crate) id: Option<&'a str>,
    pub(crate) late: bool,
    /// Whether they handed in any file at all.
    pub(crate) has_files: bool,
    /// Whether one of their programs belongs to no problem.
    pub(crate) has_ungraded: bool,
    /// From 1. Equals share a rank, and what is undecided counts as nothing.
    pub(crate) rank: Option<usize>,
    /// None if any problem's are.
    pub(crate) points: Option<f64>,
    pub(crate) max_points: Option<f64>,
    /// In the order of the run's problems.
    pub(crate) problems: Vec<ProblemResult>,
}

/// What a contestant's best try at a problem came to.
#[derive(Clone, Copy, Default)]
pub(crate) struct ProblemResult {
    /// None where absent rows could change them.
    pub(crate) points: Option<f64>,
    pub(crate) verdict: Option<Verdict>,
    /// How many programs there are for it, and how many of them solve it.
    pub(crate) tries: u32,
    pub(crate) solutions: u32,
    pub(crate) has_judge_error: bool,
}

impl Placing {
    fn is_missing(&self) -> bool {
        self.totals.count(Verdict::Missing) + self.totals.count(Verdict::Invalid)
            == self.totals.cases
    }

    /// Some packages accept a program that earns only a part of the points.
    fn is_solution(&self) -> bool {
        let points = self.totals.points.zip(self.totals.max_points);
        self.totals.verdict == Some(Verdict::Accepted)
            && points.is_none_or(|(points, most)| rounding::compare(points, most).is_ge())
    }
}

impl Contestant<'_> {
    pub(crate) fn solved(&self) -> usize {
        self.problems.iter().filter(|it| it.solutions > 0).count()
    }

    pub(crate) fn has_judge_error(&self) -> bool {
        self.problems.iter().any(|problem| problem.has_judge_error)
    }

    pub(crate) fn has_program(&self) -> bool {
        self.problems.iter().any(|problem| problem.tries > 0)
    }

    /// The chance that `k` of their tries at a problem include a solution, averaged over the
    /// problems. None if one is not fully judged, or has some tries but fewer than `k`.
    pub(crate) fn pass_at(&self, k: u32) -> Option<f64> {
        let chances = self.problems.iter().map(|problem| match problem {
            _ if problem.has_judge_error || problem.points.is_none() => None,
            ProblemResult { tries: 0, .. } => Some(0.0),
            _ => pass_at::estimate(problem.tries, problem.solutions, k),
        });
        let mean = chances.sum::<Option<f64>>()? / self.problems.len().max(1) as f64;
        Some(rounded(mean, 12))
    }
}

impl<'a> Overall<'a> {
    pub(crate) fn of(manifest: &'a Manifest, standings: &Standings) -> Self {
        let (mut contestants, mut places) = (Vec::new(), HashMap::new());
        // Whoever has no row on a problem of a finished run has no program for it.
        let is_whole = standings.complete && manifest.shard.is_none();
        let untried = ProblemResult {
            points: is_whole.then_some(0.0),
            ..ProblemResult::default()
        };
        let mut owners = Vec::new();
        for (solver, grade) in manifest.solvers.iter().zip(&standings.grades) {
            let name = solver.contestant.as_deref().unwrap_or(&solver.name);
            let place = *places.entry(name).or_insert(contestants.len());
            if place == contestants.len() {
                contestants.push(Contestant {
                    name,
                    id: solver.id.as_deref(),
                    late: solver.late,
                    has_files: false,
                    has_ungraded: false,
                    rank: None,
                    points: None,
                    max_points: grade.max_points,
                    problems: vec![untried; manifest.problems.len()],
                });
            }
            contestants[place].has_ungraded |= solver
                .notes
                .iter()
                .any(|note| note.contains(crate::submission::NOT_GRADED));
            contestants[place].has_files |= !solver.files.is_empty();
            owners.push(place);
        }

        let problems = manifest.problems.iter().map(|problem| &*problem.name);
        let problems: HashMap<&str, usize> = problems.zip(0..).collect();
        // The leaderboard has each problem's best first.
        for placing in &standings.leaderboard {
            let (solver, problem) = (placing.solver_number, problems[&*placing.problem]);
            let points = standings.grades[solver].problems[problem];
            let result = &mut contestants[owners[solver]].problems[problem];
            if result.tries == 0 {
                (result.points, result.verdict) = (points, placing.totals.verdict);
            }
            if !placing.is_missing() {
                result.points = points.and(result.points);
                result.tries += 1;
                result.solutions += u32::from(placing.is_solution());
                result.has_judge_error |= placing.totals.count(Verdict::JudgeError) > 0;
            }
        }
        let has_tries = manifest.solvers.iter().any(|it| it.contestant.is_some());
        for contestant in &mut contestants {
            // A try that has not been run yet may be the best.
            if has_tries && !is_whole {
                (contestant.problems.iter_mut()).for_each(|problem| problem.points = None);
            }
            let points = contestant.problems.iter().map(|problem| problem.points);
            contestant.points = points.sum::<Option<f64>>().map(|it| rounded(it, DECIMALS));
        }

        let mut overall = Self {
            contestants,
            ranking: ranking(manifest, has_tries),
            pass_at: manifest.pass_at.clone(),
        };
        overall.rank();
        overall
    }

    fn rank(&mut self) {
        let Some(ranking) = self.ranking else {
            return;
        };
        let merit = |contestant: &Contestant<'_>| match ranking {
            Ranking::Solved => contestant.solved() as f64,
            Ranking::Points => contestant.problems.iter().filter_map(|it| it.points).sum(),
        };
        let mut order = Vec::from_iter(self.contestants.iter_mut().map(|it| (merit(it), it)));
        order.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        let mut rank = 1;
        for equals in order.chunk_by_mut(|one, other| rounding::compare(one.0, other.0).is_eq()) {
            equals.iter_mut().for_each(|(_, it)| it.rank = Some(rank));
            rank += equals.len();
        }
    }

    /// The contestants, the best first.
    pub(crate) fn by_rank(&self) -> Vec<&Contestant<'a>> {
        let mut contestants = Vec::from_iter(&self.contestants);
        contestants.sort_by_key(|contestant| contestant.rank);
        contestants
    }
}

fn ranking(manifest: &Manifest, has_tries: bool) -> Option<Ranking> {
    let is_table = has_tries || manifest.problems.len() > 1 && manifest.solvers.len() > 1;
    let mut problems = manifest.problems.iter();
    let is_timed = problems.any(|problem| stopwatch::measure(manifest, problem) == Measure::Time);
    if !is_table || is_timed || manifest.race.is_some() {
        return None;
    }
    let trees = Tree::all(manifest);
    if trees
        .iter()
        .any(|it| it.has_points() && it.lower_is_better())
    {
        return None;
    }
    // A package without points has a rule for its verdict, below a root that has none.
    let gives_verdict_only = |tree: &GroupTree| {
        tree.root.rule.is_none() && tree.root.walk().iter().any(|group| group.rule.is_some())
    };
    let is_solved_or_not = |problem: &str| {
        (manifest.groups.iter()).any(|tree| tree.problem == problem && gives_verdict_only(tree))
    };
    match manifest
        .problems
        .iter()
        .all(|it| is_solved_or_not(&it.name))
    {
        true => Some(Ranking::Solved),
        false => Some(Ranking::Points),
    }
}
