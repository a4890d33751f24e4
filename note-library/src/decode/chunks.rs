//! Reads the list of named chunks that WAV, AIFF, 8SVX and SoundFont files are made of.

use std::ops::RangeInclusive;

use super::{Input, Result, fields::Order, read_at, size};

/// The most chunks that are read. Real files have about a dozen.
const MAX_CHUNKS: usize = 1024;
/// The most bytes that are read from a chunk of settings. No real one is longer.
const MAX_SETTINGS_BYTES: u64 = 1 << 20;
/// Chunk lengths that mean "unknown".
///
/// A program that writes to a pipe cannot seek back to write the length. It leaves a number just
/// below the largest that it allows, often rounded down to a whole frame.
const PLACEHOLDERS: [RangeInclusive<u64>; 3] =
    [0x7eff_0000..=0x7f00_ffff, 0x7ffe_0000..=0x8000_ffff, 0xfffe_0000..=0xffff_ffff];

pub(super) struct Chunks {
    pub input: Input,
    list: Vec<Chunk>,
}

#[derive(Clone, Copy)]
pub(super) struct Chunk {
    id: [u8; 4],
    pub start: u64,
    /// The length that the chunk's header states.
    pub claimed: u64,
    /// The number of bytes from the chunk's start to the end of the file.
    pub available: u64,
}

impl Chunks {
    /// Lists the chunks up to the end of the file, because the length in the outer header is often
    /// wrong.
    pub fn read(mut input: Input, order: Order) -> Result<Self> {
        let size = size(&mut input)?;
        let mut chunk_at = |at: u64| -> Result<Option<Chunk>> {
            let bytes = read_at(&mut input, at.min(size), 8)?;
            let Some((id, length @ [_, _, _, _])) = bytes.split_first_chunk() else {
                return Ok(None);
            };
            let (start, claimed) = (at + 8, order.unsigned(length));
            let chunk = Chunk { id: *id, start, claimed, available: size.saturating_sub(start) };
            Ok(id.iter().all(|byte| (b' '..=b'~').contains(byte)).then_some(chunk))
        };

        let mut list = Vec::new();
        let mut next = chunk_at(12)?;
        while let Some(chunk) = next.filter(|_| list.len() < MAX_CHUNKS) {
            list.push(chunk);
            let end = chunk.start + chunk.claimed;
            next = chunk_at(end.next_multiple_of(2))?;
            // Some writers forget the byte that pads an odd length. Accept a chunk at the unpadded
            // position only if it is followed by another chunk, or by the end of the file.
            if end % 2 == 1
                && let Some(early) = chunk_at(end)?
            {
                let length = early.claimed;
                if early.available.checked_sub(length).is_some_and(|spare| spare <= 1)
                    || chunk_at(early.start + length)?.is_some()
                {
                    next = Some(early);
                }
            }
        }
        Ok(Self { input, list })
    }

    pub fn find(&self, id: &str) -> Result<Chunk> {
        let chunk = self.all(id).next();
        Ok(chunk.ok_or_else(|| format!("cut short or damaged: it has no \"{id}\" chunk"))?)
    }

    pub fn all(&self, id: &str) -> impl Iterator<Item = Chunk> {
        self.list.iter().filter(move |chunk| chunk.id == id.as_bytes()).copied()
    }

    /// Returns whether the length of an audio chunk was never written, so that the audio runs to
    /// the end of the file. `header_bytes` is the size of the fields before the audio in the chunk.
    pub fn is_open_ended(&self, audio: Chunk, header_bytes: u64) -> bool {
        // A recorder that never closed its file leaves an empty chunk with audio after it. A chunk
        // that is really empty is followed by another.
        let next = self.list.iter().find(|chunk| chunk.start > audio.start);
        let is_unclosed =
            audio.claimed <= header_bytes && next.is_none_or(|next| next.claimed > next.available);
        is_unclosed || PLACEHOLDERS.iter().any(|sizes| sizes.contains(&audio.claimed))
    }

    /// Reads the contents of a small chunk.
    pub fn settings(&mut self, id: &str) -> Result<Vec<u8>> {
        let chunk = self.find(id)?;
        read_at(&mut self.input, chunk.start, chunk.claimed.min(MAX_SETTINGS_BYTES))
    }
}
