//! The statement: the problem's own, or a place for one.

use std::fmt::Write;
use std::io;

use super::layout::rounded;
use super::{Export, Format};
use crate::model::Aggregate;
use crate::{files, plain};

const FOLDERS: [&str; 2] = ["problem_statement", "statement"];
const STATEMENT: &str = "problem.en.tex";

impl Export<'_> {
    fn statement_folder(&self) -> &'static str {
        FOLDERS[usize::from(self.format == Format::Current)]
    }

    /// The title of the statement that has been written, if it is plain text.
    pub(super) fn title(&self) -> Option<String> {
        let path = self.package.join(self.statement_folder()).join(STATEMENT);
        let text = files::read_text(&path).ok()?;
        let heading = text
            .lines()
            .find_map(|line| line.strip_prefix("\\problemname{"))?;
        let title = heading.split_once('}')?.0;
        (!title.is_empty() && !title.contains(['\\', '$'])).then(|| title.to_owned())
    }

    pub(super) fn write_statement(&self) -> io::Result<()> {
        let folder = self.statement_folder();
        let path = self.package.join(folder).join(STATEMENT);
        for own in FOLDERS {
            let all = files::list_deep(&self.recipe.folder.join(own))?;
            // A CMS task has a folder of that name too, with other names in it.
            let is_statement = own == FOLDERS[0]
                || all
                    .iter()
                    .any(|it| files::name_of(it).starts_with("problem."));
            if is_statement && self.carry_over(own, folder)? {
                // The legacy format takes a statement without a language to be in English.
                let bare = path.with_file_name("problem.tex");
                return match bare.exists() && !path.exists() {
                    true => fs_err::rename(bare, path),
                    false => Ok(()),
                };
            }
        }
        let mut text = match &self.problem.standalone {
            Some(standalone) => standalone.statement.to_owned(),
            None => self.placeholder(folder),
        };
        if self.subtasks.is_scored {
            text += "\n\\section*{Scoring}\n\n";
            text += &self.scoring();
        }
        files::write(&path, text.as_bytes())
    }

    /// A statement with the sections that a Polygon package has in English, or else an empty one.
    fn placeholder(&self, folder: &str) -> String {
        let sections = self.recipe.folder.join("statement-sections/english");
        let section = |name| {
            files::read_text(&sections.join(name))
                .ok()
                .map(|it| it.replace('\r', ""))
        };
        let legend = section("legend.tex").unwrap_or_else(|| {
            self.control.notice(format!(
                "the statement is a placeholder: write {folder}/{STATEMENT}, in the problem's folder or in the package"
            ));
            "Describe the task here.".to_owned()
        });
        let name = self.problem.name();
        let mut text = match self.format {
            Format::Legacy => format!("%% plainproblemname: {}\n", plain::line(name)),
            Format::Current => String::new(),
        };
        let _ = writeln!(
            text,
            "\\problemname{{{}}}\n\n{}",
            escaped(name),
            legend.trim()
        );
        for (heading, file) in [
            ("Input", "input.tex"),
            ("Output", "output.tex"),
            ("Interaction", "interaction.tex"),
        ] {
            if let Some(body) = section(file).or((heading != "Interaction").then(String::new)) {
                let _ = writeln!(text, "\n\\section*{{{heading}}}\n{}", body.trim());
            }
        }
        text
    }

    fn scoring(&self) -> String {
        let subtasks = &self.subtasks;
        if subtasks.points().is_none() {
            let better = if subtasks.is_minimised {
                "lower"
            } else {
                "higher"
            };
            let per_case = self.problem.standalone.as_ref().map_or("", |it| it.scoring);
            return format!(
                "{per_case}Your score is the sum over all cases, and {better} is better.\n"
            );
        }
        let mut text =
            "\\begin{tabular}{|l|r|l|}\n\\hline\nGroup & Points & Decided by \\\\\n\\hline\n"
                .to_owned();
        for subtask in &subtasks.all {
            let (name, points) = (
                escaped(&subtask.name),
                rounded(subtask.points.unwrap_or_default()),
            );
            let rule = match subtask.aggregate {
                Aggregate::Min => "its worst case",
                Aggregate::Mean => "the mean of its cases",
                _ => "the sum of its cases",
            };
            let _ = writeln!(text, "{{{name}}} & {points} & {rule} \\\\");
        }
        text + "\\hline\n\\end{tabular}\n"
    }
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
