//! Finds and removes the tags that music players put before and after a stream: ID3, APE and
//! Lyrics3.
//!
//! Tags are not part of the stream's format. A FLAC decoder mistakes a tag for the end of the last
//! frame, and an MP3 decoder can find false frames in a tag's picture.

use super::{Result, Slice, fields::Order, read_at};

pub(super) const ID3V2_HEADER_BYTES: u64 = 10;
const ID3V1_BYTES: u64 = 128;
/// The most tags that are removed from each end of a file. Real files have up to three.
const MAX_TAGS: usize = 16;

/// Returns the length of the ID3v2 tag at the start of `bytes`, if there is one.
pub(super) fn id3v2_length(bytes: &[u8]) -> Option<u64> {
    id3v2_length_from(bytes.strip_prefix(b"ID3")?)
}

pub(super) fn begins_with_tag(bytes: &[u8]) -> bool {
    let others: [&[u8]; 3] = [b"TAG", b"APETAGEX", b"LYRICSBEGIN"];
    id3v2_length(bytes).is_some() || others.iter().any(|signature| bytes.starts_with(signature))
}

/// Returns a tag's length from the fields after its signature. The header and the footer have the
/// same fields.
fn id3v2_length_from(fields: &[u8]) -> Option<u64> {
    const HAS_FOOTER: u8 = 0x10;
    let [2..=4, _, flags, size @ ..] = fields.first_chunk::<7>()? else { return None };
    let body = size.iter().fold(0, |length, byte| length << 7 | u64::from(byte & 0x7f));
    Some(body + ID3V2_HEADER_BYTES * if flags & HAS_FOOTER == 0 { 1 } else { 2 })
}

pub(super) fn without_leading(mut file: Slice) -> Result<Slice> {
    for _ in 0..MAX_TAGS {
        let header = read_at(&mut file, 0, ID3V2_HEADER_BYTES)?;
        let Some(length) = id3v2_length(&header) else { break };
        file = file.slice(length..file.len());
    }
    Ok(file)
}

pub(super) fn without_trailing(mut file: Slice) -> Result<Slice> {
    for _ in 0..MAX_TAGS {
        let size = file.len();
        let tail = read_at(&mut file, size.saturating_sub(ID3V1_BYTES), ID3V1_BYTES)?;
        let Some(end) = last_tag_length(&tail).and_then(|tag| size.checked_sub(tag)) else { break };
        file = file.slice(0..end);
    }
    Ok(file)
}

/// Returns the length of the tag at the end of `tail`. ID3v1 is tried last, because its signature
/// `TAG` also appears inside APE's `APETAGEX`.
fn last_tag_length(tail: &[u8]) -> Option<u64> {
    let ape = || {
        let fields = tail.last_chunk::<32>()?.strip_prefix(b"APETAGEX")?;
        let has_header = fields[15] & 0x80 != 0;
        Some(Order::Little.unsigned(&fields[4..8]) + if has_header { 32 } else { 0 })
    };
    let lyrics3 = || {
        let digits = tail.last_chunk::<15>()?.strip_suffix(b"LYRICS200")?;
        Some(str::from_utf8(digits).ok()?.parse::<u64>().ok()? + 15)
    };
    let id3v2 = || id3v2_length_from(tail.last_chunk::<10>()?.strip_prefix(b"3DI")?);
    let id3v1 = || tail.starts_with(b"TAG").then_some(ID3V1_BYTES);
    ape().or_else(lyrics3).or_else(id3v2).or_else(id3v1)
}
