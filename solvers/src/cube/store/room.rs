//! How much memory and disk is left, so that a shortage is a message and not a kill.

use std::path::Path;

use rustix::process::{Resource, getrlimit};

#[cfg(target_os = "linux")]
use super::linux::available_memory;
use super::{Spec, TableError};

/// Fails unless this process may take `needed` more bytes of memory.
pub fn check_memory(spec: &Spec, needed: u64) -> Result<(), TableError> {
    match available_memory() {
        Some(available) if available < needed => Err(TableError::Memory {
            purpose: spec.purpose,
            needed,
            available,
        }),
        _ => Ok(()),
    }
}

/// Fails unless this process may write a file of `needed` bytes in `folder`.
pub fn check_disk(folder: &Path, needed: u64) -> Result<(), TableError> {
    match available_disk(folder)
        .into_iter()
        .chain(getrlimit(Resource::Fsize).current)
        .min()
    {
        Some(available) if available < needed => Err(TableError::Disk {
            folder: folder.to_owned(),
            needed,
            available,
        }),
        _ => Ok(()),
    }
}

/// The machine's whole memory. macOS compresses and swaps to make room, so what is free says little.
#[cfg(not(target_os = "linux"))]
fn available_memory() -> Option<u64> {
    // SAFETY: `sysconf` takes any name, and gives -1 for one that it does not know.
    let pages = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) };
    u64::try_from(pages)
        .ok()?
        .checked_mul(rustix::param::page_size() as u64)
}

#[cfg(not(target_vendor = "apple"))]
fn available_disk(folder: &Path) -> Option<u64> {
    let volume = rustix::fs::statvfs(folder).ok()?;
    (volume.f_blocks > 0).then(|| volume.f_bavail.saturating_mul(volume.f_frsize))
}

/// Apple's `statvfs` counts blocks in 32 bits, which wrap on a large volume.
#[cfg(target_vendor = "apple")]
fn available_disk(folder: &Path) -> Option<u64> {
    let volume = rustix::fs::statfs(folder).ok()?;
    (volume.f_blocks > 0).then(|| volume.f_bavail.saturating_mul(volume.f_bsize.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortage_says_what_is_needed() {
        let message = check_disk(&std::env::temp_dir(), 9 * 10u64.pow(18)).unwrap_err();
        assert!(message.to_string().ends_with("needs 9.0 EB"), "{message}");
    }
}
