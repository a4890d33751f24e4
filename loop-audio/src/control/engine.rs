use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use loop_core::{Frames, InstrumentId, Moment, TransportState, Velocity, When};
use note_library::{Preset, Problem};
use parking_lot::{Mutex, MutexGuard};

use super::{
    Control, Event, Events, Instrument, Stamp, Stats,
    loaded::{Loaded, LoadedInstrument},
    patches::SampleCache,
};
use crate::{
    Action, Config, Error, Renderer, Script,
    link::{Gauges, RateSpan},
    render::Clicks,
};

/// The game's handle on an engine. Clones share it, and any thread but the audio thread may call.
#[derive(Clone)]
pub struct Engine(Arc<Shared>);

struct Shared {
    control: Mutex<Control>,
    samples: SampleCache,
    gauges: Arc<Gauges>,
}

impl Engine {
    /// An engine with no instruments and an empty song, and the renderer that makes its sound.
    pub fn new(config: Config) -> Result<(Self, Renderer), Error> {
        config.check()?;
        let mut samples = SampleCache::default();
        samples.quality = config.quality;
        let metronome = Preset::builtin("metronome")?;
        let (accent, beat) = (metronome.key("accent")?, metronome.key("beat")?);
        let clicks = Clicks { accent, beat, velocity: Velocity::new(1.0)? };
        let (renderer, link) = Renderer::new(&config, samples.prepare(metronome.zones())?, clicks);
        samples.streamer = Some(Arc::clone(renderer.streamer()));
        let gauges = link.gauges.clone();
        let control = Mutex::new(Control::new(config, link));
        Ok((Self(Arc::new(Shared { control, samples, gauges })), renderer))
    }

    /// Loads a preset's samples, on this thread, and adds it as an instrument.
    ///
    /// Of a long sample only the start is loaded, and the rest streams as it plays.
    /// The instrument takes the preset's name, with a number after it if that is in use.
    pub fn add_instrument(&self, preset: Preset) -> Result<Instrument, Error> {
        let patch = self.0.samples.prepare(preset.zones())?;
        let mut control = self.control();
        let name = control.rack.free_name(&preset);
        let action = Action::Instrument(name.clone(), preset.clone());
        let loaded = Loaded::Instrument(LoadedInstrument { name: name.clone(), preset, patch });
        control.perform_loaded(action, Stamp::Now, loaded)?;
        Instrument::find(self, &control.rack, &name)
    }

    /// Adds an instrument under a name that songs and scripts know it by, or
    /// [sets the preset](Instrument::set_preset) of the one that has this name.
    pub fn add_instrument_as(&self, name: &str, preset: Preset) -> Result<Instrument, Error> {
        self.perform(Action::Instrument(name.into(), preset))?;
        self.instrument(name)
    }

    /// The instrument of this name, such as one that a song brought.
    pub fn instrument(&self, name: &str) -> Result<Instrument, Error> {
        Instrument::find(self, &self.lock().rack, name)
    }

    /// The instrument that a note's id stands for, unless it has been removed.
    pub fn instrument_of(&self, id: InstrumentId) -> Result<Instrument, Error> {
        let control = self.lock();
        let sound = control.rack.sounds().find(|(own, ..)| *own == id);
        let (_, sound, _) = sound.ok_or_else(|| Error::NoInstrument(format!("number {}", id.0)))?;
        Instrument::find(self, &control.rack, &sound.name)
    }

    /// Every instrument, oldest first.
    pub fn instruments(&self) -> Vec<Instrument> {
        let rack = &self.lock().rack;
        rack.instruments.iter().flat_map(|it| Instrument::find(self, rack, &it.name)).collect()
    }

    /// A new reader of all channels together, in the order that things happen.
    pub fn events(&self) -> Events<Event> {
        Events::new(self, None, Some)
    }

    /// Performs an action now.
    pub fn perform(&self, action: Action) -> Result<(), Error> {
        self.perform_stamped(action, When::Now, Stamp::Now)
    }

    /// Performs an action that the player made at `time`, such as a footswitch's.
    pub fn perform_at(&self, action: Action, time: Instant) -> Result<(), Error> {
        self.perform_stamped(action, When::Now, Stamp::At(time))
    }

