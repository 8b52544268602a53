//! `gradebook.csv`: a course site's own file, with the grades filled in and every other byte kept.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::Verdict;
use crate::report::Report;
use crate::results::RunFolder;
use crate::submission::{CourseSite, Roster, RosterError};
use crate::table::{Record, Table};
use crate::{files, plain};

#[rustfmt::skip]
const GRADE: &[&str] = &["grade", "bewertung", "calificacion", "cijfer", "points", "score", "mark"];
const MAXIMUM: &[&str] = &["maximumgrade", "maxgrade", "maxpoints", "maximum", "outof"];

/// Canvas's heading for an assignment: `Title (NUMBER)`.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(.*) \([0-9]+\)$").unwrap());
/// A number whose last mark is the decimal one.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(-?[0-9]+(?:[.,' \u{a0}\u{202f}][0-9]{3})*?)(?:([.,])([0-9]+))?$").unwrap()
});

#[derive(Debug, thiserror::Error)]
pub(crate) enum GradebookError {
    #[error(transparent)]
    Roster(#[from] RosterError),
    #[error(transparent)]
    File(#[from] std::io::Error),
    #[error("{}: choose the column for the grades with --column: {choices}", path.display())]
    Column { path: PathBuf, choices: String },
    #[error("the run's points have no maximum, so they cannot be scaled to the gradebook's")]
    Unbounded,
}

/// What was written.
pub(crate) struct Filled {
    pub(crate) path: PathBuf,
    pub(crate) column: String,
    pub(crate) grades: u64,
    pub(crate) warnings: Vec<String>,
}

/// Writes `roster` into the run's `folder`, with the grades in the column called `heading`.
pub(crate) fn write(
    folder: &RunFolder,
    report: &Report,
    roster: &Roster,
    heading: Option<&str>,
) -> Result<Filled, GradebookError> {
    let no_header = || RosterError::NoStudents(roster.path.clone());
    let table = roster.table.as_ref().ok_or_else(no_header)?;
    let sheet = Sheet {
        roster,
        table,
        column: grade_column(roster, table, heading)?,
    };
    let mut edits = Vec::new();
    let mut column = table.header.cell(sheet.column);
    if column.is_empty() {
        column = heading.unwrap_or("Grade").to_owned();
        edits.push(sheet.edit(&table.header, &plain::cell(&column)));
    }

    let solvers = &report.manifest.solvers;
    let authors = Vec::from_iter(solvers.iter().map(|it| (&*it.name, it.id.as_deref())));
    let mut work = vec![None; roster.students.len()];
    let [
        mut strangers,
        mut absent,
        mut undecided,
        mut marked,
        mut changed,
    ] = [const { Vec::new() }; 5];
    for (solver, place) in roster.assign(&authors)?.into_iter().enumerate() {
        match place {
            Some(place) => work[place] = Some(solver),
            None => strangers.push(solvers[solver].name.clone()),
        }
    }
    let mut is_judged = vec![true; solvers.len()];
    let mut is_missing = is_judged.clone();
    for placing in &report.standings.leaderboard {
        is_judged[placing.solver_number] &= placing.totals.count(Verdict::JudgeError) == 0;
        is_missing[placing.solver_number] &=
            placing.totals.count(Verdict::Missing) == placing.totals.cases;
    }
    let (mark, mut grades) = (sheet.decimal_mark(), 0);
    for (student, solver) in roster.students.iter().zip(work) {
        let (record, name) = (&table.records[student.record], student.label());
        let Some(solver) = solver else {
            absent.push(name);
            continue;
        };
        let grade = &report.standings.grades[solver];
        let Some(points) = grade.points.filter(|_| is_judged[solver]) else {
            undecided.push(name);
            continue;
        };
        let was = record.cell(sheet.column);
        // Work that is missing here may have been marked by hand.
        let is_marked = match number(&was) {
            Some(grade) => grade > 0.0 && is_missing[solver],
            None => was.contains(char::is_alphanumeric),
        };
        if is_marked {
            marked.push(format!("{name} ({was})"));
            continue;
        }
        let scaled = match (sheet.maximum(record)?, grade.max_points) {
            (None, _) => points,
            (Some(maximum), Some(most)) if most > 0.0 => points / most * maximum,
            _ => return Err(GradebookError::Unbounded),
        };
        let rounded = (scaled * 100.0).round() / 100.0;
        let text = format!("{rounded:.2}").replace('.', mark);
        if number(&was).is_some_and(|was| was != rounded) {
            changed.push(format!("{name} ({was} to {text})"));
        }
        edits.push(sheet.edit(record, &text));
        grades += 1;
    }

    let path = folder.gradebook();
    files::write(&path, &splice(&roster.bytes, &roster.text, &edits))?;
    let lists = [
        ("graded, but not in the gradebook", strangers),
        (
            "in the gradebook, but not in the run, so left as they were",
            absent,
        ),
        (
            "not fully judged (--resume finishes the run), so left as they were",
            undecided,
        ),
        ("marked in the gradebook, so left as they were", marked),
        ("had another grade", changed),
    ];
    let warnings = lists.iter().filter(|(_, names)| !names.is_empty());
    Ok(Filled {
        path,
        column,
        grades,
        warnings: Vec::from_iter(
            warnings.map(|(what, names)| format!("{what}: {}", plain::line(&names.join("; ")))),
        ),
    })
}

/// The column for the grades. A table that is no site's gets a new one if it has none.
fn grade_column(
    roster: &Roster,
    table: &Table,
    heading: Option<&str>,
) -> Result<usize, GradebookError> {
    let header = &table.header;
    let all = 0..header.cells.len();
    let title = |column| Some(ASSIGNMENT.captures(&header.cell(column))?[1].to_lowercase());
    let assignments = Vec::from_iter(all.clone().filter(|&column| title(column).is_some()));
    let is_canvas = roster.site == Some(CourseSite::Canvas);
    let fitting = match heading.map(|heading| heading.trim().to_lowercase()) {
        Some(heading) => Vec::from_iter(all.clone().filter(|&column| {
            header.cell(column).to_lowercase() == heading
                || title(column).as_ref() == Some(&heading)
        })),
        None if is_canvas => assignments.clone(),
        None => Vec::from_iter(roster.column(GRADE)),
    };
    match fitting[..] {
        [column] => Ok(column),
        [] if roster.site.is_none() => {
            Ok((table.records.iter().map(|row| row.cells.len())).fold(all.end, usize::max))
        }
        _ => {
            let choices = if is_canvas {
                assignments
            } else {
                all.collect()
            };
            let choices = choices.iter().map(|&at| format!("`{}`", header.cell(at)));
            Err(GradebookError::Column {
                path: roster.path.clone(),
                choices: plain::line(&Vec::from_iter(choices).join(", ")).into(),
            })
        }
    }
}

struct Sheet<'a> {
    roster: &'a Roster,
    table: &'a Table,
    /// That of the grades.
    column: usize,
}

impl Sheet<'_> {
    /// The row and column that hold the most that the student in `record` can get.
    fn maximum_cell<'a>(&'a self, record: &'a Record) -> Option<(&'a Record, usize)> {
        let is_points = |row: &&Record| row.find("Points Possible").is_some();
        match (self.roster.site, self.roster.column(MAXIMUM)) {
            (Some(CourseSite::Canvas), _) => {
                let row = self.table.records.iter().take(3).find(is_points);
                Some((row.unwrap_or(&self.table.header), self.column))
            }
            (_, Some(column)) => Some((record, column)),
            (Some(CourseSite::Moodle), None) => Some((record, self.column + 1)),
            (None, None) => None,
        }
    }

    fn maximum(&self, record: &Record) -> Result<Option<f64>, RosterError> {
        let Some((row, column)) = self.maximum_cell(record) else {
            return Ok(None);
        };
        let text = row.cell(column);
        let marks = text.matches(['.', ',']).count();
        let is_ambiguous = marks == 1
            && text
                .rsplit(['.', ','])
                .next()
                .is_some_and(|it| it.len() == 3);
        match number(&text) {
            Some(maximum) if maximum > 0.0 && !is_ambiguous => Ok(Some(maximum)),
            _ => {
                let text = plain::brief(&text, 40);
                let message = format!(
                    "the maximum grade is `{text}`: it must be a number above 0, such as 100 or 100.00"
                );
                Err(self.roster.error(row.line, message))
            }
        }
    }

    /// That of the maximum, or else of any other number, or else the one that suits the separator.
    fn decimal_mark(&self) -> &'static str {
        let rows = &self.table.records;
        let maximum = rows.first().and_then(|row| self.maximum_cell(row));
        let maximum = maximum.map(|(row, column)| row.cells.get(column).unwrap_or_default());
        let mut cells = maximum
            .into_iter()
            .chain(rows.iter().flat_map(|row| &row.cells));
        let mark = cells.find_map(|cell| Some(NUMBER.captures(cell.trim())?.get(2)?.as_str()));
        match (mark, self.table.separator) {
            (Some(","), _) | (None, b';') => ",",
            _ => ".",
        }
    }

    /// Puts `text` in a record's cell for the grade.
    fn edit(&self, record: &Record, text: &str) -> (Range<usize>, String) {
        let span = self.table.span(&self.roster.text, record, self.column);
        let separator = char::from(self.table.separator);
        let lacking = (self.column + 1).saturating_sub(record.cells.len());
        let is_quoted =
            text.contains([separator, '"']) || self.roster.text[span.clone()].starts_with('"');
        let cell = match is_quoted {
            true => format!("\"{}\"", text.replace('"', "\"\"")),
            false => text.to_owned(),
        };
        (span, separator.to_string().repeat(lacking) + &cell)
    }
}

