//! A problem of one's own, in Rust: the shortest round trip through some points.
//!
//! With no arguments it grades three solvers through a `Runner`. With any, it is the whole
//! `gradebench` command line, with `tour` beside the built-in problems:
//!
//! ```sh
//! cargo run --example own_problem
//! cargo run --example own_problem -- run tour --seeds 0-999 --solver builtin --solver ./a.out
//! ```

use std::process::ExitCode;

use gradebench::{Dataset, Error, Judgement, ParamValues, Problem, Runner};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn main() -> Result<ExitCode, Error> {
    let tour = Problem::builder("tour")
        .minimise()
        .parameter("n", 20_u16, "how many points")
        .generator(random_points)
        .checker(tour_length)
        .reference(nearest_neighbour)
        .build()?;

    if std::env::args_os().len() > 1 {
        return Ok(gradebench::main_with([tour]));
    }
    let results = Runner::new(Dataset::seeds(&tour, 0..100).param("n", 30))
        .function("nearest", nearest_neighbour)
        .function("left to right", left_to_right)
        .command("as given", "seq 0 29")
        .run()?;
    print!("{results}");
    Ok(ExitCode::SUCCESS)
}

/// An input is a line `X Y` for each point.
fn random_points(seed: u64, params: &ParamValues) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut coordinate = || random.random_range(0..1000);
    let lines = (0..params.get::<u16>("n")).map(|_| format!("{} {}\n", coordinate(), coordinate()));
    lines.collect()
}

fn points(input: &str) -> Vec<[f64; 2]> {
    let numbers = input.split_whitespace().map(|word| word.parse().unwrap());
    Vec::from_iter(numbers).as_chunks().0.to_vec()
}

fn distance(from: [f64; 2], to: [f64; 2]) -> f64 {
    (from[0] - to[0]).hypot(from[1] - to[1])
}

/// An answer lists the points in the order of the trip, counting from 0.
fn tour_length(input: &str, output: &str) -> Judgement {
    let points = points(input);
    let order: Result<Vec<usize>, _> = output.split_whitespace().map(str::parse).collect();
    let Ok(order) = order else {
        return Judgement::wrong("expected only the numbers of points");
    };
    let mut sorted = order.clone();
    sorted.sort();
    if !sorted.into_iter().eq(0..points.len()) {
        return Judgement::wrong("each point must be visited once");
    }
    let legs = order.iter().zip(order.iter().cycle().skip(1));
    let lengths = legs.map(|(&from, &to)| distance(points[from], points[to]));
    Judgement::accepted(lengths.sum())
}

fn answer(order: &[usize]) -> String {
    String::from_iter(order.iter().map(|point| point.to_string() + "\n"))
}

fn nearest_neighbour(input: &str) -> String {
    let points = points(input);
    let mut order = Vec::from_iter(0..points.len());
    for step in 1..order.len() {
        let here = points[order[step - 1]];
        let away = |point: &usize| distance(here, points[*point]);
        order[step..].select_nth_unstable_by(0, |a, b| away(a).total_cmp(&away(b)));
    }
    answer(&order)
}

fn left_to_right(input: &str) -> String {
    let points = points(input);
    let mut order = Vec::from_iter(0..points.len());
    order.sort_by(|&a, &b| points[a][0].total_cmp(&points[b][0]));
    answer(&order)
}
