//! The user's side of a command: output, progress, warnings and Ctrl-C.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::{Error, Status};
use crate::model::{Control, Progress};
use crate::{lock, plain, process};

/// The steps of a bar that shows a share.
const SHARE_STEPS: u64 = 1000;
const LINE_EVERY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Console {
    /// The bar on show, and its template.
    bar: Mutex<Option<(ProgressBar, &'static str)>>,
    warned: Mutex<HashSet<String>>,
    /// When progress was last told in a line, or else when the work began.
    last_line: Mutex<Option<Instant>>,
    /// Whether standard output is for a program to read.
    stdout_is_data: AtomicBool,
    interrupted: Arc<AtomicBool>,
    /// Whether the command has something to put in order before an interrupt ends it.
    deferring: Arc<AtomicBool>,
}

impl Console {
    pub(super) fn catch_interrupts(&self) -> io::Result<()> {
        // With SIGXFSZ caught, a file size limit is an error to report like a full disk.
        let mut signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
        // Set in the handler itself, so that it is seen before any solver that the same sender ends.
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, self.interrupted.clone())?;
        }
        let deferring = self.deferring.clone();
        std::thread::Builder::new().spawn(move || {
            for (earlier, signal) in signals
                .forever()
                .filter(|&signal| signal != SIGXFSZ)
                .enumerate()
            {
                if !deferring.load(Ordering::Relaxed) || (earlier > 0 && signal == SIGINT) {
                    signal_hook::low_level::exit(Status::Interrupted.code().into());
                }
                process::interrupt();
            }
        })?;
        Ok(())
    }

    /// From now on the first Ctrl-C only asks the command to stop. A second ends it at once.
    pub(super) fn defer_interrupts(&self) {
        self.deferring.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Calls `job` with a [`Control`] that follows Ctrl-C and shows progress here.
    pub(super) fn control<T>(&self, threads: usize, job: impl FnOnce(&Control<'_>) -> T) -> T {
        let stop = || self.is_interrupted();
        let progress = |news: Progress<'_>| match news {
            Progress::Working {
                task,
                done: Some(share),
            } => {
                let position = (share * SHARE_STEPS as f64) as u64;
                self.show(
                    "{msg} {wide_bar} {percent}% {elapsed}",
                    task,
                    position,
                    SHARE_STEPS,
                );
            }
            Progress::Working { task, done: None } => {
                self.show("{spinner} {msg} {elapsed}", task, 0, 0)
            }
            Progress::Notice(message) => self.note(message),
            Progress::Warning(message) => self.warn(message),
        };
        let result = job(&Control {
            threads,
            stop: &stop,
            progress: &progress,
        });
        self.clear();
        result
    }

    /// Shows that `done` of `total` things are done.
    pub(super) fn count(&self, task: &str, done: u64, total: u64) {
        self.show(
            "{msg} {wide_bar} {human_pos}/{human_len} {elapsed}, {eta} left",
            task,
            done,
            total,
        );
    }

    /// indicatif draws on standard error if that is a terminal. A log gets a line now and then.
    fn show(&self, template: &'static str, task: &str, position: u64, length: u64) {
        let mut shown = lock(&self.bar);
        if let Some((bar, _)) = shown.take_if(|(_, current)| *current != template) {
            bar.finish_and_clear();
        }
        let (bar, _) = shown.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(template).expect("the templates are sound");
            let bar = ProgressBar::new(length)
                .with_style(style)
                .with_position(position);
            bar.reset_eta();
            if !bar.is_hidden() {
                bar.enable_steady_tick(Duration::from_millis(200));
            }
            (bar, template)
        });
        bar.set_message(plain::line(task).into_owned());
        bar.set_position(position);
        let mut last_line = lock(&self.last_line);
        if bar.is_hidden() && last_line.get_or_insert_with(Instant::now).elapsed() >= LINE_EVERY {
            *last_line = Some(Instant::now());
            let percent = position.saturating_mul(100).checked_div(length);
            let count = percent.map(|it| format!(": {it}%")).unwrap_or_default();
            let _ = writeln!(io::stderr(), "{}{count}", plain::line(task));
        }
    }

    pub(super) fn clear(&self) {
        if let Some((bar, _)) = lock(&self.bar).take() {
            bar.finish_and_clear();
        }
    }

    /// Says something on standard error.
    pub(super) fn note(&self, message: impl Display) {
        let say = || {
            drop(writeln!(
                io::stderr(),
                "{}",
                plain::lines(&message.to_string())
            ))
        };
        match &*lock(&self.bar) {
            Some((bar, _)) => bar.suspend(say),
            None => say(),
        }
    }

    /// Each warning is given once.
    pub(super) fn warn(&self, message: impl Display) {
        if lock(&self.warned).insert(message.to_string()) {
            self.note(format!("warning: {message}"));
        }
    }

    pub(super) fn has_warned(&self, message: &str) -> bool {
        lock(&self.warned).contains(message)
    }

    pub(super) fn error(&self, error: impl Display) {
        self.note(format!("error: {error}"));
    }

    /// From now on text for people goes to standard error.
    pub(super) fn reserve_stdout(&self) {
        self.stdout_is_data.store(true, Ordering::Relaxed);
    }

    /// Prints text for people on standard output, and a line end.
    pub(super) fn say(&self, message: impl Display) -> Result<(), Error> {
        if self.stdout_is_data.load(Ordering::Relaxed) {
            self.note(message);
            return Ok(());
        }
        self.write(format!("{}\n", plain::lines(&message.to_string())).as_bytes())
    }

    /// Prints `bytes` as they are.
    pub(super) fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        let mut stdout = self.stdout();
        let written = stdout.write_all(bytes).and_then(|()| stdout.flush());
        Ok(written.map_err(|error| format!("cannot write to standard output: {error}"))?)
    }

    pub(super) fn stdout(&self) -> impl Write {
        Stdout(self)
    }
}

impl crate::grade::Listener for Console {
    fn count(&self, task: &str, done: u64, total: u64) {
        self.count(task, done, total);
    }

    fn data(&self, line: &str) -> io::Result<()> {
        self.write(line.as_bytes()).map_err(io::Error::other)
    }
}

/// Standard output, on which a closed pipe is no error.
struct Stdout<'a>(&'a Console);

fn unless_closed<T>(result: io::Result<T>, closed: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(closed),
        result => result,
    }
}

impl Write for Stdout<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.clear();
        unless_closed(io::stdout().write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(io::stdout().flush(), ())
    }
}
