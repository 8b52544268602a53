//! Keeps the starter's resident memory below that of any program, which inherits it as its peak.
//!
//! Nearly all of it would be our code: for each page that is used, the kernel maps up to megabytes
//! around it, though never past the end of a mapping.

use std::ffi::c_void;
use std::ops::Range;
use std::{fs, io};

/// Cuts the read-only mappings of files into single pages, drops them, and resets the peak.
pub(super) fn shrink() -> io::Result<()> {
    let page = rustix::param::page_size();
    let advise = |range: Range<usize>, advice| {
        // SAFETY: neither advice changes what is read from pages that are the same as their file.
        unsafe { libc::madvise(range.start as *mut c_void, range.len(), advice) }
    };
    for mapping in clean_mappings(&fs::read_to_string("/proc/self/smaps")?) {
        // Neighbours that differ in any flag stay apart. This one concerns only core files.
        for start in mapping.clone().step_by(2 * page) {
            advise(start..start + page, libc::MADV_DONTDUMP);
        }
        advise(mapping, libc::MADV_DONTNEED);
    }
    fs::write("/proc/self/clear_refs", "5")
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
