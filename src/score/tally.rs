//! Adding up rows as they go by.

use std::collections::{BTreeSet, HashMap};

use super::grader::{CachedGrader, Grader};
use super::rank::{Earned, Field};
use super::scaling::Grid;
use super::standings::{Grade, GroupInfo, Standings};
use super::stopwatch::{self, Stopwatch};
use super::timing::CaseTimes;
use super::totals::{DECIMALS, Sums, Times, rounded};
use super::tree::{Marks, Tree};
use super::{ScoreError, relative};
use crate::model::Verdict;
use crate::plain::{self, counted};
use crate::results::{CaseRows, Manifest};

/// Takes the cases of one run, each once.
pub(crate) struct Tally<'a> {
    manifest: &'a Manifest,
    /// For each series, its group, its tree and its time limit.
    places: Vec<(usize, Option<usize>, Stopwatch)>,
    /// Each with the group of each node, and the marks of each solver.
    trees: Vec<(Tree<'a>, Vec<usize>, Vec<Marks>)>,
    /// For each problem; `case_times` only in a run that was made for its times.
    grids: Vec<Grid<'a>>,
    case_times: Vec<CaseTimes>,
    /// For each solver, the cases on which its attempts had different verdicts.
    unsteady: Vec<u64>,
    standings: Standings,
    relative: Vec<Option<f64>>,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(manifest: &'a Manifest) -> Self {
        let problems = manifest.problems.iter().map(|problem| &*problem.name);
        let problems: HashMap<&str, usize> = problems.zip(0..).collect();
        let (mut groups, mut numbers) = (Vec::new(), HashMap::new());
        let mut number = |groups: &mut Vec<GroupInfo>,
                          key @ [problem, dataset, name]: [&'a str; 3]| {
            *numbers.entry(key).or_insert_with(|| {
                groups.push(GroupInfo {
                    problem: problem.to_owned(),
                    dataset: dataset.to_owned(),
                    name: name.to_owned(),
                    has_points: false,
                    max_points: None,
                    is_container: false,
                    problem_number: problems[problem],
                    objective: manifest.problems[problems[problem]].objective,
                    judged: 0,
                    penalties: 0.0,
                    sums: Vec::new(),
                    outcomes: Vec::new(),
                });
                groups.len() - 1
            })
        };

        let trees = Tree::all(manifest);
        let names = trees.iter().map(|tree| (&*tree.problem.name, tree.dataset));
        let tree_of: HashMap<_, _> = names.zip(0..).collect();
        let places = Vec::from_iter(manifest.series.iter().map(|series| {
            let group = number(
                &mut groups,
                [&series.problem, &series.dataset, &series.group],
            );
            let tree = tree_of.get(&(&*series.problem, &*series.dataset));
            (group, tree.copied(), Stopwatch::of(manifest, series))
        }));
        let with_cases = groups.len();
        let solvers = manifest.solvers.len();
        let trees = Vec::from_iter(trees.into_iter().map(|tree| {
            let (problem, dataset) = (&*tree.problem.name, tree.dataset);
            let mut ignored_until = 0;
            let nodes = Vec::from_iter(tree.nodes.iter().enumerate().map(|(place, node)| {
                if node.group.ignored {
                    ignored_until = node.below.end.max(ignored_until);
                }
                let group = number(&mut groups, [problem, dataset, &node.group.name]);
                let info = &mut groups[group];
                info.has_points =
                    tree.has_points() && node.group.rule.is_some() && place >= ignored_until;
                info.max_points = node.group.points.filter(|_| info.has_points);
                let is_subtask = node.depth > usize::from(!node.below.is_empty());
                info.is_container = group >= with_cases && !(info.has_points && is_subtask);
                group
            }));
            let marks = vec![tree.marks(); solvers];
            (tree, nodes, marks)
        }));

        let dropped = manifest.solvers.iter();
        let standings = Standings {
            rows: 0,
            complete: false,
            groups,
            leaderboard: Vec::new(),
            grades: Vec::new(),
            timing: Vec::new(),
            scaling: Vec::new(),
            provisional: Vec::new(),
            notes: Vec::new(),
            grader_answers: Default::default(),
            times: vec![vec![Times::default(); solvers]; manifest.problems.len()],
            dropped: Vec::from_iter(dropped.map(|solver| solver.dropped_after.is_some())),
        };
        let is_timed = stopwatch::is_timed(manifest);
        let timed = manifest.problems.iter().filter(|_| is_timed);
        Self {
            manifest,
            places,
            trees,
            grids: Grid::all(manifest),
            case_times: timed.map(|_| CaseTimes::default()).collect(),
            unsteady: vec![0; solvers],
            standings,
            relative: Vec::new(),
        }
    }

    /// Adds a case, and gives its rows' [`relative::scores`].
    pub(crate) fn add(&mut self, case: &CaseRows<'_>) -> &[Option<f64>] {
        let (group, tree, stopwatch) = self.places[case[0].series];
        let info = &mut self.standings.groups[group];
        self.relative.clear();
        self.relative.extend(relative::scores(info.objective, case));
        self.standings.rows += case.len() as u64;
        if self.relative.iter().any(Option::is_some) {
            info.judged += 1;
            info.penalties += stopwatch.penalty().unwrap_or(f64::NAN);
        }
        self.grids[info.problem_number].add(self.manifest, stopwatch, case);
        if let Some(times) = self.case_times.get_mut(info.problem_number) {
            times.add(self.manifest, stopwatch, case);
        }
        if info.sums.is_empty() {
            info.sums = vec![Sums::default(); self.manifest.solvers.len()];
        }
        for (placed, &relative) in case.iter().zip(&self.relative) {
            let (solver, row) = (placed.solver, &placed.row);
            info.sums[solver].add(
                &self.manifest.problems[info.problem_number],
                stopwatch,
                row,
                relative,
            );
            let mut attempts = placed.attempts.array_windows();
            self.unsteady[solver] += u64::from(attempts.any(|[a, b]| a.verdict != b.verdict));
            if let Some(micros) = row.cpu_micros.filter(|_| row.verdict == Verdict::Accepted) {
                self.standings.times[info.problem_number][solver].add(group, micros);
            }
            if let Some(tree) = tree {
                let (tree, _, marks) = &mut self.trees[tree];
                tree.record(
                    &mut marks[solver],
                    (&info.name, row.case),
                    row.verdict,
                    row.score,
                );
            }
        }
        &self.relative
    }

    pub(crate) fn finish(self, grader: Grader<'_>) -> Result<Standings, ScoreError> {
        let (manifest, mut standings) = (self.manifest, self.standings);
        standings.complete = manifest.is_complete_with(standings.rows);
        let mut fields = Vec::from_iter(manifest.problems.iter().map(|p| Field::new(manifest, p)));
        for group in &standings.groups {
            fields[group.problem_number].add_group(group);
        }

        let mut grader = CachedGrader {
            grader,
            answers: manifest.grader_answers.clone(),
        };
        for (tree, nodes, marks) in self.trees {
            let mut roots = Vec::new();
            for marks in marks {
                let outcomes = match tree.outcomes(&marks, Some(&mut grader)) {
                    // After Ctrl-C no program starts, and the rows must still be reported.
                    Err(_) if !standings.complete => tree.outcomes(&marks, None),
                    outcomes => outcomes,
                }?;
                roots.push(outcomes[0]);
                for (&group, outcome) in nodes.iter().zip(outcomes) {
                    standings.groups[group].outcomes.push(outcome);
                }
            }
            fields[standings.groups[nodes[0]].problem_number].add_tree(&tree, &roots);
        }
        standings.grader_answers = grader.answers;

        let earned = Vec::from_iter((fields.iter().enumerate()).map(|(problem, field)| {
            field.rank(problem, &mut standings);
            field.earned(standings.complete && manifest.shard.is_none())
        }));
        let total = |parts: &mut dyn Iterator<Item = Option<f64>>| {
            parts.sum::<Option<f64>>().map(|sum| rounded(sum, DECIMALS))
        };
        let max_points = total(&mut earned.iter().map(|earned: &Earned| earned.max_points));
        standings.grades = Vec::from_iter((0..manifest.solvers.len()).map(|solver| {
            let problems = Vec::from_iter(earned.iter().map(|earned| earned.points[solver]));
            Grade {
                points: total(&mut problems.iter().copied()),
                max_points,
                problems,
            }
        }));

        let mut case_times = self.case_times.into_iter();
        for (problem, grid) in self.grids.iter().enumerate() {
            let name = &manifest.problems[problem].name;
            let board = Vec::from_iter(
                standings
                    .leaderboard
                    .iter()
                    .filter(|row| row.problem == *name),
            );
            let solvers = BTreeSet::from_iter(board.iter().map(|row| row.solver_number));
            standings
                .scaling
                .extend(grid.finish(problem, solvers.into_iter()));
            let timing = case_times
                .next()
                .and_then(|times| times.finish(manifest, problem, &board));
            standings.timing.extend(timing);
        }
        let notes = timing_notes(manifest, &standings, &self.unsteady);
        standings.notes.extend(notes.into_iter().flatten());
        Ok(standings)
    }
}

