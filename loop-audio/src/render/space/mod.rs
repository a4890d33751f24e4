//! Sound in three dimensions: one listener, and emitters that voices play on.
//!
//! ```text
//! voices ─► emitter's block ─┬─ two gains ──────────────────────────────► speakers
//!                            └─ sixteen gains ─► field ─► one decoder ──► headphones
//! ```
//!
//! Space is right-handed, with +X to the right, +Y up and -Z ahead.

mod binaural;
mod bus_mix;
mod encoder;
mod motion;
mod panner;
mod routes;

use glam::Vec3;
use loop_core::{Bus, InstrumentId, Param, ParamChange, RecordingId, Target};

pub(super) use self::routes::Route;
use self::{
    binaural::Decoder,
    bus_mix::{BusMix, MixTask},
    motion::{Emitter, Head, Motion},
    panner::{Panner, Smoothing},
    routes::{Routes, Slot},
};
use crate::{
    dsp::{Acoustics, BLOCK, InstructionSet, Row, StereoBlock},
    link::{EMITTERS, EmitterId, SpaceChange, VOICE_BUSES, voice_bus_index},
    prepared::Hrtf,
};

/// The listener and every emitter. Once it is made, it allocates and frees nothing.
///
/// There is one world, but each bus has its own mix of it, so that a sound on an emitter passes
/// through its bus like any other sound.
pub(crate) struct Space {
    /// The emitters by [`Slot`]. The list grows within its capacity, as slots are first needed.
    emitters: Vec<Emitter>,
    /// The slot of each [`EmitterId`]. An id that has never been used has a slot past the end.
    slots: Box<[Slot]>,
    free: Vec<Slot>,
    /// The number of further orphans that there is room for. An orphan is an emitter that has no
    /// id, and lasts only while it sounds.
    orphan_room: usize,
    routes: Routes,
    head: Head,
    acoustics: Acoustics,
    /// The seconds of output before this block.
    now: f64,
    frame_seconds: f64,
    smoothing: Smoothing,
    decoder: Decoder,
    buses: [BusMix; 4],
    instruction_set: InstructionSet,
}

impl Space {
    /// Makes a space for `voices` voices. Each voice may outlive its emitter, so the space reserves
    /// a spare emitter slot for each.
    pub fn new(rate: u32, voices: usize) -> Self {
        let (capacity, decoder) =
            (EMITTERS + voices, Decoder::new(Hrtf::default().filters(), rate));
        Self {
            emitters: Vec::with_capacity(capacity),
            slots: vec![Slot(u16::MAX); EMITTERS].into(),
            free: Vec::with_capacity(capacity),
            orphan_room: voices,
            routes: Routes::new(),
            head: Head::default(),
            acoustics: Acoustics::default(),
            now: 0.0,
            frame_seconds: f64::from(rate).recip(),
            smoothing: Smoothing::new(rate),
            buses: VOICE_BUSES.map(|_| BusMix::new(capacity, &decoder)),
            decoder,
            instruction_set: InstructionSet::best(),
        }
    }

