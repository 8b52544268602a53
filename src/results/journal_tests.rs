//! The journal gives back what it was given, and damage costs only the records that it touches.

use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;

use super::journal::{HEADER, Reader, encode};
use super::row::Head;
use super::{Row, SeriesKey};
use crate::model::{Digest, Fingerprints, Verdict};

/// What a [`Row`] borrows from.
#[derive(Debug, Clone)]
struct Fields {
    texts: [String; 3],
    feedback: Option<String>,
    numbers: [Option<u64>; 5],
    hashes: [Option<[u8; 32]>; 2],
    fingerprints: Option<[u64; 5]>,
    verdict: Verdict,
    score: Option<f64>,
    measures: Vec<(String, String)>,
}

impl Fields {
    fn row(&self) -> Row<'_> {
        let [seed, files_digest, cpu_micros, wall_micros, memory_kib] = self.numbers;
        Row {
            series: SeriesKey(seed.unwrap_or(7).to_be_bytes()),
            attempt: None,
            case: &self.texts[0],
            solver: &self.texts[1],
            seed,
            input_hash: self.hashes[0],
            input_alias: self.hashes[1],
            fingerprints: self.fingerprints.map(|digests| {
                let [input, answer, solver, judge, limits] = digests.map(Digest);
                Fingerprints {
                    input,
                    answer,
                    solver,
                    judge,
                    limits,
                }
            }),
            files_digest,
            verdict: self.verdict,
            score: self.score,
            cpu_micros,
            wall_micros,
            memory_kib,
            message: &self.texts[2],
            feedback: self.feedback.as_deref(),
            measures: Vec::from_iter(self.measures.iter().map(|(a, b)| (&**a, &**b))),
        }
    }
}

fn rows() -> impl Strategy<Value = Vec<Fields>> {
    let verdicts = vec![Verdict::Accepted, Verdict::TimeLimit, Verdict::JudgeError];
    let rest = (
        proptest::sample::select(verdicts),
        any::<Option<f64>>(),
        vec(any::<(String, String)>(), 0..3),
    );
    let fields = (
        any::<(
            [String; 3],
            Option<String>,
            [Option<u64>; 5],
            [Option<[u8; 32]>; 2],
            Option<[u64; 5]>,
        )>(),
        rest,
    )
        .prop_map(
            |((texts, feedback, numbers, hashes, fingerprints), (verdict, score, measures))| {
                Fields {
                    texts,
                    feedback,
                    numbers,
                    hashes,
                    fingerprints,
                    verdict,
                    score,
                    measures,
                }
            },
        );
    vec(fields, 1..8)
}

/// A journal, and where each record lies in it.
fn journal(rows: &[Fields]) -> (Vec<u8>, Vec<Range<usize>>) {
    let mut bytes = HEADER.to_vec();
    let places = Vec::from_iter(rows.iter().map(|fields| {
        let start = bytes.len();
        encode(&fields.row(), &mut bytes);
        start..bytes.len()
    }));
    (bytes, places)
}

fn open(bytes: &[u8]) -> std::io::Result<Reader> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;
    Reader::open(file.path())
}

#[track_caller]
fn assert_holds<'a>(bytes: &[u8], rows: impl IntoIterator<Item = &'a Fields>) {
    let reader = open(bytes).unwrap();
    let read = Vec::from_iter(reader.records_from(0).map(|record| record.row));
    let heads = reader.heads().map(|record| record.row);
    assert!(heads.eq(read.iter().cloned().map(Head::from)));
    assert_eq!(read, Vec::from_iter(rows.into_iter().map(Fields::row)));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn rows_come_back(rows in rows()) {
        assert_holds(&journal(&rows).0, &rows);
    }

    #[test]
    fn a_row_is_read_as_a_derived_decoder_reads_it(rows in rows(), attempt: Option<u32>, shift in 0..64) {
        for mut fields in rows {
            fields.numbers = fields.numbers.map(|number| Some(number? >> shift));
            let body = minicbor::to_vec(Row { attempt, ..fields.row() }).unwrap();
            for length in 0..=body.len() {
                let part = &body[..length];
                prop_assert_eq!(Row::decode(part), minicbor::decode(part).ok());
            }
        }
    }

    #[test]
    fn fields_of_a_later_release_are_skipped(rows in rows(), key in 100..u32::MAX, value: (String, Vec<u64>)) {
        let mut bytes = HEADER.to_vec();
        for fields in &rows {
            let mut body = minicbor::to_vec(fields.row()).unwrap();
            // A map of fewer than 24 entries has their number in its first byte.
            body[0] += 1;
            body.extend(minicbor::to_vec(key).unwrap());
            body.extend(minicbor::to_vec(&value).unwrap());
            bytes.extend((body.len() as u32).to_le_bytes());
            bytes.extend(crc32fast::hash(&body).to_le_bytes());
            bytes.extend(body);
        }
        assert_holds(&bytes, &rows);
    }

    #[test]
    fn damage_costs_only_the_damaged_records(
        rows in rows(),
        start: proptest::sample::Index,
        noise in prop_oneof![vec(any::<u8>(), 1..40), vec(Just(0), 1..400)],
    ) {
        let (sound, places) = journal(&rows);
        let mut bytes = sound.clone();
        let start = start.index(bytes.len());
        bytes[start..].iter_mut().zip(noise).for_each(|(byte, noise)| *byte = noise);
        let spared = rows.iter().zip(places).filter(|(_, at)| bytes[at.clone()] == sound[at.clone()]);
        assert_holds(&bytes, spared.map(|(fields, _)| fields));
    }

    #[test]
    fn a_torn_end_costs_only_its_record(rows in rows(), end: proptest::sample::Index) {
        let (bytes, places) = journal(&rows);
        let end = end.index(bytes.len());
        let whole = places.iter().take_while(|place| place.end <= end).count();
        assert_holds(&bytes[..end], &rows[..whole]);
    }
}

#[test]
fn a_later_format_is_refused_by_name() {
    let error = open(b"gradebench journal 13\nrows").err().unwrap();
    assert!(error.to_string().contains("format 13"), "{error}");
}
