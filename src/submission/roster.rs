//! A list of students: Moodle's grading worksheet, Canvas's gradebook, or any table of names.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::table::{Record, Table};
use crate::{files, plain};

// Headings, as `fold` gives them, the likeliest first. Moodle's are translated.
#[rustfmt::skip]
const NAME: &[&str] = &[
    "fullname", "studentname", "student", "name", "names", "solver", "vollstandigername",
    "nomcomplet", "nombrecompleto", "nomecompleto", "volledigenaam",
];
const FIRST_NAME: &[&str] = &["firstname", "givenname", "first", "vorname", "prenom"];
#[rustfmt::skip]
const LAST_NAME: &[&str] = &["lastname", "surname", "familyname", "last", "nachname", "nom", "name"];
#[rustfmt::skip]
const ID: &[&str] = &[
    "identifier", "id", "identifiant", "identificador", "studentid", "userid", "idnumber",
    "studentnumber", "sisuserid", "username", "login", "sisloginid", "email", "emailaddress",
];
/// Rows that are nobody: Canvas's, and a spreadsheet's.
const NOBODY: &[&str] = &[
    "pointspossible",
    "studenttest",
    "teststudent",
    "total",
    "average",
];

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

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum CourseSite {
    Moodle,
    Canvas,
}

pub(crate) struct Roster {
    pub path: PathBuf,
    /// The file as it is stored, and as text.
    pub bytes: Vec<u8>,
    pub text: String,
    /// None for a bare list of names.
    pub table: Option<Table>,
    pub site: Option<CourseSite>,
    pub students: Vec<Student>,
    /// The students that each of the [`keys`] of a name, or an ID or login, may stand for.
    by_key: HashMap<String, BTreeSet<usize>>,
}

#[derive(Default)]
pub(crate) struct Student {
    /// Empty where grading is anonymous.
    pub name: String,
    pub id: Option<String>,
    pub late: bool,
    /// Its place in the table's records.
    pub record: usize,
    line: u64,
    /// What else a file may be named after: logins, and mail addresses up to the `@`.
    aliases: Vec<String>,
}

impl Student {
    pub fn has_readable_name(&self) -> bool {
        !self.name.is_empty() && !self.name.contains(char::REPLACEMENT_CHARACTER)
    }

    pub fn label(&self) -> String {
        let id = self.id.clone().filter(|_| self.name.is_empty());
        id.unwrap_or_else(|| self.name.clone())
    }
}

