//! Beam search: fill the cells in order, keeping only the best boards by their [`Odds`].

use std::ops::Range;

use super::census::Census;
use super::meter::{Meter, Stopped};
use super::odds::{HOPELESS, Odds, Placer, Score, Tally};
use super::order::Step;
use super::tiles::{ALPHABET, LEFT, Letter, TOP, TileId, Tiles};
use super::trail::{Link, Trail};

/// How many bytes a beam may take, so that the whole process fits the contest's 32 MB.
const MEMORY: usize = 14 << 20;
/// What a board takes beside its row: its score, its children, its fingerprints and its trail.
const OVERHEAD: usize = 160;
/// A beam has its full width once only so many pieces are expected to fit an inner cell.
const SCANT_CHOICE: f64 = 1.25;
/// How many placements are listed before they are scored.
const BATCH: usize = 1024;
/// Tiles are listed this many at a time, so that how many fit is seldom a branch.
const BURST: usize = 12;
/// How finely scores are told apart when the best are picked.
const GRADES: usize = 1024;

/// A tile for each of `steps`, if a beam this wide keeps a solution. Memory may narrow it.
pub(super) fn search(
    tiles: &Tiles,
    census: &Census,
    steps: &[Step],
    width: f64,
    seed: u64,
    meter: &mut Meter,
) -> Result<Option<Vec<TileId>>, Stopped> {
    let odds = Odds::new(tiles, census, steps, seed);
    meter.tick((tiles.all.len() + steps.len()) as u64)?;
    let widths = tapered(width, census, steps);
    if odds.fits_bytes() {
        run::<u8>(tiles, &odds, steps, &widths, meter)
    } else {
        run::<u16>(tiles, &odds, steps, &widths, meter)
    }
}

/// The width after each step. While many pieces fit each cell, a narrow beam has choice enough.
fn tapered(width: f64, census: &Census, steps: &[Step]) -> Vec<usize> {
    let chance_to_fit = 4.0 * census.inner_match() * census.inner_match();
    let mut inner_left = steps.iter().filter(|step| step.is_inner()).count();
    let after = |step: &Step| {
        inner_left -= usize::from(step.is_inner());
        let choice = (inner_left as f64 * chance_to_fit / SCANT_CHOICE).max(1.0);
        (width / (choice * choice)).max(width.sqrt()) as usize
    };
    steps.iter().map(after).collect()
}

fn run<T: Tally>(
    tiles: &Tiles,
    odds: &Odds,
    steps: &[Step],
    widths: &[usize],
    meter: &mut Meter,
) -> Result<Option<Vec<TileId>>, Stopped> {
    let row_length = odds.start.len();
    let affordable = MEMORY / (2 * row_length * size_of::<T>() + OVERHEAD);
    let widest = widths.iter().copied().fold(1, usize::max).min(affordable);
    let [mut layer, mut next] = [(); 2].map(|()| Layer {
        row_length,
        rows: Vec::with_capacity(widest * row_length),
        scores: Vec::with_capacity(widest),
    });
    layer.rows.extend(odds.start.iter().copied().map(T::narrow));
    layer.scores.push(0);
    let mut brood = Brood {
        listed: vec![Link::default(); BATCH + ALPHABET * ALPHABET],
        seen: vec![0; (2 * widest).next_power_of_two().max(256)],
        children: Vec::with_capacity(2 * (widest + BATCH)),
    };
    let mut trail = Trail::default();
    for (step, &width) in steps.iter().zip(widths) {
        let placer = odds.at(step);
        let shelf = tiles.shelf(step);
        let fitting = |row: &[T]| {
            shelf.fitting(
                row[step.slot(TOP)].into() as Letter,
                row[step.slot(LEFT)].into() as Letter,
            )
        };
        brood.breed(&layer, fitting, &placer, width.min(widest), meter)?;
        if brood.children.is_empty() {
            return Ok(None);
        }
        next.fill(&layer, &brood.children, &placer);
        std::mem::swap(&mut layer, &mut next);
        trail.push(brood.children.iter().map(|child| child.link).collect());
        // Copying long rows is work too.
        meter.tick((layer.rows.len() * size_of::<T>() / 512) as u64)?;
    }
    Ok(Some(trail.retrace()))
}

/// Boards filled to the same cell.
struct Layer<T> {
    row_length: usize,
    rows: Vec<T>,
    scores: Vec<Score>,
}

impl<T: Tally> Layer<T> {
    #[inline]
    fn row(&self, board: u32) -> &[T] {
        &self.rows[board as usize * self.row_length..][..self.row_length]
    }

