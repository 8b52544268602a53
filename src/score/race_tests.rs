//! Seeded races. The ignored test runs more, and prints the figures in the manual:
//! `cargo test --release --lib race_figures -- --ignored --nocapture`.

use std::f64::consts::{PI, TAU};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::model::Verdict;
use crate::score::statistics::tests::normal;

const CASES: u64 = 500;

/// A score, or None for a failure.
type Draw = fn(&mut ChaCha8Rng) -> Option<f64>;

const NOISES: [(&str, Objective, Draw); 6] = [
    ("normal", Objective::Max, |random| {
        Some(100.0 + normal(random))
    }),
    ("log-normal", Objective::Max, |random| {
        Some((2.0 * normal(random)).exp())
    }),
    ("Cauchy", Objective::Max, |random| {
        Some((PI * random.random::<f64>()).tan().abs())
    }),
    ("pass or fail", Objective::PassFail, |random| {
        random.random_bool(0.5).then_some(1.0)
    }),
    ("rare failures", Objective::PassFail, |random| {
        random.random_bool(0.97).then_some(1.0)
    }),
    ("minimised, with failures", Objective::Min, |random| {
        random.random_bool(0.99).then(|| 100.0 + normal(random))
    }),
];

fn outcome(score: Option<f64>) -> CaseResult {
    CaseResult {
        input: None,
        verdict: score.map_or(Verdict::WrongAnswer, |_| Verdict::Accepted),
        score,
        cpu_micros: None,
        par2_micros: Some(score.map_or(2e6, |ms| 1000.0 * ms)),
    }
}

/// The race at its end, and how many attempts it took.
fn run(mut race: Race, mut score: impl FnMut(usize) -> Option<f64>) -> (Race, u64) {
    let mut attempts = 0;
    while race.cases < CASES && !race.is_decided() {
        for _ in race.cases..next_look(race.cases).min(CASES) {
            let mut outcomes = vec![None; race.duels.len()];
            for &solver in &race.field {
                outcomes[solver] = Some(outcome(score(solver)));
            }
            attempts += race.survivors().len() as u64;
            race.add(race.objective, |solver| outcomes[solver]);
        }
        race.look();
    }
    (race, attempts)
}

/// In how many races of equal solvers any is dropped.
fn false_drops(races: usize, solvers: usize, objective: Objective, draw: Draw) -> usize {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let races = (0..races).map(|_| {
        let race = Race::new(solvers, false, objective, Measure::Score);
        run(race, |_| draw(&mut random)).0
    });
    races.filter(|race| race.field.len() < solvers).count()
}

/// For 21 settings with noise of 2% and the worst 18% down: the share of the grid's attempts
/// that is made, and in how many races the best survives.
fn parabola(races: usize, best: usize) -> (f64, usize) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let (mut attempts, mut survivals) = (0, 0);
    for _ in 0..races {
        let race = Race::new(21, false, Objective::Max, Measure::Score);
        let (race, made) = run(race, |setting| {
            let distance = setting.abs_diff(best) as f64 / best.max(20 - best) as f64;
            Some(100.0 - 18.0 * distance.powi(2) + 2.0 * normal(&mut random))
        });
        attempts += made;
        survivals += usize::from(race.dropped_after(best).is_none());
    }
    let grid = races as u64 * 21 * CASES;
    (attempts as f64 / grid as f64, survivals)
}

#[test]
fn equal_solvers_are_seldom_dropped() {
    for (name, objective, draw) in NOISES {
        let drops = false_drops(200, 2, objective, draw);
        assert!(drops <= 10, "{name}: {drops}");
    }
    let (_, objective, draw) = NOISES[0];
    assert!(false_drops(40, 8, objective, draw) <= 2);
}

#[test]
fn a_grid_costs_a_fraction_and_keeps_its_best() {
    let (share, survivals) = parabola(100, 10);
    assert!(share <= 0.3 && survivals >= 99, "{share} {survivals}");
}

#[test]
fn the_worse_goes_under_every_objective_and_measure() {
    for measure in [Measure::Score, Measure::Relative, Measure::Log] {
        for (objective, by) in [(Objective::Max, 1), (Objective::Min, 0)] {
            let race = || Race::new(2, false, objective, measure);
            let (steady, _) = run(race(), |solver| Some(10.0 + solver as f64));
            assert_eq!(
                steady.dropped_after,
                [0, 1].map(|s| (s != by).then_some(16))
            );
            // The better scores do not make up for failing every other case.
            let mut turn = 0;
            let (failing, _) = run(race(), |solver| {
                turn += usize::from(solver == by);
                (solver != by || turn % 2 == 0).then_some(10.0 + solver as f64)
            });
            assert_eq!(failing.survivors(), [1 - by], "{measure:?} {objective:?}");
        }
    }
}

#[test]
fn a_baseline_drops_others_and_is_never_dropped() {
    let race = || Race::new(1, true, Objective::Max, Measure::Score);
    let (lost, attempts) = run(race(), |solver| Some(1.0 + solver as f64));
    assert_eq!((lost.survivors(), attempts), (&[][..], 16));
    let (won, attempts) = run(race(), |solver| Some(2.0 - solver as f64));
    assert_eq!((won.survivors(), attempts), (&[0][..], CASES));
}

#[test]
fn a_race_by_time_drops_the_slower_but_not_for_a_stored_runs_drift() {
    let survivors = |solvers: usize, ms: [Option<f64>; 2]| {
        let race = Race::new(solvers, solvers == 1, Objective::Max, Measure::Time);
        run(race, |solver| ms[solver]).0.survivors().to_vec()
    };
    assert_eq!(survivors(2, [Some(55.0), Some(50.0)]), [1]);
    assert_eq!(survivors(2, [Some(50.1), Some(50.0)]), [0, 1]);
    assert_eq!(survivors(2, [None, Some(900.0)]), [1]);
    assert_eq!(survivors(1, [Some(80.0), Some(50.0)]), [0]);
    assert!(survivors(1, [Some(200.0), Some(50.0)]).is_empty());
}

#[test]
fn the_bound_is_where_the_mixture_reaches_the_inverse_of_the_level() {
    let (squares, precision) = (90.0_f64, 8.0_f64);
    let sums = Sums {
        gains: MeanDifference::default(),
        norm: squares.sqrt(),
        scale: precision.sqrt(),
    };
    let (bound, step) = (sums.bound(0.01), 1e-3);
    let mixture = (-3000..3000).map(|at| {
        let lambda = f64::from(at) * step;
        let density = (precision / TAU).sqrt() * (-precision * lambda * lambda / 2.0).exp();
        (lambda * bound - lambda * lambda * squares / 2.0).exp() * density * step
    });
    assert!((mixture.sum::<f64>() - 100.0).abs() < 1e-6);
}

#[test]
#[ignore = "takes minutes unless optimised"]
fn race_figures() {
    for (name, objective, draw) in NOISES {
        let [two, ten] = [2, 10].map(|solvers| false_drops(1000, solvers, objective, draw));
        println!("{name}: of 1,000 races, {two} drop one of 2 equals, and {ten} one of 10");
        assert!(two.max(ten) <= 50);
    }
    for best in [10, 12, 14, 16, 18, 20] {
        let (share, survivals) = parabola(100, best);
        let percent = 100.0 * share;
        println!(
            "best at {best} of 0 to 20: {percent:.1}% of the grid; survives {survivals} of 100"
        );
        assert!(survivals >= 99);
    }
}
