//! Every public item of release 0.1.0, with its signature and traits. A change that would break a
//! program written against that release keeps this file from compiling. Lines are only ever added.

#![allow(clippy::type_complexity, reason = "the types are the test")]

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use gradebench::checkers::cube::{self, Cube, Face, Move, Pieces};
use gradebench::checkers::jigsaw::{self, Edge, Piece, Puzzle};
use gradebench::checkers::stamps::{self, Board, Boards, Fault, Lines, Press};
use gradebench::checkers::{
    FormatError, Impossible, Instance, Judgement, OutOfBounds, Verdict, decode,
};
use gradebench::generators::cube::CubeGenerator;
use gradebench::generators::jigsaw::JigsawGenerator;
use gradebench::generators::stamps::StampsGenerator;
use gradebench::generators::{Generator, ParamError, Parameter, Params};
use gradebench::solvers::cube::{Cache, Prover, Solution, Solver, State, TableError, TableFile};
use gradebench::solvers::jigsaw::{Count, Hardness};
use gradebench::solvers::stamps::Method;
use gradebench::solvers::{self, Control, Progress, Unsolved};

macro_rules! signatures {
    ($($item:expr => $signature:ty;)*) => { $(const _: $signature = $item;)* };
}

macro_rules! implement {
    ($([$($bound:tt)*]: $($item:ty),+;)*) => {$(
        const _: fn() = || {
            fn check<T: $($bound)* + Send + Sync>() {}
            $(check::<$item>();)+
        };
    )*};
}

