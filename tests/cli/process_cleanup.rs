//! No process and no scratch file outlives its case, however the run ends.

use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::thread;
use std::time::Duration;

use crate::programs::{INPUT, TestDir, sandbox_or_not, unruly, wait_until};
use rustix::process::{Pid, Signal, kill_process_group};

/// Starts a run in a process group of its own, as a shell does, and waits until the solver is busy.
fn start(dir: &TestDir, behaviour: &str, flags: &str) -> Child {
    let mark = dir.path("started");
    let solver = unruly(&[&format!("{behaviour} {}", mark.display())]);
    let mut command = dir.command(&(solver + flags));
    let run = command
        .process_group(0)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    wait_until("the solver has started", || mark.exists());
    run.unwrap()
}

fn signal(run: &Child, signal: Signal) {
    kill_process_group(Pid::from_child(run), signal).unwrap();
}

#[test]
fn a_detached_child_delays_nothing() {
    // The child sleeps for longer than the backstop, so waiting for it would give `TLE`.
    for sandbox in sandbox_or_not() {
        TestDir::with("unruly")
            .run(&(unruly(&["detaches"]) + sandbox))
            .expect("detaches", "AC", &[]);
    }
}

#[test]
fn an_orphan_with_an_environment_of_its_own_is_limited_and_ended() {
    let dir = TestDir::with("unruly");
    let orphan = r#"(env -i TMPDIR="$TMPDIR" "$@" &)"#;
    dir.write("leaves.sh", format!("{orphan}; sleep 0.2; tail -n 1"));
    dir.write("stays.sh", format!("{orphan}; sleep 120"));
    let output = dir
        .command(
            "--time-limit 5s --memory-limit 64MiB \
             --solver 'leaves=sh leaves.sh ./unruly sleeps answer' \
             --solver 'stays=sh stays.sh ./unruly children-hold answer 100'",
        )
        .output();
    wait_until("nothing is left", || dir.leftovers().is_empty());
    let run = dir.finish(output.unwrap());
    run.expect("leaves", "AC", &[]);
    run.expect("stays", "MLE", &[]);
}

#[test]
fn each_case_starts_in_an_empty_folder() {
    let dir = TestDir::with("unruly");
    dir.write("data/two.in", INPUT);
    dir.run(&(unruly(&["litters"]) + "--jobs 1 --time-limit 10s"))
        .expect("litters", "AC", &[]);
}

#[test]
fn a_time_out_leaves_nothing() {
    let dir = TestDir::with("unruly");
    let run = start(&dir, "detaches-and-sleeps", "--time-limit 100ms");
    dir.finish(run.wait_with_output().unwrap())
        .expect("detaches-and-sleeps", "TLE", &[]);
}

#[test]
fn an_interrupt_leaves_nothing() {
    for interrupt in [Signal::INT, Signal::TERM] {
        let dir = TestDir::with("unruly");
        let mut run = start(&dir, "detaches-and-sleeps", "--time-limit 1h");
        assert!(!dir.leftovers().is_empty());
        signal(&run, interrupt);
        wait_until("the run has ended", || run.try_wait().unwrap().is_some());
        assert_eq!(run.wait().unwrap().code(), Some(130));
        assert_eq!(dir.leftovers(), Vec::<String>::new());
    }
}

#[test]
fn sigkill_leaves_nothing() {
    let dir = TestDir::with("unruly");
    let mut run = start(&dir, "detaches-and-sleeps", "--time-limit 1h");
    signal(&run, Signal::KILL);
    run.wait().unwrap();
    wait_until("nothing is left", || dir.leftovers().is_empty());
}

#[test]
fn a_suspended_run_gives_no_false_time_out() {
    for suspend in [Signal::TSTP, Signal::STOP] {
        let dir = TestDir::with("unruly");
        let run = start(&dir, "naps", "--time-limit 200ms");
        signal(&run, suspend);
        // Longer than the backstop.
        thread::sleep(Duration::from_millis(1600));
        signal(&run, Signal::CONT);
        dir.finish(run.wait_with_output().unwrap())
            .expect("naps", "AC", &[]);
    }
}

#[test]
fn limits_hold_while_the_run_is_suspended() {
    let dir = TestDir::with("unruly");
    let run = start(&dir, "detaches-and-sleeps", "--time-limit 200ms");
    signal(&run, Signal::STOP);
    let is_solver = |process: &String| {
        std::fs::read_to_string(format!("{process}/comm")).is_ok_and(|name| name == "unruly\n")
    };
    wait_until("the solver is gone", || {
        !dir.leftovers().iter().any(is_solver)
    });
    signal(&run, Signal::CONT);
    dir.finish(run.wait_with_output().unwrap())
        .expect("detaches-and-sleeps", "TLE", &[]);
}

#[test]
#[cfg(linux_backend)]
fn a_suspension_by_slurm_gives_no_false_time_out() {
    let dir = TestDir::with("unruly");
    let mark = dir.path("started");
    let script = format!("touch {}; sleep 0.7; sleep 0.1; tail -n 1", mark.display());
    let mut command = dir.command(&format!(
        "--time-limit 200ms --solver 'mine=sh -c \"{script}\"'"
    ));
    let run = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until("the solver has started", || mark.exists());
    // Slurm signals each of the job's processes. Both pauses are longer than the backstop.
    for (signal, pause) in [
        (Signal::TSTP, 1500),
        (Signal::STOP, 1500),
        (Signal::CONT, 0),
    ] {
        for path in dir.leftovers() {
            let id = path.strip_prefix("/proc/").and_then(|id| id.parse().ok());
            // One may have ended since it was listed.
            let _ = id
                .and_then(Pid::from_raw)
                .map(|id| rustix::process::kill_process(id, signal));
        }
        thread::sleep(Duration::from_millis(pause));
    }
    dir.finish(run.wait_with_output().unwrap())
        .expect("mine", "AC", &[]);
}
