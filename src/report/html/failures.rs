//! Some failures in full: the reason, the picture, standard error, and links to the files.

use std::collections::HashSet;
use std::path::Path;

use minijinja::{Value, context};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_encode};

use super::collect::{Kept, MOST_FAILURES};
use super::{Collector, Thrift, message, name};
use crate::model::Verdict;
use crate::results::{Manifest, failure_path};
use crate::{files, plain};

/// For all pictures together; one may take a quarter.
const MOST_PICTURE_BYTES: usize = 1_200_000;
/// How much of standard error is shown from its start, and as much from its end.
const EXCERPT_CHARS: usize = 600;

/// What would end a URL, or the quoted attribute that holds it.
const IN_DATA: &AsciiSet = &CONTROLS.add(b'%').add(b'#').add(b'&').add(b'\'').add(b'<');
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-');

pub(super) fn cards(folder: &Path, collector: &Collector<'_>, thrift: Thrift) -> Value {
    // Everyone's first failure comes before anyone's second.
    let lanes = collector.lanes();
    let mut failures = Vec::from_iter(lanes.flat_map(|lane| lane.failures.iter().enumerate()));
    failures.sort_by_key(|&(turn, _)| turn);
    let mut bad_inputs = HashSet::new();
    let mut room = thrift.limit(MOST_PICTURE_BYTES);
    failures
        .into_iter()
        .map(|(_, failure)| failure)
        .filter(|row| row.verdict != Verdict::Invalid || bad_inputs.insert((row.series, &row.case)))
        .take(thrift.limit(MOST_FAILURES))
        .map(|failure| card(folder, collector.manifest, failure, &mut room))
        .collect()
}

/// A file that was not kept, or cannot be read, is simply not shown.
fn card(folder: &Path, manifest: &Manifest, failure: &Kept, room: &mut usize) -> Value {
    let (series, solver) = (
        &manifest.series[failure.series],
        &manifest.solvers[failure.solver],
    );
    let (mut links, mut picture, mut stderr) = (Vec::new(), None, None);
    for (ending, label) in [
        ("in", "input"),
        ("out", "output"),
        ("err", "standard error"),
        ("svg", "picture"),
    ] {
        let relative = failure_path(&solver.name, &series.dataset, &failure.case, ending);
        let path = folder.join(&relative);
        let bytes = match path.metadata() {
            Ok(file) if file.len() > 0 => file.len() as usize,
            _ => continue,
        };
        let link = percent_encode(relative.as_os_str().as_encoded_bytes(), IN_PATH);
        links.push(vec![label.to_owned(), link.to_string()]);
        if ending == "err" {
            stderr = files::read_text(&path).ok().map(|text| excerpt(&text));
        } else if ending == "svg" && bytes <= (*room).min(MOST_PICTURE_BYTES / 4) {
            *room -= bytes;
            // As an image, SVG runs no script and loads nothing.
            picture = files::read(&path).ok().map(|svg| {
                let url = format!("data:image/svg+xml,{}", percent_encode(&svg, IN_DATA));
                Value::from_safe_string(url)
            });
        }
    }
    context! {
        verdict => failure.verdict.code(),
        problem => name(&series.problem),
        solver => (failure.verdict != Verdict::Invalid).then(|| name(&solver.name)),
        case => name(&failure.case),
        message => message(&failure.message),
        links,
        picture,
        stderr,
    }
}

/// A compiler says what matters first, and a traceback last.
fn excerpt(text: &str) -> String {
    let text = text.trim_end();
    let head = text.char_indices().nth(EXCERPT_CHARS);
    let tail = text.char_indices().nth_back(EXCERPT_CHARS);
    let text = match head.zip(tail) {
        Some(((head, _), (tail, _))) if head < tail => {
            format!("{}\n[...]\n{}", &text[..head], &text[tail..])
        }
        _ => text.to_owned(),
    };
    plain::lines(&text.replace("\r\n", "\n").replace('\t', "    ")).into_owned()
}
