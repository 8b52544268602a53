//! BAPCtools' `generators/generators.yaml`: making the `data` folder that `bt generate` would.
//!
//! That folder is a temporary one of links into the cache, so nothing is written into the package.

mod case;
mod command;
mod maker;
mod rules;
mod script;
mod stored;
mod tree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use regex::bytes::RegexBuilder;

use super::metadata::Metadata;
use super::mistake;
use super::submissions::Listed;
use crate::executor::Executor;
use crate::formats::generated;
use crate::problem::{ProblemError, RecordInteraction, Script};
use crate::process::Scratch;
use crate::submission::Languages;
use crate::{files, plain};
use case::CaseRule;
use command::SEED;
use maker::CaseFiles;
use rules::Rules;
use script::Generators;
use tree::Mistake;

pub(super) const FILE: &str = "generators/generators.yaml";

/// A package's `data` folder, and what came to light while it was made.
#[derive(Default)]
pub(super) struct Generated {
    pub(super) folder: PathBuf,
    /// Its files by their path in it, unless it is the package's own folder.
    pub(super) files: Vec<(String, PathBuf)>,
    pub(super) interactions: BTreeMap<String, RecordInteraction>,
    pub(super) script: Option<Box<dyn Script>>,
    pub(super) unread: Vec<String>,
    pub(super) warnings: Vec<String>,
}

pub(super) struct Context<'a> {
    pub(super) package: &'a Path,
    pub(super) metadata: &'a Metadata,
    pub(super) languages: &'a Languages,
    pub(super) executor: &'a Executor,
    pub(super) submissions: &'a [Listed],
}

impl Context<'_> {
    pub(super) fn data(&self) -> Result<Generated, ProblemError> {
        let (file, stored) = (self.package.join(FILE), self.package.join("data"));
        let mut generated = Generated {
            folder: stored.clone(),
            ..Generated::default()
        };
        if !file.is_file() {
            return Ok(generated);
        }
        let text = files::read_text(&file)?.replace("\r\n", "\n");
        let read = |root: Option<std::rc::Rc<tree::Node>>| {
            root.map_or_else(
                || Ok(Rules::default()),
                |root| Rules::read(&root, &self.metadata.constants),
            )
        };
        let rules = match tree::parse(&text).and_then(read) {
            Ok(rules) => rules,
            // Earlier BAPCtools, which wrote the legacy format, had dialects of its own.
            Err(Mistake(line, message))
                if self.metadata.is_legacy() && has_inputs(&stored.join("secret"))? =>
            {
                let cause = format!("line {line}: {message}");
                generated.unread.push(format!(
                    "{FILE} cannot be read ({cause}), so data/ is taken as it is"
                ));
                return Ok(generated);
            }
            Err(Mistake(line, message)) => {
                return Err(mistake(&file, format!("line {line}: {message}")));
            }
        };
        if !rules.unknown_keys.is_empty() {
            let keys = plain::some_of(&rules.unknown_keys);
            generated
                .unread
                .push(format!("unknown keys in {FILE} are ignored: {keys}"));
        }
        // It lasts as long as the command.
        let scratch = Box::leak(Box::new(Scratch::new()?));
        generated.folder = fs_err::canonicalize(scratch.path())?.join("data");
        let data = generated.folder.clone();
        let maker = self.maker(&rules, &data)?;
        let made = rules
            .cases
            .par_iter()
            .with_max_len(1)
            .map(|case| maker.case(case).map_err(|error| self.failure(case, error)));
        let made = made.collect::<Result<Vec<_>, _>>()?;
        for (case, files) in rules.cases.iter().zip(&made) {
            generated.match_patterns(case, files)?;
            let recorder = maker.recorder(case, files);
            generated
                .interactions
                .extend(recorder.map(|it| (case.name.clone(), it)));
        }
        for (name, case) in &rules.includes {
            for (extension, file) in &made[*case] {
                link(file, &data.join(format!("{name}.{extension}")))?;
            }
        }
        for (name, text) in &rules.settings {
            files::write(&data.join(name), text.as_bytes())?;
        }
        generated.add_stored(&stored, self.metadata)?;
        generated.files = named_files(&data)?;
        let secret = rules
            .cases
            .iter()
            .zip(&made)
            .filter(|(case, _)| case.name.starts_with("secret/"));
        let inputs = secret
            .filter_map(|(case, files)| Some((&case.command.as_ref()?.text, files.get("in")?)));
        let commands = generated::by_size(inputs).into_iter();
        generated.script = Some(Box::new(Generators {
            commands: commands
                .map(|text| SEED.replace(text.trim(), "{seed}").into_owned())
                .collect(),
            generators: maker.generators,
            is_salted: rules.is_salted,
            is_numbered: rules.is_numbered,
        }));
        Ok(generated)
    }

    fn failure(&self, case: &CaseRule, error: ProblemError) -> ProblemError {
        mistake(
            &self.package.join(FILE),
            format!("line {}: {}: {error}", case.line, case.name),
        )
    }
}

impl Generated {
    fn match_patterns(&mut self, case: &CaseRule, made: &CaseFiles) -> Result<(), ProblemError> {
        for (extension, pattern) in &case.patterns {
            let text = made
                .get(*extension)
                .map(|file| files::read(file))
                .transpose()?;
            let regex = RegexBuilder::new(pattern)
                .multi_line(true)
                .dot_matches_new_line(true)
                .build();
            let name = format!("{}.{extension}", case.name);
            match regex.map(|regex| text.is_some_and(|text| regex.is_match(&text))) {
                Ok(true) => {}
                Ok(false) => self
                    .warnings
                    .push(format!("{name} does not match `{pattern}`")),
                Err(_) => self.unread.push(format!(
                    "gradebench cannot match {name} against `{pattern}`"
                )),
            }
        }
        Ok(())
    }
}

/// The files at any depth of a folder, which need not exist, by their path in it.
fn named_files(folder: &Path) -> Result<Vec<(String, PathBuf)>, ProblemError> {
    let named = |file: PathBuf| {
        (
            file.strip_prefix(folder)
                .unwrap_or(&file)
                .display()
                .to_string(),
            file,
        )
    };
    Ok(files::list_deep(folder)?.into_iter().map(named).collect())
}

fn has_inputs(folder: &Path) -> Result<bool, ProblemError> {
    Ok(files::list_deep(folder)?
        .iter()
        .any(|file| files::has_extension(file, "in")))
}

fn link(target: &Path, place: &Path) -> std::io::Result<()> {
    fs_err::create_dir_all(place.parent().unwrap_or(place))?;
    fs_err::os::unix::fs::symlink(target, place)
}
