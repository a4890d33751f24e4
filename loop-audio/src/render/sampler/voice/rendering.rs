//! Renders a voice's frames, and adds them to its output.

use std::ops::Range;

use super::Voice;
use crate::{
    dsp::{BLOCK, Kernel, MixTarget, Row, Task, Weights, mix},
    link::{Part, Tag},
    render::{
        mixer::StemKey,
        sampler::{
            ChunkStatus,
            context::{Outputs, Playback, VoiceContext},
            modulator::Span,
            source::Source,
        },
    },
};

impl Voice {
    /// Renders the voice up to `offset`, and adds the frames to its output.
    #[inline(never)]
    pub(super) fn render_to(&mut self, offset: usize, context: &mut VoiceContext) {
        let offset = offset.min(BLOCK);
        self.is_steady = false;
        if self.is_fully_paused() {
            self.rendered = self.rendered.max(offset);
            // Keep the emitter's slot in use, so that it is not reused during the pause.
            return context.outputs.space.open(self.tag.bus, offset, self.route);
        }
        while self.rendered < offset && !self.has_ended() {
            // Gains are interpolated linearly, so split the frames where an envelope turns a
            // corner.
            let mut count = (offset - self.rendered) as u32;
            count = count.min(self.envelope.frames_to_breakpoint().unwrap_or(count));
            let mut is_in_delay = false;
            if let Some(modulator) = &mut self.modulator {
                count = count.min(modulator.frames_to_breakpoint().unwrap_or(count));
                is_in_delay = modulator.is_in_delay();
                modulator.advance(count);
            }
            let frames = self.rendered..self.rendered + count as usize;
            self.rendered = frames.end;

            let gains = self.advance_gains(count);
            match &mut self.modulator {
                _ if is_in_delay => context.outputs.space.open(self.tag.bus, offset, self.route),
                Some(modulator) if modulator.is_filtered => modulator.defer(Span { frames, gains }),
                _ => {
                    let instruction_set = context.playback.instruction_set;
                    instruction_set.run(Play(self, Span { frames, gains }, context));
                }
            }
        }
    }

    /// Advances the envelope and any glide. Returns the gains before and after.
    #[inline(always)]
    fn advance_gains(&mut self, frames: u32) -> Range<[f32; 2]> {
        let from = self.gains;
        self.envelope.advance(frames);
        self.channel_gains.iter_mut().for_each(|gain| gain.advance(frames));
        from..self.update_gains()
    }

    /// Reads the voice's next frames, and adds them to its output.
    #[inline(always)]
    fn play(
        &mut self,
        kernel: impl Kernel,
        span: Span,
        weights: Option<&Weights>,
        context: &mut VoiceContext,
    ) {
        let Playback { rows, resampler, rate, .. } = context.playback;
        let rows = &mut rows[..self.channels.into()];
        self.source.read(kernel, span.frames.clone(), resampler, weights, rows);
        self.apply_tone(rows, span.frames.clone(), *rate);
        self.mix(kernel, rows, &span, &mut context.outputs);
    }

    #[inline(always)]
    pub(super) fn mix(
        &self,
        kernel: impl Kernel,
        rows: &[Row],
        span: &Span,
        outputs: &mut Outputs,
    ) {
        if outputs.stems.is_some() {
            self.mix_into_stem(kernel, rows, span, outputs);
        }
        if self.shaping.is_processed || outputs.mixer.meters.is_on {
            self.mix_into_sends(kernel, rows, span, outputs);
        }
        let out = outputs.block(self.bus, self.route);
        mix(kernel, rows, span.gains.clone(), span.frames.clone(), out);
    }

    /// Adds the frames to the voice's stem. The stems of emitters and of other buses are taken from
    /// the mixer instead.
    #[inline(always)]
    fn mix_into_stem(&self, kernel: impl Kernel, rows: &[Row], span: &Span, outputs: &mut Outputs) {
        let key = match self.tag.part {
            _ if self.route.emitter.is_some() || self.tag.bus != Tag::NOTES.bus => return,
            Part::Notes => StemKey::Notes(self.owner, self.instrument),
            _ => StemKey::Bus(self.tag.bus),
        };
        if let Some(block) = outputs.stems.as_mut().and_then(|stems| stems.block(key)) {
            mix(kernel, rows, span.gains.clone(), span.frames.clone(), MixTarget::Stereo(block));
        }
    }

