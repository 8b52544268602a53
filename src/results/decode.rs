//! Reading a [`Row`] from CBOR (RFC 8949).
//!
//! A derived decoder makes several calls into minicbor for each field, which are not inlined and
//! would take a quarter of a report's time. So numbers, texts and bytes are read here, and minicbor
//! reads what is rare.

use minicbor::{Decode, Decoder};

use super::row::{Head, Row, SeriesKey};
use crate::model::{Digest, Fingerprints, Verdict};

// An item's major type is in the top three bits of its first byte.
const NUMBER: u8 = 0;
const BYTES: u8 = 2;
const TEXT: u8 = 3;
const ARRAY: u8 = 4;
const MAP: u8 = 5;
// Whole first bytes.
const NULL: u8 = 0xf6;
const FLOAT: u8 = 0xfb;
const NO_ITEMS: u8 = ARRAY << 5;

/// The bytes that are still to be read.
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*taken)
    }

    /// Whether `byte` comes next, which is then passed over.
    #[inline(always)]
    fn skips(&mut self, byte: u8) -> bool {
        self.0.first() == Some(&byte) && self.take::<1>().is_some()
    }

    /// The value or the length of the next item, if that is of the `major` type.
    #[inline(always)]
    fn head(&mut self, major: u8) -> Option<u64> {
        match self.take::<1>()?[0] ^ major << 5 {
            small @ ..24 => Some(small.into()),
            24 => Some(u8::from_be_bytes(self.take()?).into()),
            25 => Some(u16::from_be_bytes(self.take()?).into()),
            26 => Some(u32::from_be_bytes(self.take()?).into()),
            27 => Some(u64::from_be_bytes(self.take()?)),
            _ => None,
        }
    }

    #[inline(always)]
    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        (self.head(BYTES)? == N as u64).then_some(self.take()?)
    }

    #[inline(always)]
    fn text(&mut self) -> Option<&'a str> {
        let length = usize::try_from(self.head(TEXT)?).ok()?;
        let (text, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        str::from_utf8(text).ok()
    }

    #[inline(always)]
    fn digest(&mut self) -> Option<Digest> {
        Some(Digest(self.head(NUMBER)?))
    }

    fn with_minicbor<T>(
        &mut self,
        read: fn(&mut Decoder<'a>) -> Result<T, minicbor::decode::Error>,
    ) -> Option<T> {
        let mut decoder = Decoder::new(self.0);
        let value = read(&mut decoder).ok()?;
        self.0 = &self.0[decoder.position()..];
        Some(value)
    }

    fn any<T: Decode<'a, ()>>(&mut self) -> Option<T> {
        self.with_minicbor(Decoder::decode)
    }
}

impl<'a> Row<'a> {
    /// The keys are the numbers of its fields. One that a later release has added is skipped.
    pub(crate) fn decode(body: &'a [u8]) -> Option<Self> {
        let (mut series, mut case, mut solver, mut verdict, mut message) = Default::default();
        let (mut seed, mut input_hash, mut input_alias, mut fingerprints) = Default::default();
        let (mut files_digest, mut score, mut feedback, mut attempt) = Default::default();
        let (mut cpu_micros, mut wall_micros, mut memory_kib, mut measures) = Default::default();
        let mut cursor = Cursor(body);
        for _ in 0..cursor.head(MAP)? {
            match cursor.head(NUMBER)? {
                _ if cursor.skips(NULL) => {}
                0 => series = Some(SeriesKey(cursor.bytes()?)),
                1 => case = Some(cursor.text()?),
                2 => solver = Some(cursor.text()?),
                3 => seed = Some(cursor.head(NUMBER)?),
                4 => input_hash = Some(cursor.bytes()?),
                5 => input_alias = Some(cursor.bytes()?),
                6 if cursor.skips(NO_ITEMS + 5) => {
                    fingerprints = Some(Fingerprints {
                        input: cursor.digest()?,
                        answer: cursor.digest()?,
                        solver: cursor.digest()?,
                        judge: cursor.digest()?,
                        limits: cursor.digest()?,
                    })
                }
                6 => fingerprints = Some(cursor.any()?),
                7 => files_digest = Some(cursor.head(NUMBER)?),
                8 if cursor.skips(0) => verdict = Some(Verdict::Accepted),
                8 => verdict = Some(cursor.any()?),
                9 if cursor.skips(FLOAT) => score = Some(f64::from_be_bytes(cursor.take()?)),
                9 => score = Some(cursor.any()?),
                10 => cpu_micros = Some(cursor.head(NUMBER)?),
                11 => wall_micros = Some(cursor.head(NUMBER)?),
                12 => memory_kib = Some(cursor.head(NUMBER)?),
                13 => message = Some(cursor.text()?),
                14 => feedback = Some(cursor.text()?),
                15 if cursor.skips(NO_ITEMS) => measures = Some(Vec::new()),
                15 => measures = Some(cursor.any()?),
                16 => attempt = Some(cursor.any()?),
                _ => cursor.with_minicbor(Decoder::skip)?,
            }
        }
        Some(Self {
            series: series?,
            case: case?,
            solver: solver?,
            seed,
            input_hash,
            input_alias,
            fingerprints,
            files_digest,
            verdict: verdict?,
            score,
            cpu_micros,
            wall_micros,
            memory_kib,
            message: message?,
            feedback,
            measures: measures?,
            attempt,
        })
    }
}

impl<'a> Head<'a> {
    /// None unless the encoded row starts with its fields, as [`Row`] writes it.
    pub(super) fn decode(body: &'a [u8]) -> Option<Self> {
        let mut cursor = Cursor(body);
        cursor.head(MAP)?;
        Some(Self {
            series: SeriesKey(cursor.skips(0).then_some(cursor.bytes()?)?),
            case: cursor.skips(1).then_some(cursor.text()?)?,
            solver: cursor.skips(2).then_some(cursor.text()?)?,
        })
    }
}
