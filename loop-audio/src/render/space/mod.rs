//! Sound in three dimensions: one listener, and emitters that voices play on.
//!
//! ```text
//! voices ─► emitter's block ─ muffler ─┬─ two gains ─────────────────────► speakers
//!                                      ├─ room ─► either
//!                                      └─ sixteen gains ─► field ─► decoder ─► headphones
//! ```
//!
//! Space is right-handed, with +X to the right, +Y up and -Z ahead.

mod binaural;
mod bus_mix;
mod emitters;
mod encoder;
mod motion;
mod panner;
mod routes;

use glam::Vec3;
use loop_core::{Bus, InstrumentId, ParamChange, RecordingId, Target};

pub(super) use self::routes::Route;
use self::{
    binaural::Decoder,
    bus_mix::{BusMix, MixTask},
    emitters::Emitters,
    motion::Head,
    panner::{Hearing, Panner, Smoothing},
    routes::{Routes, Slot},
};
use crate::{
    dsp::{
        Acoustics, BLOCK, EmitterAcoustics, InstructionSet, RoomMemory, RoomModel, RoomView, Row,
        StereoBlock,
    },
    link::{EmitterId, PLAYING_CUES, SpaceChange, Travel, VOICE_BUSES, voice_bus_index},
    prepared::Hrtf,
};

/// The listener, the room and every emitter. Once it is made, it allocates and frees nothing.
///
/// There is one world, but each bus has its own mix of it, so that a sound on an emitter passes
/// through its bus like any other sound.
pub(crate) struct Space {
    emitters: Emitters,
    routes: Routes,
    world: World,
    /// The control side allocates this when a room is first set.
    pub room_memory: Option<Box<RoomMemory>>,
    /// True if something has changed abruptly, so that a silent emitter may now be audible.
    pub has_jumped: bool,
    frame_seconds: f64,
    decoder: Decoder,
    buses: [BusMix; 4],
    instruction_set: InstructionSet,
}

/// The state that all emitters are heard through.
struct World {
    head: Head,
    acoustics: Acoustics,
    /// The last room that was set. It stays after it has been removed, so that its sound can fade.
    room: Option<RoomModel>,
    is_room_removed: bool,
    smoothing: Smoothing,
    /// The seconds of output before this block.
    now: f64,
}

impl World {
    #[inline]
    fn hearing(&self, now: f64) -> Hearing<'_> {
        let (listener, acoustics) = (self.head.pose(now), &self.acoustics);
        let room = self.room.as_ref().map(|room| {
            let scale = acoustics.distance_scale;
            let mut view = RoomView::new(room, listener.position, listener.from_world, scale);
            view.presence *= f32::from(!self.is_room_removed);
            view
        });
        Hearing { listener, acoustics, room, smoothing: self.smoothing, now }
    }
}

/// A means to ask how well the listener can hear each route, at one moment.
pub(crate) struct Audibility<'a>(Hearing<'a>, &'a Emitters);

impl Audibility<'_> {
    /// Returns the greatest gain that a route may have.
    pub fn of(&self, route: Route) -> f32 {
        route.emitter.map_or(1.0, |slot| self.0.audibility(&self.1[slot]))
    }
}

impl Space {
    /// Makes a space for `voices` voices. Each voice and each cue may outlive its emitter, or have
    /// one to itself, so the space reserves a spare emitter slot for each.
    pub fn new(rate: u32, voices: usize) -> Self {
        let (emitters, decoder) =
            (Emitters::new(voices + PLAYING_CUES), Decoder::new(Hrtf::default().filters(), rate));
        let (head, acoustics, room, is_room_removed, now) = Default::default();
        let smoothing = Smoothing::new(rate);
        Self {
            routes: Routes::new(),
            world: World { head, acoustics, room, is_room_removed, smoothing, now },
            room_memory: None,
            has_jumped: false,
            frame_seconds: f64::from(rate).recip(),
            buses: VOICE_BUSES.map(|_| BusMix::new(emitters.capacity(), &decoder)),
            emitters,
            decoder,
            instruction_set: InstructionSet::best(),
        }
    }

    /// Continues at another rate. This allocates, and silences the room.
    pub fn set_rate(&mut self, rate: u32) {
        (self.frame_seconds, self.world.smoothing) =
            (f64::from(rate).recip(), Smoothing::new(rate));
        self.decoder = Decoder::new(self.decoder.table(), rate);
        self.room_memory.iter_mut().for_each(|memory| memory.set_rate(rate));
        self.buses.iter_mut().for_each(|bus| bus.history = self.decoder.new_history());
    }

