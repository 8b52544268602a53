//! Precompiles the standard headers that many C++ programs start with. GCC spends most of a small
//! program's build on them.
//!
//! A program gets only headers that it includes itself, before any code, macro or pragma of its own.
//! The standard lets those come in any order, so it compiles to the same effect. If it fails, it is
//! built again the plain way, and that build's messages are shown.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};

use regex::Regex;

use super::build::{Compilation, Failure};
use super::languages::Language;
use super::source::SourceFile;
use super::workspace::Workspace;
use super::{Submission, cache, expected};
use crate::cache::{BUILDS, Key};
use crate::model::Digest;
use crate::process::Scratch;

/// The sets of headers that are precompiled, the largest first, each with the number of programs
/// from which that is cheaper than the next best way.
const SETS: [(&[&str], usize); 3] = [
    (&["bits/stdc++.h"], 5),
    (&["iostream", "vector", "algorithm"], 10),
    (&["iostream"], 5),
];
/// Headers that are known to be the standard library's, and so to leave the others unchanged.
const STANDARD: &str = "algorithm any array atomic bit bitset chrono compare complex concepts deque \
    exception forward_list fstream functional initializer_list iomanip ios iosfwd iostream istream \
    iterator limits list locale map memory mutex new numbers numeric optional ostream queue random \
    ranges regex set span sstream stack stdexcept streambuf string string_view thread tuple \
    type_traits typeinfo unordered_map unordered_set utility valarray variant vector bits/stdc++.h \
    cassert cctype cerrno cfloat cinttypes climits cmath cstddef cstdint cstdio cstdlib cstring ctime \
    assert.h ctype.h float.h limits.h math.h stdint.h stdio.h stdlib.h string.h time.h";
const HEADER: &str = "precompiled.h";
/// GCC reads this in place of [`HEADER`].
const COMPILED: &str = "precompiled.h.gch";
/// The files that went into it, as a rule for `make`.
const RULE: &str = "precompiled.h.d";
/// `<bits/stdc++.h>` takes over 100 MiB, which a small scratch disk needs for the programs.
const MIN_FREE_BYTES: u64 = 1 << 30;

/// For each of [`SETS`], whether a program may use it.
type Fits = [bool; SETS.len()];

/// What is known of the programs that one command builds.
#[derive(Default)]
struct Headers {
    /// By a digest of their sources, since identical programs are built once.
    programs: HashMap<Digest, Fits>,
    states: [State; SETS.len()],
}

#[derive(Default)]
enum State {
    #[default]
    Unknown,
    NotCached,
    Failed,
    Ready(Arc<Scratch>),
}

/// Builds a program with precompiled headers. False if there are none for it, or it does not build.
pub(super) fn build(
    submission: &Submission,
    (language, version): (&Language, &str),
    compilation: &Compilation,
    workspace: &Workspace,
) -> Result<bool, Failure> {
    static KNOWN: Mutex<BTreeMap<String, Arc<Mutex<Headers>>>> = Mutex::new(BTreeMap::new());
    // With `.` in `CPATH`, a submission's own files could stand in for the standard headers.
    let mut search_path = version.lines().filter_map(|line| line.strip_prefix(' '));
    let is_suitable = version.contains("gcc version") && search_path.all(|it| it.starts_with('/'));
    let Some(command) = language.build.as_ref().filter(|_| is_suitable) else {
        return Ok(false);
    };
    let paths = compilation.builds[0].iter().map(Path::new);
    let sources = paths.filter(|path| path.is_absolute() && language.is_source(path));
    let fits = sets_for(&Vec::from_iter(
        sources.map(|it| SourceFile::new(it).text()),
    ));
    if !fits.contains(&true) {
        return Ok(false);
    }

    let shared = Arc::clone(crate::lock(&KNOWN).entry(command.text.clone()).or_default());
    let mut headers = crate::lock(&shared);
    let expected = expected::take(submission, language, usize::MAX);
    for program in expected.iter().map(Arc::as_ref).chain([submission]) {
        let sources = program
            .files
            .iter()
            .filter(|it| language.is_source(&it.name));
        let sources = Vec::from_iter(sources.map(SourceFile::text));
        headers
            .programs
            .insert(Digest::of(&sources), sets_for(&sources));
    }
    let Some(folder) = headers.best(fits, |set, repays| {
        precompile(set, (language, version), workspace, repays)
    }) else {
        return Ok(false);
    };
    drop(headers);

    let mut args = compilation.builds[0].clone();
    args.splice(1..1, ["-include".into(), folder.path().join(HEADER).into()]);
    match workspace.run_reading(args, Some(folder.path())) {
        // The compiler's own rule leaves out what was precompiled.
        Ok(_) => fs_err::copy(folder.path().join(RULE), workspace.path().join(RULE))
            .map(|_| true)
            .map_err(Failure::from),
        Err(Failure::NotBuilt(_)) => Ok(false),
        Err(harness) => Err(harness),
    }
}

