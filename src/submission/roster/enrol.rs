//! What a roster adds to a class's submissions: names, IDs, lateness and who handed in nothing.

use super::{Author, Owner, Roster, RosterError, Student};
use crate::plain;

pub(crate) struct Enrolment<'a> {
    /// For each author.
    pub entries: Vec<Entry>,
    /// The students who handed in nothing.
    pub absent: Vec<&'a Student>,
    pub warnings: Vec<String>,
}

/// A submission as the roster knows it.
pub(crate) struct Entry {
    pub name: String,
    pub id: Option<String>,
    pub late: bool,
    pub note: Option<String>,
}

impl Roster {
    pub fn enrol(&self, authors: &[Author<'_>]) -> Result<Enrolment<'_>, RosterError> {
        let assignment = self.assign(authors)?;
        let mut strangers = Vec::new();
        let entries = authors
            .iter()
            .zip(&assignment.owners)
            .map(|(author, owner)| {
                let mut entry = Entry {
                    name: author.name.to_owned(),
                    id: author.id.map(String::from),
                    late: self.is_late(owner).unwrap_or(false),
                    note: (owner
                        .students()
                        .iter()
                        .any(|&at| self.students[at].is_draft))
                    .then(|| "this is a draft, and was not submitted for grading".to_owned()),
                };
                match owner {
                    Owner::Student(place) => {
                        let student = &self.students[*place];
                        if student.has_readable_name() {
                            entry.name.clone_from(&student.name);
                        }
                        entry.id = entry.id.or_else(|| student.id.clone());
                    }
                    Owner::Stranger => strangers.push(entry.name.clone()),
                    Owner::Team(_) | Owner::Representative(_) => {}
                }
                entry
            });
        let entries = entries.collect();

        let students = self.students.iter().zip(&assignment.work);
        let mut absent =
            Vec::from_iter(students.filter_map(|(it, work)| work.is_none().then_some(it)));
        let names = Vec::from_iter(absent.iter().map(|student| student.label()));
        let mut what = "in the roster, but handed in nothing";
        if assignment.has_unknown_members() {
            what = "not graded, as Canvas does not say which team they are in, if any";
            absent.clear();
        }
        let lists = [("graded, but not in the roster", strangers), (what, names)];
        let lists = lists.iter().filter(|(_, names)| !names.is_empty());
        let warnings =
            lists.map(|(what, names)| format!("{what}: {}", plain::line(&names.join("; "))));
        Ok(Enrolment {
            entries,
            absent,
            warnings: warnings.collect(),
        })
    }

    /// Whether work was late, if the roster says. One member's extension covers their whole team.
    pub fn is_late(&self, owner: &Owner) -> Option<bool> {
        let mut members = owner.students().iter().map(|&at| self.students[at].late);
        let first = members.next()??;
        Some(first && members.all(|late| late == Some(true)))
    }
}