/// What qualifies the times, and the rows that sum up several attempts.
fn timing_notes(
    manifest: &Manifest,
    standings: &Standings,
    unsteady: &[u64],
) -> [Option<String>; 3] {
    let unsteady = manifest
        .solvers
        .iter()
        .zip(unsteady)
        .filter(|(_, cases)| **cases > 0);
    let unsteady = Vec::from_iter(
        unsteady.map(|(solver, &cases)| format!("{} ({})", solver.name, counted(cases, "case"))),
    );
    let mut ratios = standings.timing.iter().flat_map(|timing| &timing.ratios);
    let noise = manifest.noise;
    [
        (!unsteady.is_empty()).then(|| {
            let solvers = plain::some_of(&unsteady);
            format!("The verdict varies between attempts for {solvers}. The worst counts, and attempts.csv has each.")
        }),
        (!standings.timing.is_empty() && noise.is_noisy()).then(|| {
            let (disturbed, attempts) = (noise.disturbed, noise.attempts);
            format!("The machine was busy: other work disturbed {disturbed} of {attempts} attempts, so times are longer and less even than on an idle one.")
        }),
        ratios.any(|pair| !pair.took_turns).then(|| {
            "Some solvers were timed in separate runs, so their order by time may be the machine's doing, and their intervals allow for that. `compare` prints the command that interleaves two.".to_owned()
        }),
    ]
}
