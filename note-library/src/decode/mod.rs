//! Audio files to frames. A file's format is told by its content.

mod coded;
mod header;
mod memory;
mod reader;

use std::io::{Read, Seek};

pub(crate) use header::Header;
pub use reader::SampleReader;

use crate::AssetFile;

/// Why a file cannot be decoded. The reader adds the file's name.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

type Input = Box<dyn AssetFile>;

/// What each format gives the reader: audio in blocks of its own choosing.
trait Blocks: Send {
    /// Fills `block`, which comes with an empty list for each channel, with a run of frames that
    /// includes `frame`, and returns the number of the first.
    fn decode(&mut self, frame: usize, block: &mut [Vec<f32>]) -> Result<usize>;
}

type Opened = (Header, Box<dyn Blocks>);

fn open(mut input: Input, lump: Option<&str>) -> Result<Opened> {
    let mut start = Vec::new();
    input.by_ref().take(12).read_to_end(&mut start)?;
    input.rewind()?;
    if lump.is_some() {
        return Err("not a WAD, so it has no lumps".into());
    }
    coded::open(input, start.starts_with(b"OggS"))
}
