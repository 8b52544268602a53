//! A comparison in words and tables.

use std::fmt::{self, Display};

use super::pairing::Unpaired;
use super::parts::{Part, Scope};
use super::{Comparison, Judged};
use crate::model::{Measure, Objective};
use crate::plain::{self, counted};
use crate::report::figure::figure;
use crate::report::table::{aligned, drop_empty_columns};
use crate::report::timing::{clock_name, factor};
use crate::score::Ratio;
use crate::score::paired::{Summary, measure_name};
use crate::score::statistics::{Estimate, FEWEST_DIFFERENCES};
use crate::score::stopwatch::Drift;

/// Beyond this, a table's rows are left to `--json`.
const MOST_ROWS: usize = 40;
const MOST_NAME_CHARS: usize = 60;
const DIGITS: i32 = 3;

/// One sentence. `setback` is a problem on which B went backwards.
pub(super) fn conclusion(overall: &Summary, setback: Option<&Part>, mixed: bool) -> String {
    if overall.pairs == 0 {
        return "No case could be paired, so there is nothing to compare.".to_owned();
    }
    let is_worse = overall.is_worse_among(1);
    let mut sentence = match overall.mean_difference {
        _ if overall.criterion.measure == Measure::Time => by_time(overall),
        _ if overall.wins + overall.losses == 0 => {
            "B scores the same as A on every case".to_owned()
        }
        Some(mean) if overall.significant => {
            let way = if is_worse { "worse" } else { "better" };
            let (size, unit) = (
                figure(mean.abs(), DIGITS),
                measure_name(overall.criterion.measure),
            );
            format!("B is {way} than A, by {size} in mean {unit}")
        }
        _ if overall.differing < FEWEST_DIFFERENCES => {
            "Too few inputs differ to tell B's scores from A's".to_owned()
        }
        _ => "The difference in score between B and A could be chance".to_owned(),
    };
    let cpu = overall
        .cpu
        .filter(|cpu| cpu.significant && overall.time.is_none());
    if let Some(part) = setback.filter(|_| !is_worse) {
        let summary = &part.summary;
        let extra = summary.newly_failed.saturating_sub(summary.newly_accepted);
        sentence += &match extra {
            0 => ", but B is worse".to_owned(),
            _ => format!(", but B fails {} than A", counted(extra, "more case")),
        };
        if mixed {
            sentence += &format!(" on {}", plain::line(&part.problem));
        }
    } else if let Some(cpu) = cpu {
        sentence += &format!(
            ", and B takes {} times the CPU time",
            figure(cpu.ratio, DIGITS)
        );
    }
    if overall.judge_errors > 0 {
        let cases = counted(overall.judge_errors, "case");
        sentence += &format!(". This is provisional: a JE counts against one side on {cases}");
    }
    sentence + "."
}

fn by_time(overall: &Summary) -> String {
    let (method, Some(time)) = (overall.criterion.method, overall.time) else {
        return "A and B have no times to compare".to_owned();
    };
    let takes = format!(
        "{} times A's {}",
        factor(time.ratio),
        clock_name(method.clock)
    );
    match time.ratio > 1.0 {
        true if time.significant => format!("B is slower: it takes {takes}"),
        false if time.significant => format!("B is faster: it takes {takes}"),
        _ if overall.differing < FEWEST_DIFFERENCES => format!(
            "B takes {takes}, but fewer than {FEWEST_DIFFERENCES} distinct inputs cannot tell that from chance"
        ),
        _ if method.drift != Drift::None => format!(
            "B takes {takes}, but separate runs cannot settle this: the machine's own speed may have changed as much"
        ),
        _ => format!("B takes {takes}, which could be chance"),
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (letter, side) in [("A", &self.a), ("B", &self.b)] {
            let [solver, run] = [&side.solver, &side.run].map(|name| plain::line(name));
            let note = side.note.as_ref().map(|note| format!(" ({})", brief(note)));
            writeln!(f, "{letter}: {solver} in {run}{}", note.unwrap_or_default())?;
        }
        let overview = Self::overview(&self.overall, &self.unpaired, &self.conditions);
        writeln!(f, "\n{}\n", aligned(&overview, 0..0))?;
        // A split into one part for each problem says nothing new.
        for (heading, parts, least) in [
            ("", &self.parts.problems, 1),
            ("group", &self.parts.groups, self.parts.problems.len()),
            ("parameter", &self.parts.splits, 0),
        ] {
            if parts.len() > least {
                writeln!(f, "{}\n", self.split(heading, parts))?;
            }
        }
        if !self.fell_most.is_empty() {
            let falls = self.fell_most.iter();
            let falls = falls.map(|fall| vec![brief(&fall.case), shown(&fall.a), shown(&fall.b)]);
            let heading = ["fell most", "A", "B"].map(String::from).to_vec();
            writeln!(
                f,
                "{}\n",
                aligned(&Vec::from_iter([heading].into_iter().chain(falls)), 0..0)
            )?;
        }
        f.write_str(&self.conclusion)?;
        self.advice
            .iter()
            .try_for_each(|advice| write!(f, "\n{advice}"))
    }
}

