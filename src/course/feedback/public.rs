//! Which cases a student may see, and what is shown of them.

use globset::{Glob, GlobMatcher};
use serde::Serialize;

use crate::model::Verdict;
use crate::results::{CaseRows, Manifest, PlacedRow, PublicCases, Run, failure_path};
use crate::{files, plain};

/// How much of each end of a long text is shown.
const EXCERPT_CHARS: usize = 1500;
/// How much of a line is shown on each side of a difference.
const CONTEXT_CHARS: usize = 60;

pub(super) struct Public<'a> {
    manifest: &'a Manifest,
    cases: PublicCases,
    /// Each with whether it has matched.
    globs: Vec<(GlobMatcher, bool)>,
}

impl<'a> Public<'a> {
    pub(super) fn new(manifest: &'a Manifest, globs: &[String]) -> Result<Self, globset::Error> {
        let compile = |glob: &String| Ok((Glob::new(glob)?.compile_matcher(), false));
        Ok(Self {
            manifest,
            cases: PublicCases::of(manifest),
            globs: globs.iter().map(compile).collect::<Result<_, _>>()?,
        })
    }

    /// Whether a case is public. Rows of several datasets that share its name must all be.
    pub(super) fn shows(&mut self, case: &CaseRows) -> bool {
        case.chunk_by(|a, b| a.series == b.series).all(|rows| {
            let (series, name) = (&self.manifest.series[rows[0].series], rows[0].row.case);
            let mut is_public = self.cases.contains(rows[0].series, name);
            for (glob, has_matched) in &mut self.globs {
                let matches = glob.is_match(name) || glob.is_match(&series.group);
                *has_matched |= matches;
                is_public |= matches;
            }
            is_public
        })
    }

    pub(super) fn unmatched(&self) -> Option<&str> {
        let (glob, _) = self.globs.iter().find(|(_, has_matched)| !has_matched)?;
        Some(glob.glob().glob())
    }
}

/// A failure on a public case.
#[derive(Serialize)]
pub(super) struct Details {
    message: String,
    difference: Option<Difference>,
    /// Each under its heading.
    texts: Vec<(&'static str, String)>,
    pub not_kept: bool,
}

/// Where an output first differs from the expected one, in more than white space.
#[derive(Debug, PartialEq, Serialize)]
struct Difference {
    /// In the given output, from 1.
    line: usize,
    expected: Place,
    given: Place,
}

/// A token within its line. It is empty at the end of the text.
#[derive(Debug, Default, PartialEq, Serialize)]
struct Place {
    before: String,
    token: String,
    after: String,
}

fn kept(run: &Run, placed: &PlacedRow, extension: &str) -> Option<String> {
    let (row, dataset) = (&placed.row, &run.manifest.series[placed.series].dataset);
    let path = failure_path(row.solver, dataset, row.case, extension);
    files::read_text(&run.path.join(path)).ok()
}

fn shown(text: &str, kept: usize) -> String {
    let text = plain::excerpt(text.trim_end_matches(['\r', '\n']), kept);
    let text = text.replace("\r\n", "\n").replace('\t', "    ");
    plain::lines(&text).into_owned()
}

/// Why a program never ran: the compiler's output, which is kept with one case, or a row's message.
pub(super) fn reason_unbuilt(run: &Run, rows: &[&PlacedRow]) -> String {
    let message = rows.first().map_or("", |placed| placed.row.message);
    let output = rows.iter().find_map(|placed| {
        kept(run, placed, "err").filter(|_| placed.row.verdict == Verdict::CompileError)
    });
    let output = output.filter(|output| !output.is_empty());
    shown(output.as_deref().unwrap_or(message), 4 * EXCERPT_CHARS)
}

impl Details {
    pub(super) fn read(run: &Run, placed: &PlacedRow) -> Self {
        let row = &placed.row;
        let [input, expected, given, errors] =
            ["in", "ans", "out", "err"].map(|extension| kept(run, placed, extension));
        let is_compared = matches!(
            row.verdict,
            Verdict::WrongAnswer | Verdict::PresentationError
        );
        let both = (expected.as_ref().zip(given.as_ref())).filter(|_| is_compared);
        let texts = [
            ("Input", &input),
            ("Expected output", &expected),
            ("Your output", &given),
            ("Standard error", &errors.filter(|text| !text.is_empty())),
        ];
        let show = |(heading, text): (_, &Option<String>)| {
            Some((heading, shown(text.as_ref()?, EXCERPT_CHARS)))
        };
        Self {
            message: shown(row.feedback.unwrap_or(row.message), EXCERPT_CHARS),
            difference: both.and_then(|(expected, given)| Difference::first(expected, given)),
            texts: texts.into_iter().filter_map(show).collect(),
            not_kept: input.is_none() && row.verdict != Verdict::Missing,
        }
    }
}

impl Difference {
    fn first(expected: &str, given: &str) -> Option<Self> {
        let (mut expected, mut given) = (tokens(expected), tokens(given));
        let mut line = 1;
        loop {
            let (wanted, got) = (expected.next(), given.next());
            line = got.map_or(line, |(number, ..)| number);
            if wanted.map(|(.., token)| token) != got.map(|(.., token)| token) {
                let [expected, given] =
                    [wanted, got].map(|it| it.map(Place::new).unwrap_or_default());
                return Some(Self {
                    line,
                    expected,
                    given,
                });
            }
            got?;
        }
    }
}

/// Each token after the number and the text of its line.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str, &str)> {
    let lines = (1..).zip(text.lines());
    lines.flat_map(|(number, line)| {
        (line.split_ascii_whitespace()).map(move |it| (number, line, it))
    })
}

impl Place {
    fn new((_, line, token): (usize, &str, &str)) -> Self {
        let start = token.as_ptr().addr() - line.as_ptr().addr();
        let parts = [&line[..start], token, &line[start + token.len()..]];
        let [before, token, after] = parts.map(|part| shown(part, CONTEXT_CHARS / 2));
        Self {
            before,
            token,
            after,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_difference_is_a_token_or_the_end() {
        let first = |expected, given| {
            let found = Difference::first(expected, given)?;
            Some((
                found.line,
                found.expected.token,
                found.given.before + &found.given.token,
            ))
        };
        assert_eq!(
            first("1 2\n3 4\n", "1  2\r\n\n3 5 6"),
            Some((3, "4".into(), "3 5".into()))
        );
        assert_eq!(first("1\n2", "1\n"), Some((1, "2".into(), "".into())));
        assert_eq!(first("1", "1\n2"), Some((2, "".into(), "2".into())));
        assert_eq!(first("1 2", "1\n2\n"), None);
    }
}
