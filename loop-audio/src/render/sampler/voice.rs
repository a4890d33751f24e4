use std::ops::Range;

use loop_core::{InstrumentId, NoteId, Pan, RecordingId, Volume};

use super::{StemKey, VoiceStart, envelope::Envelope, mixdown::Mixdown, source::Source};
use crate::{
    dsp::{BLOCK, Ramp},
    link::patch::{Lease, PatchZone},
    scene::{Part, Tag},
    spatial::Route,
};

/// One sample sounding for one note.
pub(super) struct Voice {
    pub note: NoteId,
    pub instrument: InstrumentId,
    pub owner: Option<RecordingId>,
    pub choked_by: Option<u32>,
    pub tag: Tag,
    pub source: Source,
    _lease: Lease,
    route: Route,
    /// Its own pitch, and the doppler shift on top of that.
    pitch: f64,
    shift: f32,
    /// The frame of this block that it has been rendered up to.
    rendered: usize,
    envelope: Envelope,
    /// `None` if it ignores its release.
    release_frames: Option<u32>,
    placing: Placing,
    /// The left and right gain, before the envelope.
    sides: [Ramp; 2],
    /// The left and right gain of its next frame.
    gains: [f32; 2],
    /// In a pause `sides` fall to 0, and there it stands still.
    paused: bool,
    /// What `sides` return to after that.
    first_sides: [f32; 2],
}

/// A voice's gain and pan before its owner's are applied.
struct Placing {
    gain: f32,
    /// `None` on an emitter, where it is centred.
    pan: Option<f32>,
    stereo: bool,
}

impl Placing {
    /// A stereo sound is balanced, and a mono one is panned at constant power.
    #[inline]
    fn side_gains(&self, volume: Volume, pan: Pan) -> [f32; 2] {
        let pan = self.pan.map_or(0.0, |own| (own + pan.get()).clamp(-1.0, 1.0));
        [1.0 - pan, 1.0 + pan].map(|share| {
            let side = if self.stereo { share.min(1.0) } else { (share / 2.0).sqrt() };
            side * self.gain * volume.get()
        })
    }
}

impl Voice {
    /// A voice on the round-robin whose turn it is.
    #[inline(always)]
    pub fn new(
        offset: usize,
        start: &VoiceStart,
        zone: &PatchZone,
        lease: &Lease,
        mixdown: &mut Mixdown,
    ) -> Self {
        let (sound, pitch) = (zone.sound(), zone.pitch(start.key));
        let shift = mixdown.mixer.space(start.tag.bus).shift(start.route);
        let velocity = start.velocity.get();
        let touch = 1.0 - zone.velocity_tracking * (1.0 - velocity * velocity);
        let placing = Placing {
            gain: zone.gain * touch * sound.scale(),
            pan: start.route.emitter.is_none().then_some(zone.pan),
            stereo: sound.is_stereo(),
        };
        let sides = placing.side_gains(start.volume, start.pan);
        let envelope = Envelope::new(mixdown.frames(zone.attack));
        let obeys_release = sound.loops() || (start.sustained && !zone.one_shot);
        Self {
            note: start.note,
            instrument: start.instrument,
            owner: start.owner,
            choked_by: zone.choked_by,
            tag: start.tag,
            source: Source::new(sound, pitch * f64::from(shift), mixdown),
            _lease: lease.clone(),
            route: start.route,
            pitch,
            shift,
            rendered: offset,
            gains: sides.map(|side| side * envelope.level()),
            envelope,
            release_frames: obeys_release.then(|| mixdown.frames(zone.release)),
            placing,
            sides: sides.map(Ramp::steady),
            paused: false,
            first_sides: sides,
        }
    }

    pub fn release(&mut self, offset: usize, mixdown: &mut Mixdown) {
        if let Some(frames) = self.release_frames {
            self.fade_out(offset, frames, mixdown);
        }
    }

    /// Reaches silence within `frames` of `offset`.
    pub fn fade_out(&mut self, offset: usize, frames: u32, mixdown: &mut Mixdown) {
        self.render_to(offset, mixdown);
        self.envelope.fade_out(frames.max(mixdown.shortest_fade()), mixdown.shortest_fade());
    }

    pub fn glide(
        &mut self,
        offset: usize,
        volume: Volume,
        pan: Pan,
        frames: u32,
        mixdown: &mut Mixdown,
    ) {
        self.render_to(offset, mixdown);
        let gains = self.placing.side_gains(volume, pan);
        self.sides.iter_mut().zip(gains).for_each(|(side, gain)| side.glide(gain, frames.max(1)));
    }

    /// Pauses or resumes within `frames` of `offset`.
    pub fn set_paused(&mut self, offset: usize, paused: bool, frames: u32, mixdown: &mut Mixdown) {
        self.render_to(offset, mixdown);
        self.paused = paused;
        let gains = if paused { [0.0; 2] } else { self.first_sides };
        self.sides.iter_mut().zip(gains).for_each(|(side, gain)| side.glide(gain, frames));
        self.update_gains();
    }

