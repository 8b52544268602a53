//! Static arrays that the kernel will not grant.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

/// A 64-bit, little-endian ELF file; the offsets below are those of elf(5).
const MAGIC: &[u8] = b"\x7fELF\x02\x01";

/// Whether a segment of the executable is larger than memory and swap together. The kernel then
/// ends it with `SIGSEGV` before its first instruction.
pub(in crate::process) fn outgrows_the_machine(executable: &Path) -> bool {
    let machine = rustix::system::sysinfo();
    let units = machine.totalram as u128 + machine.totalswap as u128;
    let memory = units * u128::from(machine.mem_unit);
    largest_segment(executable).is_some_and(|bytes| u128::from(bytes) > memory)
}

fn largest_segment(executable: &Path) -> Option<u64> {
    let file = File::open(executable).ok()?;
    let field = |offset: u64, size: usize| {
        let mut bytes = [0; 8];
        file.read_exact_at(&mut bytes[..size], offset).ok()?;
        Some(u64::from_le_bytes(bytes))
    };
    if !field(0, 8)?.to_le_bytes().starts_with(MAGIC) {
        return None;
    }
    let (table, entry_size, entries) = (field(32, 8)?, field(54, 2)?, field(56, 2)?);
    let memory_size = |index: u64| field(table.checked_add(index * entry_size + 40)?, 8);
    (0..entries).map_while(memory_size).max()
}