impl Headers {
    /// The folder with the largest set that `fits` and is at hand. `get` is given a set, and whether
    /// enough programs would use it to repay its making.
    fn best(
        &mut self,
        fits: Fits,
        get: impl Fn(&[&str], bool) -> Option<Scratch>,
    ) -> Option<Arc<Scratch>> {
        let mut unserved = Vec::from_iter(self.programs.values());
        for (at, (set, fewest)) in SETS.into_iter().enumerate() {
            let repays = unserved.iter().filter(|fits| fits[at]).count() >= fewest;
            unserved.retain(|fits| !(repays && fits[at]));
            let state = &mut self.states[at];
            if fits[at]
                && matches!(
                    (&state, repays),
                    (State::Unknown, _) | (State::NotCached, true)
                )
            {
                *state = match get(set, repays) {
                    Some(folder) => State::Ready(Arc::new(folder)),
                    None if repays => State::Failed,
                    None => State::NotCached,
                };
            }
            if let (true, State::Ready(folder)) = (fits[at], state) {
                return Some(folder.clone());
            }
        }
        None
    }
}

/// A folder with the headers of `set` precompiled: from the cache, or else made if `may_make`.
fn precompile(
    set: &[&str],
    (language, version): (&Language, &str),
    requester: &Workspace,
    may_make: bool,
) -> Option<Scratch> {
    let command = language.build.as_ref()?;
    let key = Key::of(&(HEADER, set, &command.text, version));
    // The compiled header is kept under the state of every file that its rule names.
    let compiled_key = |rule: &[u8]| {
        let stamps = cache::dependencies(rule, requester.path());
        Key::of(&(COMPILED, set, &command.text, version, stamps))
    };
    let cached =
        (BUILDS.load(key)).and_then(|rule| Some((BUILDS.load(compiled_key(&rule))?, rule)));
    let disk = rustix::fs::statvfs(requester.path()).ok()?;
    if cached.is_none() && !may_make || disk.f_bavail.saturating_mul(disk.f_frsize) < MIN_FREE_BYTES
    {
        return None;
    }
    let workspace = Workspace::new(requester.sandbox).ok()?;
    let path = |name| workspace.path().join(name);
    let text = String::from_iter(set.iter().map(|name| format!("#include <{name}>\n")));
    fs_err::write(path(HEADER), text).ok()?;
    if let Some((compiled, rule)) = cached {
        fs_err::write(path(COMPILED), compiled).ok()?;
        fs_err::write(path(RULE), rule).ok()?;
    } else {
        let header = ["-c", "-MD", "-x", "c++-header", HEADER].map(OsString::from);
        let args = command.fill(|placeholder| match placeholder {
            "binary" => vec![COMPILED.into()],
            "main" | "sources" => header.to_vec(),
            _ => Vec::new(),
        });
        workspace.run(args).ok()?;
        let [compiled, rule] = [COMPILED, RULE].map(|name| fs_err::read(path(name)).ok());
        let (compiled, rule) = compiled.zip(rule)?;
        let _ = BUILDS.try_store(compiled_key(&rule), &compiled);
        BUILDS.store(key, &rule);
    }
    workspace.folder.seal().ok()?;
    Some(workspace.folder)
}

/// The sets that all of a program's `sources` start with: one command compiles them all.
fn sets_for(sources: &[String]) -> Fits {
    let included = Vec::from_iter(sources.iter().map(|text| leading_includes(text)));
    let all_include = |name: &&str| included.iter().all(|names| names.contains(name));
    SETS.map(|(set, _)| !included.is_empty() && set.iter().all(all_include))
}

/// The standard headers that a source includes before it has anything else but comments.
fn leading_includes(source: &str) -> Vec<&str> {
    /// A backslash at the end of a line joins it to the next, even within a comment.
    static SPLICE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:\\|\?\?/)[ \t\x0b\x0c\x00]*[\r\n]").unwrap());
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
        let gap = r"(?:[ \t\r\n]|//[^\r\n]*[\r\n]|/\*(?:[^*]|\*+[^*/])*\*+/)*";
        let include = r"#[ \t]*include[ \t]*<([^>\r\n]+)>[ \t]*(?://[^\r\n]*)?[\r\n]";
        Regex::new(&format!(r"\A{gap}{include}")).unwrap()
    });
    let mut rest = SPLICE.split(source).next().unwrap_or_default();
    let mut names = Vec::new();
    while let Some((line, [name])) = INCLUDE.captures(rest).map(|found| found.extract())
        && STANDARD.split(' ').any(|known| known == name)
    {
        names.push(name);
        rest = &rest[line.len()..];
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_includes_that_nothing_can_affect_are_leading() {
        let harmless = [
            "",
            "// a\r\n",
            "/* #define A\n**/ ",
            "#include<map> // b\n\n",
        ];
        let harmful = [
            "#define int long\n",
            "#pragma GCC optimize(\"O3\")\n",
            "#if 0\n",
            "#include \"own.h\"\n",
            "#include <own.h>\n",
            "#include <map> ",
            "#include <map> /*\n*/ ",
            "int a;\n",
            "// a \\\n",
            "// a \\ \r\n",
            "// a ??/\n",
            "// a\r#define A\n",
            "/* *\\\n/\n#define A /* */\n",
            "/* a */ int a; /* b */\n",
            "/*/\n",
            "// ",
        ];
        for (starts, is_leading) in [(&harmless[..], true), (&harmful[..], false)] {
            for start in starts {
                let source = format!("{start}#include <iostream>\n");
                let found = leading_includes(&source).contains(&"iostream");
                assert_eq!(found, is_leading, "{source}");
            }
        }
    }
}
