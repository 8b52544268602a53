//! Other solvers, and the notations that they speak.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use gradebench_checkers::cube::{Cube, Face, Move};

use crate::Fallible;

/// Reads Singmaster's notation, such as `R U' F2`, into quarter turns.
pub fn singmaster<'a>(tokens: impl Iterator<Item = &'a str>) -> Fallible<Vec<Move>> {
    let mut moves = Vec::new();
    for token in tokens {
        let face = Face::ALL
            .into_iter()
            .find(|face| token.starts_with(&face.name()[..1]));
        let (face, turns) = match (face, token.get(1..)) {
            (Some(face), Some("" | "'")) => (face, 1),
            (Some(face), Some("2")) => (face, 2),
            _ => return Err(format!("{token:?} is not a move").into()),
        };
        moves.extend(std::iter::repeat_n(
            Move {
                face,
                clockwise: !token.ends_with('\''),
            },
            turns,
        ));
    }
    Ok(moves)
}

/// The 54 stickers in Kociemba's order, each named after the face of its colour.
pub fn facelets(cube: &Cube) -> String {
    let faces = [
        Face::Up,
        Face::Right,
        Face::Front,
        Face::Down,
        Face::Left,
        Face::Back,
    ];
    let homes = |colour| {
        faces
            .into_iter()
            .filter(move |&face| cube.face(face)[4] == colour)
    };
    let stickers = faces.into_iter().flat_map(|face| cube.face(face));
    stickers
        .flat_map(homes)
        .map(|face| &face.name()[..1])
        .collect()
}

/// A program that answers line by line, run in its own folder.
struct Peer {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Peer {
    fn start(program: &Path, arguments: &[&str]) -> Fallible<Self> {
        let program = program.canonicalize()?;
        let mut command = Command::new(&program);
        command
            .args(arguments)
            .current_dir(program.parent().ok_or("no folder")?);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(child.stdout.take().ok_or("no output")?);
        Ok(Self { child, output })
    }

    fn send(&mut self, line: &str) -> Fallible {
        Ok(writeln!(
            self.child.stdin.as_ref().ok_or("no input")?,
            "{line}"
        )?)
    }

    /// The lines up to and with the first that starts with `last`.
    fn read_through(&mut self, last: &str) -> Fallible<Vec<String>> {
        let mut lines = Vec::new();
        for line in (&mut self.output).lines() {
            lines.push(line?);
            if lines[lines.len() - 1].starts_with(last) {
                return Ok(lines);
            }
        }
        Err(format!("the peer ended before saying {last:?}").into())
    }

    /// User and system time of all its threads: fields 14 and 15 of its `stat`.
    fn cpu_seconds(&self) -> Fallible<f64> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.child.id()))?;
        let from_third = stat
            .rsplit_once(')')
            .ok_or("no fields")?
            .1
            .split_whitespace();
        let ticks: f64 = from_third
            .skip(11)
            .take(2)
            .map(str::parse::<f64>)
            .sum::<Result<_, _>>()?;
        Ok(ticks / rustix::param::clock_ticks_per_second() as f64)
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// What rob-twophase finds for each cube in `milliseconds`, and the CPU seconds of them all.
pub fn rob_twophase(
    program: &Path,
    milliseconds: u64,
    cubes: &[Cube],
) -> Fallible<(Vec<Option<Vec<Move>>>, f64)> {
    let mut peer = Peer::start(program, &["-t", "1", "-m", &milliseconds.to_string()])?;
    peer.read_through("Ready!")?;
    let start = peer.cpu_seconds()?;
    let mut answers = Vec::new();
    for cube in cubes {
        peer.send(&format!("solve {}", facelets(cube)))?;
        let lines = peer.read_through("Ready!")?;
        let answer = lines.iter().find_map(|line| line.split_once('('));
        answers.push(
            answer
                .map(|(moves, _)| singmaster(moves.split_whitespace()))
                .transpose()?,
        );
    }
    Ok((answers, peer.cpu_seconds()? - start))
}

pub struct Nxopt(Peer);

impl Nxopt {
    pub fn start(program: &Path) -> Fallible<Self> {
        let mut nxopt = Self(Peer::start(program, &["-t", "1", "-"])?);
        // An easy cube, so that loading the table counts against no other.
        nxopt.distance(&singmaster(["R", "U"].into_iter())?)?;
        Ok(nxopt)
    }

    /// The distance of the cube that `solution` solves, and the CPU seconds to prove it.
    pub fn distance(&mut self, solution: &[Move]) -> Fallible<(usize, f64)> {
        let undo = |turn: &Move| {
            format!(
                "{}{}",
                &turn.face.name()[..1],
                if turn.clockwise { 3 } else { 1 }
            )
        };
        let start = self.0.cpu_seconds()?;
        self.0
            .send(&solution.iter().rev().map(undo).collect::<String>())?;
        let lines = self.0.read_through("Solved")?;
        let distance = lines[lines.len() - 1]
            .split_whitespace()
            .nth(3)
            .ok_or("no distance")?;
        Ok((distance.parse()?, self.0.cpu_seconds()? - start))
    }
}
