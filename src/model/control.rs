//! How a long job is stopped, and how it tells of its progress.

use std::fmt::Display;

#[derive(Clone, Copy)]
pub(crate) struct Control<'a> {
    /// How many threads one search may use.
    pub(crate) threads: usize,
    pub(crate) stop: &'a (dyn Fn() -> bool + Sync),
    pub(crate) progress: &'a (dyn Fn(Progress<'_>) + Sync),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Progress<'a> {
    /// `done` is a share from 0 to 1, where that is known.
    Working {
        task: &'a str,
        done: Option<f64>,
    },
    Notice(&'a str),
    /// Something is amiss, and the job goes on.
    Warning(&'a str),
}

impl Default for Control<'_> {
    /// One thread, no limit, no reports.
    fn default() -> Self {
        Self {
            threads: 1,
            stop: &|| false,
            progress: &|_| {},
        }
    }
}

impl Control<'_> {
    pub(crate) fn is_stopped(&self) -> bool {
        (self.stop)()
    }

    pub(crate) fn working(&self, task: impl Display) {
        (self.progress)(Progress::Working {
            task: &task.to_string(),
            done: None,
        });
    }

    pub(crate) fn notice(&self, message: impl Display) {
        (self.progress)(Progress::Notice(&message.to_string()));
    }

    pub(crate) fn warn(&self, message: impl Display) {
        (self.progress)(Progress::Warning(&message.to_string()));
    }
}