fn number(text: &str) -> Option<f64> {
    let Some(parts) = NUMBER.captures(text) else {
        return text.parse().ok().filter(|number: &f64| number.is_finite());
    };
    let whole = parts[1].replace(|letter: char| !letter.is_ascii_digit() && letter != '-', "");
    let fraction = parts.get(3).map_or("0", |digits| digits.as_str());
    format!("{whole}.{fraction}").parse().ok()
}

/// Makes edits, which are in order and by places in `text`, to the `bytes` that it was decoded from.
///
/// Each edit starts or ends at a separator or a line's end, and decoding keeps every ASCII
/// character. So counting those finds the place, whatever the other characters are.
fn splice(bytes: &[u8], text: &str, edits: &[(Range<usize>, String)]) -> Vec<u8> {
    let encode: fn(&str) -> Vec<u8> = match bytes {
        [0xff, 0xfe, ..] => |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => |text| text.into(),
    };
    let highest = encode("\x7f");
    let is_ascii = |unit: &[u8]| unit.iter().zip(&highest).all(|(byte, most)| byte <= most);
    let units = bytes
        .chunks(highest.len())
        .zip((0..).step_by(highest.len()));
    let in_bytes = Vec::from_iter(units.filter(|(unit, _)| is_ascii(unit)).map(|(_, at)| at));
    let in_text = Vec::from_iter((0..text.len()).filter(|&at| text.as_bytes()[at].is_ascii()));
    let ascii_before = |place| in_text.partition_point(|&at| at < place);

    let (mut spliced, mut done) = (Vec::new(), 0);
    for (span, cell) in edits {
        let end = *in_bytes.get(ascii_before(span.end)).unwrap_or(&bytes.len());
        let start = match ascii_before(span.start).checked_sub(1) {
            Some(last) if !span.is_empty() => in_bytes[last] + highest.len(),
            _ => end,
        };
        spliced.extend(&bytes[done..start]);
        spliced.extend(encode(cell));
        done = end;
    }
    spliced.extend(&bytes[done..]);
    spliced
}