    /// Adds its frames up to `offset` to the mixdown.
    fn render_to(&mut self, offset: usize, mixdown: &mut Mixdown) {
        let offset = offset.min(BLOCK);
        if self.stands_still() {
            self.rendered = self.rendered.max(offset);
            // Its emitter must not be given to another meanwhile.
            return mixdown.mixer.space(self.tag.bus).open(offset, self.route);
        }
        if self.is_steady() && self.rendered < offset {
            let (gains, frames) = (self.gains..self.gains, self.rendered..offset);
            self.play(gains, frames, mixdown);
            self.rendered = offset;
        }
        while self.rendered < offset && !self.has_ended() {
            // Gains move in straight lines, so each stretch ends at the envelope's next corner.
            let corner = self.envelope.frames_to_corner().unwrap_or(u32::MAX);
            let count = corner.min((offset - self.rendered) as u32);
            let frames = self.rendered..self.rendered + count as usize;
            self.rendered = frames.end;

            let from = self.gains;
            self.envelope.advance(count);
            self.sides.iter_mut().for_each(|side| side.advance(count));
            self.update_gains();
            let gains = from..self.gains;
            self.play(gains, frames, mixdown);
        }
    }

    #[inline(always)]
    fn play(&mut self, gains: Range<[f32; 2]>, frames: Range<usize>, mixdown: &mut Mixdown) {
        if mixdown.stems.is_some() && self.route.emitter.is_none() && self.tag.bus == Tag::NOTES.bus
        {
            self.play_into_stem(gains.clone(), frames.clone(), mixdown);
        }
        let (resampler, input) = (&mut mixdown.resampler, mixdown.mixer.input(self.tag.bus));
        input.used = true;
        let block = self.route.emitter.map_or(&mut input.block, |slot| input.space.block(slot));
        self.source.play(gains, frames.clone(), resampler, block);
        self.source.advance(frames.len());
    }

    /// Playing it twice keeps the mix the same bits with stems as without.
    #[cold]
    fn play_into_stem(&self, gains: Range<[f32; 2]>, frames: Range<usize>, mixdown: &mut Mixdown) {
        let key = match self.tag.part {
            Part::Notes => StemKey::Notes(self.owner, self.instrument),
            _ => StemKey::Bus(self.tag.bus),
        };
        if let Some(block) = mixdown.stems.as_mut().and_then(|stems| stems.block(key)) {
            self.source.play(gains, frames, &mut mixdown.resampler, block);
        }
    }

    /// Adds the rest of this block, and says whether it will sound in the next.
    #[inline(always)]
    pub fn finish_block(&mut self, mixdown: &mut Mixdown) -> bool {
        // The usual case has code of its own, in which the frames are constants.
        if self.rendered == 0 && self.is_steady() && !self.paused {
            self.play(self.gains..self.gains, 0..BLOCK, mixdown);
        } else {
            self.render_to(BLOCK, mixdown);
        }
        self.rendered = 0;
        let ended = self.has_ended() || (self.stands_still() && self.is_fading());
        if ended {
            self.source.close(mixdown);
        } else if self.route.emitter.is_some() {
            self.follow_shift(mixdown);
        }
        !ended
    }

    fn follow_shift(&mut self, mixdown: &mut Mixdown) {
        let shift = mixdown.mixer.space(self.tag.bus).shift(self.route);
        if std::mem::replace(&mut self.shift, shift) != shift {
            self.retune(mixdown);
        }
    }

    fn retune(&mut self, mixdown: &Mixdown) {
        self.source.retune(self.pitch * f64::from(self.shift), mixdown);
    }

    /// Keeps its pitch and its times now that a second has `stretch` times the frames.
    pub fn enter_rate(&mut self, stretch: f32, mixdown: &Mixdown) {
        self.retune(mixdown);
        self.envelope.stretch(stretch);
        self.sides.iter_mut().for_each(|side| side.stretch(stretch));
        self.release_frames = self.release_frames.map(|frames| (frames as f32 * stretch) as u32);
    }

    pub fn is_fading(&self) -> bool {
        self.envelope.is_fading()
    }

    /// The greatest level that it can still reach.
    pub fn loudness(&self) -> f32 {
        let gain = self.sides[0].value().abs().max(self.sides[1].value().abs());
        gain * self.envelope.fade_level() * self.source.peak_ahead()
    }

    #[inline]
    fn has_ended(&self) -> bool {
        self.envelope.has_ended() || self.source.has_finished()
    }

    fn stands_still(&self) -> bool {
        self.paused && self.sides[0].frames_left().is_none()
    }

    fn is_steady(&self) -> bool {
        self.envelope.frames_to_corner().is_none() && self.sides[0].frames_left().is_none()
    }

    fn update_gains(&mut self) {
        let level = self.envelope.level();
        self.gains = self.sides.map(|side| side.value() * level);
    }
}
