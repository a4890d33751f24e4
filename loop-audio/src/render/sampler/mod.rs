//! Turns notes into sound.
//!
//! A voice is rendered up to each event that affects it, and then to the end of the block. So every
//! event takes effect on its exact frame, and a voice with no events is rendered in one pass.

mod chains;
mod change;
mod context;
mod cursor;
mod envelope;
mod patches;
mod pool;
mod source;
#[cfg(test)]
mod tests;
mod voice;

use std::ops::Range;

use loop_core::{InstrumentId, Key, NoteId, Pan, PlayedNote, RecordingId, Velocity, Volume};

pub(crate) use self::cursor::ChunkStatus;
pub(super) use self::{
    change::{VoiceChange, Voices},
    context::Outputs,
};
use self::{
    context::{Playback, VoiceContext},
    patches::Patches,
    pool::Pool,
};
use super::space::Route;
use crate::{
    link::{Feeds, Part, Tag},
    prepared::{Patch, PatchSlot},
};

const CHOKE_SECONDS: f32 = 0.01;

/// A note to play.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VoiceStart {
    pub note: NoteId,
    pub instrument: InstrumentId,
    pub key: Key,
    pub velocity: Velocity,
    /// True for a sustained note, and false for an impact note.
    pub sustained: bool,
    /// The recording that plays it, or `None` for a live note.
    pub owner: Option<RecordingId>,
    pub volume: Volume,
    pub pan: Pan,
    pub route: Route,
    pub tag: Tag,
}

impl VoiceStart {
    /// Describes one of the loop machine's notes, which play on the `Instruments` bus.
    #[inline]
    pub fn new(note: PlayedNote, volume: Volume, pan: Pan, route: Route) -> Self {
        let PlayedNote { id: note, instrument, key, velocity, sustained, recording: owner } = note;
        let tag = Tag::NOTES;
        Self { note, instrument, key, velocity, sustained, owner, volume, pan, route, tag }
    }
}

/// Every voice of every instrument.
///
/// Offsets are frames into the block about to be rendered, and calls come in time order.
pub(crate) struct Sampler {
    patches: Patches,
    pool: Pool,
    playback: Playback,
    /// True if any voice may be streaming. While it is false, the checks on streams are skipped.
    streaming: bool,
    late_reads: u64,
}

impl Sampler {
    /// Makes a sampler that plays up to `voices` at once. `seed` picks the first round-robins.
    pub fn new(rate: u32, voices: usize, seed: u64, feeds: Feeds) -> Self {
        let (pool, playback) = (Pool::new(voices), Playback::new(rate, feeds));
        let patches = Patches::new(seed, pool.capacity());
        Self { patches, pool, playback, streaming: false, late_reads: 0 }
    }

    /// Continues at another rate.
    pub fn set_rate(&mut self, rate: u32) {
        let stretch = rate as f32 / self.playback.rate;
        self.pool.for_each(|voice| voice.source.before_rate_change(&self.playback));
        self.playback.set_rate(rate);
        self.pool.for_each(|voice| voice.after_rate_change(stretch, &self.playback));
    }

    /// Puts a patch in a slot. Voices of the previous patch keep playing.
    pub fn set_patch(&mut self, slot: impl Into<PatchSlot>, patch: Box<Patch>) {
        self.patches.set(slot.into(), Some(patch));
    }

    /// Removes an instrument's patch. Its voices keep playing.
    pub fn remove_patch(&mut self, instrument: InstrumentId) {
        self.patches.set(instrument.into(), None);
    }

    /// Takes a replaced patch that no voice uses any more, for another thread to free.
    pub fn take_retired(&mut self) -> Option<Box<Patch>> {
        self.patches.take_retired()
    }

