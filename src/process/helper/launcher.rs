//! A launcher: runs one job after another, each in an empty folder.

use std::io::{self, BufReader, Seek};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::time::Duration;

use rustix::io::Errno;

use super::referee::{JudgeSide, SolverSide};
use super::streams::Streams;
use super::watch::{self, Nobody, Partner, Watch};
use crate::process::backend::{self, ChildEvents, InputUse, Spawner, Tree};
use crate::process::environment;
use crate::process::fault::Fault;
use crate::process::folder::{self, TempFolder};
use crate::process::posix::Plan;
use crate::process::wire::{self, Link, Reply, Report, Request, Role};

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
    wire::send(&link.outgoing, &Reply::Ok(()))?;
    let mut requests = BufReader::new(&link.incoming);
    let mut request = wire::receive(&mut requests)?;
    let mut launcher = match Launcher::new(link, root, &request) {
        Ok(launcher) => launcher,
        Err(error) => return wire::send(&link.outgoing, &Reply::<()>::Err(error.to_string())),
    };
    loop {
        let report = launcher.serve(&request);
        wire::send(
            &link.outgoing,
            &report.as_ref().map_err(io::Error::to_string),
        )?;
        report?;
        request = wire::receive(&mut requests)?;
    }
}

struct Launcher<'a> {
    link: &'a Link,
    root: &'a Path,
    /// Making a folder costs a good part of what starting a program does, so the last job's is
    /// used again if that left it untouched.
    spare_folder: Option<TempFolder>,
    spawner: Spawner,
    events: ChildEvents,
    tree: Tree,
}

impl<'a> Launcher<'a> {
    /// For jobs of the same kind as the `first`.
    fn new(link: &'a Link, root: &'a Path, first: &Request) -> io::Result<Self> {
        backend::become_helper(c"gb-launcher")?;
        rustix::process::setpgid(None, None)?;
        let inherited = environment::inherited(first.readable.is_some());
        let (spawner, tree) = Spawner::new(first, inherited, root)?;
        Ok(Self {
            link,
            root,
            spare_folder: None,
            spawner,
            events: ChildEvents::new()?,
            tree,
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
        let is_disk_full = report.fault == Some(Fault::Disk);
        let aftermath = self.spawner.clear(is_disk_full.then_some(scratch.path()))?;
        report.is_spent = aftermath.left_objects;
        if let Some(what) = aftermath.withheld.filter(|_| !is_disk_full) {
            report.fault = Some(Fault::Withheld(what));
        }
        if is_disk_full {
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
        let plan = Plan {
            variables: environment::for_job(folder, scratch, limits.memory, sandboxed),
            folder: folder.into(),
            scratch: scratch.into(),
            stack_bytes: environment::stack_bytes(limits.memory),
        };
        let mut limited_folders = Vec::from_iter(self.spawner.private_temp());
        if sandboxed {
            limited_folders.extend([scratch, folder].map(Into::into));
            limited_folders.dedup();
        }
        let meanwhile = || drop(watch::wait(&streams, &self.events, partner, Duration::ZERO));
        match (self.spawner).spawn(request, &plan, [stdin, stdout, stderr], meanwhile) {
            Ok(started) => {
                let watch = Watch::new(started, limits, input, scratch, &limited_folders);
                watch.follow(&mut streams, &mut self.tree, &self.events, partner)
            }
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
