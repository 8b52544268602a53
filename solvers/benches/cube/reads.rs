//! The machine's limit: random reads a second from memory of the tables' sizes, beside the searches' lookups.

use std::hint::black_box;

use bytesize::ByteSize;
use gradebench_checkers::cube::Pieces;
use gradebench_solvers::cube::{Cache, Solution};
use gradebench_solvers::{Control, Unsolved};
use memmap2::MmapMut;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Fallible, Options, heading, timed, uniform_cubes};

const READS: usize = 5_000_000;
const EFFORT: u64 = 100;

pub fn run(options: &Options) -> Fallible {
    let (solver, prover) = (options.solver()?, options.prover()?);
    let cubes = uniform_cubes(2)?;
    let pieces = cubes
        .iter()
        .map(|cube| cube.pieces())
        .collect::<Result<Vec<_>, _>>()?;
    let rate = |solve: &dyn Fn(&Pieces) -> Result<Solution, Unsolved>| -> Fallible<f64> {
        let lookups = |cube| solve(cube).map(|solution| solution.lookups);
        let (lookups, seconds) = timed(|| pieces.iter().map(lookups).sum::<Result<u64, _>>());
        Ok(lookups? as f64 / seconds)
    };
    let quick = rate(&|cube| solver.solve(cube, EFFORT, &Control::default()))?;
    let proofs = rate(&|cube| prover.solve(&solver, cube, &Control::default()))?;

    let files = Cache::new(options.cache.clone()).list()?;
    let size_of = |purpose: &str, most: u64| {
        let sizes = files
            .iter()
            .filter(|file| file.purpose == purpose)
            .map(|file| file.bytes);
        sizes
            .filter(|&bytes| bytes <= most)
            .max()
            .ok_or("a table is not in the cache")
    };
    heading(&[
        "search",
        "table",
        "million reads a second, small pages",
        "huge pages",
        "million lookups a second",
    ]);
    for (search, bytes, rate) in [
        ("quick", size_of("short solutions", u64::MAX)?, quick),
        (
            "`--optimal`, with its quick searches",
            size_of("proofs of the optimum", options.table_size.0)?,
            proofs,
        ),
    ] {
        let [small, huge] = [false, true].map(|huge| reads_a_second(bytes as usize, huge));
        let huge = huge?.map_or("not on this system".to_owned(), |rate| {
            format!("{:.1}", rate / 1e6)
        });
        let size = ByteSize(bytes).display().si();
        println!(
            "| {search} | {size} | {:.1} | {huge} | {:.1} |",
            small?.unwrap_or_default() / 1e6,
            rate / 1e6
        );
    }
    Ok(())
}

/// No read depends on another, so the processor overlaps as many as it can.
fn reads_a_second(bytes: usize, huge: bool) -> Fallible<Option<f64>> {
    if huge && !cfg!(target_os = "linux") {
        return Ok(None);
    }
    let mut memory = MmapMut::map_anon(bytes)?;
    #[cfg(target_os = "linux")]
    memory.advise(if huge {
        memmap2::Advice::HugePage
    } else {
        memmap2::Advice::NoHugePage
    })?;
    memory.fill(1);
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let places: Vec<usize> = (0..READS).map(|_| random.random_range(0..bytes)).collect();
    let memory = black_box(&memory[..]);
    let (_, seconds) =
        timed(|| black_box(places.iter().fold(0, |sum, &place| sum ^ memory[place])));
    Ok(Some(READS as f64 / seconds))
}
