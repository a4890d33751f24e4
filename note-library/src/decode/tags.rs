//! What FLAC and Ogg files hold beside their audio.

use symphonia::core::meta::MetadataRevision;

use super::{Input, Result, fields::Order, read_at};

/// Real files have a dozen.
const MAX_FLAC_BLOCKS: usize = 1024;
const MAX_OGG_PAGE_BYTES: u64 = 65_307;

/// The start of the loop that Vorbis comments give, and its end unless it runs to the last frame.
pub(super) fn loop_in_comments(metadata: &MetadataRevision) -> Option<(u64, Option<u64>)> {
    let tracks = metadata.per_track.iter().flat_map(|track| &track.metadata.tags);
    let tags = metadata.media.tags.iter().chain(tracks);
    let number = |name: &str| {
        let tag =
            tags.clone().find(|tag| tag.raw.key.replace('_', "").eq_ignore_ascii_case(name))?;
        tag.raw.value.to_string().trim().parse::<u64>().ok()
    };
    let start = number("LOOPSTART")?;
    let length = number("LOOPLENGTH").filter(|length| *length > 0);
    Some((start, length.map(|length| start.saturating_add(length)).or_else(|| number("LOOPEND"))))
}

/// The `smpl` chunk of the WAV file that a FLAC file was made from, if it was kept.
pub(super) fn flac_sampler_chunk(input: &mut Input) -> Result<Option<Vec<u8>>> {
    const APPLICATION: u8 = 2;
    const LAST: u8 = 0x80;
    if read_at(input, 0, 4)? != b"fLaC" {
        return Ok(None);
    }
    let mut at = 4;
    for _ in 0..MAX_FLAC_BLOCKS {
        let bytes = read_at(input, at, 128)?;
        let Some(([kind, length @ ..], body)) = bytes.split_first_chunk::<4>() else { break };
        let length = Order::Big.unsigned(length);
        if kind & !LAST == APPLICATION && body.starts_with(b"riffsmpl") {
            return Ok(Some(body.iter().take(length as usize).skip(12).copied().collect()));
        }
        if kind & LAST != 0 {
            break;
        }
        at += 4 + length;
    }
    Ok(None)
}

/// Refuses Ogg files joined end to end, of which only the first would be heard.
pub(super) fn check_one_ogg_stream(input: &mut Input, size: u64) -> Result<()> {
    const SERIAL: std::ops::Range<usize> = 14..18;
    let first = read_at(input, 0, SERIAL.end as u64)?;
    let tail = read_at(input, size.saturating_sub(MAX_OGG_PAGE_BYTES), MAX_OGG_PAGE_BYTES)?;
    match tail.windows(SERIAL.end).rfind(|page| page.starts_with(b"OggS\0")) {
        Some(last) if last.get(SERIAL) != first.get(SERIAL) => {
            Err("it holds several Ogg streams, and a sample is one".into())
        }
        _ => Ok(()),
    }
}
