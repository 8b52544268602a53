//! All the cases of a run, in order, without a list of them in memory.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::series::Cases;
use super::{Case, Dataset, DatasetError, MAX_CASES, Series};
use crate::plain;
use crate::problem::Problem;

pub(crate) struct Plan {
    pub(crate) datasets: Vec<Dataset>,
    /// Why each package of a contest that is left out could not be opened.
    pub(crate) broken: Vec<String>,
    /// Every series of every dataset, in order.
    spans: Vec<Span>,
    /// Each once, in order of appearance.
    problems: Vec<Arc<Problem>>,
    /// By dataset.
    names: BTreeMap<String, Names>,
}

struct Span {
    dataset: usize,
    series: usize,
    /// The position of its first case.
    start: u64,
}

#[derive(Default)]
struct Names {
    /// By prefix: the position and the number of a first case, and how many follow on from it.
    numbered: BTreeMap<String, Vec<(u64, u64, u64)>>,
    listed: HashMap<String, u64>,
}

/// A case and where it belongs.
pub(crate) struct PlannedCase<'a> {
    pub(crate) position: u64,
    pub(crate) dataset: &'a str,
    /// The series' place in [`Plan::series`].
    pub(crate) series_number: usize,
    pub(crate) series: &'a Series,
    pub(crate) case: Case,
}

impl Plan {
    pub(crate) fn new(mut datasets: Vec<Dataset>) -> Result<Self, DatasetError> {
        if datasets
            .iter()
            .map(Dataset::len)
            .fold(0, u64::saturating_add)
            > MAX_CASES
        {
            return Err(DatasetError::TooManyCases);
        }
        tell_apart(&mut datasets)?;
        let (mut spans, mut all_names, mut start) = (Vec::new(), BTreeMap::new(), 0);
        for (number, dataset) in datasets.iter().enumerate() {
            let mut names = Names::default();
            for (series_number, series) in dataset.series.iter().enumerate() {
                spans.push(Span {
                    dataset: number,
                    series: series_number,
                    start,
                });
                if let Some(case) = names.add(series, start) {
                    return Err(DatasetError::SameName {
                        dataset: dataset.name.clone(),
                        case,
                    });
                }
                start += series.len();
            }
            all_names.insert(dataset.name.clone(), names);
        }
        let mut seen = HashSet::new();
        let series = datasets.iter().flat_map(|dataset| &dataset.series);
        let problems = series.map(|series| &series.problem);
        let problems = problems.filter(|problem| seen.insert(Arc::as_ptr(problem)));
        let plan = Self {
            problems: problems.cloned().collect(),
            datasets,
            broken: Vec::new(),
            spans,
            names: all_names,
        };
        let mut names = HashSet::new();
        match plan
            .problems()
            .iter()
            .find(|problem| !names.insert(problem.name().to_owned()))
        {
            Some(problem) => Err(DatasetError::SameProblemName(problem.name().to_owned())),
            None => Ok(plan),
        }
    }

    /// The positions of the cases of these names or, where none has the name, of these globs.
    pub(crate) fn matching(&self, wanted: &[String]) -> Result<BTreeSet<u64>, DatasetError> {
        let mut positions = BTreeSet::new();
        for name in wanted {
            let mut found = Vec::from_iter(self.find_anywhere(name));
            if let Some(glob) = plain::glob(name).filter(|_| found.is_empty()) {
                found.extend(
                    (0..self.len())
                        .filter(|&position| glob.is_match(self.case(position).case.name)),
                );
            }
            if found.is_empty() {
                return Err(DatasetError::NoSuchCase(name.clone()));
            }
            positions.extend(found);
        }
        Ok(positions)
    }

    /// The plan with only the [`Self::matching`] cases.
    pub(crate) fn only(self, wanted: &[String]) -> Result<Self, DatasetError> {
        let positions = self.matching(wanted)?;
        let mut kept: HashMap<usize, Vec<Case>> = HashMap::new();
        for planned in positions.into_iter().map(|position| self.case(position)) {
            kept.entry(planned.series_number)
                .or_default()
                .push(planned.case);
        }
        let (mut datasets, mut numbers) = (self.datasets, 0..);
        for dataset in &mut datasets {
            let whole = dataset.len();
            for (series, number) in dataset.series.iter_mut().zip(&mut numbers) {
                series.cases = Cases::Listed(kept.remove(&number).unwrap_or_default());
            }
            dataset.series.retain(|series| series.len() > 0);
            dataset.narrowed = dataset.len() < whole;
        }
        datasets.retain(|dataset| dataset.len() > 0);
        Ok(Self {
            broken: self.broken,
            ..Self::new(datasets)?
        })
    }

    pub(crate) fn len(&self) -> u64 {
        self.spans.last().map_or(0, |span| {
            span.start + self.datasets[span.dataset].series[span.series].len()
        })
    }

