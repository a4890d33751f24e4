//! One play of a cue, from the request until its end.
//!
//! An instance knows how far its sound has got. So it can give up its voices while it cannot be
//! heard, which makes it *virtual*, and later start new ones at the right place.

use glam::Vec3;
use loop_core::{Frames, NoteId, Pan, Param, Volume, When};

use crate::{
    dsp::{BLOCK, Ramp},
    link::{CueSound, LONGEST_STEP_SECONDS, Notification, Started, Tag, Travel},
    render::{
        sampler::{BankSound, Progress, VoiceChange, Voices},
        scene::context::{PAUSE_SECONDS, STOP_SECONDS, SceneContext},
        space::Route,
    },
};

const GLIDE_SECONDS: f32 = Param::CuePitch.spec().glide_seconds;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    /// The cue waits for a beat, a bar or a cycle.
    Waiting(When),
    Sounding,
    /// The cue has no voices, and will not ask for any before this frame.
    Virtual(u64),
    /// The cue gets voices at the start of a block, as soon as its chunks are in memory.
    Resuming,
    /// The cue's voices are fading out for good.
    Stopping,
}

/// The fields that the review of a virtual cue reads come first, so that they share a cache line.
#[repr(C, align(64))]
pub(crate) struct Instance {
    pub(super) state: State,
    pub(super) route: Route,
    pub(super) is_paused: bool,
    pub(super) volume: Volume,
    /// The factors on the volume from the cue's random draw, and from a distance with no direction.
    pub(super) gain: f32,
    pub(super) distance_gain: f32,
    /// The sum of the gains of the cue's layers.
    pub(super) layer_gain: f32,
    pub tag: Tag,
    /// The frames that the sound lasts at its own pitch, or 0 if that has not been needed yet.
    length: f64,
    pub(super) note: NoteId,
    pub(super) name: u32,
    pub(super) sound: BankSound,
    /// The number of instances that were made before this one.
    pub(super) number: u64,
    /// The factor on the pitch, from the cue's random draw.
    pub(super) detune: f32,
    pitch: Ramp,
    /// The base-2 logarithm of the filter's cutoff, so that it glides evenly in pitch.
    cutoff: Option<Ramp>,
    pub(super) is_paused_by_game: bool,
    /// The position in the sound on the frame `played_by`, in frames at its own pitch.
    played: f64,
    played_by: u64,
    /// The frame on which the cue started, or is to start at the earliest.
    first_frame: u64,
    /// The last frame on which the cue was found to be audible.
    pub(super) last_heard: u64,
    /// The frame on which the cue last moved, if it has a position of its own.
    last_moved: Option<u64>,
    /// The seconds of the cue's fade to its end. A cue that is resuming begins that once it has voices.
    pub(super) fade: Option<f32>,
    /// True while the cue is in the list of those that need work in every block.
    pub(super) is_busy: bool,
}

impl Instance {
    pub(super) fn new(
        (note, name, tag): (NoteId, u32, Tag),
        CueSound { volume, pitch, low_pass, paused }: CueSound,
        (route, has_position): (Route, bool),
        (when, now): (When, Frames),
    ) -> Self {
        Self {
            state: State::Waiting(when),
            route,
            is_paused: false,
            volume,
            gain: 1.0,
            distance_gain: 1.0,
            layer_gain: 1.0,
            tag,
            length: 0.0,
            note,
            name,
            sound: BankSound { zones: 0..0, plays: None },
            number: 0,
            detune: 1.0,
            pitch: Ramp::steady(pitch),
            cutoff: low_pass.map(|hertz| Ramp::steady(hertz.log2())),
            is_paused_by_game: paused,
            played: 0.0,
            played_by: now.0,
            first_frame: now.0,
            last_heard: now.0,
            last_moved: has_position.then_some(now.0),
            fade: None,
            is_busy: false,
        }
    }

    /// Returns whether the cue could last until it is stopped.
    pub fn may_never_end(&self) -> bool {
        self.tag.endless || self.is_paused || matches!(self.state, State::Waiting(_))
    }

