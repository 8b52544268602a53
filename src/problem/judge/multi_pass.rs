//! The judge that runs a solver again and again, on inputs that follow from its outputs.

use super::{Judge, Parts};
use crate::model::{Judgement, Verdict};
use crate::problem::{Attempt, Instance, ProblemError};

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
