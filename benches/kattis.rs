//! The CPU that grading a Kattis package of many small cases takes, beside `verifyproblem`.
//!
//! `cargo bench --bench kattis -- [--verifyproblem PATH] [--cases N] [--rounds N]`
//!
//! Both tools do the same work on one worker: they compile an input validator and a submission, and
//! for each case validate the input, run the submission and compare its output with the answer.

#[path = "../tests/common/mod.rs"]
mod common;
mod usage;

use std::path::PathBuf;
use std::process::Command;

use clap::Parser;
use common::{Desk, column};
use usage::{measure, median};

const METADATA: &str = "\
problem_format_version: legacy
name: Sum
uuid: 8b0f6c1e-3d52-4c87-9a41-7e5d20c9f6b3
";
const VALIDATOR: &str = r#"#include <stdio.h>
int main(void) {
    int first, second;
    return scanf("%d %d", &first, &second) == 2 && first >= 0 && second >= 0 ? 42 : 43;
}
"#;
const SUBMISSION: &str = r#"#include <stdio.h>
int main(void) {
    int first, second;
    if (scanf("%d %d", &first, &second) == 2) printf("%d\n", first + second);
}
"#;

#[derive(Parser)]
struct Options {
    /// problemtools' verifyproblem, to be measured alongside
    #[arg(long)]
    verifyproblem: Option<PathBuf>,
    #[arg(long, default_value_t = 1000)]
    cases: usize,
    /// The tools take turns this many times, and the median counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn write_package(desk: &Desk, cases: usize) {
    desk.write("sum/problem.yaml", METADATA);
    desk.write(
        "sum/problem_statement/problem.en.tex",
        "\\problemname{Sum}\nAdd two numbers.\n",
    );
    desk.write("sum/input_validators/validate.c", VALIDATOR);
    desk.write("sum/submissions/accepted/sum.c", SUBMISSION);
    for case in 0..cases {
        let group = if case == 0 { "sample" } else { "secret" };
        let (first, second) = (case, case * 7919 % 1000);
        let stem = format!("sum/data/{group}/{case:05}");
        desk.write(&format!("{stem}.in"), format!("{first} {second}\n"));
        desk.write(&format!("{stem}.ans"), format!("{}\n", first + second));
    }
}

fn main() {
    let options = Options::parse();
    let desk = Desk::new();
    write_package(&desk, options.cases);

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for round in 0..options.rounds {
        let run = format!("run-{round}");
        ours.push(measure(desk.command(&format!(
            "run sum --submissions sum/submissions --time-limit 1s --jobs 1 --out {run}"
        ))));
        assert_eq!(
            column(&desk.results(&run), "verdict"),
            vec!["AC"; options.cases]
        );
        if let Some(path) = &options.verifyproblem {
            let mut command = Command::new(path);
            command.arg(desk.path("sum"));
            command.args(["--fixed_timelim", "1", "--parts", "data", "submissions"]);
            theirs.push(measure(command));
        }
    }

    let cases = options.cases;
    println!("| {cases} cases | CPU (s) | wall (s) | CPU ÷ gradebench |\n|---|--:|--:|--:|");
    for (tool, rounds) in [("gradebench", &ours), ("verifyproblem", &theirs)] {
        if !rounds.is_empty() {
            let cpu = median(rounds, |used| used.cpu);
            let wall = median(rounds, |used| used.wall);
            let ratio = cpu / median(&ours, |used| used.cpu);
            println!("| {tool} | {cpu:.2} | {wall:.2} | {ratio:.1} |");
        }
    }
}