    pub fn set_hrtf(&mut self, hrtf: &Hrtf) {
        self.decoder.set_table(hrtf.filters());
    }

    pub fn set_room(&mut self, room: Option<&RoomModel>) {
        (self.world.room, self.world.is_room_removed) =
            (room.copied().or(self.world.room), room.is_none());
        let mixes = self.room_memory.iter_mut().flat_map(|memory| &mut memory.buses);
        mixes.for_each(|mix| mix.is_stale = true);
    }

    /// Makes a change `offset` frames into the block.
    pub fn change(&mut self, offset: usize, change: SpaceChange) {
        let now = self.time(offset);
        match change {
            SpaceChange::Add(id, position) => self.emitters.add(id, position),
            SpaceChange::Emitter(id, to, travel) => {
                self.emitters.named(id).motion.go(to, travel, now);
                self.has_jumped |= matches!(travel, Travel::Placed);
            }
            SpaceChange::Listener(to, facing, travel) => {
                self.world.head.go(to, facing, travel, now);
                self.has_jumped |= matches!(travel, Travel::Placed);
            }
            SpaceChange::Falloff(falloff) => self.world.acoustics.falloff = falloff,
            SpaceChange::EmitterFalloff(id, it) => self.emitters.named(id).acoustics.falloff = it,
            SpaceChange::Cone(id, cone) => self.emitters.named(id).acoustics.cone = cone,
            SpaceChange::Aim(id, aim) => self.emitters.named(id).acoustics.aim = aim,
            SpaceChange::Instrument(id, emitter) => {
                self.routes.instruments[usize::from(id.0)] = emitter;
            }
            SpaceChange::Recording(id, emitter) => self.routes.set_recording(id, emitter),
            SpaceChange::ForgetRecordings => self.routes.recordings.clear(),
        }
    }

    /// Sets a parameter of the listener, an emitter or an instrument, `offset` frames into the block.
    pub fn set(&mut self, offset: usize, change: ParamChange) {
        let (param, value) = (change.param(), change.value());
        match change.target() {
            Target::Instrument(id) => self.set_doppler(id, value.optional().map(|_| value.is_on())),
            Target::Emitter(id) => self.emitters.named(EmitterId(id)).acoustics.set(param, value),
            _ => {
                let (now, had_headphones) = (self.time(offset), self.world.acoustics.headphones);
                self.world.acoustics.set(param, value);
                if self.world.acoustics.headphones != had_headphones {
                    self.buses.iter_mut().for_each(|bus| bus.begin_crossfade(now));
                }
            }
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
        Route { emitter: emitter.map(|id| self.emitters.slot_of(id)), doppler }
    }

    /// Returns the route of a recording's audio.
    pub fn route_of(&self, recording: RecordingId) -> Route {
        let emitter = self.routes.emitter_of(recording).map(|id| self.emitters.slot_of(id));
        Route { emitter, doppler: false }
    }

    /// Returns the route of a cue on an emitter. The emitter lasts until the route is released, even
    /// if the game removes it.
    pub fn hold(&mut self, id: EmitterId) -> Route {
        let slot = self.emitters.slot_of(id);
        self.emitters.hold(slot);
        Route { emitter: Some(slot), doppler: true }
    }

    /// Returns a route to a temporary emitter, which has the settings of the emitter of `like`. It
    /// lasts until the route is released and is silent. Returns `None` if there is no room for it.
    pub fn hold_position(&mut self, position: Vec3, like: Route) -> Option<Route> {
        let acoustics = like.emitter.map(|slot| self.emitters[slot].acoustics).unwrap_or_default();
        let slot = self.emitters.add_orphan(position, acoustics)?;
        self.emitters.hold(slot);
        Some(Route { emitter: Some(slot), doppler: false })
    }

    pub fn release(&mut self, route: Route) {
        route.emitter.into_iter().for_each(|slot| self.emitters.release(slot));
    }

    /// Moves a route's emitter, from `offset` frames into the block.
    pub fn move_route(&mut self, offset: usize, route: Route, to: Vec3, travel: Travel) {
        let now = self.time(offset);
        route.emitter.into_iter().for_each(|slot| self.emitters[slot].motion.go(to, travel, now));
    }

    /// Opens a route to a temporary emitter, which is level with the listener and lasts as long as
    /// it sounds. If there is no room for one, the route is plain stereo.
    pub fn scatter(&mut self, bus: Bus, offset: usize, radians: f32, metres: f32) -> Route {
        let away = Vec3::new(radians.sin(), 0.0, -radians.cos()) * metres;
        let listener = self.world.head.pose(self.time(offset));
        let position = listener.position + away / self.world.acoustics.distance_scale;
        let route = self.hold_position(position, Route::default()).unwrap_or_default();
        self.open(bus, offset, route);
        self.release(route);
        route
    }

    /// Returns the gain at a distance in the game's units.
    pub fn gain_at(&self, distance: f32) -> f32 {
        let acoustics = &self.world.acoustics;
        acoustics.gain(&EmitterAcoustics::default(), distance * acoustics.distance_scale)
    }

    /// Returns how well routes are heard `offset` frames into the block.
    pub fn audibility(&self, offset: usize) -> Audibility<'_> {
        Audibility(self.world.hearing(self.time(offset)), &self.emitters)
    }

