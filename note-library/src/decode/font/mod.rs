//! Finds the chunks of an SF2 or SF3 SoundFont, and decodes its samples.
//!
//! Opening a font reads only the headers of its chunks, so one sample costs the same in a font of
//! any size. The `soundfont` module reads the tables that say how the samples are played.

mod audio;
mod extract;
mod sample_header;

pub(crate) use self::audio::FontSample;
use self::sample_header::SampleHeader;
pub(super) use self::{audio::open, extract::font_of_samples};
use super::{CUT_SHORT, Input, Result, Slice, chunks::Chunks, fields::Order, read_at};

/// The most records in a table: as many as a 16-bit index can name, and one that ends the table.
const MAX_RECORDS: u64 = (1 << 16) + 1;
/// The most bytes that are read from a text about the font. The format allows no more.
const MAX_INFO_BYTES: u64 = 256;

/// The three lists of chunks that make up a font.
pub(crate) struct FontFile {
    info: Option<List>,
    audio: List,
    tables: List,
}

/// A `LIST` chunk, which is laid out as a whole RIFF file is.
struct List {
    bytes: Slice,
    chunks: Chunks,
}

impl FontFile {
    /// Returns whether a file that starts with these bytes is a SoundFont.
    pub fn is_font(start: &[u8]) -> bool {
        start.starts_with(b"RIFF") && start.get(8..12) == Some(b"sfbk")
    }

    pub fn open(input: Input) -> Result<Self> {
        let mut file = Slice::whole(input)?;
        if !Self::is_font(&read_at(&mut file, 0, 12)?) {
            return Err("not an SF2 or SF3 SoundFont".into());
        }
        let chunks = Chunks::read(Box::new(file.clone()), Order::Little)?;
        let mut list = |name: &str| -> Result<List> {
            for chunk in chunks.all("LIST") {
                if read_at(&mut file, chunk.start, 4)? == name.as_bytes() {
                    let bytes = file.slice(chunk.start - 8..chunk.start + chunk.claimed);
                    let chunks = Chunks::read(Box::new(bytes.clone()), Order::Little)?;
                    return Ok(List { bytes, chunks });
                }
            }
            Err(format!("cut short or damaged: it has no \"{name}\" list").into())
        };
        let (info, audio, tables) = (list("INFO").ok(), list("sdta")?, list("pdta")?);
        Ok(Self { info, audio, tables })
    }

    /// Returns the contents of one of the chunks that describe the font, if it has that chunk.
    pub fn info(&self, id: &str) -> Option<Vec<u8>> {
        read_at(&mut self.info.as_ref()?.chunk(id).ok()?, 0, MAX_INFO_BYTES).ok()
    }

    /// Reads all the records of a table, including the one that ends it.
    pub fn records<const BYTES: usize>(&self, id: &str) -> Result<Vec<[u8; BYTES]>> {
        let mut table = self.table(id, BYTES)?;
        Ok(read_at(&mut table, 0, u64::MAX)?.as_chunks().0.to_vec())
    }

    /// Finds a table, and checks that it holds whole records.
    fn table(&self, id: &str, record_bytes: usize) -> Result<Slice> {
        let table = self.tables.chunk(id)?;
        if !table.len().is_multiple_of(record_bytes as u64) {
            return Err(format!("damaged: its \"{id}\" table does not hold whole records").into());
        }
        if table.len() / record_bytes as u64 > MAX_RECORDS {
            let most = MAX_RECORDS - 1;
            return Err(format!("its \"{id}\" table is over the limit of {most} records").into());
        }
        Ok(table)
    }
}

impl List {
    fn chunk(&self, id: &str) -> Result<Slice> {
        let chunk = self.chunks.find(id)?;
        if chunk.claimed > chunk.available {
            return Err(CUT_SHORT.into());
        }
        Ok(self.bytes.slice(chunk.start..chunk.start + chunk.claimed))
    }
}
