//! What a package keeps in its own `data`, beside what `generators.yaml` makes.

use std::collections::HashSet;
use std::path::Path;

use super::{FILE, Generated, Metadata, link, named_files};
use crate::problem::ProblemError;
use crate::{files, plain};

impl Generated {
    /// Deals with the cases and settings in the package's own `data` that no rule makes. BAPCtools
    /// deletes them; its earlier versions, which wrote the legacy format, kept them.
    pub(super) fn add_stored(
        &mut self,
        stored: &Path,
        metadata: &Metadata,
    ) -> Result<(), ProblemError> {
        let stored_files = named_files(stored)?;
        let mut known = None;
        let (mut unlisted, mut outdated) = (Vec::new(), Vec::new());
        for (name, file) in &stored_files {
            let (is_input, made) = (name.ends_with(".in"), self.folder.join(name));
            let is_settings = ["testdata.yaml", "test_group.yaml"]
                .iter()
                .any(|it| file.ends_with(it));
            if is_input && made.exists() {
                outdated.extend((files::digest(file) != files::digest(&made)).then_some(name));
            } else if is_input {
                // An earlier `bt generate` may have left the same case under another number.
                let known = match &mut known {
                    Some(known) => known,
                    None => known.insert(input_digests(&self.folder)?),
                };
                unlisted.extend((!known.contains(&files::digest(file).0)).then_some(name));
            } else if is_settings && !made.exists() {
                unlisted.push(name);
            }
        }
        if !outdated.is_empty() {
            let names = plain::some_of(&outdated);
            self.warnings.push(format!(
                "{FILE} now makes other inputs than data/ holds, and those are used: {names}"
            ));
        }
        if metadata.is_legacy() {
            let stems = HashSet::<_>::from_iter(
                unlisted
                    .iter()
                    .map(|name| Path::new(name).with_extension("")),
            );
            for (name, file) in stored_files
                .iter()
                .filter(|(name, _)| stems.contains(&Path::new(name).with_extension("")))
            {
                link(file, &self.folder.join(name))?;
            }
        } else if !unlisted.is_empty() {
            let names = plain::some_of(&unlisted);
            self.unread.push(format!(
                "left out, as they are in data/ and not in {FILE}: {names}"
            ));
        }
        Ok(())
    }
}

fn input_digests(folder: &Path) -> Result<HashSet<u64>, ProblemError> {
    let inputs = files::list_deep(folder)?
        .into_iter()
        .filter(|file| files::has_extension(file, "in"));
    Ok(inputs.map(|file| files::digest(&file).0).collect())
}
