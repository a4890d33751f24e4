//! Works out which of a sample's frames a region plays, and which of them repeat.

use std::{error::Error, ops::Range};

use super::{generator::*, region::Region};
use crate::{
    Looping,
    decode::{FontFile, Trim},
};

/// The bit of the sample mode that turns the loop on.
const LOOPS: u8 = 1;
/// The sample mode in which the release ends the loop.
const LOOPS_UNTIL_RELEASE: u8 = 3;

/// The properties of a sample that decide how it is played.
#[derive(Clone, PartialEq)]
pub(super) struct SampleFacts {
    frames: usize,
    looped: Range<usize>,
    rate: u32,
    pub root: u8,
    /// The cents by which the sample must be retuned.
    pub correction: i8,
}

impl SampleFacts {
    pub fn read(file: &FontFile, number: u16) -> Result<Self, Box<dyn Error>> {
        let (header, frames) = file.describe_sample(number)?;
        let (rate, root, correction) = (header.rate, header.root, header.correction);
        Ok(Self { frames, looped: header.loop_within(frames), rate, root, correction })
    }
}

/// The part of a sample that a region plays.
pub(super) struct Frames {
    pub trim: Trim,
    /// The frames after the trim's offset that a note skips, before any modulator.
    pub skipped: usize,
    pub looping: Looping,
    pub loop_until_release: bool,
}

impl Frames {
    pub fn of(region: &Region, sample: &SampleFacts) -> Self {
        let moved = |frame: usize, fine, coarse| {
            let offset = region.get(fine) as f64 + f64::from(region.get(coarse) * COARSE_FRAMES);
            (frame as f64 + offset).clamp(0.0, sample.frames as f64) as usize
        };
        let ordered = |a: usize, b: usize| a.min(b)..a.max(b);
        let played = ordered(moved(0, START, COARSE_START), moved(sample.frames, END, COARSE_END));
        let looped = ordered(
            moved(sample.looped.start, LOOP_START, COARSE_LOOP_START),
            moved(sample.looped.end, LOOP_END, COARSE_LOOP_END),
        );
        let mode = region.get(SAMPLE_MODE) as i16 as u8 & 3;
        let loops = mode & LOOPS != 0 && looped.len() >= FontFile::SHORTEST_LOOP;

        let (kept, start) = match loops {
            // A zone must keep its whole loop, wherever the note starts or ends.
            true if played.start < looped.end => {
                (played.start.min(looped.start)..played.end.max(looped.end), played.start)
            }
            true => (looped.start..played.end, looped.start),
            // A zone must keep at least one frame.
            false => {
                let start = played.start.min(sample.frames - 1);
                (start..played.end.max(start + 1), start)
            }
        };
        // A modulator may move the start back, so the frames before it must be kept too.
        let start_moves = region.routes.iter().any(|it| matches!(it.to, START | COARSE_START));
        let offset = if start_moves { 0 } else { kept.start };
        Self {
            trim: Trim { offset, end: (kept.end < sample.frames).then_some(kept.end) },
            skipped: start - offset,
            looping: match loops {
                true if looped == sample.looped => Looping::FromSample,
                true => Looping::Frames(looped),
                false => Looping::Off,
            },
            loop_until_release: loops && mode == LOOPS_UNTIL_RELEASE,
        }
    }
}
