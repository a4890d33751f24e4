//! Turns notes into sound.
//!
//! A voice is rendered up to each event that touches it, and then to the end of the block. So
//! every event takes effect on its own frame, and a voice that none touches costs one pass.

mod chains;
mod cursor;
mod envelope;
mod mixdown;
mod patches;
mod pool;
mod source;
mod stems;
#[cfg(test)]
mod tests;
mod voice;

use std::{ops::Range, sync::Arc};

use loop_core::{InstrumentId, Key, NoteId, Pan, RecordingId, Velocity, Volume};

pub(crate) use cursor::Supply;
pub(crate) use patches::scramble;
pub(crate) use stems::{StemKey, Stems};

use self::{mixdown::Mixdown, patches::Patches, pool::Pool};
use crate::{
    dsp::StereoBlock,
    link::patch::{Patch, PatchSlot},
    scene::{Mixer, Part, Tag},
    spatial::Route,
    stream::Streamer,
};

const CHOKE_SECONDS: f32 = 0.01;
const SILENCE_SECONDS: f32 = 0.03;
const GLIDE_SECONDS: f32 = 0.01;

/// A note to play.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VoiceStart {
    pub note: NoteId,
    pub instrument: InstrumentId,
    pub key: Key,
    pub velocity: Velocity,
    /// Whether it is a sustained note rather than an impact note.
    pub sustained: bool,
    /// The recording that plays it, or `None` for a live note.
    pub owner: Option<RecordingId>,
    pub volume: Volume,
    pub pan: Pan,
    pub route: Route,
    pub tag: Tag,
}

/// Every voice of every instrument.
///
/// Offsets are frames into the block about to be rendered, and calls come in time order.
pub(crate) struct Sampler {
    patches: Patches,
    pool: Pool,
    mixdown: Mixdown,
    /// Whether any voice may be streaming. If none is, streaming costs nothing.
    streaming: bool,
    late_reads: u64,
}

impl Sampler {
    /// A sampler that plays up to `voices` at once. `seed` picks the first round-robins.
    pub fn new(rate: u32, voices: usize, seed: u64) -> Self {
        let pool = Pool::new(voices);
        let mixdown = Mixdown::new(rate, pool.capacity());
        let patches = Patches::new(seed, pool.capacity());
        Self { patches, pool, mixdown, streaming: false, late_reads: 0 }
    }

    /// Goes on at another rate.
    pub fn set_rate(&mut self, rate: u32) {
        let stretch = rate as f32 / self.mixdown.rate;
        self.pool.for_each(|voice| voice.source.leave_rate(&self.mixdown));
        self.mixdown.set_rate(rate);
        self.pool.for_each(|voice| voice.enter_rate(stretch, &self.mixdown));
    }

    /// Gives an instrument its patch. The voices of the one before it play on.
    pub fn set_patch(&mut self, slot: impl Into<PatchSlot>, patch: Box<Patch>) {
        self.patches.set(slot.into(), Some(patch));
    }

    /// Takes an instrument's patch away. Its voices play on.
    pub fn remove_patch(&mut self, instrument: InstrumentId) {
        self.patches.set(instrument.into(), None);
    }

    /// The most voices that exist at once, counting those that fade after being stolen.
    pub fn voice_slots(&self) -> usize {
        self.pool.capacity()
    }

    /// A replaced patch that no voice uses any more, for another thread to free.
    pub fn take_retired(&mut self) -> Option<Box<Patch>> {
        self.patches.take_retired()
    }

    /// Starts a voice in every zone that answers to the note.
    pub fn start(&mut self, offset: usize, start: VoiceStart) {
        let Self { patches, pool, mixdown, streaming, .. } = self;
        let slot = match start.tag.part {
            Part::Soundtrack => PatchSlot::Soundtrack(start.instrument),
            _ => PatchSlot::Instrument(start.instrument),
        };
        let Some(patch) = patches.current(slot) else { return };
        let velocity = ((start.velocity.get() * 127.0 + 0.5) as u8).max(1);
        mixdown.open(offset, &start);
        for index in patch.index.zones_for(start.key, velocity) {
            let zone = &mut patch.zones[index];
            if let Some(group) = zone.chokes {
                let frames = mixdown.frames(CHOKE_SECONDS);
                pool.choke(&start, group, |voice| voice.fade_out(offset, frames, mixdown));
            }
            let voice = pool.start(offset, &start, zone, &patch.lease, mixdown);
            *streaming |= voice.is_some_and(|voice| voice.source.is_streamed());
        }
    }

    /// Starts a voice in each of some zones of the bank.
    pub fn start_from_bank(&mut self, offset: usize, start: VoiceStart, zones: Range<usize>) {
        let Self { patches, pool, mixdown, streaming, .. } = self;
        let Some(patch) = patches.current(PatchSlot::Bank) else { return };
        mixdown.open(offset, &start);
        for zone in patch.zones.get_mut(zones).unwrap_or_default() {
            let voice = pool.start(offset, &start, zone, &patch.lease, mixdown);
            *streaming |= voice.is_some_and(|voice| voice.source.is_streamed());
        }
    }

