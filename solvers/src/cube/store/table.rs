//! One table: a header and a body, mapped from a file or built in memory.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};

use bytemuck::{Pod, Zeroable};
use memmap2::{Mmap, MmapMut};

use super::{TableError, room};
use crate::Control;
use crate::cube::job::{Job, Stopped};

const MAGIC: [u8; 16] = *b"gradebench cube\n";
const PAGE: usize = 4096;

/// The start of a table's first page; the body starts at its second.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 16],
    version: u32,
    /// The body's CRC-32.
    checksum: u32,
    body_bytes: u64,
}

/// What is known of a table before it is built.
#[derive(Debug, Clone, Copy)]
pub struct Spec {
    /// Part of its file's name.
    pub name: &'static str,
    /// Raise this whenever the table's contents change.
    pub version: u32,
    /// Completes "the cube's table for".
    pub purpose: &'static str,
    pub body_bytes: usize,
    /// The memory that building takes besides the table itself.
    pub scratch_bytes: usize,
    /// Roughly how long one core takes to build it.
    pub cost: &'static str,
}

impl Spec {
    pub fn file_bytes(&self) -> u64 {
        (PAGE + self.body_bytes) as u64
    }

    pub fn peak_bytes(&self) -> u64 {
        self.file_bytes() + self.scratch_bytes as u64
    }
}

/// What a look at a table's file showed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// Its header and length are right; its checksum was not computed.
    Present,
    /// Its checksum is right too.
    Verified,
    /// It is in another release's format.
    Stale,
    /// It is shorter than it should be, or its writing never finished.
    Incomplete,
    /// Its header, length or checksum is wrong.
    Damaged,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Present => "present",
            Self::Verified => "verified",
            Self::Stale => "stale",
            Self::Incomplete => "incomplete",
            Self::Damaged => "damaged",
        })
    }
}

/// Judges a file by its header and length alone.
pub fn inspect(mut file: &File, spec: &Spec) -> io::Result<State> {
    let length = file.metadata()?.len();
    let mut header = Header::zeroed();
    if length < PAGE as u64 {
        return Ok(State::Incomplete);
    }
    file.read_exact(bytemuck::bytes_of_mut(&mut header))?;
    Ok(if header.magic != MAGIC {
        State::Damaged
    } else if header.version != spec.version || header.body_bytes != spec.body_bytes as u64 {
        State::Stale
    } else if length < spec.file_bytes() {
        State::Incomplete
    } else if length > spec.file_bytes() {
        State::Damaged
    } else {
        State::Present
    })
}

/// Zeroed memory that is taken only as it is touched, in huge pages where there are any.
/// macOS's `madvise` has no advice that asks for them.
pub fn zeroed(bytes: usize) -> Result<MmapMut, TableError> {
    let memory = MmapMut::map_anon(bytes).map_err(TableError::Allocation)?;
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Ok(memory)
}

/// A table that is ready to read.
pub struct Table(Mmap);

impl Table {
    /// Builds a table in memory: `fill` is given its zeroed body.
    pub fn build(
        spec: &Spec,
        fill: impl FnOnce(&mut [u8]) -> Result<(), TableError>,
    ) -> Result<Self, TableError> {
        room::check_memory(spec, spec.peak_bytes())?;
        let mut memory = zeroed(PAGE + spec.body_bytes)?;
        let (first_page, body) = memory.split_at_mut(PAGE);
        fill(body)?;
        let header = Header {
            magic: MAGIC,
            version: spec.version,
            checksum: crc32fast::hash(body),
            body_bytes: body.len() as u64,
        };
        first_page[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        memory
            .make_read_only()
            .map(Self)
            .map_err(TableError::Allocation)
    }

    /// Maps a file that [`inspect`] has found present.
    pub(super) fn map(file: &File) -> io::Result<Self> {
        // SAFETY: no table's file is written after it has its name; a new one replaces it by
        // renaming. Readers take the bytes as plain integers, and bound every index made from them.
        let map = unsafe { Mmap::map(file) }?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self(map))
    }

    #[inline(always)]
    pub fn body(&self) -> &[u8] {
        &self.0[PAGE..]
    }

    pub(super) fn file_contents(&self) -> &[u8] {
        &self.0
    }

    /// Reads the whole body, and says whether its checksum is right.
    pub fn is_intact(&self, control: &Control<'_>) -> Result<bool, Stopped> {
        let chunks = self.body().chunks(32 << 20);
        let mut sums = vec![crc32fast::Hasher::new(); chunks.len()];
        let job = Job::new(control, "verifying the cube's tables", chunks.len());
        job.for_each(chunks.zip(&mut sums), |(chunk, sum)| sum.update(chunk))?;
        let mut total = crc32fast::Hasher::new();
        sums.iter().for_each(|sum| total.combine(sum));
        let header: &Header = bytemuck::from_bytes(&self.0[..size_of::<Header>()]);
        Ok(total.finalize() == header.checksum)
    }

    /// Brings every page into memory, as huge pages where the system can.
    pub fn warm(&self) {
        std::hint::black_box(self.0.iter().step_by(PAGE).fold(0, |sum, byte| sum ^ byte));
        #[cfg(target_os = "linux")]
        super::linux::collapse(&self.0);
    }
}
