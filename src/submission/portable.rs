//! A program as sources and commands, for a machine that has no gradebench.

use std::io;
use std::path::{Path, PathBuf};

use super::languages::Command;
use super::{Kind, Submission, with_constants};
use crate::files;

/// An argument that starts with `./` is a path from the folder of `files`, where `build` runs.
pub(crate) struct Portable {
    /// Names and contents.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    pub build: Option<Vec<String>>,
    pub run: Vec<String>,
}

impl Submission {
    /// `None` if it is not clear how it is run.
    pub fn portable(&self) -> Option<io::Result<Portable>> {
        let here = |name: &Path| format!("./{}", name.display());
        let (build, run) = match &self.kind {
            Kind::Executable(name) => (None, vec![here(name)]),
            Kind::Scripted => {
                let has_build = self
                    .files
                    .iter()
                    .any(|file| file.name == Path::new("build"));
                (
                    has_build.then(|| vec!["./build".into()]),
                    vec!["./run".into()],
                )
            }
            Kind::Code(code) => {
                let language = code
                    .preferred
                    .as_ref()
                    .filter(|it| it.fast)
                    .unwrap_or(&code.language);
                let stem = files::name_of(&code.main.with_extension(""));
                let interpreter = language.interpreter.as_ref();
                let interpreter =
                    interpreter.and_then(|it| it.fill(|_| Vec::new()).into_iter().next());
                let names = self.files.iter().map(|file| &file.name);
                let sources =
                    names.filter(|name| language.is_source(name) && !code.rivals.contains(name));
                let sources = Vec::from_iter(sources.map(|name| here(name).into()));
                let fill = |command: &Command| {
                    let args = command.fill(|placeholder| match placeholder {
                        "main" => vec![here(&code.main).into()],
                        "sources" => sources.clone(),
                        "includes" | "folder" => vec!["./".into()],
                        "binary" => vec![format!("./{stem}.bin").into()],
                        "class" => vec![code.class.as_ref().unwrap_or(&stem).into()],
                        _ => Vec::from_iter(interpreter.clone()),
                    });
                    Vec::from_iter(args.iter().map(|arg| arg.to_string_lossy().into_owned()))
                };
                // An interpreted language's build only checks the syntax.
                let build = language
                    .build
                    .as_ref()
                    .filter(|_| !language.run.uses("main"));
                (build.map(fill), fill(&language.run))
            }
            _ => return None,
        };
        let constants = self.constants.clone().unwrap_or_default();
        let files = self.files.iter().map(|file| {
            Ok((
                file.name.clone(),
                with_constants(files::read(&file.path)?, &constants).map_err(io::Error::other)?,
            ))
        });
        Some(
            files
                .collect::<io::Result<_>>()
                .map(|files| Portable { files, build, run }),
        )
    }
}
