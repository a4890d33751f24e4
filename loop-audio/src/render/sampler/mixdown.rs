use super::{Stems, VoiceStart};
use crate::{
    dsp::{BLOCK, Resampler},
    scene::Mixer,
    stream::Feeds,
};

/// No fade is shorter than this, or it would click.
const SHORTEST_FADE_SECONDS: f32 = 0.005;

/// The blocks that voices add themselves to, and what they need to do so.
pub(super) struct Mixdown {
    pub mixer: Mixer,
    pub stems: Option<Stems>,
    pub resampler: Resampler,
    pub feeds: Feeds,
    pub rate: f32,
}

impl Mixdown {
    pub fn new(rate: u32, voices: usize) -> Self {
        Self {
            mixer: Mixer::new(rate, voices),
            stems: None,
            resampler: Resampler::new(rate),
            feeds: Feeds::new(voices),
            rate: rate as f32,
        }
    }

    pub fn set_rate(&mut self, rate: u32) {
        (self.resampler, self.rate) = (Resampler::new(rate), rate as f32);
        self.mixer.set_rate(rate);
    }

    /// Readies the way to the output for a note's voices.
    pub fn open(&mut self, offset: usize, start: &VoiceStart) {
        self.mixer.wake(start.tag.bus);
        self.mixer.space(start.tag.bus).open(offset, start.route);
    }

    pub fn frames(&self, seconds: f32) -> u32 {
        (seconds * self.rate + 0.5) as u32
    }

    pub fn shortest_fade(&self) -> u32 {
        self.frames(SHORTEST_FADE_SECONDS).max(1)
    }

    /// The frames that a streaming voice must have in hand as a block begins: that block, and a
    /// fade after it in case no more come.
    pub fn horizon(&self) -> usize {
        BLOCK + self.shortest_fade() as usize
    }
}