signatures! {
    gradebench::main => fn() -> std::process::ExitCode;
    decode => fn(&[u8]) -> Cow<'_, str>;
    OutOfBounds => fn(String) -> OutOfBounds;
    Impossible => fn(String) -> Impossible;
    |e| (e.line, e.expected, e.found) => fn(FormatError) -> (usize, String, String);
    |j| (j.verdict, j.score, j.message, j.moves) => fn(Judgement) -> (Verdict, f64, String, Option<usize>);
    |verdict| match verdict {
        Verdict::Accepted | Verdict::Partial | Verdict::WrongAnswer | Verdict::PresentationError => (),
    } => fn(Verdict);

    cube::MAX_MOVES => u32;
    cube::read_moves => fn(&str) -> Result<Vec<Move>, FormatError>;
    cube::write_moves => fn(&[Move]) -> String;
    Face::ALL => [Face; 6];
    Face::Up.name() => &str;
    |face| match face {
        Face::Up | Face::Front | Face::Left | Face::Right | Face::Back | Face::Down => (),
    } => fn(Face);
    |face, clockwise| Move { face, clockwise } => fn(Face, bool) -> Move;
    Pieces::SOLVED => Pieces;
    |corners, twists, edges, flips| Pieces { corners, twists, edges, flips }
        => fn([u8; 8], [u8; 8], [u8; 12], [u8; 12]) -> Pieces;
    Cube::solved => fn() -> Cube;
    Cube::face => fn(&Cube, Face) -> [char; 9];
    Cube::turn => fn(&mut Cube, Move);
    Cube::from_pieces => fn(&Pieces) -> Cube;
    Cube::pieces => fn(&Cube) -> Result<Pieces, Impossible>;

    jigsaw::MAX_SIDE => usize;
    jigsaw::write_answer => fn(&[Piece]) -> String;
    jigsaw::write_input => fn(usize, usize, &[Piece]) -> String;
    Edge::FRAME => Edge;
    Edge::LETTERS => usize;
    Edge::from_index => fn(usize) -> Option<Edge>;
    Edge::index => fn(Edge) -> usize;
    Edge::symbol => fn(Edge) -> char;
    |serial, edges| Piece { serial, edges } => fn(u64, [Edge; 4]) -> Piece;
    Piece::turned => fn(Piece, usize) -> Piece;
    [Puzzle::rows, Puzzle::cols] => [fn(&Puzzle) -> usize; 2];
    Puzzle::pieces => fn(&Puzzle) -> &[Piece];
    Puzzle::count_edges => fn(&Puzzle) -> Result<(), Impossible>;
    Puzzle::read_answer => fn(&Puzzle, &str) -> Result<Vec<Piece>, FormatError>;

    stamps::MAX_SIDE => u16;
    |height, width, top, left| Press { height, width, top, left } => fn(u16, u16, u16, u16) -> Press;
    |board| (board.side, board.given) => fn(Board<'_>) -> (u16, &[Press]);
    |boards| (boards.iter().len(), boards.iter().next()) => fn(&Boards) -> (usize, Option<Board<'_>>);
    |boards, output| boards.answers(output).next() => fn(&Boards, &str) -> Option<Vec<Press>>;
    Boards::given_presses => fn(&Boards) -> usize;
    Boards::find_fault => fn(&Boards, &str) -> Option<Fault>;
    |fault| (fault.board, fault.press, fault.cell, fault.judgement)
        => fn(Fault) -> (usize, Option<(usize, Press)>, Option<(u16, u16)>, Box<Judgement>);
    Lines::for_input => fn(usize) -> Lines;
    Lines::header => fn(&mut Lines, u16, usize);
    Lines::press => fn(&mut Lines, Press);
    Lines::drain_into => fn(&mut Lines, &mut dyn Write) -> io::Result<()>;
    Lines::into_string => fn(Lines) -> String;

    |params| params => fn(Params) -> BTreeMap<String, String>;
    |p| (p.name, p.default, p.meaning) => fn(Parameter) -> (&'static str, Option<&'static str>, &'static str);
    |name, known| ParamError::Unknown { name, known } => fn(String, String) -> ParamError;
    |name, expected, found| ParamError::Value { name, expected, found }
        => fn(&'static str, String, String) -> ParamError;
    ParamError::Conflict => fn(String) -> ParamError;
    [JigsawGenerator::rows, JigsawGenerator::cols] => [fn(&JigsawGenerator) -> usize; 2];
    [JigsawGenerator::letters, JigsawGenerator::frame_letters] => [fn(&JigsawGenerator) -> usize; 2];

    |control| (control.threads, control.stop, control.progress)
        => for<'a> fn(Control<'a>) -> (usize, &'a (dyn Fn() -> bool + Sync), &'a (dyn Fn(Progress<'_>) + Sync));
    [Progress::Working { task: "", done: Some(0f64) }, Progress::Notice(""), Progress::Warning("")] => [Progress<'_>; 3];
    |impossible, size| [Unsolved::Impossible(impossible), Unsolved::Stopped, Unsolved::TooLarge(size)]
        => fn(Impossible, String) -> [Unsolved; 3];

    solvers::jigsaw::solve => fn(&Puzzle, &Control<'_>) -> Result<Vec<Piece>, Unsolved>;
    solvers::jigsaw::count => fn(&Puzzle, &Control<'_>) -> Result<Count, Unsolved>;
    solvers::jigsaw::placements => fn(&Puzzle, &Control<'_>) -> Option<u64>;
    solvers::jigsaw::out_of_reach => fn(usize, usize, usize, usize) -> bool;
    [Hardness::Easy, Hardness::Slow, Hardness::OutOfReach] => [Hardness; 3];
    Hardness::of => fn(&Puzzle) -> Hardness;
    Hardness::of_generated => fn(usize, usize, usize, usize) -> Hardness;

    [Method::Linear, Method::TwoSat] => [Method; 2];
    solvers::stamps::solve => fn(&Boards, Method, &Control<'_>) -> Result<String, Unsolved>;
    solvers::stamps::write_completion
        => fn(&Boards, Method, &Control<'_>, &mut dyn Write) -> io::Result<Result<(), Unsolved>>;
    solvers::stamps::completable => fn(&Boards) -> Result<(), Impossible>;

    |solution| (solution.moves, solution.optimal) => fn(Solution) -> (Vec<Move>, bool);
    [Solver::open, Solver::repair] => [fn(&Cache, &Control<'_>) -> Result<Solver, TableError>; 2];
    Solver::portable => fn(Solver) -> Solver;
    Solver::warm => fn(&Solver);
    Solver::solve => fn(&Solver, &Pieces, u64, &Control<'_>) -> Result<Solution, Unsolved>;
    Prover::DEFAULT_TABLE_BYTES => u64;
    Prover::open => fn(&Cache, u64, &Control<'_>) -> Result<Prover, TableError>;
    Prover::solve => fn(&Prover, &Solver, &Pieces, &Control<'_>) -> Result<Solution, Unsolved>;
    Cache::new => fn(PathBuf) -> Cache;
    Cache::list => fn(&Cache) -> Result<Vec<TableFile>, TableError>;
    Cache::verify => fn(&Cache, &Control<'_>) -> Result<Vec<TableFile>, TableError>;
    Cache::remove => fn(&Cache) -> Result<u64, TableError>;
    TableFile::is_sound => fn(&TableFile) -> bool;
    |file| (file.path, file.bytes, file.purpose, file.state) => fn(TableFile) -> (PathBuf, u64, String, State);
    [State::Present, State::Verified, State::Stale, State::Incomplete, State::Damaged] => [State; 5];
    |purpose, needed, available| TableError::Memory { purpose, needed, available }
        => fn(&'static str, u64, u64) -> TableError;
    |folder, needed, available| TableError::Disk { folder, needed, available } => fn(PathBuf, u64, u64) -> TableError;
    |path, cause| TableError::Io { path, cause } => fn(PathBuf, io::Error) -> TableError;
    |cause| [TableError::Allocation(cause), TableError::Stopped] => fn(io::Error) -> [TableError; 2];
}

implement! {
    [Debug + Copy + Eq]: Verdict, Piece, Board<'_>, Parameter, Method, State;
    [Debug + Copy + Eq + Hash]: Edge, Face, Move, Pieces, Press;
    [Debug + Clone + Eq]: Cube, Puzzle, Boards, JigsawGenerator, Count, Solution, TableFile;
    [Debug + Clone + PartialEq]: Judgement, Fault;
    [Debug + Copy + PartialEq]: Progress<'_>;
    [Debug + Clone]: Lines, CubeGenerator, StampsGenerator, Cache;
    [Error + Clone + Eq]: FormatError, OutOfBounds, Impossible, ParamError, Unsolved;
    [Error]: TableError;
    [Display]: Edge, Move, Press, Count, State;
    [Default]: Lines, Method, Control<'_>;
    [Copy]: Control<'_>;
    [Ord]: Edge;
    [Hash]: Cube;
    [From<FormatError>]: Judgement;
    [From<Impossible>]: Unsolved;
    [Instance]: Cube, Puzzle, Boards;
    [Generator]: CubeGenerator, JigsawGenerator, StampsGenerator;
    [Sized]: Solver, Prover;
}

/// A user's own problem, which has only the methods that the release required.
#[derive(Debug, PartialEq)]
struct Doubled(Puzzle);

impl Instance for Doubled {
    fn parse(input: &str) -> Result<Self, FormatError> {
        Puzzle::parse(input).map(Self)
    }

    fn to_text(&self) -> String {
        self.0.to_text()
    }

    fn within_contest_bounds(&self) -> Result<(), OutOfBounds> {
        self.0.within_contest_bounds()
    }

    fn check(&self, output: &str) -> Judgement {
        let mut judgement = self.0.check(output);
        judgement.score *= 2.0;
        judgement
    }
}

struct Shifted(JigsawGenerator);

impl Generator for Shifted {
    const PARAMETERS: &'static [Parameter] = JigsawGenerator::PARAMETERS;

    fn new(params: &Params) -> Result<Self, ParamError> {
        JigsawGenerator::new(params).map(Self)
    }

    fn generate(&self, seed: u64) -> String {
        self.0.generate(seed + 1)
    }

    fn planted_answer(&self, seed: u64) -> Option<String> {
        self.0.planted_answer(seed + 1)
    }
}

#[test]
fn the_traits_can_be_implemented_as_released() -> Result<(), Box<dyn Error>> {
    let generator = Shifted::new(&Params::new())?;
    let (input, answer) = (generator.generate(1), generator.planted_answer(1).unwrap());
    let instance = Doubled::read(&mut input.as_bytes() as &mut dyn Read)??;
    let judgement = instance.check_stream(&mut answer.as_bytes())?;
    assert_eq!(
        (judgement.verdict, judgement.score),
        (Verdict::Accepted, 2.0)
    );
    Ok(())
}
