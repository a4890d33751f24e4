//! The signal path from a note to the output.
//!
//! ```text
//! sampler, clips ─┬─ voices in plain stereo ─────────┬─► mixer ─► out
//!                 └─ voices on emitters ─► space ────┤
//! input ─► monitor ──────────────────────────────────┘
//! ```

use loop_core::{Expression, Frames, InstrumentId, PlayedClip, Subject};

use super::{
    clips::ClipPlayer,
    input::Input,
    mixer::{Mixer, Stems},
    sampler::{BankSound, Outputs, PlayerId, Progress, Sampler, VoiceChange, VoiceStart, Voices},
    space::{Route, Space},
};
use crate::{
    config::voice_slots,
    dsp::{BLOCK, StereoBlock},
    link::{ChunkRequester, Part, Tag},
};

/// Returns a frame's offset from the start of its block.
#[inline(always)]
pub(crate) fn offset_in_block(frame: Frames) -> usize {
    (frame.0 % BLOCK as u64) as usize
}

/// The sampler, the 3D space and the mixer, which together turn notes into a block of audio.
///
/// An `offset` is a frame of the block that is about to be rendered. Calls come in time order.
pub(crate) struct SignalChain {
    pub sampler: Sampler,
    pub clips: ClipPlayer,
    pub input: Input,
    pub space: Space,
    pub mixer: Mixer,
    /// The parts of the mix, if they are also rendered separately.
    pub stems: Option<Stems>,
}

impl SignalChain {
    /// Makes a chain that plays up to `voices` at once. `seed` picks the first round-robins.
    pub fn new(rate: u32, voices: usize, seed: u64, requester: ChunkRequester) -> Self {
        Self {
            sampler: Sampler::new(rate, voices, seed, requester),
            clips: ClipPlayer::new(rate),
            input: Input::new(rate),
            space: Space::new(rate, voice_slots(voices)),
            mixer: Mixer::new(rate),
            stems: None,
        }
    }

    /// Continues at another rate. This allocates.
    pub fn set_rate(&mut self, rate: u32) {
        self.sampler.set_rate(rate);
        self.clips.set_rate(rate);
        self.input.set_rate(rate);
        self.space.set_rate(rate);
        self.mixer.set_rate(rate);
    }

    /// Starts a voice in every zone of an instrument that matches the note.
    pub fn start(&mut self, offset: usize, start: VoiceStart) {
        let (sampler, outputs) = self.split();
        sampler.start(offset, start, outputs);
    }

    /// Starts a sound of the bank, from its beginning or where it has got to.
    pub fn start_from_bank(
        &mut self,
        offset: usize,
        start: VoiceStart,
        sound: (&BankSound, Option<Progress>),
    ) {
        let (sampler, outputs) = self.split();
        sampler.start_from_bank(offset, start, sound, outputs);
    }

    /// Receives a clip that a part is playing, or with `None` the end of the part's list.
    pub fn list_clip(&mut self, frame: Frames, tag: Tag, clip: Option<PlayedClip>) {
        let Some(clip) = clip else {
            return self.clips.end_list(frame, tag.part, self.input.history());
        };
        let route = if tag.part == Part::Notes {
            self.space.route_of(clip.recording)
        } else {
            Route::default()
        };
        self.mixer.wake(tag.bus);
        self.clips.list(frame, clip, (tag, route), self.input.history());
    }

    /// Changes voices that are sounding.
    #[inline]
    pub fn change(&mut self, offset: usize, voices: Voices, change: VoiceChange) {
        let (sampler, outputs) = self.split();
        sampler.change(offset, voices, change, outputs);
    }

    /// Sets one of an instrument's controllers, from 0 to 1. `None` restores its default.
    pub fn set_controller(
        &mut self,
        offset: usize,
        instrument: InstrumentId,
        number: u8,
        value: Option<f32>,
    ) {
        let (sampler, outputs) = self.split();
        sampler.set_controller(offset, instrument, (number, value), outputs);
    }

    /// Sets an expression of the loop machine's notes, or of the soundtrack's.
    pub fn express(
        &mut self,
        offset: usize,
        (part, subject): (Part, Subject),
        change: (Expression, Option<f32>),
    ) {
        let (sampler, outputs) = self.split();
        match subject {
            Subject::Note(note) => sampler.express_note(offset, note, change, outputs),
            Subject::Instrument(instrument, replayed) => {
                let (owner, group) = replayed.unzip();
                let group = group.unwrap_or_default();
                sampler.express(
                    offset,
                    PlayerId { part, owner, group, instrument },
                    change,
                    outputs,
                )
            }
        }
    }

    /// Starts the instruments' meters, unless they run already.
    pub fn start_meters(&mut self) {
        if !std::mem::replace(&mut self.mixer.meters.is_on, true) {
            self.sampler.disturb_voices();
        }
    }

    /// Clears the stems, and fades the voices whose chunks are late. Call this before a block's
    /// first event.
    pub fn begin_block(&mut self) {
        self.stems.iter_mut().for_each(Stems::clear);
        let (sampler, outputs) = self.split();
        sampler.fade_starved(outputs);
    }

    /// Finishes the block that begins on the frame `first`, and overwrites `out` with it.
    pub fn render(&mut self, first: Frames, out: &mut StereoBlock) {
        let Self { sampler, clips, input, space, mixer, stems } = self;
        sampler.finish_block(Outputs { space, mixer, stems });
        input.render(first, Outputs { space, mixer, stems });
        clips.render(first, input.history(), Outputs { space, mixer, stems });
        self.space.advance_clock();
        self.mixer.render(out, &mut self.stems, |bus| self.space.render(bus));
    }

    /// Returns whether a filter or an effect may still be sounding, even with no voices.
    pub fn is_ringing(&self) -> bool {
        self.space.is_ringing() || self.mixer.is_ringing()
    }

    #[inline(always)]
    fn split(&mut self) -> (&mut Sampler, Outputs<'_>) {
        let Self { sampler, space, mixer, stems, .. } = self;
        (sampler, Outputs { space, mixer, stems })
    }
}
