//! A launcher: runs one job after another, each in an empty folder.

use std::io::{self, BufReader, Seek};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use rustix::io::Errno;

use super::environment::Environment;
use super::referee::{JudgeSide, SolverSide};
use super::streams::Streams;
use super::watch::{Nobody, Partner, Watch};
use crate::process::backend::{self, ChildEvents, InputUse, Spawner, Tree};
use crate::process::fault::Fault;
use crate::process::folder::{self, TempFolder};
use crate::process::posix::Plan;
use crate::process::wire::{self, Link, Reply, Report, Request, Role};

/// The stack may take all of the memory limit, as at contests, within these bounds. It is also the
/// address space that each thread reserves.
const STACK_BYTES: (u64, u64) = (8 << 20, 1 << 30);
/// The reasons for not starting a program that lie in the machine. Any other lies in the program.
const MACHINE_ERRORS: &[Errno] = &[
    Errno::AGAIN,
    Errno::NOMEM,
    Errno::MFILE,
    Errno::NFILE,
    Errno::TXTBSY,
    Errno::PERM,
    Errno::INVAL,
];

/// Serves the link until gradebench closes it.
pub(super) fn serve(link: &Link, root: &Path) -> io::Result<()> {
    let mut launcher = match Launcher::new(link, root) {
        Ok(launcher) => launcher,
        Err(error) => return wire::send(&link.outgoing, &Reply::<()>::Err(error.to_string())),
    };
    wire::send(&link.outgoing, &Reply::Ok(()))?;
    let mut requests = BufReader::new(&link.incoming);
    loop {
        let report = launcher.serve(&wire::receive(&mut requests)?);
        wire::send(
            &link.outgoing,
            &report.as_ref().map_err(io::Error::to_string),
        )?;
        report?;
    }
}

struct Launcher<'a> {
    link: &'a Link,
    root: &'a Path,
    /// Making a folder costs a good part of what starting a program does, so the last job's is
    /// used again if that left it untouched.
    spare_folder: Option<TempFolder>,
    environment: Environment,
    spawner: Spawner,
    events: ChildEvents,
    tree: Tree,
}

impl<'a> Launcher<'a> {
    fn new(link: &'a Link, root: &'a Path) -> io::Result<Self> {
        backend::become_helper(c"gb-launcher")?;
        rustix::process::setpgid(None, None)?;
        Ok(Self {
            link,
            root,
            spare_folder: None,
            environment: Environment::inherit(),
            spawner: Spawner::new(),
            events: ChildEvents::new()?,
            tree: Tree::of_launcher(),
        })
    }

    fn serve(&mut self, request: &Request) -> io::Result<Report> {
        match request.role {
            Role::Single | Role::Merged => self.run(request, &mut Nobody),
            Role::Judge {
                ref accepting,
                patience,
            } => {
                let mut side = JudgeSide::new(self.descriptors()?, patience)?;
                let report = self.run(request, &mut side)?;
                side.finish(&report, accepting);
                Ok(report)
            }
            Role::Solver { relayed } => {
                let side = SolverSide::new(self.descriptors()?, request.limits, relayed)?;
                let Some(mut side) = side else {
                    return Ok(Report::default());
                };
                let report = self.run(request, &mut side)?;
                side.finish(report)
            }
        }
    }

    fn descriptors(&self) -> io::Result<Vec<OwnedFd>> {
        Ok(wire::receive_descriptors(&self.link.socket)?.unwrap_or_default())
    }

    /// Runs the program with a scratch folder, and clears that away.
    fn run(&mut self, request: &Request, partner: &mut dyn Partner) -> io::Result<Report> {
        let scratch = self.spare_folder.take();
        let scratch = scratch.map_or_else(|| TempFolder::within(self.root), Ok)?;
        let folder = request.folder.as_ref().map_or(scratch.path(), Path::new);
        let given = folder::copy_into(folder, &request.files)?;
        let mut report = self.execute(request, partner, folder, scratch.path())?;
        if report.fault == Some(Fault::Disk) {
            // Jobs that ran beside this one must learn of the full disk before it has room again.
            report.abandoned = Some(scratch.keep().into());
        } else if scratch.is_untouched() {
            self.spare_folder = Some(scratch);
        } else {
            report.left_files = scratch.new_files(&given);
        }
        Ok(report)
    }

    fn execute(
        &mut self,
        request: &Request,
        partner: &mut dyn Partner,
        folder: &Path,
        scratch: &Path,
    ) -> io::Result<Report> {
        let limits = request.limits;
        let writable = &[scratch, folder][..if folder == scratch { 1 } else { 2 }];
        let sandboxed = request.readable.is_some();
        (&self.link.stdin).rewind()?;
        let input = InputUse::watch(&self.link.stdin)?;
        let mut streams = Streams::open(&self.link.stdout, limits.output)?;
        let own_stdio = [self.link.stdin.as_fd(), streams.stdout.writer.as_fd()];
        let [stdin, stdout] = partner.stdio().unwrap_or(own_stdio);
        let stderr = match request.role {
            Role::Merged => stdout,
            _ => streams.stderr.writer.as_fd(),
        };
        let variables = (self.environment).for_job(folder, scratch, limits.memory, sandboxed);
        let plan = Plan {
            executable: &request.executable,
            argv: &request.argv,
            environment: (self.environment.inherited(sandboxed))
                .chain(variables.iter().map(AsRef::as_ref))
                .collect(),
            folder,
            cpu: request.cpu,
            stdio: [stdin, stdout, stderr],
            stack_bytes: limits.memory.clamp(STACK_BYTES.0, STACK_BYTES.1),
            sandbox: request.readable.as_ref().map(|paths| (paths, writable)),
        };
        let watch = Watch::start(
            limits,
            input,
            scratch,
            if sandboxed { writable } else { &[] },
        );
        match self.spawner.spawn(&plan) {
            Ok(pid) => watch.follow(pid, &mut streams, &mut self.tree, &self.events, partner),
            Err(error) => {
                let message = format!("{}: {error}", request.executable.display());
                let errno = Errno::from_io_error(&error);
                if errno.is_some_and(|errno| !MACHINE_ERRORS.contains(&errno)) && folder.is_dir() {
                    Ok(Report {
                        fault: Some(Fault::NotStarted(message)),
                        ..Report::default()
                    })
                } else {
                    Err(io::Error::other(message))
                }
            }
        }
    }
}
