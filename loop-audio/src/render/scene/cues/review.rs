//! Decides which cues have voices, and notices those that have ended.
//!
//! A few cues are reviewed in each block, in turn. So a thousand that cannot be heard cost about as
//! much as a dozen voices do.

use arrayvec::ArrayVec;

use super::{
    Cues,
    instance::{Instance, State},
};
use crate::render::{
    sampler::{ChunkStatus, Voices},
    scene::context::SceneContext,
};

/// The number of slots that are reviewed together.
const BATCH: usize = 16;
/// Each block reviews one batch for every so many cues.
const CUES_A_BATCH: usize = 1024;
/// A cue is audible if its gain is at least this, 66 dB down.
pub(super) const AUDIBLE: f32 = 5e-4;
/// A cue gives up its voices once it has been inaudible for this long.
const QUIET_SECONDS: f32 = 0.25;
/// A loop that has lost its voices waits this long, so that it does not stutter.
const RETRY_SECONDS: f32 = 1.0;
/// When the voices have run out, a cue takes those of another if it is this many times as loud.
const MARGIN: f32 = 2.0;

/// The progress of one round of reviews.
#[derive(Default)]
pub(super) struct Round {
    next_slot: usize,
    /// The weakest cue so far that has voices.
    weakest: Option<Claim>,
    /// The strongest cue so far that is audible but found no room, and its slot.
    strongest: Option<(Claim, usize)>,
}

/// A cue's priority and its gain.
type Claim = (i8, f32);

impl Instance {
    /// Returns the greatest gain that the cue may have, given that of its route.
    #[inline]
    fn level(&self, route_gain: f32) -> f32 {
        route_gain * self.voice_volume().get() * self.layer_gain
    }
}

impl Cues {
    /// Reviews the next few cues, or all of them after an abrupt change of the space.
    pub(super) fn review_some(&mut self, context: &mut SceneContext) {
        let (has_jumped, end) =
            (std::mem::take(&mut context.chain.space.has_jumped), self.instances.end());
        if self.instances.len() == 0 {
            return;
        }
        if has_jumped {
            return self.review_all(context);
        }
        // Only used slots count, because the table never shrinks.
        let mut left = BATCH * self.instances.len().div_ceil(CUES_A_BATCH);
        while left > 0 && self.round.next_slot < end {
            let used = (self.round.next_slot..end).filter(|&slot| self.instances.is_used(slot));
            let batch: ArrayVec<usize, BATCH> = used.take(BATCH).collect();
            self.round.next_slot = batch.get(BATCH - 1).map_or(end, |last| last + 1);
            self.review(&batch, context);
            left -= BATCH;
        }
        if self.round.next_slot >= end {
            self.finish_round();
        }
    }

    pub(super) fn review_all(&mut self, context: &mut SceneContext) {
        for first in (0..self.instances.end()).step_by(BATCH) {
            let used = (first..first + BATCH).filter(|&slot| self.instances.is_used(slot));
            self.review(&used.collect::<ArrayVec<usize, BATCH>>(), context);
        }
        self.finish_round();
    }

    /// Reviews up to a batch of slots that are in use.
    pub(super) fn review(&mut self, slots: &[usize], context: &mut SceneContext) {
        let audibility = context.chain.space.audibility(context.offset());
        let level =
            |&slot: &usize| self.instances[slot].level(audibility.of(self.instances[slot].route));
        let levels: ArrayVec<f32, BATCH> = slots.iter().map(level).take(BATCH).collect();
        for (&slot, level) in slots.iter().zip(levels) {
            if self.has_ended(slot, context) {
                self.instances.remove(slot, context);
                continue;
            }
            match self.instances[slot].state {
                State::Sounding => self.review_sounding(slot, level, context),
                State::Virtual(from) if level >= AUDIBLE && from <= context.frame.0 => {
                    self.find_voices(slot, level, context);
                }
                _ => {}
            }
        }
    }

    /// Returns whether a cue's sound is over. A cue that plays once is over if it loses its voices,
    /// unless it is paused.
    #[inline]
    pub(super) fn has_ended(&mut self, slot: usize, context: &mut SceneContext) -> bool {
        let cue = &mut self.instances[slot];
        match cue.state {
            State::Waiting(_) => false,
            State::Sounding if cue.tag.endless || cue.is_paused => cue.sound.zones.is_empty(),
            State::Sounding | State::Stopping => !context.chain.sampler.is_sounding(cue.note),
            State::Virtual(_) | State::Resuming => cue.has_run_out(context),
        }
    }

    fn review_sounding(&mut self, slot: usize, level: f32, context: &mut SceneContext) {
        let (cue, now) = (&mut self.instances[slot], context.frame.0);
        if level >= AUDIBLE {
            cue.last_heard = now;
        }
        if cue.tag.endless
            && context.chain.sampler.count(Voices::OfNote(cue.note)) < cue.sound.zones.len()
        {
            cue.make_virtual(RETRY_SECONDS, context);
        } else if (now - cue.last_heard) as f32 > QUIET_SECONDS * context.rate() {
            cue.make_virtual(0.0, context);
        } else if self.round.weakest.is_none_or(|weakest| (cue.tag.priority, level) < weakest) {
            self.round.weakest = Some((cue.tag.priority, level));
        }
    }

    fn find_voices(&mut self, slot: usize, level: f32, context: &mut SceneContext) {
        let cue = &self.instances[slot];
        let (layers, claim) = (cue.sound.zones.len(), (cue.tag.priority, level / MARGIN));
        if cue.is_paused {
            return;
        }
        if self.promised_voices + layers <= context.chain.sampler.room() {
            self.resume_soon(slot);
        } else if self.round.strongest.is_none_or(|(strongest, _)| claim > strongest) {
            self.round.strongest = Some((claim, slot));
        }
    }

    /// Lets the strongest cue that has no voices take some, if it is stronger than one that has.
    fn finish_round(&mut self) {
        let Round { weakest, strongest, .. } = std::mem::take(&mut self.round);
        // If no cue has voices, those of lines and of the soundtrack can go to a higher priority.
        if let Some((claim, slot)) = strongest
            && claim > weakest.unwrap_or((0, f32::INFINITY))
            && self.instances.is_used(slot)
            && matches!(self.instances[slot].state, State::Virtual(_))
        {
            self.resume_soon(slot);
        }
    }

    fn resume_soon(&mut self, slot: usize) {
        self.instances[slot].state = State::Resuming;
        self.promised_voices += self.instances[slot].sound.zones.len();
        self.keep_busy(slot);
    }
}

impl Instance {
    /// Asks for the chunks that the cue needs, if it is about to resume.
    pub(super) fn chunk_status(&self, context: &mut SceneContext) -> ChunkStatus {
        if self.state != State::Resuming {
            return ChunkStatus::Ready;
        }
        context.chain.sampler.prepare_to_resume(&self.sound, self.progress(context.frame))
    }

    /// Gives voices to a cue that is about to resume, if it has its chunks.
    pub(super) fn try_to_resume(&mut self, context: &mut SceneContext) {
        if self.state != State::Resuming {
            return;
        }
        match self.chunk_status(context) {
            _ if self.is_paused || self.has_run_out(context) => self.make_virtual(0.0, context),
            ChunkStatus::Ready => self.start_voices(Some(self.progress(context.frame)), context),
            ChunkStatus::Failed => self.make_virtual(RETRY_SECONDS, context),
            ChunkStatus::Pending => return,
        }
        self.fade.into_iter().for_each(|seconds| self.fade_out(seconds, context));
    }
}
