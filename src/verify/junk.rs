//! Whether a package's input validators refuse junk, and sloppy copies of a valid input.

use rayon::prelude::*;
use regex::bytes::Regex;

use super::{Findings, Jury};
use crate::model::Control;
use crate::problem::{Input, ProblemError};
use crate::run::RunError;

/// Each kind of junk as a pattern in a valid input, and what its first match is replaced with.
const JUNK: [(&str, &str, &[u8]); 8] = [
    ("an empty file", r"(?s-u).+", b""),
    (
        "bytes that are no text",
        r"(?s-u).+",
        b"\x80\xff\x00\x01\xfe\n",
    ),
    (
        "a line of signs",
        r"(?s-u).+",
        b"!\"#%&'()*+,-./09:;<=>?@AZ[\\]^_`az{|}~\n",
    ),
    ("junk after the end", r"\z", b"x#q 7\n"),
    ("a doubled space", " ", b"  "),
    ("a space at the end of a line", "\n", b" \n"),
    ("an empty line", "\n", b"\n\n"),
    (
        "leading zeros",
        r"(?-u)(\A|\s)([1-9][0-9]*\s)",
        b"${1}0000000000${2}",
    ),
];

/// A format may allow any of these, so each is only a warning, as in problemtools.
pub(super) fn probe(
    jury: &Jury,
    findings: &mut Findings,
    control: &Control<'_>,
) -> Result<(), RunError> {
    let (problem, plan) = (jury.problem(), &jury.grading.plan);
    if problem.package.is_none() || problem.unchecked().is_some() {
        return Ok(());
    }
    control.working("trying the validators on junk");
    let first = plan.case(0);
    let valid = first.series.load(&first.case)?;
    let accepted = JUNK.par_iter().map(|&(name, pattern, replacement)| {
        let pattern = Regex::new(pattern).expect("the pattern is sound");
        let junk = pattern.replace(valid.text(), replacement);
        let input = Input {
            settings: Some(valid.settings.as_ref().clone()),
            generated: true,
            ..Input::default()
        };
        let is_accepted = junk != valid.text()
            && match problem.load(junk.into_owned(), input)?.validate() {
                Ok(()) => true,
                Err(error) => error.into_judgement().map(|_| false)?,
            };
        Ok(is_accepted.then_some(name))
    });
    let accepted = accepted.collect::<Result<Vec<_>, ProblemError>>()?;
    let accepted = Vec::from_iter(accepted.into_iter().flatten()).join(", ");
    if !accepted.is_empty() {
        findings
            .warnings
            .push(format!("no input validator refuses {accepted}"));
    }
    Ok(())
}
