//! One sample, sounding for one note.

mod modulated;

use std::{ops::Range, sync::Arc};

use loop_core::{InstrumentId, NoteId, Pan, Param, RecordingId, Volume};

use super::{
    VoiceStart,
    change::VoiceChange,
    context::{Playback, VoiceContext},
    envelope::Envelope,
    modulator::{Modulator, Span},
    source::Source,
};
use crate::{
    dsp::{BLOCK, Ramp},
    link::{Part, Tag},
    prepared::{Patch, PatchZone, UseCount},
    render::{mixer::StemKey, space::Route},
};

const CHOKE_SECONDS: f32 = 0.01;

/// One sample sounding for one note.
pub(super) struct Voice {
    pub note: NoteId,
    pub instrument: InstrumentId,
    pub owner: Option<RecordingId>,
    pub choked_by: Option<u32>,
    pub tag: Tag,
    pub source: Source,
    /// The voice's envelopes, filters and modulations, if its zone has any.
    modulator: Option<Box<Modulator>>,
    use_count: UseCount,
    route: Route,
    /// The note's pitch ratio, before the doppler shift.
    pitch: f64,
    /// The doppler shift, as a ratio that multiplies `pitch`.
    shift: f32,
    /// The ratio by which modulations multiply `pitch`.
    bend: f32,
    /// The number of frames of the current block that have been rendered.
    rendered: usize,
    envelope: Envelope,
    /// The length of the release, or `None` if the voice ignores a release.
    release_frames: Option<u32>,
    base_mix: BaseMix,
    /// The left and right gain, before the envelope.
    channel_gains: [Ramp; 2],
    /// The left and right gain of the next frame, including the envelope.
    gains: [f32; 2],
    /// Pausing fades both channels to 0. The sample position then stops.
    paused: bool,
    /// The channel gains for the current volume and pan. The voice returns to them after a pause.
    target_gains: [f32; 2],
}

/// A voice's own gain and pan, before the volume and pan of its recording or cue are applied.
struct BaseMix {
    gain: f32,
    /// The zone's pan, or `None` for a voice on an emitter, which is always centred.
    pan: Option<f32>,
    stereo: bool,
}

impl BaseMix {
    /// Returns the left and right gain. A stereo sound is balanced, and a mono sound is panned at
    /// constant power.
    #[inline]
    fn channel_gains(&self, volume: Volume, pan: Pan) -> [f32; 2] {
        let pan = self.pan.map_or(0.0, |own| (own + pan.get()).clamp(-1.0, 1.0));
        [1.0 - pan, 1.0 + pan].map(|share| {
            let gain = if self.stereo { share.min(1.0) } else { (share / 2.0).sqrt() };
            gain * self.gain * volume.get()
        })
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
            gain: zone.gain * velocity_gain * sound.scale(),
            pan: start.route.emitter.is_none().then_some(zone.pan.get()),
            stereo: sound.is_stereo(),
        };
        let channel_gains = base_mix.channel_gains(start.volume, start.pan);
        let envelope = Envelope::new(context.playback.frames(zone.attack));
        let obeys_release = sound.loops() || (start.sustained && !zone.plays_to_end);
        Self {
            note: start.note,
            instrument: start.instrument,
            owner: start.owner,
            choked_by: zone.choked_by,
            tag: start.tag,
            source: Source::new(sound, pitch * f64::from(shift), context.playback),
            modulator: None,
            use_count: use_count.clone(),
            route: start.route,
            pitch,
            shift,
            bend: 1.0,
            rendered: offset,
            gains: channel_gains.map(|gain| gain * envelope.level()),
            envelope,
            release_frames: obeys_release.then(|| context.playback.frames(zone.release)),
            base_mix,
            channel_gains: channel_gains.map(Ramp::steady),
            paused: false,
            target_gains: channel_gains,
        }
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
            VoiceChange::Mix(volume, pan) => {
                self.modulator.iter_mut().for_each(|modulator| modulator.mix = (volume, pan));
                self.target_gains = self.base_mix.channel_gains(volume, pan);
                let frames = frames(Param::Volume.spec().glide_seconds);
                self.glide(offset, self.paused, frames, context);
            }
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

