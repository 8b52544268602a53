//! The files besides its sources that a problem's programs may read.
//!
//! Which those are cannot be known, so a file counts unless it is recognised as something else that
//! users keep in a problem's folder: a dataset, a solver, a report, a document or a build's product.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::sources::{self, OTHERS_FOLDERS};
use crate::files;

/// A folder that holds one of these is a run, a dataset, another problem, or a build's or tool's.
const MARKERS: &str = "run.json manifest.csv problem.toml problem.yaml problem.xml \
    CACHEDIR.TAG CMakeCache.txt pyvenv.cfg";
/// Folders that never count, besides [`OTHERS_FOLDERS`].
const OUTPUT_FOLDERS: &str =
    "__pycache__ in out outputs problem_statement reports statement stress";
/// Folders that count only if the problem's code names them.
const DATASET_FOLDERS: &str = "answers cases examples expected input inputs output sample samples \
    test testcases tests";
/// Extensions and names of files that are written for people, or by builds. They never count.
const PRODUCTS: &str = "class d err html lock log o pdf pyc svg zip \
    a.out gradebench.toml log.txt nohup.out out.txt readme readme.txt license seeds.txt";
const TEST_EXTENSIONS: &str = "a ans args files in out";
/// How the names of tests in `*.txt` start, before their number.
const TEST_PREFIXES: &str = "answer case expected in input out output sample test";

/// The problem's code, as one text in which to look for names.
struct Code(String);

/// The files that may matter to programs with these `sources`, whose commands have these `args`.
/// `is_searched` tells whether the problem's `folder` is to be looked through.
pub(super) fn find(
    folder: &Path,
    sources: &BTreeSet<PathBuf>,
    args: &[String],
    is_searched: bool,
) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    // `--table=FILE` and `sh -c 'cat FILE'` name a file too.
    let parts = args
        .iter()
        .flat_map(|arg| arg.split([' ', '=', '"', '\'', ';', '<']));
    let named = args.iter().map(String::as_str).chain(parts);
    let named = named.filter_map(|arg| folder.join(arg).canonicalize().ok());
    let mut roots = Vec::from_iter(is_searched.then(|| folder.to_owned()));
    for path in named.filter(|path| !folder.starts_with(path) && !is_system(path)) {
        if path.is_dir() {
            roots.extend((!path.starts_with(folder)).then_some(path));
        } else if !path.starts_with(folder) || !is_product(&path) && !is_binary_program(&path) {
            found.insert(path);
        }
    }
    let texts = sources
        .iter()
        .chain(&found)
        .filter(|path| sources::is_text(path));
    let texts = texts.filter(|path| !path.ends_with(super::FILE));
    let texts = texts.filter_map(|path| files::read_text(path).ok());
    let code = Code(Vec::from_iter(texts.chain(args.iter().cloned())).join("\n"));

    let all = sources
        .iter()
        .chain(&found)
        .filter_map(|path| path.canonicalize().ok());
    let outside = all.filter(|path| !path.starts_with(folder) && !is_system(path));
    let neighbours = outside.filter_map(|path| files::list(path.parent()?).ok());
    let neighbours = Vec::from_iter(neighbours.flatten().filter(|path| code.may_import(path)));
    found.extend(neighbours);
    // Several problems may share a file in the folder above them.
    let above = folder
        .parent()
        .filter(|_| is_searched && code.0.contains("../"));
    let above = above
        .and_then(|above| files::list(above).ok())
        .unwrap_or_default();
    found.extend(above.into_iter().filter(|path| {
        !is_product(path)
            && code.0.contains(&format!("../{}", files::name_of(path)))
            && code.has(&files::name_of(path))
    }));
    for root in roots {
        code.search(&root, root != folder, false, &mut found);
    }
    let known = BTreeSet::from_iter(sources.iter().filter_map(|path| path.canonicalize().ok()));
    found.retain(|path| path.is_file() && !known.contains(path) && File::open(path).is_ok());
    found
}

