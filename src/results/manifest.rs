//! `run.json`: what a run is, apart from its rows.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::source::Source;
use super::{Noise, ResultsError, SeriesKey, Shard};
use crate::files::{self, WholeFile};
use crate::model::{
    Clock, Digest, Group, LimitChoices, Measure, Objective, Params, ProblemInfo, Verdict,
};

use crate::process::Libraries;

/// The version of the run folder's format.
const FORMAT: u32 = 3;
pub(super) const FILE: &str = "run.json";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(super) format_version: u32,
    pub(crate) release: String,
    pub(crate) command: Vec<String>,
    /// In RFC 3339, UTC. It stays when the run is resumed, and a merge knows the run by it.
    pub(crate) started: String,
    pub(crate) machine: Machine,
    pub(crate) complete: bool,
    /// How many rows make it complete.
    pub(crate) expected_rows: u64,
    /// How many attempts each row sums up. In a merge of unlike runs, some rows have more.
    #[serde(default = "once")]
    pub(crate) repeat: u32,
    /// The numbers of tries that `--pass-at` asks about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) pass_at: Vec<u32>,
    /// What `--measure` chose, in place of each problem's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) measure: Option<Measure>,
    #[serde(default)]
    pub(crate) clock: Clock,
    #[serde(default)]
    pub(crate) noise: Noise,
    /// As they were when its oldest row was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) libraries: Option<Libraries>,
    pub(crate) shard: Option<Shard>,
    pub(crate) sandbox: bool,
    pub(crate) datasets: Vec<DatasetInfo>,
    pub(crate) problems: Vec<ProblemInfo>,
    pub(crate) solvers: Vec<SolverInfo>,
    /// By problem, where a series does not set its own.
    pub(crate) limits: BTreeMap<String, LimitChoices>,
    /// In dataset order.
    pub(crate) series: Vec<SeriesInfo>,
    /// For the datasets that have points or public cases.
    #[serde(default)]
    pub(crate) groups: Vec<GroupTree>,
    /// How many of the expected rows a policy found no need for.
    #[serde(default)]
    pub(crate) left_out: u64,
    /// What qualifies the results, for every report to repeat.
    #[serde(default)]
    pub(crate) warnings: Vec<String>,
    /// The arguments of `run`, as they were resolved. A merge and format 1 have none.
    #[serde(default)]
    pub(crate) config: Option<serde_json::Value>,
    /// Why the rank may still change, as the last reports found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) provisional: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) grader_answers: GraderAnswers,
    /// Whether `report` made it out of other runs. See [`Self::is_merge`].
    #[serde(default)]
    pub(super) merged: bool,
    /// The runs that its rows come from, if it is a merge or was run on Slurm.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) sources: Vec<Source>,
    /// What the user calls this version of the solvers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) note: Option<String>,
    /// Of the working folder, if git tracks it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) git: Option<Revision>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) race: Option<super::RaceResult>,
}

fn once() -> u32 {
    1
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Revision {
    pub(crate) commit: String,
    /// Whether a tracked file differed from the commit.
    pub(crate) dirty: bool,
}

/// What problems' own graders have answered, by a digest of the question.
pub(crate) type GraderAnswers = BTreeMap<String, (Verdict, f64)>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Machine {
    pub(crate) host: String,
    pub(crate) system: String,
    pub(crate) cpu: String,
    pub(crate) cores: usize,
    /// How programs were limited and measured: `linux` or `portable`. Format 1 does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) backend: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DatasetInfo {
    pub(crate) name: String,
    pub(crate) cases: u64,
}

/// How one problem's cases in one dataset add up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct GroupTree {
    pub(crate) dataset: String,
    pub(crate) problem: String,
    pub(crate) root: Group,
    /// Whether the run took only some of the dataset's cases, as with `--case`. The size of
    /// [`OwnCases`](crate::model::Member::OwnCases) is then unknown.
    #[serde(default)]
    pub(crate) narrowed: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SolverInfo {
    pub(crate) name: String,
    pub(crate) command: String,
    /// Hashes of its program and sources, by file name.
    pub(crate) files: BTreeMap<String, String>,
    /// [`Fingerprints::solver`](crate::model::Fingerprints::solver). Format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) digest: Option<Digest>,
    /// The values that `--vary` put in its command.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) settings: BTreeMap<String, String>,
    /// Under `--pass-at`, whose try it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) contestant: Option<String>,
    /// A student's number on the course site.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) id: Option<String>,
    /// Whether the course site marked the submission as late.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) late: bool,
    /// What was decided about a submission, such as which of two uploads counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) notes: Vec<String>,
    /// When the sitting began that added it to the run or graded it anew. Solvers that differ in
    /// this did not take turns, so their times are as far apart as those of two runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) added: Option<String>,
    /// After how many cases a race dropped it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) dropped_after: Option<u64>,
}

/// The cases of one group that share their parameters.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct SeriesInfo {
    pub(crate) problem: String,
    pub(crate) dataset: String,
    pub(crate) group: String,
    pub(crate) params: Params,
    pub(crate) cases: u64,
    /// A hash of the cases' names and seeds.
    pub(crate) fingerprint: String,
    pub(crate) limits: LimitChoices,
    /// For submissions in the languages that get more, if there are any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) slow_language_limits: Option<LimitChoices>,
}