    /// Starts the sound, with voices or without.
    pub(super) fn start(&mut self, is_audible: bool, context: &mut SceneContext) {
        let now = context.frame.0;
        (self.played_by, self.first_frame, self.last_heard) = (now, now, now);
        self.played = 0.0;
        self.is_paused = self.is_paused_by_game || context.gates.should_pause(self.tag);
        self.state = State::Virtual(now);
        if is_audible {
            self.start_voices(None, context);
        }
        let (note, name, volume) = (self.note, self.name, self.voice_volume().get());
        context.announce(Notification::Scene(Started {
            note,
            name,
            line: None,
            volume,
            pan: Pan::default(),
        }));
    }

    /// Gives the cue voices, which start from the beginning unless they have a `progress`.
    pub(super) fn start_voices(&mut self, progress: Option<Progress>, context: &mut SceneContext) {
        let mix = (self.voice_volume().get(), Pan::default());
        context.start_voices((self.note, self.tag, self.route), mix, (&self.sound, progress));
        (self.state, self.last_heard) = (State::Sounding, context.frame.0);
        if self.ratio() != 1.0 {
            self.change_voices(VoiceChange::CuePitch(self.ratio()), context);
        }
        if self.cutoff.is_some() {
            self.change_voices(self.filter(), context);
        }
        if self.is_paused {
            self.change_voices(VoiceChange::Pause { seconds: 0.0 }, context);
        }
    }

    /// Fades the cue's voices out for good.
    pub(super) fn fade_out(&mut self, seconds: f32, context: &mut SceneContext) {
        self.change_voices(VoiceChange::CueFadeOut { seconds }, context);
        self.state = State::Stopping;
        self.set_fade(seconds);
    }

    pub(super) fn set_fade(&mut self, seconds: f32) {
        self.fade = Some(seconds.min(self.fade.unwrap_or(seconds)));
    }

    /// Fades the cue's voices out, and keeps its place. It may resume after `seconds`.
    pub(super) fn make_virtual(&mut self, seconds: f32, context: &mut SceneContext) {
        context.fade_note(self.note, STOP_SECONDS);
        self.state = State::Virtual(context.frame.0 + (seconds * context.rate()) as u64);
    }

    pub(super) fn progress(&self, now: Frames) -> Progress {
        let running = if self.is_paused { 0 } else { now.0.saturating_sub(self.played_by) };
        Progress {
            frames: self.played + running as f64 * f64::from(self.ratio()),
            pitch: self.ratio(),
        }
    }

    /// Returns whether a cue that has no voices has got to the end of its sound.
    #[inline]
    pub(super) fn has_run_out(&mut self, context: &mut SceneContext) -> bool {
        if self.length == 0.0 {
            self.length = context.chain.sampler.length_of(&self.sound);
        }
        self.length.is_finite() && self.progress(context.frame).frames >= self.length
    }

    pub(super) fn set_volume(&mut self, volume: Volume, context: &mut SceneContext) {
        self.volume = volume;
        let glide = VoiceChange::CueVolume { volume: self.voice_volume(), seconds: GLIDE_SECONDS };
        self.change_voices(glide, context);
    }

    pub(super) fn set_pitch(&mut self, ratio: f32, context: &mut SceneContext) {
        self.catch_up(context.frame);
        self.pitch.glide(ratio, self.glide_frames(context));
        self.change_voices(VoiceChange::CuePitch(self.ratio()), context);
    }

    pub(super) fn set_low_pass(&mut self, hertz: Option<f32>, context: &mut SceneContext) {
        let frames = self.glide_frames(context);
        self.cutoff = hertz.map(f32::log2).map(|octaves| {
            let mut cutoff = self.cutoff.unwrap_or(Ramp::steady(octaves));
            cutoff.glide(octaves, frames);
            cutoff
        });
        self.change_voices(self.filter(), context);
    }

