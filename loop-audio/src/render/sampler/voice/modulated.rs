//! The work that only a voice with a [`Modulator`] does.

use std::ops::Range;

use loop_core::{Key, Param};
use note_library::ModTarget;

use super::{BaseMix, Voice};
use crate::{
    dsp::{BLOCK, FilterBank, Ramp, Row},
    prepared::{Controllers, PatchZone},
    render::sampler::{
        VoiceStart,
        context::{Playback, VoiceContext},
        envelope::Envelope,
        modulator::{Modulator, PanLaw, Span},
        note::{NoteFacts, PolyphonyGroup},
    },
};

impl Voice {
    /// Gives a voice that has just been made its zone's envelopes, filters and modulations.
    #[inline(never)]
    pub fn modulate(
        &mut self,
        (start, note): (&VoiceStart, &NoteFacts),
        zone: &PatchZone,
        controllers: &Controllers,
        playback: &mut Playback,
    ) {
        let pan_law = match self.base_mix {
            BaseMix { pan: None, .. } => PanLaw::Centred,
            BaseMix { stereo: true, .. } => PanLaw::Stereo,
            BaseMix { stereo: false, .. } => PanLaw::Mono,
        };
        let (mut modulator, offset) =
            Modulator::new(&zone.settings, note, controllers, pan_law, playback.rate);
        let settings = &*zone.settings;
        let has_width = settings.width != 1.0
            || settings.modulations.iter().any(|it| it.to == ModTarget::Width);
        modulator.is_filtered = !settings.filters.is_empty() || has_width && self.base_mix.stereo;
        (modulator.mix, modulator.unlooped) = ((start.volume, start.pan), zone.unlooped().cloned());
        self.modulator = playback.modulators.take(modulator);
        self.envelope = Envelope::new(0);
        self.source.skip(offset);
        self.set_base_mix();
        self.channel_gains = self.target_gains.map(Ramp::steady);
        self.update_gains();
        self.evaluate_modulation((BLOCK - self.rendered.min(BLOCK)) as u32, playback);
    }

    /// Follows a change of the instrument's controllers, from `offset` on.
    pub fn follow_controllers(
        &mut self,
        offset: usize,
        controllers: &Controllers,
        context: &mut VoiceContext,
    ) {
        if self.modulator.is_none() {
            return;
        }
        self.render_to(offset, context);
        self.modulator.iter_mut().for_each(|it| it.follow(controllers, context.playback.rate));
        let before = self.target_gains;
        self.set_base_mix();
        if self.target_gains != before {
            let frames = context.playback.frames(Param::Volume.spec().glide_seconds);
            self.glide(offset, self.paused, frames, context);
        }
    }

    /// Returns the voice's polyphony group and its key, if it counts towards a limit.
    pub fn polyphony_group(&self) -> Option<(PolyphonyGroup, Key)> {
        self.modulator.as_ref().filter(|_| !self.envelope.is_fading())?.polyphony_group()
    }

    /// Returns the number of lanes that the voice needs in the filter bank, which may be 0.
    #[inline(always)]
    pub fn lanes(&self) -> usize {
        let is_filtered = self.modulator.as_ref().is_some_and(|it| it.is_filtered);
        usize::from(is_filtered) << usize::from(self.base_mix.stereo)
    }

    /// Does for a modulated voice what [`finish_block`](Self::finish_block) does for any. It is not
    /// inlined, so that it adds nothing to the loop over plain voices.
    #[inline(never)]
    pub(super) fn finish_modulated_block(&mut self, context: &mut VoiceContext) -> bool {
        // The filter bank has already rendered a filtered voice.
        if self.rendered < BLOCK {
            match self.advance_whole_block() {
                Some(gains) => self.play(gains, 0..BLOCK, context),
                None => self.render_to(BLOCK, context),
            }
        }
        let continues = self.start_next_block(self.has_ended(), context);
        self.evaluate_modulation(BLOCK as u32, context.playback);
        continues
    }

    /// Advances the gains over a whole block, and returns them. Does nothing and returns `None` if
    /// the block has a start, an event or a turn of an envelope in it.
    #[inline(always)]
    fn advance_whole_block(&mut self) -> Option<Range<[f32; 2]>> {
        let modulator = self.modulator.as_mut().filter(|_| self.rendered == 0 && !self.paused)?;
        let is_straight = |frames: Option<u32>| frames.is_none_or(|it| it > BLOCK as u32);
        if modulator.is_in_delay()
            || !is_straight(modulator.frames_to_breakpoint())
            || !is_straight(self.envelope.frames_to_breakpoint())
        {
            return None;
        }
        modulator.advance(BLOCK as u32);
        self.rendered = BLOCK;
        Some(self.advance_gains(BLOCK as u32))
    }

