//! The cube's solver and prover, alone or beside their peers. Prints Markdown tables.

mod baseline;
mod known;
mod lengths;
mod peers;
mod plot;
mod reads;

use std::error::Error;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use bytesize::ByteSize;
use clap::{Parser, ValueEnum};
use gradebench_checkers::Instance;
use gradebench_checkers::cube::{Cube, Move};
use gradebench_generators::cube::CubeGenerator;
use gradebench_generators::{Generator, Params};
use gradebench_solvers::Control;
use gradebench_solvers::cube::{Cache, Prover, Solver};
use rustix::time::{ClockId, clock_gettime};

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Mean length against CPU time
    Lengths,
    /// The size and build time of the solver's tables
    Tables,
    /// The same for the prover's table
    ProverTable,
    /// `gradebench solve cube` as a fresh process; needs --gradebench
    Fresh,
    /// Proofs of uniform cubes, on one core
    Optimal,
    /// Answers against published distances; needs --known
    Known,
    /// Random reads a second from memory of the tables' sizes, beside the searches' lookups
    Reads,
    /// How many uniform cubes get their optimum within a second
    Second,
    /// Lengths and scrambles, two builds taking turns; needs --baseline and --gradebench
    Baseline,
    /// The first cube and `run standard`, for those builds and any --other-baseline
    Waits,
    /// `--optimal` for the two builds
    Proofs,
}

/// Paths should be absolute, since cargo runs this in the crate's folder.
#[derive(Parser)]
struct Options {
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "lengths,tables,fresh,optimal,known"
    )]
    parts: Vec<Part>,
    /// The folder of cached tables
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/cube-tables"))]
    cache: PathBuf,
    /// Threads for building tables, and for the proofs in `known` and `second`
    #[arg(long, default_value_t = 2)]
    threads: usize,
    /// Milliseconds a cube, in `lengths`
    #[arg(long, value_delimiter = ',', default_value = "1,10,100,1000")]
    budgets: Vec<u64>,
    /// Cubes in `lengths`
    #[arg(long, default_value_t = 200)]
    cubes: usize,
    /// Fewer cubes, for budgets of a second or more
    #[arg(long)]
    slow_cubes: Option<usize>,
    /// Where to write the SVG plot of `lengths`
    #[arg(long)]
    plot: Option<PathBuf>,
    /// rob-twophase, built with -DQT; its table lies beside it
    #[arg(long)]
    rob_twophase: Option<PathBuf>,
    /// Uniform cubes to prove, in `optimal`, `second` and `proofs`
    #[arg(long, default_value_t = 10)]
    optimal_cubes: usize,
    /// The seed of the first of them
    #[arg(long, default_value_t = 0)]
    optimal_seed: usize,
    /// The limit on the prover's table
    #[arg(long, default_value_t = ByteSize(Prover::DEFAULT_TABLE_BYTES))]
    table_size: ByteSize,
    /// nxopt, built with -DQUARTER; its table lies beside it
    #[arg(long)]
    nxopt: Option<PathBuf>,
    /// The gradebench binary
    #[arg(long)]
    gradebench: Option<PathBuf>,
    /// An earlier gradebench binary to compare that with
    #[arg(long)]
    baseline: Option<PathBuf>,
    /// One more binary for `waits`
    #[arg(long)]
    other_baseline: Option<PathBuf>,
    /// The earlier binaries' folder of cached tables
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/cube-tables-baseline"))]
    baseline_cache: PathBuf,
    /// The efforts in `baseline`
    #[arg(long, value_delimiter = ',', default_value = "10,100,1000")]
    efforts: Vec<u64>,
    /// The cubes for each of those
    #[arg(long, value_delimiter = ',', default_value = "1000,400,100")]
    effort_cubes: Vec<usize>,
    /// Scrambled cubes in `baseline`
    #[arg(long, default_value_t = 300)]
    scrambles: usize,
    /// A table with a header and the tab-separated columns source, name, scramble and distance
    #[arg(long)]
    known: Option<PathBuf>,
    /// How many of its cubes at distances 19 to 22 to prove, besides all nearer ones
    #[arg(long, default_value_t = 20)]
    known_longer: usize,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    fn control(&self) -> Control<'static> {
        Control {
            threads: self.threads,
            ..Control::default()
        }
    }

    fn solver(&self) -> Fallible<Solver> {
        let solver = Solver::open(&Cache::new(self.cache.clone()), &self.control())?;
        solver.warm();
        Ok(solver)
    }

    /// The cubes to prove, each with its seed.
    fn cubes_to_prove(&self) -> Fallible<Vec<(usize, Cube)>> {
        let cubes = uniform_cubes(self.optimal_seed + self.optimal_cubes)?;
        Ok(cubes
            .into_iter()
            .enumerate()
            .skip(self.optimal_seed)
            .collect())
    }

    fn prover(&self) -> Fallible<Prover> {
        Ok(Prover::open(
            &Cache::new(self.cache.clone()),
            self.table_size.0,
            &self.control(),
        )?)
    }
}

fn main() -> Fallible {
    let options = Options::parse();
    for part in &options.parts {
        match part {
            Part::Lengths => lengths::run(&options)?,
            Part::Tables => build(&options, |cache| {
                Ok(Solver::open(cache, &options.control()).map(drop)?)
            })?,
            Part::ProverTable => build(&options, |cache| {
                Ok(Prover::open(cache, options.table_size.0, &options.control()).map(drop)?)
            })?,
            Part::Fresh => fresh(&options)?,
            Part::Optimal => optimal(&options)?,
            Part::Known => known::run(&options)?,
            Part::Reads => reads::run(&options)?,
            Part::Second => second(&options)?,
            Part::Baseline => baseline::lengths_and_scrambles(&options)?,
            Part::Waits => baseline::waits(&options)?,
            Part::Proofs => baseline::all_proofs(&options)?,
        }
    }
    Ok(())
}

