//! Hill climbing towards the input that takes a solver longest.

use std::time::Duration;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::space::{Point, Space};
use crate::model::Params;

/// Times are noisy and seeds matter, so the climb goes on from several of the slowest inputs.
const KEPT: usize = 4;
/// How often it starts afresh, in case another hill is higher.
const RESTARTS: f64 = 0.15;
/// How often it grows the largest input. The times of small ones are all noise, and show no way up.
const GROWTHS: f64 = 0.3;

#[derive(Default)]
pub(super) struct Climb {
    /// The slowest first.
    slowest: Vec<(Duration, Point)>,
    /// With its length.
    largest: Option<(usize, Params)>,
    steps: usize,
}

impl Climb {
    pub(super) fn next(&mut self, space: &Space<'_>, random: &mut impl Rng) -> Point {
        self.steps += 1;
        let starts = [space.ladder.last(), space.known.last()];
        if let Some(start) = starts.into_iter().flatten().nth(self.steps - 1) {
            return space.at(start, random);
        }
        if let Some((_, params)) = self
            .largest
            .as_ref()
            .filter(|_| random.random_bool(GROWTHS))
        {
            return space.grown(params, random);
        }
        // The least of two draws favours the slowest.
        let place = random
            .random_range(0..KEPT)
            .min(random.random_range(0..KEPT));
        match self.slowest.get(place).or(self.slowest.first()) {
            Some((_, point)) if !random.random_bool(RESTARTS) => space.near(&point.params, random),
            _ => {
                let upper = &space.ladder[space.ladder.len() / 2..];
                space.near(upper.choose(random).unwrap_or(&space.ladder[0]), random)
            }
        }
    }

    pub(super) fn see(&mut self, point: Point, bytes: usize, time: Duration) {
        if self.largest.as_ref().is_none_or(|&(most, _)| bytes >= most) {
            self.largest = Some((bytes, point.params.clone()));
        }
        let place = self.slowest.partition_point(|(known, _)| *known >= time);
        self.slowest.insert(place, (time, point));
        self.slowest.truncate(KEPT);
    }
}
