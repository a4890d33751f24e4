//! Decodes WAV, including its big-endian and 64-bit variants.

use super::{
    CUT_SHORT, Header, Input, Opened, Result, Slice,
    adpcm::{Adpcm, Variant},
    chunks::{Chunk, Chunks},
    fields::{Fields, Order},
    header::check_length,
    mp3, ogg,
    pcm::{Encoding, Pcm},
    read_at,
};
use crate::LoopDirection;

const INTEGER: u64 = 1;
const MICROSOFT_ADPCM: u64 = 2;
const FLOAT: u64 = 3;
const A_LAW: u64 = 6;
const MU_LAW: u64 = 7;
const IMA_ADPCM: u64 = 0x11;
const MP3: u64 = 0x55;
/// The codec tags for Vorbis in WAV: three modes, each with and without padding to a constant bit
/// rate.
const VORBIS: [u64; 6] = [0x674f, 0x6750, 0x6751, 0x676f, 0x6770, 0x6771];
const EXTENSIBLE: u64 = 0xfffe;

pub(super) fn open(input: Input, order: Order) -> Result<Opened> {
    let mut chunks = Chunks::read(input, order)?;
    let format = chunks.settings("fmt ")?;
    let mut format = Fields::new(&format, order);
    let [mut codec, channels, rate, _, stride, mut bits] = format.numbers([2, 2, 4, 4, 2, 2])?;
    if codec == EXTENSIBLE {
        [_, bits, _, codec] = format.numbers([2, 2, 4, 4])?;
    }
    let (channels, stride) = (channels as usize, stride as usize);
    check_length(channels, 0)?;
    let data = chunks.find("data")?;
    let length = data_length(&mut chunks, data)?;
    let sampler = chunks.settings("smpl").unwrap_or_default();
    let header = |frames| -> Result<Header> {
        let mut header = Header::new("WAV", rate as f64, channels, frames)?;
        read_sampler_chunk(Fields::new(&sampler, order), &mut header);
        Ok(header)
    };

    if codec == MP3 || VORBIS.contains(&codec) {
        if length > data.available {
            return Err(CUT_SHORT.into());
        }
        let stream = Slice::whole(chunks.input)?.slice(data.start..data.start + length);
        let (mut header, blocks) =
            if codec == MP3 { mp3::open(stream)? } else { ogg::open(stream)? };
        read_sampler_chunk(Fields::new(&sampler, order), &mut header);
        return Ok((header, blocks));
    }

    if let MICROSOFT_ADPCM | IMA_ADPCM = codec {
        let variant = if codec == IMA_ADPCM { Variant::Ima } else { Variant::Microsoft };
        let stated = chunks.settings("fact").and_then(|fact| Fields::new(&fact, order).number(4));
        let adpcm = Adpcm::new(chunks.input, data.start, variant, channels, stride)?;
        let header = header(adpcm.frames(length, stated.ok()))?;
        return Ok((header, Box::new(adpcm)));
    }

    // Some writers give the stride of one channel, or none.
    let width = (stride / channels).max(bits.div_ceil(8) as usize);
    let encoding = match (codec, width) {
        (INTEGER, 1) => Encoding::Unsigned8,
        (INTEGER, 2..=8) => Encoding::Signed(width),
        (FLOAT, 4) => Encoding::Float32,
        (FLOAT, 8) => Encoding::Float64,
        (A_LAW, 1) => Encoding::ALaw,
        (MU_LAW, 1) => Encoding::MuLaw,
        _ => return Err(format!("WAV codec {codec:#x} with {bits} bits is not supported").into()),
    };
    let header = header(length / (width * channels) as u64)?;
    let mut pcm = Pcm { input: chunks.input, start: data.start, encoding, order };
    if encoding == Encoding::Signed(4) && bits == 24 && is_low_24(&mut pcm, length)? {
        pcm.encoding = Encoding::Low24;
    }
    pcm.open(header, data.available)
}

fn data_length(chunks: &mut Chunks, data: Chunk) -> Result<u64> {
    if let Ok(sizes) = chunks.settings("ds64") {
        // RF64 stores the length in `ds64`, and puts a placeholder in the header of the `data`
        // chunk.
        let [_, length] = Fields::new(&sizes, Order::Little).numbers([8, 8])?;
        if ![0, u64::MAX].contains(&length) {
            return Ok(length);
        }
    }
    Ok(if chunks.is_open_ended(data, 0) { data.available } else { data.claimed })
}

/// Returns whether 24-bit values are in the low three of their four bytes, as ALSA writes them. The
/// format specifies the high three. The header is the same in both cases, so the audio itself has
/// to be inspected.
fn is_low_24(pcm: &mut Pcm, length: u64) -> Result<bool> {
    const STEP: u64 = 1 << 16;
    let mut uses_low_byte = false;
    for offset in (0..length).step_by(STEP as usize) {
        let bytes = read_at(&mut pcm.input, pcm.start + offset, STEP.min(length - offset))?;
        for stored in bytes.chunks_exact(4).map(|bytes| pcm.order.unsigned(bytes)) {
            if stored >> 24 != 0 && stored >> 23 != 0x1ff {
                return Ok(false);
            }
            uses_low_byte |= stored & 0xff != 0;
        }
    }
    Ok(uses_low_byte)
}

/// Copies the pitch and the first loop from a `smpl` chunk to `header`, if the chunk has them.
pub(super) fn read_sampler_chunk(mut chunk: Fields<'_>, header: &mut Header) {
    let Ok([_, _, _, key, fraction, _, _, loops, _]) = chunk.numbers([4; 9]) else { return };
    // Programs that only store a loop leave the key at zero.
    if key != 0 {
        header.set_pitch(key as f64 + fraction as f64 / 2_f64.powi(32));
    }
    if let (1.., Ok([_, kind, first, last])) = (loops, chunk.numbers([4; 4])) {
        let direction = match kind {
            1 => LoopDirection::Alternating,
            2 => LoopDirection::Backward,
            _ => LoopDirection::Forward,
        };
        header.set_loop(first, last + 1, direction);
    }
}