    /// Pauses or resumes the cue, to match the game's wish and the scene's switches.
    pub(super) fn follow_gates(&mut self, context: &mut SceneContext) {
        let pauses = self.is_paused_by_game || context.gates.should_pause(self.tag);
        if pauses == self.is_paused || matches!(self.state, State::Waiting(_)) {
            return;
        }
        self.catch_up(context.frame);
        self.is_paused = pauses;
        let seconds = if self.glide_frames(context) == 0 { 0.0 } else { PAUSE_SECONDS };
        if pauses {
            // A voice runs on until the end of the block in which its fade ends.
            let fade_end = context.offset() + (seconds * context.rate()).round() as usize;
            let frames =
                if seconds > 0.0 { fade_end.next_multiple_of(BLOCK) - context.offset() } else { 0 };
            self.played += frames as f64 * f64::from(self.ratio());
            self.change_voices(VoiceChange::Pause { seconds }, context);
        } else if self.state == State::Sounding && !context.chain.sampler.is_sounding(self.note) {
            // The voices were stolen during the pause.
            self.make_virtual(0.0, context);
        } else {
            self.change_voices(VoiceChange::Resume { seconds }, context);
        }
    }

    /// Glides the cue to a position. A cue that had none of its own crossfades to a new emitter,
    /// unless there is no room for one.
    pub(super) fn move_to(&mut self, position: Vec3, context: &mut SceneContext) {
        let (now, offset, rate) = (context.frame.0, context.offset(), context.rate());
        let space = &mut context.chain.space;
        if let Some(last) = self.last_moved {
            // The glide lasts as long as the time since the last move, to end as the next one comes.
            let seconds = (now - last) as f32 / rate;
            let seconds = if seconds > LONGEST_STEP_SECONDS { GLIDE_SECONDS } else { seconds };
            let travel =
                if self.first_frame == now { Travel::Placed } else { Travel::Moved(seconds) };
            space.move_route(offset, self.route, position, travel);
        } else {
            let Some(route) = space.hold_position(position, self.route) else { return };
            space.release(std::mem::replace(&mut self.route, route));
            self.distance_gain = 1.0;
            if self.state == State::Sounding && self.first_frame == now {
                // The first voices have not been heard yet, so they go with no fade.
                self.change_voices(VoiceChange::Pause { seconds: 0.0 }, context);
                context.fade_note(self.note, 0.0);
                self.start_voices(None, context);
            } else if self.state == State::Sounding {
                self.make_virtual(0.0, context);
            }
        }
        self.last_moved = Some(now);
    }

    /// Moves the pitch and the filter on by a block. Returns whether either still glides.
    pub(super) fn glide(&mut self, context: &mut SceneContext) -> bool {
        if self.pitch.frames_left().is_some() {
            self.catch_up(context.frame);
            self.pitch.advance(BLOCK as u32);
            self.change_voices(VoiceChange::CuePitch(self.ratio()), context);
        }
        if let Some(cutoff) = self.cutoff.as_mut().filter(|it| it.frames_left().is_some()) {
            cutoff.advance(BLOCK as u32);
            self.change_voices(self.filter(), context);
        }
        self.pitch.frames_left().or(self.cutoff.and_then(|it| it.frames_left())).is_some()
    }

    /// Adapts to a sample rate that is `stretch` times the old one.
    pub(super) fn stretch(&mut self, now: Frames, stretch: f64) {
        self.catch_up(now);
        (self.played, self.length) = (self.played * stretch, self.length * stretch);
    }

    fn catch_up(&mut self, now: Frames) {
        (self.played, self.played_by) = (self.progress(now).frames, now.0);
    }

    /// Returns the frames that a change takes. A cue that has not been heard yet needs none.
    fn glide_frames(&self, context: &SceneContext) -> u32 {
        let is_new = matches!(self.state, State::Waiting(_)) || self.first_frame == context.frame.0;
        if is_new { 0 } else { (GLIDE_SECONDS * context.rate()) as u32 }
    }

    fn ratio(&self) -> f32 {
        self.detune * self.pitch.value()
    }

    fn filter(&self) -> VoiceChange {
        VoiceChange::CueLowPass(self.cutoff.map(|octaves| octaves.value().exp2()))
    }

    pub(super) fn voice_volume(&self) -> Volume {
        Volume::new(self.volume.get() * self.gain * self.distance_gain).unwrap_or(Volume::SILENT)
    }

    fn change_voices(&self, change: VoiceChange, context: &mut SceneContext) {
        context.change(Voices::OfNote(self.note), change);
    }
}
