//! One sample, sounding for one note.

mod expression;
mod modulated;
mod rendering;

use std::sync::Arc;

use loop_core::{Bus, InstrumentId, Key, NoteGroup, NoteId, Pan, Param, RecordingId, Volume};

use self::expression::{Processing, Shaping};
use super::{
    Progress, VoiceStart,
    change::VoiceChange,
    context::{Playback, VoiceContext},
    envelope::Envelope,
    modulator::Modulator,
    source::Source,
};
use crate::{
    dsp::Ramp,
    dsp::pan_gains,
    link::Tag,
    prepared::{Patch, PatchZone, Sound, UseCount},
    render::space::Route,
};

const CHOKE_SECONDS: f32 = 0.01;
/// The time in which a voice fades in when it starts in the middle of its sound.
const RESUME_SECONDS: f32 = 0.03;

/// One sample sounding for one note.
///
/// The fields that a steady voice reads come first, so that they share cache lines.
#[repr(C, align(64))]
pub(super) struct Voice {
    /// True while nothing about the voice changes but its position, which makes its blocks quicker.
    is_steady: bool,
    channels: u8,
    /// A copy of the tag's bus.
    bus: Bus,
    pub route: Route,
    /// The left and right gain of the next frame, including the envelope.
    gains: [f32; 2],
    pub source: Source,
    pub note: NoteId,
    pub instrument: InstrumentId,
    pub key: Key,
    pub owner: Option<RecordingId>,
    group: NoteGroup,
    pub choked_by: Option<u32>,
    pub tag: Tag,
    /// The voice's envelopes, filters and modulations, if its zone has any.
    modulator: Option<Box<Modulator>>,
    use_count: UseCount,
    /// The note's pitch ratio, before the doppler shift.
    pitch: f64,
    /// The doppler shift, as a ratio that multiplies `pitch`.
    shift: f32,
    /// The ratio by which modulations multiply `pitch`.
    modulation: f32,
    shaping: Shaping,
    /// The frame of output on which the voice starts.
    first_frame: u64,
    /// The number of frames of the current block that have been rendered.
    rendered: usize,
    envelope: Envelope,
    /// The length of the release, or `None` if the voice ignores a release.
    release_frames: Option<u32>,
    base_mix: BaseMix,
    /// The volume and pan of the voice's recording or cue.
    outer_mix: (Volume, Pan),
    /// The left and right gain, before the envelope.
    channel_gains: [Ramp; 2],
    /// Pausing fades both channels to 0. The sample position then stops.
    paused: bool,
    /// The channel gains for the current volume and pan. The voice returns to them after a pause.
    target_gains: [f32; 2],
    processing: Option<Processing>,
}

/// A voice's own gain and pan, before the volume and pan of its recording or cue are applied.
struct BaseMix {
    gain: f32,
    /// The zone's pan, or `None` for a voice on an emitter, which is always centred.
    pan: Option<f32>,
    stereo: bool,
}

impl BaseMix {
    /// Returns the left and right gain.
    #[inline]
    fn channel_gains(&self, volume: f32, pan: f32) -> [f32; 2] {
        let pan = self.pan.map_or(0.0, |own| (own + pan).clamp(-1.0, 1.0));
        pan_gains(pan, self.stereo).map(|gain| gain * self.gain * volume)
    }
}

