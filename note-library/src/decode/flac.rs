//! Decodes FLAC in its native container.

use super::{
    ENDS_INSIDE_A_FRAME, Opened, Result, Slice,
    coded::Stream,
    fields::{Fields, Order},
    read_at, tags, wav,
};

/// The most metadata blocks that are read. Real files have about a dozen.
const MAX_BLOCKS: usize = 1024;

/// The information in the metadata blocks that symphonia does not expose.
struct Metadata {
    /// The `smpl` chunk of the WAV file that this file was encoded from. It is empty unless the
    /// encoder kept it.
    sampler_chunk: Vec<u8>,
    /// The byte offset at which the metadata blocks end and the audio starts.
    end: u64,
}

pub(super) fn open(file: Slice) -> Result<Opened> {
    let mut file = tags::without_trailing(file)?;
    let metadata = read_metadata(&mut file)?;
    let audio_bytes = file.len().saturating_sub(metadata.end);
    let mut stream = Stream::probe(file, false)?;
    let (frames, is_cut) = match stream.track.num_frames {
        Some(frames) => (frames, false),
        None => stream.count().map(|count| (count.frames, count.bytes < audio_bytes))?,
    };
    let (mut header, blocks) = stream.open(frames)?;
    wav::read_sampler_chunk(Fields::new(&metadata.sampler_chunk, Order::Little), &mut header);
    header.warnings.extend(is_cut.then(|| ENDS_INSIDE_A_FRAME.into()));
    Ok((header, blocks))
}

fn read_metadata(file: &mut Slice) -> Result<Metadata> {
    const APPLICATION: u8 = 2;
    const LAST: u8 = 0x80;
    let mut metadata = Metadata { sampler_chunk: Vec::new(), end: 4 };
    for _ in 0..MAX_BLOCKS {
        let bytes = read_at(file, metadata.end, 128)?;
        let Some(([kind, length @ ..], body)) = bytes.split_first_chunk::<4>() else { break };
        let length = Order::Big.unsigned(length);
        if kind & !LAST == APPLICATION && body.starts_with(b"riffsmpl") {
            metadata.sampler_chunk = body.iter().take(length as usize).skip(12).copied().collect();
        }
        metadata.end += 4 + length;
        if kind & LAST != 0 {
            break;
        }
    }
    Ok(metadata)
}
