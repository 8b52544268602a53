//! What goes wrong with the machine is never a solver's verdict.
#![cfg(target_os = "linux")]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output};

use crate::common::leave_out;
use crate::programs::{INPUT, TestDir, sandbox_or_not, unruly};

const PROGRAM: &str = "#include <stdio.h>\nint main(void) { puts(\"1 0 0 0 0\"); }";

/// Runs with a scratch disk of its own, mounted with `options`. `None` where none can be mounted.
fn run_on_disk(dir: &TestDir, options: &str, flags: &str) -> Option<Output> {
    let in_namespace = |then: &str| {
        let mut command = Command::new("unshare");
        let script = format!("mount -t tmpfs -o {options} none tmp && {then}");
        command.args(["-rm", "sh", "-c", &script, "sh"]);
        command
            .current_dir(dir.path(""))
            .env("TMPDIR", dir.path("tmp"));
        command
    };
    if !in_namespace("true")
        .output()
        .is_ok_and(|output| output.status.success())
    {
        leave_out("this user may not mount a disk in a namespace");
        return None;
    }
    let run = dir.command(flags);
    let mut command = in_namespace("exec \"$@\"");
    command.arg(run.get_program()).args(run.get_args());
    // A cached build would need no disk.
    Some(
        command
            .env("GRADEBENCH_CACHE", dir.path("tmp/cache"))
            .output()
            .unwrap(),
    )
}

#[track_caller]
fn expect_stop(dir: &TestDir, output: &Output, cause: &str) {
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{stderr}");
    assert!(stderr.contains(cause), "{stderr}");
    if dir.path("run/results.csv").exists() {
        assert_eq!(dir.rows("run/results.csv"), []);
    }
}

#[test]
fn a_solver_that_fills_the_disk_costs_no_other_its_verdict() {
    let dir = TestDir::with("unruly");
    (0..4).for_each(|case| dir.write(&format!("data/{case}.in"), INPUT));
    for sandbox in sandbox_or_not() {
        let flags = unruly(&["fills-disk", "stores 512"]) + "--jobs 4 --time-limit 10s " + sandbox;
        let Some(output) = run_on_disk(&dir, "size=8m", &flags) else {
            return;
        };
        dir.finish(output)
            .expect("fills-disk", "RE", &["filled the disk"]);
        for row in dir.rows("run/results.csv") {
            assert_eq!(row["verdict"] == "AC", row["solver"] == "stores", "{row:?}");
        }
    }
}

#[test]
fn a_disk_without_room_stops_the_run() {
    let dir = TestDir::with("unruly");
    if let Some(output) = run_on_disk(&dir, "size=256k", &unruly(&["stores 512"])) {
        expect_stop(&dir, &output, "disk is full");
    }
    dir.write(
        "class/a.c",
        format!("char table[1 << 20] = {{1}};\n{PROGRAM}"),
    );
    if let Some(output) = run_on_disk(&dir, "size=512k", "--submissions class") {
        expect_stop(&dir, &output, "disk is full");
    }
}

#[test]
fn a_disk_that_forbids_execution_stops_the_run() {
    let dir = TestDir::new();
    dir.write("class/a.c", PROGRAM);
    if let Some(output) = run_on_disk(&dir, "noexec", "--submissions class") {
        expect_stop(&dir, &output, "forbids execution");
    }
}

#[test]
fn a_launcher_that_is_killed_once_changes_no_verdict() {
    let dir = TestDir::with("unruly");
    let mark = dir.path("killed");
    let solver = unruly(&[&format!("kills-parent-once {}", mark.display())]);
    dir.run(&solver).expect("kills-parent-once", "AC", &[]);
    assert!(mark.exists());
}

