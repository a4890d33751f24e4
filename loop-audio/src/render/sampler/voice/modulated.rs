//! The work that only a voice with a [`Modulator`] does.

use loop_core::Key;
use note_library::{ModSource, ModTarget};

use super::{BaseMix, Voice};
use crate::{
    dsp::{BLOCK, FilterBank, Kernel, Ramp, Row, Weights},
    prepared::{Controllers, Patch, PatchZone},
    render::sampler::{
        VoiceStart,
        context::{Playback, VoiceContext},
        envelope::Envelope,
        modulator::{Modulator, PanLaw, Span},
        note::{NoteFacts, PolyphonyGroup},
        players::Player,
        source::Source,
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
        modulator.unlooped = zone.unlooped().cloned();
        let follows = |source| {
            settings.modulations.iter().any(|it| it.from == source || it.via == Some(source))
        };
        self.shaping.is_followed = (follows(ModSource::Pressure), follows(ModSource::Brightness));
        self.source = Source::new(zone.sound(), self.pitch * modulator.lasting_pitch(), playback);
        self.source.seek(offset as f64);
        self.retune(playback);
        self.modulator = playback.modulators.take(modulator);
        self.envelope = Envelope::new(0);
        self.set_base_mix();
        self.target_gains = self.base_mix.channel_gains(start.volume.get(), start.pan.get());
        self.channel_gains = self.target_gains.map(Ramp::steady);
        self.update_gains();
        self.evaluate_modulation((BLOCK - self.rendered.min(BLOCK)) as u32, playback);
    }

    /// Follows a change of the controllers, the pressure or the brightness, from `offset` on.
    ///
    /// A voice of any other patch keeps its values. Its patch may have been replaced by one of
    /// another preset.
    pub fn follow_controllers(
        &mut self,
        offset: usize,
        patch: &Patch,
        player: Option<&Player>,
        context: &mut VoiceContext,
    ) {
        if self.modulator.is_none() || !self.is_of(patch) {
            return;
        }
        self.render_to(offset, context);
        let moved = player.and_then(|it| it.controllers_over(&patch.controllers));
        let values = self.pressure_and_brightness();
        if let Some(modulator) = &mut self.modulator {
            (modulator.note.pressure, modulator.note.brightness) = values;
            modulator.follow(moved.as_ref().unwrap_or(&patch.controllers), context.playback.rate);
        }
        self.set_base_mix();
        self.glide_to_mix(offset, context);
    }

    /// Returns the voice's polyphony group and its key, if it counts towards a limit.
    pub fn polyphony_group(&self) -> Option<(PolyphonyGroup, Key)> {
        self.modulator.as_ref().filter(|_| !self.envelope.is_fading())?.polyphony_group()
    }

    /// Returns the number of lanes that the voice needs in the filter bank, which may be 0.
    #[inline(always)]
    pub fn lanes(&self) -> usize {
        let is_filtered = self.modulator.as_ref().is_some_and(|it| it.is_filtered);
        usize::from(is_filtered) * usize::from(self.channels)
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
    pub fn load_lanes(
        &mut self,
        kernel: impl Kernel,
        (bank, lane): (&mut FilterBank, usize),
        weights: Option<&Weights>,
        context: &mut VoiceContext,
    ) {
        let lanes = self.lanes();
        let Some(modulator) = &self.modulator else { return };
        let (Some(first), Some(last)) = (modulator.spans.first(), modulator.spans.last()) else {
            return;
        };
        let (frames, rows) = (first.frames.start..last.frames.end, &mut bank.rows[lane..][..lanes]);
        self.source.read(kernel, frames.clone(), &mut context.playback.resampler, weights, rows);
        self.apply_tone(rows, frames, context.playback.rate);
        let Some(modulator) = &self.modulator else { return };
        if let [left, right] = rows
            && modulator.width != 1.0
        {
            narrow(left, right, modulator.width);
        }
        (0..lanes).for_each(|channel| bank.load(lane + channel, &modulator.filters, channel));
    }

    /// Adds the voice's filtered lanes to its output.
    #[inline(always)]
    pub fn mix_lanes(
        &mut self,
        kernel: impl Kernel,
        bank: &FilterBank,
        lane: usize,
        context: &mut VoiceContext,
    ) {
        let rows = &bank.rows[lane..][..self.lanes()];
        for span in self.modulator.iter().flat_map(|modulator| &modulator.spans) {
            self.mix(kernel, rows, span, &mut context.outputs);
        }
        if let Some(modulator) = self.modulator.as_mut().filter(|it| !it.spans.is_empty()) {
            for channel in 0..rows.len() {
                bank.store(lane + channel, &mut modulator.filters, channel);
            }
            modulator.spans.clear();
        }
    }

    /// Sets the pitch, the filters and the level's target for the next `frames`.
    #[inline(always)]
    pub(super) fn evaluate_modulation(&mut self, frames: u32, playback: &Playback) {
        let Some(modulator) = self.modulator.as_mut().filter(|_| !self.paused) else { return };
        modulator.evaluate(frames);
        let (pitch, leaves_loop) =
            (modulator.pitch, modulator.is_released() && modulator.unlooped.is_some());
        if leaves_loop {
            self.leave_loop(playback);
        }
        self.modulation = pitch;
        self.retune(playback);
    }

    /// Plays on from the same place in the sample, but past the end of its loop.
    #[cold]
    fn leave_loop(&mut self, playback: &Playback) {
        let Some(modulator) = &mut self.modulator else { return };
        let (Some(sound), frame) = (modulator.unlooped.take(), self.source.frame()) else { return };
        self.source = Source::new(&sound, self.pitch * modulator.lasting_pitch(), playback);
        self.source.seek(frame);
    }

    fn set_base_mix(&mut self) {
        let Some(modulator) = &self.modulator else { return };
        let (gain, pan) = modulator.base;
        self.base_mix.gain = gain;
        self.base_mix.pan = self.base_mix.pan.and(Some(pan));
    }
}

/// Scales the difference between two channels by `width`.
fn narrow(left: &mut Row, right: &mut Row, width: f32) {
    for (left, right) in left.iter_mut().zip(right) {
        let (mid, side) = (0.5 * (*left + *right), 0.5 * width * (*left - *right));
        (*left, *right) = (mid + side, mid - side);
    }
}
