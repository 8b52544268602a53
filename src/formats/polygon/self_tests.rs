//! A package's tests of its validator and its checker, and its further testsets.

use std::sync::Arc;

use super::descriptor::{Descriptor, ToolTest};
use super::missing::Maker;
use crate::model::{ScoreRule, Stated, Verdict};
use crate::problem::judge::Batch;
use crate::problem::{Claim, ProblemError, SelfTest, Settings};

/// Gives the settings for a test of a testset and a group.
type SettingsOf = dyn Fn(&str, Option<&str>, ScoreRule) -> Arc<Settings> + Send + Sync;

pub(super) struct SelfTests {
    pub(super) descriptor: Descriptor,
    pub(super) maker: Arc<Maker>,
    /// By itself, without any interactor.
    pub(super) checker: Option<Arc<Batch>>,
    pub(super) settings: Box<SettingsOf>,
}

impl SelfTests {
    pub(super) fn read(&self, unread: &mut Vec<String>) -> Result<Vec<SelfTest>, ProblemError> {
        let (descriptor, mut tests) = (&self.descriptor, Vec::new());
        // These tests earn nothing, so no score that the checker states is too high.
        let unbounded = ScoreRule {
            stated: Stated::Counts,
            ..descriptor.score_rule(Some(1.0))
        };
        for test in &descriptor.tool_tests {
            let Some(claim) = self.claim(test) else {
                unread.push(format!(
                    "{}: gradebench does not know the verdict `{}`",
                    test.name, test.verdict
                ));
                continue;
            };
            let testset = test.testset.as_ref().unwrap_or(&descriptor.testset.name);
            tests.push(SelfTest {
                name: test.name.clone(),
                input: test.input.clone(),
                answer: test.judged.as_ref().map(|[_, answer]| answer.clone()),
                settings: (self.settings)(testset, test.group.as_deref(), unbounded),
                claim,
            });
        }
        for testset in &descriptor.further_testsets {
            for (test, files) in testset.tests.iter().zip(self.maker.complete(testset)?) {
                tests.push(SelfTest {
                    name: format!("{}/{:02}", testset.name, test.number),
                    input: files.input,
                    answer: Some(files.answer),
                    settings: (self.settings)(&testset.name, test.group.as_deref(), unbounded),
                    claim: Claim::Solvable(testset.limits),
                });
            }
        }
        Ok(tests)
    }

    fn claim(&self, test: &ToolTest) -> Option<Claim> {
        let verdicts = match (test.verdict.as_str(), &test.judged) {
            ("valid", None) => return Some(Claim::ValidInput),
            ("invalid", None) => return Some(Claim::InvalidInput),
            ("ok", _) => vec![Verdict::Accepted, Verdict::Partial],
            ("wrong-answer", _) => vec![Verdict::WrongAnswer],
            ("presentation-error", _) => vec![Verdict::PresentationError],
            ("crashed", _) => vec![Verdict::JudgeError],
            _ => return None,
        };
        let [file, _] = test.judged.clone()?;
        Some(Claim::Output {
            file,
            verdicts,
            checker: self.checker.clone(),
        })
    }
}