    /// Every series in order, with its dataset's name.
    pub(crate) fn series(&self) -> impl Iterator<Item = (&str, &Series)> {
        let datasets = self.datasets.iter();
        datasets.flat_map(|set| set.series.iter().map(|series| (set.name.as_str(), series)))
    }

    /// Each problem once, in order of appearance.
    pub(crate) fn problems(&self) -> Vec<&Problem> {
        self.problems.iter().map(Arc::as_ref).collect()
    }

    /// What the user should know of these cases and their problems, each thing once.
    pub(crate) fn warnings(&self) -> Vec<String> {
        let of_datasets = self.datasets.iter().flat_map(|dataset| &dataset.warnings);
        let of_series = self
            .series()
            .filter_map(|(_, series)| series.warning.as_ref());
        let of_problems = self
            .problems()
            .into_iter()
            .flat_map(|problem| &problem.warnings);
        let mut seen = HashSet::new();
        (self.broken.iter().chain(of_datasets))
            .chain(of_series)
            .chain(of_problems)
            .filter(|&text| seen.insert(text))
            .cloned()
            .chain(self.cautions())
            .collect()
    }

    /// The warnings of inputs that have no parameters to be judged by.
    fn cautions(&self) -> impl Iterator<Item = String> {
        /// More would delay the start of a long run.
        const MOST_READ: usize = 2000;

        let series = self.series().filter(|(_, series)| series.params.is_empty());
        let series =
            series.filter_map(|(_, series)| Some((series, series.problem.input_warning.as_ref()?)));
        let cases = series.flat_map(|(series, caution)| {
            (series.stored_cases().iter()).map(move |case| (series, case, caution))
        });
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for (series, case, caution) in cases.take(MOST_READ) {
            if let Some(kind) = series.load(case).ok().as_ref().and_then(caution) {
                names.entry(kind).or_default().push(&case.name);
            }
        }
        (names.into_iter()).map(|(kind, names)| format!("{kind}: {}", plain::some_of(&names)))
    }

    pub(crate) fn case(&self, position: u64) -> PlannedCase<'_> {
        let series_number = self.spans.partition_point(|span| span.start <= position) - 1;
        let span = &self.spans[series_number];
        let dataset = &self.datasets[span.dataset];
        let series = &dataset.series[span.series];
        let case = series.case(position - span.start);
        PlannedCase {
            position,
            dataset: &dataset.name,
            series_number,
            series,
            case,
        }
    }

    /// The position of a case.
    pub(crate) fn find(&self, dataset: &str, case: &str) -> Option<u64> {
        self.names.get(dataset)?.find(case)
    }

    /// The positions of the cases with this name, in any dataset.
    pub(crate) fn find_anywhere(&self, case: &str) -> impl Iterator<Item = u64> {
        self.names
            .values()
            .filter_map(move |names| names.find(case))
    }
}

impl Names {
    /// Adds a series that starts at `start`, unless it gives a name that is taken.
    fn add(&mut self, series: &Series, start: u64) -> Option<String> {
        for (case, position) in series.stored_cases().iter().zip(start..) {
            if self.listed.insert(case.name.clone(), position).is_some() {
                return Some(case.name.clone());
            }
        }
        if let &Cases::Numbered {
            ref prefix,
            first,
            count,
            ..
        } = &series.cases
        {
            let spans = self.numbered.entry(prefix.clone()).or_default();
            if let Some(&(_, other, _)) = spans
                .iter()
                .find(|&&(_, other, length)| other < first + count && first < other + length)
            {
                return Some(series.case(other.saturating_sub(first)).name);
            }
            spans.push((start, first, count));
        }
        None
    }

    fn find(&self, case: &str) -> Option<u64> {
        let numbered = || {
            let prefix = case.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let digits = &case[prefix.len()..];
            let number: u64 = digits
                .parse()
                .ok()
                .filter(|_| digits.len() == 4 || digits.len() > 4 && !digits.starts_with('0'))?;
            let mut spans = self.numbered.get(prefix)?.iter();
            spans.find_map(|&(start, first, count)| {
                (first..first + count)
                    .contains(&number)
                    .then(|| start + number - first)
            })
        };
        numbered().or_else(|| self.listed.get(case).copied())
    }
}

/// Of two datasets with one name, such as `a/in` and `b/in`, the later goes by its path.
fn tell_apart(datasets: &mut [Dataset]) -> Result<(), DatasetError> {
    let (mut names, mut places) = (HashSet::new(), HashSet::new());
    for dataset in datasets {
        let is_new = places.insert(
            dataset
                .path
                .as_ref()
                .and_then(|path| path.canonicalize().ok()),
        );
        if let Some(path) = dataset
            .path
            .as_ref()
            .filter(|_| is_new && names.contains(&dataset.name))
        {
            dataset.name = path.to_string_lossy().into_owned();
        }
        if !names.insert(dataset.name.clone()) {
            return Err(DatasetError::Repeated(dataset.name.clone()));
        }
    }
    Ok(())
}
