//! What explains a row: the command that repeats it, and a failure's files, in part or as links.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_encode};
use serde::Serialize;

use super::Shift;
use super::collect::Kept;
use super::text::{Texts, name};
use crate::model::Verdict;
use crate::results::{Manifest, failure_path};
use crate::run::Config;
use crate::submission::CompileError;
use crate::{files, plain};

/// For all pictures together, and for all excerpts. The others are loaded from their files.
const MOST_PICTURE_BYTES: usize = 400_000;
const MOST_EXCERPT_BYTES: usize = 600_000;
/// How much of a file is shown from its start, and as much from its end.
const END_CHARS: usize = 500;
/// Enough for that many characters of any kind. A compiler's output is searched, so more is read.
const END_BYTES: u64 = 8 * END_CHARS as u64;
const COMPILER_END_BYTES: u64 = 1 << 20;

const IN_DATA: &AsciiSet = &CONTROLS.add(b'%').add(b'#').add(b'<').add(b'"');
const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// Stands for a case's name in a command.
const PLACEHOLDER: &str = "gradebench-case-placeholder";

/// The kept files that hold text, by extension.
const TEXT_FILES: [(&str, &str); 5] = [
    ("in", "Input"),
    ("ans", "Expected output"),
    ("out", "Output"),
    ("log", "Dialogue"),
    ("err", "Standard error"),
];
const IMAGE_EXTENSIONS: [&str; 6] = ["svg", "png", "jpg", "jpeg", "gif", "webp"];

#[derive(Serialize)]
pub(super) struct Details {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<File>,
    /// The parts that stand round the case's name, which many rows share.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    command: Vec<usize>,
}

/// Its numbers refer to [`Texts`].
#[derive(Clone, Serialize)]
struct File {
    label: usize,
    /// The link, as the folder's and the file's.
    link: [usize; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    excerpt: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    image: bool,
    /// The image as a URL of data.
    #[serde(skip_serializing_if = "Option::is_none")]
    embedded: Option<usize>,
}

/// One for each of `rows`, of which the earlier have first call on the room.
pub(super) fn describe(
    folder: &Path,
    manifest: &Manifest,
    rows: &[&Kept],
    texts: &mut Texts,
    shift: Shift,
) -> Vec<Details> {
    let mut reader = Reader {
        folder,
        manifest,
        texts,
        listings: HashMap::new(),
        compiler_outputs: HashMap::new(),
        picture_room: shift.limit(MOST_PICTURE_BYTES),
        excerpt_room: shift.limit(MOST_EXCERPT_BYTES),
    };
    let config = Config::of(manifest);
    let command = |case: &str, solver: usize, texts: &mut Texts| {
        let narrowed = config
            .as_ref()?
            .narrowed(case, &manifest.solvers[solver].name);
        let command = narrowed.command(manifest.command.first()?)?;
        Some(Vec::from_iter(
            command.split(&name(case)).map(|part| texts.add(part)),
        ))
    };
    // Names that need no quoting all stand in the same command, which is made once for each solver.
    let mut plain_commands = HashMap::new();
    let details = rows.iter().map(|row| {
        let is_plain = !row.case.starts_with('-')
            && row
                .case
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte))
            && name(&row.case) == *row.case;
        let command = match is_plain {
            true => plain_commands
                .entry(row.solver)
                .or_insert_with(|| command(PLACEHOLDER, row.solver, reader.texts))
                .clone(),
            false => command(&row.case, row.solver, reader.texts),
        };
        Details {
            command: command.unwrap_or_default(),
            files: match row.verdict {
                Verdict::Accepted => Vec::new(),
                _ => reader.files(row),
            },
        }
    });
    details.collect()
}

/// A file that was not kept is not shown, and one that cannot be read is only a link.
struct Reader<'a> {
    folder: &'a Path,
    manifest: &'a Manifest,
    texts: &'a mut Texts,
    /// The names in each folder, since most rows of a large run have no files to look for.
    listings: HashMap<PathBuf, BTreeSet<String>>,
    /// By solver.
    compiler_outputs: HashMap<usize, Option<File>>,
    picture_room: usize,
    excerpt_room: usize,
}

