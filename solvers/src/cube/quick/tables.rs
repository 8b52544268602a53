//! The quick search's table: its sections, and the order in which they are built.

use std::iter;
use std::ops::Range;
use std::sync::Once;

use super::pairs::Seams;
use super::{finishes, heads, tails};
use crate::Control;
use crate::cube::group::Processor;
use crate::cube::job::Job;
use crate::cube::store::{Spec, Table, TableError};

const fn after<T>(previous: Range<usize>, count: usize) -> Range<usize> {
    previous.end..previous.end + count * size_of::<T>()
}

const FILTERS: Range<usize> = after::<u64>(0..0, finishes::FILTER_WORDS);
const FINISHES: Range<usize> = after::<u64>(FILTERS, finishes::SLOTS);
const TAILS: Range<usize> = after::<tails::Bucket>(FINISHES, tails::BUCKETS);
const HEADS: Range<usize> = after::<heads::Line>(TAILS, heads::LINES);
const ROWS: Range<usize> = after::<u32>(HEADS, heads::ROWS);

pub const SPEC: Spec = Spec {
    name: "search",
    version: 3,
    purpose: "short solutions",
    body_bytes: ROWS.end,
    scratch_bytes: 150_000_000,
    cost: "a few seconds",
};

/// The table, with the small ones that are quicker to make than to read.
pub struct Tables {
    pub table: Table,
    warmed: Once,
    pub(super) heads: heads::Index,
    pub(super) spelling: tails::Spelling,
    pub(super) seams: Seams,
}

/// The table's parts.
#[derive(Clone, Copy)]
pub(super) struct Sections<'a> {
    pub filters: &'a [u64],
    pub finishes: &'a [u64],
    pub tails: &'a [tails::Bucket],
    pub heads: &'a [heads::Line],
}

impl Tables {
    pub fn new(table: Table) -> Self {
        Self {
            heads: heads::Index::new(bytemuck::cast_slice(&table.body()[ROWS])),
            table,
            warmed: Once::new(),
            spelling: tails::Spelling::new(),
            seams: Seams::new(),
        }
    }

    /// Brings the table into memory, the first time that it is called.
    pub fn warm(&self) {
        self.warmed.call_once(|| self.table.warm());
    }

    #[inline(always)]
    pub(super) fn sections(&self) -> Sections<'_> {
        let body = self.table.body();
        Sections {
            filters: bytemuck::cast_slice(&body[FILTERS]),
            finishes: bytemuck::cast_slice(&body[FINISHES]),
            tails: bytemuck::cast_slice(&body[TAILS]),
            heads: bytemuck::cast_slice(&body[HEADS]),
        }
    }

    /// Writes the table into a zeroed `body`.
    pub fn fill(body: &mut [u8], control: &Control<'_>) -> Result<(), TableError> {
        let [filters, finishes, tails, heads, rows] = body
            .get_disjoint_mut([FILTERS, FINISHES, TAILS, HEADS, ROWS])
            .expect("the sections tile the body");
        let task = "building the cube's table for short solutions";
        let job = Job::new(control, task, 3 + heads::ROWS);

        let (mut starts, mut ways_out) = (None, None);
        let first_steps: [Step<'_>; 2] = [
            Box::new(|| {
                let buckets = bytemuck::cast_slice_mut(tails);
                starts = Some(Processor::Native.run(tails::Fill { buckets }));
            }),
            Box::new(|| ways_out = Some(heads::WaysOut::new())),
        ];
        job.for_each(first_steps.into_iter(), |step| step())?;

        let (starts, ways_out) = &starts.zip(ways_out).expect("the first steps have all run");
        let index = &heads::Index::new(&[]);
        let lengths = index.row_lengths(starts);
        rows.copy_from_slice(bytemuck::cast_slice(&lengths));
        let mut lines = bytemuck::cast_slice_mut(heads);
        let rows = lengths
            .iter()
            .enumerate()
            .map(|(class, &length)| -> Step<'_> {
                let lines = lines
                    .split_off_mut(..length as usize)
                    .expect("the rows fit");
                Box::new(move || heads::fill_row(index, ways_out, starts, class, lines))
            });
        // The finishes are the longest step, so they start first.
        let finishes: Step<'_> = Box::new(|| {
            finishes::fill(
                bytemuck::cast_slice_mut(finishes),
                bytemuck::cast_slice_mut(filters),
            );
        });
        Ok(job.for_each(iter::once(finishes).chain(rows), |step| step())?)
    }
}

/// A part of the build that any thread may do.
type Step<'a> = Box<dyn FnOnce() + Send + 'a>;
