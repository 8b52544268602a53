//! Keeps the starter's resident memory below that of any program, which inherits it as its peak.
//!
//! Nearly all of it would be our code: for each page that is used, the kernel maps up to megabytes
//! around it, though never past the end of a mapping.

use std::ffi::c_void;
use std::fs::{self, File};
use std::io;
use std::ops::Range;

use rustix::mm::{Advice, madvise};

/// Smaller pieces would save little, and each takes a system call.
const PIECE_BYTES: usize = 32 << 10;

/// The code and constants of this process, cut into pieces.
pub(super) struct Footprint {
    mappings: Vec<Range<usize>>,
    peak: File,
}

impl Footprint {
    pub fn cut() -> io::Result<Self> {
        let piece = PIECE_BYTES.max(rustix::param::page_size());
        let mappings = clean_mappings(&fs::read_to_string("/proc/self/smaps")?);
        for mapping in &mappings {
            // Neighbours that differ in any flag stay apart. This one concerns only core files.
            for start in mapping.clone().step_by(2 * piece) {
                advise(start..mapping.end.min(start + piece), Advice::LinuxDontDump);
            }
        }
        let peak = File::options().write(true).open("/proc/self/clear_refs")?;
        Ok(Self { mappings, peak })
    }

    /// Drops every piece and resets the peak. It calls nothing that would bring one back.
    #[inline(always)]
    pub fn shed(&self) {
        for mapping in &self.mappings {
            advise(mapping.clone(), Advice::LinuxDontNeed);
        }
        let _ = rustix::io::write(&self.peak, b"5");
    }
}

#[inline(always)]
fn advise(range: Range<usize>, advice: Advice) {
    // SAFETY: neither advice changes what is read from pages that are the same as their file.
    let _ = unsafe { madvise(range.start as *mut c_void, range.len(), advice) };
}

/// The read-only mappings of files in which the loader has changed nothing; see proc_pid_smaps(5).
fn clean_mappings(smaps: &str) -> Vec<Range<usize>> {
    let (mut clean, mut current) = (Vec::new(), None);
    for line in smaps.lines() {
        match Vec::from_iter(line.split_whitespace())[..] {
            [range, "r--p" | "r-xp", _, _, inode, ..] if inode != "0" => {
                let address = |hex| usize::from_str_radix(hex, 16).ok();
                current = (range.split_once('-'))
                    .and_then(|(start, end)| Some(address(start)?..address(end)?));
            }
            ["Anonymous:", size, _] => clean.extend(current.take().filter(|_| size == "0")),
            _ => {}
        }
    }
    clean
}