    /// Renders the rest of this block, and returns whether the voice continues into the next.
    /// `weights` are those of the source's next read, if they have been prepared.
    #[inline(always)]
    pub fn finish_block(
        &mut self,
        kernel: impl Kernel,
        weights: Option<&Weights>,
        context: &mut VoiceContext,
    ) -> bool {
        let Playback { rows, resampler, frame, .. } = context.playback;
        let rows = &mut rows[..self.channels.into()];
        if self.is_steady
            && let Source::Wave(cursor) = &mut self.source
            && cursor.read_uneventful_block(kernel, *frame, resampler, weights, rows)
        {
            let out = context.outputs.block(self.bus, self.route);
            mix(kernel, rows, self.gains..self.gains, 0..BLOCK, out);
            if self.route.emitter.is_some() {
                self.follow_shift(context);
                self.watch_chunks(context.playback);
            }
            return true;
        }
        kernel.run(FinishBlock(self, weights, context))
    }

    /// Does what [`finish_block`](Self::finish_block) does, for a voice in any state.
    #[inline(always)]
    fn finish_any_block(
        &mut self,
        kernel: impl Kernel,
        weights: Option<&Weights>,
        context: &mut VoiceContext,
    ) -> bool {
        // The usual case has its own branch, so that its range of frames is a compile-time
        // constant.
        if let Some(gains) = self.advance_whole_block() {
            self.play(kernel, Span { frames: 0..BLOCK, gains }, weights, context);
        } else if self.rendered < BLOCK {
            self.render_to(BLOCK, context);
        }
        let continues = self.start_next_block(self.has_ended(), context);
        self.evaluate_modulation(BLOCK as u32, context.playback);
        if continues {
            self.watch_chunks(context.playback);
        }
        self.advance_processing();
        let has_one_output = context.outputs.stems.is_none() && !context.outputs.mixer.meters.is_on;
        self.is_steady =
            self.has_steady_gains() && !self.paused && !self.shaping.is_processed && has_one_output;
        continues
    }

    /// Advances the gains over a whole block, and returns them. Does nothing and returns `None` if
    /// the block has a start, an event or a turn of an envelope in it.
    #[inline(always)]
    pub(super) fn advance_whole_block(&mut self) -> Option<Range<[f32; 2]>> {
        if self.rendered > 0 || self.paused {
            return None;
        }
        if self.has_steady_gains() {
            return Some(self.gains..self.gains);
        }
        let is_straight = |frames: Option<u32>| frames.is_none_or(|it| it > BLOCK as u32);
        if self.source.has_finished() || !is_straight(self.envelope.frames_to_breakpoint()) {
            return None;
        }
        if let Some(modulator) = &mut self.modulator {
            if modulator.is_in_delay() || !is_straight(modulator.frames_to_breakpoint()) {
                return None;
            }
            modulator.advance(BLOCK as u32);
        }
        self.rendered = BLOCK;
        Some(self.advance_gains(BLOCK as u32))
    }

    /// Closes a voice that has ended, or else readies it for the next block. Returns whether it
    /// continues.
    #[inline(always)]
    fn start_next_block(&mut self, has_ended: bool, context: &mut VoiceContext) -> bool {
        self.rendered = 0;
        let ended = has_ended || (self.is_fully_paused() && self.is_fading());
        if ended {
            self.close(context.playback);
        } else if self.route.emitter.is_some() {
            self.follow_shift(context);
        }
        !ended
    }

    /// Keeps a stream's chunks coming, and notes if the next block lacks any. Call it after the
    /// pitch for that block has been set.
    #[inline(always)]
    pub(super) fn watch_chunks(&mut self, playback: &mut Playback) {
        if self.source.chunk_status(playback) != ChunkStatus::Ready {
            playback.lacks_chunks = true;
        }
    }

    #[inline(always)]
    fn follow_shift(&mut self, context: &mut VoiceContext) {
        let shift = context.outputs.space.shift(self.bus, self.route);
        if std::mem::replace(&mut self.shift, shift) != shift {
            self.retune(context.playback);
        }
    }
}

/// The playing of a part of a block.
struct Play<'a, 'b>(&'a mut Voice, Span, &'a mut VoiceContext<'b>);

impl Task for Play<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let Self(voice, span, context) = self;
        voice.play(kernel, span, None, context);
    }
}

/// The finishing of a block in which something happens. As a task of its own, it takes no registers
/// from the loop over steady voices.
struct FinishBlock<'a, 'b>(&'a mut Voice, Option<&'a Weights>, &'a mut VoiceContext<'b>);

impl Task for FinishBlock<'_, '_> {
    type Output = bool;

    #[inline(always)]
    fn run(self, kernel: impl Kernel) -> bool {
        let Self(voice, weights, context) = self;
        voice.finish_any_block(kernel, weights, context)
    }
}
