//! `report --feedback` and `report --gradebook`.

use std::path::PathBuf;

use super::{Console, Error};
use crate::course::{feedback, gradebook};
use crate::plain::{self, counted};
use crate::report::Report;
use crate::results::RunFolder;
use crate::submission::roster::Roster;

#[derive(clap::Args)]
#[command(next_help_heading = "A class")]
pub(super) struct HandBack {
    /// Write DIR/STUDENT/feedback.html and feedback.txt, which show public cases only
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Besides samples and public groups, show the cases or groups that match; repeatable
    #[arg(long, value_name = "GLOB", requires = "feedback")]
    public: Vec<String>,
    /// Fill in Moodle's worksheet, Canvas's gradebook or a table of names, as the run's gradebook.csv
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The gradebook's column for the grades
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
}

impl HandBack {
    pub(super) fn write(
        &self,
        run: &RunFolder,
        report: &Report,
        console: &Console,
    ) -> Result<(), Error> {
        if let Some(into) = &self.feedback {
            let written = feedback::write(run.path(), report, &self.public, into)?;
            if written.not_kept > 0 {
                console.warn(format!(
                    "the run kept no input and output for {} on cases that only --public names: \
                     it keeps all of those in a `sample` folder or a `public` group",
                    counted(written.not_kept, "failure")
                ));
            }
            if !written.removed.is_empty() {
                console.say(format!(
                    "removed the earlier feedback for those who are not in the run: {}",
                    plain::line(&plain::some_of(&written.removed))
                ))?;
            }
            if !written.stale.is_empty() {
                console.warn(format!(
                    "{} has feedback that was edited or is not ours, for names that the run does not have: {}",
                    into.display(),
                    plain::line(&plain::some_of(&written.stale))
                ));
            }
            if !report.manifest.sandbox {
                console.warn("without --sandbox, a program may have copied hidden tests into its own feedback");
            }
            console.say(format!(
                "feedback for {}, with {}, is in {}",
                counted(written.students, "student"),
                counted(written.public_cases, "public case"),
                into.display()
            ))?;
        }
        if let Some(file) = &self.gradebook {
            let (path, roster) = (run.gradebook(), Roster::read(file)?);
            let filled = gradebook::write(&path, report, &roster, self.column.as_deref())?;
            filled
                .warnings
                .iter()
                .for_each(|warning| console.warn(warning));
            let (grades, path) = (counted(filled.grades, "grade"), path.display());
            console.say(format!("{path} has {grades} under `{}`", filled.column))?;
            filled
                .advice
                .iter()
                .try_for_each(|line| console.say(line))?;
        }
        Ok(())
    }
}
