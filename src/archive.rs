//! Unpacking other people's zip and tar archives, within a folder and within limits.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use bytesize::ByteSize;
use flate2::bufread::MultiGzDecoder;
use fs_err::{self as fs, File};
use tar::EntryType;
use zip::CompressionMethod;

use crate::{files, plain};

const EXTENSIONS: &[&str] = &[".zip", ".kpp", ".tar", ".tar.gz", ".tgz"];
const MAX_DEPTH: usize = 40;
const MAX_LINK_BYTES: u64 = 4096;
/// The most that tar may have before one entry's content. The `tar` crate reads it into memory.
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// For a package, or a whole class's download.
pub(crate) const LIMIT: Size = Size {
    bytes: 8 << 30,
    files: 200_000,
};
/// What tar may spend on an entry's headers, long name and padding.
const TAR_OVERHEAD: u64 = 4096;

/// An archive that was not unpacked.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ArchiveError {
    #[error("{} {defect}", .archive.display())]
    Refused { archive: PathBuf, defect: Defect },
    /// The machine's fault, such as a full disk.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What is wrong with an archive.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Defect {
    #[error("is damaged, or is no zip or tar archive ({0})")]
    Damaged(String),
    #[error("is encrypted: pack it without a password")]
    Encrypted,
    #[error("is compressed by an unusual method: pack it as an ordinary zip")]
    Method,
    #[error("names a path outside itself: {}", plain::brief(&.0.to_string_lossy(), 200))]
    Outside(PathBuf),
    #[error("has a file that cannot be made: {}", plain::brief(&.0.to_string_lossy(), 200))]
    Unusable(PathBuf),
    #[error("is too large: it unpacks to more than {} or {} files", ByteSize(.0.bytes), .0.files)]
    TooLarge(Size),
}

/// An amount of unpacked data.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Size {
    pub(crate) bytes: u64,
    pub(crate) files: u64,
}

/// A limit, which several archives may share.
pub(crate) struct Quota {
    limit: Size,
    used: Size,
}

/// Whether `path` is a file that is named as an archive.
pub(crate) fn is_archive(path: &Path) -> bool {
    stem(path).is_some() && path.is_file()
}

/// An archive's name without its extension, which may be a double one.
pub(crate) fn stem(path: &Path) -> Option<String> {
    let name = files::name_of(path);
    let lower = name.to_ascii_lowercase();
    let stem = EXTENSIONS.iter().find_map(|end| lower.strip_suffix(end))?;
    Some(name[..stem.len()].to_owned())
}

/// Unpacks all of an archive, within [`LIMIT`], into a folder that is empty or does not exist yet.
///
/// Execute bits are kept, and so are links to the archive's own files.
pub(crate) fn unpack(archive: &Path, into: &Path) -> Result<(), ArchiveError> {
    let left_out = Quota::new(LIMIT).unpack(archive, into)?;
    let archive = archive.to_owned();
    left_out.map_or(Ok(()), |defect| {
        Err(ArchiveError::Refused { archive, defect })
    })
}

impl Quota {
    pub(crate) fn new(limit: Size) -> Self {
        let used = Size::default();
        Self { limit, used }
    }

    /// As [`unpack`], within what is left of this quota. An entry that leads outside or cannot be
    /// made is left out, so that it costs no other, and the first such defect is returned.
    pub(crate) fn unpack(
        &mut self,
        archive: &Path,
        into: &Path,
    ) -> Result<Option<Defect>, ArchiveError> {
        let mut file = BufReader::new(File::open(archive)?);
        fs::create_dir_all(into)?;
        let mut unpacker = Unpacker {
            archive,
            into: fs::canonicalize(into)?,
            quota: self,
            links: Vec::new(),
            left_out: None,
        };
        match file.fill_buf()? {
            [0x1f, 0x8b, ..] => unpacker.tar(MultiGzDecoder::new(file))?,
            head if head.get(257..262) == Some(b"ustar") && !head.starts_with(b"PK\x03\x04") => {
                unpacker.tar(file)?;
            }
            _ => unpacker.zip(file)?,
        }
        unpacker.link()?;
        Ok(unpacker.left_out)
    }
}

struct Unpacker<'a> {
    archive: &'a Path,
    into: PathBuf,
    quota: &'a mut Quota,
    /// Each link with its target. They are made last, so that nothing is written through one.
    links: Vec<(PathBuf, PathBuf)>,
    left_out: Option<Defect>,
}

