//! Placements a second, beside the generated backtracker of raphael-anjou/eternity2.
//!
//! Both go row by row from the empty board, and count each piece that they put down.

use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use gradebench_checkers::jigsaw::{Edge, Puzzle};
use gradebench_solvers::jigsaw::placements;

use crate::trial::with_limit;
use crate::{Result, header};

pub fn rates(puzzle: &Puzzle, peer: Option<&Path>, limit: Duration) -> Result {
    header(&["search", "million placements a second"]);
    let start = Instant::now();
    let made = with_limit(limit, 1, |control| placements(puzzle, control))
        .ok_or("the board is impossible or too large")?;
    println!(
        "| gradebench | {:.0} |",
        made as f64 / start.elapsed().as_secs_f64() / 1e6
    );
    if let Some(peer) = peer {
        println!(
            "| eternity2, generated for this board and processor | {:.0} |",
            peer_rate(peer, puzzle, limit)? / 1e6
        );
    }
    Ok(())
}

/// The rate that the peer reports, which leaves out its compile time.
fn peer_rate(peer: &Path, puzzle: &Puzzle, limit: Duration) -> Result<f64> {
    let pieces: Vec<[usize; 4]> = puzzle
        .pieces()
        .iter()
        .map(|piece| piece.edges.map(Edge::index))
        .collect();
    let colours = pieces.as_flattened().iter().copied().fold(0, usize::max);
    let mut file = tempfile::NamedTempFile::new()?;
    write!(
        file,
        r#"{{"name":"board","width":{},"height":{},"numColors":{colours},"pieces":{pieces:?},"hints":[]}}"#,
        puzzle.cols(),
        puzzle.rows()
    )?;
    let output = Command::new(peer)
        .args([
            "--chain2",
            "--opt",
            "native",
            "--budget-s",
            &limit.as_secs_f64().to_string(),
            "--puzzle",
        ])
        .arg(file.path())
        .output()?;
    let report = String::from_utf8(output.stdout)?;
    let rate = report
        .split_whitespace()
        .find_map(|word| word.strip_prefix("nps="));
    Ok(rate
        .ok_or_else(|| {
            format!(
                "the peer gave no rate: {}",
                String::from_utf8_lossy(&output.stderr)
            )
        })?
        .parse()?)
}
