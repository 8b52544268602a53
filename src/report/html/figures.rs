//! `report --figures`: the page's plots as SVG files.

use std::collections::HashSet;
use std::path::Path;
use std::slice;

use super::{Collector, plot};
use crate::files;
use crate::results::{Cases, ResultsError, Run};
use crate::score::{Standings, relative};

const MOST_NAME_CHARS: usize = 50;

/// Writes the plots of the run in `folder` into `out`, and says how many there are.
pub(crate) fn write(folder: &Path, standings: &Standings, out: &Path) -> Result<u64, ResultsError> {
    let run = Run::open(folder)?;
    let manifest = &run.manifest;
    let cases = Cases::of(slice::from_ref(&run))?;
    let mut collector = Collector::new(manifest, &cases);
    cases.try_for_each(|case| {
        let objective = manifest.objective(&manifest.series[case[0].series]);
        collector.add(case, &Vec::from_iter(relative::scores(objective, case)));
        Ok::<_, ResultsError>(())
    })?;
    collector.finish();

    fs_err::create_dir_all(out)?;
    let mut names = HashSet::new();
    for (problem, board) in collector.boards(standings) {
        // A file has no way to pick out one of many grey lines.
        let best = &board[..board.len().min(plot::PALETTE.len())];
        let solvers = plot::solvers(&collector, problem, best);
        for plot in plot::all(&collector, standings, (problem, board), &solvers) {
            let stem = file_stem(&format!("{} {}", board[0].problem, plot.title()));
            let mut name = format!("{stem}.svg");
            if names.contains(&name) {
                name = format!("{stem}--{}.svg", names.len());
            }
            files::write(&out.join(&name), plot.to_file(&solvers).as_bytes())?;
            names.insert(name);
        }
    }
    Ok(names.len() as u64)
}

/// Lower-case words joined by hyphens, which any file system and LaTeX accept.
fn file_stem(title: &str) -> String {
    let title = title.to_lowercase();
    let words = title.split(|letter: char| !letter.is_alphanumeric());
    let stem = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    stem.chars().take(MOST_NAME_CHARS).collect()
}
