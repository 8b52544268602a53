//! A folder in which to run gradebench on other programs, with a jigsaw of one piece as its dataset.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

pub use crate::common::Row;
use crate::common::{HAS_SANDBOX, fit_machine, leave_out};

pub const INPUT: &str = "1 1\n1 0 0 0 0\n";
pub const ANSWER: &str = "1 0 0 0 0\n";

/// The flags with which a test should hold both ways, where there is a sandbox.
pub fn sandbox_or_not() -> &'static [&'static str] {
    &["--no-sandbox", "--sandbox"][..1 + usize::from(*HAS_SANDBOX)]
}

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
        let shared = dir.compiled_once(name, &[]);
        // A file that this process has open for writing may not be executable just afterwards.
        let copy = Command::new("cp").arg(shared).arg(dir.path(name)).status();
        assert!(copy.unwrap().success());
        dir
    }

    /// The path of `tests/programs/NAME.c`, built for all tests.
    fn compiled_once(&self, name: &str, flags: &[&str]) -> String {
        static BUILT: Mutex<Vec<String>> = Mutex::new(Vec::new());
        let shared = format!("{}/program-{name}", env!("CARGO_TARGET_TMPDIR"));
        let mut built = BUILT.lock().unwrap();
        if !built.contains(&shared) {
            // It must appear whole, since some test runners give each test a process.
            let fresh = format!("{shared}.{}", std::process::id());
            self.compile(name, &fresh, flags);
            fs::rename(fresh, &shared).unwrap();
            built.push(shared.clone());
        }
        shared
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
        let line = format!("run data --problem jigsaw --out run {flags}");
        command.args(fit_machine(shlex::split(&line).unwrap()));
        command
    }

    /// As [`Self::command`], on a machine that seems to lack the `features` of `lacking.c`.
    #[cfg(linux_backend)]
    pub fn lacking(&self, features: &str, flags: &str) -> Command {
        let mut command = self.command(flags);
        if !features.is_empty() {
            let library = self.compiled_once("lacking", &["-shared", "-fPIC", "-ldl"]);
            command.env("LD_PRELOAD", library).env("LACKING", features);
        }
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
    let found = env::split_paths(&env::var_os("PATH").unwrap()).any(|it| it.join(tool).is_file());
    if !found {
        leave_out(&format!("{tool} is not installed"));
    }
    found
}
