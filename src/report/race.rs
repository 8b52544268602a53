//! How a race ended: who is left, and what it could not tell apart.

use super::figure::figure;
use super::timing::factor;
use crate::model::Measure;
use crate::plain::{self, counted};
use crate::results::{Lead, Manifest};
use crate::score::paired::measure_name;

const MAX_LINES: usize = 20;

/// None for a run that was no race, or has not ended.
pub(crate) fn text(manifest: &Manifest) -> Option<String> {
    let race = manifest.race.as_ref().filter(|_| manifest.complete)?;
    let solvers = &manifest.solvers;
    let left = solvers.iter().filter(|s| s.dropped_after.is_none()).count();
    let attempts = |rows: u64| rows.saturating_mul(manifest.repeat.into());
    let made = attempts(manifest.expected_rows.saturating_sub(manifest.left_out));
    let mut lines = vec![format!(
        "The race took {} and {made} of {} attempts. {}",
        counted(race.cases, "case"),
        attempts(manifest.expected_rows),
        match (&race.leader, &race.baseline) {
            (None, baseline) => format!("No solver is as good as {}.", baseline.as_ref()?),
            (Some(leader), _) if solvers.len() == 1 => format!("{leader} was not dropped."),
            (Some(leader), _) if left == 1 => format!("Only {leader} is left."),
            (Some(leader), _) => format!("{left} solvers are left, led by {leader}."),
        }
    )];
    let mut leads = Vec::from_iter(&race.leads);
    leads.sort_by(|one, other| one.1.mean.total_cmp(&other.1.mean));
    for &(
        rival,
        &Lead {
            measure,
            mean,
            margin,
        },
    ) in leads.iter().take(MAX_LINES)
    {
        let (gap, needed) = match measure {
            Measure::Time => {
                let [size, needed] = [mean.abs(), margin].map(|log| factor(log.exp()));
                (format!("{rival} by a factor of {size} in time"), needed)
            }
            _ => {
                let [size, needed] = [mean.abs(), margin].map(|value| figure(value, 2));
                (
                    format!("{rival} by {size} in mean {}", measure_name(measure)),
                    needed,
                )
            }
        };
        let way = if mean < 0.0 { "trails" } else { "leads" };
        lines.push(match margin {
            0.0 => format!("  It scores the same as {rival} on every case."),
            _ if mean > margin => format!("  It beats {gap}."),
            _ => format!("  It {way} {gap}, which could be chance: it would take {needed}."),
        });
    }
    if leads.len() > MAX_LINES {
        lines.push(format!("  run.json has {} more.", leads.len() - MAX_LINES));
    }
    let unmet = race
        .baseline
        .as_ref()
        .filter(|name| !race.leads.contains_key(*name));
    if let Some(baseline) = unmet.filter(|_| race.leader.is_some()) {
        lines.push(format!(
            "  {baseline} has none of these inputs, so it took no part."
        ));
    }
    Some(Vec::from_iter(lines.iter().map(|line| plain::line(line))).join("\n"))
}