/// Interpreters and libraries differ from machine to machine, and the rest are no files to keep.
fn is_system(path: &Path) -> bool {
    let roots = [
        "/bin", "/dev", "/etc", "/lib", "/nix", "/proc", "/sys", "/usr",
    ];
    roots.iter().any(|root| path.starts_with(root)) || path == std::env::temp_dir()
}

fn is_among(word: &str, list: &str) -> bool {
    list.split_whitespace()
        .any(|known| known.eq_ignore_ascii_case(word))
}

fn extension(path: &Path) -> &str {
    path.extension()
        .and_then(|it| it.to_str())
        .unwrap_or_default()
}

fn is_product(path: &Path) -> bool {
    let name = files::name_of(path);
    name.ends_with('~') || is_among(extension(path), PRODUCTS) || is_among(&name, PRODUCTS)
}

fn is_test(path: &Path) -> bool {
    let stem = files::name_of(&path.with_extension(""));
    let prefix =
        stem.trim_end_matches(|letter: char| letter.is_ascii_digit() || "-_".contains(letter));
    let is_numbered = prefix.is_empty() || is_among(prefix, TEST_PREFIXES);
    is_among(extension(path), TEST_EXTENSIONS)
        || ["txt", ""].contains(&extension(path))
            && (is_numbered || path.with_extension("in").is_file())
}

fn is_spec(path: &Path) -> bool {
    let has_groups = |text: String| text.contains("[[group]]");
    extension(path) == "toml" && files::read_text(path).is_ok_and(has_groups)
}

/// A compiled program: a solver, or what a build made of the sources.
fn is_binary_program(path: &Path) -> bool {
    let is_executable = rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok();
    is_executable && !sources::is_text(path)
}

impl Code {
    /// Whether `name` stands in it, and not as a part of a longer name.
    fn has(&self, name: &str) -> bool {
        let goes_on = |letter: char| letter.is_alphanumeric() || letter == '_';
        self.0.match_indices(name).any(|(at, _)| {
            !self.0[..at].ends_with(goes_on) && !self.0[at + name.len()..].starts_with(goes_on)
        })
    }

    fn names_folder(&self, name: &str) -> bool {
        let forms = [
            format!("{name}/"),
            format!("\"{name}\""),
            format!("'{name}'"),
        ];
        forms.iter().any(|form| self.0.contains(form))
    }

    fn may_import(&self, path: &Path) -> bool {
        let module = sources::is_code(path).then(|| path.with_extension(""));
        !is_product(path) && self.has(&files::name_of(module.as_deref().unwrap_or(path)))
    }

    /// Adds what counts in `folder`. All code counts in a folder that `is_named` by the problem,
    /// and only named files in one that `is_dataset`.
    fn search(
        &self,
        folder: &Path,
        is_named: bool,
        is_dataset: bool,
        found: &mut BTreeSet<PathBuf>,
    ) {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), files::name_of(&entry.path()));
            // A link to a folder is followed only where the code names it: it may lead in a circle.
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            if path.is_dir() {
                let is_others = name.starts_with('.')
                    || OTHERS_FOLDERS.contains(&&*name)
                    || is_among(&name, OUTPUT_FOLDERS)
                    || MARKERS.split_whitespace().any(|it| path.join(it).exists());
                let names_it = self.names_folder(&name);
                if !is_others && (!is_link || names_it && !is_named) {
                    let has_tests = is_among(&name, DATASET_FOLDERS) || extension(&path) == "files";
                    let is_dataset = !names_it && (is_dataset || has_tests);
                    self.search(&path, is_named || names_it, is_dataset, found);
                }
                continue;
            }
            if !path.is_file() || is_product(&path) || is_binary_program(&path) {
                continue;
            }
            let is_elses = || {
                let is_solver = sources::is_code(&path);
                is_dataset
                    || ["md", "tex"].contains(&extension(&path))
                    || name.starts_with('.')
                    || is_spec(&path)
                    || !is_named && (is_solver || is_test(&path))
            };
            if !is_elses() || name.contains('.') && self.has(&name) {
                found.insert(path);
            }
        }
    }
}
