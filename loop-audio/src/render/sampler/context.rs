//! The shared state that a voice needs in order to play.

use loop_core::Bus;

use super::{VoiceStart, modulator::ModulatorStore};
use crate::{
    dsp::{BLOCK, Resampler, StereoBlock},
    link::Feeds,
    render::{
        mixer::{Mixer, Stems},
        space::{Route, Space},
    },
};

/// No fade is shorter than this, or it would click.
pub(super) const SHORTEST_FADE_SECONDS: f32 = 0.005;

/// The resampler, the feeds and the spare modulators, which all voices share.
pub(super) struct Playback {
    pub resampler: Resampler,
    pub feeds: Feeds,
    pub modulators: ModulatorStore,
    pub rate: f32,
}

/// The buffers that voices add their sound to.
pub(crate) struct Outputs<'a> {
    pub space: &'a mut Space,
    pub mixer: &'a mut Mixer,
    pub stems: &'a mut Option<Stems>,
}

/// The [`Playback`] and the [`Outputs`] together, to pass to a voice as one argument.
pub(super) struct VoiceContext<'a> {
    pub playback: &'a mut Playback,
    pub outputs: Outputs<'a>,
}

impl Playback {
    pub fn new(rate: u32, feeds: Feeds, voices: usize) -> Self {
        Self {
            resampler: Resampler::new(rate),
            feeds,
            modulators: ModulatorStore::new(voices),
            rate: rate as f32,
        }
    }

    pub fn set_rate(&mut self, rate: u32) {
        (self.resampler, self.rate) = (Resampler::new(rate), rate as f32);
    }

    pub fn frames(&self, seconds: f32) -> u32 {
        (seconds * self.rate + 0.5) as u32
    }

    pub fn shortest_fade(&self) -> u32 {
        self.frames(SHORTEST_FADE_SECONDS).max(1)
    }

    /// Returns how many frames a streaming voice must have ready as a block begins. They cover that
    /// block, and a fade after it in case no more chunks arrive.
    pub fn horizon(&self) -> usize {
        BLOCK + self.shortest_fade() as usize
    }
}

impl Outputs<'_> {
    pub(super) fn reborrow(&mut self) -> Outputs<'_> {
        Outputs { space: self.space, mixer: self.mixer, stems: self.stems }
    }

    /// Returns the block that a voice adds its sound to: its emitter's, or else its bus's.
    #[inline(always)]
    pub(super) fn block(&mut self, bus: Bus, route: Route) -> &mut StereoBlock {
        match route.emitter {
            Some(slot) => self.space.block(bus, slot),
            None => self.mixer.input(bus),
        }
    }

    /// Prepares the bus and the emitter that a note's voices are about to play on.
    pub(super) fn open(&mut self, offset: usize, start: &VoiceStart) {
        self.mixer.wake(start.tag.bus);
        self.space.open(start.tag.bus, offset, start.route);
    }
}
