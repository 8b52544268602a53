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

impl Expectation {
    /// Whether it must be right, and in time, on every case that counts.
    pub(crate) fn is_accepted(&self) -> bool {
        let only = |verdicts: &[Verdict]| verdicts == [Verdict::Accepted];
        let first = self.requirements.first();
        !self.must_fail() && first.is_some_and(|it| only(&it.permitted) || only(&it.overall))
    }

    /// Whether it must time out, and no other failure would do.
    pub(crate) fn is_too_slow(&self) -> bool {
        let mut requirements = self.requirements.iter();
        requirements.any(|it| [&it.required, &it.overall].contains(&&vec![Verdict::TimeLimit]))
    }

    pub(crate) fn is_partial(&self) -> bool {
        self.requirements.iter().any(|it| it.partial)
    }

    pub(crate) fn must_fail(&self) -> bool {
        self.is_partial() || self.failures().next().is_some()
    }

    /// Whether a case with this verdict shows that it fails as it should.
    pub(crate) fn is_shown_by(&self, verdict: Verdict) -> bool {
        let is_failure = verdict != Verdict::Accepted && verdict.judges_solver();
        is_failure && self.is_partial() || self.failures().any(|failure| failure == verdict)
    }

    /// Whether any case may have this verdict.
    pub(crate) fn permits(&self, verdict: Verdict) -> bool {
        let mut general = self.requirements.iter().filter(|it| it.scope.is_none());
        general.all(|it| it.permitted.is_empty() || it.permitted.contains(&verdict))
    }

    /// Whether some requirement is about a part of the cases.
    pub(crate) fn names_cases(&self) -> bool {
        self.requirements.iter().any(|it| it.scope.is_some())
    }

    /// The verdicts by which it may meet a requirement that it fail.
    fn failures(&self) -> impl Iterator<Item = Verdict> {
        let requirements = self.requirements.iter();
        let lists = requirements.flat_map(|it| [&it.required, &it.overall]);
        let lists = lists.filter(|verdicts| !verdicts.contains(&Verdict::Accepted));
        lists.flatten().copied()
    }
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
