//! What is shown of a failure on a public case.

use std::ops::Range;
use std::path::PathBuf;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use serde::Serialize;

use super::place::Place;
use crate::model::{MIB, Verdict};
use crate::results::{PlacedRow, Run, failure_path};
use crate::{files, plain};

/// How much is shown of each end of a long text, or on each side of a failure's place.
const EXCERPT: Extent = Extent {
    lines: 12,
    chars: 600,
};
/// The same for a compiler's output and a dialogue.
const LONG_EXCERPT: Extent = Extent {
    lines: 40,
    chars: 4000,
};
/// The same where only the line of a difference is shown.
const CONTEXT: Extent = Extent {
    lines: 1,
    chars: 40,
};
const MAX_PICTURE_BYTES: u64 = MIB;
/// The extensions under which a picture may be kept, and its media type.
const PICTURES: [(&str, &str); 6] = [
    ("picture.html", "svg+xml"),
    ("picture.svg", "svg+xml"),
    ("picture.png", "png"),
    ("picture.jpg", "jpeg"),
    ("picture.jpeg", "jpeg"),
    ("svg", "svg+xml"),
];

#[derive(Clone, Copy)]
struct Extent {
    lines: usize,
    chars: usize,
}

#[derive(Serialize)]
pub(super) struct Details {
    message: String,
    difference: Option<Difference>,
    /// Each under its heading.
    texts: Vec<(&'static str, Excerpt)>,
    /// A `data:` URL. A picture that is shown as an image runs no script.
    picture: Option<String>,
    pub(super) not_kept: bool,
}

#[derive(Serialize)]
struct Difference {
    /// In the given output, from 1.
    line: usize,
    expected: Excerpt,
    given: Excerpt,
}

/// A text or a part of it, perhaps with a mark on a place in it.
#[derive(Default, Serialize)]
struct Excerpt {
    before: String,
    marked: String,
    after: String,
}

fn kept_path(run: &Run, placed: &PlacedRow<'_>, extension: &str) -> PathBuf {
    let (row, dataset) = (&placed.row, &run.manifest.series[placed.series].dataset);
    (run.path).join(failure_path(row.solver, dataset, row.case, extension))
}

fn kept(run: &Run, placed: &PlacedRow<'_>, extension: &str) -> Option<String> {
    files::read_text(&kept_path(run, placed, extension)).ok()
}

/// Why a program never ran: the compiler's output, which is kept with one case, or a row's message.
pub(super) fn reason_unbuilt(run: &Run, rows: &[&PlacedRow<'_>]) -> String {
    let message = rows.first().map_or("", |placed| placed.row.message);
    let refused = rows
        .iter()
        .filter(|it| it.row.verdict == Verdict::CompileError);
    let output = refused.filter_map(|placed| kept(run, placed, "err")).next();
    let output = output.filter(|output| !output.is_empty());
    LONG_EXCERPT.both_ends(output.as_deref().unwrap_or(message))
}

impl Details {
    pub(super) fn read(run: &Run, placed: &PlacedRow<'_>) -> Self {
        let row = &placed.row;
        let [input, answer, output, errors, dialogue] =
            ["in", "ans", "out", "err", "log"].map(|extension| kept(run, placed, extension));
        // A dialogue has no expected output, so only the interactor can say what was wrong. What it
        // tells the jury is no secret on a case whose input is shown.
        let for_student = row
            .feedback
            .filter(|it| dialogue.is_none() || !it.is_empty());
        let message = for_student.unwrap_or(row.message);
        let was_checked = matches!(
            row.verdict,
            Verdict::WrongAnswer | Verdict::PresentationError | Verdict::Partial
        );
        // After a dialogue, the output is what the judge's program wrote for the checker.
        let [answer, output] = [answer, output].map(|text| {
            text.filter(|text| dialogue.is_none() && (was_checked || !text.is_empty()))
        });
        let place = (output.as_ref().filter(|_| was_checked))
            .and_then(|output| Place::find(message, answer.as_deref().unwrap_or_default(), output));
        let given = place.as_ref().map(|place| place.given.clone());
        let expected = place.as_ref().and_then(|place| place.expected.clone());

        let line = |text: &Option<String>, at: &Option<Range<usize>>| {
            Some(Excerpt::line(text.as_ref()?, at.clone()?))
        };
        let difference = place.and_then(|place| {
            Some(Difference {
                line: place.line,
                expected: line(&answer, &expected)?,
                given: line(&output, &given)?,
            })
        });
        // Unless the checker compared the two, other answers may be just as right.
        let answer_heading = match difference {
            Some(_) => "Expected output",
            None => "Reference answer",
        };
        let not_kept = input.is_none() && row.verdict != Verdict::Missing;
        let texts = [
            ("Input", input, None, EXCERPT),
            (answer_heading, answer, expected, EXCERPT),
            ("Your output", output, given, EXCERPT),
            (
                "Dialogue (< from the judge, > from you)",
                dialogue,
                None,
                LONG_EXCERPT,
            ),
            (
                "Standard error",
                errors.filter(|it| !it.is_empty()),
                None,
                EXCERPT,
            ),
        ];
        let texts = texts
            .into_iter()
            .filter_map(|(heading, text, place, extent)| {
                Some((heading, Excerpt::new(&text?, place, extent)))
            });
        Self {
            message: EXCERPT.both_ends(message),
            difference,
            texts: texts.collect(),
            picture: picture(run, placed),
            not_kept,
        }
    }
}

fn picture(run: &Run, placed: &PlacedRow<'_>) -> Option<String> {
    PICTURES.iter().find_map(|(extension, kind)| {
        let path = kept_path(run, placed, extension);
        path.metadata()
            .ok()
            .filter(|it| it.len() <= MAX_PICTURE_BYTES)?;
        let mut bytes = files::read(&path).ok()?;
        // AtCoder's visualisers wrap their drawing in a page.
        if *extension == "picture.html" {
            let page = String::from_utf8(bytes).ok()?;
            let drawing = page.find("<svg")?..page.rfind("</svg>")? + "</svg>".len();
            bytes = page.get(drawing)?.into();
        }
        let data = percent_encode(&bytes, NON_ALPHANUMERIC);
        Some(format!("data:image/{kind},{data}"))
    })
}

impl Excerpt {
    /// What lies round `place`, or else both ends of the text.
    fn new(text: &str, place: Option<Range<usize>>, extent: Extent) -> Self {
        let Some(place) = place else {
            return Self {
                before: extent.both_ends(text),
                ..Self::default()
            };
        };
        let (before, after) = (&text[..place.start], text[place.end..].trim_end());
        let (near, next) = (extent.tail(before), extent.head(after));
        Self {
            before: gap(&before[..before.len() - near.len()])
                .trim_start()
                .to_owned()
                + &shown(near),
            marked: extent.both_ends(&text[place]),
            after: shown(next) + gap(&after[next.len()..]).trim_end(),
        }
    }

    /// What lies round `place` in its line.
    fn line(text: &str, place: Range<usize>) -> Self {
        let start = text[..place.start].rfind('\n').map_or(0, |at| at + 1);
        let end = (text[place.end..].find('\n')).map_or(text.len(), |at| place.end + at);
        let place = place.start - start..place.end - start;
        Self::new(&text[start..end], Some(place), CONTEXT)
    }
}

impl Extent {
    fn head(self, text: &str) -> &str {
        let by_lines = text
            .match_indices('\n')
            .nth(self.lines - 1)
            .map(|(at, _)| at);
        let by_chars = text.char_indices().nth(self.chars).map(|(at, _)| at);
        &text[..by_lines
            .into_iter()
            .chain(by_chars)
            .min()
            .unwrap_or(text.len())]
    }

    fn tail(self, text: &str) -> &str {
        let by_lines = text
            .rmatch_indices('\n')
            .nth(self.lines - 1)
            .map(|(at, _)| at + 1);
        let by_chars = text
            .char_indices()
            .nth_back(self.chars - 1)
            .map(|(at, _)| at);
        &text[by_lines.max(by_chars).unwrap_or(0)..]
    }

    fn both_ends(self, text: &str) -> String {
        let text = text.trim_end_matches(['\r', '\n']);
        let (head, tail) = (self.head(text), self.tail(text));
        match text.get(head.len()..text.len() - tail.len()) {
            Some(middle) if middle.len() > 1 => shown(head) + &gap(middle) + &shown(tail),
            _ => shown(text),
        }
    }
}

/// What stands for a part that is left out.
fn gap(left_out: &str) -> String {
    match left_out.trim_matches(['\r', '\n']).lines().count() {
        _ if left_out.is_empty() => String::new(),
        _ if !left_out.contains('\n') => " [...] ".to_owned(),
        lines => format!(
            "\n[{} left out]\n",
            plain::counted(lines.max(1) as u64, "line")
        ),
    }
}

/// `text` with its control characters spelt out.
fn shown(text: &str) -> String {
    let text = text.strip_suffix('\r').unwrap_or(text);
    plain::lines(&text.replace("\r\n", "\n").replace('\t', "    ")).into_owned()
}
