//! The append-only file of rows.
//!
//! A header line names the format. Each record is its length and CRC-32 (little-endian, four bytes
//! each) and then a [`Row`]: in format 2 a CBOR map with numbered keys, so that a field can be added
//! without a new format. After a record that fails its check, reading goes on at the next that passes.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

use fs_err::File;
use memmap2::{Mmap, UncheckedAdvice};

use super::format1;
use super::row::{Head, Row};

const FORMAT: u32 = 2;
pub(crate) const HEADER: &[u8] = b"gradebench journal 2\n";
const HEADER_START: &[u8] = b"gradebench journal ";
const FRAME_BYTES: usize = 8;
/// After damage, no longer row is looked for, which keeps the search short.
const MAX_ROW_BYTES: usize = 1 << 17;

/// Reading a record that reaches a multiple of this gives back the pages read so far.
const RESIDENT_BYTES: usize = 4 << 20;

/// minicbor's own writer for a `Vec` is not inlined, and calls `memcpy` for each byte of a key.
struct Sink<'a>(&'a mut Vec<u8>);

impl minicbor::encode::Write for Sink<'_> {
    type Error = std::convert::Infallible;

    #[inline(always)]
    fn write_all(&mut self, bytes: &[u8]) -> Result<(), Self::Error> {
        match *bytes {
            [byte] => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }
}

/// Adds `row` to `records`.
pub(crate) fn encode(row: &Row<'_>, records: &mut Vec<u8>) {
    let start = records.len();
    records.extend([0; FRAME_BYTES]);
    minicbor::encode(row, Sink(records)).expect("a row always encodes into memory");
    let (frame, body) = records[start..].split_at_mut(FRAME_BYTES);
    frame[..4].copy_from_slice(&(body.len() as u32).to_le_bytes());
    frame[4..].copy_from_slice(&crc32fast::hash(body).to_le_bytes());
}

/// Takes rows from any thread, and puts them on disk when flushed.
// Workers write to it all the time, so it shares no cache line with what they only read.
#[repr(align(128))]
pub(crate) struct Writer {
    file: File,
    waiting: Mutex<Vec<u8>>,
    /// It changes places with `waiting`: fresh memory would cost a page fault for every few rows.
    writing: Mutex<Vec<u8>>,
}

impl Writer {
    /// Appends to the journal's first `sound_bytes`, cutting off whatever follows them.
    pub(crate) fn open(path: &Path, sound_bytes: usize) -> io::Result<Self> {
        let mut file = fs_err::OpenOptions::new()
            .create(true)
            .append(true)
            .open(path)?;
        file.set_len(sound_bytes as u64)?;
        if sound_bytes == 0 {
            file.write_all(HEADER)?;
        }
        Ok(Self {
            file,
            waiting: Mutex::default(),
            writing: Mutex::default(),
        })
    }

    pub(crate) fn push(&self, row: &Row<'_>) {
        thread_local! {
            /// Rows are encoded here, so that no other worker waits meanwhile.
            static RECORD: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
        }
        RECORD.with_borrow_mut(|record| {
            encode(row, record);
            crate::lock(&self.waiting).append(record);
        });
    }

