//! The rules by plain painting, and completions by brute force.

use std::collections::{HashMap, HashSet};

use gradebench_checkers::Instance;
use gradebench_checkers::stamps::{Boards, Press};

pub fn text(presses: &[Press]) -> String {
    let line = |press: &Press| {
        format!(
            "{} {} {} {}\n",
            press.height, press.width, press.top, press.left
        )
    };
    presses.iter().map(line).collect()
}

pub fn boards(side: u16, given: &[Press]) -> Boards {
    Boards::parse(&format!("1\n{side} {}\n{}", given.len(), text(given))).unwrap()
}

/// Every stamp at every place.
pub fn all_presses(side: u16) -> Vec<Press> {
    let spans = || {
        (1..=side).flat_map(move |length| (1..=side + 1 - length).map(move |start| (start, length)))
    };
    spans()
        .flat_map(|(top, height)| {
            spans().map(move |(left, width)| Press {
                height,
                width,
                top,
                left,
            })
        })
        .collect()
}

fn cells(side: u16, press: Press) -> impl Iterator<Item = usize> {
    (press.top..press.top + press.height).flat_map(move |row| {
        (press.left..press.left + press.width)
            .map(move |column| usize::from((row - 1) * side + column - 1))
    })
}

/// For each cell, the last press over it.
pub fn paint(side: u16, presses: &[Press]) -> Vec<Option<usize>> {
    let mut board = vec![None; usize::from(side * side)];
    for (colour, &press) in presses.iter().enumerate() {
        cells(side, press).for_each(|cell| board[cell] = Some(colour));
    }
    board
}

pub fn is_valid(side: u16, presses: &[Press]) -> bool {
    let stamps: HashSet<_> = presses
        .iter()
        .map(|press| (press.height, press.width))
        .collect();
    let colours: HashSet<_> = paint(side, presses).into_iter().flatten().collect();
    [presses.len(), stamps.len(), colours.len()] == [usize::from(side * side); 3]
}

/// A press's cells and its stamp, as bits. The side is at most 5.
fn bits(side: u16, press: Press) -> (u32, u32) {
    let stamp = (press.height - 1) * side + press.width - 1;
    (cells(side, press).map(|cell| 1 << cell).sum(), 1 << stamp)
}

/// Counts completions backwards: N² colours on N² cells means that each press adds one cell.
pub fn count_completions(side: u16, given: &[Press]) -> u64 {
    let given: Vec<_> = given.iter().map(|&press| bits(side, press)).collect();
    let all: Vec<_> = all_presses(side)
        .into_iter()
        .map(|press| bits(side, press))
        .collect();
    let add = |(covered, used): (u32, u32), (cells, stamp): (u32, u32)| {
        ((cells & !covered).count_ones() == 1 && used & stamp == 0)
            .then_some((covered | cells, used | stamp))
    };
    let mut ways = HashMap::from([((0, 0), 1)]);
    for _ in given.len()..usize::from(side * side) {
        for (state, count) in std::mem::take(&mut ways) {
            for next in all.iter().filter_map(|&press| add(state, press)) {
                *ways.entry(next).or_default() += count;
            }
        }
    }
    ways.retain(|&state, _| {
        given
            .iter()
            .rev()
            .try_fold(state, |state, &press| add(state, press))
            .is_some()
    });
    ways.values().sum()
}

/// Every valid sequence.
pub fn all_sequences(side: u16) -> Vec<Vec<Press>> {
    let all = all_presses(side);
    let mut suffixes = vec![(0, 0, Vec::new())];
    for _ in 0..side * side {
        for (covered, used, suffix) in std::mem::take(&mut suffixes) {
            for &press in &all {
                let (cells, stamp) = bits(side, press);
                if (cells & !covered).count_ones() == 1 && used & stamp == 0 {
                    suffixes.push((
                        covered | cells,
                        used | stamp,
                        [&[press], &suffix[..]].concat(),
                    ));
                }
            }
        }
    }
    suffixes
        .into_iter()
        .map(|(.., sequence)| sequence)
        .collect()
}
