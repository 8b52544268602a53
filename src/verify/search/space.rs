//! The inputs that a search may try, and which lie near each other.

use std::collections::BTreeMap;
use std::sync::Arc;

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

use crate::model::Params;
use crate::problem::{DynGenerator, Input, Instance, Problem, ProblemError, Settings};

/// Seeds stay short, since people will read them in a spec.
const SEEDS: u64 = 1_000_000;

/// One input.
#[derive(Clone, PartialEq)]
pub(super) struct Point {
    pub(super) params: Params,
    pub(super) seed: u64,
}

pub(super) struct Space<'a> {
    problem: &'a Problem,
    generator: &'a dyn DynGenerator,
    settings: Arc<Settings>,
    /// Parameters for ever larger inputs.
    pub(super) ladder: Vec<Params>,
    /// Those of a spec's own cases.
    pub(super) known: Vec<Params>,
    /// The parameters that may change, each with values that are known to make sense.
    values: BTreeMap<String, Vec<String>>,
    /// Whether inputs must keep to the contest's bounds, as they do if the known ones all do.
    strict: bool,
}

impl<'a> Space<'a> {
    /// Parameters in `fixed` stay as they are. Inputs must be valid under `settings`.
    pub(super) fn new(
        problem: &'a Problem,
        generator: &'a dyn DynGenerator,
        settings: Arc<Settings>,
        fixed: &Params,
        known: Vec<Params>,
    ) -> Result<Self, ProblemError> {
        let ladder = rungs(generator, fixed)?;
        let mut values = generator.examples();
        for (name, value) in ladder.iter().chain(&known).flatten() {
            let values = values.entry(name.clone()).or_default();
            values.extend((!values.contains(value)).then(|| value.clone()));
        }
        values.retain(|name, _| !fixed.contains_key(name));
        let mut space = Self {
            problem,
            generator,
            settings,
            ladder,
            known,
            values,
            strict: true,
        };
        let last = space.known.last().unwrap_or(&space.ladder[0]).clone();
        space.strict = space
            .load(&Point {
                params: last,
                seed: 0,
            })?
            .is_some();
        Ok(space)
    }

    pub(super) fn at(&self, params: &Params, random: &mut impl Rng) -> Point {
        Point {
            params: params.clone(),
            seed: random.random_range(0..SEEDS),
        }
    }

    /// The known values of those of `params` that may change.
    fn values_for(&self, params: &Params) -> impl Iterator<Item = (&String, &Vec<String>)> {
        self.values
            .iter()
            .filter(|(name, _)| params.contains_key(*name))
    }

    /// Other values for a few parameters, and another seed.
    pub(super) fn near(&self, params: &Params, random: &mut impl Rng) -> Point {
        let mut point = self.at(params, random);
        let count = *[0, 1, 1, 1, 2, 2, 3].choose(random).unwrap_or(&1);
        for (name, values) in self.values_for(params).choose_multiple(random, count) {
            let now = point.params.get(name).filter(|_| random.random_bool(0.5));
            let value = now.and_then(|now| {
                self.scaled(now, &[2.0, 1.25, 1.0, -1.0, 0.8, 0.5], values, random)
            });
            let value = value.or_else(|| values.choose(random).cloned());
            point
                .params
                .extend(value.map(|value| (name.clone(), value)));
        }
        point
    }

    /// Greater values for some parameters, and another seed.
    pub(super) fn grown(&self, params: &Params, random: &mut impl Rng) -> Point {
        let mut point = self.at(params, random);
        let count = random.random_range(1..=self.values_for(params).count().max(1));
        for (name, values) in self.values_for(params).choose_multiple(random, count) {
            if let Some(now) = point.params.get_mut(name)
                && let Some(more) = self.scaled(now, &[10.0, 4.0, 2.0, 1.25, 1.05], values, random)
            {
                *now = more;
            }
        }
        point
    }

    /// `now` times one of `factors`, where 1 and -1 stand for a step up and down. With no validator
    /// to say what is allowed, it stays among the `known` values.
    fn scaled(
        &self,
        now: &str,
        factors: &[f64],
        known: &[String],
        random: &mut impl Rng,
    ) -> Option<String> {
        let number: f64 = now.parse().ok()?;
        let step = if now.parse::<i128>().is_ok() {
            1.0
        } else {
            0.0
        };
        let mut next = match *factors.choose(random)? {
            sign if sign.abs() == 1.0 => number + sign * step,
            factor => number * factor,
        };
        if self.problem.validators.is_empty() {
            let known = || known.iter().filter_map(|value| value.parse::<f64>().ok());
            next = next.clamp(known().reduce(f64::min)?, known().reduce(f64::max)?);
        }
        Some(match step > 0.0 {
            true => (next.round() as i64).to_string(),
            false => format!("{:?}", (next * 1e6).round() / 1e6),
        })
    }

    /// None if the generator or a validator refuses it.
    pub(super) fn load(&self, point: &Point) -> Result<Option<Instance<'a>>, ProblemError> {
        let made = (|| {
            let params = self.generator.resolve(&point.params)?.params;
            let input = Input {
                seed: Some(point.seed),
                settings: Some(self.settings.clone()),
                generated: true,
                strict: self.strict,
                answer: None,
            };
            let instance =
                (self.problem).load(self.generator.generate(&params, point.seed)?, input)?;
            instance.validate().map(|()| instance)
        })();
        match made {
            Ok(instance) => Ok(Some(instance)),
            Err(ProblemError::Params(_)) => Ok(None),
            Err(error) => error.into_judgement().map(|_| None),
        }
    }
}

/// The rungs of a problem's ladder that the `fixed` parameters leave, each once.
pub(super) fn rungs(
    generator: &dyn DynGenerator,
    fixed: &Params,
) -> Result<Vec<Params>, ProblemError> {
    let (mut rungs, mut refusal) = (Vec::new(), None);
    for rung in generator.ladder(fixed) {
        match generator.resolve(&rung) {
            Ok(resolved) if rungs.contains(&resolved.params) => {}
            Ok(resolved) => rungs.push(resolved.params),
            Err(error) => refusal = Some(error),
        }
    }
    refusal.filter(|_| rungs.is_empty()).map_or(Ok(rungs), Err)
}
