//! A row as one line of JSON, under the names that it has in `results.csv`.

use serde_json::{Value, json};

use crate::files;
use crate::results::{Row, SeriesInfo, SolverInfo};
use crate::score::bins::number;

/// It ends in a line feed. What was not measured is null, and a column without a value is absent.
pub(crate) fn line(row: &Row<'_>, series: &SeriesInfo, solver: &SolverInfo) -> String {
    let millis = |micros: Option<u64>| micros.map(|micros| micros as f64 / 1000.0);
    let mut line = json!({
        "problem": series.problem,
        "dataset": series.dataset,
        "group": series.group,
        "case": row.case,
        "solver": row.solver,
        "verdict": row.verdict.code(),
        "score": row.score,
        "cpu_ms": millis(row.cpu_micros),
        "wall_ms": millis(row.wall_micros),
        "memory_kib": row.memory_kib,
        "seed": row.seed,
        "input_hash": row.input_hash.map(|hash| files::show_hash(hash.into())),
        "message": row.message,
    });
    let measures = (row.measures.iter()).map(|&(name, value)| (name.to_owned(), value));
    let named = [("param", &series.params), ("setting", &solver.settings)];
    let named = named.into_iter().flat_map(|(kind, values)| {
        (values.iter()).map(move |(name, value)| (format!("{kind}_{name}"), value.as_str()))
    });
    for (name, value) in measures.chain(named).filter(|(_, value)| !value.is_empty()) {
        let whole = value.parse::<i64>().ok().map(Value::from);
        line[name] = whole
            .or(number(value).map(Value::from))
            .unwrap_or(value.into());
    }
    format!("{line}\n")
}
