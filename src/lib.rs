//! A batch grading and scoring harness.

mod picture;
mod process;
mod submission;