    /// Renders the voice up to `offset`, and adds the frames to its output.
    fn render_to(&mut self, offset: usize, context: &mut VoiceContext) {
        let offset = offset.min(BLOCK);
        if self.is_fully_paused() {
            self.rendered = self.rendered.max(offset);
            // Keep the emitter's slot in use, so that it is not reused during the pause.
            return context.outputs.space.open(self.tag.bus, offset, self.route);
        }
        if self.is_steady() && self.rendered < offset {
            let (gains, frames) = (self.gains..self.gains, self.rendered..offset);
            self.play(gains, frames, context);
            self.rendered = offset;
        }
        while self.rendered < offset && !self.has_ended() {
            // Gains are interpolated linearly, so split the frames where an envelope turns a corner.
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
                _ => self.play(gains, frames, context),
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

    #[inline(always)]
    fn play(&mut self, gains: Range<[f32; 2]>, frames: Range<usize>, context: &mut VoiceContext) {
        if let Some(key) = self.stem(context) {
            self.play_into_stem(key, gains.clone(), frames.clone(), context);
        }
        let block = context.outputs.block(self.tag.bus, self.route);
        self.source.play(gains, frames.clone(), &mut context.playback.resampler, block);
        self.source.advance(frames.len());
    }

    /// Returns the stem that the voice adds itself to, if stems are being rendered. The stems of
    /// emitters and of other buses are taken from the mixer instead.
    #[inline(always)]
    fn stem(&self, context: &VoiceContext) -> Option<StemKey> {
        let has_stem = context.outputs.stems.is_some()
            && self.route.emitter.is_none()
            && self.tag.bus == Tag::NOTES.bus;
        has_stem.then_some(match self.tag.part {
            Part::Notes => StemKey::Notes(self.owner, self.instrument),
            _ => StemKey::Bus(self.tag.bus),
        })
    }

    /// Plays the frames into the voice's stem too. Rendering them twice keeps the mix identical,
    /// bit for bit, with and without stems.
    #[cold]
    fn play_into_stem(
        &self,
        key: StemKey,
        gains: Range<[f32; 2]>,
        frames: Range<usize>,
        context: &mut VoiceContext,
    ) {
        if let Some(block) = context.outputs.stems.as_mut().and_then(|stems| stems.block(key)) {
            self.source.play(gains, frames, &mut context.playback.resampler, block);
        }
    }

    /// Renders the rest of this block, and returns whether the voice continues into the next.
    #[inline(always)]
    pub fn finish_block(&mut self, context: &mut VoiceContext) -> bool {
        if self.modulator.is_some() {
            return self.finish_modulated_block(context);
        }
        // The usual cases have their own branches, so that their range of frames is a compile-time
        // constant.
        let is_whole = self.rendered == 0 && !self.paused;
        if is_whole && self.is_steady() {
            self.play(self.gains..self.gains, 0..BLOCK, context);
        } else if is_whole && self.envelope.frames_to_breakpoint() >= Some(BLOCK as u32) {
            let gains = self.advance_gains(BLOCK as u32);
            self.play(gains, 0..BLOCK, context);
        } else {
            self.render_to(BLOCK, context);
        }
        self.start_next_block(self.envelope.has_ended() || self.source.has_finished(), context)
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

    /// Hands back the memory that the audio thread must not free. Call this before the voice is
    /// dropped.
    #[cold]
    pub fn close(&mut self, playback: &mut Playback) {
        self.source.close(playback);
        self.modulator.take().into_iter().for_each(|it| playback.modulators.give_back(it));
    }

    fn follow_shift(&mut self, context: &mut VoiceContext) {
        let shift = context.outputs.space.shift(self.tag.bus, self.route);
        if std::mem::replace(&mut self.shift, shift) != shift {
            self.retune(context.playback);
        }
    }

    fn retune(&mut self, playback: &Playback) {
        self.source.retune(self.pitch * f64::from(self.shift * self.bend), playback);
    }

    /// Adapts to an output rate that is `stretch` times the old rate. The pitch and the durations
    /// stay the same.
    pub fn after_rate_change(&mut self, stretch: f32, playback: &Playback) {
        self.retune(playback);
        self.envelope.stretch(stretch);
        self.modulator.iter_mut().for_each(|modulator| modulator.stretch(stretch));
        self.channel_gains.iter_mut().for_each(|gain| gain.stretch(stretch));
        self.release_frames = self.release_frames.map(|frames| (frames as f32 * stretch) as u32);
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

    #[inline]
    fn has_ended(&self) -> bool {
        self.envelope.has_ended()
            || self.source.has_finished()
            || self.modulator.as_ref().is_some_and(|it| it.has_ended())
    }

    fn is_fully_paused(&self) -> bool {
        self.paused && self.channel_gains[0].frames_left().is_none()
    }

    fn is_steady(&self) -> bool {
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