impl Voice {
    /// Makes a voice that plays the zone's next round-robin.
    #[inline(always)]
    pub fn new(
        offset: usize,
        start: &VoiceStart,
        zone: &PatchZone,
        use_count: &UseCount,
        context: &mut VoiceContext,
    ) -> Self {
        let (sound, zone) = (zone.sound(), &zone.basics);
        let pitch = zone.pitch(start.key.get());
        let shift = context.outputs.space.shift(start.tag.bus, start.route);
        let velocity = start.velocity.get();
        let velocity_gain = 1.0 - zone.velocity_tracking * (1.0 - velocity * velocity);
        let base_mix = BaseMix {
            gain: zone.gain * velocity_gain,
            pan: start.route.emitter.is_none().then_some(zone.pan.get()),
            stereo: sound.is_stereo(),
        };
        let channel_gains = base_mix.channel_gains(start.volume.get(), start.pan.get());
        let envelope = Envelope::new(context.playback.frames(zone.attack));
        let obeys_release = sound.loops() || (start.sustained && !zone.plays_to_end);
        // The doppler shift will pass, so it has no say in which copy of the sample plays.
        let mut source = Source::new(sound, pitch, context.playback);
        source.set_pitch(pitch * f64::from(shift), context.playback);
        Self {
            is_steady: false,
            channels: 1 + u8::from(base_mix.stereo),
            bus: start.tag.bus,
            note: start.note,
            instrument: start.instrument,
            key: start.key,
            owner: start.owner,
            group: start.group,
            choked_by: zone.choked_by,
            tag: start.tag,
            source,
            modulator: None,
            use_count: use_count.clone(),
            route: start.route,
            pitch,
            shift,
            modulation: 1.0,
            shaping: Shaping::PLAIN,
            processing: None,
            first_frame: context.playback.frame + offset as u64,
            rendered: offset,
            gains: channel_gains.map(|gain| gain * envelope.level()),
            envelope,
            release_frames: obeys_release.then(|| context.playback.frames(zone.release)),
            base_mix,
            outer_mix: (start.volume, start.pan),
            channel_gains: channel_gains.map(Ramp::steady),
            paused: false,
            target_gains: channel_gains,
        }
    }

    /// Moves a voice that has just been made to where its sound has got to, and fades it in.
    pub fn resume(&mut self, sound: &Sound, progress: Progress, playback: &mut Playback) {
        self.source = Source::new(sound, self.pitch * f64::from(progress.pitch), playback);
        self.source.skip(progress.frames_at_its_pitch());
        self.set_own_bend(progress.pitch, playback);
        self.envelope = Envelope::new(playback.frames(RESUME_SECONDS));
        self.update_gains();
    }

    /// Makes a change at `offset`, after rendering the frames before it.
    #[inline]
    pub fn change(&mut self, offset: usize, change: VoiceChange, context: &mut VoiceContext) {
        let frames = |seconds| context.playback.frames(seconds);
        match change {
            VoiceChange::Release => match self.release_frames {
                Some(frames) if self.modulator.is_none() => self.fade_out(offset, frames, context),
                Some(_) => {
                    self.render_to(offset, context);
                    self.modulator.iter_mut().for_each(|modulator| modulator.release());
                }
                None => {}
            },
            VoiceChange::FadeOut { seconds } => self.fade_out(offset, frames(seconds), context),
            VoiceChange::CueFadeOut { seconds } => {
                let frames = frames(seconds).max(context.playback.shortest_fade());
                self.render_to(offset, context);
                self.envelope.fade_out(frames, frames);
            }
            VoiceChange::Mix(volume, pan) => {
                self.outer_mix = (volume, pan);
                self.glide_to_mix(offset, context);
            }
            VoiceChange::CueVolume { volume, seconds } => {
                self.outer_mix.0 = volume;
                let is_new = self.starts_at(offset, context.playback);
                // A paused voice takes its new gains when it resumes. A glide now would prolong the
                // fade of the pause, for as long as the changes kept coming.
                if self.update_target_gains() && !self.paused {
                    self.glide(offset, false, if is_new { 0 } else { frames(seconds) }, context);
                }
            }
            VoiceChange::CuePitch(ratio) => self.set_own_bend(ratio, context.playback),
            VoiceChange::CueLowPass(hertz) => self.set_cutoff(offset, hertz, context),
            VoiceChange::Pause { seconds } => self.glide(offset, true, frames(seconds), context),
            VoiceChange::Resume { seconds } => self.glide(offset, false, frames(seconds), context),
        }
    }

    /// Stops the voice for another note, in its zone's choke time.
    pub fn choke(&mut self, offset: usize, context: &mut VoiceContext) {
        self.render_to(offset, context);
        if !self.modulator.as_mut().is_some_and(|modulator| modulator.choke()) {
            self.fade_out(offset, context.playback.frames(CHOKE_SECONDS), context);
        }
    }

    /// Fades to silence over `frames` from `offset`, but never faster than the shortest fade.
    pub fn fade_out(&mut self, offset: usize, frames: u32, context: &mut VoiceContext) {
        self.render_to(offset, context);
        self.envelope.fade_out(
            frames.max(context.playback.shortest_fade()),
            context.playback.shortest_fade(),
        );
    }

