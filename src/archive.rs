//! Unpacking other people's zip and tar archives, within a folder and within limits.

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

/// Unpacks at most 8 GiB and 200,000 files into a folder that is empty or does not exist yet.
///
/// Execute bits are kept, and so are links to the archive's own files.
pub(crate) fn unpack(archive: &Path, into: &Path) -> Result<(), ArchiveError> {
    let limit = Size {
        bytes: 8 << 30,
        files: 200_000,
    };
    Quota::new(limit).unpack(archive, into)
}

impl Quota {
    pub(crate) fn new(limit: Size) -> Self {
        let used = Size::default();
        Self { limit, used }
    }

    /// As [`unpack`], within what is left of this quota.
    pub(crate) fn unpack(&mut self, archive: &Path, into: &Path) -> Result<(), ArchiveError> {
        let mut file = BufReader::new(File::open(archive)?);
        fs::create_dir_all(into)?;
        let mut unpacker = Unpacker {
            archive,
            into: fs::canonicalize(into)?,
            quota: self,
            links: Vec::new(),
        };
        match file.fill_buf()? {
            [0x1f, 0x8b, ..] => unpacker.tar(MultiGzDecoder::new(file))?,
            head if head.get(257..262) == Some(b"ustar") && !head.starts_with(b"PK\x03\x04") => {
                unpacker.tar(file)?;
            }
            _ => unpacker.zip(file)?,
        }
        unpacker.link()
    }
}

struct Unpacker<'a> {
    archive: &'a Path,
    into: PathBuf,
    quota: &'a mut Quota,
    /// Each link with its target. They are made last, so that nothing is written through one.
    links: Vec<(PathBuf, PathBuf)>,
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
            let path = self.place(name.replace('\\', "/").as_ref())?;
            if entry.is_dir() {
                fs::create_dir_all(path).map_err(|error| self.unwritten(error))?;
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
        let mut tar = tar::Archive::new(stream);
        for entry in tar.entries().map_err(|error| self.damaged(error))? {
            let mut entry = entry.map_err(|error| self.damaged(error))?;
            let path = self.place(&entry.path().map_err(|error| self.damaged(error))?)?;
            let target = entry.link_name().map_err(|error| self.damaged(error))?;
            let target = target.unwrap_or_default().into_owned();
            let (size, mode) = (entry.size(), entry.header().mode().unwrap_or_default());
            match entry.header().entry_type() {
                EntryType::Directory => {
                    fs::create_dir_all(path).map_err(|error| self.unwritten(error))?;
                }
                EntryType::Symlink => self.links.push((path, target)),
                EntryType::Link => {
                    let original = self.place(&target)?;
                    fs::hard_link(original, path).map_err(|error| self.unwritten(error))?;
                }
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    self.write(&path, &mut entry, size, mode)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Counts an entry, makes the folders above it, and tells where it goes.
    fn place(&mut self, name: &Path) -> Result<PathBuf, ArchiveError> {
        self.quota.used.files += 1;
        if self.quota.used.files > self.quota.limit.files {
            return Err(self.too_large());
        }
        let descends = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !name.components().all(descends) {
            return Err(self.refuse(Defect::Outside(name.into())));
        }
        if name.components().count() > MAX_DEPTH {
            return Err(self.damaged(format!("its folders are over {MAX_DEPTH} deep")));
        }
        let folder = self.into.join(name.parent().unwrap_or(name));
        fs::create_dir_all(folder).map_err(|error| self.unwritten(error))?;
        Ok(self.into.join(name))
    }

    /// Writes a file, which must have the `size` that the archive states.
    fn write(
        &mut self,
        path: &Path,
        content: &mut dyn Read,
        size: u64,
        mode: u32,
    ) -> Result<(), ArchiveError> {
        self.quota.used.bytes = self.quota.used.bytes.saturating_add(size);
        if self.quota.used.bytes > self.quota.limit.bytes {
            return Err(self.too_large());
        }
        let mut file = File::create(path).map_err(|error| self.unwritten(error))?;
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
    fn link(&self) -> Result<(), ArchiveError> {
        let made = self.links.iter().try_for_each(|(link, target)| {
            fs::os::unix::fs::symlink(target, link).map_err(|error| self.unwritten(error))
        });
        let mut outside = None;
        for (link, target) in self.links.iter().filter(|(link, _)| link.is_symlink()) {
            // Of a link that dangles, the part that exists tells where it leads.
            let destination = link.parent().unwrap_or(link).join(target);
            let reached = (destination.ancestors()).find_map(|path| path.canonicalize().ok());
            let is_inside = reached.is_some_and(|path| path.starts_with(&self.into));
            if !is_inside {
                outside.get_or_insert(target);
            }
            if !is_inside || !link.exists() {
                fs::remove_file(link)?;
            }
        }
        outside.map_or(made, |target| {
            Err(self.refuse(Defect::Outside(target.clone())))
        })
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

    /// A failure to make an entry, which the archive causes by names that clash or cannot be.
    fn unwritten(&self, error: io::Error) -> ArchiveError {
        use io::ErrorKind::*;
        match error.kind() {
            AlreadyExists | NotADirectory | IsADirectory | InvalidFilename | InvalidInput
            | NotFound | PermissionDenied | TooManyLinks => {
                self.damaged(format!("a name in it cannot be used: {}", error.kind()))
            }
            _ => error.into(),
        }
    }
}

#[cfg(test)]
#[path = "archive_tests.rs"]
mod tests;
