//! What a judge is made of, so that `export` can give another judge the same programs.

use serde::Serialize;

use crate::executor::Tool;

#[derive(Default)]
pub(crate) struct Parts<'a> {
    pub(crate) interactor: Option<Part<'a>>,
    pub(crate) checker: Option<Part<'a>>,
    /// The most passes, if there may be several.
    pub(crate) passes: Option<u32>,
}

pub(crate) enum Part<'a> {
    Program(&'a Tool, Convention),
    /// What Kattis's default validator does with these flags.
    Comparison(Vec<String>),
    /// A comparison for which that validator has no flags.
    BuiltIn,
    /// CMS's comparison of the tokens on each line.
    WhiteDiff,
}

/// How a program is called and understood.
#[derive(Serialize)]
#[serde(tag = "protocol", rename_all = "kebab-case")]
pub(crate) enum Convention {
    Testlib,
    Cms,
    Kattis { flags: Vec<String> },
    ScoreLine { pattern: Option<String> },
}
