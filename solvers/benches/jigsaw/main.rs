//! The jigsaw solver's benchmarks, as Markdown tables. Every answer is checked.

mod baseline;
mod peer;
mod plain;
mod sat;
mod trial;

use std::error::Error;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Parser, Subcommand};
use gradebench_checkers::jigsaw::Puzzle;
use gradebench_checkers::{Instance, decode};

use self::trial::{Board, Solver, Tally, ours, timed};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

#[derive(Parser)]
struct Options {
    #[command(subcommand)]
    part: Option<Part>,
    /// Boards for each row or cell [default: 20, and 5 in the map]
    #[arg(long, global = true)]
    boards: Option<u64>,
    /// The first board's seed; the solver was tuned on seeds below 20000
    #[arg(long, global = true, default_value_t = 1_000_000)]
    seed: u64,
    /// Seconds for each board
    #[arg(long, global = true, default_value_t = 1.0)]
    limit: f64,
    /// Threads for each board
    #[arg(long, global = true, default_value_t = 1)]
    threads: usize,
    /// Passed by `cargo bench`
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

/// Without a part: `table` and `large`.
#[derive(Subcommand)]
enum Part {
    /// Square boards by their number of letters, with peak memory
    Table {
        #[arg(long, default_value_t = 10)]
        side: usize,
        /// [default: 1 to 7 and 12 to 26]
        #[arg(long, value_delimiter = ',')]
        letters: Vec<usize>,
    },
    /// Every shape up to a side, each with its worst number of letters
    Shapes {
        #[arg(long, default_value_t = 7)]
        side: usize,
    },
    /// Boards past the contest's size
    Large,
    /// Boards from files
    Files { paths: Vec<PathBuf> },
    /// Two builds of gradebench, taking turns on square boards and on files
    Baseline {
        /// The earlier binary
        baseline: PathBuf,
        /// The binary to compare with it
        gradebench: PathBuf,
        paths: Vec<PathBuf>,
        #[arg(long, default_value_t = 10)]
        side: usize,
        #[arg(long, value_delimiter = ',')]
        letters: Vec<usize>,
        /// Give each file a second row: so many copies with the pieces turned and shuffled and the letters renamed
        #[arg(long, default_value_t = 0)]
        variants: u64,
    },
    /// Placements a second on one board
    Rate {
        /// [default: a generated 10 x 10 with 10 letters and 4 frame letters]
        path: Option<PathBuf>,
        /// `run_dfs_codegen_jit` of raphael-anjou/eternity2, built for this board's size
        #[arg(long)]
        peer: Option<PathBuf>,
    },
    /// The share solved by size and letters: ours, a plain row-major search, and SAT
    Map {
        #[arg(long, value_delimiter = ',', default_value = "4,6,8,10,12")]
        sides: Vec<usize>,
        #[arg(
            long,
            value_delimiter = ',',
            default_value = "2,4,6,7,8,10,12,14,18,26"
        )]
        letters: Vec<usize>,
        /// The CaDiCaL program; without it there is no map for SAT
        #[arg(long)]
        cadical: Option<PathBuf>,
    },
}

fn main() -> Result {
    let options = Options::parse();
    match &options.part {
        None => options.table(10, &[]).and_then(|()| options.large()),
        Some(Part::Table { side, letters }) => options.table(*side, letters),
        Some(Part::Shapes { side }) => options.shapes(*side),
        Some(Part::Large) => options.large(),
        Some(Part::Files { paths }) => options.files(paths),
        Some(Part::Baseline {
            baseline,
            gradebench,
            paths,
            side,
            letters,
            variants,
        }) => {
            let generated = letters.iter().map(|&letters| {
                let board = Board::square(*side, letters);
                let puzzles = options.seeds().map(|seed| board.puzzle(seed));
                Ok((
                    format!("{board}, {letters} letters"),
                    puzzles.collect::<Result<_>>()?,
                ))
            });
            let mut sets: Vec<_> = generated.collect::<Result<_>>()?;
            for path in paths {
                let (name, puzzle) = (path.display().to_string(), read(path)?);
                let seeds = options.seed..options.seed + variants;
                let variants: Vec<_> = seeds.map(|seed| baseline::variant(&puzzle, seed)).collect();
                sets.push((name.clone(), vec![puzzle]));
                if !variants.is_empty() {
                    sets.push((format!("{name}, turned and renamed"), variants));
                }
            }
            baseline::compare([baseline, gradebench], &sets, options.limit())
        }
        Some(Part::Rate { path, peer }) => {
            let generated = || {
                Board {
                    frame_letters: 4,
                    ..Board::square(10, 10)
                }
                .puzzle(options.seed)
            };
            peer::rates(
                &path.as_deref().map_or_else(generated, read)?,
                peer.as_deref(),
                options.limit(),
            )
        }
        Some(Part::Map {
            sides,
            letters,
            cadical,
        }) => {
            options.map("gradebench", &ours(options.threads), sides, letters)?;
            options.map("Plain row-major search", &plain::solve, sides, letters)?;
            cadical.as_ref().map_or(Ok(()), |cadical| {
                options.map(
                    "SAT on CaDiCaL",
                    &|puzzle, limit| sat::solve(cadical, puzzle, limit),
                    sides,
                    letters,
                )
            })
        }
    }
}

