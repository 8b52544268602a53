//! The quick search's table: its sections, and the order in which they are built.

use std::ops::Range;

use super::coset::FlipSlice;
use super::pairs::Seams;
use super::{finishes, heads, tails};
use crate::Control;
use crate::cube::group::{Cubies, Member, Processor};
use crate::cube::job::Job;
use crate::cube::store::{Spec, Table, TableError};

const fn after<T>(previous: Range<usize>, count: usize) -> Range<usize> {
    previous.end..previous.end + count * size_of::<T>()
}

const FILTERS: Range<usize> = after::<u64>(0..0, finishes::FILTER_WORDS);
const FINISHES: Range<usize> = after::<u64>(FILTERS, finishes::SLOTS);
const CLASSES: Range<usize> = after::<Member>(FINISHES, FlipSlice::COUNT);
const TAILS: Range<usize> = after::<tails::Bucket>(CLASSES, tails::BUCKETS);
const HEADS: Range<usize> = after::<heads::Line>(TAILS, heads::LINES);

pub const SPEC: Spec = Spec {
    name: "search",
    purpose: "short solutions",
    body_bytes: HEADS.end,
    scratch_bytes: 200_000_000,
    cost: "a few seconds",
};

/// The table, with the small ones that are quicker to make than to read.
pub struct Tables {
    pub table: Table,
    pub(super) frames: heads::Frames,
    pub(super) spelling: tails::Spelling,
    pub(super) seams: Seams,
}

/// The table's parts.
#[derive(Clone, Copy)]
pub(super) struct Sections<'a> {
    pub filters: &'a [u64],
    pub finishes: &'a [u64],
    pub classes: &'a [Member],
    pub tails: &'a [tails::Bucket],
    pub heads: &'a [heads::Line],
}

impl Tables {
    pub fn new(table: Table) -> Self {
        Self {
            table,
            frames: heads::Frames::new(),
            spelling: tails::Spelling::new(),
            seams: Seams::new(),
        }
    }

    #[inline(always)]
    pub(super) fn sections(&self) -> Sections<'_> {
        let body = self.table.body();
        Sections {
            filters: bytemuck::cast_slice(&body[FILTERS]),
            finishes: bytemuck::cast_slice(&body[FINISHES]),
            classes: bytemuck::cast_slice(&body[CLASSES]),
            tails: bytemuck::cast_slice(&body[TAILS]),
            heads: bytemuck::cast_slice(&body[HEADS]),
        }
    }

    /// Writes the table into a zeroed `body`.
    pub fn fill(body: &mut [u8], control: &Control<'_>) -> Result<(), TableError> {
        let [filters, finishes, classes, tails, heads] = body
            .get_disjoint_mut([FILTERS, FINISHES, CLASSES, TAILS, HEADS])
            .expect("the sections tile the body");
        let job = Job::new(
            control,
            "building the cube's table for short solutions",
            3 + heads::GROUPS,
        );

        let (mut starts, mut representatives) = (None, Vec::new());
        let first_steps: [&mut (dyn FnMut() + Send); 3] = [
            &mut || {
                finishes::fill(
                    bytemuck::cast_slice_mut(finishes),
                    bytemuck::cast_slice_mut(filters),
                )
            },
            &mut || starts = Some(tails::Spelling::new().fill(bytemuck::cast_slice_mut(tails))),
            &mut || {
                let sorted = FlipSlice::classes();
                classes.copy_from_slice(bytemuck::cast_slice(&sorted.members));
                representatives = sorted.representatives;
            },
        ];
        job.for_each(first_steps.into_iter(), |step| step())?;

        let starts = starts.expect("the first steps have all run");
        let builder = &heads::Builder::new(&representatives, &starts);
        let groups = bytemuck::cast_slice_mut(heads)
            .chunks_mut(Cubies::TWISTS)
            .enumerate();
        Ok(job.for_each(groups, |(group, lines)| {
            Processor::Native.run(heads::FillGroup {
                builder,
                group,
                lines,
            });
        })?)
    }
}
