//! Prefixes of valid stamp sequences.
//!
//! A sequence is valid if each stamp is maximal among the unused ones and the
//! intervals that they will cover stay nested (see `docs/stamps.md`). So press
//! any maximal stamp, then shrink its two intervals at a random end each.

use std::ops::RangeInclusive;

use gradebench_checkers::stamps::{Lines, MAX_SIDE, Press};
use rand::Rng;

use crate::params::Reader;
use crate::random::{Random, below, seeded};
use crate::{Generator, ParamError, Parameter, Params};

const MAX_CELLS: u32 = (MAX_SIDE as u32).pow(2);
/// A sticky order leaves its trail about once in this many presses.
const STICKY_RUN: u32 = 16;

/// Which maximal stamp goes next.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Order {
    /// Any of them.
    #[default]
    Random,
    /// Any of those with the greatest height + width.
    Diagonal,
    /// Mostly the one that was freed last.
    Sticky,
    /// Any of them, but a few are held back until nothing else can go.
    Freeze,
}

const ORDERS: [(&str, Option<Order>); 5] = [
    ("random", Some(Order::Random)),
    ("diagonal", Some(Order::Diagonal)),
    ("sticky", Some(Order::Sticky)),
    ("freeze", Some(Order::Freeze)),
    ("mixed", None),
];

/// Makes boards whose given presses can be completed.
#[derive(Debug, Clone)]
pub struct StampsGenerator {
    boards: u32,
    sides: RangeInclusive<u32>,
    /// Drawn for each board if not set, like the order.
    given: Option<u32>,
    order: Option<Order>,
    drift: Option<u32>,
}

impl Generator for StampsGenerator {
    const PARAMETERS: &'static [Parameter] = &[
        Parameter {
            name: "n",
            default: Some("30"),
            always_recorded: true,
            meaning: "the board's side",
        },
        Parameter {
            name: "n_min",
            default: None,
            always_recorded: true,
            meaning: "if set, each board's side is drawn from this to n",
        },
        Parameter {
            name: "k",
            default: None,
            always_recorded: true,
            meaning: "presses given; if not set, drawn for each board from a quarter to three quarters of all",
        },
        Parameter {
            name: "boards",
            default: Some("1"),
            always_recorded: true,
            meaning: "how many boards the input has",
        },
        Parameter {
            name: "order",
            default: Some("mixed"),
            always_recorded: true,
            meaning: "which maximal stamp goes next: random, diagonal, sticky, freeze, or mixed for one of them on each board",
        },
        Parameter {
            name: "drift",
            default: None,
            always_recorded: false,
            meaning: "if set, only this percentage of presses drifts at random, and the others keep to the top left",
        },
    ];

    fn new(params: &Params) -> Result<Self, ParamError> {
        let reader = Reader::new(Self::PARAMETERS, params)?;
        let longest = reader.number("n", 1..=MAX_SIDE.into())?;
        let shortest = reader
            .optional_number("n_min", 1..=longest)?
            .unwrap_or(longest);
        Ok(Self {
            boards: reader.number("boards", 1..=MAX_CELLS / longest.pow(2))?,
            sides: shortest..=longest,
            given: reader.optional_number("k", 0..=shortest.pow(2))?,
            order: reader.choice("order", &ORDERS)?.flatten(),
            drift: reader.optional_number("drift", 0..=100)?,
        })
    }

    fn generate(&self, seed: u64) -> String {
        let (mut random, mut sequence) = (seeded(seed), Sequence::default());
        let mut lines = Lines::for_input(self.boards as usize);
        for _ in 0..self.boards {
            let given = self.start_board(&mut sequence, &mut random);
            lines.header(sequence.side, given as usize);
            (0..given).for_each(|_| lines.press(sequence.next(&mut random)));
        }
        lines.into_string()
    }

    fn planted_answer(&self, seed: u64) -> Option<String> {
        let (mut random, mut sequence) = (seeded(seed), Sequence::default());
        // The answers have a stream of their own, so that `generate` need not draw them.
        let mut answer_random = seeded(!seed);
        let mut lines = Lines::default();
        for _ in 0..self.boards {
            let given = self.start_board(&mut sequence, &mut random);
            for _ in 0..given {
                sequence.next(&mut random);
            }
            for _ in given..u32::from(sequence.side).pow(2) {
                lines.press(sequence.next(&mut answer_random));
            }
        }
        Some(lines.into_string())
    }
}

