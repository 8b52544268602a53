//! What a program rests on outside its own files: its compiler, the files that its language's
//! commands name, and the headers and modules that it takes from elsewhere.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use super::build::{Failure, NotBuilt};
use super::languages::Language;
use super::source::{self, SourceFile};
use super::workspace::Workspace;
use crate::files;
use crate::model::Digest;
use crate::process::{Program, Sandbox};

/// Folders of the distribution's own headers and libraries, which are too many to hash.
const SYSTEM: &[&str] = &["/usr/include", "/usr/lib", "/usr/lib64", "/lib", "/lib64"];
/// What a compiler or a runtime loads from a folder that it is given, besides sources.
const LIBRARIES: &[&str] = &["a", "so", "o", "jar", "class", "rlib", "dll", "ppu"];
/// How much of a folder that a command names is looked through, in case it is `/tmp` or `/home`.
const MAX_FOLDER_ENTRIES: usize = 20_000;

/// A language's tools on this machine.
pub(super) struct Toolchain {
    pub interpreter: Option<OsString>,
    pub version: Option<String>,
}

impl Toolchain {
    /// The version is asked for in the sandbox, so that a compiler which fails there is no `CE`.
    pub fn of(language: &Language, sandbox: Option<&Sandbox>) -> Result<Self, Failure> {
        let ask = |args, sandbox: Option<_>| {
            let place = sandbox.map_or("", |_| " where the sandbox can run it");
            let absent = |cause| format!("{} is not installed{place}: {cause}", language.name);
            probe(args, sandbox)?.map_err(|cause| Failure::unavailable(absent(cause)))
        };
        let mut interpreter = None;
        if let Some(command) = &language.interpreter {
            let output = ask(command.fill(|_| Vec::new()), None)?;
            interpreter = Some(output.trim().lines().last().unwrap_or_default().into());
        }
        let version = (language.version.as_ref()).map(|command| {
            ask(
                command.fill(|_| Vec::from_iter(interpreter.clone())),
                sandbox,
            )
        });
        Ok(Self {
            version: version.transpose()?,
            interpreter,
        })
    }
}

/// What a command prints, or why it fails. Each is run once.
fn probe(
    args: Vec<OsString>,
    sandbox: Option<&Sandbox>,
) -> Result<Result<String, String>, Failure> {
    type Answers = BTreeMap<(Vec<OsString>, bool), Result<String, String>>;
    static ANSWERS: Mutex<Answers> = Mutex::new(BTreeMap::new());
    let mut answers = crate::lock(&ANSWERS);
    let question = (args.clone(), sandbox.is_some());
    if let Some(answer) = answers.get(&question) {
        return Ok(answer.clone());
    }
    let answer = match Workspace::new(sandbox)?.run(args) {
        Ok(output) => Ok(output),
        Err(Failure::NotBuilt(NotBuilt::Refused(error))) => Err(error.summary),
        Err(Failure::NotBuilt(why)) => Err(why.to_string()),
        Err(harness) => return Err(harness),
    };
    Ok(answers.entry(question).or_insert(answer).clone())
}

/// What has been hashed for one language, so that a class pays for each file once.
#[derive(Debug, Default)]
pub(super) struct Hashed {
    /// The digest of its entry, version and named files; and where it looks for libraries.
    tools: OnceLock<(Digest, Vec<PathBuf>)>,
    /// By the name under which a source asks for them.
    libraries: Mutex<HashMap<String, Arc<Library>>>,
}

/// The files that a name in an `#include` or `import` may stand for.
#[derive(Debug)]
struct Library {
    hashes: Vec<Digest>,
    /// What they include or import in turn.
    imports: Vec<String>,
}

impl Language {
    /// Changes with all that a program of these `files` is built and run with, besides the files.
    pub fn fingerprint(&self, files: &[SourceFile]) -> Digest {
        let (tools, search_path) = self.hashed.tools.get_or_init(|| self.hash_tools());
        let code = files.iter().filter(|file| self.is_code(&file.name));
        let mut pending = Vec::from_iter(code.flat_map(|file| source::imports(&file.text())));
        let library = |name: String| {
            let mut known = crate::lock(&self.hashed.libraries);
            let read = |name: &String| Arc::new(self.library(name, search_path));
            known.entry(name).or_insert_with_key(read).clone()
        };
        let (mut seen, mut hashes) = (HashSet::new(), Vec::new());
        while let Some(name) = pending.pop() {
            if seen.insert(name.clone()) {
                let library = library(name);
                hashes.extend_from_slice(&library.hashes);
                pending.extend_from_slice(&library.imports);
            }
        }
        // A script called `random.py` hides that module, so such a name matters.
        let scripts = files
            .iter()
            .filter(|it| self.is_interpreted() && self.is_source(&it.name));
        hashes.extend(scripts.flat_map(|script| library(script.stem()).hashes.clone()));
        Digest::of(&(tools, hashes))
    }

