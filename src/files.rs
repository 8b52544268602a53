//! Reading and writing files, with errors that name them.

use std::borrow::Cow;

use std::fs::{File, FileType};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use tempfile::NamedTempFile;
use walkdir::{DirEntry, WalkDir};

use crate::model::Digest;

/// The largest input, answer or spec that is read.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// File names may have 255 bytes; this leaves room for extensions.
const MAX_NAME_BYTES: usize = 200;

/// A source may be standard input, which has a name and no path.
fn unreadable(name: &Path, cause: io::Error) -> io::Error {
    let message = format!("cannot read {}: {cause}", name.display());
    io::Error::new(cause.kind(), message)
}

/// A file to be read once, within the limit.
pub(crate) struct Source {
    file: io::Take<File>,
    /// 0 for a pipe or a device.
    size: u64,
    name: PathBuf,
}

impl Source {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        Self::new(File::open(path).map_err(|it| unreadable(path, it))?, path)
    }

    /// `name` is for messages.
    pub(crate) fn new(file: File, name: &Path) -> io::Result<Self> {
        let size = file.metadata().map_err(|it| unreadable(name, it))?.len();
        let source = Self {
            file: file.take(MAX_FILE_BYTES + 1),
            size,
            name: name.to_owned(),
        };
        source.check_size(size).map(|()| source)
    }

    fn check_size(&self, size: u64) -> io::Result<()> {
        match size <= MAX_FILE_BYTES {
            true => Ok(()),
            false => Err(unreadable(
                &self.name,
                io::Error::other("it is larger than the limit of 1 GiB"),
            )),
        }
    }

    pub(crate) fn stream<T>(
        mut self,
        job: impl FnOnce(&mut dyn Read) -> io::Result<T>,
    ) -> io::Result<T> {
        let result = job(&mut self.file).map_err(|it| unreadable(&self.name, it))?;
        self.check_size(MAX_FILE_BYTES + 1 - self.file.limit())
            .map(|()| result)
    }

    pub(crate) fn read_all(self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.size as usize);
        self.stream(|file| file.read_to_end(&mut bytes))
            .map(|_| bytes)
    }
}

pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    Source::open(path)?.read_all()
}

pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    Ok(gradebench_checkers::decode(&read(path)?).into_owned())
}

/// Text as an editor or a spreadsheet saved it, without its byte-order mark, and its encoding:
/// UTF-8, UTF-16 or a code page.
pub(crate) fn decode_text(bytes: &[u8]) -> (Cow<'_, str>, &'static Encoding) {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, _) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    (text, encoding)
}

/// What archivers, editors and file managers leave behind, and hidden files.
fn is_clutter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.')
        || name.ends_with('~')
        || ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"].contains(&&*name)
}

/// What a folder holds, sorted and without the clutter.
pub(crate) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(list_with_types(folder)?
        .into_iter()
        .map(|(path, _)| path)
        .collect())
}

/// As [`list`], each with the type of what it is or leads to. A broken link is of its own type.
pub(crate) fn list_with_types(folder: &Path) -> io::Result<Vec<(PathBuf, FileType)>> {
    let mut found = Vec::new();
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if !is_clutter(&path) {
            let own = entry.file_type()?;
            let target = own.is_symlink().then(|| path.metadata().ok()).flatten();
            found.push((path, target.map_or(own, |it| it.file_type())));
        }
    }
    // They share their folder, so this is the order of paths, without splitting each into parts.
    found.sort_by(|(one, _), (other, _)| one.as_os_str().cmp(other.as_os_str()));
    Ok(found)
}

/// All that a folder holds at any depth, likewise. Links are not followed.
pub(crate) fn walk(folder: &Path) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> {
    let entries = WalkDir::new(folder)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    entries.filter_entry(|entry| !is_clutter(entry.path()))
}

/// The files at or below `path`. A named pipe is none: reading it might never end.
pub(crate) fn list_deep(path: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = vec![path.to_owned()];
    if path.is_dir() {
        for entry in walk(path) {
            found.push(entry?.into_path());
        }
    }
    found.retain(|path| path.is_file());
    Ok(found)
}

/// Whether `path` ends in `.extension`, in any letter case.
pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Opens a small file that several processes share, and holds its lock until it is dropped.
pub(crate) fn lock(path: &Path) -> io::Result<fs_err::File> {
    let file = fs_err::OpenOptions::new()
        .append(true)
        .create(true)
        .open(path)?;
    file.file().lock()?;
    Ok(file)
}

/// The last part of `path`, as text.
pub(crate) fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
        .into_owned()
}

