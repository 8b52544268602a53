//! `gradebook.csv`: a course site's own file, with the grades filled in.

mod sheet;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::late::Lateness;
use crate::model::Verdict;
use crate::score::Overall;
use crate::submission::roster::{Author, Owner, Roster, RosterError, number};
use crate::{files, plain};

use sheet::Sheet;

#[derive(Debug, thiserror::Error)]
pub(crate) enum GradebookError {
    #[error(transparent)]
    Roster(#[from] RosterError),
    #[error(transparent)]
    File(#[from] std::io::Error),
    #[error("{}: choose the column for the grades with --column: {choices}", path.display())]
    Column { path: PathBuf, choices: String },
    #[error("{} cannot be written back in its code page: save it as CSV UTF-8", .0.display())]
    Encoding(PathBuf),
    #[error("the run's points have no maximum, so they cannot be scaled to the gradebook's")]
    Unbounded,
}

/// What was written.
pub(crate) struct Filled {
    pub(crate) column: String,
    pub(crate) grades: u64,
    pub(crate) warnings: Vec<String>,
    /// What the teacher must know to upload it.
    pub(crate) advice: Vec<String>,
}

/// Why a student is named to the teacher.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Remark {
    Stranger,
    NotInRun,
    MayBeInTeam,
    Scattered,
    MayBeStranger,
    Undecided,
    Unmatched,
    PartlyUnmatched,
    Draft,
    Reopened,
    NotDownloaded,
    Marked,
    Changed,
    Locked,
}

impl Remark {
    fn text(self) -> &'static str {
        match self {
            Self::Stranger => "graded, but not in the gradebook",
            Self::NotInRun => "in the gradebook, but not in the run, so left as they were",
            Self::MayBeInTeam => {
                "may be in a team, which Canvas's files do not say, so left as they were"
            }
            Self::Scattered => {
                "have work in their folder that was graded under another name (run --roster joins it), so left as they were"
            }
            Self::MayBeStranger => {
                "may have handed in work under another name, so left as they were"
            }
            Self::Undecided => "not fully judged (--resume finishes the run), so left as they were",
            Self::Unmatched => {
                "named no program after a problem (rename them, and --regrade), so left as they were"
            }
            Self::PartlyUnmatched => {
                "lack a problem, and have a program that is named after none and was not graded"
            }
            Self::Draft => "have only a draft, which is no submission, so left as they were",
            Self::Reopened => "have a reopened attempt that is still empty, so left as they were",
            Self::NotDownloaded => {
                "have an attempt in Moodle but no files here, as when it is reopened, so left as they were"
            }
            Self::Marked => "marked in the gradebook, so left as they were",
            Self::Changed => "had another grade",
            Self::Locked => "have a grade that Moodle will not change until it is unlocked",
        }
    }
}