impl Reader<'_> {
    fn files(&mut self, row: &Kept) -> Vec<File> {
        if row.verdict == Verdict::CompileError {
            if !self.compiler_outputs.contains_key(&row.solver) {
                let output = self.compiler_output(row);
                self.compiler_outputs.insert(row.solver, output);
            }
            return Vec::from_iter(self.compiler_outputs[&row.solver].clone());
        }
        let solver = &self.manifest.solvers[row.solver].name;
        let dataset = &self.manifest.series[row.series].dataset;
        let path = |extension: &str| failure_path(solver, dataset, &row.case, extension);
        let stem = path("");
        let prefix = files::name_of(&stem);
        let names = self.listing(&stem).range(prefix.clone()..);
        let kept =
            Vec::from_iter(names.map_while(|name| name.strip_prefix(&prefix).map(str::to_owned)));

        let mut found = Vec::new();
        for extension in &kept {
            if extension == "svg" {
                found.push(self.picture("Picture", &path(extension)));
            } else if extension.starts_with("picture.") {
                found.push(self.picture("The checker's picture", &path(extension)));
            }
        }
        for (extension, label) in TEXT_FILES {
            if kept.iter().any(|kept| kept == extension) {
                let path = path(extension);
                let text = read_ends(&self.folder.join(&path), END_BYTES).ok();
                // That the output is empty is worth knowing.
                if extension == "out" || text.as_ref().is_none_or(|text| !text.is_empty()) {
                    found.push(self.text(label, &path, text.as_deref()));
                }
            }
        }
        found
    }

    /// The names of the files beside `path`.
    fn listing(&mut self, path: &Path) -> &BTreeSet<String> {
        let parent = path.parent().unwrap_or(path);
        self.listings.entry(parent.to_owned()).or_insert_with(|| {
            let entries = fs_err::read_dir(self.folder.join(parent))
                .into_iter()
                .flatten();
            let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
            names.collect()
        })
    }

    /// It is kept under whichever case came first, and is shown from its first error on.
    fn compiler_output(&mut self, row: &Kept) -> Option<File> {
        let (manifest, folder) = (self.manifest, self.folder);
        let (path, text) = manifest.datasets.iter().find_map(|dataset| {
            let sibling = failure_path(
                &manifest.solvers[row.solver].name,
                &dataset.name,
                &row.case,
                "err",
            );
            let paths = self
                .listing(&sibling)
                .iter()
                .map(|name| sibling.with_file_name(name));
            paths
                .filter(|path| files::has_extension(path, "err"))
                .find_map(|path| {
                    let text = read_ends(&folder.join(&path), COMPILER_END_BYTES).ok()?;
                    (!text.is_empty()).then_some((path, text))
                })
        })?;
        Some(self.text("Compiler output", &path, Some(from_first_error(&text))))
    }

    fn link(&mut self, label: &str, path: &Path) -> File {
        let parts = [
            path.parent().unwrap_or(path).as_os_str(),
            path.file_name().unwrap_or_default(),
        ];
        let parts = parts.map(|part| percent_encode(part.as_encoded_bytes(), IN_PATH).to_string());
        File {
            label: self.texts.add(label),
            link: parts.map(|part| self.texts.add(&part)),
            excerpt: None,
            image: false,
            embedded: None,
        }
    }

    fn text(&mut self, label: &str, path: &Path, text: Option<&str>) -> File {
        let excerpt = text.and_then(|text| {
            let text = plain::excerpt(text.trim_end(), END_CHARS);
            let text = text.replace("\r\n", "\n").replace('\t', "    ");
            self.texts
                .add_within(&plain::lines(&text), &mut self.excerpt_room)
        });
        File {
            excerpt,
            ..self.link(label, path)
        }
    }

    fn picture(&mut self, label: &str, path: &Path) -> File {
        let file = self.folder.join(path);
        let fits = files::has_extension(path, "svg")
            && file
                .metadata()
                .is_ok_and(|file| file.len() <= self.picture_room as u64);
        let embedded = fits
            .then(|| fs_err::read(&file).ok())
            .flatten()
            .and_then(|svg| {
                let url = format!("data:image/svg+xml,{}", percent_encode(&svg, IN_DATA));
                self.texts.add_within(&url, &mut self.picture_room)
            });
        File {
            image: IMAGE_EXTENSIONS
                .iter()
                .any(|extension| files::has_extension(path, extension)),
            embedded,
            ..self.link(label, path)
        }
    }
}

/// A file's text, without whatever lies more than `bytes` from both of its ends.
fn read_ends(path: &Path, bytes: u64) -> io::Result<String> {
    let mut file = fs_err::File::open(path)?;
    let mut ends = Vec::new();
    file.by_ref().take(bytes).read_to_end(&mut ends)?;
    if ends.len() as u64 == bytes {
        let tail = file.metadata()?.len().saturating_sub(bytes);
        file.seek(SeekFrom::Start(tail.max(bytes)))?;
        file.take(bytes).read_to_end(&mut ends)?;
    }
    Ok(String::from_utf8_lossy(&ends).into_owned())
}

/// A compiler's `output` without the warnings before its first error.
fn from_first_error(output: &str) -> &str {
    let summary = CompileError::new(output).summary;
    let quoted = summary.trim_end_matches('.');
    let lines = output.split_inclusive('\n');
    let before = lines.take_while(|line| !plain::brief(line, summary.len()).starts_with(quoted));
    let rest = &output[before.map(str::len).sum()..];
    if rest.is_empty() { output } else { rest }
}
