//! Renders a block of every voice.
//!
//! Voices are taken in batches. Each stage of the work is a short loop over a batch, so that the
//! processor can work on several voices at once.

use arrayvec::ArrayVec;

use super::Pool;
use crate::{
    dsp::{FilterBank, Kernel, LANES, Task, WeightBatch},
    render::sampler::context::VoiceContext,
};

/// The number of voices without filters that are prepared together. More would push each other's
/// weights and points out of the first-level cache.
const PLAIN_BATCH: usize = 8;

/// The memory that batches of voices are rendered in.
pub(super) struct Batches {
    plain: WeightBatch<PLAIN_BATCH>,
    /// The weights of filtered voices, by their first lane in the bank.
    filtered: WeightBatch<LANES>,
    bank: FilterBank,
}

impl Batches {
    pub fn new() -> Self {
        Self { plain: WeightBatch::new(), filtered: WeightBatch::new(), bank: FilterBank::new() }
    }
}

impl Pool {
    /// Renders the rest of the block for every voice, and frees those that end. `may_filter` is
    /// false if no voice has filters. Returns whether any voice was filtered.
    pub fn finish_block(&mut self, may_filter: bool, context: &mut VoiceContext) -> bool {
        self.victims.clear();
        let instruction_set = context.playback.instruction_set;
        !self.used.is_empty() && instruction_set.run(FinishVoices(self, may_filter, context))
    }

    #[inline(always)]
    fn finish_voices(
        &mut self,
        kernel: impl Kernel,
        may_filter: bool,
        context: &mut VoiceContext,
    ) -> bool {
        let (mut has_filtered, mut has_ended) = (false, false);
        let mut next_to_filter = if may_filter { 0 } else { usize::MAX };
        for first in (0..self.used.len()).step_by(PLAIN_BATCH) {
            while next_to_filter < self.used.len().min(first + PLAIN_BATCH) {
                has_filtered |= kernel.run(FilterVoices(self, &mut next_to_filter, context));
            }
            let Self { slots, used, batches, .. } = self;
            let (batch, weights) =
                (&used[first..used.len().min(first + PLAIN_BATCH)], &mut batches.plain);
            weights.clear();
            for (number, &slot) in batch.iter().enumerate() {
                if let Some(voice) = &slots[slot].voice
                    && (!may_filter || voice.lanes() == 0)
                {
                    voice.source.prepare(kernel, weights, number);
                }
            }
            weights.evaluate(kernel);
            for (number, &slot) in batch.iter().enumerate() {
                if let Some(voice) = &mut slots[slot].voice
                    && !voice.finish_block(kernel, weights.get(number), context)
                {
                    (slots[slot].voice, has_ended) = (None, true);
                }
            }
        }
        if has_ended {
            self.free_empty_slots();
        }
        has_filtered
    }

    #[inline(never)]
    fn free_empty_slots(&mut self) {
        let Self { slots, used, free, room, by_note, by_choke_group, .. } = self;
        for slot in used.extract_if(.., |slot| slots[*slot].voice.is_none()) {
            *room += usize::from(!slots[slot].stolen);
            by_note.remove(slot);
            by_choke_group.remove(slot);
            free.push(slot);
        }
    }

    /// Renders the filtered voices from `next` on, until the bank is full, and moves `next` past
    /// them. Returns whether there were any.
    #[inline(always)]
    fn filter_voices(
        &mut self,
        kernel: impl Kernel,
        next: &mut usize,
        context: &mut VoiceContext,
    ) -> bool {
        let Batches { filtered: weights, bank, .. } = &mut *self.batches;
        // Each filtered voice's slot, and its first lane.
        let (mut batch, mut lanes) = (ArrayVec::<_, LANES>::new(), 0);
        weights.clear();
        for &slot in &self.used[*next..] {
            if let Some(voice) = self.slots[slot].voice.as_mut().filter(|it| it.lanes() > 0) {
                if lanes + voice.lanes() > LANES {
                    break;
                }
                voice.source.prepare(kernel, weights, lanes);
                batch.push((slot, lanes));
                lanes += voice.lanes();
                voice.finish_spans(context);
            }
            *next += 1;
        }
        if lanes == 0 {
            return false;
        }
        weights.evaluate(kernel);
        for &(slot, lane) in &batch {
            if let Some(voice) = &mut self.slots[slot].voice {
                voice.load_lanes(kernel, (bank, lane), weights.get(lane), context);
            }
        }
        bank.run(kernel, context.playback.rate);
        for &(slot, lane) in &batch {
            if let Some(voice) = &mut self.slots[slot].voice {
                voice.mix_lanes(kernel, bank, lane, context);
            }
        }
        bank.clear();
        true
    }
}

/// The whole loop over the voices is one task, so that a steady voice costs no call and no choice of
/// instruction set.
struct FinishVoices<'a, 'b>(&'a mut Pool, bool, &'a mut VoiceContext<'b>);

impl Task for FinishVoices<'_, '_> {
    type Output = bool;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> bool {
        let Self(pool, may_filter, context) = self;
        pool.finish_voices(kernel, may_filter, context)
    }
}

/// A call of [`Pool::filter_voices`].
struct FilterVoices<'a, 'b>(&'a mut Pool, &'a mut usize, &'a mut VoiceContext<'b>);

impl Task for FilterVoices<'_, '_> {
    type Output = bool;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> bool {
        let Self(pool, next, context) = self;
        pool.filter_voices(kernel, next, context)
    }
}
