//! A list of students: Moodle's grading worksheet, Canvas's gradebook, or any table of names.

mod assign;
mod columns;
mod enrol;
mod moodle;
mod names;

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::table::{Record, Table};
use crate::{files, plain};

pub(crate) use assign::{Author, Owner};
pub(crate) use columns::{column, number};
pub(crate) use moodle::Worksheet;
use names::{ascii_part, fold, is_one_of, keys};

/// Canvas's rows that are no student's.
const CANVAS_ROWS: &str = "pointspossible studenttest teststudent";
/// What teachers call the rows in which a spreadsheet sums up the class.
const SUMMARY_ROWS: &str = "total totals subtotal grandtotal sum count average averages avg mean \
    classaverage classmean median maximum minimum stdev stddev standarddeviation summe gesamt \
    mittelwert durchschnitt moyenne gemiddelde totaal promedio totale medelvärde итого среднее \
    合计 平均 平均分";
/// These are people's names too, so they are taken for a summary only beside another.
const SUMMARY_NAMES: &str = "max min media";

#[derive(Debug, thiserror::Error)]
pub(crate) enum RosterError {
    #[error(transparent)]
    File(#[from] io::Error),
    #[error("{} has no students: save it as CSV, with names under the heading `name` or `id`", .0.display())]
    NoStudents(PathBuf),
    #[error("{}: line {line}: {message}", path.display())]
    Line {
        path: PathBuf,
        line: u64,
        message: String,
    },
    #[error("{} has none of the students ({names}) by ID or name: is it this class's?", path.display())]
    OtherClass { path: PathBuf, names: String },
}

pub(crate) enum CourseSite {
    Moodle(Worksheet),
    Canvas,
}

pub(crate) struct Roster {
    pub path: PathBuf,
    pub text: String,
    pub encoding: &'static Encoding,
    has_byte_order_mark: bool,
    /// None for a bare list of names.
    pub table: Option<Table>,
    pub site: Option<CourseSite>,
    pub students: Vec<Student>,
    /// The students that each of the [`keys`] of a name, or an ID or login, may stand for.
    by_key: HashMap<String, BTreeSet<usize>>,
    /// The same for the [`ascii_part`] of each garbled name.
    by_ascii_key: HashMap<String, BTreeSet<usize>>,
}

#[derive(Default)]
pub(crate) struct Student {
    /// Empty where grading is anonymous.
    pub name: String,
    pub id: Option<String>,
    /// None unless the roster says who was late, as Moodle's worksheet does.
    pub late: Option<bool>,
    /// Whether their files are a draft, which they have not submitted for grading.
    pub is_draft: bool,
    /// Whether they have been given a new attempt, and have not used it yet.
    pub is_reopened: bool,
    /// Whether Moodle has a date for their submission. In any language, a reopened one has.
    pub has_attempt: bool,
    /// Its place in the table's records.
    pub record: usize,
    line: u64,
    /// What else a file may be named after: logins, and mail addresses up to the `@`.
    aliases: Vec<String>,
    /// The cells that may name their team.
    teams: Vec<String>,
}

impl Student {
    /// A spreadsheet saves `?` for each letter that its code page lacks.
    fn has_lost_letters(&self) -> bool {
        self.name.contains(['?', char::REPLACEMENT_CHARACTER])
    }

    pub fn has_readable_name(&self) -> bool {
        !self.name.is_empty() && !self.has_lost_letters()
    }

    pub fn label(&self) -> String {
        let id = self.id.clone().filter(|_| self.name.is_empty());
        id.unwrap_or_else(|| self.name.clone())
    }
}

impl Roster {
    pub fn read(path: &Path) -> Result<Self, RosterError> {
        let bytes = files::read(path)?;
        let (text, encoding) = files::decode_text(&bytes);
        let table = Table::parse_by(&text, |row, below| {
            2 * columns::count_known(row) + usize::from(moodle::may_be_header(row, below))
        });
        let site = table.as_ref().and_then(site);
        let students = match &table {
            Some(table) => students(table, site.as_ref()),
            None => bare_names(&text),
        };
        let mut roster = Self {
            path: path.into(),
            text: text.into_owned(),
            encoding,
            has_byte_order_mark: Encoding::for_bom(&bytes).is_some(),
            table,
            site,
            students: without_summaries(students),
            by_key: HashMap::new(),
            by_ascii_key: HashMap::new(),
        };
        if roster.students.is_empty() {
            return Err(RosterError::NoStudents(path.into()));
        }
        let mut lines = HashMap::new();
        for (place, student) in roster.students.iter().enumerate() {
            let identity = student.id.as_ref().unwrap_or(&student.name);
            if let Some(first) = lines.insert(identity, student.line) {
                let message =
                    format!("`{identity}` is in line {first} too: give each student an `id`");
                return Err(roster.error(student.line, message));
            }
            let aliases = student.aliases.iter().map(|alias| fold(alias));
            for key in keys(&student.name).into_iter().chain(aliases) {
                roster.by_key.entry(key).or_default().insert(place);
            }
            if roster.may_be_garbled(student) {
                for key in keys(&ascii_part(&student.name)) {
                    roster.by_ascii_key.entry(key).or_default().insert(place);
                }
            }
        }
        roster.by_key.remove("");
        Ok(roster)
    }

    /// Whether the letters of a name that are not ASCII may be wrong: a file does not say which
    /// code page it is in.
    fn may_be_garbled(&self, student: &Student) -> bool {
        let is_code_page = ![UTF_8, UTF_16LE, UTF_16BE].contains(&self.encoding);
        student.has_lost_letters() || is_code_page && !student.name.is_ascii()
    }