impl StampsGenerator {
    /// Draws what the parameters leave open, and gives the number of presses to give away.
    fn start_board(&self, sequence: &mut Sequence, random: &mut Random) -> u32 {
        let mut between = |least: u32, most: u32| least + below(most - least + 1, random);
        let side = between(*self.sides.start(), *self.sides.end());
        let order = self.order.or_else(|| ORDERS[between(0, 3) as usize].1);
        sequence.restart(side as u16, order.unwrap_or_default());
        sequence.drift = self.drift;
        self.given
            .unwrap_or_else(|| between(side * side / 4, 3 * side * side / 4))
    }
}

/// Consecutive rows or columns.
#[derive(Clone, Copy)]
struct Interval {
    start: u16,
    length: u16,
}

impl Interval {
    /// Drops one end: the first if `prefer_first`, unless `inner` needs that end.
    fn shrink(&mut self, inner: Self, prefer_first: bool) {
        let needs_first = (inner.length > 0) & (inner.start == self.start);
        let needs_last =
            (inner.length > 0) & (inner.start + inner.length == self.start + self.length);
        self.start += u16::from(needs_last | (prefer_first & !needs_first));
        self.length -= 1;
    }
}

/// A valid sequence, drawn a press at a time.
#[derive(Default)]
struct Sequence {
    side: u16,
    order: Order,
    /// The percentage of presses whose intervals shrink at a random end, if not all.
    drift: Option<u32>,
    /// By height, the columns that the widest unused stamp will cover; empty at 0 and past the side.
    columns: Vec<Interval>,
    /// By width, the rows that the tallest unused stamp will cover.
    rows: Vec<Interval>,
    /// The heights of the maximal stamps that may go next.
    ready: Vec<u16>,
    /// The heights of the other maximal stamps.
    waiting: Vec<u16>,
}

impl Sequence {
    fn restart(&mut self, side: u16, order: Order) {
        (self.side, self.order) = (side, order);
        for intervals in [&mut self.columns, &mut self.rows] {
            let interval = |size| Interval {
                start: 1,
                length: if (1..=side).contains(&size) { side } else { 0 },
            };
            intervals.clear();
            intervals.extend((0..=side + 1).map(interval));
        }
        self.ready.clear();
        self.waiting.clear();
        self.ready.push(side);
    }

    /// The next press. There must be one.
    fn next(&mut self, random: &mut Random) -> Press {
        let height = self.choose(random);
        let columns = self.columns[usize::from(height)];
        let rows = self.rows[usize::from(columns.length)];
        let width = columns.length;

        let coins = below(8, random);
        let drifts = self
            .drift
            .is_none_or(|percent| random.random_ratio(percent, 100));
        for (intervals, size, coin) in [(&mut self.columns, height, 1), (&mut self.rows, width, 2)]
        {
            let inner = intervals[usize::from(size) + 1];
            intervals[usize::from(size)].shrink(inner, drifts & (coins & coin != 0));
        }

        let mut smaller = [(height - 1, width), (height, width - 1)];
        smaller.swap(0, usize::from(coins & 4 != 0));
        for (height, width) in smaller {
            let maximal = self.columns[usize::from(height)].length == width
                && self.rows[usize::from(width)].length == height;
            if maximal && height > 0 && width > 0 {
                self.free(height, random);
            }
        }
        Press {
            height,
            width,
            top: rows.start,
            left: columns.start,
        }
    }

    fn free(&mut self, height: u16, random: &mut Random) {
        let waits = match self.order {
            Order::Diagonal => true,
            Order::Freeze => below(self.side.into(), random) == 0,
            _ => false,
        };
        if waits {
            &mut self.waiting
        } else {
            &mut self.ready
        }
        .push(height);
    }

    fn choose(&mut self, random: &mut Random) -> u16 {
        if self.ready.is_empty() {
            std::mem::swap(&mut self.ready, &mut self.waiting);
        }
        let count = self.ready.len() as u32;
        let sticks = self.order == Order::Sticky && below(STICKY_RUN, random) != 0;
        let index = if sticks {
            count - 1
        } else {
            below(count, random)
        };
        self.ready.swap_remove(index as usize)
    }
}
