//! What `report` makes for a class: feedback, the gradebook and the sources.

use std::path::{Path, PathBuf};

use super::{Console, Error, Status};
use crate::course::late::{Lateness, Percent};
use crate::course::{self, feedback, gradebook, sources};
use crate::plain::{self, counted};
use crate::results::{Manifest, RunFolder};
use crate::score::{Overall, Standings};
use crate::submission::roster::Roster;

#[derive(clap::Args)]
#[command(next_help_heading = "A class")]
#[command(group = clap::ArgGroup::new("graded").multiple(true))]
pub(super) struct HandBack {
    /// Write DIR/STUDENT/feedback.html and feedback.txt, which show public cases only
    #[arg(long, value_name = "DIR", group = "graded")]
    feedback: Option<PathBuf>,
    /// Besides samples and public groups, show the cases or groups that match; repeatable
    #[arg(long, value_name = "GLOB", requires = "feedback")]
    public: Vec<String>,
    /// Fill in Moodle's worksheet, Canvas's gradebook or a table of names, as the run's gradebook.csv
    #[arg(long, value_name = "FILE", group = "graded")]
    gradebook: Option<PathBuf>,
    /// The gradebook's column for the grades
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// Take this share of their points off late students, in the gradebook and the feedback: 20%
    #[arg(long, value_name = "PERCENT", requires = "graded")]
    late_penalty: Option<Percent>,
    /// Copy each student's sources to DIR/PROBLEM/STUDENT/, for JPlag or Dolos
    #[arg(long, value_name = "DIR")]
    sources: Option<PathBuf>,
}

impl HandBack {
    /// Whether all that is asked for can be made without writing in the run's folder.
    pub(super) fn only_reads(&self) -> bool {
        (self.feedback.is_some() || self.sources.is_some()) && self.gradebook.is_none()
    }

    /// For a run whose reports cannot be written again.
    pub(super) fn write_from(&self, run: &Path, console: &Console) -> Result<Status, Error> {
        let (manifest, standings) = course::score(run)?;
        (standings.provisional.iter()).for_each(|doubt| console.warn(doubt));
        self.write(run, &manifest, &standings, console)?;
        let mut totals = standings.leaderboard.iter().map(|placing| &placing.totals);
        let is_accepted = totals.all(|totals| totals.accepted() == totals.cases);
        Ok(Status::accepted_if(standings.complete && is_accepted))
    }

    pub(super) fn write(
        &self,
        run: &Path,
        manifest: &Manifest,
        standings: &Standings,
        console: &Console,
    ) -> Result<(), Error> {
        if let Some(into) = &self.sources {
            let programs = counted(sources::write(manifest, into)?, "program");
            console.say(format!(
                "the sources of {programs} are in {}",
                into.display()
            ))?;
        }
        if self.feedback.is_none() && self.gradebook.is_none() {
            return Ok(());
        }
        let overall = Overall::of(manifest, standings);
        let roster = self.gradebook.as_deref().map(Roster::read).transpose()?;
        let lateness = Lateness::new(self.late_penalty, &overall, roster.as_ref())?;
        if let Some(Percent(percent)) = self.late_penalty {
            let mut late = Vec::from_iter(lateness.late.iter().map(|name| plain::line(name)));
            late.sort();
            match late.is_empty() {
                true => console.warn(
                    "nobody is marked as late; Moodle marks that only in its worksheet, \
                     so give that to --gradebook or to the run's --roster",
                ),
                false => console.say(format!("late, and lose {percent}%: {}", late.join("; ")))?,
            }
        }
        if let Some(into) = &self.feedback {
            let written = feedback::write(run, standings, &self.public, &lateness, into)?;
            if !manifest.sandbox {
                console.warn("the run had no sandbox, so a program may have copied hidden tests into its own feedback");
            }
            print_feedback(&written, into, console)?;
        }
        if let Some(roster) = &roster {
            let (path, heading) = (RunFolder::gradebook_in(run), self.column.as_deref());
            let filled = gradebook::write(&path, &overall, &lateness, roster, heading)?;
            (filled.warnings.iter()).for_each(|warning| console.warn(warning));
            let (grades, path) = (counted(filled.grades, "grade"), path.display());
            console.say(format!("{path} has {grades} under `{}`", filled.column))?;
            (filled.advice.iter()).try_for_each(|line| console.say(line))?;
        }
        Ok(())
    }
}

fn print_feedback(
    written: &feedback::Written,
    into: &Path,
    console: &Console,
) -> Result<(), Error> {
    let names = |names: &[String]| plain::line(&plain::some_of(names)).into_owned();
    if written.not_kept > 0 {
        console.warn(format!(
            "the run kept no input and output for {} on cases that only --public names: \
             it keeps all of those in a `sample` folder or a `public` group",
            counted(written.not_kept, "failure")
        ));
    }
    if !written.stale.is_empty() {
        console.warn(format!(
            "{} has feedback that was edited or is not ours, for names that the run does not have: {}",
            into.display(),
            names(&written.stale)
        ));
    }
    if !written.removed.is_empty() {
        console.say(format!(
            "removed the earlier feedback for those who are not in the run: {}",
            names(&written.removed)
        ))?;
    }
    console.say(format!(
        "feedback for {}, with {}, is in {}",
        counted(written.students, "student"),
        counted(written.public_cases, "public case"),
        into.display()
    ))
}
