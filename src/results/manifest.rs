//! `run.json`: what a run is, apart from its rows.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;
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
}

impl Machine {
    fn this() -> Self {
        static THIS: LazyLock<Machine> = LazyLock::new(|| {
            let machine = crate::process::machine();
            Machine {
                host: machine.host,
                system: machine.system,
                cpu: machine.cpu,
                backend: Some(crate::process::BACKEND.to_owned()),
                cores: crate::cores(),
            }
        });
        THIS.clone()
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
}