    /// Works out a filtered voice's gains for the rest of the block.
    #[inline(always)]
    pub fn finish_spans(&mut self, context: &mut VoiceContext) {
        match (self.advance_whole_block(), &mut self.modulator) {
            (Some(gains), Some(modulator)) => modulator.defer(Span { frames: 0..BLOCK, gains }),
            _ => self.render_to(BLOCK, context),
        }
    }

    /// Plays the voice's spans into the bank's lanes from `lane` on, with no gain applied.
    #[inline(always)]
    pub fn load_lanes(&mut self, bank: &mut FilterBank, lane: usize, context: &mut VoiceContext) {
        let lanes = self.lanes();
        let Some(modulator) = &self.modulator else { return };
        let (Some(first), Some(last)) = (modulator.spans.first(), modulator.spans.last()) else {
            return;
        };
        let (frames, rows) = (first.frames.start..last.frames.end, &mut bank.rows[lane..][..lanes]);
        self.source.fill(frames.clone(), &mut context.playback.resampler, rows);
        self.source.advance(frames.len());
        if let [left, right] = rows
            && modulator.width != 1.0
        {
            narrow(left, right, modulator.width);
        }
        (0..lanes).for_each(|channel| bank.load(lane + channel, &modulator.filters, channel));
    }

    /// Adds the voice's filtered lanes to its output.
    #[inline(always)]
    pub fn mix_lanes(&mut self, bank: &FilterBank, lane: usize, context: &mut VoiceContext) {
        let (rows, stem) = (&bank.rows[lane..][..self.lanes()], self.stem(context));
        let (VoiceContext { playback, outputs }, Some(modulator)) = (context, &mut self.modulator)
        else {
            return;
        };
        if modulator.spans.is_empty() {
            return;
        }
        (0..rows.len())
            .for_each(|channel| bank.store(lane + channel, &mut modulator.filters, channel));
        let mix_into = |block: &mut _| {
            for span in &modulator.spans {
                playback.resampler.mix(rows, span.gains.clone(), span.frames.clone(), block);
            }
        };
        stem.and_then(|key| outputs.stems.as_mut()?.block(key)).map(mix_into);
        mix_into(outputs.block(self.tag.bus, self.route));
        modulator.spans.clear();
    }

    /// Sets the pitch, the filters and the level's target for the next `frames`.
    #[inline(always)]
    fn evaluate_modulation(&mut self, frames: u32, playback: &Playback) {
        let Some(modulator) = self.modulator.as_mut().filter(|_| !self.paused) else { return };
        modulator.evaluate(frames);
        let (pitch, leaves_loop) =
            (modulator.pitch, modulator.is_released() && modulator.unlooped.is_some());
        if std::mem::replace(&mut self.bend, pitch) != pitch {
            self.source.bend(self.pitch * f64::from(self.shift * pitch), playback);
        }
        if leaves_loop {
            self.leave_loop();
        }
    }

    /// Plays on from the same place in the sample, but past the end of its loop.
    #[cold]
    fn leave_loop(&mut self) {
        let Some(modulator) = &mut self.modulator else { return };
        let (Some(sound), old_scale) = (modulator.unlooped.take(), self.source.scale()) else {
            return;
        };
        self.source.leave_loop(&sound);
        let factor = old_scale / self.source.scale();
        modulator.filters.iter_mut().for_each(|filter| filter.rescale(factor));
        self.set_base_mix();
        self.channel_gains = self.target_gains.map(Ramp::steady);
        self.update_gains();
    }

    fn set_base_mix(&mut self) {
        let Some(modulator) = &self.modulator else { return };
        let ((gain, pan), (volume, outer_pan)) = (modulator.base, modulator.mix);
        self.base_mix.gain = gain * self.source.scale();
        self.base_mix.pan = self.base_mix.pan.and(Some(pan));
        self.target_gains = self.base_mix.channel_gains(volume, outer_pan);
    }
}

/// Scales the difference between two channels by `width`.
fn narrow(left: &mut Row, right: &mut Row, width: f32) {
    for (left, right) in left.as_flattened_mut().iter_mut().zip(right.as_flattened_mut()) {
        let (mid, side) = (0.5 * (*left + *right), 0.5 * width * (*left - *right));
        (*left, *right) = (mid + side, mid - side);
    }
}
