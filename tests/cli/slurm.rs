//! `--slurm` against the stand-ins in `programs/slurm/`. `slurm.sh` tests it against a real Slurm.

use std::fs::{self, File};
use std::process::Child;
use std::time::{Duration, Instant};

use crate::common::{Finished, TestDir, project_file};
use rustix::process::{Pid, Signal, kill_process};

/// While the file `gate` exists, the solver holds its task in the middle of case 3.
const RUN: &str =
    "run cases -p echo -s 'mine=sh solver.sh' --time-limit 5min --memory-limit 100MiB";

struct Cluster {
    dir: TestDir,
}

impl Cluster {
    fn new() -> Self {
        let dir = TestDir::new();
        dir.write(
            "echo/problem.toml",
            "name = 'echo'\nchecker = { protocol = 'tokens' }\n",
        );
        for case in 1..=5 {
            dir.write(&format!("cases/{case}.in"), format!("{case}\n"));
            dir.write(&format!("cases/{case}.ans"), format!("{}\n", case.min(4)));
        }
        let (gate, held) = (dir.path("gate"), dir.path("held"));
        let hold = format!("while [ -e {gate:?} ]; do touch {held:?}; sleep 0.1; done");
        dir.write(
            "solver.sh",
            format!("read n; [ $n != 3 ] || {hold}; echo $n\n"),
        );
        dir.write("cluster/polls", "");
        Self { dir }
    }

    fn start(&self, args: &str) -> Child {
        let path = std::env::var("PATH").unwrap();
        let mut command = self.dir.command(&format!("{RUN} --out run {args}"));
        command
            .env(
                "PATH",
                format!("{}:{path}", project_file("tests/programs/slurm")),
            )
            .env("CLUSTER", self.dir.path("cluster"))
            // Filters that would hide our tasks.
            .envs([("SQUEUE_STATES", "FAILED"), ("SCANCEL_PARTITION", "other")])
            .stderr(File::create(self.dir.path("stderr")).unwrap());
        command.spawn().unwrap()
    }

    fn finish(&self, run: Child) -> Finished {
        let finished = Finished::from(run.wait_with_output().unwrap());
        Finished {
            stderr: self.dir.read("stderr"),
            ..finished
        }
    }

    fn run(&self, args: &str) -> Finished {
        self.finish(self.start(args))
    }

