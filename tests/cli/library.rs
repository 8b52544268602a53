//! The Rust interface, used as another crate would. Nothing here prepares the test's own executable
//! to start programs.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use gradebench::picture::{Picture, Tile, Window};
use gradebench::{Dataset, Error, Judgement, Problem, ProblemBuilder, Results, Runner, Verdict};

use crate::common::{TestDir, column};

/// The input is the seed plus `offset`, and the answer is twice that.
fn doubling() -> ProblemBuilder {
    Problem::builder("double")
        .parameter("offset", 0_u64, "added to the seed")
        .generator(|seed, params| format!("{}\n", seed + params.get::<u64>("offset")))
        .checker(|input, output| match output.trim() == double(input) {
            true => Judgement::new(Verdict::Accepted, ""),
            false => Judgement::wrong("not twice the input"),
        })
}

fn number(text: &str) -> u64 {
    text.trim().parse().unwrap()
}

fn double(input: &str) -> String {
    (2 * number(input)).to_string()
}

fn runner(problem: ProblemBuilder) -> Runner {
    Runner::new(Dataset::seeds(&problem.build().unwrap(), 0..3))
}

fn verdicts(results: &Results, solver: &str) -> String {
    let rows = results.rows().unwrap().into_iter();
    let own = rows.filter(|row| row.solver == solver);
    Vec::from_iter(own.map(|row| row.verdict.code())).join(" ")
}

#[test]
fn functions_and_commands_are_graded_and_ranked() {
    let results = runner(doubling().reference(double))
        .function("square", |input| number(input).pow(2).to_string())
        .function("panics", |input| (4 / number(input)).to_string())
        .command("shell", "sh -c 'read n; echo $((2 * n))'")
        .command("crashes", "false")
        .reference()
        .run()
        .unwrap();
    assert_eq!(verdicts(&results, "square"), "AC WA AC");
    assert_eq!(verdicts(&results, "panics"), "RE WA WA");
    assert_eq!(verdicts(&results, "shell"), "AC AC AC");
    assert_eq!(verdicts(&results, "crashes"), "RE RE RE");
    assert_eq!(verdicts(&results, "builtin"), "AC AC AC");
    let rows = results.rows().unwrap();
    assert_eq!(
        rows[1].message,
        "the solver panicked: attempt to divide by zero"
    );
    assert_eq!((rows[0].score, rows[1].score), (Some(1.0), Some(0.0)));
    let third = &results.leaderboard()[2];
    assert_eq!(
        (&*third.solver, third.rank, third.accepted),
        ("square", 3, 2)
    );
}

#[test]
fn lower_scores_win_where_they_are_minimised() {
    let problem = doubling()
        .minimise()
        .columns(&["digits"])
        .checker(|_, output| {
            Judgement::accepted(number(output) as f64).with_measure("digits", output.len())
        });
    let dir = TestDir::new();
    let results = Runner::new(Dataset::seeds(&problem.build().unwrap(), 0..3).param("offset", 4))
        .function("double", double)
        .function("same", |input| input.trim().to_owned())
        .out(dir.path("out"))
        .run()
        .unwrap();
    let leaderboard = results.leaderboard().iter();
    let means = Vec::from_iter(leaderboard.map(|it| (&*it.solver, it.mean_score)));
    assert_eq!(means, [("same", Some(5.0)), ("double", Some(10.0))]);
    let rows = dir.rows("out/results.csv");
    assert_eq!(column(&rows, "digits"), ["1", "1", "2", "1", "2", "1"]);
    assert!(dir.path("out/report.html").exists());
    dir.run("report out").says("same");
}

#[test]
fn a_fault_of_the_problem_is_never_the_solvers() {
    let not_one = |text: &str| assert!(number(text) != 1, "one");
    let faulty = [
        doubling().generator(move |seed, _| (not_one(&seed.to_string()), seed.to_string()).1),
        doubling().checker(move |input, _| (not_one(input), Judgement::accepted(1.0)).1),
        doubling().validator(move |input| (not_one(input), Ok::<_, String>(())).1),
        doubling()
            .reference(move |input| (not_one(input), double(input)).1)
            .checker_with_answer(|_, output, answer| {
                assert_eq!(output, answer);
                Judgement::accepted(1.0)
            }),
        doubling()
            .maximise()
            .checker(|input, _| Judgement::accepted(1.0 / number(input).abs_diff(1) as f64)),
    ];
    for problem in faulty {
        let results = runner(problem).function("it", double).run().unwrap();
        assert_eq!(verdicts(&results, "it"), "AC JE AC");
    }
    let strict = doubling().validator(|input| (number(input) > 0).then_some(()).ok_or("zero"));
    let results = runner(strict).function("it", double).run().unwrap();
    assert_eq!(verdicts(&results, "it"), "INVALID AC AC");
}

#[test]
fn a_function_is_held_to_the_time_limit() {
    let slow = |input: &str| {
        (0..1_000_000).for_each(|step| _ = std::hint::black_box(step));
        double(input)
    };
    let results = runner(doubling().reference(slow))
        .function("slow", slow)
        .reference()
        .time_limit(Duration::from_micros(10))
        .run()
        .unwrap();
    assert_eq!(verdicts(&results, "slow"), "TLE TLE TLE");
    assert_eq!(verdicts(&results, "builtin"), "TLE TLE TLE");
}

