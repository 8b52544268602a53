//! `results.csv`, `summary.csv` and `leaderboard.csv`.

use std::collections::BTreeSet;
use std::fmt::{Display, Write as _};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::totals::{Standings, Totals};
use crate::files::{About, FileError, WholeFile};
use crate::plain;
use crate::results::{Manifest, PlacedRow};

const RESULT_COLUMNS: &str = "problem,dataset,group,case,solver,verdict,score,cpu_ms,wall_ms,memory_kib,seed,input_hash,message";
const TOTAL_COLUMNS: &str = "cases,accepted,total_score,mean_score,relative_score,\
    cpu_ms_mean,cpu_ms_p50,cpu_ms_p95,cpu_ms_max,memory_kib_max";

/// A CSV file, written a cell at a time.
struct Sheet {
    writer: csv::Writer<WholeFile>,
    path: PathBuf,
    row: csv::ByteRecord,
    scratch: String,
}

impl Sheet {
    fn create(path: PathBuf, excel: bool) -> Result<Self, FileError> {
        let mut file = WholeFile::create(&path)?;
        if excel {
            file.write_all("\u{feff}".as_bytes()).writing(&path)?;
        }
        let (row, scratch) = Default::default();
        Ok(Self {
            writer: csv::WriterBuilder::new()
                .buffer_capacity(1 << 16)
                .from_writer(file),
            path,
            row,
            scratch,
        })
    }

    fn texts<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) {
        for text in texts {
            self.row.push_field(plain::cell(text).as_bytes());
        }
    }

    /// A value of ours, which needs no escaping. What was not measured is empty.
    fn value(&mut self, value: Option<impl Display>) {
        self.scratch.clear();
        if let Some(value) = value {
            let _ = write!(self.scratch, "{value}");
        }
        self.row.push_field(self.scratch.as_bytes());
    }

    fn end_row(&mut self) -> Result<(), FileError> {
        self.writer
            .write_byte_record(&self.row)
            .writing(&self.path)?;
        self.row.clear();
        Ok(())
    }

    fn totals(&mut self, totals: &Totals) -> Result<(), FileError> {
        self.value(Some(totals.cases));
        self.value(Some(totals.accepted()));
        let scores = [totals.total_score, totals.mean_score, totals.relative_score];
        let times = [
            totals.cpu_ms_mean,
            totals.cpu_ms_p50,
            totals.cpu_ms_p95,
            totals.cpu_ms_max,
        ];
        scores
            .into_iter()
            .chain(times)
            .for_each(|figure| self.value(figure));
        self.value(totals.memory_kib_max);
        self.end_row()
    }

    fn finish(self) -> Result<(), FileError> {
        self.writer
            .into_inner()
            .map_err(|error| error.into_error())
            .writing(&self.path)?
            .commit()
    }
}

struct Millis(u64);

impl Display for Millis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

pub(super) struct Results<'a> {
    sheet: Sheet,
    manifest: &'a Manifest,
    params: BTreeSet<&'a str>,
    measures: BTreeSet<&'a str>,
}

impl<'a> Results<'a> {
    pub(super) fn create(
        folder: &Path,
        manifest: &'a Manifest,
        excel: bool,
    ) -> Result<Self, FileError> {
        let params = manifest
            .series
            .iter()
            .flat_map(|series| series.params.keys());
        let params = BTreeSet::from_iter(params.map(String::as_str));
        let measures = manifest
            .problems
            .iter()
            .flat_map(|problem| &problem.measures);
        let measures = BTreeSet::from_iter(measures.map(String::as_str));

        let mut sheet = Sheet::create(folder.join("results.csv"), excel)?;
        sheet.texts(RESULT_COLUMNS.split(','));
        params
            .iter()
            .for_each(|name| sheet.texts([format!("param_{name}").as_str()]));
        sheet.texts(measures.iter().copied());
        sheet.end_row()?;
        Ok(Self {
            sheet,
            manifest,
            params,
            measures,
        })
    }

    pub(super) fn add(
        &mut self,
        PlacedRow { series, row, .. }: &PlacedRow<'_>,
    ) -> Result<(), FileError> {
        let (sheet, series) = (&mut self.sheet, &self.manifest.series[*series]);
        sheet.texts([
            &series.problem,
            &series.dataset,
            &series.group,
            row.case,
            row.solver,
            row.verdict.code(),
        ]);
        sheet.value(row.score);
        sheet.value(row.cpu_micros.map(Millis));
        sheet.value(row.wall_micros.map(Millis));
        sheet.value(row.memory_kib);
        sheet.value(row.seed);
        sheet.value(
            row.input_hash
                .map(|hash| crate::files::show_hash(hash.into())),
        );
        sheet.texts([row.message]);
        sheet.texts(
            self.params
                .iter()
                .map(|&name| series.params.get(name).map_or("", String::as_str)),
        );
        let measure = |name| {
            row.measures
                .iter()
                .find(|(found, _)| found == name)
                .map_or("", |found| found.1)
        };
        sheet.texts(self.measures.iter().map(measure));
        sheet.end_row()
    }

    pub(super) fn finish(self) -> Result<(), FileError> {
        self.sheet.finish()
    }
}

pub(super) fn write_totals(
    folder: &Path,
    standings: &Standings,
    excel: bool,
) -> Result<(), FileError> {
    let start = |name: &str, columns: &str| {
        let mut sheet = Sheet::create(folder.join(name), excel)?;
        sheet.texts(columns.split(',').chain(TOTAL_COLUMNS.split(',')));
        sheet.end_row().map(|()| sheet)
    };

    let mut summary = start("summary.csv", "problem,dataset,group,solver")?;
    for row in &standings.groups {
        summary.texts([&row.problem, &row.dataset, &row.group, &row.solver].map(String::as_str));
        summary.totals(&row.totals)?;
    }
    summary.finish()?;

    let mut leaderboard = start("leaderboard.csv", "problem,rank,solver")?;
    for row in &standings.leaderboard {
        leaderboard.texts([&row.problem, &row.rank.to_string(), &row.solver].map(String::as_str));
        leaderboard.totals(&row.totals)?;
    }
    leaderboard.finish()
}