/// The way from the folder `base` to `path`. Both are absolute, and have no links or `..`.
pub(crate) fn relative(path: &Path, base: &Path) -> PathBuf {
    let shared = path.iter().zip(base).take_while(|(a, b)| a == b).count();
    let up = base.iter().skip(shared).map(|_| "..".as_ref());
    up.chain(path.iter().skip(shared)).collect()
}

/// A hash as reports show it.
pub(crate) fn show_hash(hash: blake3::Hash) -> String {
    ["blake3:", &hash.to_hex()].concat()
}

pub(crate) fn hash(path: &Path) -> io::Result<blake3::Hash> {
    let file = fs_err::File::open(path)?;
    Ok(blake3::Hasher::new().update_reader(file)?.finalize())
}

/// A short hash by which a change is noticed; the default for what is no readable file.
pub(crate) fn digest(path: &Path) -> Digest {
    let hash = path.is_file().then(|| hash(path).ok()).flatten();
    hash.map(Digest::from).unwrap_or_default()
}

/// Turns any name into one harmless part of a path; [`unescape_name`] undoes it.
pub(crate) fn escape_name(name: &str) -> String {
    let mut escaped = String::new();
    for (at, letter) in name.char_indices() {
        if escaped.len() > MAX_NAME_BYTES {
            return format!(
                "{escaped}-{}",
                &blake3::hash(name.as_bytes()).to_hex()[..16]
            );
        }
        if letter.is_ascii_control() || "/\\%".contains(letter) || (at == 0 && letter == '.') {
            escaped += percent_encoding::percent_encode_byte(letter as u8);
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

pub(crate) fn unescape_name(name: &str) -> String {
    percent_encoding::percent_decode_str(name)
        .decode_utf8_lossy()
        .into_owned()
}

/// Writes a file that appears whole or not at all, and any folders that it needs.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = WholeFile::create(path)?;
    file.write_all(bytes)?;
    file.commit()
}

/// Has `make` put something at `path`. If a folder on the way is missing, makes that and tries again.
pub(crate) fn with_folders<T>(path: &Path, make: impl Fn(&Path) -> io::Result<T>) -> io::Result<T> {
    make(path).or_else(|error| match path.parent() {
        Some(folder) if error.kind() == io::ErrorKind::NotFound => {
            fs_err::create_dir_all(folder).and_then(|()| make(path))
        }
        _ => Err(error),
    })
}

/// A file that takes its name only when it is committed.
pub(crate) struct WholeFile {
    draft: BufWriter<NamedTempFile>,
    path: PathBuf,
}

impl WholeFile {
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        let folder = path.parent().unwrap_or(path);
        // Always the same name, so that a draft which a killed process left is overwritten.
        let name = format!(".{}.draft", name_of(path));
        let draft = (tempfile::Builder::new().prefix(&name).rand_bytes(0))
            .make_in(folder, |path| {
                Ok(with_folders(path, |it| fs_err::File::create(it))?.into())
            })?;
        Ok(Self {
            draft: BufWriter::with_capacity(1 << 16, draft),
            path: path.to_owned(),
        })
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        let persisted = self.draft.into_inner()?.persist(&self.path);
        let named = |cause| format!("cannot write {}: {cause}", self.path.display());
        persisted
            .map(drop)
            .map_err(|it| io::Error::new(it.error.kind(), named(it.error)))
    }

    /// As [`Self::commit`], for a file that could not be made again after a power cut.
    pub(crate) fn commit_durably(mut self) -> io::Result<()> {
        self.flush()?;
        self.draft.get_ref().as_file().sync_data()?;
        self.commit()
    }
}

impl Write for WholeFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.draft.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_escaped_name_is_one_part_of_a_path_and_comes_back() {
        for name in ["..", "a/b", "50%", "José Ñ", "\x1b[2J", ".hidden", "%2F"] {
            let escaped = escape_name(name);
            assert!(
                !escaped.contains(['/', '\x1b']) && !escaped.starts_with('.'),
                "{escaped}"
            );
            assert_eq!(unescape_name(&escaped), name);
        }
    }

    #[test]
    fn long_names_fit_and_stay_apart() {
        let [first, second] = ["a", "b"].map(|end| escape_name(&("é".repeat(400) + end)));
        assert!(first.len() < 240);
        assert_ne!(first, second);
    }

    #[test]
    fn an_abandoned_file_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        WholeFile::create(&folder.path().join("x"))
            .unwrap()
            .write_all(b"half")
            .unwrap();
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