    #[track_caller]
    fn wait_for(&self, file: &str, text: &str) {
        let start = Instant::now();
        while !fs::read_to_string(self.dir.path(file)).is_ok_and(|found| found.contains(text)) {
            assert!(
                start.elapsed() < Duration::from_secs(120),
                "no `{text}` in {file}"
            );
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    fn remove(&self, file: &str) {
        fs::remove_file(self.dir.path(file)).unwrap();
    }

    fn submissions(&self) -> Vec<String> {
        self.dir
            .read("cluster/submissions")
            .lines()
            .map(String::from)
            .collect()
    }

    #[track_caller]
    fn assert_equals_plain_run(&self) {
        self.dir.run(&format!("{RUN} --out plain")).exits(1);
        assert_eq!(self.dir.results("run"), self.dir.results("plain"));
    }
}

fn interrupt(run: &Child) {
    kill_process(Pid::from_child(run), Signal::INT).unwrap();
}

#[test]
fn an_array_gives_the_plain_run_and_is_no_merge() {
    let cluster = Cluster::new();
    cluster.run("--slurm 2 -- --time=5").exits(1);
    cluster.assert_equals_plain_run();
    assert_eq!(cluster.dir.read("cluster/statuses"), "0\n0\n");
    let [submission] = &cluster.submissions()[..] else {
        panic!()
    };
    assert!(
        submission.contains("--mem-per-cpu=676M --time=5"),
        "{submission}"
    );
    assert_eq!(cluster.dir.read("run/failures/mine/cases/5.out"), "5\n");
    let manifest = cluster.dir.json("run/run.json");
    assert_eq!(manifest["merged"], false);
    assert_eq!(manifest["sources"][0]["parts"].as_array().unwrap().len(), 2);
}

#[test]
fn memory_is_asked_for_unless_the_user_has_or_the_cluster_refuses() {
    let requests = |cluster: &Cluster| {
        let submissions = cluster.submissions().join(" ");
        Vec::from_iter(
            submissions
                .split(' ')
                .filter(|arg| arg.starts_with("--mem")),
        )
        .join(" ")
    };
    let cluster = Cluster::new();
    cluster.run("--slurm 1 -- --mem=9G").exits(1);
    assert_eq!(requests(&cluster), "--mem=9G");

    let cluster = Cluster::new();
    cluster.dir.write("cluster/no-memory", "");
    cluster
        .run("--slurm 1 --jobs 2")
        .exits(1)
        .says("default memory")
        .says("no such node");
    assert_eq!(requests(&cluster), "--mem=840M");
}

#[test]
fn a_cancelled_task_stops_cleanly_and_resumes() {
    let cluster = Cluster::new();
    cluster.dir.write("gate", "");
    let run = cluster.start("--slurm 1 --jobs 1");
    cluster.wait_for("held", "");
    cluster.wait_for("cluster/1-1.task", "RUNNING");
    interrupt(&run);
    cluster.finish(run).exits(130).says("2 of 5 results");
    assert!(cluster.dir.read("run/slurm/1.log").contains("partial"));
    cluster.remove("gate");
    cluster.run("--slurm 1 --resume").exits(1);
    cluster.assert_equals_plain_run();
}

#[test]
fn a_pending_job_says_why_and_a_failure_to_cancel_it_is_reported() {
    let cluster = Cluster::new();
    cluster.dir.write("cluster/waiting", "PENDING|JobHeldUser");
    cluster.dir.write("cluster/no-cancel", "");
    let run = cluster.start("--slurm 2");
    cluster.wait_for(
        "stderr",
        "pending, for the reason JobHeldUser; it will not start",
    );
    interrupt(&run);
    cluster
        .finish(run)
        .says("access denied; end them with: scancel 1");

    let run = cluster.start("--slurm 2 --resume");
    cluster.wait_for("stderr", "JobHeldUser");
    cluster.remove("cluster/waiting");
    cluster.finish(run).exits(1);
    assert_eq!(cluster.submissions().len(), 1);
    cluster.assert_equals_plain_run();
}

#[test]
fn a_task_that_a_sibling_cluster_has_is_awaited() {
    let cluster = Cluster::new();
    cluster.dir.write("cluster/waiting", "REVOKED|None");
    let run = cluster.start("--slurm 1");
    cluster.wait_for("cluster/polls", "\n\n\n");
    cluster.remove("cluster/waiting");
    cluster.finish(run).exits(1);
    assert_eq!(cluster.submissions().len(), 1);
    cluster.assert_equals_plain_run();
}

#[test]
fn lost_shards_cost_no_merged_row() {
    let cluster = Cluster::new();
    cluster.run("--slurm 2").exits(1);
    let mut manifest = cluster.dir.json("run/run.json");
    manifest["complete"] = false.into();
    cluster.dir.write("run/run.json", manifest.to_string());
    let journal = fs::read(cluster.dir.path("run/journal.bin")).unwrap();
    cluster.remove("run/shards/2/journal.bin");
    cluster
        .dir
        .run("report run")
        .exits(2)
        .says("2/journal.bin is absent");
    assert_eq!(
        fs::read(cluster.dir.path("run/journal.bin")).unwrap(),
        journal
    );
    cluster.run("--slurm 2 --resume").exits(1);
    cluster.assert_equals_plain_run();
}

#[test]
fn a_missing_answer_is_a_result_and_no_failed_task() {
    let cluster = Cluster::new();
    cluster.dir.write("in/kim/1.out", "1\n");
    cluster
        .run("--answers in --slurm 1")
        .exits(1)
        .says("4 MISSING");
    assert_eq!(cluster.submissions().len(), 1);
}
