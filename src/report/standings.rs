//! The standings over all problems, as a table for the terminal and the page.

use super::figure::figure;
use crate::model::Verdict;
use crate::plain;
use crate::results::Manifest;
use crate::score::{Contestant, Overall, ProblemResult, Ranking};

const MOST_NAME_CHARS: usize = 40;
/// How many columns come before those of numbers.
pub(crate) const LABELS: usize = 2;

/// A header, and a row for each contestant. Each problem has a column, unless there are more than
/// `most_problems`. None if the run has no standings.
pub(crate) fn cells(
    manifest: &Manifest,
    overall: &Overall<'_>,
    most_problems: usize,
) -> Option<Vec<Vec<String>>> {
    let ranking = overall.ranking?;
    let problems = match manifest.problems.len() {
        count if count > most_problems => 0,
        count => count,
    };
    let brief = |name: &str| plain::brief(name, MOST_NAME_CHARS);
    let mut header = Vec::from(["rank", "solver", "solved"].map(String::from));
    header.extend((ranking == Ranking::Points).then(|| "points".to_owned()));
    header.extend(overall.pass_at.iter().map(|k| format!("pass@{k}")));
    header.extend(
        manifest.problems[..problems]
            .iter()
            .map(|it| brief(&it.name)),
    );

    let row = |contestant: &Contestant<'_>| {
        let rank = contestant.rank.unwrap_or_default().to_string();
        let solved = format!("{}/{}", contestant.solved(), contestant.problems.len());
        let mut row = vec![rank, brief(contestant.name), solved];
        if ranking == Ranking::Points {
            let most = contestant
                .max_points
                .map(|it| format!("/{}", figure(it, 6)));
            row.push(points(contestant.points) + &most.unwrap_or_default());
        }
        let chances = overall.pass_at.iter().map(|&k| contestant.pass_at(k));
        row.extend(chances.map(|chance| chance.map_or("?".to_owned(), |it| format!("{it:.3}"))));
        row.extend((contestant.problems[..problems].iter()).map(|it| cell(it, ranking)));
        row
    };
    let rows = overall.by_rank().into_iter().map(row);
    Some(std::iter::once(header).chain(rows).collect())
}

fn points(points: Option<f64>) -> String {
    points.map_or("?".to_owned(), |points| figure(points, 6))
}

fn cell(result: &ProblemResult, ranking: Ranking) -> String {
    match (result.verdict, ranking) {
        _ if result.tries == 0 && result.points.is_some() => "-".to_owned(),
        (verdict, Ranking::Solved) => verdict.map_or("?", Verdict::code).to_owned(),
        (None | Some(Verdict::Accepted), Ranking::Points) => points(result.points),
        (Some(verdict), Ranking::Points) => format!("{verdict} {}", points(result.points)),
    }
}

/// Says where pass@k is left empty for want of tries.
pub(crate) fn note(manifest: &Manifest, overall: &Overall<'_>) -> Option<String> {
    let k = *overall.pass_at.iter().max()?;
    let lacking = Vec::from_iter(overall.contestants.iter().flat_map(|contestant| {
        let problems = contestant.problems.iter().zip(&manifest.problems);
        let short = problems.filter(|(result, _)| (1..k).contains(&result.tries));
        short.map(|(result, problem)| {
            format!(
                "{} has {} at {}",
                contestant.name, result.tries, problem.name
            )
        })
    }));
    (!lacking.is_empty()).then(|| {
        let lacking = plain::some_of(&lacking);
        format!("pass@k is left empty where a problem has fewer than k tries: {lacking}.")
    })
}
