use std::{
    fmt,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use loop_core::{Frames, InstrumentId, Moment, TransportState, Velocity, When};
use note_library::{Preset, Problem};
use parking_lot::{Mutex, MutexGuard};

use super::{
    background::Background,
    event::{Event, Events},
    instrument::Instrument,
    stats::Stats,
};
use crate::{
    Config, Error,
    action::{Action, Script},
    config::voice_slots,
    control::{Control, Stamp},
    link::{
        ChunkRequester, ChunkWorker, ClockSource, HostTime, RateSpan, SharedAtomics, SystemClock,
    },
    load::{Loaded, LoadedInstrument, SampleCache, Streamer},
    render::{Clicks, Renderer, RendererParts},
};

/// The game's handle on an engine, from which it gets every other handle.
///
/// ```
/// use loop_audio::{Config, Offline, Preset};
///
/// let mut offline = Offline::new(Config::default())?;
/// let engine = offline.engine().clone();
/// let kit = engine.add_instrument(Preset::builtin("kit")?)?;
/// kit.strike("snare", 0.8)?;
///
/// let audio = offline.render(1.0)?;
/// assert!(audio.iter().any(|sample| sample.abs() > 0.01));
/// assert_eq!(engine.stats().frames.0, 48_000);
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// Clones refer to the same engine. Any thread but the audio thread may call its methods. To render
/// in your own audio callback, create the engine with [`new`](Self::new).
#[derive(Clone)]
pub struct Engine(pub(super) Arc<Shared>);

pub(super) struct Shared {
    control: Mutex<Control>,
    samples: SampleCache,
    atomics: Arc<SharedAtomics>,
    clock: Arc<dyn ClockSource>,
}

/// Prints no state. Reading the state would take the engine's lock, which the caller may be
/// holding.
impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}

impl Engine {
    /// Creates an engine with no instruments and an empty song, and the renderer that produces its
    /// audio.
    pub fn new(config: Config) -> Result<(Self, Renderer), Error> {
        Self::with_clock(config, Arc::new(SystemClock))
    }

    /// Creates an engine as [`new`](Self::new) does, but with your own [`ClockSource`].
    pub fn with_clock(
        config: Config,
        clock: Arc<dyn ClockSource>,
    ) -> Result<(Self, Renderer), Error> {
        config.check()?;
        // Initialising the system clock's origin can wait for another thread, so the audio thread
        // must not be the first to read it. WebAssembly may have no system clock.
        if cfg!(not(target_family = "wasm")) {
            SystemClock::origin();
        }
        let (requester, requests) = ChunkRequester::new(config.rate, voice_slots(config.voices));
        let mut samples = SampleCache::new(config.quality, requester.clock.clone());
        let metronome = Preset::builtin("metronome")?;
        let (accent, beat) = (metronome.key("accent")?, metronome.key("beat")?);
        let streamer = Arc::new(Streamer::new(requests, samples.memory.clone()));
        let background = Arc::new(Background::default());
        let parts = RendererParts {
            background: background.clone(),
            clock_source: clock.clone(),
            requester,
            chunk_worker: streamer.clone(),
            metronome: samples.prepare(metronome.zones())?,
            clicks: Clicks { accent, beat, velocity: Velocity::new(1.0)? },
        };
        samples.streamer = Some(streamer);

        let (renderer, link) = Renderer::new(&config, parts);
        let atomics = link.atomics.clone();
        let (memory, kept) = (samples.memory.clone(), background.kept.clone());
        let control = Mutex::new(Control::new(config, link, clock.clone(), memory, kept));
        let shared = Arc::new(Shared { control, samples, atomics, clock });
        background.engine.get_or_init(|| Arc::downgrade(&shared));
        Ok((Self(shared), renderer))
    }

    /// Returns the clock that the engine reads the time from.
    pub fn clock(&self) -> &Arc<dyn ClockSource> {
        &self.0.clock
    }