/// Writes `roster` to `path`, with the grades in the column called `heading`.
pub(crate) fn write(
    path: &Path,
    overall: &Overall<'_>,
    lateness: &Lateness<'_>,
    roster: &Roster,
    heading: Option<&str>,
) -> Result<Filled, GradebookError> {
    let mut sheet = Sheet::new(roster, heading)?;
    let authors = authors(overall);
    let assignment = roster.assign(&authors)?;
    let has_unknown_members = assignment.has_unknown_members();

    let mut remarks = BTreeMap::<Remark, Vec<String>>::new();
    let mut remark = |remark, who| remarks.entry(remark).or_default().push(who);
    let mut strangers = Vec::<&Author<'_>>::new();
    for (author, owner) in authors.iter().zip(&assignment.owners) {
        if matches!(owner, Owner::Stranger) {
            remark(Remark::Stranger, author.name.to_owned());
            strangers.extend(Some(author).filter(|author| !author.is_absent));
        }
    }
    let scattered = BTreeSet::from_iter(strangers.iter().flat_map(|it| roster.holders(it.name)));
    let saved = fs_err::metadata(&roster.path)?.modified()?;
    let saved = humantime::format_rfc3339_seconds(saved.max(std::time::UNIX_EPOCH)).to_string();
    let mut grades = 0;
    for (place, (student, &work)) in roster.students.iter().zip(&assignment.work).enumerate() {
        let (record, name) = (&sheet.table.records[student.record], student.label());
        if scattered.contains(&place) {
            remark(Remark::Scattered, name);
            continue;
        }
        if work.is_none_or(|author| authors[author].is_absent) {
            if has_unknown_members {
                remark(Remark::MayBeInTeam, name);
                continue;
            }
            if let Some(other) = roster.likeliest(student, &strangers) {
                remark(Remark::MayBeStranger, format!("{name} ({other}?)"));
                continue;
            }
        }
        let Some(author) = work else {
            remark(Remark::NotInRun, name);
            continue;
        };
        let contestant = &overall.contestants[author];
        let Some(points) = contestant.points.filter(|_| !contestant.has_judge_error()) else {
            remark(Remark::Undecided, name);
            continue;
        };
        if contestant.has_ungraded && !contestant.has_program() {
            remark(Remark::Unmatched, name);
            continue;
        } else if contestant.has_ungraded
            && contestant
                .problems
                .iter()
                .any(|it| it.verdict == Some(Verdict::Missing))
        {
            remark(Remark::PartlyUnmatched, name.clone());
        }
        let points = points - lateness.deduction(contestant.name, points);
        let was = record.cell(sheet.column);
        let old_grade = number(&was).map(|(grade, _)| grade);
        // Work that is missing here may have been marked by hand.
        let is_marked = match old_grade {
            Some(grade) => grade > 0.0 && !contestant.has_program(),
            None => was.contains(char::is_alphanumeric),
        };
        if is_marked {
            remark(Remark::Marked, format!("{name} ({was})"));
            continue;
        }
        let grade = match (sheet.maximum(record)?, contestant.max_points) {
            (None, _) => hundredths(points),
            // Moodle skips a grade below 0, or one that rounding takes over the maximum.
            (Some(maximum), Some(most)) if most > 0.0 && roster.worksheet().is_some() => {
                let highest = (maximum * 100.0 + 1e-6).floor() / 100.0;
                hundredths(points / most * maximum).clamp(0.0, highest)
            }
            (Some(maximum), Some(most)) if most > 0.0 => hundredths(points / most * maximum),
            _ => return Err(GradebookError::Unbounded),
        };
        let text = sheet.show(grade);
        if student.is_draft && contestant.has_program() {
            remark(Remark::Draft, format!("{name} (worth {text})"));
            continue;
        }
        // A grade would go to the new attempt, and replace that of the earlier one.
        if student.is_reopened {
            let worth = contestant.has_program().then(|| format!(" (worth {text})"));
            remark(Remark::Reopened, name + &worth.unwrap_or_default());
            continue;
        }
        if student.has_attempt && !student.is_draft && authors[author].is_absent {
            remark(Remark::NotDownloaded, name);
            continue;
        }
        sheet.set(record, sheet.column, &text);
        grades += 1;
        if old_grade == Some(grade) {
            continue;
        }
        if old_grade.is_some() {
            remark(Remark::Changed, format!("{name} ({was} to {text})"));
        }
        let Some(worksheet) = roster.worksheet() else {
            continue;
        };
        if worksheet.is_locked(record) {
            remark(Remark::Locked, name);
        }
        // Moodle skips a grade that it modified after the date in this cell, and reads that date
        // only in English and in its own time zone. The time at which the worksheet was saved lets
        // the grade in, and still protects one that somebody has given since.
        let modified = worksheet.modified.filter(|&column| column > sheet.column);
        if let Some(column) = modified.filter(|_| worksheet.is_dated(record)) {
            sheet.set(record, column, &saved);
        }
    }

    files::write(path, &sheet.to_bytes()?)?;
    let warning = |(remark, names): (&Remark, &Vec<String>)| {
        format!("{}: {}", remark.text(), plain::line(&names.join("; ")))
    };
    Ok(Filled {
        advice: advice(roster, sheet.table.separator),
        column: sheet.heading,
        grades,
        warnings: remarks.iter().map(warning).collect(),
    })
}

pub(super) fn authors<'a>(overall: &Overall<'a>) -> Vec<Author<'a>> {
    let authors = overall.contestants.iter().map(|contestant| Author {
        name: contestant.name,
        id: contestant.id,
        is_absent: !contestant.has_files && !contestant.has_program(),
    });
    authors.collect()
}

fn hundredths(grade: f64) -> f64 {
    // Adding 0 turns -0 into 0.
    (grade * 100.0).round() / 100.0 + 0.0
}

/// The choices in Moodle's upload form that this file needs.
fn advice(roster: &Roster, separator: u8) -> Vec<String> {
    if roster.worksheet().is_none() {
        return Vec::new();
    }
    let mut advice = vec![format!(
        "Moodle skips a grade that has changed there since {} was downloaded, as by an earlier \
         upload. Fill in a new worksheet then, or tick \"Allow updating records that have been \
         modified more recently in Moodle\".",
        roster.path.display()
    )];
    let separator = match separator {
        b',' => "comma",
        b';' => "semicolon",
        _ => "tab",
    };
    let encoding = roster.encoding.name();
    if (separator, encoding) != ("comma", "UTF-8") {
        advice.push(format!(
            "In Moodle's upload form, choose the encoding {encoding} and the separator {separator}."
        ));
    }
    advice
}
