//! Each way in which a solver can behave earns its verdict, and the run goes on.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::programs::{ANSWER, TestDir, has, sandbox_or_not, unruly};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

const MIB_IN_KIB: f64 = 1024.0;

#[test]
fn answers_are_judged_as_they_come() {
    let behaviours = [
        "right", "crlf", "silent", "junk", "extra", "exits", "crashes",
    ];
    let run = TestDir::with("unruly").run(&unruly(&behaviours));
    run.expect("right", "AC", &[]);
    run.expect("crlf", "AC", &[]);
    run.expect("silent", "PE", &[]);
    run.expect("junk", "PE", &[]);
    run.expect("extra", "PE", &[]);
    run.expect("exits", "RE", &["code 3"]);
    run.expect("crashes", "RE", &["SIGSEGV"]);
}

#[test]
fn time_is_limited_over_the_whole_tree() {
    let behaviours = [
        "computes 99999",
        "child-computes 99999",
        "unwaited-children-compute 150",
        "sleeps",
        "stops",
    ];
    let run = TestDir::with("unruly").run(&(unruly(&behaviours) + "--time-limit 200ms"));
    for solver in ["computes", "child-computes", "unwaited-children-compute"] {
        run.expect(solver, "TLE", &["200ms", "; raise it with --time-limit"]);
    }
    for solver in ["sleeps", "stops"] {
        run.expect(
            solver,
            "TLE",
            &["waiting after 1.4s", "wall-clock", "--time-limit"],
        );
        assert!(run.figure(solver, "cpu_ms") < 200.0);
    }
}

#[test]
fn the_figures_are_those_of_the_solver_and_its_children() {
    let behaviours = [
        "right",
        "computes 200",
        "child-computes 200",
        "holds 50",
        "child-holds 50",
    ];
    let run = TestDir::with("unruly")
        .run(&(unruly(&behaviours) + "--time-limit 10s --memory-limit 256MiB"));
    // Each ends by its own CPU clock, whatever the load, and must be counted once.
    for solver in ["computes", "child-computes"] {
        assert!(
            (195.0..390.0).contains(&run.figure(solver, "cpu_ms")),
            "{:?}",
            run.rows[solver]
        );
    }
    for solver in ["holds", "child-holds"] {
        assert!(
            (49.0..56.0).contains(&(run.figure(solver, "memory_kib") / MIB_IN_KIB)),
            "{:?}",
            run.rows[solver]
        );
    }
}

#[test]
fn our_own_memory_is_not_charged_to_a_solver() {
    // We hold the first solver's output, and a child inherits its parent's peak.
    let run = TestDir::with("unruly")
        .run(&(unruly(&["floods-stdout 40", "right"]) + "--jobs 1 --time-limit 10s"));
    run.expect("floods-stdout", "AC", &[]);
    // A launcher of a debug build has about 20 MiB.
    let most = if cfg!(linux_backend) { 8.0 } else { 40.0 };
    assert!(
        run.figure("right", "memory_kib") < most * MIB_IN_KIB,
        "{:?}",
        run.rows
    );
    // Nor is the helper's, which is above this limit in a debug build.
    let run =
        TestDir::with("unruly").run(&(unruly(&["right", "holds 30"]) + "--memory-limit 2MiB"));
    run.expect("right", "AC", &[]);
    run.expect("holds", "MLE", &[]);
}

#[test]
fn memory_is_what_is_resident_in_the_whole_tree() {
    let over = [
        "allocates",
        "holds 70",
        "child-holds 70",
        "children-hold 20",
    ];
    let within = ["children-share 40", "reserves 1000", "recurses 40"];
    let flags = unruly(&over) + &unruly(&within) + "--time-limit 10s --memory-limit 64MiB";
    let run = TestDir::with("unruly").run(&flags);
    for solver in ["allocates", "holds", "child-holds", "children-hold"] {
        run.expect(solver, "MLE", &["64.0 MiB", "--memory-limit"]);
    }
    for solver in ["children-share", "reserves", "recurses"] {
        run.expect(solver, "AC", &[]);
    }
}

#[test]
#[cfg(linux_backend)]
fn memory_is_limited_after_the_first_thread_has_left() {
    let run = TestDir::with("unruly")
        .run(&(unruly(&["thread-allocates"]) + "--time-limit 10s --memory-limit 64MiB"));
    run.expect("thread-allocates", "MLE", &[]);
    assert!(run.figure("thread-allocates", "memory_kib") < 900.0 * MIB_IN_KIB);
}

