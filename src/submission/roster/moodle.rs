//! Moodle's grading worksheet in any language.
//!
//! Its headings and words are translated, but `mod/assign/gradingtable.php` lays every one out alike:
//! the participant, their name and identity fields unless grading is anonymous, the status, perhaps
//! dates, a team and a marker, then the grade, its maximum, whether it can be changed, and the times
//! at which the submission and the grade were last modified.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Student;
use super::columns::{self, column, number};
use super::names::is_one_of;
use crate::table::{Record, Table};

const STATUS: &str = "status stato statut estado estat egoera būsena durum статус κατάσταση 状态 \
    ステータス 상태 الحالة حالت";
const NO: &str = "no nein non nee nej não nu ne ez hayır όχι нет ні 否 아니오 لا نہیں";
/// The status of a new attempt to which nothing has been added yet.
const REOPENED: &str = "reopened erneutgeöffnet rouvert reabierto reaberto riaperto heropend återöppnad \
    vėlatidarytas dibukakembali";
/// What joins the parts of a status, such as `Submitted for grading - 2 hours late - Graded`.
const STATUS_PARTS: &str = " - ";
/// The narrowest worksheet that Moodle writes.
const FEWEST_COLUMNS: usize = 6;

/// `Participant 123`.
static PARTICIPANT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\p{L}\D+?)\s*([1-9][0-9]*)$").unwrap());
/// A year or a time of day, which a date has and a delay has not.
static DATE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\d{4}|\d:\d\d").unwrap());

/// Where a worksheet's columns are.
pub(crate) struct Worksheet {
    /// `Participant`, which is also everybody's name in an anonymous download.
    pub(super) participant: String,
    id: usize,
    /// None where the name is under a known heading, or grading is anonymous.
    name: Option<usize>,
    status: Option<usize>,
    /// Those that may name a team.
    teams: Range<usize>,
    /// None if the layout leaves it open.
    pub grade: Option<usize>,
    pub maximum: Option<usize>,
    /// When the submission was last modified.
    submitted: Option<usize>,
    /// When the grade was last modified.
    pub modified: Option<usize>,
}

/// Whether `row` lies above a worksheet's first participant.
pub(super) fn may_be_header(row: &Record, below: &[Record]) -> bool {
    let is_participant = |row: &Record| row.cells.len() > 3 && PARTICIPANT.is_match(&row.cell(0));
    row.cells.len() > 3 && !is_participant(row) && below.first().is_some_and(is_participant)
}

impl Worksheet {
    pub(super) fn of(table: &Table) -> Option<Self> {
        let header = &table.header;
        let identifier = column(header, "identifier");
        let id = identifier.unwrap_or(0);
        let word = |row: &Record| Some(PARTICIPANT.captures(&row.cell(id))?[1].to_owned());
        let participant = table.records.iter().take(3).find_map(word)?;
        let rows = Vec::from_iter(table.records.iter().filter(|row| word(row).is_some()));
        // Logins such as `alee2` and `bwu7` differ in their letters too.
        if rows
            .iter()
            .any(|row| word(row).as_ref() != Some(&participant))
        {
            return None;
        }
        let maximum = column(header, "maximumgrade").or_else(|| maximum_by_layout(header, &rows));
        if identifier.or(maximum).is_none() && header.cells.len() <= FEWEST_COLUMNS {
            return None;
        }
        let grade = column(header, "grade").or_else(|| maximum?.checked_sub(1));
        let before_grade = grade.unwrap_or(header.cells.len());

        let names = columns::names(header);
        let has_parts = |&at: &usize| rows.iter().any(|row| row.cell(at).contains(STATUS_PARTS));
        let named_status = column(header, STATUS);
        let status = named_status.or_else(|| {
            // Under an English `Identifier`, a status would have its English heading.
            let last = (1..grade?).next_back().filter(|_| identifier.is_none())?;
            let status = (2..last).find(has_parts).unwrap_or(last);
            Some(status).filter(|status| !names.contains(status))
        });
        let has_name = names.is_empty() && identifier.is_none() && status > Some(1);
        let is_bracketed = |&at: &usize| header.cell(at).contains(['(', '（']);
        let mut dates = (before_grade..header.cells.len()).filter(is_bracketed);
        let modified = dates.next_back();
        Some(Self {
            participant,
            id,
            name: has_name.then_some(1),
            status,
            teams: named_status.unwrap_or(1) + 1..before_grade,
            grade,
            maximum,
            submitted: dates.next(),
            modified,
        })
    }

    /// Adds what a worksheet's `row` says of its student.
    pub(super) fn describe(&self, row: &Record, student: &mut Student) {
        let identifier = row.cell(self.id);
        student.id = (PARTICIPANT.captures(&identifier)).map(|parts| parts[2].to_owned());
        student.aliases.extend(student.id.clone());
        if let Some(name) = self.name {
            student.name = row.cell(name);
        }
        student.teams = self.teams.clone().map(|at| row.cell(at)).collect();
        if let Some(status) = self.status.map(|at| row.cell(at)) {
            let mut parts = status.split(STATUS_PARTS);
            let state = parts.next().unwrap_or_default();
            // In each language only a draft's status has brackets: `Draft (not submitted)`.
            student.is_draft = state.contains(['(', '（']);
            student.is_reopened = is_one_of(state, REOPENED);
            // Of the other parts, only a delay and the date of an extension have a number.
            let is_delay = |part: &str| part.contains(char::is_numeric) && !DATE.is_match(part);
            // A reopened attempt's delay is that of the reopening.
            student.late = Some(!student.is_reopened && parts.any(is_delay));
        }
        student.has_attempt = (self.submitted).is_some_and(|at| DATE.is_match(&row.cell(at)));
    }

    /// Whether Moodle will refuse a grade for the student in `row`. The answer to `Grade can be
    /// changed` follows the maximum, or the state of the marking workflow after that.
    pub fn is_locked(&self, row: &Record) -> bool {
        let is_no = |at| is_one_of(&row.cell(at), NO);
        self.maximum
            .is_some_and(|at| is_no(at + 1) || is_no(at + 2))
    }

    /// Whether the student in `row` had a grade's record when the worksheet was downloaded.
    pub fn is_dated(&self, row: &Record) -> bool {
        self.modified.is_some_and(|at| DATE.is_match(&row.cell(at)))
    }
}

/// The only column that has one number above 0 in every row, and follows one of grades or blanks.
fn maximum_by_layout(header: &Record, rows: &[&Record]) -> Option<usize> {
    let value = |row: &Record, at: usize| number(&row.cell(at)).map(|(value, _)| value);
    let mut fitting = (3..header.cells.len()).filter(|&at| {
        value(rows[0], at).is_some_and(|maximum| {
            let is_grade = |row: &Record| {
                row.cell(at - 1).is_empty() || value(row, at - 1).is_some_and(|it| it <= maximum)
            };
            maximum > 0.0
                && rows.iter().all(|row| value(row, at) == Some(maximum))
                && rows.iter().any(|row| is_grade(row))
        })
    });
    // Grades that all students share look like a maximum after a blank column, such as a marker's.
    match (fitting.next(), fitting.next(), fitting.next()) {
        (Some(only), None, _) => Some(only),
        (Some(grade), Some(maximum), None) if grade + 1 == maximum => Some(maximum),
        _ => None,
    }
}