    /// Returns the gain of the direct sound on an open route.
    pub fn gain_on(&self, bus: Bus, route: Route) -> f32 {
        route.emitter.map_or(1.0, |slot| self.panner(bus, slot).gain())
    }

    /// Prepares a route for a voice that starts `offset` frames into the block. This also keeps the
    /// route's emitter alive for one more block.
    pub fn open(&mut self, bus: Bus, offset: usize, route: Route) {
        let Some(slot) = route.emitter else { return };
        let (now, bus) = (self.time(offset), &mut self.buses[voice_bus_index(bus)]);
        if bus.panners.len() <= slot.index() {
            bus.panners.resize_with(slot.index() + 1, Panner::default);
        }
        let panner = &mut bus.panners[slot.index()];
        panner.idle_blocks = 0;
        if !panner.sounding {
            panner.wake(&self.emitters[slot], &self.world.hearing(now));
            self.emitters.hold(slot);
            bus.sounding.push(slot);
        }
    }

    /// Returns the block that a voice on an open route adds its sound to. The voice must call this
    /// in every block, or the emitter counts as silent.
    #[inline(always)]
    pub fn block(&mut self, bus: Bus, slot: Slot) -> &mut Row {
        let panner = &mut self.buses[voice_bus_index(bus)].panners[slot.index()];
        panner.idle_blocks = 0;
        &mut panner.block
    }

    /// Returns the ratio by which the doppler effect shifts the pitch on an open route.
    #[inline]
    pub fn shift(&self, bus: Bus, route: Route) -> f32 {
        route.emitter.filter(|_| route.doppler).map_or(1.0, |slot| self.panner(bus, slot).shift)
    }

    /// Returns whether the room or a filter still rings.
    pub fn is_ringing(&self) -> bool {
        let mut mixes = self.room_memory.iter().flat_map(|memory| &memory.buses);
        self.buses.iter().any(|bus| bus.ringing > 0) || mixes.any(|mix| mix.is_running())
    }

    /// Moves the clock to the end of the block. Call it after the voices and before `render`.
    pub fn advance_clock(&mut self) {
        self.world.now = self.time(BLOCK);
    }

    /// Finishes a bus's block, and returns what the listener hears of its emitters, if anything.
    #[inline]
    pub fn render(&mut self, bus: Bus) -> Option<StereoBlock> {
        let Self { emitters, world, room_memory, decoder, buses, instruction_set, .. } = self;
        let (index, memory) = (voice_bus_index(bus), room_memory.as_deref_mut());
        let (bus, room) = (&mut buses[index], memory.map(|it| &mut it.buses[index]));
        let is_reverberating = room.as_ref().is_some_and(|mix| mix.is_running());
        if bus.sounding.is_empty() && bus.ringing == 0 && !is_reverberating {
            return None;
        }
        let (mut out, hearing) = (StereoBlock::SILENT, world.hearing(world.now));
        let all = emitters.all();
        instruction_set.run(MixTask { bus, emitters: all, hearing, room, decoder, out: &mut out });
        bus.sounding.retain(|&slot| {
            let panner = &mut bus.panners[slot.index()];
            if panner.has_finished() {
                panner.sounding = false;
                emitters.release(slot);
            }
            panner.idle_blocks += 1;
            panner.sounding
        });
        Some(out)
    }

    #[inline(always)]
    fn panner(&self, bus: Bus, slot: Slot) -> &Panner {
        &self.buses[voice_bus_index(bus)].panners[slot.index()]
    }

    fn time(&self, offset: usize) -> f64 {
        self.world.now + offset as f64 * self.frame_seconds
    }
}
