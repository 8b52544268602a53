//! Mean length against CPU time, on the same uniform cubes for every solver.

use gradebench_checkers::cube::{Cube, Move};
use gradebench_solvers::Control;
use gradebench_solvers::cube::Solver;

use crate::plot::{self, Curve};
use crate::{Fallible, Options, confirmed, heading, peers, timed, uniform_cubes};

pub fn run(options: &Options) -> Fallible {
    let solver = options.solver()?;
    let all_cubes = uniform_cubes(options.cubes)?;
    let [mut ours, mut rob, mut min2phase] =
        ["gradebench", "rob-twophase", "min2phase"].map(Curve::new);
    heading(&[
        "solver",
        "setting",
        "cubes",
        "unanswered",
        "CPU ms a cube",
        "mean quarter turns",
        "standard error",
    ]);

    for &budget in &options.budgets {
        let fewer = options.slow_cubes.filter(|_| budget >= 1000);
        let cubes = &all_cubes[..fewer.unwrap_or(usize::MAX).min(all_cubes.len())];
        let effort = effort_for(&solver, budget, cubes)?;
        let (answers, seconds) = ours_on(&solver, effort, cubes)?;
        record(
            &mut ours,
            &format!("effort {effort}"),
            cubes,
            &answers,
            seconds,
        )?;
        if let Some(program) = &options.rob_twophase {
            let (answers, seconds) = peers::rob_twophase(program, budget, cubes)?;
            record(&mut rob, &format!("{budget} ms"), cubes, &answers, seconds)?;
        }
    }

    // It has no clock: its only setting is the most face turns that it may use.
    min2phase::solve(&peers::facelets(&Cube::solved()), 25);
    for limit in [22, 21, 20] {
        let solve = |cube| {
            let answer = min2phase::solve(&peers::facelets(cube), limit);
            peers::singmaster(answer.split_whitespace()).ok()
        };
        let (answers, seconds) = timed(|| all_cubes.iter().map(solve).collect::<Vec<_>>());
        record(
            &mut min2phase,
            &format!("{limit} face turns"),
            &all_cubes,
            &answers,
            seconds,
        )?;
    }

    match &options.plot {
        Some(path) => plot::draw(path, &[ours, rob, min2phase]),
        None => Ok(()),
    }
}

/// The effort that takes `milliseconds` a cube on this machine, as priced on the first few `cubes`.
fn effort_for(solver: &Solver, milliseconds: u64, cubes: &[Cube]) -> Fallible<u64> {
    let sample = &cubes[..cubes.len().min(10)];
    let (_, seconds) = ours_on(solver, milliseconds, sample)?;
    let taken = seconds * 1e3 / sample.len() as f64;
    Ok((milliseconds as f64 * milliseconds as f64 / taken).round() as u64)
}

/// What we find for each cube with `effort`, and the CPU seconds of them all.
fn ours_on(
    solver: &Solver,
    effort: u64,
    cubes: &[Cube],
) -> Fallible<(Vec<Option<Vec<Move>>>, f64)> {
    let solve = |cube: &Cube| {
        let solution = solver.solve(&cube.pieces()?, effort, &Control::default())?;
        Ok(Some(solution.moves))
    };
    let (answers, seconds) = timed(|| cubes.iter().map(solve).collect::<Fallible<_>>());
    Ok((answers?, seconds))
}

/// Checks the answers, prints their row, and adds their point to `curve`.
fn record(
    curve: &mut Curve,
    setting: &str,
    cubes: &[Cube],
    answers: &[Option<Vec<Move>>],
    seconds: f64,
) -> Fallible {
    let answered = cubes
        .iter()
        .zip(answers)
        .filter_map(|(cube, answer)| Some(confirmed(cube, answer.as_ref()?)));
    let lengths = answered.collect::<Fallible<Vec<_>>>()?;
    let count = lengths.len() as f64;
    let mean = lengths.iter().sum::<usize>() as f64 / count;
    let variance = lengths
        .iter()
        .map(|&length| (length as f64 - mean).powi(2))
        .sum::<f64>()
        / (count - 1.0);
    let milliseconds = seconds * 1e3 / cubes.len() as f64;
    println!(
        "| {} | {setting} | {} | {} | {milliseconds:.2} | {mean:.2} | {:.2} |",
        curve.name,
        cubes.len(),
        cubes.len() - lengths.len(),
        (variance / count).sqrt()
    );
    if milliseconds > 0.0 && !lengths.is_empty() {
        curve.points.push((milliseconds, mean));
    }
    Ok(())
}
