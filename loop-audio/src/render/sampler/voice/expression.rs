//! The effect on a voice of its note's expressions, its player's, and its instrument's mix.

use std::ops::Range;

use loop_core::{Expression, Param};

use super::Voice;
use crate::{
    dsp::{BLOCK, Kernel, MixTarget, Ramp, Row, Tone, gain_of_decibels, mix},
    link::Part,
    prepared::InstrumentMix,
    render::sampler::{
        context::{Outputs, Playback, VoiceContext},
        modulator::Span,
        players::{Player, PlayerId, Values, ratio_of},
    },
};

/// The decibels by which the treble is lowered at the least brightness, and raised at the greatest.
const TREBLE_DECIBELS: (f32, f32) = (24.0, 12.0);

/// The state that expression and the instrument's mix give a voice.
pub(super) struct Shaping {
    /// The ratios by which the note's bend and its player's multiply the pitch.
    own_bend: f32,
    shared_bend: f32,
    /// The factor on the voice's level, and the amount that is added to its pan.
    pub gain: f32,
    pub pan: f32,
    /// Whether the voice has filters or sends of this kind, which keep it off the quick path.
    pub is_processed: bool,
    /// Whether the zone's own modulations follow the pressure, and the brightness.
    pub is_followed: (bool, bool),
}

/// The rest of that state. Most voices never need it, so it is made only when it is first used.
pub(super) struct Processing {
    own: Values,
    shared: Values,
    mix: InstrumentMix,
    tone: Tone,
    sends: [Ramp; 2],
}

impl Shaping {
    pub const PLAIN: Self = Self {
        own_bend: 1.0,
        shared_bend: 1.0,
        gain: 1.0,
        pan: 0.0,
        is_processed: false,
        is_followed: (false, false),
    };

    #[inline(always)]
    pub fn bend(&self) -> f32 {
        self.own_bend * self.shared_bend
    }
}

impl Default for Processing {
    fn default() -> Self {
        let (own, shared) = Default::default();
        Self {
            own,
            shared,
            mix: InstrumentMix::PLAIN,
            tone: Tone::FLAT,
            sends: [Ramp::steady(0.0); 2],
        }
    }
}

impl Processing {
    /// Returns the note's pressure and brightness, with its player's counted in.
    fn pressure_and_brightness(&self) -> (f32, f32) {
        let [own, shared] = [self.own, self.shared].map(|it| it.brightness.unwrap_or(0.5));
        let pressure = self.own.pressure.unwrap_or(0.0).max(self.shared.pressure.unwrap_or(0.0));
        (pressure, (own + shared - 0.5).clamp(0.0, 1.0))
    }
}

impl Voice {
    #[inline(always)]
    pub fn player(&self) -> PlayerId {
        PlayerId {
            part: self.tag.part,
            owner: self.owner,
            group: self.group,
            instrument: self.instrument,
        }
    }

    pub(super) fn pressure_and_brightness(&self) -> (f32, f32) {
        self.processing.as_ref().map_or((0.0, 0.5), Processing::pressure_and_brightness)
    }

    /// Applies the brightness and the instrument's filter to frames that have just been read.
    #[inline(always)]
    pub(super) fn apply_tone(&mut self, rows: &mut [Row], frames: Range<usize>, rate: f32) {
        if self.shaping.is_processed
            && let Some(Processing { tone, .. }) = &mut self.processing
            && !tone.is_flat()
        {
            tone.process(rows, frames, rate);
        }
    }

    /// Moves the sends on by a block, and notes whether the voice still has any processing.
    #[inline(always)]
    pub(super) fn advance_processing(&mut self) {
        if self.shaping.is_processed
            && let Some(Processing { tone, sends, .. }) = &mut self.processing
        {
            sends.iter_mut().for_each(|send| send.advance(BLOCK as u32));
            let is_sent = |send: &Ramp| send.frames_left().is_some() || send.value() != 0.0;
            self.shaping.is_processed = !tone.is_flat() || sends.iter().any(is_sent);
        }
    }

    /// Sets one of the note's own expressions. Returns whether its modulations must follow.
    pub fn express(
        &mut self,
        offset: usize,
        expression: Expression,
        value: Option<f32>,
        context: &mut VoiceContext,
    ) -> bool {
        if expression == Expression::Pitch {
            self.set_own_bend(value.map_or(1.0, ratio_of), context.playback);
            return false;
        }
        self.processing.get_or_insert_default().own.set(expression, value);
        self.apply_level_and_tone(offset, context)
    }

    #[inline(always)]
    pub(super) fn set_own_bend(&mut self, ratio: f32, playback: &mut Playback) {
        self.shaping.own_bend = ratio;
        self.apply_bend(playback);
    }

