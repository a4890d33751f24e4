//! Copies some of a font's samples into a smaller font, for a pack.

use std::collections::BTreeSet;

use super::{
    FontFile, SampleHeader,
    sample_header::{NAME_BYTES, RECORD_BYTES},
};
use crate::decode::{Input, Result, read_at};

/// Builds a font that holds only the `wanted` samples of `input`, and no programs. The other
/// samples are left empty, so that each sample keeps its number.
pub(in crate::decode) fn font_of_samples(input: Input, wanted: &BTreeSet<u16>) -> Result<Vec<u8>> {
    let font = FontFile::open(input)?;
    let count = wanted.last().map_or(0, |last| usize::from(*last) + 1);
    let mut records = vec![[0; RECORD_BYTES]; count + 1];
    let (mut audio, mut low_bytes) = (Vec::new(), Vec::new());
    for &number in wanted {
        let record = &mut records[usize::from(number)];
        *record = *font.sample_record(number)?.first_chunk().ok_or("cut short")?;
        let header = SampleHeader::parse(record)?;
        let mut stored = font.stored(&header)?;

        // A compressed sample's place is in bytes, and its loop does not depend on that place.
        let (unit, positions) = if header.is_compressed { (1, 2) } else { (2, 4) };
        let shift = (length(&audio)? / unit).wrapping_sub(header.stored.start as u32);
        for position in record[NAME_BYTES..].as_chunks_mut().0.iter_mut().take(positions) {
            *position = u32::from_le_bytes(*position).wrapping_add(shift).to_le_bytes();
        }
        if let Some(bytes) = &mut stored.low_bytes {
            low_bytes.resize(audio.len() / 2, 0);
            low_bytes.extend(read_at(bytes, 0, u64::MAX)?);
        }
        audio.extend(read_at(&mut stored.main, 0, u64::MAX)?);
        audio.resize(audio.len().next_multiple_of(2), 0);
    }
    let mut audio_chunks = vec![chunk(b"smpl", &audio)?];
    if !low_bytes.is_empty() {
        low_bytes.resize((audio.len() / 2).next_multiple_of(2), 0);
        audio_chunks.push(chunk(b"sm24", &low_bytes)?);
    }
    let tables = list(b"LIST", b"pdta", &[chunk(b"shdr", records.as_flattened())?])?;
    list(b"RIFF", b"sfbk", &[list(b"LIST", b"sdta", &audio_chunks)?, tables])
}

fn list(id: &[u8; 4], name: &[u8; 4], chunks: &[Vec<u8>]) -> Result<Vec<u8>> {
    chunk(id, &[name.as_slice(), &chunks.concat()].concat())
}

fn chunk(id: &[u8; 4], contents: &[u8]) -> Result<Vec<u8>> {
    Ok([id.as_slice(), &length(contents)?.to_le_bytes(), contents].concat())
}

fn length(bytes: &[u8]) -> Result<u32> {
    Ok(bytes.len().try_into().map_err(|_| "its samples are over the limit of 4 GB")?)
}
