//! Two builds of `gradebench`, taking turns on the same boards, each on one core.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use gradebench_checkers::jigsaw::{Edge, Piece, Puzzle, write_input};
use gradebench_checkers::{Instance, Verdict};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::trial::Tally;
use crate::{Result, header};

/// Prints a row for each set of boards. The `builds` are the baseline and the new one.
pub fn compare(builds: [&Path; 2], sets: &[(String, Vec<Puzzle>)], limit: Duration) -> Result {
    header(&[
        "boards",
        "baseline: solved",
        "median ms",
        "slowest ms",
        "new: solved",
        "median ms",
        "slowest ms",
        "solved by both",
        "on those, times as fast (geometric mean)",
        "standard error of its logarithm",
        "time for each board solved, new ÷ baseline",
    ]);
    for (name, puzzles) in sets {
        let (mut tallies, mut logs) = (<[Tally; 2]>::default(), Vec::new());
        for puzzle in puzzles {
            let times = [
                solve(builds[0], puzzle, limit)?,
                solve(builds[1], puzzle, limit)?,
            ];
            for (tally, time) in tallies.iter_mut().zip(times) {
                tally.add(time);
            }
            if let [Some(old), Some(new)] = times {
                logs.push(old.div_duration_f64(new).ln());
            }
        }
        // A board that runs out of time counts towards the time, but not towards the boards.
        let [old, new] = tallies.each_ref().map(|tally| {
            let spent = tally.solved.iter().sum::<Duration>() + limit * tally.failed as u32;
            spent.as_secs_f64() / tally.solved.len() as f64
        });
        let means = format!("{new:.3} s ÷ {old:.3} s = {:.2}", new / old);
        let [old, new] = tallies.map(|tally| format!("{tally} | {}", tally.times()));
        println!(
            "| {name} | {old} | {new} | {} | {} | {means} |",
            logs.len(),
            ratio(&logs)
        );
    }
    Ok(())
}

/// The same puzzle after a quarter turn, with its letters renamed, and its pieces turned and listed in another order.
pub fn variant(puzzle: &Puzzle, seed: u64) -> Puzzle {
    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let edges = puzzle.pieces().iter().flat_map(|piece| piece.edges);
    let last = edges.map(Edge::index).max().unwrap_or(0);
    let mut names = Vec::from_iter((0..=last).flat_map(Edge::from_index));
    names[1..].shuffle(random);
    let mut pieces = Vec::from_iter(puzzle.pieces().iter().map(|&piece| {
        let edges = piece.edges.map(|edge| names[edge.index()]);
        Piece { edges, ..piece }.turned(random.random_range(0..4))
    }));
    pieces.shuffle(random);
    let text = write_input(puzzle.cols(), puzzle.rows(), &pieces);
    Puzzle::parse(&text).expect("the serials are the puzzle's own")
}

/// Two cells, with a dash for what too few `logs` cannot give.
fn ratio(logs: &[f64]) -> String {
    let count = logs.len() as f64;
    let mean = logs.iter().sum::<f64>() / count;
    let squares: f64 = logs.iter().map(|log| (log - mean).powi(2)).sum();
    let cells = [mean.exp(), (squares / (count - 1.0) / count).sqrt()];
    let cell = |value: f64| match value.is_nan() {
        true => "–".to_owned(),
        false => format!("{value:.2}"),
    };
    cells.map(cell).join(" | ")
}

/// How long the whole command took, if its answer came within `limit`. A wrong one is an error.
fn solve(program: &Path, puzzle: &Puzzle, limit: Duration) -> Result<Option<Duration>> {
    let input = tempfile::NamedTempFile::new()?;
    fs::write(&input, puzzle.to_text())?;
    let mut command = Command::new(program);
    command.args(["solve", "jigsaw", "--jobs", "1", "--time-limit"]);
    command
        .arg(format!("{}ms", limit.as_millis()))
        .arg(input.path());
    let start = Instant::now();
    let output = command.output()?;
    let time = start.elapsed();
    if time > limit {
        return Ok(None);
    }
    let judgement = puzzle.check(str::from_utf8(&output.stdout)?);
    match judgement.verdict {
        Verdict::Accepted => Ok(Some(time)),
        _ => Err(format!(
            "{}\n{}",
            judgement.message,
            String::from_utf8_lossy(&output.stderr)
        )
        .into()),
    }
}
