use std::ops::Range;

use super::Result;
use crate::{LoopDirection, RootKey, name::key_numbered, range::within};

/// The most frames in a file, over all its channels: 23 minutes of stereo at 48 kHz.
const MAX_FRAMES: u64 = 1 << 27;
const MAX_CHANNELS: u8 = 64;

/// The properties of a sample that are known before it is decoded.
#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub format: &'static str,
    pub rate: f64,
    pub channels: usize,
    pub frames: usize,
    pub sustain_loop: Option<Range<usize>>,
    pub loop_direction: LoopDirection,
    pub root_key: Option<RootKey>,
    /// Faults in the file that do not stop its audio from being read.
    pub warnings: Vec<String>,
}

impl Header {
    /// Creates a header, and checks the file's stated values before any memory is allocated for
    /// them.
    pub(super) fn new(
        format: &'static str,
        rate: f64,
        channels: usize,
        frames: u64,
    ) -> Result<Self> {
        within("the sample rate", rate, 1.0, 1_000_000.0)?;
        check_length(channels, frames)?;
        if frames == 0 {
            return Err("the sample holds no audio".into());
        }
        Ok(Self::plain(format, rate, channels, frames as usize))
    }

    /// Creates an unchecked header with no loop, root key or warning.
    pub(super) fn plain(format: &'static str, rate: f64, channels: usize, frames: usize) -> Self {
        Self {
            format,
            rate,
            channels,
            frames,
            sustain_loop: None,
            loop_direction: LoopDirection::Forward,
            root_key: None,
            warnings: Vec::new(),
        }
    }

    /// Sets the loop if it fits in the audio. A loop that does not fit is only a warning, because
    /// editors leave stale loops in files whose audio is fine.
    pub(super) fn set_loop(&mut self, start: u64, end: u64, direction: LoopDirection) {
        let frames = self.frames as u64;
        // Writers disagree on whether the end is part of the loop.
        let end = if end == frames + 1 { frames } else { end };
        if start < end && end <= frames {
            self.sustain_loop = Some(start as usize..end as usize);
            self.loop_direction = direction;
        } else if start != end {
            let cause = format!("its loop from {start} to {end} does not fit its {frames} frames");
            self.warnings.push(format!("{cause}, and is not used"));
        }
    }

    /// Sets the root key from a pitch in semitones on MIDI's scale. A pitch outside MIDI's keys
    /// gives no root key.
    pub(super) fn set_pitch(&mut self, pitch: f64) {
        let nearest = pitch.round();
        let key = key_numbered(nearest as i64);
        self.root_key = key.map(|key| RootKey { key, cents: ((pitch - nearest) * 100.0) as f32 });
    }
}

pub(super) fn check_length(channels: usize, frames: u64) -> Result<()> {
    within("the number of channels", channels as f64, 1.0, MAX_CHANNELS.into())?;
    if frames.saturating_mul(channels as u64) > MAX_FRAMES {
        let limit = format!("longer than the limit of {MAX_FRAMES} frames over all channels");
        return Err(limit.into());
    }
    Ok(())
}
