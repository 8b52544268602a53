//! Inputs that a run has under several names. However many copies there are, they are one piece
//! of evidence.

use std::collections::HashSet;
use std::convert::Infallible;

use crate::results::{Cases, Manifest, Row};

/// Stands for one input of one problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct InputId(u64);

impl InputId {
    /// None if the row's input could not be read.
    pub(crate) fn of(row: &Row<'_>, problem: &str) -> Option<Self> {
        const FNV_PRIME: u64 = 0x100_0000_01b3;

        let hash = u64::from_le_bytes(*row.input_key()?.first_chunk()?);
        let mix = |id: u64, byte: u8| (id ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
        Some(Self(problem.bytes().fold(hash, mix)))
    }
}

/// The inputs that have copies. Knowing them first saves holding a result for every other input.
#[derive(Default)]
pub(crate) struct Copies(HashSet<InputId>);

impl Copies {
    /// `cases` are those of `runs`.
    pub(crate) fn among(runs: &[&Manifest], cases: &Cases<'_>) -> Self {
        let mut inputs = vec![Vec::new(); runs.len()];
        let Ok(()) = cases.try_for_each(|case| {
            for rows in case.chunk_by(|a, b| a.run == b.run) {
                let series = &runs[rows[0].run].series[rows[0].series];
                let mut ids = rows.iter();
                inputs[rows[0].run].extend(ids.find_map(|p| InputId::of(&p.row, &series.problem)));
            }
            Ok::<_, Infallible>(())
        });
        inputs.iter_mut().for_each(|ids| ids.sort_unstable());
        let neighbours = inputs.iter().flat_map(|ids| ids.array_windows());
        Self(
            neighbours
                .filter_map(|&[a, b]| (a == b).then_some(a))
                .collect(),
        )
    }

    pub(crate) fn contains(&self, input: InputId) -> bool {
        self.0.contains(&input)
    }
}
