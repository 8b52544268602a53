//! The table of languages.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::SubmissionError;
use super::source::{self, SourceFile};
use super::toolchain::Hashed;
use crate::files;
use crate::process::Program;
use crate::template::Template;
use crate::toml_file::{TomlError, TomlFile};

const PLACEHOLDERS: &[&str] = &[
    "main",
    "sources",
    "includes",
    "folder",
    "binary",
    "class",
    "interpreter",
];
/// From the first that knows `gnu++23`.
const GCC_VERSIONS: Range<u32> = 11..30;

/// How code is built and run.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Language {
    #[serde(skip)]
    pub name: String,
    /// Other names by which a package may declare it.
    #[serde(default)]
    aliases: Vec<String>,
    #[serde(alias = "endings")]
    extensions: Vec<Extension>,
    /// Extensions of sources that are in this language only if that is declared.
    #[serde(default)]
    shared_extensions: Vec<Extension>,
    /// The text in a `#!` line that declares it.
    shebang: Option<String>,
    /// Extensions of files that sources include, which are no submissions themselves.
    #[serde(default)]
    headers: Vec<Extension>,
    /// Prints the value of `{interpreter}`.
    pub interpreter: Option<Command>,
    /// Prints the compiler's version. Without it, builds are not cached.
    pub version: Option<Command>,
    pub build: Option<Command>,
    pub run: Command,
    #[serde(default)]
    pub fast: bool,
    /// Has no effect, as all sources become UTF-8, but stored digests cover it.
    #[serde(default)]
    utf8: bool,
    /// The language that a package's programs use instead, where it is installed.
    pub in_packages: Option<String>,
    /// The smallest program, with which `--compiler-args` and `--include` are tried.
    pub minimal: Option<String>,
    #[serde(skip)]
    pub has_user_args: bool,
    #[serde(skip)]
    pub hashed: Hashed,
}

impl Language {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.aliases.iter().chain([&self.name])
    }

    /// The parts of the entry that decide what a program does.
    pub fn entry(&self) -> impl Serialize + '_ {
        let commands = [&self.interpreter, &self.build].map(Option::as_ref);
        let commands = commands.map(|command| command.map(|command| &command.text));
        (commands, &self.run.text, self.utf8)
    }

    /// The files and folders that its build and run commands name, such as a driver or `-I/course`.
    pub fn named_paths(&self) -> Vec<PathBuf> {
        let commands = self.build.iter().chain([&self.run]);
        commands.flat_map(Command::paths).collect()
    }

    fn all_extensions(&self) -> impl Iterator<Item = &Extension> {
        self.extensions.iter().chain(&self.shared_extensions)
    }

    pub fn is_source(&self, file: &Path) -> bool {
        self.all_extensions().any(|extension| extension.fits(file))
    }

    pub fn is_header(&self, file: &Path) -> bool {
        self.headers.iter().any(|extension| extension.fits(file))
    }

    pub fn is_code(&self, file: &Path) -> bool {
        self.is_source(file) || self.is_header(file)
    }

    pub fn has_headers(&self) -> bool {
        !self.headers.is_empty()
    }

    /// Whether a source is run as it is, from its first line.
    pub fn is_interpreted(&self) -> bool {
        self.run.uses("main")
    }

    fn lists_exactly(&self, file: &Path) -> bool {
        (self.all_extensions()).any(|extension| extension.is_exactly(file))
    }

    /// The file's name with an extension that the language's tools expect.
    pub fn proper_name(&self, file: &Path) -> PathBuf {
        let fitting = self.all_extensions().find(|extension| extension.fits(file));
        match fitting.or_else(|| self.all_extensions().next()) {
            Some(extension) if !self.lists_exactly(file) => file.with_extension(&extension.0),
            _ => file.to_owned(),
        }
    }

    fn is_declared_by(&self, file: &SourceFile) -> bool {
        self.shebang.as_ref().is_some_and(|name| {
            self.is_source(&file.name)
                && source::shebang(&file.path).is_some_and(|line| line.contains(name))
        })
    }
}

/// The end of a file's name, without its dot.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
struct Extension(String);

impl From<String> for Extension {
    fn from(text: String) -> Self {
        Self(text.trim_start_matches('.').to_owned())
    }
}

impl Extension {
    fn is_exactly(&self, file: &Path) -> bool {
        file.extension().is_some_and(|found| *found == *self.0)
    }

    /// One in lower case fits in any case; `C` fits only itself.
    fn fits(&self, file: &Path) -> bool {
        self.is_exactly(file)
            || (file.extension()).is_some_and(|found| found.to_ascii_lowercase() == *self.0)
    }
}

/// A command with placeholders. It is split before they are filled, so a path stays one argument.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Command {
    pub text: String,
    args: Vec<Template>,
    /// `None` unless the builds of this command can share work.
    pub compiler: Option<Compiler>,
}

/// A compiler whose builds can share work.
#[derive(Clone, Copy, Debug)]
pub(super) enum Compiler {
    Cpp,
    Javac,
}

