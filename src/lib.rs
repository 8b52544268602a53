//! A batch grading and scoring harness.
