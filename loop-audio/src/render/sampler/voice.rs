use std::{ops::Range, sync::Arc};

use loop_core::{InstrumentId, NoteId, Pan, RecordingId, Volume};

use super::{
    StemKey, VoiceStart,
    bus::Bus,
    cursor::{Cursor, Supply},
    envelope::Envelope,
};
use crate::{
    dsp::{BLOCK, ExactWave, Playhead, Ramp, Wave},
    link::patch::{Lease, PatchZone, Sound},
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
    source: Source,
    _lease: Lease,
    route: Route,
    playhead: Playhead,
    /// Its own pitch, and the doppler shift on top of that.
    pitch: f64,
    shift: f32,
    /// The frame of this block that it has been rendered up to.
    rendered: usize,
    envelope: Envelope,
    /// `None` if it ignores its release.
    release_frames: Option<u32>,
    /// The gain and pan before its owner's are applied.
    own_gain: f32,
    own_pan: f32,
    /// The left and right gain, before the envelope.
    sides: [Ramp; 2],
    /// The left and right gain of its next frame.
    gains: [f32; 2],
    /// Whether it is paused: `sides` fall to 0, and there it stands still.
    held: bool,
    /// What `sides` return to after that.
    first_sides: [f32; 2],
}

enum Source {
    Wave(Arc<Wave>),
    Stream(Cursor),
    /// With its position, which is finer than a playhead's.
    Exact(Arc<ExactWave>, f64),
}

impl Source {
    /// A playhead on its first frame.
    fn playhead(&self, pitch: f64, bus: &Bus) -> Playhead {
        match self {
            Self::Wave(wave) => bus.resampler.playhead(wave, pitch),
            Self::Stream(cursor) => {
                bus.resampler.chunk_playhead(&cursor.stream.head[0], pitch, bus.horizon())
            }
            Self::Exact(..) => Playhead::default(),
        }
    }
}

impl Voice {
    /// A voice on the zone's next round-robin.
    pub fn new(
        offset: usize,
        start: &VoiceStart,
        zone: &mut PatchZone,
        pitch: f64,
        lease: Lease,
        bus: &mut Bus,
    ) -> Option<Self> {
        let sound = &zone.sounds[zone.turn.checked_rem(zone.sounds.len() as u64)? as usize];
        zone.turn += 1;
        let (source, loops, scale) = match sound {
            Sound::Resident(wave) => (Source::Wave(Arc::clone(wave)), wave.loops(), wave.scale()),
            Sound::Streamed(stream) => {
                // Each chunk applies its own scale.
                (Source::Stream(Cursor::new(stream)), stream.length().is_none(), 1.0)
            }
            Sound::Exact(wave) => (Source::Exact(Arc::clone(wave), 0.0), wave.loops(), 1.0),
        };
        let shift = bus.mixer.space(start.tag.bus).shift(start.route);
        let playhead = source.playhead(pitch * f64::from(shift), bus);
        let velocity = start.velocity.get();
        let touch = 1.0 - zone.velocity_tracking * (1.0 - velocity * velocity);
        let obeys_release = loops || (start.sustained && !zone.one_shot);
        let mut voice = Self {
            note: start.note,
            instrument: start.instrument,
            owner: start.owner,
            choked_by: zone.choked_by,
            tag: start.tag,
            source,
            _lease: lease,
            route: start.route,
            playhead,
            pitch,
            shift,
            rendered: offset,
            envelope: Envelope::new(bus.frames(zone.attack)),
            release_frames: obeys_release.then(|| bus.frames(zone.release)),
            own_gain: zone.gain * touch * scale,
            own_pan: zone.pan,
            sides: [Ramp::steady(0.0); 2],
            gains: [0.0; 2],
            held: false,
            first_sides: [0.0; 2],
        };
        voice.first_sides = voice.side_gains(start.volume, start.pan);
        voice.sides = voice.first_sides.map(Ramp::steady);
        voice.update_gains();
        Some(voice)
    }

    pub fn release(&mut self, offset: usize, bus: &mut Bus) {
        if let Some(frames) = self.release_frames {
            self.fade_out(offset, frames, bus);
        }
    }

