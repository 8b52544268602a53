//! A run's CSV files. A new column goes last, where it moves no other.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use super::sheet::Sheet;
use crate::results::{Cases, Manifest, PlacedRow, Row};
use crate::score::{Overall, Scaling, SolverRatio, Standings, Totals};

pub(super) const RESULTS: &str = "results.csv";
const ATTEMPTS: &str = "attempts.csv";
const RESULT_COLUMNS: &str = "problem,dataset,group,case,solver,verdict,score,cpu_ms,wall_ms,memory_kib,seed,input_hash,message";
const TOTAL_COLUMNS: &str = "cases,accepted,total_score,mean_score,relative_score,\
    cpu_ms_mean,cpu_ms_p50,cpu_ms_p95,cpu_ms_max,memory_kib_max,points,max_points";
const TIME_COLUMNS: &str = "wall_ms_mean,par2_ms";
const GRADE_COLUMNS: [&str; 5] = ["solver", "id", "late", "points", "max_points"];
/// Those that end `grades.csv` where it has the standings of a lab or a contest.
const RANK_COLUMNS: [&str; 2] = ["rank", "solved"];
/// A solver that makes up new names on each case would else make the file grow as a square.
const MOST_DATA_COLUMNS: usize = 200;

impl Sheet {
    fn totals(&mut self, totals: &Totals) {
        self.count(Some(totals.cases));
        self.count(Some(totals.accepted()));
        self.figures([
            totals.total_score,
            totals.mean_score,
            totals.relative_score,
            totals.cpu_ms_mean,
            totals.cpu_ms_p50,
            totals.cpu_ms_p95,
            totals.cpu_ms_max,
        ]);
        self.count(totals.memory_kib_max);
        self.figures([totals.points, totals.max_points]);
    }
}

/// Drafts `results.csv` and, if there are repeats, `attempts.csv`.
pub(super) fn draft_results<'a>(
    folder: &Path,
    manifest: &'a Manifest,
    cases: &Cases<'a>,
    excel: bool,
) -> io::Result<(Results<'a>, Option<Results<'a>>)> {
    let create = |each_attempt| Results::create(folder, manifest, &cases.data, excel, each_attempt);
    let mut results = create(false)?;
    let mut attempts = cases.has_repeats().then(|| create(true)).transpose()?;
    cases.try_for_each(|case| {
        case.iter().try_for_each(|placed| {
            results.write(placed, &placed.row, placed.each_attempt().len() as u32)?;
            let Some(sheet) = &mut attempts else {
                return Ok(());
            };
            (placed.each_attempt().iter())
                .try_for_each(|row| sheet.write(placed, row, row.attempt_number()))
        })
    })?;
    Ok((results, attempts))
}

