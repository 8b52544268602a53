//! Builds of `gradebench`, taking turns on the same cubes, by the CPU time of their commands.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use gradebench_checkers::Instance;
use gradebench_checkers::cube::{Cube, Pieces, read_moves};

use crate::{Fallible, Options, confirmed, heading, peers, scrambled_cubes, uniform_cubes};

/// The new build gets these shares of each effort, and its time for the baseline's length is read between them.
const SHARES: [f64; 3] = [0.2, 0.5, 1.0];
/// How many times the builds take turns at one effort.
const TURNS: usize = 4;
const SCRAMBLE: usize = 18;

const PATTERNS: [(&str, &str); 4] = [
    ("cube in a cube", "F L F U' R U F2 L2 U' L' B D' B' L2 U"),
    (
        "three cubes",
        "U' L' U' F' R2 B' R F U B2 U B' L U' F U R F'",
    ),
    (
        "exchanged rings",
        "B' U' B' L' D B U D2 B U L D' L' U' L2 D",
    ),
    ("python", "F2 R' B' U R' L F' L F' B D' R B L2"),
];

struct Build<'a> {
    program: &'a Path,
    cache: &'a Path,
}

/// What a build did with some cubes.
#[derive(Default)]
struct Trial {
    lengths: Vec<usize>,
    seconds: f64,
}

impl Trial {
    fn add(&mut self, other: Self) {
        self.lengths.extend(other.lengths);
        self.seconds += other.seconds;
    }

    fn mean(&self) -> f64 {
        self.lengths.iter().sum::<usize>() as f64 / self.lengths.len() as f64
    }

    fn milliseconds(&self) -> f64 {
        self.seconds * 1e3 / self.lengths.len() as f64
    }
}

impl Build<'_> {
    fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(self.program);
        command
            .current_dir(folder)
            .env("GRADEBENCH_CACHE", self.cache);
        command
    }

    /// One cube, with no tables yet.
    fn first_cube(&self) -> Fallible<Finished> {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        fs::write(
            folder.path().join("cube.in"),
            uniform_cubes(1)?[0].to_text(),
        )?;
        let empty = Build {
            cache: &folder.path().join("cache"),
            ..*self
        };
        finish(
            empty
                .command(folder.path())
                .args(["solve", "cube", "cube.in"]),
        )
    }

    fn run_standard(&self) -> Fallible<Finished> {
        let folder = tempfile::tempdir()?;
        finish(self.command(folder.path()).args(["run", "standard"]))
    }

    /// One `run` of the built-in solver with `flags`. The answers are replayed here.
    fn solve(&self, cubes: &[Cube], flags: &str) -> Fallible<Trial> {
        let folder = tempfile::tempdir()?;
        let (inputs, out) = (folder.path().join("cubes"), folder.path().join("run"));
        fs::create_dir(&inputs)?;
        for (index, cube) in cubes.iter().enumerate() {
            fs::write(inputs.join(format!("{index}.in")), cube.to_text())?;
        }
        let mut command = self.command(folder.path());
        command.args([
            "run",
            "--problem",
            "cube",
            "--jobs",
            "1",
            "--time-limit",
            "1h",
            "--keep-outputs",
        ]);
        command.arg("--solver").arg(format!("ours=builtin {flags}"));
        command.arg("--out").args([&out, &inputs]);
        let seconds = finish(&mut command)?.cpu;
        let length = |(index, cube)| {
            let answer = fs::read_to_string(out.join(format!("outputs/ours/{index}.out")))?;
            confirmed(cube, &read_moves(&answer)?)
        };
        let lengths = cubes
            .iter()
            .enumerate()
            .map(length)
            .collect::<Fallible<_>>()?;
        Ok(Trial { lengths, seconds })
    }
}

/// What a command printed, and the seconds that it took.
struct Finished {
    stdout: String,
    wall: f64,
    cpu: f64,
}

fn finish(command: &mut Command) -> Fallible<Finished> {
    let (start, before) = (Instant::now(), children_seconds());
    let output = command.output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(Finished {
        stdout: String::from_utf8(output.stdout)?,
        wall: start.elapsed().as_secs_f64(),
        cpu: children_seconds() - before,
    })
}