    /// Reaches silence within `frames` of `offset`.
    pub fn fade_out(&mut self, offset: usize, frames: u32, bus: &mut Bus) {
        self.render_to(offset, bus);
        self.envelope.fade_out(frames.max(bus.shortest_fade()), bus.shortest_fade());
    }

    pub fn glide(&mut self, offset: usize, volume: Volume, pan: Pan, frames: u32, bus: &mut Bus) {
        self.render_to(offset, bus);
        let gains = self.side_gains(volume, pan);
        self.sides.iter_mut().zip(gains).for_each(|(side, gain)| side.glide(gain, frames.max(1)));
    }

    /// Pauses or resumes within `frames` of `offset`.
    pub fn hold(&mut self, offset: usize, held: bool, frames: u32, bus: &mut Bus) {
        self.render_to(offset, bus);
        self.held = held;
        let gains = if held { [0.0; 2] } else { self.first_sides };
        self.sides.iter_mut().zip(gains).for_each(|(side, gain)| side.glide(gain, frames));
        self.update_gains();
    }

    /// Adds its frames up to `offset` to the bus.
    #[inline]
    pub fn render_to(&mut self, offset: usize, bus: &mut Bus) {
        let offset = offset.min(BLOCK);
        if self.stands_still() {
            self.rendered = self.rendered.max(offset);
            // Its emitter must not be given to another meanwhile.
            return bus.mixer.space(self.tag.bus).open(offset, self.route);
        }
        if self.is_steady() && self.rendered < offset {
            let (gains, frames) = (self.gains..self.gains, self.rendered..offset);
            self.play(gains, frames, bus);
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
            self.play(gains, frames, bus);
        }
    }

    #[inline(always)]
    fn play(&mut self, gains: Range<[f32; 2]>, frames: Range<usize>, bus: &mut Bus) {
        if bus.stems.is_some() && self.route.emitter.is_none() && self.tag.bus == Tag::NOTES.bus {
            self.play_into_stem(gains.clone(), frames.clone(), bus);
        }
        let (resampler, input) = (&mut bus.resampler, bus.mixer.input(self.tag.bus));
        input.used = true;
        let block = self.route.emitter.map_or(&mut input.block, |slot| input.space.block(slot));
        match &mut self.source {
            Source::Wave(wave) => resampler.play(wave, &mut self.playhead, gains, frames, block),
            Source::Stream(cursor) => {
                cursor.play(self.playhead, gains, frames.clone(), resampler, block);
                cursor.advance(&mut self.playhead, frames.len());
            }
            Source::Exact(wave, position) => {
                let step = wave.step(self.pitch * f64::from(self.shift), bus.rate);
                *position = wave.play(*position, step, gains, frames, block);
            }
        }
    }

    /// Playing it twice keeps the mix the same bits with stems as without.
    #[cold]
    fn play_into_stem(&self, gains: Range<[f32; 2]>, frames: Range<usize>, bus: &mut Bus) {
        let key = match self.tag.part {
            Part::Notes => StemKey::Notes(self.owner, self.instrument),
            _ => StemKey::Bus(self.tag.bus),
        };
        let Some(block) = bus.stems.as_mut().and_then(|stems| stems.block(key)) else { return };
        let (resampler, mut playhead) = (&mut bus.resampler, self.playhead);
        match &self.source {
            Source::Wave(wave) => resampler.play(wave, &mut playhead, gains, frames, block),
            Source::Stream(cursor) => cursor.play(playhead, gains, frames, resampler, block),
            Source::Exact(wave, position) => {
                let step = wave.step(self.pitch * f64::from(self.shift), bus.rate);
                wave.play(*position, step, gains, frames, block);
            }
        }
    }

    /// Moves on to the next block, and says whether it will sound there.
    #[inline]
    pub fn begin_block(&mut self, bus: &mut Bus) -> bool {
        self.rendered = 0;
        let ended = self.has_ended() || (self.stands_still() && self.is_fading());
        if ended {
            self.end(bus);
        } else if self.route.emitter.is_some() {
            self.follow_shift(bus);
        }
        !ended
    }