    /// Continues at another rate. This allocates.
    pub fn set_rate(&mut self, rate: u32) {
        (self.frame_seconds, self.smoothing) = (f64::from(rate).recip(), Smoothing::new(rate));
        self.decoder = Decoder::new(self.decoder.table(), rate);
        self.buses.iter_mut().for_each(|bus| bus.history = self.decoder.new_history());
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
                self.emitters[self.slots[usize::from(id.0)].index()].motion.go(to, travel, now);
            }
            SpaceChange::Listener(to, facing, travel) => self.head.go(to, facing, travel, now),
            SpaceChange::Falloff(falloff) => self.acoustics.falloff = falloff,
            SpaceChange::Instrument(id, emitter) => {
                self.routes.instruments[usize::from(id.0)] = emitter;
            }
            SpaceChange::Recording(id, emitter) => self.routes.set_recording(id, emitter),
            SpaceChange::ForgetRecordings => self.routes.recordings.clear(),
        }
    }

    /// Sets a parameter of the listener or of an instrument, `offset` frames into the block.
    pub fn set(&mut self, offset: usize, change: ParamChange) {
        let value = change.value();
        if let (Target::Instrument(id), Param::Doppler) = (change.target(), change.param()) {
            return self.set_doppler(id, value.optional().map(|_| value.is_on()));
        }
        let (now, had_headphones) = (self.time(offset), self.acoustics.headphones);
        self.acoustics.set(change.param(), value);
        if self.acoustics.headphones != had_headphones {
            self.buses.iter_mut().for_each(|bus| bus.begin_crossfade(now));
        }
    }

    /// Sets whether an instrument's next notes follow the doppler shift. With `None`, they follow
    /// it only if the instrument is unpitched.
    pub fn set_doppler(&mut self, instrument: InstrumentId, on: Option<bool>) {
        self.routes.doppler[usize::from(instrument.0)] = on;
    }

    /// Returns the route of a note that starts now.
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

    /// Returns the route of a recording's audio.
    pub fn route_of(&self, recording: RecordingId) -> Route {
        let emitter = self.routes.emitter_of(recording).map(|id| self.slots[usize::from(id.0)]);
        Route { emitter, doppler: false }
    }

    /// Returns the route of a cue on an emitter.
    pub fn route_to(&self, id: EmitterId) -> Route {
        Route { emitter: Some(self.slots[usize::from(id.0)]), doppler: true }
    }

    /// Opens a route to a temporary emitter, which is level with the listener and lasts as long as
    /// it sounds. If there is no room for one, the route is plain stereo.
    pub fn scatter(&mut self, bus: Bus, offset: usize, radians: f32, metres: f32) -> Route {
        let Some(room) = self.orphan_room.checked_sub(1) else { return Route::default() };
        self.orphan_room = room;
        let away = Vec3::new(radians.sin(), 0.0, -radians.cos()) * metres;
        let listener = self.head.pose(self.time(offset));
        let position = listener.position + away / self.acoustics.distance_scale;
        let slot = self.vacant_slot();
        let emitter = &mut self.emitters[slot.index()];
        (emitter.motion, emitter.orphaned) = (Motion::at(position), true);
        let route = Route { emitter: Some(slot), doppler: false };
        self.open(bus, offset, route);
        route
    }

    /// Returns the gain at a distance in the game's units.
    pub fn gain_at(&self, distance: f32) -> f32 {
        self.acoustics.gain(distance * self.acoustics.distance_scale)
    }

    /// Prepares a route for a voice that starts `offset` frames into the block. This also keeps the
    /// route's emitter alive for one more block.
    pub fn open(&mut self, bus: Bus, offset: usize, route: Route) {
        let Some(slot) = route.emitter else { return };
        let now = self.time(offset);
        let (bus, emitter) =
            (&mut self.buses[voice_bus_index(bus)], &mut self.emitters[slot.index()]);
        let panner = &mut bus.panners[slot.index()];
        panner.used = true;
        if !panner.sounding {
            panner.wake(&emitter.motion, &self.head.pose(now), &self.acoustics, now);
            emitter.sounding_buses += 1;
            bus.sounding.push(slot);
        }
    }

    /// Returns the block that a voice on an emitter adds its sound to. The voice must
    /// call this in every block, or the emitter counts as silent.
    #[inline(always)]
    pub fn block(&mut self, bus: Bus, slot: Slot) -> &mut Row {
        let panner = &mut self.buses[voice_bus_index(bus)].panners[slot.index()];
        panner.used = true;
        &mut panner.block
    }

    /// Returns the ratio by which the doppler effect shifts the pitch on an open route.
    #[inline]
    pub fn shift(&self, bus: Bus, route: Route) -> f32 {
        let slot = route.emitter.filter(|_| route.doppler);
        slot.map_or(1.0, |slot| self.buses[voice_bus_index(bus)].panners[slot.index()].shift)
    }

    /// Returns whether the headphones' filters still ring.
    pub fn is_ringing(&self) -> bool {
        self.buses.iter().any(|bus| bus.ringing > 0)
    }

    /// Moves the clock to the end of the block. Call it after the voices and before `render`.
    pub fn advance_clock(&mut self) {
        self.now = self.time(BLOCK);
    }

    /// Finishes a bus's block, and returns what the listener hears of its emitters, if anything.
    #[inline]
    pub fn render(&mut self, bus: Bus) -> Option<StereoBlock> {
        let bus = &mut self.buses[voice_bus_index(bus)];
        if bus.sounding.is_empty() && bus.ringing == 0 {
            return None;
        }
        let mut out = StereoBlock::SILENT;
        self.instruction_set.run(MixTask {
            bus,
            emitters: &self.emitters,
            listener: self.head.pose(self.now),
            acoustics: self.acoustics,
            smoothing: self.smoothing,
            decoder: &self.decoder,
            now: self.now,
            out: &mut out,
        });
        bus.sounding.retain(|&slot| {
            let panner = &mut bus.panners[slot.index()];
            panner.sounding = std::mem::take(&mut panner.used);
            if !panner.sounding {
                let emitter = &mut self.emitters[slot.index()];
                emitter.sounding_buses -= 1;
                if emitter.orphaned && emitter.sounding_buses == 0 {
                    self.free.push(slot);
                    self.orphan_room += 1;
                }
            }
            panner.sounding
        });
        Some(out)
    }

    /// Assigns an id to a new emitter. If the previous emitter with this id still sounds and there
    /// is room for an orphan, that emitter keeps its slot until it is silent.
    fn add(&mut self, id: EmitterId, position: Vec3) {
        let last = self.slots[usize::from(id.0)];
        let slot = match self.emitters.get_mut(last.index()) {
            Some(emitter) if emitter.sounding_buses == 0 || self.orphan_room == 0 => last,
            Some(emitter) => {
                emitter.orphaned = true;
                self.orphan_room -= 1;
                self.vacant_slot()
            }
            None => self.vacant_slot(),
        };
        self.slots[usize::from(id.0)] = slot;
        let emitter = &mut self.emitters[slot.index()];
        (emitter.motion, emitter.orphaned) = (Motion::at(position), false);
    }

    fn vacant_slot(&mut self) -> Slot {
        self.free.pop().unwrap_or_else(|| {
            self.emitters.push(Emitter::default());
            self.buses.iter_mut().for_each(|bus| bus.panners.push(Panner::default()));
            Slot(self.emitters.len() as u16 - 1)
        })
    }

    fn time(&self, offset: usize) -> f64 {
        self.now + offset as f64 * self.frame_seconds
    }
}
