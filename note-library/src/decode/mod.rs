//! Decodes audio files into frames. A file's format is detected from its content, and not its name.
//!
//! Each format's module provides a `Header` and an implementation of `Blocks`. [`SampleReader`]
//! builds seeking and reading on top of those.

mod adpcm;
mod aiff;
mod chunks;
mod coded;
mod comments;
mod doom;
mod fields;
mod flac;
mod font;
mod header;
mod member;
mod memory;
mod mp3;
mod ogg;
mod packets;
mod pcm;
mod reader;
mod slice;
mod svx;
mod tags;
mod trim;
mod unfold;
mod wav;

use std::io::{Read, Seek, SeekFrom};

use fields::Order;
pub(crate) use font::{FontFile, FontSample};
use header::Header;
pub(crate) use member::{Member, extract};
pub use reader::SampleReader;
use slice::Slice;
pub(crate) use trim::Trim;

use crate::{AssetFile, LoopDirection};

/// A result whose error says why a file cannot be decoded. The reader adds the file's name.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

type Input = Box<dyn AssetFile>;

/// The decoder that each format provides to the reader. The format chooses the size of its blocks.
trait Blocks: Send {
    /// Fills `block` with a run of frames that includes `frame`, and returns the number of the
    /// run's first frame. On entry, `block` holds an empty list for each channel.
    fn decode(&mut self, frame: usize, block: &mut [Vec<f32>]) -> Result<usize>;
}

type Opened = (Header, Box<dyn Blocks>);

const CUT_SHORT: &str = "cut short: its end is missing";
const ENDS_INSIDE_A_FRAME: &str = "it ends inside a frame, so it may have been cut short";

/// The number of bytes that are read to detect the format. It is enough to get past the zeros that
/// some MP3 files begin with.
const SNIFFED_BYTES: u64 = 4096;

fn open(input: Input, member: Option<&Member>) -> Result<Opened> {
    let lump = match member {
        Some(Member::FontSample(sample)) => return font::open(input, *sample),
        Some(Member::Lump(name)) => Some(name.as_str()),
        None => None,
    };
    let whole = Slice::whole(input)?;
    let file = tags::without_leading(whole.clone())?;
    let is_tagged = file.len() < whole.len();
    let mut input: Input = Box::new(file.clone());
    let start = read_at(&mut input, 0, SNIFFED_BYTES)?;
    if doom::is_wad(&start) {
        return doom::open_lump(input, lump);
    }
    if lump.is_some() {
        return Err("not a WAD, so it has no lumps".into());
    }
    let after_zeros = &start[start.iter().take_while(|byte| **byte == 0).count()..];
    match (start.get(..4).unwrap_or_default(), start.get(8..12).unwrap_or_default()) {
        (b"RIFF" | b"RF64", b"WAVE") => wav::open(input, Order::Little),
        (b"RIFF", b"sfbk") => Err("a SoundFont: a preset's zone must name its `sample`".into()),
        (b"RIFX", b"WAVE") => wav::open(input, Order::Big),
        (b"FORM", b"AIFF") => aiff::open(input, false),
        (b"FORM", b"AIFC") => aiff::open(input, true),
        (b"FORM", b"8SVX") => svx::open(input),
        (b"OggS", _) => ogg::open(file),
        (b"fLaC", _) => flac::open(file),
        _ if is_tagged => mp3::open(file),
        ([3, 0, ..], _) => doom::open_dmx(input),
        _ if doom::is_speaker_tune(&start) => {
            Err("not a sample: a DMX lump for the PC speaker, or an empty stub".into())
        }
        _ if matches!(after_zeros, [0xff, 0xe0..=0xff, ..]) => mp3::open(file),
        _ => Err("not readable as WAV, AIFF, FLAC, Ogg Vorbis, MP3, 8SVX, DMX or a WAD".into()),
    }
}

/// Reads up to `length` bytes from `start`. The buffer grows only with the bytes that exist, so a
/// false length in a header cannot cause a huge allocation.
fn read_at(input: &mut (impl Read + Seek), start: u64, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(length.min(1 << 16) as usize);
    input.seek(SeekFrom::Start(start))?;
    input.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn size(input: &mut Input) -> Result<u64> {
    Ok(input.seek(SeekFrom::End(0))?)
}
