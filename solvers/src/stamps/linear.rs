//! The linear method.
//!
//! A sequence is valid exactly when every stamp is maximal among the unused ones
//! as it is pressed, and
//!
//! 1. its columns lie within those of the previous press of its height,
//! 2. and within those of the next press that is one row shorter,
//!
//! and likewise for rows and widths. So all that the past asks of the future is a
//! range of starts for the next press of each height and of each width, and a
//! press updates two ranges on each axis. A completion exists exactly when nested
//! intervals can be picked from the ranges that are left at the end.

use gradebench_checkers::stamps::{Board, Press};

use super::{BATCH, Pace, Size};
use crate::Unsolved;

/// The rows or columns at which an interval may start, both ends included.
#[derive(Debug, Clone, Copy)]
struct Starts {
    least: i32,
    most: i32,
}

impl Starts {
    fn contains(self, start: i32) -> bool {
        (self.least <= start) & (start <= self.most)
    }

    fn narrow(&mut self, least: i32, most: i32) {
        (self.least, self.most) = (self.least.max(least), self.most.min(most));
    }
}

/// What is known of the interval that a coming press covers on one axis.
#[derive(Debug, Clone, Copy)]
struct Coming {
    length: i32,
    starts: Starts,
}

/// The columns, or the rows. A stamp has its length along the axis and its breadth across it.
#[derive(Debug, Clone, Default)]
struct Axis {
    /// The next press of each breadth. Index 0 takes updates that nobody reads.
    coming: Vec<Coming>,
    /// After [`Self::settle`], the starts that some completion gives each length.
    chain: Vec<Starts>,
}

impl Axis {
    fn restart(&mut self, side: u16) {
        let whole = Coming {
            length: side.into(),
            starts: Starts { least: 1, most: 1 },
        };
        self.coming.clear();
        self.coming.resize(usize::from(side) + 1, whole);
    }

    /// Finds where each length can start, such that all lengths nest. False if they cannot.
    fn settle(&mut self) -> bool {
        let side = self.coming.len() - 1;
        let on_board = |length| Starts {
            least: 1,
            most: (side + 1 - length) as i32,
        };
        self.chain.clear();
        self.chain.extend((0..=side).map(on_board));
        let chain = &mut self.chain[..];
        for Coming { length, starts } in &self.coming[1..] {
            chain[*length as usize].narrow(starts.least, starts.most);
        }
        // An interval starts where the next longer one does, or one later.
        for length in 1..side {
            let shorter = chain[length];
            chain[length + 1].narrow(shorter.least - 1, shorter.most);
        }
        for length in (1..side).rev() {
            let longer = chain[length + 1];
            chain[length].narrow(longer.least, longer.most + 1);
        }
        chain[1..].iter().all(|starts| starts.least <= starts.most)
    }
}

/// Records a press on one axis. False if it breaks a rule, which leaves `coming` meaningless.
#[inline(always)]
fn record(coming: &mut [Coming], breadth: u16, length: u16, start: u16) -> bool {
    let (length, start) = (i32::from(length), i32::from(start));
    let Some([narrower, own]) = coming.get_mut(usize::from(breadth) - 1..=usize::from(breadth))
    else {
        return false;
    };
    let allowed = (own.length == length) & own.starts.contains(start);
    *own = Coming {
        length: length - 1,
        starts: Starts {
            least: start,
            most: start + 1,
        },
    };
    narrower
        .starts
        .narrow(start + length - narrower.length, start);
    allowed
}

/// All that the presses so far ask of the rest. It is reused from board to board.
#[derive(Debug, Clone, Default)]
pub(super) struct Frontier {
    rows: Axis,
    columns: Axis,
}

impl Frontier {
    pub(super) fn restart(&mut self, side: u16) {
        self.rows.restart(side);
        self.columns.restart(side);
    }

    /// Takes in more presses. False if they break a rule among themselves or with earlier ones.
    pub(super) fn follow(&mut self, presses: &[Press]) -> bool {
        let (rows, columns) = (&mut self.rows.coming[..], &mut self.columns.coming[..]);
        presses.iter().all(|press| {
            record(rows, press.width, press.height, press.top)
                && record(columns, press.height, press.width, press.left)
        })
    }

    /// Whether the presses followed so far can be completed.
    pub(super) fn settle(&mut self) -> bool {
        self.rows.settle() && self.columns.settle()
    }

    /// Adds the board's plan to `plans`, if it has a completion.
    pub(super) fn plan(
        &mut self,
        board: Board<'_>,
        pace: &mut Pace<'_>,
        plans: &mut Vec<Size>,
    ) -> Result<bool, Unsolved> {
        self.restart(board.side);
        for batch in board.given.chunks(BATCH) {
            pace.advance(batch.len())?;
            if !self.follow(batch) {
                return Ok(false);
            }
        }
        if !self.settle() {
            return Ok(false);
        }
        plans.extend((1..=usize::from(board.side)).map(|size| Size {
            top: self.rows.chain[size].least as u16,
            left: self.columns.chain[size].least as u16,
            unused: self.columns.coming[size].length as u16,
        }));
        Ok(true)
    }

    /// Why `press` cannot come next. The frontier must be settled.
    fn objection(&self, press: Press) -> String {
        let Press { height, width, .. } = press;
        let widest = self.columns.coming[usize::from(height)].length;
        let tallest = self.rows.coming[usize::from(width)].length;
        let too_early = |height, width| {
            format!(
                "the larger {height} x {width} stamp is still unused, and must come first for every colour to survive"
            )
        };
        if widest < width.into() {
            return "that stamp has been used already".to_owned();
        } else if widest > width.into() {
            return too_early(height.into(), widest);
        } else if tallest > height.into() {
            return too_early(tallest, width.into());
        }
        let [rows, columns] = [
            (&self.rows, height, "row"),
            (&self.columns, width, "column"),
        ]
        .map(
            |(axis, length, name)| match axis.chain[usize::from(length)] {
                Starts { least, most } if least == most => format!("{name} {least}"),
                Starts { least, most } => format!("{name}s {least} to {most}"),
            },
        );
        format!(
            "the earlier presses leave room for that stamp only at {rows}, {columns}; anywhere else some colour is lost"
        )
    }
}

/// Names the first press after which no completion exists, if there is one.
///
/// The bisection resumes from the longest good prefix, so it is linear too.
pub(super) fn explain(board: Board<'_>) -> Option<String> {
    let mut good = Frontier::default();
    good.restart(board.side);
    good.settle();
    let (mut followed, mut doubtful) = (0, board.given.len());
    while doubtful > 0 {
        let step = doubtful.div_ceil(2);
        let mut trial = good.clone();
        if trial.follow(&board.given[followed..][..step]) && trial.settle() {
            (good, followed, doubtful) = (trial, followed + step, doubtful - step);
        } else {
            doubtful = step - 1;
        }
    }
    let press = *board.given.get(followed)?;
    Some(format!(
        "no completion exists after given press {} ({press}): {}",
        followed + 1,
        good.objection(press)
    ))
}