#[test]
#[cfg(linux_backend)]
fn a_mapped_input_is_not_the_solvers_memory() {
    let dir = TestDir::with("unruly");
    dir.write(
        "p/problem.toml",
        "name = \"p\"\nchecker = { protocol = \"tokens\" }\n",
    );
    dir.write("big/1.in", vec![b'7'; 48 << 20]);
    dir.write("big/1.ans", ANSWER);
    let solvers = [("small", 1), ("large", 40)]
        .map(|(name, held)| format!("--solver '{name}=./unruly maps-input answer {held}'"));
    let flags = "--time-limit 10s --memory-limit 32MiB --out run";
    // Runs `common`'s way, since the dataset is not the usual one.
    (*dir).run(&format!(
        "run big --problem p {flags} {}",
        solvers.join(" ")
    ));
    for row in dir.rows("run/results.csv") {
        let verdict = if row["solver"] == "small" {
            "AC"
        } else {
            "MLE"
        };
        assert_eq!(row["verdict"], verdict, "{row:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_request_for_memory_that_fails_is_over_the_limit() {
    if fs::read_to_string("/proc/sys/vm/overcommit_memory").unwrap() == "1\n" {
        return crate::common::leave_out("this kernel grants every request");
    }
    let dir = TestDir::new();
    dir.write(
        "class/vector.cpp",
        "#include <vector>\nint main(int n, char **) { return std::vector<char>(1ul << 46)[n]; }",
    );
    dir.write("class/list.py", "[0] * (1 << 44)");
    dir.write(
        "class/vec.rs",
        "fn main() { std::hint::black_box(vec![1u8; 1 << 46]); }",
    );
    dir.write("class/mention.py", "raise ValueError('no MemoryError')");
    if cfg!(all(linux_backend, target_arch = "x86_64")) {
        dir.write(
            "class/array.c",
            "static char table[1l << 44];\nint main(int n, char **v) { return ++table[n]; }",
        );
    }
    let run = dir.run("--submissions class --time-limit 10s");
    for solver in run.rows.keys() {
        run.expect(solver, if solver == "mention" { "RE" } else { "MLE" }, &[]);
    }
}

#[test]
fn the_locale_is_the_same_for_everyone() {
    let dir = TestDir::new();
    dir.write(
        "counts.sh",
        "[ $(printf é | wc -m) = 1 ] && [ -z \"$LC_NUMERIC\" ] && tail -n 1",
    );
    let mut command = dir.command("--solver 'mine=sh counts.sh'");
    command.env("LC_ALL", "C").env("LC_NUMERIC", "de_DE");
    dir.finish(command.output().unwrap())
        .expect("mine", "AC", &[]);
}

#[test]
fn the_run_names_its_back_end() {
    let dir = TestDir::new();
    dir.run("--solver 'cat answer'");
    let backend = if cfg!(linux_backend) {
        "linux"
    } else {
        "portable"
    };
    assert_eq!(dir.json("run/run.json")["machine"]["backend"], backend);
    if backend == "portable" {
        let mut command = Command::new(crate::common::BINARY);
        command.args("run jigsaw --seeds 0 --solver true --sandbox".split(' '));
        let output = command.current_dir(dir.path("")).output().unwrap();
        crate::common::Finished::from(output)
            .exits(2)
            .says("--no-sandbox");
    }
}

#[test]
fn node_gets_the_stack_and_the_heap_that_the_limit_allows() {
    if !has("node") {
        return;
    }
    let dir = TestDir::new();
    let mut flags = "--time-limit 20s --memory-limit 160MiB".to_owned();
    for (name, code) in [
        (
            "deep",
            "const depth = n => n && 1 + depth(n - 1); depth(200000);",
        ),
        (
            "garbage",
            "const kept = []; for (let i = 0; i < 150; i++) kept[i % 25] = new Array(250000).fill(i + .5);",
        ),
        (
            "greedy",
            "const kept = []; for (;;) kept.push(new Array(250000).fill(.5));",
        ),
    ] {
        dir.write(
            &format!("{name}.js"),
            format!("{code} console.log('1 0 0 0 0');"),
        );
        flags += &format!(" --solver '{name}=node {name}.js'");
    }
    let run = dir.run(&flags);
    run.expect("deep", "AC", &[]);
    run.expect("garbage", "AC", &[]);
    run.expect("greedy", "MLE", &[]);
}

#[test]
#[cfg(linux_backend)]
fn no_case_finds_a_file_that_another_left_beside_the_script() {
    let dir = TestDir::new();
    dir.write("data/two.in", crate::programs::INPUT);
    dir.write(
        "class/a",
        "#!/bin/sh\n[ -e $0.seen ] && exit 1\ntouch $0.seen\ntail -n 1",
    );
    for sandbox in sandbox_or_not() {
        dir.run(&format!("--submissions class --jobs 1 {sandbox}"));
        assert_eq!(
            crate::common::column(&dir.rows("run/results.csv"), "verdict"),
            ["AC"; 2]
        );
    }
}

#[test]
fn a_sanitizer_build_fits_a_small_limit() {
    let dir = TestDir::new();
    dir.compile("unruly", "unruly", &["-fsanitize=address"]);
    for sandbox in sandbox_or_not() {
        let run =
            dir.run(&(unruly(&["holds 4"]) + "--time-limit 10s --memory-limit 64MiB " + sandbox));
        run.expect("holds", "AC", &[]);
    }
}

#[test]
fn java_is_charged_for_its_data_and_not_its_garbage() {
    if !has("javac") {
        return;
    }
    let dir = TestDir::new();
    let class = |name: &str, body: &str| {
        let source = format!(
            "public class {name} {{ static volatile int[] kept; public static void main(String[] args) {{
                {body} System.out.println(\"1 0 0 0 0\"); }} }}"
        );
        dir.write(&format!("class/{name}.java"), source);
    };
    class(
        "Garbage",
        "for (int i = 0; i < 1000000; i++) kept = new int[100];",
    );
    class("Large", "kept = new int[15000000];");
    class("Greedy", "kept = new int[100000000];");
    class(
        "Churn",
        "int[][] live = new int[50][]; for (int i = 0; i < 600; i++) live[i % 50] = new int[1 << 18];",
    );
    class(
        "Threaded",
        "new Thread(() -> kept = new int[100000000]).start();",
    );
    class(
        "Temporary",
        "try { java.io.File.createTempFile(\"abc\", null); } catch (Exception e) { return; }",
    );
    let sandbox = sandbox_or_not().last().unwrap();
    let run = dir.run(&format!(
        "--submissions class --time-limit 20s --memory-limit 128MiB {sandbox}"
    ));
    run.expect("Churn", "AC", &[]);
    run.expect("Temporary", "AC", &[]);
    run.expect("Threaded", "MLE", &[]);
    run.expect("Garbage", "AC", &[]);
    run.expect("Large", "AC", &[]);
    run.expect("Greedy", "MLE", &["128.0 MiB", "--memory-limit"]);

    assert!(
        Command::new("javac")
            .arg(dir.path("class/Garbage.java"))
            .status()
            .unwrap()
            .success()
    );
    let run =
        dir.run("--solver 'mine=java -cp class Garbage' --time-limit 20s --memory-limit 64MiB");
    run.expect("mine", "AC", &[]);
}

#[test]
fn floods_are_bounded() {
    let behaviours = [
        "floods-stdout 99999",
        "floods-stderr 50",
        "chatters 50",
        "breeds 600",
    ];
    let dir = TestDir::with("unruly");
    let run = dir
        .run(&(unruly(&behaviours) + "--time-limit 10s --output-limit 1MiB --memory-limit 1GiB"));
    run.expect("floods-stdout", "OLE", &["1.0 MiB", "--output-limit"]);
    run.expect("floods-stderr", "RE", &["code 1"]);
    run.expect("chatters", "AC", &[]);
    run.expect("breeds", "RE", &["512 processes"]);

    let kept = walkdir::WalkDir::new(dir.path("run/failures"))
        .into_iter()
        .flatten();
    let kept: Vec<_> = kept
        .filter_map(|entry| fs::read(entry.path()).ok())
        .collect();
    assert!(kept.iter().any(|file| file.ends_with(b"last words")));
    assert!(kept.iter().all(|file| file.len() <= 1 << 20));
}

#[test]
fn the_output_limit_is_exact() {
    let dir = TestDir::with("unruly");
    let limited =
        |bytes: usize| dir.run(&format!("{} --output-limit {bytes}B", unruly(&["right"])));
    limited(ANSWER.len()).expect("right", "AC", &[]);
    limited(ANSWER.len() - 1).expect("right", "OLE", &[]);
}

#[test]
fn an_input_larger_than_a_pipe_blocks_nobody() {
    const SIDE: usize = 64;
    let piece = |index: usize| {
        let (row, col) = (index / SIDE, index % SIDE);
        let edges = [row == 0, col == SIDE - 1, row == SIDE - 1, col == 0]
            .map(|frame| if frame { "0" } else { "a" });
        format!("{} {}\n", 1_000_000_000 + index, edges.join(" "))
    };
    let answer: String = (0..SIDE * SIDE).map(piece).collect();
    assert!(answer.len() > 1 << 16);
    let dir = TestDir::with("unruly");
    dir.write("data/one.in", format!("{SIDE} {SIDE}\n{answer}"));
    dir.write("answer", answer);
    let run = dir
        .run(&(unruly(&["deaf", "writes-first"]) + "--solver 'echo=tail -n +2' --time-limit 10s"));
    for solver in ["deaf", "writes-first", "echo"] {
        run.expect(solver, "AC", &[]);
    }
}

#[test]
fn a_solver_that_signals_those_around_it_harms_only_itself() {
    let dir = TestDir::with("unruly");
    let parent = |name: &str, signal: i32| {
        format!("--solver '{name}=./unruly signals-parent answer {signal}' ")
    };
    let flags = [
        parent("kills", libc::SIGKILL),
        parent("ends", libc::SIGTERM),
        parent("stops", libc::SIGSTOP),
    ];
    let run = dir.run(&(flags.concat() + &unruly(&["signals-group", "right"]) + "--jobs 1"));
    run.expect("kills", "RE", &["measured it was killed"]);
    run.expect("signals-group", "RE", &["SIGKILL"]);
    for solver in ["ends", "stops", "right"] {
        run.expect(solver, "AC", &[]);
    }
}

#[test]
fn a_command_that_cannot_run_stops_the_run_before_it_starts() {
    let dir = TestDir::new();
    for (name, text) in [
        ("bare", "echo\n"),
        ("lost", "#!/no/such/shell\n"),
        ("dos", "#!/bin/sh\r\n"),
    ] {
        dir.write(name, text);
        fs::set_permissions(dir.path(name), Permissions::from_mode(0o755)).unwrap();
    }
    for (command, words) in [
        ("no-such-program", "not found"),
        ("./no-such-file", "not found"),
        ("./answer", "not executable"),
        ("./bare", "no `#!` line"),
        ("./lost", "/no/such/shell"),
        ("./dos", "CRLF"),
        ("cat \"answer", "quotation mark"),
    ] {
        let refusal = dir.refusal(&format!("--solver 'mine={command}'"));
        assert!(refusal.contains(words), "{command}: {refusal}");
    }
}

#[test]
fn paths_in_a_command_are_the_callers() {
    let dir = TestDir::new();
    dir.write("my answers/é.txt", ANSWER);
    dir.write("cat/a folder does not hide a program", "");
    dir.run(r#"--solver 'mine=cat "my answers/é.txt"'"#)
        .expect("mine", "AC", &[]);
}

#[test]
fn many_jobs_do_not_run_out_of_descriptors() {
    let dir = TestDir::new();
    (0..24).for_each(|case| dir.write(&format!("data/{case}.in"), crate::programs::INPUT));
    let mut command =
        dir.command("--jobs 24 --time-limit 10s --solver 'mine=sh -c \"sleep 0.3; tail -n 1\"'");
    let few = Rlimit {
        current: Some(64),
        ..getrlimit(Resource::Nofile)
    };
    // SAFETY: it makes one system call, and allocates nothing.
    unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Nofile, few)?)) };
    dir.finish(command.output().unwrap())
        .expect("mine", "AC", &[]);
}

#[test]
fn workers_never_remove_each_others_scratch_folders() {
    let dir = TestDir::new();
    for case in 0..300 {
        dir.write(&format!("data/{case}.in"), crate::programs::INPUT);
    }
    dir.run("--solver 'sh -c \": > mess; echo 1 0 0 0 0\"' --jobs 4");
    let rows = dir.rows("run/results.csv");
    assert_eq!(rows.iter().find(|row| row["verdict"] != "AC"), None);
}