    /// Glides the channel gains to those that the voice's levels and pans now give.
    fn glide_to_mix(&mut self, offset: usize, context: &mut VoiceContext) {
        if self.update_target_gains() {
            let frames = self.glide_frames(offset, Param::Volume, context.playback);
            self.glide(offset, self.paused, frames, context);
        }
    }

    /// Works out the channel gains for the voice's levels and pans. Returns whether they changed.
    fn update_target_gains(&mut self) -> bool {
        let ((volume, pan), Shaping { gain, pan: own_pan, .. }) = (self.outer_mix, &self.shaping);
        let gains = self.base_mix.channel_gains(volume.get() * gain, pan.get() + own_pan);
        std::mem::replace(&mut self.target_gains, gains) != gains
    }

    /// Glides the channel gains over `frames` from `offset`: to 0 if `paused` is true, and
    /// otherwise to their targets.
    fn glide(&mut self, offset: usize, paused: bool, frames: u32, context: &mut VoiceContext) {
        self.render_to(offset, context);
        // A glide would advance the sample position, so a fully paused voice must not start one.
        let frames = if paused && self.is_fully_paused() { 0 } else { frames };
        self.paused = paused;
        let gains = if paused { [0.0; 2] } else { self.target_gains };
        self.channel_gains.iter_mut().zip(gains).for_each(|(ramp, gain)| ramp.glide(gain, frames));
        self.update_gains();
    }

    /// Hands back the memory that the audio thread must not free. Call this before the voice is
    /// dropped.
    #[cold]
    pub fn close(&mut self, playback: &mut Playback) {
        self.modulator.take().into_iter().for_each(|it| playback.modulators.give_back(it));
    }

    #[inline(always)]
    fn retune(&mut self, playback: &Playback) {
        let ratio = self.shift * self.modulation * self.shaping.bend();
        self.source.set_pitch(self.pitch * f64::from(ratio), playback);
    }

    /// Adapts to an output rate that is `stretch` times the old rate. The pitch and the durations
    /// stay the same.
    pub fn after_rate_change(&mut self, stretch: f32, playback: &Playback) {
        self.is_steady = false;
        self.source.set_rate(playback);
        self.retune(playback);
        self.envelope.stretch(stretch);
        self.modulator.iter_mut().for_each(|modulator| modulator.stretch(stretch));
        self.channel_gains.iter_mut().for_each(|gain| gain.stretch(stretch));
        self.release_frames = self.release_frames.map(|frames| (frames as f32 * stretch) as u32);
    }

    /// Takes the voice off the quick path for a block, so that it notices a change of its outputs.
    pub fn disturb(&mut self) {
        self.is_steady = false;
    }

    /// Returns whether the voice was started from this patch.
    pub fn is_of(&self, patch: &Patch) -> bool {
        Arc::ptr_eq(&self.use_count, &patch.use_count)
    }

    pub fn is_fading(&self) -> bool {
        self.envelope.is_fading() || self.modulator.as_ref().is_some_and(|it| it.is_released())
    }

    /// Returns the greatest level that the voice can still reach.
    pub fn loudness(&self) -> f32 {
        let gain = self.channel_gains[0].value().abs().max(self.channel_gains[1].value().abs());
        let level = self.modulator.as_ref().map_or(1.0, |modulator| modulator.peak_ahead());
        gain * self.envelope.fade_level() * self.source.peak_ahead() * level
    }

    #[inline(always)]
    fn has_ended(&self) -> bool {
        self.envelope.has_ended()
            || self.source.has_finished()
            || self.modulator.as_ref().is_some_and(|it| it.has_ended())
    }

    fn is_fully_paused(&self) -> bool {
        self.paused && self.channel_gains[0].frames_left().is_none()
    }

    fn has_steady_gains(&self) -> bool {
        self.modulator.is_none()
            && self.envelope.frames_to_breakpoint().is_none()
            && self.channel_gains[0].frames_left().is_none()
    }

    /// Sets the gains of the next frame, and returns them.
    #[inline(always)]
    fn update_gains(&mut self) -> [f32; 2] {
        let level = self.envelope.level();
        let [left, right] = self.channel_gains.map(|gain| gain.value() * level);
        let factors = self.modulator.as_ref().map_or([1.0; 2], |it| it.gains());
        let gains = [left * factors[0], right * factors[1]];
        self.gains = gains;
        gains
    }
}
