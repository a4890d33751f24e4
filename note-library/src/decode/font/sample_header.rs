//! Reads a font's record of one sample.

use std::ops::Range;

use super::FontFile;
use crate::decode::{
    Result,
    fields::{Fields, Order},
    read_at,
};

pub(super) const RECORD_BYTES: usize = 46;
pub(super) const NAME_BYTES: usize = 20;

/// The flags in a sample's type.
const COMPRESSED: u64 = 0x10;
const IN_ROM: u64 = 0x8000;

/// The key that plays a sample at its own pitch, if the font calls the sample unpitched.
const MIDDLE_C: u8 = 60;

/// What a font says about a sample.
#[derive(Clone, Debug)]
pub(crate) struct SampleHeader {
    /// The sample's place in the font's audio: in bytes if it is compressed, and else in frames.
    pub(super) stored: Range<u64>,
    /// The start and the end of the loop, counted from the sample's start. They may lie outside it.
    looped: [i64; 2],
    pub(super) is_compressed: bool,
    pub rate: u32,
    /// The key that plays the sample at its own pitch.
    pub root: u8,
    /// The cents by which the sample must be retuned.
    pub correction: i8,
}

impl SampleHeader {
    pub(super) fn parse(record: &[u8]) -> Result<Self> {
        let mut fields = Fields::new(record, Order::Little);
        fields.bytes(NAME_BYTES)?;
        let [start, end, loop_start, loop_end, rate] = fields.numbers([4; 5])?;
        let [root, correction, _link, kind] = fields.numbers([1, 1, 2, 2])?;
        if kind & IN_ROM != 0 {
            return Err("it is in a sound card's ROM, and not in the font".into());
        }
        let is_compressed = kind & COMPRESSED != 0;
        // The loop of a compressed sample is already counted from the sample's start.
        let origin = if is_compressed { 0 } else { start as i64 };
        Ok(Self {
            stored: start..end.max(start),
            looped: [loop_start, loop_end].map(|frame| frame as i64 - origin),
            is_compressed,
            rate: rate as u32,
            root: if root <= 127 { root as u8 } else { MIDDLE_C },
            correction: correction as i8,
        })
    }

    /// Returns the loop in a sample of `frames` frames. It may be empty. Many fonts have stale loop
    /// points, so a point outside the sample is taken to mean the sample's own start or end.
    pub fn loop_within(&self, frames: usize) -> Range<usize> {
        let [first, second] = self.looped;
        if first == second {
            return 0..0;
        }
        let inside = |frame: i64| usize::try_from(frame).ok().filter(|frame| *frame <= frames);
        inside(first.min(second)).unwrap_or(0)..inside(first.max(second)).unwrap_or(frames)
    }
}

impl FontFile {
    /// Reads the record of one sample, and no other.
    pub(super) fn sample_record(&self, number: u16) -> Result<Vec<u8>> {
        let mut table = self.table("shdr", RECORD_BYTES)?;
        let count = (table.len() / RECORD_BYTES as u64).saturating_sub(1);
        if u64::from(number) >= count {
            return Err(format!("the font has {count} samples, counted from 0").into());
        }
        read_at(&mut table, u64::from(number) * RECORD_BYTES as u64, RECORD_BYTES as u64)
    }
}