    fn hash_tools(&self) -> (Digest, Vec<PathBuf>) {
        let version = Toolchain::of(self, None).ok().and_then(|it| it.version);
        let mut named = self.named_paths();
        // A compiler's own version is in `version`, but not that of a script round it.
        let programs = (self.build.iter().chain([&self.run]))
            .filter_map(|command| command.fill(|_| vec!["{}".into()]).into_iter().next())
            .filter_map(|name| Program::find(name.as_ref(), ".".as_ref()).ok());
        named.extend(programs.filter(|path| version.is_none() || source::shebang(path).is_some()));
        let hashes = Vec::from_iter(named.iter().flat_map(|path| self.hash_all(path)));
        let listed = version.iter().flat_map(|text| text.lines());
        let mut search_path = named;
        search_path.extend(listed.map(|line| PathBuf::from(line.trim())));
        search_path.retain(|path| path.is_absolute() && path.is_dir());
        let beside = self.named_paths().into_iter().filter(|it| self.is_code(it));
        let beside =
            Vec::from_iter(beside.flat_map(|path| SourceFile::new(&path).with_headers(self)));
        let headers = Vec::from_iter(beside.iter().map(|file| files::digest(&file.path)));
        let digest = Digest::of(&(self.entry(), version, hashes, headers));
        (digest, search_path)
    }

    /// The hash of a file, or of each source and library in a folder.
    fn hash_all(&self, path: &Path) -> Vec<Digest> {
        if !path.is_dir() {
            return vec![files::digest(path)];
        }
        let is_loaded = |path: &PathBuf| {
            self.is_code(path) || LIBRARIES.iter().any(|end| files::has_extension(path, end))
        };
        let most = if is_system(path) {
            0
        } else {
            MAX_FOLDER_ENTRIES
        };
        let entries = files::walk(path).take(most).flatten();
        let loaded = entries.map(|entry| entry.into_path()).filter(is_loaded);
        loaded.map(|path| files::digest(&path)).collect()
    }

    fn library(&self, name: &str, search_path: &[PathBuf]) -> Library {
        let (mut hashes, mut imports) = (Vec::new(), Vec::new());
        // An absolute name needs no folder.
        let root = name.starts_with('/').then(PathBuf::new);
        for folder in root.iter().chain(search_path) {
            let plain = folder.join(name);
            let module = self.proper_name(&plain);
            // A folder is a package of a script's language, and nothing to an `#include`.
            if plain.is_dir() && self.is_interpreted() && !is_standard(folder) {
                hashes.extend(self.hash_all(&plain));
            }
            let Some(path) = [plain, module].into_iter().find(|path| path.is_file()) else {
                continue;
            };
            hashes.push(files::digest(&path));
            if !is_standard(folder) {
                for import in source::imports(&SourceFile::new(&path).text()) {
                    let beside = path.with_file_name(&import);
                    let beside = beside.to_str().filter(|_| beside.is_file());
                    imports.push(beside.map_or(import, String::from));
                }
            }
        }
        Library { hashes, imports }
    }
}

fn is_system(folder: &Path) -> bool {
    SYSTEM.iter().any(|system| folder.starts_with(system))
}

/// Whether it holds a standard library, whose files change together with the compiler's version.
fn is_standard(folder: &Path) -> bool {
    is_system(folder) || folder.join("os.py").is_file()
}

/// Changes with the program that a script's `#!` line names.
pub(super) fn interpreter_of(script: &Path) -> Option<Digest> {
    static KNOWN: Mutex<BTreeMap<String, Option<Digest>>> = Mutex::new(BTreeMap::new());
    let line = source::shebang(script)?;
    let mut words = line.split_whitespace();
    let name = words.find(|word| !word.ends_with("/env") && !word.starts_with('-'))?;
    let hash = || {
        let named = Some(PathBuf::from(name)).filter(|path| path.is_absolute() && path.is_file());
        let program = named.or_else(|| Program::installed(Path::new(name).file_name()?))?;
        Some(files::digest(&program))
    };
    *crate::lock(&KNOWN).entry(name.into()).or_insert_with(hash)
}