impl Compiler {
    /// Only where every argument is known not to bring in files, such as `-I.` or `-cp lib` would.
    fn of(args: &[String]) -> Option<Self> {
        #[rustfmt::skip]
        const CPP: [&[&str]; 2] = [
            &["-o", "-x", "c++", "none", "-MD", "-w", "-s", "-idirafter{includes}", "{binary}", "{main}", "{sources}"],
            &["-std=", "-O", "-W", "-D", "-U", "-g", "-f", "-m", "-l", "-pedantic", "-static", "-pthread"],
        ];
        #[rustfmt::skip]
        const JAVAC: [&[&str]; 2] = [
            &["-encoding", "UTF-8", "-proc:none", "-d", "{folder}", "{sources}", "-Werror", "--release", "-J-XX:TieredStopAtLevel=1"],
            &["-Xlint", "-g", "1", "2", "8"],
        ];
        let (name, rest) = args.split_first()?;
        let all_among = |[whole, starts]: [&[&str]; 2]| {
            let is_known =
                |arg: &str| whole.contains(&arg) || starts.iter().any(|it| arg.starts_with(it));
            rest.iter()
                .all(|arg| is_known(arg) && !arg.starts_with("-Wp,"))
        };
        if name == "javac" {
            // An annotation processor is a program, and a batch must run none.
            (all_among(JAVAC) && rest.iter().any(|arg| arg == "-proc:none")).then_some(Self::Javac)
        } else {
            ((name == "c++" || name.starts_with("g++")) && all_among(CPP)).then_some(Self::Cpp)
        }
    }
}

impl TryFrom<String> for Command {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let args = shlex::split(&text).ok_or("a quotation mark is not closed")?;
        if args.is_empty() {
            return Err("the command is empty".into());
        }
        let compiler = Compiler::of(&args);
        let is_placeholder = |name: &str, _: &str| name.bytes().all(|b| b.is_ascii_lowercase());
        let parse = |arg: &String| Template::parse_where(arg, is_placeholder);
        let args = Vec::from_iter(args.iter().map(parse));
        let unknown = (args.iter().flat_map(Template::placeholders))
            .find(|name| !PLACEHOLDERS.contains(name));
        match unknown {
            Some(name) => Err(format!(
                "unknown placeholder {{{name}}}; there are {{{}}}",
                PLACEHOLDERS.join("}, {")
            )),
            None => Ok(Self {
                text,
                args,
                compiler,
            }),
        }
    }
}

impl Command {
    pub fn uses(&self, placeholder: &str) -> bool {
        (self.args.iter().flat_map(Template::placeholders)).any(|name| name == placeholder)
    }

