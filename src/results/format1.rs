//! Reading journals of format 1, which stored a row's fields by position.

use serde::Deserialize;

use super::row::{Row, SeriesKey};
use crate::model::Verdict;

pub(super) const HEADER: &[u8] = b"gradebench journal 1\n";

#[derive(Deserialize)]
struct Fields<'a> {
    series: SeriesKey,
    case: &'a str,
    solver: &'a str,
    seed: Option<u64>,
    input_hash: Option<[u8; 32]>,
    files_digest: u64,
    verdict: Verdict,
    score: Option<f64>,
    cpu_micros: Option<u64>,
    wall_micros: Option<u64>,
    memory_kib: Option<u64>,
    message: &'a str,
    #[serde(borrow)]
    measures: Vec<(&'a str, &'a str)>,
}

pub(super) fn decode(body: &[u8]) -> Option<Row<'_>> {
    let old: Fields<'_> = postcard::from_bytes(body).ok()?;
    Some(Row {
        series: old.series,
        case: old.case,
        solver: old.solver,
        seed: old.seed,
        input_hash: old.input_hash,
        input_alias: None,
        fingerprints: None,
        files_digest: Some(old.files_digest),
        verdict: old.verdict,
        score: old.score,
        cpu_micros: old.cpu_micros,
        wall_micros: old.wall_micros,
        memory_kib: old.memory_kib,
        message: old.message,
        feedback: None,
        attempt: None,
        measures: old.measures,
    })
}
