//! Decodes Vorbis or FLAC in an Ogg container.
//!
//! A page's granule position is the number of frames up to the end of that page. Some writers omit
//! it from pages in the middle, so only the first and last positions are used. They give the start
//! and the end of the audio.

use std::ops::Range;

use super::{CUT_SHORT, Opened, Result, Slice, coded::Stream, fields::Order, read_at, tags};

const PAGE_HEADER_BYTES: usize = 27;
const MAX_PAGE_BYTES: u64 = 65_307;
const GRANULE: Range<usize> = 6..14;
const SERIAL: Range<usize> = 14..18;
/// The granule position -1, which means that a page has none.
const NO_GRANULE: u64 = u64::MAX;

pub(super) fn open(file: Slice) -> Result<Opened> {
    let mut file = tags::without_trailing(file)?;
    check_one_stream(&mut file)?;
    let has_start = first_granule(&mut file)? != NO_GRANULE;
    let mut stream = Stream::probe(file, true)?;

    // A stream that was cut from a longer one either starts after time zero, or has frames before
    // time zero that must be skipped.
    let delay = stream.track.delay.unwrap_or(0).into();
    let start = if has_start { stream.track.start_ts.get().saturating_add(delay) } else { 0 };
    stream.start_at(start.min(0));
    let frames = match stream.track.num_frames.ok_or(CUT_SHORT)? {
        NO_GRANULE => stream.count()?.frames,
        end => end.saturating_add_signed(-start.max(0)),
    };
    stream.open(frames)
}

/// Returns the granule position of the first page in which an audio packet ends. Header pages have
/// position 0 and are skipped.
fn first_granule(file: &mut Slice) -> Result<u64> {
    let mut at = 0;
    loop {
        let page = read_at(file, at, PAGE_HEADER_BYTES as u64 + 255)?;
        let Some((header @ [b'O', b'g', b'g', b'S', .., count], rest)) =
            page.split_first_chunk::<PAGE_HEADER_BYTES>()
        else {
            return Ok(0);
        };
        let segments = rest.get(..usize::from(*count)).ok_or(CUT_SHORT)?;
        let granule = Order::Little.unsigned(&header[GRANULE]);
        // A segment that is not full ends its packet.
        if granule != 0 && segments.iter().any(|length| *length < u8::MAX) {
            return Ok(granule);
        }
        let body: usize = segments.iter().copied().map(usize::from).sum();
        at += (PAGE_HEADER_BYTES + segments.len() + body) as u64;
    }
}

/// Refuses Ogg files joined end to end, of which only the first would be heard.
fn check_one_stream(file: &mut Slice) -> Result<()> {
    let first = read_at(file, 0, SERIAL.end as u64)?;
    let tail = read_at(file, file.len().saturating_sub(MAX_PAGE_BYTES), MAX_PAGE_BYTES)?;
    match tail.windows(SERIAL.end).rfind(|page| page.starts_with(b"OggS\0")) {
        Some(last) if last.get(SERIAL) != first.get(SERIAL) => {
            Err("it holds several Ogg streams, and a sample is one".into())
        }
        _ => Ok(()),
    }
}