    /// `text` as this file would store it; None if its code page lacks a letter.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let text = match self.has_byte_order_mark {
            true => format!("\u{feff}{text}"),
            false => text.to_owned(),
        };
        let units = text.encode_utf16();
        if self.encoding == UTF_16LE {
            Some(units.flat_map(u16::to_le_bytes).collect())
        } else if self.encoding == UTF_16BE {
            Some(units.flat_map(u16::to_be_bytes).collect())
        } else {
            let (bytes, _, has_lost_letters) = self.encoding.encode(&text);
            (!has_lost_letters).then(|| bytes.into_owned())
        }
    }

    pub fn error(&self, line: u64, message: impl AsRef<str>) -> RosterError {
        let (path, message) = (self.path.clone(), plain::line(message.as_ref()).into());
        RosterError::Line {
            path,
            line,
            message,
        }
    }

    pub fn worksheet(&self) -> Option<&Worksheet> {
        match &self.site {
            Some(CourseSite::Moodle(worksheet)) => Some(worksheet),
            _ => None,
        }
    }

    pub fn is_canvas(&self) -> bool {
        matches!(self.site, Some(CourseSite::Canvas))
    }

    /// Whether a file of this name would be a student's.
    pub(super) fn knows(&self, name: &str) -> bool {
        !self.called(name).is_empty()
    }

    /// The students who have this name, ID or login.
    fn called(&self, name: &str) -> BTreeSet<usize> {
        let look_up = |index: &HashMap<String, BTreeSet<usize>>, name: &str| {
            let places = keys(name).into_iter().filter_map(|key| index.get(&key));
            BTreeSet::from_iter(places.flatten().copied())
        };
        match look_up(&self.by_key, name) {
            none if none.is_empty() && !name.is_ascii() => {
                look_up(&self.by_ascii_key, &ascii_part(name))
            }
            places => places,
        }
    }
}

/// Canvas's row of each assignment's maximum.
pub(crate) fn points_possible(table: &Table) -> Option<&Record> {
    let is_points = |row: &&Record| column(row, "pointspossible").is_some();
    table.records.iter().take(3).find(is_points)
}

fn site(table: &Table) -> Option<CourseSite> {
    let has = |heading| column(&table.header, heading).is_some();
    match has("id") && (has("sisloginid") || points_possible(table).is_some()) {
        true => Some(CourseSite::Canvas),
        false => Worksheet::of(table).map(CourseSite::Moodle),
    }
}

fn students(table: &Table, site: Option<&CourseSite>) -> Vec<Student> {
    let (names, ids) = (columns::names(&table.header), columns::ids(&table.header));
    let students = table.records.iter().enumerate().map(|(record, row)| {
        let name = match names[..] {
            // A lone column's `Lee, Ann` is seldom quoted.
            [_] if table.header.cells.len() == 1 => Vec::from_iter(&row.cells).join(","),
            // `Name` beside `Surname` may be the first name or the whole one.
            [first, last] if row.cell(first).contains(&format!(" {}", row.cell(last))) => {
                row.cell(first)
            }
            _ => Vec::from_iter(names.iter().map(|&at| row.cell(at))).join(" "),
        };
        let ids = Vec::from_iter(ids.iter().map(|&at| columns::identifier(row.cell(at))));
        let mut student = Student {
            name,
            id: ids.first().filter(|id| !id.is_empty()).cloned(),
            record,
            line: row.line,
            aliases: Vec::from_iter(
                ids.iter()
                    .filter_map(|id| Some(id.split('@').next()?.into())),
            ),
            ..Student::default()
        };
        if let Some(CourseSite::Moodle(worksheet)) = site {
            worksheet.describe(row, &mut student);
        }
        student.name = Vec::from_iter(student.name.split_whitespace()).join(" ");
        student
    });
    let is_somebody = |student: &Student| {
        let is_heading = table.records[student.record].cells == table.header.cells;
        let is_unlisted = site.is_some() && student.id.is_none();
        let label = student.label();
        // A remark under the table lies in the first column, which may be that of the IDs.
        let is_remark = student.name.is_empty() && label.contains(char::is_whitespace);
        let is_canvas_row = is_one_of(&label, CANVAS_ROWS);
        !(label.is_empty() || is_heading || is_unlisted || is_remark || is_canvas_row)
    };
    students.filter(is_somebody).collect()
}

fn without_summaries(mut students: Vec<Student>) -> Vec<Student> {
    // Whoever has both a name and an ID is a student, however they are called.
    let is_called = |student: &Student, labels| {
        (student.id.is_none() || student.name.is_empty()) && is_one_of(&student.label(), labels)
    };
    let is_summary = |it: &Student| is_called(it, SUMMARY_ROWS) || is_called(it, SUMMARY_NAMES);
    let last_student = students.iter().rposition(|it| !is_summary(it));
    let below = last_student.map_or(0, |last| last + 1);
    if students.len() - below > 1 {
        students.truncate(below);
    }
    students.retain(|student| !is_called(student, SUMMARY_ROWS));
    students
}

/// A name on each line. None if the lines look like a table's rows, or like no text.
fn bare_names(text: &str) -> Vec<Student> {
    let is_name = |line: &str| !line.contains([';', '\t', '\0']) && line.matches(',').count() < 2;
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let names = lines.map(|line| line.trim().trim_matches('"')).zip(1..);
    let students = names
        .filter(|(name, _)| !name.is_empty())
        .map(|(name, line)| {
            let name = is_name(name).then(|| name.to_owned())?;
            Some(Student {
                name,
                line,
                ..Student::default()
            })
        });
    students.collect::<Option<_>>().unwrap_or_default()
}