    fn fill(&mut self, parents: &Self, children: &[Child], placer: &Placer) {
        self.scores.clear();
        self.scores.extend(children.iter().map(|child| child.score));
        self.rows.clear();
        for child in children {
            let start = self.rows.len();
            self.rows.extend_from_slice(parents.row(child.link.parent));
            placer.place(&mut self.rows[start..], child.link.tile);
        }
    }
}

/// A board that has been scored but not yet made.
#[derive(Clone, Copy)]
struct Child {
    score: Score,
    link: Link,
}

/// The children of a layer, and the room to find them.
struct Brood {
    listed: Vec<Link>,
    /// Fingerprints of recent scores, by which a board met before is dropped.
    seen: Vec<u32>,
    children: Vec<Child>,
}

impl Brood {
    /// Finds the best `width` children of `layer`, in the order of their parents.
    fn breed<T: Tally>(
        &mut self,
        layer: &Layer<T>,
        fitting: impl Fn(&[T]) -> Range<TileId>,
        placer: &Placer,
        width: usize,
        meter: &mut Meter,
    ) -> Result<(), Stopped> {
        self.children.clear();
        let mut floor = HOPELESS;
        let mut parents = 0..layer.scores.len() as u32;
        while !parents.is_empty() {
            let waiting = parents.len();
            let listed = self.list(&mut parents, |parent| fitting(layer.row(parent)));
            let allowed = keep(&mut self.listed[..listed], |link| {
                placer.has_copy(layer.row(link.parent), link.tile)
            });
            meter.tick((allowed + waiting - parents.len()) as u64)?;

            let first = self.children.len();
            self.children
                .extend(self.listed[..allowed].iter().map(|&link| Child {
                    score: layer.scores[link.parent as usize]
                        + placer.gain(layer.row(link.parent), link.tile),
                    link,
                }));
            let mask = self.seen.len() - 1;
            let fresh = keep(&mut self.children[first..], |child| {
                let fingerprint = (child.score >> 16) as u32 | 1;
                let previous =
                    std::mem::replace(&mut self.seen[child.score as usize & mask], fingerprint);
                (child.score >= floor) & (previous != fingerprint)
            });
            self.children.truncate(first + fresh);
            if self.children.len() > width * if parents.is_empty() { 1 } else { 2 } {
                floor = keep_best(&mut self.children, width);
            }
        }
        Ok(())
    }

    /// Lists a batch of the tiles that fit the first `parents`, and says how many.
    fn list(&mut self, parents: &mut Range<u32>, fitting: impl Fn(u32) -> Range<TileId>) -> usize {
        let mut listed = 0;
        while listed < BATCH
            && let Some(parent) = parents.next()
        {
            let tiles = fitting(parent);
            let mut written = 0;
            loop {
                let burst = &mut self.listed[listed + written..][..BURST];
                for (link, tile) in burst.iter_mut().zip(tiles.start + written as TileId..) {
                    *link = Link { parent, tile };
                }
                written += BURST;
                if written >= tiles.len() {
                    break;
                }
            }
            listed += tiles.len();
        }
        listed
    }
}

/// Moves the `items` that pass `test` to the front, without a branch on each, and says how many.
#[inline]
fn keep<T: Copy>(items: &mut [T], mut test: impl FnMut(T) -> bool) -> usize {
    let mut kept = 0;
    for index in 0..items.len() {
        let item = items[index];
        items[kept] = item;
        kept += usize::from(test(item));
    }
    kept
}

/// Cuts `children` down to the best `width`, in order, and returns the least score that could still matter.
fn keep_best(children: &mut Vec<Child>, width: usize) -> Score {
    let scores = children.iter().map(|child| child.score);
    let (worst, best) = scores.fold((Score::MAX, Score::MIN), |(worst, best), score| {
        (worst.min(score), best.max(score))
    });
    let shift = ((best - worst) / GRADES as Score + 1).ilog2() + 1;
    let grade = |child: &Child| ((best - child.score) >> shift) as usize;
    let mut counts = [0u32; GRADES];
    for child in children.iter() {
        counts[grade(child)] += 1;
    }
    let (mut last_grade, mut places) = (0, width);
    while (counts[last_grade] as usize) < places {
        places -= counts[last_grade] as usize;
        last_grade += 1;
    }
    let kept = keep(children, |child| {
        let takes_a_place = (grade(&child) == last_grade) & (places > 0);
        places -= usize::from(takes_a_place);
        (grade(&child) < last_grade) | takes_a_place
    });
    children.truncate(kept);
    best - ((last_grade as Score + 1) << shift)
}