impl Options {
    fn limit(&self) -> Duration {
        Duration::from_secs_f64(self.limit)
    }

    fn seeds(&self) -> Range<u64> {
        self.seed..self.seed + self.boards.unwrap_or(20)
    }

    fn tally(&self, board: Board) -> Result<Tally> {
        let mut tally = Tally::default();
        for seed in self.seeds() {
            tally.add(timed(
                &ours(self.threads),
                &board.puzzle(seed)?,
                self.limit(),
            )?);
        }
        Ok(tally)
    }

    fn table(&self, side: usize, letters: &[usize]) -> Result {
        let usual = Vec::from_iter((1..=7).chain(12..=26));
        let letters = if letters.is_empty() { &usual } else { letters };
        self.rows(letters.iter().map(|&letters| Board::square(side, letters)))
    }

    fn large(&self) -> Result {
        let boards = [
            (12, 26),
            (16, 6),
            (30, 1),
            (30, 2),
            (30, 4),
            (64, 2),
            (64, 4),
        ];
        self.rows(
            boards
                .into_iter()
                .map(|(side, letters)| Board::square(side, letters)),
        )
    }

    fn rows(&self, boards: impl Iterator<Item = Board>) -> Result {
        let solved = format!("solved in {} s", self.limit);
        header(&[
            "board",
            "letters",
            &solved,
            "median ms",
            "slowest ms",
            "peak MB",
        ]);
        for board in boards {
            // Linux starts the peak afresh from what is resident now.
            std::fs::write("/proc/self/clear_refs", "5")?;
            let tally = self.tally(board)?;
            println!(
                "| {board} | {} | {tally} | {} | {:.1} |",
                board.letters,
                tally.times(),
                peak_megabytes()?
            );
        }
        Ok(())
    }

    fn shapes(&self, side: usize) -> Result {
        let solved = format!("solved in {} s", self.limit);
        header(&[
            "board",
            "worst letters, of 1 to 26",
            &solved,
            "median ms",
            "slowest ms",
        ]);
        for cols in 1..=side {
            for rows in 1..=cols {
                let tallies = (1..=26).map(|letters| {
                    let board = Board {
                        rows,
                        ..Board::square(cols, letters)
                    };
                    Ok((board, self.tally(board)?))
                });
                let tallies = tallies.collect::<Result<Vec<_>>>()?;
                if let Some((board, tally)) =
                    tallies.iter().max_by_key(|(_, tally)| tally.badness())
                {
                    println!(
                        "| {board} | {} | {tally} | {} |",
                        board.letters,
                        tally.times()
                    );
                }
            }
        }
        Ok(())
    }

    fn files(&self, paths: &[PathBuf]) -> Result {
        header(&["file", "threads", "seconds"]);
        for path in paths {
            let time = timed(&ours(self.threads), &read(path)?, self.limit())?;
            let seconds = time.map_or(format!("over {}", self.limit), |time| {
                format!("{:.3}", time.as_secs_f64())
            });
            println!(
                "| {} | {} | {seconds} |",
                path.file_name().unwrap_or_default().display(),
                self.threads
            );
        }
        Ok(())
    }

    fn map(&self, name: &str, solver: &Solver, sides: &[usize], letters: &[usize]) -> Result {
        const GIVE_UP_AFTER: usize = 2;
        println!(
            "\n{name}: solved in {} s / tried. A cell ends if its first {GIVE_UP_AFTER} boards both fail.",
            self.limit
        );
        let names: Vec<_> = letters.iter().map(usize::to_string).collect();
        header(&Vec::from_iter(
            ["board \\ letters"]
                .into_iter()
                .chain(names.iter().map(String::as_str)),
        ));
        for &side in sides {
            let mut row = format!("| {side} × {side} |");
            for &letters in letters {
                let mut tally = Tally::default();
                for seed in self.seed..self.seed + self.boards.unwrap_or(5) {
                    tally.add(timed(
                        solver,
                        &Board::square(side, letters).puzzle(seed)?,
                        self.limit(),
                    )?);
                    if tally.solved.is_empty() && tally.failed == GIVE_UP_AFTER {
                        break;
                    }
                }
                row += &format!(" {tally} |");
            }
            println!("{row}");
        }
        Ok(())
    }
}

fn header(columns: &[&str]) {
    println!(
        "\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}

fn read(path: &Path) -> Result<Puzzle> {
    let bytes = std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(Puzzle::parse(&decode(&bytes))?)
}

/// The most that this whole process has had resident.
fn peak_megabytes() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let mut words = status
        .split_whitespace()
        .skip_while(|&word| word != "VmHWM:");
    Ok(words
        .nth(1)
        .ok_or("no peak in the process's status")?
        .parse::<f64>()?
        * 1024.0
        / 1e6)
}
