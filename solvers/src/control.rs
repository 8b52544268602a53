//! How a long job is stopped and reports progress, and how a search ends without an answer.

use std::fmt::Display;

use gradebench_checkers::Impossible;

/// How a search or other long job is stopped, and where it reports progress.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    /// How many threads the search may use. With 1 it stays on the calling thread.
    pub threads: usize,
    /// Asked about once a millisecond; the search ends when it says yes.
    pub stop: &'a (dyn Fn() -> bool + Sync),
    /// Told now and then how a long job is going.
    pub progress: &'a (dyn Fn(Progress<'_>) + Sync),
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
    /// Whether the job should end now.
    pub fn is_stopped(&self) -> bool {
        (self.stop)()
    }

    /// Reports [`Progress::Working`] on a task whose length is unknown.
    pub fn working(&self, task: impl Display) {
        (self.progress)(Progress::Working {
            task: &task.to_string(),
            done: None,
        });
    }

    /// Reports a [`Progress::Notice`].
    pub fn notice(&self, message: impl Display) {
        (self.progress)(Progress::Notice(&message.to_string()));
    }

    /// Reports a [`Progress::Warning`].
    pub fn warn(&self, message: impl Display) {
        (self.progress)(Progress::Warning(&message.to_string()));
    }
}

/// A report from a long job.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Progress<'a> {
    /// Work goes on.
    Working {
        /// What is being done, in a few words.
        task: &'a str,
        /// The share that is done, from 0 to 1, where that is known.
        done: Option<f64>,
    },
    /// Something to know in advance, such as what a table will cost.
    Notice(&'a str),
    /// Something went wrong, and the job goes on.
    Warning(&'a str),
}

/// Why a search gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unsolved {
    /// It is proved that there is none.
    #[error("no solution: {0}")]
    Impossible(#[from] Impossible),
    /// The caller stopped the search first.
    #[error("the search was stopped before it found an answer")]
    Stopped,
    /// The chosen method cannot take an input this large.
    #[error("{0}")]
    TooLarge(String),
}
