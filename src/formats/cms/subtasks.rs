//! A task's cases and subtasks, from `gen/GEN` or from `task.yaml`'s `score_type_parameters`.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;
use serde_json::Value;

use super::task::Task;
use crate::files;
use crate::formats::{mistake, unsupported};
use crate::model::{Aggregate, Group, Member, Rule};
use crate::problem::ProblemError;

const FULL_POINTS: f64 = 100.0;
const MAX_CASES: usize = 100_000;

pub(super) struct Subtasks {
    pub(super) tests: Vec<Test>,
    pub(super) all: Vec<Subtask>,
    aggregate: Aggregate,
}

pub(super) struct Test {
    /// From 0.
    pub(super) number: usize,
    pub(super) source: Source,
    /// The first subtask that has it.
    subtask: usize,
}

pub(super) enum Source {
    /// It is only in `input`.
    Stored,
    /// A path from the task's folder.
    Copy(String),
    /// The generator's arguments.
    Command(String),
}

#[derive(Default)]
pub(super) struct Subtask {
    pub(super) name: String,
    points: f64,
    /// Without those of its dependencies.
    tests: BTreeSet<usize>,
    dependencies: Vec<String>,
}

impl Subtasks {
    pub(super) fn read(folder: &Path, task: &Task) -> Result<Self, ProblemError> {
        let (listing, newer) = (folder.join("gen/GEN"), folder.join("gen/cases.gen"));
        if newer.is_file() {
            return Err(unsupported(
                &newer,
                "task-maker's cases.gen; remove it to use the gen/GEN and input/ made from it",
            ));
        }
        let (mut sources, mut all) = (Vec::new(), Vec::new());
        if listing.is_file() {
            for (line, text) in (1..).zip(files::read_text(&listing)?.lines()) {
                read_line(text, &mut sources, &mut all)
                    .map_err(|message| mistake(&listing, format!("line {line}: {message}")))?;
            }
        } else {
            let stored = (0..)
                .take_while(|number| folder.join(format!("input/input{number}.txt")).is_file());
            let count = task.n_input.unwrap_or_else(|| stored.count());
            sources.resize_with(count.min(MAX_CASES), || Source::Stored);
        }
        let wrong = |message: String| mistake(&task.path, message);
        if sources.is_empty() {
            return Err(wrong(
                "the task has no cases in gen/GEN, and no input/input0.txt".into(),
            ));
        }
        if let Some(stated) = task.n_input.filter(|&stated| stated != sources.len()) {
            return Err(wrong(format!(
                "n_input is {stated}, and there are {} cases",
                sources.len()
            )));
        }
        let stated = task.aggregate()?;
        let mut whole = task.total_value.unwrap_or(FULL_POINTS);
        // CMS goes by these, and not by gen/GEN, where the file has all three.
        match (&task.score_type_parameters, &stated, task.n_input) {
            (Some(Value::Number(each)), Some(Aggregate::Mean), Some(count)) => {
                (whole, all) = (each.as_f64().unwrap_or_default() * count as f64, Vec::new());
            }
            (Some(groups), Some(_), Some(count)) => {
                let expected =
                    "score_type_parameters must list points with a count or a pattern of cases";
                all = from_parameters(groups, count, &all).ok_or_else(|| wrong(expected.into()))?;
            }
            _ => {}
        }
        // A lone subtask is all or nothing for CMS, which `n_input` is for, and a sum for task-maker.
        let is_sum = all.is_empty() || all.len() == 1 && task.n_input.is_none();
        if all.is_empty() {
            all.push(Subtask {
                name: "tests".to_owned(),
                points: whole,
                tests: (0..sources.len()).collect(),
                ..Subtask::default()
            });
        }
        let test = |(number, source)| {
            let subtask = all.iter().position(|it| it.tests.contains(&number));
            Ok(Test {
                number,
                source,
                subtask: subtask.ok_or_else(|| wrong(format!("case {number} is in no subtask")))?,
            })
        };
        let tests = sources
            .into_iter()
            .enumerate()
            .map(test)
            .collect::<Result<_, ProblemError>>()?;
        let aggregate = stated.unwrap_or(if is_sum {
            Aggregate::Mean
        } else {
            Aggregate::Min
        });
        let subtasks = Self {
            tests,
            all,
            aggregate,
        };
        subtasks.check().map_err(|message| {
            mistake(
                if listing.is_file() {
                    &listing
                } else {
                    &task.path
                },
                message,
            )
        })?;
        Ok(subtasks)
    }

    fn check(&self) -> Result<(), String> {
        for (place, subtask) in self.all.iter().enumerate() {
            let (name, named) = (&subtask.name, |name: &str| {
                self.all.iter().position(|it| it.name == name)
            });
            if named(name) != Some(place) {
                return Err(format!("two subtasks are named `{name}`"));
            }
            if let Some(other) = subtask
                .dependencies
                .iter()
                .find(|it| *it != "*" && named(it).is_none())
            {
                return Err(format!(
                    "`{name}` depends on `{other}`, which is no subtask"
                ));
            }
            if subtask.points > 0.0 && self.cases_of(subtask).is_empty() {
                return Err(format!("the subtask `{name}` has points, and no cases"));
            }
        }
        Ok(())
    }

