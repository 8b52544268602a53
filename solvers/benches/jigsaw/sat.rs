//! The jigsaw as a formula for CaDiCaL.
//!
//! A variable for each piece, turn and cell where its frame edges allow it, and
//! one for each seam and letter. Each cell, piece and seam takes exactly one. A
//! placement implies its letters, and a letter needs a placement on both sides.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use gradebench_checkers::jigsaw::{Edge, Piece, Puzzle};

use crate::Result;

type Literal = i32;

#[derive(Default)]
struct Formula {
    variables: Literal,
    clauses: usize,
    text: String,
}

impl Formula {
    fn variable(&mut self) -> Literal {
        self.variables += 1;
        self.variables
    }

    fn clause(&mut self, literals: impl IntoIterator<Item = Literal>) {
        self.text
            .extend(literals.into_iter().map(|literal| format!("{literal} ")));
        self.text += "0\n";
        self.clauses += 1;
    }

    /// By a sequential counter: each helper says that one of the literals so far holds.
    fn exactly_one(&mut self, literals: &[Literal]) {
        self.clause(literals.iter().copied());
        let mut earlier: Option<Literal> = None;
        for &literal in literals {
            let so_far = self.variable();
            self.clause([-literal, so_far]);
            if let Some(earlier) = earlier.replace(so_far) {
                self.clause([-earlier, so_far]);
                self.clause([-earlier, -literal]);
            }
        }
    }
}

/// The formula, and each cell's placements.
fn encode(puzzle: &Puzzle) -> (Formula, Vec<Vec<(Literal, Piece)>>) {
    let (rows, cols, pieces) = (puzzle.rows(), puzzle.cols(), puzzle.pieces());
    let mut formula = Formula::default();
    let mut by_cell = vec![Vec::new(); pieces.len()];
    for piece in pieces {
        let mut places = Vec::new();
        for (cell, placements) in by_cell.iter_mut().enumerate() {
            let (row, col) = (cell / cols, cell % cols);
            let frame = [row == 0, col + 1 == cols, row + 1 == rows, col == 0];
            let mut seen = BTreeSet::new();
            for turned in (0..4).map(|turns| piece.turned(turns)) {
                if turned.edges.map(|edge| edge == Edge::FRAME) == frame
                    && seen.insert(turned.edges)
                {
                    let literal = formula.variable();
                    places.push(literal);
                    placements.push((literal, turned));
                }
            }
        }
        formula.exactly_one(&places);
    }

    let letters: BTreeSet<Edge> = pieces
        .iter()
        .flat_map(|piece| piece.edges)
        .filter(|&edge| edge != Edge::FRAME)
        .collect();
    for (cell, placements) in by_cell.iter().enumerate() {
        formula.exactly_one(&Vec::from_iter(
            placements.iter().map(|&(literal, _)| literal),
        ));
        let across = (cell % cols + 1 < cols).then_some([(cell, 1), (cell + 1, 3)]);
        let down = (cell / cols + 1 < rows).then_some([(cell, 2), (cell + cols, 0)]);
        for seam in [across, down].into_iter().flatten() {
            let choices = Vec::from_iter(letters.iter().map(|_| formula.variable()));
            formula.exactly_one(&choices);
            for (&letter, choice) in letters.iter().zip(choices) {
                for (cell, side) in seam {
                    let showing = by_cell[cell]
                        .iter()
                        .filter(|(_, piece)| piece.edges[side] == letter);
                    let showing = showing.map(|&(literal, _)| literal);
                    showing
                        .clone()
                        .for_each(|literal| formula.clause([-literal, choice]));
                    formula.clause(showing.chain([-choice]));
                }
            }
        }
    }
    (formula, by_cell)
}

pub fn solve(cadical: &Path, puzzle: &Puzzle, limit: Duration) -> Result<Option<Vec<Piece>>> {
    let (formula, by_cell) = encode(puzzle);
    let mut file = tempfile::NamedTempFile::new()?;
    write!(
        file,
        "p cnf {} {}\n{}",
        formula.variables, formula.clauses, formula.text
    )?;
    let seconds = limit.as_secs_f64().ceil().to_string();
    let output = Command::new(cadical)
        .args(["-q", "--sat", "-t", &seconds])
        .arg(file.path())
        .output()?;
    // It exits with 10 for a model, and with 0 when the time is up.
    match output.status.code() {
        Some(10) => {}
        Some(0) => return Ok(None),
        _ => return Err(format!("CaDiCaL ended with {}", output.status).into()),
    }
    let model: BTreeSet<Literal> = String::from_utf8(output.stdout)?
        .split_whitespace()
        .filter_map(|word| word.parse().ok())
        .collect();
    let chosen = by_cell
        .iter()
        .flatten()
        .filter(|(literal, _)| model.contains(literal));
    Ok(Some(chosen.map(|&(_, piece)| piece).collect()))
}
