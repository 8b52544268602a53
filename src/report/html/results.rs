//! The data of the table of results, which the page's script sorts and filters.

use std::collections::BTreeMap;

use minijinja::{Value, context};

use super::collect::MOST_RESULTS;
use super::{Collector, Thrift, group_name, message, name};

pub(super) fn table(collector: &Collector<'_>, thrift: Thrift) -> Value {
    let manifest = collector.manifest;
    // If not all fit, each solver gives up its best first, so that none crowds out another.
    let lanes = collector.lanes();
    let mut kept = Vec::from_iter(lanes.flat_map(|lane| lane.worst.sorted().enumerate()));
    kept.sort_by_key(|&(rank, _)| rank);
    kept.truncate(thrift.limit(MOST_RESULTS));
    kept.sort_unstable_by_key(|(_, (badness, _))| badness);

    let (mut groups, mut solvers) = (BTreeMap::new(), BTreeMap::new());
    let rows = Vec::from_iter(kept.iter().map(|(_, (_, row))| {
        groups.entry(row.series).or_insert_with(|| {
            let series = &manifest.series[row.series];
            [
                name(&series.problem),
                group_name(manifest, &series.dataset, &series.group),
            ]
        });
        let solver = solvers.entry(row.solver);
        solver.or_insert_with(|| name(&manifest.solvers[row.solver].name));
        (
            row.series,
            row.solver,
            name(&row.case),
            row.verdict.code(),
            row.score,
            row.relative.map(|relative| relative as f32),
            row.cpu_ms,
            row.memory_kib,
            // JavaScript would round a large number.
            row.seed.map(|seed| seed.to_string()),
            message(&row.message),
        )
    }));
    let json = serde_json::to_string(&(groups, solvers, rows)).expect("text and numbers encode");
    context! {
        shown => kept.len(),
        // Nothing in a script element is markup unless it starts with this sign.
        json => Value::from_safe_string(json.replace('<', "\\u003c")),
    }
}
