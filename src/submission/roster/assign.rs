//! Finding whose work each submission is.

use std::collections::{BTreeSet, HashMap};

use unicode_normalization::UnicodeNormalization;

use super::names::{agree, ascii_part, fold, resemblance};
use super::{Roster, RosterError, Student};
use crate::plain;

/// Who a submission says that it is from.
#[derive(Clone, Copy)]
pub(crate) struct Author<'a> {
    pub name: &'a str,
    /// A student's or a team's number at the course site.
    pub id: Option<&'a str>,
    /// Whether it only stands for a student who handed in nothing.
    pub is_absent: bool,
}

/// Whose work a submission is. Students are numbered as in the roster.
#[derive(Clone)]
pub(crate) enum Owner {
    /// Nobody in the roster.
    Stranger,
    Student(usize),
    /// A team and all its members, as Moodle's worksheet lists them.
    Team(Vec<usize>),
    /// A team of which one member is known. Canvas's download has the team's name and that member's
    /// ID, and its gradebook does not list teams.
    Representative(usize),
}

pub(crate) struct Assignment {
    /// For each author.
    pub owners: Vec<Owner>,
    /// For each student, the author of their work.
    pub work: Vec<Option<usize>>,
}

impl Owner {
    pub fn students(&self) -> &[usize] {
        match self {
            Self::Stranger => &[],
            Self::Student(student) | Self::Representative(student) => std::slice::from_ref(student),
            Self::Team(members) => members,
        }
    }
}

impl Assignment {
    /// Whether a student with no work of their own may be in a team that handed some in.
    pub fn has_unknown_members(&self) -> bool {
        (self.owners.iter()).any(|owner| matches!(owner, Owner::Representative(_)))
    }
}

impl Author<'_> {
    /// Without the ID that tells namesakes apart.
    fn bare_name(&self) -> &str {
        let suffix = self.id.map(|id| format!(" ({id})")).unwrap_or_default();
        self.name.strip_suffix(&suffix).unwrap_or(self.name)
    }
}

impl Roster {
    /// Matches work to students by ID, by team and then by name. No student gets two submissions.
    pub fn assign(&self, authors: &[Author<'_>]) -> Result<Assignment, RosterError> {
        let students = || self.students.iter().zip(0_usize..);
        let by_id: HashMap<_, _> = students()
            .filter_map(|(student, place)| Some((student.id.as_deref()?, place)))
            .collect();
        let mut teams = HashMap::<String, Vec<usize>>::new();
        for (student, place) in students() {
            let names = BTreeSet::from_iter(student.teams.iter().map(|team| fold(team)));
            for team in names.into_iter().filter(|team| !team.is_empty()) {
                teams.entry(team).or_default().push(place);
            }
        }
        let with_id = |author: &Author<'_>| by_id.get(author.id?).copied();

        let mut owners = Vec::from_iter(authors.iter().map(|author| {
            let name = author.bare_name();
            // A team's number, or a student's in another list, may be some student's by chance.
            match (with_id(author), teams.get(&fold(name))) {
                (Some(place), _) if self.may_be_called(&self.students[place], author) => {
                    Owner::Student(place)
                }
                (_, Some(members)) => Owner::Team(members.clone()),
                (Some(place), _) if self.is_canvas() && !self.knows(name) => {
                    Owner::Representative(place)
                }
                _ => Owner::Stranger,
            }
        }));
        let taken = BTreeSet::from_iter(owners.iter().flat_map(Owner::students).copied());
        // Where the IDs are the site's, one that is not listed is a namesake's.
        let ids_decide = self.site.is_some() && !taken.is_empty();
        for (author, owner) in authors.iter().zip(&mut owners) {
            if matches!(owner, Owner::Stranger) && !(ids_decide && author.id.is_some()) {
                let student = self.only_student(author.bare_name(), &taken)?;
                *owner = student.map_or(Owner::Stranger, Owner::Student);
            }
        }

        let mut work = vec![None::<usize>; self.students.len()];
        for (number, (author, owner)) in authors.iter().zip(&owners).enumerate() {
            for &place in owner.students() {
                match work[place].map(|other| authors[other]) {
                    Some(_) if author.is_absent => {}
                    Some(other) if !other.is_absent => {
                        let (one, other) = (other.name, author.name);
                        let message =
                            format!("both `{one}` and `{other}` may be this student's work");
                        return Err(self.error(self.students[place].line, message));
                    }
                    _ => work[place] = Some(number),
                }
            }
        }
        for (author, owner) in authors.iter().zip(&owners) {
            let Some(place) = with_id(author).filter(|_| !author.is_absent) else {
                continue;
            };
            // The student with its ID would get nothing for what may well be their work.
            let is_lost = matches!(owner, Owner::Stranger)
                && work[place].is_none_or(|other| authors[other].is_absent);
            if is_lost {
                let (student, name) = (&self.students[place], author.name);
                let message = format!(
                    "`{}` has the ID of the work by `{name}`: if it is theirs, give both one name",
                    student.name
                );
                return Err(self.error(student.line, message));
            }
        }
        if !authors.is_empty() && work.iter().all(Option::is_none) {
            let names = plain::some_of(&Vec::from_iter(authors.iter().map(|author| author.name)));
            let path = self.path.clone();
            return Err(RosterError::OtherClass { path, names });
        }
        Ok(Assignment { owners, work })
    }

    /// Of work that matches nobody, what is likeliest to be `student`'s under another name.
    pub fn likeliest<'a>(&self, student: &Student, strangers: &[&Author<'a>]) -> Option<&'a str> {
        let likeness = |stranger: &Author<'_>| {
            let has_sites_id = self.site.is_some() && stranger.id.is_some();
            let is_unreadable = self.may_be_garbled(student) && !stranger.name.is_ascii();
            let shared = resemblance(stranger.name, &student.name) + usize::from(is_unreadable);
            if has_sites_id { 0 } else { shared }
        };
        let all = strangers.iter().rev().map(|it| (likeness(it), it.name));
        let best = all.max_by_key(|&(likeness, _)| likeness);
        best.filter(|&(likeness, _)| likeness > 0)
            .map(|(_, name)| name)
    }

    /// The students whose folder holds the work of this `name`, as `ann/` holds `ann/v2/sum`.
    pub fn holders(&self, name: &str) -> BTreeSet<usize> {
        let folders = name.split('/').rev().skip(1);
        folders.flat_map(|folder| self.called(folder)).collect()
    }

    /// Whether the name on some work leaves it possible that it is by the student who has its ID.
    fn may_be_called(&self, student: &Student, author: &Author<'_>) -> bool {
        let (name, folded) = (author.bare_name(), fold(author.bare_name()));
        let participant = self.worksheet().map(|sheet| fold(&sheet.participant));
        let rest = folded.trim_start_matches(participant.as_deref().unwrap_or("participant"));
        let is_anonymous = student.name.is_empty()
            || folded == "participant"
            || rest.is_empty()
            || Some(rest) == author.id;
        let ascii_parts_agree = || {
            let [one, other] = [name, &student.name].map(ascii_part);
            agree(&one, &other) || fold(&one) == fold(&other)
        };
        is_anonymous
            || agree(name, &student.name)
            || self.may_be_garbled(student) && ascii_parts_agree()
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
