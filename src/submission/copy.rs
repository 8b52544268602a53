//! Copies a submission into its build folder, in the form that its tools expect.
//!
//! Building a copy leaves the original as it was, and gives the sandbox one folder to allow.

use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use gradebench_checkers::decode;

use super::find::{head, is_script};
use super::java;
use super::languages::Language;
use crate::files;

const MAX_BYTES: u64 = 1 << 30;

/// The code in a build folder, by paths relative to it.
#[derive(Clone, Default)]
pub(super) struct Code {
    pub main: PathBuf,
    pub sources: Vec<PathBuf>,
    pub main_class: Option<String>,
}

/// The files of a submission, each with the path that it is to have in the build folder.
pub(super) struct Files(Vec<(PathBuf, PathBuf)>);

impl Files {
    /// A folder's files, or a single file with the headers beside it. If `confined`, a link may not
    /// lead out of the submission, since we would read for it what the sandbox hides.
    pub fn list(source: &Path, language: Option<&Language>, confined: bool) -> io::Result<Self> {
        let (folder, mut paths);
        if source.is_dir() {
            folder = source;
            paths = files::walk(source)
                .map(|entry| Ok(entry?.into_path()))
                .collect::<io::Result<Vec<_>>>()?;
        } else {
            folder = source.parent().unwrap_or(source);
            paths = files::list(&Path::new(".").join(folder)).map_err(io::Error::other)?;
            paths = paths
                .iter()
                .filter_map(|path| Some(folder.join(path.file_name()?)))
                .collect();
            paths.retain(|path| {
                language.is_some_and(|language| language.is_header(path))
                    && !(confined && path.is_symlink())
            });
            paths.push(source.to_owned());
        }
        paths.retain(|path| path.is_file());
        let home = source.canonicalize()?;
        let leads_out = |path: &&Path| {
            path.is_symlink()
                && (*path == source
                    || !path
                        .canonicalize()
                        .is_ok_and(|target| target.starts_with(&home)))
        };
        if confined
            && let Some(link) = paths
                .iter()
                .map(PathBuf::as_path)
                .chain([source])
                .find(leads_out)
        {
            let words = format!(
                "{} is a link out of the submission, which --sandbox does not follow",
                link.display()
            );
            return Err(io::Error::other(words));
        }
        if paths
            .iter()
            .filter_map(|path| path.metadata().ok())
            .map(|file| file.len())
            .sum::<u64>()
            > MAX_BYTES
        {
            return Err(io::Error::other(format!(
                "it is larger than {}",
                ByteSize(MAX_BYTES)
            )));
        }
        let named = |path: PathBuf| (path.strip_prefix(folder).unwrap_or(&path).to_owned(), path);
        Ok(Self(paths.into_iter().map(named).collect()))
    }

    /// Copies them into `folder`. Sources in `language` are cleaned and may be renamed.
    pub fn copy(
        &self,
        folder: &Path,
        language: Option<&Language>,
        main: &Path,
    ) -> io::Result<Code> {
        let mut code = Code {
            main: main.to_owned(),
            ..Code::default()
        };
        for (name, original) in &self.0 {
            let mut new_name = name.clone();
            let mut text = None;
            if let Some(language) = language.filter(|language| language.is_source(name)) {
                let clean = text.insert(clean_text(fs::read(original)?, language.utf8));
                new_name = language.proper_name(name);
                if new_name.extension().is_some_and(|ending| ending == "java") {
                    let declared = java::declared(&String::from_utf8_lossy(clean));
                    if let Some(class) = declared.public_class {
                        new_name.set_file_name(class + ".java");
                    }
                    if name == main || code.main_class.is_none() {
                        code.main_class = declared.main_class.or(code.main_class);
                    }
                }
                if name == main {
                    code.main.clone_from(&new_name);
                }
                code.sources.push(new_name.clone());
            } else if language.is_some_and(|language| language.is_header(name)) {
                text = Some(clean_text(fs::read(original)?, false));
            } else if is_script(&head(original)) {
                text = Some(clean_script(fs::read(original)?));
            }
            let mut content: Box<dyn Read> = match text {
                Some(text) => Box::new(io::Cursor::new(text)),
                None => Box::new(File::open(original)?),
            };
            let copy = folder.join(&new_name);
            fs::create_dir_all(copy.parent().unwrap_or(folder))?;
            let mut copy = File::create_new(copy).map_err(|error| {
                io::Error::new(error.kind(), format!("{}: {error}", new_name.display()))
            })?;
            io::copy(&mut content, &mut copy)?;
        }
        make_executable(folder)?;
        Ok(code)
    }
}

/// Archives lose the permission to execute, and a linker in the sandbox cannot give it.
pub(super) fn make_executable(folder: &Path) -> io::Result<()> {
    for entry in files::walk(folder)
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        fs::set_permissions(entry.path(), Permissions::from_mode(0o700))?;
    }
    Ok(())
}

/// Text without a byte-order mark, and never UTF-16. If it must be `utf8` and is not, it is read as
/// Latin-1, which is harmless in a comment; but a file that declares its coding is left alone.
fn clean_text(bytes: Vec<u8>, utf8: bool) -> Vec<u8> {
    let declares_coding = || {
        bytes
            .split(|&byte| byte == b'\n')
            .take(2)
            .any(|line| line.starts_with(b"#") && String::from_utf8_lossy(line).contains("coding"))
    };
    match &bytes[..] {
        [0xef, 0xbb, 0xbf, rest @ ..] => rest.to_vec(),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => decode(&bytes).into_owned().into_bytes(),
        _ if utf8 && str::from_utf8(&bytes).is_err() && !declares_coding() => bytes
            .into_iter()
            .map(char::from)
            .collect::<String>()
            .into_bytes(),
        _ => bytes,
    }
}

/// The kernel and shells take a carriage return for part of a word.
fn clean_script(bytes: Vec<u8>) -> Vec<u8> {
    match String::from_utf8(clean_text(bytes, false)) {
        Ok(text) => text.replace("\r\n", "\n").into_bytes(),
        Err(binary) => binary.into_bytes(),
    }
}