fn heading(columns: &[&str]) {
    println!(
        "\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}

/// What `job` returns, and the CPU seconds that this process spends on it.
fn timed<T>(job: impl FnOnce() -> T) -> (T, f64) {
    let now = || {
        let time = clock_gettime(ClockId::ProcessCPUTime);
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    };
    let start = now();
    (job(), now() - start)
}

fn uniform_cubes(count: usize) -> Fallible<Vec<Cube>> {
    scrambled_cubes(0, count)
}

fn scrambled_cubes(turns: usize, count: usize) -> Fallible<Vec<Cube>> {
    let generator =
        CubeGenerator::new(&Params::from([("scramble".to_owned(), turns.to_string())]))?;
    (0..count as u64)
        .map(|seed| Ok(Cube::parse(&generator.generate(seed))?))
        .collect()
}

/// The length of `moves`, once the checker's stickers agree that they solve `cube`.
fn confirmed(cube: &Cube, moves: &[Move]) -> Fallible<usize> {
    let mut cube = Cube::from_pieces(&cube.pieces()?);
    moves.iter().for_each(|&turn| cube.turn(turn));
    if cube == Cube::solved() {
        Ok(moves.len())
    } else {
        Err("an answer does not solve its cube".into())
    }
}

fn build(options: &Options, open: impl Fn(&Cache) -> Fallible) -> Fallible {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let cache = Cache::new(folder.path().to_owned());
    let start = Instant::now();
    let (opened, cpu) = timed(|| open(&cache));
    let wall = start.elapsed().as_secs_f64();
    opened?;
    let files = cache.list()?;
    let purposes: Vec<_> = files.iter().map(|file| file.purpose.as_str()).collect();
    let size = ByteSize(files.iter().map(|file| file.bytes).sum())
        .display()
        .si();
    heading(&["tables for", "size", "threads", "wall s", "CPU s"]);
    println!(
        "| {} | {size} | {} | {wall:.1} | {cpu:.1} |",
        purposes.join(", "),
        options.threads
    );
    Ok(())
}

fn fresh(options: &Options) -> Fallible {
    let Some(gradebench) = &options.gradebench else {
        return Ok(());
    };
    options.solver()?;
    let input = tempfile::NamedTempFile::new()?;
    let mut times = Vec::new();
    for cube in uniform_cubes(21)? {
        fs::write(&input, cube.to_text())?;
        let mut command = Command::new(gradebench);
        command
            .args(["solve", "cube"])
            .arg(input.path())
            .env("GRADEBENCH_CACHE", &options.cache);
        let start = Instant::now();
        let output = command.output()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
        confirmed(
            &cube,
            &gradebench_checkers::cube::read_moves(str::from_utf8(&output.stdout)?)?,
        )?;
    }
    times.sort_by(f64::total_cmp);
    heading(&["fresh process", "runs", "median wall ms", "worst wall ms"]);
    println!(
        "| `solve cube` | {} | {:.1} | {:.1} |",
        times.len(),
        times[times.len() / 2],
        times[times.len() - 1]
    );
    Ok(())
}

/// The limit is by the clock, so this part needs an idle core.
fn second(options: &Options) -> Fallible {
    let (solver, prover) = (options.solver()?, options.prover()?);
    let mut optima = 0;
    for (_, cube) in options.cubes_to_prove()? {
        let (pieces, start) = (cube.pieces()?, Instant::now());
        let control = Control {
            stop: &|| start.elapsed().as_secs() >= 1,
            ..Control::default()
        };
        let found = solver.solve(&pieces, u64::MAX, &control)?;
        let shortest = prover.solve(&solver, &pieces, &options.control())?;
        optima += usize::from(confirmed(&cube, &found.moves)? == shortest.moves.len());
    }
    heading(&["uniform cubes", "optimum within 1 s"]);
    println!("| {} | {optima} |", options.optimal_cubes);
    Ok(())
}

fn optimal(options: &Options) -> Fallible {
    let (solver, prover) = (options.solver()?, options.prover()?);
    let mut nxopt = options
        .nxopt
        .as_deref()
        .map(peers::Nxopt::start)
        .transpose()?;
    let cubes = options.cubes_to_prove()?;
    let (mut ours, mut theirs) = (0.0, None);
    let shown =
        |seconds: Option<f64>| seconds.map_or(String::new(), |seconds| format!("{seconds:.2}"));
    heading(&["cube", "distance", "gradebench CPU s", "nxopt CPU s"]);
    for (seed, cube) in &cubes {
        let pieces = cube.pieces()?;
        let (solution, seconds) = timed(|| prover.solve(&solver, &pieces, &Control::default()));
        let distance = confirmed(cube, &solution?.moves)?;
        // The peer is given the cube as a scramble, from a rough solution.
        let rough = solver.solve(&pieces, 0, &Control::default())?.moves;
        let peer = nxopt
            .as_mut()
            .map(|nxopt| nxopt.distance(&rough))
            .transpose()?;
        if let Some((peer_distance, peer_seconds)) = peer {
            assert_eq!(distance, peer_distance, "the two disagree on cube {seed}");
            *theirs.get_or_insert(0.0) += peer_seconds / cubes.len() as f64;
        }
        ours += seconds / cubes.len() as f64;
        println!(
            "| {seed} | {distance} | {seconds:.2} | {} |",
            shown(peer.map(|(_, seconds)| seconds))
        );
    }
    println!("| mean | | {ours:.2} | {} |", shown(theirs));
    Ok(())
}
