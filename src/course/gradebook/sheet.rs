//! The cells of a gradebook: which column takes the grades, their maximum, and how they are written.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::GradebookError;
use crate::plain;
use crate::submission::roster::{Roster, RosterError, column, number, points_possible};
use crate::table::{Record, Table};

// The headings of a table that is no site's, the likeliest first.
const GRADE: &str = "grade bewertung calificación cijfer valutazione voto betyg nota оценка 成绩 \
    points score mark";
const MAXIMUM: &str = "maximumgrade maxgrade maxpoints maximum outof";

/// Canvas's heading for an assignment: `Title (NUMBER)`.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(.*) \([0-9]+\)$").unwrap());
/// What the heading of a maximum has in it, in most languages.
static MAXIMUM_WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\bm[aáà]x|massim|bestwert|макс|最高|最大").unwrap());

pub(super) struct Sheet<'a> {
    roster: &'a Roster,
    pub(super) table: &'a Table,
    /// The column of the grades, and its heading.
    pub(super) column: usize,
    pub(super) heading: String,
    maximum: Maximum<'a>,
    decimal_mark: char,
    /// New text for parts of the roster's.
    edits: Vec<(Range<usize>, String)>,
}

/// Where the most that a student can get is written.
enum Maximum<'a> {
    Nowhere,
    /// In this column of their own row.
    Column(usize),
    /// In this row, above the grades.
    Row(&'a Record),
}

impl<'a> Sheet<'a> {
    /// Opens the column called `heading`, or else the one that is meant for grades.
    pub(super) fn new(roster: &'a Roster, heading: Option<&str>) -> Result<Self, GradebookError> {
        let no_header = || RosterError::NoStudents(roster.path.clone());
        let table = roster.table.as_ref().ok_or_else(no_header)?;
        let grades = grade_column(roster, table, heading)?;
        let maximum = if roster.is_canvas() {
            Maximum::Row(points_possible(table).unwrap_or(&table.header))
        } else if let Some(worksheet) = roster.worksheet() {
            Maximum::Column(worksheet.maximum.unwrap_or(grades + 1))
        } else {
            let all = 0..table.header.cells.len();
            let named =
                Vec::from_iter(all.filter(|&at| MAXIMUM_WORD.is_match(&table.header.cell(at))));
            let next = Some(grades + 1).filter(|next| named.contains(next));
            // Beside a column that the user chose, a lone maximum may be another assignment's.
            let is_only = named.len() == 1 && Some(grades) == column(&table.header, GRADE);
            let only = named.first().copied().filter(|_| is_only);
            (next.or(column(&table.header, MAXIMUM)).or(only))
                .map_or(Maximum::Nowhere, Maximum::Column)
        };
        let mut sheet = Self {
            roster,
            table,
            column: grades,
            heading: table.header.cell(grades),
            maximum,
            decimal_mark: '.',
            edits: Vec::new(),
        };
        sheet.decimal_mark = sheet.find_decimal_mark();
        if sheet.heading.is_empty() {
            sheet.heading = heading.unwrap_or("Grade").to_owned();
            let cell = plain::cell(&sheet.heading).into_owned();
            sheet.set(&table.header, grades, &cell);
        }
        Ok(sheet)
    }

    /// The row and the text of the cell with the most that the student in `record` can get.
    fn maximum_cell(&self, record: &'a Record) -> Option<(&'a Record, String)> {
        match self.maximum {
            Maximum::Nowhere => None,
            Maximum::Column(column) => Some((record, record.cell(column))),
            Maximum::Row(row) => Some((row, row.cell(self.column))),
        }
    }

    /// The mark that a spreadsheet uses for decimals where it uses this file's separator.
    fn usual_mark(&self) -> char {
        if self.table.separator == b';' {
            ','
        } else {
            '.'
        }
    }

