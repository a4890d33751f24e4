//! The listener and every emitter, on the audio thread. Once made, it allocates and frees nothing.

#![deny(clippy::disallowed_types, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

use glam::{Quat, Vec3};
use loop_core::{InstrumentId, RecordingId};

use super::{
    Acoustics, EMITTERS, EmitterId, Hrtf, Route, Slot, Travel,
    binaural::{Decoder, Field},
    emitter::{Easing, Emitter},
    motion::{Head, Motion},
    routes::Routes,
};
use crate::dsp::{BLOCK, InstructionSet, Kernel, StereoBlock, Task};

/// After a switch between speakers and headphones both run, until the old one is 170 dB down.
const CROSSFADE_SECONDS: f64 = 20.0 * Easing::GAIN_SECONDS as f64;

/// What the game can change.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SpaceChange {
    Add(EmitterId, Vec3),
    Emitter(EmitterId, Vec3, Travel),
    Listener(Vec3, Quat, Travel),
    Acoustics(Acoustics),
    Instrument(InstrumentId, Option<EmitterId>),
    Doppler(InstrumentId, Option<bool>),
    Recording(RecordingId, Option<EmitterId>),
    ForgetRecordings,
}

pub(crate) struct Space {
    /// It grows within its capacity, as slots are first needed.
    emitters: Vec<Emitter>,
    /// By id. One that has never been used is past the end of `emitters`.
    slots: Box<[Slot]>,
    free: Vec<Slot>,
    orphan_room: usize,
    /// The order in which they are mixed.
    sounding: Vec<Slot>,
    routes: Routes,
    head: Head,
    acoustics: Acoustics,
    /// The seconds of output before this block, and in one frame.
    now: f64,
    frame_seconds: f64,
    crossfade_end: f64,
    easing: Easing,
    field: Box<Field>,
    decoder: Decoder,
    /// The blocks for which the decoder still has to run.
    ringing: usize,
    instruction_set: InstructionSet,
}

impl Space {
    /// Each of `voices` may outlive its emitter, and so needs a slot.
    pub fn new(rate: u32, voices: usize) -> Self {
        let capacity = EMITTERS + voices;
        Self {
            emitters: Vec::with_capacity(capacity),
            slots: vec![Slot(u16::MAX); EMITTERS].into(),
            free: Vec::with_capacity(capacity),
            orphan_room: voices,
            sounding: Vec::with_capacity(capacity),
            routes: Routes::new(),
            head: Head::default(),
            acoustics: Acoustics::default(),
            now: 0.0,
            frame_seconds: f64::from(rate).recip(),
            crossfade_end: 0.0,
            easing: Easing::new(rate),
            field: Box::new(Field([[0.0; _]; _])),
            decoder: Decoder::new(Hrtf::default().filters(), rate),
            ringing: 0,
            instruction_set: InstructionSet::best(),
        }
    }

    /// It allocates.
    pub fn set_rate(&mut self, rate: u32) {
        (self.frame_seconds, self.easing) = (f64::from(rate).recip(), Easing::new(rate));
        self.decoder = Decoder::new(self.decoder.table(), rate);
    }

    pub fn set_hrtf(&mut self, hrtf: &Hrtf) {
        self.decoder.set_table(hrtf.filters());
    }

    /// Makes a change `offset` frames into the block.
    pub fn change(&mut self, offset: usize, change: SpaceChange) {
        let now = self.time(offset);
        match change {
            SpaceChange::Add(id, position) => self.add(id, position),
            SpaceChange::Emitter(id, to, travel) => {
                self.emitter(self.slots[usize::from(id.0)]).motion.go(to, travel, now);
            }
            SpaceChange::Listener(to, facing, travel) => self.head.go(to, facing, travel, now),
            SpaceChange::Acoustics(acoustics) => {
                if acoustics.headphones != self.acoustics.headphones && !self.sounding.is_empty() {
                    self.crossfade_end = now + CROSSFADE_SECONDS;
                }
                self.acoustics = acoustics;
            }
            SpaceChange::Instrument(id, emitter) => {
                self.routes.instruments[usize::from(id.0)] = emitter;
            }
            SpaceChange::Doppler(id, on) => self.routes.doppler[usize::from(id.0)] = on,
            SpaceChange::Recording(id, emitter) => self.routes.set_recording(id, emitter),
            SpaceChange::ForgetRecordings => self.routes.recordings.clear(),
        }
    }

    /// Where a note goes. Unless the game has chosen, only an unpitched one shifts.
    pub fn route(
        &self,
        instrument: InstrumentId,
        owner: Option<RecordingId>,
        pitched: bool,
    ) -> Route {
        let emitter = self.routes.emitter(instrument, owner);
        let doppler = self.routes.doppler[usize::from(instrument.0)].unwrap_or(!pitched);
        Route { emitter: emitter.map(|id| self.slots[usize::from(id.0)]), doppler }
    }

    /// The way to an emitter, for a cue.
    pub fn route_to(&self, id: EmitterId) -> Route {
        Route { emitter: Some(self.slots[usize::from(id.0)]), doppler: true }
    }

