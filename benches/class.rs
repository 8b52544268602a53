//! The CPU that grading a class again takes, as a share of the first time.
//!
//! `cargo bench --bench class -- [--students N] [--cases N] [--rounds N]`
//!
//! Each student has a different C++ program in a Moodle download. Each round starts with an empty
//! cache of builds.

#[allow(dead_code, reason = "a benchmark uses only some of the helpers")]
#[path = "../tests/cli/common.rs"]
mod common;
mod usage;

use clap::Parser;
use common::{TestDir, column};
use usage::{measure, median};

#[derive(Parser)]
struct Options {
    #[arg(long, default_value_t = 30)]
    students: usize,
    #[arg(long, default_value_t = 20)]
    cases: usize,
    /// The median of this many counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn hand_in(dir: &TestDir, student: usize, attempt: usize) {
    let source = format!(
        "#include <iostream>\n#include <vector>\n\
         int author = {student}, attempt = {attempt};\n\
         int main() {{ std::vector<int> n(2); std::cin >> n[0] >> n[1]; std::cout << n[0] + n[1]; }}\n"
    );
    let folder = format!("download/Student {student}_{student}_assignsubmission_file");
    dir.write(&format!("{folder}/sum.cpp"), source);
}

/// The CPU seconds of the first run, a regrade, and a second run.
fn round(options: &Options) -> [f64; 3] {
    let dir = TestDir::new();
    for case in 0..options.cases {
        dir.write(&format!("tests/{case}.in"), format!("{case} 1\n"));
        dir.write(&format!("tests/{case}.ans"), format!("{}\n", case + 1));
    }
    (0..options.students).for_each(|student| hand_in(&dir, student, 1));
    let cpu = |out, flags| {
        let mut command = dir.command(&format!(
            "run tests --submissions download --sandbox --out {out} {flags}"
        ));
        command.env("GRADEBENCH_CACHE", dir.path("cache"));
        let cpu = measure(command).cpu;
        let accepted = vec!["AC"; options.students * options.cases];
        assert_eq!(column(&dir.results(out), "verdict"), accepted);
        cpu
    };
    let first = cpu("first", "");
    hand_in(&dir, 0, 2);
    [first, cpu("first", "--regrade"), cpu("second", "")]
}

fn main() {
    let options = Options::parse();
    let rounds = Vec::from_iter((0..options.rounds).map(|_| round(&options)));
    let (students, cases) = (options.students, options.cases);
    println!(
        "| {students} students, {cases} cases | CPU (s) | share of the first run |\n|---|--:|--:|"
    );
    let jobs = [
        "first run",
        "regrade after one resubmission",
        "second run, unchanged",
    ];
    for (job, name) in jobs.iter().enumerate() {
        let cpu = median(&rounds, |cpu| cpu[job]);
        let share = median(&rounds, |cpu| cpu[job] / cpu[0]);
        println!("| {name} | {cpu:.2} | {share:.3} |");
    }
}
