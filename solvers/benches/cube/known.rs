//! Answers against a table of published distances.

use std::collections::BTreeMap;

use gradebench_checkers::cube::Cube;

use crate::{Fallible, Options, confirmed, heading, peers};

const EFFORT: u64 = 10;

pub fn run(options: &Options) -> Fallible {
    let Some(path) = &options.known else {
        return Ok(());
    };
    let text = std::fs::read_to_string(path)?;
    let mut by_distance: BTreeMap<usize, Vec<(&str, Cube)>> = BTreeMap::new();
    for line in text.lines().skip(1).filter(|line| !line.trim().is_empty()) {
        let [_, name, scramble, distance] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("expected four columns, found {line:?}").into());
        };
        let mut cube = Cube::solved();
        peers::singmaster(scramble.split_whitespace())?
            .into_iter()
            .for_each(|turn| cube.turn(turn));
        by_distance
            .entry(distance.trim().parse()?)
            .or_default()
            .push((name, cube));
    }

    let (solver, prover, control) = (options.solver()?, options.prover()?, options.control());
    heading(&[
        "distance",
        "cubes",
        "mean length at effort 10",
        "marked optimal",
        "proved by `--optimal`",
    ]);
    for (&distance, cubes) in &by_distance {
        let (mut total, mut marked) = (0, 0);
        for (name, cube) in cubes {
            let solution = solver.solve(&cube.pieces()?, EFFORT, &control)?;
            let length = confirmed(cube, &solution.moves)?;
            assert!(
                length >= distance && length % 2 == distance % 2,
                "{name} got {length}"
            );
            assert!(
                !solution.optimal || length == distance,
                "{name} got a false proof"
            );
            (total, marked) = (total + length, marked + usize::from(solution.optimal));
        }
        let proofs = match distance {
            ..=18 => cubes.len(),
            19..=22 => options.known_longer.div_ceil(4).min(cubes.len()),
            _ => 0,
        };
        // Spread over the table, to take in each of its sources.
        for (name, cube) in (0..proofs).map(|proof| &cubes[proof * cubes.len() / proofs]) {
            let solution = prover.solve(&solver, &cube.pieces()?, &control)?;
            assert_eq!(
                (confirmed(cube, &solution.moves)?, solution.optimal),
                (distance, true),
                "{name}"
            );
        }
        println!(
            "| {distance} | {} | {:.2} | {marked} | {proofs} |",
            cubes.len(),
            total as f64 / cubes.len() as f64
        );
    }
    Ok(())
}
