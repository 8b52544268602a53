//! The folders of `data`, with the settings by which each format adds up the subtasks.
//!
//! The legacy layout also suits DOMjudge 10. It inherits no settings, so every folder states all of
//! its own. It takes a folder of cases as all or nothing, and where the validator states scores it
//! leaves the failed cases out of a minimum or a mean. So a case that counts alone has its own folder.

use serde_json::{Value, json};

use super::names::{Names, allowed};
use super::subtasks::{Cases, Earning, Subtask};
use super::{Export, Format, refusal};
use crate::model::Aggregate;
use crate::problem::ProblemError;

pub(super) const SAMPLE: &str = "sample";
const SECRET: &str = "secret";

#[derive(Default)]
pub(super) struct Folder {
    pub(super) name: String,
    /// Its keys for scoring.
    pub(super) settings: Vec<(&'static str, Value)>,
    /// What the adapter is told of how its cases score.
    pub(super) adapter_args: Vec<String>,
    pub(super) cases: Cases,
    /// Those of its cases whose files belong here. The others are links.
    pub(super) own: Cases,
    pub(super) folders: Vec<Folder>,
}

/// The default grader prints six decimals, and what it prints must stay within the range.
pub(super) fn rounded(points: f64) -> f64 {
    format!("{points:.6}").parse().unwrap_or(points)
}

fn legacy_rules(on_reject: &str, flags: &str, most: Option<f64>) -> Vec<(&'static str, Value)> {
    let mut rules = vec![
        ("on_reject", on_reject.into()),
        ("grader_flags", flags.into()),
    ];
    rules.extend(most.map(|most| ("range", format!("0 {}", rounded(most)).into())));
    rules
}

impl Folder {
    pub(super) fn data(export: &Export<'_>) -> Result<Self, ProblemError> {
        let subtasks = &export.subtasks;
        let mut sample = Self::of_cases(SAMPLE, &subtasks.samples, &subtasks.samples);
        let digits = subtasks.all.len().to_string().len();
        // Judges take the folders in the order of their names.
        let names = subtasks.all.iter().zip(1..).map(|(subtask, number)| {
            let name = subtask
                .name
                .strip_prefix("secret/")
                .unwrap_or(&subtask.name);
            (
                subtask,
                allowed(format!("{number:0digits$}-{name}").trim_end_matches('-')),
            )
        });
        let (mut data, mut secret) = (Self::default(), Self::named(SECRET));
        let total = subtasks.points();
        if !subtasks.is_scored {
            secret.folders = names
                .map(|(it, name)| Self::of_cases(&name, &it.own, &it.own))
                .collect();
            if let ([only], Some(_)) = (&secret.folders[..], &export.problem.package) {
                secret = Self::of_cases(SECRET, &only.own, &only.own);
            }
        } else if export.format == Format::Legacy {
            // problemtools refuses `ignore_sample` beside `break`. The samples earn 0 either way.
            let needs_samples = subtasks.is_strict
                && !subtasks.samples.is_empty()
                && (subtasks.all.iter()).all(|it| it.gates.is_superset(&subtasks.samples));
            data.settings = match needs_samples {
                true => legacy_rules("break", "sum", total),
                false => legacy_rules("continue", "ignore_sample", total),
            };
            secret.settings = match subtasks.is_strict {
                true => legacy_rules("break", "sum", total),
                false => legacy_rules("continue", "sum accept_if_any_accepted", total),
            };
            sample = export.all_or_nothing(sample, 0.0);
            for (subtask, name) in names {
                secret.folders.push(export.legacy_subtask(subtask, &name)?);
            }
        } else {
            if subtasks.is_minimised {
                return Err(refusal(
                    "kattis-2025-09 has no scores of which the lowest is best; give the groups points, leave the scores out with --pass-fail, or use --format kattis",
                ));
            }
            sample.adapter_args = export.adapter_args("pass", 0.0, None);
            for (subtask, name) in names {
                export.add_current_subtask(subtask, &name, &mut secret.folders)?;
            }
            let maxima = secret
                .folders
                .iter()
                .map(|folder| folder.settings[0].1.as_u64());
            let total = maxima
                .sum::<Option<u64>>()
                .map_or("unbounded".into(), Value::from);
            secret.settings = vec![("max_score", total), ("score_aggregation", "sum".into())];
        }
        data.folders
            .extend((!sample.cases.is_empty()).then_some(sample));
        data.folders.push(secret);
        if export.format == Format::Legacy {
            data.separate_by_arguments(export);
        }
        Ok(data)
    }

    fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::default()
        }
    }

    fn of_cases(name: &str, cases: &Cases, own: &Cases) -> Self {
        Self {
            cases: cases.clone(),
            own: own & cases,
            ..Self::named(name)
        }
    }

    /// Moves each case to a folder of its own with these `settings`.
    fn split(&mut self, export: &Export<'_>, settings: &[(&'static str, Value)]) {
        let (mut names, own) = (Names::default(), std::mem::take(&mut self.own));
        let adapter_args = std::mem::take(&mut self.adapter_args);
        for case in std::mem::take(&mut self.cases) {
            self.folders.push(Self {
                settings: settings.to_vec(),
                adapter_args: adapter_args.clone(),
                own: own.get(&case).into_iter().copied().collect(),
                cases: [case].into(),
                ..Self::named(&names.claim(&export.file_name(case)))
            });
        }
    }

    /// The legacy format has one list of the checker's arguments for a whole folder.
    fn separate_by_arguments(&mut self, export: &Export<'_>) {
        self.folders
            .iter_mut()
            .for_each(|folder| folder.separate_by_arguments(export));
        let mut args = self.cases.iter().map(|&case| export.checker_args(case));
        if args
            .next()
            .is_some_and(|first| args.any(|other| other != first))
        {
            self.split(export, &self.settings.clone());
        }
    }
}

