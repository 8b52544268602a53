//! A folder in which to run gradebench on other programs, with a jigsaw of one piece as its dataset.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

pub use crate::common::Row;

pub const INPUT: &str = "1 1\n1 0 0 0 0\n";
pub const ANSWER: &str = "1 0 0 0 0\n";

/// The flags with which a test should hold both ways, where there is a sandbox.
pub const SANDBOX_OR_NOT: &[&str] = if cfg!(linux_backend) {
    &["", "--sandbox"]
} else {
    &[""]
};

pub struct TestDir(crate::common::TestDir);

impl Deref for TestDir {
    type Target = crate::common::TestDir;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl TestDir {
    pub fn new() -> Self {
        let dir = Self(crate::common::TestDir::new());
        dir.write("data/one.in", INPUT);
        dir.write("answer", ANSWER);
        fs::create_dir(dir.path("tmp")).unwrap();
        dir
    }

    /// A dir with `tests/programs/NAME.c` built as `./NAME`.
    pub fn with(name: &str) -> Self {
        let dir = Self::new();
        dir.compile(name, name, &[]);
        dir
    }

    pub fn compile(&self, name: &str, binary: &str, flags: &[&str]) {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/programs/{name}.c"));
        let status = Command::new("cc")
            .arg(source)
            .args(flags)
            .arg("-pthread")
            .arg("-o")
            .arg(self.path(binary))
            .status();
        assert!(status.unwrap().success());
    }

    /// `gradebench run` on the dataset, with `flags` split as a shell would.
    pub fn command(&self, flags: &str) -> Command {
        let _ = fs::remove_dir_all(self.path("run"));
        let mut command = Command::new(crate::common::BINARY);
        command
            .current_dir(self.path(""))
            .env("GRADEBENCH_CACHE", self.path("cache"))
            .env("TMPDIR", self.path("tmp"));
        command.args(["run", "data", "--problem", "jigsaw", "--out", "run"]);
        command.args(shlex::split(flags).unwrap());
        command
    }

    /// Runs to the end, and checks that nothing is left behind.
    pub fn run(&self, flags: &str) -> Run {
        self.finish(self.command(flags).output().unwrap())
    }

    pub fn finish(&self, output: Output) -> Run {
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(
            matches!(output.status.code(), Some(0 | 1)),
            "{}: {stderr}",
            output.status
        );
        assert_eq!(self.leftovers(), Vec::<String>::new());
        let rows = self
            .rows("run/results.csv")
            .into_iter()
            .map(|row| (row["solver"].clone(), row));
        Run {
            rows: rows.collect(),
            stderr,
        }
    }

    /// The words with which gradebench refuses to start.
    pub fn refusal(&self, flags: &str) -> String {
        let output = self.command(flags).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{flags}");
        assert!(!self.path("run/results.csv").exists());
        String::from_utf8_lossy(&output.stderr).into_owned()
    }

    /// The scratch files and the processes of runs at this dir, which all inherit its `TMPDIR`.
    pub fn leftovers(&self) -> Vec<String> {
        let mark = format!("TMPDIR={}", self.path("tmp").display());
        let entries = |folder: PathBuf| {
            // Only Linux is sure to have `/proc`.
            (fs::read_dir(folder).into_iter().flatten().flatten()).map(|entry| entry.path())
        };
        let processes = entries("/proc".into()).filter(|process| {
            fs::read(process.join("environ"))
                .is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(&mark))
        });
        entries(self.path("tmp"))
            .chain(processes)
            .map(|path| path.display().to_string())
            .collect()
    }
}

/// The last result of each solver.
pub struct Run {
    pub rows: BTreeMap<String, Row>,
    pub stderr: String,
}

impl Run {
    /// Checks a solver's verdict, and that its message holds each of `words`.
    #[track_caller]
    pub fn expect(&self, solver: &str, verdict: &str, words: &[&str]) {
        let row = self
            .rows
            .get(solver)
            .unwrap_or_else(|| panic!("{solver} is not in {:?}", self.rows.keys()));
        let message = &row["message"];
        assert_eq!(row["verdict"], verdict, "{solver}: {message}");
        assert!(
            words.iter().all(|word| message.contains(word)),
            "{solver}: {message}"
        );
    }

    pub fn figure(&self, solver: &str, column: &str) -> f64 {
        self.rows[solver][column].parse().unwrap()
    }
}

/// Flags for solvers that are each `./unruly` with a behaviour and perhaps a detail, and so named.
pub fn unruly(behaviours: &[&str]) -> String {
    let flag = |words: &&str| {
        let (behaviour, detail) = words.split_once(' ').unwrap_or((words, ""));
        format!("--solver '{behaviour}=./unruly {behaviour} answer {detail}' ")
    };
    behaviours.iter().map(flag).collect()
}

#[track_caller]
pub fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "gave up waiting until {what}"
        );
        thread::sleep(Duration::from_millis(5));
    }
}

/// Whether a test that needs this tool can run. In CI it must.
pub fn has(tool: &str) -> bool {
    let found = which::which(tool).is_ok();
    assert!(
        found || env::var("CI").as_deref() != Ok("true"),
        "{tool} is not installed"
    );
    if !found {
        // Not `eprintln!`, which the test harness hides when a test passes.
        let notice = format!("skipped: {tool} is not installed\n");
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
    }
    found
}
