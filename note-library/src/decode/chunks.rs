//! The list of named chunks that WAV, AIFF and 8SVX files are made of.

use std::ops::RangeInclusive;

use super::{Input, Result, fields::Order, read_at, size};

/// Real files have a dozen.
const MAX_CHUNKS: usize = 1024;
/// No chunk of settings is longer.
const MAX_SETTINGS_BYTES: u64 = 1 << 20;
/// A program that writes to a pipe cannot go back to write the length. It leaves a number just
/// short of the largest that it allows, often rounded down to a whole frame.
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
    /// How long it says it is.
    pub claimed: u64,
    /// The bytes from its start to the end of the file.
    pub room: u64,
}

impl Chunks {
    /// Walks to the end of the file: the length in the outer header is often wrong.
    pub fn read(mut input: Input, order: Order) -> Result<Self> {
        let size = size(&mut input)?;
        let mut chunk_at = |at: u64| -> Result<Option<Chunk>> {
            let bytes = read_at(&mut input, at.min(size), 8)?;
            let Some((id, length @ [_, _, _, _])) = bytes.split_first_chunk() else {
                return Ok(None);
            };
            let (start, claimed) = (at + 8, order.unsigned(length));
            let chunk = Chunk { id: *id, start, claimed, room: size.saturating_sub(start) };
            Ok(id.iter().all(|byte| (b' '..=b'~').contains(byte)).then_some(chunk))
        };

        let mut list = Vec::new();
        let mut next = chunk_at(12)?;
        while let Some(chunk) = next.filter(|_| list.len() < MAX_CHUNKS) {
            list.push(chunk);
            let end = chunk.start + chunk.claimed;
            next = chunk_at(end.next_multiple_of(2))?;
            // Some writers forget the byte that pads an odd length. Believe that only of a chunk
            // that leads to another, or to the end.
            if end % 2 == 1
                && let Some(early) = chunk_at(end)?
            {
                let length = early.claimed;
                if early.room.checked_sub(length).is_some_and(|spare| spare <= 1)
                    || chunk_at(early.start + length)?.is_some()
                {
                    next = Some(early);
                }
            }
        }
        Ok(Self { input, list })
    }

    pub fn find(&self, id: &str) -> Result<Chunk> {
        let chunk = self.list.iter().find(|chunk| chunk.id == id.as_bytes());
        Ok(*chunk.ok_or_else(|| format!("cut short or damaged: it has no \"{id}\" chunk"))?)
    }

    /// Whether the length of a chunk of audio was never written, so that the audio runs to the end
    /// of the file. The chunk's own fields take `header_bytes`.
    pub fn is_open_ended(&self, audio: Chunk, header_bytes: u64) -> bool {
        // A recorder that never closed its file leaves an empty chunk with audio after it. A chunk
        // that is really empty is followed by another.
        let next = self.list.iter().find(|chunk| chunk.start > audio.start);
        let is_unclosed =
            audio.claimed <= header_bytes && next.is_none_or(|next| next.claimed > next.room);
        is_unclosed || PLACEHOLDERS.iter().any(|sizes| sizes.contains(&audio.claimed))
    }

    /// The contents of a small chunk.
    pub fn settings(&mut self, id: &str) -> Result<Vec<u8>> {
        let chunk = self.find(id)?;
        read_at(&mut self.input, chunk.start, chunk.claimed.min(MAX_SETTINGS_BYTES))
    }
}