/// How two runs differ, in words.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Difference(pub(crate) String);

impl SeriesInfo {
    pub(crate) fn key(&self) -> SeriesKey {
        let identity = (&self.problem, &self.dataset, &self.group, &self.params);
        let bytes = postcard::to_stdvec(&identity).expect("text always encodes into memory");
        let mut key = [0; 8];
        blake3::Hasher::new()
            .update(&bytes)
            .finalize_xof()
            .fill(&mut key);
        SeriesKey(key)
    }

    fn limit_change(&self, later: &Self) -> Option<String> {
        let flags = |series: &Self| {
            let kinds = [Some(series.limits), series.slow_language_limits];
            kinds.into_iter().flatten().flat_map(LimitChoices::by_flag)
        };
        let ((flag, was), (_, is)) = flags(self).zip(flags(later)).find(|(was, is)| was != is)?;
        let (limit, was, is) = (flag[2..].replace('-', " "), was?, is?);
        Some(format!(
            "the {limit} ({flag}) of {} was {was} and is {is}",
            self.problem
        ))
    }
}

impl SolverInfo {
    /// Why none of the `later` solvers has this one's name.
    fn absence(&self, later: &[Self]) -> String {
        // A submission gains its extension when another of the same name joins.
        match later
            .iter()
            .find(|is| is.name.ends_with(&self.command) && self.change(is).is_none())
        {
            Some(is) => format!("solver `{}` would now be named `{}`", self.name, is.name),
            None => format!("solver `{}` is gone", self.name),
        }
    }

    pub(super) fn change(&self, later: &Self) -> Option<String> {
        self.file_change(later).or_else(|| {
            differ(self.digest, later.digest).then(|| {
                format!(
                    "a header, the language or the compiler of solver `{}` has changed",
                    self.name
                )
            })
        })
    }

    fn file_change(&self, later: &Self) -> Option<String> {
        let Self {
            name,
            command,
            files,
            ..
        } = self;
        if *command != later.command {
            return Some(format!(
                "solver `{name}` was `{command}` and is `{}`",
                later.command
            ));
        }
        let mut files = files.iter();
        let (file, _) = files.find(|&(file, hash)| later.files.get(file) != Some(hash))?;
        Some(format!("the file {file} of solver `{name}` has changed"))
    }
}

/// Whether both are known, and differ. Format 1 has no digests.
fn differ(one: Option<Digest>, other: Option<Digest>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one != other)
}

/// Whether two problems of one name may judge an answer differently. Where they lie is no matter.
pub(crate) fn judge_differs(one: &ProblemInfo, other: &ProblemInfo) -> bool {
    one.objective != other.objective
        || match one.judge.zip(other.judge) {
            Some((one, other)) => one != other,
            None => one.fingerprint != other.fingerprint,
        }
}

impl Machine {
    fn this() -> Self {
        let machine = crate::process::machine();
        Self {
            host: machine.host,
            system: machine.system,
            cpu: machine.cpu,
            backend: Some(crate::process::BACKEND.to_owned()),
            cores: crate::cores(),
        }
    }
}

impl Manifest {
    /// A run that this process starts now, with nothing in it yet.
    pub(crate) fn new() -> Self {
        Self {
            format_version: FORMAT,
            release: env!("CARGO_PKG_VERSION").to_owned(),
            command: crate::command_line(),
            started: humantime::format_rfc3339_micros(SystemTime::now()).to_string(),
            machine: Machine::this(),
            complete: false,
            expected_rows: 0,
            repeat: 1,
            pass_at: Vec::new(),
            measure: None,
            clock: Clock::Cpu,
            noise: Noise::default(),
            libraries: None,
            shard: None,
            sandbox: false,
            datasets: Vec::new(),
            problems: Vec::new(),
            solvers: Vec::new(),
            limits: BTreeMap::new(),
            series: Vec::new(),
            groups: Vec::new(),
            left_out: 0,
            warnings: Vec::new(),
            config: None,
            provisional: Vec::new(),
            grader_answers: GraderAnswers::new(),
            merged: false,
            sources: Vec::new(),
            note: None,
            git: None,
            race: None,
        }
    }