    /// Sets the output's latency, up to a second, or with `None` trusts what the output reports.
    pub fn set_latency(&self, latency: Option<Duration>) -> Result<(), Error> {
        self.perform(Action::Latency(latency.map(|latency| latency.as_secs_f64())))
    }

    /// Sets how many seconds late the player is, from -1 to 1. Their notes are recorded that much
    /// earlier.
    pub fn set_player_offset(&self, seconds: f64) -> Result<(), Error> {
        self.perform(Action::PlayerOffset(seconds))
    }

    /// Takes one tap that the player made to the running click. From the fourth in a row, it sets
    /// the player's offset and returns it.
    pub fn calibrate(&self, tap: Instant) -> Option<f64> {
        self.perform_at(Action::Calibrate, tap).ok()?;
        self.lock().timing.calibrated()
    }

    /// Makes live notes sound a fixed time after they were played, rather than as soon as they
    /// can: one callback, one block and `margin`, up to 100 ms.
    ///
    /// The margin should cover the time that a timestamped note takes to reach the engine, which
    /// is about one game frame.
    pub fn set_steady_latency(&self, margin: Option<Duration>) -> Result<(), Error> {
        self.perform(Action::SteadyLatency(margin.map(|margin| margin.as_secs_f64())))
    }

    /// How the engine stands.
    pub fn stats(&self) -> Stats {
        self.control().stats()
    }

    /// The file and the cause of the last read that failed as its sample streamed, if any has.
    pub fn stream_problem(&self) -> Option<Problem> {
        self.0.samples.streamer.as_ref()?.problem()
    }

    /// Everything done so far, as a script that renders to the same samples.
    ///
    /// It needs [`Config::log_performance`].
    pub fn performance(&self) -> Result<Script, Error> {
        let control = self.control();
        let log = control.log.as_ref().ok_or(Error::NoLog)?;
        let so_far = log.so_far(control.config, control.status());
        drop(control);
        so_far.into_script()
    }

    pub(crate) fn perform_stamped(
        &self,
        action: Action,
        when: When,
        stamp: Stamp,
    ) -> Result<(), Error> {
        if when != When::Now && !action.can_wait() {
            return Err(Error::NotQueueable);
        }
        match self.load(&action)? {
            Some(loaded) => self.control().perform_loaded(action, stamp, loaded),
            None => self.control().perform(action, when, stamp),
        }
    }

    /// The instrument's name for each id, even if that instrument has been removed.
    pub(crate) fn instrument_names(&self) -> Vec<Arc<str>> {
        self.lock().rack.names()
    }

    pub(crate) fn rate(&self) -> u32 {
        self.control().status().transport.rate()
    }

    pub(crate) fn rate_span(&self) -> RateSpan {
        self.control().status().span
    }

    /// Whether the player has a key or a pedal down.
    pub(crate) fn is_anything_held(&self) -> bool {
        self.lock().rack.is_anything_held()
    }

    /// Whether the scene has been given anything that goes on until it is stopped.
    pub(crate) fn is_scene_endless(&self) -> bool {
        self.lock().scene.endless
    }

    /// Makes calls take effect at `now`, where an offline render has got to.
    pub(crate) fn set_offline_now(&self, now: Moment) {
        self.control().timing.offline_now = Some(now);
    }

    /// If nothing plays, sounds or is on its way, the frame on which the loop halted.
    pub(crate) fn at_rest_since(&self) -> Option<Frames> {
        let control = self.control();
        let status = control.status();
        let halted = status.transport.state() != TransportState::Playing;
        let silent = status.voices == 0 && !status.ringing && status.sounding_notes == 0;
        let at_rest = halted && silent && control.outbox.is_taken(status.orders_taken);
        at_rest.then(|| status.transport.last_change())
    }

    /// The control side, up to date with the audio thread.
    pub(super) fn control(&self) -> MutexGuard<'_, Control> {
        let mut control = self.lock();
        control.sync();
        while !control.garbage.is_empty() {
            let garbage = std::mem::take(&mut control.garbage);
            MutexGuard::unlocked(&mut control, || drop(garbage));
            control.sync();
        }
        control
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Control> {
        self.0.control.lock()
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn gauges(&self) -> &Gauges {
        &self.0.gauges
    }

    pub(super) fn samples(&self) -> &SampleCache {
        &self.0.samples
    }
}