/// `results.csv`, or `attempts.csv`, which has the same columns but the last.
pub(super) struct Results<'a> {
    sheet: Sheet,
    manifest: &'a Manifest,
    /// Each with its column's name, under which a row has it if it is a feature.
    params: Vec<(&'a str, String)>,
    /// The last row's series, and what it gives for each of `params`.
    given: (Option<usize>, Vec<&'a str>),
    measures: Vec<&'a str>,
    settings: Vec<&'a String>,
    data: Vec<&'a str>,
    data_left_out: usize,
}

impl<'a> Results<'a> {
    fn create(
        folder: &Path,
        manifest: &'a Manifest,
        data: &BTreeSet<&'a str>,
        excel: bool,
        has_each_attempt: bool,
    ) -> io::Result<Self> {
        let (file, last_column) = match has_each_attempt {
            true => (ATTEMPTS, "attempt"),
            false => (RESULTS, "attempts"),
        };
        let problems = || manifest.problems.iter();
        let params = manifest
            .series
            .iter()
            .flat_map(|series| series.params.keys());
        let params = params.chain(problems().flat_map(|problem| &problem.features));
        let params: BTreeSet<_> = params.map(String::as_str).collect();
        let measures = problems().flat_map(|problem| &problem.measures);
        let measures = measures
            .map(String::as_str)
            .filter(|name| !name.starts_with("param_"));
        let settings = manifest
            .solvers
            .iter()
            .flat_map(|solver| solver.settings.keys());

        let mut results = Self {
            sheet: Sheet::create(&folder.join(file), excel)?,
            manifest,
            given: (None, Vec::new()),
            params: Vec::from_iter(params.iter().map(|&name| (name, format!("param_{name}")))),
            measures: BTreeSet::from_iter(measures).into_iter().collect(),
            settings: BTreeSet::from_iter(settings).into_iter().collect(),
            data_left_out: data.len().saturating_sub(MOST_DATA_COLUMNS),
            data: data.iter().copied().take(MOST_DATA_COLUMNS).collect(),
        };
        let sheet = &mut results.sheet;
        sheet.texts(RESULT_COLUMNS.split(','));
        sheet.texts(results.params.iter().map(|(_, column)| column));
        sheet.texts(&results.measures);
        sheet.texts((results.settings.iter()).map(|name| format!("setting_{name}")));
        sheet.texts(&results.data);
        sheet.texts([last_column]);
        sheet.end_row()?;
        Ok(results)
    }

    fn write(&mut self, placed: &PlacedRow<'_>, row: &Row<'_>, last_cell: u32) -> io::Result<()> {
        let sheet = &mut self.sheet;
        let series = &self.manifest.series[placed.series];
        let (last_series, given) = &mut self.given;
        if last_series.replace(placed.series) != Some(placed.series) {
            let values = self.params.iter().map(|(name, _)| series.params.get(*name));
            *given = values
                .map(|value| value.map_or("", String::as_str))
                .collect();
        }
        for text in [
            &series.problem,
            &series.dataset,
            &series.group,
            row.case,
            row.solver,
            row.verdict.code(),
        ] {
            sheet.text(text);
        }
        sheet.figures([row.score]);
        sheet.millis(row.cpu_micros);
        sheet.millis(row.wall_micros);
        sheet.count(row.memory_kib);
        sheet.count(row.seed);
        sheet.hash(row.input_hash.as_ref());
        sheet.text(row.message);

        let measure = |name: &str| {
            let found = row.measures.iter().find(|(found, _)| *found == name);
            found.map_or("", |&(_, value)| value)
        };
        for ((_, column), value) in self.params.iter().zip(given) {
            sheet.text(if value.is_empty() {
                measure(column)
            } else {
                value
            });
        }
        sheet.texts(self.measures.iter().map(|name| measure(name)));
        let settings = &self.manifest.solvers[placed.solver].settings;
        sheet.texts(
            (self.settings.iter()).map(|&name| settings.get(name).map_or("", String::as_str)),
        );
        sheet.texts(self.data.iter().map(|name| measure(name)));
        sheet.count(Some(last_cell.into()));
        sheet.end_row()
    }

    /// Gives a note if columns were left out.
    pub(super) fn finish(self) -> io::Result<Option<String>> {
        self.sheet.finish()?;
        let more = self.data_left_out;
        Ok((more > 0).then(|| {
            format!(
                "{RESULTS} has the first {MOST_DATA_COLUMNS} [DATA] names, and leaves out {more}."
            )
        }))
    }
}

/// `scaling.csv`, and `ratios.csv` if the run was made for its times.
pub(super) fn write_timing(
    folder: &Path,
    manifest: &Manifest,
    standings: &Standings,
    excel: bool,
) -> io::Result<()> {
    let with_ends = |value: Option<f64>, ends: Option<[f64; 2]>| {
        [value, ends.map(|ends| ends[0]), ends.map(|ends| ends[1])]
    };

    let columns = "problem,solver,parameter,exponent,exponent_low,exponent_high";
    let mut sheet = Sheet::with_header(&folder.join("scaling.csv"), excel, columns)?;
    for Scaling {
        problem,
        solver,
        parameter,
        exponent,
        ..
    } in &standings.scaling
    {
        sheet.texts([
            &manifest.problems[*problem].name,
            &manifest.solvers[*solver].name,
            parameter,
        ]);
        let figures = with_ends(exponent.map(|k| k.value), exponent.and_then(|k| k.interval));
        // Adding 0 makes -0 plain.
        sheet.figures(figures.map(|k| k.map(|k| (k * 1000.0).round() / 1000.0 + 0.0)));
        sheet.end_row()?;
    }
    sheet.finish()?;

    let path = folder.join("ratios.csv");
    if standings.timing.is_empty() {
        return if path.exists() {
            fs_err::remove_file(path)
        } else {
            Ok(())
        };
    }
    let columns = "problem,a,b,ratio,ratio_low,ratio_high,significant";
    let mut sheet = Sheet::with_header(&path, excel, columns)?;
    for timing in &standings.timing {
        for SolverRatio { solvers, ratio, .. } in &timing.ratios {
            sheet.texts([&manifest.problems[timing.problem].name]);
            sheet.texts(solvers.map(|solver| &manifest.solvers[solver].name));
            sheet.figures(with_ends(Some(ratio.ratio), ratio.interval));
            sheet.value(Some(ratio.significant));
            sheet.end_row()?;
        }
    }
    sheet.finish()
}

pub(super) fn write_totals(
    folder: &Path,
    manifest: &Manifest,
    standings: &Standings,
    excel: bool,
) -> io::Result<()> {
    let start = |name: &str, columns: &str| Sheet::with_header(&folder.join(name), excel, columns);

    let columns = format!("problem,dataset,group,solver,{TOTAL_COLUMNS},{TIME_COLUMNS}");
    let mut summary = start("summary.csv", &columns)?;
    for (group, solver, totals) in standings.summary() {
        let solver = &manifest.solvers[solver].name;
        summary.texts([&group.problem, &group.dataset, &group.name, solver]);
        summary.totals(&totals);
        summary.figures([totals.wall_ms_mean, totals.par2_ms]);
        summary.end_row()?;
    }
    summary.finish()?;

    let columns =
        format!("problem,rank,solver,{TOTAL_COLUMNS},dropped_after,{TIME_COLUMNS},fastest");
    let mut leaderboard = start("leaderboard.csv", &columns)?;
    for row in &standings.leaderboard {
        leaderboard.texts([&row.problem, &row.rank.to_string(), &row.solver]);
        leaderboard.totals(&row.totals);
        leaderboard.value(row.dropped_after);
        leaderboard.figures([row.totals.wall_ms_mean, row.totals.par2_ms]);
        let timing = standings
            .timing
            .iter()
            .find(|timing| manifest.problems[timing.problem].name == row.problem);
        leaderboard.value(timing.map(|timing| timing.fastest[row.solver_number]));
        leaderboard.end_row()?;
    }
    leaderboard.finish()
}

/// `grades.csv` and, under `--pass-at`, `pass_at_k.csv`.
pub(super) fn write_grades(
    folder: &Path,
    manifest: &Manifest,
    overall: &Overall<'_>,
    excel: bool,
) -> io::Result<()> {
    let path = folder.join("pass_at_k.csv");
    if !overall.pass_at.is_empty() {
        let mut chances = Sheet::create(&path, excel)?;
        chances.texts(["solver", "k", "pass_at_k"]);
        chances.end_row()?;
        for contestant in &overall.contestants {
            for &k in &overall.pass_at {
                chances.texts([contestant.name]);
                chances.value(Some(k));
                chances.value(contestant.pass_at(k));
                chances.end_row()?;
            }
        }
        chances.finish()?;
    } else if path.exists() {
        fs_err::remove_file(path)?;
    }

    let rank_columns = overall.ranking.map_or(&[][..], |_| &RANK_COLUMNS);
    let mut grades = Sheet::create(&folder.join("grades.csv"), excel)?;
    grades.texts(GRADE_COLUMNS);
    grades.texts(manifest.problems.iter().map(|problem| {
        // Columns are read by name, so no two may share one.
        match GRADE_COLUMNS
            .iter()
            .chain(rank_columns)
            .any(|&it| it == problem.name)
        {
            true => format!("problem_{}", problem.name),
            false => problem.name.clone(),
        }
    }));
    grades.texts(rank_columns);
    grades.end_row()?;
    for contestant in &overall.contestants {
        grades.texts([contestant.name, contestant.id.unwrap_or_default()]);
        grades.value(contestant.late.then_some(true));
        grades.value(contestant.points);
        grades.value(contestant.max_points);
        (contestant.problems.iter()).for_each(|problem| grades.value(problem.points));
        if overall.ranking.is_some() {
            grades.value(contestant.rank);
            grades.value(Some(contestant.solved()));
        }
        grades.end_row()?;
    }
    grades.finish()
}