impl Comparison {
    /// The main figures, each after its name.
    pub(super) fn overview(
        all: &Summary,
        unpaired: &Unpaired,
        conditions: &[String],
    ) -> Vec<Vec<String>> {
        let listed = |counts: &[(u64, &str)]| {
            let counts = counts.iter().filter(|(count, _)| *count > 0);
            Vec::from_iter(counts.map(|(count, what)| format!("{count} {what}"))).join(", ")
        };
        let over = |pairs: u64| match pairs < all.inputs {
            true => format!(", on the {} that both passed", counted(pairs, "case")),
            false => String::new(),
        };
        let difference = |estimate: Estimate| {
            let ends = estimate
                .interval
                .map(|ends| format!(" (95% interval {})", range(ends, signed)));
            signed(estimate.mean_difference) + &ends.unwrap_or_default() + &over(estimate.pairs)
        };
        let method = all.criterion.method;
        let drift = if method.drift == Drift::None {
            ""
        } else {
            ", with drift between runs"
        };
        let ratio = |ratio: Ratio| {
            let ends = ratio
                .interval
                .map(|ends| format!(" (99% interval {}{drift})", range(ends, factor)));
            factor(ratio.ratio) + &ends.unwrap_or_default() + &over(ratio.pairs)
        };
        let par2 = format!("PAR-2 {}, B / A", clock_name(method.clock));
        let shown_cpu = all
            .cpu
            .filter(|cpu| all.time.is_none_or(|time| time.ratio != cpu.ratio));
        let way = match all.criterion.objective {
            Some(Objective::Min) => "; lower is better",
            _ => "",
        };
        let (wins, ties, losses) = (all.wins, all.ties, all.losses);
        let lines = [
            (
                "where",
                Some(plain::line(&conditions.join(" and ")).into_owned()),
            ),
            (
                "pairs",
                Some(match all.inputs < all.pairs {
                    true => format!(
                        "{}, on {}",
                        all.pairs,
                        counted(all.inputs, "distinct input")
                    ),
                    false => all.pairs.to_string(),
                }),
            ),
            (
                "not paired",
                Some(listed(&[
                    (unpaired.only_in_a, "only in A"),
                    (unpaired.only_in_b, "only in B"),
                    (unpaired.different_input, "with different inputs"),
                    (unpaired.not_judged, "INVALID or JE"),
                ])),
            ),
            (
                "B against A",
                Some(format!("{wins} won, {ties} tied, {losses} lost")),
            ),
            (
                "verdicts",
                Some(listed(&[
                    (all.newly_failed, "newly failed"),
                    (all.newly_accepted, "newly accepted"),
                ])),
            ),
            (
                "score, B - A",
                all.score
                    .filter(|score| all.time.is_none() || score.interval != Some([0.0; 2]))
                    .map(|score| difference(score) + way),
            ),
            (
                "relative score, B - A",
                all.relative_score
                    .filter(|&relative| Some(relative) != all.score)
                    .map(difference),
            ),
            (
                "log score, B - A",
                (all.log_score
                    .filter(|_| all.criterion.measure == Measure::Log))
                .map(|log| difference(log) + way),
            ),
            (&par2, all.time.map(ratio)),
            ("CPU time, B / A", shown_cpu.map(ratio)),
        ];
        let lines = lines.into_iter().filter_map(|(name, text)| {
            Some(vec![name.to_owned(), text.filter(|text| !text.is_empty())?])
        });
        lines.collect()
    }

    fn split(&self, heading: &str, parts: &[Part]) -> String {
        let several_datasets = self.parts.groups.array_windows().any(|[one, next]| {
            matches!((&one.scope, &next.scope),
                (Scope::Group { dataset, .. }, Scope::Group { dataset: other, .. }) if dataset != other)
        });
        let rows = parts.iter().take(MOST_ROWS).map(|part| {
            let label = match &part.scope {
                Scope::Problem {} => String::new(),
                Scope::Group { dataset, group } if group.is_empty() => dataset.clone(),
                Scope::Group { dataset, group } if several_datasets => format!("{dataset}/{group}"),
                Scope::Group { group, .. } => group.clone(),
                Scope::Parameter { parameter, value } => format!("{parameter}={value}"),
            };
            let summary = &part.summary;
            let unit = match summary.criterion.measure {
                Measure::Score | Measure::Time => "",
                Measure::Relative => " relative",
                Measure::Log => " log",
            };
            let cells = match summary.time {
                Some(time) => [
                    None,
                    None,
                    Some(factor(time.ratio)),
                    time.interval.map(|ends| range(ends, factor)),
                    None,
                ],
                None => [
                    summary.mean_difference.map(|mean| signed(mean) + unit),
                    summary.interval.map(|ends| range(ends, signed)),
                    None,
                    None,
                    summary.cpu.map(|cpu| unsigned(cpu.ratio)),
                ],
            };
            [brief(&part.problem), brief(&label)]
                .into_iter()
                .chain([summary.wins, summary.ties, summary.losses].map(|count| count.to_string()))
                .chain(cells.map(Option::unwrap_or_default))
                .collect()
        });
        let headings = [
            "problem",
            heading,
            "won",
            "tied",
            "lost",
            "B - A",
            "95% interval",
            "time B / A",
            "99% interval",
            "CPU B / A",
        ];
        let mut rows = Vec::from_iter(
            [headings.map(String::from).to_vec()]
                .into_iter()
                .chain(rows),
        );
        let numbers = drop_empty_columns(&mut rows, 2..headings.len());
        let mut text = aligned(&rows, numbers);
        if parts.len() > MOST_ROWS {
            text += &format!("\nand {} more, which --json gives", parts.len() - MOST_ROWS);
        }
        text
    }
}

fn brief(name: &str) -> String {
    plain::brief(name, MOST_NAME_CHARS)
}

fn shown(result: &Judged) -> String {
    match (result.par2_ms, result.score) {
        (Some(ms), _) => format!("{} {ms:.2} ms", result.verdict),
        (_, Some(score)) => format!("{} {}", result.verdict, figure(score, 9)),
        _ => result.verdict.to_owned(),
    }
}

fn unsigned(value: f64) -> String {
    figure(value, DIGITS)
}

fn signed(value: f64) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, unsigned(value))
}

fn range([low, high]: [f64; 2], show: fn(f64) -> String) -> String {
    format!("{} to {}", show(low), show(high))
}
