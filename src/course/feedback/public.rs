//! Which cases a student may see.

use globset::{Glob, GlobMatcher};

use crate::results::{CaseRows, Manifest, PublicCases};

pub(super) struct Public<'a> {
    manifest: &'a Manifest,
    cases: PublicCases,
    /// Each with whether it has matched.
    globs: Vec<(GlobMatcher, bool)>,
}

impl<'a> Public<'a> {
    pub(super) fn new(manifest: &'a Manifest, globs: &[String]) -> Result<Self, globset::Error> {
        let compile = |glob: &String| Ok((Glob::new(glob)?.compile_matcher(), false));
        Ok(Self {
            manifest,
            cases: PublicCases::of(manifest),
            globs: globs.iter().map(compile).collect::<Result<_, _>>()?,
        })
    }

    /// Whether a case is public. Rows of several datasets that share its name must all be.
    pub(super) fn shows(&mut self, case: &CaseRows) -> bool {
        case.chunk_by(|a, b| a.series == b.series).all(|rows| {
            let (series, name) = (&self.manifest.series[rows[0].series], rows[0].row.case);
            let mut is_public = self.cases.contains(rows[0].series, name);
            for (glob, has_matched) in &mut self.globs {
                let matches = glob.is_match(name) || glob.is_match(&series.group);
                *has_matched |= matches;
                is_public |= matches && !self.cases.hides(rows[0].series);
            }
            is_public
        })
    }

    pub(super) fn unmatched(&self) -> Option<&str> {
        let (glob, _) = self.globs.iter().find(|(_, has_matched)| !has_matched)?;
        Some(glob.glob().glob())
    }
}