    /// The names of its cases, and of those of all that it depends on.
    pub(super) fn cases_of(&self, subtask: &Subtask) -> Vec<String> {
        let (mut reached, mut at) = (vec![subtask], 0);
        while let Some(&next) = reached.get(at) {
            for other in &self.all {
                let is_needed = next
                    .dependencies
                    .iter()
                    .any(|name| name == "*" || *name == other.name);
                if is_needed && !reached.iter().any(|it| it.name == other.name) {
                    reached.push(other);
                }
            }
            at += 1;
        }
        let numbers = BTreeSet::from_iter(reached.iter().flat_map(|it| &it.tests));
        numbers
            .into_iter()
            .map(|&number| self.name_of(&self.tests[number]))
            .collect()
    }

    pub(super) fn name_of(&self, test: &Test) -> String {
        format!("{}/{}", self.all[test.subtask].name, codename(test.number))
    }

    /// The number of its subtask, from 1, that one's name, and its own number.
    pub(super) fn validator_args(&self, test: &Test) -> Vec<String> {
        vec![
            (test.subtask + 1).to_string(),
            self.all[test.subtask].name.clone(),
            test.number.to_string(),
        ]
    }

    pub(super) fn tree(&self) -> Group {
        let group = |subtask: &Subtask| Group {
            name: subtask.name.clone(),
            points: Some(subtask.points),
            rule: Some(Rule {
                aggregate: self.aggregate.clone(),
                scaled: true,
                ..Rule::default()
            }),
            members: self
                .cases_of(subtask)
                .into_iter()
                .map(Member::Case)
                .collect(),
            ..Group::default()
        };
        let groups = self
            .all
            .iter()
            .map(group)
            .filter(|group| !group.members.is_empty());
        Group {
            points: Some(self.all.iter().map(|subtask| subtask.points).sum()),
            rule: Some(Rule::default()),
            members: groups.map(Member::Group).collect(),
            ..Group::default()
        }
    }
}

/// What CMS calls a case.
fn codename(number: usize) -> String {
    format!("{number:03}")
}

fn read_line(text: &str, sources: &mut Vec<Source>, all: &mut Vec<Subtask>) -> Result<(), String> {
    let (command, comment) = text.split_once('#').unwrap_or((text, ""));
    let (key, value) = comment.trim_start().split_once(':').unwrap_or_default();
    let value = value.split('#').next().unwrap_or_default().trim();
    let last = all
        .last_mut()
        .ok_or_else(|| format!("#{key}: must follow an #ST: line"));
    let source = match (command.trim(), key) {
        ("", "ST") => {
            let points = value
                .parse()
                .ok()
                .filter(|points| (0.0..f64::INFINITY).contains(points));
            let points =
                points.ok_or_else(|| format!("expected a number of points, found `{value}`"))?;
            all.push(Subtask {
                name: format!("subtask{}", all.len() + 1),
                points,
                ..Subtask::default()
            });
            return Ok(());
        }
        ("", "STNAME") if value.is_empty() || value.contains(['/', ' ']) => {
            return Err(format!("`{value}` is no name for a subtask"));
        }
        ("", "STNAME") => return last.map(|last| value.clone_into(&mut last.name)),
        ("", "STDEP") => {
            return last.map(|last| {
                last.dependencies
                    .extend(value.split_whitespace().map(String::from))
            });
        }
        ("", "COPY") => Source::Copy(value.to_owned()),
        ("", _) => return Ok(()),
        (_, "ST" | "COPY") => return Err(format!("#{key}: must stand on a line of its own")),
        (command, _) => Source::Command(command.to_owned()),
    };
    if let Ok(last) = last {
        last.tests.insert(sources.len());
    }
    sources.push(source);
    Ok(())
}

/// Each entry is points with a count of the next cases, a pattern or a list of their codenames.
/// The names are those of `listed`, if that has as many.
fn from_parameters(groups: &Value, count: usize, listed: &[Subtask]) -> Option<Vec<Subtask>> {
    let (groups, mut next) = (groups.as_array()?, 0usize);
    let subtask = |(place, group): (usize, &Value)| {
        let points = group
            .get(0)
            .or(group.get("max_score"))?
            .as_f64()
            .filter(|points| *points >= 0.0)?;
        let tests = match group.get(1).or(group.get("testcases"))? {
            Value::Number(more) => {
                let first = next;
                next = next
                    .checked_add(more.as_u64()? as usize)
                    .filter(|&end| end <= count)?;
                (first..next).collect()
            }
            Value::String(pattern) => {
                let pattern = Regex::new(&format!("^(?:{pattern})")).ok()?;
                (0..count)
                    .filter(|&number| pattern.is_match(&codename(number)))
                    .collect()
            }
            Value::Array(names) => {
                let number =
                    |name: &Value| name.as_str()?.parse().ok().filter(|&number| number < count);
                names.iter().map(number).collect::<Option<_>>()?
            }
            _ => return None,
        };
        let named = listed.get(place).filter(|_| listed.len() == groups.len());
        let name = named.map_or_else(|| format!("subtask{}", place + 1), |it| it.name.clone());
        Some(Subtask {
            name,
            points,
            tests,
            ..Subtask::default()
        })
    };
    groups.iter().enumerate().map(subtask).collect()
}