    /// Loads a preset's samples on the calling thread, and adds the preset as an instrument.
    ///
    /// Only the start of a long sample is loaded, and the rest streams as it plays. The instrument
    /// takes the preset's name, followed by a number if that name is in use.
    pub fn add_instrument(&self, preset: Preset) -> Result<Instrument, Error> {
        let patch = self.0.samples.prepare(preset.zones())?;
        let mut control = self.control();
        let name = control.instruments.free_name(&preset);
        let action = Action::Instrument(name.clone(), preset.clone());
        let loaded = Loaded::Instrument(LoadedInstrument { name: name.clone(), preset, patch });
        control.perform_loaded(action, Some(loaded), When::Now, Stamp::Now)?;
        Instrument::find(self, &control.instruments, &name)
    }

    /// Adds an instrument under the name that songs and scripts use for it. If an instrument
    /// already has this name, this [sets its preset](Instrument::set_preset) instead.
    pub fn add_instrument_as(&self, name: &str, preset: Preset) -> Result<Instrument, Error> {
        self.perform(Action::Instrument(name.into(), preset))?;
        self.instrument(name)
    }

    /// Returns the instrument with this name. Use it to get an instrument that a song has added.
    pub fn instrument(&self, name: &str) -> Result<Instrument, Error> {
        Instrument::find(self, &self.lock().instruments, name)
    }

    /// Returns the instrument that a note's id refers to. Fails if that instrument has been
    /// removed.
    pub fn instrument_of(&self, id: InstrumentId) -> Result<Instrument, Error> {
        let control = self.lock();
        let sound = control.instruments.sounds().find(|(own, ..)| *own == id);
        let (_, sound, _) = sound.ok_or_else(|| Error::NoInstrument(format!("number {}", id.0)))?;
        Instrument::find(self, &control.instruments, &sound.name)
    }

    /// Returns every instrument, oldest first.
    pub fn instruments(&self) -> Vec<Instrument> {
        let table = &self.lock().instruments;
        table.instruments.iter().flat_map(|it| Instrument::find(self, table, &it.name)).collect()
    }

    /// Returns a new reader of the events of all channels, in the order in which they happen.
    pub fn events(&self) -> Events<Event> {
        Events::new(self, None, Some)
    }

    /// Performs an action now.
    pub fn perform(&self, action: Action) -> Result<(), Error> {
        self.perform_stamped(action, When::Now, Stamp::Now)
    }

    /// Performs an action that the player made at `time`, such as pressing a footswitch.
    pub fn perform_at(&self, action: Action, time: impl Into<HostTime>) -> Result<(), Error> {
        self.perform_stamped(action, When::Now, Stamp::At(time.into()))
    }

    /// Sets the output's latency, up to a second. With `None`, the engine uses the latency that the
    /// output reports.
    pub fn set_latency(&self, latency: Option<Duration>) -> Result<(), Error> {
        self.perform(Action::Latency(latency.map(|latency| latency.as_secs_f64())))
    }

    /// Sets how many seconds late the player usually plays, from -1 to 1. Their notes are recorded
    /// that much earlier.
    pub fn set_player_offset(&self, seconds: f64) -> Result<(), Error> {
        self.perform(Action::PlayerOffset(seconds))
    }

    /// Registers one tap that the player made in time with the running metronome. From the fourth
    /// tap in a row, this sets the player's offset and returns it, in seconds.
    ///
    /// Stray taps are ignored. The offset must be under half a beat, so use a slow tempo to measure
    /// a large offset.
    pub fn calibrate(&self, tap: impl Into<HostTime>) -> Option<f64> {
        self.perform_at(Action::Calibrate, tap).ok()?;
        self.lock().timing.calibrated()
    }

    /// Makes live notes sound a fixed time after they were played, rather than as soon as possible.
    /// The delay is one callback, plus one block, plus `margin`, which may be up to 100 ms. `None`
    /// turns the delay off.
    ///
    /// The margin should cover the time that a timestamped note takes to reach the engine, which
    /// is about one game frame.
    pub fn set_steady_latency(&self, margin: Option<Duration>) -> Result<(), Error> {
        self.perform(Action::SteadyLatency(margin.map(|margin| margin.as_secs_f64())))
    }

