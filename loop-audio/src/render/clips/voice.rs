//! One unbroken read of a clip's audio, with a fade at each end.

use std::ops::Range;

use loop_core::{Bus, Frames, InputHistory, Param, PlayedClip, RecordingId};

use super::{
    CROSSFADE_SECONDS,
    reader::{FASTEST_STEP, Reader, Source},
};
use crate::{
    dsp::{
        BLOCK, JOINT_FRAMES, Kernel, MixTarget, Ramp, Row, is_smooth_joint, mix, pan_gains,
        smooth_step,
    },
    link::{Part, Tag},
    prepared::StretchedAudio,
    render::{mixer::StemKey, sampler::Outputs, space::Route},
};

/// A voice that cannot keep up with its clip jumps once it is this far from its place.
const DRIFT_SECONDS: f64 = 0.004;
/// Two places that are this many frames apart count as the same, because each has been rounded.
const ROUNDING_FRAMES: f64 = 2.0;

/// What a voice needs to know of the player.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub rate: u32,
    pub copies: &'a [StretchedAudio],
    pub history: Option<&'a InputHistory>,
}

#[derive(Clone)]
pub(super) struct ClipVoice {
    pub tag: Tag,
    recording: Option<RecordingId>,
    route: Route,
    state: State,
    /// The clip's own audio. The reader may have a stretched copy of it.
    original: Source,
    transpose: i16,
    place: Place,
    reader: Reader,
    /// The frames of the reader's source for each second of the original.
    frames_a_second: f64,
    /// The seconds by which the voice may be out from its clip.
    tolerance: f64,
    fade_in: Range<i64>,
    fade_out: Range<i64>,
    gains: [Ramp; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The voice has been started by the list that is being received.
    New,
    /// That list has the voice's clip in it.
    Listed,
    Leading,
    Ending,
}

/// The second of the original that should be playing, as time passes.
#[derive(Clone, Copy)]
struct Place {
    frame: i64,
    second: f64,
    /// The seconds of the original for each frame of the output.
    step: f64,
}

impl Place {
    #[inline(always)]
    fn second_at(self, frame: i64) -> f64 {
        self.second + (frame - self.frame) as f64 * self.step
    }
}

impl Context<'_> {
    fn frames(self, seconds: f64) -> i64 {
        (seconds * f64::from(self.rate)) as i64
    }

    /// Returns the copy whose speed is nearest to a clip's, unless the original is nearer.
    fn best_copy(&self, original: &Source, clip: &PlayedClip) -> Option<&StretchedAudio> {
        let Source::Audio(audio) = original else { return None };
        let distance = |speed: f64| (speed / clip.speed.abs()).max(clip.speed.abs() / speed);
        let is_plain = clip.transpose == 0 && audio.rate() == self.rate;
        let suits = |StretchedAudio { stretch, .. }: &&StretchedAudio| {
            stretch.original.is_clone_of(audio)
                && (stretch.transpose, stretch.rate) == (clip.transpose, self.rate)
                && !(is_plain && distance(1.0) <= distance(stretch.speed))
        };
        self.copies
            .iter()
            .filter(suits)
            .min_by(|a, b| distance(a.stretch.speed).total_cmp(&distance(b.stretch.speed)))
    }
}

impl ClipVoice {
    /// Makes a voice that starts a clip on a frame, and fades in.
    pub fn new(
        frame: Frames,
        clip: &PlayedClip,
        (tag, route): (Tag, Route),
        context: Context,
    ) -> Self {
        let (frame, rate) = (frame.0 as i64, f64::from(context.rate));
        let original = Source::new(clip.source, context.history);
        let (own_rate, _, channels) = original.format();
        let (source, frames_a_second, step) = match context.best_copy(&original, clip) {
            Some(it) => (Source::Audio(it.copy.clone()), rate / it.stretch.speed, 1.0),
            None => {
                let step = (f64::from(clip.transpose) / 12.0).exp2() * f64::from(own_rate) / rate;
                (original.clone(), own_rate.into(), step.min(FASTEST_STEP))
            }
        };
        let position = nearest_frame(clip.second * frames_a_second, clip.speed);
        let pan = if route.emitter.is_some() { 0.0 } else { clip.pan.get() };
        Self {
            tag,
            recording: Some(clip.recording),
            route,
            state: State::New,
            original,
            transpose: clip.transpose,
            place: Place { frame, second: clip.second, step: clip.speed / rate },
            reader: Reader { source, position, anchor: frame, step: step.copysign(clip.speed) },
            frames_a_second,
            tolerance: clip.tolerance,
            fade_in: frame..frame + context.frames(CROSSFADE_SECONDS),
            fade_out: i64::MAX..i64::MAX,
            gains: pan_gains(pan, channels == 2).map(|gain| Ramp::steady(gain * clip.volume.get())),
        }
    }

