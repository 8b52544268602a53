//! A batch grading and scoring harness.

mod process;
mod submission;