/// The CPU time of all the children that have been waited for.
fn children_seconds() -> f64 {
    // SAFETY: a `rusage` is plain integers, and `getrusage` writes only into the one that it is given.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    seconds(usage.ru_utime) + seconds(usage.ru_stime)
}

/// The baseline and the new build, with the tables for `flags` built and in memory.
fn builds<'a>(options: &'a Options, flags: &str) -> Fallible<[Build<'a>; 2]> {
    let (Some(baseline), Some(new)) = (&options.baseline, &options.gradebench) else {
        return Err("this part needs --baseline and --gradebench".into());
    };
    let builds = [
        Build {
            program: baseline,
            cache: &options.baseline_cache,
        },
        Build {
            program: new,
            cache: &options.cache,
        },
    ];
    for build in &builds {
        build.solve(&[Cube::solved()], flags)?;
    }
    Ok(builds)
}

pub fn lengths_and_scrambles(options: &Options) -> Fallible {
    let builds = builds(options, "")?;
    lengths(options, &builds)?;
    scrambles(options, &builds)
}

pub fn all_proofs(options: &Options) -> Fallible {
    let flags = format!("--optimal --table-size {}B", options.table_size.0);
    let builds = builds(options, &flags)?;
    let uniform = options.cubes_to_prove()?.into_iter();
    let uniform = uniform.map(|(seed, cube)| (format!("uniform {seed}"), cube));
    proofs(&builds, &flags, uniform.collect())?;
    proofs(&builds, &flags, patterns()?)
}

pub fn waits(options: &Options) -> Fallible {
    let other = options.other_baseline.as_deref().map(|program| Build {
        program,
        cache: &options.baseline_cache,
    });
    heading(&[
        "build",
        "first cube: wall s",
        "CPU s",
        "`run standard`: wall s",
        "CPU s",
        "its cubes' mean score",
    ]);
    for build in other.into_iter().chain(builds(options, "")?) {
        build.solve(&[Cube::solved()], "")?;
        let (standard, first) = (build.run_standard()?, build.first_cube()?);
        // In the summary's last row for the cube, the score follows the count of accepted cases.
        let row = standard
            .stdout
            .lines()
            .rfind(|line| line.starts_with("cube"));
        let mut cells = row
            .unwrap_or_default()
            .split_whitespace()
            .skip_while(|cell| !cell.contains('/'));
        let score = cells
            .nth(1)
            .ok_or("the summary has no score for the cube")?;
        println!(
            "| {} | {:.2} | {:.2} | {:.2} | {:.2} | {score} |",
            build.program.display(),
            first.wall,
            first.cpu,
            standard.wall,
            standard.cpu
        );
    }
    Ok(())
}

