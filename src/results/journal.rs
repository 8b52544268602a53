//! The append-only file of rows.
//!
//! After a header line, each record is its length and CRC-32 (little-endian,
//! four bytes each) and then a [`Row`] in the postcard encoding. Reading stops
//! at the first record that is short or fails its check, so a torn end costs
//! that record alone.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use memmap2::{Mmap, UncheckedAdvice};

use super::row::Row;

pub(crate) const HEADER: &[u8] = b"gradebench journal 1\n";
const FRAME_BYTES: usize = 8;

/// How many rows are read before the pages behind them are given back.
const ROWS_RESIDENT: u32 = 1 << 16;

/// Adds `row` to `records`.
pub(crate) fn encode(row: &Row<'_>, records: &mut Vec<u8>) {
    let start = records.len();
    records.extend([0; FRAME_BYTES]);
    postcard::to_io(row, &mut *records).expect("a row always encodes into memory");
    let (frame, body) = records[start..].split_at_mut(FRAME_BYTES);
    frame[..4].copy_from_slice(&(body.len() as u32).to_le_bytes());
    frame[4..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
}

/// Takes rows from any thread, and puts them on disk when flushed.
pub(crate) struct Writer {
    file: File,
    waiting: Mutex<Vec<u8>>,
}

impl Writer {
    /// Appends to the journal's first `sound_bytes`, cutting off whatever follows them.
    pub(crate) fn open(path: &Path, sound_bytes: usize) -> io::Result<Self> {
        let mut file = File::options().create(true).append(true).open(path)?;
        file.set_len(sound_bytes as u64)?;
        if sound_bytes == 0 {
            file.write_all(HEADER)?;
        }
        Ok(Self {
            file,
            waiting: Mutex::default(),
        })
    }

    pub(crate) fn push(&self, row: &Row<'_>) {
        encode(
            row,
            &mut self.waiting.lock().unwrap_or_else(PoisonError::into_inner),
        );
    }

    /// After an error the file may end in a torn record, and nothing more may be flushed.
    pub(crate) fn flush(&self) -> io::Result<()> {
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let room = Vec::with_capacity(waiting.len());
        let records = std::mem::replace(&mut *waiting, room);
        drop(waiting);
        if !records.is_empty() {
            (&self.file).write_all(&records)?;
            self.file.sync_data()?;
        }
        Ok(())
    }
}

/// A journal mapped into memory, of which only a little is resident at a time.
pub(crate) struct Reader {
    map: Option<Mmap>,
    rows_read: AtomicU32,
}

/// A row and the bytes that it takes in the journal.
pub(crate) struct Record<'a> {
    pub(crate) row: Row<'a>,
    pub(crate) bytes: std::ops::Range<usize>,
}

impl Reader {
    /// A journal that is absent, or was cut off within its header, has no rows.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let map = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            // SAFETY: sound records never change. A writer only appends, cuts off a torn end,
            // or renames a new file over this one.
            file => Some(unsafe { Mmap::map(&file?)? }),
        };
        let map = map.filter(|map| !HEADER.starts_with(map));
        if map.as_ref().is_some_and(|map| !map.starts_with(HEADER)) {
            return Err(io::Error::other(
                "it is not a journal that this release can read",
            ));
        }
        Ok(Self {
            map,
            rows_read: AtomicU32::new(0),
        })
    }

    /// The sound records from byte `start` on; 0 is the beginning.
    pub(crate) fn records_from(&self, start: usize) -> impl Iterator<Item = Record<'_>> {
        let mut next = start.max(HEADER.len());
        std::iter::from_fn(move || {
            let (checksum, body) = self.frame_at(next)?;
            let row = (crc32fast::hash(body) == checksum)
                .then(|| postcard::from_bytes(body))?
                .ok()?;
            let bytes = next..next + FRAME_BYTES + body.len();
            next = bytes.end;
            Some(Record { row, bytes })
        })
    }

    /// The row of a record that [`Self::records_from`] has found sound.
    pub(crate) fn row_at(&self, start: usize) -> Option<Row<'_>> {
        postcard::from_bytes(self.frame_at(start)?.1).ok()
    }

    fn frame_at(&self, start: usize) -> Option<(u32, &[u8])> {
        let rows_read = self.rows_read.load(Ordering::Relaxed).wrapping_add(1);
        self.rows_read.store(rows_read, Ordering::Relaxed);
        if rows_read.is_multiple_of(ROWS_RESIDENT) {
            self.release();
        }
        let (length, rest) = self.map.as_ref()?.get(start..)?.split_first_chunk()?;
        let (checksum, rest) = rest.split_first_chunk()?;
        Some((
            u32::from_le_bytes(*checksum),
            rest.get(..u32::from_le_bytes(*length) as usize)?,
        ))
    }

    /// Gives back the pages read so far.
    pub(crate) fn release(&self) {
        if let Some(map) = &self.map {
            // SAFETY: the mapping is shared and read-only, so its pages come back unchanged.
            let _ = unsafe { map.unchecked_advise(UncheckedAdvice::DontNeed) };
        }
    }
}