#[test]
fn a_fork_that_fails_for_a_moment_changes_no_verdict() {
    let dir = TestDir::new();
    let failure = "echo 'sh: fork: Resource temporarily unavailable' >&2; exit 2";
    let mark = dir.path("failed").display().to_string();
    dir.write(
        "once",
        format!("#!/bin/sh\n[ -e {mark} ] && exec tail -n 1\n: > {mark}\n{failure}"),
    );
    dir.write("always", format!("#!/bin/sh\n{failure}"));
    for name in ["once", "always"] {
        fs::set_permissions(dir.path(name), Permissions::from_mode(0o755)).unwrap();
    }
    let run = dir.run("--solver once=./once --solver always=./always");
    run.expect("once", "AC", &[]);
    // The machine can start processes, so the failure is the solver's own.
    run.expect("always", "RE", &["code 2"]);
}

#[test]
fn a_dead_orphan_that_nobody_waits_for_costs_the_next_solver_nothing() {
    // Orphans now come to this process, which leaves them listed as a container's first one may.
    rustix::process::set_child_subreaper(Some(rustix::process::getpid())).unwrap();
    let solvers = unruly(&["child-computes 99999", "sleeps"]);
    let run = TestDir::with("unruly").run(&(solvers + "--time-limit 300ms --jobs 1"));
    run.expect("child-computes", "TLE", &[]);
    run.expect("sleeps", "TLE", &["wall-clock"]);
    assert!(run.figure("sleeps", "cpu_ms") < 100.0);
}

/// Busy processes, each in a session of its own so that the scheduler does not count them as one.
#[cfg(linux_backend)]
struct Load(Vec<std::process::Child>);

#[cfg(linux_backend)]
impl Drop for Load {
    fn drop(&mut self) {
        for process in &mut self.0 {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}

#[test]
#[cfg(linux_backend)]
fn the_wait_for_a_busy_processor_is_not_the_solvers_time() {
    use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};

    let dir = TestDir::with("unruly");
    let busy = |_| {
        let mut command = Command::new("setsid");
        command
            .args(["./unruly", "computes", "answer", "2000"])
            .current_dir(dir.path(""));
        command.stdin(std::process::Stdio::null()).spawn().unwrap()
    };
    // With so many beside it, each solver needs more real time than its wall-clock limit of 1.2 s.
    let solvers = unruly(&["thread-computes 60", "child-computes 60", "sleeps"]);
    let mut command = dir.command(&(solvers + "--time-limit 100ms --jobs 1"));
    let mut one = CpuSet::new();
    one.set(sched_getcpu());
    let pinned = || {
        sched_setaffinity(None, &one).unwrap();
        let _load = Load((0..24).map(busy).collect());
        command.output().unwrap()
    };
    let output = std::thread::scope(|scope| scope.spawn(pinned).join().unwrap());
    let run = dir.finish(output);
    run.expect("thread-computes", "AC", &[]);
    run.expect("child-computes", "AC", &[]);
    run.expect("sleeps", "TLE", &["waiting"]);
}

#[test]
#[cfg(linux_backend)]
fn brief_children_that_nobody_waits_for_are_counted() {
    let dir = TestDir::with("unruly");
    dir.write("data/two.in", INPUT);
    let paranoia = fs::read_to_string("/proc/sys/kernel/perf_event_paranoid");
    let mut machines = Vec::new();
    if paranoia.is_ok_and(|level| level.trim().parse::<i32>().unwrap() <= 2) {
        machines.extend(sandbox_or_not().iter().map(|sandbox| ("", *sandbox)));
    } else {
        leave_out("this user may not count CPU time with perf_event_open");
    }
    machines.extend(crate::common::can_confine().then_some(("perf", "--sandbox")));
    for (lacking, sandbox) in machines {
        let flags =
            unruly(&["brief-children-compute 300"]) + "--time-limit 200ms --jobs 1 " + sandbox;
        dir.finish(dir.lacking(lacking, &flags).output().unwrap());
        for row in dir.rows("run/results.csv") {
            assert!(
                row["message"].contains("of CPU time"),
                "{lacking} {sandbox}: {row:?}"
            );
        }
    }
}
