//! Reads whose files are whose from the names in a Moodle or Canvas download.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::source::SourceFile;
use super::upload::Upload;
use crate::files;

/// A folder `Full Name_ID_assignsubmission_file`, or that with a file's name after it.
static MOODLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^(?<name>.+?)(?:_(?<id>[0-9]+))?_assignsubmission_[a-z0-9]+(?:_(?<file>.*))?$")
        .unwrap()
});
/// `lastfirst_[LATE_]USERID_FILEID_name.ext`. Anonymous grading has no name, and a code for an ID.
static CANVAS: LazyLock<Regex> = LazyLock::new(|| {
    let student = r"(?:(?<name>[^A-Z.]*?)_)?(?<late>(?i:late)_)?(?<id>[0-9]+|anon_[0-9A-Za-z]{5})";
    let file = r"(?<upload>[0-9]{1,19})_(?<file>.+)|(?<page>(?:text|link)\.html)";
    Regex::new(&format!("^{student}_(?:{file})$")).unwrap()
});
/// What Canvas puts before the extensions of a name that the student has used before: a number,
/// and from the eighth time on a UUID.
static REPEAT: LazyLock<Regex> = LazyLock::new(|| {
    let mark = r"-(?:[0-9]{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})";
    Regex::new(&format!(r"{mark}((?:\.[A-Za-z][A-Za-z0-9]*)*)$")).unwrap()
});

pub(super) fn is_moodles(entry: &Path) -> bool {
    MOODLE.is_match(&files::name_of(entry))
}

/// Takes each student's entries out of a folder's. None, unless they are a site's download.
pub(super) fn take_uploads(entries: &mut Vec<PathBuf>) -> Vec<Upload> {
    if entries.iter().any(|entry| is_moodles(entry)) {
        moodle(entries)
    } else if is_canvas(entries) {
        canvas(entries)
    } else {
        Vec::new()
    }
}

fn moodle(entries: &mut Vec<PathBuf>) -> Vec<Upload> {
    let mut uploads = BTreeMap::new();
    for entry in entries.extract_if(.., |entry| is_moodles(entry)) {
        let name = files::name_of(&entry);
        let parts = MOODLE.captures(&name).expect("it matched");
        let id = parts.name("id").map(|id| id.as_str().to_owned());
        let upload = (uploads.entry((parts["name"].to_owned(), id.clone())))
            .or_insert_with(|| Upload::new(&parts["name"], id, &entry));
        match parts.name("file").filter(|file| !file.is_empty()) {
            _ if entry.is_dir() => upload.add(&name, SourceFile::all_in(&entry)),
            Some(file) => upload.add(&name, vec![named(file.as_str(), &entry)]),
            None => upload.add(&name, vec![SourceFile::new(&entry)]),
        }
    }
    uploads.into_values().collect()
}

/// Names such as `ann_2024_01_final.py` fit by chance. In a download most names fit, each upload has
/// a number of its own, and each student one name.
fn is_canvas(entries: &[PathBuf]) -> bool {
    let names = Vec::from_iter(entries.iter().map(|entry| files::name_of(entry)));
    let fitting = Vec::from_iter(names.iter().filter_map(|name| CANVAS.captures(name)));
    let (mut uploads, mut students) = (HashSet::new(), HashMap::new());
    fitting.len() * 2 > entries.len()
        && fitting.iter().all(|parts| {
            let [name, id, upload] =
                ["name", "id", "upload"].map(|part| Some(parts.name(part)?.as_str()));
            *students.entry(id).or_insert(name) == name
                && (upload.is_none() || uploads.insert(upload))
        })
}

fn canvas(entries: &mut Vec<PathBuf>) -> Vec<Upload> {
    let mut students = BTreeMap::new();
    let fits = |entry: &mut PathBuf| CANVAS.is_match(&files::name_of(entry)) && !entry.is_dir();
    for entry in entries.extract_if(.., fits) {
        let name = files::name_of(&entry);
        let parts = CANVAS.captures(&name).expect("it matched");
        let part = |part| Some(parts.name(part)?.as_str()).filter(|text| !text.is_empty());
        let id = parts["id"].to_owned();
        let upload = students.entry(id.clone()).or_insert_with(|| {
            let name = part("name").unwrap_or(&id);
            Upload::new(name, Some(id.clone()), &entry)
        });
        upload.late |= part("late").is_some();
        let mut file = named(part("file").or(part("page")).unwrap_or(&name), &entry);
        file.upload = part("upload").and_then(|number| number.parse().ok());
        upload.add(&name, vec![file]);
    }
    students.into_values().collect()
}

/// An upload's name without what Canvas may have added to it.
pub(super) fn unmarked(file: &SourceFile) -> PathBuf {
    PathBuf::from(&*REPEAT.replace(&files::name_of(&file.name), "$1"))
}

/// Takes Canvas's marks off the names of uploads. Of several with one name the last gets it. The
/// others stay as well, since `part-1.c` and `part-2.c` may be their author's own names.
pub(super) fn restore_names(files: &mut [SourceFile]) {
    let mut uploads = Vec::from_iter(files.iter_mut().filter(|file| file.upload.is_some()));
    let mut marked = HashSet::new();
    for file in uploads.iter().filter(|file| unmarked(file) != file.name) {
        marked.insert(files::name_of(&file.name));
    }
    if marked.is_empty() {
        return;
    }
    // A number is the author's own if a source uses the name with it.
    for text in uploads.iter().map(|file| file.text()) {
        marked.retain(|name| {
            !['"', '\'']
                .iter()
                .any(|end| text.contains(&format!("{name}{end}")))
        });
    }
    uploads.sort_by_key(|file| Reverse(file.upload));
    let mut taken = HashSet::new();
    for file in uploads {
        let own = match marked.contains(&files::name_of(&file.name)) {
            true => unmarked(file),
            false => file.name.clone(),
        };
        file.superseded = !taken.insert(own.clone());
        if !file.superseded {
            file.name = own;
        } else if file.name == own {
            file.name = format!("earlier {}", own.display()).into();
        }
    }
}

/// A file under the name that its author gave it, if that is one.
fn named(name: impl AsRef<Path>, path: &Path) -> SourceFile {
    let mut file = SourceFile::new(path);
    if let Some(name) = name.as_ref().file_name() {
        file.name = name.into();
    }
    file
}