    fn follow_shift(&mut self, bus: &mut Bus) {
        let shift = bus.mixer.space(self.tag.bus).shift(self.route);
        if std::mem::replace(&mut self.shift, shift) != shift {
            self.retune(bus);
        }
    }

    fn retune(&mut self, bus: &Bus) {
        let model = self.source.playhead(self.pitch * f64::from(self.shift), bus);
        bus.resampler.retune(&mut self.playhead, model);
    }

    /// Call it before the bus changes its rate: the filter's length changes too.
    pub fn leave_rate(&mut self, bus: &Bus) {
        bus.resampler.unfilter(&mut self.playhead);
    }

    /// Keeps its pitch and its times now that a second has `stretch` times the frames.
    pub fn enter_rate(&mut self, stretch: f32, bus: &Bus) {
        self.retune(bus);
        self.envelope.stretch(stretch);
        self.sides.iter_mut().for_each(|side| side.stretch(stretch));
        self.release_frames = self.release_frames.map(|frames| (frames as f32 * stretch) as u32);
    }

    /// Gives back what must not be freed here. Call it before the voice is dropped.
    pub fn end(&mut self, bus: &mut Bus) {
        if let Source::Stream(cursor) = &mut self.source {
            cursor.close(&mut bus.feeds);
        }
    }

    pub fn is_streamed(&self) -> bool {
        matches!(self.source, Source::Stream(_))
    }

    /// Whether it has what the next block needs.
    pub fn supply(&mut self, bus: &mut Bus) -> Supply {
        let Source::Stream(cursor) = &mut self.source else { return Supply::Ready };
        cursor.supply(&self.playhead, bus.horizon(), bus.rate, &mut bus.feeds)
    }

    /// Fades on the last frames that it has.
    pub fn starve(&mut self, bus: &mut Bus) {
        if let Source::Stream(cursor) = &mut self.source {
            cursor.starved = true;
        }
        self.fade_out(0, 0, bus);
    }

    pub fn is_fading(&self) -> bool {
        self.envelope.is_fading()
    }

    /// The greatest level that it can still reach.
    pub fn loudness(&self) -> f32 {
        let gain = self.sides[0].value().abs().max(self.sides[1].value().abs());
        let peak = match &self.source {
            Source::Wave(wave) => self.playhead.peak_ahead(wave),
            Source::Stream(cursor) => cursor.peak_ahead(),
            Source::Exact(wave, _) => wave.peak(),
        };
        gain * self.envelope.fade_level() * peak
    }

    fn has_ended(&self) -> bool {
        self.envelope.has_ended()
            || match &self.source {
                Source::Wave(wave) => self.playhead.has_finished(wave),
                Source::Stream(cursor) => cursor.has_finished(&self.playhead),
                Source::Exact(wave, position) => wave.has_finished(*position),
            }
    }

    fn stands_still(&self) -> bool {
        self.held && self.sides[0].frames_left().is_none()
    }

    fn is_steady(&self) -> bool {
        self.envelope.frames_to_corner().is_none() && self.sides[0].frames_left().is_none()
    }

    fn update_gains(&mut self) {
        let level = self.envelope.level();
        self.gains = self.sides.map(|side| side.value() * level);
    }

    /// A stereo wave is balanced, and a mono one is panned at constant power. On an emitter,
    /// either is centred.
    fn side_gains(&self, volume: Volume, pan: Pan) -> [f32; 2] {
        let pan = (self.own_pan + pan.get()).clamp(-1.0, 1.0);
        let pan = if self.route.emitter.is_some() { 0.0 } else { pan };
        let stereo = match &self.source {
            Source::Wave(wave) => wave.is_stereo(),
            Source::Stream(cursor) => cursor.stream.head[0].is_stereo(),
            Source::Exact(wave, _) => wave.is_stereo(),
        };
        [1.0 - pan, 1.0 + pan].map(|share| {
            let side = if stereo { share.min(1.0) } else { (share / 2.0).sqrt() };
            side * self.own_gain * volume.get()
        })
    }
}
