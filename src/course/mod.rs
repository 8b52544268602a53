//! Grading a class: what goes back to the students and to the course site.

pub(crate) mod feedback;
pub(crate) mod gradebook;
mod outbox;