    /// Fades a note's voices, even those that ignore a release.
    pub fn fade(&mut self, offset: usize, note: NoteId, seconds: f32) {
        let frames = self.mixdown.frames(seconds);
        self.pool.for_note(note, |voice| voice.fade_out(offset, frames, &mut self.mixdown));
    }

    pub fn fade_tagged(&mut self, offset: usize, seconds: f32, which: impl Fn(Tag) -> bool) {
        let frames = self.mixdown.frames(seconds);
        self.pool.for_each(|voice| {
            if which(voice.tag) {
                voice.fade_out(offset, frames, &mut self.mixdown);
            }
        });
    }

    /// Pauses the voices for which `paused` is `Some(true)`, and resumes those with `Some(false)`.
    pub fn set_paused(
        &mut self,
        offset: usize,
        seconds: f32,
        paused: impl Fn(NoteId, Tag) -> Option<bool>,
    ) {
        let frames = self.mixdown.frames(seconds);
        self.pool.for_each(|voice| {
            if let Some(paused) = paused(voice.note, voice.tag) {
                voice.set_paused(offset, paused, frames, &mut self.mixdown);
            }
        });
    }

    /// How many voices a part has that are not fading.
    pub fn voices_of_part(&mut self, part: Part) -> usize {
        let mut count = 0;
        self.pool
            .for_each(|voice| count += usize::from(voice.tag.part == part && !voice.is_fading()));
        count
    }

    /// How many voices a note has that are not fading.
    pub fn voices_of_note(&mut self, note: NoteId) -> usize {
        self.pool.count_of_note(note)
    }

    /// How many more voices can start before one is stolen.
    pub fn room(&self) -> usize {
        self.pool.room()
    }

    /// Releases a note's voices, except those that play to the end of their sample.
    pub fn release(&mut self, offset: usize, note: NoteId) {
        self.pool.for_note(note, |voice| voice.release(offset, &mut self.mixdown));
    }

    /// Quickly fades every voice of a recording.
    pub fn silence(&mut self, offset: usize, owner: RecordingId) {
        let frames = self.mixdown.frames(SILENCE_SECONDS);
        self.pool.for_owner(owner, |voice| voice.fade_out(offset, frames, &mut self.mixdown));
    }

    /// Glides the sounding voices of a recording to its new volume and pan.
    pub fn set_mix(&mut self, offset: usize, owner: RecordingId, volume: Volume, pan: Pan) {
        let frames = self.mixdown.frames(GLIDE_SECONDS);
        self.pool
            .for_owner(owner, |voice| voice.glide(offset, volume, pan, frames, &mut self.mixdown));
    }

    /// Whether every voice has what the next block needs.
    pub fn supply(&mut self) -> Supply {
        let mut supply = Supply::Ready;
        if self.streaming {
            self.pool.for_each(|voice| supply = supply.max(voice.source.supply(&mut self.mixdown)));
        }
        supply
    }

    /// Fades the voices that are about to run out of chunks. Call it before a block's first event.
    pub fn fade_starved(&mut self) {
        if std::mem::take(&mut self.streaming) {
            self.pool.for_each(|voice| {
                self.streaming |= voice.source.is_streamed();
                if voice.source.supply(&mut self.mixdown) != Supply::Ready {
                    voice.source.starve();
                    voice.fade_out(0, 0, &mut self.mixdown);
                    self.late_reads += 1;
                }
            });
        }
    }

    /// How many voices have been faded for want of chunks.
    pub fn late_reads(&self) -> u64 {
        self.late_reads
    }

    /// What reads for the streaming voices. It is for other threads to call.
    pub fn streamer(&self) -> &Arc<Streamer> {
        self.mixdown.feeds.streamer()
    }

    /// Overwrites `out` with the next block.
    pub fn render(&mut self, out: &mut StereoBlock) {
        self.pool.retain(|voice| voice.finish_block(&mut self.mixdown));
        self.mixdown.mixer.render(out, &mut self.mixdown.stems);
    }

    /// The buses, with the listener and the emitters.
    pub fn mixer(&mut self) -> &mut Mixer {
        &mut self.mixdown.mixer
    }

    /// Frames a second.
    pub fn rate(&self) -> f32 {
        self.mixdown.rate
    }

    /// Where voices are also rendered apart, if anywhere. The caller clears it between blocks.
    pub fn stems(&mut self) -> &mut Option<Stems> {
        &mut self.mixdown.stems
    }

    /// How many voices sound now, those that are fading included.
    pub fn voices(&self) -> usize {
        self.pool.len()
    }
}