    /// The absolute paths in its arguments that exist.
    fn paths(&self) -> Vec<PathBuf> {
        /// What stands before a path: nothing, a separator, or an option such as `-I`.
        static START: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(?:^|[ =:;,@'"<])(?:-[A-Za-z]+)?/"#).unwrap());
        let mut paths = Vec::new();
        for arg in self.args.iter().map(|arg| arg.fill(|_| None)) {
            for start in START.find_iter(&arg) {
                // A separator may be a part of the name, so the longest path counts.
                let rest = &arg[start.end() - 1..];
                let ends = rest.rmatch_indices([' ', ':', ';', ',', '\'', '"']);
                let ends = [rest.len()].into_iter().chain(ends.map(|(end, _)| end));
                // `/jars/*` is Java's way to name all that a folder holds.
                let mut named = ends.map(|end| Path::new(rest[..end].trim_end_matches('*')));
                let found = named.find(|path| path.exists() && path.parent().is_some());
                paths.extend(found.map(Path::to_owned));
            }
        }
        paths
    }

    /// The arguments. One whose placeholder has several values is repeated for each.
    pub fn fill(&self, values: impl Fn(&str) -> Vec<OsString>) -> Vec<OsString> {
        (self.args.iter().flat_map(|arg| arg.expand(&values))).collect()
    }
}

/// The known languages, the user's first.
#[derive(Debug)]
pub(crate) struct Languages(Vec<Arc<Language>>);

impl Languages {
    /// The built-in table, and the user's, whose names and extensions win.
    pub fn load(extra: Option<&Path>) -> Result<Self, SubmissionError> {
        let mut table = include_str!("languages.toml").to_owned();
        if cfg!(target_os = "macos") {
            table = with_newest_gcc(table, |name| Program::installed(name).is_some());
        }
        let mut built_in = parse("languages.toml".into(), table)?;
        let mut users = Vec::new();
        if let Some(path) = extra {
            users = parse(path.display().to_string(), files::read_text(path)?)?;
        }
        for user in &mut users {
            let replaced = built_in.extract_if(.., |language| language.name == user.name);
            user.aliases.extend(replaced.flat_map(|old| old.aliases));
        }
        for language in &mut built_in {
            let is_free = |ours: &_| users.iter().all(|user| !user.extensions.contains(ours));
            language.extensions.retain(is_free);
        }
        Ok(Self(
            users.into_iter().chain(built_in).map(Arc::new).collect(),
        ))
    }

    /// As [`Self::load`], with more arguments for some builds: each of `args` is `LANGUAGE=ARGS`.
    pub fn with_args(extra: Option<&Path>, args: &[String]) -> Result<Self, SubmissionError> {
        let mut languages = Self::load(extra)?;
        for text in args {
            let refuse = |cause: String| SubmissionError::CompilerArgs(text.clone(), cause);
            let (name, args) = (text
                .split_once('=')
                .filter(|(name, _)| !name.starts_with('-')))
            .ok_or_else(|| refuse("write the language first, as in 'c=-ansi -Werror'".into()))?;
            let name = name.trim().to_lowercase().replace("c++", "cpp");
            let Some(names) = languages
                .named(&name)
                .map(|it| [Some(it.name.clone()), it.in_packages.clone()])
            else {
                let known = Vec::from_iter(languages.0.iter().map(|it| &*it.name)).join(", ");
                return Err(refuse(format!(
                    "there is no language `{name}`, only {known}"
                )));
            };
            let args = shlex::split(args)
                .ok_or_else(|| refuse("a quotation mark is not closed".into()))?;
            let args = Vec::from_iter(args.iter().map(|arg| with_absolute_path(arg)));
            let all = languages.0.iter_mut().filter_map(Arc::get_mut);
            for language in all.filter(|it| names.contains(&Some(it.name.clone()))) {
                let is_compiled = !language.is_interpreted();
                let build = (language.build.as_ref().filter(|_| is_compiled))
                    .ok_or_else(|| refuse(format!("{name} is not compiled")))?;
                // After `-x c`, a library among the arguments would be read as a source.
                let reset = if build.text.contains(" -x c") {
                    " -x none"
                } else {
                    ""
                };
                let longer = format!(
                    "{}{reset} {}",
                    build.text,
                    crate::plain::shell_command(&args)
                );
                language.build = Some(Command::try_from(longer).map_err(refuse)?);
                language.has_user_args = true;
            }
        }
        Ok(languages)
    }

    pub(super) fn named(&self, name: &str) -> Option<Arc<Language>> {
        let is_named = |language: &&Arc<Language>| language.names().any(|own| own == name);
        self.0.iter().find(is_named).cloned()
    }

    /// The languages that a file may be in, the likeliest first.
    pub(super) fn of(&self, file: &SourceFile) -> Vec<Arc<Language>> {
        if let Some(declared) = self.0.iter().find(|one| one.is_declared_by(file)) {
            return vec![declared.clone()];
        }
        let fits = |one: &&Arc<Language>| one.extensions.iter().any(|own| own.fits(&file.name));
        let mut languages = Vec::from_iter(self.0.iter().filter(fits).cloned());
        languages.sort_by_key(|language| !language.lists_exactly(&file.name));
        languages
    }

    /// Whether a file is a source or an executable of its author's own.
    pub(super) fn is_program(&self, file: &SourceFile) -> bool {
        !file.is_generated() && (!self.of(file).is_empty() || source::is_executable(&file.path))
    }

    /// Whether it is named like a source, whatever it holds.
    pub fn is_source(&self, file: &Path) -> bool {
        self.0.iter().any(|language| language.is_source(file))
    }

    pub(super) fn is_header(&self, file: &Path) -> bool {
        self.0.iter().any(|language| language.is_header(file))
    }
}

/// A build runs in a folder of its own, where the user's `-Iheaders` or `lib.a` would not be found.
fn with_absolute_path(arg: &str) -> String {
    let has_option = arg.starts_with("-I") || arg.starts_with("-L");
    let (option, path) = arg.split_at(if has_option { 2 } else { 0 });
    // `-I.` is meant as the student's folder.
    match std::path::absolute(path) {
        Ok(whole) if path != "." && whole.exists() => format!("{option}{}", whole.display()),
        _ => arg.to_owned(),
    }
}

/// On macOS `c++` and `g++` are Clang, which lacks the `<bits/stdc++.h>` of contest code. Homebrew
/// and MacPorts install GCC under names with its version.
fn with_newest_gcc(table: String, is_installed: impl Fn(&str) -> bool) -> String {
    let names = |version| [format!("g++-{version}"), format!("g++-mp-{version}")];
    let mut newest_first = GCC_VERSIONS.rev().flat_map(names);
    match newest_first.find(|name| is_installed(name)) {
        Some(gcc) => table.replace("= \"c++ ", &format!("= \"{gcc} ")),
        None => table,
    }
}

fn parse(name: String, text: String) -> Result<Vec<Language>, TomlError> {
    let table: BTreeMap<String, Language> = TomlFile { name, text }.parse()?;
    let named = |(name, language)| Language { name, ..language };
    Ok(table.into_iter().map(named).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_gcc_builds_every_standard() {
        let table = include_str!("languages.toml");
        assert_eq!(with_newest_gcc(table.into(), |_| false), table);
        let table = with_newest_gcc(table.into(), |name| ["g++-12", "g++-15"].contains(&name));
        for language in parse(String::new(), table).unwrap() {
            for command in language.version.iter().chain(&language.build) {
                let is_cpp = language.name.starts_with("cpp");
                assert_eq!(command.text.starts_with("g++-15 "), is_cpp, "{command:?}");
            }
        }
    }
}