    /// Sets the megabytes that the engine's samples may take. The default is 230.
    ///
    /// Long samples stream from their files. The engine keeps what it has read, up to this budget,
    /// so a loop that fits reads its notes only in its first cycle. The budget never changes the
    /// sound, unless a read is late.
    ///
    /// Short samples, and the starts of long ones, stay in memory even if they exceed the
    /// budget. [`Stats::sample_bytes`] gives the total.
    pub fn set_sample_budget(&self, megabytes: f32) -> Result<(), Error> {
        self.perform(Action::SampleBudget(megabytes))
    }

    /// Returns the engine's counters and timings. Any thread but the audio thread may call this.
    pub fn stats(&self) -> Stats {
        self.control().stats()
    }

    /// Returns the last error in reading a streamed sample, if there was one. It names the file and
    /// the cause.
    pub fn stream_problem(&self) -> Option<Problem> {
        ChunkWorker::problem(&**self.0.samples.streamer.as_ref()?)
    }

    /// Returns every action so far, as a script that renders to the same samples.
    ///
    /// Fails unless [`Config::log_performance`] is set.
    pub fn performance(&self) -> Result<Script, Error> {
        let control = self.control();
        let has_audio = self.0.atomics.has_audio.load(Ordering::Relaxed);
        let log = control.log.as_ref().ok_or(Error::NoLog)?;
        let snapshot = log.snapshot(control.config, control.status(), has_audio);
        drop(control);
        snapshot.into_script()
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
        let loaded = self.load(&action)?;
        self.control().perform_loaded(action, loaded, when, stamp)
    }

    /// Returns the instrument's name for each id, even if that instrument has been removed.
    pub(crate) fn instrument_names(&self) -> Vec<Arc<str>> {
        self.lock().instruments.names()
    }

    pub(crate) fn rate(&self) -> u32 {
        self.control().status().transport.rate()
    }

    pub(crate) fn rate_span(&self) -> RateSpan {
        self.control().status().span
    }

    /// Returns whether the engine has a session, so that the loop is not its own to stop.
    pub(crate) fn is_shared(&self) -> bool {
        self.lock().remote.has_session
    }

    /// Returns whether the player has a key or a pedal down.
    pub(crate) fn is_anything_held(&self) -> bool {
        self.lock().instruments.is_anything_held()
    }

    /// Returns whether the scene may have a sound that lasts until it is stopped.
    pub(crate) fn is_scene_endless(&self) -> bool {
        self.lock().scene.endless
    }

    /// Makes calls take effect at `now`, the position that an offline render has reached.
    pub(crate) fn set_offline_now(&self, now: Moment) {
        self.control().timing.offline_now = Some(now);
    }

    /// Returns the frame on which the loop halted, if the loop is not playing, nothing sounds and
    /// no message is queued.
    pub(crate) fn at_rest_since(&self) -> Option<Frames> {
        let control = self.control();
        let status = control.status();
        let halted = status.transport.state() != TransportState::Playing;
        let silent = status.voices == 0
            && !status.ringing
            && status.sounding_notes + status.coming_notes == 0;
        let at_rest = halted && silent && control.link.all_taken(status.messages_taken);
        at_rest.then(|| status.transport.last_change())
    }

    /// Locks the control state and brings it up to date with the audio thread. Garbage is freed
    /// with the lock released, so that other threads do not wait for it.
    pub(crate) fn control(&self) -> MutexGuard<'_, Control> {
        let mut control = self.lock();
        control.sync();
        while !control.inbox.discarded.is_empty() {
            let discarded = std::mem::take(&mut control.inbox.discarded);
            MutexGuard::unlocked(&mut control, || drop(discarded));
            control.sync();
        }
        control
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Control> {
        self.0.control.lock()
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn atomics(&self) -> &SharedAtomics {
        &self.0.atomics
    }

    pub(super) fn samples(&self) -> &SampleCache {
        &self.0.samples
    }
}
