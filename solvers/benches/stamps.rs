//! Stamps: solving and checking beside only reading and writing the text, and peak memory.
//!
//! Times are of text in memory, written to nowhere, so no system call pads a baseline.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use gradebench_checkers::stamps::{Boards, Lines, Press};
use gradebench_checkers::{Instance, Verdict};
use gradebench_generators::Generator;
use gradebench_generators::stamps::StampsGenerator;
use gradebench_solvers::Control;
use gradebench_solvers::stamps::{Method, solve, write_completion};

/// The contest's longest side. 2-SAT is measured up to it.
const CONTEST_SIDE: u32 = 400;

#[derive(Parser)]
struct Options {
    /// The tables to print
    #[arg(long, value_delimiter = ',', default_value = "time,memory")]
    parts: Vec<Part>,
    /// The sides of the single boards
    #[arg(long, value_delimiter = ',', default_value = "400,4000")]
    sides: Vec<u32>,
    /// How many boards of side 2 the last row has
    #[arg(long, default_value_t = 40_000)]
    boards: u32,
    /// Repeat each row for this many seconds, at least twice, and keep the best times
    #[arg(long, default_value_t = 2.0)]
    seconds: f64,
    /// Run one job on the files in `--folder` and print the peak memory
    #[arg(long, hide = true, requires = "folder")]
    child: Option<Job>,
    #[arg(long, hide = true)]
    folder: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Time,
    Memory,
}

#[derive(Clone, Copy, ValueEnum)]
enum Job {
    Linear,
    TwoSat,
    Check,
}

struct Row {
    side: u32,
    given: Option<u32>,
    boards: u32,
}

impl Row {
    fn name(&self) -> String {
        match self.given {
            Some(given) => format!("N = {}, K = {given}", self.side),
            None => format!("T = {}, N = {}", self.boards, self.side),
        }
    }

    fn generator(&self) -> StampsGenerator {
        let numbers = [
            ("n", Some(self.side)),
            ("k", self.given),
            ("boards", Some(self.boards)),
        ];
        let params = numbers
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?.to_string())));
        let order = ("order".to_owned(), "random".to_owned());
        StampsGenerator::new(&params.chain([order]).collect()).unwrap()
    }
}

fn main() {
    let options = Options::parse();
    if let (Some(job), Some(folder)) = (options.child, &options.folder) {
        return child(job, folder);
    }
    let mut rows = Vec::new();
    for &side in &options.sides {
        let counts = [0, side * side / 2, side * side - 1];
        rows.extend(counts.map(|given| Row {
            side,
            given: Some(given),
            boards: 1,
        }));
    }
    rows.push(Row {
        side: 2,
        given: None,
        boards: options.boards,
    });

    for part in options.parts {
        match part {
            Part::Time => {
                println!(
                    "\n| input | generate, ms | read and write, ms | solve, ms | ratio | read both, ms | check, ms | ratio | 2-SAT, ms |"
                );
                println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
                rows.iter()
                    .for_each(|row| time(row, Duration::from_secs_f64(options.seconds)));
            }
            Part::Memory => {
                println!("\n| input | text in and out, MB | solve, MB | check, MB | 2-SAT, MB |");
                println!("|---|--:|--:|--:|--:|");
                rows.iter().for_each(memory);
            }
        }
    }
}

/// Drops what it is given, in a way that the optimiser cannot see through.
struct Nowhere;

impl Write for Nowhere {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(black_box(bytes).len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn complete(boards: &Boards, method: Method, out: &mut dyn Write) {
    write_completion(boards, method, &Control::default(), out)
        .unwrap()
        .unwrap();
}

fn time(row: &Row, patience: Duration) {
    let generator = row.generator();
    let input = generator.generate(1);
    let parse = |text| black_box(Boards::parse(text).unwrap());
    let boards = parse(&input);
    let answer = solve(&boards, Method::Linear, &Control::default()).unwrap();
    // The checker's baseline reads the same lines, as one input with every press given.
    let planted = generator.planted_answer(1).unwrap();
    let mut both = Lines::for_input(boards.iter().len());
    for (board, rest) in boards.iter().zip(boards.answers(&planted)) {
        both.header(board.side, board.given.len() + rest.len());
        board
            .given
            .iter()
            .chain(&rest)
            .for_each(|&press| both.press(press));
    }
    let both = both.into_string();
    let presses: Vec<Press> = boards.answers(&answer).flatten().collect();
    drop((answer, boards));

    let read_and_write = || {
        parse(&input);
        let mut lines = Lines::default();
        for batch in presses.chunks(1 << 13) {
            batch.iter().for_each(|&press| lines.press(press));
            lines.drain_into(&mut Nowhere).unwrap();
        }
    };
    let jobs: [&dyn Fn(); 6] = [
        &|| drop(black_box(generator.generate(1))),
        &read_and_write,
        &|| complete(&parse(&input), Method::Linear, &mut Nowhere),
        &|| drop(parse(&both)),
        // The planted answer is less orderly than the solver's, and so the harder to check.
        &|| assert_eq!(parse(&input).check(&planted).verdict, Verdict::Accepted),
        &|| complete(&parse(&input), Method::TwoSat, &mut Nowhere),
    ];
    let with_two_sat = row.side <= CONTEST_SIDE;
    let mut best = [f64::INFINITY; 6];
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < 2 || start.elapsed() < patience {
        for (job, best) in jobs
            .iter()
            .zip(&mut best)
            .take(5 + usize::from(with_two_sat))
        {
            let clock = Instant::now();
            job();
            *best = best.min(clock.elapsed().as_secs_f64() * 1e3);
        }
        rounds += 1;
    }
    let [generate, copy, solve, read, check, two_sat] = best;
    println!(
        "| {} | {generate:.2} | {copy:.2} | {solve:.2} | {:.2} | {read:.2} | {check:.2} | {:.2} | {} |",
        row.name(),
        solve / copy,
        check / read,
        if with_two_sat {
            format!("{two_sat:.2}")
        } else {
            String::new()
        }
    );
}

fn memory(row: &Row) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("input"), row.generator().generate(1)).unwrap();
    let peak = |job: &str| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let output = command
            .args(["--child", job, "--folder"])
            .arg(folder.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let (solve, check) = (peak("linear"), peak("check"));
    let two_sat = if row.side <= CONTEST_SIDE {
        peak("two-sat")
    } else {
        String::new()
    };
    let bytes = |name| fs::metadata(folder.path().join(name)).unwrap().len() as f64;
    let text = (bytes("input") + bytes("answer")) / 1e6;
    println!(
        "| {} | {text:.1} | {solve} | {check} | {two_sat} |",
        row.name()
    );
}

/// Does one job from file to file, in a process of its own.
fn child(job: Job, folder: &Path) {
    let boards = Boards::read(&mut File::open(folder.join("input")).unwrap())
        .unwrap()
        .unwrap();
    let answer = folder.join("answer");
    match job {
        Job::Linear => complete(&boards, Method::Linear, &mut File::create(answer).unwrap()),
        Job::TwoSat => complete(&boards, Method::TwoSat, &mut Nowhere),
        Job::Check => {
            let judgement = boards
                .check_stream(&mut File::open(answer).unwrap())
                .unwrap();
            assert_eq!(judgement.verdict, Verdict::Accepted);
        }
    }
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let mut words = status
        .split_whitespace()
        .skip_while(|&word| word != "VmHWM:");
    let kibibytes: f64 = words.nth(1).unwrap().parse().unwrap();
    print!("{:.1}", kibibytes * 1024.0 / 1e6);
}