#[test]
fn a_stored_row_stands_only_while_the_versions_do() {
    let (dir, calls) = (TestDir::new(), Arc::new(AtomicUsize::new(0)));
    let versions = |problem: ProblemBuilder, solver: u32| {
        let calls = calls.clone();
        runner(problem).versioned_function("it", solver, move |input| {
            calls.fetch_add(1, Relaxed);
            double(input)
        })
    };
    let resumed = |problem, solver| versions(problem, solver).resume(dir.path("out")).run();
    for _ in 0..2 {
        let results = resumed(doubling().version(1), 1).unwrap();
        assert_eq!(verdicts(&results, "it"), "AC AC AC");
        assert_eq!(calls.load(Relaxed), 3);
    }
    for (problem, solver) in [
        (doubling().version(2), 1),
        (doubling(), 1),
        (doubling().version(1), 2),
    ] {
        assert!(matches!(resumed(problem, solver), Err(Error::Changed(_))));
    }
    let unversioned = runner(doubling().version(1)).function("it", double);
    assert!(matches!(
        unversioned.resume(dir.path("out")).run(),
        Err(Error::Changed(_))
    ));
    let fresh = versions(doubling().version(1), 1).out(dir.path("out"));
    assert!(matches!(fresh.run(), Err(Error::Folder(_))));

    let harsher = doubling().version(2).checker(|_, _| Judgement::wrong("no"));
    let results = versions(harsher, 1).regrade(dir.path("out")).run().unwrap();
    assert_eq!(verdicts(&results, "it"), "WA WA WA");
}

#[test]
fn specs_folders_and_built_in_problems_open() {
    let (dir, problem) = (TestDir::new(), doubling().build().unwrap());
    dir.write(
        "spec.toml",
        "[[group]]\nname = 'g'\nproblem = 'double'\ncount = 2\nparams = { offset = 3 }\n",
    );
    dir.write("files/a.in", "21\r\n");
    let open = |name| Dataset::open(dir.path(name)).problem(&problem);
    let both = Runner::new(open("spec.toml")).dataset(open("files"));
    let results = both.function("it", double).run().unwrap();
    assert_eq!(verdicts(&results, "it"), "AC AC AC");

    let jigsaws = Dataset::seeds(&Problem::builtin("jigsaw").unwrap(), 0..2).param("rows", 2);
    assert_eq!(
        verdicts(&Runner::new(jigsaws).run().unwrap(), "builtin"),
        "AC AC"
    );
}

#[test]
fn a_pictures_text_stays_text_and_an_empty_one_is_left_out() {
    let drawn = doubling().picture(|input, _| {
        let tile = |_, _| Tile {
            label: "<b>".into(),
            ..Tile::default()
        };
        let section = Window::around((0, 0), (1, 1), 1).section("a & b".into(), tile);
        let sections = Vec::from_iter((number(input) > 0).then_some(section));
        Picture {
            sections,
            notes: Vec::new(),
        }
    });
    let dir = TestDir::new();
    let silent = runner(drawn).function("it", |_| String::new());
    silent.out(dir.path("out")).run().unwrap();
    assert!(!dir.path("out/failures/it/double/0000.svg").exists());
    let svg = dir.read("out/failures/it/double/0001.svg");
    assert!(svg.contains("&lt;b&gt;") && svg.contains("a &amp; b") && !svg.contains("<b>"));
}

#[test]
fn mistakes_are_refused_by_name() {
    let unbuilt = |problem: ProblemBuilder| problem.build().err().unwrap().to_string();
    assert_eq!(
        unbuilt(Problem::builder("p")),
        "the problem `p` has no checker"
    );
    assert!(unbuilt(Problem::builder("../p")).contains("needs a name"));

    let problem = doubling().build().unwrap();
    let seeds = || Dataset::seeds(&problem, 0..3);
    let with_double = |dataset| Runner::new(dataset).function("it", double);
    let namesake = Problem::builder("cube").checker(|_, _| Judgement::wrong(""));
    let refused = [
        (with_double(seeds().param("n", 1)), "unknown parameter `n`"),
        (
            with_double(seeds().param("offset", -1)),
            "must be of type u64",
        ),
        (
            with_double(Dataset::seeds(&problem, 3..3)),
            "seeds is empty",
        ),
        (
            with_double(Dataset::seeds(&problem, 0..u64::MAX)),
            "a seed must be below",
        ),
        (
            with_double(Dataset::open("smoke").param("n", 1)),
            "takes parameters",
        ),
        (
            with_double(seeds()).function("it", double),
            "two solvers are named `it`",
        ),
        (
            with_double(seeds()).command("gone", "./no-such-program"),
            "solver `gone`",
        ),
        (Runner::new(seeds()), "double has no reference solver"),
        (runner(namesake), "has the name of another"),
    ];
    for (runner, words) in refused {
        let message = runner.run().unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_generator_that_ignores_its_seed_is_caught() {
    let calls = AtomicUsize::new(0);
    let problem = doubling().generator(move |_, _| format!("{}\n", calls.fetch_add(1, Relaxed)));
    let results = runner(problem).function("it", double).run().unwrap();
    assert_eq!(verdicts(&results, "it"), "JE JE JE");
    let rows = results.rows().unwrap();
    assert!(rows[0].message.contains("different text for the same seed"));
}
