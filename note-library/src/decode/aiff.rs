//! Decodes AIFF and AIFC files.

use super::{
    Header, Input, Opened, Result,
    chunks::Chunks,
    fields::{Fields, Order},
    header::check_length,
    pcm::{Encoding, Pcm},
    read_at,
};
use crate::LoopDirection;

/// The offset and the block size, which come before the audio in its chunk.
const SOUND_HEADER_BYTES: u64 = 8;

pub(super) fn open(input: Input, is_aifc: bool) -> Result<Opened> {
    let mut chunks = Chunks::read(input, Order::Big)?;
    let common = chunks.settings("COMM")?;
    let mut common = Fields::new(&common, Order::Big);
    let [channels, frames, bits, exponent, mantissa] = common.numbers([2, 4, 2, 2, 8])?;
    // The sample rate is an 80-bit float.
    let rate = mantissa as f64 * 2_f64.powi(exponent as i32 - 16_383 - 63);
    let codec = if is_aifc { common.bytes(4)? } else { b"NONE" };
    let (encoding, order) = encoding(codec, bits)?;

    check_length(channels as usize, 0)?;

    let sound = chunks.find("SSND")?;
    let offset = Order::Big.unsigned(&read_at(&mut chunks.input, sound.start, 4)?);
    let skipped = SOUND_HEADER_BYTES + offset;
    let (length, frames) = match chunks.is_open_ended(sound, SOUND_HEADER_BYTES) {
        // If the chunk's length was never written, neither was the number of frames.
        true => (sound.available, 0),
        false => (sound.claimed.min(sound.available), frames),
    };
    let available = length.saturating_sub(skipped);
    // Other readers play all that is there, even where the header counts fewer frames.
    let frames = frames.max(available / (channels * encoding.bytes() as u64));

    let name = if is_aifc { "AIFC" } else { "AIFF" };
    let mut header = Header::new(name, rate, channels as usize, frames)?;
    // The audio is usable without a root key or a loop, so errors in those are ignored.
    let _ = read_instrument(&mut chunks, &mut header);
    Pcm { input: chunks.input, start: sound.start + skipped, encoding, order }
        .open(header, available)
}

fn encoding(codec: &[u8], bits: u64) -> Result<(Encoding, Order)> {
    let width = bits.div_ceil(8) as usize;
    let encoding = match (&codec.to_ascii_lowercase()[..], width) {
        (b"sowt" | b"42ni" | b"23ni", 1..=4) => {
            return Ok((Encoding::Signed(width), Order::Little));
        }
        (b"none" | b"twos" | b"in24" | b"in32", 1..=4) => Encoding::Signed(width),
        (b"raw ", 1) => Encoding::Unsigned8,
        (b"fl32", _) => Encoding::Float32,
        (b"fl64", _) => Encoding::Float64,
        (b"alaw", _) => Encoding::ALaw,
        (b"ulaw", _) => Encoding::MuLaw,
        _ => {
            let codec = codec.escape_ascii();
            return Err(format!("AIFF codec \"{codec}\" with {bits} bits is not supported").into());
        }
    };
    Ok((encoding, Order::Big))
}

fn read_instrument(chunks: &mut Chunks, header: &mut Header) -> Result<()> {
    let instrument = chunks.settings("INST")?;
    let [key, detune, _ranges, _gain, loop_mode, start, end] =
        Fields::new(&instrument, Order::Big).numbers([1, 1, 4, 2, 2, 2, 2])?;
    // The detune is the correction to apply, so the recording is off pitch in the opposite
    // direction.
    header.set_pitch(key as f64 - f64::from(detune as i8) / 100.0);
    if loop_mode != 0 {
        let markers = chunks.settings("MARK")?;
        let direction =
            if loop_mode == 2 { LoopDirection::Alternating } else { LoopDirection::Forward };
        header.set_loop(marker(&markers, start)?, marker(&markers, end)?, direction);
    }
    Ok(())
}

/// Returns the frame position of the marker whose id is `wanted`.
fn marker(markers: &[u8], wanted: u64) -> Result<u64> {
    let mut markers = Fields::new(markers, Order::Big);
    for _ in 0..markers.number(2)? {
        let [id, frame, name_length] = markers.numbers([2, 4, 1])?;
        if id == wanted {
            return Ok(frame);
        }
        // A name is padded so that, with its length byte, it takes an even number of bytes.
        markers.bytes(name_length as usize | 1)?;
    }
    Err("no such marker".into())
}
