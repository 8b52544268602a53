//! Reads whose files are whose from the names in a Moodle or Canvas download.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::source::SourceFile;
use super::upload::Upload;
use crate::files;

/// A folder `Full Name_ID_assignsubmission_file`, or that with a file's name after it.
static MOODLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^(?<name>.+?)(?:_(?<id>[0-9]+))?_assignsubmission_[a-z]+(?:_(?<file>.*))?$")
        .unwrap()
});
/// `lastfirst_[LATE_]USERID_FILEID_name.ext`. Anonymous grading has no name, and a code for an ID.
static CANVAS: LazyLock<Regex> = LazyLock::new(|| {
    let student = r"(?:(?<name>[^A-Z.]*?)_)??(?<late>(?i:late)_)?(?<id>[0-9]+|anon_[0-9A-Za-z]{5})";
    let file = r"(?<upload>[0-9]{1,19})_(?<file>.+)|(?<page>(?:text|link)\.html)";
    Regex::new(&format!("^{student}_(?:{file})$")).unwrap()
});
/// What Canvas puts before the extension of a name that the student has used before.
static REPEAT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"-[0-9]{1,2}(\.tar\.gz|\.tar)?(\.[^.]+)$").unwrap());

pub(super) fn is_moodles(entry: &Path) -> bool {
    MOODLE.is_match(&files::name_of(entry))
}

/// Takes each student's entries out of a folder's. None, unless they are a site's download.
pub(super) fn take_uploads(entries: &mut Vec<PathBuf>) -> io::Result<Vec<Upload>> {
    if entries.iter().any(|entry| is_moodles(entry)) {
        moodle(entries)
    } else if is_canvas(entries) {
        Ok(canvas(entries))
    } else {
        Ok(Vec::new())
    }
}

fn moodle(entries: &mut Vec<PathBuf>) -> io::Result<Vec<Upload>> {
    let mut uploads = BTreeMap::new();
    for entry in entries.extract_if(.., |entry| is_moodles(entry)) {
        let name = files::name_of(&entry);
        let parts = MOODLE.captures(&name).expect("it matched");
        let id = parts.name("id").map(|id| id.as_str().to_owned());
        let upload = (uploads.entry((parts["name"].to_owned(), id.clone())))
            .or_insert_with(|| Upload::new(&parts["name"], id, &entry));
        match parts.name("file").filter(|file| !file.is_empty()) {
            _ if entry.is_dir() => upload.add(&name, SourceFile::all_in(&entry)?),
            Some(file) => upload.add(&name, vec![named(file.as_str(), &entry)]),
            None => upload.add(&name, vec![SourceFile::new(&entry)]),
        }
    }
    Ok(uploads.into_values().collect())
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
    let mut students = BTreeMap::<String, (Upload, Vec<(u64, SourceFile)>)>::new();
    let fits = |entry: &mut PathBuf| CANVAS.is_match(&files::name_of(entry)) && !entry.is_dir();
    for entry in entries.extract_if(.., fits) {
        let name = files::name_of(&entry);
        let parts = CANVAS.captures(&name).expect("it matched");
        let part = |part| Some(parts.name(part)?.as_str()).filter(|text| !text.is_empty());
        let id = parts["id"].to_owned();
        let (upload, files) = students.entry(id.clone()).or_insert_with(|| {
            let name = part("name").unwrap_or(&id);
            (Upload::new(name, Some(id.clone()), &entry), Vec::new())
        });
        upload.late |= part("late").is_some();
        let number = part("upload").and_then(|number| number.parse().ok());
        let file = named(part("file").or(part("page")).unwrap_or(&name), &entry);
        files.push((number.unwrap_or(0), file));
    }
    let students = students.into_values().map(|(mut upload, files)| {
        let files = latest(files, &mut upload.notes);
        upload.add("", files);
        upload
    });
    students.collect()
}

/// Gives numbered uploads their authors' names back. Of several with one name, the last counts.
fn latest(mut uploads: Vec<(u64, SourceFile)>, notes: &mut Vec<String>) -> Vec<SourceFile> {
    uploads.sort();
    let mut latest = BTreeMap::<PathBuf, &SourceFile>::new();
    for (_, file) in &uploads {
        let name = file.name.to_string_lossy();
        // The number is the author's own if another file uses the name with it.
        let is_meant = || {
            let mut others = uploads.iter().filter(|(_, other)| other != file);
            others.any(|(_, other)| other.text().contains(&format!("{name}\"")))
        };
        let own = match REPEAT.is_match(&name) && !is_meant() {
            true => REPEAT.replace(&name, "$1$2"),
            false => name.clone(),
        };
        if let Some(earlier) = latest.insert(own.as_ref().into(), file) {
            let earlier = earlier.name.display();
            notes.push(format!("{name} counts, as a later upload of {earlier}"));
        }
    }
    let renamed = latest.iter().map(|(name, file)| named(name, &file.path));
    renamed.collect()
}

/// A file under the name that its author gave it, if that is one.
fn named(name: impl AsRef<Path>, path: &Path) -> SourceFile {
    let mut file = SourceFile::new(path);
    if let Some(name) = name.as_ref().file_name() {
        file.name = name.into();
    }
    file
}