    pub(crate) fn exists_in(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    pub(crate) fn read(folder: &Path) -> Result<Self, ResultsError> {
        #[derive(Deserialize)]
        struct Version {
            format_version: u32,
        }

        if !Self::exists_in(folder) {
            return Err(ResultsError::NotARun(folder.to_owned()));
        }
        let path = folder.join(FILE);
        let text = files::read_text(&path)?;
        let damaged = |cause: String| ResultsError::Damaged {
            path: path.clone(),
            cause,
        };
        let unreadable = |error: serde_json::Error| damaged(error.to_string());
        let format = serde_json::from_str::<Version>(&text)
            .map_err(unreadable)?
            .format_version;
        if format > FORMAT {
            return Err(ResultsError::Newer { path, format });
        }
        let manifest: Self = serde_json::from_str(&text).map_err(unreadable)?;
        if manifest.shard.is_some_and(|shard| !shard.is_sound()) {
            return Err(damaged("its shard is out of range".to_owned()));
        }
        match manifest
            .series
            .iter()
            .find(|series| manifest.problem(&series.problem).is_none())
        {
            Some(series) => Err(damaged(format!(
                "problem `{}` is not listed",
                series.problem
            ))),
            None => Ok(manifest),
        }
    }

    pub(crate) fn write(&self, folder: &Path) -> io::Result<()> {
        let mut file = WholeFile::create(&folder.join(FILE))?;
        serde_json::to_writer_pretty(&mut file, self)?;
        writeln!(file)?;
        file.commit_durably()
    }

    pub(crate) fn problem(&self, name: &str) -> Option<&ProblemInfo> {
        self.problems.iter().find(|problem| problem.name == name)
    }

    pub(crate) fn objective(&self, series: &SeriesInfo) -> Objective {
        self.problem(&series.problem)
            .map_or(Objective::PassFail, |problem| problem.objective)
    }

    /// Adds those of `warnings` that it does not have.
    pub(crate) fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    /// Whether this release wrote it. An earlier one's digests covered less, and differ from today's.
    pub(crate) fn is_current(&self) -> bool {
        self.format_version == FORMAT
    }

    /// Makes this new sitting part of an `earlier` run, of which each solver keeps so many `attempts`.
    pub(crate) fn continue_from(&mut self, earlier: &Self, attempts: &[u64]) {
        let now = std::mem::replace(&mut self.started, earlier.started.clone());
        if attempts.iter().all(|&count| count == 0) {
            return;
        }
        self.noise = earlier.noise;
        let added: HashMap<_, _> = earlier
            .solvers
            .iter()
            .map(|was| (&was.name, &was.added))
            .collect();
        for (solver, &count) in self.solvers.iter_mut().zip(attempts) {
            let was = added.get(&solver.name).filter(|_| count > 0);
            solver.added = was.map_or_else(|| Some(now.clone()), |&was| was.clone());
        }
    }

    /// Makes the merge of a run's shards that run itself.
    pub(super) fn stand_in_for(&mut self, run: Self) {
        self.merged = false;
        (self.command, self.started) = (run.command, run.started);
        (self.config, self.note, self.git) = (run.config, run.note, run.git);
        self.grader_answers.extend(run.grader_answers);
        self.warn(run.warnings);
    }

    /// Whether `rows` are all that it is meant to have.
    pub(crate) fn is_complete_with(&self, rows: u64) -> bool {
        rows.saturating_add(self.left_out) >= self.expected_rows
    }

    /// Whether `report` made it out of other runs. Format 1 tells that only by its command.
    pub(crate) fn is_merge(&self) -> bool {
        let subcommand = self
            .command
            .iter()
            .skip(1)
            .find(|arg| !arg.starts_with('-'));
        self.merged || self.format_version == 1 && subcommand.is_some_and(|name| name == "report")
    }

    /// The number of cases in all shards together.
    pub(crate) fn cases(&self) -> u64 {
        self.datasets.iter().map(|dataset| dataset.cases).sum()
    }

    /// What keeps this run's rows from standing in `later`, which may add cases and solvers.
    pub(crate) fn change(&self, later: &Self) -> Option<Difference> {
        let is_same_format = self.format_version == later.format_version;
        let solver = || {
            self.solvers.iter().find_map(|was| {
                match later.solvers.iter().find(|is| is.name == was.name) {
                    Some(is) if is_same_format => was.change(is),
                    Some(is) => was.file_change(is),
                    None => Some(was.absence(&later.solvers)),
                }
            })
        };
        let problem = || {
            let changed = |was: &&ProblemInfo| {
                let is = later.problem(&was.name);
                is.is_some_and(|is| match is_same_format || was.fingerprint.is_none() {
                    true => judge_differs(was, is),
                    false => (was.objective, &was.fingerprint) != (is.objective, &is.fingerprint),
                })
            };
            let name = &self.problems.iter().find(changed)?.name;
            Some(format!("the files of problem `{name}` have changed"))
        };
        let limit = || {
            let series: HashMap<_, _> = later.series.iter().map(|is| (is.key(), is)).collect();
            self.series
                .iter()
                .find_map(|was| was.limit_change(series.get(&was.key())?))
        };
        let sandbox = || {
            let was = if self.sandbox { "on" } else { "off" };
            // Earlier formats come from before the sandbox was the default.
            let has_changed = self.sandbox != later.sandbox && (is_same_format || self.sandbox);
            has_changed.then(|| format!("the sandbox was {was} (see --sandbox and --no-sandbox)"))
        };
        solver()
            .or_else(problem)
            .or_else(limit)
            .or_else(sandbox)
            .map(Difference)
    }
}
