//! `task.yaml`, or the `task.yaml.orig` from which task-maker writes it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::formats::yaml::{self, Args, Constants};
use crate::formats::{generated, mistake, unsupported};
use crate::model::{Aggregate, Limits, MIB};
use crate::plain;
use crate::problem::ProblemError;
use crate::problem::judge::NamedFiles;

pub(in crate::formats) const FILE: &str = "task.yaml";
pub(in crate::formats) const ORIGINAL_FILE: &str = "task.yaml.orig";

/// How the keys start that change no verdict and no points.
const OTHER_KEYS: &str = "title nome token_ public_testcases risultati primary_language difficulty \
    syllabuslevel score_mode score_precision feedback_level max_submission max_user_test \
    min_submission min_user_test version allowed_languages controller_ interactive_concurrent";
const MAX_PROCESSES: usize = 64;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Task {
    #[serde(skip)]
    pub(super) path: PathBuf,
    #[serde(alias = "nome_breve")]
    pub(super) name: Option<String>,
    #[serde(alias = "timeout")]
    time_limit: Option<f64>,
    #[serde(alias = "memlimit")]
    memory_limit: Option<u32>,
    #[serde(deserialize_with = "stated")]
    infile: Option<Args>,
    #[serde(deserialize_with = "stated")]
    outfile: Option<Args>,
    output_only: Args,
    num_processes: Option<usize>,
    user_io: Option<UserIo>,
    pub(super) n_input: Option<usize>,
    pub(super) total_value: Option<f64>,
    score_type: Option<String>,
    pub(super) score_type_parameters: Option<serde_json::Value>,
    #[serde(flatten)]
    others: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum UserIo {
    StdIo,
    FifoIo,
}

/// A key with no value means the standard stream, as an empty name does.
fn stated<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Option<Args>, D::Error> {
    Args::deserialize(source).map(Some)
}

impl Task {
    pub(super) fn read(folder: &Path) -> Result<Self, ProblemError> {
        let original = Some(folder.join(ORIGINAL_FILE)).filter(|path| path.is_file());
        let path = original.unwrap_or_else(|| folder.join(FILE));
        let task = Self {
            path: path.clone(),
            ..yaml::read(&path, &Constants::new())?
        };
        let is_sound = task
            .time_limit
            .is_none_or(|seconds| (0.001..=1e6).contains(&seconds))
            && task.memory_limit != Some(0)
            && task
                .total_value
                .is_none_or(|points| (0.0..f64::INFINITY).contains(&points));
        if !is_sound {
            return Err(mistake(&path, "a limit or total_value is out of range"));
        }
        if !(1..=MAX_PROCESSES).contains(&task.processes()) {
            return Err(mistake(
                &path,
                format!("num_processes must be from 1 to {MAX_PROCESSES}"),
            ));
        }
        if task.time_limit.is_none() && task.output_only.as_bool() != Some(true) {
            return Err(mistake(
                &path,
                "it has no time_limit, and is not output_only",
            ));
        }
        Ok(task)
    }

    pub(super) fn unknown_keys(&self) -> Option<String> {
        let is_known = |key: &str| {
            OTHER_KEYS
                .split_whitespace()
                .any(|start| key.starts_with(start))
        };
        let keys = Vec::from_iter(self.others.keys().filter(|key| !is_known(key)));
        (!keys.is_empty()).then(|| {
            format!(
                "unknown keys in {FILE} are ignored: {}",
                plain::some_of(&keys)
            )
        })
    }

    pub(super) fn limits(&self) -> Limits {
        let time = self
            .time_limit
            .map(|seconds| Duration::from_millis((seconds * 1000.0).round() as u64));
        Limits {
            time: time.unwrap_or(generated::LIMITS.time),
            memory: self
                .memory_limit
                .map_or(generated::LIMITS.memory, |mib| u64::from(mib) * MIB),
            output: crate::model::DEFAULT_OUTPUT,
        }
    }

    /// The two files have other defaults: `task.yaml` named files, and the original the streams.
    fn is_original(&self) -> bool {
        self.path.ends_with(ORIGINAL_FILE)
    }

    fn file<'a>(&self, stated: &'a Option<Args>, default: &'a str) -> Option<&'a str> {
        match stated {
            Some(name) => name.0.first().map(String::as_str),
            None => (!self.is_original()).then_some(default),
        }
    }

    pub(super) fn input_file(&self) -> Option<&str> {
        let name = self.file(&self.infile, "input.txt");
        name.filter(|name| !name.contains('/'))
    }

    pub(super) fn named_files(&self) -> Result<NamedFiles, ProblemError> {
        let parse = |stated, default| {
            let name = self.file(stated, default).map(str::parse).transpose();
            name.map_err(|message: String| {
                mistake(&self.path, format!("infile and outfile: {message}"))
            })
        };
        Ok(NamedFiles {
            input: parse(&self.infile, "input.txt")?,
            output: parse(&self.outfile, "output.txt")?,
        })
    }

    pub(super) fn processes(&self) -> usize {
        self.num_processes.unwrap_or(1)
    }

    /// Whether a solution talks to the manager on its standard streams.
    pub(super) fn uses_streams(&self) -> bool {
        self.user_io
            .as_ref()
            .map_or(self.is_original(), |io| *io == UserIo::StdIo)
    }

    /// How the cases of a subtask add up, if it says so.
    pub(super) fn aggregate(&self) -> Result<Option<Aggregate>, ProblemError> {
        match self.score_type.as_deref() {
            None => Ok(None),
            Some("Sum" | "sum") => Ok(Some(Aggregate::Mean)),
            Some("GroupMin" | "Min" | "min") => Ok(Some(Aggregate::Min)),
            Some(other) => Err(unsupported(&self.path, format!("the score type `{other}`"))),
        }
    }
}