impl Export<'_> {
    /// `worth` and `full` are as `adapter.py` describes them for `mode`.
    fn adapter_args(&self, mode: &str, worth: f64, full: Option<f64>) -> Vec<String> {
        let full = full.map_or("none".to_owned(), |full| full.to_string());
        match self.subtasks.has_stated_scores() {
            true => vec![mode.to_owned(), worth.to_string(), full],
            false => Vec::new(),
        }
    }

    /// Makes a legacy `folder` of cases earn `points` if all are accepted.
    fn all_or_nothing(&self, mut folder: Folder, points: f64) -> Folder {
        folder.settings = legacy_rules("break", "min", Some(points));
        folder
            .settings
            .push(("accept_score", json!(rounded(points))));
        folder.adapter_args = self.adapter_args("fixed", rounded(points), None);
        if self.subtasks.has_stated_scores() && folder.name != SAMPLE {
            folder.split(self, &folder.settings.clone());
        }
        folder
    }

    fn legacy_subtask(&self, subtask: &Subtask, name: &str) -> Result<Folder, ProblemError> {
        let gates = match self.subtasks.is_strict {
            true => Cases::new(),
            false => subtask.gates.clone(),
        };
        let points = subtask.points.unwrap_or_default();
        if subtask.is_all_or_nothing() {
            let folder = Folder::of_cases(name, &(&subtask.cases() | &gates), &subtask.own);
            return Ok(self.all_or_nothing(folder, points));
        }
        let mut folder = Folder::of_cases(name, &subtask.cases(), &subtask.own);
        let worth = rounded(points);
        let (accept_score, adapter_args) = match subtask.earning {
            Earning::Points => (worth, self.adapter_args("fixed", worth, None)),
            Earning::Share(full) => (worth, self.adapter_args("share", worth, Some(full))),
            Earning::Score(full) => (
                full.unwrap_or_default(),
                self.adapter_args("score", 1.0, full),
            ),
        };
        folder.adapter_args = adapter_args;
        let flags = match subtask.aggregate {
            Aggregate::Min => "min",
            Aggregate::Mean => "avg",
            _ => "sum",
        };
        folder.settings = match subtask.aggregate == Aggregate::Min || self.subtasks.is_strict {
            true => legacy_rules("break", flags, subtask.points),
            false => legacy_rules(
                "continue",
                &format!("{flags} accept_if_any_accepted"),
                subtask.points,
            ),
        };
        folder.settings.push(("accept_score", json!(accept_score)));
        if subtask.aggregate != Aggregate::Sum {
            folder.split(self, &folder.settings.clone());
        }
        if gates.is_empty() {
            return Ok(folder);
        } else if subtask.points.is_none() {
            return Err(refusal(format!(
                "the legacy format cannot make the unbounded group `{}` depend on another; use --format kattis-2025-09",
                subtask.name
            )));
        }
        let gate = self.all_or_nothing(
            Folder::of_cases("1-required", &gates, &Cases::new()),
            points,
        );
        folder.name = "2-own".to_owned();
        // Under `break`, DOMjudge would settle for its own cases' points if those were judged first.
        Ok(Folder {
            settings: legacy_rules("continue", "min", subtask.points),
            folders: vec![gate, folder],
            ..Folder::named(name)
        })
    }

    /// Adds the subtask's folder to `secret`, after one for the cases that it depends on.
    fn add_current_subtask(
        &self,
        subtask: &Subtask,
        name: &str,
        secret: &mut Vec<Folder>,
    ) -> Result<(), ProblemError> {
        let points = rounded(subtask.points.unwrap_or_default());
        let is_unbounded = matches!(subtask.earning, Earning::Score(_));
        if points.fract() != 0.0 && !is_unbounded {
            return Err(refusal(format!(
                "kattis-2025-09 takes only whole points, and the group `{}` has {points}; use --format kattis",
                subtask.name
            )));
        }
        let pass_fail = |name: &str, cases: &Cases, own: &Cases, points: u64| Folder {
            settings: vec![
                ("max_score", points.into()),
                ("score_aggregation", "pass-fail".into()),
            ],
            adapter_args: self.adapter_args("pass", 0.0, None),
            ..Folder::of_cases(name, cases, own)
        };
        let cases = subtask.cases();
        if subtask.is_all_or_nothing() {
            secret.push(pass_fail(
                name,
                &(&cases | &subtask.gates),
                &subtask.own,
                points as u64,
            ));
            return Ok(());
        }
        let mut folder = Folder::of_cases(name, &cases, &subtask.own);
        let most = if is_unbounded {
            "unbounded".into()
        } else {
            Value::from(points as u64)
        };
        let aggregation = if subtask.aggregate == Aggregate::Min {
            "min"
        } else {
            "sum"
        };
        folder.settings = vec![
            ("max_score", most),
            ("score_aggregation", aggregation.into()),
        ];
        let count = if subtask.aggregate == Aggregate::Mean {
            cases.len()
        } else {
            1
        };
        folder.adapter_args = match subtask.earning {
            Earning::Points => self.adapter_args("pass", 0.0, None),
            Earning::Share(full) => self.adapter_args("multiplier", 1.0, Some(full)),
            Earning::Score(full) => self.adapter_args("score", 1.0 / count as f64, full),
        };
        if !subtask.gates.is_empty() {
            // It must sort before the group that requires it.
            let gate = name.split('-').next().unwrap_or_default().to_owned() + "--required";
            folder
                .settings
                .push(("require_pass", json!([format!("{SECRET}/{gate}")])));
            secret.push(pass_fail(&gate, &subtask.gates, &Cases::new(), 0));
        }
        secret.push(folder);
        Ok(())
    }

    /// Why DOMjudge would not give the verdicts and points that the dataset does, if that is so.
    pub(super) fn domjudge_objection(&self) -> Option<&'static str> {
        let (subtasks, recipe) = (&self.subtasks, &self.recipe);
        // A sample that is no part of it would not count there.
        let is_whole =
            |it: &Subtask| it.aggregate == Aggregate::Min && it.gates.is_subset(&it.cases());
        let is_one_minimum = matches!(&subtasks.all[..], [only] if is_whole(only));
        let has_extras = |case| {
            let settings = self.settings(case);
            !(settings.solver_args.is_empty() && settings.files.is_empty())
        };
        let mut checker_args = (0..self.plan.len()).map(|case| self.checker_args(case));
        let hints = self.problem.package.as_ref().map(|package| &package.hints);
        Some(
            if hints.is_some_and(|it| it.include.is_some() || !it.linked.is_empty()) {
                "it builds submissions without the files in include/"
            } else if self.format == Format::Current {
                if subtasks.is_scored {
                    "it reads only the legacy format's rules for scoring"
                } else if checker_args.any(|args| !args.is_empty()) {
                    "it reads only the legacy format's flags for the output validator"
                } else if recipe.passes.is_some() || (0..self.plan.len()).any(has_extras) {
                    "it does not read this format's passes, or a case's arguments and files"
                } else {
                    return None;
                }
            } else if subtasks.is_minimised {
                "it takes the highest score for the best"
            } else if subtasks.is_scored && subtasks.is_strict && !is_one_minimum {
                "it gives points to a submission that fails a case"
            } else if subtasks.has_stated_scores() && recipe.interactor.is_some() {
                "it does not take a validator that states scores to be interactive"
            } else {
                return None;
            },
        )
    }
}
