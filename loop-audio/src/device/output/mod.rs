//! Plays a renderer on a sound card, and keeps it running when there is none.
//!
//! A supervisor thread shares the renderer with the audio callback. If the device fails, the
//! supervisor takes the renderer back, runs it on a silent clock and searches for a device. The
//! silent clock renders in real time and discards the audio.

mod attempt;
mod audio_thread;
mod callback;
mod config;
mod connection;
mod device;
mod host;
mod search;
mod shared;
mod silent_clock;
mod state;
mod supervisor;

use std::{
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
};

use self::supervisor::{SharedState, Supervisor};
pub(super) use self::{
    attempt::{close_stream, start_stream},
    audio_thread::AudioThread,
    callback::for_sample_format,
    device::{Failure, find, list_devices, name_of, offer},
    host::with_host,
    shared::is_loss,
};
pub use self::{
    config::OutputConfig,
    device::OutputDevice,
    state::{OutputError, OutputInfo, OutputState},
};
use crate::render::Renderer;

/// Plays a renderer until this is dropped: on a sound card while there is one, and on a silent
/// clock while there is not.
///
/// ```
/// use std::{thread, time::Duration};
///
/// use loop_audio::{Config, Engine, Output, OutputState, Preset};
///
/// let (engine, renderer) = Engine::new(Config::default())?;
/// let output = Output::open(renderer)?;
/// if let OutputState::Silent(why) = output.state() {
///     println!("the game runs without sound: {why}");
/// }
///
/// let kit = engine.add_instrument(Preset::builtin("kit")?)?;
/// let mut events = kit.events();
/// kit.strike("snare", 0.8)?;
///
/// // The note is played, and its event arrives, with or without a sound card.
/// let played = (0..1000).find_map(|_| {
///     thread::sleep(Duration::from_millis(10));
///     events.drain().next()
/// });
/// assert_eq!(played.map(|note| note.key.get()), Some(38));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Hosts and devices
///
/// On Linux the hosts are tried in the order PipeWire, PulseAudio, JACK, ALSA, as far as the
/// crate's features include them. The first host that plays is kept, and a host that hangs is
/// abandoned after four seconds.
///
/// A device plays at the engine's rate if it offers that rate, and otherwise at its own, from 8 to
/// 384 kHz. The device keeps its own channels and sample format. On Core Audio a device keeps its
/// own rate whenever the engine can run at it, because a change would affect every other program.
///
/// A lost device may come back at another rate. Held keys, tails, cues, ambient loops, the
/// soundtrack and a take in progress then continue in tune and in time.
/// [`Stats::frames`](crate::Stats::frames) and the frames of events count at the new rate.
///
/// # Sleep
///
/// While the process is frozen, as on a headset that sleeps, the loop stands still. On waking, the
/// loop and a take in progress continue from where they were, and a disconnected stream is opened
/// again.
///
/// # Effects on the process
///
/// Nothing is printed. ALSA's messages are discarded on Loopwood's own threads, and JACK's messages
/// go to the `log` crate.
///
/// Dropping the output silences it at once, and waits at most a quarter of a second for the device
/// to close.
///
/// On Windows, the first listing or opening of devices starts one thread that sleeps until the
/// process ends, to keep cpal's COM objects alive.
#[derive(Debug)]
pub struct Output {
    state: Arc<SharedState>,
    /// The supervisor stops when the sender is dropped.
    supervisor: Option<(mpsc::Sender<()>, SupervisorThread)>,
}

type SupervisorThread = JoinHandle<Option<Box<Renderer>>>;

impl Output {
    /// Plays on the default device of the first host that works. If none works, the renderer runs
    /// on the silent clock until one does. With `LOOPWOOD_SILENT=1` in the environment, no device
    /// is opened.
    pub fn open(renderer: Renderer) -> Result<Self, OutputError> {
        Self::open_with(renderer, &OutputConfig::default())
    }

    /// Plays like [`open`](Self::open), on the host and the device that the config names.
    ///
    /// While that host or device cannot be used, the renderer runs on the silent clock, and
    /// [`state`](Self::state) says why. This fails only if the system will not start a thread.
    pub fn open_with(renderer: Renderer, config: &OutputConfig) -> Result<Self, OutputError> {
        let connection = if is_silenced() {
            Err(OutputError::Silenced)
        } else {
            attempt::try_each_host(config, renderer.rate())
        };
        let (stop, stopped) = mpsc::channel();
        let supervisor = Supervisor::new(Box::new(renderer), connection, config.clone(), stopped);
        let state = supervisor.state();
        let thread =
            thread::Builder::new().name("loopwood-output".into()).spawn(|| supervisor.run());
        Ok(Self { state, supervisor: Some((stop, thread.map_err(OutputError::unavailable)?)) })
    }

    /// Returns the device that is playing, or the reason that there is no sound.
    pub fn state(&self) -> OutputState {
        self.state.lock().clone()
    }

    /// Stops playing, and returns the renderer so that it can be played elsewhere. Returns `None`
    /// only if a device's thread has hung while rendering.
    pub fn close(mut self) -> Option<Renderer> {
        self.stop().map(|renderer| *renderer)
    }

    fn stop(&mut self) -> Option<Box<Renderer>> {
        let (stop, supervisor) = self.supervisor.take()?;
        drop(stop);
        supervisor.join().ok()?
    }
}

/// Returns whether the environment forbids opening any device.
pub(super) fn is_silenced() -> bool {
    std::env::var_os("LOOPWOOD_SILENT").is_some_and(|value| value == "1")
}

impl Drop for Output {
    fn drop(&mut self) {
        self.stop();
    }
}