    /// Starts a voice in every zone that matches the note.
    pub fn start(&mut self, offset: usize, start: VoiceStart, outputs: Outputs) {
        let Self { patches, pool, playback, streaming, .. } = self;
        let slot = match start.tag.part {
            Part::Soundtrack => PatchSlot::Soundtrack(start.instrument),
            _ => PatchSlot::Instrument(start.instrument),
        };
        let Some(patch) = patches.current(slot) else { return };
        let velocity = ((start.velocity.get() * 127.0 + 0.5) as u8).max(1);
        let context = &mut VoiceContext { playback, outputs };
        context.outputs.open(offset, &start);
        for index in patch.index.zones_for(start.key, velocity) {
            let zone = &mut patch.zones[index];
            if let Some(group) = zone.settings.chokes {
                let frames = context.playback.frames(CHOKE_SECONDS);
                pool.choke(&start, group, |voice| voice.fade_out(offset, frames, context));
            }
            let voice = pool.start(offset, &start, zone, &patch.use_count, context);
            *streaming |= voice.is_some_and(|voice| voice.source.is_streamed());
        }
    }

    /// Starts a voice in each zone of the bank whose index is in `zones`.
    pub fn start_from_bank(
        &mut self,
        offset: usize,
        start: VoiceStart,
        zones: Range<usize>,
        outputs: Outputs,
    ) {
        let Self { patches, pool, playback, streaming, .. } = self;
        let Some(patch) = patches.current(PatchSlot::Bank) else { return };
        let context = &mut VoiceContext { playback, outputs };
        context.outputs.open(offset, &start);
        for zone in patch.zones.get_mut(zones).unwrap_or_default() {
            let voice = pool.start(offset, &start, zone, &patch.use_count, context);
            *streaming |= voice.is_some_and(|voice| voice.source.is_streamed());
        }
    }

    /// Changes voices that are sounding.
    #[inline]
    pub fn change(&mut self, offset: usize, voices: Voices, change: VoiceChange, outputs: Outputs) {
        let context = &mut VoiceContext { playback: &mut self.playback, outputs };
        self.pool.visit(voices, |voice| voice.change(offset, change, context));
    }

    /// Counts the selected voices that are not fading out.
    pub fn count(&mut self, voices: Voices) -> usize {
        let mut count = 0;
        self.pool.visit(voices, |voice| count += usize::from(!voice.is_fading()));
        count
    }

    /// Returns how many more voices can start before one is stolen.
    pub fn room(&self) -> usize {
        self.pool.room()
    }

    /// Returns whether every streaming voice has the chunks that the next block needs.
    pub fn chunk_status(&mut self) -> ChunkStatus {
        let mut status = ChunkStatus::Ready;
        if self.streaming {
            self.pool.for_each(|voice| {
                status = status.max(voice.source.chunk_status(&mut self.playback))
            });
        }
        status
    }

    /// Fades the voices that are about to run out of chunks. Call it before a block's first event.
    pub fn fade_starved(&mut self, outputs: Outputs) {
        if std::mem::take(&mut self.streaming) {
            let context = &mut VoiceContext { playback: &mut self.playback, outputs };
            self.pool.for_each(|voice| {
                self.streaming |= voice.source.is_streamed();
                if voice.source.chunk_status(context.playback) != ChunkStatus::Ready {
                    voice.source.starve();
                    voice.fade_out(0, 0, context);
                    self.late_reads += 1;
                }
            });
        }
    }

    /// Returns how many voices have been faded because their chunks came too late.
    pub fn late_reads(&self) -> u64 {
        self.late_reads
    }

    /// Adds the rest of the block of every voice to the outputs, and frees the voices that end.
    pub fn finish_block(&mut self, outputs: Outputs) {
        let context = &mut VoiceContext { playback: &mut self.playback, outputs };
        self.pool.retain(|voice| voice.finish_block(context));
    }

    /// Returns the output's sample rate.
    pub fn rate(&self) -> f32 {
        self.playback.rate
    }

    /// Returns how many voices sound now, including those that are fading.
    pub fn voices(&self) -> usize {
        self.pool.len()
    }
}
