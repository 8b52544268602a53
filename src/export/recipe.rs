//! A problem's programs as files and commands, whatever it was read from.

use std::path::{Path, PathBuf};

use super::{refusal, write_file};
use crate::dataset::Opener;
use crate::executor::Tool;
use crate::files;
use crate::formats::kattis;
use crate::formats::problem_toml::{Judging, Recipe, Script, Word};
use crate::formats::protocol::Comparison;
use crate::problem::judge::{Convention, Part};
use crate::problem::{Problem, ProblemError};

/// `spare` is a place for the sources that are not in the problem's folder as they will be built.
pub(super) fn of(
    problem: &Problem,
    spare: &Path,
    opener: &mut Opener,
) -> Result<Recipe, ProblemError> {
    match (&problem.standalone, &problem.info.path) {
        (Some(standalone), _) => {
            for (name, text) in standalone.files {
                files::write(&spare.join(name), text.as_bytes())?;
            }
            Recipe::read(spare)
        }
        (None, Some(path)) if problem.package.is_some() => {
            of_package(problem, opener.registry.folder(path)?, spare)
        }
        (None, Some(path)) => Recipe::read(&opener.registry.folder(path)?),
        (None, None) => match problem.judge.parts().and_then(|parts| parts.checker) {
            Some(Part::Comparison(flags)) => of_comparison(spare.to_owned(), &flags),
            Some(Part::BuiltIn) => Ok(Recipe {
                folder: spare.to_owned(),
                comparison: Some(opener.compare.comparison()),
                ..Recipe::default()
            }),
            _ => Err(refusal(format!(
                "{} has no programs that can be exported",
                problem.name()
            ))),
        },
    }
}

fn of_comparison(folder: PathBuf, flags: &[String]) -> Result<Recipe, ProblemError> {
    Ok(Recipe {
        folder,
        comparison: Some(Comparison::from_flags(flags).map_err(|it| refusal(it.to_string()))?),
        ..Recipe::default()
    })
}

fn of_package(problem: &Problem, folder: PathBuf, spare: &Path) -> Result<Recipe, ProblemError> {
    let unknown = || {
        refusal(format!(
            "the way in which {} is judged cannot be exported",
            problem.name()
        ))
    };
    let parts = problem.judge.parts().ok_or_else(unknown)?;
    let is_kattis = folder.join(kattis::FILE).is_file();
    let mut recipe = match &parts.checker {
        Some(Part::Comparison(flags)) => of_comparison(folder, flags)?,
        Some(Part::BuiltIn) => return Err(unknown()),
        checker => Recipe {
            folder,
            white_diff: matches!(checker, Some(Part::WhiteDiff)),
            ..Recipe::default()
        },
    };
    let mut judging = |part: Option<Part<'_>>| match part {
        Some(Part::Program(tool, mut convention)) => {
            let script = script(tool, &spare.join("judge"))?;
            if let Convention::Kattis { flags } = &mut convention {
                recipe.flags = std::mem::take(flags);
            }
            Ok::<_, ProblemError>(Some(Judging { script, convention }))
        }
        _ => Ok(None),
    };
    (recipe.interactor, recipe.checker) = (judging(parts.interactor)?, judging(parts.checker)?);
    recipe.passes = parts.passes;
    // A Kattis package's input validators carry over as they are.
    for (number, validator) in problem.validators.iter().enumerate().filter(|_| !is_kattis) {
        let Some(Part::Program(tool, convention)) = validator.part() else {
            return Err(unknown());
        };
        let script = script(tool, &spare.join(number.to_string()))?;
        recipe.validators.push(Judging { script, convention });
    }
    Ok(recipe)
}

/// Writes the tool's sources in `folder`, and gives the commands that build and run them there.
fn script(tool: &Tool, folder: &Path) -> Result<Script, ProblemError> {
    let portable = tool.source.as_ref().and_then(|source| source.portable());
    let portable =
        portable.ok_or_else(|| refusal(format!("{} cannot be exported", tool.role)))??;
    for (name, content) in &portable.files {
        let is_program = content.starts_with(b"#!") || content.starts_with(b"\x7fELF");
        write_file(&folder.join(name), content, is_program)?;
    }
    let words = portable
        .run
        .into_iter()
        .map(|word| match word.strip_prefix("./") {
            Some(path) => Word::Path(path.to_owned()),
            None => Word::Text(word),
        });
    Ok(Script {
        folder: folder.to_owned(),
        build: portable.build,
        words: words.collect(),
        files: portable.files.into_iter().map(|(name, _)| name).collect(),
    })
}

/// Whether the problem's programs may give a case less than full marks. A package's do not say, so
/// their sources are searched for the words with which they would.
pub(super) fn states_scores(problem: &Problem, recipe: &Recipe) -> bool {
    let mut programs = [&recipe.interactor, &recipe.checker].into_iter().flatten();
    programs.any(|Judging { script, convention }| {
        let words: &[&str] = match convention {
            Convention::Kattis { .. } if problem.package.is_some() => &["score"],
            Convention::Testlib if problem.package.is_some() => &["quitp", "points", "_pc"],
            _ => return true,
        };
        let own = script
            .files
            .iter()
            .filter(|file| !file.ends_with("testlib.h"));
        let mut texts = own.filter_map(|file| files::read_text(&script.folder.join(file)).ok());
        texts.any(|text| words.iter().any(|word| text.contains(word)))
    })
}
