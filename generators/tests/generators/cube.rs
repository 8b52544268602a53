//! The cube generator: uniform, planted and pinned.

use gradebench_checkers::cube::{Cube, Face, Pieces, read_moves};
use gradebench_checkers::{Instance, Verdict};
use gradebench_generators::cube::CubeGenerator;
use gradebench_generators::{Generator, ParamError};

fn generator(scramble: u32) -> CubeGenerator {
    with(&[("scramble", &scramble.to_string())]).unwrap()
}

fn sample(scramble: u32) -> Vec<Pieces> {
    let generator = generator(scramble);
    let pieces = |seed| {
        Cube::parse(&generator.generate(seed))
            .unwrap()
            .pieces()
            .unwrap()
    };
    (0..20_000).map(pieces).collect()
}

/// Whether Pearson's statistic over `classes` equally likely classes is within five deviations.
fn fits(cubes: &[Pieces], classes: usize, class: impl Fn(&Pieces) -> u16) -> bool {
    let mut counts = vec![0.0; classes];
    for cube in cubes {
        counts[usize::from(class(cube))] += 1.0;
    }
    let expected = cubes.len() as f64 / classes as f64;
    let statistic: f64 = counts
        .iter()
        .map(|count| (count - expected).powi(2) / expected)
        .sum();
    let freedom = (classes - 1) as f64;
    statistic < freedom + 5.0 * (2.0 * freedom).sqrt()
}

/// Tests each place's piece and turn, all twists together, all flips together, and the parity.
fn looks_uniform(cubes: &[Pieces]) -> bool {
    let digits = |digits: &[u8], base| {
        digits
            .iter()
            .fold(0, |sum, &digit| sum * base + u16::from(digit))
    };
    let parity = |cube: &Pieces| {
        let pairs = (0..8).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        pairs
            .filter(|&(earlier, later)| cube.corners[earlier] > cube.corners[later])
            .count() as u16
            % 2
    };
    (0..8).all(|place| {
        fits(cubes, 24, |cube| {
            digits(&[cube.corners[place], cube.twists[place]], 3)
        })
    }) && (0..12).all(|place| {
        fits(cubes, 24, |cube| {
            digits(&[cube.edges[place], cube.flips[place]], 2)
        })
    }) && fits(cubes, 2187, |cube| digits(&cube.twists[..7], 3))
        && fits(cubes, 2048, |cube| digits(&cube.flips[..11], 2))
        && fits(cubes, 96, |cube| {
            digits(&[cube.corners[0], cube.edges[0]], 12)
        })
        && fits(cubes, 2, parity)
}

#[test]
fn uniform_cubes_pass_a_test_that_biased_ones_fail() {
    let uniform = sample(0);
    assert!(looks_uniform(&uniform));

    // Long scrambles of both parities still remember the solved cube.
    assert!(!looks_uniform(&[sample(20), sample(21)].concat()));
    // So does one cube in fifty with no flips.
    let mut biased = uniform;
    for cube in biased.iter_mut().step_by(50) {
        cube.flips = [0; 12];
    }
    assert!(!looks_uniform(&biased));
}

#[test]
fn the_planted_answer_undoes_the_scramble() {
    for turns in [1, 2, 7, 100] {
        let generator = generator(turns);
        let cube = Cube::parse(&generator.generate(5)).unwrap();
        let judgement = cube.check(&generator.planted_answer(5).unwrap());
        assert_eq!(
            (judgement.verdict, judgement.measures),
            (Verdict::Accepted, vec![("moves".into(), turns.to_string())])
        );
    }
    assert_eq!(generator(0).planted_answer(5), None);
}

#[test]
fn scrambles_of_four_turns_reach_exactly_the_cubes_at_that_distance() {
    let generator = generator(4);
    let mut scrambles = std::collections::HashSet::new();
    for seed in 0..200_000 {
        scrambles.insert(read_moves(&generator.planted_answer(seed).unwrap()).unwrap());
    }
    let cubes: std::collections::HashSet<Cube> = scrambles
        .into_iter()
        .map(|moves| {
            let mut cube = Cube::solved();
            moves.into_iter().for_each(|turn| cube.turn(turn));
            cube
        })
        .collect();
    assert_eq!(cubes.len(), 10_011);
}

