//! Turns notes into sound.
//!
//! A voice is rendered up to each event that affects it, and then to the end of the block. So every
//! event takes effect on its exact frame, and a voice with no events is rendered in one pass.

mod bank;
mod change;
mod context;
mod cursor;
mod envelope;
mod expression;
mod held;
mod modulator;
mod note;
mod patches;
mod players;
mod pool;
mod source;
mod starting;
#[cfg(test)]
mod tests;
mod voice;

use loop_core::{
    InstrumentId, Key, NoteGroup, NoteId, Pan, PlayedNote, RecordingId, Velocity, Volume,
};

pub(crate) use self::cursor::ChunkStatus;
pub(super) use self::{
    bank::{BankSound, Progress},
    change::{VoiceChange, Voices},
    context::Outputs,
    players::PlayerId,
};
use self::{
    context::{Playback, VoiceContext},
    expression::Staleness,
    held::HeldNotes,
    patches::Patches,
    players::Players,
    pool::Pool,
};
use super::space::Route;
use crate::{
    dsp::BLOCK,
    link::{ChunkRequester, Part, Tag},
    prepared::{Patch, PatchSlot},
};

/// A note to play.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VoiceStart {
    pub note: NoteId,
    pub instrument: InstrumentId,
    pub key: Key,
    pub velocity: Velocity,
    /// The key switch that the player had last pressed.
    pub switch: Option<Key>,
    /// True for a sustained note, and false for an impact note.
    pub sustained: bool,
    /// The recording that plays it, or `None` for a live note.
    pub owner: Option<RecordingId>,
    /// The group of the owner's notes whose curves the note follows.
    pub group: NoteGroup,
    pub volume: Volume,
    pub pan: Pan,
    pub route: Route,
    pub tag: Tag,
}

impl VoiceStart {
    /// Describes one of the loop machine's notes, which play on the `Instruments` bus.
    #[inline]
    pub fn new(note: PlayedNote, volume: Volume, pan: Pan, route: Route) -> Self {
        let PlayedNote { id, instrument, key, switch, velocity, sustained, group, .. } = note;
        let (note, owner, tag) = (id, note.owner(), Tag::NOTES);
        Self {
            note,
            instrument,
            key,
            velocity,
            switch,
            sustained,
            owner,
            group,
            volume,
            pan,
            route,
            tag,
        }
    }
}

/// Every voice of every instrument.
///
/// Offsets are frames into the block about to be rendered, and calls come in time order.
pub(crate) struct Sampler {
    patches: Patches,
    pool: Pool,
    playback: Playback,
    late_reads: u64,
    /// True if any voice may have filters. While it is false, the filter bank is skipped.
    filtering: bool,
    held: HeldNotes,
    players: Players,
    stale: Staleness,
}

impl Sampler {
    /// Makes a sampler that plays up to `voices` at once. `seed` picks the first round-robins.
    pub fn new(rate: u32, voices: usize, seed: u64, requester: ChunkRequester) -> Self {
        let pool = Pool::new(voices);
        Self {
            patches: Patches::new(seed, pool.capacity()),
            playback: Playback::new(rate, requester, pool.capacity()),
            pool,
            late_reads: 0,
            filtering: false,
            held: HeldNotes::new(),
            players: Players::new(),
            stale: Staleness::Nothing,
        }
    }

    /// Continues at another rate.
    pub fn set_rate(&mut self, rate: u32) {
        let stretch = rate as f32 / self.playback.rate;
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

    /// Changes voices that are sounding. The release of a note also starts its release zones.
    #[inline]
    pub fn change(
        &mut self,
        offset: usize,
        voices: Voices,
        change: VoiceChange,
        mut outputs: Outputs,
    ) {
        self.settle_releases(offset, &mut outputs);
        let context = &mut VoiceContext { playback: &mut self.playback, outputs };
        self.pool.visit(voices, |voice| voice.change(offset, change, context));
        match (voices, change) {
            (Voices::OfNote(note), VoiceChange::Release) => {
                self.held.release(note, self.playback.frame + offset as u64);
            }
            _ => self.held.follow(voices, change),
        }
    }

    /// Puts the expressions of all the players of a part at rest.
    pub fn forget_players(&mut self, part: Part) {
        self.players.forget(part);
    }

    /// Makes every voice notice that it has another output to add itself to.
    pub fn disturb_voices(&mut self) {
        self.pool.for_each(|voice| voice.disturb());
    }

    /// Counts the selected voices that are not fading out.
    pub fn count(&mut self, voices: Voices) -> usize {
        let mut count = 0;
        self.pool.visit(voices, |voice| count += usize::from(!voice.is_fading()));
        count
    }

    /// Returns whether a note has any voice, even one that is fading out.
    pub fn is_sounding(&mut self, note: NoteId) -> bool {
        let mut is_sounding = false;
        self.pool.visit(Voices::OfNote(note), |_| is_sounding = true);
        is_sounding
    }

    /// Returns how many more voices can start before one is stolen.
    pub fn room(&self) -> usize {
        self.pool.room()
    }

    /// Returns whether every streaming voice has the chunks that the next block needs.
    pub fn chunk_status(&mut self) -> ChunkStatus {
        let mut status = ChunkStatus::Ready;
        if self.playback.lacks_chunks {
            self.pool.for_each(|voice| {
                status = status.max(voice.source.chunk_status(&mut self.playback))
            });
        }
        status
    }

    /// Fades the voices that are about to run out of chunks. Call it before a block's first event.
    pub fn fade_starved(&mut self, outputs: Outputs) {
        if std::mem::take(&mut self.playback.lacks_chunks) {
            let context = &mut VoiceContext { playback: &mut self.playback, outputs };
            self.pool.for_each(|voice| {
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
    pub fn finish_block(&mut self, mut outputs: Outputs) {
        self.settle_releases(BLOCK, &mut outputs);
        if self.stale != Staleness::Nothing {
            self.refresh_voices(outputs.reborrow());
        }
        let Self { pool, playback, filtering, .. } = self;
        playback.frame += BLOCK as u64;
        *filtering = pool.finish_block(*filtering, &mut VoiceContext { playback, outputs });
        // The time is published only now, when every voice has marked the chunks that it wants.
        playback.requester.clock.set(playback.frame, playback.rate as u32);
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
