//! All the cases of a run, in order, without a list of them in memory.

use std::collections::HashMap;
use std::sync::Arc;

use super::series::Cases;
use super::{Case, Dataset, DatasetError, MAX_CASES, Series};
use crate::problem::Problem;

pub(crate) struct Plan {
    pub(crate) datasets: Vec<Dataset>,
    /// Every series of every dataset, in order.
    spans: Vec<Span>,
    /// For each dataset.
    names: Vec<Names>,
}

struct Span {
    dataset: usize,
    series: usize,
    /// The position of its first case.
    start: u64,
}

#[derive(Default)]
struct Names {
    /// The position of the first case with each stem, and how many there are.
    generated: HashMap<String, (u64, u64)>,
    listed: HashMap<String, u64>,
}

/// A case and where it belongs.
pub(crate) struct PlannedCase<'a> {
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
        let mut plan = Self {
            datasets: Vec::new(),
            spans: Vec::new(),
            names: Vec::new(),
        };
        let mut start = 0;
        for (number, dataset) in datasets.iter().enumerate() {
            let mut names = Names::default();
            for (series_number, series) in dataset.series.iter().enumerate() {
                plan.spans.push(Span {
                    dataset: number,
                    series: series_number,
                    start,
                });
                match &series.cases {
                    Cases::Generated { stem, count, .. } => {
                        names.generated.insert(stem.clone(), (start, *count));
                    }
                    Cases::Listed(cases) => {
                        for (case, position) in cases.iter().zip(start..) {
                            if names.listed.insert(case.name.clone(), position).is_some() {
                                let (dataset, case) = (dataset.name.clone(), case.name.clone());
                                return Err(DatasetError::SameName { dataset, case });
                            }
                        }
                    }
                }
                start += series.len();
            }
            plan.names.push(names);
        }
        plan.datasets = datasets;

        let mut names =
            Vec::from_iter(plan.problems().iter().map(|problem| problem.facts().name()));
        names.sort_unstable();
        match names
            .array_windows()
            .find(|[first, second]| first == second)
        {
            Some([name, _]) => Err(DatasetError::SameProblemName((*name).to_owned())),
            None => Ok(plan),
        }
    }

    /// The plan with only the cases of these names.
    pub(crate) fn only(self, wanted: &[String]) -> Result<Self, DatasetError> {
        let mut kept: HashMap<usize, Vec<Case>> = HashMap::new();
        for name in wanted {
            let positions = Vec::from_iter(self.find_anywhere(name));
            if positions.is_empty() {
                return Err(DatasetError::NoSuchCase(name.clone()));
            }
            for planned in positions.into_iter().map(|position| self.case(position)) {
                kept.entry(planned.series_number)
                    .or_default()
                    .push(planned.case);
            }
        }
        let mut datasets = self.datasets;
        for (number, series) in datasets
            .iter_mut()
            .flat_map(|set| &mut set.series)
            .enumerate()
        {
            series.cases = Cases::Listed(kept.remove(&number).unwrap_or_default());
        }
        for dataset in &mut datasets {
            dataset.series.retain(|series| series.len() > 0);
        }
        datasets.retain(|dataset| dataset.len() > 0);
        Self::new(datasets)
    }

    pub(crate) fn len(&self) -> u64 {
        self.datasets.iter().map(Dataset::len).sum()
    }

    /// Every series in order, with its dataset's name.
    pub(crate) fn series(&self) -> impl Iterator<Item = (&str, &Series)> {
        let datasets = self.datasets.iter();
        datasets.flat_map(|set| set.series.iter().map(|series| (set.name.as_str(), series)))
    }

    /// Each problem once, in order of appearance.
    pub(crate) fn problems(&self) -> Vec<&Arc<dyn Problem>> {
        let mut problems: Vec<&Arc<dyn Problem>> = Vec::new();
        for (_, series) in self.series() {
            if !problems
                .iter()
                .any(|known| Arc::ptr_eq(known, &series.problem))
            {
                problems.push(&series.problem);
            }
        }
        problems
    }

    /// What the user should know of these cases, each thing once.
    pub(crate) fn warnings(&self) -> Vec<&str> {
        let of_datasets = self.datasets.iter().flat_map(|dataset| &dataset.warnings);
        let of_series = self
            .series()
            .filter_map(|(_, series)| series.warning.as_ref());
        let mut seen = std::collections::HashSet::new();
        of_datasets
            .chain(of_series)
            .map(String::as_str)
            .filter(|&text| seen.insert(text))
            .collect()
    }

    pub(crate) fn case(&self, position: u64) -> PlannedCase<'_> {
        let series_number = self.spans.partition_point(|span| span.start <= position) - 1;
        let span = &self.spans[series_number];
        let dataset = &self.datasets[span.dataset];
        let series = &dataset.series[span.series];
        let case = series.case(position - span.start);
        PlannedCase {
            dataset: &dataset.name,
            series_number,
            series,
            case,
        }
    }

    /// The position of a case.
    pub(crate) fn find(&self, dataset: &str, case: &str) -> Option<u64> {
        self.names[self
            .datasets
            .iter()
            .position(|known| known.name == dataset)?]
        .find(case)
    }

    /// The positions of the cases with this name, in any dataset.
    pub(crate) fn find_anywhere(&self, case: &str) -> impl Iterator<Item = u64> {
        self.names.iter().filter_map(move |names| names.find(case))
    }
}

impl Names {
    fn find(&self, case: &str) -> Option<u64> {
        let generated = || {
            let (stem, digits) = case.rsplit_once('-')?;
            let &(start, count) = self.generated.get(stem)?;
            let number = digits
                .parse()
                .ok()
                .filter(|number| (1..=count).contains(number))?;
            (digits.len() == (number.ilog10() as usize + 1).max(4)).then(|| start + number - 1)
        };
        generated().or_else(|| self.listed.get(case).copied())
    }
}

/// Of two datasets with one name, such as `a/in` and `b/in`, the later goes by its path.
fn tell_apart(datasets: &mut [Dataset]) -> Result<(), DatasetError> {
    let place = |dataset: &Dataset| {
        dataset
            .path
            .as_ref()
            .and_then(|path| path.canonicalize().ok())
    };
    for later in 1..datasets.len() {
        let (earlier, [dataset, ..]) = datasets.split_at_mut(later) else {
            continue;
        };
        let is_taken = |name: &str| earlier.iter().any(|other| other.name == name);
        let is_repeat = earlier.iter().any(|other| place(other) == place(dataset));
        if is_taken(&dataset.name)
            && let Some(path) = dataset.path.as_ref().filter(|_| !is_repeat)
        {
            dataset.name = path.to_string_lossy().into_owned();
        }
        if is_taken(&dataset.name) {
            return Err(DatasetError::Repeated(dataset.name.clone()));
        }
    }
    Ok(())
}