fn lengths(options: &Options, [baseline, new]: &[Build<'_>; 2]) -> Fallible {
    heading(&[
        "effort",
        "cubes",
        "baseline: mean length (CPU ms)",
        "new, at 0.2 of the effort",
        "at 0.5",
        "at 1",
        "standard error of a difference",
        "times as fast for that length",
    ]);
    for (&effort, &count) in options.efforts.iter().zip(&options.effort_cubes) {
        let (mut old, mut trials) = (Trial::default(), SHARES.map(|_| Trial::default()));
        for cubes in uniform_cubes(count)?.chunks(count.div_ceil(TURNS).max(1)) {
            old.add(baseline.solve(cubes, &format!("--effort {effort}"))?);
            for (trial, share) in trials.iter_mut().zip(SHARES) {
                trial.add(new.solve(cubes, &format!("--effort {:.0}", effort as f64 * share))?);
            }
        }
        let cell = |trial: &Trial| format!("{:.2} ({:.1})", trial.mean(), trial.milliseconds());
        println!(
            "| {effort} | {count} | {} | {} | {:.2} | {} |",
            cell(&old),
            trials.each_ref().map(cell).join(" | "),
            standard_error(&old, &trials[1]),
            speed_up(&old, &trials),
        );
    }
    Ok(())
}

/// Of the mean difference between two trials on the same cubes.
fn standard_error(one: &Trial, other: &Trial) -> f64 {
    let (count, mean) = (one.lengths.len() as f64, one.mean() - other.mean());
    let pairs = one.lengths.iter().zip(&other.lengths);
    let squares: f64 = pairs
        .map(|(&one, &other)| (one as f64 - other as f64 - mean).powi(2))
        .sum();
    (squares / (count - 1.0) / count).sqrt()
}

/// Between two trials, the length is taken to fall evenly with the logarithm of the time.
fn speed_up(old: &Trial, trials: &[Trial]) -> String {
    let ratio = |trial: &Trial| old.seconds / trial.seconds;
    match trials.iter().position(|trial| trial.mean() <= old.mean()) {
        Some(0) => format!("at least {:.2}", ratio(&trials[0])),
        None => format!("less than {:.2}", ratio(&trials[trials.len() - 1])),
        Some(enough) => {
            let (less, more) = (&trials[enough - 1], &trials[enough]);
            let share = (less.mean() - old.mean()) / (less.mean() - more.mean());
            format!(
                "{:.2}",
                ratio(less).powf(1.0 - share) * ratio(more).powf(share)
            )
        }
    }
}

fn scrambles(options: &Options, builds: &[Build<'_>; 2]) -> Fallible {
    let cubes = scrambled_cubes(SCRAMBLE, options.scrambles)?;
    heading(&[
        "`scramble=18`, default effort",
        "longer than the scramble",
        "of the first 30",
        "CPU ms a cube",
    ]);
    for (name, build) in ["baseline", "new"].into_iter().zip(builds) {
        let trial = build.solve(&cubes, "")?;
        let longer = |count| {
            trial
                .lengths
                .iter()
                .take(count)
                .filter(|&&length| length > SCRAMBLE)
                .count()
        };
        println!(
            "| {name} | {} of {} | {} | {:.1} |",
            longer(cubes.len()),
            cubes.len(),
            longer(30),
            trial.milliseconds()
        );
    }
    Ok(())
}

fn patterns() -> Fallible<Vec<(String, Cube)>> {
    let mut patterns = Vec::new();
    for (name, moves) in PATTERNS {
        let mut cube = Cube::solved();
        peers::singmaster(moves.split(' '))?
            .into_iter()
            .for_each(|turn| cube.turn(turn));
        patterns.push((name.to_owned(), cube));
    }
    let (mut flipped, mut twisted) = (Pieces::SOLVED, Pieces::SOLVED);
    flipped.flips[..4].fill(1);
    twisted.twists[..3].fill(1);
    for (name, pieces) in [
        ("four flipped edges", flipped),
        ("three twisted corners", twisted),
    ] {
        patterns.push((name.to_owned(), Cube::from_pieces(&pieces)));
    }
    Ok(patterns)
}

/// Each time includes verifying the table, so that is shown too: it is the time for the solved cube.
fn proofs(builds: &[Build<'_>; 2], flags: &str, cubes: Vec<(String, Cube)>) -> Fallible {
    if cubes.is_empty() {
        return Ok(());
    }
    heading(&[
        "`--optimal`",
        "distance",
        "baseline CPU s",
        "new CPU s",
        "times as fast",
    ]);
    let row = |name: &str, distance: &str, [old, new]: [f64; 2]| {
        println!(
            "| {name} | {distance} | {old:.2} | {new:.2} | {:.2} |",
            old / new
        );
    };
    let prove = |name: &str, cube: Cube| -> Fallible<[f64; 2]> {
        let cube = [cube];
        let (old, new) = (
            builds[0].solve(&cube, flags)?,
            builds[1].solve(&cube, flags)?,
        );
        assert_eq!(old.lengths, new.lengths, "the builds disagree on {name}");
        row(
            name,
            &old.lengths[0].to_string(),
            [old.seconds, new.seconds],
        );
        Ok([old.seconds, new.seconds])
    };
    prove("start-up alone", Cube::solved())?;
    let mut totals = [0.0; 2];
    for (name, cube) in cubes {
        let seconds = prove(&name, cube)?;
        totals = [totals[0] + seconds[0], totals[1] + seconds[1]];
    }
    row("total", "", totals);
    Ok(())
}
