//! Driving the binary as a user would, in a folder of the test's own.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// A CSV row, by column name.
pub type Row = BTreeMap<String, String>;

/// A temporary working folder.
pub struct TestDir(tempfile::TempDir);

/// A command that has ended.
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl TestDir {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `gradebench` with `arguments`, split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .args(fit_machine(shlex::split(arguments).unwrap()))
            .current_dir(self.0.path())
            .env(
                "GRADEBENCH_CACHE",
                Path::new(env!("CARGO_TARGET_TMPDIR")).join("cube-tables"),
            )
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Finished {
        self.pipe(arguments, "")
    }

    /// As [`Self::run`], with `input` on standard input.
    pub fn pipe(&self, arguments: &str, input: impl AsRef<[u8]>) -> Finished {
        let mut child = self.command(arguments).spawn().unwrap();
        // A command that refuses its arguments never reads.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        child.wait_with_output().unwrap().into()
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        let text = self.read(name);
        csv::Reader::from_reader(text.as_bytes())
            .deserialize()
            .map(Result::unwrap)
            .collect()
    }

    /// A run's `results.csv` without what is measured.
    pub fn results(&self, run: &str) -> Vec<Row> {
        let mut rows = self.rows(&format!("{run}/results.csv"));
        for row in &mut rows {
            row.retain(|column, _| !["cpu_ms", "wall_ms", "memory_kib"].contains(&column.as_str()));
        }
        rows
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }
}

pub const BINARY: &str = env!("CARGO_BIN_EXE_gradebench");

/// Whether gradebench has a sandbox on this machine.
pub static HAS_SANDBOX: LazyLock<bool> = LazyLock::new(|| {
    let dir = TestDir::new();
    let output = Command::new(BINARY)
        .args("run jigsaw --seeds 0 --solver true --sandbox".split(' '))
        .current_dir(dir.path(""))
        .output();
    let probe = Finished::from(output.unwrap());
    let is_refused = probe.stderr.contains("--no-sandbox");
    probe.exits(if is_refused { 2 } else { 1 });
    if is_refused && cfg!(linux_backend) {
        leave_out("every test runs with --no-sandbox, since this machine has no sandbox");
    }
    !is_refused
});

/// gradebench's `arguments`, with `--no-sandbox` on a machine that has no sandbox.
pub fn fit_machine(mut arguments: Vec<String>) -> Vec<String> {
    let has_command = arguments.first().is_some_and(|word| !word.starts_with('-'));
    if has_command && !*HAS_SANDBOX {
        arguments.retain(|word| word != "--sandbox" && word != "--no-sandbox");
        arguments.insert(1, "--no-sandbox".into());
    }
    arguments
}

/// Whether a check of what the sandbox does can be made. If not, says that it is left out.
pub fn can_confine() -> bool {
    if !*HAS_SANDBOX {
        say_left_out("it needs the sandbox");
    }
    *HAS_SANDBOX
}

/// Says what this machine cannot check. CI must check everything.
pub fn leave_out(reason: &str) {
    assert_ne!(std::env::var("CI").as_deref(), Ok("true"), "{reason}");
    say_left_out(reason);
}

fn say_left_out(reason: &str) {
    let test = std::thread::current();
    let line = format!(
        "LEFT OUT in {}: {reason}\n",
        test.name().unwrap_or_default()
    );
    // `eprintln!` would be hidden, since the test passes.
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// The path of a file of the project.
pub fn project_file(name: &str) -> String {
    format!("{}/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// One column of `rows`.
pub fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

impl From<std::process::Output> for Finished {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Self {
            code: output.status.code(),
            stdout,
            stderr,
        }
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that `words` stand on standard output or standard error.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(said.contains(words), "`{words}` is not in:\n{said}");
        self
    }
}