    /// After an error the file may end in a torn record, and nothing more may be flushed.
    pub(crate) fn flush(&self) -> io::Result<()> {
        let mut records = crate::lock(&self.writing);
        records.clear();
        std::mem::swap(&mut *records, &mut *crate::lock(&self.waiting));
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
    /// None if the header is damaged.
    version: Option<u32>,
}

/// A row and the bytes that it takes in the journal.
pub(crate) struct Record<'a, R = Row<'a>> {
    pub(crate) row: R,
    /// The row as it is encoded.
    pub(super) body: &'a [u8],
    pub(crate) bytes: std::ops::Range<usize>,
}

/// The format that a journal's first line names.
fn version(journal: &[u8]) -> Option<u32> {
    let rest = journal.strip_prefix(HEADER_START)?;
    let end = rest.iter().take(10).position(|&byte| byte == b'\n')?;
    str::from_utf8(&rest[..end]).ok()?.parse().ok()
}

impl Reader {
    /// A journal that is absent, or was cut off within its header, has no rows.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let map = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            // SAFETY: sound records never change. A writer only appends, cuts off a torn end,
            // or renames a new file over this one.
            file => Some(unsafe { Mmap::map(file?.file())? }),
        };
        let map = map.filter(|map| !HEADER.starts_with(map) && !format1::HEADER.starts_with(map));
        let version = map.as_deref().map_or(Some(FORMAT), version);
        if let Some(later) = version.filter(|&version| version > FORMAT) {
            let path = path.display();
            return Err(io::Error::other(format!(
                "{path} has format {later}, from a later release of gradebench"
            )));
        }
        Ok(Self { map, version })
    }

    /// Whether rows of today's format can be added to it.
    pub(crate) fn is_current(&self) -> bool {
        self.version == Some(FORMAT)
    }

    /// The sound records from byte `start` on; 0 is the beginning. Damage is a gap between two.
    pub(crate) fn records_from(&self, start: usize) -> impl Iterator<Item = Record<'_>> {
        self.scan(start, |body| self.decode(body))
    }

    /// As [`Self::records_from`] the beginning, decoding only what says whose row each is.
    pub(super) fn heads(&self) -> impl Iterator<Item = Record<'_, Head<'_>>> {
        self.scan(0, |body| {
            let head = self.is_current().then(|| Head::decode(body)).flatten();
            head.or_else(|| self.decode(body).map(Head::from))
        })
    }

    fn scan<'a, R>(
        &'a self,
        start: usize,
        decode: impl Fn(&'a [u8]) -> Option<R>,
    ) -> impl Iterator<Item = Record<'a, R>> {
        let record_at = move |start, most_bytes| {
            let (checksum, body) = self.frame_at(start)?;
            if body.len() > most_bytes || crc32fast::hash(body) != checksum {
                return None;
            }
            Some(Record {
                row: decode(body)?,
                body,
                bytes: start..start + FRAME_BYTES + body.len(),
            })
        };
        let mut next = start.max(HEADER.len());
        let end = self.map.as_ref().map_or(0, |map| map.len());
        std::iter::from_fn(move || {
            let record = record_at(next, usize::MAX)
                .or_else(|| (next + 1..end).find_map(|start| record_at(start, MAX_ROW_BYTES)))?;
            next = record.bytes.end;
            Some(record)
        })
    }

    /// The bytes of a sound record, if another journal can take them as they are.
    pub(super) fn record_at(&self, start: usize) -> Option<&[u8]> {
        let (_, body) = self.frame_at(start).filter(|_| self.is_current())?;
        self.map
            .as_ref()?
            .get(start..start + FRAME_BYTES + body.len())
    }

    /// The row of a record that [`Self::records_from`] has found sound.
    #[inline(always)]
    pub(crate) fn row_at(&self, start: usize) -> Option<Row<'_>> {
        self.decode(self.frame_at(start)?.1)
    }

    #[inline(always)]
    pub(super) fn decode<'a>(&self, body: &'a [u8]) -> Option<Row<'a>> {
        match self.version {
            Some(1) => format1::decode(body),
            Some(FORMAT) => Row::decode(body),
            _ => Row::decode(body).or_else(|| format1::decode(body)),
        }
    }

    #[inline]
    fn frame_at(&self, start: usize) -> Option<(u32, &[u8])> {
        let (length, rest) = self.map.as_ref()?.get(start..)?.split_first_chunk()?;
        let (checksum, rest) = rest.split_first_chunk()?;
        let body = rest.get(..u32::from_le_bytes(*length) as usize)?;
        if start % RESIDENT_BYTES + FRAME_BYTES + body.len().min(MAX_ROW_BYTES) >= RESIDENT_BYTES {
            self.release();
        }
        Some((u32::from_le_bytes(*checksum), body))
    }

    /// Gives back the pages read so far.
    pub(crate) fn release(&self) {
        if let Some(map) = &self.map {
            // SAFETY: the mapping is shared and read-only, so its pages come back unchanged.
            let _ = unsafe { map.unchecked_advise(UncheckedAdvice::DontNeed) };
        }
    }
}
