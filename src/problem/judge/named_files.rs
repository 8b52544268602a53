//! Solvers that read and write named files in place of their standard streams.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use rustix::fs::{Mode, OFlags};
use serde::{Deserialize, Serialize};

use crate::executor;
use crate::problem::ProblemError;
use crate::process::{self, Fault, Job, Outcome, Scratch};

/// The name of a file in the solver's working folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct FileName(String);

impl TryFrom<String> for FileName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let is_plain = Path::new(&name).file_name() == Some(name.as_ref());
        match is_plain && name.len() <= 255 && !name.contains(char::is_control) {
            true => Ok(Self(name)),
            false => Err("give a file's name without a folder, such as input.txt".to_owned()),
        }
    }
}

impl FromStr for FileName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        name.to_owned().try_into()
    }
}

/// `None` stands for the standard stream.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub(crate) struct NamedFiles {
    pub(crate) input: Option<FileName>,
    pub(crate) output: Option<FileName>,
}

impl NamedFiles {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn output_name(&self) -> Option<&str> {
        self.output.as_ref().map(|name| name.0.as_str())
    }

    /// Runs `job` with its standard input in the input file, and gives the output file as `stdout`.
    pub(crate) fn run(&self, job: &Job<'_>) -> Result<Outcome, ProblemError> {
        if self.is_empty() {
            return Ok(executor::run(job)?);
        }
        // Ours are copied in last, over any files of the same names that came with the program.
        let (staging, mut files, mut stdin) = (Scratch::new()?, job.files.to_vec(), job.stdin);
        let mut stage = |FileName(name): &FileName, content: &[u8]| {
            let path = staging.path().join(name);
            files.push(path.clone());
            process::with_room(|| fs_err::write(&path, content))
        };
        let is_brought = |FileName(name): &&FileName| {
            let mut files = job.files.iter();
            files.any(|file| file.ends_with(name) || file.join(name).is_file())
        };
        if let Some(name) = self.output.as_ref().filter(is_brought) {
            stage(name, b"")?;
        }
        if let Some(name) = &self.input {
            stage(name, std::mem::take(&mut stdin))?;
        }
        let folder = Scratch::new()?;
        let mut outcome = executor::run(&Job {
            stdin,
            files: &files,
            folder: Some(folder.path()),
            ..*job
        })?;
        if let Some(name) = self.output_name() {
            outcome.stdout.clear();
            if let Some((file, written)) = regular_file(&folder.path().join(name)) {
                let limit = job.limits.output;
                file.take(limit).read_to_end(&mut outcome.stdout)?;
                let too_long = (written > limit).then_some(Fault::Output { written, limit });
                outcome.fault = outcome.fault.or(too_long);
            }
        }
        Ok(outcome)
    }
}

/// The file and its size. We read it from outside the sandbox, so a symbolic link that the solver
/// left could lead to the answer, and a named pipe would block for ever.
fn regular_file(path: &Path) -> Option<(File, u64)> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty()).ok()?);
    let size = file.metadata().ok().filter(|it| it.is_file())?.len();
    Some((file, size))
}