fn with(params: &[(&str, &str)]) -> Result<CubeGenerator, ParamError> {
    let params = params
        .iter()
        .map(|&(name, value)| (name.into(), value.into()));
    CubeGenerator::new(&params.collect())
}

#[test]
fn patterns_look_as_they_are_named() {
    // Which stickers of each face have its centre's colour.
    for (pattern, looks) in [
        ("solved", ["#########"; 6]),
        ("checkerboard", ["#.#.#.#.#"; 6]),
        ("six_spots", ["....#...."; 6]),
        ("superflip", ["#.#.#.#.#"; 6]),
        (
            "four_spots",
            [
                "#########",
                "....#....",
                "....#....",
                "....#....",
                "....#....",
                "#########",
            ],
        ),
        (
            "cube_in_cube",
            [
                "....##.##",
                ".##.##...",
                "...##.##.",
                "##.##....",
                "....##.##",
                "...##.##.",
            ],
        ),
    ] {
        let cube = Cube::parse(&with(&[("pattern", pattern)]).unwrap().generate(0)).unwrap();
        let seen = Face::ALL.map(|face| {
            let colours = cube.face(face);
            String::from_iter(colours.map(|colour| if colour == colours[4] { '#' } else { '.' }))
        });
        assert_eq!(seen, looks, "{pattern}");
        assert_eq!(
            cube.pieces().unwrap().flips == [1; 12],
            pattern == "superflip"
        );

        let scrambled = with(&[("pattern", pattern), ("scramble", "3")]).unwrap();
        let cube = Cube::parse(&scrambled.generate(1)).unwrap();
        let answer = scrambled.planted_answer(1).unwrap();
        assert_eq!(cube.check(&answer).verdict, Verdict::Accepted);
    }
    assert!(matches!(
        with(&[("pattern", "stripes")]),
        Err(ParamError::Value { .. })
    ));
    let both = with(&[("pattern", "solved"), ("pieces", "3")]);
    assert!(matches!(both, Err(ParamError::Conflict(_))));
}

#[test]
fn few_pieces_are_moved_but_never_none() {
    for most in [2, 3, 7] {
        let generator = with(&[("pieces", &most.to_string())]).unwrap();
        let moved = |seed| {
            let cube = Cube::parse(&generator.generate(seed))
                .unwrap()
                .pieces()
                .unwrap();
            let corners = (0..).zip(cube.corners.into_iter().zip(cube.twists));
            let edges = (0..).zip(cube.edges.into_iter().zip(cube.flips));
            corners
                .chain(edges)
                .filter(|&(place, piece)| piece != (place, 0))
                .count()
        };
        let counts: Vec<usize> = (0..200).map(moved).collect();
        assert!(counts.contains(&most) && counts.iter().all(|count| (2..=most).contains(count)));
    }
}

#[test]
fn a_seed_gives_the_same_cube_for_ever() {
    let hash = |generator: CubeGenerator| {
        let text: String = (0..20).map(|seed| generator.generate(seed)).collect();
        // The hashes are of each name and each letter on a line of its own.
        let spread = text.lines().map(|line| match line.len() {
            9 => line.chars().flat_map(|colour| [colour, '\n']).collect(),
            _ => format!("{line}\n"),
        });
        blake3::hash(spread.collect::<String>().as_bytes()).to_hex()[..16].to_owned()
    };
    assert_eq!(
        [0, 25].map(generator).map(hash),
        ["511a60dba86e6582", "ead776cea4729386"]
    );
    assert_eq!(
        hash(with(&[("pieces", "6"), ("scramble", "2")]).unwrap()),
        "45e990945dbd698d"
    );
}