impl Roster {
    pub fn read(path: &Path) -> Result<Self, RosterError> {
        let bytes = files::read(path)?;
        let text = gradebench_checkers::decode(&bytes).into_owned();
        let is_header = |row: &Record| {
            [NAME, LAST_NAME, ID]
                .iter()
                .any(|it| column(row, it).is_some())
        };
        let table = Table::parse(&text, is_header);
        let site = table.as_ref().and_then(site);
        let students = match &table {
            Some(table) => students(table, site),
            None => bare_names(&text),
        };
        if students.is_empty() {
            return Err(RosterError::NoStudents(path.into()));
        }
        let mut roster = Self {
            path: path.into(),
            bytes,
            text,
            table,
            site,
            students,
            by_key: HashMap::new(),
        };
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
        }
        roster.by_key.remove("");
        Ok(roster)
    }

    pub fn error(&self, line: u64, message: impl AsRef<str>) -> RosterError {
        let (path, message) = (self.path.clone(), plain::line(message.as_ref()).into());
        RosterError::Line {
            path,
            line,
            message,
        }
    }

    /// The column under the first of `headings`, which are in lower case and without spaces.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        column(&self.table.as_ref()?.header, headings)
    }

    /// Whether a file of this name would be a student's.
    pub(super) fn knows(&self, name: &str) -> bool {
        !self.called(name).is_empty()
    }

    fn called(&self, name: &str) -> BTreeSet<usize> {
        let places = keys(name)
            .into_iter()
            .filter_map(|key| self.by_key.get(&key));
        places.flatten().copied().collect()
    }

    /// The student of each author, who has a name and perhaps an ID. Nobody is given twice.
    pub fn assign(
        &self,
        authors: &[(&str, Option<&str>)],
    ) -> Result<Vec<Option<usize>>, RosterError> {
        let ids = self.students.iter().map(|student| student.id.as_deref());
        let by_id = HashMap::<_, _>::from_iter(ids.zip(0_usize..));
        let mut places = Vec::from_iter(authors.iter().map(|&(name, id)| {
            let place = *by_id.get(&id).filter(|_| id.is_some())?;
            // A team's number at Moodle, or another list's, may be some student's by chance.
            let (name, mut words) = (fold(name), words(&self.students[place].name));
            words.retain(|word| word.len() > 1);
            let is_anonymous =
                words.is_empty() || Some(name.trim_start_matches("participant")) == id;
            let agrees = is_anonymous || words.iter().any(|word| name.contains(word));
            (agrees || self.site == Some(CourseSite::Canvas)).then_some(place)
        }));
        let taken = BTreeSet::from_iter(places.iter().flatten().copied());
        // Where the IDs are the site's, one that is not listed is a namesake's.
        let ids_decide = self.site.is_some() && !taken.is_empty();
        let mut owners = HashMap::new();
        for (&(name, id), place) in authors.iter().zip(&mut places) {
            if place.is_none() && !(ids_decide && id.is_some()) {
                *place = self.only_student(name, &taken)?;
            }
            if let Some(place) = *place
                && let Some(other) = owners.insert(place, name)
            {
                let message = format!("both `{other}` and `{name}` may be this student's work");
                return Err(self.error(self.students[place].line, message));
            }
        }
        // The student would get nothing for what may well be their work.
        for (&(name, id), _) in authors.iter().zip(&places).filter(|(_, it)| it.is_none()) {
            let place = by_id
                .get(&id)
                .filter(|it| id.is_some() && !owners.contains_key(it));
            if let Some(student) = place.map(|&place| &self.students[place]) {
                let message = format!(
                    "`{}` has the ID of the work by `{name}`: if it is theirs, give both one name",
                    student.name
                );
                return Err(self.error(student.line, message));
            }
        }
        if owners.len() < authors.len() {
            let mut left =
                (self.students.iter().zip(0..)).filter(|(_, at)| !owners.contains_key(at));
            if let Some((student, _)) =
                left.find(|(it, _)| it.name.contains(char::REPLACEMENT_CHARACTER))
            {
                let message = format!(
                    "`{}` is not UTF-8: save the file as CSV UTF-8",
                    student.name
                );
                return Err(self.error(student.line, message));
            }
            if owners.is_empty() {
                let names = plain::some_of(&Vec::from_iter(authors.iter().map(|(name, _)| name)));
                let path = self.path.clone();
                return Err(RosterError::OtherClass { path, names });
            }
        }
        Ok(places)
    }

    fn only_student(
        &self,
        name: &str,
        taken: &BTreeSet<usize>,
    ) -> Result<Option<usize>, RosterError> {
        let mut places = Vec::from_iter(self.called(name).difference(taken).copied());
        let is_exact = |&place: &usize| self.students[place].name.nfc().eq(name.nfc());
        if places.iter().any(is_exact) {
            places.retain(is_exact);
        }
        match places[..] {
            [first, second, ..] => {
                let [first, second] = [first, second].map(|place| self.students[place].line);
                let message = format!(
                    "`{name}` may be this student or the one in line {first}: name the work after an ID"
                );
                Err(self.error(second, message))
            }
            _ => Ok(places.pop()),
        }
    }
}

fn column(header: &Record, headings: &[&str]) -> Option<usize> {
    let find = |heading: &&str| header.cells.iter().position(|cell| fold(cell) == *heading);
    headings.iter().find_map(find)
}

/// The number in Moodle's `Participant 123`, in any language.
fn participant(identifier: &str) -> Option<&str> {
    let word = identifier.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let is_word = word.len() > 3 && !word.contains(|letter: char| letter.is_ascii_digit());
    Some(&identifier[word.len()..]).filter(|number| is_word && !number.is_empty())
}

