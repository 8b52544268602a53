//! A launcher: runs one job after another, each in an empty folder.

use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::os::fd::{AsFd, AsRawFd};
use std::path::Path;

use rustix::process::Resource;

use super::Fault;
use super::environment::{self, Environment};
use super::fault::MAX_FILE_BYTES;
use super::sandbox::Confinement;
use super::scratch::Workplace;
use super::spawn::{Plan, Spawner};
use super::streams::Streams;
use super::sys::ChildEvents;
use super::tree::{self, Tree};
use super::watch::Watch;
use super::wire::{self, Link, Reply, Report, Request, Stderr};

/// The stack may take all of the memory limit, as at contests, within these bounds. It is also the
/// address space that each thread reserves.
const STACK_BYTES: (u64, u64) = (8 << 20, 1 << 30);
/// How many threads and processes a sandboxed program may add to the machine's.
const MAX_NEW_TASKS: u64 = 4096;

/// Serves the link until gradebench closes it.
pub(super) fn serve(link: &Link, root: &Path) -> io::Result<()> {
    let mut launcher = match Launcher::new(link, root) {
        Ok(launcher) => launcher,
        Err(error) => return wire::send(&link.outgoing, &Reply::<()>::Err(error.to_string())),
    };
    wire::send(&link.outgoing, &Reply::Ok(()))?;
    let mut requests = BufReader::new(&link.incoming);
    loop {
        let report = launcher.run(&wire::receive(&mut requests)?);
        wire::send(
            &link.outgoing,
            &report.as_ref().map_err(io::Error::to_string),
        )?;
        report?;
    }
}

struct Launcher<'a> {
    /// The link's input, opened for reading only.
    stdin: File,
    stdout: &'a File,
    workplace: Workplace<'a>,
    environment: Environment,
    spawner: Spawner,
    events: ChildEvents,
    tree: Tree,
}

impl<'a> Launcher<'a> {
    fn new(link: &'a Link, root: &'a Path) -> io::Result<Self> {
        rustix::thread::set_name(c"gb-launcher")?;
        rustix::process::setpgid(None, None)?;
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        Ok(Self {
            stdin: File::open(format!("/proc/self/fd/{}", link.stdin.as_raw_fd()))?,
            stdout: &link.stdout,
            workplace: Workplace::new(root)?,
            environment: Environment::inherit(),
            spawner: Spawner::new(),
            events: ChildEvents::new()?,
            tree: Tree::new(),
        })
    }

    fn run(&mut self, request: &Request) -> io::Result<Report> {
        let scratch = self.workplace.path();
        let folder = request.folder.as_ref().map_or(scratch, Path::new);
        let writable = if folder == scratch {
            &[scratch][..]
        } else {
            &[scratch, folder]
        };
        let sandboxed = request.readable.is_some();
        let confinement = request
            .readable
            .as_ref()
            .map(|readable| Confinement::new(readable, writable));
        let confinement = confinement.transpose().map_err(io::Error::other)?;

        let mut rlimits = vec![(
            Resource::Stack,
            request.limits.memory.clamp(STACK_BYTES.0, STACK_BYTES.1),
        )];
        if sandboxed {
            rlimits.push((Resource::Fsize, MAX_FILE_BYTES));
            rlimits.push((Resource::Nproc, tree::tasks_on_machine()? + MAX_NEW_TASKS));
        }
        self.stdin.rewind()?;
        let mut streams = Streams::open(self.stdout, request.limits.output)?;
        let stderr = match request.stderr {
            Stderr::Apart => &streams.stderr,
            Stderr::Merged => &streams.stdout,
        };
        let variables = self
            .environment
            .for_job(folder, scratch, request.limits.memory, sandboxed);
        let plan = Plan {
            executable: &request.executable,
            argv: &request.argv,
            environment: self
                .environment
                .inherited(sandboxed)
                .chain(variables.iter().map(AsRef::as_ref))
                .collect(),
            folder,
            stdio: [
                self.stdin.as_fd(),
                streams.stdout.writer.as_fd(),
                stderr.writer.as_fd(),
            ],
            rlimits: &rlimits,
            confinement: confinement.as_ref(),
        };
        let watch = Watch::start(request.limits, if sandboxed { writable } else { &[] });
        let mut report = match self.spawner.spawn(&plan) {
            Ok(program) => watch.follow(program, &mut streams, &mut self.tree, &self.events)?,
            Err(error) => {
                let program = Path::new(&request.executable).display();
                let fault = Fault::NotStarted(format!("{program}: {error}"));
                Report {
                    fault: Some(fault),
                    ..Report::default()
                }
            }
        };
        environment::account_for_java(&mut report, request.limits.memory);
        self.workplace.clear()?;
        Ok(report)
    }
}
