use std::{fmt, ops::Range};

use loop_core::Key;

use crate::range::within;

/// Decoded audio.
#[derive(Clone, PartialEq)]
pub struct Sample {
    /// The sample rate, in frames a second.
    pub rate: f64,
    /// The frames of each channel, all of one length and all finite.
    pub channels: Vec<Vec<f32>>,
    /// The loop stored in the sample: the frames that repeat while a key is held.
    pub sustain_loop: Option<Range<usize>>,
    /// The pitch stored in the sample.
    pub root_key: Option<RootKey>,
}

/// The direction in which the loop stored in an audio file is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopDirection {
    /// From its start to its end.
    Forward,
    /// From its start to its end and back.
    Alternating,
    /// From its end to its start, once the end has been reached.
    Backward,
}

/// The pitch stored in an audio file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RootKey {
    /// The nearest key.
    pub key: Key,
    /// The cents by which the recording is above that key, from -50 to 50. To correct the pitch,
    /// set `tune` to the negative of this value.
    pub cents: f32,
}

/// Shows the size of the audio, and not its frames.
impl fmt::Debug for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sample")
            .field("rate", &self.rate)
            .field("channels", &self.channels.len())
            .field("frames", &self.frames())
            .field("sustain_loop", &self.sustain_loop)
            .field("root_key", &self.root_key)
            .finish()
    }
}

impl Sample {
    /// Refuses audio that could not be played.
    pub(crate) fn check(&self) -> Result<(), String> {
        within("the sample rate", self.rate, 1.0, 1_000_000.0)?;
        let frames = self.frames();
        if frames == 0 {
            return Err("the sample holds no audio".into());
        }
        for channel in &self.channels {
            if channel.len() != frames {
                return Err("the sample's channels differ in length".into());
            }
            if let Some(frame) = channel.iter().position(|value| !value.is_finite()) {
                return Err(format!("frame {frame} is not a finite number"));
            }
        }
        self.sustain_loop.as_ref().map_or(Ok(()), |looped| check_loop(looped, frames))
    }

    pub(crate) fn peak(&self) -> f32 {
        self.channels.iter().flatten().fold(0.0, |peak, value| peak.max(value.abs()))
    }

    pub(crate) fn frames(&self) -> usize {
        self.channels.first().map_or(0, Vec::len)
    }
}

pub(crate) fn check_loop(Range { start, end }: &Range<usize>, frames: usize) -> Result<(), String> {
    if start < end && *end <= frames {
        Ok(())
    } else {
        Err(format!("the loop from {start} to {end} does not fit the sample's {frames} frames"))
    }
}
