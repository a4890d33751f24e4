//! Decodes the Amiga's IFF 8SVX format. These files are small, so the whole file is decoded when it
//! is opened.

use std::sync::Arc;

use super::{
    CUT_SHORT, Header, Input, Opened, Result,
    chunks::Chunks,
    fields::{Fields, Order},
    read_at,
};
use crate::{LoopDirection, Sample};

const STEREO: [u8; 4] = [0, 0, 0, 6];
const FIBONACCI: [i8; 16] = [-34, -21, -13, -8, -5, -3, -2, -1, 0, 1, 2, 3, 5, 8, 13, 21];

pub(super) fn open(input: Input) -> Result<Opened> {
    let mut chunks = Chunks::read(input, Order::Big)?;
    // The next field is the volume, which is ignored. It should be 16.16 fixed point, but many
    // files hold 255 or 64 for full volume and would be silent.
    let [once, repeat, _, rate, octaves, compression] =
        Fields::new(&chunks.settings("VHDR")?, Order::Big).numbers([4, 4, 4, 2, 1, 1])?;
    let channels = if chunks.settings("CHAN").is_ok_and(|mask| mask == STEREO) { 2 } else { 1 };

    // The channels are stored one after the other, and not interleaved.
    let body = chunks.find("BODY")?;
    let channel_bytes = body.claimed / channels;
    let held = match compression {
        0 => channel_bytes,
        1 => channel_bytes.saturating_sub(2) * 2,
        other => return Err(format!("8SVX compression {other} is not supported").into()),
    };
    // The header describes the highest octave. Lower ones follow it, each twice as long.
    let frames = if octaves > 1 && once + repeat > 0 { held.min(once + repeat) } else { held };
    let mut header = Header::new("8SVX", rate as f64, channels as usize, frames)?;
    header.set_loop(once, once + repeat, LoopDirection::Forward);
    if body.claimed > body.available {
        return Err(CUT_SHORT.into());
    }

    let channels = (0..channels).map(|channel| {
        let start = body.start + channel * channel_bytes;
        let bytes = read_at(&mut chunks.input, start, channel_bytes.min(frames + 2))?;
        let bytes = if compression == 1 { expand(&bytes) } else { bytes };
        Ok(bytes.iter().take(header.frames).map(|byte| f32::from(*byte as i8) / 128.0).collect())
    });
    let channels = channels.collect::<Result<_>>()?;
    let audio = Sample { rate: header.rate, channels, sustain_loop: None, root_key: None };
    Ok((header, Box::new(Arc::new(audio))))
}

/// Expands Fibonacci delta compression. The data is a padding byte, a starting value, and then two
/// four-bit steps in each byte.
fn expand(packed: &[u8]) -> Vec<u8> {
    let [_, first, steps @ ..] = packed else { return Vec::new() };
    let codes = steps.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let values = codes.scan(*first, |value, code| {
        *value = value.wrapping_add_signed(FIBONACCI[usize::from(code)]);
        Some(*value)
    });
    values.collect()
}
