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

/// The two axes. A stamp has its length along an axis and its breadth across it.
const ROWS: usize = 0;
const COLUMNS: usize = 1;

/// The rows or columns at which an interval may start, both ends included.
#[derive(Debug, Clone, Copy)]
struct Starts {
    least: i16,
    most: i16,
}

impl Starts {
    fn narrow(&mut self, least: i16, most: i16) {
        (self.least, self.most) = (self.least.max(least), self.most.min(most));
    }
}

/// What is known of the interval that a coming press covers on one axis.
#[derive(Debug, Clone, Copy)]
struct Coming {
    length: i16,
    starts: Starts,
}

/// All that the presses so far ask of the rest. It is reused from board to board.
#[derive(Debug, Clone, Default)]
pub(super) struct Frontier {
    /// By breadth and axis, the next such press. Breadth 0 takes updates that nobody reads.
    coming: Vec<[Coming; 2]>,
    /// By length and axis, the starts that some completion gives it, after [`Self::settle`].
    chain: Vec<[Starts; 2]>,
}

impl Frontier {
    #[inline]
    pub(super) fn restart(&mut self, side: u16) {
        let whole = Coming {
            length: side as i16,
            starts: Starts { least: 1, most: 1 },
        };
        self.coming.clear();
        self.coming.resize(usize::from(side) + 1, [whole; 2]);
    }

    /// Takes in more presses. False if one breaks a rule, which leaves the frontier meaningless.
    #[inline]
    pub(super) fn follow(&mut self, presses: &[Press]) -> bool {
        let coming = &mut self.coming[..];
        let mut record = |axis: usize, breadth: u16, length: u16, start: u16| {
            let (breadth, length, start) = (usize::from(breadth), length as i16, start as i16);
            let own = &mut coming[breadth][axis];
            let allowed =
                own.length == length && (own.starts.least..=own.starts.most).contains(&start);
            *own = Coming {
                length: length - 1,
                starts: Starts {
                    least: start,
                    most: start + 1,
                },
            };
            let narrower = &mut coming[breadth - 1][axis];
            narrower
                .starts
                .narrow(start + length - narrower.length, start);
            allowed
        };
        presses.iter().all(|press| {
            record(ROWS, press.width, press.height, press.top)
                && record(COLUMNS, press.height, press.width, press.left)
        })
    }

    /// Finds where each length can start, such that all lengths nest. False if no completion exists.
    #[inline]
    pub(super) fn settle(&mut self) -> bool {
        // The longest interval can only start at 1, and nesting carries that to the others.
        let side = self.coming.len() - 1;
        let anywhere = Starts {
            least: 1,
            most: side as i16,
        };
        self.chain.clear();
        self.chain.resize(side + 1, [anywhere; 2]);
        let chain = &mut self.chain[..];
        chain[side] = [Starts { least: 1, most: 1 }; 2];
        for both in &self.coming[1..] {
            for (axis, Coming { length, starts }) in both.iter().enumerate() {
                chain[*length as usize][axis].narrow(starts.least, starts.most);
            }
        }
        // An interval starts where the next longer one does, or one later.
        let mut shorter = [anywhere; 2];
        let mut possible = true;
        for both in &mut chain[1..] {
            for (starts, shorter) in both.iter_mut().zip(&mut shorter) {
                starts.narrow(shorter.least - 1, shorter.most);
                possible &= starts.least <= starts.most;
                *shorter = *starts;
            }
        }
        let mut longer = shorter;
        for both in chain[1..side].iter_mut().rev() {
            for (starts, longer) in both.iter_mut().zip(&mut longer) {
                starts.narrow(longer.least, longer.most + 1);
                *longer = *starts;
            }
        }
        possible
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
        plans.extend((1..self.chain.len()).map(|size| Size {
            top: self.chain[size][ROWS].least as u16,
            left: self.chain[size][COLUMNS].least as u16,
            unused: self.coming[size][COLUMNS].length as u16,
        }));
        Ok(true)
    }

    /// Why `press` cannot come next. The frontier must be settled.
    fn objection(&self, press: Press) -> String {
        let Press { height, width, .. } = press;
        let widest = self.coming[usize::from(height)][COLUMNS].length as u16;
        let tallest = self.coming[usize::from(width)][ROWS].length as u16;
        let too_early = |height, width| {
            format!(
                "the larger {height} x {width} stamp is still unused, and must come first for every colour to survive"
            )
        };
        if widest < width {
            return "that stamp has been used already".to_owned();
        } else if widest > width {
            return too_early(height, widest);
        } else if tallest > height {
            return too_early(tallest, width);
        }
        let [rows, columns] =
            [(ROWS, height, "row"), (COLUMNS, width, "column")].map(|(axis, length, name)| {
                match self.chain[usize::from(length)][axis] {
                    Starts { least, most } if least == most => format!("{name} {least}"),
                    Starts { least, most } => format!("{name}s {least} to {most}"),
                }
            });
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
