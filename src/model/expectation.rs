//! What a jury expects of one of its submissions.

use super::Verdict;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Expectation {
    /// As the jury wrote it, such as `wrong_answer`.
    pub(crate) label: String,
    /// All must hold.
    pub(crate) requirements: Vec<Requirement>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Requirement {
    /// A glob for the cases or groups that it is about; None for all.
    pub(crate) scope: Option<String>,
    /// The verdicts that a case may have; empty for any.
    pub(crate) permitted: Vec<Verdict>,
    /// Some case must have one of these, if there are any.
    pub(crate) required: Vec<Verdict>,
    /// The whole submission, or the group, must have one of these, if there are any.
    pub(crate) overall: Vec<Verdict>,
    /// The least and the most points.
    pub(crate) points: Option<(f64, f64)>,
    /// It must earn some points, and not all.
    pub(crate) partial: bool,
    /// Text that some case's message must hold.
    pub(crate) message: Option<String>,
}

impl Requirement {
    pub(crate) const WRONG: [Verdict; 4] = [
        Verdict::WrongAnswer,
        Verdict::PresentationError,
        Verdict::Partial,
        Verdict::OutputLimit,
    ];
    pub(crate) const CRASHED: [Verdict; 3] = [
        Verdict::RuntimeError,
        Verdict::MemoryLimit,
        Verdict::OutputLimit,
    ];

    /// Every case is accepted or has one of `failures`, and some case has one if there are any.
    pub(crate) fn fails_with(failures: &[Verdict]) -> Self {
        Self {
            permitted: [&[Verdict::Accepted], failures].concat(),
            required: failures.to_vec(),
            ..Self::default()
        }
    }
}
