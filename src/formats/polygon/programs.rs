//! Building a package's programs from their sources, and what its tags expect of the solutions.

use std::path::{Path, PathBuf};

use super::descriptor::{Descriptor, Solution, Source};
use crate::executor::{Executor, Tool};
use crate::files;
use crate::model::{Expectation, Limits, Requirement, Verdict};
use crate::problem::{JurySubmission, ProblemError};
use crate::submission::{self, Hints, Languages, Submission};

/// How the names of Polygon's compilers start, and our language for each. The first that fits holds.
const LANGUAGES: [(&str, &str); 15] = [
    ("c.", "c"),
    ("java", "java"),
    ("kotlin", "kotlin"),
    ("python.2", "python2"),
    ("python.pypy2", "python2"),
    ("python", "python3"),
    ("pas", "pascal"),
    ("delphi", "pascal"),
    ("rust", "rust"),
    ("go", "go"),
    ("csharp", "csharp"),
    ("haskell", "haskell"),
    ("ruby", "ruby"),
    ("js", "javascript"),
    ("node", "javascript"),
];

/// A compiler that we do not know keeps its name, so that `--languages` can supply it.
fn language(compiler: &str) -> &str {
    if compiler.starts_with("cpp") {
        // They end in the standard, as in `cpp.g++17` and `cpp.ms2017`, or else are older.
        let standards = [("23", "cpp23"), ("20", "cpp20"), ("17", "cpp17")];
        return standards
            .iter()
            .find(|(year, _)| compiler.ends_with(year))
            .map_or("cpp14", |it| it.1);
    }
    LANGUAGES
        .iter()
        .find(|(start, _)| compiler.starts_with(start))
        .map_or(compiler, |it| it.1)
}

pub(super) struct Programs<'a> {
    pub(super) descriptor: &'a Descriptor,
    pub(super) languages: &'a Languages,
    pub(super) executor: &'a Executor,
    /// For every solution, the jury's or not.
    pub(super) hints: &'a Hints,
}

impl Programs<'_> {
    fn at(&self, source: &Source, hints: Hints) -> Result<Submission, ProblemError> {
        let language = source
            .compiler
            .as_deref()
            .map(|compiler| language(compiler).to_owned());
        Ok(submission::at_with(
            &source.path,
            self.languages,
            &Hints { language, ..hints },
        )?)
    }

    /// A checker, validator, interactor or generator.
    pub(super) fn source(&self, source: &Source) -> Result<Submission, ProblemError> {
        let is_like_source = |path: &Path| path.extension() == source.path.extension();
        // Another C++ file would be linked in, where the source may include it.
        let is_importable =
            files::has_extension(&source.path, "py") || files::has_extension(&source.path, "pas");
        let resources = self.descriptor.resources.iter();
        let beside: Vec<PathBuf> = resources
            .filter(|path| path.is_file() && (is_importable || !is_like_source(path)))
            .cloned()
            .collect();
        self.at(
            source,
            Hints {
                beside,
                entry_point: Some(files::name_of(&source.path)),
                ..Hints::default()
            },
        )
    }

    pub(super) fn build(
        &self,
        role: &str,
        source: &Source,
        limits: Limits,
    ) -> Result<Tool, ProblemError> {
        Ok(Tool::build(role, &self.source(source)?, limits)?)
    }

    pub(super) fn solution(&self, solution: &Solution) -> Result<Submission, ProblemError> {
        self.at(&solution.source, self.hints.clone())
    }

    /// All but those that are not to be run. Unknown tags are added to `unread`.
    pub(super) fn solutions(
        &self,
        unread: &mut Vec<String>,
    ) -> Result<Vec<JurySubmission>, ProblemError> {
        let solutions = &self.descriptor.solutions;
        let mut jury = Vec::new();
        for solution in solutions
            .iter()
            .filter(|solution| solution.tag != "do-not-run")
        {
            let (mut submission, path) = (self.solution(solution)?, &solution.source.path);
            if solutions
                .iter()
                .filter(|other| other.source.path.file_stem() == path.file_stem())
                .count()
                > 1
            {
                submission.name = files::name_of(path);
            }
            let by_group = solution.group_tags.iter().map(|(group, tag)| Requirement {
                scope: Some(globset::escape(group)),
                ..requirement(tag)
            });
            let requirements = [requirement(&solution.tag)]
                .into_iter()
                .chain(by_group)
                .collect();
            let tags = solution
                .group_tags
                .iter()
                .map(|(_, tag)| tag)
                .chain([&solution.tag]);
            for tag in tags
                .filter(|tag| *tag != "do-not-run" && requirement(tag) == Requirement::default())
            {
                unread.push(format!(
                    "gradebench does not know what the tag `{tag}` expects of {}",
                    submission.name
                ));
            }
            jury.push(JurySubmission {
                submission,
                expected: Expectation {
                    label: solution.tag.clone(),
                    requirements,
                },
            });
        }
        jury.sort_by(|left, right| left.submission.name.cmp(&right.submission.name));
        Ok(jury)
    }
}

fn requirement(tag: &str) -> Requirement {
    use Verdict::{MemoryLimit, PresentationError, RuntimeError, TimeLimit};
    match tag {
        "main" | "accepted" => Requirement::fails_with(&[]),
        "wrong-answer" => Requirement::fails_with(&Requirement::WRONG),
        "presentation-error" => Requirement::fails_with(&[PresentationError]),
        "time-limit-exceeded" => Requirement::fails_with(&[TimeLimit]),
        "memory-limit-exceeded" => Requirement::fails_with(&[MemoryLimit]),
        "runtime-error" => Requirement::fails_with(&[RuntimeError]),
        "time-limit-exceeded-or-memory-limit-exceeded" => {
            Requirement::fails_with(&[TimeLimit, MemoryLimit])
        }
        "time-limit-exceeded-or-accepted" => Requirement {
            required: Vec::new(),
            ..Requirement::fails_with(&[TimeLimit])
        },
        "rejected" => Requirement {
            required: [&[TimeLimit][..], &Requirement::WRONG, &Requirement::CRASHED].concat(),
            ..Requirement::default()
        },
        _ => Requirement::default(),
    }
}
