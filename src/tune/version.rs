//! What tells one version of a solver from the next: its commit and its sources.

use std::collections::BTreeSet;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::executor;
use crate::files;
use crate::model::{MIB, Size};
use crate::results::{DEFAULT_ROOT, Revision};
use crate::run::{Config, Solver};

/// Where a run's folder has them.
const SOURCES: &str = "sources";
const MAX_BYTES: u64 = 16 * MIB;
/// A larger file that a command names is data rather than a source.
const MAX_NAMED_BYTES: u64 = MIB;

/// Has the shell run `--build`.
pub(crate) fn build(command: &str) -> io::Result<()> {
    let status = executor::utility("sh")
        .args(["-c", command])
        .stdout(io::stderr())
        .status();
    let cause = match status {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => format!("the build failed ({status}), so nothing was run"),
        Err(error) => format!("cannot start the build: {error}"),
    };
    Err(io::Error::other(cause))
}

/// The state of the working folder; None without git, a repository or a commit.
pub(crate) fn revision() -> Option<Revision> {
    let status = executor::utility("git")
        .args([
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=false",
            "status",
        ])
        .args(["--porcelain=v2", "--branch", "--untracked-files=no"])
        .output()
        .ok()?;
    let status = String::from_utf8_lossy(&status.stdout);
    let commit = status
        .lines()
        .find_map(|line| line.strip_prefix("# branch.oid "));
    Some(Revision {
        commit: commit.filter(|&commit| commit != "(initial)")?.to_owned(),
        dirty: status.lines().any(|line| !line.starts_with('#')),
    })
}

/// Files of the working folder, as they were when the run began.
#[derive(Default)]
pub(crate) struct Sources(Vec<(PathBuf, Vec<u8>)>);

impl Sources {
    /// Those that `--source` lists, and the text files that the solvers' commands and the build name.
    pub(crate) fn read(config: &Config) -> io::Result<Self> {
        let mut paths = BTreeSet::new();
        for path in &config.sources {
            if !is_within(path) {
                let cause = "a source must lie within the working folder";
                return Err(io::Error::other(format!("{}: {cause}", path.display())));
            }
            match fs_err::metadata(path)?.is_dir() {
                true => paths.extend(files::list_deep(path)?),
                false => drop(paths.insert(path.clone())),
            }
        }
        // Earlier runs would else be kept within each later one.
        paths.retain(|path| {
            !path
                .strip_prefix(".")
                .unwrap_or(path)
                .starts_with(DEFAULT_ROOT)
        });
        let size = |path: &PathBuf| path.metadata().map_or(0, |about| about.len());
        if paths.iter().map(size).sum::<u64>() > MAX_BYTES {
            let most = Size(MAX_BYTES);
            let cause = format!("the sources to keep take more than {most}; name fewer");
            return Err(io::Error::other(cause));
        }
        let mut sources = Vec::new();
        for path in paths {
            let content = fs_err::read(&path)?;
            sources.push((path, content));
        }

        let solvers = config.solvers.iter().map(|solver| Solver::split(solver).1);
        let commands = solvers.chain(config.build.as_deref());
        let args = commands.filter_map(shlex::split).flatten();
        let named = BTreeSet::from_iter(args.map(PathBuf::from)).into_iter();
        let named = named.filter(|p| is_within(p) && p.is_file() && size(p) <= MAX_NAMED_BYTES);
        let named = named.filter_map(|path| std::fs::read(&path).ok().map(|text| (path, text)));
        sources.extend(named.filter(|(_, content)| !content.contains(&0)));
        Ok(Self(sources))
    }

    /// Puts them in a run's folder.
    pub(crate) fn keep(&self, folder: &Path) -> io::Result<()> {
        let folder = folder.join(SOURCES);
        (self.0.iter()).try_for_each(|(path, content)| files::write(&folder.join(path), content))
    }
}

fn is_within(path: &Path) -> bool {
    let mut parts = path.components();
    parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