    /// Sets the filter of a voice that has no instrument.
    pub(super) fn set_cutoff(
        &mut self,
        offset: usize,
        hertz: Option<f32>,
        context: &mut VoiceContext,
    ) {
        self.processing.get_or_insert_default().mix.cutoff = hertz;
        self.apply_level_and_tone(offset, context);
    }

    /// Takes up a player's bend. A note that has been released does not jump when its curve ends.
    #[inline(always)]
    pub fn follow_pitch(&mut self, ratio: Option<f32>, playback: &mut Playback) {
        let bend = ratio.unwrap_or(1.0);
        if bend != self.shaping.shared_bend && (ratio.is_some() || !self.is_fading()) {
            self.shaping.shared_bend = bend;
            self.apply_bend(playback);
        }
    }

    /// Takes up a player's expressions and an instrument's mix. Returns whether the voice's
    /// modulations must follow.
    #[inline(always)]
    pub fn follow(
        &mut self,
        offset: usize,
        player: Option<&Player>,
        mix: &InstrumentMix,
        context: &mut VoiceContext,
    ) -> bool {
        let mut values = player.map(|it| it.values).unwrap_or_default();
        self.follow_pitch(values.pitch.take(), context.playback);
        let plain = (Values::default(), InstrumentMix::PLAIN);
        let before = self.processing.as_ref().map_or(plain, |it| (it.shared, it.mix));
        if values.over(before.0) != values && self.is_fading() {
            values = values.over(before.0);
        }
        if before == (values, *mix) {
            return false;
        }
        let processing = self.processing.get_or_insert_default();
        (processing.shared, processing.mix) = (values, *mix);
        self.apply_level_and_tone(offset, context)
    }

    /// Adds a span to the effects that the instrument is sent to, and to its meter.
    #[inline(always)]
    pub(super) fn mix_into_sends(
        &self,
        kernel: impl Kernel,
        rows: &[Row],
        span: &Span,
        outputs: &mut Outputs,
    ) {
        let Span { frames, gains } = span;
        for (send, level) in
            self.processing.iter().flat_map(|it| &it.sends).map(Ramp::value).enumerate()
        {
            if level != 0.0 {
                let gains = gains.start.map(|it| it * level)..gains.end.map(|it| it * level);
                let out = MixTarget::Stereo(outputs.mixer.send_input(self.bus, send));
                mix(kernel, rows, gains, frames.clone(), out);
            }
        }
        if outputs.mixer.meters.is_on && self.tag.part == Part::Notes {
            let out = MixTarget::Stereo(outputs.mixer.meters.block(self.instrument));
            mix(kernel, rows, gains.clone(), frames.clone(), out);
        }
    }

    /// Returns the frames that a change at `offset` should glide for. A voice that has not sounded
    /// yet needs none.
    pub(super) fn glide_frames(&self, offset: usize, param: Param, playback: &Playback) -> u32 {
        if self.starts_at(offset, playback) {
            0
        } else {
            playback.frames(param.spec().glide_seconds)
        }
    }

    pub(super) fn starts_at(&self, offset: usize, playback: &Playback) -> bool {
        playback.frame + offset as u64 == self.first_frame
    }

    #[inline(always)]
    fn apply_bend(&mut self, playback: &mut Playback) {
        self.retune(playback);
        self.source.follow_bend(playback);
        self.watch_chunks(playback);
    }

    /// Works out the level, the filters and the sends again. Returns whether the zone has
    /// modulations that follow the pressure or the brightness.
    #[inline(never)]
    fn apply_level_and_tone(&mut self, offset: usize, context: &mut VoiceContext) -> bool {
        self.render_to(offset, context);
        let frames = self.glide_frames(offset, Param::ReverbSend, context.playback);
        let (shaping, processing) = (&mut self.shaping, self.processing.get_or_insert_default());
        let ((pressure, brightness), is_followed) =
            (processing.pressure_and_brightness(), shaping.is_followed);
        let Processing { own, shared, mix, tone, sends } = processing;
        let swell = if is_followed.0 { 1.0 } else { 1.0 + pressure };
        shaping.gain = own.gain.unwrap_or(1.0) * shared.gain.unwrap_or(1.0) * swell * mix.gain;
        (shaping.pan, shaping.is_processed) = (mix.pan, true);

        let tilt = if is_followed.1 { 0.0 } else { 2.0 * brightness - 1.0 };
        let decibels = tilt * if tilt < 0.0 { TREBLE_DECIBELS.0 } else { TREBLE_DECIBELS.1 };
        let treble = if tilt == 0.0 { 1.0 } else { gain_of_decibels(decibels) };
        tone.set(treble, mix.cutoff, frames == 0);
        for (ramp, level) in sends.iter_mut().zip(mix.sends) {
            if ramp.target() != level {
                ramp.glide(level, frames);
            }
        }
        self.glide_to_mix(offset, context);
        is_followed != (false, false)
    }
}
