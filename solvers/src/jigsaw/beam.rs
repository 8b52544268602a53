//! Beam search: fill the cells in order, keeping only the best boards by their [`Odds`].

use std::ops::Range;

use super::census::Census;
use super::meter::{Meter, Stopped};
use super::odds::{HOPELESS, MARGIN, Odds, Placer, Score, TILES_IN_A_READ, Tally};
use super::order::Step;
use super::ring::{Gap, Ring};
use super::tiles::{ALPHABET, Shelf, TileId, Tiles};
use super::trail::{Link, Trail};

/// How many bytes a beam may take, so that the whole process fits the contest's 32 MB.
const MEMORY: usize = 14 << 20;
/// What a board takes beside its row: its score, its children, its fingerprints and its trail.
const OVERHEAD: usize = 160;
/// A beam has its full width once only so many pieces are expected to fit an inner cell.
const SCANT_CHOICE: f64 = 0.65;
/// How many placements are listed before they are scored.
const BATCH: usize = 1024;
/// Tiles are listed this many at a time, so that how many fit is seldom a branch.
const BURST: usize = 3;
/// Rows are copied so many entries at a time.
const CHUNK: usize = 32;
/// A beam at least so wide asks whether its boards' rings can close, once their gaps are no longer than this.
const RING_WIDTH: usize = 100;
const LONGEST_GAP: usize = 14;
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
    let mut start = odds.start::<T>();
    let row_length = start.len().next_multiple_of(CHUNK);
    let affordable = MEMORY / (2 * row_length * size_of::<T>() + OVERHEAD);
    let widest = widths.iter().copied().fold(1, usize::max).min(affordable);
    let [mut layer, mut next] = [(); 2].map(|()| Layer {
        row_length,
        rows: bytemuck::zeroed_vec(widest * row_length + MARGIN),
        boards: Vec::with_capacity(widest),
    });
    layer.rows[..start.len()].swap_with_slice(&mut start);
    layer.boards.push((0, Gap::default()));
    let mut brood = Brood {
        listed: vec![Link::default(); BATCH + ALPHABET * ALPHABET],
        seen: vec![0; (2 * widest).next_power_of_two().max(256)],
        children: Vec::with_capacity(2 * (widest + BATCH)),
    };
    let mut ring = (widest >= RING_WIDTH)
        .then(|| Ring::new(tiles, steps, 4 * widest))
        .flatten();
    let mut empty = steps.iter().filter(|step| !step.is_inner()).count();
    let mut trail = Trail::default();
    let mut cells = (steps.iter().map(|step| (odds.at(step), tiles.shelf(step)))).peekable();
    for (step, &width) in steps.iter().zip(widths) {
        empty -= usize::from(!step.is_inner());
        let mut stage = Stage {
            cell: cells.next().expect("there is one for each step"),
            next: cells.peek(),
            ring: ring.as_mut().filter(|_| !step.is_inner()),
            empty,
        };
        brood.breed(&layer, &mut stage, width.min(widest), meter)?;
        if brood.children.is_empty() {
            return Ok(None);
        }
        next.fill(&layer, &brood.children, &stage);
        std::mem::swap(&mut layer, &mut next);
        trail.push(brood.children.iter().map(|child| child.link).collect());
        // Copying long rows is work too.
        meter.tick((layer.boards.len() * row_length * size_of::<T>() / 512) as u64)?;
    }
    Ok(Some(trail.retrace()))
}

/// What one step needs.
struct Stage<'a> {
    cell: (Placer<'a>, &'a Shelf),
    next: Option<&'a (Placer<'a>, &'a Shelf)>,
    /// The ring, if the cell is part of it and the beam watches it.
    ring: Option<&'a mut Ring>,
    /// How many frame cells are left after this step.
    empty: usize,
}

/// Boards filled to the same cell.
struct Layer<T> {
    row_length: usize,
    rows: Vec<T>,
    boards: Vec<(Score, Gap)>,
}

