//! The result of one solver on one case.

use minicbor::{Decode, Encode};
use serde::Deserialize;

use crate::model::{Fingerprints, Verdict};

/// Names a series in any run that has it, wherever it stands in the dataset.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Encode, Decode)]
#[cbor(transparent)]
pub(crate) struct SeriesKey(#[cbor(n(0), with = "minicbor::bytes")] pub(crate) [u8; 8]);

/// The journal stores each field under its number. A new field takes a new one, and is optional.
/// [`Row::decode`] reads them, and the tests hold it to a derived decoder.
#[derive(Debug, Clone, PartialEq, Encode)]
#[cfg_attr(test, derive(Decode))]
#[cbor(map)]
pub(crate) struct Row<'a> {
    #[n(0)]
    pub(crate) series: SeriesKey,
    #[b(1)]
    pub(crate) case: &'a str,
    #[b(2)]
    pub(crate) solver: &'a str,
    #[n(3)]
    pub(crate) seed: Option<u64>,
    /// BLAKE3 of the input that solvers are given.
    #[cbor(n(4), with = "minicbor::bytes")]
    pub(crate) input_hash: Option<[u8; 32]>,
    /// The hash that the same input has in format 1, where it was laid out otherwise.
    #[cbor(n(5), with = "minicbor::bytes")]
    pub(crate) input_alias: Option<[u8; 32]>,
    /// A row of format 1 has `files_digest` instead.
    #[n(6)]
    pub(crate) fingerprints: Option<Fingerprints>,
    /// The input's, the answer's and a handed-in output's digests, folded into one.
    #[n(7)]
    pub(crate) files_digest: Option<u64>,
    #[n(8)]
    pub(crate) verdict: Verdict,
    #[n(9)]
    pub(crate) score: Option<f64>,
    #[n(10)]
    pub(crate) cpu_micros: Option<u64>,
    #[n(11)]
    pub(crate) wall_micros: Option<u64>,
    #[n(12)]
    pub(crate) memory_kib: Option<u64>,
    /// The reason, for the jury.
    #[b(13)]
    pub(crate) message: &'a str,
    /// The reason that a contestant may see, where it is not `message`.
    #[b(14)]
    pub(crate) feedback: Option<&'a str>,
    /// Values by column name.
    #[b(15)]
    pub(crate) measures: Vec<(&'a str, &'a str)>,
    /// The number of an attempt after the first. The journal has a record for each attempt.
    #[n(16)]
    pub(crate) attempt: Option<u32>,
}

impl Row<'_> {
    /// Equal for two rows on the same input, whichever release made them.
    pub(crate) fn input_key(&self) -> Option<[u8; 32]> {
        self.input_alias.or(self.input_hash)
    }
}

/// A row's first fields, which are all that putting rows in order needs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Head<'a> {
    pub(super) series: SeriesKey,
    pub(super) case: &'a str,
    pub(super) solver: &'a str,
}

impl<'a> From<Row<'a>> for Head<'a> {
    fn from(
        Row {
            series,
            case,
            solver,
            ..
        }: Row<'a>,
    ) -> Self {
        Self {
            series,
            case,
            solver,
        }
    }
}
