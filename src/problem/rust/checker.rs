//! A Rust function as a problem's checker, and a Rust type as its parser.

use std::io::{self, Read};

use gradebench_checkers::{self as checkers, decode};

use super::{View, catch_panic};
use crate::files::Source;
use crate::model::{Judgement, Measures, Verdict};
use crate::problem::{Checker, Instance, Parsed, Parser, ProblemError, Trace};

/// Takes an input, a solver's output and the reference answer.
pub(super) type Check<I> = Box<dyn Fn(&I, &str, &str) -> Judgement + Send + Sync>;
pub(super) type CheckStream<I> = fn(&I, &mut dyn Read) -> io::Result<Judgement>;
pub(super) type Measure<I> = Box<dyn Fn(&I) -> String + Send + Sync>;
pub(super) type FormerText = fn(&[u8]) -> Vec<u8>;

pub(super) struct FunctionChecker<I: ?Sized> {
    pub(super) view: View<I>,
    pub(super) check: Check<I>,
    pub(super) stream: Option<CheckStream<I>>,
    pub(super) takes_answer: bool,
    pub(super) is_pass_fail: bool,
}

impl<I: ?Sized> FunctionChecker<I> {
    /// Gives a pass its score of 1, and refuses a score that no total could take in.
    fn settle(&self, mut judgement: Judgement) -> Result<Judgement, ProblemError> {
        if self.is_pass_fail {
            judgement.score = Some(f64::from(judgement.verdict == Verdict::Accepted));
        }
        match judgement.score.filter(|score| !score.is_finite()) {
            Some(score) => Err(ProblemError::Judge(format!(
                "the checker gave the score {score}"
            ))),
            None => Ok(judgement),
        }
    }
}

impl<I: ?Sized> Checker for FunctionChecker<I> {
    fn check(
        &self,
        instance: &Instance<'_>,
        output: &[u8],
        answer: &[u8],
        _: &mut Trace,
    ) -> Result<Judgement, ProblemError> {
        let input = (self.view)(instance)?;
        let check = || (self.check)(input, &decode(output), &decode(answer));
        self.settle(catch_panic("checker", check)?)
    }

    fn takes_answer(&self) -> bool {
        self.takes_answer
    }

    fn check_stream(
        &self,
        instance: &Instance<'_>,
        output: Source,
    ) -> Result<Result<Judgement, Source>, ProblemError> {
        let Some(stream) = self.stream else {
            return Ok(Err(output));
        };
        let input = (self.view)(instance)?;
        let check = || output.stream(|file| stream(input, file));
        self.settle(catch_panic("checker", check)??).map(Ok)
    }
}

pub(super) struct TypedParser<I: ?Sized> {
    pub(super) measures: Vec<(&'static str, Measure<I>)>,
    pub(super) former_text: Option<FormerText>,
}

impl<I: checkers::Instance + Send + Sync + 'static> Parser for TypedParser<I> {
    fn parse(&self, input: &[u8]) -> Result<Box<Parsed>, ProblemError> {
        let parsed = catch_panic("parser", || I::parse(&decode(input)))?;
        Ok(Box::new(parsed?))
    }

    fn read(&self, source: Source) -> Result<Box<Parsed>, ProblemError> {
        let parsed = catch_panic("parser", || source.stream(I::read))?;
        Ok(Box::new(parsed??))
    }

    fn text(&self, instance: &Instance<'_>) -> Vec<u8> {
        instance.parsed::<I>().to_text().into_bytes()
    }

    fn former_text(&self, instance: &Instance<'_>) -> Option<Vec<u8>> {
        self.former_text.map(|former| former(instance.text()))
    }

    fn measures(&self, instance: &Instance<'_>) -> Measures {
        let measures = self.measures.iter();
        (measures.map(|(name, measure)| ((*name).into(), measure(instance.parsed())))).collect()
    }
}

impl From<checkers::FormatError> for ProblemError {
    fn from(error: checkers::FormatError) -> Self {
        Self::Malformed(error.to_string())
    }
}