/// A stream that fails when its allowance is used up. That can be renewed while it is being read.
struct Metered<'a, R> {
    stream: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        let left = self.allowance.get().checked_sub(length as u64);
        let left = left.ok_or_else(|| io::Error::other("a name or a header is too long"))?;
        self.allowance.set(left);
        Ok(length)
    }
}

impl Unpacker<'_> {
    fn zip(&mut self, file: BufReader<File>) -> Result<(), ArchiveError> {
        let mut zip = zip::ZipArchive::new(file).map_err(|error| self.damaged(error))?;
        for index in 0..zip.len() {
            let listed = zip
                .by_index_data(index)
                .map_err(|error| self.damaged(error))?;
            if listed.encrypted() {
                return Err(self.refuse(Defect::Encrypted));
            }
            if !matches!(
                listed.compression(),
                CompressionMethod::STORE | CompressionMethod::DEFLATE
            ) {
                return Err(self.refuse(Defect::Method));
            }
            let mut entry = zip.by_index(index).map_err(|error| self.damaged(error))?;
            // Some tools on Windows write its own separator.
            let name = entry.name().map_err(|error| self.damaged(error))?;
            let name = PathBuf::from(name.replace('\\', "/"));
            let Some(path) = self.place(&name)? else {
                continue;
            };
            if entry.is_dir() {
                self.made(&path, fs::create_dir_all(&path))?;
            } else if entry.is_symlink() {
                let target = io::read_to_string(entry.take(MAX_LINK_BYTES));
                let target = target.map_err(|error| self.damaged(error))?;
                self.links.push((path, target.into()));
            } else {
                let (size, mode) = (entry.size(), entry.unix_mode().unwrap_or_default());
                self.write(&path, &mut entry, size, mode)?;
            }
        }
        Ok(())
    }

    fn tar(&mut self, stream: impl Read) -> Result<(), ArchiveError> {
        let Size { bytes, files } = self.quota.limit;
        let mut stream = stream.take(bytes + files * TAR_OVERHEAD);
        let unpacked = self.tar_entries(&mut stream).and_then(|()| {
            // The checksum of gzip comes after the last entry.
            io::copy(&mut stream, &mut io::sink()).map_err(|error| self.damaged(error))
        });
        match stream.limit() {
            0 => Err(self.too_large()),
            _ => unpacked.map(drop),
        }
    }

    fn tar_entries(&mut self, stream: impl Read) -> Result<(), ArchiveError> {
        let allowance = &Cell::new(MAX_HEADER_BYTES);
        let mut tar = tar::Archive::new(Metered { stream, allowance });
        for entry in tar.entries().map_err(|error| self.damaged(error))? {
            let mut entry = entry.map_err(|error| self.damaged(error))?;
            allowance.set(u64::MAX);
            self.tar_entry(&mut entry)?;
            // What an entry that was left out holds must not count as the next one's header.
            let mut rest = entry.take(self.quota.limit.bytes);
            io::copy(&mut rest, &mut io::sink()).map_err(|error| self.damaged(error))?;
            allowance.set(MAX_HEADER_BYTES);
        }
        Ok(())
    }

    fn tar_entry(&mut self, entry: &mut tar::Entry<impl Read>) -> Result<(), ArchiveError> {
        let Some(path) = self.place(&entry.path().map_err(|error| self.damaged(error))?)? else {
            return self.spend(entry.size());
        };
        let target = entry.link_name().map_err(|error| self.damaged(error))?;
        let target = target.filter(|it| it.as_os_str().len() as u64 <= MAX_LINK_BYTES);
        let target = target.unwrap_or_default().into_owned();
        let (size, mode) = (entry.size(), entry.header().mode().unwrap_or_default());
        match entry.header().entry_type() {
            EntryType::Directory => drop(self.made(&path, fs::create_dir_all(&path))?),
            EntryType::Symlink => self.links.push((path, target)),
            EntryType::Link => {
                if let Some(original) = self.place(&target)? {
                    self.made(&path, fs::hard_link(original, &path))?;
                    self.count_link(&path)?;
                }
            }
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                self.write(&path, entry, size, mode)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Counts an entry, makes the folders above it, and tells where it goes, unless it is left out.
    fn place(&mut self, name: &Path) -> Result<Option<PathBuf>, ArchiveError> {
        self.quota.used.files += 1;
        if self.quota.used.files > self.quota.limit.files {
            return Err(self.too_large());
        }
        let descends = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        let defect = if !name.components().all(descends) {
            Defect::Outside(name.into())
        } else if name.components().count() > MAX_DEPTH {
            Defect::Unusable(name.into())
        } else {
            let folder = self.into.join(name.parent().unwrap_or(name));
            let path = self.into.join(name);
            return Ok(self.made(&path, fs::create_dir_all(folder))?.map(|()| path));
        };
        self.left_out.get_or_insert(defect);
        Ok(None)
    }

    fn spend(&mut self, bytes: u64) -> Result<(), ArchiveError> {
        self.quota.used.bytes = self.quota.used.bytes.saturating_add(bytes);
        match self.quota.used.bytes > self.quota.limit.bytes {
            true => Err(self.too_large()),
            false => Ok(()),
        }
    }

    /// A link takes no room here, but each will be read and copied as a file of its own.
    fn count_link(&mut self, link: &Path) -> Result<(), ArchiveError> {
        let file = link.metadata().ok().filter(|it| it.is_file());
        let size = file.map_or(0, |file| file.len());
        // A class's archive is not refused for one student's links: their own limit applies later.
        match self.quota.limit.bytes < LIMIT.bytes {
            true => self.spend(size),
            false => Ok(()),
        }
    }

    /// Writes a file, which must have the `size` that the archive states.
    fn write(
        &mut self,
        path: &Path,
        content: &mut dyn Read,
        size: u64,
        mode: u32,
    ) -> Result<(), ArchiveError> {
        self.spend(size)?;
        let Some(mut file) = self.made(path, File::create(path))? else {
            return Ok(());
        };
        let mut content = BufReader::with_capacity(1 << 16, content.take(size + 1));
        // Not `io::copy`, whose error would not tell a damaged archive from a full disk.
        while let chunk @ [_, ..] = content.fill_buf().map_err(|error| self.damaged(error))? {
            file.write_all(chunk)?;
            let length = chunk.len();
            content.consume(length);
        }
        if content.get_ref().limit() != 1 {
            return Err(self.damaged("a file does not have its stated size"));
        }
        if mode & 0o111 != 0 {
            file.set_permissions(std::fs::Permissions::from_mode(0o755))?;
        }
        Ok(())
    }

    /// Makes the links, and checks them once all exist, since one may lead through another.
    fn link(&mut self) -> Result<(), ArchiveError> {
        let mut links = Vec::new();
        for (link, target) in std::mem::take(&mut self.links) {
            let made = self.made(&link, fs::os::unix::fs::symlink(&target, &link))?;
            links.extend(made.map(|()| (link, target)));
        }
        for (link, target) in links {
            // Of a link that dangles, the part that exists tells where it leads.
            let destination = link.parent().unwrap_or(&link).join(&target);
            let reached = (destination.ancestors()).find_map(|path| path.canonicalize().ok());
            let is_inside = reached.is_some_and(|path| path.starts_with(&self.into));
            if !is_inside {
                self.left_out.get_or_insert(Defect::Outside(target));
            }
            match is_inside && link.exists() {
                true => self.count_link(&link)?,
                false => fs::remove_file(link)?,
            }
        }
        Ok(())
    }

    fn refuse(&self, defect: Defect) -> ArchiveError {
        let archive = self.archive.to_owned();
        ArchiveError::Refused { archive, defect }
    }

    fn too_large(&self) -> ArchiveError {
        self.refuse(Defect::TooLarge(self.quota.limit))
    }

    fn damaged(&self, cause: impl Display) -> ArchiveError {
        self.refuse(Defect::Damaged(plain::brief(&cause.to_string(), 120)))
    }

    /// What was made at `path`; `None` if the archive's names clash or cannot be a file's.
    fn made<T>(&mut self, path: &Path, result: io::Result<T>) -> io::Result<Option<T>> {
        use io::ErrorKind::*;
        match result.as_ref().map_err(io::Error::kind) {
            Err(
                AlreadyExists | NotADirectory | IsADirectory | InvalidFilename | InvalidInput
                | NotFound | PermissionDenied | TooManyLinks,
            ) => {
                let name = path.strip_prefix(&self.into).unwrap_or(path);
                self.left_out.get_or_insert(Defect::Unusable(name.into()));
                Ok(None)
            }
            _ => result.map(Some),
        }
    }
}

#[cfg(test)]
#[path = "archive_tests.rs"]
mod tests;
