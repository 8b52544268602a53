//! The judge that runs a solver again and again, on inputs that follow from its outputs.

use super::{Judge, Parts};
use crate::model::{Judgement, Verdict};
use crate::problem::{Attempt, Instance, ProblemError, Trace};

/// One solver's passes over one case.
pub(crate) trait Passes {
    /// Has the solver make a pass over `input`, and judges that.
    fn pass(&self, input: &[u8], attempt: &mut Attempt<'_>) -> Result<Judgement, ProblemError>;

    /// The input for another pass, if the last one has left any.
    fn take_next_input(&self) -> Result<Option<Vec<u8>>, ProblemError>;
}

pub(crate) trait PassChecker: Send + Sync {
    fn begin<'a>(
        &'a self,
        instance: &'a Instance<'a>,
    ) -> Result<Box<dyn Passes + 'a>, ProblemError>;

    fn parts(&self) -> Option<Parts<'_>> {
        None
    }
}

/// Each pass has the whole of every limit, and nothing is kept for the solver between two.
pub(crate) struct MultiPass {
    pub(crate) checker: Box<dyn PassChecker>,
    pub(crate) most: u32,
}

impl Judge for MultiPass {
    fn judge(
        &self,
        instance: &Instance<'_>,
        attempt: &mut Attempt<'_>,
    ) -> Result<Judgement, ProblemError> {
        let passes = self.checker.begin(instance)?;
        let mut input = instance.text().to_vec();
        for number in 1..=self.most {
            let mut judgement = passes.pass(&input, attempt)?;
            if attempt.conditions.transcript && !attempt.trace.conversed {
                log_pass(&input, &mut attempt.trace);
            }
            if judgement.verdict == Verdict::WrongAnswer && passes.take_next_input()?.is_some() {
                let message = format!("the checker rejected pass {number}, and asked for another");
                return Err(ProblemError::Judge(message));
            }
            if !judgement.is_accepted() {
                judgement.message = format!("pass {number}: {}", judgement.message);
                return Ok(judgement);
            }
            match passes.take_next_input()? {
                Some(next) => input = next,
                None => return Ok(judgement),
            }
        }
        Err(ProblemError::Judge(format!(
            "the checker asked for more passes than the limit of {}",
            self.most
        )))
    }

    fn takes_answer(&self) -> bool {
        true
    }

    fn parts(&self) -> Option<Parts<'_>> {
        Some(Parts {
            passes: Some(self.most),
            ..self.checker.parts()?
        })
    }
}

/// Writes a pass down as a dialogue is: `<` before each line of input, and `>` before each of output.
fn log_pass(input: &[u8], trace: &mut Trace) {
    let log = trace.log.get_or_insert_default();
    log.extend(if log.is_empty() { &b""[..] } else { b"---\n" });
    for (mark, text) in [
        (b"<", input),
        (b">", trace.output.as_deref().unwrap_or_default()),
    ] {
        for line in text
            .strip_suffix(b"\n")
            .unwrap_or(text)
            .split(|&byte| byte == b'\n')
        {
            log.extend([mark, line, b"\n"].concat());
        }
    }
}