fn site(table: &Table) -> Option<CourseSite> {
    let has = |headings| column(&table.header, headings).is_some();
    let is_points = |row: &Record| row.cells.iter().any(|cell| fold(cell) == NOBODY[0]);
    if has(&["id"]) && (has(&["sisloginid"]) || table.records.iter().take(3).any(is_points)) {
        return Some(CourseSite::Canvas);
    }
    let id = column(&table.header, ID)?;
    let is_worksheet = has(&["identifier"]) || id == 0 && table.header.cells.len() >= 7;
    let mut first = table.records.iter().take(3).map(|row| row.cell(id));
    (is_worksheet && first.any(|id| participant(&id).is_some())).then_some(CourseSite::Moodle)
}

fn students(table: &Table, site: Option<CourseSite>) -> Vec<Student> {
    let column = |headings| column(&table.header, headings);
    let name = match (column(FIRST_NAME), column(LAST_NAME), column(NAME)) {
        (Some(first), Some(last), _) => vec![first, last],
        (.., last, whole) => Vec::from_iter(whole.or(last)),
    };
    let ids = Vec::from_iter(ID.chunks(1).filter_map(column));
    let status = column(&["status"]);
    let students = table.records.iter().enumerate().map(|(record, row)| {
        let name = match table.header.cells.len() {
            // A lone column's `Lee, Ann` is seldom quoted.
            1 if !name.is_empty() => Vec::from_iter(&row.cells).join(","),
            _ => Vec::from_iter(name.iter().map(|&at| row.cell(at))).join(" "),
        };
        let mut id = ids.first().map(|&at| row.cell(at)).unwrap_or_default();
        // A spreadsheet may have taken it for a quantity.
        if let Some((whole, zeros)) = id.split_once(['.', ','])
            && whole.parse::<u64>().is_ok()
            && zeros.bytes().all(|digit| digit == b'0')
        {
            id.truncate(whole.len());
        }
        let mut late = false;
        if site == Some(CourseSite::Moodle) {
            id = participant(&id).unwrap_or_default().to_owned();
            late = status.is_some_and(|at| words(&row.cell(at)).contains(&"late".into()));
        }
        let cells = ids.iter().map(|&at| row.cell(at)).chain([id.clone()]);
        Student {
            name: Vec::from_iter(name.split_whitespace()).join(" "),
            id: Some(id).filter(|id| !id.is_empty()),
            late,
            record,
            line: row.line,
            aliases: (cells.filter_map(|cell| Some(cell.split('@').next()?.to_owned()))).collect(),
        }
    });
    let is_somebody = |student: &Student| {
        let is_heading = table.records[student.record].cells == table.header.cells;
        let is_unlisted = site.is_some() && student.id.is_none();
        let is_nobody = NOBODY.contains(&&*fold(&student.label()));
        !(student.label().is_empty() || is_heading || is_unlisted || is_nobody)
    };
    students.filter(is_somebody).collect()
}

/// A name on each line. None if the lines look like a table's rows, or like no text.
fn bare_names(text: &str) -> Vec<Student> {
    let is_name = |line: &str| !line.contains([';', '\t', '\0']) && line.matches(',').count() < 2;
    let lines = text
        .lines()
        .map(|line| line.trim().trim_matches('"'))
        .zip(1..);
    let students = lines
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

/// A text's words, in lower case and without accents.
fn words(text: &str) -> Vec<String> {
    let plain = text.nfkd().filter(|&letter| !is_combining_mark(letter));
    let plain = String::from_iter(plain).to_lowercase();
    let words = plain.split(|letter: char| !letter.is_alphanumeric());
    (words.filter(|word| !word.is_empty()).map(String::from)).collect()
}

fn fold(text: &str) -> String {
    words(text).concat()
}

/// A name's words run together, starting from each: `Lee, Ann`, `ann_lee` and `leeann` meet.
fn keys(name: &str) -> Vec<String> {
    let words = words(name);
    let starting = |at| [&words[at..], &words[..at]].concat().concat();
    (0..words.len().min(8)).map(starting).collect()
}