    pub(super) fn maximum(&self, record: &'a Record) -> Result<Option<f64>, RosterError> {
        let Some((row, text)) = self.maximum_cell(record) else {
            return Ok(None);
        };
        // Moodle never groups thousands, so there `10,000` is ten.
        let may_group_thousands = |mark: char| {
            let is_usual = mark == self.usual_mark() && self.table.separator != b'\t';
            let has_three_digits = text
                .split_once(['.', ','])
                .is_some_and(|it| it.1.len() == 3);
            has_three_digits && !is_usual && self.roster.worksheet().is_none()
        };
        match number(&text) {
            Some((most, mark)) if most > 0.0 && !mark.is_some_and(may_group_thousands) => {
                Ok(Some(most))
            }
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
    fn find_decimal_mark(&self) -> char {
        let rows = self.roster.students.iter();
        let rows = rows.map(|student| &self.table.records[student.record]);
        let maximum = rows
            .clone()
            .take(1)
            .filter_map(|row| self.maximum_cell(row));
        let others = rows.flat_map(|row| (0..row.cells.len()).map(|at| row.cell(at)));
        let mut cells = maximum.map(|(_, text)| text).chain(others);
        match cells.find_map(|cell| number(&cell)?.1) {
            Some(',') => ',',
            Some(_) => '.',
            None => self.usual_mark(),
        }
    }

    /// A grade as this file writes numbers.
    pub(super) fn show(&self, grade: f64) -> String {
        format!("{grade:.2}").replace('.', &self.decimal_mark.to_string())
    }

    /// Puts `text` in a cell. Cells must be set in the order in which the file has them.
    pub(super) fn set(&mut self, record: &Record, column: usize, text: &str) {
        let span = self.table.span(&self.roster.text, record, column);
        let separator = char::from(self.table.separator);
        let lacking = (column + 1).saturating_sub(record.cells.len());
        let was_quoted = self.roster.text[span.clone()].starts_with('"');
        let cell = match was_quoted || text.contains([separator, '"']) {
            true => format!("\"{}\"", text.replace('"', "\"\"")),
            false => text.to_owned(),
        };
        let padding = separator.to_string().repeat(lacking);
        self.edits.push((span, padding + &cell));
    }

    /// The file with the cells that were set, and every other byte as it was.
    pub(super) fn to_bytes(&self) -> Result<Vec<u8>, GradebookError> {
        let (original, mut text, mut done) = (&self.roster.text, String::new(), 0);
        for (span, cell) in &self.edits {
            text.extend([&original[done..span.start], cell]);
            done = span.end;
        }
        text += &original[done..];
        let unwritable = || GradebookError::Encoding(self.roster.path.clone());
        self.roster.encode(&text).ok_or_else(unwritable)
    }
}

/// The column for the grades. A table that is no site's gets a new one if it has none.
fn grade_column(
    roster: &Roster,
    table: &Table,
    heading: Option<&str>,
) -> Result<usize, GradebookError> {
    let header = &table.header;
    let title = |column| Some(ASSIGNMENT.captures(&header.cell(column))?[1].to_lowercase());
    let mut choices = Vec::from_iter(0..header.cells.len());
    if roster.is_canvas() {
        choices.retain(|&column| title(column).is_some());
    }
    let fitting = match (heading, roster.worksheet()) {
        (Some(heading), _) => {
            let heading = heading.trim().to_lowercase();
            Vec::from_iter((0..header.cells.len()).filter(|&column| {
                header.cell(column).to_lowercase() == heading
                    || title(column).as_ref() == Some(&heading)
            }))
        }
        (None, Some(worksheet)) => Vec::from_iter(worksheet.grade),
        (None, None) if roster.is_canvas() => choices.clone(),
        (None, None) => Vec::from_iter(column(header, GRADE)),
    };
    match fitting[..] {
        [column] => Ok(column),
        [] if roster.site.is_none() => {
            let widths = table.records.iter().map(|row| row.cells.len());
            Ok(widths.fold(header.cells.len(), usize::max))
        }
        _ => {
            let choices = choices.iter().map(|&at| format!("`{}`", header.cell(at)));
            Err(GradebookError::Column {
                path: roster.path.clone(),
                choices: plain::line(&Vec::from_iter(choices).join(", ")).into(),
            })
        }
    }
}