    /// Makes a voice that plays a whole source frame for frame, and follows no clip.
    pub fn once(frame: Frames, source: Source) -> Self {
        let (frame, (rate, frames, _)) = (frame.0 as i64, source.format());
        let end = frame + frames as i64;
        Self {
            tag: Tag::NOTES,
            recording: None,
            route: Route::default(),
            state: State::Ending,
            original: source.clone(),
            transpose: 0,
            place: Place { frame, second: 0.0, step: f64::from(rate).recip() },
            reader: Reader { source, position: 0.0, anchor: frame, step: 1.0 },
            frames_a_second: rate.into(),
            tolerance: 0.0,
            fade_in: frame..frame,
            fade_out: end..end,
            gains: [Ramp::steady(1.0); 2],
        }
    }

    pub fn order(&self) -> (bool, Option<RecordingId>, Option<i64>) {
        (self.tag.part == Part::Soundtrack, self.recording, self.original.input_frame())
    }

    pub fn is_new(&self) -> bool {
        self.state == State::New
    }

    /// Returns whether the list that has just ended lacks this voice's clip.
    pub fn is_left_out(&self) -> bool {
        self.state == State::Leading
    }

    pub fn has_source_of(&self, other: &Self) -> bool {
        self.original.is_same(&other.original)
    }

    pub fn sounds_after(&self, frame: Frames) -> bool {
        self.fade_out.end > frame.0 as i64
    }

    /// Returns whether this voice is already playing what a new voice would.
    pub fn is_in_step_with(&self, new: &Self, context: Context) -> bool {
        let (own, other) = (self.place, new.place);
        let frame_seconds = own.step.abs().max(f64::from(context.rate).recip());
        self.state == State::Leading
            && self.has_source_of(new)
            && (self.transpose, self.route.emitter, own.step < 0.0)
                == (new.transpose, new.route.emitter, other.step < 0.0)
            && (own.second_at(other.frame) - other.second).abs()
                <= (ROUNDING_FRAMES * frame_seconds).max(new.tolerance)
    }

    /// Takes on the speed and the mix of a new voice that is in step with this one. If that voice
    /// has a better copy, it is returned to take over the lead.
    pub fn follow(&mut self, new: Self, context: Context) -> Option<Self> {
        if !self.reader.source.is_same(&new.reader.source) {
            self.fade_out(new.place.frame, context.frames(CROSSFADE_SECONDS));
            return Some(Self { state: State::Listed, ..new });
        }
        if self.place.step != new.place.step {
            self.place = new.place;
        }
        let frames = context.frames(Param::Volume.spec().glide_seconds.into()) as u32;
        let changed =
            self.gains.iter_mut().zip(new.gains).filter(|(own, new)| own.target() != new.target());
        changed.for_each(|(own, new)| own.glide(new.target(), frames));
        (self.original, self.reader.source, self.state) =
            (new.original, new.reader.source, State::Listed);
        None
    }

    /// Ends this voice where `next` begins. They are crossfaded unless they join smoothly.
    pub fn hand_over(&mut self, next: &mut Self, frame: Frames, context: Context) {
        let frame = frame.0 as i64;
        let is_smooth = (0..2).all(|it| {
            is_smooth_joint(&self.before(it, frame, context), &next.after(it, frame, context))
        });
        let frames = if is_smooth { 0 } else { context.frames(CROSSFADE_SECONDS) };
        self.fade_out(frame, frames);
        (next.fade_in, next.state) = (frame..frame + frames, State::Listed);
    }

    /// Ends a voice that no other takes over from.
    pub fn end(&mut self, frame: Frames, context: Context) {
        let frame = frame.0 as i64;
        let is_smooth =
            (0..2).all(|it| is_smooth_joint(&self.before(it, frame, context), &[0.0; _]));
        self.fade_out(frame, if is_smooth { 0 } else { context.frames(CROSSFADE_SECONDS) });
    }

    /// Makes a voice the leader once its list has ended. One that begins out of silence keeps its
    /// attack, unless that would click.
    pub fn settle(&mut self, context: Context) {
        let start = self.fade_in.start;
        if self.is_new()
            && (0..2).all(|it| is_smooth_joint(&[0.0; _], &self.after(it, start, context)))
        {
            self.fade_in.end = start;
        }
        if self.state != State::Ending {
            self.state = State::Leading;
        }
    }

