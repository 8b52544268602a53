//! The judge that runs a solver once, and checks its output.

use super::{Checker, Judge, Parts};
use crate::files::Source;
use crate::model::{Judgement, Verdict};
use crate::plain;
use crate::problem::{Attempt, Instance, ProblemError, Reading, Trace, text};

/// All its checkers must accept.
pub(crate) struct Batch(pub(crate) Vec<Box<dyn Checker>>);

impl Batch {
    pub(crate) fn of(checker: impl Checker + 'static) -> Box<dyn Judge> {
        Box::new(Self(vec![Box::new(checker)]))
    }

    pub(crate) fn check(
        &self,
        instance: &Instance<'_>,
        output: &[u8],
        trace: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        let answer = self.takes_answer().then(|| instance.answer()).transpose()?;
        self.check_against(
            instance,
            output,
            answer.as_deref().unwrap_or_default(),
            trace,
        )
    }

    fn check_against(
        &self,
        instance: &Instance<'_>,
        output: &[u8],
        answer: &[u8],
        trace: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        let mut decisive: Option<Judgement> = None;
        for checker in &self.0 {
            let [output, answer] = [output, answer].map(|text| match instance.problem.reading {
                Reading::Cleaned if !checker.wants_raw_output() => text::clean(text),
                _ => text.into(),
            });
            let judgement = checker.check(instance, &output, &answer, trace)?;
            if !judgement.is_accepted() {
                return Ok(judgement);
            }
            if decisive.is_none() || judgement.score.or(judgement.multiplier).is_some() {
                decisive = Some(judgement);
            }
        }
        Ok(decisive.unwrap_or_else(|| Judgement::new(Verdict::Accepted, "")))
    }

    pub(super) fn check_file(
        &self,
        instance: &Instance<'_>,
        mut output: Source,
    ) -> Result<Judgement, ProblemError> {
        if self.misses_answer(instance)? {
            let message = "the checker compares with an answer, and the input has no .ans file";
            return Err(ProblemError::Judge(message.to_owned()));
        }
        if let [checker] = &self.0[..] {
            output = match checker.check_stream(instance, output)? {
                Ok(judgement) => return Ok(judgement),
                Err(unread) => unread,
            };
        }
        self.check(instance, &output.read_all()?, &mut Trace::default())
    }
}

impl Judge for Batch {
    fn judge(
        &self,
        instance: &Instance<'_>,
        attempt: &mut Attempt<'_>,
    ) -> Result<Judgement, ProblemError> {
        if let Some(failure) = attempt.run(instance, instance.text())? {
            return Ok(failure);
        }
        let trace = &mut attempt.trace;
        let output = trace.output.take().unwrap_or_default();
        let checked = self.check(instance, &output, trace);
        let is_blank = output.trim_ascii().is_empty();
        trace.output = Some(output);
        let mut judgement = checked?;
        if is_blank && !judgement.is_accepted() {
            let cause = match instance.settings.named_files.output_name() {
                Some(name) => {
                    format!("it wrote nothing to the file {name}, where the answer belongs")
                }
                None if trace.left_files.is_empty() => return Ok(judgement),
                None => format!(
                    "it printed nothing, and wrote {}: the answer belongs on standard output",
                    plain::some_of(&trace.left_files)
                ),
            };
            judgement.message = format!("{cause}; {}", judgement.message);
            judgement.feedback = judgement.feedback.map(|_| cause);
        }
        Ok(judgement)
    }

    fn takes_answer(&self) -> bool {
        self.0.iter().any(|checker| checker.takes_answer())
    }

    /// A checker may be handed an answer and never read it. One that does read it changes its mind
    /// on some output when the answer changes.
    fn misses_answer(&self, instance: &Instance<'_>) -> Result<bool, ProblemError> {
        if instance.has_answer() || !self.takes_answer() {
            return Ok(false);
        }
        let verdict = |output: &[u8], answer: &[u8]| {
            let checked = self.check_against(instance, output, answer, &mut Trace::default());
            checked
                .or_else(ProblemError::into_judgement)
                .map(|judgement| judgement.verdict)
        };
        Ok(verdict(b"", b"")? != verdict(b"", b"0\n")?
            || verdict(b"0\n", b"")? != verdict(b"0\n", b"0\n")?)
    }

    fn as_batch(&self) -> Option<&Batch> {
        Some(self)
    }

    fn parts(&self) -> Option<Parts<'_>> {
        let [only] = &self.0[..] else { return None };
        Some(Parts {
            checker: Some(only.part()?),
            ..Parts::default()
        })
    }
}