impl<T: Tally> Layer<T> {
    /// With its [`MARGIN`].
    #[inline(always)]
    fn row(&self, board: u32) -> &[T] {
        &self.rows[board as usize * self.row_length..][..self.row_length + MARGIN]
    }

    #[inline(never)]
    fn fill(&mut self, parents: &Self, children: &[Child], stage: &Stage) {
        self.boards.clear();
        self.boards
            .extend(children.iter().map(|&Child { score, link }| {
                let (_, gap) = parents.boards[link.parent as usize];
                let ring = stage.ring.as_ref();
                (
                    score,
                    ring.map_or(gap, |ring| ring.after(gap, link.tile, stage.empty)),
                )
            }));
        let length = parents.row_length;
        for (board, child) in children.iter().enumerate() {
            let row = &mut self.rows[board * length..][..length + MARGIN];
            let from = parents.row(child.link.parent)[..length]
                .as_chunks::<CHUNK>()
                .0;
            for (chunk, from) in row.as_chunks_mut().0.iter_mut().zip(from) {
                *chunk = *from;
            }
            stage.cell.0.place(row, child.link.tile);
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
    #[inline(never)]
    fn breed<T: Tally>(
        &mut self,
        layer: &Layer<T>,
        stage: &mut Stage,
        width: usize,
        meter: &mut Meter,
    ) -> Result<(), Stopped> {
        self.children.clear();
        let mut floor = HOPELESS;
        let mut parents = 0..layer.boards.len() as u32;
        while !parents.is_empty() {
            let waiting = parents.len();
            let listed = self.list(layer, &mut parents, stage);
            meter.tick((listed + waiting - parents.len()) as u64)?;
            let viable = keep_viable(&mut self.listed[..listed], layer, stage);

            let first = self.children.len();
            self.children
                .extend(self.listed[..viable].iter().map(|&link| Child {
                    score: layer.boards[link.parent as usize].0
                        + stage.cell.0.gain(layer.row(link.parent), link.tile),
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

    /// Lists a batch of the tiles that the first `parents` can take, and says how many.
    #[inline(never)]
    fn list<T: Tally>(
        &mut self,
        layer: &Layer<T>,
        parents: &mut Range<u32>,
        stage: &Stage,
    ) -> usize {
        let (placer, shelf) = &stage.cell;
        let (links, mut listed) = (&mut self.listed[..], 0);
        while listed < BATCH
            && let Some(parent) = parents.next()
        {
            let row = layer.row(parent);
            let [top, left] = placer.open(row);
            let mut tiles = shelf.fitting(top, left);
            while !tiles.is_empty() {
                let mut options = placer.left(row, tiles.clone());
                while options != 0 {
                    for _ in 0..BURST {
                        let tile = tiles.start + options.trailing_zeros() as TileId;
                        links[listed] = Link { parent, tile };
                        listed += usize::from(options != 0);
                        options &= options.wrapping_sub(1);
                    }
                }
                tiles.start += TILES_IN_A_READ;
            }
        }
        listed
    }
}

/// Moves to the front the `links` after which the next cell can be filled and the ring closed,
/// as far as a quick look can tell, and says how many they are.
#[inline(never)]
fn keep_viable<T: Tally>(links: &mut [Link], layer: &Layer<T>, stage: &mut Stage) -> usize {
    let Some((next, shelf)) = stage.next else {
        return links.len();
    };
    let viable = keep(links, |link| {
        let row = layer.row(link.parent);
        let [top, left] = stage.cell.0.open_after(row, link.tile, next);
        let tiles = shelf.fitting(top, left);
        (tiles.end - tiles.start > TILES_IN_A_READ) | (next.left(row, tiles) != 0)
    });
    match &mut stage.ring {
        Some(ring) if stage.empty <= LONGEST_GAP => keep(&mut links[..viable], |link| {
            let (_, gap) = layer.boards[link.parent as usize];
            ring.may_close(ring.after(gap, link.tile, stage.empty), stage.empty)
        }),
        _ => viable,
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