    /// Fades out over `seconds`, or sooner if the audio ends before then.
    pub fn fade_out_within_audio(&mut self, frame: Frames, seconds: f64, context: Context) {
        let (frame, Reader { source, step, .. }) = (frame.0 as i64, &self.reader);
        let end = if *step < 0.0 { 0.0 } else { source.format().1 as f64 };
        let left = ((end - self.reader.position_at(frame)) / step).max(0.0) as i64;
        if self.state != State::Ending {
            self.fade_out(frame, context.frames(seconds.max(CROSSFADE_SECONDS)).min(left));
        }
    }

    /// If the voice has drifted from its clip's place, returns the voice that takes over.
    #[inline]
    pub fn catch_up(&mut self, first: Frames, context: Context) -> Option<Self> {
        let (frame, step) = (first.0 as i64, self.reader.step);
        let wanted = self.place.second_at(frame) * self.frames_a_second;
        let (error, error_step) = (
            self.reader.position_at(frame) - wanted,
            step - self.place.step * self.frames_a_second,
        );
        // A voice that keeps pace can be held to its exact place.
        let keeps_pace = error_step.abs() * f64::from(context.rate) < 1.0;
        let slack =
            if keeps_pace { 0.0 } else { DRIFT_SECONDS * f64::from(context.rate) * step.abs() };
        if error.abs() <= slack + 2.0 * ROUNDING_FRAMES
            || self.state != State::Leading
            || frame < self.fade_in.end
        {
            return None;
        }
        // The new voice starts with the opposite error, which doubles the time until the next jump.
        let position = nearest_frame(wanted - slack.copysign(error_step), step);
        let frames = context.frames(CROSSFADE_SECONDS);
        let reader = Reader { position, anchor: frame, ..self.reader.clone() };
        let next = Self { reader, fade_in: frame..frame + frames, ..self.clone() };
        self.fade_out(frame, frames);
        Some(next)
    }

    #[inline(always)]
    pub fn render(
        &mut self,
        kernel: impl Kernel,
        first: Frames,
        context: Context,
        rows: &mut [Row; 2],
        outputs: &mut Outputs,
    ) {
        let (first, rows) = (first.0 as i64, &mut rows[..self.reader.source.format().2]);
        let is_fading = first < self.fade_in.end || first + BLOCK as i64 > self.fade_out.start;
        for (channel, row) in rows.iter_mut().enumerate() {
            match self.reader.plain_block(channel, first) {
                Some(block) => *row = *block,
                None => self.reader.read(channel, first, context.history, row),
            }
            if is_fading {
                let gain = |frame| rise(&self.fade_in, frame) * (1.0 - rise(&self.fade_out, frame));
                row.iter_mut().zip(first..).for_each(|(sample, frame)| *sample *= gain(frame));
            }
        }
        let start = self.gains.map(|gain| gain.value());
        self.gains.iter_mut().for_each(|gain| gain.advance(BLOCK as u32));
        let gains = start..self.gains.map(|gain| gain.value());

        outputs.space.open(self.tag.bus, 0, self.route);
        mix(kernel, rows, gains.clone(), 0..BLOCK, outputs.block(self.tag.bus, self.route));
        // The mixer makes the stems of the emitters and of the other buses.
        let has_stem = self.tag.bus == Bus::Instruments && self.route.emitter.is_none();
        let stems = outputs.stems.as_mut().filter(|_| has_stem);
        if let Some(stem) = stems.and_then(|it| it.block(StemKey::Audio(self.recording))) {
            mix(kernel, rows, gains, 0..BLOCK, MixTarget::Stereo(stem));
        }
    }

    fn fade_out(&mut self, frame: i64, frames: i64) {
        (self.fade_out, self.state) = (frame..frame + frames, State::Ending);
    }

    fn before(&self, channel: usize, frame: i64, context: Context) -> [f32; JOINT_FRAMES] {
        self.after(channel, frame - JOINT_FRAMES as i64, context)
    }

    fn after(&self, channel: usize, frame: i64, context: Context) -> [f32; JOINT_FRAMES] {
        let mut samples = [0.0; _];
        self.reader.read(channel, frame, context.history, &mut samples);
        samples
    }
}

/// Returns the frame that is read first from a position. Backwards, that is the frame before it.
fn nearest_frame(position: f64, step: f64) -> f64 {
    position.round().clamp(-1e15, 1e15) - if step < 0.0 { 1.0 } else { 0.0 }
}

/// Returns a gain that rises smoothly from 0 to 1 over some frames.
fn rise(frames: &Range<i64>, frame: i64) -> f32 {
    if frame >= frames.end || frame < frames.start {
        return (frame >= frames.end).into();
    }
    smooth_step((frame - frames.start) as f32 / (frames.end - frames.start) as f32)
}
