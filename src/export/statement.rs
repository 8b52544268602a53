//! The statement: the problem's own, or a place for one.

use std::fmt::Write;
use std::io;
use std::path::Path;

use super::data::Data;
use super::scoring::{self, Scoring};
use super::{copy_file, within};
use crate::formats::problem_toml::Recipe;
use crate::model::{Control, Objective};
use crate::problem::Problem;
use crate::{files, plain};

const FOLDER: &str = "problem_statement";
const STATEMENT: &str = "problem.en.tex";

pub(super) fn write(
    package: &Path,
    problem: &Problem,
    recipe: &Recipe,
    scoring: Scoring,
    data: &Data,
    control: &Control<'_>,
) -> io::Result<()> {
    let own = files::list_deep(&recipe.folder.join(FOLDER))?;
    if !own.is_empty() {
        let copy = |file: &Path| copy_file(file, &package.join(within(file, &recipe.folder)));
        return own.iter().try_for_each(|file| copy(file));
    }
    let mut text = match problem.standalone {
        Some(standalone) => standalone.statement.to_owned(),
        None => {
            control.notice(format!(
                "the statement is a placeholder: write {FOLDER}/{STATEMENT}, in the problem's folder or in the package"
            ));
            format!(
                "%% plainproblemname: {}\n\\problemname{{{}}}\n\nDescribe the task here.\n\n\
                 \\section*{{Input}}\n\n\\section*{{Output}}\n",
                plain::line(problem.name()),
                escaped(problem.name())
            )
        }
    };
    if scoring != Scoring::PassFail {
        text += "\n\\section*{Scoring}\n\n";
    }
    if let Scoring::Scores(objective) = scoring {
        text += problem.standalone.map_or("", |it| it.scoring);
        text += match objective {
            Objective::Min => "Your score is the sum over all cases, and lower is better.\n",
            _ => "Your score is the sum over all cases, and higher is better.\n",
        };
    } else if scoring.has_points() {
        text += "\\begin{tabular}{|l|r|l|}\n\\hline\nGroup & Points & Decided by \\\\\n\\hline\n";
        for folder in data.folders.iter().filter(|folder| !folder.is_sample()) {
            let (name, points) = (escaped(&folder.group.name), scoring::points(&folder.group));
            let rule = match scoring.takes_any_case(&folder.group) {
                true => "the mean of its cases",
                false => "its worst case",
            };
            let _ = writeln!(text, "{{{name}}} & {points} & {rule} \\\\");
        }
        text += "\\hline\n\\end{tabular}\n";
    }
    files::write(&package.join(FOLDER).join(STATEMENT), text.as_bytes())
}

/// `text` as LaTeX that prints it.
fn escaped(text: &str) -> String {
    String::from_iter(plain::line(text).chars().map(|letter| match letter {
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{letter}"),
        _ => letter.to_string(),
    }))
}
