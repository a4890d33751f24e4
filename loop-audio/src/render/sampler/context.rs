//! The shared state that a voice needs in order to play.

use loop_core::Bus;

use super::{VoiceStart, modulator::ModulatorStore};
use crate::{
    dsp::{BLOCK, InstructionSet, MixTarget, Resampler, Row},
    link::ChunkRequester,
    render::{
        mixer::{Mixer, Stems},
        space::{Route, Space},
    },
};

/// No fade is shorter than this, or it would click.
pub(super) const SHORTEST_FADE_SECONDS: f32 = 0.005;

/// The resampler, the requester of chunks and the spare modulators, which all voices share.
#[repr(C, align(64))]
pub(super) struct Playback {
    /// The block of the voice that is being rendered.
    pub rows: [Row; 2],
    pub resampler: Resampler,
    pub instruction_set: InstructionSet,
    pub requester: ChunkRequester,
    pub modulators: ModulatorStore,
    pub rate: f32,
    /// The first frame of the block that is about to be rendered.
    pub frame: u64,
    /// True if a streaming voice may lack chunks for that block.
    pub lacks_chunks: bool,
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
    pub fn new(rate: u32, requester: ChunkRequester, voices: usize) -> Self {
        Self {
            resampler: Resampler::new(rate),
            rows: [[0.0; _]; _],
            instruction_set: InstructionSet::best(),
            requester,
            frame: 0,
            lacks_chunks: false,
            modulators: ModulatorStore::new(voices),
            rate: rate as f32,
        }
    }

    pub fn set_rate(&mut self, rate: u32) {
        (self.resampler, self.rate) = (Resampler::new(rate), rate as f32);
        self.requester.clock.set(self.frame, rate);
        // Voices may now move through their chunks faster.
        self.lacks_chunks = true;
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
    pub fn block(&mut self, bus: Bus, route: Route) -> MixTarget<'_> {
        match route.emitter {
            Some(slot) => MixTarget::Mono(self.space.block(bus, slot)),
            None => MixTarget::Stereo(self.mixer.input(bus)),
        }
    }

    /// Prepares the bus and the emitter that a note's voices are about to play on.
    pub(super) fn open(&mut self, offset: usize, start: &VoiceStart) {
        self.mixer.wake(start.tag.bus);
        self.space.open(start.tag.bus, offset, start.route);
    }
}