    /// An open route to a point level with the listener, which lasts as long as it sounds. If there
    /// is no room for one, it is plain stereo.
    pub fn scatter(&mut self, offset: usize, radians: f32, metres: f32) -> Route {
        let Some(room) = self.orphan_room.checked_sub(1) else { return Route::default() };
        self.orphan_room = room;
        let away = Vec3::new(radians.sin(), 0.0, -radians.cos()) * metres;
        let ears = self.head.ears(self.time(offset));
        let position = ears.position + away / self.acoustics.distance_scale;
        let slot = self.vacant_slot();
        let emitter = self.emitter(slot);
        (emitter.motion, emitter.orphaned) = (Motion::at(position), true);
        let route = Route { emitter: Some(slot), doppler: false };
        self.open(offset, route);
        route
    }

    /// The gain at a distance in the game's units.
    pub fn gain_at(&self, distance: f32) -> f32 {
        self.acoustics.gain(distance * self.acoustics.distance_scale)
    }

    /// Readies a route for a voice that starts `offset` frames into the block.
    pub fn open(&mut self, offset: usize, route: Route) {
        let Some(slot) = route.emitter else { return };
        let now = self.time(offset);
        let emitter = &mut self.emitters[usize::from(slot.0)];
        emitter.used = true;
        if !emitter.sounding {
            emitter.wake(&self.head.ears(now), &self.acoustics, now);
            self.sounding.push(slot);
        }
    }

    /// What a voice on an emitter adds itself to, centred. It must do so in every block.
    #[inline(always)]
    pub fn block(&mut self, slot: Slot) -> &mut StereoBlock {
        let emitter = self.emitter(slot);
        emitter.used = true;
        &mut emitter.block
    }

    /// The ratio by which the pitch on an open route is shifted.
    #[inline]
    pub fn shift(&self, route: Route) -> f32 {
        let slot = route.emitter.filter(|_| route.doppler);
        slot.map_or(1.0, |slot| self.emitters[usize::from(slot.0)].shift)
    }

    /// Whether the headphones' filters have more to give.
    pub fn is_ringing(&self) -> bool {
        self.ringing > 0
    }

    /// Ends the block, and gives what the listener hears of it, if anything.
    #[inline]
    pub fn render(&mut self) -> Option<StereoBlock> {
        self.now = self.time(BLOCK);
        if self.sounding.is_empty() && !self.is_ringing() {
            return None;
        }
        let mut out = StereoBlock::SILENT;
        self.instruction_set.run(Mix { space: self, out: &mut out });
        self.sounding.retain(|&slot| {
            let emitter = &mut self.emitters[usize::from(slot.0)];
            emitter.sounding = std::mem::take(&mut emitter.used);
            if emitter.orphaned && !emitter.sounding {
                self.free.push(slot);
                self.orphan_room += 1;
            }
            emitter.sounding
        });
        Some(out)
    }

    /// The last emitter with this id keeps its slot while it sounds, if there is room.
    fn add(&mut self, id: EmitterId, position: Vec3) {
        let last = self.slots[usize::from(id.0)];
        let slot = match self.emitters.get_mut(usize::from(last.0)) {
            Some(emitter) if !emitter.sounding || self.orphan_room == 0 => last,
            Some(emitter) => {
                emitter.orphaned = true;
                self.orphan_room -= 1;
                self.vacant_slot()
            }
            None => self.vacant_slot(),
        };
        self.slots[usize::from(id.0)] = slot;
        let emitter = self.emitter(slot);
        (emitter.motion, emitter.orphaned) = (Motion::at(position), false);
    }

    fn vacant_slot(&mut self) -> Slot {
        self.free.pop().unwrap_or_else(|| {
            self.emitters.push(Emitter::default());
            Slot(self.emitters.len() as u16 - 1)
        })
    }

    fn emitter(&mut self, slot: Slot) -> &mut Emitter {
        &mut self.emitters[usize::from(slot.0)]
    }

    fn time(&self, offset: usize) -> f64 {
        self.now + offset as f64 * self.frame_seconds
    }
}

struct Mix<'a> {
    space: &'a mut Space,
    out: &'a mut StereoBlock,
}

impl Task for Mix<'_> {
    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        self.mix(kernel);
    }
}

impl Mix<'_> {
    #[inline(always)]
    fn mix<K: Kernel>(self, _: K) {
        let Self { space, out } = self;
        let (ears, acoustics) = (space.head.ears(space.now), space.acoustics);
        let both = space.now < space.crossfade_end;
        let (speakers, headphones) = (both || !acoustics.headphones, both || acoustics.headphones);
        // In a pass of their own, the roots and divisions of several emitters overlap.
        for slot in &space.sounding {
            space.emitters[usize::from(slot.0)].locate(&ears, &acoustics, space.now);
        }
        for slot in &space.sounding {
            let emitter = &mut space.emitters[usize::from(slot.0)];
            let field = headphones.then_some(&mut space.field.0);
            emitter.spread::<K>(&acoustics, space.easing, speakers.then_some(&mut *out), field);
        }
        if headphones && !space.sounding.is_empty() {
            space.ringing = 1 + space.decoder.tail_blocks();
        }
        if space.is_ringing() {
            space.decoder.decode::<K>(&mut space.field, out);
            space.ringing -= 1;
        }
    }
}
